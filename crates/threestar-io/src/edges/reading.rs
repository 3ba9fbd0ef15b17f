//! The record of how an edge list was read.

use serde::Serialize;

use super::layout::Layout;
use crate::Delimiter;
use crate::table::Table;

/// How an edge list was read. A column is given by its name in the header, or as `column N`.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Reading {
    /// The file, as it was named.
    pub file: String,
    /// What separates the cells.
    pub delimiter: Delimiter,
    /// Whether the first row is a header.
    pub header: bool,
    /// The columns of the two ends.
    pub columns: [String; 2],
    /// The column of the weights.
    pub weight: Option<String>,
    /// The columns that were not used.
    pub ignored_columns: Vec<String>,
    /// The lines skipped as comments, or as repeats of the header.
    pub skipped_lines: usize,
}

impl Reading {
    pub(super) fn new(table: &Table, layout: &Layout, skipped_below: usize) -> Self {
        let name = |column: usize| match &layout.header {
            Some(names) if !names[column].is_empty() => names[column].clone(),
            _ => format!("column {}", column + 1),
        };
        let is_unused =
            |column: &usize| !layout.ends.contains(column) && layout.weight != Some(*column);
        Self {
            file: table.path.display().to_string(),
            delimiter: table.delimiter,
            header: layout.header.is_some(),
            columns: layout.ends.map(name),
            weight: layout.weight.map(name),
            ignored_columns: (0..layout.width).filter(is_unused).map(name).collect(),
            skipped_lines: table.comments + skipped_below,
        }
    }
}
