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
//! them. [`backend`] is the seam behind which all heavy work happens.

pub mod backend;
mod decompose;
mod error;
mod findings;
mod fit;
mod flat;
mod folksonomy;
pub mod generate;
mod graph;
mod hierarchy;
mod islands;
mod jobs;
pub mod measure;
mod memory;
mod method;
mod model;
mod network;
mod observer;
mod options;
mod pairs;
mod predict;
mod random;
mod refine;
mod shares;
mod small;
mod stars;
mod threads;
mod whiten;

pub use error::{Error, Result};
use findings::Findings;
pub use fit::{fit, fit_on};
pub use folksonomy::Purity;
pub use hierarchy::{Branch, Hierarchy, Step};
pub use memory::{memory_available, memory_needed};
pub use method::levels::{Agreement, Level, Partition, UNANIMOUS, UNPLACED};
pub use model::{
    Assignment, Community, Directory, Levels, Membership, Model, ModelParts, Offer, Rate, views,
};
pub use network::{
    Adjacency, Cleaning, Edge, Hub, IdColumn, IdTable, Ids, Kind, MOST_NODES, Network,
    NetworkBuilder, NodeCode, Spread, Survey, Tidying, TypeSurvey, WeightScale, fold_tag,
};
pub use observer::{Observer, Stage, StageTimes};
pub use options::{Method, Options, Solver, Start};
pub use predict::{Holdout, Post, Predictor, Scored};
pub use refine::Learned;
pub use shares::{MEMBER_THRESHOLD, Shares};
pub use threads::{thread_pool, with_threads};
pub use whiten::Spectrum;
