//! What a fit tells a person.

use std::path::Path;

use indicatif::HumanCount;
use serde_json::Value;
use threestar::views::Views;
use threestar::{Model, SourceWeight, Start};

use crate::console::{counted, percent, shortened};
use crate::model_text;

const COMMUNITIES_SHOWN: usize = 10;
const SOURCES_SHOWN: usize = 6;

pub(crate) const BY_CHANCE: &str =
    "This is the best split, but with so few edges chance could have made it.";

/// What the rank test found, and what followed from it.
fn purity_lines(model: &Model) -> Vec<String> {
    let Some((purity, pure)) = model.purity.as_ref().zip(model.pure_resources()) else {
        return Vec::new();
    };
    let mut lines = vec![format!(
        "The rank test found {} of {}.",
        counted(pure.iter().sum(), "pure resource", "pure resources"),
        HumanCount(purity.pure.len() as u64)
    )];
    if model.levels.start != Start::Tensor {
        return lines;
    }
    if !purity.sufficient {
        lines[0].push_str(" They do not cover every community well enough, so the tensor was taken over all resources.");
    }
    let without: Vec<String> = (0..model.k())
        .filter(|&community| pure[community] == 0)
        .map(|community| community.to_string())
        .collect();
    if !without.is_empty() {
        let count = counted(without.len(), "community has", "communities have");
        lines.push(format!(
            "{count} no pure resource, and may be less reliable: {}.",
            shortened(&without.join(", "), 60)
        ));
    }
    lines
}

/// Why there are this many communities, and what other levels there are.
fn level_lines(model: &Model) -> Vec<String> {
    if model.k() == 1 && model.has_structure() == Some(false) {
        return vec![
            "The network has no community structure: nothing in it stands out from chance."
                .to_owned(),
        ];
    }
    let mut lines =
        Vec::from_iter((model.has_structure() == Some(false)).then(|| BY_CHANCE.to_owned()));
    if model.levels.start == Start::Tensor
        && model.options.k.is_none()
        && model.levels.kept.is_empty()
        && model.spectrum.above_threshold() == Some(model.k())
    {
        lines.push(format!(
            "The number is from the data: {} eigenvalues stand out from what chance would give.",
            model.k()
        ));
    }
    if model.levels.offered.iter().any(|offer| offer.k != model.k()) {
        let offers = model
            .levels
            .offered
            .iter()
            .map(|offer| format!("{} ({:.2})", offer.k, offer.stability));
        lines.push(format!(
            "Levels worth a look, with their stability: {}.",
            Vec::from_iter(offers).join(", ")
        ));
    }
    if model.finest() > model.k() || model.levels.offered.len() > 1 {
        let coarsest = model.hierarchy.coarsest();
        let finest = model.finest();
        lines.push(format!("`threestar cut -k N` gives any level from {coarsest} to {finest}."));
    }
    lines
}

/// How much the edges and each source of attributes counted.
fn source_lines(model: &Model) -> Vec<String> {
    let (mut used, unused): (Vec<_>, Vec<_>) =
        model.sources.iter().partition(|own| own.assortativity > 0.0);
    used.sort_by(|a, b| b.weight.total_cmp(&a.weight));
    let mut lines = Vec::new();
    if !used.is_empty() {
        let sum = |sources: &[&SourceWeight]| sources.iter().map(|own| own.weight).sum::<f64>();
        let (shown, rest) = used.split_at(used.len().min(SOURCES_SHOWN));
        let mut parts = vec![format!("edges {}", percent(1.0 - sum(&used)))];
        parts.extend(
            shown.iter().map(|own| format!("{} {}", shortened(&own.name, 30), percent(own.weight))),
        );
        parts.extend(rest.first().map(|_| format!("{} more {}", rest.len(), percent(sum(rest)))));
        lines.push(format!("The evidence comes from: {}.", parts.join(", ")));
    }
    if !unused.is_empty() {
        let names = Vec::from_iter(unused.iter().map(|own| own.name.as_str())).join(", ");
        lines.push(format!(
            "Left out, since chance explains how they lie along the edges: {}.",
            shortened(&names, 100)
        ));
    }
    lines
}

/// Where the shares were written.
pub(crate) fn shares_lines(folder: &Path) -> [String; 2] {
    [
        String::new(),
        format!("Every node's shares are in {}", folder.join("memberships.tsv").display()),
    ]
}

/// The closing summary.
pub(crate) fn closing(model: &Model, summary: &Value, folder: Option<&Path>) -> Vec<String> {
    let count = |key: &str| summary[key].as_u64().unwrap_or(0) as usize;
    let seconds = summary["seconds"]["total"].as_f64().unwrap_or(0.0);
    let mut lines = vec![format!(
        "Found {} among {} in {}. In more than one: {} ({:.0}%).",
        counted(model.k(), "community", "communities"),
        counted(model.node_count(), "node", "nodes"),
        if seconds < 1.0 {
            format!("{:.0} ms", (seconds * 1e3).ceil())
        } else {
            format!("{seconds:.1} s")
        },
        counted(count("overlapping_nodes"), "node", "nodes"),
        100.0 * count("overlapping_nodes") as f64 / model.node_count() as f64,
    )];
    lines.extend(level_lines(model));
    if let Some(asked) = model.options.k.filter(|&asked| model.k() < asked) {
        lines.push(format!(
            "The data hold fewer than the {asked} asked for: the others were left with no member."
        ));
    }
    if let Some(learned) = model.learned.as_ref().filter(|learned| learned.linking_across > 0) {
        lines.push(format!(
            "{} across to others, not only within.",
            counted(learned.linking_across, "community links", "communities link")
        ));
    }
    lines.extend(purity_lines(model));
    lines.extend(source_lines(model));
    let is_lost = |&node: &usize| model.degrees[node] == 0 && model.shares.row(node).is_empty();
    let isolated = (0..model.node_count()).filter(is_lost).count();
    let linked = match model.options.min_size {
        Some(_) => "too few others within reach",
        None => "no link that these communities explain",
    };
    let unplaced = [(isolated, "no edge"), (count("unplaced_nodes") - isolated, linked)];
    for (nodes, cause) in unplaced.into_iter().filter(|unplaced| unplaced.0 > 0) {
        lines.push(format!(
            "{} {cause}, and so no community.",
            counted(nodes, "node has", "nodes have")
        ));
    }

    lines.extend(model.holdout.map(|held| format!(
        "On {} held out, the communities alone have an AUC of {:.3}, and with the observed links {:.3}. Chance has 0.5.",
        counted(held.edges, "edge", "edges"), held.auc, held.auc_blended
    )));
    lines.extend(model_text::overview(model, &Views::new(model), COMMUNITIES_SHOWN));
    lines.extend(folder.into_iter().flat_map(shares_lines));
    lines
}
