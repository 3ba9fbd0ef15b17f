//! Scores of the partition that nodes' main communities make.

use crate::base::{Result, require};
use crate::data::{Network, Shares};

/// How many nodes have each pair of a true and a found main community, each true one, and each found one.
pub(super) struct Contingency {
    pairs: Vec<f64>,
    truth: Vec<f64>,
    found: Vec<f64>,
    nodes: f64,
}

/// The number of times that each distinct value occurs.
fn tally<T: Ord>(values: impl Iterator<Item = T>) -> Vec<f64> {
    let mut values = Vec::from_iter(values);
    values.sort_unstable();
    values.chunk_by(T::eq).map(|same| same.len() as f64).collect()
}

impl Contingency {
    /// Over the nodes with one main true community, if there are any. Those with no found one make a group.
    pub fn of(found: &Shares, truth: &Shares) -> Option<Self> {
        let labels = |node: usize| match truth.row(node) {
            [] => None,
            [main, next, ..] if main.1 == next.1 => None,
            [main, ..] => Some((main.0, found.row(node).first().map(|main| main.0))),
        };
        let labels = Vec::from_iter((0..truth.node_count()).filter_map(labels));
        (!labels.is_empty()).then(|| Self {
            pairs: tally(labels.iter().copied()),
            truth: tally(labels.iter().map(|pair| pair.0)),
            found: tally(labels.iter().map(|pair| pair.1)),
            nodes: labels.len() as f64,
        })
    }

    fn is_perfect(&self) -> bool {
        self.pairs.len() == self.truth.len() && self.pairs.len() == self.found.len()
    }

    pub fn nmi(&self) -> f64 {
        if self.is_perfect() {
            return 1.0;
        }
        let entropy = |counts: &[f64]| -> f64 {
            counts.iter().map(|count| count / self.nodes * (self.nodes / count).ln()).sum()
        };
        let apart = entropy(&self.truth) + entropy(&self.found);
        (2.0 * (apart - entropy(&self.pairs)) / apart).max(0.0)
    }

    /// Hubert and Arabie, 1985.
    pub fn ari(&self) -> f64 {
        if self.is_perfect() {
            return 1.0;
        }
        let together =
            |counts: &[f64]| -> f64 { counts.iter().map(|count| count * (count - 1.0)).sum() };
        let truth = together(&self.truth);
        let found = together(&self.found);
        let expected = truth * found / together(&[self.nodes]);
        (together(&self.pairs) - expected) / (truth.midpoint(found) - expected)
    }
}

/// The weighted modularity of the nodes' main communities: Newman's, Leicht and Newman's with direction, or
/// Barber's between two types. A node with no community is alone. Triples have none.
///
/// # Errors
/// If `shares` are not of the network's nodes.
pub fn modularity(network: &Network, shares: &Shares) -> Result<Option<f64>> {
    require(shares.node_count() == network.node_count(), "the shares are of another network")?;
    if network.schema().has_triples() {
        return Ok(None);
    }
    let group =
        |node: usize| shares.row(node).first().map_or(shares.k() + node, |main| main.0 as usize);
    let mut volumes = vec![[0.0; 2]; shares.k() + shares.node_count()];
    let mut within = 0.0;
    let mut total = 0.0;
    for node in 0..network.node_count() {
        let source = group(node);
        for edge in network.edges_from(node) {
            let target = group(edge.target as usize);
            volumes[source][0] += edge.weight;
            volumes[target][1] += edge.weight;
            within += if source == target { edge.weight } else { 0.0 };
            total += edge.weight;
        }
    }
    let expected = |volume: &[f64; 2]| {
        let [leaving, arriving] = volume.map(|weight| weight / total);
        if network.schema().is_undirected() {
            leaving.midpoint(arriving).powi(2)
        } else {
            leaving * arriving
        }
    };
    Ok(Some(within / total - volumes.iter().map(expected).sum::<f64>()))
}
