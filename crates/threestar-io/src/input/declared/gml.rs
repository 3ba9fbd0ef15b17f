//! GML: keys, each followed by a number, a string or a list in brackets.

use super::graph::{Edge, Graph, Node, flag};
use super::{SECOND_GRAPH, require_shallow};
use crate::error::quote;
use crate::input::{EdgeList, ReadOptions};
use crate::table::Complaint;
use crate::text::Text;

pub(in crate::input) fn gml(mut text: Text, options: &ReadOptions) -> crate::Result<EdgeList> {
    let mut reader =
        Gml { graph: Graph::new(options), key: String::new(), open: Vec::new(), has_graph: false };
    loop {
        let length = text.reach(token_length)?;
        let line = text.line();
        match text.take(length) {
            "" if reader.open.is_empty() && reader.key.is_empty() => {
                return reader.graph.finish(text.path());
            }
            "" => Err("the GML is cut short".into()),
            token => reader.take(token, line),
        }
        .map_err(|cause| text.error(line, cause))?;
    }
}

/// The length of the space, comment, bracket, string or word that `text` starts with, or 0 if it may go on.
fn token_length(text: &str) -> usize {
    let bytes = text.as_bytes();
    let end = match bytes.first() {
        None => None,
        Some(b'[' | b']') => Some(1),
        Some(b'#') => memchr::memchr(b'\n', bytes),
        Some(b'"') => memchr::memchr(b'"', &bytes[1..]).map(|length| length + 2),
        Some(first) if first.is_ascii_whitespace() => {
            Some(bytes.len() - bytes.trim_ascii_start().len())
        }
        Some(_) => {
            bytes.iter().position(|byte| byte.is_ascii_whitespace() || b"[]\"".contains(byte))
        }
    };
    end.unwrap_or(0)
}

struct Gml<'a> {
    graph: Graph<'a>,
    /// The key that awaits its value, if it is not empty.
    key: String,
    open: Vec<List>,
    has_graph: bool,
}

enum List {
    Graph,
    Node { id: Option<String>, node: Node, line: usize },
    Edge(Edge),
    Other,
}

impl Gml<'_> {
    fn take(&mut self, token: &str, line: usize) -> Result<(), Complaint> {
        let is_key = token.starts_with(|first: char| first.is_alphabetic() || first == '_');
        let outcome = match (token.as_bytes()[0], self.key.is_empty()) {
            (first, _) if first == b'#' || first.is_ascii_whitespace() => return Ok(()),
            (b']', true) => self.close(),
            (_, true) if is_key => {
                self.key.push_str(token);
                return Ok(());
            }
            (_, true) => Err(format!(
                "{} stands where a key should; a quote within a string is written &quot;",
                quote(token)
            )
            .into()),
            (b']', false) => Err(format!("the key {} has no value", quote(&self.key)).into()),
            (b'[', false) => self.open(line),
            (b'"', false) => {
                let string = token[1..].strip_suffix('"').ok_or("a quote is not closed")?;
                self.set(&html_escape::decode_html_entities(string))
            }
            (_, false) => self.set(token),
        };
        self.key.clear();
        outcome
    }

    fn open(&mut self, line: usize) -> Result<(), Complaint> {
        let list = match (self.open.last(), self.key.as_str()) {
            (None, "graph") if self.has_graph => return Err(SECOND_GRAPH.into()),
            (None, "graph") => List::Graph,
            (Some(List::Graph), "node") => List::Node { id: None, node: Node::default(), line },
            (Some(List::Graph), "edge") => List::Edge(Edge { line, ..Edge::default() }),
            _ => List::Other,
        };
        self.has_graph |= matches!(list, List::Graph);
        self.open.push(list);
        require_shallow(self.open.len())
    }

    fn set(&mut self, value: &str) -> Result<(), Complaint> {
        match (self.open.last_mut(), self.key.as_str()) {
            (Some(List::Graph), "directed") => {
                self.graph.directed = flag(value).ok_or("directed must be 0 or 1")?
            }
            (Some(List::Node { id, .. }), "id") => *id = Some(value.to_owned()),
            (Some(List::Node { node, .. }), key) => node.set(key, value),
            (Some(List::Edge(edge)), "source") => edge.ends[0] = Some(self.graph.number(value)?),
            (Some(List::Edge(edge)), "target") => edge.ends[1] = Some(self.graph.number(value)?),
            (Some(List::Edge(edge)), key) if key != "id" => self.graph.set(edge, key, value)?,
            _ => {}
        }
        Ok(())
    }

    fn close(&mut self) -> Result<(), Complaint> {
        match self.open.pop().ok_or("this bracket closes no list")? {
            List::Node { id, node, line } => {
                self.graph.declare(&id.ok_or("the node has no id")?, node, line)
            }
            List::Edge(edge) => self.graph.add(edge),
            List::Graph | List::Other => Ok(()),
        }
    }
}
