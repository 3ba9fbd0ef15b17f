//! What separates the cells of a table.

use serde::{Deserialize, Serialize};

use super::{IsHeader, SampleRow, sample};

/// What separates the cells of a row.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Delimiter {
    /// A tab.
    Tab,
    /// `;`
    Semicolon,
    /// `,`
    Comma,
    /// `|`
    Pipe,
    /// `::`, as in MovieLens, with no quoting.
    Colons,
    /// Any run of spaces and tabs.
    Whitespace,
}

/// The rows that decide the delimiter.
const ROWS: usize = 50;

impl Delimiter {
    /// What the CSV parser splits on. Text holds no zero byte, so that can stand for `::`.
    pub(crate) fn byte(self) -> u8 {
        match self {
            Self::Tab => b'\t',
            Self::Semicolon => b';',
            Self::Comma => b',',
            Self::Pipe => b'|',
            Self::Colons => 0,
            Self::Whitespace => b' ',
        }
    }

    /// Whether the programs that write such tables put quotes around a cell that holds one.
    pub(super) fn is_quoted_by_custom(self) -> bool {
        matches!(self, Self::Comma | Self::Semicolon)
    }

    /// The delimiter that a line such as Excel's `sep=;` declares.
    pub(super) fn declared_by(line: &str) -> Option<Self> {
        let declared = *line.trim_start_matches('"').strip_prefix("sep=")?.as_bytes().first()?;
        [Self::Tab, Self::Semicolon, Self::Comma, Self::Pipe]
            .into_iter()
            .find(|one| one.byte() == declared)
    }

    /// The one that shows a header, or else splits the most rows of `head`. Spaces come last, unless
    /// they give most rows what `is_header` looks for.
    pub(super) fn likeliest(head: &str, is_header: IsHeader) -> Self {
        let rows = |delimiter: Self| sample(head, 1, delimiter, ROWS);
        let split = |rows: &[SampleRow]| rows.iter().filter(|row| row.cells.len() > 1).count();
        let colons = rows(Self::Colons);
        // Network addresses hold `::` too, but do not start with a whole number and nothing else.
        let is_numbered =
            |row: &SampleRow| row.cells.len() > 2 && row.cells[0].parse::<u64>().is_ok();
        let words = rows(Self::Whitespace);
        let trials =
            [Self::Tab, Self::Semicolon, Self::Comma, Self::Pipe].map(|one| (one, rows(one)));
        let most = trials.iter().map(|trial| split(&trial.1)).max().unwrap_or(0);
        if 2 * colons.iter().filter(|row| is_numbered(row)).count() > colons.len() {
            return Self::Colons;
        }
        // In a single column, a space or a comma is part of an id.
        let is_alone = |row: &SampleRow| {
            row.cells.len() == 1
                && is_header(&row.cells)
                && row.cells[0].chars().all(|one| one.is_alphanumeric() || one == '_')
        };
        if words.first().is_some_and(is_alone) && split(&trials[0].1) == 0 {
            return Self::Tab;
        }
        let has_header = |rows: &[SampleRow]| {
            rows.iter().position(|row| is_header(&row.cells)).is_some_and(|at| {
                let below = &rows[at + 1..];
                2 * split(below) >= below.len()
            })
        };
        let by_header = trials.iter().find(|trial| has_header(&trial.1));
        let by_count =
            trials.iter().find(|trial| split(&trial.1) == most && 2 * most >= trial.1.len().max(1));
        let recognised = words.iter().filter(|row| is_header(&row.cells)).count();
        match by_header.or(by_count) {
            _ if by_header.is_none() && 2 * recognised > words.len().max(2) => Self::Whitespace,
            Some((Self::Comma, _)) if has_only_decimal_commas(&words) => Self::Whitespace,
            Some(trial) => trial.0,
            None => Self::Whitespace,
        }
    }
}

/// Whether the rows are like `ann bob 0,5`.
fn has_only_decimal_commas(words: &[SampleRow]) -> bool {
    let is_fine =
        |word: &String| !word.contains(',') || word.replacen(',', ".", 1).parse::<f64>().is_ok();
    let is_like = |row: &SampleRow| {
        row.cells.len() == words[0].cells.len().max(3)
            && !row.cells[..2].iter().any(|id| id.contains(','))
            && row.cells.iter().all(is_fine)
    };
    words.iter().all(is_like)
}
