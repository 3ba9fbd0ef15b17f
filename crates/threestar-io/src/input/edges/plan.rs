//! How to read the rows of one text file of edges.

use std::sync::Arc;

use threestar::{Kind, NetworkBuilder, Setting, message};

use super::ends;
use super::first_row::{self, FirstRow};
use super::layout::Layout;
use super::removals::Removals;
use crate::error::quote;
use crate::table::number::{Numbers, is_number, missing_weight, unpadded};
use crate::table::top::{head_of, name_row_numbers};
use crate::table::{Complaint, Head, Row, Table, names};
use crate::{Delimiter, Error, ReadOptions, Result};

#[derive(Clone)]
pub(in crate::input) struct Plan {
    pub layout: Layout,
    pub delimiter: Delimiter,
    pub numbers: Numbers,
    /// The most cells that a row may have.
    pub width: usize,
    /// Whether a row may stop short of its weight, which is then 1.
    pub is_weight_optional: bool,
    /// Where rows of weight -1 go, if they remove an edge.
    pub(super) removals: Option<Arc<Removals>>,
    /// Whether the first ids are numbers, so that a header which strayed among them can be told.
    is_numbered: bool,
    /// For each end, whether a data frame wrote its whole numbers as `7.0`.
    is_padded: [bool; 3],
    pub first_row: FirstRow,
    pub titles: usize,
}

/// A first row that is held back until all others are read.
pub(super) struct Doubt {
    pub plan: Plan,
    pub row: Vec<String>,
    pub refusal: Error,
}

impl Plan {
    pub fn new(table: &mut Table, options: &ReadOptions) -> Result<Self> {
        let titles = first_row::titles(&table.sample, options)
            .map_err(|(row, cause)| table.text.error(table.sample[row].lines.start, cause))?;
        if options.header != Some(false) {
            name_row_numbers(&mut table.sample[titles..]);
        }
        let rows = &table.sample[titles..];
        let refuse = |cause| table.text.error(rows[0].lines.start, cause);
        let commented = table.commented_cells().filter(|names| {
            options.header.is_none() && names.len() == rows[0].cells.len() && names::is_known(names)
        });
        let mut head = head_of(rows, false);
        head.names.clone_from(&commented);
        let first_row = match first_row::given(&rows[0].cells, options) {
            Some(given) => given,
            // Any doubt about the ends comes up again, once the header is known.
            None => first_row::guessed(rows, &ends::choose(&head, options).unwrap_or(vec![0, 1])),
        };
        let first_row = match first_row {
            FirstRow::Doubtful if commented.is_some() => FirstRow::Edge,
            first_row => first_row,
        };
        if first_row == FirstRow::Header {
            head.names = Some(head.rows.remove(0));
        } else if first_row == FirstRow::Doubtful && head.rows.len() > 1 {
            head.rows.remove(0);
        }
        let mut layout = Layout::new(&head, options).map_err(refuse)?;
        let is_padded = padded_ends(&layout, &head, options);
        let padded = is_padded
            .iter()
            .position(|&is_padded| is_padded)
            .map(|end| head.name(layout.ends[end]));
        layout
            .notes
            .extend(padded.map(|name| format!("Ids such as 7.0 in {name} are read as 7.").into()));
        let weights = layout.weight.into_iter().flat_map(|column| head.values(column));
        Ok(Self {
            delimiter: table.delimiter,
            numbers: table.numbers(options.decimal, weights),
            width: head.width,
            is_weight_optional: false,
            removals: None,
            is_numbered: options.header != Some(false) && layout.is_numbered[0],
            layout,
            is_padded,
            first_row,
            titles,
        })
    }

    /// The plan for a later file of the same table, which may repeat the header or go straight on.
    pub(super) fn for_later(&self, table: &mut Table, options: &ReadOptions) -> Result<Self> {
        let titles = first_row::titles(&table.sample, options).unwrap_or(0);
        if options.header != Some(false) {
            name_row_numbers(&mut table.sample[titles..]);
        }
        let rows = &table.sample[titles..];
        let first = &rows[0].cells;
        let own_names =
            Vec::from_iter(self.layout.ends.iter().map(|&end| self.layout.head.name(end)));
        let has_header =
            names::positions(first, &own_names).is_some() || first_row::is_named(first, options);
        let head = head_of(rows, has_header);
        let refuse = |cause| table.text.error(rows[0].lines.start, cause);
        let mut plan = Self { delimiter: table.delimiter, titles, ..self.clone() };
        if has_header {
            plan.layout = match self.layout.head.names {
                Some(_) => self.layout.for_names(&head),
                None => Layout::new(
                    &head,
                    &ReadOptions { kind: Some(self.layout.kind), ..options.clone() },
                ),
            }
            .map_err(refuse)?;
            plan.width = head.width;
            plan.is_padded = padded_ends(&plan.layout, &head, options);
        }
        plan.first_row = match first_row::guessed(rows, &self.layout.ends) {
            _ if has_header => FirstRow::Header,
            FirstRow::Header | FirstRow::Doubtful if options.header != Some(false) => {
                FirstRow::Doubtful
            }
            _ => FirstRow::Edge,
        };
        let mark = if has_header { options.decimal } else { self.numbers.mark };
        let weights = plan.layout.weight.into_iter().flat_map(|column| head.values(column));
        plan.numbers = table.numbers(mark, weights);
        Ok(plan)
    }

    /// Adds the table's edges to `parts`, and returns the number of comments, totals and repeated headers.
    pub(super) fn read(
        &self,
        mut table: Table,
        parts: &mut [NetworkBuilder],
        doubts: &mut Vec<Doubt>,
    ) -> Result<usize> {
        let first = table.sample.swap_remove(self.titles);
        let is_edge = self.first_row == FirstRow::Edge;
        table.text.skip_to(if is_edge { first.lines.start } else { first.lines.end })?;
        if self.first_row == FirstRow::Doubtful {
            let refusal = table.text.error(first.lines.start, first_row::doubt(&first));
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
                self.add(builder, &row.cells, row.width, row.may_have_quotes).map(|()| false)
            }
        })?;
        Ok(table.comment_count + skipped)
    }

    /// Whether a row is a comment or a header, among the edges.
    #[inline]
    fn is_aside(&self, row: &Row) -> bool {
        let Layout { ends, weight, head, .. } = &self.layout;
        let id = row.cells.get(ends[0]).and_then(|id| id.bytes().next());
        if id.is_some_and(|first| first.is_ascii_digit()) && ends[0] == 0 {
            return false;
        }
        // Between other delimiters "# 1" may be an id, so there a comment must also fail as an edge.
        let could_be_edge = || {
            self.delimiter != Delimiter::Whitespace
                && !self.is_numbered
                && ends.iter().chain(weight).all(|&column| column < row.cells.len())
        };
        let is_header = |names: &Vec<String>| {
            names.len() == row.cells.len()
                && names.iter().zip(&row.cells).all(|(name, cell)| name.eq_ignore_ascii_case(cell))
        };
        let is_stray = || {
            self.is_numbered
                && id.is_some_and(|first| first.is_ascii_alphabetic())
                && head.names.is_none()
                && names::is_known(&Vec::from_iter(row.cells.iter().map(|&cell| cell.to_owned())))
        };
        (row.is_comment() && !could_be_edge())
            || head.names.as_ref().is_some_and(is_header)
            || is_stray()
    }

    /// Adds the row of these `cells`, which goes on with empty ones up to `width`.
    #[inline]
    pub(super) fn add(
        &self,
        builder: &mut NetworkBuilder,
        cells: &[&str],
        width: usize,
        may_have_quotes: bool,
    ) -> std::result::Result<(), Complaint> {
        if cells.len() > self.width
            && self.layout.kind.schema().has_groups
            && self.layout.head.names.is_none()
        {
            return Err(message![
                "the rows differ in length: if each is a group, pass ",
                Setting::new("format", "groups")
            ]);
        }
        if cells.len() > self.width {
            return Err(format!(
                "too many fields: the row has {} and the first has {}; put quotes around an id or a number that holds the delimiter",
                cells.len(),
                self.width
            ).into());
        }
        let mut ids = [""; 3];
        for (id, &end) in ids.iter_mut().zip(&self.layout.ends) {
            if end >= width {
                let name = self.layout.head.name(end);
                return Err(
                    format!("too few fields: the row has {width}, and nothing in {name}").into()
                );
            }
            *id = cells.get(end).copied().unwrap_or_default();
            if may_have_quotes
                && id.bytes().any(|byte| byte == b'\n')
                && id.as_bytes().contains(&self.delimiter.byte())
            {
                let cause = format!(
                    "a quote is not closed, so the id {} runs on into other rows",
                    quote(id)
                );
                return Err(cause.into());
            }
        }
        for (id, _) in ids.iter_mut().zip(self.is_padded).filter(|end| end.1) {
            *id = unpadded(id).unwrap_or(id);
        }
        if let Some(removals) = self.removals.as_ref().filter(|_| cells.get(2) == Some(&"-1")) {
            removals.push(ids[0], ids[1]);
            return Ok(());
        }
        self.layout.add(builder, ids, || {
            match self.layout.weight.map(|column| (column, cells.get(column))) {
                Some((_, Some(cell))) => {
                    self.numbers.parse(cell).map_err(|cause| self.with_hint(cause, cell))
                }
                Some((column, None)) if column < width => Err(missing_weight()),
                Some(_) if !self.is_weight_optional => {
                    Err(message!["too few fields: ", missing_weight()])
                }
                _ => Ok(1.0),
            }
        })
    }

    /// Text in the third column of a table with no header may be the third end of a triple.
    #[cold]
    fn with_hint(&self, cause: Complaint, cell: &str) -> Complaint {
        if self.layout.head.names.is_some() || self.layout.kind != Kind::Graph || is_number(cell) {
            return cause;
        }
        message![
            cause,
            ", and ",
            Setting::new("kind", "folksonomy"),
            " as (user, tag, resource) triples"
        ]
    }
}

/// The ends at which all ids are like `7.0`, where a model's, or all at the other end of the same type, are like `7`.
fn padded_ends(layout: &Layout, head: &Head, options: &ReadOptions) -> [bool; 3] {
    let is_all = |end: usize, test: fn(&str) -> bool| {
        layout.ends.get(end).is_some_and(|&column| head.is_all(column, test))
    };
    let can_compare = layout.kind.schema().has_one_type() && head.height() >= 3;
    [0, 1, 2].map(|end| {
        let is_whole_in_fit =
            options.fitted.as_ref().is_some_and(|fitted| fitted.has_whole_ids[end]);
        is_all(end, |id| unpadded(id).is_some())
            && (is_whole_in_fit || (can_compare && is_all(1 - end, |id| id.parse::<u64>().is_ok())))
    })
}
