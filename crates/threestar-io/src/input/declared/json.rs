//! Node-link JSON, as NetworkX, D3, Cytoscape and graphology write it.

use std::borrow::Cow;
use std::path::Path;

use serde::Deserialize;
use serde_json::value::RawValue;
use serde_json::{Map, Value};

use super::graph::{Edge, Graph, Node};
use crate::Error;
use crate::input::{EdgeList, Format, ReadOptions, Reading};
use crate::table::Complaint;
use crate::text::{Text, line_breaks};

pub(in crate::input) const NOT_NODE_LINK: &str = "this is JSON, but not the node-link form with lists of nodes and edges: save the edges as CSV or Parquet";

#[derive(Deserialize)]
pub(super) struct Document<'a> {
    #[serde(default)]
    directed: bool,
    #[serde(default, borrow)]
    pub nodes: Vec<&'a RawValue>,
    #[serde(alias = "links", borrow)]
    pub edges: Option<Vec<&'a RawValue>>,
    /// Only HIF has these.
    #[serde(borrow)]
    pub incidences: Option<Vec<&'a RawValue>>,
    /// Cytoscape keeps the lists in here.
    #[serde(borrow)]
    elements: Option<Box<Document<'a>>>,
}

pub(in crate::input) fn json(mut text: Text, options: &ReadOptions) -> crate::Result<EdgeList> {
    let first_line = text.line();
    let mut whole = String::new();
    while let length @ 1.. = text.reach(str::len)? {
        whole.push_str(text.take(length));
    }
    let path = text.path();
    let outer: Document = serde_json::from_str(&whole).map_err(|cause| match cause.is_data() {
        true => Error::input(path, NOT_NODE_LINK),
        false if whole.lines().nth(1).is_some_and(|line| line.starts_with('{')) => {
            Error::input(path, NOT_NODE_LINK)
        }
        false => Error::input(path, format!("the JSON is damaged or cut short: {cause}")),
    })?;
    let items = Items { path, whole: &whole, first_line };
    if outer.incidences.is_some() {
        return super::hif::hif(&outer, &items, options);
    }
    let lists = outer.elements.as_deref().unwrap_or(&outer);
    let edges = lists.edges.as_ref().ok_or_else(|| Error::input(path, NOT_NODE_LINK))?;

    let mut reader = NodeLink { graph: Graph::new(options), nodes: 0, has_text_ids: true };
    reader.graph.directed = outer.directed;
    items.read(&lists.nodes, |node, line| reader.add_node(node, line))?;
    items.read(edges, |edge, line| reader.add_edge(edge, line))?;
    let input = reader.graph.finish(path)?;
    Ok(EdgeList { reading: Reading { format: Format::Json, ..input.reading }, ..input })
}

/// The text in which some lists lie.
pub(super) struct Items<'a> {
    pub path: &'a Path,
    whole: &'a str,
    first_line: usize,
}

impl Items<'_> {
    /// Calls `add` with each item of `list`, and its line.
    pub fn read(
        &self,
        list: &[&RawValue],
        mut add: impl FnMut(Value, usize) -> Result<(), Complaint>,
    ) -> crate::Result<()> {
        let mut line = self.first_line;
        let mut counted = 0;
        for item in list.iter().map(|item| item.get()) {
            let start = item.as_ptr() as usize - self.whole.as_ptr() as usize;
            line += line_breaks(&self.whole[std::mem::replace(&mut counted, start)..start]);
            let value = serde_json::from_str(item).map_err(|cause| cause.to_string().into());
            value
                .and_then(|value| add(value, line))
                .map_err(|cause| Error::at(self.path, line, cause))?;
        }
        Ok(())
    }
}

struct NodeLink<'a> {
    graph: Graph<'a>,
    nodes: usize,
    /// If so, an end that is a number is a place in the list of nodes.
    has_text_ids: bool,
}

pub(super) fn text_of(value: &Value) -> Cow<'_, str> {
    match value {
        Value::String(text) => text.into(),
        Value::Null => "".into(),
        // D3 puts the nodes themselves in place of their ids.
        Value::Object(node) if node.contains_key("id") => text_of(&node["id"]),
        _ => value.to_string().into(),
    }
}

/// An item's keys, with those that some programs keep one level down.
fn keys(item: Value) -> Map<String, Value> {
    let Value::Object(mut keys) = item else { return Map::from_iter([("id".into(), item)]) };
    for inner in ["data", "attributes"] {
        if let Some(Value::Object(inner)) = keys.shift_remove(inner) {
            keys.extend(inner);
        }
    }
    keys
}

impl NodeLink<'_> {
    fn add_node(&mut self, item: Value, line: usize) -> Result<(), Complaint> {
        let keys = keys(item);
        let mut node = Node::default();
        for (name, value) in &keys {
            node.set(name, &text_of(value));
        }
        let place = Value::from(self.nodes);
        let id = ["id", "key", "name"].iter().find_map(|name| keys.get(*name)).unwrap_or(&place);
        self.has_text_ids &= text_of(id).parse::<u64>().is_err();
        self.nodes += 1;
        self.graph.declare(&text_of(id), node, line)
    }

    fn add_edge(&mut self, item: Value, line: usize) -> Result<(), Complaint> {
        let mut edge = Edge { line, ..Edge::default() };
        for (name, value) in keys(item).iter().filter(|entry| !entry.1.is_null()) {
            let end = match name.as_str() {
                "source" | "from" => 0,
                "target" | "to" => 1,
                "id" | "key" => continue,
                _ => {
                    self.graph.set(&mut edge, name, &text_of(value))?;
                    continue;
                }
            };
            let place = value
                .as_u64()
                .map(|place| place as usize)
                .filter(|&place| self.has_text_ids && place < self.nodes);
            edge.ends[end] = Some(place.map_or_else(|| self.graph.number(&text_of(value)), Ok)?);
        }
        self.graph.add(edge)
    }
}
