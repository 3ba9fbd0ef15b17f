//! What tasks make, and its form on the wire.

use std::sync::{Arc, Mutex};

use faer::{Mat, MatRef};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::graph::Standing;
use super::products::Sum;
use super::sweeps::CountRows;
use crate::backend::Graph;
use crate::backend::cpu::{Block, Buffer, CpuGraph, CpuNetwork, Sparse};
use crate::base::{Error, Result};
use crate::data::{Adjacency, Batch, Merged, NetworkBuilder, Rows};

pub(super) fn encode(value: &impl Serialize) -> Vec<u8> {
    postcard::to_vec(value).expect("every length is known")
}

pub(super) fn decode<T: DeserializeOwned>(bytes: &[u8]) -> Result<T> {
    postcard::from_bytes(bytes)
        .map_err(|cause| Error::Backend(format!("a worker's message is damaged: {cause}").into()))
}

/// The result of a task.
#[derive(Debug, Serialize, Deserialize)]
pub struct Value(Content);

macro_rules! contents {
    ($($variant:ident($content:ty), $name:ident, $bytes:expr;)*) => {
        #[derive(Debug, Serialize, Deserialize)]
        enum Content {
            $($variant($content)),*
        }

        $(impl Holdable for $content {
            fn hold(self) -> Value {
                Value(Content::$variant(self))
            }
        })*

        impl Value {
            $(pub(super) fn $name(&self) -> Result<&$content> {
                match &self.0 {
                    Content::$variant(content) => Ok(content),
                    _ => Err(Error::Backend(concat!("a task was not given its ", stringify!($name)).into())),
                }
            })*

            /// About the memory that it takes.
            pub fn size(&self) -> usize {
                match &self.0 {
                    $(Content::$variant($name) => $bytes),*
                }
            }
        }
    };
}

pub(super) trait Holdable {
    fn hold(self) -> Value;
}

contents! {
    Block(Block), block, 4 * block.values.len();
    Sum(Mutex<Sum>), sum, sum.try_lock().map_or(0, |sum| sum.size());
    Sparse(Sparse), sparse, 8 * (sparse.pattern.offsets.len() + sparse.values.len());
    Network(CpuNetwork), network, 8 * (network.outline.nodes() + network.adjacency.values.len());
    PackedCounts(CountRows), counts, counts.size();
    Memory([Buffer<u32>; 2]), memory, 8 * memory[0].len();
    Cells(Vec<(u32, u32, f32)>), cells, size_of_val(&cells[..]);
    Graph(CpuGraph), graph, 8 * graph.entries() + 24 * graph.volumes().len();
    Standing(Standing), standing, standing.size();
    Batch(Batch), batch, batch.size();
    Rows(Rows), rows, 4 * rows.ends.len();
    Edges(Merged), edges, 8 * edges.pattern.offsets.len() + 4 * edges.pattern.columns.len();
    List(Vec<Arc<Value>>), list, list.iter().map(|item| item.size()).sum();
    Plain(Buffer<u8>), plain, plain.len();
}

impl Value {
    /// Any small answer.
    pub(super) fn of(answer: &impl Serialize) -> Result<Self> {
        Ok(Buffer::copy_of(&encode(answer))?.hold())
    }

    pub(super) fn decode<T: DeserializeOwned>(&self) -> Result<T> {
        decode(self.plain()?)
    }

    pub(super) fn list_of(items: impl IntoIterator<Item = Self>) -> Self {
        Vec::from_iter(items.into_iter().map(Arc::new)).hold()
    }

    /// One partition of the input, for [`Cluster::ingest`](super::Cluster::ingest).
    pub fn partition(builder: NetworkBuilder) -> Self {
        builder.into_batch().hold()
    }

    /// One shard of [`Ingested::edges`](super::Ingested::edges).
    pub fn adjacency(&self) -> Result<Adjacency<'_>> {
        let Merged { pattern, thirds, weights, .. } = self.edges()?;
        Ok(Adjacency {
            offsets: (&pattern.offsets).into(),
            columns: (&pattern.columns).into(),
            thirds: thirds.into(),
            weights: weights.as_ref().map(Into::into),
        })
    }

    /// Its bytes, as a head and a body. A block's body is its own memory, which spares a copy.
    pub fn to_frames(&self) -> (Vec<u8>, &[u8]) {
        match &self.0 {
            Content::Block(block) => (
                encode(&Err::<(), _>([block.rows, block.columns, block.stride])),
                bytemuck::cast_slice(&block.values),
            ),
            _ => (encode(&Ok::<_, ()>(self)), &[]),
        }
    }

    /// The value of [`to_frames`](Self::to_frames).
    pub fn from_frames(head: &[u8], body: &[u8]) -> Result<Self> {
        decode::<std::result::Result<Self, [usize; 3]>>(head)?.or_else(|[rows, columns, stride]| {
            Ok(Block { values: Buffer::copy_of(body)?, rows, columns, stride }.hold())
        })
    }
}

/// A k x k matrix, or the like, on the wire.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct Small(usize, usize, Vec<f64>);

impl Small {
    pub fn of(matrix: MatRef<f64>) -> Self {
        Self(
            matrix.nrows(),
            matrix.ncols(),
            matrix.col_iter().flat_map(|column| column.iter().copied()).collect(),
        )
    }

    pub fn view(&self) -> MatRef<'_, f64> {
        MatRef::from_column_major_slice(&self.2, self.0, self.1)
    }

    pub fn sum(parts: Vec<Self>) -> Mat<f64> {
        parts[1..].iter().fold(parts[0].view().to_owned(), |sum, part| sum + part.view())
    }
}
