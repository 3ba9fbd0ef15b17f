//! Any bytes are read as labels, communities and queries, or refused as bad input.

#![no_main]

use std::path::Path;

use libfuzzer_sys::fuzz_target;
use threestar::measure::{Significance, evaluate};
use threestar_io::{Communities, NodeFile, ReadOptions, compare, parse_edges, read_queries};

fuzz_target!(|bytes: &[u8]| {
    // The panics of the Parquet and workbook libraries are caught in use, but the fuzzer stops at any.
    if bytes.starts_with(b"PAR1") || bytes.starts_with(b"PK") {
        return;
    }
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, bytes).unwrap();
    let path = file.path();

    let labels = vec![NodeFile { node_type: None, path: path.into(), encoding: None }];
    let options = ReadOptions { labels, ..ReadOptions::default() };
    let named = parse_edges(Path::new("in"), &b"1,2\n2,3\n"[..], &options, &()).map(drop);
    let asked = read_queries(path, 0, &ReadOptions::default(), &()).map(drop);
    let found = [vec!["1".into(), "2".into()], vec!["3".into()]];
    let scored =
        compare(Communities::Sets(&found), Communities::File(path), None).and_then(|both| {
            Ok(evaluate(&both.found, &both.truth, Significance::default()).map(drop)?)
        });
    for outcome in [named, asked, scored] {
        assert!(outcome.map_or_else(|error| error.is_bad_input(), |()| true));
    }
});
