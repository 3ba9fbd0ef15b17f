//! Sparse counts, laid out so that most nodes take one read of one cache line.

use std::hint::select_unpredictable;

use bytemuck::{Pod, Zeroable};
use rayon::prelude::*;

use super::block::{Block, CHUNK};
use super::buffer::Buffer;
use super::network::CpuNetwork;
use crate::backend::{Links, MOST_COUNTS, ReadOff};
use crate::base::Result;
use crate::data::{Counts, add_repeats};

/// As many counts as fill a cache line.
pub(crate) const GROUP: usize = 7;

/// A community's number plus one. Slot 0 pads a group, so zeroed memory is a row with no counts.
pub(crate) type Slot = u32;

/// Up to seven of a node's counts.
#[derive(Debug, Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Group {
    pub slots: [Slot; GROUP],
    pub counts: [f32; GROUP],
    /// In a node's first group, the weight that communities explain, before any discount.
    explained: f32,
    /// One more than the position of the next group in its chunk's overflow, or 0.
    pub next: u32,
}

/// Each node's counts: a first group at a known place, and any more in a chain.
#[derive(Debug)]
pub struct PackedCounts {
    pub(crate) k: usize,
    pub(crate) first: Buffer<Group>,
    overflow: Vec<Vec<Group>>,
}

/// Writes the rows of one chunk, in order.
pub(crate) struct ChunkWriter<'a> {
    first: std::slice::IterMut<'a, Group>,
    overflow: &'a mut Vec<Group>,
}

impl ChunkWriter<'_> {
    pub fn rows_left(&self) -> usize {
        self.first.len()
    }

    /// Writes a `row` of `counts` as it is.
    pub fn copy(&mut self, counts: &PackedCounts, row: usize) {
        let mut group = self.first.next().expect("a chunk is written once");
        *group = counts.first[row];
        let mut stored = self.overflow.len() as u32;
        while group.next != 0 {
            stored += 1;
            let next = *counts.follow(row, std::mem::replace(&mut group.next, stored));
            group = self.overflow.push_mut(next);
        }
    }

    #[inline(always)]
    pub fn push(&mut self, entries: &[(Slot, f32)], explained: f32) {
        let mut group = self.first.next().expect("a chunk is written once");
        *group = Group { explained, ..Group::zeroed() };
        let stored = self.overflow.len();
        for (index, entries) in entries.chunks(GROUP).enumerate() {
            if index > 0 {
                group.next = (stored + index) as u32;
                group = self.overflow.push_mut(Group::zeroed());
            }
            for (at, &(slot, count)) in entries.iter().enumerate() {
                (group.slots[at], group.counts[at]) = (slot, count);
            }
        }
    }
}

impl PackedCounts {
    pub(crate) fn empty(rows: usize, k: usize) -> Result<Self> {
        Ok(Self {
            k,
            first: Buffer::zeroed(rows)?,
            overflow: vec![Vec::new(); rows.div_ceil(CHUNK)],
        })
    }

    /// A copy in which `rows` have no counts.
    pub(crate) fn without(&self, rows: impl Iterator<Item = usize>) -> Result<Self> {
        let mut first = Buffer::zeroed(self.first.len())?;
        first.copy_from_slice(&self.first);
        for row in rows {
            first[row] = Group::zeroed();
        }
        Ok(Self { k: self.k, first, overflow: self.overflow.clone() })
    }

    /// The rows with more than [`MOST_COUNTS`], in order.
    pub(crate) fn long_rows(&self) -> Vec<usize> {
        let is_long = |&row: &usize| {
            let mut length = 0;
            if self.first[row].next != 0 {
                self.visit(row, |_, _| length += 1);
            }
            length > MOST_COUNTS
        };
        let chunks = self.overflow.par_iter().enumerate();
        let crowded = chunks.filter(|(_, overflow)| (overflow.len() + 1) * GROUP > MOST_COUNTS);
        let rows = |chunk: usize| chunk * CHUNK..self.first.len().min((chunk + 1) * CHUNK);
        crowded.flat_map_iter(|(chunk, _)| rows(chunk).filter(is_long)).collect()
    }

    /// The counts as a block, in `room` if there is one of the right shape.
    pub(crate) fn to_dense(&self, room: Option<Block>) -> Result<Block> {
        let mut block = room.map_or_else(|| Block::zeros(self.first.len(), self.k), Ok)?;
        let stride = block.stride;
        block.values.par_chunks_mut(stride).with_min_len(CHUNK).enumerate().for_each(
            |(row, values)| {
                values.fill(0.0);
                self.visit(row, |community, count| values[community] = count);
            },
        );
        Ok(block)
    }

    /// A writer for each chunk of rows, which replaces what they held.
    pub(crate) fn writers(&mut self) -> impl IndexedParallelIterator<Item = ChunkWriter<'_>> {
        self.first.par_chunks_mut(CHUNK).zip(&mut self.overflow).map(|(first, overflow)| {
            overflow.clear();
            ChunkWriter { first: first.iter_mut(), overflow }
        })
    }

    /// Counts whose rows `fill` lists as (community, count), returning the weight that they explain.
    pub(crate) fn from_rows(
        rows: usize,
        k: usize,
        fill: impl Fn(usize, &mut Vec<(u32, f32)>) -> f32 + Sync,
    ) -> Result<Self> {
        let mut counts = Self::empty(rows, k)?;
        counts.writers().enumerate().for_each_init(
            || (Vec::new(), vec![usize::MAX; k]),
            |(entries, last_rows), (chunk, mut writer)| {
                for row in (chunk * CHUNK..).take(writer.rows_left()) {
                    entries.clear();
                    let explained = fill(row, entries);
                    for entry in entries.iter_mut() {
                        // For memory safety, the sweep relies on each slot being from 1 to k, and in a row once.
                        assert!(std::mem::replace(&mut last_rows[entry.0 as usize], row) != row);
                        entry.0 += 1;
                    }
                    writer.push(entries, explained);
                }
            },
        );
        Ok(counts)
    }

    /// The group of `row` that a `next` other than 0 names.
    #[inline(always)]
    pub(crate) fn follow(&self, row: usize, next: u32) -> &Group {
        &self.overflow[row / CHUNK][next as usize - 1]
    }

    /// Starts loading the group that `next` names, if any.
    #[inline(always)]
    pub(crate) fn prefetch_next(&self, row: usize, next: u32) {
        super::prefetch(
            self.overflow[row / CHUNK].as_ptr().wrapping_add(next.saturating_sub(1) as usize),
        );
    }

    /// The mean number of groups in a row.
    pub(crate) fn mean_groups(&self) -> f64 {
        1.0 + self.overflow.iter().map(Vec::len).sum::<usize>() as f64 / self.first.len() as f64
    }

    /// Calls `visit` with each community of `row` and its count.
    #[inline(always)]
    pub(crate) fn visit(&self, row: usize, mut visit: impl FnMut(usize, f32)) {
        let mut next = Some(&self.first[row]);
        while let Some(group) = next {
            for (&slot, &count) in
                group.slots.iter().zip(&group.counts).take_while(|entry| *entry.0 != 0)
            {
                visit(slot as usize - 1, count);
            }
            next = (group.next != 0).then(|| self.follow(row, group.next));
        }
    }

    /// The count of `row` in `community`.
    #[inline(always)]
    pub(crate) fn get(&self, row: usize, community: usize) -> f32 {
        let mut group = &self.first[row];
        let mut count = 0.0;
        loop {
            for (&slot, &own) in group.slots.iter().zip(&group.counts) {
                count = if slot as usize == community + 1 { own } else { count };
            }
            if group.next == 0 || count > 0.0 {
                return count;
            }
            group = self.follow(row, group.next);
        }
    }

    /// The weight that communities explain at `row`.
    pub(crate) fn explained(&self, row: usize) -> f32 {
        self.first[row].explained
    }

    /// The blocks have a row for one node in `step`, and only those nodes have edges.
    pub(crate) fn read_off(
        network: &CpuNetwork,
        scores: &[Option<&Block>],
        step: usize,
        rule: ReadOff,
    ) -> Result<Self> {
        let types = &network.outline.types;
        let k = scores.iter().flatten().map(|block| block.columns).max().unwrap_or(0);
        Self::from_rows(network.adjacency.pattern.height(), k, |node, entries| {
            let side = types.partition_point(|nodes| nodes.end <= node);
            let weight: f32 = network.adjacency.row(node).map(|entry| entry.1).sum();
            let Some(scores) = scores[side].filter(|_| weight > 0.0) else { return 0.0 };
            let scores = scores.row((node - types[side].start) / step);
            let (largest, positive) = largest_and_positive_sum(scores);
            if largest < f32::MIN_POSITIVE {
                return 0.0;
            }
            let least = (rule.floor * largest)
                .max(rule.least_count * positive / weight)
                .clamp(f32::MIN_POSITIVE, largest);
            entries.extend((0..).zip(scores.iter().copied()).filter(|entry| entry.1 >= least));
            let kept: f32 = entries.iter().map(|entry| entry.1).sum();
            for entry in entries.iter_mut() {
                entry.1 = entry.1 / kept * weight;
            }
            weight
        })
    }

    /// Each leaf's message to its neighbours: its counts, carried through `links`.
    pub(crate) fn messages(&self, links: &Links) -> Result<Self> {
        let nodes = self.first.len();
        Self::from_rows(nodes * links.partners.len(), self.k, |leaf, entries| {
            self.visit(leaf % nodes, |community, count| {
                let partners = links.partners[leaf / nodes][community].iter();
                entries.extend(partners.map(|&(partner, fraction)| (partner, fraction * count)));
            });
            add_repeats(entries);
            if entries.len() > MOST_COUNTS {
                entries.clear();
            }
            0.0
        })
    }

    pub(crate) fn totals(&self) -> Vec<f64> {
        // Each piece has sums of its own, which must not outweigh its rows.
        let chunks = (self.k / CHUNK).max(16);
        let pieces = self.first.par_chunks(CHUNK * chunks).zip(self.overflow.par_chunks(chunks));
        let sums = pieces.map(|(first, overflow)| {
            // Padding has a sum for each place in a group, or each addition would wait for the last.
            let mut sums = vec![0.0; self.k + 1 + GROUP];
            for group in first.iter().chain(overflow.iter().flatten()) {
                for ((&slot, &count), spare) in group.slots.iter().zip(&group.counts).zip(1..) {
                    sums[select_unpredictable(slot == 0, self.k + spare, slot as usize)] +=
                        f64::from(count);
                }
            }
            sums
        });
        let sums: Vec<_> = sums.collect();
        (1..=self.k).map(|slot| sums.iter().map(|piece| piece[slot]).sum()).collect()
    }

    pub(crate) fn download(&self) -> (Counts, Vec<f32>) {
        let counts = Counts::from_rows(self.first.len(), self.k, |node, entries| {
            self.visit(node, |community, count| entries.push((community as u32, count)));
        });
        (counts, self.first.iter().map(|group| group.explained).collect())
    }
}

/// Eight running values at a time, which the compiler can keep in vectors.
fn largest_and_positive_sum(scores: &[f32]) -> (f32, f32) {
    let mut largest = [0.0f32; 8];
    let mut sums = [0.0f32; 8];
    let mut take = |scores: &[f32]| {
        for ((largest, sum), &score) in largest.iter_mut().zip(&mut sums).zip(scores) {
            *largest = if score > *largest { score } else { *largest };
            *sum += if score > 0.0 { score } else { 0.0 };
        }
    };
    let (whole, rest) = scores.as_chunks::<8>();
    for eight in whole.iter() {
        take(eight);
    }
    take(rest);
    (largest.into_iter().fold(0.0, f32::max), sums.iter().sum())
}
