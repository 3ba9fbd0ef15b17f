//! Reading more edges for a model that was fitted before.

use std::path::Path;

use serde_json::{Map, Value};
use threestar::{Model, Observer};
use threestar::{Setting, message};

use super::{EdgeList, ReadOptions, WeightColumn, read_edge_files};
use crate::{Error, Result};

impl ReadOptions {
    /// These options for more edges of `model`: of its kind, and with weights and tags as its
    /// [`record`](crate::Origin::record) says that they were read.
    pub fn following(&self, model: &Model, record: &Map<String, Value>) -> threestar::Result<Self> {
        if self.kind.is_some_and(|kind| kind != model.kind) {
            return Err(threestar::Error::InvalidOption(
                "the edges must be of the model's kind".into(),
            ));
        }
        let mut options = self.clone();
        let input = record.get("input").unwrap_or(&Value::Null);
        options.kind = Some(model.kind);
        options.tidying.exact_tags |= input["tidying"]["exact_tags"] == true;
        options.tag_separator =
            options.tag_separator.or(input["tag_separator"].as_str().map(String::from));
        if options.weight == WeightColumn::Detect && input.get("weight") == Some(&Value::Null) {
            options.weight = WeightColumn::None;
        }
        Ok(options)
    }

    /// Refuses `edges` that were read without weights by default, if the fit's had some.
    pub fn require_weights(&self, edges: &EdgeList, record: &Map<String, Value>) -> Result<()> {
        match record.get("input").and_then(|input| input["weight"].as_str()) {
            Some(name) if self.weight == WeightColumn::Detect && edges.reading.weight.is_none() => {
                Err(Error::input(
                    edges.reading.file.as_ref(),
                    message![
                        format!(
                            "the fit had weights in {name}, and none were found here: name them with "
                        ),
                        Setting::named("weight"),
                        ", or pass ",
                        Setting::new("weight", "none"),
                        " to count each row as 1"
                    ],
                ))
            }
            _ => Ok(()),
        }
    }
}

/// Reads more edges for `model`, with the options [`following`](ReadOptions::following) its `record`.
pub fn read_more_edges(
    paths: &[impl AsRef<Path>],
    options: &ReadOptions,
    (model, record): (&Model, &Map<String, Value>),
    observer: &dyn Observer,
) -> Result<EdgeList> {
    let options = options.following(model, record)?;
    let edges = read_edge_files(paths, &options, observer)?;
    options.require_weights(&edges, record).map(|()| edges)
}
