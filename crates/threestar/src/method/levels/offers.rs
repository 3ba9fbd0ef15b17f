//! The other levels of a model.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::data::{Partition, UNPLACED};
use crate::method::{Agreement, Level, Start, Step, UNDECIDED};

/// A level that is worth a look.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Offer {
    /// Its number of communities.
    pub k: usize,
    /// From 0 to 1: how far they would come back under another seed.
    pub stability: f64,
}

/// How a fit started, and what else it found.
#[derive(Debug, Clone, PartialEq)]
pub struct Levels {
    /// The start that ran.
    pub start: Start,
    /// False if chance could have made the communities.
    pub beats_chance: bool,
    /// The levels worth a look, from coarse to fine. A model from the first release has none.
    pub offered: Vec<Offer>,
    /// The partitions that local moves found, from coarse to fine, for [`Model::cut`](crate::Model::cut) to refine.
    pub kept: Vec<Arc<Level>>,
}

impl Levels {
    /// The most levels that are offered.
    pub const MOST_OFFERED: usize = 5;

    /// Those of a fit from the tensor that offers nothing else.
    pub fn of_tensor() -> Self {
        Self { start: Start::Tensor, beats_chance: true, offered: Vec::new(), kept: Vec::new() }
    }

    /// Those that keep and offer all these levels.
    pub(crate) fn offering(start: Start, mut kept: Vec<Arc<Level>>) -> Self {
        kept.sort_by_key(|level| level.partition.k);
        let offer = |level: &Arc<Level>| Offer { k: level.partition.k, stability: level.stability };
        Self { start, beats_chance: true, offered: kept.iter().map(offer).collect(), kept }
    }

    /// Offers the level of `k` communities from which the `steps` go up, the level `asked` for, and the
    /// coarser ones whose last join was at least twice as strong as the next.
    pub(crate) fn offer_from_tree(
        &mut self,
        k: usize,
        asked: usize,
        steps: &[Step],
        stability: f64,
    ) {
        let drops =
            steps.windows(2).zip(1..).map(|(pair, taken)| (pair[0].lift / pair[1].lift, k - taken));
        let mut drops = Vec::from_iter(drops.filter(|drop| (2.0..f64::INFINITY).contains(&drop.0)));
        drops.sort_by(|a, b| b.0.total_cmp(&a.0));
        for k in [k, asked.min(k)].into_iter().chain(drops.into_iter().map(|drop| drop.1)) {
            if self.offered.len() < Self::MOST_OFFERED
                && self.offered.iter().all(|offer| offer.k != k)
            {
                self.offered.push(Offer { k, stability });
            }
        }
        self.offered.sort_by_key(|offer| offer.k);
    }

    /// The same for nodes that had the `old` numbers. Every level gains the new communities, `groups`.
    pub(crate) fn updated(&self, old: &[Option<usize>], groups: &Partition) -> Self {
        let update = |level: &Arc<Level>| {
            let Level { partition, agreement, .. } = &**level;
            let mut labels = carried(&partition.labels, old, UNPLACED);
            for (node, label) in labels.iter_mut().enumerate() {
                *label = groups.get(node).map_or(*label, |group| partition.k as u32 + group);
            }
            let agreement = Agreement {
                communities: [
                    agreement.communities.clone(),
                    vec![level.stability as f32; groups.k],
                ]
                .concat(),
                nodes: carried(&agreement.nodes, old, UNDECIDED),
            };
            Arc::new(Level {
                partition: Partition { labels, k: partition.k + groups.k },
                agreement,
                ..**level
            })
        };
        Self {
            kept: self.kept.iter().map(update).collect(),
            offered: self
                .offered
                .iter()
                .map(|offer| Offer { k: offer.k + groups.k, ..*offer })
                .collect(),
            ..*self
        }
    }

    /// Whether each kept level has so many `nodes`, and only communities that it counts.
    pub(crate) fn is_sound(&self, nodes: usize) -> bool {
        let is_sound = |level: &Arc<Level>| {
            let Level { partition, agreement, .. } = &**level;
            [partition.labels.len(), agreement.nodes.len()] == [nodes; 2]
                && agreement.communities.len() == partition.k
                && (1..=nodes).contains(&partition.k)
                && partition
                    .labels
                    .iter()
                    .all(|&label| label == UNPLACED || (label as usize) < partition.k)
        };
        self.kept.iter().all(is_sound) && self.kept.is_sorted_by_key(|level| level.partition.k)
    }
}

/// The `items` of nodes that had the `old` numbers, with one for those that are `new`.
pub(crate) fn carried<T: Copy>(items: &[T], old: &[Option<usize>], new: T) -> Vec<T> {
    old.iter().map(|old| old.map_or(new, |old| items[old])).collect()
}
