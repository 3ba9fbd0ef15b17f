//! A network on its way to a back end.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::Networks;
use crate::base::Result;
use crate::data::{DegreeCap, Degrees, Kind, Network, Schema, WeightScale};

/// Edges that a back end can take in: a [`Network`] in this process, or one that a cluster has read.
pub trait Source<B: Networks> {
    /// The network. It may lack its edges.
    fn nodes(&self) -> &Network;

    /// The degrees, and a sample of the weights.
    fn degrees(&self) -> Degrees;

    /// As [`Networks::load`]. It is called once.
    fn load(&self, backend: &B, outline: &Outline) -> Result<(B::Network, B::Sparse)>;
}

impl<B: Networks> Source<B> for Network {
    fn nodes(&self) -> &Network {
        self
    }

    fn degrees(&self) -> Degrees {
        self.degrees()
    }

    fn load(&self, backend: &B, outline: &Outline) -> Result<(B::Network, B::Sparse)> {
        backend.load(self, outline)
    }
}

/// The size of a network, and how its edges are to be weighed.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Outline {
    /// What an edge means.
    pub kind: Kind,
    /// The numbers of the nodes of each type.
    pub types: Vec<Range<usize>>,
    /// The number of edges.
    pub edges: usize,
    /// The unit of the weights, unless all are 1.
    pub scale: Option<WeightScale>,
    /// The limit on the most active users, or on the largest groups.
    pub cap: DegreeCap,
}

impl Outline {
    /// What an edge's ends are.
    #[inline]
    pub fn schema(&self) -> &'static Schema {
        self.kind.schema()
    }

    /// The number of nodes.
    pub fn nodes(&self) -> usize {
        self.types[self.types.len() - 1].end
    }

    /// The number of columns of the adjacency.
    pub fn leaves(&self) -> usize {
        self.nodes() * self.schema().roles()
    }

    /// Whether any edge counts for other than 1.
    pub(crate) fn is_weighted(&self) -> bool {
        self.scale.is_some() || self.cap.applies()
    }
}
