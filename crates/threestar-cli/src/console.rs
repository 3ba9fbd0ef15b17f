//! Results to standard output, and notes to standard error.

use std::io::{self, IsTerminal, Write};

use serde_json::{Value, json};
use threestar::{Message, Setting};
use threestar_io::{Error, Result, Sheet, Values};

use crate::progress::Progress;

pub(crate) struct Console {
    pub progress: Progress,
    json: bool,
}

impl Console {
    pub fn new(json: bool) -> Self {
        Self { progress: Progress::new(), json }
    }

    pub fn note(&self, line: &str) {
        self.progress.suspend(|| writeln!(io::stderr(), "{}", printable(line)).ok());
    }

    /// A note that may name options.
    pub fn advise(&self, message: &Message) {
        self.note(&message.spelled(flag));
    }

    /// Prints the result in the form that was asked for.
    pub fn result(&self, json: &Value, for_people: impl FnOnce() -> Vec<String>) -> Result<()> {
        self.progress.finish();
        let text = if self.json { format!("{json:#}") } else { for_people().join("\n") };
        writeln!(io::stdout(), "{text}").map_err(unwritten)
    }

    /// Prints a table, or an object with its `rows` and with the keys of `counts`.
    pub fn table(&self, sheet: &Sheet, mut counts: Value) -> Result<()> {
        self.progress.finish();
        if self.json {
            counts["rows"] = rows(sheet);
            return self.result(&counts, Vec::new);
        }
        if !io::stdout().is_terminal() {
            return sheet.write_tsv(io::stdout()).map_err(unwritten);
        }
        let mut text = Vec::new();
        sheet.write_tsv(&mut text).map_err(unwritten)?;
        let line = |line: &str| Vec::from_iter(line.split('\t').map(printable)).join("\t");
        self.result(&counts, || String::from_utf8_lossy(&text).lines().map(line).collect())
    }
}

/// An option as the command takes it.
pub(crate) fn flag(Setting { name, value, .. }: &Setting) -> String {
    let dashes = if name.len() == 1 { "-" } else { "--" };
    let is_plain = |value: &str| !value.contains([' ', ';', '|', '&', '(', ')', '\'', '$']);
    let value = match value {
        None => String::new(),
        Some(value) if is_plain(value) => format!(" {value}"),
        Some(value) => format!(" {value:?}"),
    };
    format!("{dashes}{}{value}", name.replace('_', "-"))
}

fn unwritten(source: io::Error) -> Error {
    Error::Write { path: "standard output".into(), source }
}

fn rows(sheet: &Sheet) -> Value {
    let mut rows = Vec::new();
    for ((name, _), values) in sheet.columns().zip(sheet.values()) {
        let cells: Vec<Value> = match values {
            Values::Text { codes, texts, .. } => {
                codes.into_iter().map(|code| json!(texts.get(code as usize))).collect()
            }
            Values::Whole(values) => {
                values.into_iter().map(|value| json!(u64::try_from(value).ok())).collect()
            }
            Values::Real(values) => values.into_iter().map(Value::from).collect(),
        };
        rows.resize(cells.len(), json!({}));
        for (row, cell) in rows.iter_mut().zip(cells) {
            row[name] = cell;
        }
    }
    rows.into()
}

/// Users' text with its control characters spelled out, so that it cannot drive the terminal.
pub(crate) fn printable(text: &str) -> String {
    text.chars()
        .map(
            |one| if one.is_control() { one.escape_default().collect() } else { String::from(one) },
        )
        .collect()
}

/// `1,234 nodes`, or `1 node`.
pub(crate) fn counted(count: usize, one: &str, many: &str) -> String {
    format!("{} {}", indicatif::HumanCount(count as u64), if count == 1 { one } else { many })
}

/// [`printable`] text of at most `most` characters.
pub(crate) fn shortened(text: &str, most: usize) -> String {
    text.char_indices()
        .nth(most)
        .map_or_else(|| printable(text), |(end, _)| printable(&text[..end]) + "...")
}

/// A fraction as `37%`, or nothing if it is unknown.
pub(crate) fn percent(fraction: impl Into<Option<f64>>) -> String {
    fraction.into().map_or(String::new(), |fraction| format!("{:.0}%", 100.0 * fraction))
}
