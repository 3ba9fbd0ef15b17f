//! What a network carries besides its edges: attributes, and known members.

use std::sync::Arc;

use super::{Cleaning, Ids, Joined, Network};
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

    /// Adds the attributes in `table`, for a fit to use. An id that it lacks becomes a node without an edge.
    ///
    /// # Errors
    /// If no id is a node, or the table is for another kind of network.
    pub fn add_attributes(&mut self, table: AttributeTable) -> Result<()> {
        let roster = Roster::new(self.kind, &self.ids);
        table.require_match(self.kind, &roster)?;
        let mut new = vec![Ids::default(); self.ids.len()];
        for (side, id) in table.nodes().filter(|&(side, id)| roster.find(side, id).is_none()) {
            new[side].push(id);
        }
        if new.iter().any(|ids| !ids.is_empty()) {
            let added = self.without_edges(new.iter().map(|ids| ids.sorted().0).collect());
            let Joined { network, old, .. } =
                self.joined(&added, &vec![None; added.node_count()])?;
            let seeds = self.seeds().map(|seeds| seeds.carried(&old).into());
            *self = Self { cleaning: self.cleaning, seeds, ..network };
        }
        let mut attributes = table.finish(&Roster::new(self.kind, &self.ids));
        if let Some(earlier) = self.attributes() {
            let same = Vec::from_iter((0..self.node_count()).map(Some));
            attributes = Attributes::merged(same.len(), &[(earlier, &same), (&attributes, &same)]);
        }
        self.attributes = Some(attributes.into());
        Ok(())
    }

    /// Adds attributes that are only kept, until some are [used](Self::use_attributes). The `table` may be empty.
    ///
    /// # Errors
    /// As [`add_attributes`](Self::add_attributes).
    pub fn keep_attributes(&mut self, mut table: AttributeTable) -> Result<()> {
        table.leave_unused();
        if table.nodes().next().is_some() { self.add_attributes(table) } else { Ok(()) }
    }

    /// Lets a fit use the attributes at these `places` among their [names](Attributes::names).
    pub fn use_attributes(&mut self, places: impl IntoIterator<Item = usize>) {
        let Some(attributes) = self.attributes.as_mut().map(Arc::make_mut) else { return };
        for place in places {
            attributes.are_used.get_mut(place).into_iter().for_each(|is_used| *is_used = true);
        }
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

    /// Gives its fit these `seeds`.
    ///
    /// # Errors
    /// If there are none, or one is no node.
    pub fn set_seeds(&mut self, seeds: Seeds) -> Result<()> {
        if seeds.members.last().is_none_or(|last| last.0 as usize >= self.node_count()) {
            return Err(Error::InvalidInput("the seeds must be some of the nodes".into()));
        }
        self.seeds = Some(seeds.into());
        Ok(())
    }
}
