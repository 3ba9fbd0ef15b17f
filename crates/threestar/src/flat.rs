//! One tensor decomposition of one network, and the counts that it gives.

use std::cell::OnceCell;
use std::ops::Range;

use faer::Mat;

use crate::backend::{Backend, Blocks, Outline, ReadOff};
use crate::hierarchy::Merger;
use crate::network::RESOURCE;
use crate::whiten::{Rank, Spectrum};
use crate::{Kind, Observer, Options, Purity, Result, Shares, folksonomy, graph, islands, refine};

/// The tensor's shares below these fractions of a node's largest are dropped. Nothing else would
/// remove noise from an unrefined graph.
pub(crate) const FLOOR: f64 = 0.05;
const UNREFINED_FLOOR: f64 = 0.1;

/// The most communities that one decomposition looks for, where it has the choice.
pub(crate) const MOST_FLAT: usize = 128;

/// A network on a back end, and what the host keeps of it.
pub(crate) struct Site<'a, B: Backend> {
    pub backend: &'a B,
    pub network: &'a B::Network,
    pub outline: Outline,
    /// Each node's weight.
    pub weights: Vec<f32>,
    /// Each node's number of edges.
    pub degrees: Vec<f32>,
    /// For each node, the lowest-numbered one in its component.
    pub components: Vec<u32>,
    graph: OnceCell<B::Graph>,
}

/// What a decomposition gives.
pub(crate) struct Estimate<T> {
    pub values: T,
    pub k: usize,
    pub spectrum: Spectrum,
    pub purity: Option<Purity>,
}

/// A block for each type of node, with its estimated shares up to a factor for each node. There
/// are none for a single community.
pub(crate) type Scores<B> = Vec<Option<<B as Blocks>::Block>>;

impl<T: Default> Estimate<T> {
    pub fn new(k: usize, spectrum: Spectrum) -> Self {
        Self { values: T::default(), k, spectrum, purity: None }
    }
}

impl<'a, B: Backend> Site<'a, B> {
    pub fn new(backend: &'a B, network: &'a B::Network) -> Result<Self> {
        let (weights, components) =
            (backend.row_sums(backend.adjacency(network), 1)?, backend.components(network)?);
        let degrees = backend.row_sums(backend.adjacency(network), 0)?;
        Ok(Self {
            backend,
            network,
            outline: backend.outline(network),
            weights,
            degrees,
            components,
            graph: OnceCell::new(),
        })
    }

    /// The number of nodes that have an edge.
    pub fn linked(&self) -> usize {
        self.weights.iter().filter(|&&weight| weight > 0.0).count()
    }

    /// The network as pairs, which are made when first needed.
    pub fn graph(&self) -> Result<&B::Graph> {
        match self.graph.get() {
            Some(graph) => Ok(graph),
            None => {
                self.backend.graph(self.network, true).map(|graph| self.graph.get_or_init(|| graph))
            }
        }
    }

    pub fn upload(&self, counts: &Shares) -> Result<B::Counts> {
        self.backend.upload_counts(counts, &vec![1.0; counts.node_count()], usize::MAX)
    }

    /// The communities of `counts`, with each edge between its ends' main ones.
    pub fn merger(&self, counts: &Shares) -> Result<Merger> {
        let main = self.backend.upload_counts(counts, &vec![1.0; counts.node_count()], 1)?;
        let stride = refine::stride(self.outline.edges, counts.k());
        let pairs = self.backend.pair_weights(self.network, &main, &[], 1.0, stride)?;
        Ok(Merger::new(pairs, islands::homes(counts, &self.components)))
    }

    /// Stars, whitening, the tensor's eigenvectors, and the read-off.
    pub fn decompose(
        &self,
        rank: Rank,
        options: &Options,
        observer: &dyn Observer,
    ) -> Result<Estimate<B::Counts>> {
        let options =
            &Options { solver: Some(options.solver(self.outline.kind)), ..options.clone() };
        let (Rank::Exactly(most) | Rank::Found([_, most]) | Rank::Probed([_, most])) = rank;
        let mut visible =
            islands::visible(&self.components, &self.weights, options.k.unwrap_or(most));
        self.outline.muted.iter().for_each(|&user| visible[user as usize] = false);
        let Estimate { values: mut scores, k, spectrum, mut purity } =
            match (rank, self.outline.kind) {
                (Rank::Exactly(1), _) => Estimate::new(1, Spectrum::default()),
                (_, Kind::Folksonomy) => {
                    folksonomy::scores(self, &visible, rank, options, observer)?
                }
                _ => graph::scores(self, &visible, rank, options, observer)?,
            };
        if k == 1 {
            let ones = |nodes: &Range<usize>| {
                self.backend.upload(Mat::ones(nodes.len(), 1).as_ref()).map(Some)
            };
            scores = self.outline.types.iter().map(ones).collect::<Result<_>>()?;
            purity = self
                .outline
                .types
                .get(RESOURCE)
                .map(|resources| Purity::of_one_community(resources.len()));
        }
        let counts = self.backend.read_off(
            self.network,
            &scores,
            read_off_rule(options, self.outline.kind),
        )?;
        Ok(Estimate { values: counts, k, spectrum, purity })
    }
}

pub(crate) fn read_off_rule(options: &Options, kind: Kind) -> ReadOff {
    let floor = |default: f64| options.floor.unwrap_or(default) as f32;
    match (options.refines(), kind) {
        // Refinement is quicker to drop a stray share than to bring back a missing one.
        (true, _) => ReadOff { floor: floor(FLOOR), least_count: 0.5 },
        // Users' and tags' small counts are needed to undo the connectivity, so the floor comes later.
        (false, Kind::Folksonomy) => ReadOff { floor: 0.0, least_count: 0.0 },
        (false, _) => ReadOff { floor: floor(UNREFINED_FLOOR), least_count: 0.0 },
    }
}
