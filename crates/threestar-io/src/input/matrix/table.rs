//! A matrix in a file's table.

use threestar::IdColumn;

use super::margins::is_empty;
use super::{Margins, Matrix};
use crate::error::quote;
use crate::input::{EdgeList, ReadOptions, Reading};
use crate::table::number::is_number;
use crate::table::top::MOST_TITLE_ROWS;
use crate::table::{Table, names};
use crate::{Error, Result};

/// The rows above a matrix, which are much narrower than it.
fn titles(table: &Table) -> usize {
    let widths = table.sample.iter().take(MOST_TITLE_ROWS).map(|row| row.filled().len());
    let widest = widths.clone().max().unwrap_or(0);
    widths.take_while(|&width| width <= 2 && 2 * width < widest).count()
}

/// The table's margins, if it is a matrix.
pub(in crate::input) fn margins(table: &Table, options: &ReadOptions) -> Result<Option<Margins>> {
    let rows = &table.sample[titles(table)..];
    let cells = Vec::from_iter(rows.iter().map(|row| row.cells.clone()));
    Margins::of(&cells, table.is_whole.then_some(rows.len()), options)
        .map_err(|cause| table.text.error(rows[0].lines.start, cause))
}

pub(in crate::input) fn read(
    mut table: Table,
    margins: Margins,
    options: &ReadOptions,
) -> Result<EdgeList> {
    let title_lines = titles(&table);
    let rows = &table.sample[title_lines..];
    let skipped = usize::from(margins.row_names);
    let widest = rows.iter().map(|row| row.cells.len()).max().unwrap_or(0).saturating_sub(skipped);
    let first = &rows[0];
    let lacks_corner = rows[1..].iter().all(|row| row.cells.len() > first.cells.len());
    let mut column_ids = match margins.header {
        true => first.cells[if lacks_corner { 0 } else { skipped }..].to_vec(),
        false => Vec::new(),
    };
    let width = if margins.header { column_ids.len() } else { widest };
    // A cross-table may end in a column and a row of totals.
    let is_total = |name: &str| names::is_total(name) || name == "All";
    let total = column_ids.pop_if(|name| is_total(name)).map(|_| width - 1);
    let body = rows[usize::from(margins.header)..].iter().flat_map(|row| &row.cells[skipped..]);
    let numbers = table.numbers(options.decimal, body.map(String::as_str));
    table.text.skip_to(if margins.header { first.lines.end } else { first.lines.start })?;

    let mut row_ids = Vec::new();
    let mut offsets = vec![0];
    let mut columns = Vec::new();
    let mut values = Vec::new();
    let mut has_filled_side = [false; 2];
    table.for_each_row(|row| {
        let cells = &row.cells[skipped..];
        if row.is_comment() || (total.is_some() && margins.row_names && is_total(row.cells[0])) {
            return Ok(());
        }
        if cells.len() > width {
            return Err(format!(
                "too many fields: the row has {} values, and the matrix has {width} columns",
                cells.len()
            )
            .into());
        }
        // A triangle's rows stop at the diagonal.
        let own = offsets.len() - 1;
        if row.width - skipped < width && cells.len().abs_diff(own) > 1 {
            return Err(format!(
                "too few fields: the row has {} values, and the matrix has {width} columns",
                cells.len()
            )
            .into());
        }
        for (column, &cell) in cells.iter().enumerate().take(total.unwrap_or(width)) {
            if !is_empty(cell) {
                has_filled_side[usize::from(column > own)] |= column != own;
                let value = match cell {
                    "0" => 0.0,
                    _ if is_number(cell) => numbers.parse(cell)?,
                    _ => {
                        return Err(format!(
                            "the matrix has {} in column {}, which is not a finite number",
                            quote(cell),
                            column + skipped + 1
                        )
                        .into());
                    }
                };
                if value != 0.0 {
                    columns.push(column as i64);
                    values.push(value);
                }
            }
        }
        row_ids.extend(margins.row_names.then(|| row.cells[0].to_owned()));
        offsets.push(values.len() as i64);
        Ok(())
    })?;

    let shape = [offsets.len() - 1, total.unwrap_or(width)];
    let mut names = [row_ids, column_ids];
    let mut notes = Vec::new();
    for side in 0..2 {
        if names[side].is_empty() && shape[0] == shape[1] {
            names[side] = names[1 - side].clone();
        }
    }
    if names.iter().any(Vec::is_empty) {
        notes.push("Rows and columns with no name are numbered from 1.".into());
    }
    let counting = shape.map(|count| Vec::from_iter(0..=count as i64));
    let ids = [0, 1].map(|side| match &names[side][..] {
        [] => IdColumn::Numbers(&counting[side][1..]),
        names => IdColumn::Coded(&counting[side][..names.len()], names),
    });
    let path = table.text.path();
    if shape.contains(&0) {
        return Err(Error::input(path, "the matrix has no values"));
    }
    let is_triangle = has_filled_side.contains(&false);
    let matrix = Matrix { ids, offsets: &offsets, columns: &columns, values: &values, is_triangle };
    let input = matrix.edges(path, options)?;
    Ok(EdgeList {
        reading: Reading { title_lines, header: margins.header, notes, ..input.reading },
        ..input
    })
}
