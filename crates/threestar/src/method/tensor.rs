//! The start from the tensor, and whether it suits a network.

use super::levels::{Agreement, Partition};
use super::start::Outcome;
use crate::backend::Backend;
use crate::flat::{Estimate, MOST_FLAT, Site};
use crate::refine::{Fitted, Structure, refine};
use crate::whiten::{Rank, block_width};
use crate::{Levels, Method, Observer, Options, Purity, Result, Spectrum, Stage};

/// The block of eigenvectors starts this wide, where no k is given.
const FIRST_WIDTH: usize = 32;

/// Moments need about this many nodes in each community. Local moves do better on smaller ones.
const LEAST_NODES: usize = 50;

/// Links across must make an edge this many nats likelier than chance. Hubs, which can link to each other
/// only once, look a little like a community that links across.
const LEAST_LIFT_ACROSS: f64 = 0.15;

/// Without a gap the answer depends on the seed, so there are up to three more fits, of this many edges in all.
const EDGES_IN_RESTARTS: usize = 1 << 18;
const MOST_RESTARTS: usize = 3;

/// Whether the `options` leave it to the probe to choose the tensor.
pub(super) fn may_start(options: &Options) -> bool {
    options.forced_start().is_none() && options.k.is_none_or(|k| k <= MOST_FLAT)
}

/// A first look at the spectrum, and the decomposition if it is of few enough communities.
pub(super) struct Probe<B: Backend> {
    estimate: Estimate<B::Counts>,
    /// Whether most of the weight joins different ones of those communities.
    links_across: bool,
}

impl<B: Backend> Probe<B> {
    pub fn run(site: &Site<B>, options: &Options, observer: &dyn Observer) -> Result<Self> {
        let is_wanted = may_start(options);
        let first = options.k.filter(|_| is_wanted).map_or(FIRST_WIDTH, block_width);
        let widest = block_width(site.linked() / LEAST_NODES).clamp(FIRST_WIDTH, MOST_FLAT);
        let rank = Rank::Probed([first, if is_wanted { widest.max(first) } else { first }]);
        let estimate = site.decompose(rank, options, observer)?;
        let links_across = estimate.k > 1
            && Structure::detect(site.backend, site.network, &estimate.values, estimate.k)?
                .weight_across()
                > 0.5;
        Ok(Self { estimate, links_across })
    }

    /// The tensor's fit, if there is a gap after communities that are large or that link across.
    pub fn if_gap(
        &self,
        site: &Site<B>,
        options: &Options,
        observer: &dyn Observer,
    ) -> Result<Option<Outcome<B>>> {
        let Estimate { k, spectrum, .. } = &self.estimate;
        match *k > 1 && spectrum.has_gap(*k) {
            true => self.if_suited(site, options, observer),
            false => Ok(None),
        }
    }

    /// The same without a gap, if any community is clear of the noise.
    pub fn if_faint(
        &self,
        site: &Site<B>,
        options: &Options,
        observer: &dyn Observer,
    ) -> Result<Option<Outcome<B>>> {
        let Estimate { k, spectrum, .. } = &self.estimate;
        match *k > 1 && spectrum.is_whole() && spectrum.shows_communities() && !spectrum.has_gap(*k)
        {
            true => self.if_suited(site, options, observer),
            false => Ok(None),
        }
    }

    /// Whether communities that link within are clear of the noise, or were too many for a closer look.
    pub fn shows_communities(&self) -> bool {
        let spectrum = &self.estimate.spectrum;
        spectrum.eigenvalues.is_empty() || (spectrum.shows_communities() && !self.links_across)
    }

    /// Whether the spectrum shows `k` communities, give or take a quarter.
    pub fn has_about(&self, k: usize) -> bool {
        4 * k.abs_diff(self.estimate.k) <= k
    }

    pub fn into_evidence(self) -> (Spectrum, Option<Purity>) {
        (self.estimate.spectrum, self.estimate.purity)
    }

    fn if_suited(
        &self,
        site: &Site<B>,
        options: &Options,
        observer: &dyn Observer,
    ) -> Result<Option<Outcome<B>>> {
        let Estimate { values, k, spectrum, purity } = &self.estimate;
        let is_enough = options.k.is_none_or(|asked| asked <= *k);
        let are_large = is_enough && site.linked() >= LEAST_NODES * k;
        if !(are_large || self.links_across) {
            return Ok(None);
        }
        let fitted = refined(site, site.backend.copy_counts(values)?, *k, options, observer)?;
        // Hubs can make communities seem to link across, until they are refined.
        match fitted
            .learned
            .as_ref()
            .filter(|learned| self.links_across && learned.linking_across > 0)
        {
            Some(learned) if learned.log_lift < LEAST_LIFT_ACROSS => Ok(None),
            Some(_) if !is_enough => fit(site, options, observer).map(Some),
            None if !are_large => Ok(None),
            _ => {
                outcome(site, fitted, spectrum.clone(), purity.clone(), options, observer).map(Some)
            }
        }
    }
}

/// One decomposition, whatever the spectrum says.
pub(super) fn fit<B: Backend>(
    site: &Site<B>,
    options: &Options,
    observer: &dyn Observer,
) -> Result<Outcome<B>> {
    let any = Rank::Found([FIRST_WIDTH, MOST_FLAT]);
    let Estimate { values, k, spectrum, purity } = match (options.k, options.method) {
        (Some(k), _) => site.decompose(Rank::Exactly(k), options, observer)?,
        (None, Method::Default) => site.decompose(any, options, observer)?,
        // The published method has no rule for k, and borrows the default's.
        (None, Method::Paper) => {
            let default = Options { seed: options.seed, ..Options::default() };
            let Estimate { k, spectrum, .. } = site.decompose(any, &default, observer)?;
            Estimate { spectrum, ..site.decompose(Rank::Exactly(k), options, observer)? }
        }
    };
    let fitted = refined(site, values, k, options, observer)?;
    outcome(site, fitted, spectrum, purity, options, observer)
}

fn refined<B: Backend>(
    site: &Site<B>,
    counts: B::Counts,
    k: usize,
    options: &Options,
    observer: &dyn Observer,
) -> Result<Fitted<B>> {
    let structure = Structure::detect(site.backend, site.network, &counts, k)?;
    let fitted = Fitted { counts, structure, learned: None };
    observer.stage(Stage::Refine);
    match options.refines() && k > 1 {
        true => refine(site.backend, site.network, fitted, options, observer),
        false => Ok(fitted),
    }
}

fn outcome<B: Backend>(
    site: &Site<B>,
    fitted: Fitted<B>,
    spectrum: Spectrum,
    purity: Option<Purity>,
    options: &Options,
    observer: &dyn Observer,
) -> Result<Outcome<B>> {
    let k = fitted.structure.k();
    let is_paper = options.method == Method::Paper;
    // Across a gap the decomposition is unique, and restarts would only find it again.
    let restarts = match k == 1 || (spectrum.has_gap(k) && !is_paper) {
        true => 0,
        false => (EDGES_IN_RESTARTS / site.outline.edges.max(1))
            .clamp(usize::from(!is_paper), MOST_RESTARTS),
    };
    let main =
        |fitted: &Fitted<B>| Ok(Partition::of_main(&site.backend.download(&fitted.counts)?.0));
    let mut others = Vec::new();
    for restart in 1..=restarts as u64 {
        let options = Options {
            seed: crate::random::Key(options.seed).bits(restart as usize),
            ..options.clone()
        };
        others.push(match site.decompose(Rank::Exactly(k), &options, observer) {
            Ok(estimate) => main(&refined(site, estimate.values, k, &options, observer)?)?,
            // A restart that cannot find so many agrees with nothing.
            Err(crate::Error::TooManyCommunities { .. } | crate::Error::Numerical(_)) => {
                Partition::nobody(site.weights.len())
            }
            Err(error) => return Err(error),
        });
    }
    let agreement =
        (restarts > 0).then(|| Ok(Agreement::of(&main(&fitted)?, &Vec::from_iter(&others))));
    let levels = Levels::of_tensor();
    Ok(Outcome { fitted, level: None, agreement: agreement.transpose()?, levels, spectrum, purity })
}
