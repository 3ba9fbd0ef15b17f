//! What SNAP, KONECT, MovieLens and FROSTT files declare about their tables.

use threestar::{Kind, NetworkBuilder};
use threestar::{Setting, message};

use super::top::cells;
use crate::Delimiter;
use crate::input::number::is_number;
use crate::input::numbered::add_numbered_nodes;
use crate::input::{Column, DecimalMark, Format, ReadOptions, WeightColumn};
use crate::table::{Complaint, Table};

/// What a file says of itself.
pub(super) struct Conventions {
    /// The user's options, with the file's in the gaps.
    pub options: ReadOptions,
    pub notes: Vec<threestar::Message>,
    rows: Option<usize>,
    /// The number of nodes of each type, which are numbered from 1.
    nodes: Vec<usize>,
}

pub(super) fn delimiter(format: Format) -> Option<Delimiter> {
    match format {
        Format::Konect | Format::Tns => Some(Delimiter::Whitespace),
        Format::MovieLens => Some(Delimiter::Colons),
        _ => None,
    }
}

impl Conventions {
    pub fn of(table: &Table, format: Format, options: &ReadOptions) -> Result<Self, Complaint> {
        let mut own =
            Self { options: options.clone(), notes: Vec::new(), rows: None, nodes: Vec::new() };
        let words = |comment: usize| {
            table
                .comments
                .get(comment)
                .map_or("", |line| line.trim_start_matches('%'))
                .split_whitespace()
        };
        let width = table.sample.first().map_or(0, |row| row.cells.len());
        match format {
            Format::Snap => {
                let is_directed = table.comments.iter().any(|line| line.starts_with("# Directed"));
                if is_directed && options.kind.is_none() {
                    own.options.kind = Some(Kind::Directed);
                    own.notes.push(message![
                        "Its comment stands for ",
                        Setting::new("kind", "directed"),
                        "; ",
                        Setting::new("kind", "graph"),
                        " ignores direction."
                    ]);
                }
                let edges = table.comments.iter().find_map(|line| line.split_once("Edges:"));
                own.rows = edges.and_then(|edges| edges.1.split_whitespace().next()?.parse().ok());
            }
            Format::Konect => {
                let kind = match words(0).next() {
                    Some("sym") => Kind::Graph,
                    Some("asym") => Kind::Directed,
                    Some("bip") => Kind::Bipartite,
                    _ => return Err("a KONECT file starts with % sym, % asym or % bip".into()),
                };
                own.assume(kind, &[1, 2], (width > 2).then_some(3));
                let sizes: Option<Vec<usize>> = words(1).map(|word| word.parse().ok()).collect();
                if let Some(&[rows, left, right]) = sizes.as_deref() {
                    own.rows = Some(rows);
                    own.nodes = match (kind, own.options.kind == Some(Kind::Bipartite)) {
                        _ if options.columns.is_some() => Vec::new(),
                        (Kind::Bipartite, true) => vec![left, right],
                        (Kind::Graph | Kind::Directed, false) => vec![left.max(right)],
                        _ => Vec::new(),
                    };
                }
            }
            Format::MovieLens
                if cells(&table.sample, 2).all(is_number)
                    && options.kind != Some(Kind::Folksonomy) =>
            {
                own.assume(Kind::Bipartite, &[1, 2], Some(3));
            }
            Format::MovieLens => own.assume(Kind::Folksonomy, &[1, 3, 2], None),
            Format::Tns => match width {
                3 => own.assume(Kind::Bipartite, &[1, 2], Some(3)),
                5.. if options.columns.is_none() => {
                    return Err(message![
                        format!(
                            "the tensor has {} modes: pick two, or a user, a tag and a resource, with ",
                            width - 1
                        ),
                        Setting::named("columns")
                    ]);
                }
                _ => own.assume(Kind::Folksonomy, &[1, 2, 3], Some(width.max(4))),
            },
            _ => {}
        }
        Ok(own)
    }

    /// Fills in what the user has not said, for a format that has no header.
    fn assume(&mut self, kind: Kind, columns: &[usize], weight: Option<usize>) {
        let options = &mut self.options;
        options.header = options.header.or(Some(false));
        options.decimal = options.decimal.or(Some(DecimalMark::Point));
        let ends = options
            .columns
            .as_ref()
            .map(Vec::len)
            .or(options.kind.map(Kind::ends))
            .unwrap_or(kind.ends());
        // Any two of a triple's columns are of different types.
        let fitting = if ends == kind.ends() {
            kind
        } else if ends == 2 {
            Kind::Bipartite
        } else {
            Kind::Folksonomy
        };
        options.kind = options.kind.or(Some(fitting));
        if options.columns.is_none() && ends == columns.len() {
            options.columns = Some(columns.iter().copied().map(Column::Position).collect());
        }
        if options.weight == WeightColumn::Detect {
            options.weight = weight
                .map_or(WeightColumn::None, |column| WeightColumn::In(Column::Position(column)));
        }
    }

    /// Adds the declared nodes that no row names, and compares the number of `rows` with the one declared.
    pub fn finish(&mut self, builder: &mut NetworkBuilder, rows: usize) -> Result<(), Complaint> {
        if let Some(declared) = self.rows.filter(|&declared| declared != rows) {
            self.notes.push(
                format!("Its comment declares {declared} edges, but there are {rows} rows.").into(),
            );
        }
        add_numbered_nodes(builder, &self.nodes, rows)
    }
}
