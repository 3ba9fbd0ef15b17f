//! How much memory a fit needs. The bytes here were measured by `bench/memory.py`.

use crate::backend::WIDEST_CORE;
use crate::base::{Result, require_memory};
use crate::data::{Network, RESOURCE, Schema};
use crate::method::{Method, Options, Plan, Rank, Start, tuning};

/// The program, its threads, and the dense algebra's scratch space.
const BASE: f64 = 20e6;

/// Bytes for each node, for each end of an edge in a sweep, and for each end of a pair in local moves.
const PER_NODE: f64 = 440.0;
const SWEEP_PER_END: f64 = 40.0;
const MOVES_PER_PAIR: f64 = 50.0;

/// Bytes for each feature of a node.
const PER_FEATURE: f64 = 40.0;

/// Bytes for each pair of communities that an edge joins, while the connectivity is worked out.
const PER_LINKED_PAIR: f64 = 115.0;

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

/// The most that any stage takes, since the start is not known yet.
fn estimate(network: &Network, edges: usize, shards: usize, plan: &Plan) -> u64 {
    let schema = network.schema();
    let nodes = network.node_count() as f64;
    let ends = (edges * schema.ends.len()) as f64;
    let per_end = match plan.start {
        Some(Start::Tensor) => SWEEP_PER_END,
        _ if network.is_weighted() && !schema.has_triples() => MOVES_PER_PAIR + 12.0,
        _ => MOVES_PER_PAIR * (schema.ends.len() - 1) as f64,
    };
    let sparse = (per_end * ends).max(connectivity(schema, nodes, ends, plan)) + PER_NODE * nodes;
    let peak = decomposition(network, ends, plan).max(sparse) + attributes(network, ends, plan);
    // Every shard has a few numbers for each node.
    let shared = if shards > 1 { 300.0 * nodes } else { 0.0 };
    // Each thread has a heap of its own, and on a small network a restart.
    let more_threads = rayon::current_num_threads().saturating_sub(2) as f64;
    let threads = 0.4e6 * more_threads + (25.0 * ends * more_threads).min(40e6);
    (BASE + threads + peak / shards as f64 + shared) as u64 + network.bytes()
}

/// The features' matrices and the tall blocks of an embedding, or the blocks over which seeds spread.
fn attributes(network: &Network, ends: f64, plan: &Plan) -> f64 {
    let used = network.attributes().filter(|_| network.uses_attributes());
    let embedded =
        used.map(|_| tuning::EMBEDDING_WIDTH.max(2 * plan.k.unwrap_or(0).min(tuning::MOST_WIDTH)));
    let spread = network.seeds().map(|seeds| seeds.groups().clamp(16, tuning::MOST_WIDTH));
    let Some(width) = embedded.max(spread) else { return 0.0 };
    let features = used.map_or(0, |own| own.columns.len() + own.texts.bytes() / 4);
    PER_FEATURE * features as f64 + 24.0 * ends + 16.0 * (width * network.node_count()) as f64
}

/// The sparse matrices and the tall blocks of the tensor's start, or of the probe.
fn decomposition(network: &Network, ends: f64, plan: &Plan) -> f64 {
    let schema = network.schema();
    let rank = match (plan.start, plan.k) {
        (Some(Start::Tensor), k) => k.map_or(Rank::Found, Rank::Exactly),
        _ => Rank::probe(plan, network.node_count(), ends as usize, false),
    };
    let width = rank.most() as f64;
    let nodes = network.node_count() as f64;
    let side = |side: usize| network.ids()[side].len() as f64;
    let (centres, leaves) = match schema.types.len() {
        1 => (nodes, nodes * schema.roles() as f64),
        2 => (side(0), side(1)),
        _ => (side(RESOURCE), nodes - side(RESOURCE)),
    };
    let rows = match (plan.method, schema.has_triples()) {
        (Method::Default, _) => centres + 1.5 * leaves.max(centres / 2.0),
        (Method::Paper, true) => centres + ends,
        (Method::Paper, false) => 2.0 * (centres + leaves),
    };
    let sample = centres.min(tuning::STARS_PER_COMMUNITY as f64 * width.max(100.0));
    let blocks = 4.0 * (width + 4.0) * (rows + sample);
    let matrices = if schema.is_undirected() { 22.0 } else { 40.0 } * ends;
    let core = if schema.has_triples() { width.min(WIDEST_CORE as f64).powi(2) } else { 0.0 };
    // The heap keeps what arrays of a few megabytes have freed.
    let kept = (20.0 * ends).min(40e6);
    blocks + matrices + kept + (120.0 * width + 24.0 * core) * width
}

/// The pairs of communities that edges join. Nearly every edge makes some, where communities are smaller than a node's neighbourhood.
fn connectivity(schema: &Schema, nodes: f64, ends: f64, plan: &Plan) -> f64 {
    let k = plan.k.filter(|_| !schema.has_triples()).unwrap_or(0) as f64;
    let across = (ends / nodes * k / nodes).min(1.0).powi(2);
    let orders = if schema.is_undirected() { 2.0 } else { 1.0 };
    PER_LINKED_PAIR * orders * (across * ends).min(k * k)
}
