//! One tensor decomposition: stars, their subspace, whitening, the tensor's eigenvectors, and counts.
//!
//! The stages are those of Huang, Niranjan, Hakeem and Anandkumar, *Fast Online Tensor Method for
//! Overlapping Community Detection*. [`split`] has their moments as published, and [`pooled`] the default's.

mod embedded;
mod folksonomy;
mod graph;
mod iteration;
mod pooled;
mod rank_test;
mod solvers;
mod spectrum;
mod split;
mod stars;
mod subspace;
mod whitening;

pub(super) use embedded::scores_of_rows;
pub use rank_test::Purity;
pub use spectrum::Spectrum;
pub(crate) use subspace::Rank;

use crate::backend::{Backend, Blocks, ReadOff};
use crate::base::{Result, Stage};
use crate::data::RESOURCE;
use crate::method::{Context, Plan, components, tuning};

/// What a decomposition gives.
pub(super) struct Estimate<T> {
    pub values: T,
    pub k: usize,
    pub spectrum: Spectrum,
    pub purity: Option<Purity>,
}

/// A block for each type of node, with its estimated shares up to a factor for each node. A type that is
/// left to the refinement has none.
type Scores<B> = Vec<Option<<B as Blocks>::Block>>;

impl<T: Default> Estimate<T> {
    fn new(k: usize, spectrum: Spectrum) -> Self {
        Self { values: T::default(), k, spectrum, purity: None }
    }
}

/// The tensor's counts. There are none if it finds a single community.
pub(super) fn decompose<B: Backend>(
    context: &Context<B>,
    rank: Rank,
    plan: &Plan,
) -> Result<Estimate<Option<B::Counts>>> {
    context.observer.stage(Stage::Whiten);
    let mut visible =
        components::visible(&context.components, &context.weights, plan.k.unwrap_or(rank.most()));
    for &user in &context.outline.cap.capped {
        visible[user as usize] = false;
    }
    let Estimate { values, k, spectrum, purity } = match rank {
        Rank::Exactly(1) => Estimate::new(1, Spectrum::default()),
        _ if context.schema().has_triples() => folksonomy::scores(context, &visible, rank, plan)?,
        _ => graph::scores(context, &visible, rank, plan)?,
    };
    if k == 1 {
        let purity = context
            .outline
            .types
            .get(RESOURCE)
            .map(|resources| Purity::of_one_community(resources.len()));
        return Ok(Estimate { purity, ..Estimate::new(1, spectrum) });
    }
    Ok(Estimate { values: Some(read_off(context, &values, plan)?), k, spectrum, purity })
}

fn read_off<B: Backend>(
    context: &Context<B>,
    scores: &Scores<B>,
    plan: &Plan,
) -> Result<B::Counts> {
    let rule = match plan.refines() {
        true => ReadOff { floor: plan.floor, least_count: tuning::LEAST_READ_COUNT as f32 },
        // Users' and tags' small counts are needed to undo the connectivity, so the floor comes later.
        false if context.schema().has_triples() => ReadOff { floor: 0.0, least_count: 0.0 },
        false => ReadOff { floor: plan.floor, least_count: 0.0 },
    };
    context.backend.read_off(&context.network, scores, rule)
}
