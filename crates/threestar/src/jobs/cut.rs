//! Another level of a fitted model, or another rule for its members.

use crate::backend::cpu::Cpu;
use crate::backend::{Backend, Networks};
use crate::flat::Site;
use crate::hierarchy::{Forest, Merger};
use crate::method::start::Outcome;
use crate::model::{Degrees, level};
use crate::pairs::add_up;
use crate::{
    Error, Hierarchy, Kind, Level, Model, ModelParts, Network, Observer, Options, Partition, Rate,
    Result, Stage, findings, islands,
};

impl Model {
    /// The model with `k` communities, or with another least share for a member. The result can be cut in turn.
    ///
    /// `network` must be the one that was fitted. With it, a level that local moves found is refined as a fit
    /// would refine it, and the communities' quality is measured. Without it, or after a start from the
    /// tensor, shares are added up along the [hierarchy](ModelParts::hierarchy); a level below that has no overlap.
    pub fn cut(
        &self,
        k: Option<usize>,
        threshold: Option<f64>,
        network: Option<&Network>,
        observer: &dyn Observer,
    ) -> Result<Self> {
        let threshold = threshold.or(self.options.threshold);
        let options =
            Options { k: k.or(self.options.k), threshold, holdout: None, ..self.options.clone() };
        options.check()?;
        let (coarsest, finest) = (self.hierarchy.coarsest(), self.finest());
        if k.is_some_and(|k| !(coarsest..=finest).contains(&k)) {
            return Err(Error::InvalidOption(format!(
                "this model can be cut into {coarsest} to {finest} communities; for another number, fit again"
            )));
        }
        network.iter().try_for_each(|network| self.require_fitted_to(network))?;
        let cpu = Cpu::new(observer);
        let loaded = network.map(|network| cpu.load(network, &self.options)).transpose()?;
        let site = loaded.as_ref().map(|network| Site::new(&cpu, network)).transpose()?;

        let k = k.filter(|&k| k != self.k());
        let finer = k.filter(|&k| k > 1).and_then(|k| Some((k, self.kept_for(k, site.as_ref())?)));
        match (finer, network.zip(site.as_ref())) {
            (Some((k, at)), Some((network, site))) => {
                self.cut_kept(k, at, (network, site), &options, observer)
            }
            (Some((k, at)), None) if k > self.hierarchy.finest() => {
                self.cut_kept_unrefined(k, at, &options)
            }
            _ => self.cut_tree(k, &options, site.as_ref()),
        }
    }

    /// The place of the kept level from which one of `k` communities is best made.
    fn kept_for(&self, k: usize, site: Option<&Site<Cpu>>) -> Option<usize> {
        let kept = &self.levels.kept;
        let room = site.map(|site| (site, islands::room(&site.components, &site.weights)));
        let reaches = |&at: &usize| {
            let partition = &kept[at].partition;
            let claimants = |(site, room): &(&Site<Cpu>, Vec<f64>)| {
                islands::claimants(partition, &site.weights, room, k)
            };
            partition.k == k || room.as_ref().is_none_or(|room| claimants(room) >= k)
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
        let (level, coarser) = (&*self.levels.kept[at], self.levels.kept[..at].last());
        match level.partition.k == k {
            true => Ok(level.clone()),
            false => {
                Ok(level.coarsened(k, merger(&level.partition)?, coarser.map(|level| &**level)))
            }
        }
    }

    fn cut_kept(
        &self,
        k: usize,
        at: usize,
        (network, site): (&Network, &Site<Cpu>),
        options: &Options,
        observer: &dyn Observer,
    ) -> Result<Self> {
        observer.stage(Stage::Refine);
        let level = self.kept_with(k, at, |partition| site.merger(&partition.to_shares()))?;
        let outcome = Outcome {
            fitted: level.refine(site, options, observer)?,
            agreement: Some(level.agreement.clone()),
            level: Some(level.into()),
            levels: self.levels.clone(),
            spectrum: self.spectrum.clone(),
            purity: self.purity.clone(),
        };
        observer.stage(Stage::Describe);
        Ok(Self::describe(
            network,
            Degrees::of(network),
            findings::collect(site, outcome, options)?,
            options,
        ))
    }

    fn cut_kept_unrefined(&self, k: usize, at: usize, options: &Options) -> Result<Self> {
        let level = self.kept_with(k, at, |partition| Ok(self.merger_without_edges(partition)))?;
        let least_shares = vec![1.0; self.node_count()];
        let (shares, numbers) = level::by_size(&level.partition.to_shares(), &least_shares);
        let mut stabilities = vec![None; shares.k()];
        for (number, &stability) in numbers.iter().flatten().zip(&level.agreement.communities) {
            stabilities[*number as usize] = Some(stability.into());
        }
        Ok(Self(ModelParts {
            communities: level::measure::<Cpu>(
                &shares,
                &least_shares,
                stabilities.into_iter(),
                None,
            )?,
            hierarchy: Hierarchy::above(
                shares.k(),
                self.merger_without_edges(&Partition::of_main(&shares)),
            ),
            agreement: Some(level.agreement.nodes),
            connectivity: Vec::new(),
            options: options.clone(),
            holdout: None,
            shares,
            least_shares,
            ..self.0.clone()
        }))
    }

    /// Joins first the communities of `partition` whose nodes have the same main community here.
    fn merger_without_edges(&self, partition: &Partition) -> Merger {
        let (mut firsts, mut pairs) = (vec![None; self.k()], Vec::new());
        for (node, row) in self.shares.rows().enumerate() {
            if let Some((label, main)) = partition.get(node).zip(row.first()) {
                pairs.push((
                    label,
                    *firsts[main.0 as usize].get_or_insert(label),
                    self.degrees[node].into(),
                ));
            }
        }
        Merger::new(pairs, vec![0; partition.k])
    }

    /// The level of the hierarchy with `k` communities, or this one, with the members that `options` make.
    pub(crate) fn cut_tree<B: Backend>(
        &self,
        k: Option<usize>,
        options: &Options,
        site: Option<&Site<B>>,
    ) -> Result<Self> {
        let (old, finest) = (&self.hierarchy, self.hierarchy.finest());
        let (leaves, before) = (old.leaves.as_ref().unwrap_or(&self.shares), old.communities());
        let (groups, shares, least_shares) = match k {
            Some(k) => {
                let groups = Forest::after(finest, &old.steps[..finest - k]).numbers();
                let (shares, kept) = level::distinct(
                    leaves.regroup(&groups).normalised(),
                    &self.evidence,
                    options.member_threshold(),
                );
                let (shares, least) = findings::with_members(
                    site,
                    shares,
                    &self.evidence,
                    options,
                    self.learned.as_ref(),
                )?;
                (
                    Vec::from_iter(groups.iter().map(|group| *kept.get((*group)? as usize)?)),
                    shares,
                    least,
                )
            }
            None => {
                let given =
                    options.threshold.map(|threshold| vec![threshold as f32; self.node_count()]);
                (
                    before.clone(),
                    self.shares.clone(),
                    given.unwrap_or_else(|| self.least_shares.clone()),
                )
            }
        };
        let (shares, numbers) = level::by_size(&shares, &least_shares);
        let communities = Vec::from_iter(groups.iter().map(|group| numbers[(*group)? as usize]));
        let mut leaf_of = vec![0; shares.k()];
        communities.iter().zip(0..).for_each(|(community, leaf)| {
            community.iter().for_each(|&own| leaf_of[own as usize] = leaf)
        });

        // A community is as stable as the ones here that its leaves are in.
        let (masses, mut sums) = (leaves.totals(), vec![(0.0, 0.0); shares.k()]);
        let overlaps = Vec::from_iter(
            (0..finest).filter_map(|leaf| Some((before[leaf]?, communities[leaf]?, leaf))),
        );
        for &(here, there, leaf) in &overlaps {
            if let Some(stability) = self.communities[here as usize].stability {
                sums[there as usize].0 += masses[leaf] * stability;
                sums[there as usize].1 += masses[leaf];
            }
        }
        let stabilities =
            sums.into_iter().map(|(stable, mass)| (mass > 0.0).then(|| stable / mass));
        let mut model = Self(ModelParts {
            communities: level::measure(&shares, &least_shares, stabilities, site)?,
            hierarchy: Hierarchy {
                leaves: Some(leaves.clone()),
                steps: old.steps.clone(),
                leaf_of,
            },
            options: Options { max_memory: None, ..options.clone() },
            holdout: None,
            shares,
            least_shares,
            ..self.0.clone()
        });
        model.0.connectivity = self.rates_for(&model, &overlaps);
        Ok(model)
    }

    /// The rates of `cut`, as means of this model's. `overlaps` has each leaf's community here, its community there, and its number.
    fn rates_for(&self, cut: &Self, overlaps: &[(u32, u32, usize)]) -> Vec<Rate> {
        let leaves = self.hierarchy.leaves.as_ref().unwrap_or(&self.shares);
        // For each type of node and each community here: the fraction that it makes of each one there.
        let parts = |side: usize| {
            let (masses, wholes) =
                (leaves.totals_of(self.nodes_of(side)), cut.shares.totals_of(self.nodes_of(side)));
            let fractions = overlaps
                .iter()
                .map(|&(old, new, leaf)| (old, new, masses[leaf] / wholes[new as usize]));
            let mut parts = vec![Vec::new(); self.k()];
            add_up(fractions.filter(|part| part.2 > 0.0).collect())
                .into_iter()
                .for_each(|(old, new, part)| parts[old as usize].push((new, part)));
            parts
        };
        let (targets, mut rates) = (parts(self.ids.len() - 1), Vec::new());
        for side in 0..if self.kind == Kind::Folksonomy { 2 } else { 1 } {
            let (sources, mut pairs) = (parts(side.into()), Vec::new());
            for rate in self.connectivity.iter().filter(|rate| rate.side == side) {
                let (sources, targets) =
                    (&sources[rate.source as usize], &targets[rate.target as usize]);
                // The rates between the parts of a community are not known, nor worth their square.
                if let ([(source, one)], [(target, other)]) = (&sources[..], &targets[..]) {
                    pairs.push((*source, *target, one * other * rate.rate));
                }
            }
            rates.extend(add_up(pairs).into_iter().map(|(source, target, rate)| Rate {
                side,
                source,
                target,
                rate,
            }));
        }
        rates
    }
}
