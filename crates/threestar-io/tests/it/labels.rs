//! Tables of display names.

use threestar_io::{NodeFile, ReadOptions};

use crate::{parse, ring_as};

fn labels_from(text: &str) -> Vec<String> {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, text).unwrap();
    let labels = vec![NodeFile { node_type: None, path: file.path().into(), encoding: None }];
    let input = parse(
        ring_as(|_, a, b| format!("{a},{b}")),
        &ReadOptions { labels, ..ReadOptions::default() },
    );
    input.unwrap().network.labels()[0].iter().map(String::from).collect()
}

/// A line for each node from the last, as `row` writes it from the line's number and the node.
fn rows(row: impl Fn(usize, usize) -> String) -> String {
    (0..32).map(|at| row(at, 31 - at) + "\n").collect()
}

#[test]
fn each_name_lands_on_its_node() {
    let forms = [
        rows(|_, node| format!("{node},Node {node}")),
        rows(|_, node| format!("{node} Node {node}")),
        rows(|_, node| format!("{node}.0,Node {node}")),
        rows(|_, node| format!("{node} \"Node {node}\" 7")),
        rows(|_, node| format!("Node {node}\t{node}")),
        rows(|at, node| format!("{at},{node},Node {node}")),
        format!("id name\n{}", rows(|_, node| format!("{node} Node {node}"))),
        format!(",id,name\n{}", rows(|at, node| format!("{at},{node},Node {node}"))),
        format!(",name,age\n{}", rows(|at, node| format!("{node},Node {node},{}", at % 4))),
        format!(
            "\"\",\"key\",\"who\"\n{}",
            rows(|at, node| format!("\"{}\",{node},\"Node {node}\"", at + 1))
        ),
        format!(
            "\"id\" \"name\"\n{}",
            rows(|at, node| format!("\"{}\" {node} \"Node {node}\"", at + 1))
        ),
        format!(
            "People;\nAs of;2024\n\nFull name;score;ID\n{}Total;16,0;\n",
            rows(|_, node| format!("Node {node};0,5;{node}"))
        ),
    ];
    let right = Vec::from_iter((0..32).map(|node| format!("Node {node}")));
    for form in forms {
        assert_eq!(labels_from(&form), right, "{form}");
    }
    assert_eq!(labels_from(&rows(|_, node| format!("{node} Doe, J{node}")))[1], "Doe, J1");
}

#[test]
fn a_named_column_of_ids_beats_row_numbers_that_match_more_nodes() {
    let labels = labels_from(&format!(
        ",movieId,title\n{}",
        rows(|at, _| format!("{at},{},Film {}", 10 * at, 10 * at))
    ));
    assert_eq!([&labels[1], &labels[10]], ["", "Film 10"]);
}
