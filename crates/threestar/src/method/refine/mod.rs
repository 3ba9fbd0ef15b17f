//! The refinement: sweeps that share each edge among the communities of its ends.
//!
//! It is collapsed variational inference of order zero (CVB0) for the mixed-membership block model.
//! A node's counts are the N of CVB0, an edge's shares its γ, and [`SweepRules`] has the update.
//! Between sweeps the prior, the background and the links between communities move to where the
//! other edges best predict each edge. A fit, an update and an assignment differ only in the
//! counts that they start from, and in which nodes rest.

mod mixing;
mod shares;
mod structure;

use serde::{Deserialize, Serialize};

pub(crate) use mixing::Mixing;
pub(crate) use shares::ShareRule;
pub(crate) use structure::Structure;

use crate::backend::{Backend, SweepRules, SweepTally};
use crate::base::{Result, Stage};
use crate::data::{Counts, Partition, fractions};
use crate::method::steering::{pins_of, promote};
use crate::method::{Context, tuning};

/// At 0 the background could never grow, and at 1 it would leave nothing to learn from.
const BACKGROUNDS: [f32; 2] = [1e-3, 0.9];

/// What the refinement learned about the network as a whole.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Learned {
    /// The number of sweeps that it took.
    pub sweeps: usize,
    /// The prior's concentration for each type of node: near 0 when nodes have one community.
    pub priors: Vec<f32>,
    /// The fraction of the weight that ignores communities.
    pub background: f32,
    /// How many communities link across to others, rather than only within.
    pub linking_across: usize,
    /// The mean log of how much likelier than chance the other edges make an edge.
    pub log_lift: f64,
}

/// The outcome of a refinement, on the host.
pub(crate) struct Refined {
    pub counts: Counts,
    /// For each node, the observations that communities explain.
    pub evidence: Vec<f32>,
    pub structure: Structure,
    /// There is none if no sweep was made.
    pub learned: Option<Learned>,
}

/// A refinement under way.
pub(crate) struct Refinement<'a, B: Backend> {
    context: &'a Context<'a, B>,
    counts: B::Counts,
    memory: Option<B::EdgeMemory>,
    structure: Structure,
    rules: SweepRules,
    most_sweeps: usize,
    /// The fit after each sweep.
    log_lifts: Vec<f64>,
    /// Each (node, community) that is known beforehand, in order.
    pins: Vec<(u32, u32)>,
    /// The counts after attributes and pins were last added to them.
    informed: Option<Counts>,
    /// What an edge is worth beside attributes, as the start showed.
    nats_per_edge: Option<f32>,
}

impl<'a, B: Backend> Refinement<'a, B> {
    pub fn new(
        context: &'a Context<B>,
        counts: B::Counts,
        structure: Structure,
        most_sweeps: usize,
    ) -> Self {
        let schema = context.schema();
        let rules = SweepRules {
            priors: vec![tuning::FIRST_PRIOR; schema.types.len()],
            background: tuning::FIRST_BACKGROUND,
            sizes: Vec::new(),
            discount: if schema.has_triples() {
                tuning::TRIPLES_DISCOUNT
            } else {
                tuning::DISCOUNT
            },
            least_discounts: tuning::LEAST_DISCOUNTS,
            links: None,
            resting: Vec::new(),
        };
        Self {
            context,
            counts,
            memory: None,
            structure,
            rules,
            most_sweeps,
            log_lifts: Vec::new(),
            pins: Vec::new(),
            informed: None,
            nats_per_edge: None,
        }
    }

    /// Where, by their `structure`, some communities of `counts` seem to link across, that model and the plain one
    /// compete for the first sweeps.
    pub fn within_or_across(
        context: &'a Context<B>,
        counts: B::Counts,
        structure: Structure,
        most_sweeps: usize,
    ) -> Result<Self> {
        let k = structure.k();
        let mut across = Self::new(context, counts.clone(), structure, most_sweeps);
        if across.structure.linking_across() == 0 || most_sweeps == 0 {
            return Ok(across);
        }
        let mut within = Self::new(context, counts, Structure::within(k), most_sweeps);
        Ok(if across.outdoes(&mut within)? { across } else { within })
    }

    /// Whether it predicts the edges better than a `rival`, once each has made its first sweeps.
    pub fn outdoes(&mut self, rival: &mut Self) -> Result<bool> {
        for contender in [&mut *self, &mut *rival] {
            contender.sweep_until(tuning::FEW_SWEEPS.min(contender.most_sweeps))?;
        }
        Ok(self.log_lift() > rival.log_lift())
    }

    pub fn with_background(mut self, background: f32) -> Self {
        self.rules.background = background.clamp(BACKGROUNDS[0], BACKGROUNDS[1]);
        self
    }

    pub fn with_pins(self, pins: Vec<(u32, u32)>) -> Self {
        Self { pins, ..self }
    }

    /// The counts so far.
    pub fn counts(&self) -> Result<Counts> {
        Ok(self.context.backend.download(&self.counts)?.0)
    }

    /// Leaves the `resting` nodes as they are. The others are no fair sample of the network, so the
    /// communities' `sizes` and what was `learned` stay as they are too.
    pub fn with_resting(
        mut self,
        resting: Vec<bool>,
        sizes: Vec<f32>,
        learned: Option<&Learned>,
    ) -> Self {
        self.rules = SweepRules { resting, sizes, ..self.rules };
        let Some(learned) = learned else { return self };
        self.rules.priors.clone_from(&learned.priors);
        self.with_background(learned.background)
    }

    /// What the sweeps so far have learned, if there were any.
    pub fn learned(&self) -> Option<Learned> {
        (!self.log_lifts.is_empty()).then(|| Learned {
            sweeps: self.log_lifts.len(),
            priors: self.rules.priors.clone(),
            background: self.rules.background,
            linking_across: self.structure.linking_across(),
            log_lift: self.log_lift(),
        })
    }

    /// Makes the remaining sweeps.
    pub fn finish(mut self) -> Result<Refined> {
        self.sweep_until(self.most_sweeps)?;
        self.memory = None;
        let (counts, evidence) = self.context.backend.download(&self.counts)?;
        Ok(Refined { counts, evidence, learned: self.learned(), structure: self.structure })
    }

    /// Sweeps until the fit stops rising, or until there have been so many `sweeps` in all.
    fn sweep_until(&mut self, sweeps: usize) -> Result<()> {
        let Context { backend, network, observer, .. } = self.context;
        observer.stage(Stage::Refine);
        let learns = self.rules.resting.is_empty();
        while self.log_lifts.len() < sweeps && !(learns && self.is_settled()) {
            if self.informed.is_none() {
                self.inform()?;
            }
            if learns {
                self.rules.sizes = fractions(&backend.totals(&self.counts)?);
            }
            self.rules.links = self.structure.links(self.context.schema());
            let tally = backend.sweep(network, &mut self.counts, &mut self.memory, &self.rules)?;
            // In the first sweep no edge could leave itself out, so its tally flatters the fit.
            if learns && !self.log_lifts.is_empty() {
                self.learn(&tally)?;
            }
            self.inform()?;
            self.log_lifts.push(tally.log_lift / tally.weight);
            observer.step(self.log_lifts.len(), self.most_sweeps);
        }
        Ok(())
    }

    /// Adds to the edges' counts what else is known of the nodes, if anything is.
    fn inform(&mut self) -> Result<()> {
        let attributes = self.context.attributes.as_ref();
        if attributes.is_none() && self.pins.is_empty() {
            return Ok(());
        }
        let mut counts = self.counts()?;
        if let Some(attributes) = attributes {
            let background = (self.structure.linking_across() > 0).then_some(self.rules.background);
            let per_edge = match self.nats_per_edge {
                Some(nats) => nats,
                None => self.context.nats_per_edge(&Partition::of_main(&counts), background)?,
            };
            self.nats_per_edge = Some(per_edge);
            let before = self.informed.as_ref().unwrap_or(&counts);
            counts = attributes.added_to(&counts, before, per_edge, &self.rules.resting)?;
        }
        let pins = &self.pins;
        self.counts =
            self.context.backend.upload_counts(counts.node_count(), counts.k(), &|node, row| {
                row.extend(counts.row(node));
                promote(row, pins_of(pins, node));
            })?;
        self.informed = Some(counts);
        Ok(())
    }

    /// One fixed-point step for the priors (Minka's leave-one-out update), the background and the links.
    fn learn(&mut self, tally: &SweepTally) -> Result<()> {
        let background = (tally.background / tally.weight) as f32;
        self.rules.background = background.clamp(BACKGROUNDS[0], BACKGROUNDS[1]);
        for (side, prior) in self.rules.priors.iter_mut().enumerate() {
            let ratio = tally.prior_used[side] / tally.prior_expected[side].max(f64::MIN_POSITIVE);
            *prior = (*prior * ratio.clamp(0.5, 2.0) as f32).clamp(0.01, 100.0);
        }
        self.structure.relearn(self.context, &self.counts, self.rules.background)
    }

    /// The first sweep's fit does not count, and the third always improves on the second.
    fn is_settled(&self) -> bool {
        let [_, _, .., previous, last] = self.log_lifts[..] else { return false };
        last - previous < tuning::LEAST_GAIN * last.abs().max(1e-3)
    }

    fn log_lift(&self) -> f64 {
        self.log_lifts.last().copied().unwrap_or(0.0)
    }
}
