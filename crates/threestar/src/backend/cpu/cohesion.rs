//! How much of each community's links stays among its members.

use hashbrown::HashMap;
use rayon::prelude::*;

use super::network::CpuNetwork;
use super::{Cpu, PackedCounts, prefetch};
use crate::backend::{Cohesion, MOST_COUNTS};
use crate::base::Result;

/// One of a node's communities, with the node's sums so far.
struct Own {
    community: usize,
    share: f32,
    inside: f32,
    within: f32,
}

pub(super) fn cohesion(
    cpu: &Cpu,
    network: &CpuNetwork,
    members: &PackedCounts,
) -> Result<Vec<Cohesion>> {
    let adjacency = &network.adjacency;
    let nodes = members.first.len();
    let pattern = &*adjacency.pattern;
    let pieces = (pattern.columns.len() / (8 * members.k).max(1 << 14)).clamp(1, 16);
    let row_of = |leaf: u32| (leaf as usize).min((leaf as usize).wrapping_sub(nodes));
    // A hub may be in thousands of communities, which each of its edges must not go through.
    let mut hubs = HashMap::<usize, HashMap<usize, f32>>::new();
    for hub in members.long_rows() {
        let shares = hubs.entry(hub).or_default();
        members.visit(hub, |community, share| _ = shares.insert(community, share));
    }
    let sums = (0..pieces).into_par_iter().map(|piece| {
        let mut sums = vec![Cohesion::default(); members.k];
        let mut own = Vec::new();
        let mut common = Vec::new();
        for node in nodes * piece / pieces..nodes * (piece + 1) / pieces {
            cpu.observer.proceed()?;
            own.clear();
            members.visit(node, |community, share| {
                own.push(Own { community, share, inside: 0.0, within: 0.0 })
            });
            if own.len() > MOST_COUNTS {
                own.sort_unstable_by_key(|own| own.community);
            }
            let (mut volume, mut leaving) = (0.0, 0.0);
            for entry in pattern.span(node) {
                let ahead = pattern.columns.get(entry + 24).map_or(0, |&leaf| row_of(leaf));
                prefetch(members.first.as_ptr().wrapping_add(ahead));
                let weight = adjacency.values[entry];
                let other = row_of(pattern.columns[entry]);
                let hub = (members.first[other].next != 0).then(|| hubs.get(&other)).flatten();
                // The places in `own` of the communities that both ends are in, and their parts of the edge.
                common.clear();
                if own.len() > MOST_COUNTS {
                    members.visit(other, |community, share| {
                        let at = own.binary_search_by_key(&community, |own| own.community);
                        common.extend(at.map(|at| (at, own[at].share * share)));
                    });
                } else {
                    for (at, own) in own.iter().enumerate() {
                        let share = match hub {
                            Some(hub) => hub.get(&own.community).copied().unwrap_or(0.0),
                            None => members.get(other, own.community),
                        };
                        common.extend(Some((at, own.share * share)).filter(|part| part.1 > 0.0));
                    }
                }
                let total: f32 = common.iter().map(|part| part.1).sum();
                volume += weight;
                leaving += if total > 0.0 { 0.0 } else { weight };
                for &(at, part) in &common {
                    own[at].inside += weight;
                    own[at].within += part * (weight / total.max(f32::MIN_POSITIVE));
                }
            }
            let total: f32 = own.iter().map(|own| own.share).sum();
            for &Own { community, share, inside, within } in &own {
                sums[community] += Cohesion {
                    volume: volume.into(),
                    inside: inside.into(),
                    links: (within + leaving * share / total).into(),
                    within: within.into(),
                };
            }
        }
        Ok(sums)
    });
    let mut totals = vec![Cohesion::default(); members.k];
    for sums in sums.collect::<Result<Vec<_>>>()? {
        for (total, sum) in totals.iter_mut().zip(sums) {
            *total += sum;
        }
    }
    Ok(totals)
}
