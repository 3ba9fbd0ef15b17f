//! Formats that list each node's neighbours: adjacency lists, Cytoscape's SIF, and LGL.

use foldhash::HashSet;
use threestar::{Kind, NetworkBuilder, Setting, message};

use super::edges::{ends, first_row};
use super::{
    EdgeList, Format, ReadOptions, Reading, WeightColumn, build, builders, refused_weight,
};
use crate::Result;
use crate::table::number::{Numbers, is_blank, is_number};
use crate::table::{Complaint, Table, names};
use crate::text::Text;

/// With fewer rows than this, distinct first cells may be chance.
const LEAST_ROWS: usize = 4;

/// A row's node and its neighbours. A colon may follow the node.
fn split<'a>(cells: impl IntoIterator<Item = &'a str>) -> (&'a str, impl Iterator<Item = &'a str>) {
    let mut cells = cells.into_iter();
    let first = cells.next().unwrap_or_default();
    let (node, next) =
        first.split_once(": ").unwrap_or((first.strip_suffix(':').unwrap_or(first), ""));
    let is_id = |cell: &&str| !matches!(*cell, "" | ":" | "->");
    (node.trim_end(), [next.trim_start()].into_iter().chain(cells).filter(is_id))
}

/// Whether the table is an adjacency list. Fails if it may be one.
pub(super) fn is_adjacency_list(table: &Table, options: &ReadOptions) -> Result<bool> {
    let rows = &table.sample;
    let Some(first) = rows.first() else { return Ok(false) };
    if names::are_neighbours(&first.cells) {
        return Ok(true);
    }
    let mut nodes = HashSet::default();
    let mut neighbours = HashSet::default();
    let mut widths = HashSet::default();
    let has_colons = rows.iter().all(|row| split(row.filled()).0 != row.filled()[0]);
    for row in rows {
        let (node, others) = split(row.filled());
        let others = Vec::from_iter(others);
        let has_fraction = others.iter().any(|cell| cell.contains(['.', ',']) && is_number(cell));
        if !nodes.insert(node) || has_fraction || first_row::is_named(&row.cells, options) {
            return Ok(false);
        }
        widths.insert(others.len());
        neighbours.extend(others);
    }
    // With its rows numbered, a table of edges has distinct first cells too, but few of them are nodes.
    let common = nodes.intersection(&neighbours).count();
    let are_same_nodes = 4 * common >= 3 * nodes.len().max(neighbours.len());
    let widest = widths.iter().copied().max().unwrap_or(0);
    let is_ragged = widths.len() > 2;
    let has_shape = is_ragged || widest > 2 || (widest == 2 && (has_colons || widths.len() > 1));
    match (rows.len() >= LEAST_ROWS && has_shape, are_same_nodes) {
        (true, true) => Ok(true),
        (true, false) if is_ragged || has_colons || (widths.len() > 1 && widest > 3) => {
            Err(table.text.error(
                first.lines.start,
                message![
                    "the rows differ in length, and each starts with another id: pass ",
                    Setting::new("format", "adjlist"),
                    " if a row is a node and its neighbours, or ",
                    ends::columns([0, 1]),
                    " if it is an edge"
                ],
            ))
        }
        _ => Ok(false),
    }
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
    let first = table.first_row()?;
    let is_named = |cells: &[String]| names::are_neighbours(cells) || names::is_known(cells);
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
                let (node, neighbours) = split(cells.iter().copied());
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
