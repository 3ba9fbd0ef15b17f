//! What a fit tells a person.

use std::path::Path;

use indicatif::HumanCount;
use serde_json::Value;
use threestar::{Kind, Model};
use threestar_io::{EdgeList, community_labels};

use crate::console::{counted, printable};

const COMMUNITIES_SHOWN: usize = 10;
const BRIDGES_SHOWN: usize = 5;

/// How the file was read, in one line.
pub(crate) fn reading_line(EdgeList { network, reading }: &EdgeList) -> String {
    let kind = match network.kind() {
        Kind::Graph => "an undirected graph",
        Kind::Directed => "a directed graph",
        Kind::Bipartite => "a bipartite graph",
    };
    let mut how = vec![
        format!("{:?}-separated", reading.delimiter).to_lowercase(),
        if reading.header { "header" } else { "no header" }.to_owned(),
        format!("ends in {} and {}", reading.columns[0], reading.columns[1]),
        reading
            .weight
            .as_ref()
            .map_or("no weights".to_owned(), |column| format!("weights in {column}")),
    ];
    if !reading.ignored_columns.is_empty() {
        how.push(format!("not used: {}", reading.ignored_columns.join(", ")));
    }
    let cleaning = network.cleaning();
    let changes = [
        (cleaning.self_loops, "self-loop dropped", "self-loops dropped"),
        (cleaning.zero_weights, "row of weight 0 dropped", "rows of weight 0 dropped"),
        (cleaning.repeats, "repeated row added up", "repeated rows added up"),
        (
            cleaning.both_directions,
            "edge given both ways counted once",
            "edges given both ways counted once",
        ),
        (
            reading.skipped_lines,
            "comment or repeated header skipped",
            "comments or repeated headers skipped",
        ),
    ];
    let sizes = [
        counted(network.node_count(), "node", "nodes"),
        counted(network.edge_count(), "edge", "edges"),
    ];
    let changes = changes
        .into_iter()
        .filter(|change| change.0 > 0)
        .map(|(count, one, many)| counted(count, one, many));
    let found: Vec<String> = sizes.into_iter().chain(changes).collect();
    let looks_directed = (1..network.edge_count()).contains(&cleaning.both_directions);
    let hint = if looks_directed {
        " Only some edges go both ways: if direction matters, pass --kind directed."
    } else {
        ""
    };
    format!("Read {} as {kind} ({}): {}.{hint}", reading.file, how.join("; "), found.join(", "))
}

/// The closing summary.
pub(crate) fn closing(model: &Model, summary: &Value, folder: Option<&Path>) -> Vec<String> {
    let count = |key: &str| summary[key].as_u64().unwrap_or(0) as usize;
    let seconds = summary["seconds"]["total"].as_f64().unwrap_or(0.0);
    let mut lines = vec![format!(
        "Found {} among {} in {}. In more than one: {} ({:.0}%).",
        counted(model.k(), "community", "communities"),
        counted(model.node_count(), "node", "nodes"),
        if seconds < 1.0 {
            format!("{:.0} ms", (seconds * 1e3).ceil())
        } else {
            format!("{seconds:.1} s")
        },
        counted(count("overlapping_nodes"), "node", "nodes"),
        100.0 * count("overlapping_nodes") as f64 / model.node_count() as f64,
    )];
    if model.k() < model.options.k {
        lines.push(format!(
            "The data hold fewer than the {} asked for: the others were left with no member.",
            model.options.k
        ));
    }
    if let Some(learned) = model.learned.as_ref().filter(|learned| learned.linking_across > 0) {
        lines.push(format!(
            "{} across to others, not only within.",
            counted(learned.linking_across, "community links", "communities link")
        ));
    }
    let unplaced = [
        (count("isolated_nodes"), "no edge"),
        (
            count("unplaced_nodes") - count("isolated_nodes"),
            "no link that these communities explain",
        ),
    ];
    for (nodes, cause) in unplaced.into_iter().filter(|unplaced| unplaced.0 > 0) {
        lines.push(format!(
            "{} {cause}, and so no community.",
            counted(nodes, "node has", "nodes have")
        ));
    }

    lines.extend([String::new(), "community    members  links inside  top members".to_owned()]);
    for (number, (community, label)) in
        model.communities.iter().zip(community_labels(model)).enumerate().take(COMMUNITIES_SHOWN)
    {
        let size = HumanCount(community.size as u64).to_string();
        lines.push(format!(
            "{number:>9}  {size:>9}  {:>11.0}%  {}",
            100.0 * community.internal,
            shortened(&label, 70)
        ));
    }
    if model.k() > COMMUNITIES_SHOWN {
        lines.push(format!("{:>9}  and {} more", "", model.k() - COMMUNITIES_SHOWN));
    }
    lines.extend(bridges(model));
    if let Some(folder) = folder {
        lines.extend([
            String::new(),
            format!("Every node's shares are in {}", folder.join("memberships.tsv").display()),
        ]);
    }
    lines
}

fn bridges(model: &Model) -> Vec<String> {
    let bridges = model.bridges(BRIDGES_SHOWN).into_iter().map(|node| {
        let shares = model.memberships(node).filter(|share| share.member);
        let shares: Vec<String> = shares
            .map(|share| format!("{:.0}% in {}", 100.0 * share.weight, share.community))
            .collect();
        let (node_type, id) = model.name(node);
        let side =
            if model.kind == Kind::Bipartite { format!(" ({node_type})") } else { String::new() };
        format!("  {}{side}: {}", shortened(id, 40), shares.join(", "))
    });
    let bridges: Vec<String> = bridges.collect();
    if bridges.is_empty() {
        bridges
    } else {
        [vec![String::new(), "Strongest bridges:".to_owned()], bridges].concat()
    }
}

fn shortened(text: &str, most: usize) -> String {
    text.char_indices()
        .nth(most)
        .map_or_else(|| printable(text), |(end, _)| printable(&text[..end]) + "...")
}
