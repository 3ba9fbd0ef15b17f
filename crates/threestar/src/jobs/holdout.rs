//! How well a fit predicts edges that it has not seen.

use std::sync::Arc;

use super::{Predictor, fit_on};
use crate::backend::Backend;
use crate::base::{Error, Key, Observer, Quiet, Result, Stage};
use crate::data::Network;
use crate::method::Options;
use crate::model::Holdout;

/// More edges would not make the figures more exact to any purpose.
const MOST_SCORED: usize = 20_000;

/// Fits `network` without this `fraction` of its edges, or of its posts, and scores those.
pub(super) fn hold_out<B: Backend>(
    backend: &B,
    network: &Network,
    fraction: f64,
    options: &Options,
    observer: &dyn Observer,
) -> Result<Holdout> {
    observer.stage(Stage::Holdout);
    let key = Key::new(options.seed, "holdout");
    let (kept, mut out) =
        network.partition(|ends| key.child(ends[0]).uniform(ends[ends.len() - 1]) >= fraction);
    let edges = out.len();
    out.retain(|ends| ends.iter().all(|&end| kept.degree(end) > 0));
    out.sort_by_cached_key(|ends| ends.iter().fold(key, |key, &end| key.child(end)).bits(0));
    out.truncate(MOST_SCORED);
    // An undirected edge's lower end comes first, and either should be as likely to be replaced.
    for ends in out.iter_mut().step_by(2).filter(|_| network.schema().is_undirected()) {
        ends.reverse();
    }
    let decoy = |(ends, other): (&Vec<usize>, &Vec<usize>)| {
        let mut ends = ends.clone();
        ends[1] = other[1];
        (ends[0] != ends[1] && !network.has_edge(&ends)).then_some(ends)
    };
    let decoys: Vec<_> = out.iter().zip(out.iter().cycle().skip(1)).filter_map(decoy).collect();
    if decoys.is_empty() {
        return Err(Error::InvalidInput(
            "the network is too small or too full to hold out edges and score them".into(),
        ));
    }

    let model =
        fit_on(backend, &kept, &Options { holdout: None, ..options.clone() }, &Quiet(observer))?;
    let predictor = Predictor::new(Arc::new(model), Arc::new(kept))?;
    let lift = |ends: &Vec<usize>| predictor.lift(ends);
    Ok(Holdout {
        edges,
        auc: auc(out.iter().map(lift).collect(), decoys.iter().map(lift).collect()),
        auc_blended: auc(predictor.score(&out, observer)?, predictor.score(&decoys, observer)?),
    })
}

/// The chance that one of `real` is above one of `decoys`, with ties counting half.
fn auc(real: Vec<f64>, mut decoys: Vec<f64>) -> f64 {
    decoys.sort_unstable_by(f64::total_cmp);
    let twice_beaten = |score: &f64| {
        decoys.partition_point(|decoy| decoy < score)
            + decoys.partition_point(|decoy| decoy <= score)
    };
    real.iter().map(twice_beaten).sum::<usize>() as f64 / (2 * real.len() * decoys.len()) as f64
}
