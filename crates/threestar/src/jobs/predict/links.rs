//! Missing links, from the communities and from the paths between two nodes.

use std::ops::Range;
use std::sync::OnceLock;

use rayon::prelude::*;

use super::Scored;
use super::logit::{Choice, Logit};
use super::paths::{Graph, Paths};
use crate::base::Tally;
use crate::base::{Key, best};
use crate::method::tuning;
use crate::model::{Affinity, Model};

const KINDS_OF_EVIDENCE: usize = tuning::LINK_WEIGHTS.len();

/// The weights are set on this many edges, each held out in turn, and as many pairs without one.
const EXAMPLES: usize = 1200;
const TARGETS_PER_SOURCE: usize = 4;

/// Each way of finding candidates gives this many more than are asked for.
const SPARE_CANDIDATES: usize = 100;

/// Links from one type of node to the same or another.
#[derive(Debug)]
pub(super) struct Links {
    graph: Graph,
    /// The sources' and the targets' places in [`Kind::types`](crate::Kind::types).
    sides: [usize; 2],
    affinity: Affinity,
    /// The number of edges out of all sources, and the mean at one.
    edges: f32,
    mean_degree: f32,
    logit: Logit<KINDS_OF_EVIDENCE>,
    /// For each target, a factor on its scores. It is empty if there are none.
    factors: Vec<f32>,
    /// The most telling members of each community, among the sources and among the targets.
    leaders: [OnceLock<Vec<Vec<usize>>>; 2],
}

/// One thread's working space.
pub(super) struct Scratch<'a> {
    paths: Paths<'a>,
    further: Tally,
}

impl Links {
    pub fn new(model: &Model, graph: Graph, sides: [usize; 2], factors: Vec<f32>) -> Self {
        let sources = model.nodes_of(sides[0]);
        let ends = graph.0.offsets[sources.end] - graph.0.offsets[sources.start];
        let edges = ends.max(1) as f32 / if graph.is_directed() { 2.0 } else { 1.0 };
        let mut links = Self {
            graph,
            sides,
            affinity: Affinity::of(model),
            edges,
            mean_degree: (edges / sources.len() as f32).max(1.0),
            logit: Logit(tuning::LINK_WEIGHTS),
            factors,
            leaders: Default::default(),
        };
        links.logit = Logit(tuning::LINK_WEIGHTS).learn(&links.examples(model, sources));
        links
    }

    pub fn scratch(&self) -> Scratch<'_> {
        Scratch { paths: Paths::new(&self.graph), further: Tally::new(self.graph.nodes()) }
    }

    /// The chance that a pair like this is linked. An edge that was fitted is scored as if it had not been.
    pub fn score(&self, model: &Model, scratch: &mut Scratch, ends: &[usize]) -> f64 {
        self.score_from(model, scratch, oriented(model, ends))
    }

    fn score_from(
        &self,
        model: &Model,
        scratch: &mut Scratch,
        [source, target]: [usize; 2],
    ) -> f64 {
        scratch.paths.open(source, self.graph.has_edge(source, target).then_some(target));
        let pairs: f64 = self.sides.iter().map(|&side| model.ids[side].len() as f64).product();
        let prior = f64::from(self.edges) / (pairs - f64::from(self.edges)).max(1.0);
        let degrees = [source, target].map(|end| f64::from(self.graph.degree(end)));
        // A node with no edge lacks paths to everything, which says nothing against this link.
        let lift = match degrees.contains(&0.0) {
            true => degrees[0].max(degrees[1]).max(1.0) / f64::from(self.mean_degree),
            false => {
                self.logit.score(&self.evidence(model, &scratch.paths, target)).min(500.0).exp()
            }
        };
        let odds = prior * lift;
        f64::from(self.factors.get(target).copied().unwrap_or(1.0)) * odds / (1.0 + odds)
    }

    /// How many times as likely as chance the communities alone make the edge.
    pub fn lift(&self, model: &Model, ends: [usize; 2]) -> f32 {
        self.affinity.lift(model.shares.row(ends[0]), model.shares.row(ends[1]))
    }

    /// The `top` likeliest targets that `source` does not link to yet.
    pub fn suggest(
        &self,
        model: &Model,
        scratch: &mut Scratch,
        source: usize,
        top: usize,
    ) -> Vec<Scored> {
        let graph = &self.graph;
        let count = top.saturating_add(SPARE_CANDIDATES);
        let is_new = |node: usize| node != source && !graph.has_edge(source, node);
        scratch.paths.open(source, None);
        let alike = Vec::from_iter(scratch.paths.alike.entries().filter(|entry| entry.0 != source));
        scratch.further.clear();
        graph.spread(&best(alike.iter().copied(), 2 * SPARE_CANDIDATES), 0, &mut scratch.further);
        let mut found = best(scratch.further.entries().filter(|entry| is_new(entry.0)), count);
        if self.sides[0] == self.sides[1] {
            found.extend(best(alike.into_iter().filter(|entry| is_new(entry.0)), count));
            let followers = graph.out_and_in(source)[1].iter().map(|&leaf| graph.node(leaf));
            found
                .extend(followers.filter(|&node| is_new(node)).take(count).map(|node| (node, 0.0)));
        }
        let reached = model.shares.row(source).iter().flat_map(|&(own, share)| {
            self.affinity
                .partners(own)
                .iter()
                .map(move |&(other, lift)| (other as usize, share * lift))
        });
        let leaders = best(reached, 3)
            .into_iter()
            .flat_map(|(community, _)| &self.leaders(model, 1)[community]);
        let candidates = found
            .into_iter()
            .map(|entry| entry.0)
            .chain(leaders.copied().filter(|&node| is_new(node)));
        // All candidates are scored from the source, which is quick, and the best once more from their proper end.
        let scored = unique(candidates.collect())
            .map(|target| (target, self.score_from(model, scratch, [source, target])));
        let found = best(scored, top);
        best(
            found
                .into_iter()
                .map(|(target, _)| (target, self.score(model, scratch, &[source, target]))),
            top,
        )
    }

    /// The `top` nodes most like `source`, by the mean of the cosines between their shares and between their neighbours.
    pub fn similar(
        &self,
        model: &Model,
        scratch: &mut Scratch,
        source: usize,
        top: usize,
    ) -> Vec<Scored> {
        let graph = &self.graph;
        let own = model.shares.row(source);
        scratch.paths.open(source, None);
        let alike = scratch
            .paths
            .alike
            .entries()
            .map(|(node, sum)| (node, sum / graph.degree(node).sqrt()));
        let alike =
            best(alike, top.saturating_add(SPARE_CANDIDATES)).into_iter().map(|entry| entry.0);
        let leaders =
            own.iter().take(2).flat_map(|share| &self.leaders(model, 0)[share.0 as usize]);
        let dot = |one: &[(u32, f32)], other: &[(u32, f32)]| -> f32 {
            one.iter().filter_map(|a| Some(a.1 * other.iter().find(|b| b.0 == a.0)?.1)).sum()
        };
        let likeness = |node: usize| {
            let other = model.shares.row(node);
            let shares = dot(own, other) / (dot(own, own) * dot(other, other)).sqrt().max(1e-9);
            let neighbours = scratch.paths.to(node).common
                / (graph.degree(source) * graph.degree(node)).sqrt().max(1.0);
            (node, f64::from(shares.midpoint(neighbours).min(1.0)))
        };
        best(
            unique(alike.chain(leaders.copied()).collect())
                .filter(|&node| node != source)
                .map(likeness),
            top,
        )
    }

    fn leaders(&self, model: &Model, end: usize) -> &[Vec<usize>] {
        self.leaders[end].get_or_init(|| model.leaders(self.sides[end], SPARE_CANDIDATES / 2))
    }

    /// In order: paths of two edges, paths of three, the communities' expectation, the two degrees,
    /// the common neighbours as parts of those, the reverse edge, and a constant.
    fn evidence(&self, model: &Model, paths: &Paths, target: usize) -> [f32; KINDS_OF_EVIDENCE] {
        let graph = &self.graph;
        let ends = [paths.source, target];
        let counts = paths.to(target);
        let seen = f32::from(paths.unseen.is_some());
        let [sent, received] =
            [0, 1].map(|end| (graph.out_and_in(ends[end])[end].len() as f32 - seen).max(0.5));
        let [sent, received] = match model.schema().is_undirected() {
            true => [sent.min(received), sent.max(received)],
            false => [sent, received],
        };
        let degrees = ends.map(|end| graph.degree(end).max(1.0));
        let lift = match paths.unseen {
            Some(_) => self.affinity.lift_unseen(ends.map(|end| model.shares.row(end)), degrees),
            None => self.lift(model, ends),
        };
        let [one, other] = degrees.map(|degree| (degree - seen).max(1.0));
        // Each logarithm starts from half of what a single typical path would bring.
        let half_path = 0.5 / self.mean_degree;
        [
            (counts.two / half_path).ln_1p(),
            (counts.three / half_path * self.mean_degree).ln_1p(),
            ((lift + tuning::LEAST_LINK_LIFT) * sent * received / self.mean_degree.powi(2)).ln(),
            (sent / self.mean_degree).ln(),
            (received / self.mean_degree).ln(),
            counts.common / one.min(other),
            counts.common / one.max(other),
            f32::from(graph.is_directed() && graph.has_edge(target, paths.source)),
            // The other terms are hardly ever negative, so the constant needs more room than they.
            10.0,
        ]
    }

    /// For each example, whether it is an edge, as a choice between it and nothing.
    fn examples(&self, model: &Model, sources: Range<usize>) -> Vec<Choice<KINDS_OF_EVIDENCE>> {
        let graph = &self.graph;
        let key = Key::new(model.options.seed, "examples");
        let targets = model.nodes_of(self.sides[1]);
        let entries = graph.0.offsets[sources.start]..graph.0.offsets[sources.end];
        let count = EXAMPLES.min(entries.len());
        let example = |paths: &mut Paths, ends: [usize; 2], is_edge: bool| {
            // An end without another edge would not have been known at all.
            let is_fair = ends[0] != ends[1]
                && graph.has_edge(ends[0], ends[1]) == is_edge
                && ends.iter().all(|&end| graph.degree(end) > f32::from(is_edge));
            is_fair.then(|| {
                paths.open(ends[0], is_edge.then_some(ends[1]));
                vec![
                    (self.evidence(model, paths, ends[1]), f32::from(is_edge)),
                    (Default::default(), f32::from(!is_edge)),
                ]
            })
        };
        let groups = (0..count.div_ceil(TARGETS_PER_SOURCE)).into_par_iter().with_min_len(40);
        let groups = groups.map_init(
            || Paths::new(graph),
            |paths, group| {
                let key = key.child(group);
                let mut examples = Vec::new();
                for draw in 0..TARGETS_PER_SOURCE {
                    let entry = entries.start + key.child(0).below(draw, entries.len());
                    let node = graph.0.row_of(entry);
                    let leaf = graph.0.columns[entry];
                    let ends = if leaf as usize >= graph.nodes() {
                        [graph.node(leaf), node]
                    } else {
                        [node, leaf as usize]
                    };
                    examples.extend(example(paths, ends, true));
                }
                let source = sources.start + key.below(1, sources.len());
                for draw in 0..TARGETS_PER_SOURCE {
                    let target = targets.start + key.child(2).below(draw, targets.len());
                    examples.extend(example(paths, [source, target], false));
                }
                examples
            },
        );
        groups.flatten_iter().collect()
    }
}

/// The first two `ends`. Without direction the one of lower degree comes first, so that a pair has one score.
pub(super) fn oriented(model: &Model, ends: &[usize]) -> [usize; 2] {
    let mut pair = [ends[0], ends[1]];
    if model.schema().is_undirected() {
        pair.sort_by_key(|&end| (model.degrees[end], end));
    }
    pair
}

fn unique(mut nodes: Vec<usize>) -> impl Iterator<Item = usize> {
    nodes.sort_unstable();
    nodes.dedup();
    nodes.into_iter()
}
