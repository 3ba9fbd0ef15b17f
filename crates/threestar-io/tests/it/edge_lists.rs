use std::io::Write;

use flate2::write::GzEncoder;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use threestar::{Kind, NetworkBuilder, with_threads};
use threestar_io::{Column, ReadOptions, WeightColumn, read_edges};

use crate::{SMALL, parse, read};

fn refusal(text: impl Into<Vec<u8>>) -> String {
    let error = parse(text, &ReadOptions::default()).unwrap_err();
    assert!(error.is_bad_input());
    error.to_string()
}

#[test]
fn the_forms_of_one_table_give_one_network() {
    let body = SMALL.split_once('\n').unwrap().1;
    let forms = [
        SMALL.replace(',', "\t"),
        SMALL.replace(',', ";"),
        SMALL.replace(',', " | "),
        SMALL.replace(',', "  "),
        SMALL.replace('\n', "\r\n"),
        SMALL.replace('\n', "\r"),
        SMALL.replace('\n', ",\n\n,,\n"),
        SMALL.replace("a,b", "\"a\",\"b\""),
        SMALL.trim_end().to_owned(),
        format!("\u{feff}# A comment, with a comma\n%\n{SMALL}# The end\n"),
        format!("{SMALL}source,target,weight\n"),
        format!("Source,TARGET,Weight\n{body}"),
        format!("author1,author2,count\n{body}"),
        format!(
            "id,from_id,to_id,value,note\n{}",
            body.lines().map(|row| format!("9,{row},x\n")).collect::<String>()
        ),
        body.to_owned(),
        body.replace(',', " \t"),
    ];
    for form in forms {
        assert_eq!(read(&form).network, read(SMALL).network, "{form:?}");
    }
}

#[test]
fn other_encodings_are_read_by_their_mark_or_name() {
    let utf16: Vec<u8> =
        format!("\u{feff}{SMALL}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let latin1: Vec<u8> = SMALL.chars().map(|character| character as u8).collect();
    assert_eq!(parse(utf16, &ReadOptions::default()).unwrap().network, read(SMALL).network);
    assert!(refusal(latin1.clone()).starts_with("in.txt, line 6: this is not UTF-8"));
    let options = ReadOptions { encoding: Some("latin1".into()), ..ReadOptions::default() };
    assert_eq!(parse(latin1, &options).unwrap().network, read(SMALL).network);
}

#[test]
fn gzip_is_read_whole_or_refused() {
    let member = |text: &str| {
        let mut encoder = GzEncoder::new(Vec::new(), flate2::Compression::fast());
        encoder.write_all(text.as_bytes()).unwrap();
        encoder.finish().unwrap()
    };
    let bytes = [member(&SMALL[..27]), member(&SMALL[27..])].concat();
    let file = tempfile::NamedTempFile::new().unwrap();
    let read_back = |bytes: &[u8]| {
        std::fs::write(&file, bytes).unwrap();
        read_edges(file.path(), &ReadOptions::default(), &())
    };
    assert_eq!(read_back(&bytes).unwrap().network, read(SMALL).network);
    assert!(read_back(&bytes[..bytes.len() - 9]).unwrap_err().to_string().contains("cut short"));
}

#[test]
fn a_first_row_is_an_edge_only_on_evidence() {
    for (text, edges) in [
        ("ann,bob\nbob,cy\n", 2),
        ("n1,n2\nn3,n4\n", 2),
        ("#a,#b\n#b,#c\n", 2),
        ("1,x\ny,z\n", 2),
        ("node1,node2\n3,4\n", 1),
    ] {
        assert_eq!(read(text).network.edge_count(), edges, "{text:?}");
    }
    assert!(refusal("David,Astrid\ncy,di\n").contains("--header"));
    assert!(refusal("userId,movieId,rating\n1,1,4\n").contains("--kind bipartite --columns 1,2"));
    let with_header = |header| ReadOptions {
        header: Some(header),
        kind: Some(Kind::Graph),
        ..ReadOptions::default()
    };
    let edges = [true, false].map(|header| {
        parse("ann,bob\ncy,di\n", &with_header(header)).unwrap().network.edge_count()
    });
    assert_eq!(edges, [1, 2]);
}

#[test]
fn columns_are_chosen_by_name_or_position() {
    let text = "userId,movieId,rating,timestamp\n1,1,4,900\n1,2,2.5,901\n";
    let bipartite = ReadOptions { kind: Some(Kind::Bipartite), ..ReadOptions::default() };
    let found = parse(text, &bipartite).unwrap();
    assert_eq!((found.network.node_count(), found.network.weighted_degree(0)), (3, 6.5));
    assert_eq!(found.reading.ignored_columns, ["timestamp"]);

    let swapped = ReadOptions {
        columns: Some(vec!["MOVIEID".into(), "1".into()]),
        weight: WeightColumn::None,
        ..bipartite.clone()
    };
    let network = parse(text, &swapped).unwrap().network;
    assert_eq!((network.ids()[0].len(), network.is_weighted()), (2, false));
    let missing = ReadOptions { weight: WeightColumn::In(Column::from("stars")), ..bipartite };
    assert!(parse(text, &missing).unwrap_err().to_string().contains("no column \"stars\""));
}

#[test]
fn bad_rows_are_refused_with_their_line_and_cause() {
    let cases = [
        ("from,to\r\n1,2\r\n\r\n3\r\n", "in.txt, line 4: too few fields"),
        ("# top\n1 2\n3 4 5\n", "in.txt, line 3: too many fields"),
        ("1,2,1\n3,4\n", "in.txt, line 2: too few fields"),
        ("1,2\n,4\n", "in.txt, line 2: an id is empty"),
        ("1,2,1\n3,4,-2\n", "in.txt, line 2: the weight -2 is negative"),
        ("1,2,nan\n", "in.txt, line 1: the weight is NaN"),
        ("1,2,1\r3,4,1e999\r", "in.txt, line 2: the weight is infinite"),
        ("1,2,1\n3,4,many\n", "in.txt, line 2: the weight \"many\" is not a number"),
        ("1,2\n3,\"4\n5,6\n", "in.txt, line 2: a quote is not closed"),
        ("", "in.txt: the file is empty"),
        ("source,target\n", "in.txt: there are no edges"),
    ];
    for (text, start) in cases {
        assert!(refusal(text).starts_with(start), "{text:?} gave {}", refusal(text));
    }
}

#[test]
fn threads_read_the_same_network_and_report_the_first_error() {
    let rows: String = (0..40_000).map(|row| format!("n{},{}\n", row % 977, row % 1009)).collect();
    let [one, many] =
        [1, 4].map(|threads| with_threads(Some(threads), || read(&rows).network).unwrap());
    assert!(one == many && one.edge_count() == 40_000);
    let damaged = format!("{rows}x\n{rows}y\n");
    assert!(with_threads(Some(4), || refusal(damaged)).unwrap().starts_with("in.txt, line 40001:"));
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::with_cases(600) })]

    #[test]
    fn any_text_survives_as_an_id(rows in prop::collection::vec(("[#%a0é\"][ ,;|\"a7\t]{0,3}z", "[a-c7]"), 1..20)) {
        let mut writer = csv::Writer::from_writer(b"source,target\n".to_vec());
        let mut builder = NetworkBuilder::new(Kind::Graph);
        for (source, target) in &rows {
            writer.write_record([source, target]).unwrap();
            builder.add_edge(source, target, 1.0).unwrap();
        }
        prop_assert_eq!(parse(writer.into_inner().unwrap(), &ReadOptions::default()).unwrap().network, builder.build().unwrap());
    }

    #[test]
    fn no_text_makes_the_reader_panic(text in "(source|target|weight|[12a,;#\" \t\r\né\u{feff}]){0,30}") {
        prop_assert!(parse(text, &ReadOptions::default()).map_or_else(|error| error.is_bad_input(), |input| input.network.edge_count() > 0));
    }
}
