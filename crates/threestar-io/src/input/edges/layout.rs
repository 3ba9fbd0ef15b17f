//! What the columns of a table of edges mean, in a file or in memory.

use std::collections::BTreeSet;

use threestar::{Kind, Message, NetworkBuilder, Setting, message};

use super::{ends, weight};
use crate::error::quote;
use crate::input::{ReadOptions, Reading, refused_weight};
use crate::table::number::{is_blank, is_number};
use crate::table::{Complaint, Head, names};

#[derive(Debug, Clone)]
pub(in crate::input) struct Layout {
    pub kind: Kind,
    /// The table's head, without its rows.
    pub head: Head,
    pub ends: Vec<usize>,
    pub weight: Option<usize>,
    /// For each end, whether its ids are numbers, among which a word such as `NA` is a blank.
    pub is_numbered: [bool; 3],
    pub tag_separator: Option<String>,
    pub notes: Vec<Message>,
}

impl Layout {
    pub fn new(head: &Head, options: &ReadOptions) -> Result<Self, Complaint> {
        let mut notes = Vec::new();
        let ends = ends::choose(head, options)?;
        let weight = weight::choose(head, &ends, options, &mut notes)?;
        let used: BTreeSet<usize> = ends.iter().copied().chain(weight).collect();
        if used.len() < ends.len() + usize::from(weight.is_some()) {
            return Err("the ends and the weight must be different columns".into());
        }
        if options.columns.is_none() && ends.iter().any(|&end| holds_records(head, end)) {
            return Err("its cells hold whole records, as a Neo4j export of nodes does: export a column of ids for each end".into());
        }
        let [source, target] = [0, 1].map(|end| head.own_name(ends[end]));
        let kind = match options.kind {
            Some(kind) => kind,
            None if ends.len() == 3 => Kind::Folksonomy,
            None if head.names.is_some() && !names::are_one_type(source, target) => {
                return Err(unclear_kind(head, &ends));
            }
            None if says_directed(head) => Kind::Directed,
            None => Kind::Graph,
        };
        let is_numbered = [0, 1, 2].map(|end| {
            // Files that were joined end to end have a header at each seam.
            let rows = head.rows[..head.height()].iter();
            let mut words = rows.filter(|row| {
                let cell = ends.get(end).and_then(|&column| row.get(column));
                cell.is_some_and(|cell| !is_number(cell) && !is_blank(cell))
            });
            ends.get(end).is_some_and(|&column| head.values(column).any(is_number))
                && words.all(|row| names::is_known(row))
        });
        Ok(Self {
            kind,
            head: head.without_rows(),
            ends,
            weight,
            is_numbered,
            tag_separator: options.tag_separator.clone(),
            notes,
        })
    }

    fn used(&self) -> impl Iterator<Item = usize> {
        self.ends.iter().copied().chain(self.weight)
    }

    pub fn reading(&self) -> Reading {
        let name = |column: usize| self.head.name(column);
        let is_unused = |column: &usize| self.used().all(|used| used != *column);
        Reading {
            header: self.head.names.is_some(),
            columns: self.ends.iter().copied().map(name).collect(),
            weight: self.weight.map(name),
            positions: self.used().map(|column| column + 1).collect(),
            ignored_columns: (0..self.head.width).filter(is_unused).map(name).collect(),
            notes: self.notes.clone(),
            ..Reading::default()
        }
    }

    /// This layout for a later file of the same table, whose header may have its columns in another order.
    pub fn for_names(&self, head: &Head) -> Result<Self, Complaint> {
        let own = Vec::from_iter(self.used().map(|column| self.head.name(column)));
        let same_places = (head.names == self.head.names).then(|| self.used().collect());
        let Some(mut ends) = same_places.or_else(|| names::positions(head.header(), &own)) else {
            let names = Vec::from_iter((0..head.width.min(12)).map(|column| head.name(column)));
            let cause = format!(
                "its columns ({}) are not those of the first file ({})",
                names.join(", "),
                own.join(", ")
            );
            return Err(cause.into());
        };
        let weight = self.weight.and_then(|_| ends.pop());
        Ok(Self { head: head.without_rows(), ends, weight, ..self.clone() })
    }

    /// Whether `id` stands for no node at this end.
    #[inline]
    pub fn is_blank(&self, end: usize, id: &str) -> bool {
        id.is_empty() || (self.is_numbered[end] && is_blank(id))
    }

    /// Adds the edge between `ids`, of which the third is for a triple only. A row with a blank id is only counted.
    #[inline]
    pub fn add(
        &self,
        builder: &mut NetworkBuilder,
        ids: [&str; 3],
        weight: impl FnOnce() -> Result<f64, Complaint>,
    ) -> Result<(), Complaint> {
        if (0..self.ends.len()).any(|end| self.is_blank(end, ids[end])) {
            builder.skip_blank();
            return Ok(());
        }
        let weight = weight()?;
        let added = match (self.ends.len(), &self.tag_separator, ids) {
            (3, None, [user, tag, resource]) => builder.add_triple(user, tag, resource, weight),
            (3, Some(separator), [user, tags, resource]) => {
                let mut tags =
                    tags.split(separator).map(str::trim).filter(|tag| !tag.is_empty()).peekable();
                if tags.peek().is_none() {
                    builder.skip_blank();
                }
                tags.try_for_each(|tag| builder.add_triple(user, tag, resource, weight))
            }
            (.., [source, target, _]) => builder.add_edge(source, target, weight),
        };
        added.map_err(|error| refused_weight(error, weight))
    }
}

/// Gephi's tables have a column that says `Directed` or `Undirected`.
fn says_directed(head: &Head) -> bool {
    names::position(head.header(), "type").is_some_and(|column| {
        let count =
            head.values(column).filter(|cell| cell.eq_ignore_ascii_case("directed")).count();
        count > 0 && count == head.height()
    })
}

fn holds_records(head: &Head, column: usize) -> bool {
    let is_record = |cell: &str| {
        cell.starts_with(['{', '(', '[']) && cell.contains(':') && cell.ends_with(['}', ')', ']'])
    };
    head.names.is_some() && head.is_all(column, is_record)
}

fn unclear_kind(head: &Head, ends: &[usize]) -> Complaint {
    let [source, target] = [0, 1].map(|end| quote(head.own_name(ends[end])));
    message![
        format!("the header does not say whether {source} and {target} are the same nodes: pass "),
        Setting::new("kind", "bipartite"),
        " ",
        ends::columns(ends.iter().copied()),
        " if they are two types, ",
        Setting::new("kind", "hypergraph"),
        " if the first are groups of the second, or ",
        Setting::new("kind", "graph"),
        " or ",
        Setting::new("kind", "directed"),
        " if they are one; for triples, pass ",
        Setting::new("columns", "USER,TAG,RESOURCE")
    ]
}
