//! Telling a matrix from a table of edges, and where its names are.

use foldhash::HashSet;
use threestar::{Kind, Message, Setting, message};

use super::is_same_name;
use crate::input::edges::ends;
use crate::table::names;
use crate::table::number::{are_counting, are_mostly_numbers, is_blank, is_number};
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

/// Whether there are only numbers past the first row and column. One bad cell must not turn a
/// matrix into a table of edges, so a few will do where the first row is like a matrix's.
fn holds_numbers(first: &[String], below: &[Vec<String>]) -> bool {
    let cells = below.iter().flat_map(|row| &row[1..]).map(String::as_str);
    let mut values = cells.filter(|cell| !is_empty(cell));
    let is_like_matrix = first.len() >= SURELY_WIDE || names::is_unnamed(&first[0]);
    (is_like_matrix && are_mostly_numbers(values.clone())) || values.all(is_number)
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
        if rows.is_empty() || rows.iter().any(Vec::is_empty) {
            return Ok(None);
        }
        if options.format == Some(Format::Matrix) {
            return Ok(Some(Grid::new(rows, height, options.header).margins));
        }
        let can_be =
            options.format.is_none_or(|format| matches!(format, Format::Xlsx | Format::Parquet))
                && options.columns.is_none()
                && options.kind != Some(Kind::Folksonomy)
                && rows.len() > 1
                && rows.iter().any(|row| row.len() > 2)
                && holds_numbers(&rows[0], &rows[1..]);
        if !can_be {
            return Ok(None);
        }
        let grid = Grid::new(rows, height, options.header);
        match grid.is_matrix() {
            Some(is_matrix) => Ok(is_matrix.then_some(grid.margins)),
            None => Err(message![
                "this may be a matrix, and not a row for each edge: pass ",
                Setting::new("format", "matrix"),
                " if it is one, or ",
                ends::columns([0, 1]),
                " if those hold the ends"
            ]),
        }
    }
}

/// The start of a table, taken for a matrix.
struct Grid<'a> {
    margins: Margins,
    first: &'a [String],
    /// The first row without its corner.
    top: &'a [String],
    /// The rows below any header.
    body: &'a [Vec<String>],
    /// The size within the margins.
    height: Option<usize>,
    width: usize,
}

impl<'a> Grid<'a> {
    fn new(rows: &'a [Vec<String>], height: Option<usize>, header: Option<bool>) -> Self {
        let (first, below) = (&rows[0], &rows[1..]);
        let width = rows.iter().map(Vec::len).max().unwrap_or(0);
        // R leaves out the corner.
        let lacks_corner = first.len() + 1 == width
            && are_distinct(first)
            && below.iter().all(|row| row.len() == width);
        let has_both = lacks_corner
            || names::is_unnamed(&first[0])
            || (!is_value(&first[0]) && below.iter().all(|row| first[1..].contains(&row[0])));
        let has_extra_column = height == Some(width - 1)
            && width > LEAST_WIDTH
            && are_distinct(rows.iter().map(|row| &row[0]));
        let row_names = has_both || has_extra_column || below.iter().any(|row| !is_value(&row[0]));
        let top = &first[usize::from(row_names && !lacks_corner)..];
        let has_extra_row = !row_names && height == Some(width + 1);
        let are_names = has_both
            || has_extra_row
            || are_counting(top.iter())
            || !top.iter().all(|cell| is_value(cell));
        let header = header.unwrap_or(are_names && are_distinct(top));
        Self {
            margins: Margins { header, row_names },
            first,
            top,
            body: &rows[usize::from(header)..],
            height: height.map(|height| height.saturating_sub(header.into())),
            width: width - usize::from(row_names),
        }
    }

    fn cell(&self, row: usize, column: usize) -> &str {
        self.body[row].get(column + usize::from(self.margins.row_names)).map_or("", String::as_str)
    }

    /// Unless that cannot be told.
    fn is_matrix(&self) -> Option<bool> {
        let Margins { header, row_names } = self.margins;
        let is_labelled = header && row_names;
        if is_labelled && self.has_same_names() {
            return Some(true);
        }
        if row_names && !are_distinct(self.body.iter().map(|row| &row[0])) {
            return Some(false);
        }
        if header && self.names_edges() {
            return Some(false);
        }
        let seen = self.body.len().min(self.width);
        let is_square = seen > 2
            && self.height.map_or(self.body.len() <= self.width, |height| height == self.width);
        let has_diagonal = is_square && (0..seen).all(|at| self.cell(at, at) == self.cell(0, 0));
        let is_symmetric = is_square
            && (0..seen)
                .all(|row| (0..row).all(|column| self.cell(row, column) == self.cell(column, row)));
        if self.width < LEAST_WIDTH {
            return Some(!is_labelled && has_diagonal && is_symmetric);
        }
        let has_no_ids = self.has_no_ids();
        let is_sure = if is_labelled {
            names::is_unnamed(&self.first[0])
                && (has_no_ids || self.body.iter().all(|row| !is_value(&row[0])))
        } else {
            has_diagonal || is_symmetric || (is_square && has_no_ids)
        };
        let is_even = self.body.iter().all(|row| row.len() == self.body[0].len());
        let may_be =
            has_no_ids || is_labelled || (is_even && (is_square || self.width >= SURELY_WIDE));
        (is_sure || !may_be).then_some(is_sure)
    }

    /// Whether nine in ten of the rows are named as columns are. A margin of totals may add one to either.
    fn has_same_names(&self) -> bool {
        let has_column = |at: usize, name: &String| {
            self.top.get(at).is_some_and(|own| is_same_name(name, own)) || self.top.contains(name)
        };
        let others = self.body.iter().enumerate().filter(|(at, row)| !has_column(*at, &row[0]));
        self.body.len() > 1
            && self
                .height
                .map_or(self.body.len() <= self.width, |height| height.abs_diff(self.width) <= 1)
            && 10 * others.count() < self.body.len()
    }

    /// Whether the header has the names that a table of edges would.
    fn names_edges(&self) -> bool {
        let known = self
            .top
            .iter()
            .filter(|name| names::is_strength(name) || names::other_meaning(name).is_some());
        names::is_known(self.first) || (self.width < SURELY_WIDE && 2 * known.count() >= self.width)
    }

    /// Whether the first two columns hold flags or fractions, and so cannot be ends.
    fn has_no_ids(&self) -> bool {
        let mut cells = (0..self.body.len()).flat_map(|row| [self.cell(row, 0), self.cell(row, 1)]);
        cells.clone().all(|cell| matches!(cell, "0" | "1" | "0.0" | "1.0" | ""))
            || cells.any(|cell| cell.starts_with("0.") && cell != "0.0")
    }
}
