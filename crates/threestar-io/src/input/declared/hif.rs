//! The Hypergraph Interchange Format: JSON with a list of incidences, and perhaps lists of nodes and of groups.

use foldhash::HashMap;
use serde_json::{Map, Value};
use threestar::{AttributeTable, Kind, NetworkBuilder};

use super::graph::Node;
use super::json::{Document, Items, text_of};
use crate::Error;
use crate::input::{EdgeList, Format, ReadOptions, Reading, WeightColumn, build, refused_weight};
use crate::table::Complaint;

/// What HIF calls each side.
const KEYS: [&str; 2] = ["edge", "node"];

pub(super) fn hif(
    document: &Document,
    items: &Items,
    options: &ReadOptions,
) -> crate::Result<EdgeList> {
    let kind = options.kind.unwrap_or(Kind::Hypergraph);
    if kind.types().len() != 2 {
        return Err(Error::input(items.path, "this is HIF, which holds a hypergraph"));
    }
    let mut builder = NetworkBuilder::new(kind).with_negative(options.negative);
    let mut is_weighted = false;
    let mut weight_of = |item: &Value| match &item["weight"] {
        Value::Null => Ok(1.0),
        _ if options.weight == WeightColumn::None => Ok(1.0),
        weight => {
            is_weighted = true;
            weight
                .as_f64()
                .ok_or_else(|| Complaint::from(format!("the weight {weight} is not a number")))
        }
    };
    let mut attributes = AttributeTable::new(kind);
    let mut labels = [HashMap::default(), HashMap::default()];
    let mut weights = HashMap::default();
    for (side, list) in
        [document.edges.as_deref().unwrap_or_default(), &document.nodes].into_iter().enumerate()
    {
        items.read(list, |item, _| {
            let id = id_of(&item, side)?;
            let mut node = Node::default();
            for (name, value) in item["attrs"].as_object().unwrap_or(&Map::new()) {
                node.set(name, &text_of(value));
            }
            builder.add_node(side, &id);
            node.describe(&mut attributes, side, &id);
            if side == 0 {
                weights.insert(id.clone(), weight_of(&item)?);
            }
            labels[side].extend((!node.label.is_empty()).then_some((id, node.label)));
            Ok(())
        })?;
    }
    items.read(document.incidences.as_deref().unwrap_or_default(), |item, _| {
        let group = id_of(&item, 0)?;
        let weight = weight_of(&item)? * weights.get(&group).unwrap_or(&1.0);
        builder
            .add_edge(&group, &id_of(&item, 1)?, weight)
            .map_err(|error| refused_weight(error, weight))
    })?;

    let reading = Reading {
        format: Format::Hif,
        weight: is_weighted.then(|| "weight".into()),
        ..Reading::default()
    };
    let mut input = build(items.path, vec![builder], reading)?;
    for (side, labels) in labels.iter().enumerate().filter(|own| !own.1.is_empty()) {
        input.network.set_labels(side, |id| labels.get(id).map(String::as_str));
    }
    input.network.keep_attributes(attributes)?;
    Ok(input)
}

fn id_of(item: &Value, side: usize) -> Result<String, Complaint> {
    let id = text_of(&item[KEYS[side]]);
    if id.is_empty() {
        Err(format!("an item has no {:?}", KEYS[side]).into())
    } else {
        Ok(id.into())
    }
}
