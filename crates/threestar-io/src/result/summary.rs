//! `summary.json`.

use std::path::Path;

use serde_json::{Map, Value, json};
use threestar::{Model, Network, Offer, Stage};

use crate::EdgeList;
use crate::folder::MARK;
use crate::model_file::remembered_input;

pub(super) const SUMMARY_FILE: &str = "summary.json";

/// What a result holds besides its model.
#[derive(Debug, Clone, Default)]
pub struct Origin<'a> {
    /// The edges that were fitted, if they are at hand.
    pub network: Option<&'a Network>,
    /// The keys of the summary that the model cannot give, such as how the input was read.
    pub record: Map<String, Value>,
}

impl<'a> From<&'a EdgeList> for Origin<'a> {
    fn from(EdgeList { network, reading }: &'a EdgeList) -> Self {
        let record = [
            ("weighted", json!(network.is_weighted())),
            ("input", json!(reading)),
            ("cleaning", json!(network.cleaning())),
        ];
        Self {
            network: Some(network),
            record: record.into_iter().map(|(key, value)| (key.into(), value)).collect(),
        }
    }
}

/// Adds the `edges` of an update, which led to `network`, to the `updates` of a [`record`](Origin::record).
pub fn record_update(
    record: &mut Map<String, Value>,
    edges: &EdgeList,
    network: &Network,
    new_nodes: usize,
) {
    let mut updates = record.get("updates").and_then(Value::as_array).cloned().unwrap_or_default();
    let repeats = network.cleaning().repeats;
    let new_edges = edges.network.edge_count().saturating_sub(repeats);
    updates.push(json!({ "file": edges.reading.file, "new_nodes": new_nodes, "new_edges": new_edges, "repeated_edges": repeats }));
    record.insert("updates".into(), updates.into());
    record.insert("weighted".into(), network.is_weighted().into());
}

/// The [`record`](Origin::record) of the result at `path`. Without a summary, it has only what the model remembers of its columns.
pub fn read_record(path: &Path) -> Map<String, Value> {
    let json = std::fs::read(path.join(SUMMARY_FILE)).unwrap_or_default();
    let mut record: Map<_, _> = serde_json::from_slice(&json).unwrap_or_default();
    record.retain(|key, _| {
        [
            "weighted",
            "input",
            "cleaning",
            "updates",
            "integer_ids",
            "device",
            "device_name",
            "cluster",
        ]
        .contains(&key.as_str())
    });
    if !record.contains_key("input") {
        record.extend(remembered_input(path).map(|input| ("input".into(), input)));
    }
    record
}

/// What `summary.json` holds.
pub fn summary(model: &Model, record: &Map<String, Value>, seconds: &[(Stage, f64)]) -> Value {
    let options = &model.options;
    let nodes = || 0..model.node_count();
    let rounded = |value: f64| json!((value * 1e4).round() / 1e4);
    let stage_name = |stage: Stage| json!(stage).as_str().unwrap_or_default().to_owned();
    let mut times: Map<_, _> =
        seconds.iter().map(|&(stage, seconds)| (stage_name(stage), rounded(seconds))).collect();
    times.insert("total".into(), rounded(seconds.iter().map(|stage| stage.1).sum()));

    let offer = |offer: &Offer| json!({ "k": offer.k, "stability": rounded(offer.stability) });
    let offered = model.levels.offered.iter().map(offer);
    let mut summary = json!({
        MARK.0: MARK.1,
        "version": env!("CARGO_PKG_VERSION"),
        "kind": model.kind,
        "k": model.k(),
        "k_requested": options.k,
        "k_evidence": {
            "eigenvalues": model.spectrum.eigenvalues.iter().map(|value| (value * 1e6).round() / 1e6).collect::<Value>(),
            "threshold": model.spectrum.threshold,
            "above_threshold": model.spectrum.above_threshold(),
            "structure": model.has_structure(),
        },
        "levels": { "coarsest": model.hierarchy.coarsest(), "finest": model.finest(), "offered": Vec::from_iter(offered) },
        "nodes": model.node_count(),
        "edges": model.edge_count(),
        "overlapping_nodes": nodes().filter(|&node| model.members(node).len() > 1).count(),
        "isolated_nodes": nodes().filter(|&node| model.degrees[node] == 0).count(),
        "unplaced_nodes": model.shares.rows().filter(|row| row.is_empty()).count(),
        "start": model.levels.start,
        "method": options.method,
        "solver": options.solver(model.kind),
        "refine": options.refines(),
        "device": record.get("device").unwrap_or(&json!("cpu")),
        "threads": rayon::current_num_threads(),
    });
    if let Some((purity, pure)) = model.purity.as_ref().zip(model.pure_resources()) {
        summary["pure_resources"] = json!(pure.iter().sum::<usize>());
        summary["communities_without_pure_resources"] =
            (0..model.k()).filter(|&community| pure[community] == 0).collect();
        summary["tensor_of"] =
            json!(if purity.sufficient { "pure resources" } else { "all resources" });
        (summary["tau1"], summary["tau2"]) = (
            json!(purity.thresholds.map(|taus| taus[0])),
            json!(purity.thresholds.map(|taus| taus[1])),
        );
    }
    if !model.sources.is_empty() {
        let edges = 1.0 - model.sources.iter().map(|source| source.weight).sum::<f64>();
        summary["attributes"] = json!({ "edges_weight": rounded(edges), "sources": model.sources });
    }
    let rest = [
        json!(options),
        json!({ "learned": model.learned, "held_out": model.holdout }),
        json!(record),
        json!({ "seconds": times }),
    ];
    for (key, value) in rest.iter().filter_map(Value::as_object).flatten() {
        if summary.get(key).is_none() {
            summary[key] = value.clone();
        }
    }
    summary
}
