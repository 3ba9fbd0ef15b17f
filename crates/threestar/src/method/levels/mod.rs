//! The start from local moves: a ladder of partitions, and the levels that are taken from it.

mod agreement;
mod chance;
mod climb;
mod ladder;
mod moves;
mod offers;
mod score;

use std::sync::Arc;

use rayon::prelude::*;

pub use agreement::{Agreement, UNANIMOUS};
pub(super) use moves::adopt;
pub(crate) use offers::carried;
pub use offers::{Levels, Offer};

use climb::Attempt;
use ladder::Rung;
use score::Claim;
pub(super) use score::Quality;

use crate::backend::Backend;
use crate::base::{Key, Result, Stage};
use crate::data::{Partition, UNPLACED};
use crate::method::{
    Context, Forest, Merger, Plan, Refinement, Start, Structure, components, tuning,
};

/// A level of the ladder, before it is refined.
#[derive(Debug, Clone, PartialEq)]
pub struct Level {
    /// Its communities.
    pub partition: Partition,
    /// The fraction of the edges that would have to ignore them, for so many to lie between them.
    pub mixing: f64,
    /// How far the restarts agree with it.
    pub agreement: Agreement,
    /// The same for the level as a whole, from 0 to 1.
    pub stability: f64,
}

/// The partitions of a network at every resolution.
pub(super) struct Ladder<'a, B: Backend> {
    context: &'a Context<'a, B>,
    key: Key,
    /// From fine to coarse.
    rungs: Vec<Rung>,
    /// Each node's part of its component's weight.
    parts: Vec<f64>,
    claims: Vec<Claim>,
    finest: Arc<Level>,
    /// The levels worth a look, the best first. Each has another number of communities.
    pub offered: Vec<Arc<Level>>,
    /// Whether the best has communities within its communities.
    pub has_finer_scale: bool,
}

impl<'a, B: Backend> Ladder<'a, B> {
    pub fn climb(context: &'a Context<B>, seed: u64) -> Result<Self> {
        context.observer.stage(Stage::Moves);
        let key = Key::new(seed, "ladder");
        let rungs = ladder::climb(context, key)?;
        let parts = components::parts(&context.components, &context.weights);
        let mut claims = ladder::claims(context, &rungs, Key::new(seed, "judged"));
        if context.outline.is_weighted() {
            ladder::weigh_edges_alike(
                &context.backend.graph(&context.network, None)?,
                &rungs,
                &mut claims,
            )?;
        }
        let draws = context.outline.edges * (context.outline.kind.ends() - 1);
        let best = score::offered(&claims, draws as f64);
        let has_finer_scale = best.first().is_some_and(|&at| score::has_finer_scale(&claims, at));
        let finest_place = best.iter().position(|&rung| rung == 0).unwrap_or(best.len());
        let wanted = best.iter().copied().chain((finest_place == best.len()).then_some(0));
        let found = wanted.map(|rung| Ok((rung, partition(context, &rungs, rung, key)?)));
        let judge = |(rung, found): (usize, _)| judged(found, &rungs[rung].rivals(), &parts).into();
        let levels: Vec<Arc<Level>> =
            found.collect::<Result<Vec<_>>>()?.into_par_iter().map(judge).collect();
        let finest = levels[finest_place].clone();
        let mut offered = Vec::<Arc<Level>>::new();
        for level in levels.into_iter().take(best.len()).filter(|level| level.partition.k > 1) {
            if offered.iter().all(|other| other.partition.k != level.partition.k) {
                offered.push(level);
            }
        }
        Ok(Self { context, key, rungs, parts, claims, finest, offered, has_finer_scale })
    }

    /// Whether any rung is more than chance would give.
    pub fn beats_chance(&self) -> bool {
        chance::beats_chance(self.context, &self.claims)
    }

    /// The `chosen` level, the best others, and the finest so that `cut` reaches every k below it.
    pub fn levels(&self, chosen: &Arc<Level>, beats_chance: bool) -> Levels {
        let others = self.offered.iter().filter(|level| level.partition.k != chosen.partition.k);
        let offered = [chosen].into_iter().chain(others).take(Levels::MOST_OFFERED);
        let mut levels = Levels::offering(Start::Moves, offered.cloned().collect());
        let finest = &self.finest;
        let is_finer = levels.kept.iter().all(|level| finest.partition.k > level.partition.k);
        levels.kept.extend(is_finer.then(|| finest.clone()));
        Levels { beats_chance, ..levels }
    }

    /// The level with `k` communities: an offered one, or else the nearest finer rung with some merged.
    /// There is none if that keeps no more inside than chance would.
    pub fn with(&self, k: usize) -> Result<Option<Arc<Level>>> {
        if let Some(level) = self.offered.iter().find(|level| level.partition.k == k) {
            return Ok(Some(level.clone()));
        }
        let reaches =
            |partition: &Partition| components::claimants(self.context, partition, k) >= k;
        let mut source = None;
        let may_reach = |best: &Attempt| best.k() >= k && reaches(&best.partition());
        for rung in (0..self.rungs.len()).rev().filter(|&rung| may_reach(self.rungs[rung].best())) {
            let partition = partition(self.context, &self.rungs, rung, self.key)?.0;
            if reaches(&partition) {
                source = Some((rung, partition));
                break;
            }
        }
        let (rung, partition) =
            source.unwrap_or_else(|| (0, Partition::singletons(self.parts.len())));
        // Each merging is serial, so those of the restarts run beside it.
        let mergers = [partition].into_iter().chain(self.rungs[rung].rivals()).map(|partition| {
            let partition = linked_only(partition, &self.context.weights);
            Ok((self.context.merger(&partition.to_shares())?, partition))
        });
        let mergers = mergers.collect::<Result<Vec<_>>>()?.into_par_iter();
        let mut restarts: Vec<_> = mergers.map(|(merger, own)| merge_to(own, merger, k)).collect();
        let partition = restarts.remove(0);
        let quality = Quality::of(&self.context.contract(&partition)?);
        let beats_chance = quality.modularity(1.0) > 1e-9;
        let level = || judged((partition, quality.mixing()), &restarts, &self.parts).into();
        Ok(beats_chance.then(level))
    }
}

/// The `partition`, with what the `restarts` make of it. `parts` is as in [`Agreement::stability`].
fn judged((partition, mixing): (Partition, f64), restarts: &[Partition], parts: &[f64]) -> Level {
    let agreement = Agreement::of(&partition, restarts);
    Level { stability: agreement.stability(&partition, parts), partition, mixing, agreement }
}

/// A rung's consensus, without the communities that keep less inside than chance would: a node alone, or
/// a hub with a few of its neighbours. Also gives its mixing.
fn partition<B: Backend>(
    context: &Context<B>,
    rungs: &[Rung],
    rung: usize,
    key: Key,
) -> Result<(Partition, f64)> {
    let graph = context.graph()?;
    let key = key.child(usize::MAX).child(rung);
    let voted = rungs[rung].consensus(graph, key, context.observer)?;
    let mut partition = voted.partition();
    let mut orphans = Vec::new();
    for (label, node) in partition.labels.iter_mut().zip(0..) {
        if !voted.holds[*label as usize] {
            *label = UNPLACED;
            orphans.push(node);
        }
    }
    adopt(graph, &mut partition, &orphans)?;
    // Where a whole component was of such, it is one community.
    for node in orphans.into_iter().map(|node| node as usize) {
        if partition.labels[node] == UNPLACED {
            partition.labels[node] = partition.k as u32 + context.components[node];
        }
    }
    let partition = Partition { k: partition.k + context.components.len(), ..partition };
    Ok((linked_only(partition, &context.weights), voted.quality.mixing()))
}

fn linked_only(Partition { mut labels, k }: Partition, weights: &[f32]) -> Partition {
    for (label, &weight) in labels.iter_mut().zip(weights) {
        *label = if weight > 0.0 { *label } else { UNPLACED };
    }
    Partition::compact(labels, k)
}

/// The [`mixing`](Level::mixing) of the communities that one run of Louvain's method finds.
pub(super) fn louvain_mixing<B: Backend>(context: &Context<B>, key: Key) -> Result<f64> {
    let graph = context.graph()?;
    context.mixing(&moves::Mover::new(graph, 1.0, key, context.observer).merge(graph)?)
}

/// `partition`, with its communities joined by their `merger` until `k` are left.
fn merge_to(partition: Partition, merger: Merger, k: usize) -> Partition {
    let numbers = Forest::after(partition.k, &merger.reduce(k)).numbers();
    let labels = numbers.into_iter().map(|number| number.unwrap_or(UNPLACED)).collect();
    let groups = Partition { labels, k: k.min(partition.k) };
    partition.prolong(&groups)
}

impl Level {
    /// The level of `k` communities that `merger` makes of these. The restarts are gone, so its figures
    /// are the mean of this level's and the next `coarser` one's.
    pub(crate) fn coarsened(&self, k: usize, merger: Merger, coarser: Option<&Self>) -> Self {
        let partition = merge_to(self.partition.clone(), merger, k);
        let both = [self, coarser.unwrap_or(self)];
        let stability = |level: &Self, node: usize| {
            level
                .partition
                .get(node)
                .map_or(0.0, |label| level.agreement.communities[label as usize])
        };
        let nodes = both[0].agreement.nodes.iter().zip(&both[1].agreement.nodes);
        let agreement = Agreement {
            communities: partition
                .means(|node| stability(both[0], node).midpoint(stability(both[1], node)).into()),
            nodes: nodes.map(|(&one, &other)| one.midpoint(other)).collect(),
        };
        Self {
            partition,
            agreement,
            mixing: both[0].mixing.midpoint(both[1].mixing),
            stability: both[0].stability.midpoint(both[1].stability),
        }
    }

    /// The level of a `partition` whose communities may span components, with what some `restarts` make of it.
    pub(super) fn among<B: Backend>(
        context: &Context<B>,
        partition: Partition,
        restarts: &[Partition],
    ) -> Result<Self> {
        let parts = components::parts(&vec![0; context.weights.len()], &context.weights);
        let mixing = context.mixing(&partition)?;
        Ok(judged((partition, mixing), restarts, &parts))
    }

    /// This level of a hypergraph's nodes, with each group where most of its members are, and any other node with its groups.
    pub(super) fn with_groups<B: Backend>(&self, context: &Context<B>) -> Result<Self> {
        let mut level = self.clone();
        let groups = context.outline.types[0].clone();
        let orphans =
            (0..level.partition.labels.len()).filter(|&node| self.partition.get(node).is_none());
        adopt(
            context.graph()?,
            &mut level.partition,
            &Vec::from_iter(orphans.map(|node| node as u32)),
        )?;
        for group in groups {
            let members = context.nodes.adjacency.row(group).iter().map(|&node| node as usize);
            let own =
                members.filter(|&node| level.partition.get(node) == level.partition.get(group));
            level.agreement.nodes[group] =
                own.map(|node| self.agreement.nodes[node]).max().unwrap_or(0);
        }
        Ok(level)
    }

    /// The refinement that starts from this level, which came from this `start`.
    pub(crate) fn refinement<'a, B: Backend>(
        &self,
        context: &'a Context<B>,
        plan: &Plan,
        start: Start,
    ) -> Result<Refinement<'a, B>> {
        // The tensor gives a partition only from attributes.
        let plan = if start == Start::Tensor { context.after_embedding(plan) } else { *plan };
        refinement_from(context, &plan, &self.partition, self.mixing)
    }
}

/// The refinement that starts from a `partition` with this [`mixing`](Level::mixing).
pub(super) fn refinement_from<'a, B: Backend>(
    context: &'a Context<B>,
    plan: &Plan,
    partition: &Partition,
    mixing: f64,
) -> Result<Refinement<'a, B>> {
    context.observer.stage(Stage::Refine);
    // A node starts with at most twice the weight that it has inside. With all of it, a hub would reach no other community.
    let inside = moves::inside(context.graph()?, partition)?;
    let counts = Vec::from_iter(
        inside.zip(&context.weights).map(|(inside, weight)| (2.0 * inside).min(1.0) * weight),
    );
    let counts = context.upload(partition.k, |node| {
        partition.get(node).map(|label| (label, counts[node])).filter(|own| own.1 > 0.0)
    })?;
    // The edges between communities are noise or overlap, and the sweeps learn which from part of the way.
    let (sweeps, noise) = match ladder::is_large(&context.outline) {
        true => (tuning::SWEEPS_IF_LARGE, tuning::NOISE_IF_LARGE),
        false => (tuning::FEW_SWEEPS, tuning::FIRST_NOISE),
    };
    let sweeps = plan.sweeps.unwrap_or(sweeps);
    Ok(Refinement::new(context, counts, Structure::within(partition.k), sweeps)
        .with_background(noise * mixing as f32))
}
