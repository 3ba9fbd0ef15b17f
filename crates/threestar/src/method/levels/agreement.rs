//! How far restarts agree with a partition.
use crate::base::grouped;
use crate::data::Partition;

/// A node's agreement when every restart agrees.
pub const UNANIMOUS: u8 = u8::MAX;

/// What restarts make of a partition's communities and nodes.
#[derive(Debug, Clone, PartialEq)]
pub struct Agreement {
    /// For each community, the mean Jaccard index of its best match in a restart.
    pub communities: Vec<f32>,
    /// For each node, the fraction of restarts in which that match holds it, from 0 to [`UNANIMOUS`].
    pub nodes: Vec<u8>,
}

impl Agreement {
    pub(crate) fn of<'a>(
        partition: &Partition,
        restarts: impl IntoIterator<Item = &'a Partition, IntoIter: ExactSizeIterator>,
    ) -> Self {
        let restarts = restarts.into_iter();
        let count = restarts.len();
        let (starts, members) = grouped(&partition.labels, partition.k);
        let mut communities = vec![0.0; partition.k];
        let mut votes = vec![0u8; partition.labels.len()];
        for restart in restarts {
            let sizes = restart.sizes();
            let mut shared = vec![0u32; restart.k];
            for (ends, stability) in starts.windows(2).zip(&mut communities) {
                let members = &members[ends[0]..ends[1]];
                let labels = || members.iter().filter_map(|&node| restart.get(node as usize));
                for label in labels() {
                    shared[label as usize] += 1;
                }
                let (mut best, mut jaccard) = (None, 0.0);
                for label in labels() {
                    let both = f64::from(std::mem::take(&mut shared[label as usize]));
                    let either = members.len() as f64 + f64::from(sizes[label as usize]) - both;
                    if both > jaccard * either {
                        (best, jaccard) = (Some(label), both / either);
                    }
                }
                *stability += jaccard as f32 / count as f32;
                for node in members.iter().map(|&node| node as usize) {
                    votes[node] += u8::from(best.is_some() && restart.get(node) == best);
                }
            }
        }
        for stability in communities.iter_mut() {
            *stability = stability.min(1.0);
        }
        let fraction = |votes: u8| (usize::from(votes) * usize::from(UNANIMOUS) / count) as u8;
        Self { communities, nodes: votes.into_iter().map(fraction).collect() }
    }

    /// The stability of the whole `partition`: the mean over its nodes. A community counts only as far as it
    /// leaves room for others in its component, since restarts could hardly differ on one that fills it.
    /// `parts` has, for each node, its part of its component's weight.
    pub(crate) fn stability(&self, partition: &Partition, parts: &[f64]) -> f64 {
        let sizes = partition.sizes();
        let taken = partition.totals(|node| parts[node]);
        let mut stable = 1e-3;
        let mut all = 1e-3;
        for ((size, taken), &stability) in sizes.into_iter().zip(taken).zip(&self.communities) {
            let weight = f64::from(size) * (1.0 - taken).max(0.0);
            stable += weight * f64::from(stability);
            all += weight;
        }
        stable / all
    }
}
