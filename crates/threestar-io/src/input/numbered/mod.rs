//! Formats whose nodes are numbered from 1 to a count that the file declares.

mod matrix;
mod metis;

use threestar::{MOST_NODES, NetworkBuilder};

pub(super) use matrix::{bag_of_words, matrix_market};
pub(super) use metis::metis;

use crate::Result;
use crate::error::quote;
use crate::table::Complaint;
use crate::text::Text;

/// A declared size is only a claim. It is believed up to this many nodes, and so many more for
/// each row that the file really has.
const FREE_NODES: usize = 1_000_000;
const NODES_PER_ROW: usize = 100;

/// The whole numbers on a line.
pub(super) fn counts(line: &str) -> std::result::Result<Vec<usize>, Complaint> {
    let count = |word: &str| {
        word.parse().map_err(|_| format!("the size {} is not a whole number", quote(word)).into())
    };
    line.split_ascii_whitespace().take(8).map(count).collect()
}

pub(super) fn require_few_nodes(nodes: usize) -> std::result::Result<(), Complaint> {
    if nodes > MOST_NODES {
        Err(format!("it declares {nodes} nodes, and the limit is {MOST_NODES}").into())
    } else {
        Ok(())
    }
}

/// Refuses a number of nodes that is out of all proportion to the `rows` that were read.
pub(super) fn require_credible(nodes: usize, rows: usize) -> std::result::Result<(), Complaint> {
    require_few_nodes(nodes)?;
    let most = FREE_NODES + NODES_PER_ROW * rows;
    if nodes <= most {
        return Ok(());
    }
    Err(format!(
        "it declares {nodes} nodes but has only {rows} rows, for which the limit is {most} nodes: correct the size, or give just the edges as a table"
    ).into())
}

/// Adds the nodes from 1 to each type's count.
pub(super) fn add_numbered_nodes(
    builder: &mut NetworkBuilder,
    counts: &[usize],
    rows: usize,
) -> std::result::Result<(), Complaint> {
    require_credible(counts.iter().fold(0, |sum, &count| count.saturating_add(sum)), rows)?;
    let mut digits = itoa::Buffer::new();
    for (side, &count) in counts.iter().enumerate() {
        for node in 1..=count {
            _ = builder.add_node(side, digits.format(node));
        }
    }
    Ok(())
}

/// The number in `word`, which must be from 1 to `count`, and the id that it has.
#[inline]
pub(super) fn node(
    word: Option<&str>,
    count: usize,
) -> std::result::Result<(usize, &str), Complaint> {
    let word = word.ok_or("too few fields: a node is missing")?;
    match word.parse() {
        Ok(number) if (1..=count).contains(&number) => {
            Ok((number, word.trim_start_matches(['+', '0'])))
        }
        _ => {
            Err(format!("the node {} is not a number from 1 to {count}, as declared", quote(word))
                .into())
        }
    }
}

/// The next line that is neither blank nor a comment, with its number.
fn next_statement(text: &mut Text) -> Result<(usize, String)> {
    while let Some((number, line)) = text.next_line()? {
        if !line.is_empty() && !line.starts_with(['%', '#']) {
            return Ok((number, line.to_owned()));
        }
    }
    Err(crate::Error::input(text.path(), "the file ends before its sizes"))
}

/// The value in `word`.
#[inline]
pub(super) fn weight(word: Option<&str>) -> std::result::Result<f64, Complaint> {
    crate::table::number::Numbers::new(None).parse(word.unwrap_or_default())
}
