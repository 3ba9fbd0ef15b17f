//! The method: two starts, one refinement, and from its counts to communities.

mod communities;
pub(crate) mod components;
mod connectedness;
mod context;
mod distinct;
mod hierarchy;
mod levels;
mod members;
mod options;
mod plan;
mod refine;
mod spectral;
mod start;
mod tensor;
pub(crate) mod tuning;
pub(crate) mod weights;

pub(crate) use communities::{Communities, UNDECIDED, connected_memberships};
pub(crate) use context::Context;
pub(crate) use distinct::distinct;
pub use hierarchy::{Branch, Hierarchy, Step};
pub(crate) use hierarchy::{Forest, Merger};
pub(crate) use levels::carried;
pub use levels::{Agreement, Level, Levels, Offer, UNANIMOUS};
pub(crate) use members::{lead, least_shares};
pub use options::{Method, Options, Solver, Start};
pub(crate) use plan::{Plan, SolverPlan};
pub use refine::Learned;
pub(crate) use refine::{Mixing, Refined, Refinement, ShareRule, Structure};
pub(crate) use spectral::Rank;
pub use spectral::{Purity, Spectrum};
pub(crate) use start::{Provenance, choose_start};
