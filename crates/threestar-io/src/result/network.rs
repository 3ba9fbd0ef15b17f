//! The observed edges in a result folder.

use std::io;
use std::path::Path;

use serde_json::json;
use threestar::stored::Adjacency;
use threestar::{Model, Network};

use crate::arrays::{Arrays, Stored, map_file};
use crate::{Error, MODEL_FORMAT, Result};

pub(super) const NETWORK_FILE: &str = "network/edges-00000.safetensors";

pub(super) fn shard_file(shard: usize) -> String {
    format!("network/edges-{shard:05}.safetensors")
}

pub(super) fn write_network(path: &Path, edges: Adjacency) -> io::Result<()> {
    arrays(edges).write(path, &json!({ "format": MODEL_FORMAT }))
}

/// Writes one shard of a network: all its rows, of which those in other shards are empty.
pub fn write_shard(path: &Path, edges: Adjacency) -> Result<()> {
    write_network(path, edges).map_err(Error::writing(path))
}

/// The bytes of a network's file, which [`parse_network`] opens.
pub fn network_bytes(network: &Network) -> io::Result<Vec<u8>> {
    arrays(network.adjacency()).to_bytes(&json!({ "format": MODEL_FORMAT }))
}

fn arrays(adjacency: Adjacency<'_>) -> Arrays<'_> {
    let mut arrays = Arrays::default();
    arrays.add_offsets("offsets", adjacency.offsets.iter().copied());
    arrays.add_slice("columns", adjacency.columns);
    arrays.add_slice("thirds", adjacency.thirds);
    if let Some(weights) = adjacency.weights {
        arrays.add_slice("weights", weights);
    }
    arrays
}

/// Opens the edges that `model` was fitted to, if the result `folder` has them.
pub fn read_network(folder: &Path, model: &Model) -> Result<Option<Network>> {
    let paths = (0..).map(|shard| folder.join(shard_file(shard))).take_while(|path| path.exists());
    let shards =
        paths.map(|path| parse_shard(&path, &map_file(&path)?)).collect::<Result<Vec<_>>>()?;
    (!shards.is_empty()).then(|| joined(&folder.join("network"), shards, model)).transpose()
}

/// As [`read_network`], for a job that cannot do without the edges.
pub fn require_network(folder: &Path, model: &Model) -> Result<Network> {
    let cause = "this needs the edges that were fitted, and there is no network/ here: use the whole result folder";
    read_network(folder, model)?.ok_or_else(|| Error::input(folder, cause))
}

/// Opens the edges that `model` was fitted to from the bytes of their file. `path` names it in messages.
pub fn parse_network(path: &Path, bytes: &[u8], model: &Model) -> Result<Network> {
    joined(path, vec![parse_shard(path, bytes)?], model)
}

fn unopened(path: &Path, cause: impl std::fmt::Display) -> Error {
    Error::input(path, format!("cannot open these edges: {cause}"))
}

fn joined(path: &Path, shards: Vec<Adjacency>, model: &Model) -> Result<Network> {
    Adjacency::join(shards)
        .and_then(|whole| model.network_from(whole))
        .map_err(|cause| unopened(path, cause))
}

fn parse_shard(path: &Path, bytes: &[u8]) -> Result<Adjacency<'static>> {
    let shard = Stored::open(bytes, |file, _| {
        Ok(Adjacency {
            offsets: file.offsets("offsets")?.into(),
            columns: file.array("columns")?.into(),
            thirds: file.array("thirds")?.into(),
            weights: file
                .has("weights")
                .then(|| file.array("weights"))
                .transpose()?
                .map(Into::into),
        })
    });
    shard.map_err(|cause| unopened(path, cause))
}
