//! A model as people read it: its communities, its nodes, and why they belong together.

use serde::Serialize;

use super::{Community, Directory, Membership, Model, Trait};
use crate::base::{Error, Result, add_up, best, margins};
use crate::data::Network;

/// A node, by name.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Named<'a> {
    /// Its number in the model.
    pub number: usize,
    /// Its type.
    #[serde(rename = "type")]
    pub node_type: &'static str,
    /// Its id.
    pub node: &'a str,
    /// Its display name, or else its id.
    pub label: &'a str,
}

/// A community, with what it is called.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Heading {
    /// Its number.
    pub community: usize,
    /// What it is called, as in [`Model::community_labels`].
    pub label: String,
    /// Its size and quality.
    #[serde(flatten)]
    pub measures: Community,
}

/// One of a community's members.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Member<'a> {
    /// The node.
    #[serde(flatten)]
    pub name: Named<'a>,
    /// Its share in the community.
    pub weight: f32,
    /// Its number of edges.
    pub degree: u32,
}

/// What ties a community to another.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Tie {
    /// The other's number.
    pub community: usize,
    /// The number of nodes that are members of both.
    pub shared: usize,
    /// The fraction of the weight at this one's members that leads to a member of the other.
    /// It is the model's estimate, until [`Links::count`](crate::Links::count) has seen the edges.
    pub links: f64,
}

/// A community, its members and its neighbours.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct CommunityView<'a> {
    /// The community.
    #[serde(flatten)]
    pub heading: Heading,
    /// Its most telling members of each type.
    pub members: Vec<Member<'a>>,
    /// The attributes that set it apart, the most telling first.
    pub attributes: Vec<Trait>,
    /// The communities that it is most tied to, each with its label.
    pub neighbours: Vec<Neighbour>,
}

/// A neighbouring community.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Neighbour {
    /// What ties it to the one in view.
    #[serde(flatten)]
    pub tie: Tie,
    /// What it is called, as in [`Model::community_labels`].
    pub label: String,
}

/// A node's part in one community, and the links that explain it.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Part<'a> {
    /// The community.
    pub community: usize,
    /// What it is called, as in [`Model::community_labels`].
    pub label: String,
    /// The node's share.
    pub weight: f32,
    /// Whether it counts as a member.
    pub member: bool,
    /// The number of its edges that this community explains best, if the edges are at hand.
    pub links: Option<usize>,
    /// The most telling nodes at the other ends of those.
    pub through: Vec<Named<'a>>,
}

/// A node and its shares.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct NodeView<'a> {
    /// The node.
    #[serde(flatten)]
    pub name: Named<'a>,
    /// Its number of edges.
    pub degree: u32,
    /// As in [`Model::bridgeness`].
    pub bridgeness: Option<f64>,
    /// As in [`Model::confidence`].
    pub confidence: Option<f64>,
    /// Its shares, largest first.
    pub shares: Vec<Part<'a>>,
}

/// Makes the views of one model.
#[derive(Debug)]
pub struct Views<'a> {
    model: &'a Model,
    labels: Vec<String>,
}

impl<'a> Views<'a> {
    /// This takes one pass over the shares.
    pub fn new(model: &'a Model) -> Self {
        Self { model, labels: model.community_labels() }
    }

    /// The name of `node`.
    pub fn name(&self, node: usize) -> Named<'a> {
        let (node_type, id) = self.model.name(node);
        Named { number: node, node_type, node: id, label: self.model.label(node) }
    }

    /// Every community, in order.
    pub fn headings(&self) -> impl Iterator<Item = Heading> {
        (0..self.model.k()).map(|community| self.heading(community))
    }

    fn heading(&self, community: usize) -> Heading {
        Heading {
            community,
            label: self.labels[community].clone(),
            measures: self.model.communities[community],
        }
    }

    /// The community with this number, or else with this label.
    ///
    /// # Errors
    /// If there is none.
    pub fn find_community(&self, name: &str) -> Result<usize> {
        let by_number = name.parse().ok().filter(|&number| number < self.model.k());
        by_number.or_else(|| self.labels.iter().position(|label| label == name)).ok_or_else(|| {
            let last = self.model.k().saturating_sub(1);
            Error::InvalidInput(format!(
                "there is no community {name:?}: they are numbered from 0 to {last}"
            ))
        })
    }

    /// Every community, with up to `members` of each type and up to `neighbours`.
    pub fn communities(
        &self,
        members: usize,
        neighbours: usize,
    ) -> impl Iterator<Item = CommunityView<'a>> {
        let model = self.model;
        let leaders: Vec<_> =
            (0..model.ids.len()).map(|side| model.leaders(side, members)).collect();
        self.ties().into_iter().enumerate().map(move |(community, ties)| {
            let member = |&node: &usize| {
                let share =
                    model.shares.row(node).iter().find(|share| share.0 as usize == community);
                Member {
                    name: self.name(node),
                    weight: share.map_or(0.0, |share| share.1),
                    degree: model.degrees[node],
                }
            };
            let size = model.communities[community].size.max(1) as f64;
            let closest = best(
                ties.iter().map(|tie| tie.shared as f64 / size + tie.links).enumerate(),
                neighbours,
            );
            let neighbour = |(at, _): (usize, f64)| Neighbour {
                tie: ties[at],
                label: self.labels[ties[at].community].clone(),
            };
            CommunityView {
                heading: self.heading(community),
                members: leaders
                    .iter()
                    .flat_map(|leaders| &leaders[community])
                    .map(member)
                    .collect(),
                attributes: model.traits.get(community).cloned().unwrap_or_default(),
                neighbours: closest.into_iter().map(neighbour).collect(),
            }
        })
    }

    /// The community with this number or label, with up to `count` members of each type and as many
    /// neighbours. With the fitted `network`, the links to those are counted.
    ///
    /// # Errors
    /// If there is no such community, or `network` is another one.
    pub fn community(
        &self,
        name: &str,
        network: Option<&Network>,
        count: usize,
    ) -> Result<CommunityView<'a>> {
        let community = self.find_community(name)?;
        let mut views = Vec::from_iter(self.communities(count, count).nth(community));
        if let Some(network) = network {
            self.model.links(network)?.count(&mut views);
        }
        Ok(views.remove(0))
    }

    fn ties(&self) -> Vec<Vec<Tie>> {
        let (model, mut shared) = (self.model, hashbrown::HashMap::<_, usize>::new());
        for node in 0..model.node_count() {
            let members = model.members(node);
            for (at, one) in members.iter().enumerate().take(8) {
                for other in members[..at].iter() {
                    *shared.entry((one.0.min(other.0), one.0.max(other.0))).or_default() += 1
                }
            }
        }
        let flows =
            model.flows(0).into_iter().flat_map(|(c, d, flow)| [(c, d, flow), (d, c, flow)]);
        let overlaps = shared.keys().flat_map(|&(c, d)| [(c, d, 0.0), (d, c, 0.0)]);
        let pairs = add_up(flows.chain(overlaps).collect());
        let totals = margins(&pairs, model.k()).0;
        let mut ties = vec![Vec::new(); model.k()];
        for (c, d, flow) in pairs.into_iter().filter(|pair| pair.0 != pair.1) {
            let shared = shared.get(&(c.min(d), c.max(d))).copied().unwrap_or(0);
            ties[c as usize].push(Tie {
                community: d as usize,
                shared,
                links: flow / totals[c as usize].max(f64::MIN_POSITIVE),
            });
        }
        ties
    }

    /// A node's shares, without their links.
    pub fn node(&self, node: usize) -> NodeView<'a> {
        let part = |share: Membership| Part {
            community: share.community as usize,
            label: self.labels[share.community as usize].clone(),
            weight: share.weight,
            member: share.member,
            links: None,
            through: Vec::new(),
        };
        let model = self.model;
        NodeView {
            name: self.name(node),
            degree: model.degrees[node],
            bridgeness: model.bridgeness(node),
            confidence: model.confidence(node),
            shares: model.memberships(node).map(part).collect(),
        }
    }

    /// A node's shares, each with up to `count` of the neighbours in the fitted `network` that explain it.
    ///
    /// # Errors
    /// If `network` is not the one that was fitted.
    pub fn explained(&self, node: usize, network: &Network, count: usize) -> Result<NodeView<'a>> {
        let reasons = self.model.links(network)?.reasons(node, count);
        let mut view = self.node(node);
        for (part, reason) in view.shares.iter_mut().zip(reasons) {
            part.links = Some(reason.links);
            part.through = reason.through.into_iter().map(|other| self.name(other)).collect();
        }
        Ok(view)
    }

    /// Up to `count` nodes that bridge communities, as in [`Model::bridges`].
    pub fn bridges(&self, count: usize) -> Vec<NodeView<'a>> {
        self.model.bridges(count).into_iter().map(|node| self.node(node)).collect()
    }

    /// The same among the nodes of one type, if one is given.
    ///
    /// # Errors
    /// If the model has no such type.
    pub fn bridges_of(&self, node_type: Option<&str>, count: usize) -> Result<Vec<NodeView<'a>>> {
        let nodes = Directory::new(self.model).nodes(node_type)?;
        Ok(self.model.bridges_among(nodes, count).into_iter().map(|node| self.node(node)).collect())
    }
}
