//! What every stage of a fit works with.

use std::cell::OnceCell;

use super::attributes::Attributed;
use super::levels::Quality;
use super::{Merger, SourceWeight, components, tuning, walk, weights};
use crate::backend::cpu::{Cpu, Sparse};
use crate::backend::{Backend, Graph, Outline, Source};
use crate::base::{Observer, Result};
use crate::data::{Degrees, Network, Partition, Schema, Shares};
use crate::method::Plan;

/// A network on a back end, and the few numbers for each node that the host keeps of it.
pub(crate) struct Context<'a, B: Backend> {
    pub backend: &'a B,
    pub observer: &'a dyn Observer,
    pub network: B::Network,
    pub adjacency: B::Sparse,
    pub outline: Outline,
    /// The network on the host, which may lack its edges.
    pub nodes: &'a Network,
    /// Each node's number of edges, and their weight in the user's unit.
    pub degrees: Degrees,
    /// That weight in observations.
    pub weights: Vec<f32>,
    /// For each node, the lowest-numbered one in its connected component.
    pub components: Vec<u32>,
    /// The attributes that count, if any do.
    pub attributes: Option<Attributed>,
    /// All sources of attributes, whose weights are not known yet.
    pub sources: Vec<SourceWeight>,
    graph: OnceCell<B::Graph>,
    pairs: OnceCell<Sparse>,
}

impl<'a, B: Backend> Context<'a, B> {
    /// Weighs the edges of `source`, and has `backend` take them in.
    pub fn load(
        backend: &'a B,
        source: &'a impl Source<B>,
        plan: &Plan,
        observer: &'a dyn Observer,
    ) -> Result<Self> {
        let degrees = source.degrees();
        let outline = weights::outline(source.nodes(), &degrees, plan.method);
        Self::load_as(backend, source, degrees, outline, plan.seed, observer)
    }

    /// The same, with the weighing given.
    pub fn load_as(
        backend: &'a B,
        source: &'a impl Source<B>,
        degrees: Degrees,
        outline: Outline,
        seed: u64,
        observer: &'a dyn Observer,
    ) -> Result<Self> {
        let (network, adjacency) = source.load(backend, &outline)?;
        let (attributes, sources) = Attributed::of(&Cpu::new(observer), source.nodes(), seed)?;
        Ok(Self {
            attributes,
            sources,
            pairs: OnceCell::new(),
            weights: backend.row_sums(&adjacency, 1)?,
            components: backend.pieces(&network, None)?,
            nodes: source.nodes(),
            graph: OnceCell::new(),
            backend,
            observer,
            network,
            adjacency,
            outline,
            degrees,
        })
    }

    pub fn schema(&self) -> &'static Schema {
        self.outline.schema()
    }

    /// Whether anything but edges can put nodes together.
    pub fn may_span_components(&self) -> bool {
        self.attributes.is_some() || self.nodes.seeds().is_some()
    }

    /// Whether nodes have only a few features each, as in a table of categories, rather than a text's or a vector's.
    pub fn has_few_features(&self) -> bool {
        self.attributes.as_ref().is_some_and(Attributed::are_few)
    }

    /// `plan`, for the refinement of a partition that came from attributes.
    pub fn after_embedding(&self, plan: &Plan) -> Plan {
        let sweeps = if self.has_few_features() { tuning::SWEEPS } else { tuning::EMBEDDED_SWEEPS };
        Plan { sweeps: plan.sweeps.or(Some(sweeps)), ..*plan }
    }

    /// The number of nodes that have an edge.
    pub fn linked(&self) -> usize {
        self.weights.iter().filter(|&&weight| weight > 0.0).count()
    }

    /// The weight at all ends of all edges.
    pub fn total_weight(&self) -> f64 {
        self.weights.iter().copied().map(f64::from).sum()
    }

    /// The network as pairs, which are made when first needed.
    pub fn graph(&self) -> Result<&B::Graph> {
        if let Some(graph) = self.graph.get() {
            return Ok(graph);
        }
        let total = self.outline.is_weighted().then(|| self.total_weight());
        self.backend.graph(&self.network, total).map(|graph| self.graph.get_or_init(|| graph))
    }

    /// The same on the host, which must have the edges.
    pub fn pairs(&self) -> Result<&Sparse> {
        if let Some(pairs) = self.pairs.get() {
            return Ok(pairs);
        }
        let pairs = walk::pairs(&Cpu::new(self.observer), self.nodes, &self.outline)?;
        Ok(self.pairs.get_or_init(|| pairs))
    }

    pub fn modularity(&self, partition: &Partition) -> Result<f64> {
        Ok(Quality::of(&self.contract(partition)?).modularity(1.0))
    }

    /// The fraction of the edges that would have to ignore the communities of `partition`.
    pub fn mixing(&self, partition: &Partition) -> Result<f64> {
        Ok(Quality::of(&self.contract(partition)?).mixing())
    }

    /// The nats of attributes that are worth one edge: the log of how much likelier an edge is within a community
    /// of `partition` than across, over the attributes' reliability. Where they link across,
    /// pass the fraction of the edges that ignore them, the `background`.
    pub fn nats_per_edge(&self, partition: &Partition, background: Option<f32>) -> Result<f32> {
        let quality = Quality::of(&self.contract(partition)?);
        let background = background.map_or(quality.mixing(), f64::from).max(1e-3);
        let odds = (1.0 - background) / (background * quality.expected);
        let reliability =
            self.attributes.as_ref().map_or(Ok(1.0), |own| own.reliability(partition))?;
        Ok((odds.ln_1p() as f32).max(tuning::LEAST_NATS_PER_EDGE) / reliability)
    }

    /// The graph of the communities of `partition`, and of one more for the nodes that are in none.
    pub fn contract(&self, partition: &Partition) -> Result<B::Graph> {
        self.graph()?.contract(&partition.with_rest(), partition.k + 1)
    }

    /// Counts in `k` communities on the back end, from the (community, count) of each node.
    pub fn upload<Row: IntoIterator<Item = (u32, f32)>>(
        &self,
        k: usize,
        row: impl Fn(usize) -> Row + Sync,
    ) -> Result<B::Counts> {
        self.backend
            .upload_counts(self.weights.len(), k, &|node, entries| entries.extend(row(node)))
    }

    /// One edge in this many is enough to see how `k` communities link.
    pub fn stride(&self, k: usize) -> usize {
        (self.outline.edges / (1000 * k.max(20))).max(1)
    }

    /// The communities of `shares`, with each edge between its ends' main ones.
    pub fn merger(&self, shares: &Shares) -> Result<Merger> {
        let main = self.upload(shares.k(), |node| shares.row(node).first().copied())?;
        let pairs =
            self.backend.pair_weights(&self.network, &main, &[], 1.0, self.stride(shares.k()))?;
        Ok(Merger::new(pairs, components::homes(shares, &self.components)))
    }
}
