use std::io::Write;

use flate2::write::GzEncoder;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use threestar::{Kind, with_threads};
use threestar_io::{Column, DecimalMark, ReadOptions, WeightColumn};

use crate::{SMALL, parse, read, refusal, shown};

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
        SMALL.replace(',', ";").replace('.', ","),
        SMALL.replace(',', " ").replace('.', ","),
        body.replace(',', " ").replace('.', ","),
        SMALL.replace("0.5", "\"0,5\""),
        SMALL.replace("a,b", " \"a\" ,  \"b\""),
        format!("sep=|\n{}", SMALL.replace(',', "|")),
        format!("Friends; all of them,,\nExported,2024-01-05\n\n{SMALL}"),
        format!("Friends\n{body}"),
        format!("Friends of mine, 2024\n{}", SMALL.replace(',', "\t")),
        format!("# source,target,weight\n{body}"),
        format!("{SMALL}\u{feff}Source,Target,Weight\n"),
        body.lines().map(|row| format!(",{}\n", row.replace(',', ",,"))).collect(),
        format!("node A,NODE B,weight\n{body}"),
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
fn packed_text_is_read_whole_or_refused() {
    let member = |text: &str| {
        let mut encoder = GzEncoder::new(Vec::new(), flate2::Compression::fast());
        encoder.write_all(text.as_bytes()).unwrap();
        encoder.finish().unwrap()
    };
    let frame = |text: &str| zstd::encode_all(text.as_bytes(), 1).unwrap();
    for bytes in [[member(&SMALL[..27]), member(&SMALL[27..])].concat(), frame(SMALL)] {
        assert_eq!(
            parse(bytes.clone(), &ReadOptions::default()).unwrap().network,
            read(SMALL).network
        );
        assert!((1..20).all(|lost| refusal(&bytes[..bytes.len() - lost]).contains("cut short")));
    }
    assert!(refusal(&b"PK\x03\x04"[..]).contains("zip"));
}

#[test]
fn a_weight_that_could_be_read_two_ways_is_refused() {
    let weights = |rows: &str, decimal| {
        let text = format!(
            "from\tto\tweight\n{}",
            rows.split(' ')
                .zip(2..)
                .map(|(weight, to)| format!("1\t{to}\t{weight}\n"))
                .collect::<String>()
        );
        parse(text, &ReadOptions { decimal, ..ReadOptions::default() })
            .map(|input| shown(&input))
            .unwrap_or_else(|error| error.to_string())
    };
    assert_eq!(weights("1,234 0.5", None), "Graph 1-2=1234 1-3=0.5");
    assert_eq!(weights("1,234 1.000,5", None), "Graph 1-2=1.234 1-3=1000.5");
    assert_eq!(weights("1.234 2.500", None), "Graph 1-2=1.234 1-3=2.5");
    assert_eq!(weights("1.234 5", Some(DecimalMark::Comma)), "Graph 1-2=1234 1-3=5");
    assert!(["1,234 5", "1.234 5"].iter().all(|rows| weights(rows, None).contains("decimal")));
    assert!(weights("0.5 0,5", None).starts_with("in.txt, line 3"));
}

#[test]
fn what_only_looks_like_an_edge_or_a_weight_is_not_taken_for_one() {
    let timed = read("1 2 1082040961\n2 3 1082155839\n");
    assert!(
        shown(&timed) == "Graph 1-2 2-3" && timed.reading.notes[0].to_string().contains("weight=3")
    );
    assert_eq!(shown(&read("# from to time\n1 2 7\n")), "Graph 1-2");
    assert_eq!(shown(&read(",0,1\n0,a,b\n1,b,c\n")), "Graph a-b b-c");
    assert_eq!(shown(&read("from,to\n1,2.0\n2,3.0\n3,1.0\n")), "Graph 1-2 1-3 2-3");
    assert_eq!(shown(&read("Source,Target,Type\nb,a,Directed\n")), "Directed b-a");
    let sorted: String = (10..40).map(|node| format!("{node},1\n")).collect();
    assert_eq!(read(&format!("{sorted}source,target\n")).network, read(&sorted).network);
    assert!(refusal("0,1\na,b\nb,c\nc,a\n").contains("header"));
    assert!(refusal("Edges 2024\n1 2\n2 3\n3 1\n").contains("skip=1"));
    assert!(refusal("a,b\nfrom,to\nb,c\n").contains("skip=1"));
    assert!(refusal("0,1,0,0,1\n".repeat(9)).contains("format=matrix"));
    assert!(read("from,to\né,x\ne\u{301},x\n").reading.notes[0].to_string().contains("look alike"));
}

#[test]
fn long_files_are_cut_only_between_rows() {
    let row =
        |row: usize| format!("n{row},n{},\"a\r\nb,\"\"{}\"\r\n", row + 1, "é".repeat(row % 7));
    let text: String =
        std::iter::once("from,to,note\r\n".into()).chain((0..40_000).map(row)).collect();
    assert_eq!(with_threads(Some(3), || read(&text)).unwrap().network.edge_count(), 40_000);
    assert!(
        refusal(format!("{text}x,y,\"open\r\nz,x\r\n"))
            .starts_with("in.txt, line 80002: a quote is not closed")
    );
    // The first row's ids come again only in the last.
    let far: String = (0..40_000).map(|row| format!("x{row},y{row}\n")).collect();
    assert_eq!(read(&format!("ann,bob\n{far}bob,cy\n")).network.edge_count(), 40_002);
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
    assert!(refusal("David,Astrid\ncy,di\n").contains("header"));
    assert!(refusal("userId,movieId,rating\n1,1,4\n").contains("kind=bipartite columns=1,2"));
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
        ("1,2,1\n3,4,NA\n", "in.txt, line 2: the weight is missing"),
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
    fn no_text_makes_the_reader_panic(text in "(source|target|weight|[12a,;#\" \t\r\né\u{feff}]){0,30}") {
        prop_assert!(parse(text, &ReadOptions::default()).map_or_else(|error| error.is_bad_input(), |input| input.network.edge_count() > 0));
    }
}
