//! The options of a fit.

use serde::{Deserialize, Serialize};

use crate::base::{Error, Result, Setting, require_option};
use crate::data::{Kind, MEMBER_THRESHOLD};
use crate::message;

/// Where the refinement starts.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Start {
    /// From a decomposition of the stars' third moment.
    Tensor,
    /// From a level of the partitions that local moves find.
    Moves,
}

/// How the moments are taken.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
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
#[non_exhaustive]
pub enum Solver {
    /// All vectors at once, kept orthogonal.
    Joint,
    /// One vector at a time, by the power method with adaptive deflation.
    Power,
    /// Stochastic tensor gradient descent.
    Stgd,
}

/// What to fit, and how. More options may come, so leave the rest to [`new`](Self::new) or to `default`.
///
/// ```
/// use threestar::{Method, Options};
///
/// let published = Options { method: Method::Paper, alpha0: Some(1.0), ..Options::new(10) };
/// assert!(!published.refines());
/// ```
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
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
    /// of each community to which it has a real tie; [`Method::Paper`] has [`MEMBER_THRESHOLD`](crate::MEMBER_THRESHOLD).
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
    /// The least members of a community. Nodes of a connected component that is too small get none, unless `k` is set.
    pub min_size: Option<usize>,
    /// The most members of a community.
    pub max_size: Option<usize>,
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
            Method::Paper if kind.schema().has_triples() => Solver::Power,
            Method::Paper => Solver::Stgd,
        })
    }

    /// Whether the refinement will run.
    pub fn refines(&self) -> bool {
        self.refine.unwrap_or(self.method == Method::Default)
    }

    /// The least share that makes a member, unless its ties decide.
    pub fn member_threshold(&self) -> Option<f64> {
        self.threshold.or((self.method == Method::Paper).then_some(MEMBER_THRESHOLD))
    }

    /// These options for a job on a fitted model. A holdout and bounds on the sizes apply only to a fit.
    pub(crate) fn after_fit(&self) -> Self {
        Self { holdout: None, min_size: None, max_size: None, ..self.clone() }
    }

    /// An option that is set and that only the tensor has.
    pub(super) fn tensor_option(&self) -> Option<Setting> {
        let options = [
            (Setting::new("method", "paper"), self.method == Method::Paper),
            (Setting::named("solver"), self.solver.is_some()),
            (Setting::named("alpha0"), self.alpha0.is_some()),
            (Setting::named("floor"), self.floor.is_some()),
            (Setting::named("iterations"), self.iterations.is_some()),
        ];
        options.into_iter().find_map(|(option, is_set)| is_set.then_some(option))
    }

    /// Checks what can be checked before the network is known. A fit does so too.
    ///
    /// # Errors
    /// [`Error::InvalidOption`], if a value is out of range or two options conflict.
    pub fn check(&self) -> Result<()> {
        if let Some(option) = self.tensor_option().filter(|_| self.start == Some(Start::Moves)) {
            let rule = message![option, " applies only to the start from the tensor"];
            return Err(Error::InvalidOption(rule));
        }
        let within =
            |value: Option<f64>, most: f64| value.is_none_or(|x| (0.0..=most).contains(&x));
        let positive = |value: Option<f64>, most: f64| within(value, most) && value != Some(0.0);
        let starts = self.starts.is_none_or(|starts| (1..=10_000).contains(&starts));
        let rates = self.connectivity.is_none_or(|[p, q]| p.is_finite() && p > q && q >= 0.0);
        let rules = [
            ("k", self.k != Some(0), "must be at least 1"),
            ("min_size", self.min_size != Some(0), "must be at least 1"),
            ("max_size", self.max_size.is_none_or(|most| most >= 2), "must be at least 2"),
            (
                "min_size",
                self.min_size.zip(self.max_size).is_none_or(|(least, most)| least <= most),
                "must not be above the most members",
            ),
            ("alpha0", within(self.alpha0, 1e6), "must be from 0 to 1000000"),
            ("threshold", within(self.threshold, 1.0), "must be from 0 to 1"),
            ("floor", within(self.floor, 1.0), "must be from 0 to 1"),
            ("holdout", positive(self.holdout, 0.5), "must be above 0 and at most 0.5"),
            ("xi", within(self.xi, f64::MAX), "must be 0 or more"),
            ("step", positive(self.step, 1.0), "must be above 0 and at most 1"),
            ("sweeps", self.sweeps != Some(0), "must be at least 1"),
            ("iterations", self.iterations != Some(0), "must be at least 1"),
            ("starts", starts, "must be from 1 to 10000"),
            ("tau1", within(self.tau1, f64::MAX), "must be 0 or more"),
            ("tau2", within(self.tau2, f64::MAX), "must be 0 or more"),
            ("connectivity", rates, "must be two rates P,Q with P above Q, and Q 0 or more"),
        ];
        rules.into_iter().try_for_each(|(name, holds, rule)| require_option(holds, name, rule))
    }
}
