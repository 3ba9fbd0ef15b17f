//! The nodes that say most about a model.

use std::ops::Range;

use super::Model;
use crate::base::keep_best;

impl Model {
    /// Up to `count` members of several communities, by bridgeness times degree, highest first.
    pub fn bridges(&self, count: usize) -> Vec<usize> {
        self.bridges_among(0..self.node_count(), count)
    }

    /// The same among some `nodes`, such as [those of one type](Self::nodes_of).
    pub fn bridges_among(&self, nodes: Range<usize>, count: usize) -> Vec<usize> {
        let mut best = Vec::new();
        for node in nodes.filter(|&node| self.members(node).len() > 1) {
            keep_best(
                &mut best,
                self.bridgeness(node).unwrap_or(0.0) * f64::from(self.degrees[node]),
                node,
                count,
            );
        }
        best.into_iter().map(|bridge| bridge.1).collect()
    }

    /// For each community, up to `count` of its most telling members of the type that is `side`th in
    /// [`Kind::types`](crate::Kind::types): those with much evidence in it, and little elsewhere.
    pub fn leaders(&self, side: usize, count: usize) -> Vec<Vec<usize>> {
        let mut leaders = vec![Vec::new(); self.k()];
        for node in self.nodes_of(side) {
            for &(community, share) in self.members(node) {
                let rank = f64::from(self.evidence[node] * share * share);
                keep_best(&mut leaders[community as usize], rank, node, count);
            }
        }
        leaders.into_iter().map(|best| best.into_iter().map(|leader| leader.1).collect()).collect()
    }
}
