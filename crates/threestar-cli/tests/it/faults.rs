#[cfg(unix)]
use std::{
    io::{BufRead, BufReader},
    process::{Command, Stdio},
};

use crate::Desk;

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
        ("good.csv -k 1 --xi 0.1", "xi applies only to the power solver"),
        ("good.csv -k 1 --tau1 1", "--tau1 applies only"),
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

#[test]
fn a_closed_pipe_fails_quietly() {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let outcome = Desk::new().command("demo").stdout(writer).output().unwrap();
    assert!(
        outcome.status.code() == Some(1)
            && !String::from_utf8_lossy(&outcome.stderr).contains("pipe")
    );
}

/// The exit status and the notes of the command, after the shell has run `limits`.
#[cfg(unix)]
fn run_limited(desk: &Desk, limits: &str, arguments: &str) -> (Option<i32>, String) {
    let script = format!("{limits}; exec \"$0\" {arguments}");
    let outcome = Command::new("sh")
        .args(["-c", &script, crate::BINARY])
        .current_dir(&desk.0)
        .output()
        .unwrap();
    (outcome.status.code(), String::from_utf8(outcome.stderr).unwrap())
}

/// A limit on the size of files fails a write as a full disk does, or kills in mid-write if its signal is not ignored.
#[cfg(unix)]
#[test]
fn a_full_disk_or_a_kill_in_mid_write_leaves_the_earlier_result() {
    let desk = Desk::new();
    desk.json("generate mmsb -o made");
    desk.json("demo -o out");
    let state =
        || (desk.list("out"), desk.read("out/memberships.tsv"), desk.read("out/summary.json"));
    let (before, fit) = (state(), "fit made/input.tsv -k 5 -o out");
    let (status, notes) = run_limited(&desk, "trap '' XFSZ; ulimit -f 20", fit);
    assert!(
        status == Some(1) && notes.contains("could not write out/") && state() == before,
        "{notes}"
    );

    assert_eq!(run_limited(&desk, "ulimit -c 0; ulimit -f 20", fit).0, None);
    assert!((state().1, state().2) == (before.1, before.2));
    desk.json(fit);
    assert_eq!(desk.list("out"), before.0);
}

#[test]
fn a_fit_that_is_too_large_is_refused_with_the_figure() {
    let desk = Desk::new();
    desk.json("generate mmsb -o made");
    let (status, _, notes) = desk.run("fit made/input.tsv -k 5 --max-memory 1MB -o out");
    assert!(
        status == 1 && notes.contains("this needs about") && notes.contains("1.0 MB"),
        "{notes}"
    );
    assert_eq!(desk.list("."), ["made"]);
    desk.json("fit made/input.tsv -k 5 --max-memory 1GiB -o out");
}

#[cfg(target_os = "linux")]
#[test]
fn under_a_memory_cap_nothing_aborts() {
    let desk = Desk::new();
    desk.json("generate mmsb -n 20000 -o made");
    let (status, notes) = run_limited(
        &desk,
        "ulimit -d 200000",
        "fit made/input.tsv -k 5000 --method paper --threads 2",
    );
    assert!(status == Some(1) && notes.contains("the system has only"), "{notes}");
    let endless = "mkfifo rows; yes 1,2,3 > rows & ulimit -d 100000";
    let (status, notes) = run_limited(&desk, endless, "fit rows -k 1 --threads 2");
    assert!(status == Some(1) && notes.contains("out of memory"), "{notes}");
}
