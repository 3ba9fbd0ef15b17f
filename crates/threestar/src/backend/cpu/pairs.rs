//! The weight of the edges between each pair of communities.

use rayon::prelude::*;

use super::network::CpuNetwork;
use super::{Cpu, PackedCounts, prefetch};
use crate::backend::{LEAST_LEFT, first_sampled};
use crate::base::{Pair, Result, add_up, mirrored};
use crate::data::{Kind, RESOURCE};

/// The most communities for which every pair has a place in a table.
pub const MOST_DENSE: usize = 256;

/// With more, an edge's parts below this fraction are dropped.
pub const LEAST_PART: f64 = 0.02;

pub(super) fn pair_weights(
    cpu: &Cpu,
    network: &CpuNetwork,
    counts: &PackedCounts,
    lifts: &[(u32, u32, f64)],
    background: f64,
    stride: usize,
) -> Result<Vec<(u32, u32, f64)>> {
    let k = counts.k;
    let outline = &network.outline;
    let adjacency = &network.adjacency;
    let pattern = &*adjacency.pattern;
    let nodes = outline.nodes();
    let mut rates = Rates { background, lifts: vec![Vec::new(); k] };
    for &(source, target, lift) in lifts.iter() {
        rates.lifts[source as usize].push((target as usize, lift))
    }
    let sources = outline.types.get(RESOURCE).cloned().unwrap_or(0..nodes);

    let sampled = pattern.columns.len() / stride;
    let pieces = if k <= MOST_DENSE { (sampled / (k * k).max(1 << 12)).clamp(1, 32) } else { 8 };
    let sums = (0..pieces).into_par_iter().map(|piece| {
        let mut sums = Sums::new(&rates);
        let [start, end] =
            [piece, piece + 1].map(|piece| sources.start + sources.len() * piece / pieces);
        for node in start..end {
            let span = pattern.span(node);
            let mut weight = 0.0;
            // An edge that is not directed is taken at its lower end, and a triple at its resource.
            let targets = if outline.schema().is_symmetric() { node } else { 0 }..nodes;
            for entry in (span.start + first_sampled(node, stride)..span.end).step_by(stride) {
                prefetch(
                    counts.first.as_ptr().wrapping_add(
                        pattern
                            .columns
                            .get(entry + 16)
                            .filter(|_| stride == 1)
                            .map_or(0, |&leaf| leaf as usize),
                    ),
                );
                if !targets.contains(&(pattern.columns[entry] as usize)) {
                    continue;
                }
                if adjacency.values[entry] != weight {
                    cpu.observer.proceed()?;
                    weight = adjacency.values[entry];
                    sums.set_source(counts, node, weight);
                }
                sums.add_edge(counts, pattern.columns[entry] as usize, weight);
            }
        }
        Ok(add_up(sums.finish()))
    });
    Ok(estimate_pairs(sums.collect::<Result<Vec<_>>>()?.concat(), outline.kind, stride))
}

/// The weights between communities, from those of one edge in `stride`, each seen from one end.
pub fn estimate_pairs(mut pairs: Vec<Pair>, kind: Kind, stride: usize) -> Vec<Pair> {
    let is_undirected = kind.schema().is_undirected();
    for (source, target, weight) in &mut pairs {
        let is_shared = is_undirected && source != target;
        *weight *= stride as f64 / if is_shared { 2.0 } else { 1.0 };
        if is_shared && source > target {
            std::mem::swap(source, target);
        }
    }
    let pairs = add_up(pairs);
    if is_undirected { mirrored(&pairs) } else { pairs }
}

/// The rate of a pair is the background, plus any lift.
struct Rates {
    background: f64,
    /// By source.
    lifts: Vec<Vec<(usize, f64)>>,
}

impl Rates {
    #[inline]
    fn get(&self, source: usize, target: usize) -> f64 {
        self.background
            + self.lifts[source].iter().find(|lift| lift.0 == target).map_or(0.0, |lift| lift.1)
    }
}

/// One thread's sums.
struct Sums<'a> {
    rates: &'a Rates,
    /// The counts of an edge's two ends, without the edge. The target's are also laid out by community.
    source: Vec<(usize, f64)>,
    target: Vec<(usize, f64)>,
    laid_out: Vec<f64>,
    /// For few communities: the sum for every pair before its rate, and what the present source has yet to add to it.
    table: Vec<f64>,
    pending: Vec<f64>,
    /// For many: the sums within each, and the other parts one by one.
    within: Vec<f64>,
    scattered: Vec<Pair>,
}

#[inline(always)]
fn without_edge(counts: &PackedCounts, node: usize, weight: f32, list: &mut Vec<(usize, f64)>) {
    list.clear();
    counts.visit(node, |community, count| {
        list.push((community, (count - weight).max(LEAST_LEFT * count).into()))
    });
}

impl<'a> Sums<'a> {
    fn new(rates: &'a Rates) -> Self {
        let k = rates.lifts.len();
        let few = if k <= MOST_DENSE { k } else { 0 };
        Self {
            rates,
            source: Vec::new(),
            target: Vec::new(),
            laid_out: vec![0.0; k],
            table: vec![0.0; few * few],
            pending: vec![0.0; few],
            within: vec![0.0; k],
            scattered: Vec::new(),
        }
    }

    fn set_source(&mut self, counts: &PackedCounts, node: usize, weight: f32) {
        self.flush();
        without_edge(counts, node, weight, &mut self.source);
    }

    fn flush(&mut self) {
        let k = self.pending.len();
        for &(source, count) in self.source.iter().filter(|_| k > 0) {
            for (sum, other) in self.table[source * k..][..k].iter_mut().zip(&self.pending) {
                *sum += count * other;
            }
        }
        self.pending.fill(0.0);
    }

    #[inline]
    fn add_edge(&mut self, counts: &PackedCounts, node: usize, weight: f32) {
        without_edge(counts, node, weight, &mut self.target);
        // Among many communities, most edges have one at each end.
        if let ([(source, _)], [(target, _)], []) =
            (&self.source[..], &self.target[..], &self.pending[..])
        {
            return match source == target {
                true => self.within[*source] += f64::from(weight),
                false => self.scattered.push((*source as u32, *target as u32, weight.into())),
            };
        }
        let (mut all, mut total) = (0.0, 0.0);
        for &(community, count) in &self.target {
            self.laid_out[community] = count;
            all += count;
        }
        for &(source, count) in &self.source {
            let lifted =
                self.rates.lifts[source].iter().map(|&(target, lift)| lift * self.laid_out[target]);
            total += count * lifted.fold(self.rates.background * all, |sum, part| sum + part);
        }
        let scale = if total > 0.0 { f64::from(weight) / total } else { 0.0 };
        for &(target, other) in &self.target {
            self.laid_out[target] = 0.0;
            if let Some(pending) = self.pending.get_mut(target) {
                *pending += other * scale;
                continue;
            }
            for &(source, count) in &self.source {
                match count * other * self.rates.get(source, target) {
                    part if part <= LEAST_PART * total => {}
                    part if source == target => self.within[source] += part * scale,
                    part => self.scattered.push((source as u32, target as u32, part * scale)),
                }
            }
        }
    }

    fn finish(mut self) -> Vec<Pair> {
        self.flush();
        let k = self.within.len();
        let table = self.table.iter().enumerate().map(|(at, sum)| {
            ((at / k) as u32, (at % k) as u32, sum * self.rates.get(at / k, at % k))
        });
        let within =
            self.within.iter().zip(0..).map(|(&sum, community)| (community, community, sum));
        table.chain(within).filter(|pair| pair.2 > 0.0).chain(self.scattered).collect()
    }
}
