//! What the page knows of a model.

use std::cmp::Reverse;
use std::collections::HashMap;

use serde_json::{Value, json};
use threestar::views::{CommunityView, Views};
use threestar::{Model, Network};

use crate::sample::Sample;

/// In full detail, the page has this many communities, members of them, and nodes to search.
const COMMUNITIES: f64 = 10_000.0;
const MEMBERS: f64 = 60_000.0;
const NODES: f64 = 130_000.0;

const HEAT_MAP_SIDE: u32 = 24;
const RANK_TEST_POINTS: usize = 4000;
const SHARES_PER_NODE: usize = 8;
const LONGEST_TEXT: usize = 100;

fn shortened(text: &str) -> String {
    text.char_indices()
        .nth(LONGEST_TEXT)
        .map_or(text.to_owned(), |(end, _)| format!("{}…", &text[..end]))
}

/// To four significant digits.
fn rounded(value: f64) -> f64 {
    format!("{value:.3e}").parse().unwrap_or(value)
}

/// The nodes that the page has, in the order in which they were first needed.
#[derive(Default)]
struct Roster {
    nodes: Vec<usize>,
    places: HashMap<usize, usize>,
}

impl Roster {
    fn place(&mut self, node: usize) -> usize {
        *self.places.entry(node).or_insert_with(|| {
            self.nodes.push(node);
            self.nodes.len() - 1
        })
    }

    /// Adds the nodes of highest degree, until there are `count`.
    fn fill(&mut self, model: &Model, count: usize) {
        let mut nodes = Vec::from_iter(0..model.node_count());
        nodes.sort_by_key(|&node| Reverse(model.degrees[node]));
        for node in nodes {
            if self.nodes.len() < count {
                self.place(node);
            }
        }
    }
}

/// `detail`, up to 1, is the part of the most that the page holds.
pub(crate) fn data(model: &Model, network: Option<&Network>, title: &str, detail: f64) -> Value {
    let views = Views::new(model);
    let mut roster = Roster::default();
    let shown = model.k().min((COMMUNITIES * (2.0 * detail).min(1.0)) as usize).max(1);
    let members = ((MEMBERS * detail) as usize / shown / model.ids.len()).clamp(2, 40);
    let communities: Vec<CommunityView> = views.communities(members, 8).take(shown).collect();
    let sample = Sample::of(model, network, &communities);
    let sampled: Vec<usize> = sample.nodes.iter().map(|&node| roster.place(node)).collect();
    let bridges: Vec<usize> =
        model.bridges(12).into_iter().map(|node| roster.place(node)).collect();
    let communities: Vec<Value> =
        communities.iter().map(|view| community(view, shown, &mut roster)).collect();
    roster.fill(model, (NODES * detail) as usize);

    let in_heat_map =
        model.connectivity.iter().filter(|rate| rate.source.max(rate.target) < HEAT_MAP_SIDE);
    let members_of = |node| model.members(node).len();
    json!({
        "title": shortened(title),
        "version": env!("CARGO_PKG_VERSION"),
        "kind": model.kind,
        "types": model.kind.types(),
        "k": model.k(),
        "kGiven": model.options.k.is_some(),
        "structure": model.has_structure(),
        "nodeCount": model.node_count(),
        "edgeCount": model.edge_count(),
        "overlapping": (0..model.node_count()).filter(|&node| members_of(node) > 1).count(),
        "spectrum": { "values": model.spectrum.eigenvalues.iter().take(200).map(|&value| rounded(value)).collect::<Value>(), "threshold": model.spectrum.threshold },
        "start": model.levels.start,
        "offered": model.levels.offered.iter().map(|offer| json!([offer.k, rounded(offer.stability)])).collect::<Value>(),
        "holdout": model.holdout,
        "communities": communities,
        "branches": model.hierarchy.branches().iter().map(|branch| json!([branch.parent, branch.k])).collect::<Value>(),
        "sizes": model.communities.iter().map(|community| community.size).collect::<Value>(),
        "heatSide": model.k().min(HEAT_MAP_SIDE as usize).min(shown),
        "rates": in_heat_map.map(|rate| json!([rate.side, rate.source, rate.target, rounded(rate.rate)])).collect::<Value>(),
        "rankTest": rank_test(model),
        "sample": { "nodes": sampled, "edges": sample.edges, "edgeCount": sample.edge_count, "hasEdges": network.is_some() },
        "bridges": bridges,
        "nodes": roster.nodes.iter().map(|&number| node(model, number)).collect::<Value>(),
    })
}

fn community(view: &CommunityView, shown: usize, roster: &mut Roster) -> Value {
    let measures = view.heading.measures;
    let ties = view.neighbours.iter().map(|other| other.tie).filter(|tie| tie.community < shown);
    json!({
        "label": shortened(&view.heading.label),
        "quality": ([measures.internal, measures.lift, measures.conductance, measures.stability].map(|value| value.map(rounded))),
        "members": view.members.iter().map(|member| roster.place(member.name.number)).collect::<Value>(),
        "ties": ties.map(|tie| json!([tie.community, tie.shared, (tie.links * 1e3).round() / 1e3])).collect::<Value>(),
    })
}

/// Its type, its id, its label if it has one, its degree, its confidence in percent, its number of
/// memberships, and then each community with its share in thousandths.
fn node(model: &Model, node: usize) -> Value {
    let id = model.name(node).1;
    let label = model.label(node);
    let label = if label == id { String::new() } else { shortened(label) };
    let shares = model.shares.row(node).iter().take(SHARES_PER_NODE);
    let shares =
        shares.flat_map(|&(community, share)| [json!(community), json!((share * 1e3) as u32)]);
    [json!(model.locate(node).0), json!(shortened(id)), json!(label), json!(model.degrees[node])]
        .into_iter()
        .chain([
            json!(model.confidence(node).map(|own| (own * 100.0).round() as u8)),
            json!(model.members(node).len()),
        ])
        .chain(shares)
        .collect()
}

/// The degree, the purity and the verdict of evenly spaced resources.
fn rank_test(model: &Model) -> Option<Value> {
    let purity = model.purity.as_ref()?;
    let resources =
        model.nodes_of(2).enumerate().step_by(purity.pure.len().div_ceil(RANK_TEST_POINTS).max(1));
    let points = resources.map(|(index, node)| {
        json!([model.degrees[node], rounded(purity.values[index].into()), purity.pure[index]])
    });
    Some(
        json!({ "points": points.collect::<Value>(), "resources": purity.pure.len(), "pure": purity.pure.iter().filter(|&&pure| pure).count() }),
    )
}
