//! `threestar inspect`.

use bytesize::ByteSize;
use indicatif::HumanCount;
use serde_json::json;
use threestar::{Network, Options, Spread, Survey, memory_available, memory_needed};
use threestar_io::Result;

use crate::console::{Console, counted, flag, shortened};
use crate::reading::Input;
use crate::reading_report::reading_line;

#[derive(Debug, clap::Args)]
pub(crate) struct Arguments {
    /// The number of communities to estimate the memory for [default: 10, 100, 1000 and none]
    #[arg(short, value_name = "N")]
    k: Option<usize>,

    #[command(flatten)]
    input: Input,
}

pub(crate) fn run(arguments: Arguments, console: &Console) -> Result<()> {
    let sizes = arguments.k.map_or(vec![10, 100, 1000], |k| vec![k]);
    sizes.iter().try_for_each(|&k| Options::new(k).check())?;
    let input = arguments.input.read(&console.progress)?;
    let network = &input.network;
    let survey = input.network.survey();
    let fits =
        sizes.iter().enumerate().filter(|&(index, k)| index == 0 || 2 * k <= network.node_count());
    let fits = fits.map(|(_, &k)| Some(k)).chain(arguments.k.is_none().then_some(None));
    let needs = Vec::from_iter(
        fits.map(|k| (k, memory_needed(network, &Options { k, ..Options::default() }))),
    );
    let available = memory_available();
    let warnings = warnings(network, &survey);

    let mut report = json!({ "kind": network.kind(), "nodes": network.node_count(), "edges": network.edge_count(), "weighted": network.is_weighted() });
    let memory = needs.iter().map(|&(k, bytes)| json!({ "k": k, "bytes": bytes }));
    let rest = json!({
        "memory": { "needed": Vec::from_iter(memory), "available": available },
        "warnings": warnings,
        "input": input.reading,
        "cleaning": network.cleaning(),
    });
    for (key, value) in [json!(survey), rest].iter().filter_map(|part| part.as_object()).flatten() {
        report[key] = value.clone();
    }
    console.result(&report, || {
        let size = |bytes: u64| ByteSize(bytes).display().si();
        let need = |&(k, bytes): &(Option<usize>, u64)| match k {
            Some(k) => format!("{} for k = {k}", size(bytes)),
            None => format!("{} with no k", size(bytes)),
        };
        let needs = Vec::from_iter(needs.iter().map(need));
        let free = available.map_or(String::new(), |bytes| format!("; {} is free", size(bytes)));
        let mut rows = facts(network, &survey);
        rows.push(("Memory".into(), format!("about {}{free}", needs.join(", "))));
        rows.extend(warnings.iter().map(|warning| ("Note".into(), warning.clone())));
        let rows = rows.into_iter().map(|(name, fact)| format!("{name:<18}{fact}"));
        [shortened(&reading_line(&input).spelled(flag), usize::MAX), String::new()]
            .into_iter()
            .chain(rows)
            .collect()
    })
}

fn facts(network: &Network, survey: &Survey) -> Vec<(String, String)> {
    let cleaning = network.cleaning();
    let rows = format!(
        "{}, with {} and {}",
        HumanCount(cleaning.rows as u64),
        counted(cleaning.repeats, "repeat", "repeats"),
        counted(cleaning.self_loops, "self-loop", "self-loops")
    );
    let components = format!(
        "{}; the largest has {} ({}); {}",
        HumanCount(survey.components as u64),
        counted(survey.largest_component, "node", "nodes"),
        percent(survey.largest_component, network.node_count()),
        counted(survey.isolated_nodes, "node has no edge", "nodes have no edge")
    );
    let mut facts = vec![("Rows".into(), rows), ("Components".into(), components)];
    for own in &survey.types {
        let of = if survey.types.len() > 1 { format!(", {}", own.name) } else { String::new() };
        let hubs = own.hubs.iter().map(|hub| {
            format!("{} ({})", shortened(&hub.label, 24), HumanCount(hub.degree as u64))
        });
        facts.push((format!("Degrees{of}"), spread(own.degrees)));
        facts.push((format!("Hubs{of}"), Vec::from_iter(hubs).join(", ")));
    }
    facts.extend(survey.reciprocal_edges.map(|edges| {
        (
            "Direction".into(),
            format!("{} of the edges are returned", percent(edges, network.edge_count())),
        )
    }));
    facts.push(("Weights".into(), survey.weights.map_or("all 1".into(), spread)));
    facts
}

/// What may make a fit go wrong, or surprise the user.
fn warnings(network: &Network, survey: &Survey) -> Vec<String> {
    let nodes = network.node_count();
    let edges = network.edge_count();
    let mut warnings = Vec::new();
    if survey.reciprocal_edges == Some(edges) {
        warnings.push(
            "Every edge goes both ways, so --kind graph loses nothing and is quicker.".to_owned(),
        );
    }
    if let Some(knee) = survey.damped_above {
        warnings.push(format!(
            "The weights have a heavy tail, so a fit damps those above {}.",
            rounded(knee)
        ));
    }
    if 2 * survey.largest_component < nodes - survey.isolated_nodes {
        warnings.push(
            "No component holds half of the nodes, and a community lies within one component."
                .to_owned(),
        );
    }
    for own in &survey.types {
        let name =
            if survey.types.len() > 1 { format!("{} nodes", own.name) } else { "nodes".into() };
        if 2 * own.single_edge_nodes > own.nodes {
            warnings.push(format!(
                "{} of the {name} have a single edge, which says little about their shares.",
                percent(own.single_edge_nodes, own.nodes)
            ));
        }
        if let Some(hub) = own.hubs.first().filter(|hub| own.nodes > 100 && 5 * hub.degree > edges)
        {
            warnings.push(format!(
                "{} is on {} of the edges: is it a stand-in for a missing value?",
                shortened(&hub.label, 40),
                percent(hub.degree, edges)
            ));
        }
    }
    warnings
}

fn percent(part: usize, whole: usize) -> String {
    format!("{}%", 100 * part / whole)
}

fn spread(Spread { least, median, mean, percentile_99, most, .. }: Spread) -> String {
    let [least, median, mean, percentile_99, most] =
        [least, median, mean, percentile_99, most].map(rounded);
    format!("from {least} to {most}; median {median}, mean {mean}, 99th percentile {percentile_99}")
}

/// To three digits, or to a whole number.
fn rounded(value: f64) -> String {
    match value {
        100.0..1e15 => HumanCount(value.round() as u64).to_string(),
        0.0 | 1e-4..100.0 => format!("{value:.2e}").parse().unwrap_or(value).to_string(),
        _ => format!("{value:.2e}"),
    }
}
