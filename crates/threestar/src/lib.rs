//! Overlapping communities in graphs and in tagging data, by tensor methods.
//!
//! Collect edges in a [`NetworkBuilder`], [`fit`] the [`Network`], and read each node's shares
//! from the [`Model`]. This crate touches no files and prints nothing; `threestar-io` reads edge
//! lists and writes result folders.
//!
//! ```
//! use threestar::{Kind, NetworkBuilder, Options, fit};
//!
//! // Two clubs in which everybody knows everybody. Eve is in both.
//! let mut builder = NetworkBuilder::new(Kind::Graph);
//! for club in [["Ada", "Bo", "Cy", "Di", "Eve"], ["Eve", "Flo", "Gus", "Hal", "Ivy"]] {
//!     for (index, one) in club.iter().enumerate() {
//!         for other in &club[..index] {
//!             builder.add_edge(one, other, 1.0)?;
//!         }
//!     }
//! }
//! let model = fit(&builder.build()?, &Options::new(2), &())?;
//!
//! let communities_of = |id| model.memberships(model.find("node", id).unwrap()).filter(|m| m.member).count();
//! assert_eq!((communities_of("Ada"), communities_of("Eve")), (1, 2));
//! # Ok::<(), threestar::Error>(())
//! ```
//!
//! [`generate`] makes networks with known communities, and [`measure`] scores a result against
//! them. [`backend`] is the seam behind which all heavy work happens, and [`stored`] has the parts
//! of a model for those who save it.

// Each layer uses only those before it, which `tests/it/layers.rs` checks.
mod base;

mod data;

pub mod backend;

mod method;

mod model;

pub mod generate;
pub mod measure;

mod jobs;

pub use base::{
    Error, Message, Observer, Result, Setting, Stage, StageTimes, memory_available, thread_pool,
    with_threads,
};
pub use data::{
    AttributeTable, Attributes, Cleaning, Edge, IdColumn, IdTable, Ids, Kind, MEMBER_THRESHOLD,
    MOST_NODES, Negative, Network, NetworkBuilder, NodeCode, Roster, Schema, Seeds, Shares,
    SparseRows, Tidying, Value, fold_tag,
};
pub use jobs::{
    Assignment, Hub, Post, Predictor, Scored, Spread, Survey, TypeSurvey, fit, fit_on,
    memory_needed, selftest,
};
pub use method::{
    Branch, Learned, Method, Offer, Options, Purity, Solver, SourceWeight, Spectrum, Start,
};
pub use model::{
    Community, Directory, Enrichment, FALSE_DISCOVERY_RATE, Holdout, Link, Links, Membership,
    Model, Rate, Reason, Trait, views,
};

/// The parts of a model and of a network, as they are saved. They change with the model's format.
pub mod stored {
    pub use crate::data::{Adjacency, Partition, UNPLACED, WeightScale};
    pub use crate::method::{Agreement, Hierarchy, Level, Levels, Step, UNANIMOUS};
    pub use crate::model::ModelParts;
}
