//! Formats that list each node's neighbours: adjacency lists, Cytoscape's SIF, and LGL.

use foldhash::HashSet;
use threestar::{Kind, NetworkBuilder, Setting, message};

use super::edges::first_row;
use super::{
    EdgeList, Format, ReadOptions, Reading, WeightColumn, build, builders, refused_weight,
};
use crate::Result;
use crate::table::number::{Numbers, is_blank, is_number};
use crate::table::top::{MOST_TITLE_ROWS, head_of};
use crate::table::{Complaint, SampleRow, Table, names};
use crate::text::Text;

/// With fewer rows than this, distinct first cells may be chance.
const LEAST_ROWS: usize = 4;

/// A row's node and its neighbours. A colon may follow the node, and a cell may hold several between `separator`s.
fn split<'a>(
    cells: impl IntoIterator<Item = &'a str>,
    separator: Option<char>,
) -> (&'a str, impl Iterator<Item = &'a str>) {
    let mut cells = cells.into_iter();
    let first = cells.next().unwrap_or_default();
    let (node, next) =
        first.split_once(": ").unwrap_or((first.strip_suffix(':').unwrap_or(first), ""));
    let wrapping: &[char] = if separator.is_some() { &[' ', '[', ']', '\''] } else { &[' '] };
    let ids = [next]
        .into_iter()
        .chain(cells)
        .flat_map(move |cell| cell.split(move |one| Some(one) == separator));
    (
        node.trim_end(),
        ids.map(move |id| id.trim_matches(wrapping)).filter(|id| !matches!(*id, "" | ":" | "->")),
    )
}

/// What separates the neighbours, if the table has two columns and they are all in the second.
fn inner_separator(rows: &[SampleRow]) -> Option<char> {
    let nodes: HashSet<&str> = rows.iter().map(|row| row.cells[0].as_str()).collect();
    let separates = |&separator: &char| {
        let lists =
            rows.iter().filter(|row| row.cells.get(1).is_some_and(|cell| cell.contains(separator)));
        let names_node =
            |row: &&SampleRow| split(row.filled(), Some(separator)).1.any(|id| nodes.contains(id));
        2 * lists.clone().count() > rows.len() && lists.filter(names_node).count() >= LEAST_ROWS
    };
    let may_have_one = nodes.len() == rows.len() && rows.iter().all(|row| row.cells.len() <= 2);
    [',', ';', '|', ' '].into_iter().filter(|_| may_have_one).find(separates)
}

/// Whether the table is an adjacency list. Fails if it may be one.
pub(super) fn is_adjacency_list(table: &Table, options: &ReadOptions) -> Result<bool> {
    let rows = &table.sample;
    let Some(first) = rows.first().filter(|first| !first.cells[0].is_empty()) else {
        return Ok(false);
    };
    if names::are_neighbours(&first.cells) || inner_separator(rows).is_some() {
        return Ok(true);
    }
    let mut nodes = HashSet::default();
    let mut neighbours = HashSet::default();
    let mut widths = HashSet::default();
    let mut has_colons = true;
    for row in rows {
        let (node, others) = split(row.filled(), None);
        let others = Vec::from_iter(others);
        let has_fraction = others.iter().any(|cell| cell.contains(['.', ',']) && is_number(cell));
        let is_header = nodes.len() < MOST_TITLE_ROWS && first_row::is_named(&row.cells, options);
        if !nodes.insert(node) || has_fraction || is_header {
            return Ok(false);
        }
        has_colons &= node != row.cells[0];
        widths.insert(others.len());
        neighbours.extend(others);
    }
    // With its rows numbered, a table of edges has distinct first cells too, but few of them are nodes.
    let common = nodes.intersection(&neighbours).count();
    let are_same_nodes = 4 * common >= 3 * nodes.len().max(neighbours.len());
    let widest = widths.iter().copied().max().unwrap_or(0);
    let is_ragged = widths.len() > 2 || (widths.len() == 2 && widest > 3);
    let has_lists = widest > 2 || (widest == 2 && (has_colons || widths.len() > 1));
    if rows.len() < LEAST_ROWS || !has_lists {
        return Ok(false);
    }
    if are_same_nodes || has_colons || (is_ragged && head_of(rows, false).counts_rows(0)) {
        return Ok(true);
    }
    if !is_ragged {
        return Ok(false);
    }
    let cause = message![
        "the rows differ in length, and each starts with another id: pass ",
        Setting::new("format", "adjlist"),
        " if a row is a node and its neighbours, or ",
        Setting::new("format", "table"),
        " if it is an edge"
    ];
    Err(table.text.error(first.lines.start, cause))
}

/// Whether `head` starts as NetworkX's adjacency lists do: with a command after `#`, and then the time.
pub(super) fn is_from_networkx(head: &str) -> bool {
    head.starts_with('#') && head.lines().nth(1).is_some_and(|line| line.starts_with("# GMT "))
}

fn add_list<'a>(
    builder: &mut NetworkBuilder,
    node: &str,
    neighbours: impl Iterator<Item = &'a str>,
) -> std::result::Result<(), Complaint> {
    if node.is_empty() {
        builder.skip_blank();
        return Ok(());
    }
    builder.add_node(0, node);
    for neighbour in neighbours.filter(|id| !(is_blank(id) && (id.is_empty() || is_number(node)))) {
        builder.add_edge(node, neighbour, 1.0).map_err(|error| refused_weight(error, 1.0))?;
    }
    Ok(())
}

/// Reads an adjacency list, or SIF, which has the type of the edges between a node and its neighbours.
pub(super) fn read(mut table: Table, format: Format, options: &ReadOptions) -> Result<EdgeList> {
    let separator = inner_separator(&table.sample);
    let first = table.first_row()?;
    let is_named = |cells: &[String]| {
        let is_word = |cell: &String| table.sample[1..].iter().all(|row| !row.cells.contains(cell));
        names::are_neighbours(cells)
            || names::is_known(cells)
            || (names::is_thing(&cells[0]) && cells.iter().all(is_word))
    };
    if options.header.unwrap_or_else(|| is_named(&first.cells)) {
        table.text.skip_to(first.lines.end)?;
    }
    let mut parts = builders(options.kind.unwrap_or(Kind::Graph), options);
    let skipped = table.read_in_parallel(&mut parts, |builder, row| {
        match (format, &row.cells[..]) {
            _ if row.is_comment() => return Ok(true),
            (Format::Sif, [_, _]) => {
                return Err("too few fields: SIF has a node, a type and the other nodes".into());
            }
            (Format::Sif, [node, rest @ ..]) => {
                add_list(builder, node, rest.iter().copied().skip(1))?
            }
            (_, cells) => {
                let (node, neighbours) = split(cells.iter().copied(), separator);
                add_list(builder, node, neighbours)?;
            }
        }
        Ok(false)
    })?;
    let reading = Reading { skipped_lines: table.comment_count + skipped, ..Reading::default() };
    build(table.text.path(), parts, reading)
}

/// Whether `head` is LGL: lines such as `# ann` among lines that start with such a name.
pub(super) fn is_lgl(head: &str) -> bool {
    let mut nodes = HashSet::default();
    let mut neighbours = Vec::new();
    for line in head.lines().filter(|line| !line.trim().is_empty()).take(10_000) {
        match Vec::from_iter(line.split_whitespace().take(3))[..] {
            ["#", node] => _ = nodes.insert((node, neighbours.len())),
            [neighbour] | [neighbour, _]
                if !nodes.is_empty() && !neighbour.contains([',', ';']) =>
            {
                neighbours.push(neighbour)
            }
            _ => return false,
        }
    }
    let places: HashSet<usize> = nodes.iter().map(|node| node.1).collect();
    let names: HashSet<&str> = nodes.iter().map(|node| node.0).collect();
    places.len() > 1 && neighbours.iter().any(|neighbour| names.contains(neighbour))
}

/// Reads LGL: a line such as `# ann`, and then one for each neighbour, with perhaps a weight.
pub(super) fn lgl(mut text: Text, options: &ReadOptions) -> Result<EdgeList> {
    let mut builder = builders(options.kind.unwrap_or(Kind::Graph), options).swap_remove(0);
    let mut node = String::new();
    let mut is_weighted = false;
    text.for_each_line(|line, _| {
        let (neighbour, weight) = match Vec::from_iter(line.split_whitespace().take(3))[..] {
            [] => return Ok(()),
            ["#", own] => {
                own.clone_into(&mut node);
                builder.add_node(0, own);
                return Ok(());
            }
            [neighbour, weight] if !node.is_empty() && options.weight != WeightColumn::None => {
                is_weighted = true;
                (neighbour, Numbers::new(None).parse(weight)?)
            }
            [neighbour] | [neighbour, _] if !node.is_empty() => (neighbour, 1.0),
            _ => {
                return Err(
                    "LGL has a line with # and a node, and then a line for each neighbour".into()
                );
            }
        };
        builder.add_edge(&node, neighbour, weight).map_err(|error| refused_weight(error, weight))
    })?;
    let reading = Reading { weight: is_weighted.then(|| "the lists".into()), ..Reading::default() };
    build(text.path(), vec![builder], reading)
}
