//! A table as Parquet.

use std::io::{self, Write};
use std::sync::Arc;

use parquet::basic::{Compression, LogicalType, Type as Physical};
use parquet::data_type::{ByteArray, ByteArrayType, DataType, DoubleType, Int64Type};
use parquet::errors::Result;
use parquet::file::properties::WriterProperties;
use parquet::file::writer::{SerializedColumnWriter, SerializedFileWriter};
use parquet::schema::types::Type;
use threestar::Observer;

use crate::{Content, Sheet, Values};

pub(super) fn write(
    out: impl Write + Send,
    sheet: &Sheet,
    observer: &dyn Observer,
) -> io::Result<()> {
    let field = |(name, content)| {
        let (physical, logical) = match content {
            Content::Text | Content::Node => (Physical::BYTE_ARRAY, Some(LogicalType::String)),
            Content::Whole => (Physical::INT64, None),
            Content::Fraction | Content::Number => (Physical::DOUBLE, None),
        };
        Type::primitive_type_builder(name, physical)
            .with_logical_type(logical)
            .build()
            .map(Arc::new)
    };
    let fields = sheet.columns().map(field).collect::<Result<_>>()?;
    let schema = Type::group_type_builder("schema").with_fields(fields).build()?;
    let properties = WriterProperties::builder().set_compression(Compression::SNAPPY).build();
    let mut file = SerializedFileWriter::new(out, schema.into(), properties.into())?;
    for piece in sheet.pieces() {
        observer.proceed().map_err(io::Error::other)?;
        let mut group = file.next_row_group()?;
        let mut piece = piece.into_iter();
        while let Some((column, values)) = group.next_column()?.zip(piece.next()) {
            match values {
                Values::Text { codes, texts, .. } => {
                    let texts: Vec<ByteArray> =
                        texts.into_iter().map(|text| text.into_bytes().into()).collect();
                    write_column::<ByteArrayType>(
                        column,
                        codes.into_iter().map(|code| texts.get(code as usize).cloned()),
                    )
                }
                Values::Whole(values) => write_column::<Int64Type>(
                    column,
                    values.into_iter().map(|value| (value >= 0).then_some(value)),
                ),
                Values::Real(values) => write_column::<DoubleType>(
                    column,
                    values.into_iter().map(|value| (!value.is_nan()).then_some(value)),
                ),
            }?;
        }
        group.close()?;
    }
    Ok(file.close().map(drop)?)
}

fn write_column<T: DataType>(
    mut column: SerializedColumnWriter,
    cells: impl Iterator<Item = Option<T::T>>,
) -> Result<()> {
    let mut are_filled = Vec::new();
    let values: Vec<T::T> =
        cells.inspect(|cell| are_filled.push(i16::from(cell.is_some()))).flatten().collect();
    column.typed::<T>().write_batch(&values, Some(&are_filled), None)?;
    column.close()
}
