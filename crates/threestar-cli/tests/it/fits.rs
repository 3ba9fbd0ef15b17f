use std::fs;

use serde_json::Value;

use crate::Desk;

#[test]
fn the_demo_finds_the_novels_circles() {
    let desk = Desk::new();
    let (status, output, notes) = desk.run("demo");
    assert!(
        status == 0
            && output.starts_with("Found 7 communities among 77 nodes")
            && notes.contains("Knuth")
    );
    assert!(desk.list(".").is_empty());

    desk.json("demo -o out");
    let files = [
        "communities.tsv",
        "connectivity.tsv",
        "hierarchy.tsv",
        "memberships.tsv",
        "model.safetensors",
        "network",
        "nodes.tsv",
        "summary.json",
    ];
    assert_eq!(desk.list("out"), files);
    let nodes = desk.read("out/nodes.tsv");
    let circle = |name: &str| {
        nodes.lines().find(|row| row.split('\t').nth(1) == Some(name)).unwrap().split('\t').nth(4)
    };
    assert!(
        circle("Enjolras") == circle("Courfeyrac")
            && circle("Myriel") == circle("Napoleon")
            && circle("Myriel") != circle("Enjolras")
    );
}

#[test]
fn levels_are_offered_and_reached_by_cut_and_split() {
    let desk = Desk::new();
    desk.json(
        "generate lfr -n 1000 --min-size 10 --max-size 50 --mixing 0.2 --memberships 6 -o lfr",
    );
    let (_, output, _) = desk.run("fit lfr/input.tsv -o out");
    let summary: Value = serde_json::from_str(&desk.read("out/summary.json")).unwrap();
    assert!(
        summary["start"] == "moves"
            && desk.json("evaluate out lfr/truth.tsv")["onmi"].as_f64() > Some(0.7)
    );
    let coarsest = &summary["levels"]["offered"][0];
    assert!(output.contains(&format!("with their stability: {} (", coarsest["k"])), "{output}");

    let k = desk.json(&format!("cut out -k {} -o coarse", coarsest["k"]))["k"].as_u64().unwrap();
    assert!(coarsest["k"] == k && desk.read("coarse/communities.tsv").contains("\tstability"));
    assert_eq!(desk.json("split coarse --community 0 -k 2 -o coarse")["k"], k + 1);
    assert_eq!(desk.json("fit lfr/input.tsv --start tensor -o out")["start"], "tensor");
    for (wrong, message) in [
        ("split coarse --community 9999", "from 0 to"),
        ("fit lfr/input.tsv --start moves --solver power", "tensor"),
    ] {
        let (status, _, notes) = desk.run(&format!("{wrong} -o other"));
        assert!(status == 2 && notes.contains(message), "{notes}");
    }
}

#[test]
fn a_split_that_chance_could_have_made_says_so() {
    let desk = Desk::new();
    desk.write("triangles.csv", "1,2\n2,3\n1,3\n3,4\n4,5\n5,6\n4,6\n");
    let output = desk.run("fit triangles.csv").1;
    assert!(
        output.starts_with("Found 2 communities") && output.contains("chance could have made it"),
        "{output}"
    );
}

#[test]
fn each_kind_goes_from_generate_through_fit_to_evaluate() {
    for kind in ["graph", "directed", "bipartite"] {
        let desk = Desk::new();
        let made = desk.json(&format!(
            "generate mmsb -n 1200 -k 4 --degree 60 --weighted --kind {kind} -o made"
        ));
        let summary = desk.json(&format!("fit made/input.tsv -k 4 --kind {kind}"));
        assert!(["kind", "k", "edges"].iter().all(|&key| summary[key] == made[key]));
        assert_eq!(
            summary,
            serde_json::from_str::<Value>(&desk.read("input-communities/summary.json")).unwrap()
        );
        assert_eq!(
            [&summary["method"], &summary["solver"], &summary["device"]],
            ["default", "joint", "cpu"]
        );

        let scores = desk.json("evaluate input-communities made/truth.tsv --pairs --fdr");
        assert!(
            scores["error"].as_f64().unwrap() < 0.08 && scores["onmi"].as_f64().unwrap() > 0.7,
            "{scores}"
        );
        assert!(
            scores["recovery_ratio"] == 1.0
                && scores["true_nodes"] == made["nodes"]
                && scores["pairs"][3].is_object()
        );
    }
}

#[test]
fn a_folksonomy_goes_from_generate_through_fit_to_evaluate() {
    let desk = Desk::new();
    desk.json("generate mmsf -k 4 --users 120 --tags 100 --resources 400 -p 0.5 -q 0.03 -o made");
    fs::write(desk.0.path().join("names.csv"), b"0,caf\xe9\n").unwrap();
    for (options, solver) in [
        ("--connectivity 0.5,0.03 --encoding names.csv=latin1", "joint"),
        ("--method paper --encoding tag=latin1", "power"),
    ] {
        let summary =
            desk.json(&format!("fit made/input.tsv -k 4 --labels tag=names.csv {options} -o out"));
        assert!(
            summary["kind"] == "folksonomy"
                && summary["solver"] == solver
                && summary["tensor_of"] == "pure resources"
        );
        assert!(desk.read("out/nodes.tsv").contains("café"));
        for node_type in ["user", "tag", "resource"] {
            let scores = desk.json(&format!("evaluate out made/truth.tsv --type {node_type}"));
            assert!(scores["error"].as_f64().unwrap() < 0.08, "{options}, {node_type}: {scores}");
        }
    }
    let (status, output, notes) =
        desk.run("fit made/input.tsv -k 4 --method paper --tau1 1e9 --min-resource 255 -o out");
    assert!(
        status == 0
            && output.contains("4 communities have no pure resource")
            && notes.contains("rare resources removed"),
        "{output}{notes}"
    );
}

#[test]
fn the_bytes_depend_on_neither_threads_nor_row_order() {
    let desk = Desk::new();
    desk.json("generate mmsb -n 4000 -k 6 --tail 2.5 -o made");
    let input = desk.read("made/input.tsv");
    let flipped = input
        .lines()
        .rev()
        .filter_map(|row| row.split_once('\t'))
        .map(|(source, target)| format!("{target} {source}\n"));
    let rows: String = flipped.take(input.lines().count() - 1).collect();
    // A model remembers its columns' names.
    desk.write("flipped.txt", &format!("source target\n{rows}"));
    desk.json("fit made/input.tsv -k 6 --threads 1 -o one");
    desk.json("fit flipped.txt -k 6 --threads 3 -o three");
    for file in
        ["memberships.tsv", "nodes.tsv", "communities.tsv", "connectivity.tsv", "model.safetensors"]
    {
        let [one, three] =
            ["one", "three"].map(|folder| fs::read(desk.0.path().join(folder).join(file)).unwrap());
        assert!(one == three, "{file}");
    }
}

#[test]
fn without_k_the_evidence_is_kept_and_a_random_graph_is_called_one() {
    let desk = Desk::new();
    desk.json("generate mmsb -n 2000 -k 7 -o made");
    let summary = desk.json("fit made/input.tsv -o out");
    let evidence = &summary["k_evidence"];
    let [seventh, eighth, threshold] =
        [&evidence["eigenvalues"][6], &evidence["eigenvalues"][7], &evidence["threshold"]]
            .map(|value| value.as_f64().unwrap());
    assert!(
        summary["k"] == 7
            && summary["k_requested"].is_null()
            && seventh > threshold
            && threshold > eighth
    );

    desk.json("generate mmsb -n 2000 -k 1 -o random");
    assert!(desk.run("fit random/input.tsv -o out").1.contains("no community structure"));
}

#[test]
fn a_result_is_cut_with_or_without_its_network() {
    let desk = Desk::new();
    let fitted = desk.json("demo -o out");
    let cut = desk.json("cut out -k 3 -o three");
    assert!(
        cut["k"] == 3 && ["edges", "input", "levels"].iter().all(|&key| cut[key] == fitted[key])
    );
    assert_eq!(desk.read("three/hierarchy.tsv").lines().count(), 1 + 5);

    fs::remove_dir_all(desk.0.path().join("out/network")).unwrap();
    assert_eq!(desk.json("cut out --threshold 1 -o three")["overlapping_nodes"], 0);
    assert!(!desk.list("three").contains(&"network".to_owned()));
    let (status, _, notes) = desk.run("cut out -k 50 -o three");
    assert!(status == 2 && notes.contains("can be cut into 1 to"), "{notes}");
}
