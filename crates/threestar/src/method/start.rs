//! Which start runs.

use std::sync::Arc;

use super::levels::Ladder;
use super::tensor::{self, Probe};
use crate::backend::Backend;
use crate::base::{Error, Result};
use crate::data::Counts;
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
}

pub(super) type Started<'a, B> = (Refinement<'a, B>, Provenance);

/// The tensor starts where the spectrum has a gap after communities that are large or that link across, or where all do that.
/// Local moves start elsewhere, unless they find less than the spectrum shows, or nothing firm where it shows one scale.
pub(crate) fn choose_start<'a, B: Backend>(
    context: &'a Context<B>,
    plan: &Plan,
) -> Result<Started<'a, B>> {
    if plan.start == Some(Start::Tensor) || plan.k == Some(1) {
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

    let ladder = Ladder::climb(context, plan.seed)?;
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
    let (spectrum, purity) = probe.map(Probe::into_evidence).unwrap_or_default();
    let is_small = context.outline.edges < tuning::LEAST_EDGES_TO_TELL;
    let level = match plan.k {
        Some(k) => ladder.with(k)?,
        None => ladder.offered.first().filter(|_| has_structure || is_small).cloned(),
    };
    match (level, plan.k) {
        (Some(level), _) => {
            let levels = ladder.into_levels(&level, has_structure)?;
            let refinement = level.refinement(context, plan)?;
            Ok((refinement, Provenance { level: Some(level), levels, spectrum, purity }))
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
    /// What restarts make of the main communities of `counts`, unless they could not differ.
    pub fn agreement<B: Backend>(
        &self,
        context: &Context<B>,
        plan: &Plan,
        counts: &Counts,
    ) -> Result<Option<Agreement>> {
        match &self.level {
            Some(level) => Ok(Some(level.agreement.clone())),
            None => tensor::agreement(context, plan, &self.spectrum, counts),
        }
    }
}
