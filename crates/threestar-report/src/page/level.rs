//! What the page knows of one level. Each figure is rounded here, once, as `show` rounds it.

use serde::Serialize;
use serde_json::{Value, json};
use threestar::views::CommunityView;
use threestar::{Network, Result, Trait};

use super::roster::Roster;
use crate::layout::{self, Disc, Graph, Layout};
use crate::levels::{Level, parents};
use crate::scene::Scene;
use crate::text::{clipped, rounded};

const MOST_MAPPED: usize = 1000;
const BRIDGES_PER_TYPE: usize = 10;
const HEAT_MAP_SIDE: u32 = 24;
const LONGEST_LABEL: usize = 300;

/// The part of the work that does not depend on the page's room.
pub(super) struct Prepared<'a> {
    pub scene: Scene<'a>,
    map: Layout,
    graph: Graph,
    /// The strongest bridges, with the types taking turns.
    bridges: Vec<usize>,
    /// Each community's parent at the level before.
    parents: Vec<Option<usize>>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Data {
    overlapping: usize,
    /// The first communities, as far as there is room.
    communities: Vec<Community>,
    /// Each community's size, whether it is among those or not.
    sizes: Vec<usize>,
    /// The parent of each branch of the hierarchy, and the k at which it appears, if all communities have room.
    branches: Option<Vec<(Option<usize>, usize)>>,
    map: Value,
    graph: Value,
    bridges: Vec<u32>,
    heat_map: Value,
    /// For each node, each of its communities and then its share there, in percent.
    shares: Vec<Vec<u32>>,
    /// For each node, how many of its first shares make it a member.
    memberships: Vec<usize>,
    /// In hundredths, as is `bridgeness`.
    confidence: Vec<Option<u32>>,
    bridgeness: Vec<Option<u32>>,
}

#[derive(Serialize)]
struct Community {
    label: String,
    colour: usize,
    parent: Option<usize>,
    internal: Option<u32>,
    lift: Option<f64>,
    conductance: Option<f64>,
    stability: Option<f64>,
    leaders: Vec<u32>,
    /// Each with the percentage of the members that have it, and of the other nodes.
    attributes: Vec<(String, u32, u32)>,
    /// The other's number, the members shared with it, and the percentage of links to it.
    ties: Vec<(usize, usize, u32)>,
}

fn percent(fraction: f64) -> u32 {
    rounded(100.0 * fraction, 0) as u32
}

fn hundredths(value: f64) -> u32 {
    percent(rounded(value, 2))
}

impl<'a> Prepared<'a> {
    pub fn new(levels: &'a [Level], place: usize, network: Option<&'a Network>) -> Result<Self> {
        let model = &*levels[place].model;
        let scene = Scene::new(model, network, None)?;
        let of_type = |side| model.bridges_among(model.nodes_of(side), BRIDGES_PER_TYPE);
        let lists = Vec::from_iter((0..model.ids.len()).map(of_type));
        let of_rank = |rank: usize| lists.iter().filter_map(move |list| list.get(rank).copied());
        Ok(Self {
            map: layout::map(&scene, &scene.shown(MOST_MAPPED)),
            graph: Graph::of(&scene)?,
            bridges: (0..BRIDGES_PER_TYPE).flat_map(of_rank).collect(),
            parents: levels[..place].last().map_or(Vec::new(), |up| parents(&up.model, model)),
            scene,
        })
    }

    /// The nodes that the overview shows.
    pub fn featured(&self) -> impl Iterator<Item = usize> {
        self.graph.layout.discs.iter().map(|disc| disc.item).chain(self.bridges.iter().copied())
    }

    pub fn data(&self, roster: &Roster, most_communities: usize) -> Data {
        let model = self.scene.model;
        let shares = |node| {
            let row = model.shares.row(node).iter();
            row.flat_map(|&(community, share)| [community, percent(share.into())]).collect()
        };
        let communities = self.scene.communities.iter().take(most_communities);
        let rates = model.connectivity.iter();
        let rates = rates
            .filter(|rate| rate.source.max(rate.target) < HEAT_MAP_SIDE)
            .map(|rate| json!([rate.side, rate.source, rate.target, rate.rate]));
        let mut graph = picture(&self.graph.layout, |node| roster.place(node));
        graph["communities"] = json!(self.graph.communities);
        graph["omissions"] = json!(self.graph.omissions);
        Data {
            overlapping: (0..model.node_count())
                .filter(|&own| model.members(own).len() > 1)
                .count(),
            communities: communities.map(|view| self.community(view, roster)).collect(),
            sizes: model.communities.iter().map(|community| community.size).collect(),
            branches: (model.k() <= most_communities).then(|| {
                model.hierarchy.branches().iter().map(|own| (own.parent, own.k)).collect()
            }),
            map: picture(&self.map, |community| Some(community as u32)),
            graph,
            bridges: self.bridges.iter().filter_map(|&node| roster.place(node)).collect(),
            heat_map: json!({
                "side": model.k().min(HEAT_MAP_SIDE as usize),
                "rates": Value::from_iter(rates),
            }),
            shares: roster.column(shares),
            memberships: roster.column(|node| model.members(node).len()),
            confidence: roster.column(|node| model.confidence(node).map(hundredths)),
            bridgeness: roster.column(|node| model.bridgeness(node).map(hundredths)),
        }
    }

    fn community(&self, view: &CommunityView, roster: &Roster) -> Community {
        let measures = view.heading.measures;
        let ties = view.neighbours.iter().map(|other| other.tie);
        let attribute = |own: &Trait| {
            (
                clipped(&own.attribute, LONGEST_LABEL),
                percent(own.inside.into()),
                percent(own.outside.into()),
            )
        };
        Community {
            parent: self.parents.get(view.heading.community).copied().flatten(),
            attributes: view.attributes.iter().map(attribute).collect(),
            label: clipped(&view.heading.label, LONGEST_LABEL),
            colour: self.scene.colours[view.heading.community],
            internal: measures.internal.map(percent),
            lift: measures.lift.map(|lift| rounded(lift, 1)),
            conductance: measures.conductance.map(|conductance| rounded(conductance, 2)),
            stability: measures.stability.map(|stability| rounded(stability, 2)),
            leaders: view.members.iter().filter_map(|own| roster.place(own.name.number)).collect(),
            ties: ties.map(|tie| (tie.community, tie.shared, percent(tie.links))).collect(),
        }
    }
}

/// A `layout`, whose discs have the page's `number` for their items.
fn picture(layout: &Layout, number: impl Fn(usize) -> Option<u32>) -> Value {
    let disc = |&Disc { item, centre: [x, y], radius }: &Disc| {
        let [x, y, r] = [rounded(x, 1), rounded(y, 1), rounded(radius, 3)];
        json!({ "item": number(item), "x": x, "y": y, "r": r })
    };
    let lines =
        layout.lines.iter().map(|own| json!([own.ends[0], own.ends[1], rounded(own.width, 1)]));
    json!({
        "size": layout.size,
        "discs": Value::from_iter(layout.discs.iter().map(disc)),
        "lines": Value::from_iter(lines),
        "lineOpacity": rounded(layout.line_opacity(), 2),
    })
}
