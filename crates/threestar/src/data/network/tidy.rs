//! Tidying tagging data: merging spellings of a tag, and removing rare nodes.

use std::cmp::Reverse;

use hashbrown::HashMap;
use serde::{Deserialize, Serialize};
use unicode_normalization::UnicodeNormalization;

use super::rows::Rows;
use super::{Cleaning, Ids};
use crate::base::offsets;
use crate::data::TAG;

/// How a folksonomy's triples are tidied.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Tidying {
    /// Whether tags that differ only in letter case or spacing stay apart.
    pub exact_tags: bool,
    /// The fewest rows that a user, a tag and a resource must have. Those with fewer are removed
    /// with their rows, again and again until none is left.
    pub least_rows: [usize; 3],
}

/// What tags that differ only in letter case, spacing or the encoding of their letters have in common.
pub fn fold_tag(tag: &str) -> String {
    plain_form(tag).to_lowercase()
}

/// `text` with single, ordinary spaces, and with each letter in its usual encoding.
pub(super) fn plain_form(text: &str) -> String {
    let is_seen = |character: &char| {
        !matches!(character, '\u{ad}' | '\u{200b}' | '\u{200e}' | '\u{200f}' | '\u{feff}')
    };
    let usual: String =
        if text.is_ascii() { text.into() } else { text.nfkc().filter(is_seen).collect() };
    usual.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// `parts` hold triples of positions in `ids`, and do so afterwards too.
pub(super) fn tidy(ids: &mut [Ids], parts: &mut [Rows], tidying: Tidying, cleaning: &mut Cleaning) {
    let mut kept: Vec<Vec<bool>> = ids.iter().map(|ids| vec![true; ids.len()]).collect();
    if !tidying.exact_tags {
        let spellings = commonest_spellings(&ids[TAG], &row_counts(ids, parts)[TAG]);
        kept[TAG] = spellings.iter().zip(0..).map(|(&spelling, tag)| spelling == tag).collect();
        cleaning.merged_tags = kept[TAG].iter().filter(|&&kept| !kept).count();
        for triple in triples_mut(parts) {
            triple[TAG] = spellings[triple[TAG] as usize];
        }
    }
    while tidying.least_rows.iter().any(|&least| least > 1) {
        let before = cleaning.rare_nodes;
        for (side, counts) in row_counts(ids, parts).into_iter().enumerate() {
            for (kept, count) in kept[side].iter_mut().zip(counts) {
                cleaning.rare_nodes[side] +=
                    usize::from(count < tidying.least_rows[side].max(1) && std::mem::take(kept));
            }
        }
        if cleaning.rare_nodes == before {
            break;
        }
        for part in parts.iter_mut() {
            let old = std::mem::take(part);
            for (row, triple) in old.ends.as_chunks::<3>().0.iter().enumerate() {
                if triple.iter().zip(&kept).all(|(&node, kept)| kept[node as usize]) {
                    part.push(*triple, old.weights.get(row));
                } else {
                    cleaning.rare_rows += 1;
                }
            }
        }
    }
    for (side, kept) in kept.iter().enumerate().filter(|side| side.1.contains(&false)) {
        let positions = offsets(kept.iter().map(|&kept| usize::from(kept)));
        for triple in triples_mut(parts) {
            triple[side] = positions[triple[side] as usize] as u32;
        }
        ids[side] = ids[side].iter().zip(kept).filter(|id| *id.1).map(|id| id.0).collect();
    }
}

fn triples_mut(parts: &mut [Rows]) -> impl Iterator<Item = &mut [u32; 3]> {
    parts.iter_mut().flat_map(|part| part.ends.as_chunks_mut().0)
}

fn row_counts(ids: &[Ids], parts: &mut [Rows]) -> Vec<Vec<usize>> {
    let mut counts: Vec<_> = ids.iter().map(|ids| vec![0; ids.len()]).collect();
    for triple in triples_mut(parts) {
        counts.iter_mut().zip(*triple).for_each(|(counts, node)| counts[node as usize] += 1)
    }
    counts
}

/// For each tag, the commonest that folds to the same; among equals, the first.
pub(super) fn commonest_spellings(tags: &Ids, counts: &[usize]) -> Vec<u32> {
    let mut order: Vec<usize> = (0..tags.len()).collect();
    order.sort_by_key(|&tag| Reverse(counts[tag]));
    let mut first = HashMap::new();
    let mut spellings = vec![0; tags.len()];
    for tag in order {
        spellings[tag] = *first.entry(fold_tag(tags.get(tag))).or_insert(tag as u32)
    }
    spellings
}
