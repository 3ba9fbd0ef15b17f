//! The hardware seam.
//!
//! All work that grows with the network is one of the operations here, on opaque handles that a
//! back end may keep wherever it likes. The method is written once, against these traits, and
//! itself handles only k x k matrices and a few numbers per node. Every operation can fail, and
//! fails with [`Error::Cancelled`](crate::Error::Cancelled) when asked to stop.
//!
//! A back end's results must not depend on how it divides the work.

pub mod cluster;
pub mod conformance;
pub mod cpu;
mod graph;
mod rules;
mod sampling;

use std::ops::Range;

use faer::{Mat, MatRef};
use serde::{Deserialize, Serialize};

pub use crate::random::Key;
pub use graph::{Graph, Members, Move, Round};
pub use rules::{Cohesion, Links, MOST_COUNTS, ReadOff, SweepRules, SweepTally};

pub use sampling::Sampling;

use crate::{Kind, Network, Options, Result, Shares};

/// Tall dense blocks, with a row per node or leaf and about k columns.
pub trait Blocks {
    /// A tall block of f32.
    type Block;

    /// The block's numbers of rows and columns.
    fn shape(&self, block: &Self::Block) -> (usize, usize);

    /// A block of zeros.
    fn zeros(&self, rows: usize, columns: usize) -> Result<Self::Block>;

    /// A block of independent values of mean zero, each a function of `key`, row and column.
    fn random(&self, rows: usize, columns: usize, key: Key) -> Result<Self::Block>;

    /// A block with the given values.
    fn upload(&self, values: MatRef<f32>) -> Result<Self::Block>;

    /// Some rows of `block`, on the host.
    fn gather(&self, block: &Self::Block, rows: &[usize]) -> Result<Mat<f64>>;

    /// Blocks of one height, side by side.
    fn join(&self, blocks: &[&Self::Block]) -> Result<Self::Block>;

    /// a' b.
    fn cross(&self, a: &Self::Block, b: &Self::Block) -> Result<Mat<f64>>;

    /// a' diag(weights) a, where `weights` has one column.
    fn gram(&self, a: &Self::Block, weights: Option<&Self::Block>) -> Result<Mat<f64>>;

    /// Replaces `block` by `block` times `matrix`, which has no more columns than rows.
    fn transform(&self, block: &mut Self::Block, matrix: MatRef<f64>) -> Result<()>;

    /// Rows in random order, drawn in proportion to their squared length, and scaled so that the sum
    /// of their cubes y ⊗ y ⊗ y estimates the sum over all rows with `weights`, which has one column.
    fn sample(
        &self,
        block: &Self::Block,
        weights: &Self::Block,
        sampling: Sampling,
    ) -> Result<Self::Block>;

    /// The sum over `rows` of T(I, v, v) for each column v of `vectors`, where a row's tensor T is
    /// a ⊗ b ⊗ c, symmetrised. `views` is a, b and c, or one block that is all three.
    fn contract(
        &self,
        views: &[Self::Block],
        rows: Range<usize>,
        vectors: MatRef<f64>,
    ) -> Result<Mat<f64>>;
}

/// How [`Products::product`] combines its result with what `out` held:
/// out = scale A x + (keep - scale diag(diagonal)) out.
#[derive(Debug)]
pub struct Blend<'a, Block> {
    /// The factor on the new term.
    pub scale: f32,
    /// The factor on what `out` held.
    pub keep: f32,
    /// One column.
    pub diagonal: Option<&'a Block>,
    /// Whether x may be rounded to 8 significant bits, where that is quicker.
    pub rough: bool,
}

impl<Block> Blend<'_, Block> {
    /// out = A x.
    pub fn replace() -> Self {
        Self { scale: 1.0, keep: 0.0, diagonal: None, rough: false }
    }

    /// out = A x, roughly.
    pub fn roughly() -> Self {
        Self { rough: true, ..Self::replace() }
    }

    /// Whether what `out` held matters.
    pub fn reads_out(&self) -> bool {
        self.keep != 0.0 || self.diagonal.is_some()
    }

    /// out += A x.
    pub fn add() -> Self {
        Self { keep: 1.0, ..Self::replace() }
    }
}

/// Sparse matrices, and their products with blocks.
pub trait Products: Blocks {
    /// A sparse matrix of f32.
    type Sparse;

    /// The matrix's numbers of rows and columns.
    fn sparse_shape(&self, matrix: &Self::Sparse) -> (usize, usize);

    /// The transpose.
    fn transpose(&self, matrix: &Self::Sparse) -> Result<Self::Sparse>;

    /// diag(rows) A diag(columns).
    fn scale(&self, matrix: &Self::Sparse, rows: &[f32], columns: &[f32]) -> Result<Self::Sparse>;

    /// The entries that are not zero, dealt out to the rows by [`Key::permuted`]. Each keeps its column, and
    /// each row is dealt as many as it had, of which it keeps the largest in each column.
    fn shuffle(&self, matrix: &Self::Sparse, key: Key) -> Result<Self::Sparse>;

    /// The given rows and columns, none twice, in the given order.
    fn select(&self, matrix: &Self::Sparse, rows: &[u32], columns: &[u32]) -> Result<Self::Sparse>;

    /// Each row's sum of entries, each raised to `power`; for 0, their number.
    fn row_sums(&self, matrix: &Self::Sparse, power: i32) -> Result<Vec<f32>>;

    /// Each column's sum of entries.
    fn column_sums(&self, matrix: &Self::Sparse) -> Result<Vec<f32>> {
        self.row_sums(&self.transpose(matrix)?, 1)
    }

    /// Blends A x into `out`.
    fn product(
        &self,
        matrix: &Self::Sparse,
        x: &Self::Block,
        out: &mut Self::Block,
        blend: Blend<Self::Block>,
    ) -> Result<()>;

    /// A x, as a new block.
    fn times(&self, matrix: &Self::Sparse, x: &Self::Block) -> Result<Self::Block> {
        let mut out = self.zeros(self.sparse_shape(matrix).0, self.shape(x).1)?;
        self.product(matrix, x, &mut out, Blend::replace())?;
        Ok(out)
    }
}

/// What the host knows of a network that a back end holds.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Outline {
    /// What an edge means.
    pub kind: Kind,
    /// The numbers of the nodes of each type.
    pub types: Vec<Range<usize>>,
    /// The number of edges.
    pub edges: usize,
    /// The users of a folksonomy who are so heavy that who they are says nothing about their triples.
    pub muted: Vec<u32>,
    /// Whether any edge counts for other than 1.
    pub is_weighted: bool,
}

impl Outline {
    /// That of `network`, before it is weighed.
    fn of(network: &Network) -> Self {
        let firsts = crate::threads::offsets(network.ids().iter().map(crate::Ids::len));
        let types = firsts.windows(2).map(|ends| ends[0]..ends[1]).collect();
        Self {
            kind: network.kind(),
            types,
            edges: network.edge_count(),
            muted: Vec::new(),
            is_weighted: false,
        }
    }

    /// The number of nodes.
    pub fn nodes(&self) -> usize {
        self.types[self.types.len() - 1].end
    }

    /// The number of columns of the adjacency.
    pub fn leaves(&self) -> usize {
        self.nodes() * if self.kind == Kind::Directed { 2 } else { 1 }
    }

    /// The sum of the nodes' `weights`, if the network has any and they are wanted.
    fn total_weight(
        &self,
        are_wanted: bool,
        weights: impl FnOnce() -> Result<Vec<f32>>,
    ) -> Result<Option<f64>> {
        (self.is_weighted && are_wanted)
            .then(|| Ok(weights()?.into_iter().map(f64::from).sum()))
            .transpose()
    }
}

/// Networks, with their weights already in units of a typical edge.
pub trait Networks: Products {
    /// A network.
    type Network;
    /// Its nodes and the pairs that its edges make, for local moves.
    type Graph: Graph;

    /// Takes `network` in. The default method also tames a folksonomy's heaviest users.
    fn load(&self, network: &Network, options: &Options) -> Result<Self::Network>;

    /// The network's kind and size.
    fn outline(&self, network: &Self::Network) -> Outline;

    /// A row for each node and a column for each leaf. The leaves are the nodes; in a directed
    /// graph, the nodes as targets and then the nodes again as sources. A triple is an entry
    /// at each of its ends, in the column of one of the others.
    fn adjacency<'n>(&self, network: &'n Self::Network) -> &'n Self::Sparse;

    /// For each node, the lowest-numbered node in its connected component.
    fn components(&self, network: &Self::Network) -> Result<Vec<u32>>;

    /// For each of the `members`' memberships, the first that it is connected to through members of its community.
    fn pieces(&self, network: &Self::Network, members: &Members) -> Result<Vec<u32>>;

    /// The network without direction, and with each triple as its three pairs. Unless `is_weighted`, each edge counts as 1.
    fn graph(&self, network: &Self::Network, is_weighted: bool) -> Result<Self::Graph>;
}

/// Sparse shares, and the refinement's passes over the edges.
pub trait Sweeps: Networks {
    /// For each node, how much of its edges' weight each of a few communities explains.
    type Counts;
    /// What each edge last added to its ends' counts, so that it can leave itself out.
    type EdgeMemory;

    /// Counts in proportion to the larger positive entries of each row of `scores`, which has a
    /// block for each type of node. A type with no block gets none.
    fn read_off(
        &self,
        network: &Self::Network,
        scores: &[Option<Self::Block>],
        rule: ReadOff,
    ) -> Result<Self::Counts>;

    /// The memory of edges that have added nothing yet.
    fn edge_memory(&self, network: &Self::Network) -> Result<Self::EdgeMemory>;

    /// Shares every edge among the communities, given its ends' `counts` without itself, and
    /// replaces the counts by the sums of those shares.
    fn sweep(
        &self,
        network: &Self::Network,
        counts: &mut Self::Counts,
        memory: &mut Self::EdgeMemory,
        rules: &SweepRules,
    ) -> Result<SweepTally>;

    /// Each community's total count.
    fn totals(&self, counts: &Self::Counts) -> Result<Vec<f64>>;

    /// The weight of edges from each community to each other, as sorted (source, target, weight), from
    /// one edge in `stride`, as [`first_sampled`] picks them. An edge is shared among pairs in proportion to its ends' counts
    /// less its own weight, times `background` plus the pair's entry in `lifts`. A triple counts as an edge from its resource to its tag.
    fn pair_weights(
        &self,
        network: &Self::Network,
        counts: &Self::Counts,
        lifts: &[(u32, u32, f64)],
        background: f64,
        stride: usize,
    ) -> Result<Vec<(u32, u32, f64)>>;

    /// Measures each community, given its `members`' shares. An end of a triple looks at the end in the adjacency's column.
    fn cohesion(&self, network: &Self::Network, members: &Self::Counts) -> Result<Vec<Cohesion>>;

    /// A copy.
    fn copy_counts(&self, counts: &Self::Counts) -> Result<Self::Counts>;

    /// Counts that divide each node's weight by its shares, of which the `most` largest are kept.
    fn upload_counts(&self, shares: &Shares, weights: &[f32], most: usize) -> Result<Self::Counts>;

    /// The counts on the host, with the weight that they explain at each node.
    fn download(&self, counts: &Self::Counts) -> Result<(Shares, Vec<f32>)>;
}

/// The most columns of the bases of a core. Wider ones are projected at random on to this many
/// directions, which keeps rank one exactly and other singular values roughly.
pub const WIDEST_CORE: usize = 32;

/// A folksonomy's resources.
pub trait Triples: Networks {
    /// A row for each resource, with its weight at each user and then at each tag.
    fn marginals(&self, network: &Self::Network) -> Result<Self::Sparse>;

    /// A row for each resource, and a column for each (user, tag) pair that occurs.
    fn pair_stars(&self, network: &Self::Network) -> Result<Self::Sparse>;

    /// A resource's core is U' G T, for its user-by-tag matrix G and two `bases` of one width.
    /// Column j of the result is the sum of the flattened cores, each times its weight and its jth coefficient.
    fn cores(
        &self,
        network: &Self::Network,
        bases: [&Self::Block; 2],
        coefficients: &Self::Block,
        weights: &Self::Block,
    ) -> Result<Mat<f64>>;

    /// For each row of `coordinates`, the top two singular values of that combination of `cores`.
    fn singular_values(
        &self,
        coordinates: &Self::Block,
        cores: MatRef<f64>,
    ) -> Result<Vec<[f32; 2]>>;
}

/// The place in the row of `node` from which every `stride`th entry is in a sample of the edges.
#[inline]
pub fn first_sampled(node: usize, stride: usize) -> usize {
    ((u64::from((node as u32).wrapping_mul(0x9E37_79B9)) * stride as u64) >> 32) as usize
}

/// All that the method needs of a back end.
pub trait Backend: Sweeps + Triples {}

impl<B: Sweeps + Triples> Backend for B {}
