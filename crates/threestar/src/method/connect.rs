//! Keeping each community in one piece.

use super::levels::{Partition, UNPLACED, adopt};
use crate::backend::{Backend, Members};
use crate::flat::Site;
use crate::shares::normalise;
use crate::threads::offsets;
use crate::{Result, Shares};

/// Leaves each community only its largest connected piece of members. `least` has each node's least share as a member.
///
/// A node outside that piece loses its share there. If it was a member of no other, it joins its neighbours.
pub(crate) fn connect<B: Backend>(
    site: &Site<B>,
    shares: Shares,
    least: &mut [f32],
) -> Result<Shares> {
    let (nodes, members) = (shares.node_count(), members_of(&shares, least));
    let pieces = site.backend.pieces(site.network, &members)?;
    let mut sizes = vec![0u32; pieces.len()];
    pieces.iter().for_each(|&piece| sizes[piece as usize] += 1);
    let mut largest = vec![None::<usize>; shares.k()];
    for (piece, &size) in sizes.iter().enumerate().filter(|piece| *piece.1 > 0) {
        let best = &mut largest[members.communities[piece] as usize];
        *best = best.filter(|&best| sizes[best] >= size).or(Some(piece));
    }
    let is_stray = |membership: usize| {
        largest[members.communities[membership] as usize] != Some(pieces[membership] as usize)
    };
    let strays = Vec::from_iter((0..nodes).filter(|&node| members.span(node).any(is_stray)));
    if strays.is_empty() {
        return Ok(shares);
    }

    let mut rows = hashbrown::HashMap::new();
    let (mut main, mut orphans) = (Partition::of_main(&shares), Vec::new());
    for &node in &strays {
        let span = members.span(node);
        let kept = span.clone().filter(|&membership| !is_stray(membership)).count();
        let is_kept = |share: &(u32, f32)| {
            let place = members.communities[span.clone()].binary_search(&share.0);
            kept > 0 && !place.is_ok_and(|at| is_stray(span.start + at))
        };
        let mut row = Vec::from_iter(shares.row(node).iter().copied().filter(is_kept));
        normalise(&mut row, 0.0);
        least[node] = kept.checked_sub(1).map_or(1.0, |last| row[last].1);
        main.labels[node] = row.first().map_or(UNPLACED, |main| main.0);
        orphans.extend((kept == 0).then_some(node as u32));
        rows.insert(node, row);
    }
    if !orphans.is_empty() {
        adopt(site.graph()?, &mut main, &orphans)?;
    }
    Ok(Shares::from_rows(nodes, shares.k(), |node, row| match rows.get(&node) {
        None => row.extend(shares.row(node)),
        Some(own) if own.is_empty() => row.extend(main.get(node).map(|adopted| (adopted, 1.0))),
        Some(own) => row.extend(own),
    }))
}

fn members_of(shares: &Shares, least: &[f32]) -> Members {
    let rows = || (0..shares.node_count()).map(|node| shares.members(node, least[node].into()));
    let mut communities = Vec::new();
    for row in rows() {
        let start = communities.len();
        communities.extend(row.iter().map(|share| share.0));
        communities[start..].sort_unstable();
    }
    Members { offsets: offsets(rows().map(<[_]>::len)), communities }
}
