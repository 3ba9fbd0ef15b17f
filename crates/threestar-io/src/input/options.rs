//! How to read the input.

use serde::Deserialize;
use threestar::{Kind, Setting, Tidying};

use super::{DecimalMark, Format, LabelFile};
use crate::Delimiter;

/// A column of a table.
#[derive(Debug, Clone, PartialEq, Eq, Deserialize)]
#[serde(untagged, expecting = "expected a name, or a position from 1")]
pub enum Column {
    /// By its position, from 1.
    Position(usize),
    /// By its name in the header, in any letter case.
    Name(String),
}

impl From<&str> for Column {
    /// A whole number is a position, and anything else a name.
    fn from(text: &str) -> Self {
        text.trim().parse().map_or_else(|_| Self::Name(text.trim().to_owned()), Self::Position)
    }
}

/// Where the edges' weights are.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub enum WeightColumn {
    /// In a column with a name such as `weight`, or in the one after the ends of a table with no header.
    #[default]
    Detect,
    /// Nowhere: every row has weight 1.
    None,
    /// In this column, or in the edges' attribute of this name.
    In(Column),
}

/// How to read a network. What is left unset is taken from the file, or asked for if unclear.
/// More options may come, so leave the rest to `default`.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct ReadOptions {
    /// The file's format.
    pub format: Option<Format>,
    /// The number of lines to pass over at the top of each file.
    pub skip: usize,
    /// What an edge means.
    pub kind: Option<Kind>,
    /// The columns of the two ends, or of the user, the tag and the resource.
    pub columns: Option<Vec<Column>>,
    /// The column of the weights.
    pub weight: WeightColumn,
    /// Whether the first row is a header.
    pub header: Option<bool>,
    /// What separates the cells.
    pub delimiter: Option<Delimiter>,
    /// The weights' decimal mark.
    pub decimal: Option<DecimalMark>,
    /// The text's encoding, by its WHATWG label. UTF-8 by default; a byte-order mark overrides it.
    pub encoding: Option<String>,
    /// What separates several tags in one cell of a folksonomy.
    pub tag_separator: Option<String>,
    /// How a folksonomy is tidied.
    pub tidying: Tidying,
    /// Tables of display names.
    pub labels: Vec<LabelFile>,
}

impl ReadOptions {
    /// The first option that is set and that cannot apply to a file of this format.
    pub(super) fn misfit(&self, format: Format) -> Option<Setting> {
        let has_columns = format.is_delimited() || format == Format::Parquet;
        let has_attributes =
            matches!(format, Format::Gml | Format::GraphMl | Format::Gexf | Format::NetworkX);
        let misfits = [
            (Setting::named("columns"), self.columns.is_some() && !has_columns),
            (
                Setting::new("kind", "folksonomy"),
                self.kind == Some(Kind::Folksonomy) && !has_columns,
            ),
            (
                Setting::new("weight", "COL"),
                matches!(self.weight, WeightColumn::In(_)) && !has_columns && !has_attributes,
            ),
            (Setting::named("header"), self.header.is_some() && !format.is_delimited()),
            (Setting::named("delimiter"), self.delimiter.is_some() && !format.is_delimited()),
            (
                Setting::named("decimal"),
                self.decimal.is_some() && !format.is_delimited() && !has_attributes,
            ),
            (Setting::named("encoding"), self.encoding.is_some() && format == Format::Parquet),
            (Setting::named("skip"), self.skip > 0 && format == Format::Parquet),
        ];
        misfits.into_iter().find(|misfit| misfit.1).map(|misfit| misfit.0)
    }
}
