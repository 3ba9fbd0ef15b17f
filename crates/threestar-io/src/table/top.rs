//! The rows around a table proper: titles, the header and a total.

use super::number::{is_blank, is_number};
use super::{Delimiter, Head, SampleRow, Table, names, sample};
use crate::Result;

/// A header is looked for in this many rows.
pub(crate) const MOST_TITLE_ROWS: usize = 20;

/// With fewer rows than this below it, a row cannot be said to differ from them.
const LEAST_BELOW: usize = 3;

/// A total is looked for in this many lines at the end.
const LAST_LINES: usize = 4;

impl SampleRow {
    pub fn filled(&self) -> Vec<&str> {
        self.cells.iter().map(String::as_str).filter(|cell| !cell.is_empty()).collect()
    }
}

/// The head of the table that `rows` start.
pub(crate) fn head_of(rows: &[SampleRow], has_header: bool) -> Head {
    let mut cells = rows.iter().map(|row| row.cells.clone());
    Head {
        names: has_header.then(|| cells.next()).flatten(),
        width: rows.first().map_or(0, |first| first.cells.len()),
        rows: cells.collect(),
        index: Vec::new(),
    }
}

/// Whether the first of `rows` has a number in `column` and all others text, or the reverse.
pub(crate) fn stands_out(rows: &[SampleRow], column: usize) -> bool {
    let cells = rows.iter().filter_map(|row| row.cells.get(column));
    let mut kinds = cells.filter(|cell| !is_blank(cell)).map(|cell| is_number(cell));
    let has_own = rows[0].cells.get(column).is_some_and(|cell| !is_blank(cell));
    let own = kinds.next();
    has_own && kinds.clone().count() >= LEAST_BELOW && kinds.all(|kind| Some(kind) != own)
}

/// R's `write.table` numbers the rows, and leaves that column out of the header. This gives it an empty name.
pub(crate) fn name_row_numbers(rows: &mut [SampleRow]) {
    let [first, below @ ..] = rows else { return };
    let width = first.cells.len() + 1;
    let is_numbered =
        |row: &SampleRow| row.cells.len() == width && row.cells[0].parse::<u64>().is_ok();
    if width > 2
        && below.len() >= LEAST_BELOW
        && !first.cells.iter().any(|cell| is_number(cell))
        && below.iter().all(is_numbered)
        && head_of(below, false).distinct(0).len() == below.len()
    {
        first.cells.insert(0, String::new());
    }
}

/// The end of a file without its row of totals, if it has one. The lines keep their numbers.
pub(super) fn without_total(text: &str, delimiter: Delimiter) -> Option<String> {
    let mut end = text.trim_end().len();
    for _ in 0..LAST_LINES {
        let start = text[..end].rfind('\n')? + 1;
        let line = &text[start..end];
        if let Some(row) = sample(line, 1, delimiter, 1).pop()
            && let [word, sums @ ..] = &row.filled()[..]
            && names::is_total(word)
            && sums.iter().all(|sum| is_number(sum.trim_end_matches('%')))
            && !text[..start].contains(&format!("\n{word}{}", char::from(delimiter.byte())))
        {
            return Some([&text[..start], &text[end..]].concat());
        }
        end = text[..start].trim_end().len();
    }
    None
}

impl Table<'_> {
    /// Passes over any titles and the header, for a table that is not of edges. A row is the header if
    /// `is_header` says so, or if it is the first, and text above numbers.
    pub fn take_head(
        &mut self,
        header: Option<bool>,
        is_header: &dyn Fn(&[String]) -> bool,
    ) -> Result<Head> {
        self.first_row()?;
        let rows = &mut self.sample[..];
        let top = &rows[..rows.len().min(MOST_TITLE_ROWS)];
        let usual_width = rows[rows.len() / 2].filled().len();
        let first_filled = rows[rows.len() / 2].cells.iter().position(|cell| !cell.is_empty());
        let is_title = |row: &&SampleRow| {
            let has_index = row.cells.len() == usual_width && first_filled == Some(0);
            matches!(row.filled()[..], [cell] if !is_number(cell)) && usual_width > 1 && !has_index
        };
        let named = top.iter().position(|row| header != Some(false) && is_header(&row.cells));
        let titles = named.unwrap_or_else(|| top.iter().take_while(is_title).count());
        let rows = &mut rows[titles..];
        name_row_numbers(rows);
        let first = &rows[0].cells;
        let is_text_above_numbers =
            |column: usize| !is_number(&first[column]) && stands_out(rows, column);
        let has_index =
            first[0].is_empty() && rows.get(1).is_some_and(|row| !row.cells[0].is_empty());
        let has_header = header.unwrap_or_else(|| {
            named.is_some() || has_index || (0..first.len()).any(is_text_above_numbers)
        });
        let head = head_of(rows, has_header);
        let line = if has_header { rows[0].lines.end } else { rows[0].lines.start };
        self.text.skip_to(line).map(|()| head)
    }
}
