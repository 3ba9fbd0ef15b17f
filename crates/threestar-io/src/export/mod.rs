//! A model in the formats of other programs.

mod parquet;
mod xlsx;
mod xml;

use std::borrow::Cow;
use std::io::Write;
use std::path::Path;

use threestar::{Directory, Model, Network, Observer};

use crate::{Error, Result, ResultTable, replace_file};

/// What to write.
#[derive(Debug, Clone, Copy)]
pub enum Export<'a> {
    /// The network with its nodes' shares, as GEXF 1.2.
    Gexf,
    /// The same as GraphML.
    GraphMl,
    /// A community on each line, with tabs between its members: those of one type, if it is named.
    Cover(Option<&'a str>),
    /// One table, as Parquet.
    Parquet(ResultTable),
    /// All tables, and any attributes if the network is at hand, as an Excel workbook.
    Workbook,
}

impl<'a> Export<'a> {
    /// The names of the formats, which are also their files' endings.
    pub const FORMATS: [&'static str; 5] = ["gexf", "graphml", "cmty", "parquet", "xlsx"];

    /// The `format` of this name, or else that of the ending of `path`. Fails on a choice that does not apply to it.
    pub fn new(
        format: Option<&str>,
        path: &Path,
        node_type: Option<&'a str>,
        table: Option<ResultTable>,
    ) -> threestar::Result<Self> {
        let ending = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
        let cause = match (format.unwrap_or(&ending), node_type, table) {
            ("gexf", None, None) => return Ok(Self::Gexf),
            ("graphml", None, None) => return Ok(Self::GraphMl),
            ("cmty", _, None) => return Ok(Self::Cover(node_type)),
            ("parquet", None, _) => {
                return Ok(Self::Parquet(table.unwrap_or(ResultTable::Memberships)));
            }
            ("xlsx", None, None) => return Ok(Self::Workbook),
            (name, ..) if Self::FORMATS.contains(&name) => {
                "a type applies only to cmty, and a table only to parquet".into()
            }
            _ => format!("name the format: one of {}", Self::FORMATS.join(", ")),
        };
        Err(threestar::Error::InvalidOption(cause.into()))
    }

    /// Whether the format holds the edges.
    pub fn needs_network(self) -> bool {
        matches!(self, Self::Gexf | Self::GraphMl)
    }
}

/// Writes `model` to the file at `path`. An earlier file stays whole until the new one is complete.
pub fn export(
    model: &Model,
    network: Option<&Network>,
    what: Export,
    path: &Path,
    observer: &dyn Observer,
) -> Result<()> {
    network.iter().try_for_each(|network| model.require_fitted_to(network))?;
    let attributes = network.and_then(Network::attributes);
    let network = || {
        network.ok_or_else(|| std::io::Error::other("this format needs the edges that were fitted"))
    };
    let cover = match what {
        Export::Cover(node_type) => {
            cover(model, node_type).map_err(|error| Error::in_file(path, error))?
        }
        _ => String::new(),
    };
    let outcome = replace_file(path, |out| match what {
        Export::Gexf => xml::gexf(out, model, network()?, observer),
        Export::GraphMl => xml::graphml(out, model, network()?, observer),
        Export::Cover(_) => out.write_all(cover.as_bytes()),
        Export::Parquet(table) => parquet::write(out, &table.of(model), observer),
        Export::Workbook => xlsx::write(out, model, attributes, observer),
    });
    outcome.or_else(|error| Err(observer.proceed().map(|()| error)?))
}

/// An id that no node of another type has.
fn unique_id(model: &Model, node: usize) -> Cow<'_, str> {
    let (node_type, id) = model.name(node);
    if model.ids.len() == 1 { id.into() } else { format!("{node_type}:{id}").into() }
}

fn cover(model: &Model, node_type: Option<&str>) -> threestar::Result<String> {
    let side = node_type.map(|name| Directory::new(model).side(name)).transpose()?;
    let mut lines = vec![String::new(); model.k()];
    for node in side.map_or(0..model.node_count(), |side| model.nodes_of(side)) {
        let id = if side.is_some() { model.name(node).1.into() } else { unique_id(model, node) };
        for &(community, _) in model.members(node) {
            if id.contains(['\t', '\n', '\r']) {
                let cause = format!(
                    "a cover cannot hold the id {id:?}, with its tab or line break: choose another format"
                );
                return Err(threestar::Error::InvalidInput(cause));
            }
            let line = &mut lines[community as usize];
            line.extend([if line.is_empty() { "" } else { "\t" }, &id]);
        }
    }
    Ok(lines.join("\n") + "\n")
}
