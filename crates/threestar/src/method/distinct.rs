//! Communities that have no member, or the same members as another.

use hashbrown::HashMap;

use crate::base::Key;
use crate::data::{MEMBER_THRESHOLD, Memberships, Partition, Shares, numbers_of};
use crate::method::least_shares;

/// For each community, the first that has the same members. `least` has each node's least share as a member.
fn twins(shares: &Shares, least: &[f32]) -> Vec<usize> {
    let key = Key::new(0, "members");
    let mut hashes = vec![0u64; shares.k()];
    for (node, &least) in least.iter().enumerate() {
        for entry in shares.members(node, least.into()) {
            hashes[entry.0 as usize] ^= key.bits(node);
        }
    }
    let mut firsts = HashMap::new();
    let twin = |(community, &hash): (usize, &u64)| {
        if hash == 0 { community } else { *firsts.entry(hash).or_insert(community) }
    };
    hashes.iter().enumerate().map(twin).collect()
}

/// Drops each community without a member, and makes one of those with the same members. Also returns each
/// old community's new number.
pub(crate) fn distinct(
    shares: Shares,
    evidence: &[f32],
    threshold: Option<f64>,
) -> (Shares, Vec<Option<u32>>) {
    let memberships =
        Memberships { least: least_shares(&shares, evidence, None, threshold), shares };
    let sizes = memberships.sizes();
    let Memberships { shares, mut least } = memberships;
    if let Some(threshold) = threshold {
        // Under a low threshold, communities that are far apart would have the same members.
        least.fill(threshold.max(MEMBER_THRESHOLD) as f32);
    }
    let twins = twins(&shares, &least);
    let is_kept = Vec::from_iter((0..shares.k()).map(|old| sizes[old] > 0 && twins[old] == old));
    let kept = numbers_of(&is_kept);
    if !is_kept.contains(&false) {
        return (shares, kept);
    }
    // That raises other shares, and so may change the members.
    let first = Vec::from_iter(twins.iter().map(|&twin| kept[twin]));
    let (shares, second) = distinct(shares.merged(&first), evidence, threshold);
    (shares, first.into_iter().map(|number| second[number? as usize]).collect())
}

/// Gives each community that is nobody's main one, or another's twin, its nodes in `partition` back, whole.
/// So a level has as many communities as were offered or asked for.
pub(super) fn revive(mut shares: Shares, evidence: &[f32], partition: &Partition) -> Shares {
    let mut is_revived = vec![false; partition.k];
    loop {
        let is_main = shares.are_main();
        let twins = twins(&shares, &least_shares(&shares, evidence, None, None));
        let is_lost = |&own: &usize| !is_revived[own] && (!is_main[own] || twins[own] != own);
        let lost = Vec::from_iter((0..partition.k).filter(is_lost));
        if lost.is_empty() {
            return shares;
        }
        for own in lost {
            is_revived[own] = true;
        }
        shares = Shares::from_rows(shares.node_count(), shares.k(), |node, row| {
            match partition.get(node).filter(|&label| is_revived[label as usize]) {
                Some(label) => row.push((label, 1.0)),
                None => row.extend(shares.row(node)),
            }
        });
    }
}
