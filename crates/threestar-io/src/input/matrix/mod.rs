//! An adjacency or similarity matrix, in a table or in memory.

mod margins;
pub(super) mod table;

use std::path::Path;

use threestar::{IdColumn, Ids, Kind, Observer, Setting, Stage, message};

pub use margins::Margins;

use super::{
    EdgeList, Format, IN_MEMORY, ReadOptions, Reading, WeightColumn, build, builders, finish,
    refused_weight,
};
use crate::error::quote;
use crate::table::names::fold;
use crate::{Error, Result};

/// Two entries are equal up to rounding within this fraction of the larger.
const ROUNDING: f64 = 1e-5;

/// An entry is 0 up to rounding below this fraction of the matrix's largest.
const NEGLIGIBLE: f64 = 1e-12;

/// The entries of a matrix that are not 0, in order of row and then of column.
#[derive(Debug, Clone, Copy)]
pub struct Matrix<'a> {
    /// The ids of the rows, and those of the columns.
    pub ids: [IdColumn<'a>; 2],
    /// Where each row's entries start, and where the last row's end.
    pub offsets: &'a [i64],
    /// Each entry's column.
    pub columns: &'a [i64],
    /// Each entry's value.
    pub values: &'a [f64],
    /// Whether all cells on one side of the diagonal are blank.
    pub is_triangle: bool,
}

impl Matrix<'_> {
    /// The network: a graph if the rows and the columns are the same nodes, directed unless it is
    /// symmetric, and otherwise bipartite.
    pub fn read(&self, options: &ReadOptions, observer: &dyn Observer) -> Result<EdgeList> {
        observer.stage(Stage::Read);
        let path = Path::new(IN_MEMORY);
        options.require_none_for_files()?;
        options.require_fit(Format::Matrix, path)?;
        let [height, width] = self.ids.map(|ids| ids.rows());
        let is_sound = self.offsets.len() == height + 1
            && self.offsets.is_sorted()
            && [self.offsets[0], self.offsets[height]] == [0, self.values.len() as i64]
            && self.columns.len() == self.values.len()
            && self.columns.iter().all(|&column| (column as usize) < width);
        if !is_sound {
            return Err(Error::input(path, "the matrix's entries do not fit its shape"));
        }
        finish(self.edges(path, options)?, path, options, observer)
    }

    fn row(&self, row: usize) -> impl Iterator<Item = (usize, f64)> {
        let span = self.offsets[row] as usize..self.offsets[row + 1] as usize;
        span.map(|entry| (self.columns[entry] as usize, self.values[entry]))
    }

    fn edges(&self, path: &Path, options: &ReadOptions) -> Result<EdgeList> {
        let [rows, columns] = self.ids.map(|ids| {
            let mut texts = Ids::default();
            for at in 0..ids.rows() {
                texts.push(ids.get(at, &mut itoa::Buffer::new()).unwrap_or_default());
            }
            texts
        });
        let refuse = |cause| Error::input(path, cause);
        for (ids, what) in [(&rows, "row"), (&columns, "column")] {
            if let Some(at) = ids.iter().position(str::is_empty) {
                return Err(refuse(format!("{what} {} of the matrix has no name", at + 1).into()));
            }
        }
        let places = same_nodes(&rows, &columns);
        let is_symmetric = places.as_ref().is_some_and(|places| self.is_symmetric(places));
        let is_unnamed = self.ids.iter().all(|ids| matches!(ids, IdColumn::Numbers(_)));
        let kind = match (options.kind, &places) {
            (Some(kind), None) if kind.schema().has_one_type() && is_unnamed => {
                let cause = format!(
                    "a {} x {} matrix is not square, so it can only be bipartite",
                    rows.len(),
                    columns.len()
                );
                return Err(threestar::Error::InvalidOption(cause.into()).into());
            }
            (Some(kind), _) => kind,
            (None, Some(_)) if is_symmetric || self.is_triangle => Kind::Graph,
            (None, Some(_)) => Kind::Directed,
            (None, None) => two_types(&rows, &columns).map_err(refuse)?,
        };
        let mut builder = builders(kind, options).swap_remove(0);
        let sources = Vec::from_iter(rows.iter().map(|id| builder.add_node(0, id)));
        let places = places.filter(|_| kind.schema().has_one_type());
        let targets = match &places {
            Some(places) => Vec::from_iter(places.iter().map(|&row| sources[row])),
            None => {
                Vec::from_iter(columns.iter().map(|id| builder.add_node(kind.schema().ends[1], id)))
            }
        };
        let halves = places.filter(|_| is_symmetric && kind.schema().is_undirected());
        let is_weighted = options.weight != WeightColumn::None;
        for (row, &source) in sources.iter().enumerate() {
            for (column, value) in self.row(row) {
                if halves.as_ref().is_none_or(|places| row <= places[column]) {
                    let weight = if is_weighted { value } else { 1.0 };
                    builder.add_edge_between([source, targets[column]], weight).map_err(
                        |error| {
                            let place =
                                format!("row {}, column {}: ", rows.get(row), columns.get(column));
                            refuse(message![place, refused_weight(error, weight)])
                        },
                    )?;
                }
            }
        }
        let mut input =
            build(path, vec![builder], Reading { format: Format::Matrix, ..Reading::default() })?;
        input.reading.weight =
            (is_weighted && input.network.is_weighted()).then(|| "the values".into());
        Ok(input)
    }

    /// Whether it equals its transpose up to rounding, where each column is the row at its `places`.
    fn is_symmetric(&self, places: &[usize]) -> bool {
        let least = NEGLIGIBLE * self.values.iter().fold(0.0, |most, value| value.abs().max(most));
        let is_real = |entry: &(usize, f64)| entry.1.abs() > least || entry.1.is_nan();
        // Going through the rows in the order of the columns meets each row's mirror images in its own order.
        let mut next = Vec::from_iter(self.offsets.iter().map(|&offset| offset as usize));
        for (own_column, &row) in places.iter().enumerate() {
            for (column, value) in self.row(row).filter(is_real) {
                let other = places[column];
                let rest = next[other]..self.offsets[other + 1] as usize;
                let Some(entry) = rest.into_iter().find(|&entry| is_real(&(0, self.values[entry])))
                else {
                    return false;
                };
                next[other] = entry + 1;
                let is_close = (value - self.values[entry]).abs() <= ROUNDING * value.abs();
                if self.columns[entry] as usize != own_column || !is_close {
                    return false;
                }
            }
        }
        true
    }
}

/// For each column, the row of the same node, if the rows and the columns are the same nodes.
fn same_nodes(rows: &Ids, columns: &Ids) -> Option<Vec<usize>> {
    if rows.len() != columns.len() {
        return None;
    }
    if rows == columns
        || rows.iter().zip(columns.iter()).all(|(row, column)| is_same_name(row, column))
    {
        return Some((0..rows.len()).collect());
    }
    let mut unmatched: foldhash::HashMap<&str, usize> = rows.iter().zip(0..).collect();
    columns.iter().map(|id| unmatched.remove(id)).collect()
}

/// R makes `Ann.Lee` and `X7` of the names of columns, and `V7` where there is none.
fn is_same_name(row: &str, column: &str) -> bool {
    let [row, column] = [row, column].map(fold);
    !row.is_empty() && (row == column || column.strip_prefix(['x', 'v']) == Some(&row))
}

/// Rows and columns that are not the same nodes are two types, unless many of their names are alike.
fn two_types(rows: &Ids, columns: &Ids) -> std::result::Result<Kind, threestar::Message> {
    let names: foldhash::HashSet<&str> =
        rows.iter().filter(|id| id.parse::<i64>().is_err()).collect();
    let common = Vec::from_iter(columns.iter().filter(|id| names.contains(id)));
    if 2 * common.len() <= rows.len().min(columns.len()) {
        return Ok(Kind::Bipartite);
    }
    Err(message![
        format!(
            "some names, such as {}, are of both a row and a column, and some are not: pass ",
            quote(common[0])
        ),
        Setting::new("kind", "directed"),
        " or ",
        Setting::new("kind", "graph"),
        " if they are the same nodes, or ",
        Setting::new("kind", "bipartite")
    ])
}
