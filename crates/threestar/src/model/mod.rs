//! A fitted model.

mod describe;

use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::{Error, Ids, Kind, Learned, Options, Result, Shares};

/// A community's size and quality.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Community {
    /// The number of members.
    pub size: usize,
    /// The sum of all nodes' shares in it.
    pub mass: f64,
    /// The fraction of its links' weight that joins two of its members.
    pub internal: f64,
    /// That weight over what chance would put there.
    pub lift: f64,
}

/// How strongly one community links to another, or to itself.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Rate {
    /// The community at the edges' source, or left end.
    pub source: u32,
    /// The community at their target, or right end.
    pub target: u32,
    /// The expected weight from a node wholly in `source` to a node wholly in `target`.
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
    /// Each node's shares, which sum to 1. A node about which nothing is known has none.
    pub shares: Shares,
    /// Each node's number of edges.
    pub degrees: Vec<u32>,
    /// The weight of each node's edges that communities explain.
    pub strengths: Vec<f64>,
    /// The communities, largest first.
    pub communities: Vec<Community>,
    /// The rates between communities, where they matter.
    pub connectivity: Vec<Rate>,
    /// The options of the fit.
    pub options: Options,
    /// What the refinement learned, if it ran.
    pub learned: Option<Learned>,
}

/// Overlapping communities, and every node's shares in them. It dereferences to its [`ModelParts`].
#[derive(Debug, Clone, PartialEq)]
pub struct Model(ModelParts);

impl std::ops::Deref for Model {
    type Target = ModelParts;

    fn deref(&self) -> &ModelParts {
        &self.0
    }
}

impl TryFrom<ModelParts> for Model {
    type Error = Error;

    /// Checks that the parts agree in their sizes.
    fn try_from(parts: ModelParts) -> Result<Self> {
        let (nodes, k) = (parts.shares.node_count(), parts.shares.k());
        let agree = parts.ids.len() == parts.kind.types().len()
            && [parts.ids.iter().map(Ids::len).sum(), parts.degrees.len(), parts.strengths.len()]
                == [nodes; 3]
            && parts.communities.len() == k
            && parts.connectivity.iter().all(|rate| (rate.source.max(rate.target) as usize) < k);
        if agree {
            Ok(Self(parts))
        } else {
            Err(Error::InvalidInput("the model's parts differ in size".into()))
        }
    }
}

impl Model {
    /// The number of communities, which is below the k asked for if the data left some empty.
    pub fn k(&self) -> usize {
        self.shares.k()
    }

    /// The number of nodes, of all types.
    pub fn node_count(&self) -> usize {
        self.shares.node_count()
    }

    /// The type and the id of `node`.
    #[inline]
    pub fn name(&self, node: usize) -> (&'static str, &str) {
        let (side, index) =
            node.checked_sub(self.ids[0].len()).map_or((0, node), |index| (1, index));
        (self.kind.types()[side], self.ids[side].get(index))
    }

    /// The numbers of the nodes of the type that is `side`th in [`Kind::types`].
    pub fn nodes_of(&self, side: usize) -> Range<usize> {
        let first = self.ids[..side].iter().map(Ids::len).sum();
        first..first + self.ids[side].len()
    }

    /// The number of the node with this type (`node`, `left` or `right`) and id.
    pub fn find(&self, node_type: &str, id: &str) -> Option<usize> {
        let side = self.kind.types().iter().position(|&name| name == node_type)?;
        Some(self.nodes_of(side).start + self.ids[side].position(id)?)
    }

    /// The communities in which `node` has a share, its main one first.
    pub fn memberships(&self, node: usize) -> impl Iterator<Item = Membership> + '_ {
        let members = self.shares.members(node, self.options.threshold).len();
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
        for node in (0..self.node_count())
            .filter(|&node| self.shares.members(node, self.options.threshold).len() > 1)
        {
            keep_best(
                &mut best,
                self.bridgeness(node).unwrap_or(0.0) * f64::from(self.degrees[node]),
                node,
                count,
            );
        }
        best.into_iter().map(|bridge| bridge.1).collect()
    }

    /// For each community, up to `count` members with the most weight in it. In a bipartite graph
    /// they are right nodes, such as words or films, as long as it has any.
    pub fn leaders(&self, count: usize) -> Vec<Vec<usize>> {
        let first_preferred = self.nodes_of(self.ids.len() - 1).start;
        let mut leaders = vec![Vec::new(); self.k()];
        for node in 0..self.node_count() {
            for &(community, share) in self.shares.members(node, self.options.threshold) {
                // The square favours those who belong here over hubs who pass through.
                let rank =
                    (node >= first_preferred, self.strengths[node] * f64::from(share * share));
                keep_best(&mut leaders[community as usize], rank, node, count);
            }
        }
        leaders.into_iter().map(|best| best.into_iter().map(|leader| leader.1).collect()).collect()
    }
}

/// Offers `node` to a list of the `count` highest ranks so far.
fn keep_best<Rank: PartialOrd>(
    best: &mut Vec<(Rank, usize)>,
    rank: Rank,
    node: usize,
    count: usize,
) {
    let place = best.partition_point(|other| other.0 >= rank);
    if place < count {
        best.insert(place, (rank, node));
        best.truncate(count);
    }
}
