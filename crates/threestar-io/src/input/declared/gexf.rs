//! GEXF, from 1.1 to 1.3. A dynamic graph is read as all that it ever holds, with each edge's weights added up.

use super::SECOND_GRAPH;
use super::graph::{Edge, Graph, Node};
use super::xml::{Attributes, Element, Visitor, walk};
use crate::input::{EdgeList, ReadOptions};
use crate::table::Complaint;
use crate::text::Text;

pub(in crate::input) fn gexf(mut text: Text, options: &ReadOptions) -> crate::Result<EdgeList> {
    let mut reader = Gexf {
        graph: Graph::new(options),
        attributes: Default::default(),
        class: 0,
        nodes: Vec::new(),
        edge: None,
        graphs: 0,
    };
    walk(&mut text, &mut reader)?;
    reader.graph.finish(text.path())
}

const NODE: usize = 0;
const EDGE: usize = 1;

struct Gexf<'a> {
    graph: Graph<'a>,
    attributes: [Attributes; 2],
    /// Whose attributes are being declared.
    class: usize,
    /// The nodes that are open, each within the one before.
    nodes: Vec<(String, Node, usize)>,
    /// The edge that is open, and the attributes that it has given.
    edge: Option<(Edge, Vec<String>)>,
    graphs: usize,
}

impl Visitor for Gexf<'_> {
    fn open(&mut self, element: &Element) -> Result<(), Complaint> {
        match element.name {
            "graph" if self.graphs > 0 => return Err(SECOND_GRAPH.into()),
            "graph" => {
                (self.graphs, self.graph.directed) =
                    (1, element.direction("defaultedgetype")?.unwrap_or(false))
            }
            "attributes" => {
                self.class =
                    if element.get("class")?.as_deref() == Some("edge") { EDGE } else { NODE }
            }
            "attribute" => self.attributes[self.class]
                .declare(&element.require("id")?, element.get("title")?.as_deref()),
            "node" => {
                let mut node = Node::default();
                for (name, value) in self.attributes[NODE].defaults(&[]) {
                    node.set(name, value);
                }
                node.set("label", &element.get("label")?.unwrap_or_default());
                self.nodes.push((element.require("id")?.into_owned(), node, element.line));
            }
            "edge" if self.edge.is_some() => return Err("an edge lies within another".into()),
            "edge" => {
                let mut end = |name| self.graph.number(&element.require(name)?).map(Some);
                let ends = [end("source")?, end("target")?];
                let directed = element.direction("type")?;
                let mut edge = Edge { ends, directed, line: element.line, ..Edge::default() };
                let mut given = Vec::new();
                if let Some(weight) = element.get("weight")? {
                    self.graph.set(&mut edge, "weight", &weight)?;
                    given.push("weight".to_owned());
                }
                self.edge = Some((edge, given));
            }
            "attvalue" => {
                let id = element.get("for")?.map_or_else(|| element.require("id"), Ok)?;
                let value = element.require("value")?;
                if let Some((edge, given)) = &mut self.edge {
                    let name = self.attributes[EDGE].name(&id);
                    let mut is_timed = false;
                    for time in ["start", "end", "startopen", "endopen", "timestamp"] {
                        is_timed |= element.get(time)?.is_some();
                    }
                    let set = if is_timed { Graph::set_for_a_time } else { Graph::set };
                    set(&mut self.graph, edge, name, &value)?;
                    given.push(name.to_owned());
                } else if let Some((_, node, _)) = self.nodes.last_mut() {
                    node.set(self.attributes[NODE].name(&id), &value);
                }
            }
            _ => {}
        }
        Ok(())
    }

    fn close(&mut self, name: &str, text: &str) -> Result<(), Complaint> {
        match name {
            "default" => self.attributes[self.class].set_default(text),
            "node" => self
                .nodes
                .pop()
                .map_or(Ok(()), |(id, node, line)| self.graph.declare(&id, node, line)),
            "edge" => self.edge.take().map_or(Ok(()), |(mut edge, given)| {
                self.attributes[EDGE]
                    .defaults(&given)
                    .try_for_each(|(name, value)| self.graph.set(&mut edge, name, value))?;
                self.graph.add(edge)
            }),
            _ => Ok(()),
        }
    }
}
