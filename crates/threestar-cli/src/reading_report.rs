//! How the input was read, for a person.

use threestar::{Kind, Message, Network, Setting, message};
use threestar_io::{EdgeList, Format, Reading};

use crate::console::{counted, shortened};

/// How the file was read, in one line.
pub fn reading_line(input @ EdgeList { network, reading }: &EdgeList) -> Message {
    let kind = match network.kind() {
        Kind::Graph => "an undirected graph",
        Kind::Directed => "a directed graph",
        Kind::Bipartite => "a bipartite graph",
        Kind::Folksonomy => "a folksonomy",
        Kind::Hypergraph => "a hypergraph",
        _ => "a network",
    };
    let cleaning = network.cleaning();
    let counted_once = if cleaning.mirrored { cleaning.both_directions } else { 0 };
    let changes = [
        (cleaning.self_loops, "self-loop dropped", "self-loops dropped"),
        (cleaning.zero_weights, "row of weight 0 dropped", "rows of weight 0 dropped"),
        (
            cleaning.negative_weights,
            "row of negative weight dropped",
            "rows of negative weight dropped",
        ),
        (cleaning.repeats, "repeated row added up", "repeated rows added up"),
        (counted_once, "edge given both ways counted once", "edges given both ways counted once"),
        (
            cleaning.both_directions - counted_once,
            "edge given both ways added up",
            "edges given both ways added up",
        ),
        (cleaning.merged_tags, "spelling of a tag merged", "spellings of tags merged"),
        (cleaning.rare_nodes[0], "rare user removed", "rare users removed"),
        (cleaning.rare_nodes[1], "rare tag removed", "rare tags removed"),
        (cleaning.rare_nodes[2], "rare resource removed", "rare resources removed"),
        (cleaning.rare_rows, "row removed with them", "rows removed with them"),
        (reading.title_lines, "title line skipped", "title lines skipped"),
        (
            reading.skipped_lines,
            "comment, total or repeated header skipped",
            "comments, totals or repeated headers skipped",
        ),
    ];
    let sizes = sizes(network);
    let changes = changes
        .into_iter()
        .filter(|change| change.0 > 0)
        .map(|(count, one, many)| counted(count, one, many));
    let found: Vec<String> = sizes.into_iter().chain(changes).collect();
    let others = match reading.files {
        0 | 1 => String::new(),
        files => format!(" and {}", counted(files - 1, "other file", "other files")),
    };
    let line = format!(
        "Read {}{others} as {kind} ({}): {}.",
        reading.file,
        how(reading).join("; "),
        found.join(", ")
    );
    reading_notes(input).fold((line + &known(input)).into(), |line, note| message![line, " ", note])
}

/// What else was read about the nodes, as sentences that each follow a space.
fn known(EdgeList { network, reading }: &EdgeList) -> String {
    let mut text = String::new();
    if let Some(attributes) = network.attributes() {
        let names = |wanted: bool| {
            let all = attributes.names.iter().zip(&attributes.are_used);
            Vec::from_iter(all.filter(|own| *own.1 == wanted).map(|own| own.0))
        };
        if let used @ [_, ..] = &names(true)[..] {
            text += &format!(
                " Read {} of {} ({}).",
                counted(used.len(), "attribute", "attributes"),
                counted(attributes.described(), "node", "nodes"),
                shortened(&used.join(", "), 60)
            );
        }
        if let unused @ [_, ..] = &names(false)[..] {
            text +=
                &format!(" Attributes kept but not used: {}.", shortened(&unused.join(", "), 100));
        }
    }
    if let count @ 1.. = reading.attribute_only_nodes {
        text += &format!(" {} only attributes.", counted(count, "node has", "nodes have"));
    }
    if let Some(seeds) = network.seeds() {
        let groups = counted(seeds.groups(), "community", "communities");
        text += &format!(" Read {} of {groups}.", counted(seeds.node_count(), "seed", "seeds"));
    }
    text
}

/// What may not have been meant.
pub fn reading_notes(EdgeList { network, reading }: &EdgeList) -> impl Iterator<Item = Message> {
    let is_undeclared = matches!(
        reading.format,
        Format::Table | Format::Parquet | Format::Xlsx | Format::AdjList | Format::NetworkX
    );
    let looks_directed = is_undeclared
        && (1..network.cleaning().edges()).contains(&network.cleaning().both_directions);
    let hint = looks_directed.then(|| {
        message![
            "Only some edges go both ways: if direction matters, pass ",
            Setting::new("kind", "directed"),
            "."
        ]
    });
    reading.notes.iter().cloned().chain(hint)
}

/// The numbers of nodes and of edges.
pub(crate) fn sizes(network: &Network) -> Vec<String> {
    match network.ids() {
        [users, tags, resources] => vec![
            counted(users.len(), "user", "users"),
            counted(tags.len(), "tag", "tags"),
            counted(resources.len(), "resource", "resources"),
            counted(network.edge_count(), "triple", "triples"),
        ],
        [groups, nodes] if network.schema().has_groups => vec![
            counted(groups.len(), "group", "groups"),
            counted(nodes.len(), "node", "nodes"),
            counted(network.edge_count(), "place in a group", "places in groups"),
        ],
        _ => vec![
            counted(network.node_count(), "node", "nodes"),
            counted(network.edge_count(), "edge", "edges"),
        ],
    }
}

/// The format, and what was taken from where.
fn how(reading: &Reading) -> Vec<String> {
    let is_table = reading.format == Format::Table;
    let ends = match &reading.columns[..] {
        [user, tag, resource] => {
            Some(format!("users in {user}, tags in {tag}, resources in {resource}"))
        }
        [source, target] => Some(format!("ends in {source} and {target}")),
        _ => None,
    };
    let commas = if reading.decimal_comma { ", with decimal commas" } else { "" };
    let unused = shortened(&reading.ignored_columns.join(", "), 200);
    let parts = [
        (!is_table).then(|| reading.format.to_string()),
        reading.sheet.as_ref().map(|name| format!("sheet {name}")),
        reading
            .delimiter
            .filter(|_| is_table)
            .map(|one| format!("{one:?}-separated").to_lowercase()),
        is_table.then(|| if reading.header { "header" } else { "no header" }.to_owned()),
        ends,
        Some(
            reading
                .weight
                .as_ref()
                .map_or("no weights".to_owned(), |column| format!("weights in {column}{commas}")),
        ),
        (!unused.is_empty()).then(|| format!("not used: {unused}")),
    ];
    parts.into_iter().flatten().collect()
}
