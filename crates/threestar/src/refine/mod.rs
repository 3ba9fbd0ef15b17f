//! Refinement: sweeps that share each edge among the communities of its ends.
//!
//! It is collapsed variational inference of order zero, from the tensor's answer. Between sweeps
//! the prior, the background and the links between communities move to where the other edges best
//! predict each edge.

mod structure;

use serde::{Deserialize, Serialize};

pub(crate) use structure::{Structure, margins};

use crate::backend::{Backend, SweepRules, SweepTally};
use crate::shares::normalise;
use crate::{Observer, Options, Result, Shares};

const MOST_SWEEPS: usize = 40;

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

pub(crate) fn refine<B: Backend>(
    backend: &B,
    network: &B::Network,
    counts: &mut B::Counts,
    structure: &mut Structure,
    options: &Options,
    observer: &dyn Observer,
) -> Result<Learned> {
    let outline = backend.outline(network);
    let mut memory = backend.edge_memory(network)?;
    let mut rules = SweepRules {
        priors: vec![crate::tune("A0", 0.5) as f32; outline.types.len()],
        background: crate::tune("EPS", 0.05) as f32,
        sizes: Vec::new(),
        discount: crate::tune("DISC", 0.1) as f32,
        links: None,
    };
    let most = options.sweeps.unwrap_or(MOST_SWEEPS);
    let (mut sweeps, mut log_lift) = (0, 0.0);
    while sweeps < most {
        rules.sizes = sizes(backend, counts)?;
        rules.links = structure.links(outline.kind);
        let tally = backend.sweep(network, counts, &mut memory, &rules)?;
        sweeps += 1;
        observer.step(sweeps, most);
        let previous = std::mem::replace(&mut log_lift, tally.log_lift / tally.weight);
        if crate::tune("V", 0.0) > 0.0 {
            eprintln!(
                "sweep {sweeps} ll {log_lift:.5} a {:?} eps {} across {}",
                rules.priors,
                rules.background,
                structure.linking_across()
            );
        }
        // In the first sweep no edge could leave itself out, so its tally flatters the fit.
        if sweeps > 1 {
            learn(&mut rules, &tally);
            structure.relearn(backend, network, counts, rules.background)?;
        }
        if sweeps > 3 && (log_lift - previous).abs() <= crate::tune("RTOL", 1e-3) * log_lift.abs() {
            break;
        }
    }
    let SweepRules { priors, background, .. } = rules;
    Ok(Learned { sweeps, priors, background, linking_across: structure.linking_across(), log_lift })
}

/// Each community's fraction of all counts.
fn sizes<B: Backend>(backend: &B, counts: &B::Counts) -> Result<Vec<f32>> {
    let totals = backend.totals(counts)?;
    let sum = totals.iter().sum::<f64>().max(f64::MIN_POSITIVE);
    Ok(totals.iter().map(|total| (total / sum).max(1e-9) as f32).collect())
}

/// One fixed-point step for the priors (Minka's leave-one-out update) and for the background.
fn learn(rules: &mut SweepRules, tally: &SweepTally) {
    rules.background = (tally.background / tally.weight).clamp(1e-3, 0.9) as f32;
    for (side, prior) in rules.priors.iter_mut().enumerate() {
        let ratio = tally.prior_used[side] / tally.prior_expected[side].max(f64::MIN_POSITIVE);
        *prior = (*prior * ratio.clamp(0.5, 2.0) as f32).clamp(0.01, 100.0);
    }
}

/// From counts to shares. One or two edges into a community are as often noise as membership, so a
/// count n stands for n³ / (n² + 3): large counts keep their ratios, and ties stay ties.
pub(crate) fn shares(counts: &Shares, refined: bool) -> Shares {
    /// Smaller shares are not worth a row.
    const LEAST_SHARE: f32 = 0.005;
    let tau = crate::tune("SHRINK", 3.0) as f32;
    Shares::from_rows(counts.node_count(), counts.k(), |node, row| {
        let counts = counts.row(node);
        let evidence = |count: f32| {
            if refined { (count / counts[0].1).powi(3) / (count * count + tau) } else { count }
        };
        row.extend(counts.iter().map(|&(community, count)| (community, evidence(count))));
        normalise(row, LEAST_SHARE);
    })
}
