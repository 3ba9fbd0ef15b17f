//! Formats that declare their nodes, and give each edge a direction and attributes.

mod gexf;
mod gml;
mod graph;
mod graphml;
mod hif;
mod json;
mod networkx;
mod pajek;
mod xml;

pub(super) use gexf::gexf;
pub(super) use gml::gml;
pub(super) use graphml::graphml;
pub(super) use json::{NOT_NODE_LINK, json};
pub(super) use networkx::networkx;
pub(super) use pajek::pajek;
pub(crate) use xml::xml_encoding;
pub(super) use xml::xml_root;

use crate::table::Complaint;

/// The most levels of XML elements or GML lists.
pub const DEEPEST_NESTING: usize = 1000;

fn require_shallow(depth: usize) -> Result<(), Complaint> {
    if depth > DEEPEST_NESTING {
        Err(format!("the nesting is deeper than the limit of {DEEPEST_NESTING} levels").into())
    } else {
        Ok(())
    }
}

const SECOND_GRAPH: &str =
    "a second graph starts here: save the one that you want in a file of its own";
