//! One restart's way up the ladder.

use std::sync::Arc;

use super::moves::Mover;
use super::score::Quality;
use crate::backend::Graph;
use crate::base::Result;
use crate::data::Partition;
use crate::method::tuning;

/// What one restart has at one resolution.
#[derive(Clone)]
pub(super) struct Attempt {
    /// The units that move, unless those are the nodes. Many rungs share them.
    units: Option<Arc<Partition>>,
    /// Each unit's community.
    groups: Arc<Partition>,
    pub quality: Quality,
    /// For each community, whether it keeps as much inside as chance would.
    pub holds: Arc<[bool]>,
}

impl Attempt {
    /// The attempt with this `partition` of the nodes, whose graph is `contraction`.
    pub fn new(partition: Partition, contraction: &impl Graph) -> Self {
        let total: f64 = contraction.volumes().iter().sum();
        let both = contraction.volumes().iter().zip(contraction.cuts());
        let holds = both.map(|(volume, cut)| (volume - cut) * total >= volume * volume).collect();
        Self { units: None, groups: partition.into(), quality: Quality::of(contraction), holds }
    }

    pub fn k(&self) -> usize {
        self.groups.k
    }

    pub fn partition(&self) -> Partition {
        self.among(0..self.finest().labels.len())
    }

    fn finest(&self) -> &Partition {
        self.units.as_ref().unwrap_or(&self.groups)
    }

    /// The communities of some `nodes`.
    pub fn among(&self, nodes: impl Iterator<Item = usize>) -> Partition {
        let finest = self.finest();
        let labels = nodes.map(|node| finest.labels[node]).collect();
        let sample = Partition { labels, k: finest.k };
        if self.units.is_some() { sample.prolong(&self.groups) } else { sample }
    }
}

/// A restart under way. Each partition starts from the one before.
///
/// In a large network it takes fewer passes at each resolution, and the next makes up for them. Once
/// communities have formed, they also take the place of their nodes as the units that move.
pub(super) struct Climb<'a, G> {
    nodes: &'a G,
    is_large: bool,
    pub last: Attempt,
    /// The graphs of its units and of its communities, unless they are the same as the one before.
    units: Option<G>,
    communities: Option<G>,
    /// For each unit, as in [`Mover::polish`].
    inside: Vec<u32>,
    has_formed: bool,
}

impl<'a, G: Graph> Climb<'a, G> {
    pub fn new(nodes: &'a G, is_large: bool) -> Self {
        let count = nodes.volumes().len();
        Self {
            nodes,
            is_large,
            last: Attempt::new(Partition::singletons(count), nodes),
            units: None,
            communities: None,
            inside: vec![0; count],
            has_formed: false,
        }
    }

    /// Merges communities at the resolution of `mover`, and then lets single units move.
    pub fn step(&mut self, mover: Mover) -> Result<()> {
        if self.is_large && self.has_formed {
            self.coarsen();
        }
        let units = self.units.as_ref().unwrap_or(self.nodes);
        let communities = self.communities.as_ref().unwrap_or(units);
        let is_costly = self.is_large && self.inside.len() > tuning::FEW_UNITS;
        let (merged, mover) = match is_costly {
            true => (
                mover.with_passes(tuning::PASSES_IF_LARGE).group(communities)?,
                mover.with_passes(1),
            ),
            false => (mover.merge(communities)?, mover),
        };
        let start = Partition::clone(&self.last.groups).prolong(&merged);
        let polished = mover.polish(units, start, &mut self.inside)?;
        let before = self.last.quality.inside;
        if polished != *self.last.groups {
            // The old one goes first, to leave room.
            self.communities = None;
            let contraction = units.contract(&polished.labels, polished.k)?;
            let units = self.last.units.take();
            self.last = Attempt { units, ..Attempt::new(polished, &contraction) };
            self.communities = Some(contraction);
        }
        let inside = self.last.quality.inside;
        self.has_formed |= inside > tuning::FORMED
            || (inside > tuning::LEAST_FORMED && inside < tuning::STALLED * before);
        Ok(())
    }

    /// Makes the communities the units, if that leaves far fewer of many.
    fn coarsen(&mut self) {
        let k = self.last.k();
        if self.inside.len() > tuning::FEW_UNITS.max(tuning::UNITS_PER_COMMUNITY * k) {
            self.units = self.communities.take();
            self.last.units = Some(self.last.partition().into());
            self.last.groups = Partition::singletons(k).into();
            self.inside = vec![0; k];
        }
    }
}
