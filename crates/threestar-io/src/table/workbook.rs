//! One sheet of an Excel workbook.

use std::io::Cursor;
use std::ops::ControlFlow;
use std::path::Path;

use calamine::{DataRef, Reader, SheetType, SheetVisible, Xlsx};
use threestar::{Observer, message};

use super::open::{IsHeader, Transcript};
use super::top::MOST_TITLE_ROWS;
use super::{DecimalMark, names};
use crate::error::{catching_panics, choices, quote};
use crate::source::{Source, zipped_format};
use crate::{Error, ReadOptions, Result};

/// Excel's own limits.
const MOST_ROWS: u32 = 1 << 20;
const MOST_COLUMNS: u32 = 1 << 14;

/// A small file can repeat a long text in any number of cells.
const MOST_BYTES: usize = 1 << 30;

/// Excel keeps 15 digits of a number.
const LEAST_ROUNDED: f64 = 1e15;

struct Workbook<'a> {
    file: Xlsx<Cursor<&'a [u8]>>,
    path: &'a Path,
    mark: Option<DecimalMark>,
    has_points: bool,
}

fn damaged(path: &Path, cause: impl std::fmt::Display) -> Error {
    Error::input(path, format!("the workbook is damaged or cut short: {cause}"))
}

pub(super) fn read(
    mut source: Source,
    options: &ReadOptions,
    is_header: IsHeader,
    observer: &dyn Observer,
) -> Result<Transcript> {
    let mut bytes = Vec::new();
    source.read_up_to(u64::MAX, &mut bytes)?;
    let path = source.path.as_path();
    if let Some(other) = zipped_format(&bytes) {
        return Err(Error::input(path, format!("this is {other}")));
    }
    let read = || {
        let file = Xlsx::new(Cursor::new(&bytes[..])).map_err(|cause| damaged(path, cause))?;
        let mut book = Workbook { file, path, mark: options.decimal, has_points: false };
        let sheet = book.choose(options.sheet.as_deref(), is_header, source.scope.is_empty())?;
        let mut transcript = Transcript::default();
        book.has_points = false;
        let mut width = 0;
        book.for_each_row(&sheet, |cells| {
            // A sheet leaves out its empty cells, so a short row only ends in blanks.
            width = width.max(cells.len());
            let blanks = std::iter::repeat_n("", width - cells.len());
            transcript.push_row(&Vec::from_iter(cells.iter().map(String::as_str).chain(blanks)));
            let goes_on = transcript.csv.len() <= MOST_BYTES && !observer.cancelled();
            if goes_on { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        })?;
        observer.proceed()?;
        if transcript.csv.len() > MOST_BYTES {
            return Err(Error::input(path, "the sheet has more than the limit of 1 GiB of text"));
        }
        Ok(Transcript { sheet: Some(sheet), has_points: book.has_points, ..transcript })
    };
    catching_panics(read).unwrap_or_else(|| Err(damaged(path, "its parts make no sense")))
}

impl Workbook<'_> {
    /// The sheet that is `wanted`, or the only one with cells, or the only one with the header.
    fn choose(
        &mut self,
        wanted: Option<&str>,
        is_header: IsHeader,
        is_input: bool,
    ) -> Result<String> {
        let all = self.file.sheet_names();
        if let Some(wanted) = wanted {
            let by_number = || wanted.parse::<usize>().ok()?.checked_sub(1);
            let found = names::position(&all, wanted).or_else(by_number).and_then(|at| all.get(at));
            return found.cloned().ok_or_else(|| {
                let all = Vec::from_iter(all.iter().map(|name| quote(name))).join(", ");
                Error::input(
                    self.path,
                    format!("there is no sheet {}: it has {all}", quote(wanted)),
                )
            });
        }
        let mut filled = Vec::new();
        let mut headed = Vec::new();
        for sheet in self.file.sheets_metadata().to_vec() {
            if sheet.typ != SheetType::WorkSheet || sheet.visible != SheetVisible::Visible {
                continue;
            }
            let mut rows = 0;
            let mut has_header = false;
            self.for_each_row(&sheet.name, |cells| {
                rows += usize::from(!cells.is_empty());
                has_header |= is_header(cells);
                if rows < MOST_TITLE_ROWS {
                    ControlFlow::Continue(())
                } else {
                    ControlFlow::Break(())
                }
            })?;
            filled.extend((rows > 0).then(|| sheet.name.clone()));
            headed.extend(has_header.then_some(sheet.name));
        }
        match (&filled[..], &headed[..]) {
            ([only], _) | (_, [only]) => Ok(only.clone()),
            ([], _) => Err(Error::input(self.path, "the workbook is empty")),
            _ if !is_input => Err(Error::input(
                self.path,
                "the workbook has several sheets: save the right one alone",
            )),
            _ => {
                let sheets = choices("sheet", filled.iter().take(8));
                let cause = message!["the workbook has several sheets: pass ", sheets];
                Err(Error::input(self.path, cause))
            }
        }
    }

    /// Calls `visit` with each row from the first, empty ones too, so that they keep their numbers.
    fn for_each_row(
        &mut self,
        sheet: &str,
        mut visit: impl FnMut(&[String]) -> ControlFlow<()>,
    ) -> Result<()> {
        let path = self.path;
        let mut reader =
            self.file.worksheet_cells_reader(sheet).map_err(|cause| damaged(path, cause))?;
        let mut cells = Vec::new();
        let mut current = 0;
        while let Some(cell) = reader.next_cell().map_err(|cause| damaged(path, cause))? {
            let (row, column) = cell.get_position();
            if !(current..MOST_ROWS).contains(&row) || column >= MOST_COLUMNS {
                return Err(damaged(path, "a cell is out of place"));
            }
            for _ in std::mem::replace(&mut current, row)..row {
                if visit(&cells).is_break() {
                    return Ok(());
                }
                cells.clear();
            }
            let mut text = text_of(cell.get_value());
            if matches!(cell.get_value(), DataRef::Float(_)) && text.contains('.') {
                self.has_points = true;
                if self.mark == Some(DecimalMark::Comma) {
                    text = text.replace('.', ",");
                }
            }
            if !text.is_empty() {
                cells.resize(cells.len().max(column as usize + 1), String::new());
                cells[column as usize] = text;
            }
        }
        _ = visit(&cells);
        Ok(())
    }
}

fn text_of(cell: &DataRef) -> String {
    match cell {
        DataRef::Int(number) => number.to_string(),
        DataRef::Float(number) if number.abs() >= LEAST_ROUNDED => format!("{number:E}"),
        DataRef::Float(number) => number.to_string(),
        DataRef::SharedString(text) => text.trim().to_owned(),
        DataRef::String(text) | DataRef::DateTimeIso(text) | DataRef::DurationIso(text) => {
            text.trim().to_owned()
        }
        DataRef::Bool(flag) => flag.to_string().to_uppercase(),
        DataRef::DateTime(time) if time.is_duration() => time.as_f64().to_string(),
        DataRef::DateTime(time) => {
            let (year, month, day, hour, minute, second, _) = time.to_ymd_hms_milli();
            let full = format!("{year}-{month:02}-{day:02} {hour:02}:{minute:02}:{second:02}");
            full.trim_end_matches(" 00:00:00").to_owned()
        }
        // A formula that failed has no value.
        DataRef::Error(_) | DataRef::Empty => String::new(),
    }
}
