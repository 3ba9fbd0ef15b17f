//! Keeping each community in one piece.

use super::levels::adopt;
use crate::backend::Backend;
use crate::base::{Result, offsets};
use crate::data::{Members, Memberships, Partition, Shares, UNPLACED, normalise};
use crate::method::Context;

/// Leaves each community only its largest connected piece of members.
///
/// A node outside that piece loses its share there. If it was a member of no other, it joins its neighbours.
pub(super) fn connect<B: Backend>(
    context: &Context<B>,
    memberships: Memberships,
) -> Result<Memberships> {
    let members = members_of(&memberships);
    let Memberships { shares, mut least } = memberships;
    let nodes = shares.node_count();
    let pieces = context.backend.pieces(&context.network, Some(&members))?;
    let mut sizes = vec![0u32; pieces.len()];
    for &piece in pieces.iter() {
        sizes[piece as usize] += 1;
    }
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
        return Ok(Memberships { shares, least });
    }

    let mut rows = hashbrown::HashMap::new();
    let mut main = Partition::of_main(&shares);
    let mut orphans = Vec::new();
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
        adopt(context.graph()?, &mut main, &orphans)?;
    }
    let shares = Shares::from_rows(nodes, shares.k(), |node, row| match rows.get(&node) {
        None => row.extend(shares.row(node)),
        Some(own) if own.is_empty() => row.extend(main.get(node).map(|adopted| (adopted, 1.0))),
        Some(own) => row.extend(own),
    });
    Ok(Memberships { shares, least })
}

fn members_of(memberships: &Memberships) -> Members {
    let rows = || (0..memberships.least.len()).map(|node| memberships.of(node));
    let mut communities = Vec::new();
    for row in rows() {
        let start = communities.len();
        communities.extend(row.iter().map(|share| share.0));
        communities[start..].sort_unstable();
    }
    Members { offsets: offsets(rows().map(<[_]>::len)), communities }
}
