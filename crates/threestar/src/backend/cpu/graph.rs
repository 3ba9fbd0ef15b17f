//! Local moves and contraction.

use std::hint::select_unpredictable;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, PoisonError};

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::network::CpuNetwork;
use super::prefetch;
use crate::backend::{Graph, Move, Round};
use crate::base::{Pattern, Result, grouped, offsets};

/// A typical edge weighs this much, if the total then fits in 32 bits.
const FINEST_UNIT: f64 = 1024.0;

/// A task takes about this many entries.
const ENTRIES_PER_TASK: usize = 1 << 15;

/// How many rows ahead a row is fetched.
const LOOKAHEAD: usize = 8;

/// A graph in compressed rows. A row may be in any order.
#[derive(Debug, Serialize, Deserialize)]
pub struct CpuGraph {
    pattern: Arc<Pattern>,
    /// It is empty if every edge weighs 1.
    weights: Vec<u32>,
    volumes: Vec<f64>,
    cuts: Vec<f64>,
    /// Clean tallies that no thread is using. Making one takes as long as thousands of moves.
    #[serde(skip)]
    spare: Mutex<Vec<Tally>>,
}

/// The weight from one node or community to each community.
#[derive(Debug, Default)]
struct Tally {
    sums: Vec<u32>,
    /// The communities whose sum is not 0, up to `count`.
    seen: Vec<u32>,
    count: usize,
}

impl Tally {
    fn new(k: usize) -> Self {
        Self { sums: vec![0; k], seen: vec![0; k + 1], count: 0 }
    }

    /// Adds each (community, weight).
    #[inline(always)]
    fn add(&mut self, amounts: impl Iterator<Item = (u32, u32)>) {
        let sums = &mut self.sums[..];
        let seen = &mut self.seen[..];
        let mut count = self.count;
        for (community, weight) in amounts {
            let sum = &mut sums[community as usize];
            // A branch on whether it is new could not be predicted.
            seen[count] = community;
            count += usize::from(*sum == 0);
            *sum = sum.saturating_add(weight);
        }
        self.count = count;
    }

    /// Calls `visit` with each community and its sum, and clears them.
    #[inline(always)]
    fn drain(&mut self, mut visit: impl FnMut(u32, u32)) {
        for &community in &self.seen[..std::mem::take(&mut self.count)] {
            visit(community, std::mem::take(&mut self.sums[community as usize]));
        }
    }
}

/// The rows that one task made.
#[derive(Default)]
struct Rows {
    lengths: Vec<usize>,
    columns: Vec<u32>,
    weights: Vec<u32>,
}

impl CpuGraph {
    /// The pairs of `network`, whose edges have a `total` weight at all their ends, or none if each is to weigh 1.
    ///
    /// Direction is dropped, and a triple is its three pairs. Those of a capped user weigh next to nothing.
    pub(crate) fn of(network: &CpuNetwork, total: Option<f64>) -> Self {
        let CpuNetwork { outline, adjacency, thirds, .. } = network;
        let pattern = &adjacency.pattern;
        let nodes = outline.nodes();
        let pairs_per_end = (outline.kind.ends() - 1) as f64;
        let room = total.map_or(1.0, |total| f64::from(u32::MAX) / (pairs_per_end * total));
        // A power of two does not change with the rounding of the total.
        let unit = room.clamp(1.0, FINEST_UNIT).log2().floor().exp2() as f32;
        let whole = |weight: f32| total.map_or(1, |_| ((weight * unit + 0.5) as u32).max(1));
        let graph = match outline.schema().is_symmetric() {
            true => {
                let weights = total.map(|_| adjacency.values.iter().copied().map(whole).collect());
                Self::new(pattern.clone(), weights.unwrap_or_default())
            }
            false => {
                let mut is_capped = vec![false; nodes];
                for &user in outline.cap.capped.iter() {
                    is_capped[user as usize] = true;
                }
                Self::from_rows(nodes, pattern.columns.len(), |node, tally| {
                    for entry in pattern.span(node) {
                        let leaf = pattern.columns[entry] % nodes as u32;
                        for &other in [leaf].iter().chain(thirds.get(entry)) {
                            let is_heard = !is_capped[node] && !is_capped[other as usize];
                            let weight = if is_heard { whole(adjacency.values[entry]) } else { 1 };
                            tally.add([(other, weight)].into_iter());
                        }
                    }
                })
            }
        };
        Self { volumes: graph.cuts.clone(), ..graph }
    }

    /// A graph whose volumes are yet to be set.
    fn new(pattern: Arc<Pattern>, weights: Vec<u32>) -> Self {
        let cut = |node: usize| match weights.is_empty() {
            true => pattern.span(node).len() as f64,
            false => {
                weights[pattern.span(node)].iter().map(|&weight| u64::from(weight)).sum::<u64>()
                    as f64
            }
        };
        let cuts = (0..pattern.height()).map(cut).collect();
        Self { pattern, weights, volumes: Vec::new(), cuts, spare: Mutex::default() }
    }

    /// The graph whose rows `fill` adds up, from about so many `entries`. Edges from a node to itself are left out.
    fn from_rows(nodes: usize, entries: usize, fill: impl Fn(usize, &mut Tally) + Sync) -> Self {
        let tasks = (entries / ENTRIES_PER_TASK).clamp(1, 4 * rayon::current_num_threads());
        let make = |task: usize| {
            let mut rows = Rows::default();
            let mut tally = Tally::new(nodes);
            for node in nodes * task / tasks..nodes * (task + 1) / tasks {
                fill(node, &mut tally);
                let before = rows.columns.len();
                tally.drain(|other, weight| {
                    if other as usize != node {
                        rows.columns.push(other);
                        rows.weights.push(weight);
                    }
                });
                rows.lengths.push(rows.columns.len() - before);
            }
            rows
        };
        let parts: Vec<Rows> = (0..tasks).into_par_iter().map(make).collect();
        let joined = |list: fn(&Rows) -> &[u32]| Vec::from_iter(parts.iter().map(list)).concat();
        let pattern = Pattern {
            offsets: offsets(parts.iter().flat_map(|part| part.lengths.iter().copied())),
            columns: joined(|part| &part.columns),
            width: nodes,
        };
        Self::new(Arc::new(pattern), joined(|part| &part.weights))
    }

    /// The sum of some `parts` of one graph, with only the rows that are kept.
    pub(crate) fn sum_of(parts: &[&Self], is_kept: impl Fn(usize) -> bool + Sync) -> Self {
        let nodes = parts[0].volumes.len();
        let graph =
            Self::from_rows(nodes, parts.iter().map(|part| part.entries()).sum(), |node, tally| {
                for part in parts.iter().filter(|_| is_kept(node)) {
                    part.tally_row(node, |other| other, tally);
                }
            });
        let volume = |node: usize| match is_kept(node) {
            true => parts.iter().map(|part| part.volumes[node]).sum(),
            false => 0.0,
        };
        Self { volumes: (0..nodes).map(volume).collect(), ..graph }
    }

    /// Twice the number of edges.
    pub(crate) fn entries(&self) -> usize {
        self.pattern.columns.len()
    }

    /// Adds the edges of `node` to `tally`, by the `label` of their other ends.
    #[inline(always)]
    fn tally_row(&self, node: usize, label: impl Fn(u32) -> u32, tally: &mut Tally) {
        let span = self.pattern.span(node);
        let labels = self.pattern.columns[span.clone()].iter().map(|&other| label(other));
        if self.weights.is_empty() {
            tally.add(labels.map(|label| (label, 1)));
        } else {
            tally.add(labels.zip(self.weights[span].iter().copied()));
        }
    }

    #[inline(always)]
    fn prefetch_row(&self, node: Option<&u32>) {
        let start = node.map_or(0, |&node| self.pattern.offsets[node as usize]);
        prefetch(self.pattern.columns.as_ptr().wrapping_add(start));
        if !self.weights.is_empty() {
            prefetch(self.weights.as_ptr().wrapping_add(start));
        }
    }

    /// Starts loading the labels of the first few neighbours. Rows are short, so a loop's end could not be predicted.
    #[inline(always)]
    fn prefetch_labels(&self, labels: &[u32], node: Option<&u32>) {
        let start = node.map_or(0, |&node| self.pattern.offsets[node as usize]);
        for &other in self.pattern.columns[start..].first_chunk::<6>().into_iter().flatten() {
            prefetch(labels.as_ptr().wrapping_add(other as usize));
        }
    }

    /// The choice of `node`. It leaves its neighbours' communities in the tally's list, in order.
    #[inline(always)]
    fn best_move(&self, round: &Round, node: usize, Tally { sums, seen, .. }: &mut Tally) -> Move {
        // Listing every neighbour's community is quicker than finding out which are new.
        let span = self.pattern.span(node);
        let listed = &mut seen[..span.len()];
        let mut add = |(listed, &other): (&mut u32, &u32), weight: u32| {
            *listed = round.labels[other as usize];
            sums[*listed as usize] = sums[*listed as usize].saturating_add(weight);
        };
        let others = listed.iter_mut().zip(&self.pattern.columns[span.clone()]);
        if self.weights.is_empty() {
            others.for_each(|other| add(other, 1));
        } else {
            others.zip(&self.weights[span]).for_each(|(other, &weight)| add(other, weight));
        }
        let own = round.labels[node];
        let volume = self.volumes[node];
        let lost = std::mem::take(&mut sums[own as usize]);
        let price = round.penalty * volume;
        let staying = f64::from(lost) - price * (round.volumes[own as usize] - volume);
        // A choice is its worth, then a lot that differs for each community, and then the community and its weight.
        let salt = round.key.bits(node) as u32;
        let mut best = (staying, u32::MAX, own, lost);
        let too_light = staying as u32;
        for &to in &*listed {
            let gained = std::mem::take(&mut sums[to as usize]);
            if gained > too_light {
                let worth = f64::from(gained) - price * round.volumes[to as usize];
                let lot = (to ^ salt).wrapping_mul(0x9E37_79B9);
                let is_better = (worth > best.0) | ((worth == best.0) & (lot > best.1));
                best = select_unpredictable(is_better, (worth, lot, to, gained), best);
            }
        }
        Move { to: best.2, gained: best.3, lost }
    }
}

impl Graph for CpuGraph {
    fn volumes(&self) -> &[f64] {
        &self.volumes
    }

    fn cuts(&self) -> &[f64] {
        &self.cuts
    }

    fn best_moves(&self, round: &Round, nodes: &[u32], awake: &[AtomicBool]) -> Result<Vec<Move>> {
        let per_task = (ENTRIES_PER_TASK * self.volumes.len() / self.entries().max(1)).max(1);
        let spare = || self.spare.lock().unwrap_or_else(PoisonError::into_inner);
        let mut moves = vec![Move::default(); nodes.len()];
        moves.par_chunks_mut(per_task).zip(nodes.par_chunks(per_task)).for_each(
            |(moves, nodes)| {
                let tally = spare().pop();
                let nobody = AtomicBool::new(false);
                let mut tally = tally.unwrap_or_else(|| Tally::new(self.volumes.len() + 1));
                for (at, (best, &node)) in moves.iter_mut().zip(nodes).enumerate() {
                    self.prefetch_row(nodes.get(at + LOOKAHEAD));
                    self.prefetch_labels(round.labels, nodes.get(at + LOOKAHEAD / 2));
                    *best = self.best_move(round, node as usize, &mut tally);
                    if best.to == round.labels[node as usize] {
                        continue;
                    }
                    for (&other, &label) in self.pattern.row(node as usize).iter().zip(&tally.seen)
                    {
                        select_unpredictable(label != best.to, &awake[other as usize], &nobody)
                            .store(true, Ordering::Relaxed);
                    }
                }
                spare().push(tally);
            },
        );
        Ok(moves)
    }

    fn contract(&self, labels: &[u32], k: usize) -> Result<Self> {
        let (starts, members) = grouped(labels, k);
        let graph = Self::from_rows(k, self.entries(), |community, tally| {
            for at in starts[community]..starts[community + 1] {
                prefetch(
                    self.pattern
                        .offsets
                        .as_ptr()
                        .wrapping_add(*members.get(at + 2 * LOOKAHEAD).unwrap_or(&0) as usize),
                );
                self.prefetch_row(members.get(at + LOOKAHEAD));
                self.prefetch_labels(labels, members.get(at + LOOKAHEAD / 2));
                self.tally_row(members[at] as usize, |other| labels[other as usize], tally);
            }
        });
        let mut volumes = vec![0.0; k];
        for (&label, own) in labels.iter().zip(&self.volumes) {
            volumes[label as usize] += own;
        }
        Ok(Self { volumes, ..graph })
    }

    fn each<T: Send>(
        &self,
        count: usize,
        job: impl Fn(&Self, usize) -> Result<T> + Sync,
    ) -> Result<Vec<T>> {
        (0..count).into_par_iter().with_max_len(1).map(|number| job(self, number)).collect()
    }
}
