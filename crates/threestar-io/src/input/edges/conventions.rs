//! What SNAP, KONECT, MovieLens and FROSTT files declare about their tables.

use std::sync::Arc;

use threestar::{Kind, NetworkBuilder, Setting, message};

use super::plan::Plan;
use crate::input::numbered::add_numbered_nodes;
use crate::table::number::is_number;
use crate::table::{Complaint, Table};
use crate::{Column, DecimalMark, Delimiter, Format, ReadOptions, WeightColumn};

/// A KONECT row has two ends, and perhaps a weight and a time.
const KONECT_WIDTH: usize = 4;

/// What a file says of itself.
pub(super) struct Conventions {
    /// The user's options, with the file's in the gaps.
    pub options: ReadOptions,
    pub notes: Vec<threestar::Message>,
    rows: Option<usize>,
    /// The number of nodes of each type, which are numbered from 1.
    nodes: Vec<usize>,
    format: Format,
    /// Whether a weight of -1 removes an edge.
    has_removals: bool,
    /// Whether any row may have a weight, even if the first has none.
    is_weighted: bool,
}

pub(in crate::input) fn delimiter(format: Format) -> Option<Delimiter> {
    match format {
        Format::Konect | Format::Tns => Some(Delimiter::Whitespace),
        Format::MovieLens => Some(Delimiter::Colons),
        _ => None,
    }
}

impl Conventions {
    pub fn of(table: &Table, format: Format, options: &ReadOptions) -> Result<Self, Complaint> {
        let mut own = Self {
            options: options.clone(),
            notes: Vec::new(),
            rows: None,
            nodes: Vec::new(),
            format,
            has_removals: false,
            is_weighted: false,
        };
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
                own.is_weighted = options.weight == WeightColumn::Detect;
                own.has_removals = !words(0).nth(1).is_some_and(|weights| {
                    weights.ends_with("signed") || ["weighted", "multiweighted"].contains(&weights)
                });
                let sizes: Option<Vec<usize>> = words(1).map(|word| word.parse().ok()).collect();
                if let Some(&[rows, left, right]) = sizes.as_deref() {
                    own.rows = Some(rows);
                    own.nodes = match (
                        kind,
                        own.options.kind.is_some_and(|kind| kind.types().len() == 2),
                    ) {
                        _ if options.columns.is_some() => Vec::new(),
                        (Kind::Bipartite, true) => vec![left, right],
                        (Kind::Graph | Kind::Directed, false) => vec![left.max(right)],
                        _ => Vec::new(),
                    };
                }
            }
            Format::MovieLens
                if table
                    .sample
                    .iter()
                    .filter_map(|row| row.cells.get(2))
                    .all(|cell| is_number(cell))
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

    /// Lets KONECT's rows differ in length, and remove edges.
    pub fn adapt(&self, plan: &mut Plan) {
        if self.format == Format::Konect && plan.layout.ends.len() == 2 {
            plan.width = plan.width.max(KONECT_WIDTH);
            plan.is_weight_optional = true;
            plan.layout.weight = plan.layout.weight.or(self.is_weighted.then_some(2));
            plan.removals = self.has_removals.then(Arc::default);
        }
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
