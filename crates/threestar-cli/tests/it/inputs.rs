use std::fs::File;

use serde_json::json;

use crate::Desk;

#[test]
fn the_note_says_how_the_file_was_read_and_ids_cannot_drive_the_terminal() {
    let desk = Desk::new();
    desk.write("mail.csv", "from,to,when\na,b,9\nb,a,9\nb,\x1b[2J,9\nb,\x1b[2J,9\nc,c,9\n");
    let (status, output, notes) = desk.run("fit mail.csv -k 1 -o .");
    assert_eq!((status, notes.lines().count()), (0, 1));
    let facts =
        ["4 nodes, 2 edges", "not used: when", "1 self-loop", "1 repeated row", "--kind directed"];
    assert!(facts.iter().all(|fact| notes.contains(fact)), "{notes}");
    assert!(
        !output.contains('\x1b')
            && output.contains("1 node has no edge")
            && desk.read("nodes.tsv").contains("\x1b[2J")
    );
}

#[test]
fn inspect_reports_what_is_there() {
    let desk = Desk::new();
    desk.write("a.csv", "from,to,weight\nhub,a,1\na,hub,2\nhub,b,3\nhub,b,4\n");
    desk.write("b.csv", "x,y,100\nz,z,1\n");
    let found = desk.json("inspect a.csv b.csv --kind directed -k 2");
    let facts =
        ["nodes", "edges", "components", "largest_component", "isolated_nodes", "reciprocal_edges"];
    assert_eq!(facts.map(|key| found[key].as_u64().unwrap()), [6, 4, 2, 3, 1, 2]);
    assert_eq!(found["types"][0]["hubs"][0], json!({ "node": "hub", "label": "hub", "degree": 3 }));
    assert_eq!(
        ["least", "median", "mean", "most"].map(|key| found["weights"][key].as_f64().unwrap()),
        [1.0, 2.0, 27.5, 100.0]
    );
    assert!(
        found["cleaning"]["repeats"] == 1
            && found["cleaning"]["self_loops"] == 1
            && found["memory"]["needed"][0]["k"] == 2
    );
    let (status, output, _) = desk.run("inspect a.csv");
    assert!(
        status == 0 && output.starts_with("Read a.csv as") && output.contains("hub (2)"),
        "{output}"
    );
    assert_eq!(desk.list("."), ["a.csv", "b.csv"]);
}

#[test]
fn standard_input_is_read() {
    let desk = Desk::new();
    desk.write("in", "*Vertices 3\n*Edges\n1 2\n");
    let outcome = desk
        .command("fit - -k 1")
        .stdin(File::open(desk.0.path().join("in")).unwrap())
        .output()
        .unwrap();
    assert!(outcome.stderr.starts_with(b"Read standard input as an undirected graph (Pajek"));
    assert_eq!(desk.read("input-communities/nodes.tsv").lines().count(), 4);
}

/// Users and items in two blocks, under `header`, with each row as `row` writes it.
fn purchases(header: &str, row: impl Fn(String, String) -> String) -> String {
    let pairs = (0..2).flat_map(|block| (0..16).map(move |pair| (block, pair / 4, pair % 4)));
    let rows = pairs.map(|(block, user, item)| {
        row(format!("u{block}{user}"), format!("i{block}{item}")) + "\n"
    });
    format!("{header}\n{}", rows.collect::<String>())
}

#[test]
fn a_model_finds_its_columns_by_name() {
    let desk = Desk::new();
    desk.write(
        "all.csv",
        &purchases("shop,buyer,price,paid,thing", |user, item| format!("s,{user},9,2,{item}")),
    );
    desk.json("fit all.csv --kind bipartite --columns buyer,thing --weight paid -k 2 -o fit");
    for text in [
        "thing,weight,paid,buyer\ni00,7,3,new\n",
        "s,new,7,3,i00\n",
        "thing,client,paid\ni00,new,3\n",
    ] {
        desk.write("more.csv", text);
        let header = if text.starts_with("s,") { "--header no" } else { "" };
        let notes = desk.run(&format!("update fit more.csv -o more {header}")).2;
        assert!(
            notes.contains("weights in paid") || notes.contains("weights in column 4"),
            "{notes}"
        );
        assert!(desk.read("more/nodes.tsv").contains("left\tnew\t"), "{text}");
        let assigned = desk.json(&format!("assign fit/model.safetensors more.csv {header}"));
        assert_eq!([&assigned["rows"][0]["type"], &assigned["rows"][0]["node"]], ["left", "new"]);
    }
    desk.write("pairs.csv", "Thing,Buyer\ni00,u01\n");
    assert_eq!(desk.json("predict fit pairs.csv")["unknown"], 0);
    desk.write("who.csv", "Asked on Monday\nnote,buyer\nx,u01\n");
    assert_eq!(desk.json("suggest fit --queries who.csv")["unknown"], 0);

    desk.write("turned.csv", "i00,u01,2\ni01,u01,2\n");
    let (status, _, notes) = desk.run("update fit turned.csv -o more");
    assert!(status == 2 && notes.contains("--columns 2,1"), "{notes}");
    assert_eq!(desk.json("update fit turned.csv --columns 2,1 -o more")["nodes"], 16);
}

#[test]
fn new_edges_add_up_as_the_fitted_ones_did() {
    let desk = Desk::new();
    desk.write("mail.csv", "from,to\na,b\nb,a\nb,c\n");
    desk.write("more.csv", "from,to\nc,d\nd,c\n");
    desk.json("fit mail.csv -k 1 -o fit");
    desk.json("update fit more.csv -o fit");
    assert!(desk.read("fit/nodes.tsv").contains("node\td\t1\t2"));
}

#[test]
fn no_command_replaces_its_input_or_takes_a_url_for_a_folder() {
    let desk = Desk::new();
    let edges = "from,to\na,b\nb,c\n";
    desk.write("in.csv", edges);
    desk.json("fit in.csv -k 1 -o out");
    desk.write("out/nodes.tsv", edges);
    let refused = [
        "fit out/nodes.tsv -k 1 -o out",
        "fit in.csv --labels out/nodes.tsv -k 1 -o ./out/",
        "update out out/nodes.tsv -o out",
        "report out -o out/model.safetensors",
        "export out --format cmty -o out/summary.json",
        "fit in.csv -k 1 -o s3://bucket/result",
        "report out -o gs://bucket/page.html",
    ];
    for command in refused {
        assert_eq!(desk.run(command).0, 2, "{command}");
    }
    assert!(desk.read("out/nodes.tsv") == edges && desk.list(".") == ["in.csv", "out"]);
    desk.json("show out");
}

#[test]
fn a_models_whole_numbers_match_a_data_frames_reals() {
    let desk = Desk::new();
    desk.write("in.csv", "from,to\n1,2\n2,3\n");
    desk.write("more.csv", "from,to\n1.0,3.0\n");
    desk.json("fit in.csv -k 1 -o fit");
    assert_eq!(desk.json("predict fit more.csv")["unknown"], 0);
    assert_eq!(desk.json("update fit more.csv -o fit")["nodes"], 3);
}
