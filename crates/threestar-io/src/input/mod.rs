//! Reading a network from the files that users have.

mod declared;
mod format;
mod frame;
mod labels;
mod more;
mod number;
mod numbered;
mod options;
mod parquet;
mod reading;
mod table;

use std::collections::HashSet;
use std::io::Read;
use std::path::{Path, PathBuf};

use threestar::{Kind, Network, NetworkBuilder, Observer, Stage, Tidying};
use threestar::{Setting, message};

pub use declared::DEEPEST_NESTING;
pub use format::Format;
pub use frame::Frame;
pub use labels::LabelFile;
pub use more::read_more_edges;
pub use number::DecimalMark;
pub use options::{Column, ReadOptions, WeightColumn};
pub use parquet::is_catching_panics;
pub use reading::Reading;
pub use table::queries::{read_pairs, read_queries};

use crate::source::Source;
use crate::text::Text;
use crate::{Error, Result};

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
/// `-` is standard input, and a folder stands for the parts of a table that Spark or Dask wrote there.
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
    let files = list_files(paths)?;
    let no_file = || threestar::Error::InvalidOption("there is no file to read".into());
    let (first, others) = files.split_first().ok_or_else(no_file)?;
    read(Source::open(first)?, others, options, observer)
}

/// Reads a network from any stream of bytes. `path` names it in messages, and may hint at its format.
pub fn parse_edges(
    path: &Path,
    bytes: impl Read + Send,
    options: &ReadOptions,
    observer: &dyn Observer,
) -> Result<EdgeList> {
    read(Source::new(path, bytes)?, &[], options, observer)
}

fn read(
    source: Source,
    others: &[PathBuf],
    options: &ReadOptions,
    observer: &dyn Observer,
) -> Result<EdgeList> {
    let path = source.path.clone();
    let check = |format: Format| match options.misfit(format) {
        Some(option) => Err(Error::input(
            &path,
            message![option, format!(" does not apply to a {format} file")],
        )),
        None if !others.is_empty() && !format.is_delimited() && format != Format::Parquet => {
            Err(Error::input(
                &path,
                format!("only a table can come as several files, and this is {format}"),
            ))
        }
        None => Ok(format),
    };
    let (format, mut input) = if options
        .format
        .map_or(source.head().starts_with(b"PAR1\x15"), |format| format == Format::Parquet)
    {
        (check(Format::Parquet)?, parquet::read(source, others, options, observer)?)
    } else {
        let mut text = open_text(source, options, observer)?;
        let found = options.format.map_or(Format::of_text(&path, text.head()?), Ok);
        let format = check(found.map_err(|cause| Error::input(&path, cause))?)?;
        let input = match format {
            Format::Mtx => numbered::matrix_market(text, options),
            Format::Uci => numbered::bag_of_words(text, options),
            Format::Metis => numbered::metis(text, options),
            Format::Pajek => declared::pajek(text, options),
            Format::Gml => declared::gml(text, options),
            Format::GraphMl => declared::graphml(text, options),
            Format::Gexf => declared::gexf(text, options),
            Format::NetworkX => declared::networkx(text, options),
            _ => table::read(text, format, others, options, observer),
        };
        (format, input?)
    };
    (input.reading.format, input.reading.files) = (format, 1 + others.len());
    finish(input, &path, options, observer)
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

        tidying: is_folksonomy.then_some(options.tidying),
        tag_separator: options.tag_separator.clone(),
        ..input.reading
    };
    input.reading.notes.extend(input.network.ids().iter().find_map(|ids| {
        let mut pairs = ids.look_alikes();
        let [one, other] = pairs.next()?.map(|id| id.escape_default().take(80).collect::<String>());
        let more = pairs.count();
        let more = if more > 0 { format!(", as are {more} more such pairs") } else { String::new() };
        Some(format!("The ids \"{one}\" and \"{other}\" look alike but are two nodes{more}: spell them the same if they are one.").into())
    }));
    labels::read_all(&mut input, path, &options.labels, observer)?;
    Ok(input)
}

fn open_text<'a>(
    source: Source<'a>,
    options: &ReadOptions,
    observer: &'a dyn Observer,
) -> Result<Text<'a>> {
    let encoding = options.encoding.clone().or_else(|| declared::xml_encoding(source.head()));
    let mut text = Text::new(source, encoding.as_deref(), "", observer)?;
    text.skip_to(options.skip.saturating_add(1))?;
    Ok(text)
}

/// The files that `paths` name, with each folder replaced by the parts of a table in it.
fn list_files(paths: &[impl AsRef<Path>]) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for path in paths.iter().map(AsRef::as_ref) {
        if !path.is_dir() {
            files.push(path.to_owned());
            continue;
        }
        let names = path
            .read_dir()
            .and_then(|entries| entries.map(|entry| Ok(entry?.file_name())).collect());
        let mut names: Vec<_> = names.map_err(|cause| Error::input(path, cause))?;
        names.retain(|name| !name.to_string_lossy().starts_with(['.', '_']));
        names.sort();
        let is_part = |name: &str| {
            name.starts_with("part") || name.ends_with(".parquet") || name.ends_with(".part")
        };
        if names.is_empty() || !names.iter().all(|name| is_part(&name.to_string_lossy())) {
            return Err(Error::input(
                path,
                "this folder is not just the parts of one table: name the files in it",
            ));
        }
        files.extend(names.iter().map(|name| path.join(name)));
    }
    let mut seen = HashSet::new();
    match files
        .iter()
        .find(|file| !seen.insert(file.canonicalize().unwrap_or_else(|_| file.to_path_buf())))
    {
        Some(file) => {
            Err(Error::input(file, "this file is named twice, which would double its weights"))
        }
        None => Ok(files),
    }
}

/// A builder for each thread that reads. Each keeps its own copy of the ids that it meets, so many would not pay.
fn builders(kind: Kind, tidying: Tidying) -> Vec<NetworkBuilder> {
    let new = |_| match kind {
        Kind::Folksonomy => NetworkBuilder::folksonomy(tidying),
        kind => NetworkBuilder::new(kind),
    };
    (0..rayon::current_num_threads().min(8)).map(new).collect()
}

fn build(path: &Path, parts: Vec<NetworkBuilder>, reading: Reading) -> Result<EdgeList> {
    let network =
        NetworkBuilder::build_together(parts).map_err(|error| Error::in_file(path, error))?;
    Ok(EdgeList { network, reading })
}

/// The builder's refusal of an edge, with what would settle it.
#[cold]
fn refused_weight(error: threestar::Error) -> crate::table::Complaint {
    message![
        format!("{error}; "),
        Setting::new("weight", "none"),
        " reads the file without weights"
    ]
}
