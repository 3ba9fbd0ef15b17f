//! The tensor's start from stars whose leaves are the attributes of a node, and of those around it.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::{Attributed, profiles};
use crate::backend::cpu::{Block, Cpu};
use crate::backend::{Algebra, Backend, Blocks, Products};
use crate::base::dense::{Eigen, orthonormaliser};
use crate::base::{Error, Key, Quiet, Result, Stage};
use crate::data::Partition;
use crate::method::points::{Points, filled, largest, some_rows, to_unit};
use crate::method::polish::polish;
use crate::method::spectral::scores_of_rows;
use crate::method::walk::Walk;
use crate::method::{Context, Level, Levels, Plan, Start, tuning};

/// Each node's attributes and its neighbourhood's, in a few dimensions.
pub(crate) struct Embedding<'a> {
    cpu: Cpu<'a>,
    /// They have length 1.
    stars: Block,
    pub points: Points<'a>,
    /// The nodes that any attribute reaches.
    nodes: Vec<usize>,
}

impl<'a> Embedding<'a> {
    /// One that is wide enough for `k` communities, if there are so many features.
    pub fn new<B: Backend>(
        context: &'a Context<B>,
        attributed: &Attributed,
        k: usize,
        seed: u64,
    ) -> Result<Self> {
        context.observer.stage(Stage::Whiten);
        let cpu = Cpu::new(context.observer);
        let walk = Walk::new(cpu, context.pairs()?)?;
        let profiles = profiles(&attributed.features, &attributed.assortativities)?;
        let transposed = cpu.transpose(&profiles)?;
        let features = profiles.pattern.width;
        let width =
            (tuning::knob("W", tuning::EMBEDDING_WIDTH as f32) as usize).max(2 * k).min(features);
        // Features that occur two steps from each other span the basis, so those that only go together in a node do not.
        let mut basis = cpu.random(features, width, Key::new(seed, "features"))?;
        for _ in 0..tuning::knob("R", tuning::EMBEDDING_ROUNDS as f32) as usize {
            let reached = walk.step(&walk.step(&cpu.times(&profiles, &basis)?)?)?;
            basis = cpu.times(&transposed, &reached)?;
            let turn = orthonormaliser(cpu.gram(&basis, None)?.as_ref())?;
            cpu.transform(&mut basis, turn.as_ref())?;
        }
        let mut own = cpu.times(&profiles, &basis)?;
        own.update(|_, row| to_unit(row));
        let mut stars = walk.smooth(
            &own,
            tuning::knob("A", tuning::OWN_ATTRIBUTES),
            tuning::knob("S", tuning::SMOOTHING_STEPS as f32) as usize,
        )?;
        stars.update(|_, row| to_unit(row));
        Ok(Self { cpu, points: Points::new(cpu, &stars)?, nodes: filled(&stars), stars })
    }

    /// The most communities that it can tell apart.
    fn rank(&self) -> Result<usize> {
        Ok(Eigen::of(self.cpu.gram(&self.stars, None)?.as_ref())?.rank())
    }

    /// The `k` communities of the tensor, if it finds so many. A `restart` after the first sees half the nodes.
    fn partition<B: Backend>(
        &self,
        context: &Context<B>,
        plan: &Plan,
        k: usize,
        restart: usize,
    ) -> Result<Option<Partition>> {
        let plan = Plan { seed: Key(plan.seed).bits(restart), ..*plan };
        let place = Key::new(plan.seed, "stars").permuted(self.nodes.len());
        let count = self.nodes.len().min(tuning::MOST_EMBEDDED) / if restart > 0 { 2 } else { 1 };
        let sample = Vec::from_iter((0..count).map(|at| self.nodes[place(at)]));
        let stars = some_rows(&self.stars, &sample)?;
        let scores = match scores_of_rows(&self.cpu, stars, k, &plan, &Quiet(context.observer)) {
            Err(Error::TooManyCommunities { .. } | Error::Numerical(_)) => return Ok(None),
            outcome => outcome?,
        };
        let partition =
            self.points.nearest(&self.points.of(&sample)?.centres(largest(&scores))?)?;
        Ok(Some(partition).filter(|partition| !partition.sizes().contains(&0)))
    }
}

/// The partitions that the attributes propose. The best has the highest modularity.
pub(crate) struct Proposal<'a> {
    embedding: Embedding<'a>,
    /// By their number of communities, with their modularity.
    partitions: BTreeMap<usize, (Partition, f64)>,
    /// Whether the edges ask for more communities than the attributes can tell apart.
    pub is_exhausted: bool,
}

impl<'a> Proposal<'a> {
    /// That of the attributes in `context`, unless they cannot give the communities asked for, or none that link within.
    pub fn of<B: Backend>(context: &'a Context<B>, plan: &Plan) -> Result<Option<Self>> {
        let is_suited =
            plan.start != Some(Start::Moves) && plan.k.is_none_or(|k| k <= tuning::MOST_WIDTH);
        let Some(attributed) = context.attributes.as_ref().filter(|_| is_suited) else {
            return Ok(None);
        };
        let embedding = Embedding::new(context, attributed, plan.k.unwrap_or(0), plan.seed)?;
        let most = embedding.rank()?.min(embedding.nodes.len() / 4);
        context.observer.stage(Stage::Decompose);
        let mut own = Self { embedding, partitions: BTreeMap::new(), is_exhausted: false };
        match plan.k {
            Some(k) if k <= most => own.try_with(context, plan, k)?,
            Some(_) => {}
            None => own.search(context, plan, most.min(tuning::EMBEDDING_WIDTH / 2))?,
        }
        Ok(Some(own).filter(|own| own.best().is_some()))
    }

    fn try_with<B: Backend>(&mut self, context: &Context<B>, plan: &Plan, k: usize) -> Result<()> {
        if !self.partitions.contains_key(&k)
            && let Some(partition) = self.embedding.partition(context, plan, k, 0)?
        {
            let modularity = context.modularity(&partition)?;
            self.partitions.insert(k, (partition, modularity));
        }
        Ok(())
    }

    /// Tries ever more communities, up to `most` or well past the best, and then each number around the best.
    fn search<B: Backend>(&mut self, context: &Context<B>, plan: &Plan, most: usize) -> Result<()> {
        let apart = |k: usize| (k as f64 * tuning::LEAST_APART).ceil() as usize;
        let mut k = 1;
        while k < most && self.best().is_none_or(|best| k < apart(apart(best))) {
            k = apart(k).min(most);
            self.try_with(context, plan, k)?;
        }
        let Some(best) = self.best() else { return Ok(()) };
        for k in (2..=most).filter(|&k| apart(k) > best && k < apart(best)) {
            self.try_with(context, plan, k)?;
        }
        self.is_exhausted = self.best().is_some_and(|best| apart(best) > most);
        Ok(())
    }

    /// The numbers of communities that keep more inside than chance would, the best first.
    fn ranked(&self) -> Vec<usize> {
        let mut ranked = Vec::from_iter(self.partitions.iter().filter(|own| own.1.1 > 0.0));
        ranked.sort_by(|a, b| b.1.1.total_cmp(&a.1.1));
        ranked.into_iter().map(|own| *own.0).collect()
    }

    fn best(&self) -> Option<usize> {
        self.ranked().first().copied()
    }

    /// The best level, and those that are offered with it.
    pub fn levels<B: Backend>(
        &self,
        context: &Context<B>,
        plan: &Plan,
    ) -> Result<(Arc<Level>, Levels)> {
        let mut chosen: Vec<usize> = Vec::new();
        for k in self.ranked() {
            let is_far =
                |&other: &usize| k.max(other) as f64 >= tuning::LEAST_APART * k.min(other) as f64;
            if chosen.len() < Levels::MOST_OFFERED && chosen.iter().all(is_far) {
                chosen.push(k);
            }
        }
        let level = |&k: &usize| {
            let restarts = (1..=tuning::EMBEDDING_RESTARTS).map(|restart| {
                let found = self.embedding.partition(context, plan, k, restart)?;
                Ok(found.unwrap_or_else(|| Partition::nobody(context.weights.len())))
            });
            let restarts = restarts.collect::<Result<Vec<_>>>()?;
            let mut level = Level::among(context, self.partitions[&k].0.clone(), &restarts)?;
            let key = Key::new(plan.seed, "polish");
            level.partition = polish(
                context,
                level.partition,
                &[],
                tuning::knob("P", tuning::PASSES as f32) as usize,
                key,
            )?;
            Ok(Arc::new(level))
        };
        let levels = chosen.iter().map(level).collect::<Result<Vec<_>>>()?;
        Ok((levels[0].clone(), Levels::offering(Start::Tensor, levels)))
    }
}
