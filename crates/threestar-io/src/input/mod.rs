//! Reading a network from the files that users have.

mod attributes;
mod declared;
mod edges;
pub(crate) mod files;
mod fitted;
mod format;
mod groups;
mod labels;
mod lists;
mod matrix;
mod nodes;
mod notes;
mod numbered;
mod options;
mod queries;
mod reading;
mod seeds;

use std::io::Read;
use std::path::Path;

use threestar::{Kind, Network, NetworkBuilder, Observer, Setting, Stage, Tidying, message};

pub use attributes::{Cells, attributes_in, read_attributes};
pub use declared::DEEPEST_NESTING;
pub(crate) use declared::xml_encoding;
pub use edges::Frame;
use files::Part;
pub use fitted::{Fitted, read_more_edges};
pub use format::Format;
pub use groups::Lists;
pub use labels::label_from;
pub use matrix::{Margins, Matrix};
pub use nodes::{NodeFile, Nodes};
pub use options::{ReadOptions, WeightColumn};
pub use queries::{query_columns, read_pairs, read_queries};
pub use reading::Reading;
pub use seeds::read_names;

use crate::source::Source;
use crate::table::parquet::ParquetFile;
use crate::table::{Complaint, Container, Table};
use crate::text::Text;
use crate::{Delimiter, Error, Result};

/// What messages call data that are in no file.
pub(crate) const IN_MEMORY: &str = "data";

/// A network, and how it was read.
#[derive(Debug, Clone)]
pub struct EdgeList {
    /// The network.
    pub network: Network,
    /// How it was read.
    pub reading: Reading,
}

/// Reads the network at `path`, in any [`Format`]. Text may be packed with gzip or zstd.
///
/// `-` is standard input, and a folder stands for the parts of a table that Spark, pandas or Dask wrote there.
pub fn read_edges(path: &Path, options: &ReadOptions, observer: &dyn Observer) -> Result<EdgeList> {
    read_edge_files(&[path], options, observer)
}

/// Reads one table that comes as several files. Those after the first need not repeat its header.
pub fn read_edge_files(
    paths: &[impl AsRef<Path>],
    options: &ReadOptions,
    observer: &dyn Observer,
) -> Result<EdgeList> {
    observer.stage(Stage::Read);
    let files = files::list(paths)?;
    let no_file = || threestar::Error::InvalidOption("there is no file to read".into());
    let (first, others) = files.split_first().ok_or_else(no_file)?;
    read(Source::open(&first.path)?, &first.partition, others, options, observer)
}

/// Reads a network from any stream of bytes. `path` names it in messages, and may hint at its format.
pub fn parse_edges(
    path: &Path,
    bytes: impl Read + Send,
    options: &ReadOptions,
    observer: &dyn Observer,
) -> Result<EdgeList> {
    read(Source::new(path, bytes)?, &[], &[], options, observer)
}

/// Reads `source`, which lies in the folders of a `partition`, and the `others`.
fn read<'a>(
    source: Source<'a>,
    partition: &[[String; 2]],
    others: &[Part],
    options: &ReadOptions,
    observer: &'a dyn Observer,
) -> Result<EdgeList> {
    let path = source.path.clone();
    let container = Container::of(&source);
    container.require_fit(&path, options)?;
    let check = |format: Format| {
        options.require_fit(format, &path)?;
        let cause = match format {
            Format::Parquet if container != Container::Parquet => "this is not Parquet".into(),
            Format::Xlsx if container != Container::Workbook => {
                "this is not an Excel workbook".into()
            }
            _ if container != Container::Text && !format.is_table() => {
                format!("this is not {format}")
            }
            _ if !others.is_empty() && !format.has_columns() => {
                format!("only a table can come as several files, and this is {format}")
            }
            _ if !partition.is_empty() && format != Format::Parquet => {
                "only Parquet is read from folders such as year=2024: name the files themselves"
                    .into()
            }
            _ => return Ok(format),
        };
        Err(Error::input(&path, cause))
    };
    let mut input = match container {
        Container::Parquet => {
            let format = check(options.format.unwrap_or(Format::Parquet))?;
            let file = ParquetFile::open(source)?.in_partition(partition);
            read_parquet(&file, format, others, options, observer)?
        }
        Container::Workbook => {
            let format = check(options.format.unwrap_or(Format::Xlsx))?;
            read_table(edges::open(source, options, observer)?, format, others, options, observer)?
        }
        Container::Text => {
            let mut text = Text::open(source, options, observer)?;
            let found = options.format.map_or(Format::of_text(&path, text.head()?), Ok);
            let format = check(found.map_err(|cause| Error::input(&path, cause))?)?;
            read_text(text, format, others, options, observer)?
        }
    };
    input.reading.files = 1 + others.len();
    finish(input, &path, options, observer)
}

fn read_parquet(
    file: &ParquetFile,
    format: Format,
    others: &[Part],
    options: &ReadOptions,
    observer: &dyn Observer,
) -> Result<EdgeList> {
    let head = file.head()?;
    let may_have_lists = options.kind == Some(Kind::Hypergraph) && others.is_empty();
    if may_have_lists && Lists::of(&head, options).is_ok_and(|lists| lists.is_some()) {
        let options = ReadOptions { header: Some(true), ..options.clone() };
        return read_table(Table::of_parquet(file, observer)?, format, others, &options, observer);
    }
    let order = head.filled();
    let rows = head.names.iter().chain(&head.rows);
    let rows = Vec::from_iter(rows.map(|row| order.iter().map(|&at| row[at].clone()).collect()));
    let margins = match others {
        [] => Margins::of(&rows, Some(file.height + 1), options)
            .map_err(|cause| Error::input(&file.path, cause))?,
        _ => None,
    };
    match margins {
        Some(margins) => matrix::table::read(
            Table::of_parquet(file, observer)?,
            Margins { header: true, ..margins },
            options,
        ),
        None if format == Format::Parquet => {
            let input = edges::parquet::read(file, head, others, options, observer)?;
            Ok(EdgeList { reading: Reading { format, ..input.reading }, ..input })
        }
        None => Err(Error::input(&file.path, format!("this is Parquet, and not {format}"))),
    }
}

fn read_text<'a>(
    mut text: Text<'a>,
    format: Format,
    others: &[Part],
    options: &ReadOptions,
    observer: &'a dyn Observer,
) -> Result<EdgeList> {
    let input = match format {
        Format::Mtx => numbered::matrix_market(text, options),
        Format::Uci => numbered::bag_of_words(text, options),
        Format::Metis => numbered::metis(text, options),
        Format::Pajek => declared::pajek(text, options),
        Format::Gml => declared::gml(text, options),
        Format::GraphMl => declared::graphml(text, options),
        Format::Gexf => declared::gexf(text, options),
        Format::NetworkX => declared::networkx(text, options),
        Format::Json | Format::Hif => return declared::json(text, options),
        Format::Lgl => lists::lgl(text, options),
        _ => {
            if format == Format::AdjList && lists::is_from_networkx(text.head()?) {
                text.next_line()?;
            }
            let own = match format {
                Format::Sif if text.head()?.contains('\t') => Some(Delimiter::Tab),
                Format::Sif => Some(Delimiter::Whitespace),
                _ => edges::delimiter(format),
            };
            let is_header = |cells: &[String]| {
                edges::first_row::is_named(cells, options)
                    || (options.kind == Some(Kind::Hypergraph) && groups::is_header(cells))
            };
            let table = Table::new(text, options.delimiter.or(own), &is_header)?;
            return read_table(table, format, others, options, observer);
        }
    }?;
    Ok(EdgeList { reading: Reading { format, ..input.reading }, ..input })
}

/// Reads a table as a matrix, as lists of neighbours, or with an edge in each row.
fn read_table<'a>(
    mut table: Table<'a>,
    mut format: Format,
    others: &[Part],
    options: &ReadOptions,
    observer: &'a dyn Observer,
) -> Result<EdgeList> {
    let is_text = table.container == Container::Text;
    let sheet = table.sheet.clone();
    let with_layout = |input: EdgeList, format: Format| {
        let delimiter = input.reading.delimiter.filter(|_| is_text);
        EdgeList { reading: Reading { format, sheet, delimiter, ..input.reading }, ..input }
    };
    let has_groups = options.kind == Some(Kind::Hypergraph);
    let is_plain = matches!(format, Format::Table | Format::Xlsx | Format::Parquet);
    if format == Format::Groups || (has_groups && is_plain && others.is_empty()) {
        table = match groups::read(table, format, options)? {
            Ok(input @ EdgeList { reading: Reading { format, .. }, .. }) => {
                return Ok(with_layout(input, format));
            }
            Err(table) => table,
        };
    }
    let is_open = is_plain
        && !has_groups
        && options.format != Some(Format::Table)
        && others.is_empty()
        && options.require_fit(Format::Matrix, table.text.path()).is_ok();
    let margins = match format {
        _ if is_open || format == Format::Matrix => matrix::table::margins(&table, options)?,
        _ => None,
    };
    if margins.is_some() {
        format = Format::Matrix;
    } else if is_open && lists::is_adjacency_list(&table, options)? {
        format = Format::AdjList;
    }
    let input = match (margins, format) {
        (Some(margins), _) => matrix::table::read(table, margins, options),
        (_, Format::AdjList | Format::Sif) => lists::read(table, format, options),
        _ => edges::read(table, format, others, options, observer),
    }?;
    Ok(with_layout(input, format))
}

/// What follows the reading of the edges, wherever they came from.
fn finish(
    mut input: EdgeList,
    path: &Path,
    options: &ReadOptions,
    observer: &dyn Observer,
) -> Result<EdgeList> {
    let is_folksonomy = input.network.schema().has_triples();
    if !is_folksonomy && (options.tag_separator.is_some() || options.tidying != Tidying::default())
    {
        let cause = "the options for tags and for rare nodes apply only to a folksonomy, and this is a graph";
        return Err(Error::input(path, cause));
    }
    input.reading = Reading {
        file: path.display().to_string(),
        negative: options.negative,
        tidying: is_folksonomy.then_some(options.tidying),
        tag_separator: options.tag_separator.clone(),
        ..input.reading
    };
    input.reading.notes.extend(notes::about(&input.network, options.tag_separator.is_some()));
    attributes::read_all(&mut input, &options.attributes, observer)?;
    labels::read_all(&mut input, path, &options.labels, observer)?;
    if let Some(file) = &options.seeds {
        seeds::read(&mut input, file, observer)?;
    }
    Ok(input)
}

/// A builder for each thread that reads. Each keeps its own copy of the ids that it meets, so many would not pay.
fn builders(kind: Kind, options: &ReadOptions) -> Vec<NetworkBuilder> {
    let new = |_| {
        let builder = match kind.schema().tags {
            Some(_) => NetworkBuilder::folksonomy(options.tidying),
            None => NetworkBuilder::new(kind),
        };
        builder.with_negative(options.negative)
    };
    (0..rayon::current_num_threads().min(8)).map(new).collect()
}

fn build(path: &Path, parts: Vec<NetworkBuilder>, reading: Reading) -> Result<EdgeList> {
    let network =
        NetworkBuilder::build_together(parts).map_err(|error| Error::in_file(path, error))?;
    Ok(EdgeList { network, reading })
}

/// The builder's refusal of an edge's `weight`, with what would settle it.
#[cold]
fn refused_weight(error: threestar::Error, weight: f64) -> Complaint {
    let signs = match weight < 0.0 && weight.is_finite() {
        true => message![
            Setting::new("negative", "drop"),
            " leaves such edges out, ",
            Setting::new("negative", "abs"),
            " takes their size, and "
        ],
        false => Complaint::default(),
    };
    message![
        format!("{error}; "),
        signs,
        Setting::new("weight", "none"),
        " reads the edges without weights"
    ]
}
