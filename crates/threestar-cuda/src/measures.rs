//! The weight between communities, and within them.

use bytemuck::{Pod, Zeroable};
use threestar::Result;
use threestar::backend::cpu::{LEAST_PART, MOST_DENSE, estimate_pairs};
use threestar::backend::{Cohesion, LEAST_LEFT};

use crate::counts::{CountsArgument, DeviceCounts, fixed_point};
use crate::network::GpuNetwork;
use crate::{Gpu, launch};

#[derive(Debug, Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Pairing {
    lifts: CountsArgument,
    background: f64,
    least_part: f64,
    least_left: f64,
    stride: usize,
    first_row: usize,
    end_column: usize,
    ascending: usize,
}

#[derive(Debug, Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct PairTable {
    cells: u64,
    is_full: u64,
    places: usize,
    scale: f64,
}

pub(crate) fn pair_weights(
    gpu: &Gpu,
    network: &GpuNetwork,
    counts: &DeviceCounts,
    lifts: &[(u32, u32, f64)],
    background: f64,
    stride: usize,
) -> Result<Vec<(u32, u32, f64)>> {
    let k = counts.k;
    let outline = &network.outline;
    let mut by_source = vec![Vec::new(); counts.k];
    for &(source, target, lift) in lifts.iter() {
        by_source[source as usize].push((target, lift as f32));
    }
    let lifts =
        DeviceCounts::upload(&gpu.device, k, k, &|source, row| row.extend(&by_source[source]))?;
    let rule = Pairing {
        lifts: lifts.argument(),
        background,
        least_part: if k <= MOST_DENSE { 0.0 } else { LEAST_PART },
        least_left: LEAST_LEFT.into(),
        stride,
        first_row: outline.types.get(2).map_or(0, |resources| resources.start),
        end_column: outline.nodes(),
        ascending: outline.schema().is_symmetric().into(),
    };
    let places = (2 * k * k.min(MOST_DENSE)).min(gpu.device.tile_bytes() / size_of::<[u64; 2]>());
    let mut places = places.next_power_of_two();
    let scale = fixed_point(network.total);
    loop {
        let cells = gpu.device.zeros::<[u64; 2]>(places)?;
        let is_full = gpu.device.zeros::<u64>(1)?;
        let table = PairTable { cells: cells.pointer, is_full: is_full.pointer, places, scale };
        gpu.go_through(network.pass(0..outline.nodes(), [0; 2]), |rows| {
            let entries = network.adjacency.entries(rows.first..rows.end).len();
            launch!(gpu, weigh_pairs[entries](rows, counts.argument(), rule, table))
        })?;
        if is_full.download()? == [0] {
            let filled = cells.download()?.into_iter().filter(|cell| cell[1] != 0);
            let pairs = filled
                .map(|[key, sum]| (((key - 1) >> 32) as u32, (key - 1) as u32, sum as f64 / scale));
            return Ok(estimate_pairs(pairs.collect(), outline.kind, stride));
        }
        places *= 4;
    }
}

pub(crate) fn cohesion(
    gpu: &Gpu,
    network: &GpuNetwork,
    members: &DeviceCounts,
) -> Result<Vec<Cohesion>> {
    let sums = gpu.sums(4 * members.k, network.total, |sums| {
        gpu.go_through(network.pass(0..network.outline.nodes(), [0; 2]), |rows| {
            let pieces = network.adjacency.pieces(rows);
            launch!(gpu, measure_cohesion[warps: pieces](rows, members.argument(), sums))
        })
    })?;
    Ok(sums
        .as_chunks()
        .0
        .iter()
        .map(|&[volume, inside, links, within]| Cohesion { volume, inside, links, within })
        .collect())
}
