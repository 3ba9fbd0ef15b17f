//! The tensor's estimate of a graph's shares.

use faer::Mat;

use crate::backend::Backend;
use crate::flat::{Estimate, Scores, Site, read_off_rule};
use crate::pairs::margins;
use crate::small::best_pairing;
use crate::stars::Stars;
use crate::whiten::{self, Rank, Scaled, Spectrum};
use crate::{Kind, Method, Observer, Options, Result, Stage};

/// Stars, whitening, the tensor's eigenvectors, and the shares that they give.
pub(crate) fn scores<B: Backend>(
    site: &Site<B>,
    visible: &[bool],
    rank: Rank,
    options: &Options,
    observer: &dyn Observer,
) -> Result<Estimate<Scores<B>>> {
    let (backend, network, kind) = (site.backend, site.network, site.outline.kind);
    let estimate_side = |side: usize, rank: Rank| -> Result<Estimate<Scores<B>>> {
        observer.stage(Stage::Whiten);
        let stars = Stars::new(backend, network, side, options.method)?;
        let (whitened, estimate) = if let (Method::Paper, Rank::Exactly(k)) = (options.method, rank)
        {
            (
                whiten::split(backend, &stars, None, k, options, observer)?,
                Estimate::new(k, Spectrum::default()),
            )
        } else {
            let scaled = Scaled::new(backend, &stars, visible, options.seed)?;
            if scaled.outnumber(rank)? {
                return Ok(Estimate::new(1, Spectrum::default()));
            }
            let pooled = scaled.project(rank, observer)?;
            let estimate = Estimate::new(pooled.k(), pooled.spectrum.clone());
            if estimate.k == 1 || (matches!(rank, Rank::Probed(_)) && !estimate.spectrum.is_whole())
            {
                return Ok(Estimate { k: 1, ..estimate });
            }
            (pooled.whiten(options)?, estimate)
        };
        Ok(Estimate {
            values: vec![Some(whitened.scores(backend, options, observer)?)],
            ..estimate
        })
    };
    let mut estimate = estimate_side(0, rank)?;
    let (both, k) = (&mut estimate.values, estimate.k);
    if kind != Kind::Bipartite || k == 1 {
        return Ok(estimate);
    }
    // The first sweep gives the right side its counts.
    if options.refines() {
        both.push(None);
        return Ok(estimate);
    }
    // Otherwise the sides swap roles, and each right community is named after a left one.
    both.extend(estimate_side(1, Rank::Exactly(k))?.values);
    let unmatched = backend.read_off(network, both, read_off_rule(options, kind))?;
    let pairs = backend.pair_weights(network, &unmatched, &[], 1.0, 1)?;
    let (sent, received) = margins(&pairs, k);
    let mut affinity = Mat::zeros(k, k);
    for (left, right, weight) in
        pairs.into_iter().map(|pair| (pair.0 as usize, pair.1 as usize, pair.2))
    {
        affinity[(right, left)] = weight / (sent[left] * received[right]).sqrt();
    }
    let mut renaming = Mat::zeros(k, k);
    best_pairing(affinity.as_ref()).into_iter().for_each(|pair| renaming[pair] = 1.0);
    both[1].iter_mut().try_for_each(|right| backend.transform(right, renaming.as_ref()))?;
    Ok(estimate)
}
