//! Whether communities link within or across, and to which others.

use crate::backend::{Backend, Links};
use crate::{Kind, Result};

/// (source, target, weight).
type Pair = (u32, u32, f64);

/// How the edges that follow communities divide among pairs of them.
pub(crate) struct Structure {
    /// Weights that sum to 1. Only the pairs that stand well above chance are here.
    pairs: Vec<Pair>,
    across: Vec<bool>,
    /// The edges are sampled at this stride, when pairs are counted.
    stride: usize,
}

impl Structure {
    /// Looks at which communities the edges join, without assuming anything.
    pub fn detect<B: Backend>(
        backend: &B,
        network: &B::Network,
        counts: &B::Counts,
        k: usize,
    ) -> Result<Self> {
        const EDGES_PER_COMMUNITY: usize = 1000;
        let outline = backend.outline(network);
        let stride = (outline.edges / (EDGES_PER_COMMUNITY * k.max(20))).max(1);
        let mut structure = Self { pairs: Vec::new(), across: vec![false; k], stride };
        // The two sides of a bipartite graph name their communities after each other.
        if outline.kind != Kind::Bipartite {
            structure.keep_excess(&backend.pair_weights(network, counts, &[], 1.0, stride)?, 1.0);
        }
        Ok(structure)
    }

    /// One EM step for the pairs' weights, if any community links across.
    pub fn relearn<B: Backend>(
        &mut self,
        backend: &B,
        network: &B::Network,
        counts: &B::Counts,
        background: f32,
    ) -> Result<()> {
        if self.linking_across() > 0 {
            let observed =
                self.observe(backend, network, counts, background.into(), self.stride)?;
            self.keep_excess(&observed, background.into());
        }
        Ok(())
    }

    /// The weight between each pair of communities, with each edge shared out as this structure suggests.
    pub fn observe<B: Backend>(
        &self,
        backend: &B,
        network: &B::Network,
        counts: &B::Counts,
        background: f64,
        stride: usize,
    ) -> Result<Vec<Pair>> {
        let sizes = super::sizes(backend, counts)?;
        let size = |community: u32| f64::from(sizes[community as usize]);
        let within: Vec<Pair> = (0..sizes.len() as u32).map(|c| (c, c, size(c))).collect();
        let pairs = if self.linking_across() > 0 { &self.pairs } else { &within };
        let lifts: Vec<Pair> = pairs
            .iter()
            .map(|&(c, d, weight)| (c, d, (1.0 - background) * weight / (size(c) * size(d))))
            .collect();
        backend.pair_weights(network, counts, &lifts, background, stride)
    }

    pub fn linking_across(&self) -> usize {
        self.across.iter().filter(|&&across| across).count()
    }

    /// The links for a sweep, or none if every community links within.
    pub fn links(&self, kind: Kind) -> Option<Links> {
        if self.linking_across() == 0 {
            return None;
        }
        let k = self.across.len();
        let (sent, received) = margins(&self.pairs, k);
        let size = |community: u32| (sent[community as usize] + received[community as usize]) / 2.0;
        // By direction: the neighbour is the edge's target, or its source.
        let mut partners = vec![vec![Vec::new(); k]; 2];
        let mut echo = vec![0.0; k];
        for &(source, target, weight) in &self.pairs {
            for (direction, own, other) in [(0, source, target), (1, target, source)] {
                let fraction = weight / size(other);
                partners[direction][other as usize].push((own, fraction as f32));
                echo[own as usize] += (fraction * weight / (2.0 * size(own))) as f32;
            }
        }
        partners.truncate(if kind == Kind::Directed { 2 } else { 1 });
        Some(Links { partners, echo })
    }

    /// Keeps what `observed` has beyond `background` times chance, where that is substantial.
    fn keep_excess(&mut self, observed: &[Pair], background: f64) {
        let k = self.across.len();
        let (sent, received) = margins(observed, k);
        let total: f64 = sent.iter().sum();
        let chance = |c: u32, d: u32| sent[c as usize] * received[d as usize] / total;
        let above_chance = observed.iter().filter(|&&(c, d, weight)| weight > chance(c, d));
        let excess: Vec<Pair> = above_chance
            .map(|&(c, d, weight)| (c, d, weight - background * chance(c, d)))
            .collect();

        let (mut within, mut best_across) = (vec![0.0; k], vec![0.0f64; k]);
        for &(c, d, weight) in &excess {
            let (c, d) = (c as usize, d as usize);
            if c == d {
                within[c] = weight;
            } else {
                (best_across[c], best_across[d]) =
                    (best_across[c].max(weight), best_across[d].max(weight));
            }
        }
        let (rho, least) = (crate::tune("RHO", 0.5), crate::tune("LEAST", 0.25));
        self.across = (0..k).map(|c| best_across[c] > rho * within[c]).collect();
        let matters_to = |c: usize, weight: f64| {
            self.across[c] && weight >= least * best_across[c].max(within[c])
        };
        let linked = excess.into_iter().filter(|&(c, d, weight)| {
            c != d && (matters_to(c as usize, weight) || matters_to(d as usize, weight))
        });
        let own = (0..k).filter(|&c| !self.across[c] || matters_to(c, within[c]));
        self.pairs = linked.chain(own.map(|c| (c as u32, c as u32, within[c].max(1e-9)))).collect();
        let sum: f64 = self.pairs.iter().map(|pair| pair.2).sum();
        self.pairs.iter_mut().for_each(|pair| pair.2 /= sum);
    }
}

/// The weight that each community sends, and that it receives.
pub(crate) fn margins(pairs: &[Pair], k: usize) -> (Vec<f64>, Vec<f64>) {
    let (mut sent, mut received) = (vec![0.0; k], vec![0.0; k]);
    for &(source, target, weight) in pairs {
        sent[source as usize] += weight;
        received[target as usize] += weight;
    }
    (sent, received)
}
