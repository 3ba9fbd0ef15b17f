//! Any bytes are read as a network, or refused as bad input.

#![no_main]

use std::path::Path;

use libfuzzer_sys::fuzz_target;
use threestar::{Kind, Negative};
use threestar_io::{Format, ReadOptions, WeightColumn, parse_edges};

fuzz_target!(|bytes: &[u8]| {
    // The panics of the Parquet and workbook libraries are caught in use, but the fuzzer stops at any.
    if bytes.starts_with(b"PAR1") || bytes.starts_with(b"PK") {
        return;
    }
    // The length picks the name and the options, so that real files can be the seeds.
    let name = ["in", "in", "in.graph", "in.tns", "in", "in.sif", "in"][bytes.len() % 7];
    let options = match bytes.len() % 11 {
        0 => ReadOptions { kind: Some(Kind::Bipartite), ..ReadOptions::default() },
        1 => ReadOptions {
            kind: Some(Kind::Directed),
            weight: WeightColumn::None,
            ..ReadOptions::default()
        },
        2 => ReadOptions {
            kind: Some(Kind::Folksonomy),
            tag_separator: Some("|".into()),
            ..ReadOptions::default()
        },
        3 => ReadOptions {
            header: Some(true),
            weight: WeightColumn::In("w".into()),
            ..ReadOptions::default()
        },
        4 => ReadOptions {
            header: Some(false),
            columns: Some(vec!["3".into(), "1".into()]),
            ..ReadOptions::default()
        },
        5 => ReadOptions {
            format: Some(Format::Matrix),
            negative: Some(Negative::Abs),
            ..ReadOptions::default()
        },
        6 => ReadOptions { format: Some(Format::AdjList), ..ReadOptions::default() },
        _ => ReadOptions::default(),
    };
    match parse_edges(Path::new(name), bytes, &options, &()) {
        Ok(input) => assert!(input.network.survey().largest_component > 1),
        Err(error) => assert!(error.is_bad_input()),
    }
});
