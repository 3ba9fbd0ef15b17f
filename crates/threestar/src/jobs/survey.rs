//! A network's shape, for a look before a fit.

use std::cmp::Reverse;

use rayon::prelude::*;
use serde::Serialize;

use crate::data::Network;
use crate::method::weights;

const HUBS: usize = 5;

/// What stands out in a network.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Survey {
    /// Each type of node, in the order of [`Kind::types`](crate::Kind::types).
    pub types: Vec<TypeSurvey>,
    /// The nodes with no edge.
    pub isolated_nodes: usize,
    /// The connected components that have an edge.
    pub components: usize,
    /// The nodes in the largest of them.
    pub largest_component: usize,
    /// In a directed graph, the edges whose reverse is there too.
    pub reciprocal_edges: Option<usize>,
    /// The edges' weights, unless all are 1.
    pub weights: Option<Spread>,
    /// The weight above which a fit damps a heavy tail, if there is one.
    pub damped_above: Option<f64>,
}

/// The nodes of one type.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct TypeSurvey {
    /// The type's name.
    #[serde(rename = "type")]
    pub name: &'static str,
    /// How many there are.
    pub nodes: usize,
    /// How many have exactly one edge.
    pub single_edge_nodes: usize,
    /// Their numbers of edges.
    pub degrees: Spread,
    /// Those with the most edges.
    pub hubs: Vec<Hub>,
}

/// A node with many edges.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Hub {
    /// Its id.
    pub node: String,
    /// Its display name, or else its id.
    pub label: String,
    /// Its number of edges.
    pub degree: usize,
}

/// How some numbers are spread.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[non_exhaustive]
#[expect(missing_docs, reason = "the names say it all")]
pub struct Spread {
    pub least: f64,
    pub median: f64,
    pub mean: f64,
    pub percentile_99: f64,
    pub most: f64,
}

impl Spread {
    fn of(mut values: Vec<f64>) -> Self {
        values.par_sort_unstable_by(f64::total_cmp);
        let at = |percent: usize| values[(values.len() - 1) * percent / 100];
        let mean = values.iter().sum::<f64>() / values.len() as f64;
        Self { least: at(0), median: at(50), mean, percentile_99: at(99), most: at(100) }
    }
}

impl Network {
    /// Measures the degrees, the components and the weights.
    pub fn survey(&self) -> Survey {
        let nodes = self.node_count();
        let mut sizes = vec![0; nodes];
        for root in self.components() {
            sizes[root as usize] += 1;
        }
        let is_returned = |node: usize, target: u32| {
            self.adjacency.row(target as usize).binary_search(&(node as u32)).is_ok()
        };
        let returned = |node: usize| {
            self.edges_from(node).filter(|edge| is_returned(node, edge.target)).count()
        };
        let all_weights =
            || (0..nodes).flat_map(|node| self.edges_from(node)).map(|edge| edge.weight).collect();
        let knee = weights::scale(&self.degrees().sample).map(|scale| scale.knee);
        Survey {
            types: (0..self.ids().len()).map(|side| self.survey_type(side)).collect(),
            isolated_nodes: sizes.iter().filter(|&&size| size == 1).count(),
            components: sizes.iter().filter(|&&size| size > 1).count(),
            largest_component: sizes.iter().copied().max().unwrap_or(0),
            reciprocal_edges: self
                .schema()
                .is_directed
                .then(|| (0..nodes).into_par_iter().map(returned).sum()),
            weights: self.is_weighted().then(|| Spread::of(all_weights())),
            damped_above: knee
                .filter(|knee| self.weights.iter().flatten().any(|weight| *weight > 2.0 * knee)),
        }
    }

    fn survey_type(&self, side: usize) -> TypeSurvey {
        let ids = &self.ids()[side];
        let labels = &self.labels()[side];
        let first: usize = self.ids()[..side].iter().map(|ids| ids.len()).sum();
        let degree = |index: usize| self.degree(first + index);
        let mut order: Vec<usize> = (0..ids.len()).collect();
        order.par_sort_by_key(|&index| Reverse(degree(index)));
        let hub = |&index: &usize| {
            let label =
                (!labels.is_empty()).then(|| labels.get(index)).filter(|label| !label.is_empty());
            Hub {
                node: ids.get(index).into(),
                label: label.unwrap_or(ids.get(index)).into(),
                degree: degree(index),
            }
        };
        TypeSurvey {
            name: self.kind().types()[side],
            nodes: ids.len(),
            single_edge_nodes: order.iter().filter(|&&index| degree(index) == 1).count(),
            degrees: Spread::of(order.iter().map(|&index| degree(index) as f64).collect()),
            hubs: order.iter().take(HUBS).map(hub).collect(),
        }
    }
}
