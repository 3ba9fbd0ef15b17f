//! How to read the input.

use std::path::Path;

use threestar::{Kind, Negative, Setting, Tidying, message};

use super::{Fitted, Format, IN_MEMORY, NodeFile};
use crate::{Column, DecimalMark, Delimiter, Error, Result};

/// Where the edges' weights are.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub enum WeightColumn {
    /// In a column with a name such as `weight`, or else in the one other column of numbers.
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
    /// What to make of a negative weight, which is otherwise refused.
    pub negative: Option<Negative>,
    /// A workbook's sheet, by name or by position from 1.
    pub sheet: Option<String>,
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
    /// Tables of display names: with a column of ids, and their names in one called `name`, `title` or `label`, or else
    /// in the next. For nodes that are numbered from 1, one may instead have just a name on each line.
    pub labels: Vec<NodeFile>,
    /// Tables of attributes. One that is no file lists, with commas, the attributes to use among those that the input has.
    pub attributes: Vec<NodeFile>,
    /// A table of nodes, and the communities that they are known to be in.
    pub seeds: Option<NodeFile>,
    /// How the edges of the model that these are for were read. [`following`](Self::following) sets it.
    pub fitted: Option<Fitted>,
}

impl ReadOptions {
    /// The files that they name.
    pub fn files(&self) -> impl Iterator<Item = &Path> {
        self.labels
            .iter()
            .chain(&self.attributes)
            .chain(&self.seeds)
            .map(|file| file.path.as_path())
    }

    /// Refuses an option that is set and that cannot apply to this format.
    pub(super) fn require_fit(&self, format: Format, path: &Path) -> Result<()> {
        let has_columns = format.has_columns();
        let has_cells = format.is_table() && format != Format::Parquet;
        let has_attributes = format.has_attributes();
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
            (
                Setting::named("kind"),
                self.kind.is_some_and(|kind| kind != Kind::Hypergraph) && format == Format::Groups,
            ),
            (Setting::named("header"), self.header.is_some() && !has_cells),
            (Setting::named("delimiter"), self.delimiter.is_some() && !has_cells),
            (Setting::named("decimal"), self.decimal.is_some() && !has_cells && !has_attributes),
            (Setting::named("skip"), self.skip > 0 && format == Format::Parquet),
        ];
        misfits.into_iter().find(|misfit| misfit.1).map_or(Ok(()), |(option, _)| {
            Err(Error::input(path, message![option, format!(" does not apply to a {format} file")]))
        })
    }

    /// Refuses an option that is set and that cannot apply to data in memory.
    pub(crate) fn require_none_for_files(&self) -> Result<()> {
        let options = [
            ("format", self.format.is_some_and(|format| format != Format::Matrix)),
            ("header", self.header.is_some()),
            ("delimiter", self.delimiter.is_some()),
            ("decimal", self.decimal.is_some()),
            ("encoding", self.encoding.is_some()),
            ("sheet", self.sheet.is_some()),
            ("skip", self.skip > 0),
        ];
        options.into_iter().find(|option| option.1).map_or(Ok(()), |(name, _)| {
            Err(Error::input(
                Path::new(IN_MEMORY),
                message![Setting::named(name), " applies only to a file"],
            ))
        })
    }
}
