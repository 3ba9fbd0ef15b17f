//! The mixed-membership stochastic block model of Airoldi, Blei, Fienberg and Xing (2008).

use rand::rngs::SmallRng;
use rand::{Rng, SeedableRng};
use rand_distr::weighted::WeightedAliasIndex;
use rand_distr::{Distribution, Gamma};
use rayon::prelude::*;
use serde::Serialize;

use crate::error::require;
use crate::random::Key;
use crate::shares::normalise;
use crate::{Error, Kind, MOST_COMMUNITIES, Network, NetworkBuilder, Observer, Result, Shares};

/// The most edges that are drawn: about 30 GB of memory.
const MOST_EDGES: f64 = 1e9;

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
#[derive(Debug, Clone, PartialEq, Serialize)]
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

/// A network and the shares that it was drawn from.
#[derive(Debug, Clone, PartialEq)]
pub struct Planted {
    /// The network. Each type's ids count from 0, and nodes that drew no edge are there too.
    pub network: Network,
    /// The true shares, by the network's node numbers.
    pub truth: Shares,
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
    pub fn sample(&self, observer: &dyn Observer) -> Result<Planted> {
        self.check()?;
        let last = (self.k - 1).max(1) as f64;
        let sizes: Vec<f64> =
            (0..self.k).map(|community| self.skew.powf(-(community as f64) / last)).collect();
        let truth = self.draw_shares(&sizes, observer)?;
        let mut edges = self.draw_edges(&truth, observer)?;
        edges.par_sort_unstable();
        if !self.weighted {
            edges.dedup();
        }

        let mut builder = NetworkBuilder::new(self.kind);
        let (mut source, mut target) = (itoa::Buffer::new(), itoa::Buffer::new());
        for (side, count) in self.type_sizes().into_iter().enumerate() {
            (0..count).for_each(|id| builder.add_node(side, source.format(id)));
        }
        for (from, to) in edges {
            builder.add_edge(source.format(from), target.format(to), 1.0)?;
        }
        Ok(Planted { network: builder.build()?, truth })
    }

    fn check(&self) -> Result<()> {
        let in_range = |count: &usize| (2..=100_000_000).contains(count);
        require(
            self.type_sizes().iter().all(in_range),
            "the number of nodes must be from 2 to 100000000",
        )?;
        require(
            (1..=self.nodes.min(MOST_COMMUNITIES)).contains(&self.k),
            "k must be from 1 to the number of nodes, and at most 65535",
        )?;
        require((0.0..=1e6).contains(&self.alpha0), "alpha0 must be from 0 to 1000000")?;
        require(
            (1.0..=MOST_EDGES).contains(&self.edge_count()),
            "the degree must give from 1 to 1000000000 edges",
        )?;
        require((0.0..=1.0).contains(&self.noise), "noise must be from 0 to 1")?;
        require(self.tail.is_none_or(|tail| tail > 0.0), "tail must be above 0")?;
        require((1.0..=1e6).contains(&self.skew), "skew must be from 1 to 1000000")?;
        require(self.shift < self.k, "shift must be below k")?;
        require(
            self.right_nodes.is_none() || self.kind == Kind::Bipartite,
            "only a bipartite graph has right nodes",
        )
    }

    fn type_sizes(&self) -> Vec<usize> {
        [self.nodes, self.right_nodes.unwrap_or(self.nodes)][..self.kind.types().len()].to_vec()
    }

    fn edge_count(&self) -> f64 {
        (self.nodes as f64 * self.degree / if self.kind == Kind::Bipartite { 1.0 } else { 2.0 })
            .round()
    }

    fn random(&self, purpose: &str, index: usize) -> SmallRng {
        SmallRng::seed_from_u64(Key::new(self.seed, purpose).bits(index))
    }

    fn draw_shares(&self, sizes: &[f64], observer: &dyn Observer) -> Result<Shares> {
        /// Smaller shares are set to zero, before any edge is drawn.
        const LEAST_SHARE: f32 = 1e-3;
        let total: f64 = sizes.iter().sum();
        let alphas: Vec<f64> = sizes.iter().map(|size| self.alpha0 * size / total).collect();
        let gammas: Vec<_> =
            alphas.iter().filter_map(|alpha| Gamma::new(alpha + 1.0, 1.0).ok()).collect();
        let community = alias(sizes.to_vec())?;
        let shares = Shares::from_rows(self.type_sizes().iter().sum(), self.k, |node, row| {
            let mut random = self.random("shares", node);
            if self.alpha0 < 1e-9 || observer.cancelled() {
                return row.push((community.sample(&mut random) as u32, 1.0));
            }
            // Gamma(a) is Gamma(a + 1) U^(1/a), which for small a fits only as a logarithm.
            let draw = |(gamma, alpha): (&Gamma<f64>, &f64)| {
                gamma.sample(&mut random).ln() + (1.0 - random.random::<f64>()).ln() / alpha
            };
            let logs: Vec<f64> = gammas.iter().zip(&alphas).map(draw).collect();
            let largest = logs.iter().copied().fold(f64::MIN, f64::max);
            row.extend((0..).zip(logs.iter().map(|log| (log - largest).exp() as f32)));
            normalise(row, LEAST_SHARE);
        });
        observer.proceed().map(|()| shares)
    }

    /// Edges as ids, with an undirected edge's lower end first.
    fn draw_edges(&self, truth: &Shares, observer: &dyn Observer) -> Result<Vec<(u32, u32)>> {
        const EDGES_PER_TASK: usize = 1 << 16;
        let key = Key::new(self.seed, "activity");
        let activity = |node: u32| {
            self.tail
                .map_or(1.0, |tail| (1.0 - key.uniform(node as usize)).powf(-1.0 / tail).min(50.0))
        };
        let columns = truth.columns();
        let ends = |nodes: std::ops::Range<u32>| -> Result<Vec<(Vec<u32>, _)>> {
            let members = |column: &Vec<(u32, f32)>| {
                let own = column.iter().filter(|entry| nodes.contains(&entry.0));
                let (ids, weights) = own
                    .map(|&(node, share)| (node - nodes.start, f64::from(share) * activity(node)))
                    .unzip();
                Ok((ids, alias(weights)?))
            };
            columns.par_iter().map(members).collect()
        };
        let sources = ends(0..self.nodes as u32)?;
        let right = (self.kind == Kind::Bipartite)
            .then(|| ends(self.nodes as u32..truth.node_count() as u32))
            .transpose()?;
        let (targets, community) = (right.as_ref().unwrap_or(&sources), alias(truth.totals())?);

        let count = self.edge_count() as usize;
        let tasks =
            (0..count).into_par_iter().step_by(EDGES_PER_TASK).filter(|_| !observer.cancelled());
        let edges = tasks.flat_map_iter(|first| {
            let (mut random, sources, community) =
                (self.random("edges", first), &sources, &community);
            (first..count.min(first + EDGES_PER_TASK)).map(move |_| {
                let from = community.sample(&mut random);
                let to = if random.random_bool(self.noise) {
                    community.sample(&mut random)
                } else {
                    (from + self.shift) % self.k
                };
                let [from, to] = [&sources[from], &targets[to]]
                    .map(|(ids, weights)| ids[weights.sample(&mut random)]);
                if self.kind == Kind::Graph { (from.min(to), from.max(to)) } else { (from, to) }
            })
        });
        let edges = edges.collect();
        observer.proceed().map(|()| edges)
    }
}

fn alias(weights: Vec<f64>) -> Result<WeightedAliasIndex<f64>> {
    WeightedAliasIndex::new(weights).map_err(|_| {
        Error::InvalidOption(
            "a community drew no node: use more nodes, or a smaller k or skew".into(),
        )
    })
}
