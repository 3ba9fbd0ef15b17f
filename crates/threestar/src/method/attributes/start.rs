//! The tensor's start from the attributes, and its number of communities.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::Embedding;
use crate::backend::Backend;
use crate::base::{Key, Result, Stage};
use crate::data::Partition;
use crate::method::levels::louvain_mixing;
use crate::method::{Context, Level, Levels, Plan, Start, tuning};

/// The partitions that the attributes propose. The best has the highest modularity.
pub(crate) struct Proposal<'a> {
    embedding: Embedding<'a>,
    /// By their number of communities, with their modularity.
    partitions: BTreeMap<usize, (Partition, f64)>,
    /// Whether the edges ask for more communities than the attributes can tell apart.
    pub is_exhausted: bool,
}

impl<'a> Proposal<'a> {
    /// That of the attributes in `context`, unless they cannot give the communities asked for, or none that follow the edges.
    pub fn of<B: Backend>(context: &'a Context<B>, plan: &Plan) -> Result<Option<Self>> {
        let is_suited =
            plan.start != Some(Start::Moves) && plan.k.is_none_or(|k| k <= tuning::MOST_WIDTH);
        let Some(attributed) = context.attributes.as_ref().filter(|_| is_suited) else {
            return Ok(None);
        };
        let embedding = Embedding::new(context, attributed, plan.k.unwrap_or(0), plan.seed)?;
        let most = embedding.most_communities()?;
        context.observer.stage(Stage::Decompose);
        let mut own = Self { embedding, partitions: BTreeMap::new(), is_exhausted: false };
        match plan.k {
            Some(k) if k <= most => own.try_with(context, plan, k)?,
            Some(_) => {}
            None => own.search(context, plan, most.min(tuning::EMBEDDING_WIDTH / 2))?,
        }
        let Some(best) = own.best() else { return Ok(None) };
        Ok(follows_edges(context, &own.partitions[&best].0, plan.seed)?.then_some(own))
    }

    fn try_with<B: Backend>(&mut self, context: &Context<B>, plan: &Plan, k: usize) -> Result<()> {
        if !self.partitions.contains_key(&k)
            && let Some(partition) = self.embedding.partition(plan, k, 0)?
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
            let mut attempts = vec![self.partitions[&k].clone()];
            for restart in 1..=tuning::EMBEDDING_RESTARTS {
                let found = self.embedding.partition(plan, k, restart)?;
                let found = found.unwrap_or_else(|| Partition::nobody(context.weights.len()));
                let modularity = context.modularity(&found)?;
                attempts.push((found, modularity));
            }
            attempts[0].1 *= tuning::RESTART_MARGIN;
            attempts.sort_by(|a, b| b.1.total_cmp(&a.1));
            let mut partitions = Vec::from_iter(attempts.into_iter().map(|attempt| attempt.0));
            Level::among(context, partitions.remove(0), &partitions).map(Arc::new)
        };
        let levels = chosen.iter().map(level).collect::<Result<Vec<_>>>()?;
        Ok((levels[0].clone(), Levels::offering(Start::Tensor, levels)))
    }
}

/// Whether nearly as many edges keep to a `partition` from attributes as to one from the edges alone.
///
/// If not, the attributes have groups of their own, and would put those in place of the network's.
pub(crate) fn follows_edges<B: Backend>(
    context: &Context<B>,
    partition: &Partition,
    seed: u64,
) -> Result<bool> {
    let kept = 1.0 - context.mixing(partition)?;
    let most = 1.0 - louvain_mixing(context, Key::new(seed, "louvain"))?;
    Ok(kept >= (most - tuning::MOST_EDGES_LOST).max(tuning::LEAST_EDGES_KEPT * most))
}
