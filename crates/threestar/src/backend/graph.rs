//! The part of the seam on which local moves work.

use std::sync::atomic::AtomicBool;

use serde::{Deserialize, Serialize};

use super::Key;
use crate::base::Result;

/// A network as undirected pairs of nodes, or a contraction of one.
///
/// Its weights are whole numbers, so their sums are exact in any order. Every back end therefore
/// makes the very same moves.
pub trait Graph: Sized {
    /// The weight at each node, that of the edges contracted into it included.
    fn volumes(&self) -> &[f64];

    /// The part of each volume that leads to other nodes.
    fn cuts(&self) -> &[f64];

    /// The best community for each of the `nodes`, ascending, were it the only one to move. A node that
    /// would move sets `awake` for its neighbours outside the community that it chose.
    fn best_moves(&self, round: &Round, nodes: &[u32], awake: &[AtomicBool]) -> Result<Vec<Move>>;

    /// The graph with a node for each of `k` communities. `labels` has each node's.
    fn contract(&self, labels: &[u32], k: usize) -> Result<Self>;

    /// The results of `job` for each number below `count`, in order. They may run at once.
    fn each<T: Send>(
        &self,
        count: usize,
        job: impl Fn(&Self, usize) -> Result<T> + Sync,
    ) -> Result<Vec<T>> {
        (0..count).map(|number| job(self, number)).collect()
    }
}

/// What nodes choose by. A community is worth the weight of the node's edges into it, less `penalty`
/// times the node's volume times the community's without the node.
#[derive(Debug, Clone, Copy)]
pub struct Round<'a> {
    /// Each node's community.
    pub labels: &'a [u32],
    /// Each community's volume. There are no more of them than nodes, or one more.
    pub volumes: &'a [f64],
    /// Modularity's resolution, over the total volume.
    pub penalty: f64,
    /// It breaks ties between other communities. A tie with the node's own is no reason to move.
    pub key: Key,
}

/// A node's choice.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Move {
    /// The best community, which may be its own.
    pub to: u32,
    /// The weight of its edges into that one.
    pub gained: u32,
    /// And into its own.
    pub lost: u32,
}
