//! From findings to a model, in the network's own ids and units.

use super::{Model, ModelParts};
use crate::{Findings, Holdout, Network, Options, WeightScale};

/// What a model keeps of its network's edges.
pub(crate) struct Degrees {
    /// Each node's number of edges, and their weight.
    pub counts: Vec<u32>,
    pub weights: Vec<f64>,
    pub scale: Option<WeightScale>,
}

impl Degrees {
    pub fn of(network: &Network) -> Self {
        let nodes = 0..network.node_count();
        let (counts, weights) =
            nodes.map(|node| (network.degree(node) as u32, network.weighted_degree(node))).unzip();
        Self { counts, weights, scale: network.weights.as_deref().map(WeightScale::of) }
    }
}

impl Model {
    /// The model that `findings` make of `network`, which need have only the nodes.
    pub(crate) fn describe(
        network: &Network,
        Degrees { counts, weights, scale }: Degrees,
        findings: Findings,
        options: &Options,
    ) -> Self {
        let Findings {
            shares,
            least_shares,
            agreement,
            levels,
            communities,
            hierarchy,
            explained,
            evidence,
            pairs,
            learned,
            spectrum,
            purity,
        } = findings;
        let mut model = Self(ModelParts {
            kind: network.kind(),
            ids: network.ids().to_vec(),
            labels: network.labels().to_vec(),
            degrees: counts,
            strengths: weights
                .iter()
                .zip(explained)
                .map(|(weight, fraction)| weight * f64::from(fraction))
                .collect(),
            communities,
            hierarchy,
            spectrum,
            connectivity: Vec::new(),
            evidence,
            weight_scale: scale,
            shares,
            least_shares,
            agreement,
            levels,
            options: Options { max_memory: None, ..options.clone() },
            learned,
            purity,
            holdout: None,
        });
        let placed = weights.iter().zip(model.shares.rows()).filter(|node| !node.1.is_empty());
        let weight = placed.map(|node| node.0).sum::<f64>() / network.kind().ends() as f64;
        model.0.connectivity = super::rates::rates(&model, &pairs, weight);
        model
    }

    pub(crate) fn with_holdout(mut self, holdout: Holdout, fraction: f64) -> Self {
        (self.0.holdout, self.0.options.holdout) = (Some(holdout), Some(fraction));
        self
    }
}
