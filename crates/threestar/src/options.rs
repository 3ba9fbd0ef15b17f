//! The options of a fit.

use serde::{Deserialize, Serialize};

use crate::error::require;
use crate::{Kind, MEMBER_THRESHOLD, Result};

/// Where the refinement starts.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Start {
    /// From a decomposition of the stars' third moment.
    Tensor,
    /// From a level of the partitions that local moves find.
    Moves,
}

/// How the moments are taken.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Method {
    /// Pooled, degree-corrected moments, then refinement.
    #[default]
    Default,
    /// As published: by Huang, Niranjan, Hakeem and Anandkumar for graphs, and by Anandkumar and Sedghi for folksonomies.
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

/// What to fit, and how.
///
/// ```
/// use threestar::{Method, Options};
///
/// let published = Options { method: Method::Paper, alpha0: Some(1.0), ..Options::new(10) };
/// assert!(!published.refines());
/// ```
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Options {
    /// The number of communities; by default it is chosen from the data.
    pub k: Option<usize>,
    /// Where the refinement starts; by default the network decides. An option of the tensor implies [`Start::Tensor`].
    pub start: Option<Start>,
    /// How the moments are taken.
    pub method: Method,
    /// The tensor solver; by default `Joint`. [`Method::Paper`] has `Stgd` for graphs and `Power` for folksonomies.
    pub solver: Option<Solver>,
    /// The Dirichlet concentration of the shares, if known. It brings in the exact shifts.
    pub alpha0: Option<f64>,
    /// Whether to refine the start; by default yes, except for [`Method::Paper`].
    pub refine: Option<bool>,
    /// The least share that makes a node a member. It always is one of its main community. By default it is one
    /// of each community to which it has a real tie; [`Method::Paper`] has [`MEMBER_THRESHOLD`].
    pub threshold: Option<f64>,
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
    /// [`Method::Paper`] on a folksonomy: a pure resource's first singular value is above this.
    pub tau1: Option<f64>,
    /// And its second is below this. Both are chosen from the data if not given.
    pub tau2: Option<f64>,
    /// A folksonomy's rates within and across communities, if known.
    pub connectivity: Option<[f64; 2]>,
    /// The fraction of the edges to keep out of a second fit, for the model's [`Holdout`](crate::Holdout).
    pub holdout: Option<f64>,
    /// The seed of all that is random.
    pub seed: u64,
    /// The most bytes that the fit may need; by default, what the system has to give.
    #[serde(skip)]
    pub max_memory: Option<u64>,
}

impl Options {
    /// The default options for `k` communities.
    pub fn new(k: usize) -> Self {
        Self { k: Some(k), ..Self::default() }
    }

    /// The solver that will run on this kind of network.
    pub fn solver(&self, kind: Kind) -> Solver {
        self.solver.unwrap_or(match self.method {
            Method::Default => Solver::Joint,
            Method::Paper if kind == Kind::Folksonomy => Solver::Power,
            Method::Paper => Solver::Stgd,
        })
    }

    /// Whether the refinement will run.
    pub fn refines(&self) -> bool {
        self.refine.unwrap_or(self.method == Method::Default)
    }

    /// The start that was asked for, or that the other options imply.
    pub fn forced_start(&self) -> Option<Start> {
        let is_implied = self.tensor_option().is_some() || !self.refines();
        self.start.or(is_implied.then_some(Start::Tensor))
    }

    /// The least share that makes a member, unless its ties decide.
    pub fn member_threshold(&self) -> Option<f64> {
        self.threshold.or((self.method == Method::Paper).then_some(MEMBER_THRESHOLD))
    }

    /// The name of an option that is set and that only the tensor has.
    fn tensor_option(&self) -> Option<&'static str> {
        let options = [
            ("the paper method", self.method == Method::Paper),
            ("solver", self.solver.is_some()),
            ("alpha0", self.alpha0.is_some()),
            ("floor", self.floor.is_some()),
            ("iterations", self.iterations.is_some()),
        ];
        options.into_iter().find(|option| option.1).map(|option| option.0)
    }

    /// Refuses values that are out of range.
    pub fn check(&self) -> Result<()> {
        let within =
            |value: Option<f64>, most: f64| value.is_none_or(|x| (0.0..=most).contains(&x));

        require(self.k != Some(0), "k must be at least 1")?;
        if let Some(option) = self.tensor_option().filter(|_| self.start == Some(Start::Moves)) {
            require(false, &format!("{option} applies only to the start from the tensor"))?;
        }
        require(within(self.alpha0, 1e6), "alpha0 must be from 0 to 1000000")?;
        require(within(self.threshold, 1.0), "threshold must be from 0 to 1")?;
        require(within(self.floor, 1.0), "floor must be from 0 to 1")?;
        require(
            within(self.holdout, 0.5) && self.holdout != Some(0.0),
            "holdout must be above 0 and at most 0.5",
        )?;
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
        require(
            within(self.tau1, f64::MAX) && within(self.tau2, f64::MAX),
            "tau1 and tau2 must be 0 or more",
        )?;
        let rates = self.connectivity.is_none_or(|[p, q]| p.is_finite() && p > q && q >= 0.0);
        require(rates, "connectivity must be two rates P,Q with P above Q, and Q 0 or more")
    }

    /// Also refuses options that cannot apply to this kind of network, or together.
    pub fn check_for(&self, kind: Kind) -> Result<()> {
        self.check()?;
        let (solver, is_folksonomy) = (self.solver(kind), kind == Kind::Folksonomy);
        let no_taus = self.tau1.is_none() && self.tau2.is_none();
        require(
            no_taus || (is_folksonomy && self.method == Method::Paper),
            "tau1 and tau2 apply only to the paper method on a folksonomy",
        )?;
        require(
            self.connectivity.is_none() || is_folksonomy,
            "connectivity applies only to a folksonomy",
        )?;
        require(
            self.alpha0.is_none() || !is_folksonomy,
            "alpha0 does not apply to a folksonomy, whose shares need not be Dirichlet",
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
