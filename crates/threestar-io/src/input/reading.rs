//! The record of how the input was read.

use serde::Serialize;
use threestar::{Negative, Tidying};

use super::Format;
use crate::Delimiter;

/// How the input was read. A column is given by its name in the header, or as `column N`.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Reading {
    /// The file, as it was named; the first, if there are several.
    pub file: String,
    /// The number of files.
    pub files: usize,
    /// The format.
    pub format: Format,
    /// A workbook's sheet.
    pub sheet: Option<String>,
    /// What separates the cells of a table.
    pub delimiter: Option<Delimiter>,
    /// Whether a table has a header.
    pub header: bool,
    /// The columns of the ends.
    pub columns: Vec<String>,
    /// The column or attribute of the weights.
    pub weight: Option<String>,
    /// The places of the ends' columns, and then of the weights', from 1.
    pub positions: Vec<usize>,
    /// What was made of negative weights.
    pub negative: Option<Negative>,
    /// Whether the weights have decimal commas.
    pub decimal_comma: bool,
    /// The columns, or the edges' attributes, that were not used.
    pub ignored_columns: Vec<String>,
    /// The lines skipped as a title above the table.
    pub title_lines: usize,
    /// The lines skipped as comments, totals or repeats of the header.
    pub skipped_lines: usize,
    /// How a folksonomy was tidied.
    pub tidying: Option<Tidying>,
    /// What its tag cells were split on.
    pub tag_separator: Option<String>,
    /// The tables of attributes, or the lists of the input's own that are used.
    pub attributes: Vec<String>,
    /// The nodes that only those tables have.
    pub attribute_only_nodes: usize,
    /// The table of seeds.
    pub seeds: Option<String>,
    /// What else the user should know, as sentences.
    pub notes: Vec<threestar::Message>,
}
