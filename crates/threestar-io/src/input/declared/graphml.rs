//! GraphML. Graphs nested in a node are read as part of the whole.

use super::SECOND_GRAPH;
use super::graph::{Edge, Graph, Node};
use super::xml::{Attributes, Element, Visitor, walk};
use crate::input::{EdgeList, ReadOptions};
use crate::table::Complaint;
use crate::text::Text;

pub(in crate::input) fn graphml(mut text: Text, options: &ReadOptions) -> crate::Result<EdgeList> {
    let mut reader = GraphMl {
        graph: Graph::new(options),
        keys: Default::default(),
        key_is_for: [false; 2],
        open: Vec::new(),
        data: None,
        graphs: 0,
    };
    walk(&mut text, &mut reader)?;
    reader.graph.finish(text.path())
}

const NODE: usize = 0;
const EDGE: usize = 1;

struct GraphMl<'a> {
    graph: Graph<'a>,
    keys: [Attributes; 2],
    /// Whether the last key is for nodes, and for edges.
    key_is_for: [bool; 2],
    open: Vec<Open>,
    /// The key of the `data` that is being read, and how many of its children are open.
    data: Option<(String, usize)>,
    graphs: usize,
}

enum Open {
    Graph { directed: bool },
    Node { id: String, node: Node, line: usize },
    Edge { edge: Edge, given: Vec<String> },
    Other,
}

impl GraphMl<'_> {
    fn last_keys(&mut self) -> impl Iterator<Item = &mut Attributes> {
        self.keys.iter_mut().zip(self.key_is_for).filter(|keys| keys.1).map(|keys| keys.0)
    }
}

impl Visitor for GraphMl<'_> {
    fn open(&mut self, element: &Element) -> Result<(), Complaint> {
        if let Some((_, children)) = &mut self.data {
            *children += 1;
            return Ok(());
        }
        let inherited = self.open.iter().rev().find_map(|open| match open {
            Open::Graph { directed } => Some(*directed),
            _ => None,
        });
        let open = match element.name {
            "key" => {
                let id = element.require("id")?;
                let name = element.get("attr.name")?;
                let domain = element.get("for")?.unwrap_or("all".into());
                self.key_is_for = ["node", "edge"].map(|one| domain == one || domain == "all");
                for keys in self.last_keys() {
                    keys.declare(&id, name.as_deref());
                }
                Open::Other
            }
            "graph" => {
                self.graphs += usize::from(inherited.is_none());
                if self.graphs > 1 {
                    return Err(SECOND_GRAPH.into());
                }
                Open::Graph {
                    directed: element.direction("edgedefault")?.or(inherited).unwrap_or(false),
                }
            }
            "node" => {
                let mut node = Node::default();
                for (name, value) in self.keys[NODE].defaults(&[]) {
                    node.set(name, value);
                }
                Open::Node { id: element.require("id")?.into_owned(), node, line: element.line }
            }
            "edge" => {
                let mut end = |name| self.graph.number(&element.require(name)?).map(Some);
                let ends = [end("source")?, end("target")?];
                let directed = element.direction("directed")?.or(inherited);
                Open::Edge {
                    edge: Edge { ends, directed, line: element.line, ..Edge::default() },
                    given: Vec::new(),
                }
            }
            "hyperedge" => return Err("hyperedges cannot be read: give triples as a table".into()),
            "data" => {
                self.data = Some((element.require("key")?.into_owned(), 0));
                return Ok(());
            }
            _ => Open::Other,
        };
        self.open.push(open);
        Ok(())
    }

    fn close(&mut self, name: &str, text: &str) -> Result<(), Complaint> {
        if let Some((key, children)) = self.data.take() {
            match (self.open.last_mut(), children) {
                (Some(Open::Node { node, .. }), 0) => node.set(self.keys[NODE].name(&key), text),
                // yEd keeps a node's name among its graphics.
                (Some(Open::Node { node, .. }), _) if name == "NodeLabel" => node.set("name", text),
                (Some(Open::Edge { edge, given }), 0) if !text.is_empty() => {
                    let name = self.keys[EDGE].name(&key);
                    self.graph.set(edge, name, text)?;
                    given.push(name.to_owned());
                }
                _ => {}
            }
            self.data = children.checked_sub(1).map(|children| (key, children));
            return Ok(());
        }
        match self.open.pop() {
            Some(Open::Node { id, node, line }) => self.graph.declare(&id, node, line),
            Some(Open::Edge { mut edge, given }) => {
                self.keys[EDGE]
                    .defaults(&given)
                    .try_for_each(|(name, value)| self.graph.set(&mut edge, name, value))?;
                self.graph.add(edge)
            }
            _ if name == "default" => self.last_keys().try_for_each(|keys| keys.set_default(text)),
            _ => Ok(()),
        }
    }
}
