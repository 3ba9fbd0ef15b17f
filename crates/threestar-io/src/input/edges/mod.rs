//! A table with an edge or a triple in each row.

mod conventions;
pub(super) mod ends;
pub(super) mod first_row;
mod frame;
mod layout;
pub(super) mod parquet;
pub(super) mod plan;
mod removals;
mod weight;

use threestar::{NetworkBuilder, Observer};

use conventions::Conventions;
pub(super) use conventions::delimiter;
pub use frame::Frame;
use plan::{Doubt, Plan};

use super::files::Part;
use super::{EdgeList, Format, ReadOptions, Reading, build, builders};
use crate::source::Source;
use crate::table::{DecimalMark, Table};
use crate::{Error, Result};

/// Opens a table whose header, if it has one, is that of edges.
pub(super) fn open<'a>(
    source: Source<'a>,
    options: &ReadOptions,
    observer: &'a dyn Observer,
) -> Result<Table<'a>> {
    Table::open(source, options, &|cells| first_row::is_named(cells, options), observer)
}

pub(super) fn read<'a>(
    mut table: Table<'a>,
    format: Format,
    others: &[Part],
    options: &ReadOptions,
    observer: &'a dyn Observer,
) -> Result<EdgeList> {
    let path = table.text.path().to_owned();
    let opening =
        ReadOptions { delimiter: options.delimiter.or(delimiter(format)), ..options.clone() };
    let mut others = others.iter().map(|part| open(Source::open(&part.path)?, &opening, observer));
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

    let mut first = Plan::new(&mut table, options)?;
    conventions.adapt(&mut first);
    let mut parts = builders(first.layout.kind, options);
    let mut doubts = Vec::new();
    let mut skipped_lines = first.read(table, &mut parts, &mut doubts)?;
    for table in others {
        let mut table = table?;
        if !table.sample.is_empty() {
            let plan = first.for_later(&mut table, options)?;
            skipped_lines += plan.read(table, &mut parts, &mut doubts)?;
        }
    }
    for Doubt { plan, row, refusal } in doubts {
        let is_known = |id: &String| parts.iter().any(|part| part.has_node(id));
        let recurs = plan.layout.ends.iter().filter_map(|&end| row.get(end)).any(is_known);
        let cells = Vec::from_iter(row.iter().map(String::as_str));
        if !recurs || plan.add(&mut parts[0], &cells, cells.len(), true).is_err() {
            return Err(refusal);
        }
    }
    let removals = first.removals.as_deref().filter(|removals| removals.len() > 0);
    let rows = parts.iter().map(NetworkBuilder::row_count).sum::<usize>()
        + removals.map_or(0, removals::Removals::len);
    conventions.finish(&mut parts[0], rows).map_err(|cause| Error::input(&path, cause))?;
    let mut reading = Reading {
        delimiter: Some(first.delimiter),
        decimal_comma: first.numbers.mark == Some(DecimalMark::Comma),
        title_lines: first.titles,
        skipped_lines,
        ..first.layout.reading()
    };
    reading.notes.extend(conventions.notes);
    let EdgeList { network, mut reading } = build(&path, parts, reading)?;
    if first.is_weight_optional && !network.is_weighted() {
        reading.weight = None;
    }
    let Some(removals) = removals else { return Ok(EdgeList { network, reading }) };
    reading.notes.push(
        format!("Rows of weight -1 remove an edge, and there are {}.", removals.len()).into(),
    );
    build(&path, vec![removals.apply(network)?], reading)
}
