//! Tables that say something about a network's nodes: where they have the ids, and of which type those are.

use std::path::{Path, PathBuf};

use threestar::{Ids, Kind, Observer, Roster, Setting, message};

use super::ReadOptions;
use crate::Result;
use crate::error::quote;
use crate::source::Source;
use crate::table::number::{is_number, unpadded};
use crate::table::top::MOST_TITLE_ROWS;
use crate::table::{Complaint, Head, Table, names};

/// A file about the nodes of a network.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct NodeFile {
    /// The type of node that it is about. It may be left out if there is only one, or if the file shows it.
    pub node_type: Option<String>,
    /// The file.
    pub path: PathBuf,
    /// Its encoding, as in [`ReadOptions`].
    pub encoding: Option<String>,
}

/// The nodes that a table may be about.
#[derive(Debug)]
pub struct Nodes<'a> {
    pub(super) kind: Kind,
    roster: Roster<'a>,
    /// The names that the columns of the edges' ends had.
    columns: &'a [String],
}

/// Where a table has its nodes.
#[derive(Debug, Clone, Copy)]
pub(super) struct NodeColumns {
    pub id: usize,
    side: Side,
    /// Whether a data frame wrote the ids' whole numbers as `7.0`.
    is_padded: bool,
}

#[derive(Debug, Clone, Copy)]
enum Side {
    Fixed(usize),
    InColumn(usize),
}

impl<'a> Nodes<'a> {
    /// Those with these `ids`, which were read from `columns` of these names.
    pub fn new(kind: Kind, ids: &'a [Ids], columns: &'a [String]) -> Self {
        Self { kind, roster: Roster::new(kind, ids), columns }
    }

    pub(super) fn find(&self, side: usize, id: &str) -> Option<usize> {
        self.roster.find(side, id)
    }

    fn has_on(&self, side: usize, id: &str) -> bool {
        [Some(id), unpadded(id)].into_iter().flatten().any(|id| self.find(side, id).is_some())
    }

    fn has(&self, id: &str) -> bool {
        (0..self.kind.types().len()).any(|side| self.has_on(side, id))
    }

    fn side(&self, name: &str) -> Option<usize> {
        self.kind.types().iter().position(|&own| own == name)
    }

    /// Opens the table at `path`, and passes over its header if it has one.
    pub(super) fn open<'t>(
        &self,
        path: &Path,
        options: &ReadOptions,
        observer: &'t dyn Observer,
    ) -> Result<(Table<'t>, Head)> {
        let is_header = |cells: &[String]| {
            cells.len() > 1 && names::node_column(cells, &[]).is_some() && !self.has(&cells[0])
        };
        let mut table = Table::open(Source::open(path)?, options, &is_header, observer)?;
        table.first_row()?;
        // A title has one cell.
        let top = table
            .sample
            .iter()
            .take(MOST_TITLE_ROWS)
            .position(|row| row.cells.len() > 1)
            .unwrap_or(0);
        let first = &table.sample[top].cells;
        let is_word = |(column, cell): (usize, &String)| {
            !is_number(cell)
                && table.sample[top + 1..].iter().all(|row| row.cells.get(column) != Some(cell))
        };
        let header = match self.has(&first[0]) {
            true => Some(false),
            false => (first.len() > 1 && first.iter().enumerate().all(is_word)).then_some(true),
        };
        let head = table.take_head(options.header.or(header), &is_header)?;
        Ok((table, head))
    }

    /// Where `head` has its nodes, apart from the columns that are `taken`. `option` is the one that named the table.
    pub(super) fn columns(
        &self,
        head: &Head,
        taken: &[usize],
        node_type: Option<&str>,
        option: &str,
    ) -> std::result::Result<NodeColumns, Complaint> {
        let types = names::position(head.header(), "type")
            .filter(|&column| head.is_all(column, |name| self.side(name).is_some()));
        let mut filled = head.filled();
        filled.retain(|column| !taken.contains(column) && Some(*column) != types);
        let part = |column: usize, has: &dyn Fn(&str) -> bool| {
            let distinct = head.distinct(column);
            distinct.iter().filter(|id| has(id)).count() as f64 / distinct.len().max(1) as f64
        };
        let named_side = |column: usize| {
            let name = head.own_name(column);
            let end = self.columns.iter().position(|own| own == name);
            self.side(name).or(end.and_then(|end| self.kind.schema().ends.get(end).copied()))
        };
        let rank = |&(place, &column): &(usize, &usize)| {
            let name = head.own_name(column);
            let is_unique = 10 * head.distinct(column).len() > 9 * head.height();
            let is_id =
                names::is_node(name) || (named_side(column).is_some() && (is_unique || place == 0));
            // Ages or sizes are the ids of some numbered nodes by accident.
            let is_measure = !is_id && !is_unique && place > 0 && head.is_all(column, is_number);
            let part = if is_measure { 0.0 } else { part(column, &|id| self.has(id)) };
            let is_thing = is_unique && names::is_thing(name);
            (
                !(is_id && part > 0.0),
                !names::is_node(name) && part < 0.5,
                !is_id,
                !is_thing,
                part == 0.0,
            )
        };
        // Among thousands of columns of words, the ids are near the start or have their name.
        let is_likely = |own: &(usize, &usize)| own.0 < 10 || names::is_node(head.own_name(*own.1));
        let candidates = filled.iter().enumerate().filter(is_likely);
        let id = *candidates.min_by_key(rank).ok_or("the table has no column of ids")?.1;

        let on = |side: usize| part(id, &|own| self.has_on(side, own));
        let parts = Vec::from_iter((0..self.kind.types().len()).map(on));
        let most = parts.iter().copied().fold(0.0, f64::max);
        let likely = Vec::from_iter((0..parts.len()).filter(|&side| parts[side] >= 0.9 * most));
        let list = self.kind.types().join(", ");
        let side = match (node_type, types, named_side(id), &likely[..]) {
            (Some(name), ..) => Side::Fixed(self.side(name).ok_or_else(|| {
                format!("there is no type {}: the types are {list}", quote(name))
            })?),
            (_, Some(column), ..) => Side::InColumn(column),
            (_, _, Some(side), _) | (.., &[side]) => Side::Fixed(side),
            _ if self.kind.schema().has_groups || most == 0.0 => Side::Fixed(parts.len() - 1),
            _ => {
                return Err(message![
                    "its ids could be of several types: say which with ",
                    Setting::new(option, "TYPE=FILE"),
                    format!(" or in a column called type; the types are {list}")
                ]);
            }
        };
        let is_padded = head.is_all(id, |own| unpadded(own).is_some())
            && !head
                .values(id)
                .any(|own| (0..parts.len()).any(|side| self.find(side, own).is_some()));
        Ok(NodeColumns { id, side, is_padded })
    }
}

impl NodeColumns {
    pub fn contains(&self, column: usize) -> bool {
        column == self.id || matches!(self.side, Side::InColumn(own) if own == column)
    }

    /// The side and the id in a row, whose text in each column `cell` gives.
    #[inline]
    pub fn of<'c>(
        &self,
        kind: Kind,
        cell: impl Fn(usize) -> &'c str,
    ) -> std::result::Result<(usize, &'c str), Complaint> {
        let id = cell(self.id);
        let id = unpadded(id).filter(|_| self.is_padded).unwrap_or(id);
        match self.side {
            Side::Fixed(side) => Ok((side, id)),
            Side::InColumn(column) => {
                let side = kind.types().iter().position(|&own| own == cell(column));
                Ok((side.ok_or_else(|| format!("there is no type {}", quote(cell(column))))?, id))
            }
        }
    }
}

/// Refuses a row with more `cells` than `head` has columns.
#[inline]
pub(super) fn require_width(cells: usize, head: &Head) -> std::result::Result<(), Complaint> {
    match cells <= head.width {
        true => Ok(()),
        false => Err(format!(
            "too many fields: the row has {cells} and the first has {}; put quotes around a text that holds the delimiter",
            head.width
        )
        .into()),
    }
}
