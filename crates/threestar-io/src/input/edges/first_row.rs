//! The top of a table of edges: is its first row a title, a header or an edge?

use threestar::{Setting, message};

use crate::error::quote;
use crate::table::number::{count_from, is_number};
use crate::table::top::{MOST_TITLE_ROWS, stands_out};
use crate::table::{Column, Complaint, SampleRow, names};
use crate::{ReadOptions, WeightColumn};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(in crate::input) enum FirstRow {
    Header,
    Edge,
    /// It is an edge if one of its ids turns up again in the table.
    Doubtful,
}

/// Whether the cells are a header wherever they stand: known names, or those that the options or a fit use.
pub(in crate::input) fn is_named(cells: &[String], options: &ReadOptions) -> bool {
    let mut asked = asked_names(options).peekable();
    let has_asked =
        asked.peek().is_some() && asked.all(|name| names::position(cells, name).is_some());
    let fitted = options
        .fitted
        .iter()
        .flat_map(|fitted| fitted.names().iter().map(String::as_str).chain(fitted.weight_name()));
    let has_fitted =
        fitted.filter(|name| !is_number(name) && names::position(cells, name).is_some()).count()
            > 1;
    options.header != Some(false) && (has_asked || has_fitted || names::is_known(cells))
}

fn asked_names(options: &ReadOptions) -> impl Iterator<Item = &str> {
    let weight = match &options.weight {
        WeightColumn::In(column) => Some(column),
        _ => None,
    };
    options.columns.iter().flatten().chain(weight).filter_map(|column| match column {
        Column::Name(name) => Some(name.as_str()),
        Column::Position(_) => None,
    })
}

fn cells(rows: &[SampleRow], column: usize) -> impl Iterator<Item = &str> + Clone {
    rows.iter().filter_map(move |row| row.cells.get(column).map(String::as_str))
}

/// Whether one of `ids` is among the first cells of one of `rows`.
fn recurs(ids: &[&str], rows: &[SampleRow]) -> bool {
    rows.iter()
        .flat_map(|row| row.cells.iter().take(4))
        .any(|cell| !cell.is_empty() && ids.contains(&cell.as_str()))
}

/// The number of rows above the table proper. Fails with the row at fault.
pub(super) fn titles(
    rows: &[SampleRow],
    options: &ReadOptions,
) -> Result<usize, (usize, Complaint)> {
    let is_data = |at: usize, below: usize| {
        let ids = &rows[at].filled()[..];
        let ids = &ids[..ids.len().min(2)];
        is_number(ids[0])
            || recurs(&ids[..1], &rows[below..])
            || (!ids.iter().any(|id| is_number(id)) && recurs(ids, &rows[below..]))
    };
    let is_header = |at: &usize| {
        let cells = rows[*at].filled();
        let is_likely = || {
            options.header != Some(false)
                && cells.len() > 1
                && !cells.iter().any(|name| is_number(name))
                && names::is_likely(&rows[*at].cells, &cells[..2])
                && !recurs(&cells[..2], &rows[at + 1..])
        };
        is_named(&rows[*at].cells, options) || is_likely()
    };
    if let Some(header) = (0..rows.len().min(MOST_TITLE_ROWS)).find(is_header) {
        let width = rows[header].filled().len();
        let named = is_named(&rows[header].cells, options);
        let could_be_edge = |at: usize| match rows[at].filled().len() {
            1 => false,
            own => is_data(at, header + 1) || (own == width && !named),
        };
        match (0..header).any(could_be_edge) {
            false => return Ok(header),
            true if named => {
                let above = rows[header].lines.start - 1;
                let cause = message![
                    "this reads as a header, but the rows above it read as edges: pass ",
                    Setting::new("skip", above),
                    " if they are not, or ",
                    Setting::new("header", "no"),
                    " if it is not"
                ];
                return Err((header, cause));
            }
            true => {}
        }
    }
    let is_title = |at: &usize| rows[*at].filled().len() == 1 && !is_data(*at, at + 1);
    let titles = (0..rows.len().min(MOST_TITLE_ROWS)).take_while(is_title).count();
    Ok(if rows.get(titles).is_some_and(|row| row.filled().len() > 1) { titles } else { 0 })
}

/// What the first of `rows` is. `ends` are the columns of the ids, if it is no header.
pub(super) fn guessed(rows: &[SampleRow], ends: &[usize]) -> FirstRow {
    let first = &rows[0].cells;
    let below = &rows[1..];
    let ids: Vec<&str> =
        ends.iter().filter_map(|&end| first.get(end).map(String::as_str)).collect();
    let &[source, target, ..] = &ids[..] else { return FirstRow::Edge };
    // A data frame's index has no name, and columns with none are numbered from 0.
    let are_names = count_from(0, &first[1..]) || !first.iter().any(|cell| is_number(cell));
    if first[0].is_empty()
        && are_names
        && !below.is_empty()
        && cells(below, 0).all(|cell| !cell.is_empty())
    {
        return FirstRow::Header;
    }
    let differs = |(&end, id): (&usize, &&str)| {
        (!is_number(id) || count_from(0, first)) && stands_out(rows, end)
    };
    let has_number = first.iter().any(|cell| is_number(cell));
    if has_number && !ends.iter().zip(&ids).any(differs) {
        return FirstRow::Edge;
    }
    // `n1,n2` is a header above `7,8`, and an edge above `n7,n8`.
    let stem = names::twin_stem(source, target).filter(|stem| !stem.is_empty());
    let is_kin = |id: &str| ids.contains(&id) || stem.is_some_and(|stem| id.starts_with(stem));
    if !has_number && names::weight_column(first, ends).is_some() {
        FirstRow::Header
    } else if ends.iter().any(|&end| cells(below, end).any(is_kin)) {
        FirstRow::Edge
    } else if !has_number && names::is_likely(first, &ids) {
        FirstRow::Header
    } else {
        FirstRow::Doubtful
    }
}

/// Whether the options leave no doubt that there is a header, or that there is none.
pub(super) fn given(first: &[String], options: &ReadOptions) -> Option<FirstRow> {
    let has_header = options
        .header
        .or((is_named(first, options) || asked_names(options).next().is_some()).then_some(true));
    has_header.map(|has_header| if has_header { FirstRow::Header } else { FirstRow::Edge })
}

pub(super) fn doubt(row: &SampleRow) -> Complaint {
    let names: Vec<String> = row.filled().into_iter().take(2).map(quote).collect();
    message![
        format!("{} could be column names or an edge: pass ", names.join(" and ")),
        Setting::new("header", "yes"),
        " or ",
        Setting::new("header", "no"),
        " to say which, or ",
        Setting::new("skip", row.lines.end - 1),
        " if this is a title"
    ]
}
