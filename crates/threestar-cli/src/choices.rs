//! Parsers for the values of options.

use clap::builder::{PossibleValuesParser, TypedValueParser};
use threestar::Kind;

pub(crate) const KINDS: &[(&str, Kind)] = &[
    ("graph", Kind::Graph),
    ("directed", Kind::Directed),
    ("bipartite", Kind::Bipartite),
    ("folksonomy", Kind::Folksonomy),
    ("hypergraph", Kind::Hypergraph),
];

/// Accepts one of the names in `choices`, and lists them in the help.
pub(crate) fn one_of<T: Copy + Send + Sync>(
    choices: &'static [(&str, T)],
) -> impl TypedValueParser<Value = T> {
    PossibleValuesParser::new(choices.iter().map(|choice| choice.0)).try_map(|name| {
        choices.iter().find(|choice| choice.0 == name).map(|choice| choice.1).ok_or("not a choice")
    })
}

/// Exactly `N` numbers, with commas between them.
pub(crate) fn numbers<const N: usize>(text: &str) -> Result<[f64; N], String> {
    let numbers: Option<Vec<f64>> =
        text.split(',').map(|number| number.trim().parse().ok()).collect();
    numbers
        .and_then(|numbers| numbers.try_into().ok())
        .ok_or_else(|| format!("give {N} numbers, with commas between them"))
}
