//! The result folder.

mod tables;

use std::io;
use std::path::Path;
use std::time::Instant;

use rayon::prelude::*;
use serde_json::{Map, Value, json};
use threestar::{Kind, Model, Network, Observer, Stage};

pub use tables::community_labels;

use crate::folder::{MARK, Staging};
use crate::model_file::{Arrays, MODEL_FILE, write_model};
use crate::{EdgeList, Result};

pub(crate) const MEMBERSHIPS_FILE: &str = "memberships.tsv";

const FILES: [&str; 7] = [
    MEMBERSHIPS_FILE,
    "nodes.tsv",
    "communities.tsv",
    "connectivity.tsv",
    MODEL_FILE,
    "network/edges-00000.safetensors",
    "summary.json",
];

type Writer<'a> = &'a (dyn Fn(&Path) -> io::Result<()> + Sync);

/// A folder that is ready for a result. Prepare it before the fit, to learn early if it will not do.
///
/// An earlier result there stays whole until the new one is complete. Other files are left alone.
#[derive(Debug)]
pub struct ResultFolder(Staging);

impl ResultFolder {
    /// Fails if the folder cannot be written, or if a file that is not part of a result would be replaced.
    pub fn prepare(folder: &Path) -> Result<Self> {
        Staging::new(folder, &FILES).map(Self)
    }

    /// The folder.
    pub fn path(&self) -> &Path {
        &self.0.folder
    }

    /// Writes the result, and returns its summary. `seconds` are the times of the earlier stages.
    pub fn write(
        self,
        model: &Model,
        input: &EdgeList,
        seconds: &[(Stage, f64)],
        observer: &dyn Observer,
    ) -> Result<Value> {
        observer.stage(Stage::Write);
        let start = Instant::now();
        let writers: [Writer; 6] = [
            &|path| tables::memberships(path, model),
            &|path| tables::nodes(path, model),
            &|path| tables::communities(path, model),
            &|path| tables::connectivity(path, model),
            &|path| write_model(path, model),
            &|path| write_network(path, &input.network),
        ];
        writers.par_iter().zip(FILES).try_for_each(|(write, file)| {
            observer.proceed()?;
            self.0.write(file, write)
        })?;
        let summary = summary(
            model,
            input,
            &[seconds, &[(Stage::Write, start.elapsed().as_secs_f64())]].concat(),
        );
        self.0.write_json(FILES[6], &summary)?;
        observer.proceed()?;
        self.0.commit()?;
        Ok(summary)
    }
}

/// Each edge once, by the model's node numbers: `targets[offsets[i]..offsets[i + 1]]` are node i's.
fn write_network(path: &Path, network: &Network) -> io::Result<()> {
    let edges = || (0..network.node_count()).map(|node| network.edges_from(node));
    let mut arrays = Arrays::default();
    let (mut lengths, mut targets) = (Vec::new(), Vec::with_capacity(network.edge_count()));
    for edges in edges() {
        lengths.push(edges.len());
        targets.extend(edges.map(|edge| edge.target));
    }
    arrays.add_offsets("offsets", lengths.into_iter());
    arrays.add("targets", targets);
    if network.kind() == Kind::Folksonomy {
        arrays.add("resources", edges().flatten().filter_map(|edge| edge.resource));
    }
    if network.is_weighted() {
        arrays.add("weights", edges().flatten().map(|edge| edge.weight));
    }
    arrays.write(
        path,
        &json!({ "format": crate::MODEL_FORMAT, "kind": network.kind(), "first_node": 0 }),
    )
}

/// What `summary.json` holds.
pub fn summary(model: &Model, input: &EdgeList, seconds: &[(Stage, f64)]) -> Value {
    let (network, options) = (&input.network, &model.options);
    let nodes = || 0..model.node_count();
    let rounded = |seconds: f64| json!((seconds * 1e4).round() / 1e4);
    let stage_name = |stage: Stage| json!(stage).as_str().unwrap_or_default().to_owned();
    let mut times: Map<_, _> =
        seconds.iter().map(|&(stage, seconds)| (stage_name(stage), rounded(seconds))).collect();
    times.insert("total".into(), rounded(seconds.iter().map(|stage| stage.1).sum()));

    let mut summary = json!({
        MARK.0: MARK.1,
        "version": env!("CARGO_PKG_VERSION"),
        "kind": model.kind,
        "k": model.k(),
        "k_requested": options.k,
        "nodes": model.node_count(),
        "edges": network.edge_count(),
        "weighted": network.is_weighted(),
        "overlapping_nodes": nodes().filter(|&node| model.shares.members(node, options.threshold).len() > 1).count(),
        "isolated_nodes": nodes().filter(|&node| model.degrees[node] == 0).count(),
        "unplaced_nodes": model.shares.rows().filter(|row| row.is_empty()).count(),
        "method": options.method,
        "solver": options.solver(model.kind),
        "refine": options.refines(),
        "device": "cpu",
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
    let rest = json!({ "learned": model.learned, "input": input.reading, "cleaning": network.cleaning(), "seconds": times });
    for (key, value) in [json!(options), rest].iter().filter_map(Value::as_object).flatten() {
        if summary.get(key).is_none() {
            summary[key] = value.clone();
        }
    }
    summary
}
