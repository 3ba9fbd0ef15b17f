//! Networks, and what nodes can have in communities: counts, shares, memberships or a partition.

mod attributes;
mod components;
mod network;
mod partition;
mod schema;
mod seeds;
mod shares;
mod weights;

pub use attributes::{AttributeTable, Attributes, Roster, Value};
pub use components::Members;
pub(crate) use components::{DisjointSets, pieces};
pub use network::{
    Adjacency, Cleaning, Degrees, Edge, IdColumn, IdTable, Ids, MOST_NODES, Negative, Network,
    NetworkBuilder, NodeCode, Tidying, fold_tag,
};
pub(crate) use network::{Batch, Census, Joined, Merged, Rows, assemble_only, doubled, sampled};
pub use partition::{Partition, UNPLACED};
pub use schema::{Kind, Schema};
pub(crate) use schema::{RESOURCE, TAG, USER};
pub use seeds::Seeds;
pub use shares::{Counts, MEMBER_THRESHOLD, Shares, SparseRows};
pub(crate) use shares::{Memberships, add_repeats, fractions, normalise, numbers_of};
pub use weights::{DegreeCap, WeightScale};
