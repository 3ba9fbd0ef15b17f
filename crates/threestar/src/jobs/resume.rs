//! Going on with a model's refinement, for some of the nodes of another network.

use crate::backend::cpu::Cpu;
use crate::base::Result;
use crate::data::{Memberships, Partition, Shares, TAG, USER, fractions};
use crate::method::{
    Communities, Context, Mixing, Plan, Refined, Refinement, ShareRule, Structure, UNDECIDED,
    carried, lead, least_shares,
};
use crate::model::Model;

/// The nodes of a network, as a model knows them.
pub(super) struct Resumption<'a> {
    /// Each node's number in the model, unless it is new.
    pub old: &'a [Option<usize>],
    pub resting: &'a [bool],
    /// Communities that are to follow the model's own.
    pub groups: &'a Partition,
    pub sweeps: usize,
}

impl Model {
    /// Refines the nodes of `context` that do not rest. The model's communities keep their numbers.
    pub(super) fn resume(
        &self,
        context: &Context<Cpu>,
        plan: &Plan,
        nodes: &Resumption,
    ) -> Result<Communities> {
        let Resumption { old, resting, groups, sweeps } = *nodes;
        let weights = &context.weights;
        let k = self.k() + groups.k;
        let group = |node: usize| groups.get(node).map(|group| self.k() as u32 + group);
        let mixing = Mixing::applies(self.schema(), k).then(|| {
            Mixing::restore(
                [USER, TAG].map(|side| self.flows(side)),
                &self.shares,
                &self.evidence,
                &self.types(),
                k,
            )
        });
        let rule = ShareRule::new(self.schema(), mixing);
        let fitted = rule.counts(&self.shares, &self.evidence, &self.types());
        let sizes =
            fractions(&[fitted.totals(), groups.totals(|node| weights[node].into())].concat());
        let counts = context.upload(k, |node| {
            let before = old[node].map_or(&[][..], |old| fitted.row(old));
            before.iter().copied().chain(group(node).map(|own| (own, weights[node])))
        })?;
        let structure = match self.learned.as_ref().filter(|learned| learned.linking_across > 0) {
            Some(learned) => Structure::of_flows(k, &self.flows(0), learned.background),
            None => Structure::within(k),
        };

        let refinement = Refinement::new(context, counts, structure, sweeps);
        let refinement =
            refinement.with_resting(resting.into(), sizes.clone(), self.learned.as_ref());
        let Refined { counts, mut evidence, structure, .. } = refinement.finish()?;
        let moved = rule.shares(&counts, &context.outline.types);

        // A node also stays as it was if the sweeps left it nothing, or left its community to nobody.
        let first =
            |node: usize| group(node).or_else(|| Some(self.shares.row(old[node]?).first()?.0));
        let mut has_members = vec![false; k];
        for (node, &rests) in resting.iter().enumerate() {
            let main = if rests { first(node) } else { moved.row(node).first().map(|main| main.0) };
            if let Some(main) = main {
                has_members[main as usize] = true;
            }
        }
        let stays = |node: usize| {
            resting[node]
                || moved.row(node).is_empty()
                || first(node).is_some_and(|own| !has_members[own as usize])
        };
        let shares =
            Shares::from_rows(old.len(), k, |node, row| match (stays(node), group(node)) {
                (false, _) => row.extend(moved.row(node)),
                (true, Some(own)) => row.push((own, 1.0)),
                (true, None) => row.extend(old[node].iter().flat_map(|&old| self.shares.row(old))),
            });
        let mut least = least_shares(&shares, &evidence, Some(&sizes), plan.threshold);
        for node in (0..old.len()).filter(|&node| stays(node)) {
            match old[node].filter(|_| group(node).is_none()) {
                Some(old) => {
                    (evidence[node], least[node]) = (self.evidence[old], self.least_shares[old])
                }
                None => evidence[node] = group(node).map_or(0.0, |_| weights[node]),
            }
        }

        let mut stabilities = Vec::from_iter(self.communities.iter().map(|own| own.stability));
        stabilities.extend(
            groups
                .means(|node| lead(shares.row(node), evidence[node]))
                .into_iter()
                .map(|own| Some(own.into())),
        );
        Ok(Communities {
            flows: rule.flows(context, &shares, &evidence, &structure, self.learned.as_ref())?,
            agreement: self.agreement.as_ref().map(|votes| carried(votes, old, UNDECIDED)),
            learned: self.learned.clone(),
            names: Vec::new(),
            memberships: Memberships { shares, least },
            evidence,
            stabilities,
        })
    }
}
