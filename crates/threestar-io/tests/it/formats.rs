//! The corners of each format's specification.

use std::path::Path;

use threestar::Kind;
use threestar_io::{EdgeList, Format, ReadOptions, Result, WeightColumn, parse_edges, read_edges};

use crate::{parse, plain_ring, read, refusal, ring, ring_as, shown};

fn named(name: &str, text: &str) -> Result<EdgeList> {
    parse_edges(Path::new(name), text.as_bytes(), &ReadOptions::default(), &())
}

fn as_kind(text: &str, kind: Kind) -> String {
    shown(&parse(text, &ReadOptions { kind: Some(kind), ..ReadOptions::default() }).unwrap())
}

fn labels(input: &EdgeList) -> Vec<&str> {
    input.network.labels().iter().flat_map(|labels| labels.iter()).collect()
}

#[track_caller]
fn assert_reads(cases: &[(&str, &str)]) {
    cases.iter().for_each(|(text, network)| assert_eq!(shown(&read(text)), *network, "{text}"));
}

#[track_caller]
fn assert_refuses(cases: &[(&str, &str)]) {
    cases.iter().for_each(|(text, cause)| {
        assert!(refusal(*text).contains(cause), "{text} gave {}", refusal(*text))
    });
}

#[test]
fn tables_with_conventions() {
    assert_reads(&[
        (
            "# Directed graph: x\n# Nodes: 2 Edges: 1\n# FromNodeId\tToNodeId\n2\t1\n",
            "Directed 2-1",
        ),
        ("# Undirected graph: x\n2\t1\n", "Graph 1-2"),
        ("% sym unweighted\n% 1 3 3\n2 1\n", "Graph 1-2 3"),
        ("% asym positive\n2 1 1 900\n2 1\t1 901\n", "Directed 2-1=2"),
        ("% bip posweighted\n% 1 1 2\n1 1 0.5\n", "Bipartite 1-1=0.5 2"),
        ("1::1::4.5::978300760\n", "Bipartite 1-1=4.5"),
        ("1::7::\"best\" :D, ever::978300760\n", "Folksonomy 1-\"best\" :D, ever-7"),
        ("fe80::1 fe80::2\nfe80::2 fe80::3\n", "Graph fe80::1-fe80::2 fe80::2-fe80::3"),
        ("a b {}\nb c {'colour': 'red, dark', 'weight': np.float64(2.5)}\n", "Graph a-b b-c=2.5"),
    ]);
    assert!(
        read("# Nodes: 9 Edges: 8\n1 2\n").reading.notes[0]
            .to_string()
            .contains("declares 8 edges")
    );
    assert_refuses(&[(
        "% sym signed\n1 2 -1\n",
        "line 2: the weight -1 is negative; negative=drop",
    )]);
    assert_eq!(shown(&named("x.tns", "# note\n1 2 3 0.5\n").unwrap()), "Folksonomy 1-2-3=0.5");
    assert!(named("x.tns", "1 2 3 4 1.0\n").unwrap_err().to_string().contains("4 modes"));
}

#[test]
fn matrix_market() {
    let symmetric =
        "%%MatrixMarket matrix coordinate real symmetric\n%note\n\n3 3 2\n1 1 9\n02 1 2.5e0\n";
    assert_reads(&[
        (symmetric, "Graph 1-2=2.5 3"),
        ("%%matrixmarket MATRIX coordinate pattern general\n2 2 1\n2 1\n", "Directed 2-1"),
        ("%%MatrixMarket matrix coordinate integer general\n1 2 1\n1 1 4\n", "Bipartite 1-1=4 2"),
        ("%%MatrixMarket matrix array real general\n2 2\n0\n3\n0\n0\n", "Directed 2-1=3"),
        (
            "%%MatrixMarket matrix array real symmetric\n3 3\n0\n0\n2\n0\n5\n0\n",
            "Graph 1-3=2 2-3=5",
        ),
    ]);
    assert_eq!(as_kind(symmetric, Kind::Directed), "Directed 1-2=2.5 2-1=2.5 3");
    assert_refuses(&[
        (
            "%%MatrixMarket matrix coordinate pattern general\n2 2 2\n2 1\n",
            "declares 2 entries, but has 1",
        ),
        (
            "%%MatrixMarket matrix coordinate pattern general\n2 2 1\n0 1\n",
            "line 3: the node \"0\"",
        ),
        ("%%MatrixMarket matrix coordinate complex general\n2 2 1\n1 2 1 1\n", "complex"),
    ]);
}

#[test]
fn a_bag_of_words_takes_its_vocabulary() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("docword.news.txt");
    std::fs::write(&path, "2\n2\n1\n1 2 3\n").unwrap();
    std::fs::write(folder.path().join("vocab.news.txt"), "rain\nsun\n").unwrap();
    let input = read_edges(&path, &ReadOptions::default(), &()).unwrap();
    assert_eq!(
        (shown(&input).as_str(), labels(&input)),
        ("Bipartite 1-2=3 2 1", vec!["rain", "sun"])
    );
}

#[test]
fn metis() {
    let cases = [
        ("% note\n4 1\n\n3\n2\n", "Graph 1 2-3 4"),
        ("2 1 001\n2 7\n1 7\n", "Graph 1-2=7"),
        ("2 1 111 2\n9 8 8 2 7\n% note\n9 8 8 1 7\n\n", "Graph 1-2=7"),
    ];
    cases
        .iter()
        .for_each(|(text, network)| assert_eq!(shown(&named("x.graph", text).unwrap()), *network));
    for text in ["3 2\n2\n1 3\n", "3 1\n2\n3\n\n", "1 2\n2 3\n3 1\n"] {
        assert!(named("x.graph", text).unwrap_err().to_string().contains("format=table"), "{text}");
    }
    let forced = ReadOptions { format: Some(Format::Metis), ..ReadOptions::default() };
    assert_eq!(shown(&parse("2 1\n2\n1\n", &forced).unwrap()), "Graph 1-2");
}

#[test]
fn pajek() {
    let twins = read(
        "*Network x\n*Vertices 3\n1 \"A \"B\"\" 0.1 0.2\n3 \"A \"B\"\"\n*Arcs\n*Edges\n1 2 2 c Blue\n2 3 c Red\n*Partition p\n*Vertices 3\n1\n1\n2\n",
    );
    assert_eq!(
        (shown(&twins).as_str(), labels(&twins)),
        ("Graph 1-2=2 2-3", vec!["A \"B\"", "", "A \"B\""])
    );
    assert_reads(&[
        ("*vertices 4\n*arcslist\n1 2 3\n*edges :2 \"likes\"\n2 3\n", "Directed 1-2 1-3 2-3 3-2 4"),
        ("*Vertices 2\n*Matrix\n0 0\n3 0\n", "Directed 2-1=3"),
        ("*Vertices 4 1\n*Edges\n3 1\n", "Bipartite 1-3 2 4"),
        ("*Vertices 3 1\n*Matrix\n0 2\n", "Bipartite 1-3=2 2"),
    ]);
    assert_refuses(&[
        ("*Vertices 2\n*Edges\n1 3\n", "line 3: the node \"3\""),
        ("*Vertices 3 1\n*Edges\n2 3\n", "line 3: \"2\" and \"3\" are on one side"),
        ("*Vertices 2\n*Matrix\n0 1\n", "has 2 values"),
    ]);
}

#[test]
fn gml() {
    let text = "Creator \"me [too]\"\n# note\ngraph[edge[source 2 target 1 value 3 graphics[weight 9]]\nnode[id 1 label \"R&eacute;mi\n&#38; co\"]node[id 2 label \"A&B\"]node[id 3]directed 1]";
    let input = read(text);
    assert_eq!(
        (shown(&input).as_str(), labels(&input)),
        ("Directed 2-1=3 3", vec!["Rémi\n& co", "A&B", ""])
    );
    assert_reads(&[(
        "graph [ edge [ source 1 target 2 value 9 ] edge [ source 2 target 3 value 9 weight 2 ] ]",
        "Graph 1-2 2-3=2",
    )]);
    assert_refuses(&[
        (&text[..text.len() - 1], "cut short"),
        (
            "graph [\nnode [ id 1 ]\nnode [ id 1 ] ]",
            "line 3: the id \"1\" is also that of the node on line 2",
        ),
    ]);
}

const GRAPHML: &str = r#"<?xml version="1.0" encoding="ISO-8859-1"?><!-- <gexf> -->
<g:graphml xmlns:g="http://graphml.graphdrawing.org/xmlns">
<g:key id="w" for="edge" attr.name="weight"><g:default>2</g:default></g:key>
<g:key id="n" for="node" attr.name="name"/><g:key id="c" for="edge" attr.name="calls"/>
<g:graph edgedefault="undirected">
<g:edge source="a&amp;" target="b"><g:data key="w"> 0.5 </g:data><g:data key="c">7</g:data></g:edge>
<g:node id="a&amp;"><g:data key="n">é &lt;<![CDATA[&]]>&#x41;</g:data></g:node>
<g:node id="b"><g:data key="y"><node id="no"/><y:NodeLabel>Bee<y:Model/></y:NodeLabel></g:data>
<g:graph edgedefault="undirected"><g:node id="c"/><g:node id="d"/><g:edge source="c" target="b"/></g:graph></g:node>
</g:graph></g:graphml>"#;

#[test]
fn graphml() {
    let latin1 = |text: &str| Vec::from_iter(text.chars().map(|character| character as u8));
    let input = parse(latin1(GRAPHML), &ReadOptions::default()).unwrap();
    assert_eq!(
        (shown(&input).as_str(), labels(&input)),
        ("Graph a&-b=0.5 b-c=2 d", vec!["é <&A", "Bee", "", ""])
    );
    assert_eq!(input.reading.ignored_columns, ["calls"]);
    let by = |name: &str| {
        parse(
            latin1(GRAPHML),
            &ReadOptions { weight: WeightColumn::In(name.into()), ..ReadOptions::default() },
        )
    };
    assert_eq!(shown(&by("calls").unwrap()), "Graph a&-b=7 b-c d");
    assert!(by("visits").unwrap_err().to_string().contains("they have \"weight\", \"calls\""));
    assert_reads(&[(
        &GRAPHML.replace("source=\"c\"", "directed=\"true\" source=\"c\""),
        "Directed a&-b=0.5 b-a&=0.5 c-b=2 d",
    )]);
    assert!(
        (100..GRAPHML.len() - 1).all(|length| parse(
            &latin1(GRAPHML)[..length],
            &ReadOptions::default()
        )
        .is_err())
    );

    let sides = r#"<graphml><key id="s" attr.name="bipartite"/><graph><node id="x"><data key="s">1</data></node><node id="y"><data key="s">0</data></node><edge source="x" target="y"/></graph></graphml>"#;
    assert_eq!(as_kind(sides, Kind::Bipartite), "Bipartite y-x");
    assert_refuses(&[
        (
            "<!DOCTYPE graphml [<!ENTITY e SYSTEM \"in.txt\">]><graphml><graph><desc>&e;</desc></graph></graphml>",
            "entity",
        ),
        ("<graphml><graph/>\n<graph/></graphml>", "line 2: a second graph"),
        ("<graphml><graph><hyperedge/></graph></graphml>", "hyperedges"),
        ("<!DOCTYPE html><html></html>", "neither GraphML nor GEXF"),
    ]);
}

#[test]
fn gexf() {
    let text = r#"<gexf><graph defaultedgetype="directed"><attributes class="edge"><attribute id="0" title="calls"><default>4</default></attribute></attributes>
        <nodes><node id="a" label="Same"><nodes><node id="b" label="Same"/></nodes></node><node id="c"/></nodes>
        <edges><edge source="a" target="b" weight="2.0"><attvalues><attvalue for="0" value="3"/></attvalues></edge><edge source="b" target="c" type="mutual"/></edges></graph></gexf>"#;
    let input = read(text);
    assert_eq!(
        (shown(&input).as_str(), labels(&input)),
        ("Directed a-b=2 b-c c-b", vec!["Same", "Same", ""])
    );
    let calls = ReadOptions {
        weight: WeightColumn::In("calls".into()),
        kind: Some(Kind::Graph),
        ..ReadOptions::default()
    };
    assert_eq!(shown(&parse(text, &calls).unwrap()), "Graph a-b=3 b-c=4");
    let misfit = parse(text, &ReadOptions { header: Some(true), ..ReadOptions::default() });
    assert!(misfit.unwrap_err().to_string().contains("header does not apply to a GEXF file"));
}

/// A line for each node of the ring, as `row` writes it from the node and its neighbours.
fn lists(row: impl Fn(usize, Vec<String>) -> String) -> String {
    let neighbours = |node: usize| {
        ring()
            .into_iter()
            .filter(|&(a, b)| a == node || b == node)
            .map(|(a, b)| (a + b - node).to_string())
            .collect()
    };
    (0..32).map(|node| row(node, neighbours(node)) + "\n").collect()
}

#[test]
fn lists_of_neighbours() {
    let later = |node: usize, all: Vec<String>| {
        Vec::from_iter(all.into_iter().filter(|other| other.parse::<usize>().unwrap() > node))
    };
    let forms = [
        ("in.txt", lists(|node, all| format!("{node} {}", all.join(" ")))),
        ("in.txt", lists(|node, all| format!("{node}: {}", all.join(", ")))),
        ("in.txt", lists(|node, all| format!("{node}\t{}", all.join(",")))),
        (
            "in.txt",
            format!(
                "node,neighbours\n{}",
                lists(|node, all| format!("{node},\"[{}]\"", all.join(", ")))
            ),
        ),
        (
            "in.txt",
            format!(
                "id,friend1,friend2,friend3\n{}",
                lists(|node, all| format!("{node},{},NA", all.join(",")))
            ),
        ),
        (
            "in.txt",
            format!(
                "#make.py\n# GMT Mon\n# \n{}",
                lists(|node, all| format!("{node} {}", later(node, all).join(" ")))
            ),
        ),
        ("in.txt", lists(|node, all| format!("# {node}\n{}", later(node, all).join(" 1\n")))),
        ("in.sif", lists(|node, all| format!("{node}\tbinds to\t{}", all.join("\t")))),
        ("in.sif", ring_as(|_, a, b| format!("{a} pp {b}"))),
    ];
    for (name, text) in forms {
        assert_eq!(shown(&named(name, &text).unwrap()), plain_ring(), "{text}");
    }
    assert_eq!(shown(&named("in.sif", "a pp b c\nd\n").unwrap()), "Graph a-b a-c d");
}

#[test]
fn node_link_json() {
    assert_reads(&[
        (
            r#"{"directed": true, "links": [{"source": 2, "target": 1, "weight": 0.5}], "nodes": [{"id": 1}, {"id": 2}, {"id": "x"}]}"#,
            "Directed 2-1=0.5 x",
        ),
        (
            r#"{"nodes": [{"name": "a"}, {"name": "b"}], "links": [{"source": 0, "target": 1, "value": 3}]}"#,
            "Graph a-b=3",
        ),
        (
            r#"{"elements": {"nodes": [{"data": {"id": "a"}}], "edges": [{"data": {"source": "a", "target": "b", "similarity": 2}}]}}"#,
            "Graph a-b=2",
        ),
    ]);
    assert_refuses(&[
        (
            "{\"edges\": [\n{\"source\": 1, \"target\": 2},\n{\"source\": 1}]}",
            "line 3: an edge lacks",
        ),
        (r#"{"edges": [{"source": 1"#, "cut short"),
        (r#"{"a": ["b"]}"#, "not the node-link form"),
    ]);
}

#[test]
fn edges_add_up_over_time_and_in_either_direction() {
    assert_reads(&[
        ("from,to\na,b\nb,a\na,b\nb,c\n", "Graph a-b=3 b-c"),
        ("from,to,weight\na,b,2\nb,a,2\nc,b,1\nb,c,1\n", "Graph a-b=2 b-c"),
        (
            "graph [ edge [ source 1 target 2 ] edge [ source 2 target 1 ] edge [ source 2 target 3 ] ]",
            "Graph 1-2=2 2-3",
        ),
        ("% sym positive\n1 2\n2 1 2\n2 3 1 900\n", "Graph 1-2=3 2-3"),
        (
            "% sym dynamic\n1 2 +1 5\n2 3 +1 6\n2 1 -1 7\n3 4 1 8\n3 4 -1 9\n3 4 1 10\n",
            "Graph 1 2-3 3-4",
        ),
        (
            r#"<gexf><graph><edge source="a" target="b" weight="9"><attvalue for="weight" value="2" start="1"/><attvalue for="weight" value="3" start="2"/></edge></graph></gexf>"#,
            "Graph a-b=5",
        ),
    ]);
}

#[test]
fn a_format_that_is_not_read_is_refused_by_name() {
    assert_refuses(&[
        ("/* Made by igraph */\ngraph {\n0 -- 1;\n}\n", "DOT"),
        ("digraph G\n{\na -> b\n}\n", "DOT"),
        ("nodedef>name VARCHAR\na\nedgedef>node1 VARCHAR,node2 VARCHAR\n", "GDF"),
        ("dl n=2\nformat=edgelist1\n", "UCINET"),
        ("c note\np edge 2 1\ne 1 2\n", "DIMACS"),
        ("(0, 1)\n(1, 2)\n", "tuples"),
        ("[('a', 'b'), ('b', 'c')]", "tuples"),
        ("source,target\n(:P {id: 1}),(:P {id: 2})\n", "Neo4j"),
        ("ARROW1\0\0", "Feather"),
    ]);
}
