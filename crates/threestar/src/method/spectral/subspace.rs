//! The top eigenvectors of the second moment: a given number, or all that stand out from the noise.

use super::Spectrum;
use super::iteration::{Filter, Iteration, Projected, Ritz};
use super::whitening::require_rank;
use crate::backend::{Products, Shape};
use crate::base::{Key, Observer, Result};
use crate::method::{Plan, tuning};

/// Blocks are a whole number of vectors wide.
const LANES: usize = 16;

/// A block of this many values is too small for its memory to matter.
const SMALL_BLOCK: usize = 1 << 21;

/// How many dimensions to project on to.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Rank {
    Exactly(usize),
    /// As many as stand out from the noise.
    Found,
    /// The same, but there is no need to go on where they fill the `widest` block, or a gap follows the `expected` number.
    Probed {
        expected: Option<usize>,
        widest: usize,
        /// Whether it also stops as soon as the spectrum seems to fade.
        is_hasty: bool,
    },
}

impl Rank {
    /// For a network that needs some subspace, and no count of its communities.
    pub const ANY: Self = Self::Probed { expected: None, widest: 0, is_hasty: false };

    /// For a look at a network with so many linked `nodes`, and so many `ends` of edges.
    pub fn probe(plan: &Plan, nodes: usize, ends: usize, is_hasty: bool) -> Self {
        if plan.start.is_some() || plan.k > Some(tuning::MOST_WIDTH) {
            return Self::ANY;
        }
        let affordable = (tuning::WIDTH_PER_DEGREE * ends).max(SMALL_BLOCK) / nodes.max(1);
        let widest =
            block_width(nodes / tuning::LEAST_NODES).min(affordable.next_multiple_of(LANES));
        Self::Probed { expected: plan.k, widest: widest.min(tuning::MOST_WIDTH), is_hasty }
    }

    fn expected(self) -> Option<usize> {
        match self {
            Self::Exactly(k) => Some(k),
            Self::Found => None,
            Self::Probed { expected, .. } => expected,
        }
    }

    fn is_hasty(self) -> bool {
        matches!(self, Self::Probed { is_hasty: true, .. })
    }

    fn expected_width(self) -> usize {
        self.expected().map_or(tuning::FIRST_WIDTH, block_width)
    }

    /// The most columns that the block can come to have.
    pub fn most(self) -> usize {
        match self {
            Self::Exactly(_) => self.expected_width(),
            Self::Found => tuning::MOST_WIDTH,
            Self::Probed { widest, .. } => {
                widest.max(self.expected_width()).max(tuning::FIRST_WIDTH)
            }
        }
    }
}

/// The width of a block for `k` eigenvectors. Spare columns speed convergence, and come free up to a whole number of vectors.
fn block_width(k: usize) -> usize {
    (k + 4 + k / 16).next_multiple_of(LANES)
}

/// Whether `stars` plainly hold more than `most` communities. It costs less than a round of the iteration.
pub(super) fn is_crowded<B: Products>(
    backend: &B,
    stars: &B::Sparse,
    most: usize,
    key: Key,
) -> Result<bool> {
    Ok(Iteration::new(backend, stars, LANES, key)?.least_signal()? > 2.0 * most as f64)
}

/// Projects `stars` on to their top eigenvectors. `noise` gives the largest eigenvalue that chance would.
pub(super) fn project<B: Products>(
    backend: &B,
    stars: &B::Sparse,
    rank: Rank,
    noise: &dyn Fn() -> Result<f64>,
    key: Key,
    observer: &dyn Observer,
) -> Result<(Projected<B::Block>, Spectrum)> {
    let (centres, leaves) = stars.shape();
    let is_fixed = matches!(rank, Rank::Exactly(_));
    if let Rank::Exactly(k) = rank {
        require_rank(centres.min(leaves), k)?;
    }
    let width = if rank.is_hasty() { tuning::FIRST_WIDTH } else { rank.expected_width() };
    let mut iteration = Iteration::new(backend, stars, width, key)?;
    let guess = iteration.noise_guess();
    let mut first = rank.is_hasty().then(|| iteration.round(guess, Filter::Full)).transpose()?;
    let faded = first.as_ref().and_then(|ritz| Spectrum::if_fading(&ritz.eigen.values, guess));
    let fits = |&k: &usize| k <= centres.min(leaves) && block_width(k) <= width && faded.is_none();
    if let Some(k) = rank.expected().filter(fits)
        && let Some(ritz) = converge(&mut iteration, first.take(), k, is_fixed, observer)?
    {
        let spectrum = Spectrum { eigenvalues: ritz.eigen.values.clone(), threshold: None };
        return Ok((iteration.finish(ritz, k), spectrum));
    }
    let (ritz, spectrum) = match (first, faded) {
        (Some(ritz), Some(spectrum)) => (ritz, spectrum),
        (first, _) => count_signal(&mut iteration, first, rank, noise, observer)?,
    };
    let k = spectrum.above_threshold().unwrap_or(0).min(iteration.capacity()).clamp(1, centres);
    Ok((iteration.finish(ritz, k), spectrum))
}

/// Iterates until a gap follows the top `k` eigenvalues, or the last of them has settled. Unless k
/// `is_fixed`, it gives up as soon as it sees that no gap leaves only noise below. The `first` round may be done already.
fn converge<B: Products>(
    iteration: &mut Iteration<B>,
    mut first: Option<Ritz>,
    k: usize,
    is_fixed: bool,
    observer: &dyn Observer,
) -> Result<Option<Ritz>> {
    let bulk_edge = iteration.bulk_edge;
    let mut damped = bulk_edge;
    let mut earlier = 0.0;
    for round in 1.. {
        let ritz = first.take().map_or_else(|| iteration.round(damped, Filter::Mild), Ok)?;
        observer.step(round, tuning::MOST_ROUNDS);
        let values = &ritz.eigen.values;
        let kth = values[k - 1];
        let next = values.get(k).copied().unwrap_or(0.0);
        let has_gap = kth > tuning::GAP.powi(2) * next.max(bulk_edge);
        let is_separated = round > 1 && (has_gap || (is_fixed && iteration.is_complete()));
        let is_settled =
            round > 2 && (kth - earlier).abs() <= tuning::SETTLED_EIGENVALUE * kth.abs();
        let may_be_noise = next < tuning::BULK_EDGE_DOUBT * bulk_edge;
        let is_done = match is_fixed {
            true => is_separated || is_settled || round == tuning::MOST_ROUNDS,
            false => is_separated && may_be_noise,
        };
        if is_done {
            return Ok(Some(ritz));
        }
        iteration.keep(&ritz)?;
        if !is_fixed && (round > 1 || !may_be_noise) {
            break;
        }
        // After one round the spare columns still understate where the unwanted eigenvalues end.
        damped = values[values.len() - 1].max(if round == 1 { bulk_edge } else { f64::MIN });
        earlier = kth;
    }
    Ok(None)
}

/// Iterates until no more eigenvalues rise above the `noise`, in a block that grows as far as `rank` allows.
fn count_signal<B: Products>(
    iteration: &mut Iteration<B>,
    mut first: Option<Ritz>,
    rank: Rank,
    noise: &dyn Fn() -> Result<f64>,
    observer: &dyn Observer,
) -> Result<(Ritz, Spectrum)> {
    // The shuffle costs as much as all the rest, so bounds stand in for it unless an eigenvalue ends near them.
    let mut bounds = iteration.noise_bounds();
    let mut level = if bounds.is_some() { iteration.noise_guess() } else { noise()? };
    let widest = rank.most();
    let mut earlier = Vec::new();
    let mut filter = Filter::Full;
    let mut round = 0;
    loop {
        round += 1;
        let ritz = first.take().map_or_else(|| iteration.round(level, filter), Ok)?;
        observer.step(round, tuning::MOST_ROUNDS);
        let values = &ritz.eigen.values;
        if let Some(spectrum) = Spectrum::if_fading(values, level).filter(|_| rank.is_hasty()) {
            return Ok((ritz, spectrum));
        }
        let is_full = |spectrum: &Spectrum| spectrum.above_threshold() > Some(iteration.capacity());
        let is_done = |spectrum: &Spectrum| match is_full(spectrum) {
            true => values.len() >= widest,
            false => {
                iteration.is_complete()
                    || round == tuning::MOST_ROUNDS
                    || !spectrum.is_rising_from(&earlier)
                    || spectrum.ends_plainly(rank.expected())
            }
        };
        let is_near = |&mut [low, high]: &mut [f64; 2]| {
            values
                .iter()
                .any(|value| (low..tuning::GAP * high).contains(&(value / tuning::NOISE_MARGIN)))
        };
        let mut spectrum = Spectrum::above(values.clone(), tuning::NOISE_MARGIN * level);
        // Noise must not pass for a crowd of communities, and widen the block for nothing.
        let last = values[values.len() - 1] / tuning::NOISE_MARGIN;
        let is_doubtful = is_full(&spectrum) && bounds.is_some_and(|[_, high]| last < high);
        if (is_done(&spectrum) || is_doubtful) && bounds.take_if(is_near).is_some() {
            level = noise()?;
            spectrum = Spectrum::above(values.clone(), tuning::NOISE_MARGIN * level);
        }
        let is_first = iteration.rounds == 1;
        let crowd = if is_full(&spectrum) && is_first { ritz.crowd()? } else { 0.0 };
        if is_done(&spectrum) || crowd > tuning::GAP * widest as f64 {
            return Ok((ritz, spectrum));
        }
        let must_widen = is_full(&spectrum);
        let is_nearly_done = round == 1 && !must_widen && spectrum.is_nearly_level();
        filter = if is_nearly_done { Filter::Linear } else { Filter::Full };
        iteration.keep(&ritz)?;
        earlier.clone_from(values);
        if must_widen {
            let width = match rank.expected_width() {
                expected if expected > values.len() => expected,
                _ => block_width(crowd as usize).max(2 * values.len()),
            };
            iteration.widen(width.min(widest))?;
            earlier.clear();
            round = 0;
        }
    }
}

/// In a shuffled network the first eigenvalue belongs to the degrees, and the second is where noise ends.
pub(super) fn second_eigenvalue<B: Products>(
    backend: &B,
    stars: &B::Sparse,
    key: Key,
) -> Result<f64> {
    let mut iteration = Iteration::new(backend, stars, LANES, key)?;
    let mut damped = iteration.bulk_edge / tuning::GAP;
    let mut second = 0.0;
    for round in 1..=tuning::MOST_ROUNDS {
        let ritz = iteration.round(damped, Filter::Full)?;
        let values = &ritz.eigen.values;
        let earlier = std::mem::replace(&mut second, values.get(1).copied().unwrap_or(values[0]));
        if iteration.is_complete()
            || (round > 1 && second - earlier < tuning::SETTLED_NOISE * second)
        {
            break;
        }
        damped = values[values.len() - 1];
        iteration.keep(&ritz)?;
    }
    // In the smallest networks the second is little more than a guess, and the root mean square is a floor.
    Ok(second.max(iteration.bulk_edge / tuning::BULK_EDGE))
}
