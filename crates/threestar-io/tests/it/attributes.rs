//! Tables of attributes and of seeds, and attributes inside a graph's file.

use threestar::{Kind, Options, Value, fit};
use threestar_io::{
    EdgeList, NodeFile, ReadOptions, Result, ResultFolder, read_model, read_network,
};

use crate::{parse, ring_as};

const PEOPLE: &str = "source,target\nann,bo\nbo,cy\ncy,di\n";

fn with_table(
    edges: &str,
    table: &str,
    options: impl FnOnce(NodeFile) -> ReadOptions,
) -> Result<EdgeList> {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, table).unwrap();
    parse(edges, &options(NodeFile { node_type: None, path: file.path().into(), encoding: None }))
}

fn described(edges: &str, table: &str, kind: Option<Kind>) -> Result<EdgeList> {
    with_table(edges, table, |file| ReadOptions {
        kind,
        attributes: vec![file],
        ..ReadOptions::default()
    })
}

/// Each value, as `id.attribute=value`. Text has quotes.
fn shown(input: &EdgeList) -> String {
    let attributes = input.network.attributes().unwrap();
    let mut parts = Vec::new();
    for (node, id) in input.network.ids().iter().flat_map(|ids| ids.iter()).enumerate() {
        for (attribute, value) in attributes.of(node) {
            let name = attributes.names.get(attribute);
            parts.push(match value {
                Value::Number(number) => format!("{id}.{name}={number}"),
                Value::Text(text) => format!("{id}.{name}={text:?}"),
            });
        }
    }
    parts.join(" ")
}

#[test]
fn a_table_is_the_same_however_it_is_laid_out() {
    let tables = [
        "node,age,town\nann,31.5,St Ives\nbo,,007\neve,4,NA\n",
        "town;age;name\r\nSt Ives;31,5;ann\r\n007;NA;bo\r\n;4;eve\r\n",
        "Survey of 2026\n\npupil\tage\ttown\nann\t31.5\tSt Ives\nbo\t\t007\neve\t4\n",
        ",id,age,town\n0,eve,4,\n1,ann,31.5,\"St Ives\"\n2,bo,,007\n",
        "node,attribute,value\nann,town,St Ives\neve,age,4\nbo,town,007\nann,age,31.5\nbo,age,\n",
    ];
    for table in tables {
        let input = described(PEOPLE, table, None).unwrap();
        assert_eq!(
            shown(&input),
            r#"ann.age=31.5 ann.town="St Ives" bo.town="007" eve.age=4"#,
            "{table}"
        );
        assert_eq!((input.network.node_count(), input.reading.attribute_only_nodes), (5, 1));
    }
}

#[test]
fn numbered_words_of_numbered_nodes_are_not_taken_for_the_ids() {
    for table in [
        "node\tattribute\n1\t2\n1\t3\n2\t1\n",
        "1 2\n1 3\n2 1\n",
        "word,node\n2,1.0\n3,1.0\n1,2.0\n",
    ] {
        assert_eq!(
            shown(&described("1,2\n2,3\n", table, None).unwrap()),
            "1.2=1 1.3=1 2.1=1",
            "{table}"
        );
    }
}

#[test]
fn a_sparse_matrix_that_is_written_out_keeps_no_zeros() {
    let row = |node: usize| {
        Vec::from_iter((0..32).map(|word| u8::from(word == node).to_string())).join(",")
    };
    let names = Vec::from_iter((0..32).map(|word| word.to_string())).join(",");
    let table = format!("node,{names}\n")
        + &String::from_iter((0..32).map(|node| format!("{node},{}\n", row(node))));
    let input = described(&ring_as(|_, a, b| format!("{a},{b}")), &table, None).unwrap();
    assert_eq!(input.network.attributes().unwrap().columns, Vec::from_iter(0..32));
}

#[test]
fn the_type_comes_from_the_header_or_from_the_ids_or_is_asked_for() {
    let ratings =
        |table| described("userId,movieId\n1,1\n2,1\n2,2\n2,9\n", table, Some(Kind::Bipartite));
    let sides = |table| {
        let input = ratings(table).unwrap();
        let attributes = input.network.attributes().unwrap();
        Vec::from_iter((0..5).filter(|&node| attributes.of(node).next().is_some()))
    };
    assert_eq!(sides("movieId,genre\n1,noir\n2,farce\n"), [2, 3]);
    assert_eq!(sides("id,genre\n1,noir\n9,farce\n"), [2, 4]);
    assert_eq!(sides("type,node,land\nleft,1,NL\nright,1,BE\n"), [0, 2]);
    let refusal = ratings("id,genre\n1,noir\n2,farce\n").unwrap_err().to_string();
    assert!(refusal.contains("attributes=TYPE=FILE"), "{refusal}");
}

#[test]
fn bad_tables_are_refused_with_the_place_and_the_cause() {
    let cases = [
        ("node,age\nAnn,3\nBo,4\n", r#"they are like "Ann", and the nodes' like "ann""#),
        ("node,town\nann,Ayr\nbo,Bath, Avon\n", "line 3: too many fields"),
        ("node,age,age\nann,3,4\n", r#"two columns are called "age""#),
        ("node,age\nann,\nbo,NA\n", "every value is missing"),
        ("ann\nbo\n", "only ids"),
        ("", "empty"),
    ];
    for (table, cause) in cases {
        let refusal = described(PEOPLE, table, None).unwrap_err();
        assert!(refusal.is_bad_input() && refusal.to_string().contains(cause), "{refusal}");
    }
}

#[test]
fn a_graphs_own_attributes_are_kept_used_when_named_and_saved() {
    let gml = r#"graph [ node [ id 1 label "A" club "Hi" age 30 ] node [ id 2 club "Lo" ] edge [ source 1 target 2 ] ]"#;
    let named = |names: &str| {
        let file = NodeFile { node_type: None, path: names.into(), encoding: None };
        parse(gml, &ReadOptions { attributes: vec![file], ..ReadOptions::default() })
    };
    let kept = parse(gml, &ReadOptions::default()).unwrap();
    assert_eq!(shown(&kept), r#"1.age=30 1.club="Hi" 2.club="Lo""#);
    assert!(!kept.network.uses_attributes());
    for (names, are_used) in [("club", [false, true]), ("club, Age", [true; 2]), ("all", [true; 2])]
    {
        assert_eq!(named(names).unwrap().network.attributes().unwrap().are_used, are_used);
    }
    assert!(named("team").unwrap_err().to_string().contains(r#"they have "age", "club""#));

    let input = named("club").unwrap();
    let folder = tempfile::tempdir().unwrap();
    let model = fit(&input.network, &Options::default(), &())
        .unwrap()
        .renamed([(0, "All".into())])
        .unwrap();
    ResultFolder::prepare(folder.path()).unwrap().write(&model, &input, &[], &()).unwrap();
    assert_eq!(read_model(folder.path()).unwrap(), model);
    let network = read_network(folder.path(), &model).unwrap().unwrap();
    assert_eq!(network.attributes(), input.network.attributes());
}

#[test]
fn seeds_are_rows_of_a_node_and_a_community() {
    let seeded = |table| {
        with_table(PEOPLE, table, |file| ReadOptions {
            seeds: Some(file),
            ..ReadOptions::default()
        })
    };
    let expected = threestar::Seeds::new([(0, "1"), (3, "2")]);
    let tables = [
        "node,community\nann,1\ndi,2\n",
        "ann 1\ndi 2\nzed 2\n",
        "class;pupil\n2;di\n1;ann\nNA;bo\n",
        "type\tnode\tcommunity\tweight\tmember\nnode\tann\t1.0\t0.9\t1\nnode\tann\t2.0\t0.1\t0\nnode\tdi\t2.0\t1\t1\n",
    ];
    for table in tables {
        assert_eq!(seeded(table).unwrap().network.seeds(), Some(&expected), "{table}");
    }
    let refusal = seeded("node,community\nann,red\nDi,blue\n").unwrap_err().to_string();
    assert!(refusal.ends_with(r#"no seed of "blue" is a node: they are like "Di""#), "{refusal}");
}

#[test]
fn names_need_two_columns_and_may_have_numbers_with_a_point() {
    let names = |text: &str| {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, text).unwrap();
        threestar_io::read_names(file.path(), &ReadOptions::default(), &())
    };
    assert_eq!(names("label,community\nBakers,3.0\n").unwrap(), [(3, "Bakers".to_owned())]);
    assert!(names("community\n0\n1\n2\n").unwrap_err().to_string().contains("one of labels"));
}

#[test]
fn ages_are_not_taken_for_the_ids_of_numbered_nodes() {
    let table = "who,age\nann,1\nbo,2\ncy,2\ndi,1\n";
    let refusal = described("1,2\n2,3\n3,4\n", table, None).unwrap_err().to_string();
    assert!(
        refusal.contains("none of the attributes' ids") && refusal.contains("ann"),
        "{refusal}"
    );
}
