//! Every kind of network as one sparse matrix: a row for each star, a column for each leaf.

use std::ops::Range;

use crate::backend::Backend;
use crate::{Kind, Method, Result};

/// The stars around one type of node.
pub(crate) struct Stars<'a, B: Backend> {
    whole: &'a B::Sparse,
    part: Option<B::Sparse>,
    /// Which rows of the adjacency these are.
    pub centres: Range<usize>,
    /// Which of its columns.
    pub leaves: Range<usize>,
}

impl<'a, B: Backend> Stars<'a, B> {
    pub fn new(backend: &B, network: &'a B::Network, side: usize, method: Method) -> Result<Self> {
        let (outline, whole) = (backend.outline(network), backend.adjacency(network));
        let (rows, columns) = backend.sparse_shape(whole);
        let centres = outline.types[side].clone();
        let leaves = match (outline.kind, method) {
            (Kind::Bipartite, _) => outline.types[1 - side].clone(),
            // As published, a directed star has only out-links.
            (Kind::Directed, Method::Paper) => 0..rows,
            _ => 0..columns,
        };
        let list =
            |range: &Range<usize>| (range.start as u32..range.end as u32).collect::<Vec<_>>();
        let part = (leaves.len() < columns)
            .then(|| backend.select(whole, &list(&centres), &list(&leaves)));
        Ok(Self { whole, part: part.transpose()?, centres, leaves })
    }

    pub fn matrix(&self) -> &B::Sparse {
        self.part.as_ref().unwrap_or(self.whole)
    }
}
