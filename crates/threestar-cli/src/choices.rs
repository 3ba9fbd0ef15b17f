//! The library's enums as values of options.

use clap::builder::{PossibleValuesParser, TypedValueParser};
use threestar::Kind;

pub(crate) const KINDS: &[(&str, Kind)] =
    &[("graph", Kind::Graph), ("directed", Kind::Directed), ("bipartite", Kind::Bipartite)];

/// Accepts one of the names in `choices`, and lists them in the help.
pub(crate) fn one_of<T: Copy + Send + Sync>(
    choices: &'static [(&str, T)],
) -> impl TypedValueParser<Value = T> {
    PossibleValuesParser::new(choices.iter().map(|choice| choice.0)).try_map(|name| {
        choices.iter().find(|choice| choice.0 == name).map(|choice| choice.1).ok_or("not a choice")
    })
}
