//! The network, or a sample of it, with each node near its communities.

use std::collections::{BTreeSet, HashMap};

use threestar::Result;

use super::forces::{Forces, RADIUS, Spring, spiral};
use super::{Disc, Layout, Line, sample};
use crate::scene::Scene;
use crate::text::grouped;

const MOST_NODES: usize = 400;
const MOST_LINES: usize = 1500;

pub(crate) struct Graph {
    /// The best-connected nodes come first.
    pub layout: Layout,
    /// The communities that have their own colour.
    pub communities: Vec<usize>,
    /// What is not drawn, as sentences.
    pub omissions: String,
}

impl Graph {
    pub fn of(scene: &Scene) -> Result<Self> {
        let model = scene.model;
        let links = scene.network.map(|network| model.links(network)).transpose()?;
        let neighbours = |node: usize| -> Vec<usize> {
            links.iter().flat_map(|links| links.at(node)).map(|link| link.other).collect()
        };
        let mut omissions = Vec::new();
        let (mut nodes, communities) = if model.node_count() <= MOST_NODES && scene.chosen.is_none()
        {
            (Vec::from_iter(0..model.node_count()), Vec::from_iter(0..model.k()))
        } else {
            (sample::nodes(scene, &neighbours), scene.focus.clone())
        };
        if nodes.len() < model.node_count() {
            let [shown, all] = [nodes.len(), model.node_count()].map(grouped);
            let centre = scene.chosen.unwrap_or(0);
            omissions.push(format!("{shown} of the {all} nodes, around community {centre}."));
        }
        nodes.sort_by_key(|&node| std::cmp::Reverse(model.degrees[node]));

        let places: HashMap<usize, usize> = nodes.iter().copied().zip(0..).collect();
        let mut pairs = BTreeSet::new();
        for (place, &node) in nodes.iter().enumerate() {
            let others = neighbours(node).into_iter().filter_map(|other| places.get(&other));
            pairs.extend(others.filter(|&&other| other > place).map(|&other| [place, other]));
        }
        let stride = pairs.len().div_ceil(MOST_LINES).max(1);
        let lines =
            Vec::from_iter(pairs.iter().step_by(stride).map(|&ends| Line { ends, width: 0.6 }));
        if links.is_none() {
            omissions.push("The edges were not at hand, and are left out.".into());
        } else if stride > 1 {
            let [shown, all] = [lines.len(), pairs.len()].map(grouped);
            omissions.push(format!("Of their {all} links, {shown} are drawn."));
        }

        let layout = Layout::new(discs(scene, &nodes, &communities, &lines), lines);
        Ok(Self { layout, communities, omissions: omissions.join(" ") })
    }
}

/// Besides its `lines`, a node is tied to an unseen centre for each of the `communities` that it has a share in.
fn discs(scene: &Scene, nodes: &[usize], communities: &[usize], lines: &[Line]) -> Vec<Disc> {
    let model = scene.model;
    let highest = f64::from(nodes.first().map_or(1, |&node| model.degrees[node].max(1)));
    let radius = |&node: &usize| RADIUS * (0.8 + (f64::from(model.degrees[node]) / highest).sqrt());
    let mut radii = Vec::from_iter(nodes.iter().map(radius));

    let mut degrees = vec![0; nodes.len()];
    for end in lines.iter().flat_map(|line| line.ends) {
        degrees[end] += 1;
    }
    // A node's lines together pull no harder than its communities, or a dense graph would be a ball.
    let spring = |&Line { ends, .. }: &Line| Spring {
        ends,
        strength: 0.3 / (f64::from(degrees[ends[0]]) * f64::from(degrees[ends[1]])).sqrt(),
    };
    let mut springs = Vec::from_iter(lines.iter().map(spring));
    let spacing = 5.0 * RADIUS * (nodes.len() as f64 / communities.len().max(1) as f64).sqrt();
    let mut starts = Vec::new();
    for (place, &node) in nodes.iter().enumerate() {
        let mut start = spiral(place, 0.1 * RADIUS);
        for &(community, share) in model.shares.row(node) {
            let Some(centre) = communities.iter().position(|&own| own == community as usize) else {
                continue;
            };
            let share = f64::from(share);
            springs.push(Spring { ends: [place, nodes.len() + centre], strength: 0.4 * share });
            start = [0, 1].map(|axis| start[axis] + share * spiral(centre, spacing)[axis]);
        }
        starts.push(start);
    }
    starts.extend((0..communities.len()).map(|centre| spiral(centre, spacing)));
    radii.resize(starts.len(), 0.1);

    let forces = Forces {
        radii: radii.clone(),
        starts,
        springs,
        slack: 1.5 * RADIUS,
        repulsion: 70.0,
        gap: 0.6 * RADIUS,
    };
    let discs = nodes.iter().zip(forces.settle()).zip(radii);
    discs.map(|((&item, centre), radius)| Disc { item, centre, radius }).collect()
}
