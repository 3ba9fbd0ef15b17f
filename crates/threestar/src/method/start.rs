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
    let probe = is_probed.then(|| Probe::run(context, plan)).transpose()?;
    let contender = probe.as_ref().filter(|_| tensor::may_start(plan));
    if let Some(probe) = contender.filter(|probe| probe.has_gap() || probe.is_wholly_across())
        && let Some(started) = probe.start_if_suited(context, plan)?
    {
        return Ok(started);
    }

    let by_edges = |probe| match is_tensor {
        true => tensor::start(context, plan),
        false => start_without_gap(context, plan, probe),
    };
    let Some(proposal) = Proposal::of(context, plan)? else { return by_edges(probe) };
    let (spectrum, purity) = probe.as_ref().map(Probe::evidence).unwrap_or_default();
    let (level, levels) = proposal.levels(context, plan)?;
    let mut refinement = level.refinement(context, plan, levels.start)?;
    let is_contested = context.has_few_features() && !is_tensor && !proposal.is_exhausted;
    if proposal.is_exhausted
        || (is_contested && !outdoes_moves(context, plan, &mut refinement, level.partition.k)?)
    {
        let started = by_edges(probe)?;
        if started.1.levels.beats_chance || plan.k.is_some() {
            return Ok(started);
        }
    }
    Ok((refinement, Provenance { level: Some(level), levels, spectrum, purity, steering: None }))
}

/// Whether a `refinement` of `k` communities predicts the edges better than one that starts from local moves.
fn outdoes_moves<'a, B: Backend>(
    context: &'a Context<B>,
    plan: &Plan,
    refinement: &mut Refinement<'a, B>,
    k: usize,
) -> Result<bool> {
    match start_without_gap(context, &Plan { k: Some(k), start: Some(Start::Moves), ..*plan }, None)
    {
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

/// Local moves start, unless they find less than the spectrum shows, or nothing firm where it shows one scale.
fn start_without_gap<'a, B: Backend>(
    context: &'a Context<B>,
    plan: &Plan,
    probe: Option<Probe<B>>,
) -> Result<Started<'a, B>> {
    let rings = rings(context, plan)?;
    let load = |rings| Context::load(context.backend, rings, plan, context.observer);
    let members = rings.as_ref().map(load).transpose()?;
    let ladder = Ladder::climb(members.as_ref().unwrap_or(context), plan.seed)?;
    let contender = probe.as_ref().filter(|_| tensor::may_start(plan));
    let is_outdone = |probe: &&Probe<B>| {
        let is_blurred = |level: &Arc<Level>| {
            level.stability < tuning::LEAST_FIRM && probe.has_one_scale(level.partition.k)
        };
        probe.is_faint()
            && (!ladder.beats_chance() || ladder.offered.first().is_some_and(is_blurred))
    };
    if let Some(probe) = contender.filter(is_outdone)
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
    ladder: Ladder<B>,
    mut probe: Option<Probe<B>>,
) -> Result<Started<'a, B>> {
    let beats_chance = ladder.beats_chance();
    if !beats_chance && probe.is_none() {
        probe = Some(Probe::run(context, &plan.defaults(context.outline.kind)?)?);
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
            let mut levels = ladder.into_levels(&level, has_structure)?;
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
