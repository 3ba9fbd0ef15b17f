//! The options of a fit.

use serde::{Deserialize, Serialize};

use crate::Result;
use crate::error::require;

/// The largest k: the sweep names communities in 16 bits.
pub const MOST_COMMUNITIES: usize = u16::MAX as usize;

/// How the moments are taken.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Method {
    /// Pooled, degree-corrected moments, then refinement.
    #[default]
    Default,
    /// The four-way split of Huang, Niranjan, Hakeem and Anandkumar (arXiv 1309.0787).
    Paper,
}

/// How the tensor's eigenvectors are found.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Solver {
    /// All vectors at once, kept orthogonal.
    Joint,
    /// One vector at a time, by the power method with adaptive deflation.
    Power,
    /// Stochastic tensor gradient descent.
    Stgd,
}

/// What to fit, and how. Only `k` has to be given.
///
/// ```
/// use threestar::{Method, Options};
///
/// let published = Options { method: Method::Paper, alpha0: Some(1.0), ..Options::new(10) };
/// assert!(!published.refines());
/// ```
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Options {
    /// The number of communities.
    pub k: usize,
    /// How the moments are taken.
    pub method: Method,
    /// The tensor solver; by default `Joint`, or `Stgd` for [`Method::Paper`].
    pub solver: Option<Solver>,
    /// The Dirichlet concentration of the shares, if known. It brings in the exact shifts.
    pub alpha0: Option<f64>,
    /// Whether to refine the tensor's answer; by default yes, except for [`Method::Paper`].
    pub refine: Option<bool>,
    /// The least share that makes a node a member. It always is one of its main community.
    pub threshold: f64,
    /// The tensor's shares below this fraction of a node's largest are set to zero.
    pub floor: Option<f64>,
    /// The most sweeps of the refinement.
    pub sweeps: Option<usize>,
    /// The most iterations (`Joint`), iterations per start (`Power`) or steps (`Stgd`).
    pub iterations: Option<usize>,
    /// `Power`: the number of stars to start from, for each vector.
    pub starts: Option<usize>,
    /// `Power`: a found component is deflated where its value times its cosine exceeds this.
    pub xi: Option<f64>,
    /// `Stgd`: the step, as a fraction of the largest that the tensor's scale allows.
    pub step: Option<f64>,
    /// The seed of all that is random.
    pub seed: u64,
}

impl Options {
    /// The default options for `k` communities.
    pub fn new(k: usize) -> Self {
        Self {
            k,
            method: Method::Default,
            solver: None,
            alpha0: None,
            refine: None,
            threshold: crate::MEMBER_THRESHOLD,
            floor: None,
            sweeps: None,
            iterations: None,
            starts: None,
            xi: None,
            step: None,
            seed: 0,
        }
    }

    /// The solver that will run.
    pub fn solver(&self) -> Solver {
        self.solver.unwrap_or(match self.method {
            Method::Default => Solver::Joint,
            Method::Paper => Solver::Stgd,
        })
    }

    /// Whether the refinement will run.
    pub fn refines(&self) -> bool {
        self.refine.unwrap_or(self.method == Method::Default)
    }

    /// Refuses values that are out of range, and options that cannot apply.
    pub fn check(&self) -> Result<()> {
        let within =
            |value: Option<f64>, most: f64| value.is_none_or(|x| (0.0..=most).contains(&x));
        let solver = self.solver();
        require((1..=MOST_COMMUNITIES).contains(&self.k), "k must be from 1 to 65535")?;
        require(within(self.alpha0, 1e6), "alpha0 must be from 0 to 1000000")?;
        require(within(Some(self.threshold), 1.0), "threshold must be from 0 to 1")?;
        require(within(self.floor, 1.0), "floor must be from 0 to 1")?;
        require(within(self.xi, f64::MAX), "xi must be 0 or more")?;
        require(
            within(self.step, 1.0) && self.step != Some(0.0),
            "step must be above 0 and at most 1",
        )?;
        require(self.sweeps != Some(0), "sweeps must be at least 1")?;
        require(self.iterations != Some(0), "iterations must be at least 1")?;
        require(
            self.starts.is_none_or(|n| (1..=10_000).contains(&n)),
            "starts must be from 1 to 10000",
        )?;
        require(self.sweeps.is_none() || self.refines(), "sweeps applies only to a refined fit")?;
        require(
            self.starts.is_none() || solver == Solver::Power,
            "starts applies only to the power solver",
        )?;
        require(
            self.xi.is_none() || solver == Solver::Power,
            "xi applies only to the power solver",
        )?;
        require(
            self.step.is_none() || solver == Solver::Stgd,
            "step applies only to the stgd solver",
        )
    }
}
