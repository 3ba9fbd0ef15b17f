//! The refinement on the device.

use std::rc::Rc;

use bytemuck::{Pod, Zeroable};
use threestar::Result;
use threestar::backend::{
    Cohesion, Counts, Links, MOST_COUNTS, PACKING_BIAS, ReadOff, RowFiller, SMALLEST_COUNT,
    SweepRules, SweepTally, Sweeps,
};

use crate::blocks::Block;
use crate::counts::{DeviceCounts, Draft, Sums};
use crate::network::GpuNetwork;
use crate::products::Rows;
use crate::tile::Tall;
use crate::{Gpu, launch};

/// More room for the nodes' tables would only be more to clear at once.
const MOST_TABLE_BYTES: usize = 2 << 30;

/// `Table` in a kernel.
type Table = [u64; 2];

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

/// What a sweep reads and writes.
struct Sweep<'a> {
    network: &'a GpuNetwork,
    counts: &'a DeviceCounts,
    messages: &'a DeviceCounts,
    rules: Rules,
    next: Draft,
}

impl Gpu<'_> {
    fn messages(&self, counts: &DeviceCounts, links: &Links) -> Result<DeviceCounts> {
        let k = counts.k;
        let directions = links.partners.len();
        let partners = DeviceCounts::upload(&self.device, directions * k, k, &|row, entries| {
            entries.extend(&links.partners[row / k][row % k]);
        })?;
        let mut messages = Draft::new(&self.device, directions * counts.rows(), k, 0.0)?;
        messages.write(|writer| {
            launch!(
                self,
                make_messages[directions * counts.rows()](
                    counts.argument(),
                    partners.argument(),
                    k,
                    MOST_COUNTS,
                    writer
                )
            )
        })?;
        Ok(messages.finish())
    }

    /// Sweeps `rows`, in halves if their tables would not fit.
    fn sweep_rows(&self, sweep: &mut Sweep, rows: Rows, memory: u64, tally: Sums) -> Result<()> {
        let counts = sweep.counts.argument();
        let messages = sweep.messages.argument();
        let rules = sweep.rules;
        let nodes = rows.end - rows.first;
        let tables = self.device.buffer::<Table>(nodes)?;
        let used = self.device.zeros::<usize>(1)?;
        launch!(
            self,
            size_tables[nodes](
                rows,
                counts,
                messages,
                rules,
                sweep.counts.k,
                tables.pointer,
                used.pointer
            )
        )?;
        let needed = used.download()?[0];
        if nodes > 1
            && needed * size_of::<u64>() > self.device.partition_bytes().min(MOST_TABLE_BYTES)
        {
            drop((tables, used));
            let [mut lower, mut upper] = [rows; 2];
            (lower.end, upper.first) = (rows.first + nodes / 2, rows.first + nodes / 2);
            return [lower, upper]
                .into_iter()
                .try_for_each(|half| self.sweep_rows(sweep, half, memory, tally));
        }
        let cells = self.device.zeros::<u64>(needed)?;
        let entries = sweep.network.adjacency.entries(rows.first..rows.end);
        launch!(
            self,
            share_edges[entries.len()](
                rows,
                counts,
                messages,
                rules,
                memory,
                tables.pointer,
                cells.pointer,
                tally
            )
        )?;
        sweep.next.write(|writer| {
            launch!(
                self,
                close_tables[nodes](
                    rows.first,
                    counts,
                    rules,
                    tables.pointer,
                    cells.pointer,
                    writer
                )
            )
        })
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
        let weights = network.weights.pointer;
        for (block, nodes) in scores.iter().zip(&network.outline.types) {
            let Some(block) = block else { continue };
            for rows in block.partitions() {
                let window = block.read(rows.clone())?;
                let first = nodes.start + rows.start;
                draft.write(|writer| {
                    launch!(
                        self,
                        read_off[rows.len()](
                            window.tile,
                            first,
                            weights,
                            rule.floor,
                            rule.least_count,
                            writer
                        )
                    )
                })?;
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
        let mut sweep = Sweep {
            network,
            counts,
            messages: messages.as_ref().unwrap_or(counts),
            next: Draft::new(&self.device, counts.rows(), counts.k, network.total)?,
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
                        self.sweep_rows(&mut sweep, rows, memory.pointer, tally)
                    })
                },
            )
        })?;
        *counts = sweep.next.finish().into();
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
