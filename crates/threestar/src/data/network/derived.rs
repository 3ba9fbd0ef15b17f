//! Networks that are made from others.

use std::sync::Arc;

use super::assemble::assemble;
use super::ids::order;
use super::rows::{LazyWeights, Rows};
use super::{Cleaning, Edge, Ids, MOST_NODES, Network, NetworkBuilder};
use crate::base::{Error, Key, Pattern, Result};
use crate::data::{Attributes, Kind};

impl Network {
    /// Calls `visit` with the ends and the weight of each edge.
    fn for_each_edge(&self, mut visit: impl FnMut(&[usize], f64)) {
        for node in 0..self.node_count() {
            for Edge { target, resource, weight } in self.edges_from(node) {
                let ends = [node, target as usize, resource.unwrap_or(0) as usize];
                visit(&ends[..self.kind.ends()], weight);
            }
        }
    }

    pub(crate) fn has_edge(&self, ends: &[usize]) -> bool {
        let row = self.adjacency.row(ends[0]);
        let start = self.adjacency.offsets[ends[0]];
        let [first, last] = [0, 1]
            .map(|more| start + row.partition_point(|&leaf| (leaf as usize) < ends[1] + more));
        ends.get(2).map_or(first < last, |&third| {
            self.thirds[first..last].binary_search(&(third as u32)).is_ok()
        })
    }

    /// The same nodes with only the edges that are kept, and the ends of the others.
    pub(crate) fn partition(&self, is_kept: impl Fn(&[usize]) -> bool) -> (Self, Vec<Vec<usize>>) {
        let mut rows = Rows::default();
        let mut others = Vec::new();
        self.for_each_edge(|ends, weight| match is_kept(ends) {
            true => rows.extend(ends.iter().copied(), weight),
            false => others.push(ends.to_vec()),
        });
        let kept = assemble(self.kind, self.node_count(), vec![rows]);
        let network = Self {
            adjacency: Arc::new(kept.pattern),
            thirds: Arc::new(kept.thirds),
            weights: kept.weights,
            ids: self.ids.clone(),
            labels: self.labels.clone(),
            attributes: self.attributes.clone(),
            seeds: self.seeds.clone(),
            ..*self
        };
        (network, others)
    }

    /// The edges whose ends are all kept, if there are any, and the numbers here of the nodes that they touch.
    pub(crate) fn among(&self, is_kept: &[bool]) -> Result<Option<(Self, Vec<usize>)>> {
        let mut builder = NetworkBuilder::new(self.kind);
        let mut added = None;
        self.for_each_edge(|ends, weight| {
            if ends.iter().all(|&end| is_kept[end]) && !matches!(added, Some(Err(_))) {
                added = Some(match &Vec::from_iter(ends.iter().map(usize::to_string))[..] {
                    [user, tag, resource] => builder.add_triple(user, tag, resource, weight),
                    ids => builder.add_edge(&ids[0], &ids[1], weight),
                });
            }
        });
        let Some(()) = added.transpose()? else { return Ok(None) };
        let mut network = builder.build()?;
        let nodes: Vec<usize> =
            network.ids.iter().flat_map(Ids::iter).filter_map(|id| id.parse().ok()).collect();
        network.attributes = self.attributes().map(|attributes| {
            let mut numbers = vec![None; self.node_count()];
            for (number, &node) in nodes.iter().enumerate() {
                numbers[node] = Some(number);
            }
            Attributes::merged(nodes.len(), &[(attributes, &numbers)]).into()
        });
        Ok(Some((network, nodes)))
    }

    /// A graph of the same nodes in which the members of each of a hypergraph's groups stand in a ring, in an
    /// order by `key`. Each is linked to those up to `reach` places on, and shares out among them its entry of `weights`.
    ///
    /// A group that is capped, by its one of the `factors`, leaves out the nodes that are in no other. They would outnumber the rest.
    pub(crate) fn rings(&self, weights: &[f32], factors: &[f32], reach: usize, key: Key) -> Self {
        let mut rows = Rows::default();
        for group in 0..self.ids[0].len() {
            let mut ring = Vec::from_iter(self.adjacency.span(group));
            let member = |entry: usize| self.adjacency.columns[entry];
            ring.retain(|&entry| {
                factors.get(group).is_none_or(|&own| own == 1.0)
                    || self.degree(member(entry) as usize) > 1
            });
            ring.sort_by_cached_key(|&entry| key.child(group).bits(member(entry) as usize));
            let steps = reach.min(ring.len().saturating_sub(1));
            for (place, &entry) in ring.iter().enumerate() {
                for step in 1..=steps {
                    let mut ends = [member(entry), member(ring[(place + step) % ring.len()])];
                    ends.sort_unstable();
                    rows.push(ends, f64::from(weights[entry]) / steps as f64);
                }
            }
        }
        let graph = assemble(Kind::Graph, self.node_count(), vec![rows]);
        Self {
            kind: Kind::Graph,
            adjacency: Arc::new(graph.pattern),
            weights: graph.weights,
            ..self.without_edges(vec![(0..self.node_count()).map(|_| "").collect()])
        }
    }

    /// The pairs that a folksonomy's triples make between two of its types.
    pub(crate) fn projection(&self, sides: [usize; 2]) -> Pattern {
        let mut rows = Rows::default();
        self.for_each_edge(|ends, _| rows.push(sides.map(|side| ends[side] as u32), 1.0));
        assemble(Kind::Bipartite, self.node_count(), vec![rows]).pattern
    }

    /// This network with the edges of `added`, whose nodes that are `known` have those numbers here.
    pub(crate) fn joined(&self, added: &Self, known: &[Option<usize>]) -> Result<Joined> {
        let Union { ids, labels, old, numbers } = Union::of(self, added, known);
        if old.len() > MOST_NODES {
            return Err(Error::InvalidInput(format!(
                "there would be more than {MOST_NODES} nodes"
            )));
        }
        let mut rows = Rows::default();
        added.for_each_edge(|ends, weight| {
            rows.extend(ends.iter().map(|&end| numbers[1][end] as usize), weight)
        });
        let more = assemble(self.kind, old.len(), vec![rows]);

        // The new numbers are in the order of the old ones, so rows stay sorted.
        let sources = numbers[0].iter().map(|number| number + old.len() as u32);
        let leaves: Vec<u32> =
            numbers[0].iter().copied().chain(sources).take(self.adjacency.width).collect();
        let mut offsets = vec![0];
        let mut thirds = Vec::new();
        let mut weights = LazyWeights::default();
        let mut columns =
            Vec::with_capacity(self.adjacency.columns.len() + more.pattern.columns.len());
        let mut repeats = 0;
        let old_ends = |entry: usize| {
            (
                leaves[self.adjacency.columns[entry] as usize],
                self.thirds.get(entry).map(|&third| leaves[third as usize]),
            )
        };
        for (node, old) in old.iter().enumerate() {
            let mut rest = old.map_or(0..0, |old| self.adjacency.span(old));
            for new in more.pattern.span(node).map(Some).chain([None]) {
                let ends =
                    new.map(|entry| (more.pattern.columns[entry], more.thirds.get(entry).copied()));
                let end = ends
                    .and_then(|ends| rest.clone().find(|&entry| old_ends(entry) >= ends))
                    .unwrap_or(rest.end);
                let run = std::mem::replace(&mut rest.start, end)..end;
                for (at, &weight) in
                    self.weights.iter().flat_map(|all| &all[run.clone()]).enumerate()
                {
                    weights.set(columns.len() + at, weight);
                }
                columns.extend(
                    self.adjacency.columns[run.clone()].iter().map(|&leaf| leaves[leaf as usize]),
                );
                thirds.extend(
                    self.thirds.get(run).into_iter().flatten().map(|&third| leaves[third as usize]),
                );
                let Some((new, ends)) = new.zip(ends) else { break };
                let mut weight = more.weights.as_ref().map_or(1.0, |all| all[new]);
                if !rest.is_empty() && old_ends(rest.start) == ends {
                    weight += self.weights.as_ref().map_or(1.0, |all| all[rest.start]);
                    rest.start += 1;
                    repeats += 1;
                }
                weights.set(columns.len(), weight);
                columns.push(ends.0);
                thirds.extend(ends.1);
            }
            offsets.push(columns.len());
        }
        let places =
            numbers.each_ref().map(|own| Vec::from_iter(own.iter().map(|&at| Some(at as usize))));
        let described = [self, added].into_iter().zip(&places);
        let described = Vec::from_iter(
            described.filter_map(|(own, places)| Some((own.attributes()?, &places[..]))),
        );
        let mut is_touched = vec![false; old.len()];
        for (node, &number) in numbers[1].iter().enumerate() {
            is_touched[number as usize] |= added.degree(node) > 0
                || added.attributes().is_some_and(|own| !own.span(node).is_empty());
        }
        let network = Self {
            ids,
            labels,
            attributes: (!described.is_empty())
                .then(|| Attributes::merged(old.len(), &described).into()),
            seeds: None,
            weights: (!weights.are_all_one())
                .then(|| (0..columns.len()).map(|at| weights.get(at)).collect()),
            adjacency: Arc::new(Pattern { offsets, columns, width: more.pattern.width }),
            thirds: Arc::new(thirds),
            cleaning: Cleaning { repeats: repeats / self.kind.ends(), ..Cleaning::default() },
            ..*self
        };
        let [_, added] = places;
        Ok(Joined { network, old, added, is_touched })
    }
}

/// A network to which edges were added.
pub(crate) struct Joined {
    pub network: Network,
    /// Each node's number before, unless it is new.
    pub old: Vec<Option<usize>>,
    /// The number that each node of the added edges has now.
    pub added: Vec<Option<usize>>,
    /// Whether it is at the end of an added edge, or was given an attribute.
    pub is_touched: Vec<bool>,
}

/// The nodes of two networks together.
#[derive(Default)]
struct Union {
    ids: Vec<Ids>,
    labels: Vec<Ids>,
    /// Each one's number in the first network.
    old: Vec<Option<usize>>,
    /// For each of the two, its nodes' numbers in the union.
    numbers: [Vec<u32>; 2],
}

impl Union {
    fn of(first: &Network, second: &Network, known: &[Option<usize>]) -> Self {
        let mut union = Self::default();
        let mut starts = [0; 2];
        union.numbers = [first, second].map(|network| vec![0; network.node_count()]);
        for side in 0..first.ids.len() {
            let nodes = |which: usize, network: &'_ Network| {
                (0..network.ids[side].len()).map(move |index| (which, index))
            };
            let id = |&(which, index): &(usize, usize)| [first, second][which].ids[side].get(index);
            let mut new =
                nodes(1, second).filter(|node| known[starts[1] + node.1].is_none()).peekable();
            let mut old = nodes(0, first).peekable();
            let merged = std::iter::from_fn(|| {
                new.next_if(|new| old.peek().is_none_or(|old| order(id(new)) < order(id(old))))
                    .or_else(|| old.next())
            });
            let mut ids = Ids::default();
            let mut labels = Ids::default();
            let is_labelled = !(first.labels[side].is_empty() && second.labels[side].is_empty());
            for node @ (which, index) in merged {
                union.numbers[which][starts[which] + index] = union.old.len() as u32;
                union.old.push((which == 0).then_some(starts[0] + index));
                ids.push(id(&node));
                if is_labelled {
                    let own = &[first, second][which].labels[side];
                    labels.push(if own.is_empty() { "" } else { own.get(index) });
                }
            }
            union.ids.push(ids);
            union.labels.push(labels);
            starts = [starts[0] + first.ids[side].len(), starts[1] + second.ids[side].len()];
        }
        let [olds, news] = &mut union.numbers;
        for (number, known) in news.iter_mut().zip(known) {
            *number = known.map_or(*number, |old| olds[old]);
        }
        union
    }
}
