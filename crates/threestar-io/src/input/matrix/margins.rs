//! Telling a matrix from a table of edges, and where its names are.

use foldhash::HashSet;
use threestar::{Kind, Message, Setting, message};

use super::is_same_name;
use crate::input::edges::ends;
use crate::table::names;
use crate::table::number::{are_mostly_numbers, is_blank, is_number};
use crate::{Format, ReadOptions};

/// A table of edges is seldom so wide, with only numbers.
const LEAST_WIDTH: usize = 5;
const SURELY_WIDE: usize = 20;

/// Which edges of a matrix hold names.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct Margins {
    /// Whether the first row names the columns.
    pub header: bool,
    /// Whether the first column names the rows.
    pub row_names: bool,
}

/// Whether a cell has no value. A dash often marks the diagonal.
pub(super) fn is_empty(cell: &str) -> bool {
    is_blank(cell) || matches!(cell, "-" | "–" | "—")
}

fn is_value(cell: &str) -> bool {
    is_number(cell) || is_empty(cell)
}

fn are_distinct<'a>(cells: impl IntoIterator<Item = &'a String>) -> bool {
    let mut seen = HashSet::default();
    cells.into_iter().all(|cell| !cell.is_empty() && seen.insert(cell))
}

impl Margins {
    /// Those of the table that starts with `rows`, if it is a matrix. `height` is the number of all its rows, if that is known.
    ///
    /// # Errors
    /// If it may be a matrix or a table of edges, and `options` do not say.
    pub fn of(
        rows: &[Vec<String>],
        height: Option<usize>,
        options: &ReadOptions,
    ) -> Result<Option<Self>, Message> {
        let is_told = options.format == Some(Format::Matrix);
        let is_open =
            options.format.is_none_or(|format| matches!(format, Format::Xlsx | Format::Parquet))
                && options.columns.is_none()
                && options.kind != Some(Kind::Folksonomy);
        let [first, below @ ..] = rows else { return Ok(None) };
        let has_corner = first.first().is_some_and(|corner| names::is_unnamed(corner));
        let cells = below.iter().flat_map(|row| row.iter().skip(1)).map(String::as_str);
        let mut values = cells.filter(|cell| !is_empty(cell));
        // One bad cell must not turn a matrix into a table of edges.
        let is_dirty_matrix =
            (first.len() >= SURELY_WIDE || has_corner) && are_mostly_numbers(values.clone());
        let mut can_be = || {
            !below.is_empty()
                && rows.iter().any(|row| row.len() > 2)
                && (is_dirty_matrix || values.all(is_number))
        };
        if rows.iter().any(Vec::is_empty) || !(is_told || (is_open && can_be())) {
            return Ok(None);
        }
        let width = rows.iter().map(Vec::len).max().unwrap_or(0);
        let is_counting = |cells: &[String]| {
            (0..2).any(|from| {
                cells.len() > 2 && cells.iter().zip(from..).all(|(cell, at)| cell.parse() == Ok(at))
            })
        };
        // R leaves out the corner.
        let lacks_corner = first.len() + 1 == width
            && are_distinct(first)
            && below.iter().all(|row| row.len() == width);
        let is_named = |row: &Vec<String>| !is_value(&row[0]);
        let names_in_first =
            !is_value(&first[0]) && below.iter().all(|row| first[1..].contains(&row[0]));
        let are_rows_numbered = height == Some(width - 1)
            && width > LEAST_WIDTH
            && are_distinct(rows.iter().map(|row| &row[0]));
        let row_names = lacks_corner
            || has_corner
            || names_in_first
            || are_rows_numbered
            || below.iter().any(is_named);
        let top = &first[usize::from(row_names && !lacks_corner)..];
        let is_header = lacks_corner
            || has_corner
            || names_in_first
            || is_counting(top)
            || (!row_names && height == Some(width + 1))
            || !top.iter().all(|cell| is_value(cell));
        let header = options.header.unwrap_or(is_header && are_distinct(top));
        let margins = Self { header, row_names };
        if is_told {
            return Ok(Some(margins));
        }

        let body = &rows[usize::from(header)..];
        let height = height.map(|height| height - usize::from(header));
        let width = width - usize::from(row_names);
        if row_names && !are_distinct(body.iter().map(|row| &row[0])) {
            return Ok(None);
        }
        let has_own_column = |(at, row): (usize, &Vec<String>)| {
            top.get(at).is_some_and(|name| is_same_name(&row[0], name)) || top.contains(&row[0])
        };
        let fits_square = height.map_or(body.len() <= width, |height| {
            height.abs_diff(width) <= usize::from(header && row_names)
        });
        if header
            && row_names
            && body.len() > 1
            && fits_square
            && 10 * body.iter().enumerate().filter(|&row| !has_own_column(row)).count() < body.len()
        {
            return Ok(Some(margins));
        }
        let is_other_name =
            |name: &String| names::is_strength(name) || names::other_meaning(name).is_some();
        let names_edges = header
            && (names::is_known(first)
                || (width < SURELY_WIDE
                    && 2 * top.iter().filter(|name| is_other_name(name)).count() >= width));
        let cell = |row: usize, column: usize| {
            body[row].get(column + usize::from(row_names)).map_or("", String::as_str)
        };
        let seen = body.len().min(width);
        let is_square = fits_square && height.is_none_or(|height| height == width);
        let has_diagonal = is_square && seen > 2 && (0..seen).all(|at| cell(at, at) == cell(0, 0));
        let is_symmetric = is_square
            && seen > 2
            && (0..seen).all(|row| (0..row).all(|column| cell(row, column) == cell(column, row)));
        let is_wide = width >= LEAST_WIDTH;
        // An edge list's first cells are ids, which are many and whole.
        let firsts: HashSet<&str> =
            (0..body.len()).flat_map(|row| [cell(row, 0), cell(row, 1)]).collect();
        let has_no_ids = firsts.iter().all(|cell| matches!(*cell, "0" | "1" | "0.0" | "1.0" | ""))
            || firsts.iter().any(|cell| cell.starts_with("0.") && *cell != "0.0");
        let is_even = body.iter().all(|row| row.len() == body[0].len());
        let is_labelled = header && row_names;
        let is_sure = match is_labelled {
            true => is_wide && has_corner && (has_no_ids || body.iter().all(is_named)),
            false if is_wide => has_diagonal || is_symmetric || (is_square && has_no_ids),
            false => has_diagonal && is_symmetric,
        };
        if names_edges {
            Ok(None)
        } else if is_sure {
            Ok(Some(margins))
        } else if is_wide
            && (has_no_ids || is_labelled || (is_even && (is_square || width >= SURELY_WIDE)))
        {
            Err(message![
                "this may be a matrix, and not a row for each edge: pass ",
                Setting::new("format", "matrix"),
                " if it is one, or ",
                ends::columns([0, 1]),
                " if those hold the ends"
            ])
        } else {
            Ok(None)
        }
    }
}
