//! A folksonomy's stars and cores, in shards.

use std::sync::Arc;

use faer::{Mat, MatRef};
use serde::{Deserialize, Serialize};

use super::Cluster;
use super::blocks::Block;
use super::halo::Need;
use super::networks::ClusterNetwork;
use super::sparse::{Sparse, outbox};
use super::task::{self, Work};
use super::value::{Small, Value};
use crate::backend::{Leaves, Triples};
use crate::base::{Result, offsets};
use crate::data::{RESOURCE, TAG, USER};

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) enum Task {
    Marginals,
    /// For each node, the number of (user, tag) pairs in which it is the tag.
    CountPairs,
    /// With the number of each node's first such pair.
    PairStars(Vec<usize>),
    /// The users and the tags of the resources that have a weight.
    Needs,
    Cores,
    SingularValues(Small),
}

impl Task {
    pub fn run(self, Work { cpu, place, inputs }: Work) -> Result<Value> {
        if let Self::SingularValues(cores) = self {
            return Value::of(&cpu.singular_values(inputs[0].block()?, cores.view())?);
        }
        let network = inputs[0].network()?;
        let types = &network.outline.types;
        let pattern = &network.adjacency.pattern;
        let first = types[RESOURCE].start;
        let resources = Vec::from_iter(
            place.rows(types[RESOURCE].clone()).map(|node| node - types[RESOURCE].start),
        );
        let pairs = |node: usize| pattern.row(node).chunk_by(|a, b| a == b).map(<[u32]>::len);
        match self {
            Self::Marginals => {
                let stars = cpu.resource_stars(network, Leaves::Marginals)?;
                let cells = |&row: &usize| {
                    stars.row(row).map(move |(column, value)| (row as u32, column as u32, value))
                };
                Ok(outbox(place, resources.iter().flat_map(cells)))
            }
            Self::CountPairs => Value::of(&Vec::from_iter(
                place
                    .rows(0..first)
                    .map(|node| if node < types[TAG].start { 0 } else { pairs(node).count() }),
            )),
            Self::PairStars(firsts) => {
                let cells = |node: usize| {
                    let columns = pairs(node)
                        .zip(firsts[node]..)
                        .flat_map(|(length, pair)| std::iter::repeat_n(pair as u32, length));
                    pattern.span(node).zip(columns).map(|(entry, pair)| {
                        (
                            network.thirds[entry] - first as u32,
                            pair,
                            network.adjacency.values[entry],
                        )
                    })
                };
                Ok(outbox(place, place.rows(types[TAG].clone()).flat_map(cells)))
            }
            Self::Needs => {
                let weights = inputs[1].block()?.first_column();
                let triples = || {
                    resources
                        .iter()
                        .zip(&weights)
                        .filter(|resource| *resource.1 != 0.0)
                        .flat_map(|resource| network.triples(*resource.0))
                };
                let users = Need::of(place, types[USER].len(), triples().map(|triple| triple.0));
                let tags = Need::of(place, types[TAG].len(), triples().map(|triple| triple.1));
                Ok(Value::list_of([Need::list(&users)?, Need::list(&tags)?]))
            }
            Self::Cores => {
                let (users, tags) = inputs[3..].split_at(place.shards + 1);
                let users = basis(users, types[USER].len())?;
                let tags = basis(tags, types[TAG].len())?;
                let triples = |row: usize| {
                    network
                        .triples(resources[row])
                        .map(|(user, tag, weight)| (users(user), tags(tag), weight))
                };
                let side = inputs[4].block()?.columns;
                Value::of(&Small::of(
                    cpu.sum_cores(side, triples, inputs[1].block()?, inputs[2].block()?)?.as_ref(),
                ))
            }
            Self::SingularValues(_) => unreachable!("it has no network"),
        }
    }
}

/// Finds the rows of a block, from a list of needs and the pieces that meet them.
fn basis<'a>(inputs: &'a [Arc<Value>], rows: usize) -> Result<impl Fn(usize) -> &'a [f32] + Sync> {
    let places = Need::places(&Need::from_list(&inputs[0])?, rows);
    let pieces = inputs[1..].iter().map(|piece| piece.block());
    let pieces = pieces.collect::<Result<Vec<_>>>()?;
    Ok(move |row: usize| {
        let (source, row) = places[row].expect("the row was asked for");
        pieces[usize::from(source)].row(row as usize)
    })
}

impl Triples for Cluster<'_> {
    fn resource_stars(&self, network: &ClusterNetwork, leaves: Leaves) -> Result<Sparse> {
        let resources = &network.outline.types[RESOURCE];
        let (width, task) = match leaves {
            Leaves::Marginals => (resources.start, Task::Marginals),
            Leaves::Pairs => {
                let firsts = offsets(self.ask_rows(Task::CountPairs, &[&network.shards])?);
                (firsts[firsts.len() - 1], Task::PairStars(firsts))
            }
        };
        self.rearranged(&self.map(task, &[&network.shards])?, (resources.len(), width), true)
    }

    fn cores(
        &self,
        network: &ClusterNetwork,
        [users, tags]: [&Block; 2],
        coefficients: &Block,
        weights: &Block,
    ) -> Result<Mat<f64>> {
        let aligned = |block| {
            self.shards_of(block)
                .map(|shards| self.aligned(&shards, network.outline.types[RESOURCE].start))
        };
        let coefficients = aligned(coefficients)?;
        let weights = aligned(weights)?;
        let needs = self.map(Task::Needs, &[&network.shards, &weights])?;
        let [of_users, of_tags] =
            [0, 1].map(|item| self.halo(self.map(task::Task::Item(item), &[&needs])?));
        let wholes = [(&of_users?, &*self.shards_of(users)?), (&of_tags?, &*self.shards_of(tags)?)];
        self.collect(&self.map_with(
            Task::Cores,
            &[&network.shards, &coefficients, &weights],
            &wholes,
        )?)
        .map(Small::sum)
    }

    fn singular_values(&self, coordinates: &Block, cores: MatRef<f64>) -> Result<Vec<[f32; 2]>> {
        self.ask_rows(Task::SingularValues(Small::of(cores)), &[&*self.shards_of(coordinates)?])
    }
}
