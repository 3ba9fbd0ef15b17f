//! Another level of a fitted model, or another rule for its members.

use super::memory::require_memory_for_fit;
use crate::backend::Backend;
use crate::backend::cpu::Cpu;
use crate::base::{Observer, Result, require};
use crate::data::{Memberships, Network, Partition};
use crate::method::{
    Communities, Context, Forest, Hierarchy, Level, Merger, Options, Plan, Provenance, Start,
    components, connected_memberships, distinct,
};
use crate::model::Model;

impl Model {
    /// The model with `k` communities, or with another least share for a member. The result can be cut in turn.
    ///
    /// `network` must be the one that was fitted. With it, a level that local moves found is refined as a fit
    /// would refine it, and the communities' quality is measured. Without it, or after a start from the
    /// tensor, shares are added up along the [hierarchy](crate::stored::ModelParts::hierarchy); a level below that has no overlap.
    ///
    /// # Errors
    /// If `k` is outside the model's levels, the threshold is not from 0 to 1, `network` is another one, or memory is short.
    pub fn cut(
        &self,
        k: Option<usize>,
        threshold: Option<f64>,
        network: Option<&Network>,
        observer: &dyn Observer,
    ) -> Result<Self> {
        let threshold = threshold.or(self.options.threshold);
        let options = Options { k: k.or(self.options.k), threshold, ..self.options.after_fit() };
        let plan = Plan::new(&options, self.kind)?;
        let levels = self.hierarchy.coarsest()..=self.finest();
        let limits = format!(
            "this model can be cut into {} to {} communities; for another number, fit again",
            levels.start(),
            levels.end()
        );
        require(k.is_none_or(|k| levels.contains(&k)), &limits)?;
        let cpu = Cpu::new(observer);
        let context =
            network.map(|network| self.context_on(&cpu, network, observer)).transpose()?;

        let k = k.filter(|&k| k != self.k());
        let kept =
            k.filter(|&k| k > 1).and_then(|k| Some((k, self.kept_for(k, context.as_ref())?)));
        match (kept, &context) {
            (Some((k, at)), Some(context)) => {
                let level =
                    self.kept_with(k, at, |partition| context.merger(&partition.to_shares()))?;
                let refined = level.refinement(context, &plan, self.levels.start)?.finish()?;
                let start = Provenance { level: Some(level.into()), ..self.provenance() };
                let communities = Communities::of(context, &plan, refined, &start)?;
                Self::describe(context, communities, start, None, &options)
            }
            (Some((k, at)), None) if k > self.hierarchy.finest() => {
                self.cut_unrefined(k, at, &options)
            }
            _ => self.cut_tree(context.as_ref(), k, &options),
        }
    }

    /// The context of the `network` that was fitted.
    pub(super) fn context_on<'a>(
        &self,
        cpu: &'a Cpu<'a>,
        network: &'a Network,
        observer: &'a dyn Observer,
    ) -> Result<Context<'a, Cpu<'a>>> {
        self.require_fitted_to(network)?;
        let plan = Plan { start: Some(Start::Moves), ..Plan::new(&self.options, self.kind)? };
        require_memory_for_fit(network, network.edge_count(), 1, &plan, None)?;
        Context::load(cpu, network, &plan, observer)
    }

    /// The place of the kept level from which one of `k` communities is best made.
    fn kept_for(&self, k: usize, context: Option<&Context<Cpu>>) -> Option<usize> {
        let kept = &self.levels.kept;
        let reaches = |&at: &usize| {
            let partition = &kept[at].partition;
            partition.k == k
                || context.is_none_or(|context| components::claimants(context, partition, k) >= k)
        };
        let mut finer = (0..kept.len()).filter(|&at| kept[at].partition.k >= k);
        finer.clone().find(reaches).or(finer.next_back())
    }

    /// The kept level `at` this place, with its communities joined by `merger` down to `k`.
    fn kept_with(
        &self,
        k: usize,
        at: usize,
        merger: impl FnOnce(&Partition) -> Result<Merger>,
    ) -> Result<Level> {
        let level = &*self.levels.kept[at];
        if level.partition.k == k {
            return Ok(level.clone());
        }
        let coarser = self.levels.kept[..at].last().map(|level| &**level);
        Ok(level.coarsened(k, merger(&level.partition)?, coarser))
    }

    fn cut_unrefined(&self, k: usize, at: usize, options: &Options) -> Result<Self> {
        let level = self.kept_with(k, at, |partition| Ok(self.merger_without_edges(partition)))?;
        let shares = level.partition.to_shares();
        let (memberships, numbers) =
            Memberships { shares, least: vec![1.0; self.node_count()] }.by_size();
        let mut stabilities = vec![None; numbers.len()];
        for (number, &stability) in numbers.iter().flatten().zip(&level.agreement.communities) {
            stabilities[*number as usize] = Some(stability.into());
        }
        let hierarchy = Hierarchy::above(
            numbers.len(),
            self.merger_without_edges(&Partition::of_main(&memberships.shares)),
        );
        let mut model = self.with_level::<Cpu>(
            None,
            memberships,
            stabilities,
            &vec![None; self.k()],
            hierarchy,
            options,
        )?;
        model.0.agreement = Some(level.agreement.nodes);
        Ok(model)
    }

    /// Joins first the communities of `partition` whose nodes have the same main community here.
    fn merger_without_edges(&self, partition: &Partition) -> Merger {
        let mut firsts = vec![None; self.k()];
        let pair = |(node, row): (usize, &[(u32, f32)])| {
            let label = partition.get(node)?;
            Some((
                label,
                *firsts[row.first()?.0 as usize].get_or_insert(label),
                self.degrees[node].into(),
            ))
        };
        Merger::new(self.shares.rows().enumerate().filter_map(pair).collect(), vec![0; partition.k])
    }

    /// The level of the hierarchy with `k` communities, or else this one, with the members that `options` make.
    pub(super) fn cut_tree<B: Backend>(
        &self,
        context: Option<&Context<B>>,
        k: Option<usize>,
        options: &Options,
    ) -> Result<Self> {
        let plan = Plan::new(options, self.kind)?;
        let tips = self.hierarchy.tips.as_ref().unwrap_or(&self.shares);
        // Each tip's community before and after.
        let before = self.hierarchy.communities();
        let (mut after, memberships) = match k {
            Some(k) => {
                let groups =
                    Forest::after(tips.k(), &self.hierarchy.steps[..tips.k() - k]).numbers();
                let (shares, kept) = distinct(tips.merged(&groups), &self.evidence, plan.threshold);
                let groups =
                    Vec::from_iter(groups.iter().map(|group| *kept.get((*group)? as usize)?));
                (
                    groups,
                    connected_memberships(
                        context,
                        &plan,
                        shares,
                        &self.evidence,
                        self.learned.as_ref(),
                    )?,
                )
            }
            None => {
                let given =
                    options.threshold.map(|threshold| vec![threshold as f32; self.node_count()]);
                let least = given.unwrap_or_else(|| self.least_shares.clone());
                (before.clone(), Memberships { shares: self.shares.clone(), least })
            }
        };
        let (memberships, order) = memberships.by_size();
        for community in &mut after {
            *community = community.and_then(|own| order[own as usize]);
        }

        let mut tip_of = vec![0; order.len()];
        let mut numbers =
            Vec::from_iter(self.hierarchy.tip_of.iter().map(|&tip| after[tip as usize]));
        // A community is as stable as the ones here that its tips are in.
        let mut sums = vec![(0.0, 0.0); order.len()];
        for (tip, mass) in tips.totals().into_iter().enumerate() {
            let Some(new) = after[tip] else { continue };
            tip_of[new as usize] = tip as u32;
            let Some(old) = before[tip] else { continue };
            numbers[old as usize].take_if(|number| *number != new);
            if let Some(stability) = self.communities[old as usize].stability {
                sums[new as usize].0 += mass * stability;
                sums[new as usize].1 += mass;
            }
        }
        let stabilities =
            sums.into_iter().map(|(stable, mass)| (mass > 0.0).then(|| stable / mass)).collect();
        let hierarchy =
            Hierarchy { tips: Some(tips.clone()), steps: self.hierarchy.steps.clone(), tip_of };
        self.with_level(context, memberships, stabilities, &numbers, hierarchy, options)
    }
}
