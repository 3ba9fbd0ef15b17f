//! What a fit found, and views of it.

mod affinity;
mod describe;
mod directory;
mod enrichment;
mod highlights;
mod links;
mod names;
mod parts;
mod rates;
pub mod views;

use std::ops::Range;

pub(crate) use affinity::Affinity;
pub use directory::Directory;
pub use enrichment::{Enrichment, FALSE_DISCOVERY_RATE, Trait};
pub use links::{Link, Links, Reason};
pub use parts::{Community, Holdout, ModelParts, Rate};

use crate::base::{Error, Result};
use crate::data::{Adjacency, Ids, Network, RESOURCE, Schema};
use crate::method::{UNANIMOUS, lead};

/// A node's part in one community.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Membership {
    /// The community's number.
    pub community: u32,
    /// The share of the node's links that the community explains.
    pub weight: f32,
    /// Whether the node counts as a member.
    pub member: bool,
}

/// Overlapping communities, and every node's shares in them. It dereferences to its [`ModelParts`], which are read-only.
#[derive(Debug, Clone, PartialEq)]
pub struct Model(pub(crate) ModelParts);

impl std::ops::Deref for Model {
    type Target = ModelParts;

    fn deref(&self) -> &ModelParts {
        &self.0
    }
}

fn not_fitted() -> Error {
    Error::InvalidInput("the network is not the one that was fitted".into())
}

impl Model {
    /// The number of communities, which is below the k asked for if the data left some empty.
    pub fn k(&self) -> usize {
        self.shares.k()
    }

    /// What its edges' ends are.
    pub fn schema(&self) -> &'static Schema {
        self.kind.schema()
    }

    /// The network that was fitted, from its saved arrays.
    ///
    /// # Errors
    /// If they are damaged, or of another network.
    pub fn network_from(&self, arrays: Adjacency) -> Result<Network> {
        let network = Network::from_arrays(self.kind, &self.ids, &self.labels, arrays)
            .ok_or_else(not_fitted)?;
        self.require_fitted_to(&network).map(|()| network)
    }

    /// Checks that `network` is the one that was fitted.
    ///
    /// # Errors
    /// If its nodes or their degrees differ.
    pub fn require_fitted_to(&self, network: &Network) -> Result<()> {
        let degrees = (0..network.node_count()).map(|node| network.degree(node) as u32);
        if network.kind() == self.kind
            && network.ids() == self.ids
            && degrees.eq(self.degrees.iter().copied())
        {
            return Ok(());
        }
        Err(not_fitted())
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

    /// The place of `node`'s type in [`Kind::types`](crate::Kind::types), and the node's place within that type.
    #[inline]
    pub fn locate(&self, node: usize) -> (usize, usize) {
        let (mut side, mut index) = (0, node);
        while index >= self.ids[side].len() {
            index -= self.ids[side].len();
            side += 1;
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
        for main in pure.filter_map(|resource| self.shares.row(resource.1).first()) {
            counts[main.0 as usize] += 1;
        }
        Some(counts)
    }

    /// The numbers of the nodes of the type that is `side`th in [`Kind::types`](crate::Kind::types).
    pub fn nodes_of(&self, side: usize) -> Range<usize> {
        let first = self.ids[..side].iter().map(Ids::len).sum();
        first..first + self.ids[side].len()
    }

    pub(crate) fn types(&self) -> Vec<Range<usize>> {
        (0..self.ids.len()).map(|side| self.nodes_of(side)).collect()
    }

    /// The number of the node with this type (one of [`Kind::types`](crate::Kind::types)) and id.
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
        let votes = self.agreement.as_ref()?[node];
        let row = self.shares.row(node);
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
        let row = self.shares.row(node);
        let k = self.k() as f64;
        let squares: f64 = row.iter().map(|entry| f64::from(entry.1).powi(2)).sum();
        match row.len() {
            0 => None,
            1 => Some(0.0),
            _ => Some(1.0 - ((k * squares - 1.0) / (k - 1.0)).clamp(0.0, 1.0).sqrt()),
        }
    }

    /// Whether any node has a display name.
    pub fn has_labels(&self) -> bool {
        self.labels.iter().any(|labels| !labels.is_empty())
    }
}
