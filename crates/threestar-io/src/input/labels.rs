//! Display names, from a table of id and name or from a list of names.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use threestar::{Ids, Observer, fold_tag};
use threestar::{Setting, message};

use super::table::header;
use super::{EdgeList, Format};
use crate::error::quote;
use crate::source::Source;
use crate::table::Table;
use crate::text::Text;
use crate::{Error, Result};

/// A table with ids in its first column, and their names in its second or in one called `name`,
/// `title` or `label`. Ids that the network lacks are passed over.
///
/// For nodes that are numbered from 1, it may instead have just a name on each line.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct LabelFile {
    /// The type of node that it names. It may be left out if there is only one.
    pub node_type: Option<String>,
    /// The file.
    pub path: PathBuf,
    /// Its encoding, as in [`ReadOptions`](super::ReadOptions).
    pub encoding: Option<String>,
}

type Names = HashMap<String, String>;

/// Applies `files`, and the vocabulary that lies beside a bag of words at `path` unless they replace it.
pub(super) fn read_all(
    input: &mut EdgeList,
    path: &Path,
    files: &[LabelFile],
    observer: &dyn Observer,
) -> Result<()> {
    files.iter().try_for_each(|file| read(file, input, observer))?;
    if input.reading.format == Format::Uci
        && input.network.labels()[1].is_empty()
        && let Some(path) = vocabulary(path)
    {
        let file = LabelFile { node_type: Some("right".into()), path, encoding: None };
        // Nobody asked for this file, so a fault in it stops nothing.
        let note = match read(&file, input, observer) {
            Ok(()) => format!("The words are named by {}.", file.path.display()),
            Err(error) => format!("The words have no names, since {error}."),
        };
        input.reading.notes.push(note.into());
    }
    Ok(())
}

/// `docword.kos.txt.gz` has its words in `vocab.kos.txt`.
fn vocabulary(documents: &Path) -> Option<PathBuf> {
    let name = documents.file_name()?.to_str()?.strip_prefix("docword.")?;
    let name = name.trim_end_matches(".gz").trim_end_matches(".zst");
    Some(documents.with_file_name(format!("vocab.{name}"))).filter(|path| path.is_file())
}

fn read(
    file: &LabelFile,
    EdgeList { network, reading }: &mut EdgeList,
    observer: &dyn Observer,
) -> Result<()> {
    let path = file.path.as_path();
    let types = network.kind().types();
    let side = match &file.node_type {
        Some(name) => types.iter().position(|own| own == name),
        None => (types.len() == 1).then_some(0),
    };
    let side = side.ok_or_else(|| {
        let types = types.join(", ");
        Error::input(
            path,
            message![
                "say which nodes it names, with ",
                Setting::new("labels", "TYPE=FILE"),
                format!("; the types are {types}")
            ],
        )
    })?;
    let prefix = format!("{}=", types[side]);
    let mut text = Text::new(Source::open(path)?, file.encoding.as_deref(), &prefix, observer)?;
    let head: Vec<&str> = text.head()?.lines().take(100).collect();
    let is_single = |line: &&&str| {
        !line.trim().is_empty() && !line.trim().contains(['\t', ',', ';', '|', ':', ' '])
    };
    let mut names = if 2 * head.iter().filter(is_single).count() > head.len() {
        by_line(text, &network.ids()[side], reading.format == Format::Uci)?
    } else {
        by_id(text)?
    };

    let is_tag = network.schema().tags == Some(side);
    if is_tag {
        let mut folded: Vec<_> =
            names.iter().map(|(id, name)| (fold_tag(id), name.clone())).collect();
        folded.sort();
        for (id, name) in folded {
            _ = names.entry(id).or_insert(name);
        }
    }
    network.set_labels(side, |id| {
        names.get(id).or_else(|| is_tag.then(|| names.get(&fold_tag(id)))?).map(String::as_str)
    });
    if network.labels()[side].iter().all(str::is_empty) {
        let cause =
            format!("it names no {} of the input; its first column must hold the ids", types[side]);
        return Err(Error::input(path, cause));
    }
    Ok(())
}

fn by_id(text: Text) -> Result<Names> {
    let is_header = |cells: &[String]| header::label_column(cells).is_some();
    let mut table = Table::new(text, None, &is_header)?;
    let first = table.first_row()?;
    let named = header::label_column(&first.cells);
    let width = first.cells.len();
    if named.is_some() || header::names_ids(&first.cells[0]) {
        table.text.skip_to(table.sample[0].lines.end)?;
    }
    let mut names = Names::new();
    table.for_each_row(|row| {
        if row.cells.len() > width.max(2) {
            let id = quote(row.cells[0]);
            return Err(format!(
                "too many fields: put quotes around a name that holds the delimiter, as after {id}"
            )
            .into());
        }
        if let Some(&name) = row.cells.get(named.unwrap_or(1)) {
            names.insert(row.cells[0].to_owned(), name.to_owned());
        }
        Ok(())
    })?;
    Ok(names)
}

/// A vocabulary has no header, and may go on past the last word in use.
fn by_line(mut text: Text, ids: &Ids, is_vocabulary: bool) -> Result<Names> {
    let mut names = Names::new();
    let mut last = 0;
    text.for_each_line(|name, line| {
        if !name.is_empty() {
            names.insert(line.to_string(), name.to_owned());
            last = line;
        }
        Ok(())
    })?;
    // Anything looser would shift every name by one under a header, or for ids from 0.
    let is_numbered = ids.get(0) == "1" && ids.get(ids.len() - 1) == ids.len().to_string();
    if !(is_numbered && (last == ids.len() || (is_vocabulary && last > ids.len()))) {
        let cause = format!(
            "it has {last} names and no ids, but the {} nodes are not numbered from 1 to {last}: give each name its id",
            ids.len()
        );
        return Err(Error::input(text.path(), cause));
    }
    Ok(names)
}
