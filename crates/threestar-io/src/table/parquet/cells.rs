//! A batch of one Parquet column's values.

use parquet::basic::{ConvertedType, LogicalType, SortOrder};
use parquet::column::reader::{ColumnReader, ColumnReaderImpl};
use parquet::data_type::{ByteArray, DataType};
use parquet::errors::{ParquetError, Result};
use parquet::schema::types::ColumnDescPtr;

use crate::table::Complaint;
use crate::table::number::{Numbers, missing_weight};

/// Above this a real has lost some of a whole number's digits.
const EXACT_DOUBLE: f64 = (1u64 << f64::MANTISSA_DIGITS) as f64;
const EXACT_FLOAT: f64 = (1u64 << f32::MANTISSA_DIGITS) as f64;

pub(crate) struct Cells {
    /// None, if the values are the same in every row.
    source: Option<(ColumnReader, ColumnDescPtr)>,
    values: Values,
    /// The digits after a decimal's point.
    scale: i32,
    is_time: bool,
}

enum Values {
    Whole(Vec<Option<i128>>),
    /// With the largest whole number that is exact. NaN is a blank.
    Real(Vec<f64>, f64),
    Text(Vec<Option<ByteArray>>),
    Constant(String),
    /// Lists, and types that can be neither an id nor a weight.
    Other,
}

impl Cells {
    pub fn new(reader: ColumnReader, description: ColumnDescPtr) -> Self {
        let logical = description.logical_type_ref();
        let is_readable = match &reader {
            ColumnReader::Int96ColumnReader(_) => false,
            ColumnReader::FixedLenByteArrayColumnReader(_) => {
                description.converted_type() == ConvertedType::DECIMAL
                    || logical == Some(&LogicalType::Uuid)
            }
            _ => true,
        };
        Self {
            values: Values::Other,
            scale: description.type_scale().max(0),
            is_time: matches!(
                logical,
                Some(LogicalType::Date | LogicalType::Time { .. } | LogicalType::Timestamp { .. })
            ),
            source: (is_readable && description.max_rep_level() == 0)
                .then_some((reader, description)),
        }
    }

    pub fn constant(value: &str) -> Self {
        Self { source: None, values: Values::Constant(value.to_owned()), scale: 0, is_time: false }
    }

    /// Reads `count` more rows.
    pub fn read(&mut self, count: usize) -> Result<()> {
        let Some((reader, description)) = &mut self.source else { return Ok(()) };
        let batch = Batch { count, present: description.max_def_level() };
        let is_unsigned = description.sort_order() == SortOrder::UNSIGNED;
        let is_decimal = description.converted_type() == ConvertedType::DECIMAL;
        let big_endian = |bytes: &[u8]| {
            let sign = if bytes.first().is_some_and(|first| *first >= 0x80) { -1 } else { 0 };
            bytes.iter().fold(sign, |number: i128, &byte| number << 8 | i128::from(byte))
        };
        self.values = match reader {
            ColumnReader::BoolColumnReader(reader) => {
                Values::Whole(batch.read(reader, None, |x| Some(x.into()))?)
            }
            ColumnReader::Int32ColumnReader(reader) => {
                Values::Whole(batch.read(reader, None, |x| {
                    Some(if is_unsigned { (x as u32).into() } else { x.into() })
                })?)
            }
            ColumnReader::Int64ColumnReader(reader) => {
                Values::Whole(batch.read(reader, None, |x| {
                    Some(if is_unsigned { (x as u64).into() } else { x.into() })
                })?)
            }
            ColumnReader::FloatColumnReader(reader) => {
                Values::Real(batch.read(reader, f64::NAN, f64::from)?, EXACT_FLOAT)
            }
            ColumnReader::DoubleColumnReader(reader) => {
                Values::Real(batch.read(reader, f64::NAN, |x| x)?, EXACT_DOUBLE)
            }
            ColumnReader::ByteArrayColumnReader(reader) if is_decimal => {
                Values::Whole(batch.read(reader, None, |x| Some(big_endian(x.data())))?)
            }
            ColumnReader::ByteArrayColumnReader(reader) => {
                Values::Text(batch.read(reader, None, Some)?)
            }
            ColumnReader::FixedLenByteArrayColumnReader(reader) if is_decimal => {
                Values::Whole(batch.read(reader, None, |x| Some(big_endian(x.data())))?)
            }
            ColumnReader::FixedLenByteArrayColumnReader(reader) => Values::Text(batch.read(
                reader,
                None,
                |x| Some(uuid(big_endian(x.data())).into_bytes().into()),
            )?),
            ColumnReader::Int96ColumnReader(_) => Values::Other,
        };
        Ok(())
    }

    /// The id as a text file would have it, or what is wrong with it. A data frame turns whole numbers into reals at the least excuse.
    #[inline]
    pub fn id<'a>(
        &'a self,
        row: usize,
        digits: &'a mut itoa::Buffer,
    ) -> std::result::Result<&'a str, &'static str> {
        match &self.values {
            Values::Whole(values) if self.scale == 0 => Ok(match values[row] {
                None => "",
                Some(number) => match u64::try_from(number) {
                    Ok(small) => digits.format(small),
                    Err(_) => digits.format(number),
                },
            }),
            Values::Real(values, _) if values[row].is_nan() => Ok(""),
            Values::Real(values, exact)
                if values[row].fract() == 0.0 && values[row].abs() <= *exact =>
            {
                Ok(digits.format(values[row] as i64))
            }
            Values::Text(values) => values[row]
                .as_ref()
                .map_or(Ok(""), |text| text.as_utf8().map(str::trim).map_err(|_| "not UTF-8 text")),
            Values::Constant(text) => Ok(text),
            Values::Other => Err(NOT_PLAIN),
            _ => Err("neither text nor an exact whole number"),
        }
    }

    #[inline]
    pub fn weight(&self, row: usize) -> std::result::Result<f64, Complaint> {
        match &self.values {
            Values::Whole(values) => values[row]
                .map(|number| number as f64 / 10f64.powi(self.scale))
                .ok_or_else(missing_weight),
            Values::Real(values, _) if values[row].is_nan() => Err(missing_weight()),
            Values::Real(values, _) => Ok(values[row]),
            Values::Other => Err(format!("the weight is {NOT_PLAIN}").into()),
            _ => Numbers::new(None).parse(&self.text(row)),
        }
    }

    /// The cell as text, which reads as a number only if it is one.
    pub fn text(&self, row: usize) -> String {
        match (self.id(row, &mut itoa::Buffer::new()), &self.values) {
            (Ok(id), _) if self.is_time && !id.is_empty() => format!("time {id}"),
            (Ok(id), _) => id.to_owned(),
            (_, Values::Whole(_) | Values::Real(..)) => {
                self.weight(row).map_or(String::new(), |number| format!("{number:?}"))
            }
            _ => "\u{fffd}".into(),
        }
    }
}

const NOT_PLAIN: &str = "neither a plain number nor text; a list needs a row for each of its items";

#[derive(Clone, Copy)]
struct Batch {
    count: usize,
    /// The definition level of a row that has a value.
    present: i16,
}

impl Batch {
    fn read<T: DataType, V: Clone>(
        self,
        reader: &mut ColumnReaderImpl<T>,
        blank: V,
        convert: impl Fn(T::T) -> V,
    ) -> Result<Vec<V>> {
        let mut levels = Vec::new();
        let mut values = Vec::new();
        if reader.read_records(self.count, Some(&mut levels), None, &mut values)?.0 != self.count {
            return Err(ParquetError::EOF("a column has too few rows".into()));
        }
        let mut values = values.into_iter().map(convert);
        if values.len() == self.count {
            return Ok(values.collect());
        }
        let cell = |&level: &i16| (level == self.present).then(|| values.next()).flatten();
        Ok(levels.iter().map(cell).map(|value| value.unwrap_or_else(|| blank.clone())).collect())
    }
}

fn uuid(number: i128) -> String {
    let digits = format!("{number:032x}");
    [0..8, 8..12, 12..16, 16..20, 20..32].map(|part| &digits[part]).join("-")
}
