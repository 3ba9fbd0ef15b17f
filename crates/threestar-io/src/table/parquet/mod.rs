//! A Parquet file, as columns of cells.

mod cells;

use std::fs::File;
use std::path::PathBuf;

use bytes::Bytes;
use parquet::file::reader::{FileReader, RowGroupReader, SerializedFileReader};
use serde_json::Value;
use threestar::Observer;

pub(crate) use cells::Cells;

use super::open::Transcript;
use super::{Head, names};
use crate::error::catching_panics;
use crate::source::Source;
use crate::{Error, Result};

/// The rows that are decoded at a time.
pub(crate) const BATCH: usize = 1 << 14;

const HEAD_ROWS: usize = 500;

pub(crate) struct ParquetFile {
    pub path: PathBuf,
    /// Those of a file that cannot be opened again for each thread.
    bytes: Option<Bytes>,
    /// Its own columns, and then those that its folders name.
    names: Vec<String>,
    index: Vec<usize>,
    /// The value that each of those folders gives.
    constants: Vec<String>,
    /// The number of the first row of each row group, from 1.
    pub first_rows: Vec<i64>,
    /// The number of rows that it declares.
    pub height: usize,
}

impl ParquetFile {
    pub fn open(mut source: Source) -> Result<Self> {
        let mut bytes = Vec::new();
        if !source.is_plain_file {
            source.read_up_to(u64::MAX, &mut bytes)?;
        }
        let mut file = Self {
            path: source.path,
            bytes: (!source.is_plain_file).then(|| bytes.into()),
            names: Vec::new(),
            index: Vec::new(),
            constants: Vec::new(),
            first_rows: Vec::new(),
            height: 0,
        };
        let metadata = file.with_reader(|reader| Ok(reader.metadata().clone()))?;
        let columns = metadata.file_metadata().schema_descr().columns();
        file.names = columns.iter().map(|column| column.path().string()).collect();
        let mut notes = metadata.file_metadata().key_value_metadata().into_iter().flatten();
        let pandas = notes.find(|note| note.key == "pandas").and_then(|note| note.value.as_deref());
        let pandas: Value = serde_json::from_str(pandas.unwrap_or_default()).unwrap_or_default();
        let index = pandas["index_columns"].as_array().into_iter().flatten();
        file.index =
            index.filter_map(|name| names::position(&file.names, name.as_str()?)).collect();
        let mut next = 1i64;
        for group in metadata.row_groups() {
            file.first_rows.push(next);
            next = next.saturating_add(group.num_rows());
        }
        file.height = next.max(1) as usize - 1;
        Ok(file)
    }

    /// With the columns that Hive's `name=value` folders stand for.
    pub fn in_partition(mut self, partition: &[[String; 2]]) -> Self {
        for [name, value] in partition {
            if !self.names.contains(name) {
                self.names.push(name.clone());
                self.constants.push(value.clone());
            }
        }
        self
    }

    pub fn damaged(&self, cause: impl std::fmt::Display) -> Error {
        Error::input(&self.path, format!("the Parquet file is damaged or cut short: {cause}"))
    }

    /// Runs `job` on a reader of its own. The library panics on some damaged files.
    pub fn with_reader<T>(&self, job: impl FnOnce(&dyn FileReader) -> Result<T>) -> Result<T> {
        let open = || -> parquet::errors::Result<Box<dyn FileReader>> {
            Ok(match &self.bytes {
                Some(bytes) => Box::new(SerializedFileReader::new(bytes.clone())?),
                None => Box::new(SerializedFileReader::new(File::open(&self.path)?)?),
            })
        };
        catching_panics(|| job(&*open().map_err(|cause| self.damaged(cause))?))
            .unwrap_or_else(|| Err(self.damaged("its pages make no sense")))
    }

    pub fn cells(&self, group: &dyn RowGroupReader, column: usize) -> Result<Cells> {
        match column.checked_sub(self.names.len() - self.constants.len()) {
            Some(constant) => Ok(Cells::constant(&self.constants[constant])),
            None => {
                let reader =
                    group.get_column_reader(column).map_err(|cause| self.damaged(cause))?;
                Ok(Cells::new(reader, group.metadata().column(column).column_descr_ptr()))
            }
        }
    }

    /// Calls `visit` with each of the first rows as text, up to `most`.
    fn for_each_row(
        &self,
        most: usize,
        mut visit: impl FnMut(Vec<String>) -> Result<()>,
    ) -> Result<()> {
        self.with_reader(|reader| {
            let mut wanted = most;
            for group in 0..self.first_rows.len() {
                let group = reader.get_row_group(group).map_err(|cause| self.damaged(cause))?;
                let columns = (0..self.names.len()).map(|column| self.cells(&*group, column));
                let mut columns = columns.collect::<Result<Vec<_>>>()?;
                let rows = wanted.min(group.metadata().num_rows().max(0) as usize);
                for first in (0..rows).step_by(BATCH) {
                    let count = BATCH.min(rows - first);
                    for column in &mut columns {
                        column.read(count).map_err(|cause| self.damaged(cause))?;
                    }
                    for row in 0..count {
                        visit(columns.iter().map(|column| column.text(row)).collect())?;
                    }
                }
                wanted -= rows;
                if wanted == 0 {
                    break;
                }
            }
            Ok(())
        })
    }

    /// Its names, with no rows.
    pub fn names(&self) -> Head {
        let names = Some(self.names.clone());
        Head { names, width: self.names.len(), rows: Vec::new(), index: self.index.clone() }
    }

    pub fn head(&self) -> Result<Head> {
        let mut head = self.names();
        self.for_each_row(HEAD_ROWS, |row| {
            head.rows.push(row);
            Ok(())
        })?;
        Ok(head)
    }

    /// The whole table, with its index first.
    pub(super) fn transcript(&self, observer: &dyn Observer) -> Result<Transcript> {
        let order = self.names().filled();
        let mut transcript = Transcript { has_points: true, ..Transcript::default() };
        let mut push =
            |row: &[String]| transcript.push_row(&Vec::from_iter(order.iter().map(|&at| &row[at])));
        push(&self.names);
        self.for_each_row(usize::MAX, |row| {
            push(&row);
            Ok(observer.proceed()?)
        })?;
        Ok(transcript)
    }
}
