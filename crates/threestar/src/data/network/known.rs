//! What a network carries besides its edges: attributes, and known members.

use std::sync::Arc;

use super::{Cleaning, Ids, Network};
use crate::base::{Error, Pattern, Result};
use crate::data::{AttributeTable, Attributes, Roster, Seeds};

impl Network {
    /// Its nodes' attributes, if it has any.
    pub fn attributes(&self) -> Option<&Attributes> {
        self.attributes.as_deref()
    }

    /// Whether it has attributes that a fit may use.
    pub fn uses_attributes(&self) -> bool {
        self.attributes().is_some_and(|attributes| attributes.are_used.contains(&true))
    }

    /// This network with the attributes in `table` too. An id that it lacks becomes a node without an edge.
    ///
    /// # Errors
    /// If no id is a node, or the table is for another kind of network.
    pub fn with_attributes(self, table: AttributeTable) -> Result<Self> {
        table.require_kind(self.kind)?;
        table.require_match(&Roster::new(self.kind, &self.ids))?;
        self.with_any_attributes(table)
    }

    /// As [`with_attributes`](Self::with_attributes), for ids that may all be new.
    ///
    /// # Errors
    /// If the table is for another kind of network.
    pub fn with_any_attributes(mut self, table: AttributeTable) -> Result<Self> {
        table.require_kind(self.kind)?;
        let roster = Roster::new(self.kind, &self.ids);
        let mut new = vec![Ids::default(); self.ids.len()];
        for (side, id) in table.nodes().filter(|&(side, id)| roster.find(side, id).is_none()) {
            new[side].push(id);
        }
        if new.iter().any(|ids| !ids.is_empty()) {
            let added = self.without_edges(new.iter().map(|ids| ids.sorted().0).collect());
            let network = self.joined(&added, &vec![None; added.node_count()])?.network;
            self = Self { cleaning: self.cleaning, ..network };
        }
        let mut attributes = table.finish(&Roster::new(self.kind, &self.ids));
        if let Some(earlier) = self.attributes() {
            let same = Vec::from_iter((0..self.node_count()).map(Some));
            attributes = Attributes::merged(same.len(), &[(earlier, &same), (&attributes, &same)]);
        }
        Ok(Self { attributes: Some(attributes.into()), ..self })
    }

    /// A network like this one, of other nodes and no edge.
    pub(super) fn without_edges(&self, ids: Vec<Ids>) -> Self {
        let nodes: usize = ids.iter().map(Ids::len).sum();
        let width = nodes * self.schema().roles();
        Self {
            labels: vec![Ids::default(); ids.len()],
            adjacency: Arc::new(Pattern {
                offsets: vec![0; nodes + 1],
                columns: Vec::new(),
                width,
            }),
            thirds: Arc::default(),
            weights: None,
            cleaning: Cleaning::default(),
            attributes: None,
            seeds: None,
            ids,
            ..*self
        }
    }

    /// This network with `attributes` that were saved.
    ///
    /// # Errors
    /// If they are damaged, or of other nodes.
    pub fn with_stored_attributes(self, attributes: Attributes) -> Result<Self> {
        match attributes.is_sound(self.node_count()) {
            true => Ok(Self { attributes: Some(attributes.into()), ..self }),
            false => Err(Error::InvalidInput("the attributes are not of these nodes".into())),
        }
    }

    /// The members that a fit will take as known.
    pub fn seeds(&self) -> Option<&Seeds> {
        self.seeds.as_deref()
    }

    /// This network with `seeds` for its fit. They go by node number, so add any attributes first.
    ///
    /// # Errors
    /// If there are none, or one is no node.
    pub fn with_seeds(self, seeds: Seeds) -> Result<Self> {
        match seeds.members.last().is_some_and(|last| (last.0 as usize) < self.node_count()) {
            true => Ok(Self { seeds: Some(seeds.into()), ..self }),
            false => Err(Error::InvalidInput("the seeds must be some of the nodes".into())),
        }
    }
}
