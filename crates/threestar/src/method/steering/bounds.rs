//! Bounds on the communities' sizes.

use super::balance::Balancer;
use super::{Steering, impossible, matched, pins_of};
use crate::backend::Backend;
use crate::base::{Key, Message, Result, Setting};
use crate::data::{Memberships, Partition, Seeds};
use crate::message;
use crate::method::levels::refinement_from;
use crate::method::start::Started;
use crate::method::{Context, Plan, Provenance};

/// The least and the most members of a community.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Bounds {
    pub least: usize,
    pub most: usize,
}

impl Bounds {
    pub fn contains(self, size: usize) -> bool {
        (self.least..=self.most).contains(&size)
    }

    /// Refuses bounds that so many `nodes` cannot meet, in `k` communities or in any number.
    pub fn require_room(self, nodes: usize, k: Option<usize>) -> Result<()> {
        let least = Setting::new("min_size", self.least);
        let most = Setting::new("max_size", self.most);
        let fewest = nodes.div_ceil(self.most);
        let cause = match k {
            None if self.least > nodes => {
                message![least, format!(" is more than the {nodes} nodes")]
            }
            None if fewest * self.least > nodes => message![
                format!("{nodes} nodes cannot be divided into communities between "),
                least,
                " and ",
                most
            ],
            Some(k) if k < fewest => message![
                format!("{k} communities of "),
                most,
                format!(" cannot hold the {nodes} nodes: that takes {fewest}")
            ],
            Some(k) if k.saturating_mul(self.least) > nodes => message![
                format!("{nodes} nodes cannot fill {k} communities of "),
                least,
                format!(": they fill {}", nodes / self.least)
            ],
            _ => return Ok(()),
        };
        impossible(cause)
    }

    /// A start within these bounds, as near to the communities that were `found` as may be.
    pub fn start<'a, B: Backend>(
        self,
        context: &'a Context<B>,
        plan: &Plan,
        found: Partition,
        provenance: Provenance,
    ) -> Result<Started<'a, B>> {
        let seeds = context.nodes.seeds();
        let key = Key::new(plan.seed, "bounds");
        let mut balancer = Balancer::new(context.pairs()?, found, self, context.observer);
        balancer.split(key)?;
        balancer.merge(plan.k, seeds.map_or(1, Seeds::groups))?;
        let nodes = balancer.partition.sizes().iter().sum::<u32>() as usize;
        if nodes == 0 {
            let cause = "no connected part of the network has as many nodes as ";
            return impossible(message![cause, Setting::new("min_size", self.least)]);
        }
        self.require_room(nodes, plan.k)?;

        let unmet = || {
            Message::from("the bounds on the sizes cannot be met with these ")
                .then(Setting::named("seeds"))
        };
        let mut steering =
            Steering { partition: None, pins: Vec::new(), names: Vec::new(), bounds: None };
        if let Some(seeds) = seeds {
            let communities = matched(seeds, &balancer.partition).into_iter();
            let Some(communities) = communities.collect::<Option<Vec<_>>>() else {
                return impossible(unmet());
            };
            steering = Steering::of_seeds(seeds, &communities, !seeds.are_whole(context.linked()));
        }
        if !balancer.balance(&steering.pins)? {
            return impossible(unmet());
        }
        let partition = balancer.partition;
        let refinement = refinement_from(context, plan, &partition, context.mixing(&partition)?)?;
        let refinement = refinement.with_pins(steering.pins.clone());
        let steering = Steering { partition: Some(partition), bounds: Some(self), ..steering };
        Ok((refinement, provenance.steered(steering)))
    }

    /// Ends the weakest of the memberships that are neither main nor `pins`, in each community that has too many.
    pub(super) fn trim(self, memberships: &mut Memberships, pins: &[(u32, u32)]) {
        let mut lesser = Vec::new();
        for node in 0..memberships.least.len() {
            let own = memberships.of(node).iter().skip(1);
            let loose = own.filter(|share| pins_of(pins, node).all(|pin| pin != share.0));
            lesser.extend(loose.map(|&(community, share)| (share, node, community as usize)));
        }
        lesser.sort_by(|a, b| a.0.total_cmp(&b.0));
        let mut sizes = memberships.sizes();
        for (share, node, community) in lesser {
            if sizes[community] > self.most {
                // A node's weaker memberships go with it.
                let before = memberships.of(node).len();
                memberships.least[node] = memberships.least[node].max(share.next_up());
                for lost in &memberships.shares.row(node)[memberships.of(node).len()..before] {
                    sizes[lost.0 as usize] -= 1;
                }
            }
        }
    }
}
