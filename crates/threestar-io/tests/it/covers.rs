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
    assert!(against_sets(None).unwrap_err().to_string().contains("type=left or type=right"));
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
    assert!(
        refusal("who\tage\tclub\na\t7\tx\nb\t8\tx\nc\t9\tx\n").contains("columns=NODE,COMMUNITY")
    );
    assert!(refusal("node\tcommunity\nz\t0\n").contains("none of its nodes"));
}

/// Three communities of four nodes, each as `row` writes it from the node and the community.
fn table(row: impl Fn(usize, usize) -> String) -> String {
    (0..12).map(|node| row(node, node / 4) + "\n").collect()
}

#[test]
fn the_forms_of_one_truth_all_match_it() {
    let plain = table(|node, own| format!("{node},c{own}"));
    let forms = [
        plain.clone(),
        format!("Known groups,\nExported,2024\n\nNode ID,Cluster\n{plain}Total,12\n"),
        format!("who,club\n{plain}"),
        table(|node, own| format!("{own} {node}")),
        table(|node, own| format!("{node}.0,{own}")),
        format!("community;share;id\n{}", table(|node, own| format!("{own};1,0;{node}"))),
        format!(
            "\"\",\"name\",\"membership\"\n{}",
            table(|node, own| format!("\"{}\",{node},{own}", node + 1))
        ),
        format!(
            "\"vertex\" \"class\"\n{}",
            table(|node, own| format!("\"{}\" {node} {own}", node + 1))
        ),
        format!(
            "Id,Label,modularity_class\n{}",
            table(|node, own| format!("{node},N{node},{own}"))
        ),
        format!("node,type,group\n{}", table(|node, own| format!("{node},person,{own}"))),
        format!(
            "node,a,b,c\n{}",
            table(|node, own| format!("{node},{}", ["1,0,0", "0,1,0", "0,0,1"][own]))
        ),
        format!("\"\",\"x\"\n{}", table(|node, own| format!("\"{}\",{own}", node + 1))),
        format!("*Vertices 12\n{}", table(|_, own| own.to_string())),
        table(|node, own| format!("{node}\t{own}\t1.0")),
        "0 1 2 3\n4 5 6 7\n8 9 10 11\n".into(),
        "circle0\t0\t1\t2\t3\ncircle1\t4\t5\t6\t7\ncircle2\t8\t9\t10\t11\n".into(),
    ];
    let found = format!("node,community\n{plain}");
    for form in forms {
        let (covers, scores) =
            compare([("found.csv", &found), ("truth.txt", &form)], None).unwrap();
        let all = (covers.true_nodes, covers.common_nodes, scores.onmi, scores.nmi, scores.ari);
        assert_eq!(all, (12, 12, 1.0, Some(1.0), Some(1.0)), "{form}");
    }
}

#[test]
fn a_row_may_list_a_nodes_communities() {
    let lists =
        table(|node, own| if node == 3 { "3\t0 1".into() } else { format!("{node}\t{own}") });
    let cover = "0 1 2 3\n3 4 5 6 7\n8 9 10 11\n";
    let scores = compare([("found.cmty", cover), ("community.dat", &lists)], None).unwrap().1;
    assert_eq!((scores.onmi, scores.nmi), (1.0, Some(1.0)));
}

#[test]
fn labels_with_no_ids_need_numbered_nodes_of_their_count() {
    for found in ["a b\nc\n", "1 2\n3 4\n"] {
        let error = compare([("found.cmty", found), ("truth.txt", "7\n7\n8\n")], None).unwrap_err();
        assert!(error.to_string().contains("3 rows and no ids"), "{error}");
    }
}

#[test]
fn two_communities_beside_a_flag_are_no_shares() {
    let truth =
        format!("id,community,gender\n{}", table(|node, _| format!("{node},{},1", node / 6)));
    let scores =
        compare([("found.cmty", "0 1 2 3 4 5\n6 7 8 9 10 11\n"), ("truth.csv", &truth)], None)
            .unwrap()
            .1;
    assert_eq!(scores.onmi, 1.0);
}
