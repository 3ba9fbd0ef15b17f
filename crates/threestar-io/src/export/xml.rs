//! GEXF and GraphML.

use std::fmt::{self, Display};
use std::io::{self, Write};

use foldhash::HashSet;
use threestar::{Model, Network, Observer, Value};

use super::unique_id;

/// Gephi keeps every attribute for every node, so only the largest communities get one each.
const MOST_SHARE_COLUMNS: usize = 200;

/// Text as XML can hold it. It has no way to write most control characters, which become their pictures.
struct Escaped<'a>(&'a str);

impl Display for Escaped<'_> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let is_special =
            |one: char| one < ' ' || matches!(one, '&' | '<' | '>' | '"' | '\u{fffe}' | '\u{ffff}');
        for piece in self.0.split_inclusive(is_special) {
            out.write_str(piece.strip_suffix(is_special).unwrap_or(piece))?;
            match piece.chars().next_back().filter(|&last| is_special(last)) {
                Some(last @ ('\t' | '\n' | '\r' | '&' | '<' | '>' | '"')) => {
                    write!(out, "&#{};", last as u32)?
                }
                Some(last @ ..' ') => write!(out, "&#{};", 0x2400 + last as u32)?,
                Some(_) => out.write_str("\u{fffd}")?,
                None => {}
            }
        }
        Ok(())
    }
}

/// The id, the name, the type and any default of each attribute of the nodes: the model's, and then the input's.
fn attributes(
    model: &Model,
    network: &Network,
) -> Vec<(String, String, &'static str, &'static str)> {
    let fixed = [
        ("type", "string"),
        ("community", "int"),
        ("communities", "string"),
        ("share", "double"),
        ("bridgeness", "double"),
    ];
    let shares = (0..model.k().min(MOST_SHARE_COLUMNS))
        .map(|c| (format!("share_{c}"), "double", "<default>0</default>"));
    let own = fixed.into_iter().map(|(name, content)| (name.to_owned(), content, "")).chain(shares);
    let mut all =
        Vec::from_iter(own.map(|(name, content, default)| (name.clone(), name, content, default)));
    let mut taken: HashSet<String> =
        all.iter().map(|own| own.1.clone()).chain(["label".into()]).collect();
    for input in network.attributes().into_iter() {
        for (place, (name, &is_text)) in input.names.iter().zip(&input.are_text).enumerate() {
            let mut name = name.to_owned();
            while !taken.insert(name.clone()) {
                name.insert_str(0, "input_");
            }
            let content = if is_text { "string" } else { "double" };
            all.push((format!("input_{place}"), Escaped(&name).to_string(), content, ""));
        }
    }
    all
}

/// Calls `write` with the id and the value of each attribute of `node`.
fn for_each_value(
    (model, network): (&Model, &Network),
    node: usize,
    mut write: impl FnMut(&dyn Display, &dyn Display) -> io::Result<()>,
) -> io::Result<()> {
    write(&"type", &model.name(node).0)?;
    let given = Vec::from_iter(network.attributes().into_iter().flat_map(|own| own.of(node)));
    // Several texts are a list, and several numbers add up.
    for same in given.chunk_by(|a, b| a.0 == b.0) {
        let mut texts = Vec::new();
        let mut sum = 0.0;
        for (_, value) in same {
            match value {
                Value::Text(text) => texts.push(*text),
                Value::Number(number) => sum += number,
            }
        }
        let value = if texts.is_empty() { format!("{sum:?}") } else { texts.join("|") };
        write(&format_args!("input_{}", same[0].0), &Escaped(&value))?;
    }
    let Some((main, bridgeness)) = model.memberships(node).next().zip(model.bridgeness(node))
    else {
        return Ok(());
    };
    let members = model
        .memberships(node)
        .filter(|share| share.member)
        .map(|share| share.community.to_string());
    write(&"community", &main.community)?;
    write(&"communities", &Vec::from_iter(members).join(" "))?;
    write(&"share", &main.weight)?;
    write(&"bridgeness", &(bridgeness as f32))?;
    let mut shares =
        model.memberships(node).filter(|share| (share.community as usize) < MOST_SHARE_COLUMNS);
    shares.try_for_each(|share| write(&format_args!("share_{}", share.community), &share.weight))
}

/// Writes each edge. A folksonomy's are its triples' pairs of a user or a tag with a resource, added up.
fn write_edges(
    (model, network): (&Model, &Network),
    observer: &dyn Observer,
    mut write: impl FnMut([&str; 2], f64) -> io::Result<()>,
) -> io::Result<()> {
    let ids: Vec<String> =
        (0..model.node_count()).map(|node| Escaped(&unique_id(model, node)).to_string()).collect();
    let adjacency = network.adjacency();
    let mut ends = Vec::new();
    let sources =
        if model.schema().has_triples() { model.nodes_of(2).start } else { model.node_count() };
    for node in 0..sources {
        observer.proceed().map_err(io::Error::other)?;
        ends.clear();
        if model.schema().has_triples() {
            let weight =
                |entry: usize| adjacency.weights.as_ref().map_or(1.0, |weights| weights[entry]);
            ends.extend(
                (adjacency.offsets[node]..adjacency.offsets[node + 1])
                    .map(|entry| (adjacency.thirds[entry], weight(entry))),
            );
            ends.sort_by_key(|end| end.0);
        } else {
            ends.extend(network.edges_from(node).map(|edge| (edge.target, edge.weight)));
        }
        for same in ends.chunk_by(|a, b| a.0 == b.0) {
            write([&ids[node], &ids[same[0].0 as usize]], same.iter().map(|end| end.1).sum())?;
        }
    }
    Ok(())
}

fn direction(model: &Model) -> &'static str {
    if model.schema().is_directed { "directed" } else { "undirected" }
}

pub(super) fn gexf(
    out: &mut impl Write,
    model: &Model,
    network: &Network,
    observer: &dyn Observer,
) -> io::Result<()> {
    writeln!(out, r#"<?xml version="1.0" encoding="UTF-8"?>"#)?;
    writeln!(out, r#"<gexf xmlns="http://www.gexf.net/1.2draft" version="1.2">"#)?;
    writeln!(out, r#"<graph mode="static" defaultedgetype="{}">"#, direction(model))?;
    writeln!(out, r#"<attributes class="node">"#)?;
    for (id, name, content, default) in attributes(model, network) {
        let content = if content == "int" { "integer" } else { content };
        writeln!(
            out,
            r#"<attribute id="{id}" title="{name}" type="{content}">{default}</attribute>"#
        )?;
    }
    writeln!(out, "</attributes>\n<nodes>")?;
    for node in 0..model.node_count() {
        let id = unique_id(model, node);
        write!(
            out,
            r#"<node id="{}" label="{}"><attvalues>"#,
            Escaped(&id),
            Escaped(model.label(node))
        )?;
        for_each_value((model, network), node, |name, value| {
            write!(out, r#"<attvalue for="{name}" value="{value}"/>"#)
        })?;
        writeln!(out, "</attvalues></node>")?;
    }
    writeln!(out, "</nodes>\n<edges>")?;
    let mut number = 0u64;
    write_edges((model, network), observer, |[source, target], weight| {
        number += 1;
        writeln!(
            out,
            r#"<edge id="{number}" source="{source}" target="{target}" weight="{weight:?}"/>"#
        )
    })?;
    writeln!(out, "</edges>\n</graph>\n</gexf>")
}

pub(super) fn graphml(
    out: &mut impl Write,
    model: &Model,
    network: &Network,
    observer: &dyn Observer,
) -> io::Result<()> {
    writeln!(out, r#"<?xml version="1.0" encoding="UTF-8"?>"#)?;
    writeln!(out, r#"<graphml xmlns="http://graphml.graphdrawing.org/xmlns">"#)?;
    writeln!(out, r#"<key id="weight" for="edge" attr.name="weight" attr.type="double"/>"#)?;
    for (id, name, content, default) in [("label".into(), "label".into(), "string", "")]
        .into_iter()
        .chain(attributes(model, network))
    {
        writeln!(
            out,
            r#"<key id="{id}" for="node" attr.name="{name}" attr.type="{content}">{default}</key>"#
        )?;
    }
    writeln!(out, r#"<graph edgedefault="{}">"#, direction(model))?;
    for node in 0..model.node_count() {
        let id = unique_id(model, node);
        write!(
            out,
            r#"<node id="{}"><data key="label">{}</data>"#,
            Escaped(&id),
            Escaped(model.label(node))
        )?;
        for_each_value((model, network), node, |name, value| {
            write!(out, r#"<data key="{name}">{value}</data>"#)
        })?;
        writeln!(out, "</node>")?;
    }
    write_edges((model, network), observer, |[source, target], weight| {
        writeln!(
            out,
            r#"<edge source="{source}" target="{target}"><data key="weight">{weight:?}</data></edge>"#
        )
    })?;
    writeln!(out, "</graph>\n</graphml>")
}
