//! A model's views, as lines for a person.

use indicatif::HumanCount;
use threestar::Model;
use threestar::views::{CommunityView, Heading, Named, NodeView, Part, Views};

use crate::console::{counted, percent, shortened};

/// A hub can be a member of thousands.
const MEMBERSHIPS_SHOWN: usize = 6;

/// A node's label, with its type if there are several.
pub(crate) fn name(model: &Model, name: &Named) -> String {
    let side = if model.ids.len() > 1 { format!(" ({})", name.node_type) } else { String::new() };
    shortened(name.label, 40) + &side
}

/// A row for each of the `headings`, which are the first of so many `in_all`.
pub(crate) fn table(
    model: &Model,
    headings: impl Iterator<Item = Heading>,
    in_all: usize,
) -> Vec<String> {
    let mut lines = vec![
        String::new(),
        format!(
            "community    members  links inside  stability  {}",
            if model.names.is_empty() && model.traits.is_empty() { "top members" } else { "label" }
        ),
    ];
    let resources = (model.schema().has_triples()).then(|| model.leaders(2, 3));
    let mut left = in_all;
    for Heading { community, label, measures, .. } in headings {
        lines.push(format!(
            "{community:>9}  {:>9}  {:>12}  {:>9}  {}",
            HumanCount(measures.size as u64).to_string(),
            percent(measures.internal),
            measures.stability.map_or(String::new(), |stability| format!("{stability:.2}")),
            shortened(&label, 60)
        ));
        if let Some(resources) = &resources {
            let names: Vec<&str> =
                resources[community].iter().map(|&resource| model.label(resource)).collect();
            lines.push(format!("{:49}{}", "", shortened(&names.join("; "), 58)));
        }
        left -= 1;
    }
    if left > 0 {
        lines.push(format!("{:>9}  and {} more", "", HumanCount(left as u64)));
    }
    lines
}

/// The `count` largest communities, and the strongest bridges.
pub(crate) fn overview(model: &Model, views: &Views, count: usize) -> Vec<String> {
    let mut lines = table(model, views.headings().take(count), model.k());
    let bridges = views.bridges(5);
    lines.extend(
        bridges.first().into_iter().flat_map(|_| [String::new(), "Strongest bridges:".to_owned()]),
    );
    for node in &bridges {
        let shares = memberships(node, |share| {
            format!("{} in {}", percent(f64::from(share.weight)), share.community)
        });
        lines.push(format!("  {}: {}", name(model, &node.name), shares.join(", ")));
    }
    lines
}

/// What `describe` makes of a node's first memberships, and then how many more it has.
fn memberships(node: &NodeView, describe: impl Fn(&Part) -> String) -> Vec<String> {
    let members = Vec::from_iter(node.shares.iter().filter(|share| share.member));
    let (shown, rest) = members.split_at(members.len().min(MEMBERSHIPS_SHOWN));
    let more = rest.first().map(|_| format!("and {} more", HumanCount(rest.len() as u64)));
    shown.iter().map(|share| describe(share)).chain(more).collect()
}

pub(crate) fn bridges(model: &Model, nodes: &[NodeView]) -> Vec<String> {
    if nodes.is_empty() {
        return vec!["No node is a member of more than one community.".to_owned()];
    }
    let line = |node: &NodeView| {
        let shares = memberships(node, |share| {
            format!(
                "{:>4} in {}: {}",
                percent(f64::from(share.weight)),
                share.community,
                shortened(&share.label, 60)
            )
        });
        let shares = String::from_iter(shares.iter().map(|share| format!("\n{:23}{share}", "")));
        format!(
            "{:>10.2}  {:>7}  {}{shares}",
            node.bridgeness.unwrap_or(0.0),
            node.degree,
            name(model, &node.name)
        )
    };
    ["bridgeness   degree  node, and its communities".to_owned()]
        .into_iter()
        .chain(nodes.iter().map(line))
        .collect()
}

pub(crate) fn community(view: &CommunityView) -> Vec<String> {
    let heading = &view.heading;
    let measures = view.heading.measures;
    let mut lines = vec![
        format!("Community {}: {}", heading.community, shortened(&heading.label, 90)),
        counted(measures.size, "member", "members") + ".",
    ];
    if let (Some(lift), Some(conductance)) = (measures.lift, measures.conductance) {
        lines[1] += &format!(
            " {} of its links stay inside, {lift:.1} times what chance would give. Its conductance is {conductance:.2}.",
            percent(measures.internal)
        );
    }
    if let Some(stability) = measures.stability {
        lines[1] += &format!(" Its stability is {stability:.2}.");
    }
    if !view.attributes.is_empty() {
        lines.extend([String::new(), "inside  outside  attribute".to_owned()]);
    }
    for own in &view.attributes {
        let [inside, outside] = [own.inside, own.outside].map(|part| percent(f64::from(part)));
        lines.push(format!("{inside:>6}  {outside:>7}  {}", shortened(&own.attribute, 70)));
    }
    for members in view.members.chunk_by(|a, b| a.name.node_type == b.name.node_type) {
        lines.extend([String::new(), format!("share   degree  {}", members[0].name.node_type)]);
        lines.extend(members.iter().map(|member| {
            format!(
                "{:>5}  {:>7}  {}",
                percent(f64::from(member.weight)),
                member.degree,
                shortened(member.name.label, 70)
            )
        }));
    }
    lines.extend(
        view.neighbours.first().into_iter().flat_map(|_| {
            [String::new(), "neighbour  shared members  links to it  label".to_owned()]
        }),
    );
    lines.extend(view.neighbours.iter().map(|other| {
        format!(
            "{:>9}  {:>14}  {:>11}  {}",
            other.tie.community,
            other.tie.shared,
            percent(other.tie.links),
            shortened(&other.label, 60)
        )
    }));
    lines
}

pub(crate) fn node(model: &Model, view: &NodeView) -> Vec<String> {
    let id = if view.name.label == view.name.node {
        String::new()
    } else {
        format!(", id {},", shortened(view.name.node, 40))
    };
    let mut lines = vec![format!(
        "{}{id} has {}",
        name(model, &view.name),
        counted(view.degree as usize, "edge", "edges")
    )];
    lines[0] += &view.bridgeness.map_or(" and no community.".to_owned(), |value| {
        format!(" and a bridgeness of {value:.2}.")
    });
    if let Some(confidence) = view.confidence {
        lines[0] += &format!(" The confidence in its main community is {confidence:.2}.");
    }
    for share in &view.shares {
        let role = if share.member { "member of" } else { "in" };
        lines.extend([
            String::new(),
            format!(
                "{:>4} {role} community {}: {}",
                percent(f64::from(share.weight)),
                share.community,
                shortened(&share.label, 70)
            ),
        ]);
        if let Some(links) = share.links.filter(|&links| links > 0) {
            let names =
                Vec::from_iter(share.through.iter().map(|other| name(model, other))).join(", ");
            lines.push(format!("     through {}: {names}", counted(links, "edge", "edges")));
        }
    }
    lines
}
