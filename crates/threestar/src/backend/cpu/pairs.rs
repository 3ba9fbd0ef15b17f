//! The weight of the edges between each pair of communities.

use rayon::prelude::*;

use super::buffer::Buffer;
use super::network::CpuNetwork;
use super::{Counts, Cpu, prefetch};
use crate::network::{RESOURCE, outgoing};
use crate::{Kind, Result};

pub(super) fn pair_weights(
    cpu: &Cpu,
    network: &CpuNetwork,
    counts: &Counts,
    lifts: &[(u32, u32, f64)],
    background: f64,
    stride: usize,
) -> Result<Vec<(u32, u32, f64)>> {
    let (k, kind, adjacency) = (counts.k, network.outline.kind, &network.adjacency);
    let (pattern, first) = (&*adjacency.pattern, &*counts.first);
    let nodes = first.len();
    let mut rates = vec![background as f32; k * k];
    lifts.iter().for_each(|&(source, target, lift)| {
        rates[source as usize * k + target as usize] += lift as f32
    });

    let pieces = ((1 << 21) / (k * k)).clamp(2, 32);
    let sums = (0..pieces).into_par_iter().map(|piece| {
        let mut buffer = Buffer::<f64>::zeroed(k * k)?;
        let sums = &mut *buffer;
        let (mut own, mut pairs) = (Vec::new(), Vec::new());
        for node in nodes * piece / pieces..nodes * (piece + 1) / pieces {
            cpu.observer.proceed()?;
            own.clear();
            counts.visit(node, |community, count| own.push((community * k, count)));
            let (start, edges) = match kind {
                Kind::Folksonomy if network.outline.types[RESOURCE].contains(&node) => {
                    (pattern.offsets[node], 0..pattern.span(node).len())
                }
                Kind::Folksonomy => continue,
                _ => (pattern.offsets[node], outgoing(pattern, kind, node)),
            };
            let entries =
                ((start + edges.start).next_multiple_of(stride)..start + edges.end).step_by(stride);
            entries.clone().for_each(|entry| {
                prefetch(first.as_ptr().wrapping_add(pattern.columns[entry] as usize))
            });
            for entry in entries {
                pairs.clear();
                let weight = adjacency.values[entry];
                let without_edge = |count: f32| (count - weight).max(1e-3 * count);
                let mut total = 0.0;
                counts.visit(pattern.columns[entry] as usize, |target, other| {
                    for &(row, count) in &own {
                        let part = without_edge(count) * without_edge(other) * rates[row + target];
                        pairs.push((row + target, part));
                        total += part;
                    }
                });
                if total > 0.0 {
                    let scale = f64::from(weight) / f64::from(total);
                    pairs.iter().for_each(|&(pair, part)| sums[pair] += scale * f64::from(part));
                }
            }
        }
        Ok(buffer)
    });
    let sums = sums.collect::<Result<Vec<_>>>()?;

    let sum = |source: usize, target: usize| {
        sums.iter().map(|piece| piece[source * k + target]).sum::<f64>()
    };
    let pairs = (0..k * k).map(|pair| {
        let (source, target) = (pair / k, pair % k);
        let weight = match kind {
            Kind::Graph => (sum(source, target) + sum(target, source)) / 2.0,
            _ => sum(source, target),
        };
        (source as u32, target as u32, weight * stride as f64)
    });
    Ok(pairs.filter(|pair| pair.2 > 0.0).collect())
}
