//! The library, through its public interface.

mod accuracy;
mod attributes;
mod cluster;
mod exact;
mod folksonomies;
mod generator;
mod hierarchies;
mod hypergraphs;
mod layers;
mod levels;
mod measures;
mod networks;
mod number;
mod odd_graphs;
mod plain_answers;
mod predictions;
mod repeatable;
mod steering;
mod trust;
mod updates;

use proptest::test_runner::{Config, RngSeed};
use threestar::measure::{Cover, Significance, evaluate};
use threestar::{Kind, Model, Network, NetworkBuilder, Options, Shares, Solver};

const KINDS: [Kind; 3] = [Kind::Graph, Kind::Directed, Kind::Bipartite];
const SOLVERS: [Solver; 3] = [Solver::Joint, Solver::Power, Solver::Stgd];

fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

fn build<Id: ToString>(kind: Kind, edges: impl IntoIterator<Item = (Id, Id, f64)>) -> Network {
    let mut builder = NetworkBuilder::new(kind);
    for (source, target, weight) in edges {
        let (source, target) = (source.to_string(), target.to_string());
        match kind {
            // Some user or other, so that any edge list also makes a folksonomy.
            Kind::Folksonomy => builder
                .add_triple(
                    &format!("{source}{target}")
                        .bytes()
                        .fold(0, |sum, byte| (sum + byte % 7) % 7)
                        .to_string(),
                    &source,
                    &target,
                    weight,
                )
                .unwrap(),
            _ => builder.add_edge(&source, &target, weight).unwrap(),
        }
    }
    builder.build().unwrap()
}

/// Each edge once, by node number.
fn edges(network: &Network) -> Vec<(u32, u32, f64)> {
    let from = |node: usize| {
        network.edges_from(node).map(move |edge| (node as u32, edge.target, edge.weight))
    };
    (0..network.node_count()).flat_map(from).collect()
}

/// The fraction of membership that is misplaced.
fn error(found: &Shares, truth: &Shares) -> f64 {
    let [found, truth] = [found, truth].map(|shares| Cover::from_shares(shares.clone()));
    evaluate(&found, &truth, Significance::default()).unwrap().error.unwrap()
}

fn onmi(found: &Shares, truth: &Shares) -> f64 {
    let [found, truth] = [found, truth].map(|shares| Cover::from_shares(shares.clone()));
    evaluate(&found, &truth, Significance::default()).unwrap().onmi
}

/// The ONMI of a model's own members.
fn onmi_of(model: &Model, truth: &Shares) -> f64 {
    let of = |node: usize| model.members(node).iter().map(move |own| (node as u32, own.0, own.1));
    let members =
        Shares::new(model.node_count(), model.k(), (0..model.node_count()).flat_map(of).collect());
    let (found, truth) = (Cover::from_members(members.unwrap()), Cover::from_shares(truth.clone()));
    evaluate(&found, &truth, Significance::default()).unwrap().onmi
}

/// A fit with no option but the seed.
fn fit_with(network: &Network, seed: u64) -> Model {
    threestar::fit(network, &Options { seed, ..Options::default() }, &()).unwrap()
}

/// Each community's members, in order.
fn groups(model: &Model) -> Vec<Vec<u32>> {
    let mut groups = vec![Vec::new(); model.k()];
    for node in 0..model.node_count() {
        model.members(node).iter().for_each(|own| groups[own.0 as usize].push(node as u32));
    }
    groups
}

fn les_miserables() -> Network {
    let rows = include_str!("../../../threestar-cli/data/les-miserables.csv").lines().skip(1);
    let rows = rows.map(|row| Vec::from_iter(row.split(',')));
    build(Kind::Graph, rows.map(|cells| (cells[0], cells[1], cells[2].parse().unwrap())))
}

fn clique(nodes: std::ops::Range<u32>) -> impl Iterator<Item = (u32, u32, f64)> {
    nodes.clone().flat_map(move |a| (nodes.start..a).map(move |b| (a, b, 1.0)))
}
