//! One level of communities: numbering them and measuring them.

use hashbrown::HashMap;

use super::Community;
use crate::backend::{Backend, Cohesion, Key};
use crate::flat::Site;
use crate::method::members::least_shares;
use crate::shares::numbers_of;
use crate::{MEMBER_THRESHOLD, Partition, Result, Shares};

/// For each community, the first that has the same members. `least` has each node's least share as a member.
fn twins(shares: &Shares, least: &[f32]) -> Vec<usize> {
    let (mut prints, key) = (vec![0u64; shares.k()], Key::new(0, "members"));
    for (node, &least) in least.iter().enumerate() {
        let members = shares.members(node, least.into());
        members.iter().for_each(|entry| prints[entry.0 as usize] ^= key.bits(node));
    }
    let mut firsts = HashMap::new();
    let twin = |(community, &print): (usize, &u64)| {
        if print == 0 { community } else { *firsts.entry(print).or_insert(community) }
    };
    prints.iter().enumerate().map(twin).collect()
}

/// Drops each community without a member, and makes one of those with the same members. Also returns each
/// old community's new number.
pub(crate) fn distinct(
    shares: Shares,
    evidence: &[f32],
    threshold: Option<f64>,
) -> (Shares, Vec<Option<u32>>) {
    let mut least = least_shares(&shares, evidence, threshold);
    let sizes = member_counts(&shares, &least);
    // Under a low threshold, communities that are far apart would have the same members.
    threshold.inspect(|threshold| least.fill(threshold.max(MEMBER_THRESHOLD) as f32));
    let twins = twins(&shares, &least);
    let is_kept = Vec::from_iter((0..shares.k()).map(|old| sizes[old] > 0 && twins[old] == old));
    let kept = numbers_of(&is_kept);
    if !is_kept.contains(&false) {
        return (shares, kept);
    }
    // That raises other shares, and so may change the members.
    let first = Vec::from_iter(twins.iter().map(|&twin| kept[twin]));
    let (shares, second) = distinct(shares.regroup(&first).normalised(), evidence, threshold);
    (shares, first.into_iter().map(|number| second[number? as usize]).collect())
}

/// Gives each community that is nobody's main one, or another's twin, its nodes in `partition` back, whole.
/// So a level has as many communities as were offered or asked for.
pub(crate) fn revive(mut shares: Shares, evidence: &[f32], partition: &Partition) -> Shares {
    let mut is_revived = vec![false; partition.k];
    loop {
        let (is_main, twins) =
            (shares.are_main(), twins(&shares, &least_shares(&shares, evidence, None)));
        let is_lost = |&own: &usize| !is_revived[own] && (!is_main[own] || twins[own] != own);
        let lost = Vec::from_iter((0..partition.k).filter(is_lost));
        if lost.is_empty() {
            return shares;
        }
        lost.into_iter().for_each(|own| is_revived[own] = true);
        shares = Shares::from_rows(shares.node_count(), shares.k(), |node, row| {
            match partition.get(node).filter(|&label| is_revived[label as usize]) {
                Some(label) => row.push((label, 1.0)),
                None => row.extend(shares.row(node)),
            }
        });
    }
}

/// Numbers the communities, largest first. Also returns each old community's new number.
pub(crate) fn by_size(shares: &Shares, least: &[f32]) -> (Shares, Vec<Option<u32>>) {
    let sizes = member_counts(shares, least);
    let (mut order, mut numbers) = (Vec::from_iter(0..shares.k()), vec![None; shares.k()]);
    order.sort_by_key(|&community| std::cmp::Reverse(sizes[community]));
    order.iter().zip(0..).for_each(|(&old, new)| numbers[old] = Some(new));
    (shares.regroup(&numbers), numbers)
}

fn member_counts(shares: &Shares, least: &[f32]) -> Vec<usize> {
    let mut sizes = vec![0; shares.k()];
    let members =
        least.iter().enumerate().flat_map(|(node, &least)| shares.members(node, least.into()));
    members.for_each(|entry| sizes[entry.0 as usize] += 1);
    sizes
}

/// The communities' stability, with each counting for its mass.
pub(crate) fn mean_stability(communities: &[Community]) -> f64 {
    let stable: f64 = communities.iter().map(|own| own.mass * own.stability.unwrap_or(0.0)).sum();
    stable / communities.iter().map(|own| own.mass).sum::<f64>()
}

/// Each community's size, and its quality if the edges are at hand.
pub(crate) fn measure<B: Backend>(
    shares: &Shares,
    least: &[f32],
    stabilities: impl Iterator<Item = Option<f64>>,
    site: Option<&Site<B>>,
) -> Result<Vec<Community>> {
    let sizes = member_counts(shares, least).into_iter().zip(shares.totals()).zip(stabilities);
    let mut communities: Vec<_> = sizes
        .map(|((size, mass), stability)| Community {
            size,
            mass,
            internal: None,
            lift: None,
            conductance: None,
            stability,
        })
        .collect();
    let Some(site) = site else { return Ok(communities) };
    let members = site.upload(&Shares::from_rows(least.len(), shares.k(), |node, row| {
        row.extend(shares.members(node, least[node].into()))
    }))?;
    let total: f64 = site.weights.iter().copied().map(f64::from).sum();
    for (community, Cohesion { volume, inside, links, within }) in
        communities.iter_mut().zip(site.backend.cohesion(site.network, &members)?)
    {
        let ratio = |part: f64, whole: f64| {
            Some(if part > 0.0 && whole > 0.0 { part / whole } else { 0.0 })
        };
        community.internal = ratio(within.min(links), links);
        community.lift = ratio(within, links * links / total);
        community.conductance =
            ratio(volume - inside, volume.min(total - volume).max(volume - inside));
    }
    Ok(communities)
}
