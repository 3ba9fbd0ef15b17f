//! Display names, from a table of id and name or from a list of names.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use threestar::{Ids, Network, Observer, Setting, fold_tag, message};

use super::{EdgeList, Format, IN_MEMORY, NodeFile, ReadOptions};
use crate::error::quote;
use crate::source::Source;
use crate::table::number::{is_number, unpadded};
use crate::table::{Container, Delimiter, Head, SampleRow, Table, names};
use crate::text::Text;
use crate::{Error, Result};

type Names = HashMap<String, String>;

/// Applies `files`, and the vocabulary that lies beside a bag of words at `path` unless they replace it.
pub(super) fn read_all(
    input: &mut EdgeList,
    path: &Path,
    files: &[NodeFile],
    observer: &dyn Observer,
) -> Result<()> {
    files.iter().try_for_each(|file| read(file, input, observer))?;
    if input.reading.format == Format::Uci
        && input.network.labels()[1].is_empty()
        && let Some(path) = vocabulary(path)
    {
        let file = NodeFile { node_type: Some("right".into()), path, encoding: None };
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

/// The nodes of one type, which are to be named.
struct Named<'a> {
    ids: &'a Ids,
    name: &'static str,
    /// Tags match in any letter case.
    folded: Option<HashSet<String>>,
}

impl<'a> Named<'a> {
    fn new(network: &'a Network, side: usize) -> Self {
        let ids = &network.ids()[side];
        let folded =
            (network.schema().tags == Some(side)).then(|| ids.iter().map(fold_tag).collect());
        Self { ids, name: network.kind().types()[side], folded }
    }

    fn has(&self, id: &str) -> bool {
        [Some(id), unpadded(id)].into_iter().flatten().any(|id| self.ids.position(id).is_some())
            || self.folded.as_ref().is_some_and(|all| all.contains(&fold_tag(id)))
    }

    fn is_header(&self, cells: &[String]) -> bool {
        let has_names =
            names::label_column(cells, &[]).is_some() || names::node_column(cells, &[]).is_some();
        has_names && cells.len() > 1 && !cells.iter().any(|cell| is_number(cell) || self.has(cell))
    }

    /// The column of the ids, which is named so or has about the most of these nodes, and that of their names.
    fn columns(&self, head: &Head) -> Option<[usize; 2]> {
        let filled = head.filled();
        let matches =
            |column: usize| head.distinct(column).into_iter().filter(|id| self.has(id)).count();
        let matches = Vec::from_iter(filled.iter().map(|&column| matches(column)));
        let most = matches.iter().copied().max()?;
        let is_unique = |column: &usize| 10 * head.distinct(*column).len() > 9 * head.height();
        let named = names::node_column(head.header(), &[]).filter(is_unique);
        let is_unnamed =
            |column: usize| head.names.is_some() && names::is_unnamed(head.own_name(column));
        let rank = |&(&column, &matches): &(&usize, &usize)| {
            let counts_rows = filled.len() > 2 && head.counts_rows(column);
            // Row numbers may match more of the nodes than the ids in the first rows do.
            let is_named = named == Some(column) && matches > 0;
            (!is_named, 2 * matches < most, is_unnamed(column), Reverse(matches), counts_rows)
        };
        let id = *filled.iter().zip(&matches).min_by_key(rank)?.0;
        let others =
            filled.iter().copied().filter(|&column| column != id && !head.is_row_id(column));
        let first = others.min_by_key(|&column| (head.is_numeric(column), column < id));
        Some([id, names::label_column(head.header(), &[id]).or(first)?])
    }

    /// The name of each, or nothing.
    fn names(&self, path: &Path, mut names: Names) -> Result<Ids> {
        if self.folded.is_some() {
            let mut folded =
                Vec::from_iter(names.iter().map(|(id, name)| (fold_tag(id), name.clone())));
            folded.sort();
            for (id, name) in folded {
                names.entry(id).or_insert(name);
            }
        }
        let name = |id: &str| {
            let other = if self.folded.is_some() { fold_tag } else { |id: &str| format!("{id}.0") };
            names.get(id).or_else(|| names.get(&other(id)))
        };
        let labels: Ids = self.ids.iter().map(|id| name(id).map_or("", String::as_str)).collect();
        if labels.iter().all(str::is_empty) {
            let cause =
                format!("it names no {} of the input; one column must hold the ids", self.name);
            return Err(Error::input(path, cause));
        }
        Ok(labels)
    }
}

fn set(network: &mut Network, side: usize, labels: &Ids) {
    let mut labels = labels.iter();
    network.set_labels(side, |_| labels.next());
}

/// Gives the nodes of the `side`th type their names from a table in memory, whose `head` has all its rows.
pub fn label_from(head: &Head, network: &mut Network, side: usize) -> Result<()> {
    let nodes = Named::new(network, side);
    let [id, name] = nodes.columns(head).unwrap_or([0, head.width]);
    let names =
        head.rows.iter().filter_map(|row| Some((row.get(id)?.clone(), row.get(name)?.clone())));
    let labels = nodes.names(Path::new(IN_MEMORY), names.collect())?;
    set(network, side, &labels);
    Ok(())
}

fn read(
    file: &NodeFile,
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
        let cause = message![
            "say which nodes it names, with ",
            Setting::new("labels", "TYPE=FILE"),
            format!("; the types are {}", types.join(", "))
        ];
        Error::input(path, cause)
    })?;
    let nodes = Named::new(network, side);
    let source = Source::open(path)?.known_as(nodes.name);
    let options = ReadOptions { encoding: file.encoding.clone(), ..ReadOptions::default() };
    // Where there is no header, the right delimiter shows by the ids that it gives.
    let is_text = Container::of(&source) == Container::Text;
    let is_sign = |cells: &[String]| {
        nodes.is_header(cells) || (is_text && cells.len() > 1 && nodes.has(&cells[0]))
    };
    let table = Table::open(source, &options, &is_sign, observer)?;
    table.first_row()?;
    let is_single = |row: &&SampleRow| row.cells.len() == 1;
    let has_ids = table
        .sample
        .iter()
        .any(|row| row.cells.len() > 1 && row.cells.iter().any(|cell| nodes.has(cell)));
    let is_list = match table.delimiter {
        Delimiter::Whitespace if !has_ids => true,
        _ => 2 * table.sample.iter().filter(is_single).count() > table.sample.len(),
    };
    let names = match is_list {
        true => by_line(table.text, nodes.ids, reading.format == Format::Uci)?,
        false => by_id(table, &nodes)?,
    };
    let labels = nodes.names(path, names)?;
    set(network, side, &labels);
    Ok(())
}

fn by_id(mut table: Table, nodes: &Named) -> Result<Names> {
    let first = &table.first_row()?.cells;
    let header = first.iter().any(|cell| nodes.has(cell)).then_some(false);
    let mut head = table.take_head(header, &|cells| nodes.is_header(cells))?;
    // `7 Ann Lee` under `id name` is no row that R has numbered.
    if table.delimiter == Delimiter::Whitespace
        && head.own_name(0).is_empty()
        && !head.values(1).any(|id| nodes.has(id))
        && let Some(names) = head.names.as_mut().filter(|names| names.len() > 2)
    {
        names.remove(0);
        head.width -= 1;
    }
    let [id, name] = nodes.columns(&head).unwrap_or([0, 1]);
    // Between spaces, a name that has no quotes around it is the rest of the line.
    let is_spaced = table.delimiter == Delimiter::Whitespace
        && id < name
        && (head.names.is_none() || name + 1 == head.width)
        && !head.values(name).any(|cell| cell.contains(' '));
    let name = if is_spaced && head.names.is_none() { id + 1 } else { name };
    let mut names = Names::new();
    table.for_each_row(|row| {
        if row.cells.len() > head.width.max(2) && !is_spaced && !row.is_comment() {
            let id = quote(row.cells[0]);
            return Err(format!(
                "too many fields: put quotes around a name that holds the delimiter, as after {id}"
            )
            .into());
        }
        if let (Some(&id), Some(words @ [first, ..])) = (row.cells.get(id), row.cells.get(name..)) {
            names.insert(
                id.to_owned(),
                if is_spaced { words.join(" ") } else { (*first).to_owned() },
            );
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
