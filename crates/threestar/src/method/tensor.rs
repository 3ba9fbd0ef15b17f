//! The start from the tensor, and whether it suits a network.

use super::spectral::{Estimate, decompose};
use super::start::Started;
use crate::backend::Backend;
use crate::base::{Error, Key, Result};
use crate::data::{Counts, Partition};
use crate::method::{
    Agreement, Context, Levels, Method, Plan, Provenance, Purity, Rank, Refinement, Spectrum,
    Structure, tuning,
};

/// Whether the `plan` leaves it to the probe to choose the tensor.
pub(super) fn may_start(plan: &Plan) -> bool {
    plan.start.is_none() && plan.k.is_none_or(|k| k <= tuning::MOST_WIDTH)
}

/// One decomposition, whatever the spectrum says.
pub(super) fn start<'a, B: Backend>(
    context: &'a Context<B>,
    plan: &Plan,
) -> Result<Started<'a, B>> {
    let estimate = match (plan.k, plan.method) {
        (Some(k), _) => decompose(context, Rank::Exactly(k), plan)?,
        (None, Method::Default) => decompose(context, Rank::Found, plan)?,
        // The published method has no rule for k, and borrows the default's.
        (None, Method::Paper) => {
            let Estimate { k, spectrum, .. } =
                decompose(context, Rank::Found, &plan.defaults(context.outline.kind)?)?;
            Estimate { spectrum, ..decompose(context, Rank::Exactly(k), plan)? }
        }
    };
    start_from(context, plan, &estimate, structure_of(context, &estimate)?)
}

/// How the communities of an `estimate` link.
fn structure_of<B: Backend>(
    context: &Context<B>,
    Estimate { values, k, .. }: &Estimate<Option<B::Counts>>,
) -> Result<Structure> {
    values.as_ref().map_or(Ok(Structure::within(*k)), |own| Structure::detect(context, own, *k))
}

fn start_from<'a, B: Backend>(
    context: &'a Context<B>,
    plan: &Plan,
    Estimate { values, k, spectrum, purity }: &Estimate<Option<B::Counts>>,
    structure: Structure,
) -> Result<Started<'a, B>> {
    let weights = &context.weights;
    let all_in_one =
        || context.upload(1, |node| Some((0, weights[node])).filter(|own| own.1 > 0.0));
    let counts = values.clone().map_or_else(all_in_one, Ok)?;
    let sweeps = if *k > 1 { plan.sweeps.unwrap_or(tuning::SWEEPS) } else { 0 };
    let provenance = Provenance {
        level: None,
        levels: Levels::of_tensor(),
        spectrum: spectrum.clone(),
        purity: purity.clone(),
        steering: None,
    };
    Ok((Refinement::within_or_across(context, counts, structure, sweeps)?, provenance))
}

/// What restarts make of the main communities of `counts`. Across a gap the decomposition is unique, so there are none.
pub(super) fn agreement<B: Backend>(
    context: &Context<B>,
    plan: &Plan,
    spectrum: &Spectrum,
    counts: &Counts,
) -> Result<Option<Agreement>> {
    let k = counts.k();
    let is_default = plan.method == Method::Default;
    let restarts =
        (tuning::EDGES_IN_RESTARTS / context.outline.edges).min(tuning::MOST_RESTARTS) / 4;
    let restarts = restarts.max(is_default.into());
    if k == 1 || restarts == 0 || (is_default && spectrum.has_gap(k)) {
        return Ok(None);
    }
    let restart = |number: usize| {
        match start(context, &Plan { k: Some(k), seed: Key(plan.seed).bits(number), ..*plan }) {
            Ok((refinement, _)) => Ok(Partition::of_main(&refinement.finish()?.counts)),
            // A restart that cannot find so many agrees with nothing.
            Err(Error::TooManyCommunities { .. } | Error::Numerical(_)) => {
                Ok(Partition::nobody(counts.node_count()))
            }
            Err(error) => Err(error),
        }
    };
    let others = (1..=restarts).map(restart).collect::<Result<Vec<_>>>()?;
    Ok(Some(Agreement::of(&Partition::of_main(counts), &others)))
}

/// A first look at the spectrum, and the decomposition if it is of few enough communities.
pub(super) struct Probe<B: Backend> {
    estimate: Estimate<Option<B::Counts>>,
    /// How those communities link.
    structure: Structure,
}

impl<B: Backend> Probe<B> {
    /// A look that stops early if the spectrum fades. Not so in a folksonomy, where local moves could not confirm
    /// that: its heavy users always make a finer scale.
    pub fn hasty(context: &Context<B>, plan: &Plan) -> Result<Self> {
        Self::run(context, plan, !context.schema().has_triples())
    }

    pub fn thorough(context: &Context<B>, plan: &Plan) -> Result<Self> {
        Self::run(context, plan, false)
    }

    fn run(context: &Context<B>, plan: &Plan, is_hasty: bool) -> Result<Self> {
        let ends = context.outline.edges * context.outline.kind.ends();
        let estimate =
            decompose(context, Rank::probe(plan, context.linked(), ends, is_hasty), plan)?;
        Ok(Self { structure: structure_of(context, &estimate)?, estimate })
    }

    /// Whether it stopped early, at a spectrum that fades.
    pub fn has_faded(&self) -> bool {
        self.estimate.spectrum.fades()
    }

    /// Whether most of the weight joins different communities.
    fn links_across(&self) -> bool {
        self.structure.weight_across() > 0.5
    }

    /// Whether it has found what local moves would not.
    pub fn is_decisive(&self) -> bool {
        self.has_gap() || self.is_wholly_across()
    }

    /// Whether no community links within. Without a gap, a rough decomposition of a real network has some that seem not to.
    fn is_wholly_across(&self) -> bool {
        self.is_faint() && self.links_across() && self.structure.linking_across() == self.estimate.k
    }

    fn has_gap(&self) -> bool {
        self.estimate.k > 1 && self.estimate.spectrum.has_gap(self.estimate.k)
    }

    /// Whether there is no gap, though some community is clear of the noise.
    pub fn is_faint(&self) -> bool {
        let Estimate { k, spectrum, .. } = &self.estimate;
        *k > 1 && !self.has_gap() && spectrum.is_whole() && spectrum.shows_communities()
    }

    /// Whether communities that link within are clear of the noise, or were too many for a closer look.
    pub fn shows_communities(&self) -> bool {
        self.estimate.spectrum.shows_communities() && !self.links_across()
    }

    /// Whether its communities are all about as strong, or about as many as the `k` that local moves found.
    pub fn has_one_scale(&self, k: usize) -> bool {
        self.estimate.spectrum.is_level(self.estimate.k) || 4 * k.abs_diff(self.estimate.k) <= k
    }

    pub fn evidence(&self) -> (Spectrum, Option<Purity>) {
        (self.estimate.spectrum.clone(), self.estimate.purity.clone())
    }

    /// The start from this decomposition, if its communities are large or link across.
    pub fn start_if_suited<'a>(
        &self,
        context: &'a Context<B>,
        plan: &Plan,
    ) -> Result<Option<Started<'a, B>>> {
        let k = self.estimate.k;
        let are_enough = plan.k.is_none_or(|asked| asked <= k);
        let are_large = are_enough && context.linked() >= tuning::LEAST_NODES * k;
        if !(are_large || self.links_across()) {
            return Ok(None);
        }
        let started = start_from(context, plan, &self.estimate, self.structure.clone())?;
        // Hubs can make communities seem to link across, until the first sweeps.
        match started
            .0
            .learned()
            .filter(|learned| self.links_across() && learned.linking_across > 0)
        {
            Some(learned) if learned.log_lift < tuning::LEAST_LIFT_ACROSS => Ok(None),
            Some(_) if !are_enough => start(context, plan).map(Some),
            Some(_) => Ok(Some(started)),
            None => Ok(are_large.then_some(started)),
        }
    }
}
