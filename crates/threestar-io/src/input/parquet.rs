//! Parquet. Only the columns in use are read, and row groups are shared among the threads.

use std::cell::Cell;
use std::fs::File;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};

use bytes::Bytes;
use parquet::basic::{ConvertedType, LogicalType, SortOrder};
use parquet::column::reader::{ColumnReader, ColumnReaderImpl};
use parquet::data_type::{ByteArray, DataType};
use parquet::errors::ParquetError;
use parquet::file::reader::{FileReader, RowGroupReader, SerializedFileReader};
use parquet::schema::types::{ColumnDescPtr, ColumnDescriptor};
use rayon::prelude::*;
use threestar::{NetworkBuilder, Observer};

use super::number::{Numbers, missing_weight};
use super::table::{Columns, Layout};
use super::{EdgeList, ReadOptions, build, builders};
use crate::source::Source;
use crate::table::Complaint;
use crate::{Error, Result};

const BATCH: usize = 1 << 14;

thread_local!(static CATCHING: Cell<bool> = const { Cell::new(false) });

/// Whether a panic on this thread will come back as an error about a damaged Parquet file, so
/// that a panic hook need not report it.
pub fn is_catching_panics() -> bool {
    CATCHING.get()
}

pub(super) fn read(
    source: Source,
    others: &[PathBuf],
    options: &ReadOptions,
    observer: &dyn Observer,
) -> Result<EdgeList> {
    let first = ParquetFile::new(source, options)?;
    let mut parts = builders(first.layout.kind, options.tidying);
    first.read(&mut parts, observer)?;
    for path in others {
        let file = ParquetFile::new(Source::open(path)?, options)?;
        file.layout.require_like(&first.layout).map_err(|cause| Error::input(path, cause))?;
        file.read(&mut parts, observer)?;
    }
    build(&first.place.path, parts, first.layout.reading())
}

/// Where a file's bytes are. One that cannot be opened again for each thread is held in memory.
struct Place {
    path: PathBuf,
    bytes: Option<Bytes>,
}

impl Place {
    /// Runs `job` on a reader of its own. The library panics on some damaged files.
    fn with_reader<T>(&self, job: impl FnOnce(&dyn FileReader) -> Result<T>) -> Result<T> {
        let open = || -> parquet::errors::Result<Box<dyn FileReader>> {
            Ok(match &self.bytes {
                Some(bytes) => Box::new(SerializedFileReader::new(bytes.clone())?),
                None => Box::new(SerializedFileReader::new(File::open(&self.path)?)?),
            })
        };
        CATCHING.set(true);
        let outcome = catch_unwind(AssertUnwindSafe(|| {
            job(&*open().map_err(|cause| damaged(&self.path, cause))?)
        }));
        CATCHING.set(false);
        outcome.unwrap_or_else(|_| Err(damaged(&self.path, "its pages make no sense")))
    }
}

fn damaged(path: &Path, cause: impl std::fmt::Display) -> Error {
    Error::input(path, format!("the Parquet file is damaged or cut short: {cause}"))
}

struct ParquetFile {
    place: Place,
    layout: Layout,
    /// The number of the first row of each row group, from 1.
    first_rows: Vec<i64>,
}

impl ParquetFile {
    fn new(mut source: Source, options: &ReadOptions) -> Result<Self> {
        let mut bytes = Vec::new();
        if !source.is_plain_file {
            source.read_up_to(u64::MAX, &mut bytes)?;
        }
        let place =
            Place { bytes: (!source.is_plain_file).then(|| bytes.into()), path: source.path };
        let (layout, first_rows) = place.with_reader(|reader| {
            let columns = reader.metadata().file_metadata().schema_descr().columns();
            let names: Vec<String> = columns.iter().map(|column| column.path().string()).collect();
            let filled =
                (0..names.len()).filter(|&column| !names[column].starts_with("__")).collect();
            let layout =
                Layout::new(&Columns { names: Some(&names), width: names.len(), filled }, options);
            let first_rows = reader.metadata().row_groups().iter().scan(1i64, |next, group| {
                Some(std::mem::replace(next, next.saturating_add(group.num_rows())))
            });
            Ok((layout.map_err(|cause| Error::input(&place.path, cause))?, first_rows.collect()))
        })?;
        Ok(Self { place, layout, first_rows })
    }

    fn read(&self, parts: &mut [NetworkBuilder], observer: &dyn Observer) -> Result<()> {
        let next = AtomicUsize::new(0);
        let groups = self.first_rows.len();
        let work = |builder: &mut NetworkBuilder| {
            let mut group = 0;
            let outcome = self.place.with_reader(|reader| {
                while {
                    group = next.fetch_add(1, Ordering::Relaxed);
                    group < groups
                } {
                    let rows = reader
                        .get_row_group(group)
                        .map_err(|cause| damaged(&self.place.path, cause))?;
                    self.read_group(&*rows, self.first_rows[group], builder, observer)?;
                }
                Ok(())
            });
            next.store(groups, Ordering::Relaxed);
            outcome.err().map(|error| (group, error))
        };
        let faults = parts.par_iter_mut().take(groups).filter_map(work);
        faults.min_by_key(|fault| fault.0).map_or(Ok(()), |fault| Err(fault.1))
    }

    fn read_group(
        &self,
        group: &dyn RowGroupReader,
        first_row: i64,
        builder: &mut NetworkBuilder,
        observer: &dyn Observer,
    ) -> Result<()> {
        let path = self.place.path.as_path();
        let layout = &self.layout;
        let open = |&column: &usize| {
            let description = group.metadata().column(column).column_descr_ptr();
            let reader = group.get_column_reader(column).map_err(|cause| damaged(path, cause))?;
            Cells::new(reader, description, Some(column) == layout.weight)
                .map_err(|cause| Error::input(path, cause))
        };
        let mut columns: Vec<Cells> =
            layout.ends.iter().chain(&layout.weight).map(open).collect::<Result<_>>()?;
        let rows = group.metadata().num_rows().max(0) as usize;
        let mut done = 0;
        while done < rows {
            observer.proceed()?;
            let count = BATCH.min(rows - done);
            let refuse = |row: usize, cause: Complaint| {
                Error::input(
                    path,
                    format!("row {}: {cause}", first_row.saturating_add((done + row) as i64)),
                )
            };
            for column in &mut columns {
                if let Some(row) = column.read(count).map_err(|cause| damaged(path, cause))? {
                    let cause = if column.is_weight {
                        missing_weight()
                    } else {
                        format!("an id is missing, in {}", column.description.name()).into()
                    };
                    return Err(refuse(row, cause));
                }
            }
            let (ends, weights) = columns.split_at(layout.ends.len());
            let mut add = |row: usize| {
                let mut ids = [""; 3];
                let mut digits = [itoa::Buffer::new(); 3];
                for ((id, column), digits) in ids.iter_mut().zip(ends).zip(&mut digits) {
                    *id = column.id(row, digits)?;
                }
                layout.add(
                    builder,
                    ids,
                    weights.first().map_or(Ok(1.0), |column| column.weight(row))?,
                )
            };
            (0..count).try_for_each(|row| add(row).map_err(|cause| refuse(row, cause)))?;
            done += count;
        }
        Ok(())
    }
}

/// A batch of one column's values.
struct Cells {
    reader: ColumnReader,
    description: ColumnDescPtr,
    is_weight: bool,
    values: Values,
}

enum Values {
    Whole(Vec<i128>),
    Real(Vec<f64>),
    Text(Vec<ByteArray>),
}

impl Cells {
    fn new(
        reader: ColumnReader,
        description: ColumnDescPtr,
        is_weight: bool,
    ) -> std::result::Result<Self, Complaint> {
        let is_readable = match &reader {
            ColumnReader::Int96ColumnReader(_) => false,
            ColumnReader::FixedLenByteArrayColumnReader(_) => {
                is_decimal(&description)
                    || (!is_weight && description.logical_type_ref() == Some(&LogicalType::Uuid))
            }
            _ => true,
        };
        if !is_readable || description.max_rep_level() > 0 {
            return Err(format!(
                "the column {} holds neither plain numbers nor text; a list needs a row for each of its items",
                description.path()
            ).into());
        }
        Ok(Self { reader, description, is_weight, values: Values::Whole(Vec::new()) })
    }

    /// Reads `count` more rows, and returns the first that has no value.
    fn read(&mut self, count: usize) -> parquet::errors::Result<Option<usize>> {
        let mut levels = Vec::new();
        let description = &*self.description;
        let is_unsigned = description.sort_order() == SortOrder::UNSIGNED;
        let big_endian = |bytes: &[u8]| {
            let sign = if bytes.first().is_some_and(|first| *first >= 0x80) { -1 } else { 0 };
            bytes.iter().fold(sign, |number: i128, &byte| number << 8 | i128::from(byte))
        };
        self.values = match &mut self.reader {
            ColumnReader::BoolColumnReader(reader) => {
                Values::Whole(batch(reader, count, &mut levels, i128::from)?)
            }
            ColumnReader::Int32ColumnReader(reader) => {
                Values::Whole(batch(reader, count, &mut levels, |x| {
                    if is_unsigned { (x as u32).into() } else { x.into() }
                })?)
            }
            ColumnReader::Int64ColumnReader(reader) => {
                Values::Whole(batch(reader, count, &mut levels, |x| {
                    if is_unsigned { (x as u64).into() } else { x.into() }
                })?)
            }
            ColumnReader::FloatColumnReader(reader) => {
                Values::Real(batch(reader, count, &mut levels, f64::from)?)
            }
            ColumnReader::DoubleColumnReader(reader) => {
                Values::Real(batch(reader, count, &mut levels, |x| x)?)
            }
            ColumnReader::ByteArrayColumnReader(reader) if is_decimal(description) => {
                Values::Whole(batch(reader, count, &mut levels, |x| big_endian(x.data()))?)
            }
            ColumnReader::ByteArrayColumnReader(reader) => {
                Values::Text(batch(reader, count, &mut levels, |x| x)?)
            }
            ColumnReader::FixedLenByteArrayColumnReader(reader) if is_decimal(description) => {
                Values::Whole(batch(reader, count, &mut levels, |x| big_endian(x.data()))?)
            }
            ColumnReader::FixedLenByteArrayColumnReader(reader) => {
                Values::Text(batch(reader, count, &mut levels, |x| {
                    uuid(big_endian(x.data())).into_bytes().into()
                })?)
            }
            ColumnReader::Int96ColumnReader(_) => return Err(ParquetError::NYI("INT96".into())),
        };
        Ok(levels.iter().position(|&level| level < description.max_def_level()))
    }

    /// The id as a text file would have it. A data frame turns whole numbers into reals at the least excuse.
    #[inline]
    fn id<'a>(
        &'a self,
        row: usize,
        digits: &'a mut itoa::Buffer,
    ) -> std::result::Result<&'a str, Complaint> {
        const EXACT: f64 = (1u64 << f64::MANTISSA_DIGITS) as f64;
        let refuse = |what: &str| format!("the id in {} is {what}", self.description.name());
        match &self.values {
            Values::Whole(values) if self.description.type_scale() <= 0 => {
                Ok(match u64::try_from(values[row]) {
                    Ok(small) => digits.format(small),
                    Err(_) => digits.format(values[row]),
                })
            }
            Values::Real(values) if values[row].fract() == 0.0 && values[row].abs() <= EXACT => {
                Ok(digits.format(values[row] as i64))
            }
            Values::Text(values) => {
                values[row].as_utf8().map(str::trim).map_err(|_| refuse("not UTF-8 text").into())
            }
            _ => Err(refuse("neither text nor an exact whole number").into()),
        }
    }

    #[inline]
    fn weight(&self, row: usize) -> std::result::Result<f64, Complaint> {
        match &self.values {
            Values::Whole(values) => {
                Ok(values[row] as f64 / 10f64.powi(self.description.type_scale().max(0)))
            }
            Values::Real(values) => Ok(values[row]),
            Values::Text(values) => {
                Numbers::new(None).parse(String::from_utf8_lossy(values[row].data()).trim())
            }
        }
    }
}

fn is_decimal(description: &ColumnDescriptor) -> bool {
    description.converted_type() == ConvertedType::DECIMAL
}

fn batch<T: DataType, V>(
    reader: &mut ColumnReaderImpl<T>,
    count: usize,
    levels: &mut Vec<i16>,
    convert: impl Fn(T::T) -> V,
) -> parquet::errors::Result<Vec<V>> {
    let mut values = Vec::new();
    match reader.read_records(count, Some(levels), None, &mut values)? {
        (rows, ..) if rows == count => Ok(values.into_iter().map(convert).collect()),
        _ => Err(ParquetError::EOF("a column has too few rows".into())),
    }
}

fn uuid(number: i128) -> String {
    let digits = format!("{number:032x}");
    [0..8, 8..12, 12..16, 16..20, 20..32].map(|part| &digits[part]).join("-")
}
