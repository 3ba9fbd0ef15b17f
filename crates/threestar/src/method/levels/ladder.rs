//! Partitions at every resolution, from several restarts.

use std::sync::Arc;

use rayon::prelude::*;

use super::agreement::Agreement;
use super::chance::naming;
use super::moves::Mover;
use super::score::{Claim, Quality, contenders};
use crate::backend::{Backend, Graph, Outline};
use crate::base::{Key, Observer, Result};
use crate::data::Partition;
use crate::method::{Context, tuning};

/// What one restart has at one resolution.
#[derive(Clone)]
pub(super) struct Attempt {
    pub partition: Arc<Partition>,
    pub quality: Quality,
    /// For each community, whether it keeps as much inside as chance would.
    pub holds: Arc<[bool]>,
}

/// What all restarts have at one resolution, the best first.
pub(super) struct Rung {
    resolution: f64,
    attempts: Vec<Attempt>,
}

/// An even number, which two threads share alike.
fn restarts(outline: &Outline) -> usize {
    (tuning::EDGES_IN_RESTARTS / outline.edges.max(outline.nodes()) / 2 * 2)
        .clamp(2, tuning::MOST_RESTARTS)
}

/// The rungs, from fine to coarse.
pub(super) fn climb<B: Backend>(context: &Context<B>, key: Key) -> Result<Vec<Rung>> {
    let observer = context.observer;
    let restarts = restarts(&context.outline);
    let is_large = restarts == 2;
    let linked = context.linked() as f64;
    let degree = (context.outline.edges * context.outline.kind.ends()) as f64 / linked;
    // In a large network the finest rungs take most of the time, and in a dense one the first is still above 1.
    let first = tuning::FIRST_RESOLUTION * linked / degree / if is_large { 2.0 } else { 1.0 };
    let first = (first.log(tuning::RESOLUTION_STEP) as i32).max(3);
    let powers = (i32::MIN..=first).rev().map(|power| tuning::RESOLUTION_STEP.powi(power));
    let resolutions =
        Vec::from_iter(powers.take_while(|&resolution| resolution > tuning::LAST_RESOLUTION));

    let climbs = context.graph()?.each(restarts, |graph, restart| {
        let report = |done| {
            if restart == 0 {
                observer.step(done, resolutions.len());
            }
        };
        climb_once(graph, &resolutions, is_large, key.child(restart), observer, report)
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

/// Each partition starts from the one before. They end early where every component is one community.
///
/// A graph that `is_large` gets fewer passes at each resolution, and the next makes up for them.
fn climb_once<G: Graph>(
    graph: &G,
    resolutions: &[f64],
    is_large: bool,
    key: Key,
    observer: &dyn Observer,
    report: impl Fn(usize),
) -> Result<Vec<Attempt>> {
    let nodes = graph.volumes().len();
    let mut last = Attempt::new(Partition::singletons(nodes), graph);
    let mut contraction = None;
    let mut inside = vec![0; nodes];
    let mut attempts = Vec::new();
    for (rung, &resolution) in resolutions.iter().enumerate() {
        let mover = Mover::new(graph, resolution, key.child(rung), observer);
        let before = Partition::clone(&last.partition);
        let coarse = contraction.as_ref().unwrap_or(graph);
        let (partition, coarse) = if is_large && last.quality.inside > tuning::FORMED {
            let (groups, coarse) = mover.merge(coarse)?;
            (before.prolong(&groups), coarse)
        } else {
            let mover = if is_large { mover.hasty() } else { mover };
            let groups = if is_large { mover.group(coarse)? } else { mover.merge(coarse)?.0 };
            let polished = mover.polish(graph, before.prolong(&groups), &mut inside)?;
            let has_changed = polished != *last.partition;
            contraction.take_if(|_| has_changed);
            let coarse = has_changed.then(|| graph.contract(&polished.labels, polished.k));
            (polished, coarse.transpose()?)
        };
        if let Some(coarse) = coarse {
            last = Attempt::new(partition, &coarse);
            contraction = Some(coarse);
        }
        attempts.push(last.clone());
        report(attempts.len());
        if last.quality.inside == 1.0 {
            break;
        }
    }
    Ok(attempts)
}

impl Attempt {
    fn new(partition: Partition, contraction: &impl Graph) -> Self {
        let total: f64 = contraction.volumes().iter().sum();
        let both = contraction.volumes().iter().zip(contraction.cuts());
        let holds = both.map(|(volume, cut)| (volume - cut) * total >= volume * volume).collect();
        Self { partition: partition.into(), quality: Quality::of(contraction), holds }
    }
}

impl Rung {
    pub fn partitions(&self) -> Vec<&Partition> {
        self.attempts.iter().map(|attempt| &*attempt.partition).collect()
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
        let partitions = self.partitions();
        if partitions.len() == 2 {
            return Ok(best);
        }
        let cores = partitions[2..]
            .iter()
            .fold(partitions[0].meet(partitions[1]), |cores, next| cores.meet(next));
        let mover = Mover::new(graph, self.resolution, key, observer);
        let nodes = cores.labels.len();
        let groups = mover.merge(&graph.contract(&cores.labels, cores.k)?)?.0;
        let voted = mover.polish(graph, cores.prolong(&groups), &mut vec![0; nodes])?;
        let contraction = graph.contract(&voted.labels, voted.k)?;
        let voted = Attempt::new(voted, &contraction);
        let modularity = |attempt: &Attempt| attempt.quality.modularity(self.resolution);
        Ok(if modularity(&voted) > modularity(&best) { voted } else { best })
    }
}

/// Each rung's claim to be a level. `parts` is as in [`Agreement::stability`].
pub(super) fn claims(rungs: &[Rung], parts: &[f64]) -> Vec<Claim> {
    let unlinked = Vec::from_iter((0..parts.len()).filter(|&node| parts[node] == 0.0));
    let claim = |rung: &Rung| {
        let partitions = rung.partitions();
        let count = partitions.len();
        // Each restart is held against the two that follow it, in a ring.
        let stability = |at: usize| {
            let others =
                Vec::from_iter((1..count.min(3)).map(|step| partitions[(at + step) % count]));
            Agreement::of(partitions[at], &others).stability(partitions[at], parts)
        };
        let mut sizes = partitions[0].sizes();
        for &node in unlinked.iter() {
            sizes[partitions[0].labels[node] as usize] = 0;
        }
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
        let partition = &rungs[contenders[at]].best().partition;
        Ok(Quality::of(&graph.contract(&partition.labels, partition.k)?))
    })?;
    for (rung, quality) in contenders.into_iter().zip(qualities) {
        claims[rung].unweighted = Some(quality);
    }
    Ok(())
}
