//! Whether communities link within or across, and to which others.

use crate::backend::{Backend, Links};
use crate::base::{Pair, Result, margins};
use crate::data::{Schema, fractions};
use crate::method::Context;

/// How the edges that follow communities divide among pairs of them.
#[derive(Clone)]
pub(crate) struct Structure {
    /// Weights that sum to 1. Only the pairs that stand well above chance are here.
    pairs: Vec<Pair>,
    across: Vec<bool>,
}

impl Structure {
    /// The structure in which each of `k` communities links within.
    pub fn within(k: usize) -> Self {
        Self { pairs: Vec::new(), across: vec![false; k] }
    }

    /// That of `k` communities with these `flows`, of which `background` times chance ignores communities.
    pub fn of_flows(k: usize, flows: &[Pair], background: f32) -> Self {
        let mut structure = Self::within(k);
        structure.keep_excess(flows, background.into());
        structure
    }

    /// Looks at which communities the edges join, without assuming anything.
    pub fn detect<B: Backend>(context: &Context<B>, counts: &B::Counts, k: usize) -> Result<Self> {
        // Different types of node name their communities after each other.
        if !context.schema().has_one_type() || k == 1 {
            return Ok(Self::within(k));
        }
        let flows =
            context.backend.pair_weights(&context.network, counts, &[], 1.0, context.stride(k))?;
        Ok(Self::of_flows(k, &flows, 1.0))
    }

    /// One EM step for the pairs' weights, if any community links across.
    pub fn relearn<B: Backend>(
        &mut self,
        context: &Context<B>,
        counts: &B::Counts,
        background: f32,
    ) -> Result<()> {
        if self.linking_across() > 0 {
            let observed = self.observe(context, counts, background, context.stride(self.k()))?;
            self.keep_excess(&observed, background.into());
        }
        Ok(())
    }

    /// The weight between each pair of communities, with one edge in `stride` shared out as this structure suggests.
    pub fn observe<B: Backend>(
        &self,
        context: &Context<B>,
        counts: &B::Counts,
        background: f32,
        stride: usize,
    ) -> Result<Vec<Pair>> {
        let background = f64::from(background);
        let sizes = fractions(&context.backend.totals(counts)?);
        let size = |community: u32| f64::from(sizes[community as usize]);
        let within: Vec<Pair> = (0..sizes.len() as u32).map(|c| (c, c, size(c))).collect();
        let pairs = if self.linking_across() > 0 { &self.pairs } else { &within };
        let lifts: Vec<Pair> = pairs
            .iter()
            .map(|&(c, d, weight)| (c, d, (1.0 - background) * weight / (size(c) * size(d))))
            .collect();
        context.backend.pair_weights(&context.network, counts, &lifts, background, stride)
    }

    /// The fraction of the weight that joins different communities.
    pub fn weight_across(&self) -> f64 {
        self.pairs.iter().filter(|pair| pair.0 != pair.1).map(|pair| pair.2).sum()
    }

    pub fn k(&self) -> usize {
        self.across.len()
    }

    pub fn linking_across(&self) -> usize {
        self.across.iter().filter(|&&across| across).count()
    }

    /// The links for a sweep, or none if every community links within.
    pub fn links(&self, schema: &Schema) -> Option<Links> {
        if self.linking_across() == 0 {
            return None;
        }
        let k = self.k();
        let (sent, received) = margins(&self.pairs, k);
        let size = |community: u32| (sent[community as usize] + received[community as usize]) / 2.0;
        // By direction: the neighbour is the edge's target, or its source.
        let mut partners = vec![vec![Vec::new(); k]; 2];
        let mut own_contribution = vec![0.0; k];
        for &(source, target, weight) in &self.pairs {
            for (direction, own, other) in [(0, source, target), (1, target, source)] {
                let fraction = weight / size(other);
                partners[direction][other as usize].push((own, fraction as f32));
                own_contribution[own as usize] += (fraction * weight / (2.0 * size(own))) as f32;
            }
        }
        partners.truncate(schema.roles());
        Some(Links { partners, own_contribution })
    }

    /// Keeps what `observed` has beyond `background` times chance.
    fn keep_excess(&mut self, observed: &[Pair], background: f64) {
        let k = self.k();
        let (sent, received) = margins(observed, k);
        let total: f64 = sent.iter().sum();
        let chance = |c: u32, d: u32| sent[c as usize] * received[d as usize] / total;
        let above_chance = observed.iter().filter(|&&(c, d, weight)| weight > chance(c, d));
        let excess: Vec<Pair> = above_chance
            .map(|&(c, d, weight)| (c, d, weight - background * chance(c, d)))
            .collect();

        let excess_of = |c: u32, d: u32| {
            excess
                .binary_search_by_key(&(c, d), |pair| (pair.0, pair.1))
                .map_or(0.0, |at| excess[at].2)
        };
        // Overlap alone explains links between two communities that are no stronger than those within them.
        self.across.fill(false);
        for &(c, d, weight) in &excess {
            if weight > (excess_of(c, c) * excess_of(d, d)).sqrt() && c != d {
                self.across[c as usize] = true;
                self.across[d as usize] = true;
            }
        }
        let is_across = |c: u32| self.across[c as usize];
        let linked = excess.iter().copied().filter(|&(c, d, _)| is_across(c) || is_across(d));
        let within =
            (0..k as u32).filter(|&c| !is_across(c)).map(|c| (c, c, excess_of(c, c).max(1e-9)));
        self.pairs = linked.chain(within).collect();
        let sum: f64 = self.pairs.iter().map(|pair| pair.2).sum();
        for pair in self.pairs.iter_mut() {
            pair.2 /= sum;
        }
    }
}
