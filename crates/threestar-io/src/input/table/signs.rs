//! What the first rows of a table show about the program that wrote it.

use super::top::{FirstRow, cells};
use super::{Layout, header};
use crate::input::number::is_number;
use crate::table::SampleRow;

/// Whether the first end's ids are numbers.
pub(super) fn is_numbered(layout: &Layout, rows: &[SampleRow]) -> bool {
    let has_number =
        |row: &SampleRow| row.cells.get(layout.ends[0]).is_some_and(|id| is_number(id));
    rows.iter().take(100).all(|row| has_number(row) || header::is_known(&row.cells))
}

/// The end at which all ids are like `7.0`, if at the other end of the same type all are like `7`.
pub(super) fn padded_end(layout: &Layout, rows: &[SampleRow]) -> Option<usize> {
    let all_end_in = |end: usize, ending: &str| {
        cells(rows, layout.ends[end])
            .all(|id| id.strip_suffix(ending).is_some_and(|whole| whole.parse::<u64>().is_ok()))
    };
    let can_tell = layout.kind.schema().has_one_type() && rows.len() >= 3;
    (0..2).find(|&end| can_tell && all_end_in(end, ".0") && all_end_in(1 - end, ""))
}

/// Gephi's tables have a column that says `Directed` or `Undirected`.
pub(super) fn says_directed(layout: &Layout, rows: &[SampleRow]) -> bool {
    let column = layout.header.as_ref().and_then(|names| header::position(names, "type"));
    column.is_some_and(|column| {
        !rows.is_empty()
            && rows.iter().all(|row| {
                row.cells.get(column).is_some_and(|cell| cell.eq_ignore_ascii_case("directed"))
            })
    })
}

/// Whether `rows` are a square of numbers, or the start of a very wide one, with or without names around it.
pub(super) fn is_matrix(rows: &[SampleRow], first_row: FirstRow) -> bool {
    let width = rows[0].cells.len();
    let is_square = (width >= 5
        && rows.len().abs_diff(width) <= usize::from(first_row != FirstRow::Edge))
        || (width > 100 && rows.len() > 1);
    is_square
        && !header::is_known(&rows[0].cells)
        && rows[1..].iter().all(|row| {
            row.cells.len() == width && row.cells[1..].iter().all(|cell| is_number(cell))
        })
}
