//! METIS: a line of sizes, then each node's neighbours on a line of its own.

use std::hash::BuildHasher;

use threestar::{Kind, NetworkBuilder};
use threestar::{Message, Setting, message};

use super::{counts, next_statement, node, require_few_nodes, weight};
use crate::Result;
use crate::input::{EdgeList, ReadOptions, Reading, WeightColumn, build, refused_weight};
use crate::text::Text;

/// Edge lists often have the same endings to their names.
fn or_table(cause: impl Into<Message>) -> Message {
    message![cause, "; if this is no METIS file, pass ", Setting::new("format", "table")]
}

pub(in crate::input) fn metis(mut text: Text, options: &ReadOptions) -> Result<EdgeList> {
    let (size_line, sizes) = next_statement(&mut text)?;
    let sizes = counts(&sizes).map_err(|cause| text.error(size_line, or_table(cause)))?;
    // The code's digits say whether there are node sizes, node weights and edge weights.
    let (nodes, edges, code, node_weights) = match sizes[..] {
        [nodes, edges] => (nodes, edges, 0, 1),
        [nodes, edges, code @ (0 | 1 | 10 | 11 | 100 | 101 | 110 | 111), ref rest @ ..]
            if rest.len() < 2 =>
        {
            (nodes, edges, code, rest.first().map_or(1, |&count| count.max(1)))
        }
        _ => {
            return Err(text.error(
                size_line,
                or_table("this should be the numbers of nodes and edges, and a code such as 001"),
            ));
        }
    };
    require_few_nodes(nodes).map_err(|cause| text.error(size_line, cause))?;
    let before_neighbours = (code / 100).saturating_add((code / 10 % 10) * node_weights);
    let has_weights = code % 10 == 1;
    let kind = options.kind.unwrap_or(Kind::Graph);
    let is_weighted = has_weights && options.weight != WeightColumn::None;

    let mut builder = NetworkBuilder::new(kind).with_negative(options.negative);
    let mut own = 0;
    let mut listed = 0usize;
    // Each edge is listed at both ends, so these hashes cancel.
    let hasher = foldhash::quality::FixedState::default();
    let mut imbalance = 0u64;
    text.for_each_line(|line, _| {
        if line.starts_with('%') || (line.is_empty() && own == nodes) {
            return Ok(());
        }
        own += 1;
        if own > nodes {
            return Err(or_table(format!("there are more lines than the {nodes} nodes declared")));
        }
        let mut digits = itoa::Buffer::new();
        let id = digits.format(own);
        for side in 0..kind.types().len() {
            _ = builder.add_node(side, id);
        }
        let mut words = line.split_ascii_whitespace().skip(before_neighbours);
        while let Some(word) = words.next() {
            let (other, other_id) = node(Some(word), nodes).map_err(or_table)?;
            let value = if has_weights { weight(words.next())? } else { 1.0 };
            let hash = hasher.hash_one((own.min(other), own.max(other), value.to_bits()));
            imbalance = imbalance.wrapping_add(hash.wrapping_mul(own.cmp(&other) as u64));
            listed += usize::from(own <= other);
            if own <= other || !kind.schema().is_undirected() {
                builder
                    .add_edge(id, other_id, if is_weighted { value } else { 1.0 })
                    .map_err(|error| refused_weight(error, value))?;
            }
        }
        Ok(())
    })?;
    // Editors strip the blank lines of isolated nodes from the end, and the count of edges shows that none is lost.
    if listed != edges || imbalance != 0 {
        let cause = match imbalance {
            0 => format!("it declares {edges} edges, but has {listed}"),
            _ if own < nodes => format!("it declares {nodes} nodes, but is cut short after {own}"),
            _ => "not every edge is listed at both its ends with one weight".to_owned(),
        };
        return Err(text.error(size_line, or_table(cause)));
    }
    if own < nodes {
        let counts = vec![nodes; kind.types().len()];
        super::add_numbered_nodes(&mut builder, &counts, own)
            .map_err(|cause| text.error(size_line, cause))?;
    }
    let reading = Reading { weight: is_weighted.then(|| "the lists".into()), ..Reading::default() };
    build(text.path(), vec![builder], reading)
}
