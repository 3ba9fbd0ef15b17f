//! Placing new nodes among a model's communities.

use super::resume::Resumption;
use crate::backend::cpu::Cpu;
use crate::base::{Observer, Result};
use crate::data::{Network, Partition, Shares};
use crate::method::{Communities, Context, Method, Plan, tuning, weights};
use crate::model::{Directory, Model};

/// Fewer edges than this into communities are as often noise as membership.
const LEAST_EVIDENCE: f32 = 2.5;

/// The shares of the nodes that a model does not have, by their numbers in the network of their edges.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Assignment {
    /// The new nodes.
    pub nodes: Vec<usize>,
    /// The shares. Only the new nodes have any, and only if their edges reach a community.
    pub shares: Shares,
    /// For each node, the least share that makes it a member.
    pub least_shares: Vec<f32>,
    /// The number of typical edges that communities explain at each node.
    pub evidence: Vec<f32>,
}

impl Assignment {
    /// Whether the shares of `node` rest on too few edges to be trusted.
    pub fn is_thin(&self, node: usize) -> bool {
        self.evidence[node] < LEAST_EVIDENCE || self.shares.row(node).is_empty()
    }
}

impl Model {
    /// Places the nodes of `edges` that the model does not have, by their links to its own and to each other.
    ///
    /// # Errors
    /// If `edges` is another kind of network than the model's, or the observer asks to stop.
    pub fn assign(&self, edges: &Network, observer: &dyn Observer) -> Result<Assignment> {
        let known = Directory::new(self).known(edges)?;
        let plan = Plan::new(&self.options, self.kind)?;
        let degrees = edges.degrees();
        let mut outline = weights::outline(edges, &degrees, plan.method);
        // The edges are weighed as the fit's were, unless a table without weights counts each row as a typical edge.
        outline.scale = outline.scale.map(|own| self.weight_scale.unwrap_or(own));
        if let Some(side) = self.schema().users.filter(|_| plan.method != Method::Paper) {
            let degree =
                |user: usize| known[user].map_or(degrees.counts[user], |old| self.degrees[old]);
            let users = Vec::from_iter(outline.types[side].clone().map(degree));
            outline.cap = weights::degree_cap(&users, &self.degrees[self.nodes_of(side)]);
        }
        let cpu = Cpu::new(observer);
        let context = Context::load_as(&cpu, edges, degrees, outline, observer)?;

        let resting = Vec::from_iter(known.iter().map(Option::is_some));
        let nodes = Resumption {
            old: &known,
            resting: &resting,
            groups: &Partition::nobody(known.len()),
            sweeps: tuning::SWEEPS,
        };
        let Communities { memberships, evidence, .. } = self.resume(&context, &plan, &nodes)?;
        let is_new = |node: &usize| !resting[*node];
        Ok(Assignment {
            nodes: (0..known.len()).filter(is_new).collect(),
            shares: memberships
                .shares
                .carried(&Vec::from_iter((0..known.len()).map(|node| Some(node).filter(is_new)))),
            least_shares: memberships.least,
            evidence,
        })
    }
}
