//! A fitted model.

mod affinity;
mod assign;
mod describe;
mod directory;
pub(crate) mod level;
mod levels;
mod rates;
mod update;
pub mod views;

use std::ops::Range;

use serde::{Deserialize, Serialize};

pub(crate) use affinity::Affinity;
pub use assign::Assignment;
pub(crate) use describe::Degrees;
pub use directory::Directory;
pub(crate) use levels::carried;
pub use levels::{Levels, Offer};

use crate::method::members::lead;
use crate::network::RESOURCE;
use crate::{
    Error, Hierarchy, Holdout, Ids, Kind, Learned, Network, Options, Purity, Result, Shares,
    Spectrum, UNANIMOUS, WeightScale,
};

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

/// A node's part in one community.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Membership {
    /// The community's number.
    pub community: u32,
    /// The share of the node's links that the community explains.
    pub weight: f32,
    /// Whether the node counts as a member.
    pub member: bool,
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
    /// For each node, how far restarts agree on its main community, from 0 to [`UNANIMOUS`]. See [`Model::confidence`].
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

/// Overlapping communities, and every node's shares in them. It dereferences to its [`ModelParts`].
#[derive(Debug, Clone, PartialEq)]
pub struct Model(pub(crate) ModelParts);

impl std::ops::Deref for Model {
    type Target = ModelParts;

    fn deref(&self) -> &ModelParts {
        &self.0
    }
}

impl TryFrom<ModelParts> for Model {
    type Error = Error;

    /// Checks that the parts agree in their sizes, and that the ids are in order.
    fn try_from(parts: ModelParts) -> Result<Self> {
        let (nodes, k) = (parts.shares.node_count(), parts.shares.k());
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
            && [parts.communities.len(), parts.hierarchy.leaf_of.len()] == [k; 2]
            && parts.hierarchy.leaves.as_ref().is_none_or(|leaves| leaves.node_count() == nodes)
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

impl Model {
    /// The number of communities, which is below the k asked for if the data left some empty.
    pub fn k(&self) -> usize {
        self.shares.k()
    }

    /// Fails unless `network` has the nodes and the degrees of the one that was fitted.
    pub fn require_fitted_to(&self, network: &Network) -> Result<()> {
        let degrees = (0..network.node_count()).map(|node| network.degree(node) as u32);
        if network.kind() == self.kind
            && network.ids() == self.ids
            && degrees.eq(self.degrees.iter().copied())
        {
            return Ok(());
        }
        Err(Error::InvalidInput("the network is not the one that was fitted".into()))
    }

    /// Whether the network has communities: false if the fit was to choose their number and found one,
    /// or if chance could have made those that it found. `None` if one was asked for.
    pub fn has_structure(&self) -> Option<bool> {
        (self.k() > 1 || self.options.k.is_none())
            .then_some(self.k() > 1 && self.levels.beats_chance)
    }

    /// The most communities that a [`cut`](Self::cut) can have.
    pub fn finest(&self) -> usize {
        self.levels
            .kept
            .iter()
            .map(|level| level.partition.k)
            .fold(self.hierarchy.finest(), usize::max)
    }

    /// The number of distinct pairs or triples that were fitted.
    pub fn edge_count(&self) -> usize {
        self.degrees.iter().map(|&degree| degree as usize).sum::<usize>() / self.kind.ends()
    }

    /// The number of nodes, of all types.
    pub fn node_count(&self) -> usize {
        self.shares.node_count()
    }

    /// The place of `node`'s type in [`Kind::types`], and the node's place within that type.
    #[inline]
    pub fn locate(&self, node: usize) -> (usize, usize) {
        let (mut side, mut index) = (0, node);
        while index >= self.ids[side].len() {
            (side, index) = (side + 1, index - self.ids[side].len());
        }
        (side, index)
    }

    /// The type and the id of `node`.
    #[inline]
    pub fn name(&self, node: usize) -> (&'static str, &str) {
        let (side, index) = self.locate(node);
        (self.kind.types()[side], self.ids[side].get(index))
    }

    /// The display name of `node`, or else its id.
    #[inline]
    pub fn label(&self, node: usize) -> &str {
        let (side, index) = self.locate(node);
        let label = (!self.labels[side].is_empty()).then(|| self.labels[side].get(index));
        label.filter(|label| !label.is_empty()).unwrap_or(self.ids[side].get(index))
    }

    /// In a folksonomy, the number of pure resources whose main community each one is.
    pub fn pure_resources(&self) -> Option<Vec<usize>> {
        let mut counts = vec![0; self.k()];
        let pure = self
            .purity
            .as_ref()?
            .pure
            .iter()
            .zip(self.nodes_of(RESOURCE))
            .filter(|resource| *resource.0);
        pure.filter_map(|resource| self.shares.row(resource.1).first())
            .for_each(|main| counts[main.0 as usize] += 1);
        Some(counts)
    }

    /// The numbers of the nodes of the type that is `side`th in [`Kind::types`].
    pub fn nodes_of(&self, side: usize) -> Range<usize> {
        let first = self.ids[..side].iter().map(Ids::len).sum();
        first..first + self.ids[side].len()
    }

    /// The number of the node with this type (one of [`Kind::types`]) and id.
    /// A tag may differ in letter case and spacing.
    pub fn find(&self, node_type: &str, id: &str) -> Option<usize> {
        let directory = Directory::new(self);
        directory.by_id(directory.side(node_type).ok()?, id)
    }

    /// The communities of which `node` is a member, with its shares in them, its main one first.
    #[inline]
    pub fn members(&self, node: usize) -> &[(u32, f32)] {
        self.shares.members(node, self.least_shares[node].into())
    }

    /// From 0 to 1: how sure `node`'s main community is. It is the fraction of restarts that agree on it, times
    /// the chance that it would still lead were the node's edges drawn again.
    ///
    /// `None` if it has no community, or if the model is from the first release.
    pub fn confidence(&self, node: usize) -> Option<f64> {
        let (votes, row) = (self.agreement.as_ref()?[node], self.shares.row(node));
        (!row.is_empty())
            .then(|| f64::from(votes) / f64::from(UNANIMOUS) * lead(row, self.evidence[node]))
    }

    /// The communities in which `node` has a share, its main one first.
    pub fn memberships(&self, node: usize) -> impl Iterator<Item = Membership> + '_ {
        let members = self.members(node).len();
        let row = self.shares.row(node).iter().enumerate();
        row.map(move |(rank, &(community, weight))| Membership {
            community,
            weight,
            member: rank < members,
        })
    }

    /// How evenly `node` is spread: 0 in one community, 1 in all alike. `None` if it has no shares.
    pub fn bridgeness(&self, node: usize) -> Option<f64> {
        let (row, k) = (self.shares.row(node), self.k() as f64);
        let squares: f64 = row.iter().map(|entry| f64::from(entry.1).powi(2)).sum();
        match row.len() {
            0 => None,
            1 => Some(0.0),
            _ => Some(1.0 - ((k * squares - 1.0) / (k - 1.0)).clamp(0.0, 1.0).sqrt()),
        }
    }

    /// Up to `count` members of several communities, by bridgeness times degree, highest first.
    pub fn bridges(&self, count: usize) -> Vec<usize> {
        let mut best = Vec::new();
        for node in (0..self.node_count()).filter(|&node| self.members(node).len() > 1) {
            keep_best(
                &mut best,
                self.bridgeness(node).unwrap_or(0.0) * f64::from(self.degrees[node]),
                node,
                count,
            );
        }
        best.into_iter().map(|bridge| bridge.1).collect()
    }

    /// A name for each community, from its most telling nodes, right nodes or tags.
    pub fn community_labels(&self) -> Vec<String> {
        let names = |side: usize| {
            let name = |leaders: Vec<usize>| {
                leaders.iter().map(|&node| self.label(node)).collect::<Vec<_>>().join(", ")
            };
            self.leaders(side, 3).into_iter().map(name).collect::<Vec<_>>()
        };
        // A community without a member of that type takes its name from another type.
        let sides = (0..self.ids.len()).map(|step| (step + 1) % self.ids.len());
        let fill = |best: Vec<String>, next: Vec<String>| {
            best.into_iter()
                .zip(next)
                .map(|(best, next)| if best.is_empty() { next } else { best })
                .collect()
        };
        sides.map(names).reduce(fill).unwrap_or_default()
    }

    /// Whether any node has a display name.
    pub fn has_labels(&self) -> bool {
        self.labels.iter().any(|labels| !labels.is_empty())
    }

    /// For each community, up to `count` of its most telling members of the type that is `side`th in
    /// [`Kind::types`]: those with much evidence in it, and little elsewhere.
    pub fn leaders(&self, side: usize, count: usize) -> Vec<Vec<usize>> {
        let mut leaders = vec![Vec::new(); self.k()];
        for node in self.nodes_of(side) {
            for &(community, share) in self.members(node) {
                let rank = f64::from(self.evidence[node] * share * share);
                keep_best(&mut leaders[community as usize], rank, node, count);
            }
        }
        leaders.into_iter().map(|best| best.into_iter().map(|leader| leader.1).collect()).collect()
    }
}

/// Offers `node` to a list of the `count` highest ranks so far.
fn keep_best(best: &mut Vec<(f64, usize)>, rank: f64, node: usize, count: usize) {
    if best.len() < count || best.last().is_some_and(|last| rank > last.0) {
        best.insert(best.partition_point(|other| other.0 >= rank), (rank, node));
        best.truncate(count);
    }
}
