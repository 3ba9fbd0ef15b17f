//! Opening a table, whether it is text, a workbook's sheet or a Parquet file.

use std::io::Cursor;
use std::path::Path;

use threestar::{Observer, Setting, message};

use super::parquet::ParquetFile;
use super::{Delimiter, Table, workbook};
use crate::source::Source;
use crate::text::Text;
use crate::{Error, ReadOptions, Result};

/// Whether some cells are the header that a reader looks for.
pub(crate) type IsHeader<'a> = &'a dyn Fn(&[String]) -> bool;

/// What holds a table's cells, by a file's first bytes.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Container {
    Text,
    Workbook,
    Parquet,
}

impl Container {
    pub fn of(source: &Source) -> Self {
        match source.head() {
            [b'P', b'A', b'R', b'1', 0x15, ..] => Self::Parquet,
            [b'P', b'K', 3, 4, ..] => Self::Workbook,
            _ => Self::Text,
        }
    }

    /// Refuses an option that is set, and that is for another container.
    pub fn require_fit(self, path: &Path, options: &ReadOptions) -> Result<()> {
        let misfits = [
            ("sheet", options.sheet.is_some() && self != Self::Workbook),
            ("delimiter", options.delimiter.is_some() && self != Self::Text),
            ("encoding", options.encoding.is_some() && self != Self::Text),
        ];
        let name = match self {
            Self::Text => "text",
            Self::Workbook => "a workbook",
            Self::Parquet => "a Parquet file",
        };
        misfits.into_iter().find(|misfit| misfit.1).map_or(Ok(()), |(option, _)| {
            Err(Error::input(path, message![Setting::named(option), " does not apply to ", name]))
        })
    }
}

impl<'a> Table<'a> {
    /// Opens the table in `source`, from the line that `options` skip to.
    pub fn open(
        source: Source<'a>,
        options: &ReadOptions,
        is_header: IsHeader,
        observer: &'a dyn Observer,
    ) -> Result<Self> {
        let path = source.path.clone();
        let container = Container::of(&source);
        container.require_fit(&path, options)?;
        let transcript = match container {
            Container::Text => {
                return Self::new(
                    Text::open(source, options, observer)?,
                    options.delimiter,
                    is_header,
                );
            }
            Container::Workbook => workbook::read(source, options, is_header, observer)?,
            Container::Parquet => ParquetFile::open(source)?.transcript(observer)?,
        };
        Self::of_transcript(&path, transcript, container, options, observer)
    }

    pub fn of_parquet(file: &ParquetFile, observer: &'a dyn Observer) -> Result<Self> {
        Self::of_transcript(
            &file.path,
            file.transcript(observer)?,
            Container::Parquet,
            &ReadOptions::default(),
            observer,
        )
    }

    fn of_transcript(
        path: &Path,
        transcript: Transcript,
        container: Container,
        options: &ReadOptions,
        observer: &'a dyn Observer,
    ) -> Result<Self> {
        let text = Text::open(Source::new(path, Cursor::new(transcript.csv))?, options, observer)?;
        let table = Self::new(text, Some(Delimiter::Comma), &|_| false)?;
        Ok(Self { container, sheet: transcript.sheet, has_points: transcript.has_points, ..table })
    }
}

/// Typed cells as CSV, so that they mean what they would in text.
#[derive(Default)]
pub(super) struct Transcript {
    pub csv: Vec<u8>,
    pub sheet: Option<String>,
    /// Whether a number was written with a decimal point.
    pub has_points: bool,
}

impl Transcript {
    pub fn push_row(&mut self, cells: &[impl AsRef<str>]) {
        for (column, cell) in cells.iter().map(AsRef::as_ref).enumerate() {
            self.csv.extend((column > 0).then_some(b','));
            if cell.contains([',', '"', '\n', '\r']) {
                self.csv.extend(format!("\"{}\"", cell.replace('"', "\"\"")).bytes());
            } else {
                self.csv.extend(cell.bytes());
            }
        }
        self.csv.push(b'\n');
    }
}
