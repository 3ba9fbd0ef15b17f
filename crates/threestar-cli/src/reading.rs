//! The options that say how to read the input.

use std::path::Path;

use clap::builder::NonEmptyStringValueParser;
use threestar::{Kind, Tidying};
use threestar_io::{Column, Delimiter, LabelFile, ReadOptions, Result, WeightColumn};

use crate::choices::{KINDS, one_of};

#[derive(Debug, clap::Args)]
#[command(next_help_heading = "Reading")]
pub(crate) struct Reading {
    /// What a row means [default: from the header; graph if there is none]
    #[arg(long, value_parser = one_of(KINDS))]
    kind: Option<Kind>,

    /// The columns of the two ends, or of user, tag and resource; by name or by position from 1
    #[arg(long, value_name = "A,B[,C]", value_delimiter = ',')]
    columns: Option<Vec<String>>,

    /// The column of the weights, or none
    #[arg(long, value_name = "COL|none")]
    weight: Option<String>,

    /// Whether the first row is a header
    #[arg(long, value_parser = one_of(&[("yes", true), ("no", false)]))]
    header: Option<bool>,

    /// What separates the cells
    #[arg(long, value_parser = one_of(&[
        ("tab", Delimiter::Tab),
        ("comma", Delimiter::Comma),
        ("semicolon", Delimiter::Semicolon),
        ("pipe", Delimiter::Pipe),
        ("whitespace", Delimiter::Whitespace),
    ]))]
    delimiter: Option<Delimiter>,

    /// The input's encoding, such as latin1; with TYPE= or FILE=, that of a --labels file [default: utf-8]
    #[arg(long, value_name = "[TYPE=]NAME")]
    encoding: Vec<String>,

    /// Display names, from a table of id and name
    #[arg(long, value_name = "[TYPE=]FILE")]
    labels: Vec<String>,

    /// Split each tag cell on this text
    #[arg(long, value_name = "TEXT", value_parser = NonEmptyStringValueParser::new(), help_heading = "Tagging data")]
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

impl Reading {
    pub fn into_options(self, input: &Path) -> Result<ReadOptions> {
        let mut labels: Vec<LabelFile> =
            self.labels.iter().map(|option| label_file(option)).collect();
        let mut encoding = None;
        for option in &self.encoding {
            let (file, name) = option.rsplit_once('=').unwrap_or(("", option));
            let is_it = |labels: &&mut LabelFile| {
                labels.node_type.as_deref().unwrap_or("node") == file || labels.path.ends_with(file)
            };
            let setting = match labels.iter_mut().find(is_it) {
                _ if input.ends_with(file) => &mut encoding,
                Some(labels) => &mut labels.encoding,
                None => {
                    return Err(threestar::Error::InvalidOption(format!(
                        "--encoding {option} names no input and no --labels file"
                    ))
                    .into());
                }
            };
            *setting = Some(name.to_owned());
        }
        let least_rows =
            [self.min_user, self.min_tag, self.min_resource].map(Option::unwrap_or_default);
        Ok(ReadOptions {
            kind: self.kind,
            columns: self.columns.map(|columns| {
                columns.iter().map(|column| Column::from(column.as_str())).collect()
            }),
            weight: match self.weight.as_deref() {
                None => WeightColumn::Detect,
                Some("none") => WeightColumn::None,
                Some(column) => WeightColumn::In(column.into()),
            },
            header: self.header,
            delimiter: self.delimiter,
            encoding,
            tag_separator: self.tag_separator,
            tidying: Tidying { exact_tags: self.exact_tags, least_rows },
            labels,
        })
    }
}

/// A path may hold `=` too, so only the name of a type counts as a prefix.
fn label_file(option: &str) -> LabelFile {
    let typed = option
        .split_once('=')
        .filter(|(name, _)| KINDS.iter().any(|kind| kind.1.types().contains(name)));
    LabelFile {
        node_type: typed.map(|typed| typed.0.to_owned()),
        path: typed.map_or(option, |typed| typed.1).into(),
        encoding: None,
    }
}
