//! Which resources are pure: those whose projected user-by-tag matrix has rank one.
//!
//! That matrix is never formed. In a user basis and a tag basis it is a small *core*, and a
//! projected core is a combination of k fixed ones, so it exists only while it is tested.

use faer::Mat;

use super::folksonomy::Marginals;
use super::pooled::{Pooled, regularisers};
use super::split::singular_directions;
use super::stars::{Stars, list};
use crate::backend::{Algebra, Backend, Shape, WIDEST_CORE};
use crate::base::dense::{orthonormaliser, random_orthogonal};
use crate::base::{Key, Observer, Result};
use crate::data::{TAG, USER};
use crate::method::{Plan, tuning};

/// The fixed cores are sums over about this many resources for each community.
const RESOURCES_PER_COMMUNITY: usize = 300;

/// A ratio this small is the rounding of f32.
const ROUNDING: f64 = 1e-4;

/// What the rank test found.
#[derive(Debug, Clone, PartialEq)]
pub struct Purity {
    /// For each resource, from 0 to 1: one less σ2 / σ1, and lower where it has few triples.
    pub values: Vec<f32>,
    /// For each resource, whether it passed.
    pub pure: Vec<bool>,
    /// Whether the pure resources were enough for the tensor. If not, all resources were used.
    pub sufficient: bool,
    /// The published test's tau1 and tau2, whether given or chosen.
    pub thresholds: Option<[f64; 2]>,
}

impl Purity {
    pub(super) fn of_one_community(resources: usize) -> Self {
        Self {
            values: vec![1.0; resources],
            pure: vec![true; resources],
            sufficient: true,
            thresholds: None,
        }
    }
}

fn ratio([first, second]: [f32; 2]) -> f64 {
    if first > 0.0 { f64::from(second / first) } else { 1.0 }
}

fn sorted(values: impl Iterator<Item = f32>) -> Vec<f64> {
    let mut values: Vec<f64> = values.map(f64::from).collect();
    values.sort_unstable_by(f64::total_cmp);
    values
}

/// The default test. A core is projected by regression on its marginal star, which has evidence
/// even when no (user, tag) pair occurs twice, and σ2 / σ1 is held against the noise at its degree.
pub(super) fn through_marginals<B: Backend>(
    backend: &B,
    network: &B::Network,
    pooled: &mut Pooled<B>,
    marginals: &Marginals<B>,
    plan: &Plan,
) -> Result<Purity> {
    let degrees = pooled.degrees.clone();
    let scales = pooled.scales.clone();
    let k = pooled.k();
    let (stars, noise) = pooled.orthonormal()?;
    // Bases in which each marginal is white, so that the communities are nearly orthogonal.
    let squares = |scales: &[f32]| scales.iter().map(|scale| scale * scale).collect::<Vec<_>>();
    let star_weights = backend.column(&squares(&scales))?;
    let [users, tags] = marginals.0.each_ref().map(|marginal| {
        let transposed = backend.transpose(marginal)?;
        let leaf_weights = squares(&regularisers(&backend.row_sums(&transposed, 1)?));
        let basis = backend.times(&backend.scale(&transposed, &leaf_weights, &scales)?, stars)?;
        let gram = backend.gram(&backend.times(marginal, &basis)?, Some(&star_weights))?;
        narrowed(backend, basis, gram, plan)
    });

    let key = Key::new(plan.seed, "cores");
    let rate = (RESOURCES_PER_COMMUNITY * k) as f64 / scales.len() as f64;
    let drawn: Vec<f32> =
        (0..scales.len()).map(|resource| f32::from(key.uniform(resource) < rate)).collect();
    let weights: Vec<f32> = drawn.iter().zip(&scales).map(|(drawn, scale)| drawn * scale).collect();
    let sums = backend.cores(network, [&users?, &tags?], stars, &backend.column(&weights)?)?;
    let root = orthonormaliser(backend.gram(stars, Some(&backend.column(&drawn)?))?.as_ref())?;
    let singular = backend.singular_values(stars, (sums * (&root * root.transpose())).as_ref())?;

    // Noise falls with the root of the degree. A bound on it: a pure star has 1 / k of the signal in
    // its direction, and meets the largest of its part of the noise in the other k - 1.
    let total = |power: i32| {
        degrees
            .iter()
            .zip(&scales)
            .map(|(d, scale)| f64::from(d.powi(power) * scale * scale))
            .sum::<f64>()
    };
    let bound = (noise * total(2) / total(1) / k as f64 * 2.0 * (k as f64).ln()).sqrt();
    // If a tenth of the well-observed resources are pure, their ratios show it more closely.
    let median = sorted(degrees.iter().copied())[degrees.len() / 2] as f32;
    let observed =
        singular.iter().zip(&degrees).filter(|resource| *resource.1 >= median && *resource.1 > 0.0);
    let observed =
        sorted(observed.map(|(&singular, degree)| ratio(singular) as f32 * degree.sqrt()));
    let unit_noise = bound.min(1.25 * observed[observed.len() / 10]);

    let test = |(&singular, &degree): (&[f32; 2], &f32)| {
        let noise = (unit_noise / f64::from(degree).sqrt()).clamp(ROUNDING, 2.0);
        let doubt = ratio(singular).hypot(noise / 2.0).min(1.0);
        let is_pure = ratio(singular) <= (2.0 * noise).min(tuning::MOST_PURE_RATIO)
            && noise <= 1.5 * tuning::MOST_PURE_RATIO;
        (if degree > 0.0 { (1.0 - doubt) as f32 } else { 0.0 }, is_pure)
    };
    let (values, pure) = singular.iter().zip(&degrees).map(test).unzip();
    Ok(Purity { values, pure, sufficient: false, thresholds: None })
}

/// Procedure 2: each half of the resources is projected on to the other half's top k singular
/// vectors, and a resource is pure if σ1 > tau1 and σ2 < tau2.
pub(super) fn published<B: Backend>(
    backend: &B,
    network: &B::Network,
    stars: &Stars<B>,
    marginals: &Marginals<B>,
    k: usize,
    plan: &Plan,
    observer: &dyn Observer,
) -> Result<Purity> {
    let (resources, pairs) = stars.matrix.shape();
    let mut order = list(0..resources);
    Key::new(plan.seed, "halves").shuffle(&mut order);
    let halves = order.split_at(resources / 2);
    let transposed =
        [backend.transpose(&marginals.0[USER])?, backend.transpose(&marginals.0[TAG])?];
    let mut singular = vec![[0.0; 2]; resources];
    for (tested, other) in [halves, (halves.1, halves.0)] {
        let mut mask = vec![0.0; resources];
        for &resource in other.iter() {
            mask[resource as usize] = 1.0;
        }
        let masked = backend.scale(&stars.matrix, &mask, &vec![1.0; pairs])?;
        // With G = A Σ M' for the other half, a star g projects to G' A (Σ^-1 M' g).
        let (coefficients, directions) = singular_directions(backend, masked, k, plan, observer)?;
        let [users, tags] = transposed.each_ref().map(|marginal| {
            let basis = backend.times(marginal, &coefficients)?;
            let gram = backend.gram(&basis, None)?;
            narrowed(backend, basis, gram, plan)
        });
        let cores =
            backend.cores(network, [&users?, &tags?], &coefficients, &backend.column(&mask)?)?;
        let coordinates =
            backend.times(&backend.select(&stars.matrix, tested, &list(0..pairs))?, &directions)?;
        for (&resource, values) in
            tested.iter().zip(backend.singular_values(&coordinates, cores.as_ref())?)
        {
            singular[resource as usize] = values;
        }
    }

    let median = sorted(singular.iter().map(|values| values[0]))[resources / 2];
    let tau1 = plan.tau1.unwrap_or(median / 4.0);
    let strong = |values: &[f32; 2]| f64::from(values[0]) > tau1;
    let seconds = sorted(singular.iter().filter(|values| strong(values)).map(|values| values[1]));
    let tau2 = plan.tau2.unwrap_or_else(|| widest_gap(&seconds, ROUNDING * median));
    Ok(Purity {
        values: singular.iter().map(|&values| (1.0 - ratio(values)) as f32).collect(),
        pure: singular.iter().map(|values| strong(values) && f64::from(values[1]) < tau2).collect(),
        sufficient: false,
        thresholds: Some([tau1, tau2]),
    })
}

/// `basis`, made orthonormal under `gram`, and no wider than a core.
fn narrowed<B: Backend>(
    backend: &B,
    mut basis: B::Block,
    gram: Mat<f64>,
    plan: &Plan,
) -> Result<B::Block> {
    let k = gram.nrows();
    let width = gram.nrows().min(WIDEST_CORE);
    let rotation = random_orthogonal(k, Key::new(plan.seed, "narrowing"));
    let narrowing = orthonormaliser(gram.as_ref())?
        * rotation.subcols(0, width)
        * (k as f64 / width as f64).sqrt();
    backend.transform(&mut basis, narrowing.as_ref())?;
    Ok(basis)
}

/// Where Otsu's method splits the logarithms of `sorted` in two. Values below `rounding` are alike.
fn widest_gap(sorted: &[f64], rounding: f64) -> f64 {
    let logs: Vec<f64> = sorted.iter().map(|value| value.max(rounding).max(1e-300).ln()).collect();
    let total = logs.iter().sum::<f64>();
    let count = logs.len() as f64;
    let mut below = 0.0;
    let mut best = (0.0, 2.0 * rounding);
    for (size, pair) in (1..).map(f64::from).zip(logs.windows(2)) {
        below += pair[0];
        let between =
            size * (count - size) * ((total - below) / (count - size) - below / size).powi(2);
        if between > best.0 && pair[1] > pair[0] {
            best = (between, pair[0].midpoint(pair[1]).exp());
        }
    }
    best.1
}
