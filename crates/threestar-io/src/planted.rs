//! The folder of a generated network.

use std::path::Path;

use serde::Serialize;
use serde_json::{Value, json};
use threestar::generate::Planted;
use threestar::{Ids, Kind, Observer};

use crate::Result;
use crate::folder::{MARK, Staging};
use crate::tsv::write_table;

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
    let types = network.kind().types().iter().zip(network.ids());
    let names: Vec<(&str, &str)> =
        types.flat_map(|(&name, ids)| Ids::iter(ids).map(move |id| (name, id))).collect();

    let ends = if network.kind() == Kind::Folksonomy {
        network.kind().types()
    } else {
        &["source", "target"]
    };
    let header = [ends, if network.is_weighted() { &["weight"] } else { &[] }].concat();
    staging.write(FILES[0], |path| {
        write_table(path, &header, names.len(), |node, rows| {
            for edge in network.edges_from(node) {
                rows.text(names[node].1).text(names[edge.target as usize].1);
                rows.optional(edge.resource.map(|resource| names[resource as usize].1));
                if network.is_weighted() { rows.number(edge.weight).end() } else { rows.end() }
            }
        })
    })?;
    staging.write(FILES[1], |path| {
        write_table(path, &["type", "node", "community", "weight"], names.len(), |node, rows| {
            let (node_type, id) = names[node];
            truth.row(node).iter().for_each(|&(community, share)| {
                rows.text(node_type).text(id).whole(community).fraction(share.into()).end()
            });
        })
    })?;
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
