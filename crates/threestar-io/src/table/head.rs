//! The top of a table, from which the meaning of its columns is worked out.

use foldhash::HashSet;
use serde::Deserialize;

use super::number::{are_counting, is_blank, is_number};
use super::{Complaint, SAMPLE_ROWS, names};
use crate::error::quote;

/// A column of a table.
#[derive(Debug, Clone, PartialEq, Eq, Deserialize)]
#[serde(untagged, expecting = "expected a name, or a position from 1")]
pub enum Column {
    /// By its position, from 1.
    Position(usize),
    /// By its name in the header, in any letter case.
    Name(String),
}

impl From<&str> for Column {
    /// A whole number is a position, and anything else a name.
    fn from(text: &str) -> Self {
        text.trim().parse().map_or_else(|_| Self::Name(text.trim().to_owned()), Self::Position)
    }
}

/// A table's names and first rows as text, whether it is in a file or in memory.
#[derive(Debug, Clone, Default)]
pub struct Head {
    /// The columns' names, if there is a header.
    pub names: Option<Vec<String>>,
    /// The number of columns.
    pub width: usize,
    /// Some of the first rows, or all. A row may stop short of its empty cells.
    pub rows: Vec<Vec<String>>,
    /// The columns of a data frame's index, which count as the first wherever they are kept.
    pub index: Vec<usize>,
}

impl Head {
    pub(crate) fn height(&self) -> usize {
        self.rows.len().min(SAMPLE_ROWS)
    }

    /// Just its names and its width.
    pub(crate) fn without_rows(&self) -> Self {
        Self { names: self.names.clone(), width: self.width, ..Self::default() }
    }

    pub(crate) fn header(&self) -> &[String] {
        self.names.as_deref().unwrap_or_default()
    }

    /// Its name in the header, or nothing.
    pub(crate) fn own_name(&self, column: usize) -> &str {
        self.header().get(column).map_or("", String::as_str)
    }

    /// What a message calls it.
    pub(crate) fn name(&self, column: usize) -> String {
        match self.own_name(column) {
            "" => format!("column {}", column + 1),
            name => name.to_owned(),
        }
    }

    pub(crate) fn position(&self, column: &Column) -> Result<usize, Complaint> {
        let cause = match (column, &self.names) {
            (Column::Position(position), _) if (1..=self.width).contains(position) => {
                return Ok(position - 1);
            }
            (Column::Position(position), _) => {
                format!("there is no column {position}: they go from 1 to {}", self.width)
            }
            (Column::Name(name), None) => {
                format!("with no header, name the column {} by its position", quote(name))
            }
            (Column::Name(name), Some(names)) => match names::position(names, name) {
                Some(position) => return Ok(position),
                None => {
                    let names = Vec::from_iter(names.iter().take(12).map(|cell| quote(cell)));
                    format!(
                        "there is no column {}: the header has {}",
                        quote(name),
                        names.join(", ")
                    )
                }
            },
        };
        Err(cause.into())
    }

    /// The cells of a column that are not blank.
    pub(crate) fn values(&self, column: usize) -> impl Iterator<Item = &str> + Clone {
        let cells = self.rows[..self.height()].iter().filter_map(move |row| row.get(column));
        cells.map(String::as_str).filter(|cell| !is_blank(cell))
    }

    pub(crate) fn distinct(&self, column: usize) -> HashSet<&str> {
        self.values(column).collect()
    }

    /// The columns that hold anything, an index first.
    pub(crate) fn filled(&self) -> Vec<usize> {
        let is_filled = |column: &usize| {
            self.rows.is_empty()
                || !names::is_unnamed(self.own_name(*column))
                || self.rows.iter().any(|row| row.get(*column).is_some_and(|cell| !cell.is_empty()))
        };
        let others = (0..self.width).filter(|column| !self.index.contains(column));
        self.index.iter().copied().chain(others).filter(is_filled).collect()
    }

    /// Whether it has values, and all pass `test`.
    pub(crate) fn is_all(&self, column: usize, test: impl Fn(&str) -> bool) -> bool {
        self.values(column).next().is_some() && self.values(column).all(test)
    }

    pub(crate) fn is_numeric(&self, column: usize) -> bool {
        self.is_all(column, is_number)
    }

    pub(crate) fn has_fractions(&self, column: usize) -> bool {
        let is_fraction =
            |cell: &str| cell.split_once(['.', ',']).is_some_and(|parts| parts.1 != "0");
        self.values(column).any(is_fraction) && self.is_numeric(column)
    }

    /// Whether it numbers the rows, from 0 or from 1.
    pub(crate) fn counts_rows(&self, column: usize) -> bool {
        are_counting(self.values(column))
    }

    /// Whether the header shows that it only tells the rows apart.
    pub(crate) fn is_row_id(&self, column: usize) -> bool {
        let name = self.own_name(column);
        let is_named_so = names::is_unnamed(name) || names::is_row_id(name);
        self.names.is_some() && is_named_so && self.distinct(column).len() == self.height()
    }

    /// The fraction of two columns' distinct values that both have.
    pub(crate) fn overlap(&self, one: usize, other: usize) -> f64 {
        let [one, other] = [one, other].map(|column| self.distinct(column));
        let common = one.intersection(&other).count();
        common as f64 / (one.len() + other.len() - common).max(1) as f64
    }
}
