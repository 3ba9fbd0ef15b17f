//! Local moves that raise modularity at one resolution.
//!
//! The Louvain method of Blondel, Guillaume, Lambiotte and Lefebvre (2008), with the resolution of
//! Reichardt and Bornholdt (2006). A pass deals the nodes out to a few rounds by a hash. Those of a round all
//! choose from the same state, so neither threads nor shards change the outcome.

use std::sync::atomic::AtomicBool;

use crate::backend::{Graph, Move, Round};
use crate::base::{Key, Observer, Result};
use crate::data::{Partition, UNPLACED};
use crate::method::tuning;

/// The random numbers of the passes come first, and then those of these two.
const COARSER: usize = tuning::PASSES;
const POLISH: usize = COARSER + 1;

/// Moves at one resolution.
#[derive(Clone, Copy)]
pub(super) struct Mover<'a> {
    /// The resolution, over the total volume.
    penalty: f64,
    passes: usize,
    key: Key,
    observer: &'a dyn Observer,
}

impl<'a> Mover<'a> {
    pub fn new(graph: &impl Graph, resolution: f64, key: Key, observer: &'a dyn Observer) -> Self {
        Self {
            penalty: resolution / graph.volumes().iter().sum::<f64>(),
            passes: tuning::PASSES,
            key,
            observer,
        }
    }

    /// The same, with so many `passes` over a graph.
    pub fn with_passes(self, passes: usize) -> Self {
        Self { passes, ..self }
    }

    /// Groups the nodes of `graph`, each of which starts alone.
    pub fn group(self, graph: &impl Graph) -> Result<Partition> {
        let nodes = graph.volumes().len();
        self.settle(graph, Partition::singletons(nodes), &mut vec![0; nodes])
    }

    /// Groups the nodes of `graph`, then the groups, and so on until none gains by moving.
    pub fn merge(self, graph: &impl Graph) -> Result<Partition> {
        let groups = self.group(graph)?;
        if groups.k == groups.labels.len() {
            return Ok(groups);
        }
        let contraction = graph.contract(&groups.labels, groups.k)?;
        let coarse = Self { key: self.key.child(COARSER), ..self }.merge(&contraction)?;
        Ok(groups.prolong(&coarse))
    }

    /// Lets the nodes undo what merging got wrong. `inside` has, for each, a lower bound on its weight into
    /// its own community. Merging keeps that true, so it spares most nodes at the next resolution.
    pub fn polish(
        self,
        graph: &impl Graph,
        partition: Partition,
        inside: &mut [u32],
    ) -> Result<Partition> {
        Self { key: self.key.child(POLISH), ..self }.settle(graph, partition, inside)
    }

    fn settle(
        self,
        graph: &impl Graph,
        partition: Partition,
        inside: &mut [u32],
    ) -> Result<Partition> {
        let own_volumes = graph.volumes();
        let mut volumes = partition.totals(|node| own_volumes[node]);
        let Partition { mut labels, k } = partition;
        // A node stays where it is, if even all its other edges together could not draw it away.
        let may_move = |(node, (&volume, &cut)): (usize, (&f64, &f64))| {
            let others = volumes[labels[node] as usize] - volume;
            AtomicBool::new(2.0 * f64::from(inside[node]) < cut + self.penalty * volume * others)
        };
        let mut awake =
            Vec::from_iter(own_volumes.iter().zip(graph.cuts()).enumerate().map(may_move));

        for key in (0..self.passes).map(|pass| self.key.child(pass)) {
            let mut rounds: [Vec<u32>; tuning::ROUNDS] = Default::default();
            for (node, awake) in awake.iter_mut().enumerate() {
                if *awake.get_mut() {
                    rounds[key.below(node, tuning::ROUNDS)].push(node as u32);
                }
            }
            let mut any_moved = false;
            for nodes in rounds.iter().filter(|nodes| !nodes.is_empty()) {
                self.observer.proceed()?;
                for &node in nodes.iter() {
                    *awake[node as usize].get_mut() = false;
                }
                let round =
                    Round { labels: &labels, volumes: &volumes, penalty: self.penalty, key };
                let moves = graph.best_moves(&round, nodes, &awake)?;
                for (&node, Move { to, gained, lost }) in nodes.iter().zip(moves) {
                    let node = node as usize;
                    let to = to as usize;
                    let from = labels[node] as usize;
                    let volume = own_volumes[node];
                    inside[node] = gained;
                    if to == from {
                        continue;
                    }
                    // Earlier moves of this round may have emptied the community, or filled it.
                    let price = self.penalty * volume * (volumes[to] - volumes[from] + volume);
                    if volumes[to] > 0.0 && f64::from(gained) - f64::from(lost) > price {
                        volumes[from] -= volume;
                        volumes[to] += volume;
                        labels[node] = to as u32;
                        any_moved = true;
                    } else {
                        *awake[node].get_mut() = true;
                    }
                }
            }
            if !any_moved {
                break;
            }
        }
        for (inside, awake) in inside.iter_mut().zip(awake) {
            *inside = if awake.into_inner() { 0 } else { *inside };
        }
        Ok(Partition::compact(labels, k))
    }
}

/// Gives each of the `orphans`, ascending, the community to which it has most weight, from the placed nodes
/// outward. Those that no placed node reaches stay unplaced.
pub(crate) fn adopt(graph: &impl Graph, partition: &mut Partition, orphans: &[u32]) -> Result<()> {
    // The unplaced are one more community, and the only one that costs anything.
    let nowhere = partition.k as u32;
    let mut labels = partition.with_rest();
    let mut volumes = vec![0.0; partition.k + 1];
    volumes[partition.k] = f64::MAX;
    let mut awake = Vec::from_iter(labels.iter().map(|_| AtomicBool::new(false)));
    let mut waiting = orphans.to_vec();
    let mut nodes = orphans.to_vec();
    while !nodes.is_empty() {
        let round = Round { labels: &labels, volumes: &volumes, penalty: 1.0, key: Key(0) };
        let moves = graph.best_moves(&round, &nodes, &awake)?;
        for (&node, best) in nodes.iter().zip(moves) {
            labels[node as usize] = best.to;
        }
        waiting.retain(|&node| labels[node as usize] == nowhere);
        let is_woken = |node: &u32| std::mem::take(awake[*node as usize].get_mut());
        nodes = waiting.iter().copied().filter(is_woken).collect();
    }
    for (label, own) in partition.labels.iter_mut().zip(labels) {
        *label = if own == nowhere { UNPLACED } else { own };
    }
    Ok(())
}

/// For each node, the fraction of its weight that leads into its own community.
pub(super) fn inside<'a>(
    graph: &'a impl Graph,
    partition: &Partition,
) -> Result<impl Iterator<Item = f32> + 'a> {
    let labels = partition.with_rest();
    let awake = Vec::from_iter(labels.iter().map(|_| AtomicBool::new(false)));
    let round =
        Round { labels: &labels, volumes: &vec![0.0; partition.k + 1], penalty: 0.0, key: Key(0) };
    let moves = graph.best_moves(&round, &Vec::from_iter(0..labels.len() as u32), &awake)?;
    Ok(moves
        .into_iter()
        .zip(graph.volumes())
        .map(|(own, volume)| (f64::from(own.lost) / volume.max(1.0)) as f32))
}
