//! The refinement on the device.

use std::rc::Rc;

use bytemuck::{Pod, Zeroable};
use threestar::Result;
use threestar::backend::{
    Cohesion, Counts, Links, MOST_COUNTS, PACKING_BIAS, ReadOff, RowFiller, SMALLEST_COUNT,
    SweepRules, SweepTally, Sweeps,
};

use crate::blocks::Block;
use crate::counts::{CountsArgument, DeviceCounts, Draft, Sums};
use crate::network::GpuNetwork;
use crate::sparse::{Rows, Sparse};
use crate::tile::{Tall, Tile, Window};
use crate::{Gpu, launch};

/// More room for the nodes' tables would only be more to clear at once.
const MOST_TABLE_BYTES: usize = 2 << 30;

/// As in the kernels.
type Table = [u64; 2];
type Cell = [u32; 2];

#[derive(Debug, Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Rules {
    factors: u64,
    weights: u64,
    capped: u64,
    resting: u64,
    type_ends: [u32; 3],
    priors: [[f32; 3]; 3],
    background: f32,
    discount: f32,
    least_discounts: f32,
    smallest_count: f32,
    packing_bias: f32,
    most_counts: u32,
}

#[derive(Debug, Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Sweep {
    network: Rows,
    counts: CountsArgument,
    messages: CountsArgument,
    rules: Rules,
    k: usize,
    tables: u64,
}

/// `ReadOff` in a kernel.
#[derive(Debug, Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Reading {
    scores: Tile,
    cuts: Tile,
    weights: u64,
    first_node: usize,
    floor: f32,
    least_count: f32,
}

#[derive(Debug, Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Messages {
    counts: CountsArgument,
    partners: CountsArgument,
    k: usize,
    most_counts: usize,
}

impl Gpu<'_> {
    fn messages(&self, counts: &DeviceCounts, links: &Links) -> Result<DeviceCounts> {
        let k = counts.k;
        let directions = links.partners.len();
        let partners = DeviceCounts::upload(&self.device, directions * k, k, &|row, entries| {
            entries.extend(&links.partners[row / k][row % k]);
        })?;
        let leaves = directions * counts.rows();
        let messages = Messages {
            counts: counts.argument(),
            partners: partners.argument(),
            k,
            most_counts: MOST_COUNTS,
        };
        let mut draft = Draft::new(&self.device, leaves, k, 0.0)?;
        draft.write(
            |writer| launch!(self, reserve_messages[leaves](messages, writer)),
            |writer| launch!(self, fill_messages[leaves](messages, writer)),
        )?;
        Ok(draft.finish())
    }

    /// Does the `sweep` of some rows of `adjacency`, in halves if their tables would not fit.
    fn sweep_rows(
        &self,
        adjacency: &Sparse,
        sweep: Sweep,
        memory: u64,
        tally: Sums,
        next: &mut Draft,
    ) -> Result<()> {
        let Rows { first, end, .. } = sweep.network;
        let nodes = end - first;
        let tables = self.device.buffer::<Table>(nodes)?;
        let sweep = Sweep { tables: tables.pointer, ..sweep };
        let used = self.device.zeros::<usize>(1)?;
        launch!(self, size_tables[warps: nodes](sweep, used.pointer))?;
        let needed = used.download()?[0];
        let room = self.device.partition_bytes().min(MOST_TABLE_BYTES);
        if nodes > 1 && needed * size_of::<Cell>() > room {
            drop((tables, used));
            let [mut lower, mut upper] = [sweep; 2];
            lower.network.end = first.midpoint(end);
            upper.network.first = first.midpoint(end);
            self.sweep_rows(adjacency, lower, memory, tally, next)?;
            return self.sweep_rows(adjacency, upper, memory, tally, next);
        }
        let cells = self.device.zeros::<Cell>(needed)?;
        let pieces = adjacency.pieces(sweep.network);
        launch!(self, share_edges[warps: pieces](sweep, cells.pointer, memory, tally))?;
        next.write(
            |writer| launch!(self, reserve_sweep[warps: nodes](sweep, cells.pointer, writer)),
            |writer| launch!(self, fill_sweep[warps: nodes](sweep, cells.pointer, writer)),
        )
    }
}

impl Sweeps for Gpu<'_> {
    type Counts = Rc<DeviceCounts>;
    /// Two packed shares for each entry of the adjacency.
    type EdgeMemory = Tall<u32>;

    fn read_off(
        &self,
        network: &GpuNetwork,
        scores: &[Option<Block>],
        rule: ReadOff,
    ) -> Result<Self::Counts> {
        let k = scores.iter().flatten().map(|block| block.columns).max().unwrap_or(0);
        let mut draft = Draft::new(&self.device, network.outline.nodes(), k, network.total)?;
        for (block, nodes) in scores.iter().zip(&network.outline.types) {
            let Some(block) = block else { continue };
            for rows in block.partitions() {
                let window = block.read(rows.clone())?;
                let cuts = Window::<f32>::scratch(&self.device, rows.len(), 2)?;
                let reading = Reading {
                    scores: window.tile,
                    cuts: cuts.tile,
                    weights: network.weights.pointer,
                    first_node: nodes.start + rows.start,
                    floor: rule.floor,
                    least_count: rule.least_count,
                };
                draft.write(
                    |writer| launch!(self, reserve_read_off[warps: rows.len()](reading, writer)),
                    |writer| launch!(self, fill_read_off[warps: rows.len()](reading, writer)),
                )?;
            }
        }
        Ok(draft.finish().into())
    }

    fn sweep(
        &self,
        network: &GpuNetwork,
        counts: &mut Self::Counts,
        memory: &mut Option<Tall<u32>>,
        rules: &SweepRules,
    ) -> Result<SweepTally> {
        let outline = &network.outline;
        let links = rules.links.as_ref();
        let messages = links.map(|links| self.messages(counts, links)).transpose()?;
        let factors = self.device.upload(&Vec::from_iter(rules.factors()))?;
        let resting = Vec::from_iter(rules.resting.iter().copied().map(u8::from));
        let resting = (!resting.is_empty()).then(|| self.device.upload(&resting)).transpose()?;
        let entries = network.adjacency.entries(0..outline.nodes()).end;
        let earlier = memory.take().map_or_else(|| Tall::zeros(&self.device, entries, 2, 2), Ok)?;
        let memory = memory.insert(earlier);
        let sides = [0, 1, 2].map(|side: usize| side.min(outline.types.len() - 1));
        let mut next = Draft::new(&self.device, counts.rows(), counts.k, network.total)?;
        let sweep = Sweep {
            network: Rows::zeroed(),
            tables: 0,
            counts: counts.argument(),
            messages: messages.as_ref().unwrap_or(counts).argument(),
            k: counts.k,
            rules: Rules {
                factors: factors.pointer,
                weights: network.weights.pointer,
                capped: network.capped.as_ref().map_or(0, |capped| capped.pointer),
                resting: resting.as_ref().map_or(0, |resting| resting.pointer),
                type_ends: sides.map(|side| outline.types[side].end as u32),
                priors: sides.map(|side| {
                    let [other, third] = outline.schema().partners[side];
                    [side, other, third].map(|side| rules.priors[side])
                }),
                background: rules.background,
                discount: rules.discount,
                least_discounts: rules.least_discounts,
                smallest_count: SMALLEST_COUNT,
                packing_bias: PACKING_BIAS,
                most_counts: MOST_COUNTS as u32,
            },
        };
        let sums = self.sums(9, network.total, |tally| {
            self.go_through(
                network.pass(0..outline.nodes(), [size_of::<Table>(), memory.bytes_to_send(2)]),
                |rows| {
                    let entries = network.adjacency.entries(rows.first..rows.end);
                    memory.edit(entries, 0..2, |memory| {
                        let sweep = Sweep { network: rows, ..sweep };
                        self.sweep_rows(&network.adjacency, sweep, memory.pointer, tally, &mut next)
                    })
                },
            )
        })?;
        *counts = next.finish().into();
        let by_type = |first: usize| sums[first..first + outline.types.len()].to_vec();
        Ok(SweepTally {
            weight: sums[0],
            background: sums[1],
            log_lift: sums[2],
            prior_used: by_type(3),
            prior_expected: by_type(6),
        })
    }

    fn totals(&self, counts: &Self::Counts) -> Result<Vec<f64>> {
        self.sums(counts.k, counts.total, |totals| {
            launch!(self, total_counts[counts.rows()](counts.argument(), totals))
        })
    }

    fn pair_weights(
        &self,
        network: &GpuNetwork,
        counts: &Self::Counts,
        lifts: &[(u32, u32, f64)],
        background: f64,
        stride: usize,
    ) -> Result<Vec<(u32, u32, f64)>> {
        crate::measures::pair_weights(self, network, counts, lifts, background, stride)
    }

    fn cohesion(&self, network: &GpuNetwork, members: &Self::Counts) -> Result<Vec<Cohesion>> {
        crate::measures::cohesion(self, network, members)
    }

    fn upload_counts(&self, nodes: usize, k: usize, fill: &RowFiller) -> Result<Self::Counts> {
        DeviceCounts::upload(&self.device, nodes, k, fill).map(Rc::new)
    }

    fn download(&self, counts: &Self::Counts) -> Result<(Counts, Vec<f32>)> {
        counts.download()
    }
}
