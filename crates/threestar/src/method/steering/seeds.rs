//! A start from members that are known beforehand.

use super::polish::polish;
use super::{Steering, impossible, matched, place_pins};
use crate::backend::Backend;
use crate::backend::cpu::{Block, Cpu};
use crate::base::{Key, Result, Setting};
use crate::data::{Partition, Seeds, UNPLACED};
use crate::message;
use crate::method::attributes::{Embedding, follows_edges};
use crate::method::levels::{adopt, refinement_from};
use crate::method::points::{Planes, to_unit};
use crate::method::start::Started;
use crate::method::walk::Walk;
use crate::method::{Context, Plan, Provenance, choose_start, tuning};

impl Seeds {
    /// Whether they are a whole partition, from which nodes may move, rather than some members that must stay.
    pub(super) fn are_whole(&self, linked: usize) -> bool {
        self.members.len() == self.node_count()
            && self.members.len() as f64 >= tuning::WHOLE_PARTITION * linked as f64
    }

    /// Each seed's group, or one of its groups.
    fn partition(&self, nodes: usize) -> Partition {
        let mut labels = vec![UNPLACED; nodes];
        for &(node, group) in &self.members {
            labels[node as usize] = group;
        }
        Partition { labels, k: self.groups() }
    }

    /// Whether most seeds have another of their group in their community of `partition`, where there is another.
    fn are_together_in(&self, partition: &Partition) -> bool {
        let mut places = Vec::from_iter(
            self.members.iter().map(|&(node, group)| (group, partition.labels[node as usize])),
        );
        places.sort_unstable();
        let alone = |group: &[(u32, u32)]| match group.len() {
            1 => 0,
            _ => group.chunk_by(|a, b| a == b).filter(|same| same.len() == 1).count(),
        };
        2 * places.chunk_by(|a, b| a.0 == b.0).map(alone).sum::<usize>() < places.len()
    }
}

/// Each group of `seeds` starts a community. Others come from the start that would have run without them.
pub(crate) fn seeded_start<'a, B: Backend>(
    context: &'a Context<B>,
    plan: &Plan,
    seeds: &Seeds,
) -> Result<Started<'a, B>> {
    let groups = seeds.groups();
    let are_whole = seeds.are_whole(context.linked());
    if let Some(k) = plan.k.filter(|&k| k < groups || (are_whole && k > groups)) {
        let cause = format!(" have {groups} communities, which does not go with ");
        return impossible(message![Setting::named("seeds"), cause, Setting::new("k", k)]);
    }
    let (refinement, start) = choose_start(context, plan)?;
    let nodes = context.weights.len();
    let unseeded = match &start.level {
        _ if are_whole => Partition::nobody(nodes),
        Some(level) if plan.k.is_some() => level.partition.clone(),
        Some(level) => {
            let coarser =
                start.levels.kept.iter().rev().filter(|own| own.partition.k <= level.partition.k);
            let mut partitions = coarser.map(|level| &level.partition);
            partitions
                .find(|own| seeds.are_together_in(own))
                .cloned()
                .unwrap_or(Partition::nobody(nodes))
        }
        None => {
            let found = Partition::of_main(&refinement.counts()?);
            // The tensor's shares, and its links across, are more than a partition could give back.
            if seeds.are_together_in(&found)
                && plan.k.is_none_or(|k| k == found.k)
                && let Some(communities) =
                    matched(seeds, &found).into_iter().collect::<Option<Vec<_>>>()
            {
                let steering = Steering::of_seeds(seeds, &communities, true);
                let refinement = refinement.with_pins(steering.pins.clone());
                return Ok((refinement, Provenance { steering: Some(steering), ..start }));
            }
            found
        }
    };
    drop(refinement);

    let steering = Steering::of_seeds(seeds, &Vec::from_iter(0..groups as u32), !are_whole);
    let known = seeds.partition(nodes);
    let may_grow = !are_whole && (2..=tuning::MOST_WIDTH).contains(&groups);
    let embedded = may_grow.then(|| by_attributes(context, plan, &known)).transpose()?.flatten();
    let is_embedded = embedded.is_some();
    let mut partition = match embedded {
        Some(partition) => partition,
        None if may_grow => by_walks(context, known)?,
        None => known,
    };
    let numbers = free_communities(seeds, &unseeded, plan.k);
    for (node, label) in partition.labels.iter_mut().enumerate() {
        *label = unseeded.get(node).and_then(|own| numbers[own as usize]).unwrap_or(*label);
    }
    partition.k += numbers.iter().flatten().count();
    let pinned = place_pins(&mut partition, &steering.pins);
    let orphans =
        Vec::from_iter((0..nodes as u32).filter(|&node| partition.get(node as usize).is_none()));
    adopt(context.graph()?, &mut partition, &orphans)?;
    if !is_embedded {
        partition = polish(context, partition, &pinned, Key::new(plan.seed, "polish"))?;
    }
    let plan = if is_embedded { context.after_embedding(plan) } else { *plan };
    let refinement = refinement_from(context, &plan, &partition, context.mixing(&partition)?)?;
    let refinement = refinement.with_pins(steering.pins.clone());
    Ok((refinement, start.steered(Steering { partition: Some(partition), ..steering })))
}

/// The numbers, after the groups', of the communities of `unseeded` that stay: those without a seed, or else the
/// ones with the fewest that make `k` in all.
fn free_communities(seeds: &Seeds, unseeded: &Partition, k: Option<usize>) -> Vec<Option<u32>> {
    let mut held = vec![0; unseeded.k];
    for community in seeds.members.iter().filter_map(|member| unseeded.get(member.0 as usize)) {
        held[community as usize] += 1;
    }
    let sizes = unseeded.sizes();
    let mut order = Vec::from_iter((0..unseeded.k).filter(|&community| sizes[community] > 0));
    order.sort_by_key(|&community| (held[community], std::cmp::Reverse(sizes[community])));
    let count =
        k.map_or_else(|| order.partition_point(|&own| held[own] == 0), |k| k - seeds.groups());
    let mut numbers = vec![None; unseeded.k];
    for (&community, number) in order.iter().take(count).zip(seeds.groups() as u32..) {
        numbers[community] = Some(number);
    }
    numbers
}

/// Each node's group by its attributes, from those that are `known`, if attributes can tell the groups apart.
fn by_attributes<B: Backend>(
    context: &Context<B>,
    plan: &Plan,
    known: &Partition,
) -> Result<Option<Partition>> {
    let Some(attributed) = &context.attributes else { return Ok(None) };
    let embedding = Embedding::new(context, attributed, known.k, plan.seed)?;
    if embedding.most_communities()? < known.k {
        return Ok(None);
    }
    let partition = embedding.settled(&embedding.stars, known.clone())?;
    Ok(follows_edges(context, &partition, plan.seed)?.then_some(partition))
}

/// The same by how far walks from each group reach it.
fn by_walks<B: Backend>(context: &Context<B>, known: Partition) -> Result<Partition> {
    let cpu = Cpu::new(context.observer);
    // A hub is a wider source than a dangling node, but says less about each of its neighbours.
    let weights = &context.weights;
    let root = |node: usize| (f64::from(weights[node]) + 1.0).sqrt();
    let totals = known.totals(root);
    let sources = Block::from_rows(known.labels.len(), known.k, |node, row| {
        if let Some(group) = known.get(node).map(|group| group as usize) {
            row[group] = (1.0 / (root(node) * totals[group])) as f32;
        }
    })?;
    let walk = Walk::new(cpu, context.pairs()?)?;
    let mut reaches = walk.smooth(&sources, tuning::OWN_SEEDS, tuning::SEED_STEPS)?;
    reaches.update(|_, row| {
        for value in row.iter_mut() {
            *value = value.max(0.0).sqrt();
        }
        to_unit(row);
    });
    Ok(Planes::settled(&cpu, &reaches, known, 0)?.partition(&reaches))
}
