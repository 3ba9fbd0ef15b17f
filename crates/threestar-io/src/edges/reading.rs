//! The record of how an edge list was read.

use serde::Serialize;

use threestar::{Kind, Tidying};

use super::ReadOptions;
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
    /// The columns of the ends.
    pub columns: Vec<String>,
    /// The column of the weights.
    pub weight: Option<String>,
    /// The columns that were not used.
    pub ignored_columns: Vec<String>,
    /// The lines skipped as comments, or as repeats of the header.
    pub skipped_lines: usize,
    /// How a folksonomy was tidied.
    pub tidying: Option<Tidying>,
    /// What its tag cells were split on.
    pub tag_separator: Option<String>,
}

impl Reading {
    pub(super) fn new(
        table: &Table,
        layout: &Layout,
        options: &ReadOptions,
        skipped_below: usize,
    ) -> Self {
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
            columns: layout.ends.iter().copied().map(name).collect(),
            weight: layout.weight.map(name),
            ignored_columns: (0..layout.width).filter(is_unused).map(name).collect(),
            skipped_lines: table.comments + skipped_below,
            tidying: (layout.kind == Kind::Folksonomy).then_some(options.tidying),
            tag_separator: options.tag_separator.clone(),
        }
    }
}
