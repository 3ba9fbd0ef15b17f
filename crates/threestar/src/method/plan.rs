//! Options that have been checked, with their defaults filled in.

use super::{Bounds, Method, Options, Solver, Start};
use crate::base::{Result, require_option};
use crate::data::Kind;
use crate::method::tuning;

/// What a fit will do. The method reads only this, so it never sees options that conflict.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Plan {
    pub k: Option<usize>,
    /// The start that was asked for, or that other options imply.
    pub start: Option<Start>,
    pub method: Method,
    pub solver: SolverPlan,
    pub alpha0: Option<f64>,
    pub floor: f32,
    /// The most sweeps, unless the start decides. It is 0 if there is no refinement.
    pub sweeps: Option<usize>,
    /// The least share that makes a member, unless its ties decide.
    pub threshold: Option<f64>,
    pub tau1: Option<f64>,
    pub tau2: Option<f64>,
    pub connectivity: Option<[f64; 2]>,
    pub bounds: Option<Bounds>,
    pub seed: u64,
}

/// A tensor solver with its settings.
#[derive(Debug, Clone, Copy)]
pub(crate) enum SolverPlan {
    Joint { iterations: usize },
    Power { iterations: usize, starts: usize, xi: Option<f64> },
    Stgd { steps: usize, step: f64 },
}

impl Plan {
    /// Fails on options that are out of range, or that cannot apply together or to this `kind` of network.
    pub fn new(options: &Options, kind: Kind) -> Result<Self> {
        options.check()?;
        let Options { method, alpha0, iterations, starts, xi, step, tau1, tau2, .. } = *options;
        let solver = options.solver(kind);
        let has_triples = kind.schema().has_triples();
        let has_rank_test = has_triples && method == Method::Paper;
        let scopes = [
            ("tau1", tau1.is_some(), has_rank_test, "the paper method on a folksonomy"),
            ("tau2", tau2.is_some(), has_rank_test, "the paper method on a folksonomy"),
            ("connectivity", options.connectivity.is_some(), has_triples, "a folksonomy"),
            (
                "alpha0",
                alpha0.is_some(),
                !has_triples,
                "a graph: a folksonomy's shares need not be Dirichlet",
            ),
            ("sweeps", options.sweeps.is_some(), options.refines(), "a refined fit"),
            ("starts", starts.is_some(), solver == Solver::Power, "the power solver"),
            ("xi", xi.is_some(), solver == Solver::Power, "the power solver"),
            ("step", step.is_some(), solver == Solver::Stgd, "the stgd solver"),
        ];
        for (name, is_set, applies, scope) in scopes {
            require_option(!is_set || applies, name, &format!("applies only to {scope}"))?;
        }

        let solver = match solver {
            Solver::Joint => SolverPlan::Joint { iterations: iterations.unwrap_or(100) },
            Solver::Power => SolverPlan::Power {
                iterations: iterations.unwrap_or(20),
                starts: starts.unwrap_or(16),
                xi,
            },
            Solver::Stgd => {
                SolverPlan::Stgd { steps: iterations.unwrap_or(600), step: step.unwrap_or(0.5) }
            }
        };
        let implies_tensor = options.tensor_option().is_some() || !options.refines();
        let floor = tuning::FLOOR * if options.refines() || has_triples { 1.0 } else { 2.0 };
        Ok(Self {
            k: options.k,
            start: options.start.or(implies_tensor.then_some(Start::Tensor)),
            method,
            solver,
            alpha0,
            floor: options.floor.unwrap_or(floor) as f32,
            sweeps: if options.refines() { options.sweeps } else { Some(0) },
            threshold: options.member_threshold(),
            tau1,
            tau2,
            connectivity: options.connectivity,
            bounds: options.min_size.or(options.max_size).map(|_| Bounds {
                least: options.min_size.unwrap_or(1),
                most: options.max_size.unwrap_or(usize::MAX),
            }),
            seed: options.seed,
        })
    }

    /// The plan with no option but this one's seed.
    pub fn defaults(&self, kind: Kind) -> Result<Self> {
        Self::new(&Options { seed: self.seed, ..Options::default() }, kind)
    }

    pub fn refines(&self) -> bool {
        self.sweeps != Some(0)
    }
}
