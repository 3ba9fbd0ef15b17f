//! The observed edges and attributes in a result folder.

use std::io;
use std::path::Path;

use serde_json::{Value, json};
use threestar::stored::Adjacency;
use threestar::{Attributes, Model, Network};

use crate::arrays::{Arrays, Stored, map_file};
use crate::{Error, MODEL_FORMAT, Result};

pub(super) const NETWORK_FILE: &str = "network/edges-00000.safetensors";

pub(super) fn shard_file(shard: usize) -> String {
    format!("network/edges-{shard:05}.safetensors")
}

pub(super) fn write_network(path: &Path, network: &Network) -> io::Result<()> {
    arrays(network.adjacency(), network.attributes()).write(path, &metadata())
}

/// Writes one shard of a network: all its rows, of which those in other shards are empty.
pub fn write_shard(path: &Path, edges: Adjacency) -> Result<()> {
    arrays(edges, None).write(path, &metadata()).map_err(Error::writing(path))
}

/// The bytes of a network's file, which [`parse_network`] opens.
pub fn network_bytes(network: &Network) -> io::Result<Vec<u8>> {
    arrays(network.adjacency(), network.attributes()).to_bytes(&metadata())
}

fn metadata() -> Value {
    json!({ "format": MODEL_FORMAT })
}

fn arrays<'a>(adjacency: Adjacency<'a>, attributes: Option<&'a Attributes>) -> Arrays<'a> {
    let mut arrays = Arrays::default();
    arrays.add_offsets("offsets", adjacency.offsets.iter().copied());
    arrays.add_slice("columns", adjacency.columns);
    arrays.add_slice("thirds", adjacency.thirds);
    if let Some(weights) = adjacency.weights {
        arrays.add_slice("weights", weights);
    }
    if let Some(attributes) = attributes {
        arrays.add_attributes(attributes);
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

fn joined(path: &Path, shards: Vec<Shard>, model: &Model) -> Result<Network> {
    let (edges, attributes): (Vec<_>, Vec<_>) = shards.into_iter().unzip();
    let network = Adjacency::join(edges).and_then(|whole| model.network_from(whole));
    let network = attributes
        .into_iter()
        .flatten()
        .fold(network, |network, own| network?.with_stored_attributes(own));
    network.map_err(|cause| unopened(path, cause))
}

/// A network with attributes is in one shard.
type Shard = (Adjacency<'static>, Option<Attributes>);

fn parse_shard(path: &Path, bytes: &[u8]) -> Result<Shard> {
    let shard = Stored::open(bytes, |file, _| {
        let edges = Adjacency {
            offsets: file.offsets("offsets")?.into(),
            columns: file.array("columns")?.into(),
            thirds: file.array("thirds")?.into(),
            weights: file
                .has("weights")
                .then(|| file.array("weights"))
                .transpose()?
                .map(Into::into),
        };
        Ok((edges, file.attributes()?))
    });
    shard.map_err(|cause| unopened(path, cause))
}
