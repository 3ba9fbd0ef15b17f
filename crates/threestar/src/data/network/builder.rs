//! Collecting edges by id.

use std::sync::Arc;

use rayon::prelude::*;

use super::assemble::assemble;
use super::ids::{Interner, Numbering};
use super::rows::Rows;
use super::tidy::{Tidying, tidy};
use super::{Cleaning, Ids, Network};
use crate::base::{Error, Result, offsets};
use crate::data::Kind;

/// The most nodes in a network. Twice this many columns, each with a direction bit, still fit in 32 bits.
pub const MOST_NODES: usize = 1 << 30;

/// Sums of up to 10^8 such weights stay finite.
const MOST_WEIGHT: f64 = 1e300;

/// What to make of a negative weight, which is otherwise refused.
#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Negative {
    /// Drop the edge, and keep its nodes.
    Drop,
    /// Take the weight's size.
    Abs,
}

/// Collects edges, in any order, and builds a [`Network`].
///
/// Repeated edges add their weights, in either direction. Only if every row has its mirror image, as in a
/// symmetric matrix, does each pair of rows count once. Self-loops and edges of weight zero are dropped, and
/// their nodes kept. Tags that differ only in letter case or spacing take their commonest spelling.
///
/// ```
/// use threestar::{Kind, NetworkBuilder};
///
/// let mut builder = NetworkBuilder::new(Kind::Graph);
/// builder.add_edge("Cosette", "Marius", 21.0)?;
/// builder.add_edge("Marius", "Cosette", 21.0)?;
/// builder.add_edge("Javert", "Javert", 1.0)?;
/// let network = builder.build()?;
/// assert_eq!((network.node_count(), network.edge_count()), (3, 1));
/// # Ok::<(), threestar::Error>(())
/// ```
#[derive(Debug)]
pub struct NetworkBuilder {
    pub(super) kind: Kind,
    pub(super) interners: Vec<Interner>,
    pub(super) rows: Rows,
    pub(super) cleaning: Cleaning,
    tidying: Tidying,
    negative: Option<Negative>,
}

/// A node in one [`NetworkBuilder`], which spares looking up its id again.
#[derive(Debug, Clone, Copy)]
pub struct NodeCode(u32);

impl NetworkBuilder {
    /// A builder with no edges.
    pub fn new(kind: Kind) -> Self {
        let interners = kind.types().iter().map(|_| Interner::default()).collect();
        Self {
            kind,
            interners,
            rows: Rows::default(),
            cleaning: Cleaning::default(),
            tidying: Tidying::default(),
            negative: None,
        }
    }

    /// A builder of a folksonomy that is tidied in another way than the default.
    pub fn folksonomy(tidying: Tidying) -> Self {
        Self { tidying, ..Self::new(Kind::Folksonomy) }
    }

    /// This builder, with a way to take negative weights, or none.
    #[must_use]
    pub fn with_negative(self, negative: Option<Negative>) -> Self {
        Self { negative, ..self }
    }

    /// Counts a row that has a blank id, and so is no edge.
    pub fn skip_blank(&mut self) {
        self.cleaning.rows += 1;
        self.cleaning.blank_ids += 1;
    }

    /// Adds an edge to a graph.
    ///
    /// # Errors
    /// If the weight is negative or not finite, or the network takes triples.
    #[inline]
    pub fn add_edge(&mut self, source: &str, target: &str, weight: f64) -> Result<()> {
        self.add([source, target], weight)
    }

    /// Adds a triple to a folksonomy.
    ///
    /// # Errors
    /// If the weight is negative or not finite, or the network takes pairs.
    #[inline]
    pub fn add_triple(&mut self, user: &str, tag: &str, resource: &str, weight: f64) -> Result<()> {
        self.add([user, tag, resource], weight)
    }

    #[inline]
    fn add<const ENDS: usize>(&mut self, ids: [&str; ENDS], weight: f64) -> Result<()> {
        self.check::<ENDS>(weight)?;
        let last_type = self.interners.len() - 1;
        let ends: [u32; ENDS] =
            std::array::from_fn(|end| self.interners[end.min(last_type)].code(ids[end]));
        self.push(ends, weight);
        Ok(())
    }

    #[inline]
    pub(super) fn check<const ENDS: usize>(&self, weight: f64) -> Result<()> {
        if ENDS != self.kind.ends() {
            return Err(Error::InvalidInput(
                "a folksonomy takes triples, and a graph takes pairs".into(),
            ));
        }
        let size = if self.negative.is_some() { weight.abs() } else { weight };
        if (0.0..=MOST_WEIGHT).contains(&size) { Ok(()) } else { Err(bad_weight(size)) }
    }

    #[inline]
    pub(super) fn push<const ENDS: usize>(&mut self, ends: [u32; ENDS], weight: f64) {
        self.cleaning.rows += 1;
        if self.interners.len() == 1 && ends[0] == ends[1] {
            self.cleaning.self_loops += 1;
        } else if weight == 0.0 {
            self.cleaning.zero_weights += 1;
        } else if weight < 0.0 && self.negative == Some(Negative::Drop) {
            self.cleaning.negative_weights += 1;
        } else {
            self.rows.push(ends, weight.abs());
        }
    }

    /// Adds a node that may have no edge, of the type that is `side`th in [`Kind::types`].
    ///
    /// # Panics
    /// If the kind has no such type.
    pub fn add_node(&mut self, side: usize, id: &str) -> NodeCode {
        NodeCode(self.interners[side].code(id))
    }

    /// As [`add_edge`](Self::add_edge), for two of this builder's nodes, with a bipartite graph's left one first.
    ///
    /// # Errors
    /// As [`add_edge`](Self::add_edge).
    #[inline]
    pub fn add_edge_between(&mut self, ends: [NodeCode; 2], weight: f64) -> Result<()> {
        self.check::<2>(weight).map(|()| self.push(ends.map(|end| end.0), weight))
    }

    /// Whether a node of any type has this id.
    pub fn has_node(&self, id: &str) -> bool {
        self.interners.iter().any(|interner| interner.contains(id))
    }

    /// The number of edges or triples that were added, with repeats.
    pub fn row_count(&self) -> usize {
        self.cleaning.rows
    }

    /// Builds the network.
    ///
    /// # Errors
    /// If it has no edge, or more than [`MOST_NODES`].
    pub fn build(self) -> Result<Network> {
        Self::build_together(vec![self])
    }

    /// Builds one network from builders of one kind, such as several threads have filled.
    ///
    /// # Errors
    /// As [`build`](Self::build), or if their kinds differ.
    pub fn build_together(mut parts: Vec<Self>) -> Result<Network> {
        let mut cleaning =
            parts.iter().fold(Cleaning::default(), |sum, part| sum.with_rows_of(&part.cleaning));
        require_edges(&cleaning)?;
        let kind = parts[0].kind;
        let tidying = parts[0].tidying;
        if parts.iter().any(|part| (part.kind, part.tidying) != (kind, tidying)) {
            return Err(Error::InvalidInput("the parts are of different kinds".into()));
        }

        let (numberings, mut ids): (Vec<Numbering>, Vec<Ids>) = (0..kind.types().len())
            .map(|side| {
                Numbering::merge(
                    &parts.iter().map(|part| &part.interners[side]).collect::<Vec<_>>(),
                )
            })
            .unzip();
        require_few_nodes(&ids)?;
        let mut rows: Vec<Rows> = parts.drain(..).map(|part| part.rows).collect();
        map_ends(&mut rows, kind, |part, end, code| {
            numberings[kind.schema().ends[end]].position(part, code)
        });
        if kind.schema().tags.is_some() {
            tidy(&mut ids, &mut rows, tidying, &mut cleaning);
            if rows.iter().all(|part| part.ends.is_empty()) {
                return Err(Error::InvalidInput(
                    "the filters for rare users, tags and resources leave no triple".into(),
                ));
            }
        }
        let firsts = offsets(ids.iter().map(Ids::len));
        if ids.len() > 1 {
            map_ends(&mut rows, kind, |_, end, position| position + firsts[end] as u32);
        }

        let merged = assemble(kind, firsts[ids.len()], rows);
        Ok(Network {
            kind,
            labels: vec![Ids::default(); ids.len()],
            ids,
            adjacency: Arc::new(merged.pattern),
            thirds: Arc::new(merged.thirds),
            weights: merged.weights,
            has_exact_tags: tidying.exact_tags,
            attributes: None,
            seeds: None,
            cleaning: Cleaning {
                repeats: merged.repeated_ends / kind.ends(),
                both_directions: merged.ends_both_ways / kind.ends(),
                mirrored: merged.is_mirrored,
                ..cleaning
            },
        })
    }
}

pub(super) fn require_edges(cleaning: &Cleaning) -> Result<()> {
    let cause = match cleaning.rows {
        0 => "",
        rows if rows == cleaning.blank_ids => ": every row has a blank id",
        _ => ": every row is a self-loop or has no weight above 0",
    };
    if cleaning.edges() > 0 {
        Ok(())
    } else {
        Err(Error::InvalidInput(format!("there are no edges{cause}")))
    }
}

/// Returns their number.
pub(super) fn require_few_nodes(ids: &[Ids]) -> Result<usize> {
    match ids.iter().map(Ids::len).sum() {
        nodes @ ..=MOST_NODES => Ok(nodes),
        nodes => Err(Error::InvalidInput(format!(
            "there are {nodes} nodes, and the limit is {MOST_NODES}"
        ))),
    }
}

/// Replaces each end of each row, given the numbers of its part and of the end.
pub(super) fn map_ends(
    parts: &mut [Rows],
    kind: Kind,
    map: impl Fn(usize, usize, u32) -> u32 + Sync,
) {
    parts.par_iter_mut().enumerate().for_each(|(part, rows)| {
        for row in rows.ends.chunks_exact_mut(kind.ends()) {
            row.iter_mut().enumerate().for_each(|(end, node)| *node = map(part, end, *node));
        }
    });
}

#[cold]
fn bad_weight(weight: f64) -> Error {
    Error::InvalidInput(match weight {
        _ if weight.is_nan() => "the weight is NaN, not a number".to_owned(),
        _ if weight.is_infinite() => "the weight is infinite".to_owned(),
        ..0.0 => format!("the weight {weight} is negative"),
        _ => format!("the weight {weight:e} is above the limit of {MOST_WEIGHT:e}"),
    })
}
