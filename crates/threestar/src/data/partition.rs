//! One community for each node.

use crate::base::grouped;
use crate::data::{Shares, SparseRows};

/// The label of a node that is in no community.
pub const UNPLACED: u32 = u32::MAX;

/// A label below `k`, or [`UNPLACED`], for each node.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Partition {
    /// Each node's community.
    pub labels: Vec<u32>,
    /// The number of communities.
    pub k: usize,
}

impl Partition {
    pub(crate) fn singletons(nodes: usize) -> Self {
        Self { labels: (0..nodes as u32).collect(), k: nodes }
    }

    pub(crate) fn nobody(nodes: usize) -> Self {
        Self { labels: vec![UNPLACED; nodes], k: 0 }
    }

    /// The communities of `labels` below `bound`, numbered in the order of their first nodes.
    pub(crate) fn compact(mut labels: Vec<u32>, bound: usize) -> Self {
        let mut numbers = vec![UNPLACED; bound];
        let mut k = 0;
        for label in labels.iter_mut().filter(|label| **label != UNPLACED) {
            let number = &mut numbers[*label as usize];
            if *number == UNPLACED {
                *number = k;
                k += 1;
            }
            *label = *number;
        }
        Self { labels, k: k as usize }
    }

    /// Each node's main community.
    pub(crate) fn of_main<Unit>(shares: &SparseRows<Unit>) -> Self {
        let main = |row: &[(u32, f32)]| row.first().map_or(UNPLACED, |main| main.0);
        Self { labels: shares.rows().map(main).collect(), k: shares.k() }
    }

    pub(crate) fn get(&self, node: usize) -> Option<u32> {
        Some(self.labels[node]).filter(|&label| label != UNPLACED)
    }

    /// The partition in which these communities are grouped as the nodes of `coarse`.
    pub(crate) fn prolong(mut self, coarse: &Self) -> Self {
        for label in self.labels.iter_mut().filter(|label| **label != UNPLACED) {
            *label = coarse.labels[*label as usize];
        }
        Self { k: coarse.k, ..self }
    }

    /// The nodes that both partitions, which place every node, have together.
    pub(crate) fn meet(&self, other: &Self) -> Self {
        let (starts, members) = grouped(&self.labels, self.k);
        let mut labels = vec![0; self.labels.len()];
        let mut k = 0;
        // For each community of `other`, its latest cell.
        let mut cells = vec![None; other.k];
        for ends in starts.windows(2) {
            let first = k;
            for &node in &members[ends[0]..ends[1]] {
                let cell = &mut cells[other.labels[node as usize] as usize];
                let own = cell.filter(|&cell| cell >= first).unwrap_or(k);
                k = k.max(own + 1);
                *cell = Some(own);
                labels[node as usize] = own;
            }
        }
        Self { labels, k: k as usize }
    }

    /// Each community's number of nodes.
    pub(crate) fn sizes(&self) -> Vec<u32> {
        let mut sizes = vec![0; self.k];
        for &label in self.labels.iter().filter(|&&label| label != UNPLACED) {
            sizes[label as usize] += 1;
        }
        sizes
    }

    /// The sum of `amount` over each community's nodes.
    pub(crate) fn totals(&self, amount: impl Fn(usize) -> f64) -> Vec<f64> {
        let mut totals = vec![0.0; self.k];
        for node in 0..self.labels.len() {
            if let Some(label) = self.get(node) {
                totals[label as usize] += amount(node);
            }
        }
        totals
    }

    /// The mean of `amount` over each community's nodes, or 0 if it has none.
    pub(crate) fn means(&self, amount: impl Fn(usize) -> f64) -> Vec<f32> {
        let totals = self.totals(amount).into_iter().zip(self.sizes());
        totals.map(|(total, size)| (total / f64::from(size.max(1))) as f32).collect()
    }

    pub(crate) fn to_shares(&self) -> Shares {
        Shares::from_rows(self.labels.len(), self.k, |node, row| {
            row.extend(self.get(node).map(|label| (label, 1.0)))
        })
    }

    /// The labels, with `k` for the nodes that are in no community.
    pub(crate) fn with_rest(&self) -> Vec<u32> {
        self.labels.iter().map(|&label| label.min(self.k as u32)).collect()
    }
}
