//! Reading a delimited table of edges or triples.

mod header;
mod labels;
mod layout;
mod reading;

use std::ops::{ControlFlow, Range};
use std::path::Path;

use rayon::prelude::*;
use threestar::{Kind, Network, NetworkBuilder, Observer, Stage, Tidying};

pub use labels::LabelFile;
use layout::Layout;
pub use reading::Reading;

use crate::error::quote;
use crate::table::{Row, Table};
use crate::{Delimiter, Error, Result, text};

/// A column of a table.
#[derive(Debug, Clone, PartialEq, Eq)]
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
    /// In this column.
    In(Column),
}

/// How to read an edge list. What is left unset is taken from the file, or asked for if unclear.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct ReadOptions {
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
    /// The text's encoding, by its WHATWG label. UTF-8 by default; a byte-order mark overrides it.
    pub encoding: Option<String>,
    /// What separates several tags in one cell of a folksonomy.
    pub tag_separator: Option<String>,
    /// How a folksonomy is tidied.
    pub tidying: Tidying,
    /// Tables of display names.
    pub labels: Vec<LabelFile>,
}

/// A network, and how it was read.
#[derive(Debug, Clone)]
pub struct EdgeList {
    /// The network.
    pub network: Network,
    /// How it was read.
    pub reading: Reading,
}

/// Reads the edge list at `path`, which may be gzipped.
pub fn read_edges(path: &Path, options: &ReadOptions, observer: &dyn Observer) -> Result<EdgeList> {
    observer.stage(Stage::Read);
    parse_edges(path, text::read_bytes(path)?, options, observer)
}

/// Reads an edge list from memory. `path` names it in messages.
pub fn parse_edges(
    path: &Path,
    bytes: Vec<u8>,
    options: &ReadOptions,
    observer: &dyn Observer,
) -> Result<EdgeList> {
    const LEAST_PIECE: usize = 1 << 16;
    let (parts, reading) = {
        let text = text::decode(path, &bytes, options.encoding.as_deref(), "")?;
        let table = Table::new(path, &text, options.delimiter);
        let layout = Layout::find(&table, options)?;
        if layout.kind != Kind::Folksonomy
            && (options.tag_separator.is_some() || options.tidying != Tidying::default())
        {
            return Err(Error::input(
                path,
                "the options for tags and for rare nodes apply only to a folksonomy, and this is a graph",
            ));
        }
        // Each piece keeps its own copy of the ids that it meets, so many pieces would not pay.
        let count = (layout.rows.len() / LEAST_PIECE).clamp(1, rayon::current_num_threads().min(8));
        let pieces = table.pieces(layout.rows.clone(), count).into_par_iter();
        // Collecting every outcome first makes the error that is reported the earliest in the file.
        let outcomes: Vec<_> =
            pieces.map(|bytes| read_piece(&table, &layout, options, bytes, observer)).collect();
        let (parts, skipped): (Vec<_>, Vec<usize>) = outcomes.into_iter().collect::<Result<_>>()?;
        (parts, Reading::new(&table, &layout, options, skipped.iter().sum()))
    };
    drop(bytes);
    let mut network =
        NetworkBuilder::build_together(parts).map_err(|error| Error::in_file(path, error))?;
    options.labels.iter().try_for_each(|file| labels::read_labels(file, &mut network))?;
    Ok(EdgeList { network, reading })
}

/// The edges in `bytes`, and the number of comments and repeated headers among them.
fn read_piece(
    table: &Table,
    layout: &Layout,
    options: &ReadOptions,
    bytes: Range<usize>,
    observer: &dyn Observer,
) -> Result<(NetworkBuilder, usize)> {
    let mut builder = match layout.kind {
        Kind::Folksonomy => NetworkBuilder::folksonomy(options.tidying),
        kind => NetworkBuilder::new(kind),
    };
    let (mut skipped, mut rows) = (0, 0usize);
    table.scan(bytes, |row| {
        rows += 1;
        if rows.is_multiple_of(4096) {
            observer.proceed()?;
        }
        // Between other delimiters "# 1" may be an id, so there a comment must also fail as an edge.
        let could_be_edge =
            table.delimiter != Delimiter::Whitespace && row.cells.len() >= layout.needed;
        if (!could_be_edge && table.is_comment(row))
            || layout.header.as_ref().is_some_and(|header| *header == row.cells)
        {
            skipped += 1;
        } else {
            add_row(&mut builder, table, layout, options.tag_separator.as_deref(), row)
                .map_err(|cause| table.error(&row.bytes, cause))?;
        }
        Ok(ControlFlow::Continue(()))
    })?;
    Ok((builder, skipped))
}

#[inline]
fn add_row(
    builder: &mut NetworkBuilder,
    table: &Table,
    layout: &Layout,
    tag_separator: Option<&str>,
    row: &Row,
) -> std::result::Result<(), String> {
    let cells = &row.cells;
    if cells.len() < layout.needed {
        return Err(format!(
            "too few fields: the row has {}, and an edge needs {}",
            cells.len(),
            layout.needed
        ));
    }
    if cells.len() > layout.width {
        let (found, width) = (cells.len(), layout.width);
        return Err(format!(
            "too many fields: the row has {found} and the first has {width}; put quotes around an id that holds the delimiter"
        ));
    }
    for id in layout.ends.iter().map(|&column| cells[column]) {
        if id.is_empty() {
            return Err("an id is empty".to_owned());
        }
        if id.bytes().any(|byte| byte == b'\n' || byte == b'\r')
            && id.contains(table.delimiter.character())
        {
            return Err(format!(
                "a quote is not closed, so the id {} runs on into other rows",
                quote(id)
            ));
        }
    }
    let weight = match layout.weight.map(|column| cells[column]) {
        None => 1.0,
        Some(cell) => cell.parse().map_err(|_| {
            format!(
                "the weight {} is not a number; --weight none reads the file without weights",
                quote(cell)
            )
        })?,
    };
    let added = match (&layout.ends[..], tag_separator) {
        (&[user, tag, resource], None) => {
            builder.add_triple(cells[user], cells[tag], cells[resource], weight)
        }
        (&[user, tags, resource], Some(separator)) => {
            let mut tags = cells[tags]
                .split(separator)
                .map(str::trim)
                .filter(|tag| !tag.is_empty())
                .peekable();
            tags.peek().ok_or("the cell holds only separators, and no tag")?;
            tags.try_for_each(|tag| builder.add_triple(cells[user], tag, cells[resource], weight))
        }
        (ends, _) => builder.add_edge(cells[ends[0]], cells[ends[1]], weight),
    };
    added.map_err(|error| error.to_string())
}
