//! The nodes' attributes: as arrays beside the edges, and as tables.

use std::borrow::Cow;

use threestar::{Attributes, Enrichment, Model, Value};

use crate::arrays::{Arrays, Decoded, Stored};
use crate::sheet::Content::{Fraction, Node, Number, Text, Whole};
use crate::sheet::{Cell, Sheet, row};

impl<'a> Arrays<'a> {
    pub(super) fn add_attributes(&mut self, attributes: &'a Attributes) {
        let Attributes { names, are_text, are_used, texts, offsets, columns, values } = attributes;
        self.add_texts("attributes.names", names);
        self.add_texts("attributes.texts", texts);
        self.add("attributes.are_text", are_text.iter().map(|&flag| u8::from(flag)));
        self.add("attributes.are_used", are_used.iter().map(|&flag| u8::from(flag)));
        self.add_offsets("attributes.offsets", offsets.iter().copied());
        self.add_slice("attributes.columns", Cow::from(columns));
        self.add_slice("attributes.values", Cow::from(values));
    }
}

impl Stored<'_> {
    pub(super) fn attributes(&self) -> Decoded<Option<Attributes>> {
        if !self.has("attributes.offsets") {
            return Ok(None);
        }
        Ok(Some(Attributes {
            names: self.texts("attributes.names")?,
            texts: self.texts("attributes.texts")?,
            are_text: self.flags("attributes.are_text")?,
            are_used: self.flags("attributes.are_used")?,
            offsets: self.offsets("attributes.offsets")?,
            columns: self.array("attributes.columns")?,
            values: self.array("attributes.values")?,
        }))
    }
}

/// A row for each value of the `attributes` of the nodes of `model`.
pub(crate) fn attribute_table<'a>(model: &'a Model, attributes: &'a Attributes) -> Sheet<'a> {
    let columns =
        [("type", Text), ("node", Node), ("attribute", Text), ("text", Text), ("number", Number)];
    Sheet::new(&columns, model.node_count(), move |node, emit| {
        let (node_type, id) = model.name(node);
        for (attribute, value) in attributes.of(node) {
            let (text, number) = match value {
                Value::Text(text) => (Some(text), None),
                Value::Number(number) => (None, Some(number)),
            };
            emit(row![
                node_type,
                Cell::Node(node, id),
                attributes.names.get(attribute),
                text,
                number
            ]);
        }
    })
}

/// A row for each of the values that set the communities of `model` apart, up to `top` for each community.
pub fn enrichment_table<'a>(
    model: &Model,
    found: &'a [Enrichment],
    top: Option<usize>,
) -> Sheet<'a> {
    let columns = [
        ("community", Whole),
        ("attribute", Text),
        ("value", Text),
        ("count", Whole),
        ("inside", Fraction),
        ("outside", Fraction),
        ("odds_ratio", Number),
        ("p_value", Number),
        ("p_adjusted", Number),
        ("label", Text),
    ];
    let labels = model.community_labels();
    let groups = Vec::from_iter(found.chunk_by(|a, b| a.community == b.community));
    Sheet::new(&columns, groups.len(), move |group, emit| {
        for own in groups[group].iter().take(top.unwrap_or(usize::MAX)) {
            emit(row![
                own.community,
                &*own.attribute,
                &*own.value,
                own.count,
                own.inside,
                own.outside,
                own.odds_ratio,
                own.p_value,
                own.p_adjusted,
                &*labels[own.community],
            ]);
        }
    })
}
