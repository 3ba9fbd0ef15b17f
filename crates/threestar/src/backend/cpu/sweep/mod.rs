//! The refinement sweep. Each node pulls from its neighbours into a second buffer, so nothing is
//! shared between threads and the order of work does not matter.

mod kernel;
mod lanes;
mod spread;
mod star;
mod totals;

use std::sync::Arc;

use rayon::prelude::*;

use super::block::{Block, CHUNK};
use super::buffer::Buffer;

use super::network::CpuNetwork;
use super::{Cpu, PackedCounts};
use star::{Scratch, TALLEST_TILE};

use crate::backend::{Outline, SweepRules, SweepTally};
use crate::base::{Result, split_rows};

/// Following one group of a chain costs about as much as reading this many dense counts.
const DENSE_PER_GROUP: f64 = 32.0;

/// For each end of each edge, its two largest shares of the last sweep: the upper half of the
/// share's f32, above the lower half of its community's slot. The rest of an edge is too thin to need leaving out.
#[derive(Debug)]
pub struct EdgeMemory {
    shares: [Buffer<u32>; 2],
    /// The counts of two sweeps ago, whose room the next sweep writes into.
    spare: Option<PackedCounts>,
    /// Room for the messages as dense rows, once they have been needed.
    dense: Option<Block>,
    stays_sparse: bool,
}

impl EdgeMemory {
    pub(crate) fn new(network: &CpuNetwork) -> Result<Self> {
        let ends = network.adjacency.pattern.columns.len();
        Ok(Self {
            shares: [Buffer::zeroed(ends)?, Buffer::zeroed(ends)?],
            spare: None,
            dense: None,
            stays_sparse: false,
        })
    }

    /// A memory with these `shares`, whose sweep makes no dense block.
    pub(crate) fn sparse(shares: [Buffer<u32>; 2]) -> Self {
        Self { shares, spare: None, dense: None, stays_sparse: true }
    }

    pub(crate) fn into_shares(self) -> [Buffer<u32>; 2] {
        self.shares
    }
}

/// What a sweep reads.
struct Inputs<'a> {
    network: &'a CpuNetwork,
    counts: &'a PackedCounts,
    messages: &'a PackedCounts,
    /// The messages again, where their rows are so long that dense ones are quicker to read.
    dense: Option<&'a Block>,
    rules: &'a SweepRules,
    /// For each slot, one over the community's size, and its own contribution.
    factors: Vec<[f32; 2]>,
    /// The mean number of counts that an edge's other end brings.
    message_length: f64,
}

impl Inputs<'_> {
    /// Whether most rows of counts end within half a group.
    fn has_short_rows(&self) -> bool {
        self.message_length < 4.0
    }

    /// Whether going through every community is quicker than picking out those that a tile of `lanes` edges brings.
    fn fills_tiles(&self, lanes: usize) -> bool {
        let Outline { kind, edges, .. } = self.network.outline;
        let degree = (edges * kind.ends()) as f64 / self.network.outline.nodes() as f64;
        // A triple has twice the other ends, and each is twice the work to pick out.
        let ends = degree.min(lanes as f64) * (kind.ends() - 1).pow(2) as f64;
        let most = (self.message_length + ends * (self.message_length + 2.0) / 4.0) as usize;
        self.dense.is_some() || self.counts.k <= most.min(TALLEST_TILE)
    }
}

/// [`Inputs::message_length`], from a sample of the edges.
fn mean_message(network: &CpuNetwork, messages: &PackedCounts) -> f64 {
    let leaves = &network.adjacency.pattern.columns;
    let sample = leaves.iter().step_by((leaves.len() / 256).max(8) | 1);
    let mut counts = 0;
    for &leaf in sample.clone() {
        messages.visit(leaf as usize % messages.first.len(), |_, _| counts += 1);
    }
    f64::from(counts) / sample.len().max(1) as f64
}

pub(super) fn sweep(
    cpu: &Cpu,
    network: &CpuNetwork,
    counts: &mut Arc<PackedCounts>,
    memory: &mut EdgeMemory,
    rules: &SweepRules,
) -> Result<SweepTally> {
    let pattern = &network.adjacency.pattern;
    let long_rows = counts.long_rows();
    if !long_rows.is_empty() {
        *counts = counts.without(long_rows.into_iter())?.into();
    }
    let capped = &network.outline.cap.capped;
    let messages = match &rules.links {
        Some(links) => Some(counts.messages(links)?),
        None if capped.is_empty() => None,
        None => Some(counts.without(capped.iter().map(|&user| user as usize))?),
    };
    let factors = std::iter::once([0.0; 2]).chain(rules.factors()).collect();
    let messages = messages.as_ref().unwrap_or(counts);
    let groups = messages.mean_groups();
    let most_dense = ((groups * DENSE_PER_GROUP) as usize).min(TALLEST_TILE);
    let is_dense = !memory.stays_sparse && groups > 1.5 && counts.k <= most_dense;
    let scratch = memory
        .dense
        .take()
        .filter(|block| (block.rows, block.columns) == (messages.first.len(), messages.k));
    memory.dense = is_dense.then(|| messages.to_dense(scratch)).transpose()?;
    let dense = memory.dense.as_ref();
    let message_length = mean_message(network, messages);
    let inputs = Inputs { network, counts, messages, dense, rules, factors, message_length };

    let spare = memory.spare.take().filter(|spare| spare.k == counts.k);
    let mut next = spare.map_or_else(|| PackedCounts::empty(pattern.height(), counts.k), Ok)?;
    let [largest, second] =
        memory.shares.each_mut().map(|shares| split_rows(shares, &pattern.offsets, CHUNK));
    let tallies = next.writers().zip(largest).zip(second).enumerate().map_init(
        || Scratch::new(counts.k),
        |scratch, (chunk, ((writer, largest), second))| {
            cpu.observer.proceed()?;
            let memory = [largest, second];
            Ok(cpu.arch.dispatch(kernel::Chunk {
                inputs: &inputs,
                first_node: chunk * CHUNK,
                memory,
                writer,
                scratch: scratch.as_mut().map_err(|error| error.clone())?,
            }))
        },
    );
    let tallies = tallies.collect::<Result<Vec<_>>>()?;
    memory.spare = Arc::into_inner(std::mem::replace(counts, next.into()));

    let types = rules.priors.len();
    let mut sum = SweepTally {
        prior_used: vec![0.0; types],
        prior_expected: vec![0.0; types],
        ..Default::default()
    };
    for (side, tally) in tallies.iter().flat_map(|chunk| chunk.iter().enumerate()) {
        sum.weight += f64::from(tally.weight);
        sum.background += f64::from(tally.background);
        sum.log_lift += f64::from(tally.log_lift);
        sum.prior_used[side] += f64::from(tally.prior_used);
        sum.prior_expected[side] += f64::from(tally.prior_expected);
    }
    Ok(sum)
}
