//! Which quotes enclose a cell, and which are text like any other.
//!
//! Many programs write tables without quoting, and then `"Weird Al" Yankovic` is a name as it
//! stands. People put spaces before a quoted cell. A CSV parser would garble both.

use std::ops::Range;

use memchr::memchr;

use super::Delimiter;
use crate::text::{LONGEST_LINE, whole_lines};

/// A quote at the start of a cell.
struct Opening {
    /// The spaces between the start of the cell and the quote.
    padding: Range<usize>,
    role: Role,
}

enum Role {
    /// It encloses the cell, which ends here.
    Encloses(usize),
    /// It is not closed where the cell ends, but on the same line.
    Text,
    /// It is not closed on its line, nor where any cell ends.
    Stray,
    /// The text ends before that can be told.
    Unknown,
}

fn openings(text: &[u8], delimiter: Delimiter) -> impl Iterator<Item = Opening> {
    let separator = delimiter.byte();
    let is_edge = move |byte: u8| {
        byte == separator || byte == b'\n' || (delimiter == Delimiter::Whitespace && byte == b'\t')
    };
    let is_padding = move |byte: &&u8| matches!(byte, b' ' | b'\t') && !is_edge(**byte);
    let role = move |open: usize| {
        let mut close = open;
        loop {
            let Some(distance) = memchr(b'"', &text[close + 1..]) else { return Role::Unknown };
            close += 1 + distance;
            if text.get(close + 1) != Some(&b'"') {
                break;
            }
            close += 1;
        }
        let end = close + 1 + text[close + 1..].iter().take_while(is_padding).count();
        let holds = |byte: u8| memchr(byte, &text[open..close]).is_some();
        // Without quoting as a custom, two inch marks in different rows are likelier than such a cell.
        let spans_rows = !delimiter.is_quoted_by_custom() && holds(b'\n') && holds(separator);
        match text.get(end).is_none_or(|&byte| is_edge(byte)) {
            true if !spans_rows && end - open <= LONGEST_LINE => Role::Encloses(end),
            _ if holds(b'\n') => Role::Stray,
            _ => Role::Text,
        }
    };
    let mut from = 0;
    std::iter::from_fn(move || {
        loop {
            let quote = from + memchr(b'"', &text[from..])?;
            from = quote + 1;
            let start = quote - text[..quote].iter().rev().take_while(is_padding).count();
            if start == 0 || is_edge(text[start - 1]) {
                let role = role(quote);
                if let Role::Encloses(end) = role {
                    from = end;
                }
                return Some(Opening { padding: start..quote, role });
            }
        }
    })
}

/// The length of the rows that are complete in `text`, whatever may follow it.
pub(super) fn whole_rows(text: &str, delimiter: Delimiter) -> usize {
    if delimiter == Delimiter::Colons {
        return whole_lines(text);
    }
    let lines = &text[..whole_lines(text)];
    let mut rows = 0;
    let mut free_from = 0;
    let mut openings = openings(lines.as_bytes(), delimiter);
    loop {
        let opening = openings.next();
        let free_to = opening.as_ref().map_or(lines.len(), |opening| opening.padding.start);
        match whole_lines(&lines[free_from..free_to]) {
            0 => {}
            length => rows = free_from + length,
        }
        free_from = match opening.map(|opening| opening.role) {
            Some(Role::Encloses(end)) => end,
            Some(Role::Unknown) if text.len() - rows <= LONGEST_LINE => return rows,
            Some(_) => free_to,
            None => return rows,
        };
    }
}

/// Rewrites whole rows so that a CSV parser, followed by trimming, gives their cells. Fails with
/// the place of a quote that is left open, in a table that should have none.
pub(super) fn regularise(text: &str, delimiter: Delimiter) -> Result<Option<String>, usize> {
    let mut regular = String::new();
    let mut copied = 0;
    for Opening { padding, role } in openings(text.as_bytes(), delimiter) {
        let filler = match role {
            Role::Encloses(_) if padding.is_empty() => continue,
            Role::Encloses(_) => "",
            Role::Stray | Role::Unknown if delimiter.is_quoted_by_custom() => {
                return Err(padding.end);
            }
            // A quote that is not first in its cell is plain text to the parser, and trimming removes this.
            _ => "\x0c",
        };
        regular.extend([&text[copied..padding.start], filler, "\""]);
        copied = padding.end + 1;
    }
    Ok((copied > 0).then(|| regular + &text[copied..]))
}
