//! Users' text, and numbers, as a picture shows them.

use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

/// `text` on one line of at most so many `columns`, of which a Chinese character takes two.
pub(crate) fn clipped(text: &str, columns: usize) -> String {
    let is_unprintable = |one: char| one.is_control() || matches!(one, '\u{fffe}' | '\u{ffff}');
    let text = text.replace(is_unprintable, " ");
    if text.width() <= columns {
        return text;
    }
    let mut used = 1;
    let fits = |one: &char| {
        used += one.width().unwrap_or(0);
        used <= columns
    };
    String::from_iter(text.chars().take_while(fits)).trim_end_matches([' ', ',']).to_owned() + "…"
}

/// `text` in lines of so many `columns`, broken at spaces.
pub(crate) fn wrapped(text: &str, columns: usize) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for word in text.split_ascii_whitespace().map(|word| clipped(word, columns)) {
        match lines.last_mut().filter(|line| line.width() + 1 + word.width() <= columns) {
            Some(line) => *line += &format!(" {word}"),
            None => lines.push(word),
        }
    }
    lines
}

/// A community's number and `label`, which no line break parts.
pub(crate) fn title(community: usize, label: &str) -> String {
    format!("{community}:\u{a0}{label}")
}

/// `1,234`.
pub(crate) fn grouped(count: usize) -> String {
    match count {
        ..1000 => count.to_string(),
        _ => format!("{},{:03}", grouped(count / 1000), count % 1000),
    }
}

/// `value` to so many `decimals`, rounded as it would be printed.
pub(crate) fn rounded(value: f64, decimals: usize) -> f64 {
    format!("{value:.decimals$}").parse().unwrap_or(value)
}
