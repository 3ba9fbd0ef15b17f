//! Partitions at every resolution, from several restarts.

use rayon::prelude::*;

use super::agreement::Agreement;
use super::chance::naming;
use super::climb::{Attempt, Climb};
use super::moves::Mover;
use super::score::{Claim, Quality, contenders};
use crate::backend::{Backend, Graph, Outline};
use crate::base::{Key, Observer, Result};
use crate::data::{Partition, UNPLACED};
use crate::method::{Context, components, tuning};

/// A rung's claim is judged on so many nodes for each community, and on no fewer than the second number.
const JUDGED_PER_COMMUNITY: usize = 32;
const LEAST_JUDGED: usize = 4096;

/// What all restarts have at one resolution, the best first.
pub(super) struct Rung {
    resolution: f64,
    attempts: Vec<Attempt>,
}

/// Whether time matters more than the last bit of accuracy.
pub(super) fn is_large(outline: &Outline) -> bool {
    outline.edges.max(outline.nodes()) > tuning::LARGE
}

/// An even number, which two threads share alike.
fn restarts(outline: &Outline) -> usize {
    let affordable = tuning::EDGES_IN_RESTARTS / outline.edges.max(outline.nodes()) / 2 * 2;
    if is_large(outline) { 2 } else { affordable.min(tuning::MOST_RESTARTS) }
}

/// The rungs, from fine to coarse.
pub(super) fn climb<B: Backend>(context: &Context<B>, key: Key) -> Result<Vec<Rung>> {
    let observer = context.observer;
    let restarts = restarts(&context.outline);
    let is_large = is_large(&context.outline);
    let linked = context.linked() as f64;
    let degree = (context.outline.edges * context.outline.kind.ends()) as f64 / linked;
    // In a large network the finest rungs take most of the time, and in a dense one the first is still above 1.
    let first = tuning::FIRST_RESOLUTION * linked / degree / if is_large { 2.0 } else { 1.0 };
    let first = (first.log(tuning::RESOLUTION_STEP) as i32).max(3);
    let powers = (i32::MIN..=first).rev().map(|power| tuning::RESOLUTION_STEP.powi(power));
    let resolutions =
        Vec::from_iter(powers.take_while(|&resolution| resolution > tuning::LAST_RESOLUTION));

    let climbs = context.graph()?.each(restarts, |graph, restart| {
        let mut climb = Climb::new(graph, is_large);
        let mut attempts = Vec::new();
        for (rung, &resolution) in resolutions.iter().enumerate() {
            climb.step(Mover::new(graph, resolution, key.child(restart).child(rung), observer))?;
            attempts.push(climb.last.clone());
            if restart == 0 {
                observer.step(attempts.len(), resolutions.len());
            }
            // Every component is one community.
            if climb.last.quality.inside == 1.0 {
                break;
            }
        }
        Ok(attempts)
    })?;
    let rung = |(at, &resolution): (usize, &f64)| {
        let mut attempts =
            Vec::from_iter(climbs.iter().map(|own| own[at.min(own.len() - 1)].clone()));
        let modularity = |attempt: &Attempt| attempt.quality.modularity(resolution);
        attempts.sort_by(|a, b| modularity(b).total_cmp(&modularity(a)));
        Rung { resolution, attempts }
    };
    let height = climbs.iter().map(Vec::len).max().unwrap_or(0);
    Ok(resolutions[..height].iter().enumerate().map(rung).collect())
}

impl Rung {
    /// The partitions to hold its [`consensus`](Self::consensus) against. Of two, the first is that itself.
    pub fn rivals(&self) -> Vec<Partition> {
        let others = &self.attempts[usize::from(self.attempts.len() == 2)..];
        others.iter().map(Attempt::partition).collect()
    }

    pub fn best(&self) -> &Attempt {
        &self.attempts[0]
    }

    /// The restarts' vote: the nodes that all have together stay together, and those groups are merged again
    /// (Ovelgönne and Geyer-Schulz, 2013). Two restarts make no majority, so the better one stands.
    pub fn consensus(
        &self,
        graph: &impl Graph,
        key: Key,
        observer: &dyn Observer,
    ) -> Result<Attempt> {
        let best = self.best().clone();
        if self.attempts.len() == 2 {
            return Ok(best);
        }
        let partitions = self.rivals();
        let cores = partitions[2..]
            .iter()
            .fold(partitions[0].meet(&partitions[1]), |cores, next| cores.meet(next));
        let mover = Mover::new(graph, self.resolution, key, observer);
        let nodes = cores.labels.len();
        let groups = mover.merge(&graph.contract(&cores.labels, cores.k)?)?;
        let voted = mover.polish(graph, cores.prolong(&groups), &mut vec![0; nodes])?;
        let contraction = graph.contract(&voted.labels, voted.k)?;
        let voted = Attempt::new(voted, &contraction);
        let modularity = |attempt: &Attempt| attempt.quality.modularity(self.resolution);
        Ok(if modularity(&voted) > modularity(&best) { voted } else { best })
    }
}

/// Each rung's claim to be a level.
pub(super) fn claims<B: Backend>(context: &Context<B>, rungs: &[Rung], key: Key) -> Vec<Claim> {
    let Context { components, weights, degrees, .. } = context;
    let claim = |rung: &Rung| {
        let judged = (JUDGED_PER_COMMUNITY * rung.best().k()).max(LEAST_JUDGED);
        let stride = (weights.len() / judged).max(1);
        // Even steps could keep time with the communities' numbering.
        let sample = Vec::from_iter(
            (0..weights.len() / stride).map(|at| at * stride + key.below(at, stride)),
        );
        let nodes = || sample.iter().copied();
        let homes = nodes().map(|node| components[node]).collect();
        let parts = components::parts(
            &Partition::compact(homes, components.len()).labels,
            &Vec::from_iter(nodes().map(|node| weights[node])),
        );
        let mut partitions = Vec::from_iter(rung.attempts.iter().map(|own| own.among(nodes())));
        let count = partitions.len();
        let mut sizes = vec![0; partitions[0].k];
        for (&label, _) in partitions[0].labels.iter().zip(&parts).filter(|node| *node.1 > 0.0) {
            sizes[label as usize] += stride as u32;
        }
        // A node with one edge follows its neighbour in every restart, and would make stars look stable.
        for partition in &mut partitions {
            for (label, node) in partition.labels.iter_mut().zip(nodes()) {
                *label = if degrees.counts[node] > 1 { *label } else { UNPLACED };
            }
        }
        // Each restart is held against the two that follow it, in a ring.
        let stability = |at: usize| {
            let others = (1..count.min(3)).map(|step| &partitions[(at + step) % count]);
            Agreement::of(&partitions[at], others).stability(&partitions[at], &parts)
        };
        // Two restarts make one pair.
        let count = if count == 2 { 1 } else { count };
        Claim {
            quality: rung.attempts[0].quality,
            stability: (0..count).map(stability).sum::<f64>() / count as f64,
            naming: naming(&sizes),
            unweighted: None,
        }
    };
    rungs.par_iter().map(claim).collect()
}

/// Gives the `claims` that could be offered their quality on the `unweighted` graph.
pub(super) fn weigh_edges_alike(
    unweighted: &impl Graph,
    rungs: &[Rung],
    claims: &mut [Claim],
) -> Result<()> {
    let contenders = contenders(claims);
    let qualities = unweighted.each(contenders.len(), |graph, at| {
        let partition = rungs[contenders[at]].best().partition();
        Ok(Quality::of(&graph.contract(&partition.labels, partition.k)?))
    })?;
    for (rung, quality) in contenders.into_iter().zip(qualities) {
        claims[rung].unweighted = Some(quality);
    }
    Ok(())
}
