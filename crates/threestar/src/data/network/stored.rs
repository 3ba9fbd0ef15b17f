//! A network as plain arrays, for storing it.

use std::borrow::Cow;
use std::sync::Arc;

use rayon::prelude::*;

use super::{Cleaning, Network};
use crate::base::{Error, Pattern, Result, are_offsets};
use crate::data::{Ids, Kind};

/// Every edge at each of its ends, as compressed rows by node number.
#[derive(Debug, Clone)]
pub struct Adjacency<'a> {
    /// Where each node's row starts, and where the last ends.
    pub offsets: Cow<'a, [usize]>,
    /// The other ends, ascending in each row. A directed edge's source j is n + j in its target's row.
    /// A triple has its user in its tag's row, and its tag in the other two.
    pub columns: Cow<'a, [u32]>,
    /// A triple's remaining end.
    pub thirds: Cow<'a, [u32]>,
    /// The weights, unless all are 1.
    pub weights: Option<Cow<'a, [f64]>>,
}

impl Adjacency<'_> {
    /// The whole, from shards that each have all the rows and the entries of some.
    ///
    /// # Errors
    /// If they are not the shards of one network.
    pub fn join(mut shards: Vec<Self>) -> Result<Self> {
        if shards.len() == 1 {
            return Ok(shards.remove(0));
        }
        let is_sound = |shard: &Self| {
            let entries = shard.columns.len();
            shard.offsets.len() == shards[0].offsets.len()
                && are_offsets(&shard.offsets, entries)
                && [0, entries].contains(&shard.thirds.len())
                && shard.weights.iter().all(|weights| weights.len() == entries)
        };
        if shards.is_empty() || !shards.iter().all(is_sound) {
            return Err(Error::InvalidInput("the shards are not of one network".into()));
        }
        let mut offsets = vec![0];
        let mut columns = Vec::new();
        let mut thirds = Vec::new();
        let mut weights = shards.iter().any(|shard| shard.weights.is_some()).then(Vec::new);
        for row in 1..shards[0].offsets.len() {
            for shard in &shards {
                let span = shard.offsets[row - 1]..shard.offsets[row];
                columns.extend(&shard.columns[span.clone()]);
                thirds.extend(shard.thirds.get(span.clone()).unwrap_or_default());
                if let Some(weights) = &mut weights {
                    weights.extend(
                        span.map(|entry| shard.weights.as_ref().map_or(1.0, |own| own[entry])),
                    );
                }
            }
            offsets.push(columns.len());
        }
        Ok(Self {
            offsets: offsets.into(),
            columns: columns.into(),
            thirds: thirds.into(),
            weights: weights.map(Into::into),
        })
    }
}

impl Network {
    /// Its arrays.
    pub fn adjacency(&self) -> Adjacency<'_> {
        Adjacency {
            offsets: Cow::from(&self.adjacency.offsets),
            columns: Cow::from(&self.adjacency.columns),
            thirds: Cow::from(&**self.thirds),
            weights: self.weights.as_ref().map(Cow::from),
        }
    }

    /// The network of these nodes with these arrays, if they are sound.
    pub(crate) fn from_arrays(
        kind: Kind,
        ids: &[Ids],
        labels: &[Ids],
        Adjacency { offsets, columns, thirds, weights }: Adjacency,
    ) -> Option<Self> {
        let firsts = crate::base::offsets(ids.iter().map(Ids::len));
        let nodes_of = |side: usize| firsts[side]..firsts[side + 1];
        let nodes = firsts[ids.len()];
        let width = nodes * kind.schema().roles();
        let lie_in = |ends: &[u32], side: usize| {
            let range = if ids.len() == 1 { 0..width } else { nodes_of(side) };
            let first = range.start as u32;
            let count = range.len() as u32;
            ends.par_chunks(1 << 16).all(|ends| {
                ends.iter().fold(true, |all, end| all & (end.wrapping_sub(first) < count))
            })
        };
        let has_its_partners = |side: usize| {
            let own = nodes_of(side);
            let [other, third] = kind.schema().partners[side];
            let span = offsets[own.start]..offsets[own.end];
            lie_in(&columns[span.clone()], other)
                && lie_in(thirds.get(span).unwrap_or_default(), third)
        };
        let is_sound = offsets.len() == nodes + 1
            && are_offsets(&offsets, columns.len())
            && thirds.len() == columns.len() * (kind.ends() - 2)
            && weights.iter().all(|weights| {
                weights.len() == columns.len()
                    && weights.iter().all(|&weight| weight > 0.0 && weight.is_finite())
            })
            && (0..ids.len()).all(has_its_partners);
        let pattern =
            Pattern { offsets: offsets.into_owned(), columns: columns.into_owned(), width };
        is_sound.then(|| Self {
            kind,
            ids: ids.into(),
            labels: labels.into(),
            adjacency: Arc::new(pattern),
            thirds: Arc::new(thirds.into_owned()),
            weights: weights.map(Cow::into_owned),
            cleaning: Cleaning::default(),
            has_exact_tags: false,
            attributes: None,
            seeds: None,
        })
    }
}
