//! Display names, from a table of id and name.

use std::collections::HashMap;
use std::ops::ControlFlow;
use std::path::PathBuf;

use threestar::{Kind, Network, fold_tag};

use super::header;
use crate::error::quote;
use crate::table::Table;
use crate::{Error, Result, text};

/// A table with ids in its first column, and their names in its second or in one called `name`,
/// `title` or `label`. Ids that the network lacks are passed over.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct LabelFile {
    /// The type of node that it names. It may be left out if there is only one.
    pub node_type: Option<String>,
    /// The file.
    pub path: PathBuf,
    /// Its encoding, as in [`ReadOptions`](super::ReadOptions).
    pub encoding: Option<String>,
}

pub(super) fn read_labels(file: &LabelFile, network: &mut Network) -> Result<()> {
    let (path, types) = (file.path.as_path(), network.kind().types());
    let side = match &file.node_type {
        Some(name) => types.iter().position(|own| own == name),
        None => (types.len() == 1).then_some(0),
    };
    let side = side.ok_or_else(|| {
        Error::input(
            path,
            format!(
                "say which nodes it names, with --labels TYPE=FILE; the types are {}",
                types.join(", ")
            ),
        )
    })?;
    let bytes = text::read_bytes(path)?;
    let text = text::decode(path, &bytes, file.encoding.as_deref(), &format!("{}=", types[side]))?;
    let table = Table::new(path, &text, None);

    let (first, first_bytes) = table.first_row()?;
    let named = header::label_column(&first);
    let has_header = named.is_some() || header::names_ids(&first[0]);
    let rows = if has_header { first_bytes.end..table.body().end } else { table.body() };
    let is_tag = network.kind() == Kind::Folksonomy && types[side] == "tag";
    let (mut exact, mut folded) = (HashMap::new(), HashMap::new());
    table.scan(rows, |row| {
        if row.cells.len() > first.len() {
            let cause = format!(
                "too many fields: put quotes around a name that holds the delimiter, as after {}",
                quote(row.cells[0])
            );
            return Err(table.error(&row.bytes, cause));
        }
        if let Some(&name) = row.cells.get(named.unwrap_or(1)) {
            exact.insert(row.cells[0].to_owned(), name.to_owned());
            if is_tag {
                folded.insert(fold_tag(row.cells[0]), name.to_owned());
            }
        }
        Ok(ControlFlow::Continue(()))
    })?;

    network.set_labels(side, |id| {
        exact.get(id).or_else(|| folded.get(&fold_tag(id))).map(String::as_str)
    });
    if network.labels()[side].iter().all(str::is_empty) {
        return Err(Error::input(
            path,
            format!("it names no {} of the input; its first column must hold the ids", types[side]),
        ));
    }
    Ok(())
}
