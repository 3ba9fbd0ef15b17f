use std::sync::Arc;

use parquet::basic::Compression;
use parquet::data_type::{ByteArray, ByteArrayType, DataType, DoubleType, Int32Type, Int64Type};
use parquet::file::properties::WriterProperties;
use parquet::file::writer::{SerializedFileWriter, SerializedRowGroupWriter};
use parquet::schema::parser::parse_message_type;
use threestar_io::{ReadOptions, read_edges};

use crate::{parse, refusal, shown};

type Group<'a, 'b> = SerializedRowGroupWriter<'a, &'b mut Vec<u8>>;

fn column<T: DataType>(group: &mut Group, values: &[Option<T::T>]) {
    let levels: Vec<i16> = values.iter().map(|value| value.is_some().into()).collect();
    let mut writer = group.next_column().unwrap().unwrap();
    writer
        .typed::<T>()
        .write_batch(&Vec::from_iter(values.iter().flatten().cloned()), Some(&levels), None)
        .unwrap();
    writer.close().unwrap();
}

/// A file with a row group for each edge.
fn file(edges: &[(Option<&str>, f64, i32)]) -> Vec<u8> {
    let schema = "message m { optional int64 time; optional binary source (UTF8); optional double target; optional int32 weight (DECIMAL(9,2)); }";
    let (schema, mut bytes) = (Arc::new(parse_message_type(schema).unwrap()), Vec::new());
    let properties = WriterProperties::builder().set_compression(Compression::SNAPPY).build();
    let mut writer = SerializedFileWriter::new(&mut bytes, schema, properties.into()).unwrap();
    for &(source, target, cents) in edges {
        let mut group = writer.next_row_group().unwrap();
        column::<Int64Type>(&mut group, &[None]);
        column::<ByteArrayType>(&mut group, &[source.map(ByteArray::from)]);
        column::<DoubleType>(&mut group, &[Some(target)]);
        column::<Int32Type>(&mut group, &[Some(cents)]);
        group.close().unwrap();
    }
    writer.close().unwrap();
    bytes
}

#[test]
fn typed_columns_give_the_ids_that_text_would() {
    let bytes = file(&[(Some("007"), 7.0, 250), (Some("7"), 8.0, 100), (Some("é"), 8.0, 5)]);
    let on_disk = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&on_disk, &bytes).unwrap();
    for input in [
        parse(bytes, &ReadOptions::default()),
        read_edges(on_disk.path(), &ReadOptions::default(), &()),
    ] {
        assert_eq!(shown(&input.unwrap()), "Graph 7-8 7-007=2.5 8-é=0.05");
    }
}

#[test]
fn blank_ids_are_skipped_and_damage_is_refused() {
    let blanks = file(&[(Some("a"), 1.0, 100), (None, 2.0, 1), (Some("b"), f64::NAN, 1)]);
    let input = parse(blanks, &ReadOptions::default()).unwrap();
    assert_eq!((shown(&input).as_str(), input.network.cleaning().blank_ids), ("Graph 1-a", 2));
    assert!(refusal(file(&[(Some("a"), 1.5, 1)])).contains("row 1: the id in target is neither"));
    let bytes = file(&[(Some("a"), 1.0, 1)]);
    assert!(
        (5..bytes.len()).step_by(13).all(|length| refusal(&bytes[..length]).contains("cut short"))
    );
    for at in 0..bytes.len() {
        let damaged = [&bytes[..at], &[bytes[at] ^ 0x15], &bytes[at + 1..]].concat();
        assert!(
            parse(damaged, &ReadOptions::default())
                .map_or_else(|error| error.is_bad_input(), |input| input.network.edge_count() == 1)
        );
    }
}
