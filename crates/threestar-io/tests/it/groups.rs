//! Hypergraphs, in each form.

use threestar::Kind;
use threestar_io::{Format, ReadOptions};

use crate::{parse, read, shown};

fn hypergraph() -> ReadOptions {
    ReadOptions { kind: Some(Kind::Hypergraph), ..ReadOptions::default() }
}

#[test]
fn every_form_gives_the_same_groups() {
    let texts = [
        "ann bo cy\nbo di\ndi\n",
        "# meetings\nann,bo,cy,ann\r\nbo,di\r\ndi\r\n",
        "ann\tbo\tcy\nbo\tdi\t\ndi\t\t\n",
        "1: ann bo cy\n2: bo di\n3: di\n",
        "item1,item2,item3\nann,bo,cy\nbo,di,\ndi,,\n",
        "basket,item1,item2,item3\n1,ann,bo,cy\n2,bo,di,\n3,di,,\n",
        "group,node\n1,ann\n1,bo\n1,cy\n2,bo\n2,di\n3,di\n",
        "node\tgroup\nann\t1\nbo\t1\ncy\t1\nbo\t2\ndi\t2\ndi\t3\n",
        "1 ann\n1 bo\n1 cy\n2 bo\n2 di\n3 di\n",
        "paper,title,authors\n1,\"Stars, and more\",ann; bo; cy\n2,\"On, and on\",bo; di\n3,Alone,di\n",
        "year,members\n2020,\"['ann', 'bo', 'cy']\"\n2020,\"['bo', 'di']\"\n2021,['di']\n",
        "Our papers,\n,\npaper,authors\n1,ann; bo; cy\n2,bo; di\n3,di\n",
        "Baskets,,\nitem1,item2,item3\nann,bo,cy\nbo,di,\ndi,,\n",
        "Meetings,\ngroup,node\n1,ann\n1,bo\n1,cy\n2,bo\n2,di\n3,di\n",
        "1\tann|bo|cy\n2\tbo|di\n3\tdi\n",
        r#"{"network-type": "undirected", "incidences": [{"edge": 1, "node": "ann"}, {"edge": 1, "node": "bo"},
          {"edge": 1, "node": "cy"}, {"edge": 2, "node": "bo"}, {"edge": 2, "node": "di"}, {"edge": "3", "node": "di"}]}"#,
    ];
    for text in texts {
        let input = parse(text, &hypergraph()).unwrap_or_else(|error| panic!("{text}: {error}"));
        assert_eq!(shown(&input), "Hypergraph 1-ann 1-bo 1-cy 2-bo 2-di 3-di", "{text}");
    }
}

#[test]
fn a_name_with_a_space_or_a_comma_is_one_member() {
    let members = |text| {
        Vec::from_iter(
            parse(text, &hypergraph()).unwrap().network.ids()[1].iter().map(String::from),
        )
    };
    assert_eq!(
        members("whole milk,rye bread,jam\nwhole milk\njam,rye bread\n"),
        ["jam", "rye bread", "whole milk"]
    );
    let names = ["Lee, A.", "Wu, B."];
    assert_eq!(members("paper,author\n1,\"Lee, A.\"\n1,\"Wu, B.\"\n2,\"Wu, B.\"\n"), names);
    assert_eq!(members("paper,authors\n1,\"Lee, A.; Wu, B.\"\n2,\"Wu, B.\"\n"), names);
    assert_eq!(members("paper,authors\n1,\"['Lee, A.', 'Wu, B.']\"\n2,\"['Wu, B.']\"\n"), names);
}

#[test]
fn rows_of_three_are_asked_about() {
    let refusal = parse("1,2,3\n2,3,4\n", &hypergraph()).unwrap_err().to_string();
    assert!(refusal.contains("format=groups") && refusal.contains("columns=1,2"), "{refusal}");
    let groups = parse(
        "1,2,3\n2,3,4\n",
        &ReadOptions { format: Some(Format::Groups), ..ReadOptions::default() },
    );
    assert_eq!(shown(&groups.unwrap()), "Hypergraph 1-1 1-2 1-3 2-2 2-3 2-4");
}

#[test]
fn hif_has_weights_labels_attributes_and_lone_nodes() {
    let input = read(
        r#"{"nodes": [{"node": 7, "attrs": {"name": "Ann", "age": 30}}, {"node": 9}], "edges": [{"edge": "e", "weight": 2}],
            "incidences": [{"edge": "e", "node": 7, "weight": 1.5}, {"edge": "e", "node": 8}]}"#,
    );
    assert_eq!(
        (shown(&input).as_str(), input.reading.format),
        ("Hypergraph e-7=3 e-8=2 9", Format::Hif)
    );
    assert_eq!(input.network.labels()[1].get(0), "Ann");
    assert_eq!(input.network.attributes().unwrap().values, [30.0]);
    let refusal = crate::refusal("{\"incidences\": [\n{\"edge\": 1}]}");
    assert_eq!(refusal, "in.txt, line 2: an item has no \"node\"");
}
