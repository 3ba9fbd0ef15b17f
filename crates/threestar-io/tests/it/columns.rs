//! Which columns of a table are the ends and the weight, and which rows are no edges.

use threestar::{Kind, Negative};
use threestar_io::{ReadOptions, WeightColumn};

use crate::{parse, plain_ring, read, refusal, ring_as, shown};

#[test]
fn columns_that_are_no_ends_are_passed_over() {
    let forms = [
        ring_as(|row, a, b| format!("{row},{a},{b}")),
        ring_as(|row, a, b| format!("{} {a} {b}", 1_600_000_000 + 20 * row)),
        ring_as(|row, a, b| format!("{}\t{a}\t{b}\t1A\t2B", 31_220 + 20 * (row / 5))),
        ring_as(|row, a, b| format!("2024-01-{:02},{a},{b}", row % 28 + 1)),
        ring_as(|_, a, b| format!("{a} -- {b}")),
        format!("\"from\" \"to\"\n{}", ring_as(|row, a, b| format!("\"{}\" {a} {b}", row + 1))),
        format!(",Unnamed: 0,u,v\n{}", ring_as(|row, a, b| format!("{row},{},{a},{b}", 3 * row))),
        format!("gene1,interaction,gene2\n{}", ring_as(|_, a, b| format!("{a},pp,{b}"))),
        format!("t,i,j\n{}", ring_as(|row, a, b| format!("{},{a},{b}", 20 * row))),
        format!(
            ":START_ID(P),role,:END_ID(P),:TYPE\n{}",
            ring_as(|_, a, b| format!("{a},x,{b},KNOWS"))
        ),
        format!(
            "_id,_labels,_start,_end,_type\n0,:P,,,\n{}",
            ring_as(|_, a, b| format!(",,{a},{b},KNOWS"))
        ),
        format!("source,target\n{}Total,116\n", ring_as(|_, a, b| format!("{a},{b}"))),
    ];
    for form in forms {
        assert_eq!(shown(&read(&form)), plain_ring(), "{}", &form[..80]);
    }
}

#[test]
fn a_weighted_path_or_star_is_no_list_of_numbered_rows() {
    for other in [|node| node + 1, |_| 0] {
        let rows: String = (1..40)
            .map(|node: usize| format!("{node} {} {}\n", other(node), 1 + node % 17))
            .collect();
        assert_eq!(read(&rows).reading.weight.as_deref(), Some("column 3"));
    }
}

#[test]
fn the_one_other_column_of_numbers_is_the_weight() {
    let weight_of = |names: &str, cells: fn(usize) -> String| {
        let text = format!(
            "source,target,{names}\n{}",
            ring_as(|row, a, b| format!("{a},{b},{}", cells(row)))
        );
        let reading = read(&text).reading;
        (reading.weight, !reading.notes.is_empty())
    };
    let one = |row: usize| (1 + row % 5).to_string();
    for name in ["similarity", "n", "Freq", "coef", "jaccard", "emails", "V3"] {
        assert_eq!(weight_of(name, one), (Some(name.into()), false));
    }
    for name in ["timestamp", "created_at", "year", "id", "edgeId", "type", "layer"] {
        assert_eq!(weight_of(name, one), (None, false), "{name}");
    }
    let dirty = ring_as(|row, a, b| format!("{a},{b},{}", if row == 3 { "#DIV/0!" } else { "2" }));
    assert!(refusal(format!("from,to,overlap\n{dirty}")).starts_with("in.txt, line 5: the weight"));
    assert_eq!(weight_of("distance_km", one), (None, true));
    assert_eq!(weight_of("verified", |row| (row % 2).to_string()), (None, true));
    assert_eq!(weight_of("seen", |row| (1_600_000_000 + row).to_string()), (None, true));
    let two = |row: usize| format!("{},{}", 1 + row % 5, 1 + row % 3);
    assert_eq!(weight_of("p_value,rho", two).0.as_deref(), Some("rho"));
    assert_eq!(weight_of("textmining,combined_score", two).0.as_deref(), Some("combined_score"));
    assert_eq!(weight_of("calls,texts", two), (None, true));
}

#[test]
fn a_row_with_a_blank_id_is_skipped_and_counted() {
    let cases = [
        ("from,to,weight\n1,2,1\n3,,\n,4,1\nNA,1,1\n2,#N/A,1\n", "Graph 1-2", 4),
        ("from,to\n1,2.0\n2,\n2,3.0\n3,1.0\n", "Graph 1-2 1-3 2-3", 1),
        ("1::7::good::900\n2::7::\u{a0}::900\n", "Folksonomy 1-good-7", 1),
    ];
    for (text, network, blanks) in cases {
        let input = read(text);
        assert_eq!((shown(&input).as_str(), input.network.cleaning().blank_ids), (network, blanks));
    }
    let countries = read("from,to\nNA,ZA\nZA,BW\n");
    assert!(
        shown(&countries).contains("NA-ZA")
            && countries.reading.notes[0].to_string().contains("NA")
    );
    assert!(refusal("from,to\n1,\n").contains("every row has a blank id"));
}

#[test]
fn negative_weights_are_dropped_or_taken_by_size() {
    let matrix = "%%MatrixMarket matrix coordinate real symmetric\n3 3 2\n2 1 0.5\n3 2 -0.25\n";
    let gml =
        "graph [ edge [ source 1 target 2 weight 0.5 ] edge [ source 2 target 3 weight -0.25 ] ]";
    for text in ["from,to,r\n1,2,0.5\n2,3,-0.25\n", matrix, gml] {
        let with = |negative| {
            shown(&parse(text, &ReadOptions { negative, ..ReadOptions::default() }).unwrap())
        };
        assert_eq!(with(Some(Negative::Drop)), "Graph 1-2=0.5 3");
        assert_eq!(with(Some(Negative::Abs)), "Graph 1-2=0.5 2-3=0.25");
        assert!(refusal(text).contains("negative=drop"));
    }
}

#[test]
fn ids_that_a_spreadsheet_rounded_are_mentioned() {
    let options = ReadOptions {
        kind: Some(Kind::Graph),
        weight: WeightColumn::None,
        ..ReadOptions::default()
    };
    let notes = parse("from,to\n1.23456E+17,5\n", &options).unwrap().reading.notes;
    assert!(notes[0].to_string().contains("rounded by a spreadsheet"));
}
