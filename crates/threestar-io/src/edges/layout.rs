//! Deciding whether a table has a header, and which of its columns hold the edges.

use std::ops::{ControlFlow, Range};

use threestar::Kind;

use super::{Column, ReadOptions, WeightColumn, header};
use crate::Result;
use crate::error::quote;
use crate::table::Table;

pub(super) struct Layout {
    pub kind: Kind,
    pub header: Option<Vec<String>>,
    pub ends: [usize; 2],
    pub weight: Option<usize>,
    /// The fewest and the most cells that a row may have.
    pub needed: usize,
    pub width: usize,
    /// The bytes of the rows below any header.
    pub rows: Range<usize>,
}

/// The first row, which may be a header or an edge.
struct First<'a> {
    table: &'a Table<'a>,
    cells: Vec<String>,
    bytes: Range<usize>,
}

impl Layout {
    pub fn find(table: &Table, options: &ReadOptions) -> Result<Self> {
        let (cells, bytes) = table.first_row()?;
        let first = First { table, cells, bytes };
        let (names, width) = (&first.cells, first.cells.len());
        if width < 2 {
            return Err(first.error("too few fields: the row has 1, and an edge needs 2".into()));
        }
        let named_ends = header::named_ends(names).filter(|_| options.header != Some(false));
        let ends = match &options.columns {
            Some([source, target]) => {
                [first.position(source, options)?, first.position(target, options)?]
            }
            // A data frame's index comes first, in a column with no name.
            None => {
                named_ends.unwrap_or(if names[0].is_empty() && width > 2 { [1, 2] } else { [0, 1] })
            }
        };
        let weight_name = matches!(options.weight, WeightColumn::In(Column::Name(_)));
        let end_name =
            options.columns.iter().flatten().any(|column| matches!(column, Column::Name(_)));
        let has_header = match options.header {
            Some(given) => given,
            None => named_ends.is_some() || weight_name || end_name || first.is_header(ends)?,
        };

        let weight = match &options.weight {
            WeightColumn::None => None,
            WeightColumn::In(column) => Some(first.position(column, options)?),
            WeightColumn::Detect if has_header => header::weight_column(names, ends),
            WeightColumn::Detect => (width > 2 && ends.iter().all(|&end| end < 2)).then_some(2),
        };
        if ends[0] == ends[1] || weight.is_some_and(|weight| ends.contains(&weight)) {
            return Err(first.error("the two ends and the weight must be different columns".into()));
        }

        let [source, target] = ends.map(|end| names[end].clone());
        let is_graph = header::twin_stem(&source, &target).is_some()
            || header::named_ends(&[source, target]).is_some();
        let kind = options.kind.or((!has_header || is_graph).then_some(Kind::Graph));
        Ok(Self {
            kind: kind.ok_or_else(|| first.unclear_kind(ends))?,
            rows: if has_header { first.below() } else { table.body() },
            header: has_header.then_some(first.cells),
            needed: ends.into_iter().chain(weight).max().unwrap_or(0) + 1,
            ends,
            weight,
            width,
        })
    }
}

impl First<'_> {
    fn below(&self) -> Range<usize> {
        self.bytes.end..self.table.body().end
    }

    fn error(&self, cause: String) -> crate::Error {
        self.table.error(&self.bytes, cause)
    }

    fn position(&self, column: &Column, options: &ReadOptions) -> Result<usize> {
        let width = self.cells.len();
        match column {
            Column::Position(position) if (1..=width).contains(position) => Ok(position - 1),
            Column::Position(position) => {
                Err(self.error(format!("there is no column {position}: they go from 1 to {width}")))
            }
            Column::Name(name) if options.header == Some(false) => Err(self
                .error(format!("with no header, name the column {} by its position", quote(name)))),
            Column::Name(name) => self
                .cells
                .iter()
                .position(|cell| cell.to_lowercase() == name.to_lowercase())
                .ok_or_else(|| {
                    let names: Vec<String> =
                        self.cells.iter().take(12).map(|cell| quote(cell)).collect();
                    self.error(format!(
                        "there is no column {}: the first row has {}",
                        quote(name),
                        names.join(", ")
                    ))
                }),
        }
    }

    /// Decides for a row that has no pair of names such as `source` and `target`.
    fn is_header(&self, ends: [usize; 2]) -> Result<bool> {
        let is_number = |cell: &String| cell.parse::<f64>().is_ok_and(f64::is_finite);
        if self.cells.iter().any(is_number) {
            return Ok(false);
        }
        let [source, target] = ends.map(|end| self.cells[end].as_str());
        // `n1,n2` is a header above `7,8`, and an edge above `n7,n8`.
        let stem = header::twin_stem(source, target);
        let is_sibling =
            |id: &str| stem.is_some_and(|stem| !stem.is_empty() && id.starts_with(stem));
        let mut recurs = false;
        self.table.scan(self.below(), |row| {
            let mut ids = ends.iter().filter_map(|&end| row.cells.get(end));
            recurs = ids.any(|&id| id == source || id == target || is_sibling(id));
            Ok(if recurs { ControlFlow::Break(()) } else { ControlFlow::Continue(()) })
        })?;

        let names_weight = header::weight_column(&self.cells, ends).is_some();
        if names_weight || recurs {
            Ok(names_weight)
        } else if stem.is_some() || (header::names_ids(source) && header::names_ids(target)) {
            Ok(true)
        } else {
            let (source, target) = (quote(source), quote(target));
            Err(self.error(format!("{source} and {target} could be column names or an edge: pass --header yes or --header no")))
        }
    }

    fn unclear_kind(&self, ends: [usize; 2]) -> crate::Error {
        let [source, target] = ends.map(|end| quote(&self.cells[end]));
        let columns = format!("--columns {},{}", ends[0] + 1, ends[1] + 1);
        self.error(format!(
            "the header does not say whether {source} and {target} are the same nodes: pass --kind bipartite {columns} \
             if they are two types, or --kind graph or --kind directed if they are one"
        ))
    }
}
