//! The mixed-membership stochastic block model of Airoldi, Blei, Fienberg and Xing (2008).

use rand::RngExt;
use rand_distr::Distribution;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::population::{Mixing, Population, Urn, alias};
use super::{MOST_EDGES, Planted, require_memory_to_draw};
use crate::base::{Observer, Result, require};
use crate::data::{Kind, Shares};

/// The settings of a planted network.
///
/// Each edge draws a community, and a second that is the same one (or the one `shift` further on)
/// unless the edge is noise. Each end is then a node drawn in proportion to its share in that end's
/// community, times its activity.
///
/// ```
/// use threestar::generate::Mmsb;
///
/// let planted = Mmsb { degree: 30.0, ..Mmsb::new(500, 4) }.sample(&())?;
/// assert_eq!(planted.truth.k(), 4);
/// # Ok::<(), threestar::Error>(())
/// ```
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Mmsb {
    /// The kind of network.
    pub kind: Kind,
    /// The number of nodes; in a bipartite graph, of left nodes.
    pub nodes: usize,
    /// The number of right nodes of a bipartite graph; by default as many as left ones.
    pub right_nodes: Option<usize>,
    /// The number of communities.
    pub k: usize,
    /// The Dirichlet concentration of the shares. At 0 each node has one community.
    pub alpha0: f64,
    /// The mean number of edges drawn at a node; in a bipartite graph, at a left node.
    pub degree: f64,
    /// The fraction of edges whose ends' communities are independent.
    pub noise: f64,
    /// The Pareto index of the nodes' activity, which is capped at 50; by default all are alike.
    pub tail: Option<f64>,
    /// The largest community's size over the smallest's.
    pub skew: f64,
    /// Community i links to community i + shift.
    pub shift: usize,
    /// Whether an edge's weight is the number of times it was drawn, rather than 1.
    pub weighted: bool,
    /// The seed of all that is random.
    pub seed: u64,
}

impl Mmsb {
    /// An undirected graph with some overlap and some noise.
    pub const fn new(nodes: usize, k: usize) -> Self {
        Self {
            kind: Kind::Graph,
            nodes,
            right_nodes: None,
            k,
            alpha0: 0.5,
            degree: 20.0,
            noise: 0.1,
            tail: None,
            skew: 1.0,
            shift: 0,
            weighted: false,
            seed: 0,
        }
    }

    /// Draws the network, in time that grows with the edges and with nodes times k.
    ///
    /// # Errors
    /// If a setting is out of range, memory is short, or the observer asks to stop.
    pub fn sample(&self, observer: &dyn Observer) -> Result<Planted> {
        self.check()?;
        require_memory_to_draw(self.population().counts.iter().sum(), self.edge_count())?;
        let truth = self.population().shares(observer)?;
        let mut edges = self.draw_edges(&truth, observer)?;
        edges.par_sort_unstable();
        if !self.weighted {
            edges.dedup();
        }

        let mut builder = self.population().builder(self.kind);
        let mut source = itoa::Buffer::new();
        let mut target = itoa::Buffer::new();
        for (from, to) in edges {
            builder.add_edge(source.format(from), target.format(to), 1.0)?;
        }
        Ok(Planted { network: builder.build()?, truth })
    }

    fn check(&self) -> Result<()> {
        self.population().check()?;
        require(!self.kind.schema().has_triples(), "this model makes graphs, not folksonomies")?;
        require(
            (1.0..=MOST_EDGES).contains(&self.edge_count()),
            "the degree must give from 1 to 1000000000 edges",
        )?;
        require((0.0..=1.0).contains(&self.noise), "noise must be from 0 to 1")?;

        require(self.shift < self.k, "shift must be below k")?;
        require(
            self.right_nodes.is_none() || self.has_sides(),
            "only a bipartite graph has right nodes",
        )
    }

    fn has_sides(&self) -> bool {
        !self.kind.schema().has_one_type()
    }

    fn population(&self) -> Population {
        let sides = if self.has_sides() { 2 } else { 1 };
        let counts = [self.nodes, self.right_nodes.unwrap_or(self.nodes)][..sides].to_vec();
        let Self { k, alpha0, tail, skew, seed, .. } = *self;
        Population { counts, k, pure: 0.0, mixing: Mixing::Dirichlet, alpha0, tail, skew, seed }
    }

    fn edge_count(&self) -> f64 {
        (self.nodes as f64 * self.degree / if self.has_sides() { 1.0 } else { 2.0 }).round()
    }

    /// Edges as ids, with an undirected edge's lower end first.
    fn draw_edges(&self, truth: &Shares, observer: &dyn Observer) -> Result<Vec<(u32, u32)>> {
        const EDGES_PER_TASK: usize = 1 << 16;
        let population = self.population();
        let columns = truth.columns();
        let ends = |nodes: std::ops::Range<u32>| -> Result<Vec<Urn>> {
            columns.par_iter().map(|column| population.urn(column, nodes.clone())).collect()
        };
        let sources = ends(0..self.nodes as u32)?;
        let right = (self.has_sides())
            .then(|| ends(self.nodes as u32..truth.node_count() as u32))
            .transpose()?;
        let targets = right.as_ref().unwrap_or(&sources);
        let community = alias(truth.totals())?;

        let count = self.edge_count() as usize;
        let tasks =
            (0..count).into_par_iter().step_by(EDGES_PER_TASK).filter(|_| !observer.cancelled());
        let edges = tasks.flat_map_iter(|first| {
            let mut random = population.random("edges", first);
            let sources = &sources;
            let community = &community;
            (first..count.min(first + EDGES_PER_TASK)).map(move |_| {
                let from = community.sample(&mut random);
                let to = if random.random_bool(self.noise) {
                    community.sample(&mut random)
                } else {
                    (from + self.shift) % self.k
                };
                let [from, to] = [&sources[from], &targets[to]].map(|urn| urn.draw(&mut random));
                if self.kind.schema().is_undirected() {
                    (from.min(to), from.max(to))
                } else {
                    (from, to)
                }
            })
        });
        let edges = edges.collect();
        observer.proceed().map(|()| edges)
    }
}
