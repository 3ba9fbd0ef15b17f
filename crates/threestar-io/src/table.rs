//! Delimited text as rows of cells.

use std::borrow::Cow;
use std::fmt::Display;
use std::ops::{ControlFlow, Range};
use std::path::Path;

use csv::{ReaderBuilder, StringRecord};
use serde::Serialize;

use crate::{Error, Result};

/// What separates the cells of a row.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Delimiter {
    /// A tab.
    Tab,
    /// `;`
    Semicolon,
    /// `,`
    Comma,
    /// `|`
    Pipe,
    /// Any run of spaces and tabs.
    Whitespace,
}

impl Delimiter {
    pub(crate) fn character(self) -> char {
        match self {
            Self::Tab => '\t',
            Self::Semicolon => ';',
            Self::Comma => ',',
            Self::Pipe => '|',
            Self::Whitespace => ' ',
        }
    }
}

pub(crate) struct Table<'a> {
    pub path: &'a Path,
    pub delimiter: Delimiter,
    /// The comment lines above the first row.
    pub comments: usize,
    text: Cow<'a, str>,
    start: usize,
    /// Whether quotes enclose cells, rather than being text like any other.
    quoting: bool,
}

/// A row that is not blank. Its cells have no spaces around them, and it does not end in an empty one.
pub(crate) struct Row<'a> {
    pub cells: Vec<&'a str>,
    /// Where it lies in the table's text.
    pub bytes: Range<usize>,
}

/// Whether a line reads as a comment. `#rust` does not, since it may be an id.
pub(crate) fn is_comment(line: &str) -> bool {
    matches!(line.as_bytes(), [b'#' | b'%'] | [b'#' | b'%', b' ' | b'#' | b'%' | b'\r' | b'\n', ..])
}

/// [`str::trim`], without decoding the ends of a cell that plainly needs none.
#[inline]
fn trim(cell: &str) -> &str {
    match cell.as_bytes() {
        [first, .., last] if first.is_ascii_graphic() && last.is_ascii_graphic() => cell,
        _ => cell.trim(),
    }
}

/// Whether each quote that starts a tab-separated cell is closed at the end of a cell. Many programs
/// write tabs without any quoting, and then `"Weird Al" Yankovic` is a name as it stands.
fn quotes_enclose_cells(text: &[u8]) -> bool {
    let is_edge = |at: usize| text.get(at).is_none_or(|byte| matches!(byte, b'\t' | b'\n' | b'\r'));
    let (mut quotes, mut is_open) = (memchr::memchr_iter(b'"', text), false);
    while let Some(at) = quotes.next() {
        match (is_open, text.get(at + 1)) {
            (false, _) => is_open = is_edge(at.wrapping_sub(1)),
            (true, Some(b'"')) => _ = quotes.next(),
            (true, _) if is_edge(at + 1) => is_open = false,
            (true, _) => return false,
        }
    }
    !is_open
}

impl<'a> Table<'a> {
    /// Skips the comments at the top, and finds the delimiter unless it is given.
    pub fn new(path: &'a Path, text: &'a str, delimiter: Option<Delimiter>) -> Self {
        let above = || {
            text.split_inclusive(['\n', '\r'])
                .take_while(|line| line.trim_ascii().is_empty() || is_comment(line))
        };
        let (start, comments) =
            (above().map(str::len).sum(), above().filter(|line| is_comment(line)).count());
        let mut table = Self {
            path,
            delimiter: Delimiter::Whitespace,
            comments,
            text: text.into(),
            start,
            quoting: true,
        };
        table.delimiter = delimiter.unwrap_or_else(|| table.likeliest_delimiter());
        table.quoting =
            table.delimiter != Delimiter::Tab || quotes_enclose_cells(&text.as_bytes()[start..]);
        if table.delimiter == Delimiter::Whitespace && text[start..].contains('\t') {
            table.text = text.replace('\t', " ").into();
        }
        table
    }

    /// The first delimiter that splits all of the first rows, else the first that splits the very first.
    fn likeliest_delimiter(&self) -> Delimiter {
        const ROWS: usize = 20;
        let splits = |delimiter: Delimiter| {
            let trial = Table { delimiter, text: Cow::Borrowed(&self.text), ..*self };
            let mut splits = Vec::new();
            let _ = trial.scan(trial.body(), |row| {
                if !trial.is_comment(row) {
                    splits.push(row.cells.len() > 1);
                }
                Ok(if splits.len() < ROWS {
                    ControlFlow::Continue(())
                } else {
                    ControlFlow::Break(())
                })
            });
            (splits.first() == Some(&true), splits.iter().all(|&split| split))
        };
        let trials = [Delimiter::Tab, Delimiter::Semicolon, Delimiter::Comma, Delimiter::Pipe]
            .map(|one| (one, splits(one)));
        let first_with =
            |wanted| trials.iter().find(|trial| trial.1 == wanted).map(|trial| trial.0);
        first_with((true, true)).or(first_with((true, false))).unwrap_or(Delimiter::Whitespace)
    }

    /// The bytes from the first row on.
    pub fn body(&self) -> Range<usize> {
        self.start..self.text.len()
    }

    pub fn is_comment(&self, row: &Row) -> bool {
        is_comment(self.text[row.bytes.clone()].trim_ascii_start())
    }

    /// The cells and place of the first row.
    pub fn first_row(&self) -> Result<(Vec<String>, Range<usize>)> {
        let mut first = None;
        self.scan(self.body(), |row| {
            first =
                Some((row.cells.iter().map(|&cell| cell.to_owned()).collect(), row.bytes.clone()));
            Ok(ControlFlow::Break(()))
        })?;
        first.ok_or_else(|| Error::input(self.path, "the file is empty, or holds only comments"))
    }

    /// Cuts `bytes` into about `count` runs of whole rows. A quoted cell may hold a line break, so
    /// text with quotes stays in one.
    pub fn pieces(&self, bytes: Range<usize>, count: usize) -> Vec<Range<usize>> {
        let text = &self.text.as_bytes()[..bytes.end];
        let count = if self.quoting && memchr::memchr(b'"', &text[bytes.start..]).is_some() {
            1
        } else {
            count
        };
        let line_end = |at: usize| {
            memchr::memchr(b'\n', &text[at..]).map_or(bytes.end, |length| at + length + 1)
        };
        let bound = |piece: usize| {
            if piece == 0 {
                bytes.start
            } else {
                line_end(bytes.start + bytes.len() * piece / count)
            }
        };
        (0..count).map(|piece| bound(piece)..bound(piece + 1)).collect()
    }

    /// Calls `visit` with each row in `bytes`, until it breaks or fails.
    pub fn scan(
        &self,
        bytes: Range<usize>,
        mut visit: impl FnMut(&Row) -> Result<ControlFlow<()>>,
    ) -> Result<()> {
        let mut reader = ReaderBuilder::new()
            .has_headers(false)
            .flexible(true)
            .quoting(self.quoting)
            .delimiter(self.delimiter.character() as u8)
            .buffer_capacity(1 << 16)
            .from_reader(self.text[bytes.clone()].as_bytes());
        let (mut record, mut spare, mut start) = (StringRecord::new(), Vec::new(), bytes.start);
        let keep_empty = self.delimiter != Delimiter::Whitespace;
        while reader
            .read_record(&mut record)
            .map_err(|cause| Error::at(self.path, &self.text, start, cause))?
        {
            let end = bytes.start + reader.position().byte() as usize;
            let mut row = Row { cells: spare, bytes: start..end };
            row.cells.extend(record.iter().map(trim).filter(|cell| keep_empty || !cell.is_empty()));
            while row.cells.pop_if(|cell| cell.is_empty()).is_some() {}
            if !row.cells.is_empty() && visit(&row)?.is_break() {
                break;
            }
            // Collecting an emptied vector keeps its allocation, and frees it from this record's lifetime.
            row.cells.clear();
            (spare, start) = (row.cells.into_iter().map(|_| "").collect(), end);
        }
        Ok(())
    }

    /// An error that names the line on which the row at `bytes` starts.
    #[cold]
    pub fn error(&self, bytes: &Range<usize>, cause: impl Display) -> Error {
        let row = &self.text[bytes.clone()];
        Error::at(
            self.path,
            &self.text,
            bytes.end - row.trim_start_matches(['\r', '\n']).len(),
            cause,
        )
    }
}
