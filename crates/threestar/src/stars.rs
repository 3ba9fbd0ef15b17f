//! Every kind of network as one sparse matrix: a row for each star, a column for each leaf.

use std::ops::Range;

use crate::backend::Backend;
use crate::{Kind, Method, Result};

/// The stars around one type of node.
pub(crate) struct Stars<'a, B: Backend> {
    matrix: Matrix<'a, B::Sparse>,
    /// The numbers of the nodes at their centres.
    pub centres: Range<usize>,
    /// The numbers of their leaves. Those past the nodes stand for something else, such as a node as a source.
    pub leaves: Range<usize>,
}

enum Matrix<'a, Sparse> {
    Adjacency(&'a Sparse),
    Own(Sparse),
}

impl<'a, B: Backend> Stars<'a, B> {
    /// The stars of a graph.
    pub fn new(backend: &B, network: &'a B::Network, side: usize, method: Method) -> Result<Self> {
        let (outline, whole) = (backend.outline(network), backend.adjacency(network));
        let (rows, columns) = backend.sparse_shape(whole);
        let centres = outline.types[side].clone();
        let leaves = match (outline.kind, method) {
            (Kind::Bipartite, _) => outline.types[1 - side].clone(),
            // As published, a directed star has only out-links.
            (Kind::Directed, Method::Paper) => 0..rows,
            _ => return Ok(Self { matrix: Matrix::Adjacency(whole), centres, leaves: 0..columns }),
        };
        Ok(Self::of(
            backend.select(whole, &list(centres.clone()), &list(leaves.clone()))?,
            centres,
            leaves,
        ))
    }

    pub fn of(matrix: B::Sparse, centres: Range<usize>, leaves: Range<usize>) -> Self {
        Self { matrix: Matrix::Own(matrix), centres, leaves }
    }

    pub fn matrix(&self) -> &B::Sparse {
        match &self.matrix {
            Matrix::Adjacency(matrix) => matrix,
            Matrix::Own(matrix) => matrix,
        }
    }
}

pub(crate) fn list(numbers: Range<usize>) -> Vec<u32> {
    (numbers.start as u32..numbers.end as u32).collect()
}
