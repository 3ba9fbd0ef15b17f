//! Every kind of network as one sparse matrix: a row for each star, a column for each leaf.

use std::ops::Range;

use crate::backend::{Backend, Shape};
use crate::base::Result;
use crate::method::{Context, Method};

/// The stars around one type of node.
pub(super) struct Stars<B: Backend> {
    pub matrix: B::Sparse,
    /// The numbers of the nodes at their centres.
    pub centres: Range<usize>,
    /// The numbers of their leaves. Those past the nodes stand for something else, such as a node as a source.
    pub leaves: Range<usize>,
}

impl<B: Backend> Stars<B> {
    /// The stars of a graph whose centres are of the type `side`.
    pub fn around(context: &Context<B>, side: usize, method: Method) -> Result<Self> {
        let Context { backend, adjacency, outline, .. } = context;
        let centres = outline.types[side].clone();
        // As published, a directed star has only out-links.
        let has_all_leaves = context.schema().has_one_type() && method != Method::Paper;
        let leaves = match has_all_leaves {
            true => 0..outline.leaves(),
            false => outline.types[context.schema().partners[side][0]].clone(),
        };
        let matrix = match (centres.len(), leaves.len()) == adjacency.shape() {
            true => adjacency.clone(),
            false => backend.select(adjacency, &list(centres.clone()), &list(leaves.clone()))?,
        };
        Ok(Self { matrix, centres, leaves })
    }
}

pub(super) fn list(numbers: Range<usize>) -> Vec<u32> {
    (numbers.start as u32..numbers.end as u32).collect()
}
