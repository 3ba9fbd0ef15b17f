//! The folder of a generated network.

use std::path::Path;

use serde::Serialize;
use serde_json::{Value, json};
use threestar::Observer;
use threestar::generate::Planted;

use crate::Result;
use crate::folder::{MARK, Staging};
use crate::sheet::Content::{Fraction, Number, Text, Whole};
use crate::sheet::{Sheet, row};

const FILES: [&str; 3] = ["input.tsv", "truth.tsv", "generated.json"];

/// Writes `input.tsv`, `truth.tsv`, and `generated.json` with the `settings`, which it returns.
pub fn write_planted(
    folder: &Path,
    planted: &Planted,
    settings: &impl Serialize,
    observer: &dyn Observer,
) -> Result<Value> {
    let Planted { network, truth } = planted;
    let staging = Staging::new(folder, &FILES)?;
    for (table, file) in planted_tables(planted).iter().zip(FILES) {
        staging.write(file, |path| table.save(path))?;
    }
    let record = json!({
        MARK.0: MARK.1,
        "version": env!("CARGO_PKG_VERSION"),
        "kind": network.kind(),
        "k": truth.k(),
        "nodes": network.node_count(),
        "edges": network.edge_count(),
        "settings": settings,
    });
    staging.write_json(FILES[2], &record)?;
    observer.proceed()?;
    staging.commit()?;
    Ok(record)
}

/// The table of the edges, and that of the true shares.
pub fn planted_tables(Planted { network, truth }: &Planted) -> [Sheet<'_>; 2] {
    let is_folksonomy = network.schema().has_triples();
    let [source, target] = if is_folksonomy { ["user", "tag"] } else { ["source", "target"] };
    let columns = [(source, Whole), (target, Whole), ("resource", Whole), ("weight", Number)];
    // Each type's ids count from 0.
    let name = |mut node: usize| {
        let side = network
            .ids()
            .iter()
            .take_while(|ids| node.checked_sub(ids.len()).map(|rest| node = rest).is_some())
            .count();
        (network.kind().types()[side], node)
    };
    let edges = Sheet::new(&columns, network.node_count(), move |node, emit| {
        let id = |node: u32| name(node as usize).1;
        for edge in network.edges_from(node) {
            emit(row![name(node).1, id(edge.target), edge.resource.map(id), edge.weight])
        }
    });
    let columns = [("type", Text), ("node", Whole), ("community", Whole), ("weight", Fraction)];
    let shares = Sheet::new(&columns, network.node_count(), move |node, emit| {
        let (node_type, id) = name(node);
        for &(community, share) in truth.row(node).iter() {
            emit(row![node_type, id, community, share]);
        }
    });
    [
        edges.only_if(is_folksonomy, &["resource"]).only_if(network.is_weighted(), &["weight"]),
        shares,
    ]
}
