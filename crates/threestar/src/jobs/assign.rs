//! Placing new nodes among a model's communities.

use super::resume::Resumption;
use crate::backend::cpu::Cpu;
use crate::base::{Observer, Result, require_option};
use crate::data::{Joined, Network, Partition, Shares};
use crate::method::{Communities, Context, Plan, carried, tuning, weights};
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
    /// If `edges` is another kind of network than the model's, if it has attributes to use, or if the observer asks to stop.
    pub fn assign(&self, edges: &Network, observer: &dyn Observer) -> Result<Assignment> {
        let rule = "need the network that was fitted, whose own they are held against";
        require_option(!edges.uses_attributes(), "attributes", rule)?;
        self.place(edges, &Directory::new(self).known(edges)?, observer)
    }

    /// The same, also by the attributes of `edges`, which are held against those of the `network` that was fitted.
    ///
    /// # Errors
    /// As [`assign`](Self::assign), or if `network` is another one, or was fitted without attributes.
    pub fn assign_beside(
        &self,
        network: &Network,
        edges: &Network,
        observer: &dyn Observer,
    ) -> Result<Assignment> {
        self.require_fitted_to(network)?;
        let rule = "cannot place nodes in a model that was fitted without any";
        require_option(network.uses_attributes() || !edges.uses_attributes(), "attributes", rule)?;
        let Joined { network, old, added, .. } =
            network.joined(edges, &Directory::new(self).known(edges)?)?;
        let all = self.place(&network, &old, observer)?;
        Ok(Assignment {
            nodes: (0..added.len())
                .filter(|&node| added[node].is_some_and(|at| old[at].is_none()))
                .collect(),
            shares: all.shares.carried(&added),
            least_shares: carried(&all.least_shares, &added, 1.0),
            evidence: carried(&all.evidence, &added, 0.0),
        })
    }

    /// Whether `edges` have attributes that only [`assign_beside`](Self::assign_beside) can make use of.
    pub fn needs_network_for(&self, edges: &Network) -> bool {
        edges.uses_attributes() || (edges.attributes().is_some() && !self.sources.is_empty())
    }

    /// Places the nodes of `edges` that are not `known`.
    fn place(
        &self,
        edges: &Network,
        known: &[Option<usize>],
        observer: &dyn Observer,
    ) -> Result<Assignment> {
        let plan = Plan::new(&self.options, self.kind)?;
        let degrees = edges.degrees();
        let mut outline = weights::outline(edges, &degrees, plan.method);
        // The edges are weighed as the fit's were, unless a table without weights counts each row as a typical edge.
        outline.scale = outline.scale.map(|own| self.weight_scale.unwrap_or(own));
        let degree =
            |node: usize| known[node].map_or(degrees.counts[node], |old| self.degrees[old]);
        let first = Vec::from_iter(outline.types[0].clone().map(degree));
        outline.cap = weights::degree_cap(
            self.schema(),
            plan.method,
            &first,
            &self.degrees[self.nodes_of(0)],
        );
        let cpu = Cpu::new(observer);
        let context = Context::load_as(&cpu, edges, degrees, outline, plan.seed, observer)?;

        let resting = Vec::from_iter(known.iter().map(Option::is_some));
        let nodes = Resumption {
            old: known,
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
