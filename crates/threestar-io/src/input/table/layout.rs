//! Which columns of a table hold the edges, and what kind of edges they are.

use std::collections::BTreeSet;

use threestar::{Kind, NetworkBuilder};
use threestar::{Setting, message};

use super::header;
use crate::error::quote;
use crate::input::{Column, ReadOptions, Reading, WeightColumn, refused_weight};
use crate::table::Complaint;

#[derive(Debug, Clone)]
pub(in crate::input) struct Layout {
    pub kind: Kind,
    pub header: Option<Vec<String>>,
    pub ends: Vec<usize>,
    pub weight: Option<usize>,
    /// The most cells that a row may have.
    pub width: usize,
    pub tag_separator: Option<String>,
}

/// The columns of a table.
pub(in crate::input) struct Columns<'a> {
    /// Their names, if there is a header.
    pub names: Option<&'a [String]>,
    pub width: usize,
    /// Those that hold data: not empty ones, nor a data frame's index.
    pub filled: Vec<usize>,
}

impl Columns<'_> {
    /// The columns of the ends: those asked for, those named like ends, or else the first.
    pub fn ends(&self, options: &ReadOptions) -> Result<Vec<usize>, Complaint> {
        let count = options.columns.as_ref().map(Vec::len).or(options.kind.map(Kind::ends));
        let names = self.names.unwrap_or_default();
        let named =
            [header::named_triple(names).map(Vec::from), header::named_ends(names).map(Vec::from)]
                .into_iter()
                .flatten()
                .find(|ends| count.is_none_or(|count| count == ends.len()));
        let count = count.or(named.as_ref().map(Vec::len)).unwrap_or(2);
        if options.kind.map_or(!(2..=3).contains(&count), |kind| kind.ends() != count) {
            return Err(
                "give two columns for a graph, or three (user, tag, resource) for a folksonomy"
                    .into(),
            );
        }
        let too_few = || {
            format!("too few fields: the row has {}, and an edge needs {count}", self.filled.len())
                .into()
        };
        match (&options.columns, named) {
            (Some(columns), _) => columns.iter().map(|column| self.position(column)).collect(),
            (None, Some(named)) => Ok(named),
            (None, None) => self.filled.get(..count).map(Vec::from).ok_or_else(too_few),
        }
    }

    fn position(&self, column: &Column) -> Result<usize, Complaint> {
        match (column, self.names) {
            (Column::Position(position), _) if (1..=self.width).contains(position) => {
                Ok(position - 1)
            }
            (Column::Position(position), _) => {
                Err(format!("there is no column {position}: they go from 1 to {}", self.width)
                    .into())
            }
            (Column::Name(name), None) => {
                Err(format!("with no header, name the column {} by its position", quote(name))
                    .into())
            }
            (Column::Name(name), Some(names)) => header::position(names, name).ok_or_else(|| {
                let names: Vec<String> = names.iter().take(12).map(|cell| quote(cell)).collect();
                format!("there is no column {}: the header has {}", quote(name), names.join(", "))
                    .into()
            }),
        }
    }
}

impl Layout {
    pub fn new(columns: &Columns, options: &ReadOptions) -> Result<Self, Complaint> {
        let ends = columns.ends(options)?;
        let weight = match (&options.weight, columns.names) {
            (WeightColumn::None, _) => None,
            (WeightColumn::In(column), _) => Some(columns.position(column)?),
            (WeightColumn::Detect, Some(names)) => header::weight_column(names, &ends),
            (WeightColumn::Detect, None) => columns
                .filled
                .get(ends.len())
                .copied()
                .filter(|next| ends.iter().all(|end| end < next)),
        };
        let used: BTreeSet<usize> = ends.iter().copied().chain(weight).collect();
        if used.len() < ends.len() + usize::from(weight.is_some()) {
            return Err("the ends and the weight must be different columns".into());
        }
        let kind = match (options.kind, columns.names) {
            (Some(kind), _) => kind,
            _ if ends.len() == 3 => Kind::Folksonomy,
            (_, Some(names)) if !header::names_one_type(&names[ends[0]], &names[ends[1]]) => {
                return Err(unclear_kind(names, &ends));
            }
            _ => Kind::Graph,
        };
        let header = columns.names.map(Vec::from);
        let tag_separator = options.tag_separator.clone();
        Ok(Self { kind, header, ends, weight, width: columns.width, tag_separator })
    }

    pub fn name(&self, column: usize) -> String {
        match self.header.as_ref().and_then(|names| names.get(column)) {
            Some(name) if !name.is_empty() => name.clone(),
            _ => format!("column {}", column + 1),
        }
    }

    pub fn reading(&self) -> Reading {
        let name = |column: usize| self.name(column);
        let is_unused =
            |column: &usize| !self.ends.contains(column) && self.weight != Some(*column);
        Reading {
            header: self.header.is_some(),
            columns: self.ends.iter().copied().map(name).collect(),
            weight: self.weight.map(name),
            ignored_columns: (0..self.width).filter(is_unused).map(name).collect(),
            ..Reading::default()
        }
    }

    /// Refuses a later file of the same table whose header means something else.
    pub fn require_like(&self, first: &Self) -> Result<(), Complaint> {
        let used = |layout: &Self| {
            Vec::from_iter(
                layout.ends.iter().chain(&layout.weight).map(|&column| layout.name(column)),
            )
            .join(", ")
        };
        if (self.kind, self.weight.is_some()) == (first.kind, first.weight.is_some())
            && (first.header.is_none() || used(self).to_lowercase() == used(first).to_lowercase())
        {
            return Ok(());
        }
        Err(format!(
            "its columns ({}) are not those of the first file ({})",
            used(self),
            used(first)
        )
        .into())
    }

    /// Adds the edge between `ids`, of which the third is for a triple only.
    #[inline]
    pub fn add(
        &self,
        builder: &mut NetworkBuilder,
        ids: [&str; 3],
        weight: f64,
    ) -> Result<(), Complaint> {
        if let Some(end) = ids[..self.ends.len()].iter().position(|id| id.is_empty()) {
            return Err(format!("an id is empty, in {}", self.name(self.ends[end])).into());
        }
        let added = match (self.kind, &self.tag_separator, ids) {
            (Kind::Folksonomy, None, [user, tag, resource]) => {
                builder.add_triple(user, tag, resource, weight)
            }
            (Kind::Folksonomy, Some(separator), [user, tags, resource]) => {
                let mut tags =
                    tags.split(separator).map(str::trim).filter(|tag| !tag.is_empty()).peekable();
                tags.peek().ok_or("the cell holds only separators, and no tag")?;
                tags.try_for_each(|tag| builder.add_triple(user, tag, resource, weight))
            }
            (.., [source, target, _]) => builder.add_edge(source, target, weight),
        };
        added.map_err(refused_weight)
    }
}

fn unclear_kind(names: &[String], ends: &[usize]) -> Complaint {
    let source = quote(&names[ends[0]]);
    let target = quote(&names[ends[1]]);
    let columns = format!("{},{}", ends[0] + 1, ends[1] + 1);
    message![
        format!("the header does not say whether {source} and {target} are the same nodes: pass "),
        Setting::new("kind", "bipartite"),
        " ",
        Setting::new("columns", columns),
        " if they are two types, or ",
        Setting::new("kind", "graph"),
        " or ",
        Setting::new("kind", "directed"),
        " if they are one; for triples, pass ",
        Setting::new("columns", "USER,TAG,RESOURCE")
    ]
}
