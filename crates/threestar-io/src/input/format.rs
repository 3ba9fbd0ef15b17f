//! Telling a file's format, by its content where that shows it and otherwise by its name.

use std::fmt;
use std::path::Path;

use serde::{Deserialize, Serialize};

/// A format of input.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Format {
    /// Delimited text: CSV, TSV, or cells between spaces.
    #[default]
    Table,
    /// A table under SNAP's comments, which declare its direction.
    Snap,
    /// A table under KONECT's `%` lines, which declare its kind and its nodes.
    Konect,
    /// MovieLens ratings or tags, with `::` between the cells.
    MovieLens,
    /// A FROSTT tensor: a row of indices and a value for each entry.
    Tns,
    /// Apache Parquet.
    Parquet,
    /// Matrix Market.
    Mtx,
    /// UCI bag of words.
    Uci,
    /// METIS adjacency lists.
    Metis,
    /// Pajek, with one mode or two.
    Pajek,
    /// The Graph Modelling Language.
    Gml,
    /// GraphML.
    GraphMl,
    /// Gephi's GEXF.
    Gexf,
    /// NetworkX's edge list, with a dictionary after each edge.
    NetworkX,
    /// An Excel workbook.
    Xlsx,
    /// An adjacency or similarity matrix, with or without names around it.
    Matrix,
    /// A node and its neighbours on each line.
    AdjList,
    /// Cytoscape's simple interaction format.
    Sif,
    /// The Large Graph Layout's lists.
    Lgl,
    /// Node-link JSON.
    Json,
    /// A hypergraph with a group on each line.
    Groups,
    /// The Hypergraph Interchange Format.
    Hif,
}

impl fmt::Display for Format {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(match self {
            Self::Table => "table",
            Self::Snap => "SNAP",
            Self::Konect => "KONECT",
            Self::MovieLens => "MovieLens",
            Self::Tns => "FROSTT",
            Self::Parquet => "Parquet",
            Self::Mtx => "Matrix Market",
            Self::Uci => "UCI bag of words",
            Self::Metis => "METIS",
            Self::Pajek => "Pajek",
            Self::Gml => "GML",
            Self::GraphMl => "GraphML",
            Self::Gexf => "GEXF",
            Self::NetworkX => "NetworkX edge list",
            Self::Xlsx => "workbook",
            Self::Matrix => "matrix",
            Self::AdjList => "adjacency list",
            Self::Sif => "SIF",
            Self::Lgl => "LGL",
            Self::Json => "node-link JSON",
            Self::Groups => "group per line",
            Self::Hif => "HIF",
        })
    }
}

impl Format {
    /// Whether it has an edge in each row.
    pub(super) fn has_columns(self) -> bool {
        use Format::{Konect, MovieLens, Parquet, Snap, Table, Tns, Xlsx};
        matches!(self, Table | Snap | Konect | MovieLens | Tns | Parquet | Xlsx)
    }

    /// Whether it is made of rows of cells.
    pub(super) fn is_table(self) -> bool {
        self.has_columns()
            || matches!(self, Self::Matrix | Self::AdjList | Self::Sif | Self::Groups)
    }

    /// Whether its edges have attributes.
    pub(super) fn has_attributes(self) -> bool {
        matches!(self, Self::Gml | Self::GraphMl | Self::Gexf | Self::NetworkX | Self::Json)
    }

    /// The format of the text that starts with `head`.
    pub(super) fn of_text(path: &Path, head: &str) -> Result<Self, &'static str> {
        let lines = || head.lines().map(str::trim).filter(|line| !line.is_empty());
        let first = lines().next().unwrap_or_default();
        let body: Vec<&str> =
            lines().filter(|line| !line.starts_with(['#', '%'])).take(4).collect();
        let opening = body.first().copied().unwrap_or_default();
        let comment = first
            .strip_prefix('%')
            .and_then(|rest| rest.trim_start_matches('%').split_whitespace().next());
        let is_whole =
            |text: &str| !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit());
        let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
        let ending = name
            .trim_end_matches(".gz")
            .trim_end_matches(".zst")
            .rsplit('.')
            .next()
            .unwrap_or_default();

        if ["<?xml", "<!", "<graphml", "<gexf"].iter().any(|start| first.starts_with(start)) {
            let roots = [("graphml", Self::GraphMl), ("gexf", Self::Gexf)];
            let root = super::declared::xml_root(head).unwrap_or_else(|| ending.to_owned());
            let format = roots.into_iter().find(|known| known.0 == root).map(|known| known.1);
            return format.ok_or("this is XML or HTML, but neither GraphML nor GEXF");
        }
        if let Some(other) = unread_format(head, opening, ending) {
            return Err(other);
        }
        Ok(match comment {
            Some(word) if word.eq_ignore_ascii_case("MatrixMarket") => Self::Mtx,
            Some("sym" | "asym" | "bip") => Self::Konect,
            _ if ["*vertices", "*network"]
                .iter()
                .any(|start| starts_with_any_case(opening, start)) =>
            {
                Self::Pajek
            }
            _ if opening.starts_with("{\"") || opening == "{" => Self::Json,
            _ if is_gml(head, opening) => Self::Gml,
            _ if ending == "lgl" || super::lists::is_lgl(head) => Self::Lgl,
            _ if ending == "sif" => Self::Sif,
            _ if ending == "adjlist" || super::lists::is_from_networkx(head) => Self::AdjList,
            _ if body.len() == 4
                && body[..3].iter().all(|line| is_whole(line))
                && body[3].split_whitespace().count() == 3 =>
            {
                Self::Uci
            }
            _ if opening.ends_with('}')
                && opening
                    .split_whitespace()
                    .nth(2)
                    .is_some_and(|word| word == "{}" || word.starts_with("{'")) =>
            {
                Self::NetworkX
            }
            _ if ["graph", "metis", "mgraph"].contains(&ending) => Self::Metis,
            _ if ending == "tns" => Self::Tns,
            _ if ending == "mtx" => Self::Mtx,
            _ if opening.split("::").count() == 4 && opening.split("::").take(2).all(is_whole) => {
                Self::MovieLens
            }
            _ if lines()
                .take_while(|line| line.starts_with('#'))
                .any(|line| line.starts_with("# Nodes: ") || line.contains("irected graph")) =>
            {
                Self::Snap
            }
            _ => Self::Table,
        })
    }
}

/// What the text is, if it is in a format that is not read. `opening` is its first line that is no comment.
fn unread_format(head: &str, opening: &str, ending: &str) -> Option<&'static str> {
    let starts = |starts: &[&str]| starts.iter().any(|start| starts_with_any_case(opening, start));
    let lines = || head.lines().map(str::trim).filter(|line| !line.is_empty());
    let statement = lines().find(|line| !line.starts_with(['/', '*', '#'])).unwrap_or_default();
    let keyword = statement.split([' ', '{']).next().unwrap_or_default().to_lowercase();
    let opens_brace = statement.contains('{') || lines().take(5).any(|line| line == "{");
    let is_tuple = |line: &str| {
        let line = line.trim_end_matches(',');
        line.contains(", ")
            && [("(", ")"), ("[", "]")].iter().any(|(open, close)| {
                line.starts_with(open)
                    && line.ends_with(close)
                    && !line.contains(&format!("{close}\t"))
            })
    };
    let formats = [
        (
            super::lists::is_from_networkx(head)
                && lines().skip(2).take(10).any(|line| line.ends_with('}')),
            "this is NetworkX's multiline adjacency list, which is not read: save it with write_graphml",
        ),
        (
            ["dot", "gv"].contains(&ending)
                || (["graph", "digraph", "strict"].contains(&keyword.as_str()) && opens_brace),
            "this is Graphviz's DOT, which is not read: convert it with gv2gml",
        ),
        (
            starts(&["nodedef>", "edgedef>"]),
            "this is GDF, which is not read: save it from Gephi as GEXF or CSV",
        ),
        (
            opening.eq_ignore_ascii_case("dl")
                || starts(&["dl n=", "dl n =", "dl nr", "dl,n=", "dl, n"]),
            "this is UCINET's DL, which is not read: save it as Pajek or CSV",
        ),
        (starts(&["(tlp "]), "this is Tulip's TLP, which is not read: save it as GML"),
        (starts(&["leda.graph"]), "this is LEDA's format, which is not read: save it as GML"),
        (
            lines().find(|line| *line != "c" && !line.starts_with("c ")).is_some_and(|line| {
                ["p edge ", "p col ", "p sp ", "p max "].iter().any(|start| line.starts_with(start))
            }),
            "this is DIMACS, which is not read: save the edges as a table",
        ),
        (
            starts(&["@prefix ", "@base "])
                || (opening.starts_with("<http") && opening.ends_with(" .")),
            "this is RDF, which is not read: save the edges as a table",
        ),
        (
            starts(&[":begin", "create (", "unwind [", "create constraint"]) || ending == "cypher",
            "this is Neo4j's Cypher, which is not read: export the graph as CSV or GraphML",
        ),
        (starts(&["[{", "[["]) || opening == "[", super::declared::NOT_NODE_LINK),
        (
            starts(&["[("])
                || (is_tuple(opening)
                    && lines()
                        .filter(|line| !line.starts_with('#'))
                        .take(4)
                        .all(|line| line.starts_with(['(', '[']))),
            "these are Python's tuples or lists, which are not read: pass them to threestar.fit, or save the edges as CSV",
        ),
    ];
    formats.into_iter().find(|format| format.0).map(|format| format.1)
}

fn starts_with_any_case(text: &str, start: &str) -> bool {
    text.get(..start.len()).is_some_and(|own| own.eq_ignore_ascii_case(start))
}

fn is_gml(head: &str, opening: &str) -> bool {
    let opens_list =
        |(at, key): (usize, &str)| head[at + key.len()..].trim_start().starts_with('[');
    ["graph", "creator", "version", "comment"].iter().any(|key| starts_with_any_case(opening, key))
        && head.match_indices("graph").any(opens_list)
}
