//! Deciding whether a table has a header, and which of its columns hold the edges.

use std::collections::BTreeSet;
use std::ops::{ControlFlow, Range};

use threestar::Kind;

use super::{Column, ReadOptions, WeightColumn, header};
use crate::Result;
use crate::error::quote;
use crate::table::Table;

pub(super) struct Layout {
    pub kind: Kind,
    pub header: Option<Vec<String>>,
    pub ends: Vec<usize>,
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
        let count = options.columns.as_ref().map(Vec::len).or(options.kind.map(Kind::ends));
        let names_or_none = if options.header == Some(false) { &[][..] } else { names };
        let (pair, triple) =
            (header::named_ends(names_or_none), header::named_triple(names_or_none));
        let named_ends = [triple.map(Vec::from), pair.map(Vec::from)]
            .into_iter()
            .flatten()
            .find(|ends| count.is_none_or(|count| count == ends.len()));
        let count = count.or(named_ends.as_ref().map(Vec::len)).unwrap_or(2);
        if options.kind.map_or(!(2..=3).contains(&count), |kind| kind.ends() != count) {
            return Err(threestar::Error::InvalidOption(
                "give two columns for a graph, or three (user, tag, resource) for a folksonomy"
                    .into(),
            )
            .into());
        }
        if width < count {
            return Err(first
                .error(format!("too few fields: the row has {width}, and an edge needs {count}")));
        }
        // A data frame's index comes first, in a column with no name.
        let start = usize::from(names[0].is_empty() && width > count);
        let ends: Vec<usize> = match &options.columns {
            Some(columns) => columns
                .iter()
                .map(|column| first.position(column, options))
                .collect::<Result<_>>()?,
            None => named_ends.unwrap_or_else(|| (start..start + count).collect()),
        };
        let weight_name = matches!(options.weight, WeightColumn::In(Column::Name(_)));
        let end_name =
            options.columns.iter().flatten().any(|column| matches!(column, Column::Name(_)));
        let has_header = match options.header {
            Some(given) => given,
            None => {
                pair.is_some()
                    || triple.is_some()
                    || weight_name
                    || end_name
                    || first.is_header(&ends)?
            }
        };

        let weight = match &options.weight {
            WeightColumn::None => None,
            WeightColumn::In(column) => Some(first.position(column, options)?),
            WeightColumn::Detect if has_header => header::weight_column(names, &ends),
            WeightColumn::Detect => {
                (width > count && ends.iter().all(|&end| end < count)).then_some(count)
            }
        };
        let used: BTreeSet<usize> = ends.iter().copied().chain(weight).collect();
        if used.len() < count + usize::from(weight.is_some()) {
            return Err(first.error("the ends and the weight must be different columns".into()));
        }

        let [source, target] = [0, 1].map(|end| names[ends[end]].clone());
        let is_graph = header::twin_stem(&source, &target).is_some()
            || header::named_ends(&[source, target]).is_some();
        let kind = options
            .kind
            .or((count == 3).then_some(Kind::Folksonomy))
            .or((!has_header || is_graph).then_some(Kind::Graph));
        Ok(Self {
            kind: kind.ok_or_else(|| first.unclear_kind([ends[0], ends[1]]))?,
            rows: if has_header { first.below() } else { table.body() },
            header: has_header.then_some(first.cells),
            needed: used.last().map_or(0, |last| last + 1),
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
    fn is_header(&self, ends: &[usize]) -> Result<bool> {
        let is_number = |cell: &String| cell.parse::<f64>().is_ok_and(f64::is_finite);
        if self.cells.iter().any(is_number) {
            return Ok(false);
        }
        let names: Vec<&str> = ends.iter().map(|&end| self.cells[end].as_str()).collect();
        let (source, target) = (names[0], names[1]);
        // `n1,n2` is a header above `7,8`, and an edge above `n7,n8`.
        let stem = header::twin_stem(source, target);
        let is_sibling =
            |id: &str| stem.is_some_and(|stem| !stem.is_empty() && id.starts_with(stem));
        let mut recurs = false;
        self.table.scan(self.below(), |row| {
            let mut ids = ends.iter().filter_map(|&end| row.cells.get(end));
            recurs = ids.any(|id| names.contains(id) || is_sibling(id));
            Ok(if recurs { ControlFlow::Break(()) } else { ControlFlow::Continue(()) })
        })?;

        let names_weight = header::weight_column(&self.cells, ends).is_some();
        if names_weight || recurs {
            Ok(names_weight)
        } else if stem.is_some() || names.iter().all(|name| header::names_ids(name)) {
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
             if they are two types, or --kind graph or --kind directed if they are one; for triples, pass --columns USER,TAG,RESOURCE"
        ))
    }
}
