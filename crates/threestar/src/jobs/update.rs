//! Taking in new edges.

use super::memory::require_memory_for_fit;
use super::resume::Resumption;
use crate::backend::Graph;
use crate::backend::cpu::Cpu;
use crate::base::{Error, Observer, Quiet, Result, Stage, add_up, best_permutation};
use crate::data::{Joined, Network, Partition, RESOURCE, UNPLACED};
use crate::jobs::fit;
use crate::method::{
    Context, Hierarchy, Options, Plan, Provenance, Purity, Start, carried, tuning,
};
use crate::model::{Directory, Model, ModelParts};

impl Model {
    /// The model and the network after `edges` are added to the `network` that was fitted. The communities keep
    /// their numbers, and any new ones follow them.
    ///
    /// Only the nodes at the ends of the new edges change, unless those are over a fifth of all edges: then the
    /// whole is fitted again. An edge that is there already gains weight, and counts among the new
    /// network's [`repeats`](crate::Cleaning::repeats).
    ///
    /// # Errors
    /// If `network` is not the one that was fitted, or `edges` is of another kind; and as [`fit`].
    pub fn update(
        &self,
        network: &Network,
        edges: &Network,
        observer: &dyn Observer,
    ) -> Result<(Self, Network)> {
        self.require_fitted_to(network)?;
        let options = self.options.after_fit();
        let plan = Plan::new(&options, self.kind)?;
        require_memory_for_fit(
            network,
            network.edge_count() + edges.edge_count(),
            1,
            &Plan { start: Some(Start::Moves), ..plan },
            None,
        )?;
        let joined = network.joined(edges, &Directory::new(self).known(edges)?)?;
        let is_large =
            edges.edge_count() as f64 > tuning::MOST_ADDED * joined.network.edge_count() as f64;
        let refitted = is_large.then(|| self.refitted(&joined, &options, observer)).transpose()?;
        let mut model = refitted
            .flatten()
            .map_or_else(|| self.resumed(&joined, &plan, &options, observer), Ok)?;
        model.0.names =
            self.merged_names(&Vec::from_iter((0..self.k() as u32).map(Some)), model.k());
        model.0.options.k = options.k.map(|k| k.max(model.k()));
        Ok((model, joined.network))
    }

    fn resumed(
        &self,
        joined: &Joined,
        plan: &Plan,
        options: &Options,
        observer: &dyn Observer,
    ) -> Result<Self> {
        let Joined { network, old, is_touched, .. } = joined;
        observer.stage(Stage::Refine);
        let cpu = Cpu::new(observer);
        let context = Context::load(&cpu, network, plan, observer)?;
        let groups = self.new_communities(&context, joined)?;
        let resting = Vec::from_iter(is_touched.iter().map(|is_touched| !is_touched));
        let sweeps =
            self.learned.as_ref().map_or(0, |learned| learned.sweeps).max(tuning::FEW_SWEEPS);
        let found = self.resume(
            &context,
            plan,
            &Resumption { old, resting: &resting, groups: &groups, sweeps },
        )?;

        observer.stage(Stage::Describe);
        // New resources have not been through the rank test.
        let purity = self.purity.as_ref().map(|purity| {
            let first = self.nodes_of(RESOURCE).start;
            let resources = Vec::from_iter(
                old[context.outline.types[RESOURCE].clone()]
                    .iter()
                    .map(|old| old.map(|old| old - first)),
            );
            Purity {
                values: carried(&purity.values, &resources, 0.0),
                pure: carried(&purity.pure, &resources, false),
                ..*purity
            }
        });
        let start =
            Provenance { levels: self.levels.updated(old, &groups), purity, ..self.provenance() };
        let hierarchy = (groups.k == 0)
            .then(|| self.hierarchy.updated(&found.memberships.shares, old, &resting));
        Ok(Self::describe(&context, found, start, hierarchy, options)?.with_reachable_offers())
    }

    /// The communities among the nodes that have none yet, if they keep most of their weight inside and are not tiny.
    fn new_communities(&self, context: &Context<Cpu>, joined: &Joined) -> Result<Partition> {
        let Joined { network, old, is_touched, .. } = joined;
        let is_unplaced = |node: usize| {
            is_touched[node] && old[node].is_none_or(|old| self.shares.row(old).is_empty())
        };
        let mut groups = Partition::nobody(old.len());
        let Some((among, nodes)) =
            network.among(&Vec::from_iter((0..old.len()).map(is_unplaced)))?
        else {
            return Ok(groups);
        };
        let parts = fit(
            &among,
            &Options { seed: self.options.seed, ..Options::default() },
            &Quiet(context.observer),
        )?;
        let parts = match parts.has_structure() {
            Some(true) => Partition::of_main(&parts.shares),
            _ => Partition::compact(among.components(), nodes.len()),
        };
        groups.k = parts.k;
        for (node, label) in nodes.into_iter().zip(parts.labels) {
            groups.labels[node] = label;
        }

        let contraction = context.contract(&groups)?;
        let least =
            tuning::LEAST_COMPONENT * contraction.volumes().iter().sum::<f64>() / self.k() as f64;
        let stands = |group: usize| {
            contraction.volumes()[group] > least.max(2.0 * contraction.cuts()[group])
        };
        let labels = (0..groups.k)
            .map(|group| if stands(group) { group as u32 } else { UNPLACED })
            .collect();
        Ok(groups.prolong(&Partition::compact(labels, parts.k)))
    }

    /// A new fit, numbered after this model, if the network can hold a community for each of its own.
    fn refitted(
        &self,
        joined: &Joined,
        options: &Options,
        observer: &dyn Observer,
    ) -> Result<Option<Self>> {
        let Joined { network, old, .. } = joined;
        let with = |k| fit(network, &Options { k, ..options.clone() }, observer);
        let mut fresh = with(None)?;
        // A community is new if it has under half the usual fraction of old edges.
        let main = Partition::of_main(&fresh.shares);
        let before = main.totals(|node| old[node].map_or(0.0, |old| self.degrees[old].into()));
        let usual = self.edge_count() as f64 / fresh.edge_count() as f64;
        let after = main.totals(|node| fresh.degrees[node].into());
        let new = before
            .iter()
            .zip(after)
            .filter(|&(before, after)| 2.0 * before < usual * after)
            .count();
        let k = self.k() + new;
        if fresh.k() < k || (options.k.is_some() && fresh.k() > k) {
            fresh = match with(Some(k)) {
                Err(Error::TooManyCommunities { .. }) => return Ok(None),
                outcome => outcome?,
            };
        }
        if fresh.k() < self.k() {
            return Ok(None);
        }

        // Each old number goes to the community that has most of its nodes.
        let main_of = |model: &Self, node: usize| Some(model.shares.row(node).first()?.0);
        let both = (0..old.len())
            .filter_map(|node| Some((main_of(self, old[node]?)?, main_of(&fresh, node)?, 1.0)));
        let mut overlaps = vec![Vec::new(); fresh.k()];
        for (before, after, nodes) in add_up(both.collect()) {
            overlaps[before as usize].push((after as usize, nodes));
        }
        let mut numbers = vec![None; fresh.k()];
        for (number, community) in (0..).zip(best_permutation(&overlaps)) {
            numbers[community] = Some(number);
        }
        Ok(Some(fresh.renumbered(&numbers)))
    }

    fn renumbered(self, numbers: &[Option<u32>]) -> Self {
        let mut order = Vec::from_iter(0..self.k());
        order.sort_by_key(|&community| numbers[community]);
        let hierarchy = Hierarchy {
            tips: Some(self.hierarchy.tips.as_ref().unwrap_or(&self.shares).clone()),
            steps: self.hierarchy.steps.clone(),
            tip_of: order.iter().map(|&old| self.hierarchy.tip_of[old]).collect(),
        };
        Self(ModelParts {
            shares: self.shares.regroup(numbers),
            communities: order.iter().map(|&old| self.communities[old]).collect(),
            traits: self.kept_traits(numbers, self.k()),
            connectivity: self.merged_rates(numbers),
            hierarchy,
            ..self.0
        })
    }
}
