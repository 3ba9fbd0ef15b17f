//! The tensor's estimate of a graph's shares.

use faer::Mat;

use crate::backend::Backend;
use crate::fit::{Scores, read_off_rule};
use crate::small::best_pairing;
use crate::stars::Stars;
use crate::whiten::{self, Pooled};
use crate::{Kind, Method, Observer, Options, Result, Stage, refine};

/// Stars, whitening, the tensor's eigenvectors, and the shares that they give.
pub(crate) fn scores<B: Backend>(
    backend: &B,
    network: &B::Network,
    visible: &[bool],
    options: &Options,
    observer: &dyn Observer,
) -> Result<Scores<B>> {
    let scores = |side: usize| {
        observer.stage(Stage::Whiten);
        let stars = Stars::new(backend, network, side, options.method)?;
        let whitened = match options.method {
            Method::Default => {
                Pooled::new(backend, &stars, visible, options, observer)?.whiten(options)
            }
            Method::Paper => whiten::split(backend, &stars, None, options, observer),
        }?;

        whitened.scores(backend, options, observer).map(Some)
    };
    let kind = backend.outline(network).kind;
    if kind != Kind::Bipartite {
        return Ok(vec![scores(0)?]);
    }
    // The first sweep gives the right side its counts.
    if options.refines() {
        return Ok(vec![scores(0)?, None]);
    }
    // Otherwise the sides swap roles, and each right community is named after a left one.
    let mut both = vec![scores(0)?, scores(1)?];
    let unmatched = backend.read_off(network, &both, read_off_rule(options, kind))?;
    let pairs = backend.pair_weights(network, &unmatched, &[], 1.0, 1)?;
    let (sent, received) = refine::margins(&pairs, options.k);
    let mut affinity = Mat::zeros(options.k, options.k);
    for (left, right, weight) in
        pairs.into_iter().map(|pair| (pair.0 as usize, pair.1 as usize, pair.2))
    {
        affinity[(right, left)] = weight / (sent[left] * received[right]).sqrt();
    }
    let mut renaming = Mat::zeros(options.k, options.k);
    best_pairing(affinity.as_ref()).into_iter().for_each(|pair| renaming[pair] = 1.0);
    both[1].iter_mut().try_for_each(|right| backend.transform(right, renaming.as_ref()))?;
    Ok(both)
}
