//! Reading and writing, through the public interface.

mod attributes;
mod columns;
mod covers;
mod edge_lists;
mod folders;
mod formats;
mod groups;
mod labels;
mod limits;
mod matrices;
mod models;
mod parquet;
mod round_trips;
mod several_files;
mod triples;
mod workbooks;

use std::path::Path;

use threestar_io::{EdgeList, ReadOptions, Result, parse_edges};

/// Two triangles joined by a light edge, and a node with only a self-loop.
const SMALL: &str =
    "source,target,weight\na,b,2\nb,c,1\nc,a,1\nc,d,0.5\nd,é,1\né,007,3\n007,d,1\nalone,alone,1\n";

/// Four cliques of eight, each joined to the next.
fn ring() -> Vec<(usize, usize)> {
    let pairs = (0..32).flat_map(|a| (a + 1..32).map(move |b| (a, b)));
    let within = pairs.filter(|(a, b)| a / 8 == b / 8);
    within.chain((0..4).map(|clique| (8 * clique + 1, (clique + 1) % 4 * 8))).collect()
}

/// A line for each edge of the ring, as `row` writes it from the line's number and the ends.
fn ring_as(row: impl Fn(usize, usize, usize) -> String) -> String {
    ring().into_iter().enumerate().map(|(at, (a, b))| row(at, a, b) + "\n").collect()
}

fn plain_ring() -> String {
    shown(&read(&ring_as(|_, a, b| format!("{a},{b}"))))
}

fn parse(bytes: impl Into<Vec<u8>>, options: &ReadOptions) -> Result<EdgeList> {
    parse_edges(Path::new("in.txt"), &bytes.into()[..], options, &())
}

fn read(text: &str) -> EdgeList {
    parse(text, &ReadOptions::default()).unwrap()
}

#[track_caller]
fn refusal(text: impl Into<Vec<u8>>) -> String {
    let error = parse(text, &ReadOptions::default()).unwrap_err();
    assert!(error.is_bad_input());
    error.to_string()
}

/// A network in a line: its kind, its edges with any weights, and its isolated nodes.
fn shown(input: &EdgeList) -> String {
    let network = &input.network;
    let ids: Vec<&str> = network.ids().iter().flat_map(|ids| ids.iter()).collect();
    let mut parts = vec![format!("{:?}", network.kind())];
    for (node, id) in ids.iter().enumerate() {
        parts.extend((network.degree(node) == 0).then(|| id.to_string()));
        for edge in network.edges_from(node) {
            let resource =
                edge.resource.map_or(String::new(), |third| format!("-{}", ids[third as usize]));
            let weight =
                if edge.weight == 1.0 { String::new() } else { format!("={}", edge.weight) };
            parts.push(format!("{id}-{}{resource}{weight}", ids[edge.target as usize]));
        }
    }
    parts.join(" ")
}
