//! Which start runs, and what comes of it.

use std::sync::Arc;

use super::levels::{Ladder, Level};
use super::tensor::{self, Probe};
use crate::backend::Backend;
use crate::flat::Site;
use crate::refine::Fitted;
use crate::{
    Agreement, Error, Kind, Levels, Observer, Offer, Options, Purity, Result, Spectrum, Stage,
    Start,
};

/// With fewer edges than this, even plain communities may not beat chance.
const LEAST_TO_TELL: usize = 500;

/// Very mixed nodes leave every partition less stable than this.
const LEAST_FIRM: f64 = 0.75;

/// Refined counts, and how they were come by.
pub(crate) struct Outcome<B: Backend> {
    pub fitted: Fitted<B>,
    /// The level of the ladder that was refined.
    pub level: Option<Arc<Level>>,
    /// What restarts make of the main communities, where they could differ and were run.
    pub agreement: Option<Agreement>,
    pub levels: Levels,
    pub spectrum: Spectrum,
    pub purity: Option<Purity>,
}

/// The tensor starts where the spectrum has a gap after communities that are large or that link across.
/// Local moves start elsewhere, unless they find less than the spectrum shows, or the same but not firmly.
pub(crate) fn start_and_refine<B: Backend>(
    site: &Site<B>,
    options: &Options,
    observer: &dyn Observer,
) -> Result<Outcome<B>> {
    let forced = options.forced_start();
    if forced == Some(Start::Tensor) || options.k == Some(1) {
        return tensor::fit(site, options, observer);
    }
    // A folksonomy needs the probe for its rank test, whichever start runs.
    let is_probed = tensor::may_start(options) || site.outline.kind == Kind::Folksonomy;
    let probe = is_probed.then(|| Probe::run(site, options, observer)).transpose()?;
    let free = probe.as_ref().filter(|_| tensor::may_start(options));
    if let Some(probe) = free
        && let Some(outcome) = probe.if_gap(site, options, observer)?
    {
        return Ok(outcome);
    }

    observer.stage(Stage::Moves);
    let ladder = Ladder::climb(site, options.seed, observer)?;
    let beats_chance = ladder.beats_chance();
    let is_blurred = |probe: &Probe<B>| {
        let default = ladder.offered.first();
        default
            .is_some_and(|level| level.stability < LEAST_FIRM && probe.has_about(level.partition.k))
    };
    if let Some(probe) = free.filter(|probe| !beats_chance || is_blurred(probe))
        && let Some(outcome) = probe.if_faint(site, options, observer)?
    {
        return Ok(outcome);
    }
    let is_small = site.outline.edges < LEAST_TO_TELL;
    // Only now does a forced start need the spectrum's word on chance.
    let probe = match probe {
        None if !beats_chance => {
            Some(Probe::run(site, &Options { seed: options.seed, ..Options::default() }, observer)?)
        }
        probe => probe,
    };
    let has_structure = beats_chance || probe.as_ref().is_some_and(Probe::shows_communities);
    let level = match options.k {
        Some(k) => ladder.with(k)?,
        None => ladder.offered.first().filter(|_| has_structure || is_small).cloned(),
    };
    let (spectrum, purity) = probe.map(Probe::into_evidence).unwrap_or_default();
    let Some(level) = level else {
        return match (options.k, forced) {
            (Some(_), None) => tensor::fit(site, options, observer),
            (Some(asked), Some(_)) => Err(Error::TooManyCommunities {
                asked,
                reason: "local moves find no such split that keeps more inside than chance would"
                    .into(),
            }),
            (None, _) => {
                let one = tensor::fit(site, &Options { k: Some(1), ..options.clone() }, observer)?;
                let levels = Levels { start: Start::Moves, beats_chance: false, ..one.levels };
                Ok(Outcome { levels, spectrum, ..one })
            }
        };
    };

    let levels = levels_around(&level, &ladder, has_structure)?;
    drop(ladder);
    observer.stage(Stage::Refine);
    let fitted = level.refine(site, options, observer)?;
    Ok(Outcome {
        fitted,
        agreement: Some(level.agreement.clone()),
        level: Some(level),
        levels,
        spectrum,
        purity,
    })
}

/// The `chosen` level, the best others, and the finest so that `cut` reaches every k below it.
fn levels_around<B: Backend>(
    chosen: &Arc<Level>,
    ladder: &Ladder<B>,
    beats_chance: bool,
) -> Result<Levels> {
    let others = ladder.offered.iter().filter(|level| level.partition.k != chosen.partition.k);
    let mut kept =
        Vec::from_iter([chosen].into_iter().chain(others).take(Levels::MOST_OFFERED).cloned());
    kept.sort_by_key(|level| level.partition.k);
    let offer = |level: &Arc<Level>| Offer { k: level.partition.k, stability: level.stability };
    let offered = Vec::from_iter(kept.iter().map(offer));
    let finest = ladder.finest()?.filter(|level| level.partition.k > offered[offered.len() - 1].k);
    kept.extend(finest.map(Arc::new));
    Ok(Levels { start: Start::Moves, beats_chance, offered, kept })
}
