//! A matrix in a file's table.

use std::path::Path;

use threestar::IdColumn;

use super::margins::is_empty;
use super::{Margins, Matrix};
use crate::error::quote;
use crate::input::{EdgeList, ReadOptions, Reading};
use crate::table::number::{Numbers, is_number};
use crate::table::top::MOST_TITLE_ROWS;
use crate::table::{Complaint, Table, names};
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

/// The rows of a matrix, as they are read.
#[derive(Default)]
struct Rows {
    names: Vec<String>,
    offsets: Vec<i64>,
    columns: Vec<i64>,
    values: Vec<f64>,
    /// Whether any cell below the diagonal is not blank, and any above it.
    has_filled_side: [bool; 2],
}

impl Rows {
    /// Adds a row of `cells`, which start at the table's column `first`.
    fn push(
        &mut self,
        cells: &[&str],
        first: usize,
        numbers: Numbers,
    ) -> std::result::Result<(), Complaint> {
        let row = self.offsets.len() - 1;
        for (column, &cell) in cells.iter().enumerate().filter(|cell| !is_empty(cell.1)) {
            self.has_filled_side[usize::from(column > row)] |= column != row;
            let value = match numbers.parse(cell) {
                Ok(value) if value.is_finite() => value,
                Err(cause) if is_number(cell) => return Err(cause),
                _ => {
                    let place = format!("{} in column {}", quote(cell), first + column + 1);
                    return Err(
                        format!("the matrix has {place}, which is not a finite number").into()
                    );
                }
            };
            if value != 0.0 {
                self.columns.push(column as i64);
                self.values.push(value);
            }
        }
        self.offsets.push(self.values.len() as i64);
        Ok(())
    }

    /// An edge of the matrix that has no names takes the other's if it is square, and otherwise numbers.
    fn into_edges(
        self,
        column_names: &[String],
        width: usize,
        path: &Path,
        options: &ReadOptions,
    ) -> Result<EdgeList> {
        let shape = [self.offsets.len() - 1, width];
        if shape.contains(&0) {
            return Err(Error::input(path, "the matrix has no values"));
        }
        let own = [&self.names[..], column_names];
        let names = [0, 1].map(|side| {
            own[if own[side].is_empty() && shape[0] == shape[1] { 1 - side } else { side }]
        });
        let counting = shape.map(|count| Vec::from_iter(0..=count as i64));
        let matrix = Matrix {
            ids: [0, 1].map(|side| match names[side] {
                [] => IdColumn::Numbers(&counting[side][1..]),
                names => IdColumn::Coded(&counting[side][..names.len()], names),
            }),
            offsets: &self.offsets,
            columns: &self.columns,
            values: &self.values,
            is_triangle: self.has_filled_side.contains(&false),
        };
        let mut input = matrix.edges(path, options)?;
        if names.iter().any(|names| names.is_empty()) {
            input.reading.notes.push("Rows and columns with no name are numbered from 1.".into());
        }
        Ok(input)
    }
}

pub(in crate::input) fn read(
    mut table: Table,
    margins: Margins,
    options: &ReadOptions,
) -> Result<EdgeList> {
    table.first_row()?;
    let title_lines = titles(&table);
    let sample = &table.sample[title_lines..];
    let skipped = usize::from(margins.row_names);
    let first = &sample[0];
    let lacks_corner = sample[1..].iter().all(|row| row.cells.len() > first.cells.len());
    let header =
        if margins.header { &first.cells[if lacks_corner { 0 } else { skipped }..] } else { &[] };
    let widest = sample.iter().map(|row| row.cells.len() - skipped).max().unwrap_or(0);
    let width = if margins.header { header.len() } else { widest };
    // A cross-table may end in a column and a row of totals.
    let is_total = |name: &str| names::is_total(name) || name == "All";
    let mut column_names = header.to_vec();
    let has_totals = column_names.pop_if(|name| is_total(name)).is_some();
    let used = width - usize::from(has_totals);
    let body = sample[usize::from(margins.header)..].iter().flat_map(|row| &row.cells[skipped..]);
    let numbers = table.numbers(options.decimal, body.map(String::as_str));
    table.text.skip_to(if margins.header { first.lines.end } else { first.lines.start })?;

    let mut rows = Rows { offsets: vec![0], ..Rows::default() };
    table.for_each_row(|row| {
        if row.is_comment() || (has_totals && margins.row_names && is_total(row.cells[0])) {
            return Ok(());
        }
        let cells = &row.cells[skipped..];
        let stops_at_diagonal = cells.len().abs_diff(rows.offsets.len() - 1) <= 1;
        if cells.len() > width || (row.width - skipped < width && !stops_at_diagonal) {
            let fault = if cells.len() > width { "many" } else { "few" };
            let sizes =
                format!("the row has {} values, and the matrix has {width} columns", cells.len());
            return Err(format!("too {fault} fields: {sizes}").into());
        }
        rows.names.extend(margins.row_names.then(|| row.cells[0].to_owned()));
        rows.push(&cells[..cells.len().min(used)], skipped, numbers)
    })?;
    let input = rows.into_edges(&column_names, used, table.text.path(), options)?;
    Ok(EdgeList {
        reading: Reading { title_lines, header: margins.header, ..input.reading },
        ..input
    })
}
