//! Putting a result to work.

use std::fs;

use crate::Desk;

fn demo() -> Desk {
    let desk = Desk::new();
    desk.json("demo -o out");
    desk
}

#[test]
fn show_has_each_view() {
    let desk = demo();
    assert_eq!(desk.json("show out")["communities"].as_array().unwrap().len(), 7);
    let node = desk.json("show out --node Myriel");
    let community = desk.json(&format!("show out --community {}", node["shares"][0]["community"]));
    assert!(
        community["members"].to_string().contains("MlleBaptistine")
            && node["shares"][0]["through"].to_string().contains("MmeMagloire")
    );
    assert!(desk.run("show out --bridges").1.contains("Marius"));
    for (wrong, message) in
        [("--node Nobody", "no node with the id or label"), ("--community 7", "from 0 to 6")]
    {
        let (status, _, notes) = desk.run(&format!("show out {wrong}"));
        assert!(status == 2 && notes.contains(message), "{notes}");
    }
}

#[test]
fn a_batch_keeps_its_rows_and_counts_the_unknown() {
    let desk = demo();
    desk.write(
        "pairs.csv",
        "note;Source;Target\nx;Bahorel;Enjolras\n;Nobody;Marius\nz;Napoleon;Dahlia\n",
    );
    let (status, output, notes) = desk.run("predict out pairs.csv");
    let rows: Vec<Vec<&str>> = output.lines().map(|row| row.split('\t').collect()).collect();
    assert!(status == 0 && notes.contains("1 row has an unknown id"), "{notes}");
    assert_eq!(
        [&rows[0], &rows[2]],
        [&["note", "Source", "Target", "score"], &["", "Nobody", "Marius", ""]]
    );
    assert!(rows[1][3].parse::<f64>().unwrap() > 20.0 * rows[3][3].parse::<f64>().unwrap());

    desk.write("plain.txt", "Bahorel Enjolras\n");
    assert_eq!(
        desk.run("predict out plain.txt").1,
        format!("source\ttarget\tscore\nBahorel\tEnjolras\t{}\n", rows[1][3])
    );

    desk.write("nodes.txt", "node\nCosette\nJean Valjean\n");
    let answer = desk.json("suggest out --queries nodes.txt --top 2");
    let ranks = answer["rows"]
        .as_array()
        .unwrap()
        .iter()
        .map(|row| (row["node"].as_str().unwrap(), row["rank"].as_u64()));
    assert_eq!(
        Vec::from_iter(ranks),
        [("Cosette", Some(1)), ("Cosette", Some(2)), ("Jean Valjean", None)]
    );
    assert_eq!(answer["unknown"], 1);
}

#[test]
fn each_command_works_on_each_kind() {
    for (kind, model) in [
        ("directed", "mmsb -n 600 --kind directed"),
        ("bipartite", "mmsb -n 600 --kind bipartite"),
        ("folksonomy", "mmsf --users 100 --tags 100 --resources 300"),
    ] {
        let desk = Desk::new();
        desk.json(&format!("generate {model} -k 3 -o made"));
        let fitted = desk.json(&format!("fit made/input.tsv --kind {kind} --holdout -o out"));
        assert!(fitted["held_out"]["auc"].as_f64().unwrap() > 0.6);
        let input = desk.read("made/input.tsv");
        let renamed = input.lines().skip(1).take(8).map(|row| format!("\nnew{row}"));
        desk.write(
            "new.tsv",
            &(input.lines().next().unwrap().to_owned() + &String::from_iter(renamed)),
        );

        assert_eq!(desk.json("predict out new.tsv")["unknown"], 8);
        let placed = desk.json("assign out new.tsv");
        let updated = desk.json("update out new.tsv -o out");
        assert!(
            placed["new_nodes"] == updated["updates"][0]["new_nodes"]
                && updated["updates"][0]["new_edges"] == 8
                && updated["k"] == 3
        );
        assert_eq!(desk.json("predict out new.tsv")["unknown"], 0);
        for question in ["--node 5", "--node 5 --similar"] {
            assert_eq!(desk.json(&format!("suggest out {question} --top 4"))["rows"][3]["rank"], 4);
        }
        assert_eq!(
            desk.run("suggest out --user 1 --resource 2").0,
            if kind == "folksonomy" { 0 } else { 2 }
        );
        assert!(desk.json("show out --node 5")["shares"][0]["links"].as_u64().unwrap() > 0);
    }
}

#[test]
fn a_command_that_needs_the_edges_says_so() {
    let desk = demo();
    desk.write("new.csv", "source,target,weight\nHugo,Marius,2\n");
    desk.write("bare.csv", "source,target\nHugo,Marius\n");
    assert!(desk.run("update out bare.csv -o out").2.contains("--weight none"));
    fs::remove_dir_all(desk.0.path().join("out/network")).unwrap();
    for needy in [
        "predict out new.csv",
        "suggest out --node Marius",
        "update out new.csv -o two",
        "export out -o out.gexf",
    ] {
        let (status, _, notes) = desk.run(needy);
        assert!(status == 2 && notes.contains("no network/"), "{needy}: {notes}");
    }
    for content in [
        "show out --node Marius",
        "assign out new.csv",
        "report out",
        "export out/model.safetensors -o out.cmty",
    ] {
        desk.json(content);
    }
    assert_eq!(desk.json("evaluate out.cmty out")["onmi"], 1.0);
    assert_eq!(desk.list("."), ["bare.csv", "new.csv", "out", "out-report.html", "out.cmty"]);
}
