//! The links among the page's nodes, and the shares that they explain.

use std::collections::{BTreeMap, HashMap};

use rayon::prelude::*;
use serde::Serialize;
use threestar::{Model, Network, Result};

use super::roster::Roster;

/// The foremost nodes keep this many times the neighbours of the others.
const FOREMOST_FACTOR: usize = 10;

/// A row for each node of the roster, with its most telling neighbours first.
#[derive(Serialize)]
pub(super) struct Neighbours {
    /// Their places in the roster.
    places: Vec<Vec<u32>>,
    /// The number that the node has, on the page or not.
    counts: Vec<usize>,
    /// The weight of the edges to each, unless that is always 1.
    weights: Option<Vec<Vec<f32>>>,
    /// With direction: 1 where an edge goes out, 2 where one comes in, and 3 for both.
    directions: Option<Vec<Vec<u8>>>,
}

#[derive(Clone, Copy, Default)]
struct Neighbour {
    place: u32,
    weight: f64,
    direction: u8,
}

impl Neighbours {
    /// About `room` neighbours in all. The nodes that have most lose theirs first.
    pub fn of(model: &Model, network: &Network, roster: &Roster, room: usize) -> Result<Self> {
        let links = model.links(network)?;
        let row = |&node: &usize| {
            let mut all = BTreeMap::<usize, Neighbour>::new();
            for link in links.at(node) {
                let neighbour = all.entry(link.other).or_default();
                neighbour.weight += link.weight;
                neighbour.direction |= 1 << u8::from(link.is_incoming);
            }
            let on_page = all.iter().filter_map(|(&other, &neighbour)| {
                let rank = neighbour.weight * f64::from(model.evidence[other].ln_1p());
                Some((rank, Neighbour { place: roster.place(other)?, ..neighbour }))
            });
            let mut ranked = Vec::from_iter(on_page);
            ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
            (Vec::from_iter(ranked.into_iter().map(|own| own.1)), all.len())
        };
        let (mut rows, counts): (Vec<_>, Vec<_>) = roster.nodes.par_iter().map(row).unzip();
        let longest = longest_within(rows.iter().map(Vec::len).collect(), room);
        let mut lengths = vec![longest; rows.len()];
        for place in roster.foremost.iter().filter_map(|&node| roster.place(node)) {
            lengths[place as usize] = longest.saturating_mul(FOREMOST_FACTOR);
        }
        for (row, length) in rows.iter_mut().zip(lengths) {
            row.truncate(length);
        }
        let is_weighted = network.is_weighted() || model.schema().has_triples();
        Ok(Self {
            places: values(&rows, |own| own.place),
            counts,
            weights: is_weighted.then(|| values(&rows, |own| own.weight as f32)),
            directions: model.schema().is_directed.then(|| values(&rows, |own| own.direction)),
        })
    }

    /// For each node, and each of its shares at one `level`: the number of links behind it, and then the
    /// neighbours at their ends, each as the step along the node's row from the last.
    pub fn reasons(
        &self,
        level: &Model,
        network: &Network,
        roster: &Roster,
    ) -> Result<Vec<Vec<Vec<i32>>>> {
        let links = level.links(network)?;
        let of_node = |(&node, row): (&usize, &Vec<u32>)| {
            let positions: HashMap<u32, i32> = row.iter().copied().zip(0..).collect();
            let reasons = links.reasons(node, usize::MAX).into_iter().map(|reason| {
                let mut numbers = vec![reason.links as i32];
                let mut last = -1;
                for place in reason.through.into_iter().filter_map(|other| roster.place(other)) {
                    if let Some(&position) = positions.get(&place) {
                        numbers.push(position - last);
                        last = position;
                    }
                }
                numbers
            });
            reasons.collect()
        };
        Ok(roster.nodes.par_iter().zip(&self.places).map(of_node).collect())
    }
}

fn values<T>(rows: &[Vec<Neighbour>], value: fn(&Neighbour) -> T) -> Vec<Vec<T>> {
    rows.iter().map(|row| row.iter().map(value).collect()).collect()
}

/// The length to which rows of these `lengths` must be cut, to take no more than `room` in all.
fn longest_within(mut lengths: Vec<usize>, mut room: usize) -> usize {
    lengths.sort_unstable();
    for (done, &length) in lengths.iter().enumerate() {
        let even = room / (lengths.len() - done);
        if length > even {
            return even;
        }
        room -= length;
    }
    usize::MAX
}
