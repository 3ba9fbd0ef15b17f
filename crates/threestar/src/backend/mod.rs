//! The hardware seam.
//!
//! All work that grows with the network is one of the operations here, on opaque handles that a
//! back end may keep wherever it likes. The method is written once, against these traits, and
//! itself handles only k x k matrices and a few numbers per node. Every operation can fail, and
//! fails with [`Error::Cancelled`](crate::Error::Cancelled) when asked to stop.
//!
//! A back end knows nothing of the method or the model. Its results must not depend on how it divides the work.

pub mod cluster;
pub mod conformance;
pub mod cpu;
mod derived;
mod graph;
mod outline;
mod rules;
mod sampling;

use std::ops::Range;

use faer::{Mat, MatRef};

pub use crate::base::Key;
pub use crate::data::{Counts, DegreeCap, Degrees, Members};
pub use derived::Algebra;
pub use graph::{Graph, Move, Round};
pub use outline::{Outline, Source};
pub use rules::{
    Cohesion, LEAST_LEFT, Links, MOST_COUNTS, PACKING_BIAS, ReadOff, SMALLEST_COUNT, SweepRules,
    SweepTally,
};
pub use sampling::Sampling;

use crate::base::Result;
use crate::data::Network;

/// A matrix that a back end holds.
pub trait Shape {
    /// Its numbers of rows and columns.
    fn shape(&self) -> (usize, usize);
}

/// Tall dense blocks, with a row per node or leaf and about k columns.
pub trait Blocks {
    /// A tall block of f32.
    type Block: Shape;

    /// A block of zeros; or, with a key, of independent values of mean zero, each a function of it, the row and the column.
    fn block(&self, rows: usize, columns: usize, random: Option<Key>) -> Result<Self::Block>;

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
/// out = alpha A x + (beta - alpha diag(diagonal)) out.
#[derive(Debug)]
pub struct Factors<'a, Block> {
    /// The factor on the product.
    pub alpha: f32,
    /// The factor on what `out` held.
    pub beta: f32,
    /// One column.
    pub diagonal: Option<&'a Block>,
    /// Whether x may be rounded to 8 significant bits, where that is quicker.
    pub rough: bool,
}

impl<Block> Factors<'_, Block> {
    /// out = A x.
    pub const REPLACE: Self = Self { alpha: 1.0, beta: 0.0, diagonal: None, rough: false };
    /// The same, roughly.
    pub const ROUGH: Self = Self { rough: true, ..Self::REPLACE };
    /// out += A x.
    pub const ADD: Self = Self { beta: 1.0, ..Self::REPLACE };

    /// Whether what `out` held matters.
    pub fn reads_out(&self) -> bool {
        self.beta != 0.0 || self.diagonal.is_some()
    }
}

/// Sparse matrices, and their products with blocks.
pub trait Products: Blocks {
    /// A sparse matrix of f32.
    type Sparse: Shape + Clone;

    /// The transpose.
    fn transpose(&self, matrix: &Self::Sparse) -> Result<Self::Sparse>;

    /// diag(rows) A diag(columns).
    fn scale(&self, matrix: &Self::Sparse, rows: &[f32], columns: &[f32]) -> Result<Self::Sparse>;

    /// The entries that are not zero, dealt out to the rows by [`Key::permuted`]. Each keeps its column, and
    /// each row is dealt as many as it had, of which it keeps the largest in each column.
    fn shuffle(&self, matrix: &Self::Sparse, key: Key) -> Result<Self::Sparse>;

    /// The given rows and columns, none twice, in the given order.
    fn select(&self, matrix: &Self::Sparse, rows: &[u32], columns: &[u32]) -> Result<Self::Sparse>;

    /// Each row's sum of entries, each raised to `power`.
    fn row_sums(&self, matrix: &Self::Sparse, power: i32) -> Result<Vec<f32>>;

    /// Combines A x with `out`.
    fn product(
        &self,
        matrix: &Self::Sparse,
        x: &Self::Block,
        out: &mut Self::Block,
        factors: Factors<Self::Block>,
    ) -> Result<()>;
}

/// Networks, with their weights in numbers of observations.
pub trait Networks: Products {
    /// A network.
    type Network;
    /// Its nodes and the pairs that its edges make, for local moves.
    type Graph: Graph;

    /// The number of processes among which the edges and the blocks are divided.
    fn shards(&self) -> usize {
        1
    }

    /// Takes `network` in, weighed as `outline` says, and also gives its adjacency.
    ///
    /// That has a row for each node and a column for each leaf. The leaves are the nodes; in a directed
    /// graph, the nodes as targets and then the nodes again as sources. A triple is an entry
    /// at each of its ends, in the column of one of the others.
    fn load(&self, network: &Network, outline: &Outline) -> Result<(Self::Network, Self::Sparse)>;

    /// For each of the `members`' memberships, the first that it is connected to through members of its
    /// community. Without `members`, for each node the first in its connected component.
    fn pieces(&self, network: &Self::Network, members: Option<&Members>) -> Result<Vec<u32>>;

    /// The network without direction, and with each triple as its three pairs. `total` is the weight at all
    /// ends of its edges; without it, each edge counts as 1.
    fn graph(&self, network: &Self::Network, total: Option<f64>) -> Result<Self::Graph>;
}

/// Sparse counts, and the refinement's passes over the edges.
pub trait Sweeps: Networks {
    /// For each node, how much of its edges' weight each of a few communities explains. A clone is cheap.
    type Counts: Clone;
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

    /// Shares every edge among the communities, given its ends' `counts` without itself, and
    /// replaces the counts by the sums of those shares. Before the first sweep there is no `memory`.
    fn sweep(
        &self,
        network: &Self::Network,
        counts: &mut Self::Counts,
        memory: &mut Option<Self::EdgeMemory>,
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

    /// Counts in `k` communities, which `fill` lists for each of so many `nodes`.
    fn upload_counts(&self, nodes: usize, k: usize, fill: &RowFiller) -> Result<Self::Counts>;

    /// The counts on the host, with the weight that they explain at each node.
    fn download(&self, counts: &Self::Counts) -> Result<(Counts, Vec<f32>)>;
}

/// Lists a node's (community, count), with each community once at most.
pub type RowFiller<'a> = dyn Fn(usize, &mut Vec<(u32, f32)>) + Sync + 'a;

/// The most columns of the bases of a core. Wider ones are projected at random on to this many
/// directions, which keeps rank one exactly and other singular values roughly.
pub const WIDEST_CORE: usize = 32;

/// What the leaves of a resource's star are.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Leaves {
    /// Each user, and then each tag.
    Marginals,
    /// Each (user, tag) pair that occurs.
    Pairs,
}

/// A folksonomy's resources.
pub trait Triples: Networks {
    /// A row for each resource, with its weight at each of the `leaves`.
    fn resource_stars(&self, network: &Self::Network, leaves: Leaves) -> Result<Self::Sparse>;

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
