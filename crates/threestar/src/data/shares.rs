//! Counts, shares and memberships: what each node has in a few of k communities.

use std::marker::PhantomData;
use std::ops::Range;

use rayon::prelude::*;

use crate::base::{Error, Result, are_offsets, offsets};

/// The least share that makes a node a member of a community other than its main one, where shares
/// are all that is known: in a table that is scored, and for [`Method::Paper`](crate::Method::Paper).
pub const MEMBER_THRESHOLD: f64 = 0.2;

/// For each node, its positive weights in a few of k communities, largest first.
#[derive(Debug, Clone, PartialEq)]
pub struct SparseRows<Unit> {
    k: usize,
    offsets: Vec<usize>,
    entries: Vec<(u32, f32)>,
    unit: PhantomData<fn() -> Unit>,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Observations {}

#[derive(Debug, Clone, PartialEq)]
pub enum Fractions {}

/// How many of each node's edges each community explains. The refinement works on these.
pub type Counts = SparseRows<Observations>;

/// Each node's fractions in the communities, as a model reports them. They are not [`Counts`] in another
/// unit: small counts have been shrunk, and a folksonomy's connectivity has been undone.
pub type Shares = SparseRows<Fractions>;

impl<Unit> SparseRows<Unit> {
    /// Those whose rows `fill` lists as (community, weight), in any order. It is trusted to list
    /// each community below `k` once at most, with a positive weight.
    pub fn from_rows(
        nodes: usize,
        k: usize,
        fill: impl Fn(usize, &mut Vec<(u32, f32)>) + Sync,
    ) -> Self {
        Self::from_rows_with(nodes, k, || (), |(), node, row| fill(node, row))
    }

    /// The same, with a `scratch` for each long run of rows.
    pub(crate) fn from_rows_with<Scratch>(
        nodes: usize,
        k: usize,
        scratch: impl Fn() -> Scratch + Sync,
        fill: impl Fn(&mut Scratch, usize, &mut Vec<(u32, f32)>) + Sync,
    ) -> Self {
        const NODES_PER_TASK: usize = 4096;
        let pieces = (0..nodes).into_par_iter().step_by(NODES_PER_TASK).map(|first| {
            let mut lengths = Vec::new();
            let mut entries = Vec::new();
            let mut row = Vec::new();
            let mut scratch = scratch();
            for node in first..(first + NODES_PER_TASK).min(nodes) {
                fill(&mut scratch, node, &mut row);
                row.sort_unstable_by(|a, b| b.1.total_cmp(&a.1).then(a.0.cmp(&b.0)));
                lengths.push(row.len());
                entries.append(&mut row);
            }
            (lengths, entries)
        });
        let (lengths, entries): (Vec<Vec<_>>, Vec<Vec<_>>) = pieces.unzip();
        Self {
            k,
            offsets: offsets(lengths.into_iter().flatten()),
            entries: entries.concat(),
            unit: PhantomData,
        }
    }

    /// Those from (node, community, weight) in any order. Weights of zero are left out.
    ///
    /// # Errors
    /// On a node or community out of range, a pair given twice, or a weight that is
    /// negative or not finite.
    pub fn new(nodes: usize, k: usize, mut entries: Vec<(u32, u32, f32)>) -> Result<Self> {
        let invalid = |cause: &str| Err(Error::InvalidInput(cause.to_owned()));
        if entries
            .iter()
            .any(|&(node, community, _)| node as usize >= nodes || community as usize >= k)
        {
            return invalid("a share names a node or community that does not exist");
        }
        if entries.iter().any(|entry| !(0.0..=f32::MAX).contains(&entry.2)) {
            return invalid("a share is negative or not finite");
        }
        entries.par_sort_unstable_by_key(|&(node, community, _)| (node, community));
        if entries.windows(2).any(|pair| (pair[0].0, pair[0].1) == (pair[1].0, pair[1].1)) {
            return invalid("a node has two shares in one community");
        }
        Ok(Self::from_rows(nodes, k, |node, row| {
            let own = entries[entries.partition_point(|entry| (entry.0 as usize) < node)..].iter();
            let own =
                own.take_while(|entry| entry.0 as usize == node).filter(|entry| entry.2 > 0.0);
            row.extend(own.map(|&(_, community, weight)| (community, weight)));
        }))
    }

    /// Those from compressed rows: node i has `entries[offsets[i]..offsets[i + 1]]`, largest first.
    ///
    /// # Errors
    /// Unless they are in range and in order, with positive finite weights and no community twice.
    pub fn from_compressed(
        k: usize,
        offsets: Vec<usize>,
        entries: Vec<(u32, f32)>,
    ) -> Result<Self> {
        let is_sound = |ends: &[usize]| {
            let row = &entries[ends[0]..ends[1]];
            row.is_sorted_by(|one, next| one.1 >= next.1)
                && row.iter().enumerate().all(|(at, &(community, weight))| {
                    (community as usize) < k
                        && weight > 0.0
                        && weight.is_finite()
                        && row[at.saturating_sub(256)..at].iter().all(|other| other.0 != community)
                })
        };
        if !(are_offsets(&offsets, entries.len()) && offsets.par_windows(2).all(is_sound)) {
            return Err(Error::InvalidInput("the shares are out of range or out of order".into()));
        }
        Ok(Self { k, offsets, entries, unit: PhantomData })
    }

    /// The offsets and entries of [`from_compressed`](Self::from_compressed).
    pub fn compressed(&self) -> (&[usize], &[(u32, f32)]) {
        (&self.offsets, &self.entries)
    }

    /// The weights added up by each community's new number, if it has one.
    pub(crate) fn regroup(&self, numbers: &[Option<u32>]) -> Self {
        let k = numbers.iter().flatten().max().map_or(0, |last| *last as usize + 1);
        Self::from_rows(self.node_count(), k, |node, row| {
            row.extend(
                self.row(node)
                    .iter()
                    .filter_map(|&(old, weight)| Some((numbers[old as usize]?, weight))),
            );
            add_repeats(row);
        })
    }

    /// For each community, whether it is some node's main one.
    pub(crate) fn are_main(&self) -> Vec<bool> {
        let mut is_main = vec![false; self.k];
        for main in self.rows().filter_map(<[_]>::first) {
            is_main[main.0 as usize] = true;
        }
        is_main
    }

    /// The rows of nodes that had the `old` numbers, and empty ones for those that are new.
    pub(crate) fn carried(&self, old: &[Option<usize>]) -> Self {
        Self::from_rows(old.len(), self.k, |node, row| {
            row.extend(old[node].iter().flat_map(|&old| self.row(old)));
        })
    }

    /// The number of communities.
    pub fn k(&self) -> usize {
        self.k
    }

    /// The number of nodes.
    pub fn node_count(&self) -> usize {
        self.offsets.len() - 1
    }

    /// The (community, weight) pairs of `node`, largest first.
    #[inline]
    pub fn row(&self, node: usize) -> &[(u32, f32)] {
        &self.entries[self.offsets[node]..self.offsets[node + 1]]
    }

    /// Every node's row, in order.
    pub fn rows(&self) -> impl ExactSizeIterator<Item = &[(u32, f32)]> {
        (0..self.node_count()).map(|node| self.row(node))
    }

    /// Each community's total weight.
    pub fn totals(&self) -> Vec<f64> {
        self.totals_of(0..self.node_count())
    }

    /// Each community's total weight among `nodes`.
    pub(crate) fn totals_of(&self, nodes: Range<usize>) -> Vec<f64> {
        let mut totals = vec![0.0; self.k];
        for &(community, weight) in
            &self.entries[self.offsets[nodes.start]..self.offsets[nodes.end]]
        {
            totals[community as usize] += f64::from(weight);
        }
        totals
    }

    /// Each community's (node, weight) pairs, by node.
    pub fn columns(&self) -> Vec<Vec<(u32, f32)>> {
        let mut columns = vec![Vec::new(); self.k];
        for (row, node) in self.rows().zip(0..) {
            for &(community, weight) in row.iter() {
                columns[community as usize].push((node, weight));
            }
        }
        columns
    }
}

impl Shares {
    /// The start of a node's row in which it is a member: its main community, and all others in
    /// which its share is at least `threshold`.
    #[inline]
    pub fn members(&self, node: usize, threshold: f64) -> &[(u32, f32)] {
        let row = self.row(node);
        &row[..row.partition_point(|entry| entry.1 >= threshold as f32).max(row.len().min(1))]
    }

    /// The shares of the communities that have a new number, added up by it and scaled to sum 1 again.
    pub(crate) fn merged(&self, numbers: &[Option<u32>]) -> Self {
        let merged = self.regroup(numbers);
        Self::from_rows(self.node_count(), merged.k, |node, row| {
            row.extend(merged.row(node));
            normalise(row, 0.0);
        })
    }

    /// Each community's total, with each node counting for its `weight`.
    pub(crate) fn weighted_totals(&self, weight: impl Fn(usize) -> f64) -> Vec<f64> {
        let mut totals = vec![0.0; self.k];
        for (node, row) in self.rows().enumerate() {
            for &(community, share) in row {
                totals[community as usize] += weight(node) * f64::from(share);
            }
        }
        totals
    }
}

/// Shares, and which of them make a node a member.
#[derive(Debug)]
pub(crate) struct Memberships {
    pub shares: Shares,
    /// For each node, the least share that does. It always is a member of its main community.
    pub least: Vec<f32>,
}

impl Memberships {
    pub fn of(&self, node: usize) -> &[(u32, f32)] {
        self.shares.members(node, self.least[node].into())
    }

    /// Each community's number of members.
    pub fn sizes(&self) -> Vec<usize> {
        let mut sizes = vec![0; self.shares.k];
        for entry in (0..self.least.len()).flat_map(|node| self.of(node)) {
            sizes[entry.0 as usize] += 1;
        }
        sizes
    }

    /// With the communities numbered from the largest, and each old community's new number.
    pub fn by_size(self) -> (Self, Vec<Option<u32>>) {
        let sizes = self.sizes();
        let mut order = Vec::from_iter(0..sizes.len());
        order.sort_by_key(|&community| std::cmp::Reverse(sizes[community]));
        let mut numbers = vec![None; sizes.len()];
        for (new, old) in (0..).zip(order) {
            numbers[old] = Some(new);
        }
        (Self { shares: self.shares.regroup(&numbers), ..self }, numbers)
    }
}

/// Each of the `totals` as a positive fraction of their sum.
pub(crate) fn fractions(totals: &[f64]) -> Vec<f32> {
    let sum = totals.iter().sum::<f64>().max(f64::MIN_POSITIVE);
    totals.iter().map(|total| (total / sum).max(1e-9) as f32).collect()
}

/// Drops the weights below `least` of the row's sum, but never its largest, and scales the rest to sum 1.
pub(crate) fn normalise(row: &mut Vec<(u32, f32)>, least: f32) {
    let sum = |row: &[(u32, f32)]| row.iter().map(|entry| entry.1).sum::<f32>();
    let least = (least * sum(row)).min(row.iter().map(|entry| entry.1).fold(0.0, f32::max));
    row.retain(|entry| entry.1 >= least && entry.1 > 0.0);
    let kept = sum(row);
    for entry in row.iter_mut() {
        entry.1 /= kept;
    }
}

/// Numbers from 0 for those that are kept.
pub(crate) fn numbers_of(is_kept: &[bool]) -> Vec<Option<u32>> {
    let mut numbers = 0..;
    is_kept.iter().map(|&is_kept| is_kept.then(|| numbers.next()).flatten()).collect()
}

/// Leaves one entry for each community, with the sum of its weights.
pub(crate) fn add_repeats<C: Ord + Copy>(row: &mut Vec<(C, f32)>) {
    row.sort_by_key(|entry| entry.0);
    row.dedup_by(|later, earlier| {
        let same = later.0 == earlier.0;
        earlier.1 += if same { later.1 } else { 0.0 };
        same
    });
}
