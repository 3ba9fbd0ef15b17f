//! The short paths between two nodes.

use std::sync::Arc;

use crate::base::Pattern;
use crate::base::Tally;

/// A walk from one node reads about this many entries at most, by sampling the rows of hubs.
const MOST_ENTRIES: usize = 16_000;
const MOST_ROWS: usize = 400;

/// Edges between pairs of nodes.
#[derive(Debug)]
pub(super) struct Graph(pub Arc<Pattern>);

impl Graph {
    pub fn nodes(&self) -> usize {
        self.0.height()
    }

    pub fn is_directed(&self) -> bool {
        self.0.width > self.nodes()
    }

    /// The node that a leaf stands for.
    #[inline]
    pub fn node(&self, leaf: u32) -> usize {
        (leaf as usize).min((leaf as usize).wrapping_sub(self.nodes()))
    }

    #[inline]
    pub fn degree(&self, node: usize) -> f32 {
        self.0.span(node).len() as f32
    }

    /// The leaves that `node` links to, and those that link to it.
    #[inline]
    pub fn out_and_in(&self, node: usize) -> [&[u32]; 2] {
        let row = self.0.row(node);
        match self.is_directed() {
            true => {
                row.split_at(row.partition_point(|&leaf| (leaf as usize) < self.nodes())).into()
            }
            false => [row; 2],
        }
    }

    pub fn has_edge(&self, source: usize, target: usize) -> bool {
        self.0.row(source).binary_search(&(target as u32)).is_ok()
    }

    /// Calls `visit` with about `most` of `leaves` at most, and the number that each stands for.
    #[inline]
    pub fn sample(
        &self,
        leaves: &[u32],
        most: usize,
        salt: usize,
        mut visit: impl FnMut(usize, f32),
    ) {
        let stride = leaves.len().div_ceil(most).max(1);
        for &leaf in leaves.iter().skip(salt % stride).step_by(stride) {
            visit(self.node(leaf), stride as f32);
        }
    }

    /// Adds to `ends` the walks that go from each of `starts` along its `direction` of [`out_and_in`](Self::out_and_in).
    pub fn spread(&self, starts: &[(usize, f32)], direction: usize, ends: &mut Tally) {
        for &(start, amount) in starts {
            let leaves = self.out_and_in(start)[direction];
            self.sample(leaves, MOST_ENTRIES / starts.len(), start, |end, stride| {
                ends.add(end, amount * stride / leaves.len() as f32);
            });
        }
    }
}

/// The surroundings of one source, in which any number of targets can be looked up.
pub(super) struct Paths<'a> {
    graph: &'a Graph,
    pub source: usize,
    /// The edge that is left out, by its target.
    pub unseen: Option<usize>,
    /// One over the degree, for each of the source's neighbours.
    near: Tally,
    /// For each node that links where the source does: the sum, over those places, of one over their degrees.
    pub alike: Tally,
}

/// The paths to one target.
#[derive(Default)]
pub(super) struct Counts {
    pub common: f32,
    /// Those of two and of three edges, each divided by the degrees of the nodes on its way.
    pub two: f32,
    pub three: f32,
}

impl<'a> Paths<'a> {
    pub fn new(graph: &'a Graph) -> Self {
        let [near, alike] = [(); 2].map(|()| Tally::new(graph.nodes()));
        Self { graph, source: usize::MAX, unseen: None, near, alike }
    }

    pub fn open(&mut self, source: usize, unseen: Option<usize>) {
        if (source, unseen) == (self.source, self.unseen) {
            return;
        }
        let graph = self.graph;
        let mut first_steps = Vec::new();
        (self.source, self.unseen) = (source, unseen);
        self.near.clear();
        self.alike.clear();
        for &leaf in graph.0.row(source) {
            self.near.add(graph.node(leaf), 1.0 / graph.degree(graph.node(leaf)).max(1.0));
        }
        graph.sample(graph.out_and_in(source)[0], MOST_ROWS, source, |node, stride| {
            first_steps.extend((Some(node) != unseen).then_some((node, stride)));
        });
        graph.spread(&first_steps, 1, &mut self.alike);
    }

    pub fn to(&self, target: usize) -> Counts {
        let graph = self.graph;
        let mut counts = Counts::default();
        for &leaf in graph.0.row(target) {
            let near = self.near.get(graph.node(leaf));
            counts.common += f32::from(near > 0.0);
            counts.two += near;
        }
        for node in graph.out_and_in(target)[1].iter().map(|&leaf| graph.node(leaf)) {
            if self.alike.get(node) > 0.0 && node != self.source {
                counts.three +=
                    self.alike.get(node) / graph.out_and_in(node)[0].len().max(1) as f32;
            }
        }
        counts
    }
}
