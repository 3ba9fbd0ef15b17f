//! Finding nodes by what people call them.

use std::ops::Range;
use std::sync::OnceLock;

use hashbrown::HashMap;
use rayon::prelude::*;

use super::Model;
use crate::base::{Error, Result, best};
use crate::data::{Network, fold_tag};

/// Finds a model's nodes by their ids or labels. Keep it for many lookups.
#[derive(Debug)]
pub struct Directory<'a> {
    model: &'a Model,
    folded_tags: OnceLock<HashMap<String, usize>>,
}

impl<'a> Directory<'a> {
    /// A directory of `model`.
    pub fn new(model: &'a Model) -> Self {
        Self { model, folded_tags: OnceLock::new() }
    }

    /// The place of a type's name in [`Kind::types`](crate::Kind::types).
    ///
    /// # Errors
    /// If the model has no such type.
    pub fn side(&self, node_type: &str) -> Result<usize> {
        let types = self.model.kind.types();
        let unknown = || {
            Error::InvalidOption(
                format!("there is no type {node_type:?}: this model has {}", types.join(", "))
                    .into(),
            )
        };
        types.iter().position(|&name| name == node_type).ok_or_else(unknown)
    }

    /// The number of the node of the `side`th type with this id. A tag may differ in letter case and spacing.
    pub fn by_id(&self, side: usize, id: &str) -> Option<usize> {
        let ids = &self.model.ids[side];
        let folded = || {
            let wanted = (self.model.schema().tags == Some(side)).then(|| fold_tag(id))?;
            self.folded_tags
                .get_or_init(|| ids.iter().map(fold_tag).zip(0..).collect())
                .get(&wanted)
                .copied()
        };
        Some(self.model.nodes_of(side).start + ids.position(id).or_else(folded)?)
    }

    /// The nodes of one type, or else all.
    pub(super) fn nodes(&self, node_type: Option<&str>) -> Result<Range<usize>> {
        node_type.map_or(Ok(0..self.model.node_count()), |name| {
            Ok(self.model.nodes_of(self.side(name)?))
        })
    }

    /// The one node with this id, or else with this label, in any letter case if need be.
    ///
    /// # Errors
    /// If there are several, or none. The message then names the near matches.
    pub fn by_name(&self, node_type: Option<&str>, name: &str) -> Result<usize> {
        const MOST_NAMED: usize = 8;
        let model = self.model;
        let nodes = self.nodes(node_type)?;
        let with_id = (0..model.ids.len()).filter_map(|side| self.by_id(side, name));
        let mut found = Vec::from_iter(with_id.filter(|node| nodes.contains(node)));
        if found.len() > 1 && model.schema().has_groups {
            // Groups are often just numbered, and it is their nodes that people ask about.
            found.remove(0);
        }
        if found.is_empty() {
            found.extend(nodes.clone().filter(|&node| model.label(node) == name));
        }
        let folded = fold_tag(name);
        if found.is_empty() && model.has_labels() {
            found.extend(nodes.clone().filter(|&node| fold_tag(model.label(node)) == folded));
        }
        let list = |nodes: &[usize]| {
            let describe = |&node: &usize| match (model.name(node), model.label(node)) {
                ((own, id), label) if id == label => format!("{own} {id:?}"),
                ((own, id), label) => format!("{own} {id:?} ({label:?})"),
            };
            Vec::from_iter(nodes.iter().take(MOST_NAMED).map(describe)).join(", ")
        };
        let cause = match found[..] {
            [node] => return Ok(node),
            [] => {
                let near = self.near_matches(nodes, &folded, MOST_NAMED);
                let hint = if near.is_empty() {
                    String::new()
                } else {
                    format!("; near matches: {}", list(&near))
                };
                format!(
                    "the model has no {} with the id or label {name:?}{hint}",
                    node_type.unwrap_or("node")
                )
            }
            _ => format!(
                "{name:?} could be {} nodes ({}): give its id and its type",
                found.len(),
                list(&found)
            ),
        };
        Err(Error::InvalidInput(cause))
    }

    /// Up to `count` of the `nodes` whose id or label has all the words of the `folded` name, or is a slip or two away from it.
    fn near_matches(&self, nodes: Range<usize>, folded: &str, count: usize) -> Vec<usize> {
        let words = Vec::from_iter(
            folded.split(|letter: char| !letter.is_alphanumeric()).filter(|word| !word.is_empty()),
        );
        let slips = (folded.chars().count() / 4).min(2);
        let is_near = |text: &str| {
            let text = fold_tag(text);
            (!words.is_empty() && words.iter().all(|word| text.contains(word)))
                || (text.len().abs_diff(folded.len()) <= slips
                    && strsim::osa_distance(&text, folded) <= slips)
        };
        let model = self.model;
        let near = nodes.into_par_iter().filter(|&node| {
            is_near(model.label(node)) || (model.has_labels() && is_near(model.name(node).1))
        });
        let near: Vec<_> = near.map(|node| (node, model.degrees[node])).collect();
        best(near.into_iter(), count).into_iter().map(|own| own.0).collect()
    }

    /// For each node of `edges`, its number in the model if it is there. Fails if they are of another kind.
    pub(crate) fn known(&self, edges: &Network) -> Result<Vec<Option<usize>>> {
        if edges.kind() != self.model.kind {
            return Err(Error::InvalidInput(
                "the edges are of another kind than the model's".into(),
            ));
        }
        let find = |side: usize, id| {
            self.by_id(side, id)
                .filter(|&node| !edges.has_exact_tags || self.model.name(node).1 == id)
        };
        Ok(edges
            .ids()
            .iter()
            .enumerate()
            .flat_map(|(side, ids)| ids.iter().map(move |id| find(side, id)))
            .collect())
    }
}
