//! Pajek: numbered vertices, then sections of edges and arcs as pairs, lists or a matrix.

use super::SECOND_GRAPH;
use super::graph::{Edge, Graph, Node};
use crate::Error;
use crate::error::quote;
use crate::input::numbered::{counts, node, require_credible, require_few_nodes, weight};
use crate::input::{EdgeList, ReadOptions};
use crate::table::Complaint;
use crate::table::number::is_number;
use crate::text::Text;

pub(in crate::input) fn pajek(mut text: Text, options: &ReadOptions) -> crate::Result<EdgeList> {
    let mut reader = Pajek {
        graph: Graph::new(options),
        section: Section::None,
        size: None,
        left: None,
        rows: 0,
    };
    text.for_each_line(|row, line| match row.strip_prefix('*') {
        _ if row.is_empty() || row.starts_with('%') => Ok(()),
        Some(heading) => reader.start(heading, line),
        None => reader.read(row, line),
    })?;
    let (nodes, line) =
        reader.size.ok_or_else(|| Error::input(text.path(), "there is no *Vertices line"))?;
    reader.end_section().map_err(|cause| text.error(text.line(), cause))?;
    reader.add_vertices(nodes).map_err(|cause| text.error(line, cause))?;
    reader.graph.finish(text.path())
}

struct Pajek<'a> {
    graph: Graph<'a>,
    section: Section,
    /// The number of vertices, and the line that declares it.
    size: Option<(usize, usize)>,
    /// In a two-mode network, how many of them are of the first mode.
    left: Option<usize>,
    rows: usize,
}

#[derive(Clone, Copy, PartialEq)]
enum Section {
    None,
    Vertices,
    Pairs {
        directed: bool,
    },
    Lists {
        directed: bool,
    },
    /// With the number of cells read.
    Matrix(usize),
    /// A project file's partitions, vectors and the like.
    Other,
}

impl Pajek<'_> {
    fn start(&mut self, heading: &str, line: usize) -> Result<(), Complaint> {
        self.end_section()?;
        let (name, rest) = heading.split_once(char::is_whitespace).unwrap_or((heading, ""));
        self.section = match (name.to_ascii_lowercase().as_str(), self.size) {
            ("network", None) => Section::None,
            ("vertices", _) if self.section == Section::Other => Section::Other,
            ("vertices", None) => {
                let (nodes, left) = match counts(rest)?[..] {
                    [nodes] | [nodes, 0] => (nodes, None),
                    [nodes, left] if left < nodes => (nodes, Some(left)),
                    _ => return Err("*Vertices takes their number, and a smaller one for the first of two modes".into()),
                };
                require_few_nodes(nodes)?;
                (self.size, self.left, self.graph.two_mode) =
                    (Some((nodes, line)), left, left.is_some());
                Section::Vertices
            }
            ("network" | "vertices", Some(_)) => return Err(SECOND_GRAPH.into()),
            ("partition" | "vector" | "permutation" | "cluster" | "hierarchy", _) => Section::Other,
            (_, None) => return Err("*Vertices must come first".into()),
            (name @ ("edges" | "arcs"), _) => Section::Pairs { directed: name == "arcs" },
            (name @ ("edgeslist" | "arcslist"), _) => {
                Section::Lists { directed: name == "arcslist" }
            }
            ("matrix", _) => Section::Matrix(0),
            _ => return Err(format!("{} is no section of a Pajek network", quote(name)).into()),
        };
        Ok(())
    }

    /// The matrix's numbers of rows and columns.
    fn shape(&self) -> (usize, usize) {
        let nodes = self.size.map_or(0, |size| size.0);
        self.left.map_or((nodes, nodes), |left| (left, nodes - left))
    }

    fn end_section(&self) -> Result<(), Complaint> {
        match (self.section, self.shape()) {
            (Section::Matrix(cells), (rows, columns)) if cells != rows * columns => Err(format!(
                "the matrix above has {cells} values, and should have {rows} rows of {columns}"
            )
            .into()),
            _ => Ok(()),
        }
    }

    fn read(&mut self, row: &str, line: usize) -> Result<(), Complaint> {
        let nodes = self.size.map_or(0, |size| size.0);
        // A number and a colon name one of several relations, and all are read.
        let mut words = row.split_ascii_whitespace().skip_while(|word| word.ends_with(':'));
        self.rows += 1;
        match self.section {
            Section::None => Err("*Vertices must come first".into()),
            Section::Other => Ok(()),
            Section::Vertices => {
                let (number, rest) = row.split_once(char::is_whitespace).unwrap_or((row, ""));
                let vertex = Node {
                    attributes: Vec::new(),
                    label: html_escape::decode_html_entities(label(rest.trim_start())).into_owned(),
                    side: None,
                };
                self.graph.declare(node(Some(number), nodes)?.1, vertex, line)
            }
            Section::Pairs { directed } => {
                let ends = [node(words.next(), nodes)?.1, node(words.next(), nodes)?.1];
                // What follows may instead be a time in brackets, or how to draw the line.
                let is_weight = |word: &&str| {
                    is_number(word)
                        || !word.starts_with(|first: char| first.is_alphabetic() || first == '[')
                };
                let value =
                    words.next().filter(is_weight).map(|word| weight(Some(word))).transpose()?;
                self.add(ends, value, directed, line)
            }
            Section::Lists { directed } => {
                let source = node(words.next(), nodes)?.1;
                words.try_for_each(|word| {
                    self.add([source, node(Some(word), nodes)?.1], None, directed, line)
                })
            }
            Section::Matrix(first) => {
                let columns = self.shape().1.max(1);
                let [mut one, mut other] = [itoa::Buffer::new(); 2];
                for (cell, word) in (first..).zip(words) {
                    self.section = Section::Matrix(cell + 1);
                    let value = weight(Some(word))?;
                    if value != 0.0 {
                        let ends = [
                            one.format(cell / columns + 1),
                            other.format(self.left.unwrap_or(0) + cell % columns + 1),
                        ];
                        self.add(ends, Some(value), true, line)?;
                    }
                }
                Ok(())
            }
        }
    }

    fn add(
        &mut self,
        [source, target]: [&str; 2],
        value: Option<f64>,
        directed: bool,
        line: usize,
    ) -> Result<(), Complaint> {
        let ends = [Some(self.graph.number(source)?), Some(self.graph.number(target)?)];
        let weight = value.filter(|_| self.graph.wants_weights());
        if weight.is_some() && self.graph.weight_name.is_none() {
            self.graph.weight_name = Some("the values".into());
        }
        self.graph.add(Edge { ends, weight, directed: Some(directed), line, ..Edge::default() })
    }

    /// Vertices need no line of their own.
    fn add_vertices(&mut self, nodes: usize) -> Result<(), Complaint> {
        require_credible(nodes, self.rows)?;
        let mut digits = itoa::Buffer::new();
        for vertex in 1..=nodes {
            self.graph.node(digits.format(vertex))?.side =
                self.left.map(|left| usize::from(vertex > left));
        }
        Ok(())
    }
}

/// The label at the start of `rest`: in quotes, or one word.
fn label(rest: &str) -> &str {
    let Some(quoted) = rest.strip_prefix('"') else {
        return rest.split_whitespace().next().unwrap_or_default();
    };
    let is_last =
        |(at, _): &(usize, &str)| quoted[at + 1..].chars().next().is_none_or(char::is_whitespace);
    quoted.match_indices('"').find(is_last).map_or(quoted, |end| &quoted[..end.0])
}
