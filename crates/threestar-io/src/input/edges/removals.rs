//! KONECT's rows of weight -1, each of which takes away an edge that another row added.

use std::collections::HashMap;
use std::sync::{Mutex, PoisonError};

use threestar::{Ids, Network, NetworkBuilder};

#[derive(Debug, Default)]
pub(super) struct Removals(Mutex<Vec<[String; 2]>>);

impl Removals {
    pub fn push(&self, source: &str, target: &str) {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).push([source.into(), target.into()]);
    }

    pub fn len(&self) -> usize {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).len()
    }

    /// The edges that are left of `network`, and all its nodes.
    pub fn apply(&self, mut network: Network) -> threestar::Result<NetworkBuilder> {
        let is_undirected = network.schema().is_undirected();
        let rows = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let mut removed = HashMap::<[&str; 2], f64>::new();
        for [source, target] in rows.iter() {
            *removed.entry([source, target]).or_default() += 1.0;
            if is_undirected {
                *removed.entry([target, source]).or_default() += 1.0;
            }
        }
        network.add_directions();
        let mut left = NetworkBuilder::new(network.kind());
        let mut codes = Vec::new();
        for (side, ids) in network.ids().iter().enumerate() {
            codes.extend(ids.iter().map(|id| left.add_node(side, id)));
        }
        let ids = Vec::from_iter(network.ids().iter().flat_map(Ids::iter));
        for source in 0..ids.len() {
            for edge in network.edges_from(source) {
                let target = edge.target as usize;
                let weight = edge.weight - removed.get(&[ids[source], ids[target]]).unwrap_or(&0.0);
                if weight > 0.0 {
                    left.add_edge_between([codes[source], codes[target]], weight)?;
                }
            }
        }
        Ok(left)
    }
}
