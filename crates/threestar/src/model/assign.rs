//! Placing new nodes among a model's communities.

use super::{Directory, Model};
use crate::backend::Sweeps;
use crate::backend::cpu::Cpu;
use crate::method::members::weakest_ties;
use crate::network::Evidence;
use crate::refine::{self, Shrinkage, Structure};
use crate::{Kind, Network, Observer, Result, Shares, WeightScale};

const SWEEPS: usize = 20;

/// Fewer edges than this into communities are as often noise as membership.
const LEAST_EVIDENCE: f32 = 2.5;

/// The shares of the nodes that a model does not have, by their numbers in the network of their edges.
#[derive(Debug, Clone, PartialEq)]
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
    pub fn assign(&self, edges: &Network, observer: &dyn Observer) -> Result<Assignment> {
        let (known, cpu) = (Directory::new(self).known(edges)?, Cpu::new(observer));
        // Weights are in the fit's unit, unless a table without any counts each row as a typical edge.
        let counts = edges.weights.as_deref().map(|weights| {
            self.weight_scale.unwrap_or_else(|| WeightScale::of(weights)).counts(weights)
        });
        let network = cpu.load_as(edges, Evidence { counts, muted: Vec::new() })?;
        let mut rules = refine::first_rules(self.kind, self.learned.as_ref());
        rules.sizes = refine::fractions(&self.volumes());
        rules.links = Structure::of_model(self, edges.edge_count()).links(self.kind);

        let (nodes, mut memory) = (known.len(), cpu.edge_memory(&network)?);
        let (mut counts, mut evidence) = (Shares::empty(nodes), Vec::new());
        for _ in 0..SWEEPS {
            // A known node has its counts from the fit besides those from these edges.
            let all = Shares::from_rows(nodes, self.k(), |node, row| {
                row.extend(counts.row(node));
                if let Some(old) = known[node] {
                    row.extend(
                        self.shares
                            .row(old)
                            .iter()
                            .map(|&(c, share)| (c, share * self.evidence[old])),
                    );
                    crate::shares::add_repeats(row);
                }
            });
            let mut all = cpu.upload_counts(&all, &vec![1.0; nodes], usize::MAX)?;
            cpu.sweep(&network, &mut all, &mut memory, &rules)?;
            (counts, evidence) = cpu.download(&all)?;
        }
        let counts = Shares::from_rows(nodes, self.k(), |node, row| {
            row.extend(counts.row(node).iter().filter(|_| known[node].is_none()));
        });
        let shrinkage =
            if self.kind == Kind::Folksonomy { Shrinkage::ByPurity } else { Shrinkage::Uniform };
        let shares = refine::shares(&counts, shrinkage);
        let least_shares = match self.options.member_threshold() {
            Some(threshold) => vec![threshold as f32; nodes],
            None => weakest_ties(&shares, &evidence, &rules.sizes),
        };
        Ok(Assignment {
            nodes: (0..nodes).filter(|&node| known[node].is_none()).collect(),
            shares,
            least_shares,
            evidence,
        })
    }
}
