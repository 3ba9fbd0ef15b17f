//! Refinement: sweeps that share each edge among the communities of its ends.
//!
//! It is collapsed variational inference of order zero, from either start. Between sweeps
//! the prior, the background and the links between communities move to where the other edges best
//! predict each edge.

mod shrink;
mod structure;

use serde::{Deserialize, Serialize};

pub(crate) use shrink::{Shrinkage, shares};
pub(crate) use structure::{Structure, stride};

use crate::backend::{Backend, SweepRules, SweepTally};

use crate::{Kind, Observer, Options, Result};

const MOST_SWEEPS: usize = 40;

/// The refinement stops at a sweep that improves the fit by less than this fraction.
const LEAST_GAIN: f64 = 5e-4;

/// Where the background and the priors start.
pub(crate) const FIRST_BACKGROUND: f32 = 0.07;
const FIRST_PRIOR: f32 = 0.5;

/// At 0 the background could never grow, and at 1 it would leave nothing to learn from.
const BACKGROUNDS: [f32; 2] = [1e-3, 0.9];

/// Two stray edges into a community vouch for each other, however well each leaves itself out.
/// Taking a little off every count lets such pairs fade, and keeps the counts sparse. Triples,
/// which need two ends to agree, stray less than pairs.
const DISCOUNTS: [f32; 2] = [0.1, 0.03];

/// The sweeps for which links within and links across compete, where both are plausible.
const TRIAL_SWEEPS: usize = 8;

/// Links across must predict the edges that they claim better by this fraction. They are the more
/// flexible model, and win by a little on most real graphs without giving better communities.
const ACROSS_MARGIN: f64 = 0.2;

/// What the refinement learned about the network as a whole.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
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

impl Learned {
    /// What a refinement starts from, where the `background` is roughly known.
    pub(crate) fn at_first(kind: Kind, background: f32) -> Self {
        Self {
            sweeps: 0,
            priors: vec![FIRST_PRIOR; kind.types().len()],
            background: background.clamp(BACKGROUNDS[0], BACKGROUNDS[1]),
            linking_across: 0,
            log_lift: 0.0,
        }
    }
}

/// Counts, and the structure that fits them.
pub(crate) struct Fitted<B: Backend> {
    pub counts: B::Counts,
    pub structure: Structure,
    pub learned: Option<Learned>,
}

/// Starts from what was `learned` before, if anything was.
pub(crate) fn refine<B: Backend>(
    backend: &B,
    network: &B::Network,
    Fitted { counts, structure, learned }: Fitted<B>,
    options: &Options,
    observer: &dyn Observer,
) -> Result<Fitted<B>> {
    let most = options.sweeps.unwrap_or(MOST_SWEEPS);
    let mut run = Run::new(backend, network, counts, structure, learned.as_ref())?;
    if run.structure.linking_across() > 0 && learned.is_none() {
        let mut within = Run::new(
            backend,
            network,
            backend.copy_counts(&run.counts)?,
            Structure::within(run.structure.k()),
            None,
        )?;
        for contender in [&mut run, &mut within] {
            contender.settle(TRIAL_SWEEPS.min(most), &|done| observer.step(done, most))?;
        }
        let (across_lift, claimed) = (run.log_lift(), run.structure.weight_across());
        if across_lift - within.log_lift() <= ACROSS_MARGIN * claimed * across_lift.abs() {
            run = within;
        }
    }
    run.settle(most, &|done| observer.step(done, most))?;
    let learned = Learned {
        sweeps: run.log_lifts.len(),
        log_lift: run.log_lift(),
        linking_across: run.structure.linking_across(),
        priors: run.rules.priors,
        background: run.rules.background,
    };
    Ok(Fitted { counts: run.counts, structure: run.structure, learned: Some(learned) })
}

/// A refinement under way.
struct Run<'a, B: Backend> {
    backend: &'a B,
    network: &'a B::Network,
    counts: B::Counts,
    memory: B::EdgeMemory,
    structure: Structure,
    rules: SweepRules,
    /// The fit after each sweep.
    log_lifts: Vec<f64>,
}

impl<'a, B: Backend> Run<'a, B> {
    fn new(
        backend: &'a B,
        network: &'a B::Network,
        counts: B::Counts,
        structure: Structure,
        learned: Option<&Learned>,
    ) -> Result<Self> {
        let rules = first_rules(backend.outline(network).kind, learned);
        Ok(Self {
            backend,
            network,
            counts,
            memory: backend.edge_memory(network)?,
            structure,
            rules,
            log_lifts: Vec::new(),
        })
    }

    /// Sweeps until the fit stops rising, or until there have been `most` sweeps in all.
    fn settle(&mut self, most: usize, report: &dyn Fn(usize)) -> Result<()> {
        let (backend, network) = (self.backend, self.network);
        while self.log_lifts.len() < most && !self.is_settled() {
            self.rules.sizes = sizes(backend, &self.counts)?;
            self.rules.links = self.structure.links(backend.outline(network).kind);
            let tally = backend.sweep(network, &mut self.counts, &mut self.memory, &self.rules)?;
            // In the first sweep no edge could leave itself out, so its tally flatters the fit.
            if !self.log_lifts.is_empty() {
                learn(&mut self.rules, &tally);

                self.structure.relearn(backend, network, &self.counts, self.rules.background)?;
            }
            self.log_lifts.push(tally.log_lift / tally.weight);
            report(self.log_lifts.len());
        }
        Ok(())
    }

    /// The first sweep's fit does not count, and the third always improves on the second.
    fn is_settled(&self) -> bool {
        let [_, _, .., previous, last] = self.log_lifts[..] else { return false };
        last - previous < LEAST_GAIN * last.abs().max(1e-3)
    }

    fn log_lift(&self) -> f64 {
        self.log_lifts.last().copied().unwrap_or(0.0)
    }
}

/// The rules, without the sizes and the links.
pub(crate) fn first_rules(kind: Kind, learned: Option<&Learned>) -> SweepRules {
    SweepRules {
        priors: learned
            .map_or(vec![FIRST_PRIOR; kind.types().len()], |learned| learned.priors.clone()),
        background: learned.map_or(FIRST_BACKGROUND, |learned| learned.background),
        sizes: Vec::new(),
        discount: DISCOUNTS[kind.ends() - 2],
        links: None,
    }
}

/// Each community's fraction of all counts.
fn sizes<B: Backend>(backend: &B, counts: &B::Counts) -> Result<Vec<f32>> {
    Ok(fractions(&backend.totals(counts)?))
}

pub(crate) fn fractions(totals: &[f64]) -> Vec<f32> {
    let sum = totals.iter().sum::<f64>().max(f64::MIN_POSITIVE);
    totals.iter().map(|total| (total / sum).max(1e-9) as f32).collect()
}

/// One fixed-point step for the priors (Minka's leave-one-out update) and for the background.
fn learn(rules: &mut SweepRules, tally: &SweepTally) {
    rules.background =
        ((tally.background / tally.weight) as f32).clamp(BACKGROUNDS[0], BACKGROUNDS[1]);
    for (side, prior) in rules.priors.iter_mut().enumerate() {
        let ratio = tally.prior_used[side] / tally.prior_expected[side].max(f64::MIN_POSITIVE);
        *prior = (*prior * ratio.clamp(0.5, 2.0) as f32).clamp(0.01, 100.0);
    }
}
