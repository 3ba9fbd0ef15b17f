//! Tables of questions for a model.

use std::path::Path;

use threestar::{Directory, Ids, Model, Observer};

use super::top::FirstRow;
use super::{Plan, header};
use crate::input::{ReadOptions, WeightColumn, open_text};
use crate::source::Source;
use crate::table::Table;
use crate::{Delimiter, Queries, Result};

/// Reads pairs, or triples for a folksonomy, as a table of edges would be. All rows and columns are kept.
pub fn read_pairs(
    path: &Path,
    model: &Model,
    options: &ReadOptions,
    observer: &dyn Observer,
) -> Result<Queries> {
    let options =
        &ReadOptions { kind: Some(model.kind), weight: WeightColumn::None, ..options.clone() };
    let text = open_text(Source::open(path)?, options, observer)?;
    let mut table =
        Table::new(text, options.delimiter, &|cells| super::top::is_named(cells, options))?;
    table.first_row()?;
    let Plan { layout, first_row, titles, .. } = Plan::new(&table, options)?;
    let first = table.sample.swap_remove(titles);
    let directory = Directory::new(model);
    let is_known = |(end, &column): (usize, &usize)| {
        first
            .cells
            .get(column)
            .is_some_and(|id| directory.by_id(end.min(model.ids.len() - 1), id).is_some())
    };
    let has_header = match first_row {
        FirstRow::Doubtful => !layout.ends.iter().enumerate().any(is_known),
        first_row => first_row == FirstRow::Header,
    };
    table.text.skip_to(if has_header { first.lines.end } else { first.lines.start })?;
    let names = if has_header {
        first.cells
    } else {
        let ends =
            if model.schema().has_triples() { model.kind.types() } else { &["source", "target"] };
        let name = |column| match layout.ends.iter().position(|&end| end == column) {
            Some(end) if layout.header.is_none() => ends[end].to_owned(),
            _ => layout.name(column),
        };
        (0..layout.width).map(name).collect()
    };
    rows(table, names, layout.ends)
}

/// Reads a table with the column `node`, or with `user` and `resource`.
pub fn read_queries(
    path: &Path,
    options: &ReadOptions,
    observer: &dyn Observer,
) -> Result<Queries> {
    let mut text = open_text(Source::open(path)?, options, observer)?;
    // In a single column, a space or a comma is part of an id.
    let is_single = text.peek_line()?.trim().trim_matches('"').eq_ignore_ascii_case("node");
    let ends = |names: &[String]| {
        let all = |wanted: &[&str]| {
            wanted.iter().map(|name| header::position(names, name)).collect::<Option<Vec<_>>>()
        };
        all(&["user", "resource"]).or_else(|| all(&["node"]))
    };
    let delimiter = options.delimiter.or(is_single.then_some(Delimiter::Tab));
    let mut table = Table::new(text, delimiter, &|names| ends(names).is_some())?;
    table.first_row()?;
    let at = table.sample.iter().take(20).position(|row| ends(&row.cells).is_some()).unwrap_or(0);
    let first = table.sample.swap_remove(at);
    let cause = "the queries need a header with the column node, or with user and resource";
    let ends = ends(&first.cells).ok_or_else(|| table.text.error(first.lines.start, cause))?;
    table.text.skip_to(first.lines.end)?;
    rows(table, first.cells, ends)
}

fn rows(mut table: Table, names: Vec<String>, ends: Vec<usize>) -> Result<Queries> {
    let mut columns = vec![Ids::default(); names.len()];
    table.for_each_row(|row| {
        if ends.iter().all(|&end| end < row.cells.len()) && row.cells.len() <= names.len() {
            let cells = row.cells.iter().copied().chain(std::iter::repeat(""));
            for (column, cell) in columns.iter_mut().zip(cells) {
                column.push(cell);
            }
        } else if !row.is_comment() {
            let fault = if row.cells.len() > names.len() { "many" } else { "few" };
            return Err(format!(
                "too {fault} fields: the row has {}, and the first has {}",
                row.cells.len(),
                names.len()
            )
            .into());
        }
        Ok(())
    })?;
    Ok(Queries { names, columns, ends })
}
