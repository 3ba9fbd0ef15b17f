//! Any table, as rows of cells. Edges, labels, communities and queries are all read through it.

mod delimiter;
mod head;
pub(crate) mod names;
pub(crate) mod number;
mod open;
pub(crate) mod parquet;
mod quotes;
pub(crate) mod top;
mod workbook;

use std::ops::{ControlFlow, Range};
use std::path::Path;

use csv::{ReaderBuilder, StringRecord};
use memchr::{memchr, memchr2_iter};

pub use delimiter::Delimiter;
pub use head::{Column, Head};
pub use number::DecimalMark;
pub(crate) use open::{Container, IsHeader};

use crate::text::{Block, Text, line_breaks, whole_lines};
use crate::{Error, Result};

/// The most cells in a row.
pub const MOST_COLUMNS: usize = 100_000;

/// The rows that a table's layout is worked out from.
const SAMPLE_ROWS: usize = 2000;

/// The comments that are kept from the top of a table: the first of them, and the last.
const COMMENTS_KEPT: usize = 20;

/// What a reader of rows has to say against one.
pub(crate) type Complaint = threestar::Message;

pub(crate) struct Table<'a> {
    pub text: Text<'a>,
    pub delimiter: Delimiter,
    /// Some of the comments above the first row, and how many there are.
    pub comments: Vec<String>,
    pub comment_count: usize,
    /// The first rows, without comments.
    pub sample: Vec<SampleRow>,
    /// Whether those are all its rows.
    pub is_whole: bool,
    pub container: Container,
    pub sheet: Option<String>,
    /// Whether its container gave numbers that were written with a decimal point.
    pub has_points: bool,
}

/// A row that is not blank. Its cells have no spaces around them, and it does not end in an empty one.
pub(crate) struct Row<'a> {
    pub cells: Vec<&'a str>,
    /// The number of cells with those empty ones.
    pub width: usize,
    pub may_have_quotes: bool,
    block: &'a Block,
    bytes: Range<usize>,
}

pub(crate) struct SampleRow {
    pub cells: Vec<String>,
    pub lines: Range<usize>,
}

/// Whether a line reads as a comment. `#rust` does not, since it may be an id.
pub(crate) fn is_comment(line: &str) -> bool {
    matches!(line.as_bytes(), [b'#' | b'%'] | [b'#' | b'%', b' ' | b'#' | b'%' | b'\n', ..])
}

/// [`str::trim`], without decoding the ends of a cell that plainly needs none. A byte-order mark
/// goes too: files that were joined end to end have one at each seam.
#[inline]
fn trim(cell: &str) -> &str {
    match cell.as_bytes() {
        [first, .., last] if first.is_ascii_graphic() && last.is_ascii_graphic() => cell,
        [only] if only.is_ascii_graphic() => cell,
        _ => cell.trim_start_matches('\u{feff}').trim(),
    }
}

impl<'a> Row<'a> {
    #[inline]
    fn push(&mut self, cell: &'a str, keep_empty: bool) {
        let cell = trim(cell);
        if (keep_empty || !cell.is_empty()) && self.cells.len() <= MOST_COLUMNS {
            self.cells.push(cell);
        }
    }

    /// Ends it at the byte `end`, has `visit` see it unless it is blank, and makes it ready for the next.
    #[inline]
    fn finish<B>(
        &mut self,
        end: usize,
        visit: &mut impl FnMut(&Row) -> ControlFlow<B>,
    ) -> ControlFlow<B> {
        self.bytes = self.bytes.end..end;
        self.width = self.cells.len();
        while self.width <= MOST_COLUMNS && self.cells.pop_if(|cell| cell.is_empty()).is_some() {}
        if !self.cells.is_empty() {
            visit(self)?;
        }
        self.cells.clear();
        ControlFlow::Continue(())
    }

    pub fn is_comment(&self) -> bool {
        is_comment(self.block.text[self.bytes.clone()].trim_ascii_start())
    }

    fn line(&self) -> usize {
        let row = self.block.text[self.bytes.clone()].trim_start_matches('\n');
        self.block.first_line + line_breaks(&self.block.text[..self.bytes.end - row.len()])
    }
}

impl<'a> Table<'a> {
    /// Skips the comments at the top, and finds the delimiter unless it is given.
    pub fn new(
        mut text: Text<'a>,
        mut delimiter: Option<Delimiter>,
        is_header: IsHeader,
    ) -> Result<Self> {
        let mut comments = Vec::new();
        let mut comment_count = 0;
        loop {
            let line = text.peek_line()?;
            if let Some(declared) = Delimiter::declared_by(line) {
                delimiter = delimiter.or(Some(declared));
            } else if is_comment(line) {
                comments.truncate(COMMENTS_KEPT);
                comments.push(line.trim().to_owned());
                comment_count += 1;
            } else if line.is_empty() || !line.trim().is_empty() {
                break;
            }
            text.next_line()?;
        }
        text.head()?;
        let head = text.rest();
        let head = if text.has_ended() { head } else { &head[..whole_lines(head)] };
        let delimiter = delimiter.unwrap_or_else(|| Delimiter::likeliest(head, is_header));
        let body = text.has_ended().then(|| top::without_total(head, delimiter)).flatten();
        let sample = sample(body.as_deref().unwrap_or(head), text.line(), delimiter, SAMPLE_ROWS);
        Ok(Self {
            is_whole: text.has_ended() && sample.len() < SAMPLE_ROWS,
            text,
            delimiter,
            comments,
            comment_count,
            sample,
            container: Container::Text,
            sheet: None,
            has_points: false,
        })
    }

    /// The cells of the last comment above the first row, where programs often put a header.
    pub fn commented_cells(&self) -> Option<Vec<String>> {
        let comment = self.comments.last()?.trim_start_matches(['#', '%']);
        sample(comment, 1, self.delimiter, 1).pop().map(|row| row.cells)
    }

    pub fn first_row(&self) -> Result<&SampleRow> {
        let empty = || Error::input(self.text.path(), "the file is empty, or holds only comments");
        self.sample.first().ok_or_else(empty)
    }

    /// Reads its numbers, with the mark that is given, or else that its container or these `cells` show.
    pub fn numbers<'c>(
        &self,
        mark: Option<DecimalMark>,
        cells: impl Iterator<Item = &'c str> + Clone,
    ) -> number::Numbers {
        let mark = mark.or(self.has_points.then_some(DecimalMark::Point));
        number::Numbers::new(mark).learn(cells, self.delimiter)
    }

    /// Calls `visit` with each row that is left, in order.
    pub fn for_each_row(
        &mut self,
        mut visit: impl FnMut(&Row) -> std::result::Result<(), Complaint>,
    ) -> Result<()> {
        let delimiter = self.delimiter;
        while let Some(block) = self.text.next_block(&|text| quotes::whole_rows(text, delimiter))? {
            scan_all(self.text.path(), block, delimiter, &mut visit)?;
        }
        Ok(())
    }

    /// Calls `visit` with each row that is left and one of `parts`, and counts the times it says true.
    /// A row of totals counts too.
    pub fn read_in_parallel<T: Send>(
        &mut self,
        parts: &mut [T],
        visit: impl Fn(&mut T, &Row) -> std::result::Result<bool, Complaint> + Sync,
    ) -> Result<usize> {
        let delimiter = self.delimiter;
        let path = self.text.path().to_owned();
        self.text.read_in_parallel(
            &|text| quotes::whole_rows(text, delimiter),
            parts,
            |part, block| {
                let mut count = 0;
                let totals = scan_all(&path, block, delimiter, |row| {
                    visit(part, row).map(|yes| count += usize::from(yes))
                })?;
                Ok(count + totals)
            },
        )
    }
}

/// Up to `most` rows from the start of `head`. Its faults are left for the real reading to report.
fn sample(head: &str, first_line: usize, delimiter: Delimiter, most: usize) -> Vec<SampleRow> {
    let text = head
        .split_inclusive('\n')
        .filter(|line| *line != "\n")
        .nth(4 * most)
        .map_or(head, |line| &head[..line.as_ptr() as usize - head.as_ptr() as usize]);
    let block = |text: &str| Block { text: text.to_owned(), first_line, is_last: false };
    let block = regularise(block(text), delimiter).unwrap_or_else(|_| block(text));
    let mut rows = Vec::new();
    let mut line = first_line;
    let mut counted = 0;
    let _ = scan(&block, delimiter, |row| {
        let own = block.text[row.bytes.clone()].trim_start_matches('\n');
        line += line_breaks(&block.text[counted..row.bytes.end - own.len()]);
        counted = row.bytes.end - own.len();
        if !row.is_comment() {
            let cells = row.cells.iter().map(|&cell| cell.to_owned()).collect();
            rows.push(SampleRow {
                cells,
                lines: line..line + 1 + line_breaks(own.trim_end_matches('\n')),
            });
        }
        if rows.len() < most { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    });
    rows
}

/// The block as the CSV parser needs it, or the line of a quote that is left open.
fn regularise(mut block: Block, delimiter: Delimiter) -> std::result::Result<Block, usize> {
    if delimiter == Delimiter::Colons {
        return Ok(Block { text: block.text.replace("::", "\0"), ..block });
    }
    if delimiter == Delimiter::Whitespace && block.text.contains('\t') {
        block.text = block.text.replace('\t', " ");
    }
    match quotes::regularise(&block.text, delimiter) {
        Ok(regular) => Ok(Block { text: regular.unwrap_or(block.text), ..block }),
        Err(quote) => Err(block.first_line + line_breaks(&block.text[..quote])),
    }
}

/// Returns the number of rows of totals that it left out.
fn scan_all(
    path: &Path,
    mut block: Block,
    delimiter: Delimiter,
    mut visit: impl FnMut(&Row) -> std::result::Result<(), Complaint>,
) -> Result<usize> {
    let body = block.is_last.then(|| top::without_total(&block.text, delimiter)).flatten();
    let totals = usize::from(body.is_some());
    block.text = body.unwrap_or(block.text);
    let block = regularise(block, delimiter).map_err(|line| {
        Error::at(path, line, "a quote is not closed; a quote within a cell is written twice")
    })?;
    let outcome = scan(&block, delimiter, |row| {
        let outcome = if row.cells.len() > MOST_COLUMNS {
            Err(format!("the row has more than the limit of {MOST_COLUMNS} fields").into())
        } else {
            visit(row)
        };
        match outcome {
            Ok(()) => ControlFlow::Continue(()),
            Err(cause) => ControlFlow::Break(Error::at(path, row.line(), cause)),
        }
    });
    outcome.break_value().map_or(Ok(totals), Err)
}

#[inline]
fn scan<B>(
    block: &Block,
    delimiter: Delimiter,
    mut visit: impl FnMut(&Row) -> ControlFlow<B>,
) -> ControlFlow<B> {
    let text = block.text.as_str();
    let keep_empty = delimiter != Delimiter::Whitespace;
    let may_have_quotes = delimiter != Delimiter::Colons && memchr(b'"', text.as_bytes()).is_some();
    let mut row = Row { cells: Vec::new(), width: 0, may_have_quotes, block, bytes: 0..0 };
    // With no quotes there is nothing to parse, and splitting is quicker.
    if !may_have_quotes {
        let mut start = 0;
        for end in memchr2_iter(delimiter.byte(), b'\n', text.as_bytes()).chain([text.len()]) {
            row.push(&text[start..end], keep_empty);
            start = text.len().min(end + 1);
            if text.as_bytes().get(end).is_none_or(|&byte| byte == b'\n') {
                row.finish(start, &mut visit)?;
            }
        }
        return ControlFlow::Continue(());
    }
    let mut reader = ReaderBuilder::new()
        .has_headers(false)
        .flexible(true)
        .delimiter(delimiter.byte())
        .buffer_capacity(text.len().clamp(4, 1 << 16))
        .from_reader(text.as_bytes());
    let mut record = StringRecord::new();
    while reader.read_record(&mut record).expect("text in memory, split at ASCII, stays text") {
        let mut own = row;
        for cell in &record {
            own.push(cell, keep_empty);
        }
        own.finish(reader.position().byte() as usize, &mut visit)?;
        // Collecting an emptied vector keeps its allocation, and frees it from this record's lifetime.
        row = Row {
            cells: own.cells.into_iter().map(|_| "").collect(),
            width: 0,
            may_have_quotes,
            block,
            bytes: own.bytes,
        };
    }
    ControlFlow::Continue(())
}
