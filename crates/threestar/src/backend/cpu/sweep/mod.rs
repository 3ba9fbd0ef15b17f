//! The refinement sweep. Each node pulls from its neighbours into a second buffer, so nothing is
//! shared between threads and the order of work does not matter.

mod kernel;
mod lanes;
mod spread;
mod star;
mod totals;

use rayon::prelude::*;

use super::block::{Block, CHUNK};
use super::buffer::Buffer;

use super::network::CpuNetwork;
use super::{Counts, Cpu};
use crate::Result;
use crate::backend::{Outline, SweepRules, SweepTally};
use crate::threads::split_rows;
use star::{Room, TALLEST_TILE};

/// Following one group of a chain costs about as much as reading this many dense counts.
const DENSE_PER_GROUP: f64 = 32.0;

/// For each end of each edge, its two largest shares of the last sweep: the upper half of the
/// share's f32, above the lower half of its community's slot. The rest of an edge is too thin to need leaving out.
#[derive(Debug)]
pub struct EdgeMemory {
    shares: [Buffer<u32>; 2],
    /// The counts of two sweeps ago, whose room the next sweep writes into.
    spare: Option<Counts>,
    /// Room for the offers as dense rows, once they have been needed.
    dense: Option<Block>,
    stays_sparse: bool,
}

impl EdgeMemory {
    pub(super) fn new(network: &CpuNetwork) -> Result<Self> {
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
    counts: &'a Counts,
    offers: &'a Counts,
    /// The offers again, where their rows are so long that dense ones are quicker to read.
    dense: Option<&'a Block>,
    rules: &'a SweepRules,
    /// For each slot, one over the community's size, and its echo.
    factors: Vec<[f32; 2]>,
    /// The mean number of counts that an edge's other end brings.
    brought: f64,
}

impl Inputs<'_> {
    /// Whether most rows of counts end within half a group.
    fn has_short_rows(&self) -> bool {
        self.brought < 4.0
    }

    /// Whether going through every community is quicker than picking out those that a tile of `lanes` edges brings.
    fn fills_tiles(&self, lanes: usize) -> bool {
        let Outline { kind, edges, .. } = self.network.outline;
        let degree = (edges * kind.ends()) as f64 / self.network.outline.nodes() as f64;
        // A triple has twice the other ends, and each is twice the work to pick out.
        let ends = degree.min(lanes as f64) * (kind.ends() - 1).pow(2) as f64;
        let most = (self.brought + ends * (self.brought + 2.0) / 4.0) as usize;
        self.dense.is_some() || self.counts.k <= most.min(TALLEST_TILE)
    }
}

/// [`Inputs::brought`], from a sample of the edges.
fn mean_offer(network: &CpuNetwork, offers: &Counts) -> f64 {
    let leaves = &network.adjacency.pattern.columns;
    let (sample, mut counts) = (leaves.iter().step_by((leaves.len() / 256).max(8) | 1), 0);
    sample
        .clone()
        .for_each(|&leaf| offers.visit(leaf as usize % offers.first.len(), |_, _| counts += 1));
    f64::from(counts) / sample.len().max(1) as f64
}

pub(super) fn sweep(
    cpu: &Cpu,
    network: &CpuNetwork,
    counts: &mut Counts,
    memory: &mut EdgeMemory,
    rules: &SweepRules,
) -> Result<SweepTally> {
    let pattern = &network.adjacency.pattern;
    counts.clear_long_rows();
    let mut offers = match &rules.links {
        Some(links) => Some(counts.offers(links)?),
        None if network.outline.muted.is_empty() => None,
        None => Some(counts.without(&network.outline.muted)?),
    };
    offers.iter_mut().for_each(Counts::clear_long_rows);
    let echo = |community: usize| rules.links.as_ref().map_or(1.0, |links| links.echo[community]);
    let factors =
        rules.sizes.iter().enumerate().map(|(community, size)| [1.0 / size, echo(community)]);
    let factors = std::iter::once([0.0; 2]).chain(factors).collect();
    let offers = offers.as_ref().unwrap_or(counts);
    let groups = offers.mean_groups();
    let most_dense = ((groups * DENSE_PER_GROUP) as usize).min(TALLEST_TILE);
    let is_dense = !memory.stays_sparse && groups > 1.5 && counts.k <= most_dense;
    let room = memory
        .dense
        .take()
        .filter(|block| (block.rows, block.columns) == (offers.first.len(), offers.k));
    memory.dense = is_dense.then(|| offers.to_dense(room)).transpose()?;
    let (dense, brought) = (memory.dense.as_ref(), mean_offer(network, offers));
    let inputs = Inputs { network, counts, offers, dense, rules, factors, brought };

    let spare = memory.spare.take().filter(|spare| spare.k == counts.k);
    let mut next = spare.map_or_else(|| Counts::empty(pattern.height(), counts.k), Ok)?;
    let [largest, second] =
        memory.shares.each_mut().map(|shares| split_rows(shares, &pattern.offsets, CHUNK));
    let tallies = next.writers().zip(largest).zip(second).enumerate().map_init(
        || Room::new(counts.k),
        |room, (chunk, ((writer, largest), second))| {
            cpu.observer.proceed()?;
            let memory = [largest, second];
            Ok(cpu.arch.dispatch(kernel::Chunk {
                inputs: &inputs,
                first_node: chunk * CHUNK,
                memory,
                writer,
                room: room.as_mut().map_err(|error| error.clone())?,
            }))
        },
    );
    let tallies = tallies.collect::<Result<Vec<_>>>()?;
    memory.spare = Some(std::mem::replace(counts, next));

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
