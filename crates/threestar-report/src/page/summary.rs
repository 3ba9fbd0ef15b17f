//! What the page says of the fit as a whole.

use serde_json::{Value, json};
use threestar::{Model, Network};

use super::Report;
use crate::colours::{INKS, OTHERS, PALETTE};
use crate::levels::Level;
use crate::text::{clipped, rounded};

const EIGENVALUES: usize = 200;
const RANK_TEST_POINTS: usize = 4000;

pub(super) fn of(
    report: &Report,
    model: &Model,
    network: Option<&Network>,
    levels: &[Level],
) -> Value {
    let names = type_names(model, report.input.unwrap_or(&Value::Null));
    let types = model.kind.types().iter().zip(names).zip(&model.ids);
    let types =
        types.map(|((key, name), ids)| json!({ "key": key, "name": name, "count": ids.len() }));
    let level = |level: &Level| {
        let stability = level.stability.map(|own| rounded(own, 2));
        json!({ "k": level.model.k(), "cut": level.cut, "stability": stability })
    };
    let eigenvalues = &model.spectrum.eigenvalues;
    json!({
        "title": clipped(report.title, 200),
        "version": env!("CARGO_PKG_VERSION"),
        "palette": PALETTE,
        "inks": INKS,
        "othersColour": OTHERS,
        "types": Value::from_iter(types),
        "hasTriples": model.schema().has_triples(),
        "hasEdges": network.is_some(),
        "nodeCount": model.node_count(),
        "edgeCount": model.edge_count(),
        "k": model.k(),
        "isKGiven": model.options.k.is_some(),
        "hasStructure": model.has_structure(),
        "start": model.levels.start,
        "levels": Value::from_iter(levels.iter().map(level)),
        "offered": Value::from_iter(model.levels.offered.iter().map(|offer| offer.k)),
        "holdout": model.holdout.map(|own| json!({ "edges": own.edges, "auc": rounded(own.auc, 3) })),
        "spectrum": {
            "values": eigenvalues[..eigenvalues.len().min(EIGENVALUES)],
            "threshold": model.spectrum.threshold,
        },
        "rankTest": rank_test(model),
    })
}

/// What the `input` calls each type of node: `movie` for a column `movieId`.
fn type_names(model: &Model, input: &Value) -> Vec<String> {
    let keys = model.kind.types();
    let name = |column: &Value| {
        let column = column.as_str()?;
        let endings = ["_id", "_ID", " id", " ID", "-id", ".id", "Id", "ID"];
        let stem = endings.iter().find_map(|ending| column.strip_suffix(ending)).unwrap_or(column);
        stem.contains(char::is_alphabetic).then(|| clipped(stem, 30))
    };
    let names: Vec<String> = match input["columns"].as_array() {
        _ if input["format"] == "uci" => vec!["document".into(), "word".into()],
        Some(columns) if input["header"] == true => columns.iter().filter_map(name).collect(),
        _ => Vec::new(),
    };
    let are_distinct = (0..names.len()).all(|side| !names[..side].contains(&names[side]));
    match keys.len() > 1 && names.len() == keys.len() && are_distinct {
        true => names,
        false => keys.iter().map(|&key| key.into()).collect(),
    }
}

/// The degree, the purity and the verdict of evenly spaced resources.
fn rank_test(model: &Model) -> Option<Value> {
    let purity = model.purity.as_ref()?;
    let stride = purity.pure.len().div_ceil(RANK_TEST_POINTS).max(1);
    let points = model.nodes_of(2).enumerate().step_by(stride).map(|(index, node)| {
        json!([model.degrees[node], rounded(purity.values[index].into(), 3), purity.pure[index]])
    });
    let pure = purity.pure.iter().filter(|&&is_pure| is_pure).count();
    Some(
        json!({ "points": Value::from_iter(points), "resources": purity.pure.len(), "pure": pure }),
    )
}
