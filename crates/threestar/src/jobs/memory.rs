//! How much memory a fit needs. The bytes here were measured by `bench/memory.py`.

use crate::backend::WIDEST_CORE;
use crate::base::{Result, require_memory};
use crate::data::{Network, RESOURCE};
use crate::method::{Method, Options, Plan, Rank, Start};

/// The program, its threads, and the dense algebra's scratch space.
const BASE: f64 = 16e6;

/// About the most bytes that a process holds while it fits `network` on the CPU, the network included.
/// Options that a fit would refuse are taken as unset.
pub fn memory_needed(network: &Network, options: &Options) -> u64 {
    let plans = [options, &Options::default()].map(|options| Plan::new(options, network.kind()));
    plans.iter().flatten().next().map_or(0, |plan| estimate(network, network.edge_count(), 1, plan))
}

/// Refuses a fit of so many `edges` among `nodes` if any of so many processes, `shards`, would need more than it may have.
pub(super) fn require_memory_for_fit(
    nodes: &Network,
    edges: usize,
    shards: usize,
    plan: &Plan,
    limit: Option<u64>,
) -> Result<()> {
    // What is free here says nothing about other machines.
    if shards > 1 && limit.is_none() {
        return Ok(());
    }
    require_memory(estimate(nodes, edges, shards, plan), nodes.bytes(), limit)
}

fn estimate(network: &Network, edges: usize, shards: usize, plan: &Plan) -> u64 {
    let schema = network.schema();
    let rank = match (plan.start, plan.k) {
        (Some(Start::Tensor), k) => k.map_or(Rank::Found, Rank::Exactly),
        _ => Rank::probe(plan, network.node_count(), edges * schema.ends.len()),
    };
    let k = rank.most() as f64;
    let nodes = network.node_count() as f64;
    let ends = (edges * schema.ends.len()) as f64;
    let side = |side: usize| network.ids()[side].len() as f64;
    let (centres, leaves) = match schema.types.len() {
        1 => (nodes, nodes * schema.roles() as f64),
        2 => (side(0), side(1)),
        _ => (side(RESOURCE), nodes - side(RESOURCE)),
    };

    let row = 4.0 * (k + 4.0);
    let rows = match (plan.method, schema.has_triples()) {
        (Method::Default, _) => centres + 1.6 * leaves.max(centres / 2.0),
        (Method::Paper, true) => centres + 0.7 * ends,
        (Method::Paper, false) => 2.0 * (centres + leaves),
    };
    let matrices = if schema.is_undirected() { 24.0 } else { 40.0 };
    let cores =
        if schema.has_triples() { 24.0 * k * k.min(WIDEST_CORE as f64).powi(2) } else { 0.0 };
    let tensor =
        matrices * ends + row * (rows + centres.min(100.0 * k.max(100.0))) + 120.0 * k * k + cores;
    let refinement =
        40.0 * ends + nodes * (500.0 + if schema.has_triples() { 3.0 * row } else { 0.0 });
    // Every shard has a few numbers for each node.
    let divided =
        tensor.max(refinement) / shards as f64 + if shards > 1 { 300.0 * nodes } else { 0.0 };
    (BASE + divided) as u64 + network.bytes()
}
