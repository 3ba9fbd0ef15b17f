//! What a network's edges are worth.

use crate::backend::Outline;
use crate::data::{DegreeCap, Degrees, Network, Schema, WeightScale};
use crate::method::{Method, tuning};

/// How the `network` with these `degrees` is to be weighed.
pub(crate) fn outline(network: &Network, degrees: &Degrees, method: Method) -> Outline {
    let types = network.types();
    let first = &degrees.counts[types[0].clone()];
    Outline {
        kind: network.kind(),
        edges: degrees.counts.iter().map(|&count| count as usize).sum::<usize>()
            / network.kind().ends(),
        scale: scale(&degrees.sample),
        cap: degree_cap(network.schema(), method, first, first),
        types,
    }
}

/// The scale for a `sample` of weights, with the highest knee that leaves enough effective edges.
/// Outliers that the sample misses lie above the knee.
pub(crate) fn scale(sample: &[f64]) -> Option<WeightScale> {
    let moment = |knee: f64, power: i32| -> f64 {
        let damped = WeightScale { knee, typical: 1.0 };
        sample.iter().map(|&weight| damped.observations(weight).powi(power)).sum()
    };
    let is_light = |knee: f64| {
        moment(knee, 1).powi(2)
            >= tuning::LEAST_EFFECTIVE_EDGES * moment(knee, 2) * sample.len() as f64
    };
    let mut knee = sample.iter().copied().reduce(f64::max)?;
    if !is_light(knee) {
        let mut high = knee;
        knee = sample.iter().copied().reduce(f64::min)?;
        for _ in 0..20 {
            let middle = knee.sqrt() * high.sqrt();
            *(if is_light(middle) { &mut knee } else { &mut high }) = middle;
        }
    }
    Some(WeightScale { knee, typical: moment(knee, 2) / moment(knee, 1) })
}

/// The cap on users or groups, which are the first type, with these `degrees`, by the standard of `all` of theirs.
/// As published, there is none.
pub(crate) fn degree_cap(
    schema: &Schema,
    method: Method,
    degrees: &[u32],
    all: &[u32],
) -> DegreeCap {
    if method == Method::Paper || !(schema.users.is_some() || schema.has_groups) {
        return DegreeCap::default();
    }
    let mut active =
        Vec::from_iter(all.iter().copied().filter(|&degree| degree > 0).map(f64::from));
    if active.is_empty() {
        return DegreeCap::default();
    }
    active.sort_unstable_by(f64::total_cmp);
    let percentile = |percent: usize| active[(active.len() - 1) * percent / 100];
    let most = tuning::HEAVIEST_USER * percentile(90);
    let dominant = (tuning::DOMINANT_USER * active.iter().sum::<f64>()).max(2.0 * percentile(50));
    let is_capped = |user: &u32| {
        schema.users.is_some() && f64::from(degrees[*user as usize]) > dominant.min(most)
    };
    DegreeCap {
        capped: (0..degrees.len() as u32).filter(is_capped).collect(),
        factors: degrees.iter().map(|&degree| (most / f64::from(degree)).min(1.0) as f32).collect(),
    }
}

#[cfg(test)]
mod tests {
    fn as_counts(weights: &[f64]) -> Vec<f32> {
        let scale = super::scale(weights).unwrap();
        weights.iter().map(|&weight| scale.apply(weight)).collect()
    }

    #[test]
    fn moderate_weights_keep_their_ratios_in_any_unit() {
        for unit in [1e-200, 1.0, 1e200] {
            let weights: Vec<f64> =
                (0..600).map(|i| if i % 6 == 0 { unit } else { unit / 10.0 }).collect();
            let counts = as_counts(&weights);
            // Σw² / Σw = 0.7 of the heavy weight.
            assert!((counts[0] - 1.0 / 0.7).abs() < 1e-5 && (counts[1] - 0.1 / 0.7).abs() < 1e-5);
        }
    }

    #[test]
    fn an_outlier_is_damped_and_the_rest_keep_their_ratios() {
        let mut weights: Vec<f64> = (0..1000).map(|i| f64::from(1 + i % 3)).collect();
        weights[999] = 1e9;
        let counts = as_counts(&weights);
        assert!((counts[2] / counts[0] - 3.0).abs() < 1e-5);
        assert!(counts[999] < 0.1 * counts.iter().sum::<f32>());
    }
}
