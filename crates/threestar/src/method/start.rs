//! Which start runs.

use std::sync::Arc;

use super::attributes::Proposal;
use super::levels::Ladder;
use super::steering::Steering;
use super::tensor::{self, Probe};
use crate::backend::Backend;
use crate::base::{Error, Key, Result};
use crate::data::{Counts, Network, Partition};
use crate::method::{
    Agreement, Context, Level, Levels, Plan, Purity, Refinement, Spectrum, Start, tuning,
};

/// How a fit started, and what it saw on the way.
pub(crate) struct Provenance {
    /// The level of the ladder that is refined, unless the tensor started.
    pub level: Option<Arc<Level>>,
    pub levels: Levels,
    pub spectrum: Spectrum,
    pub purity: Option<Purity>,
    /// What seeds and bounds ask of the outcome.
    pub steering: Option<Steering>,
}

pub(crate) type Started<'a, B> = (Refinement<'a, B>, Provenance);

/// The tensor starts where the spectrum has a gap after communities that are large or that link across, or where all do that.
/// Elsewhere it starts from the attributes, if they can tell the communities apart, and the edges decide if not.
pub(crate) fn choose_start<'a, B: Backend>(
    context: &'a Context<B>,
    plan: &Plan,
) -> Result<Started<'a, B>> {
    let is_tensor = plan.start == Some(Start::Tensor);
    if plan.k == Some(1) || (is_tensor && context.attributes.is_none()) {
        return tensor::start(context, plan);
    }
    // A folksonomy needs the probe for its rank test, whichever start runs.
    let is_probed = tensor::may_start(plan) || context.schema().has_triples();
    let probe = is_probed.then(|| Probe::hasty(context, plan)).transpose()?;
    let contender = probe.as_ref().filter(|_| tensor::may_start(plan));
    if let Some(probe) = contender.filter(|probe| probe.is_decisive())
        && let Some(started) = probe.start_if_suited(context, plan)?
    {
        return Ok(started);
    }

    let by_edges = |probe| match is_tensor {
        true => tensor::start(context, plan),
        false => {
            with_ladder(context, plan, |ladder| start_without_gap(context, plan, ladder, probe))
        }
    };
    let Some(proposal) = Proposal::of(context, plan)? else { return by_edges(probe) };
    let (spectrum, purity) = probe.as_ref().map(Probe::evidence).unwrap_or_default();
    let by_attributes = || {
        let (level, levels) = proposal.levels(context, plan)?;
        let refinement = level.refinement(context, plan, levels.start)?;
        let level = Some(level);
        Ok((refinement, Provenance { level, levels, spectrum, purity, steering: None }))
    };
    let is_enough = |started: &Started<B>| started.1.levels.beats_chance || plan.k.is_some();
    if proposal.is_exhausted {
        return Some(by_edges(probe)?).filter(is_enough).map_or_else(by_attributes, Ok);
    }
    let mut started = by_attributes()?;
    if is_tensor || !context.has_few_features() {
        return Ok(started);
    }
    with_ladder(context, plan, |ladder| {
        if outdoes_moves(context, plan, ladder, &mut started)? {
            return Ok(started);
        }
        let rival = start_without_gap(context, plan, ladder, probe)?;
        Ok(if is_enough(&rival) { rival } else { started })
    })
}

/// Whether a start predicts the edges better than local moves do, with as many communities.
fn outdoes_moves<'a, B: Backend>(
    context: &'a Context<B>,
    plan: &Plan,
    ladder: &Ladder<B>,
    (refinement, start): &mut Started<'a, B>,
) -> Result<bool> {
    let k = start.partition().map(|partition| partition.k);
    let sweeps = plan.sweeps.or(Some(tuning::FEW_SWEEPS));
    let plan = Plan { k, sweeps, start: Some(Start::Moves), ..*plan };
    match start_from_ladder(context, &plan, ladder, None) {
        // Moves that restarts do not repeat have fitted the noise, and so predict it too.
        Ok((_, Provenance { level: Some(level), .. }))
            if level.stability < tuning::LEAST_FIRM_RIVAL =>
        {
            Ok(true)
        }
        Ok((mut rival, _)) => refinement.outdoes(&mut rival),
        Err(Error::TooManyCommunities { .. }) => Ok(true),
        Err(error) => Err(error),
    }
}

/// Climbs the ladder, and gives it to `job`.
fn with_ladder<B: Backend, T>(
    context: &Context<B>,
    plan: &Plan,
    job: impl FnOnce(&Ladder<B>) -> Result<T>,
) -> Result<T> {
    let rings = rings(context, plan)?;
    let load = |rings| Context::load(context.backend, rings, plan, context.observer);
    let members = rings.as_ref().map(load).transpose()?;
    job(&Ladder::climb(members.as_ref().unwrap_or(context), plan.seed)?)
}

/// Local moves start, unless they find less than the spectrum shows, or nothing firm where it shows one scale.
fn start_without_gap<'a, B: Backend>(
    context: &'a Context<B>,
    plan: &Plan,
    ladder: &Ladder<B>,
    mut probe: Option<Probe<B>>,
) -> Result<Started<'a, B>> {
    if !tensor::may_start(plan) {
        return start_from_ladder(context, plan, ladder, probe);
    }
    let best = ladder.offered.first();
    // A level spectrum can seem to fade before it converges, so the moves must confirm that there are many scales.
    let is_in_doubt =
        !ladder.has_finer_scale && best.is_none_or(|best| best.partition.k <= tuning::MOST_WIDTH);
    let looks_again =
        (is_in_doubt || !ladder.beats_chance()) && probe.as_ref().is_some_and(Probe::has_faded);
    if looks_again {
        probe = Some(Probe::thorough(context, plan)?);
    }
    let is_blurred = best.is_some_and(|best| best.stability < tuning::LEAST_FIRM);
    // With one scale and nothing firm, it is chance which level comes first.
    let levels = ladder.offered.iter().take(if ladder.has_finer_scale { 1 } else { usize::MAX });
    let finds_more = |probe: &&Probe<B>| {
        let has_one_scale = || levels.clone().any(|level| probe.has_one_scale(level.partition.k));
        let is_outdone = || !ladder.beats_chance() || (is_blurred && has_one_scale());
        (probe.is_faint() && is_outdone()) || (looks_again && probe.is_decisive())
    };
    if let Some(probe) = probe.as_ref().filter(finds_more)
        && let Some(started) = probe.start_if_suited(context, plan)?
    {
        return Ok(started);
    }
    start_from_ladder(context, plan, ladder, probe)
}

/// The graph in which a hypergraph's nodes move. Among its groups, each with the nodes that are in no other, every
/// group would seem a community.
fn rings<B: Backend>(context: &Context<B>, plan: &Plan) -> Result<Option<Network>> {
    if !context.schema().has_groups {
        return Ok(None);
    }
    let weights = context.pairs()?.arrays().2;
    let rings = context.nodes.rings(
        weights,
        &context.outline.cap.factors,
        tuning::RING_REACH,
        Key::new(plan.seed, "rings"),
    );
    Ok(Some(rings).filter(|rings| rings.edge_count() > 0))
}

fn start_from_ladder<'a, B: Backend>(
    context: &'a Context<B>,
    plan: &Plan,
    ladder: &Ladder<B>,
    mut probe: Option<Probe<B>>,
) -> Result<Started<'a, B>> {
    let beats_chance = ladder.beats_chance();
    if !beats_chance && probe.is_none() {
        probe = Some(Probe::thorough(context, &plan.defaults(context.outline.kind)?)?);
    }
    let has_structure = beats_chance || probe.as_ref().is_some_and(Probe::shows_communities);
    let (spectrum, purity) = probe.as_ref().map(Probe::evidence).unwrap_or_default();
    let is_small = context.outline.edges < tuning::LEAST_EDGES_TO_TELL;
    let level = match plan.k {
        Some(k) => ladder.with(k)?,
        None => ladder.offered.first().filter(|_| has_structure || is_small).cloned(),
    };
    match (level, plan.k) {
        (Some(mut level), _) => {
            let mut levels = ladder.levels(&level, has_structure);
            if context.schema().has_groups {
                for level in levels.kept.iter_mut().chain([&mut level]) {
                    *level = level.with_groups(context)?.into();
                }
            }
            let refinement = level.refinement(context, plan, levels.start)?;
            let level = Some(level);
            Ok((refinement, Provenance { level, levels, spectrum, purity, steering: None }))
        }
        (None, None) => {
            let (refinement, one) = tensor::start(context, &Plan { k: Some(1), ..*plan })?;
            let levels = Levels { start: Start::Moves, beats_chance: false, ..one.levels };
            Ok((refinement, Provenance { levels, spectrum, ..one }))
        }
        (None, Some(_)) if plan.start.is_none() => tensor::start(context, plan),
        (None, Some(asked)) => {
            let reason = "local moves find no such split that keeps more inside than chance would";
            Err(Error::TooManyCommunities { asked, reason: reason.into() })
        }
    }
}

impl Provenance {
    /// That of a start which this one gave way to. Its other levels would not heed the `steering`.
    pub(super) fn steered(self, steering: Steering) -> Self {
        let levels = Levels { offered: Vec::new(), kept: Vec::new(), ..self.levels };
        Self { level: None, levels, steering: Some(steering), ..self }
    }

    /// The communities that the refinement started from, unless it had the tensor's shares.
    pub fn partition(&self) -> Option<&Partition> {
        let steered = self.steering.as_ref().and_then(|own| own.partition.as_ref());
        steered.or(self.level.as_ref().map(|level| &level.partition))
    }

    /// What restarts make of the main communities of `counts`, unless they could not differ.
    pub fn agreement<B: Backend>(
        &self,
        context: &Context<B>,
        plan: &Plan,
        counts: &Counts,
    ) -> Result<Option<Agreement>> {
        match &self.level {
            Some(level) => Ok(Some(level.agreement.clone())),
            None if self.steering.is_some() => Ok(None),
            None => tensor::agreement(context, plan, &self.spectrum, counts),
        }
    }
}
