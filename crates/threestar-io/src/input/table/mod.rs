//! Reading edges or triples from delimited text.

mod conventions;
pub(super) mod header;
mod layout;
pub(super) mod queries;
mod signs;
mod top;

use std::path::PathBuf;

use threestar::{Kind, NetworkBuilder, Observer};
use threestar::{Setting, message};

use conventions::Conventions;
pub(super) use layout::{Columns, Layout};
use signs::{is_matrix, is_numbered, padded_end, says_directed};
use top::{FirstRow, cells};

use super::number::{Numbers, are_times, is_number, missing_weight};
use super::{
    DecimalMark, EdgeList, Format, ReadOptions, Reading, WeightColumn, build, builders, open_text,
};
use crate::error::quote;
use crate::source::Source;
use crate::table::{Complaint, Row, SampleRow, Table};
use crate::text::Text;
use crate::{Delimiter, Error, Result};

/// How to read the rows of one file.
#[derive(Clone)]
struct Plan {
    layout: Layout,
    delimiter: Delimiter,
    numbers: Numbers,
    /// Whether the first ids are numbers, so that a header which strayed among them can be told.
    is_numbered: bool,
    /// The end whose whole numbers a data frame wrote as `7.0`, while it wrote `7` at the other.
    padded_end: Option<usize>,
    first_row: FirstRow,
    titles: usize,
    notes: Vec<threestar::Message>,
}

pub(super) fn read(
    text: Text,
    format: Format,
    others: &[PathBuf],
    options: &ReadOptions,
    observer: &dyn Observer,
) -> Result<EdgeList> {
    let path = text.path().to_owned();
    let delimiter = options.delimiter.or(conventions::delimiter(format));
    let open = |text| Table::new(text, delimiter, &|cells| top::is_named(cells, options));
    let mut others =
        others.iter().map(|path| open(open_text(Source::open(path)?, options, observer)?));
    let mut table = open(text)?;
    // Programs that write a table in parts leave some of them empty.
    while table.sample.is_empty()
        && let Some(next) = others.next()
    {
        table = next?;
    }
    table.first_row()?;
    let mut conventions =
        Conventions::of(&table, format, options).map_err(|cause| Error::input(&path, cause))?;
    let options = &conventions.options.clone();

    let first = Plan::new(&table, options)?;
    let mut parts = builders(first.layout.kind, options.tidying);
    let mut doubts = Vec::new();
    let mut skipped_lines = first.read(table, &mut parts, &mut doubts)?;
    for table in others {
        let table = table?;
        if !table.sample.is_empty() {
            skipped_lines +=
                first.for_later(&table, options)?.read(table, &mut parts, &mut doubts)?;
        }
    }
    for Doubt { plan, row, refusal } in doubts {
        let is_known = |id: &String| parts.iter().any(|part| part.has_node(id));
        let recurs = plan.layout.ends.iter().filter_map(|&end| row.get(end)).any(is_known);
        if !recurs
            || plan.add(&mut parts[0], &Vec::from_iter(row.iter().map(String::as_str))).is_err()
        {
            return Err(refusal);
        }
    }
    let rows = parts.iter().map(NetworkBuilder::row_count).sum();
    conventions.finish(&mut parts[0], rows).map_err(|cause| Error::input(&path, cause))?;
    let reading = Reading {
        delimiter: Some(first.delimiter),
        decimal_comma: first.numbers.mark == Some(DecimalMark::Comma),
        title_lines: first.titles,
        skipped_lines,
        notes: [first.notes, conventions.notes].concat(),
        ..first.layout.reading()
    };
    build(&path, parts, reading)
}

/// A first row that is held back until all others are read.
struct Doubt {
    plan: Plan,
    row: Vec<String>,
    refusal: Error,
}

impl Plan {
    fn new(table: &Table, options: &ReadOptions) -> Result<Self> {
        let refuse = |row: &SampleRow, cause| table.text.error(row.lines.start, cause);
        let titles = top::titles(&table.sample, options)
            .map_err(|(row, cause)| refuse(&table.sample[row], cause))?;
        let rows = &table.sample[titles..];
        let refuse = |cause| refuse(&rows[0], cause);
        let first_row = match top::given(&rows[0].cells, options) {
            Some(given) => given,
            None => top::first_row(rows, &top::columns(rows, false).ends(options).map_err(refuse)?),
        };
        let mut columns = top::columns(rows, first_row == FirstRow::Header);
        let commented = table.commented_cells().filter(|names| {
            first_row != FirstRow::Header
                && options.header.is_none()
                && names.len() == columns.width
                && header::is_known(names)
        });
        columns.names = columns.names.or(commented.as_deref());
        let first_row = if commented.is_some() { FirstRow::Edge } else { first_row };
        let mut layout = Layout::new(&columns, options).map_err(refuse)?;

        let rows = &rows[usize::from(first_row != FirstRow::Edge)..];
        let mut notes = Vec::new();
        if options.columns.is_none() && is_matrix(&table.sample[titles..], first_row) {
            return Err(refuse(message![
                "this reads as a matrix, and not as a row for each edge: save it as Matrix Market, or pass ",
                Setting::named("columns"),
                " if it is none"
            ]));
        }
        let is_guessed =
            layout.header.is_none() && options.weight == WeightColumn::Detect && !rows.is_empty();
        if let Some(column) =
            layout.weight.take_if(|column| is_guessed && are_times(cells(rows, *column)))
        {
            notes.push(message![
                format!("Column {} reads as times, so it is not used: ", column + 1),
                Setting::new("weight", column + 1),
                " makes it the weight."
            ]);
        }
        if options.kind.is_none() && layout.kind == Kind::Graph && says_directed(&layout, rows) {
            layout.kind = Kind::Directed;
        }
        let weights = layout.weight.into_iter().flat_map(|column| cells(rows, column));
        let numbers = Numbers::new(options.decimal).learn(weights, table.delimiter);
        let is_numbered = options.header != Some(false) && is_numbered(&layout, rows);
        let padded_end = padded_end(&layout, rows);
        notes.extend(padded_end.map(|end| {
            format!("Ids such as 7.0 in {} are read as 7.", layout.name(layout.ends[end])).into()
        }));
        Ok(Self {
            layout,
            delimiter: table.delimiter,
            numbers,
            is_numbered,
            padded_end,
            first_row,
            titles,
            notes,
        })
    }

    /// The plan for a later file of the same table, which may repeat the header or go straight on.
    fn for_later(&self, table: &Table, options: &ReadOptions) -> Result<Self> {
        let titles = top::titles(&table.sample, options).unwrap_or(0);
        let rows = &table.sample[titles..];
        let first = &table.sample[titles].cells;
        let has_names = |names: &Vec<String>| {
            self.layout.ends.iter().all(|&end| header::position(first, &names[end]).is_some())
        };
        let weights = self.layout.weight.into_iter().flat_map(|column| cells(rows, column));
        let numbers = self.numbers.learn(weights, table.delimiter);
        if self.layout.header.as_ref().is_some_and(has_names) || top::is_named(first, options) {
            let own = Self::new(
                table,
                &ReadOptions { header: Some(true), decimal: options.decimal, ..options.clone() },
            )?;
            own.layout
                .require_like(&self.layout)
                .map_err(|cause| table.text.error(rows[0].lines.start, cause))?;
            return Ok(own);
        }
        let first_row = match top::first_row(rows, &self.layout.ends) {
            FirstRow::Header | FirstRow::Doubtful if options.header != Some(false) => {
                FirstRow::Doubtful
            }
            _ => FirstRow::Edge,
        };
        Ok(Self { delimiter: table.delimiter, numbers, first_row, titles, ..self.clone() })
    }

    /// Adds the table's edges to `parts`, and returns the number of comments and repeated headers.
    fn read(
        &self,
        mut table: Table,
        parts: &mut [NetworkBuilder],
        doubts: &mut Vec<Doubt>,
    ) -> Result<usize> {
        let first = table.sample.swap_remove(self.titles);
        table.text.skip_to(if self.first_row == FirstRow::Edge {
            first.lines.start
        } else {
            first.lines.end
        })?;
        if self.first_row == FirstRow::Doubtful {
            let refusal = table.text.error(first.lines.start, top::doubt(&first));
            let weight = self.layout.weight.and_then(|column| first.cells.get(column));
            if weight.is_some_and(|cell| !is_number(cell)) {
                return Err(refusal);
            }
            doubts.push(Doubt { plan: self.clone(), row: first.cells, refusal });
        }
        let skipped = table.read_in_parallel(parts, |builder, row| {
            if self.is_aside(row) {
                Ok(true)
            } else {
                self.add(builder, &row.cells).map(|()| false)
            }
        })?;
        Ok(table.comment_count + skipped)
    }

    /// Whether a row is a comment or a header, among the edges.
    #[inline]
    fn is_aside(&self, row: &Row) -> bool {
        let id = row.cells.get(self.layout.ends[0]).and_then(|id| id.bytes().next());
        if id.is_some_and(|first| first.is_ascii_digit()) && self.layout.ends[0] == 0 {
            return false;
        }
        // Between other delimiters "# 1" may be an id, so there a comment must also fail as an edge.
        let could_be_edge = || {
            self.delimiter != Delimiter::Whitespace
                && !self.is_numbered
                && self
                    .layout
                    .ends
                    .iter()
                    .chain(&self.layout.weight)
                    .all(|&column| column < row.cells.len())
        };
        let is_header = |names: &Vec<String>| {
            names.len() == row.cells.len()
                && names.iter().zip(&row.cells).all(|(name, cell)| name.eq_ignore_ascii_case(cell))
        };
        let is_stray = || {
            self.is_numbered
                && id.is_some_and(|first| first.is_ascii_alphabetic())
                && self.layout.header.is_none()
                && header::is_known(&Vec::from_iter(row.cells.iter().map(|&cell| cell.to_owned())))
        };
        (row.is_comment() && !could_be_edge())
            || self.layout.header.as_ref().is_some_and(is_header)
            || is_stray()
    }

    #[inline]
    fn add(
        &self,
        builder: &mut NetworkBuilder,
        cells: &[&str],
    ) -> std::result::Result<(), Complaint> {
        let Layout { ends, width, .. } = &self.layout;
        if cells.len() > *width {
            return Err(format!(
                "too many fields: the row has {} and the first has {width}; put quotes around an id or a number that holds the delimiter",
                cells.len()
            ).into());
        }
        let mut ids = [""; 3];
        for (id, &end) in ids.iter_mut().zip(ends) {
            *id = cells.get(end).ok_or_else(|| {
                format!(
                    "too few fields: the row has {}, and nothing in {}",
                    cells.len(),
                    self.layout.name(end)
                )
            })?;
            if id.bytes().any(|byte| byte == b'\n')
                && id.as_bytes().contains(&self.delimiter.byte())
            {
                return Err(format!(
                    "a quote is not closed, so the id {} runs on into other rows",
                    quote(id)
                )
                .into());
            }
        }
        if let Some(end) = self.padded_end {
            ids[end] = ids[end].strip_suffix(".0").unwrap_or(ids[end]);
        }
        let weight = match self.layout.weight.map(|column| cells.get(column)) {
            None => 1.0,
            Some(None) => return Err(message!["too few fields: ", missing_weight()]),
            Some(Some(cell)) => {
                self.numbers.parse(cell).map_err(|cause| self.with_hint(cause, cell))?
            }
        };
        self.layout.add(builder, ids, weight)
    }

    /// Text in the third column of a table with no header may be the third end of a triple.
    #[cold]
    fn with_hint(&self, cause: Complaint, cell: &str) -> Complaint {
        let may_be_triples =
            self.layout.header.is_none() && self.layout.kind == Kind::Graph && !is_number(cell);
        if may_be_triples {
            message![
                cause,
                ", and ",
                Setting::new("kind", "folksonomy"),
                " as (user, tag, resource) triples"
            ]
        } else {
            cause
        }
    }
}
