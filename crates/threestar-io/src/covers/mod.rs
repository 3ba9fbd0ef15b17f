//! Reading found and true communities, to score one against the other.

mod listing;
mod shape;

use std::path::Path;

use serde_json::{Value, json};
use threestar::measure::{Cover, Evaluation, modularity};
use threestar::{Model, Network, message};

use listing::Listing;

use crate::error::choices;
use crate::{Error, Head, ReadOptions, Result, read_model, read_network};

/// Found and true communities, over the nodes that the truth names.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Comparison {
    /// The found communities.
    pub found: Cover,
    /// The true communities.
    pub truth: Cover,
    /// What the found communities are called in their file; in a cover, their line from 0.
    pub found_names: Vec<String>,
    /// The same for the true communities.
    pub true_names: Vec<String>,
    /// The number of nodes that the found file names.
    pub found_nodes: usize,
    /// The number of nodes that the truth covers, and that are scored.
    pub true_nodes: usize,
    /// How many of those the found file names too.
    pub common_nodes: usize,
    /// That of the found main communities, where their network is at hand.
    pub modularity: Option<f64>,
}

impl Comparison {
    /// The `scores` of these communities, with their numbers and their nodes', and with their pairs if those are `listed`.
    pub fn summary(&self, scores: &Evaluation, listed: bool) -> Value {
        let mut json = json!(scores);
        if let Some(modularity) = self.modularity {
            json["modularity"] = modularity.into();
        }
        json["true_nodes"] = self.true_nodes.into();
        json["found_nodes"] = self.found_nodes.into();
        json["common_nodes"] = self.common_nodes.into();
        json["true_communities"] = self.true_names.len().into();
        json["found_communities"] = self.found_names.len().into();
        if listed {
            let pairs = scores.pairs.iter().map(|pair| {
                let mut json = json!(pair);
                (json["truth"], json["found"]) =
                    (json!(self.true_names[pair.truth]), json!(self.found_names[pair.found]));
                json
            });
            json["pairs"] = pairs.collect();
        }
        json
    }
}

/// Where some communities are.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub enum Communities<'a> {
    /// In a result folder, a table or a `.cmty` cover.
    File(&'a Path),
    /// The same, with options for its table. Their `columns` are the node, the community and perhaps a share.
    FileWith(&'a Path, &'a ReadOptions),
    /// In a model.
    Model(&'a Model),
    /// In a list of each one's members.
    Sets(&'a [Vec<String>]),
    /// In a table in memory, whose head has all its rows.
    Table(&'a Head, &'a ReadOptions),
}

/// The [`modularity`] of the result at `path`, if it is a folder with its edges.
fn modularity_of(path: &Path) -> Result<Option<f64>> {
    if !path.join("network").is_dir() {
        return Ok(None);
    }
    let model = read_model(path)?;
    let of = |network: Network| modularity(&network, &model.shares);
    Ok(read_network(path, &model)?.map(of).transpose()?.flatten())
}

/// Puts found and true communities side by side, keeping the nodes of `node_type` if given.
pub fn compare(
    found: Communities,
    truth: Communities,
    node_type: Option<&str>,
) -> Result<Comparison> {
    let result = match found {
        Communities::File(path) | Communities::FileWith(path, _) => Some(path),
        _ => None,
    };
    let (found, truth) = rayon::join(
        || Listing::new(found, "found", node_type),
        || Listing::new(truth, "truth", node_type),
    );
    let mut found = found.map_err(|error| match error {
        Error::Input { path, line, cause } if cause.settings().next().is_some() => {
            let rule = "; but options are for the truth, so save this side as plain CSV with the columns node and community";
            Error::Input { path, line, cause: cause.then(rule) }
        }
        error => error,
    })?;
    let mut truth = truth?;
    found.unpad();
    truth.unpad();
    truth.orient(&found);
    found.orient(&truth);
    found.name_rows(&truth)?;
    truth.name_rows(&found)?;
    for (one, other) in [(&found, &truth), (&truth, &found)] {
        if one.types.len() > 1 && other.types.is_empty() {
            let cause =
                message!["the other side's nodes have no type: pass ", choices("type", &one.types)];
            return Err(Error::input(&one.path, cause));
        }
    }

    let mut true_numbers = vec![None; truth.nodes.len()];
    let mut true_nodes = 0;
    for entry in &truth.entries {
        true_numbers[entry.node].get_or_insert_with(|| {
            true_nodes += 1;
            true_nodes - 1
        });
    }
    let true_type = |own: usize| match found.types.get_index(own) {
        Some(name) if !truth.types.is_empty() => truth.types.get_index_of(name),
        _ => Some(0),
    };
    let true_number = |(own, id): &(usize, String)| {
        true_numbers[truth.nodes.get_index_of(&(true_type(*own)?, id.clone()))?]
    };
    let found_numbers: Vec<Option<u32>> = found.nodes.iter().map(true_number).collect();
    let common_nodes = found_numbers.iter().flatten().count();
    if common_nodes == 0 {
        return Err(Error::input(
            &found.path,
            format!("none of its nodes has a community in {}", truth.path.display()),
        ));
    }
    Ok(Comparison {
        found: found.cover(&found_numbers, true_nodes as usize)?,
        truth: truth.cover(&true_numbers, true_nodes as usize)?,
        found_nodes: found.nodes.len(),
        true_nodes: true_nodes as usize,
        common_nodes,
        modularity: result.map_or(Ok(None), modularity_of)?,
        found_names: found.communities.into_iter().collect(),
        true_names: truth.communities.into_iter().collect(),
    })
}
