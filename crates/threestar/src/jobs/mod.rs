//! What users ask for: a fit, and work on a fitted model.

mod assign;
mod cut;
mod fit;
mod holdout;
mod memory;
mod predict;
mod resume;
mod selftest;
mod split;
mod survey;
mod update;

pub use assign::Assignment;
pub use fit::{fit, fit_on};
pub use memory::memory_needed;
pub use predict::{Post, Predictor, Scored};
pub use selftest::selftest;
pub use survey::{Hub, Spread, Survey, TypeSurvey};
