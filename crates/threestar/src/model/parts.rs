//! What a model holds, and what makes that sound.

use serde::{Deserialize, Serialize};

use super::{Model, Trait};
use crate::base::{Error, Result};
use crate::data::{Ids, Kind, RESOURCE, Shares, WeightScale};
use crate::method::{Hierarchy, Learned, Levels, Options, Purity, SourceWeight, Spectrum};

/// A community's size and quality. The quality is unknown in a model that was cut without its network.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Community {
    /// The number of members.
    pub size: usize,
    /// The sum of all nodes' shares in it.
    pub mass: f64,
    /// The fraction of its links' weight that joins two of its members.
    pub internal: Option<f64>,
    /// That weight over what chance would put there.
    pub lift: Option<f64>,
    /// The weight that leaves its members, over all weight at them, or at the other nodes if that is less.
    pub conductance: Option<f64>,
    /// From 0 to 1: how far it would come back under another seed. The first release did not measure it.
    pub stability: Option<f64>,
}

/// How strongly one community links to another, or to itself.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Rate {
    /// In a folksonomy, whose community `source` is: 0 for users (P) and 1 for tags (P~). Otherwise 0.
    pub side: u8,
    /// The community at the edges' source, or left end.
    pub source: u32,
    /// The community at their target, or right end, or of the resource.
    pub target: u32,
    /// The expected weight from a node wholly in `source` to a node wholly in `target`.
    /// In a folksonomy, a triple's is its user's rate times its tag's.
    pub rate: f64,
}

/// A second fit's scores on the edges that were kept out of it.
///
/// Each such edge is held against a decoy with the target of another, or in a folksonomy with its tag, so
/// degrees give nothing away: 0.5 is chance, and 1 is perfect.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Holdout {
    /// The number of edges that were kept out.
    pub edges: usize,
    /// The chance that the communities alone put such an edge above a decoy.
    pub auc: f64,
    /// The same for the [`Predictor`](crate::Predictor)'s blend of communities and observed edges.
    pub auc_blended: f64,
}

/// All that a [`Model`] holds.
#[derive(Debug, Clone, PartialEq)]
pub struct ModelParts {
    /// The kind of network that was fitted.
    pub kind: Kind,
    /// The ids of each type of node. Nodes are numbered through these, in order.
    pub ids: Vec<Ids>,
    /// For each type, its nodes' display names, as in [`Network::labels`](crate::Network::labels).
    pub labels: Vec<Ids>,
    /// Each node's shares, which sum to 1. A node about which nothing is known has none.
    pub shares: Shares,
    /// For each node, the least share that makes it a member. It always is one of its main community.
    pub least_shares: Vec<f32>,
    /// For each node, how far restarts agree on its main community, from 0 to [`UNANIMOUS`](crate::stored::UNANIMOUS). See [`Model::confidence`].
    pub agreement: Option<Vec<u8>>,
    /// Each node's number of edges.
    pub degrees: Vec<u32>,
    /// The weight of each node's edges that communities explain.
    pub strengths: Vec<f64>,
    /// The same in observations, after heavy weights and heavy users are damped.
    pub evidence: Vec<f32>,
    /// How the weights were damped and scaled, if there were any.
    pub weight_scale: Option<WeightScale>,
    /// The communities, largest first.
    pub communities: Vec<Community>,
    /// Each community's given name, or nothing. It is empty if none has any.
    pub names: Vec<String>,
    /// The attributes that set each community apart, the most telling first. It is empty if no attributes counted.
    pub traits: Vec<Vec<Trait>>,
    /// How much each source of attributes counted.
    pub sources: Vec<SourceWeight>,
    /// The rates between communities, where they matter.
    pub connectivity: Vec<Rate>,
    /// The levels below and above the communities.
    pub hierarchy: Hierarchy,
    /// The start that ran, and the other levels that it found.
    pub levels: Levels,
    /// The first decomposition's evidence on the number of communities.
    pub spectrum: Spectrum,
    /// The options of the fit.
    pub options: Options,
    /// What the refinement learned, if it ran.
    pub learned: Option<Learned>,
    /// What a folksonomy's rank test found, by resource.
    pub purity: Option<Purity>,
    /// The scores on edges that were kept out of a second fit, if one was asked for.
    pub holdout: Option<Holdout>,
}

impl TryFrom<ModelParts> for Model {
    type Error = Error;

    /// Checks that the parts agree in their sizes, and that the ids are in order.
    fn try_from(parts: ModelParts) -> Result<Self> {
        let nodes = parts.shares.node_count();
        let k = parts.shares.k();
        let agree = parts.ids.len() == parts.kind.types().len()
            && [
                parts.ids.iter().map(Ids::len).sum(),
                parts.degrees.len(),
                parts.strengths.len(),
                parts.evidence.len(),
                parts.least_shares.len(),
                parts.agreement.as_ref().map_or(nodes, Vec::len),
            ] == [nodes; 6]
            && parts.levels.is_sound(nodes)
            && parts.labels.len() == parts.ids.len()
            && parts
                .labels
                .iter()
                .zip(&parts.ids)
                .all(|(labels, ids)| labels.is_empty() || labels.len() == ids.len())
            && parts.purity.as_ref().map(|purity| [purity.values.len(), purity.pure.len()])
                == parts.ids.get(RESOURCE).map(|ids| [ids.len(); 2])
            && [parts.communities.len(), parts.hierarchy.tip_of.len()] == [k; 2]
            && parts.hierarchy.tips.as_ref().is_none_or(|tips| tips.node_count() == nodes)
            && [parts.names.len(), parts.traits.len()].iter().all(|length| [0, k].contains(length))
            && parts.hierarchy.is_sound()
            && parts.learned.iter().all(|learned| learned.priors.len() == parts.ids.len())
            && parts.connectivity.iter().all(|rate| {
                (rate.source.max(rate.target) as usize) < k
                    && usize::from(rate.side) < parts.kind.ends() - 1
            });
        match (agree, parts.ids.iter().all(Ids::are_in_order)) {
            (true, true) => parts.options.check().map(|()| Self(parts)),
            (false, _) => Err(Error::InvalidInput("the model's parts differ in size".into())),
            (_, false) => Err(Error::InvalidInput("the model's ids are out of order".into())),
        }
    }
}
