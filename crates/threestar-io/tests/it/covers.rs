use std::fs;

use threestar::measure::{Evaluation, Significance, evaluate};
use threestar_io::{Communities, Comparison, Result};

fn compare(files: [(&str, &str); 2], node_type: Option<&str>) -> Result<(Comparison, Evaluation)> {
    let folder = tempfile::tempdir().unwrap();
    let [found, truth] = files.map(|(name, text)| {
        fs::write(folder.path().join(name), text).unwrap();
        folder.path().join(name)
    });
    let covers =
        threestar_io::compare(Communities::File(&found), Communities::File(&truth), node_type)?;
    let scores = evaluate(&covers.found, &covers.truth, Significance::default())?;
    Ok((covers, scores))
}

const SIDES: &str = "type\tnode\tcommunity\tweight\nleft\t1\tx\t1\nleft\t2\ty\t1\nright\t1\ty\t1\nright\t2\ty\t1\nright\t3\tx\t1\n";

#[test]
fn only_the_nodes_that_the_truth_covers_are_scored() {
    let found = "node,community,weight,member\na,0,1,1\nb,0,0.9,1\nb,1,0.1,0\nc,1,1,1\nextra,1,1,1\nunknown,,,0\n";
    let (covers, scores) =
        compare([("found.csv", found), ("truth.cmty", "a b\nc\n")], None).unwrap();
    assert_eq!((covers.found_nodes, covers.true_nodes, covers.common_nodes), (5, 3, 3));
    assert_eq!((scores.onmi, scores.f1, scores.error), (1.0, 1.0, None));
}

#[test]
fn a_missing_node_is_wholly_misplaced_and_strengths_become_shares() {
    let truth = "node\tcommunity\tweight\na\t0\t0.75\na\t1\t0.25\nb\t1\t1\n";
    let scores = compare(
        [("found.tsv", "node\tcommunity\tweight\na\tx\t6\na\ty\t2\n"), ("truth.tsv", truth)],
        None,
    )
    .unwrap()
    .1;
    assert_eq!(scores.error, Some(0.5));
}

#[test]
fn each_type_has_its_own_ids() {
    assert_eq!(
        compare([("found.tsv", SIDES), ("truth.tsv", SIDES)], None).unwrap().0.true_nodes,
        5
    );
    let against_sets =
        |node_type| compare([("found.tsv", SIDES), ("truth.cmty", "1\t2\n3\n")], node_type);
    assert_eq!(against_sets(Some("right")).unwrap().1.f1, 1.0);
    assert!(against_sets(None).unwrap_err().to_string().contains("type=left or right"));
    assert!(
        against_sets(Some("tag")).unwrap_err().to_string().contains("no nodes of type \"tag\"")
    );
}

#[test]
fn a_bad_table_is_refused_with_its_place() {
    let refusal = |text| {
        compare([("found.tsv", text), ("truth.cmty", "a\tb\n")], None).unwrap_err().to_string()
    };
    assert!(
        refusal("node\tcommunity\tweight\na\t0\t-1\n").contains("found.tsv, line 2: the weight")
    );
    assert!(refusal("a\tb\n").contains("needs the columns node and community"));
    assert!(refusal("node\tcommunity\nz\t0\n").contains("none of its nodes"));
}
