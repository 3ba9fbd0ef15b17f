//! The real binary, as a user runs it.

use std::fs;
use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Command, Output, Stdio};

use serde_json::Value;
use tempfile::TempDir;

const BINARY: &str = env!("CARGO_BIN_EXE_threestar");

/// An empty folder to work in.
struct Desk(TempDir);

impl Desk {
    fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(BINARY);
        command.current_dir(&self.0).args(arguments.split_whitespace());
        command
    }

    /// The exit status, standard output and standard error.
    fn run(&self, arguments: &str) -> (i32, String, String) {
        let Output { status, stdout, stderr } = self.command(arguments).output().unwrap();
        (
            status.code().unwrap(),
            String::from_utf8(stdout).unwrap(),
            String::from_utf8(stderr).unwrap(),
        )
    }

    #[track_caller]
    fn json(&self, arguments: &str) -> Value {
        let (status, output, notes) = self.run(&format!("{arguments} --json"));
        assert_eq!(status, 0, "{arguments}: {notes}");
        serde_json::from_str(&output).unwrap()
    }

    fn read(&self, file: &str) -> String {
        fs::read_to_string(self.0.path().join(file)).unwrap()
    }

    fn write(&self, file: &str, text: &str) {
        fs::write(self.0.path().join(file), text).unwrap();
    }

    fn list(&self, folder: &str) -> Vec<String> {
        let entries = fs::read_dir(self.0.path().join(folder)).unwrap();
        let mut names: Vec<_> =
            entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }
}

#[test]
fn the_demo_finds_the_novels_circles() {
    let desk = Desk::new();
    let (status, output, notes) = desk.run("demo");
    assert!(
        status == 0
            && output.starts_with("Found 6 communities among 77 nodes")
            && notes.contains("Knuth")
    );
    assert!(desk.list(".").is_empty());

    desk.json("demo -o out");
    let files = [
        "communities.tsv",
        "connectivity.tsv",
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
    desk.write("flipped.txt", &flipped.take(input.lines().count() - 1).collect::<String>());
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
fn bad_input_has_status_2_and_leaves_the_earlier_result() {
    let desk = Desk::new();
    desk.json("demo -o out");
    let before = (desk.list("out"), desk.read("out/memberships.tsv"));
    desk.write("good.csv", "1,2\n2,3\n3,1\n3,4\n");
    desk.write("negative.csv", "1,2,1\n2,3,-1\n");
    desk.write("empty.csv", "");
    let cases = [
        ("negative.csv -k 1", "negative.csv, line 2: the weight -1 is negative"),
        ("empty.csv -k 1", "empty.csv: the file is empty"),
        ("missing.csv -k 1", "missing.csv: "),
        ("good.csv -k 3", "good.csv: the data cannot hold 3 communities"),
        ("good.csv -k 0", "k must be"),
        ("good.csv", "-k"),
        ("good.csv -k 1 --xi 0.1", "xi applies only to the power solver"),
        ("good.csv -k 1 --tau1 1", "tau1 and tau2 apply only"),
        ("good.csv -k 1 --min-tag 2", "only to a folksonomy"),
        ("good.csv -k 1 --alpha0 -1", "alpha0 must be"),
        ("good.csv -k 1 --threads 0", "threads must be"),
    ];
    for (arguments, message) in cases {
        let (status, output, notes) = desk.run(&format!("fit {arguments} -o out"));
        assert!(
            status == 2 && output.is_empty() && notes.contains(message),
            "{arguments}: {status}, {notes}"
        );
        assert_eq!((desk.list("out"), desk.read("out/memberships.tsv")), before);
    }
}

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
fn a_closed_pipe_is_no_failure() {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let outcome = Desk::new().command("demo").stdout(writer).output().unwrap();
    assert!(outcome.status.success() && !String::from_utf8_lossy(&outcome.stderr).contains("pipe"));
}

#[cfg(unix)]
#[test]
fn ctrl_c_has_status_130_and_leaves_the_earlier_result() {
    let desk = Desk::new();
    desk.json("generate mmsb -o made");
    desk.json("demo -o out");
    let before = (desk.list("out"), desk.read("out/memberships.tsv"));
    let endless = "fit made/input.tsv -k 5 --solver stgd --iterations 1000000000 -o out";
    let mut child = desk.command(endless).stderr(Stdio::piped()).spawn().unwrap();
    let mut notes = BufReader::new(child.stderr.take().unwrap()).lines().map(Result::unwrap);
    assert!(notes.next().unwrap().starts_with("Read "));
    assert!(
        Command::new("sh")
            .args(["-c", &format!("kill -INT {}", child.id())])
            .status()
            .unwrap()
            .success()
    );
    assert_eq!(
        (notes.next().unwrap().as_str(), child.wait().unwrap().code()),
        ("threestar: interrupted", Some(130))
    );
    assert_eq!((desk.list("out"), desk.read("out/memberships.tsv")), before);
}

/// Runs each `threestar` line of the manual's `sh` blocks, page by page.
#[test]
fn the_manuals_commands_run() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    let pages = fs::read_dir(root.join("docs")).unwrap().map(|entry| entry.unwrap().path());
    let mut ran = 0;
    for page in pages
        .filter(|page| page.extension().is_some_and(|ending| ending == "md"))
        .chain([root.join("README.md")])
    {
        let (desk, text) = (Desk::new(), fs::read_to_string(&page).unwrap());
        let blocks = text
            .split("```sh\n")
            .skip(1)
            .flat_map(|block| block.lines().take_while(|&line| line != "```"));
        for arguments in blocks.filter_map(|line| line.strip_prefix("threestar ")) {
            let (status, _, notes) = desk.run(arguments.split(" #").next().unwrap());
            assert_eq!(status, 0, "{}: threestar {arguments}: {notes}", page.display());
            ran += 1;
        }
    }
    assert!(ran >= 8);
}
