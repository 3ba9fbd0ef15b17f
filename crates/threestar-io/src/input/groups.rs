//! A hypergraph's groups as lists: one on each line, or one in a cell of each row.

use std::path::Path;

use foldhash::HashSet;
use threestar::{Kind, NetworkBuilder, Observer, Setting, message};

use super::nodes::require_width;
use super::{
    EdgeList, Format, IN_MEMORY, ReadOptions, Reading, WeightColumn, build, finish, refused_weight,
};
use crate::table::number::{Numbers, is_blank, is_number};
use crate::table::top::{MOST_TITLE_ROWS, head_of};
use crate::table::{Complaint, DecimalMark, Head, Table, names};
use crate::{Error, Result};

/// Whether a header's `cells` name a column of lists, or one for each place in a group, as in `item1,item2`.
pub(super) fn is_header(cells: &[String]) -> bool {
    first_place(cells).is_some() || cells.iter().any(|cell| names::is_list(cell))
}

fn first_place(cells: &[String]) -> Option<usize> {
    let are_places = |&at: &usize| match &cells[at..] {
        [one, next, rest @ ..] => names::twin_stem(one, next).is_some_and(|stem| {
            !stem.is_empty()
                && rest.iter().zip(3..).all(|(name, place)| *name == format!("{stem}{place}"))
        }),
        _ => false,
    };
    (0..cells.len().min(2)).find(are_places)
}

/// Reads the groups of `table` as lists, or gives it back if it has a group and a node in each row.
pub(super) fn read<'a>(
    mut table: Table<'a>,
    format: Format,
    options: &ReadOptions,
) -> Result<std::result::Result<EdgeList, Table<'a>>> {
    let path = table.text.path().to_owned();
    table.first_row()?;
    let rows = &table.sample;
    let is_named = |cells: &[String]| {
        is_header(cells) || cells.iter().filter(|cell| names::is_thing(cell)).count() > 1
    };
    let is_header_at = |&at: &usize| {
        let is_word = |cell: &String| rows[at + 1..].iter().all(|row| !row.cells.contains(cell));
        is_named(&rows[at].cells) && rows[at].cells.iter().all(is_word)
    };
    // Only a header below them tells titles from groups of one.
    let titles = rows.iter().take(MOST_TITLE_ROWS).take_while(|row| row.filled().len() < 2).count();
    let named = (0..rows.len().min(titles + 1))
        .find(is_header_at)
        .filter(|_| options.header != Some(false));
    let has_header = options.header.unwrap_or(named.is_some());
    let rows = &rows[named.unwrap_or(0)..];
    let first = &rows[0];
    let head = head_of(rows, has_header);
    let start = if has_header { first.lines.end } else { first.lines.start };
    let lists = Lists::of(&head, options).map_err(|cause| Error::input(&path, cause))?;
    let widths = HashSet::from_iter(head.rows.iter().map(Vec::len));
    let place = first_place(head.header());
    let is_open = !has_header && options.columns.is_none() && options.format.is_none();
    let are_lines = format == Format::Groups
        || place.is_some()
        || (is_open && (widths.len() > 1 || head.width > 3));
    if !are_lines && lists.is_none() {
        if is_open && head.width == 3 && !head.has_fractions(2) {
            let cause = message![
                "pass ",
                Setting::new("format", "groups"),
                " if each row is a group of three, or ",
                Setting::new("columns", "1,2"),
                " if it is a group, a node and a weight"
            ];
            return Err(table.text.error(start, cause));
        }
        return Ok(Err(table));
    }

    table.text.skip_to(start)?;
    let mut builder = NetworkBuilder::new(Kind::Hypergraph).with_negative(options.negative);
    let lists = lists.filter(|_| !are_lines);
    let weights = lists.iter().flat_map(|own| own.weight).flat_map(|column| head.values(column));
    let numbers = table.numbers(options.decimal, weights);
    let mut number = 0usize;
    table.for_each_row(|row| {
        if row.is_comment() {
            return Ok(());
        }
        number += 1;
        if let Some(lists) = &lists {
            require_width(row.cells.len(), &head)?;
            return lists.add(&mut builder, number, &row.cells, numbers);
        }
        // As in `paper1: ann bo`.
        let id = row.cells[0].strip_suffix(':').or(row
            .cells
            .first()
            .copied()
            .filter(|_| place == Some(1)));
        let members = row.cells[usize::from(id.is_some())..].iter().copied();
        add_group(&mut builder, id.unwrap_or(itoa::Buffer::new().format(number)), members, 1.0)
    })?;
    let reading = lists.map_or_else(
        || Reading { format: Format::Groups, ..Reading::default() },
        |own| own.reading(&head, format),
    );
    build(&path, vec![builder], Reading { delimiter: Some(table.delimiter), ..reading }).map(Ok)
}

/// A member that a list names twice counts once.
fn add_group<'a>(
    builder: &mut NetworkBuilder,
    group: &str,
    members: impl Iterator<Item = &'a str>,
    weight: f64,
) -> std::result::Result<(), Complaint> {
    let mut members = Vec::from_iter(members.filter(|id| !id.is_empty()));
    members.sort_unstable();
    members.dedup();
    // Programs pad short rows of numbers with words such as NA.
    if members.iter().all(|id| is_blank(id) || is_number(id)) {
        members.retain(|id| !is_blank(id));
    }
    for member in members {
        builder.add_edge(group, member, weight).map_err(|error| refused_weight(error, weight))?;
    }
    Ok(())
}

/// The columns of a table that has each group's members in one cell.
#[derive(Debug, Clone, Copy)]
pub struct Lists {
    /// Without it, groups go by their rows' numbers.
    group: Option<usize>,
    members: usize,
    separator: char,
    weight: Option<usize>,
}

impl Lists {
    /// Those of the table that starts as `head`, if it has such a cell.
    ///
    /// # Errors
    /// If `options` name a column that it lacks.
    pub fn of(head: &Head, options: &ReadOptions) -> std::result::Result<Option<Self>, Complaint> {
        let given = options.columns.iter().flatten().map(|column| head.position(column));
        let given = given.collect::<std::result::Result<Vec<_>, _>>()?;
        let is_unique = |column: usize| head.distinct(column).len() == head.height();
        let is_named = |column: usize| names::is_list(head.own_name(column));
        let separator = |column: usize| {
            let separates = |&separator: &char| {
                let is_list = |cell: &&str| match separator {
                    ' ' => {
                        cell.contains(' ') && items(cell, ' ').all(|id| id.parse::<u64>().is_ok())
                    }
                    _ => cell.contains(separator) && (is_named(column) || !is_number(cell)),
                };
                5 * head.values(column).filter(is_list).count() > head.height()
            };
            [';', '|', ',', ' '].into_iter().find(separates)
        };
        // Members recur, and the parts of a title do not.
        let rank = |&(column, separator): &(usize, char)| {
            let all = Vec::from_iter(head.values(column).flat_map(|cell| items(cell, separator)));
            (is_named(column), all.len() - HashSet::from_iter(&all).len())
        };
        let filled = given.last().map_or_else(|| head.filled(), |&last| vec![last]);
        let candidates = filled.iter().filter_map(|&column| Some((column, separator(column)?)));
        let Some((members, separator)) = candidates.max_by_key(rank) else { return Ok(None) };
        let first = match given[..] {
            [] => filled.into_iter().find(|&column| column != members && !head.is_row_id(column)),
            _ => given.first().copied().filter(|&column| column != members),
        };
        let weight = match &options.weight {
            WeightColumn::In(column) => Some(head.position(column)?),
            WeightColumn::Detect => names::weight_column(head.header(), &[members]),
            WeightColumn::None => None,
        };
        let first = first.filter(|&column| Some(column) != weight);
        // Under a group that repeats, `Lee, Ann` is one member.
        let are_lists = is_named(members) || first.is_none_or(is_unique) || separator != ',';
        let group = first.filter(|&column| is_unique(column) || !given.is_empty());
        Ok(are_lists.then_some(Self { group, members, separator, weight }))
    }

    fn add(
        &self,
        builder: &mut NetworkBuilder,
        number: usize,
        cells: &[impl AsRef<str>],
        numbers: Numbers,
    ) -> std::result::Result<(), Complaint> {
        let cell = |column: usize| cells.get(column).map_or("", AsRef::as_ref);
        let mut digits = itoa::Buffer::new();
        let group = self.group.map_or(digits.format(number), cell);
        if group.is_empty() {
            builder.skip_blank();
            return Ok(());
        }
        let weight = self.weight.map_or(Ok(1.0), |column| numbers.parse(cell(column)))?;
        add_group(builder, group, items(cell(self.members), self.separator), weight)
    }

    fn reading(&self, head: &Head, format: Format) -> Reading {
        let is_used =
            |column: &usize| [self.group, Some(self.members), self.weight].contains(&Some(*column));
        let group = self.group.map_or("the rows' numbers".to_owned(), |column| head.name(column));
        Reading {
            format,
            header: head.names.is_some(),
            columns: vec![group, head.name(self.members)],
            weight: self.weight.map(|column| head.name(column)),
            ignored_columns: (0..head.width)
                .filter(|own| !is_used(own))
                .map(|own| head.name(own))
                .collect(),
            ..Reading::default()
        }
    }

    /// The hypergraph of a table in memory, whose `head` has all its rows.
    pub fn read(
        &self,
        head: &Head,
        options: &ReadOptions,
        observer: &dyn Observer,
    ) -> Result<EdgeList> {
        let path = Path::new(IN_MEMORY);
        let mut builder = NetworkBuilder::new(Kind::Hypergraph).with_negative(options.negative);
        for (row, cells) in head.rows.iter().enumerate() {
            let added =
                self.add(&mut builder, row + 1, cells, Numbers::new(Some(DecimalMark::Point)));
            added.map_err(|cause| Error::input(path, message![format!("row {row}: "), cause]))?;
        }
        finish(
            build(path, vec![builder], self.reading(head, Format::Table))?,
            path,
            options,
            observer,
        )
    }
}

/// The items of a `list`, which may be written as Python or PostgreSQL would.
fn items(list: &str, separator: char) -> impl Iterator<Item = &str> {
    let inner = [('[', ']'), ('{', '}'), ('(', ')')]
        .into_iter()
        .find_map(|(open, close)| list.strip_prefix(open)?.strip_suffix(close));
    let quotes: &[char] = if inner.is_some() { &['\'', '"'] } else { &[] };
    let mut open = None;
    let separates = move |one: char| {
        if quotes.contains(&one) && open.is_none_or(|own| own == one) {
            open = open.xor(Some(one));
        }
        one == separator && open.is_none()
    };
    inner
        .unwrap_or(list)
        .split(separates)
        .map(move |item| item.trim().trim_matches(quotes))
        .filter(|item| !item.is_empty())
}
