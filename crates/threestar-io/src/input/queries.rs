//! Tables of questions for a model.

use std::path::Path;

use threestar::{Directory, Ids, Model, Observer};

use super::edges::first_row::FirstRow;
use super::edges::plan::Plan;
use super::{Fitted, ReadOptions, WeightColumn, edges};
use crate::source::Source;
use crate::table::{Table, names};
use crate::{Queries, Result};

/// Reads pairs, or triples for a folksonomy, as a table of edges would be. All rows and columns are kept.
pub fn read_pairs(
    path: &Path,
    model: &Model,
    options: &ReadOptions,
    observer: &dyn Observer,
) -> Result<Queries> {
    let options =
        &ReadOptions { kind: Some(model.kind), weight: WeightColumn::None, ..options.clone() };
    let mut table = edges::open(Source::open(path)?, options, observer)?;
    table.first_row()?;
    let plan = Plan::new(&mut table, options)?;
    let layout = &plan.layout;
    let first = table.sample.swap_remove(plan.titles);
    let directory = Directory::new(model);
    let is_known = |(&side, &column): (&usize, &usize)| {
        first.cells.get(column).is_some_and(|id| directory.by_id(side, id).is_some())
    };
    let has_header = match plan.first_row {
        FirstRow::Doubtful => !model.schema().ends.iter().zip(&layout.ends).any(is_known),
        first_row => first_row == FirstRow::Header,
    };
    table.text.skip_to(if has_header { first.lines.end } else { first.lines.start })?;
    let names = if has_header {
        first.cells
    } else {
        let ends =
            if model.schema().has_triples() { model.kind.types() } else { &["source", "target"] };
        let name = |column| match layout.ends.iter().position(|&end| end == column) {
            Some(end) if layout.head.names.is_none() => ends[end].to_owned(),
            _ => layout.head.name(column),
        };
        (0..plan.width).map(name).collect()
    };
    rows(table, names, layout.ends.clone())
}

/// The columns, among these `names`, of a post's user and resource, or else of a node of the `side`th type. They may have
/// the names that the fit's had.
pub fn query_columns(names: &[String], side: usize, options: &ReadOptions) -> Option<Vec<usize>> {
    let fitted = options.fitted.as_ref().map_or(&[][..], Fitted::names);
    let post = match fitted {
        [user, _, resource] => names::positions(names, &[user, resource]),
        _ => None,
    };
    let asks_posts = options.kind.is_none_or(|kind| kind.schema().has_triples());
    post.or_else(|| names::positions(names, &["user", "resource"]))
        .or_else(|| names::positions(names, &["node"]))
        .or_else(|| names::named_post(names).filter(|_| asks_posts).map(Vec::from))
        .or_else(|| names::positions(names, fitted.get(side..=side)?))
        .or_else(|| names::positions(names, options.kind?.types().get(side..=side)?))
        .or_else(|| names::positions(names, &["id"]))
}

/// Reads a table that has the [`query_columns`].
pub fn read_queries(
    path: &Path,
    side: usize,
    options: &ReadOptions,
    observer: &dyn Observer,
) -> Result<Queries> {
    let is_header = |names: &[String]| query_columns(names, side, options).is_some();
    let mut table = Table::open(Source::open(path)?, options, &is_header, observer)?;
    let line = table.first_row()?.lines.start;
    let head = table.take_head(options.header, &is_header)?;
    let cause = "the queries need a header with the column node, or with user and resource";
    let ends =
        query_columns(head.header(), side, options).ok_or_else(|| table.text.error(line, cause))?;
    rows(table, head.header().into(), ends)
}

fn rows(mut table: Table, names: Vec<String>, ends: Vec<usize>) -> Result<Queries> {
    let mut columns = vec![Ids::default(); names.len()];
    table.for_each_row(|row| {
        if ends.iter().all(|&end| end < row.width) && row.cells.len() <= names.len() {
            for (at, column) in columns.iter_mut().enumerate() {
                column.push(row.cells.get(at).copied().unwrap_or_default());
            }
        } else if !row.is_comment() {
            let fault = if row.cells.len() > names.len() { "many" } else { "few" };
            let cause = format!(
                "too {fault} fields: the row has {}, and the first has {}",
                row.cells.len(),
                names.len()
            );
            return Err(cause.into());
        }
        Ok(())
    })?;
    Ok(Queries { names, columns, ends })
}
