//! The options that say how to read the input.

use std::convert::Infallible;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde_json::{Map, Value};
use threestar::{Kind, Model, Negative, Observer, Setting, Tidying, message};
use threestar_io::{
    Column, DecimalMark, Delimiter, EdgeList, Format, NodeFile, ReadOptions, Result, WeightColumn,
    read_edge_files, read_more_edges,
};

use crate::choices::{KINDS, one_of};

#[derive(Debug, clap::Args)]
pub(crate) struct Input {
    /// A table of edges or triples, in one file or several, or a graph file; - is standard input
    #[arg(value_name = "INPUT", required = true)]
    pub files: Vec<PathBuf>,

    #[command(flatten)]
    reading: Reading,
}

impl Input {
    pub fn read(self, observer: &dyn Observer) -> Result<EdgeList> {
        read_edge_files(&self.files, &self.reading.options(&self.files[0], None)?, observer)
    }

    /// The files that it names, tables about the nodes too.
    pub fn all_files(&self) -> Vec<PathBuf> {
        let labels = self
            .reading
            .labels
            .iter()
            .chain(&self.reading.attributes)
            .map(|Scoped(_, path)| path.into());
        self.files.iter().cloned().chain(labels).collect()
    }

    /// Reads more edges for a model, as the record of its fit says that the first were.
    pub fn read_more(
        self,
        fitted: (&Model, &Map<String, Value>),
        observer: &dyn Observer,
    ) -> Result<EdgeList> {
        read_more_edges(&self.files, &self.reading.options(&self.files[0], None)?, fitted, observer)
    }
}

#[derive(Debug, Default, clap::Args, Deserialize)]
#[serde(default)]
#[command(next_help_heading = "Reading")]
pub(crate) struct Reading {
    /// The input's format [default: from its content, or else its name]
    #[arg(long, value_parser = one_of(&[
        ("table", Format::Table),
        ("snap", Format::Snap),
        ("konect", Format::Konect),
        ("movielens", Format::MovieLens),
        ("tns", Format::Tns),
        ("parquet", Format::Parquet),
        ("mtx", Format::Mtx),
        ("uci", Format::Uci),
        ("metis", Format::Metis),
        ("pajek", Format::Pajek),
        ("gml", Format::Gml),
        ("graphml", Format::GraphMl),
        ("gexf", Format::Gexf),
        ("networkx", Format::NetworkX),
        ("xlsx", Format::Xlsx),
        ("matrix", Format::Matrix),
        ("adjlist", Format::AdjList),
        ("sif", Format::Sif),
        ("lgl", Format::Lgl),
        ("json", Format::Json),
        ("groups", Format::Groups),
        ("hif", Format::Hif),
    ]))]
    format: Option<Format>,
    /// What a row means [default: from the format or the header; graph if there is neither]
    #[arg(long, value_parser = one_of(KINDS))]
    kind: Option<Kind>,

    /// The columns of the two ends, or of user, tag and resource; by name or by position from 1
    #[arg(long, value_name = "A,B[,C]", value_delimiter = ',')]
    columns: Option<Vec<Column>>,

    /// The column or the edges' attribute that holds the weights, or none
    #[arg(long, value_name = "COL|none")]
    weight: Option<Column>,

    /// Drop the edges of negative weight, or take their size [default: refuse them]
    #[arg(long, value_parser = one_of(&[("drop", Negative::Drop), ("abs", Negative::Abs)]))]
    negative: Option<Negative>,

    #[command(flatten)]
    #[serde(flatten)]
    layout: Layout,

    /// The weights' decimal mark, where 1,234 could be read both ways
    #[arg(long, value_parser = one_of(&[("point", DecimalMark::Point), ("comma", DecimalMark::Comma)]))]
    decimal: Option<DecimalMark>,

    /// The input's encoding, such as latin1; with TYPE= or FILE=, that of a file about the nodes [default: utf-8]
    #[arg(long, value_name = "[TYPE=]NAME", value_parser = encoding)]
    encoding: Vec<Scoped>,

    /// Display names, from a table of id and name, or a list of names
    #[arg(long, value_name = "[TYPE=]FILE", value_parser = node_file)]
    labels: Vec<Scoped>,

    /// What is known of the nodes: a table, or the names of attributes inside a graph's file, or all
    #[arg(long, value_name = "[TYPE=]FILE", value_parser = node_file)]
    attributes: Vec<Scoped>,

    /// Split each tag cell on this text
    #[arg(long, value_name = "TEXT", help_heading = "Tagging data")]
    tag_separator: Option<String>,

    /// Keep apart tags that differ only in letter case or spacing
    #[arg(long, help_heading = "Tagging data")]
    exact_tags: bool,

    /// Remove users with fewer rows than this
    #[arg(long, value_name = "N", help_heading = "Tagging data")]
    min_user: Option<usize>,

    /// Remove tags with fewer rows than this
    #[arg(long, value_name = "N", help_heading = "Tagging data")]
    min_tag: Option<usize>,

    /// Remove resources with fewer rows than this
    #[arg(long, value_name = "N", help_heading = "Tagging data")]
    min_resource: Option<usize>,
}

/// What any table may need to be told.
#[derive(Debug, Default, clap::Args, Deserialize)]
struct Layout {
    /// Whether the first row is a header
    #[arg(long, value_parser = one_of(&[("yes", true), ("no", false)]))]
    header: Option<bool>,

    /// What separates the cells
    #[arg(long, value_parser = one_of(&[
        ("tab", Delimiter::Tab),
        ("comma", Delimiter::Comma),
        ("semicolon", Delimiter::Semicolon),
        ("pipe", Delimiter::Pipe),
        ("colons", Delimiter::Colons),
        ("whitespace", Delimiter::Whitespace),
    ]))]
    delimiter: Option<Delimiter>,

    /// Pass over this many lines at the top
    #[arg(long, value_name = "N")]
    skip: Option<usize>,

    /// A workbook's sheet, by name or by position from 1 [default: the one with the table]
    #[arg(long, value_name = "NAME")]
    sheet: Option<String>,
}

impl From<&Layout> for ReadOptions {
    fn from(layout: &Layout) -> Self {
        Self {
            header: layout.header,
            delimiter: layout.delimiter,
            skip: layout.skip.unwrap_or(0),
            sheet: layout.sheet.clone(),
            ..Self::default()
        }
    }
}

/// How to read a table of questions, or of communities.
#[derive(Debug, clap::Args)]
#[command(next_help_heading = "Reading")]
pub(crate) struct QueryReading {
    #[command(flatten)]
    layout: Layout,

    /// The file's encoding, such as latin1 [default: utf-8]
    #[arg(long, value_name = "NAME")]
    encoding: Option<String>,
}

impl From<QueryReading> for ReadOptions {
    fn from(QueryReading { layout, encoding }: QueryReading) -> Self {
        Self { encoding, ..Self::from(&layout) }
    }
}

/// A value that is for one type of node or one file, its scope, or else for the input.
#[derive(Debug, Clone, Deserialize)]
pub(crate) struct Scoped(Option<String>, String);

fn encoding(text: &str) -> std::result::Result<Scoped, Infallible> {
    let scoped = text.rsplit_once('=').map(|(file, name)| Scoped(Some(file.into()), name.into()));
    Ok(scoped.unwrap_or_else(|| Scoped(None, text.into())))
}

/// A path may hold `=` too, so only the name of a type counts as a scope.
pub(crate) fn node_file(text: &str) -> std::result::Result<Scoped, Infallible> {
    let typed = text
        .split_once('=')
        .filter(|(name, _)| KINDS.iter().any(|kind| kind.1.types().contains(name)));
    Ok(typed.map_or_else(
        || Scoped(None, text.into()),
        |(name, path)| Scoped(Some(name.into()), path.into()),
    ))
}

impl Reading {
    pub fn options(&self, input: &Path, seeds: Option<&Scoped>) -> Result<ReadOptions> {
        let refuse = |rule| Err(threestar::Error::InvalidOption(rule).into());
        if self.tag_separator.as_deref() == Some("") {
            return refuse(message![Setting::named("tag_separator"), " must not be empty"]);
        }
        let file = |Scoped(node_type, path): &Scoped| NodeFile {
            node_type: node_type.clone(),
            path: path.into(),
            encoding: None,
        };
        let mut labels = Vec::from_iter(self.labels.iter().map(file));
        let mut attributes = Vec::from_iter(self.attributes.iter().map(file));
        let mut seeds = seeds.map(file);
        let mut encoding = None;
        for Scoped(file, name) in &self.encoding {
            let file = file.as_deref().unwrap_or_default();
            if input.ends_with(file) {
                encoding = Some(name.clone());
                continue;
            }
            let mut files = labels.iter_mut().chain(&mut attributes).chain(&mut seeds);
            let is_it = |own: &&mut NodeFile| {
                own.node_type.as_deref().unwrap_or("node") == file || own.path.ends_with(file)
            };
            let Some(own) = files.find(is_it) else {
                let option = Setting::new("encoding", format!("{file}={name}"));
                return refuse(message![option, " names no input and no file about the nodes"]);
            };
            own.encoding = Some(name.clone());
        }
        let least_rows =
            [self.min_user, self.min_tag, self.min_resource].map(Option::unwrap_or_default);
        Ok(ReadOptions {
            format: self.format,
            negative: self.negative,
            decimal: self.decimal,
            kind: self.kind,
            columns: self.columns.clone(),
            weight: match &self.weight {
                None => WeightColumn::Detect,
                Some(Column::Name(name)) if name == "none" => WeightColumn::None,
                Some(column) => WeightColumn::In(column.clone()),
            },
            encoding,
            tag_separator: self.tag_separator.clone(),
            tidying: Tidying { exact_tags: self.exact_tags, least_rows },
            labels,
            attributes,
            seeds,
            ..ReadOptions::from(&self.layout)
        })
    }
}
