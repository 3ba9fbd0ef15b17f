//! The one way from counts to shares, and back.

use std::ops::Range;

use super::{Learned, Mixing, Structure};
use crate::backend::Backend;
use crate::base::{Pair, Result, add_up};
use crate::data::{Counts, Schema, Shares, TAG, USER, normalise};
use crate::method::{Context, Plan, tuning};

/// An edge costs the product of its ends' numbers of shares to measure, and the smallest add nothing.
const SHARES_PER_END: usize = 6;

/// How one fit's counts become shares.
pub(crate) struct ShareRule {
    /// A folksonomy's connectivity, where it can be undone.
    mixing: Option<Mixing>,
    shrinkage: Shrinkage,
}

/// How far small counts are doubted.
#[derive(Debug, Clone, Copy)]
enum Shrinkage {
    /// Counts below this fraction of a node's largest are dropped, and the rest stand as they are.
    Floor(f32),
    /// All small counts shrink. Large ones keep their ratios, and equal ones stay equal.
    Uniform,
    /// Where pure nodes live beside very mixed ones, only those that look pure are shrunk.
    ByPurity,
}

impl ShareRule {
    /// The rule for refined counts.
    pub fn new(schema: &Schema, mixing: Option<Mixing>) -> Self {
        Self {
            mixing,
            shrinkage: if schema.has_triples() { Shrinkage::ByPurity } else { Shrinkage::Uniform },
        }
    }

    /// The rule for the `counts` of a whole network.
    pub fn estimate<B: Backend>(
        context: &Context<B>,
        plan: &Plan,
        counts: &Counts,
        are_refined: bool,
    ) -> Self {
        let mixing = Mixing::applies(context.schema(), counts.k())
            .then(|| Mixing::estimate(context, plan, counts));
        let rule = Self::new(context.schema(), mixing);
        // A graph's floor was applied as its counts were read off.
        let floor = if context.schema().has_triples() { plan.floor } else { 0.0 };
        if are_refined { rule } else { Self { shrinkage: Shrinkage::Floor(floor), ..rule } }
    }

    /// The shares of nodes of these `types`.
    pub fn shares(&self, counts: &Counts, types: &[Range<usize>]) -> Shares {
        Shares::from_rows(counts.node_count(), counts.k(), |node, row| {
            row.extend(counts.row(node));
            if let Some(mixing) = &self.mixing {
                mixing.undo(side_of(types, node), row);
            }
            self.shrinkage.apply(row);
        })
    }

    /// The counts that `shares` stand for at nodes with this much `evidence`, but for what was shrunk away.
    pub fn counts(&self, shares: &Shares, evidence: &[f32], types: &[Range<usize>]) -> Counts {
        Counts::from_rows(shares.node_count(), shares.k(), |node, row| {
            let counts = shares
                .row(node)
                .iter()
                .map(|&(community, share)| (community, share * evidence[node]));
            row.extend(counts.filter(|count| count.1 > 0.0));
            if let Some(mixing) = &self.mixing {
                mixing.redo(side_of(types, node), row);
            }
        })
    }

    /// The weight between communities, as the model explains the edges. A folksonomy has two lists: from
    /// its users' and from its tags' communities, to those of the triples.
    pub fn flows<B: Backend>(
        &self,
        context: &Context<B>,
        shares: &Shares,
        evidence: &[f32],
        structure: &Structure,
        learned: Option<&Learned>,
    ) -> Result<Vec<Vec<Pair>>> {
        if context.schema().has_triples() {
            let flows = |side: usize| {
                let nodes = context.outline.types[side].clone();
                if let Some(mixing) = &self.mixing {
                    return mixing
                        .flows(side, nodes.map(|node| (shares.row(node), evidence[node])));
                }
                let from_main = |node: usize| {
                    let row = shares.row(node);
                    row.iter().map(move |&(community, share)| {
                        (row[0].0, community, (share * evidence[node]).into())
                    })
                };
                add_up(nodes.flat_map(from_main).collect())
            };
            return Ok(vec![flows(USER), flows(TAG)]);
        }
        let weights = &context.weights;
        let largest = context.upload(shares.k(), |node| {
            shares
                .row(node)
                .iter()
                .take(SHARES_PER_END)
                .map(move |&(community, share)| (community, share * weights[node]))
                .filter(|count| count.1 > 0.0)
        })?;
        let background = learned.map_or(tuning::FIRST_BACKGROUND, |learned| learned.background);
        Ok(vec![structure.observe(context, &largest, background, 1)?])
    }
}

fn side_of(types: &[Range<usize>], node: usize) -> usize {
    types.partition_point(|nodes| nodes.end <= node)
}

impl Shrinkage {
    /// Turns one node's counts into its shares.
    fn apply(self, row: &mut Vec<(u32, f32)>) {
        let largest_and_sum = |row: &[(u32, f32)]| {
            row.iter()
                .fold((0.0f32, 0.0), |(largest, sum), entry| (largest.max(entry.1), sum + entry.1))
        };
        let (largest, sum) = largest_and_sum(row);
        let top = largest / sum;
        // Dividing by the largest keeps the cube of a light node's counts within f32.
        let shrunk = |count: f32, doubt: f32| (count / largest).powi(3) / (count * count + doubt);
        for (_, count) in row.iter_mut() {
            *count = match self {
                Self::Floor(floor) => *count * f32::from(*count >= floor * largest),
                Self::Uniform => shrunk(*count, tuning::SHRINKAGE),
                Self::ByPurity => {
                    shrunk(*count, 2.0 * tuning::SHRINKAGE * top.powi(tuning::PURITY_POWER))
                }
            };
        }
        // A node in hundreds of communities alike keeps them all.
        let (largest, sum) = largest_and_sum(row);
        normalise(row, tuning::LEAST_SHARE.min(tuning::LIKE_THE_MAIN * largest / sum));
    }
}
