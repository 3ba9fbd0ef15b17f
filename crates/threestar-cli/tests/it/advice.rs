//! Where a file is ambiguous, the options that the message names must settle it.

use serde_json::Value;

use crate::Desk;

/// A line for each edge among 20 nodes, as `row` writes it from the line's number and the ends.
fn edges(row: impl Fn(usize, usize, usize) -> String) -> String {
    let pairs = (0..20).flat_map(|node| [1, 2, 5].map(|step| (node, (node + step) % 20)));
    pairs.enumerate().map(|(at, (a, b))| row(at, a, b) + "\n").collect()
}

/// The options in a message, each with its value, apart from those with a placeholder.
fn advice(message: &str) -> Vec<String> {
    let words = Vec::from_iter(message.split_whitespace());
    let options = words
        .array_windows()
        .filter(|[flag, value]| flag.starts_with("--") && !value.contains(char::is_uppercase));
    options.map(|[flag, value]| format!("{flag} {}", value.trim_end_matches([',', ';']))).collect()
}

/// What comes of following each piece of advice in turn, and any that follows from it.
fn follow(desk: &Desk, options: &str, outcomes: &mut Vec<Value>) {
    let (status, output, message) = desk.run(&format!("inspect in.txt --json {options}"));
    if status == 0 {
        outcomes.push(serde_json::from_str(&output).unwrap());
        return;
    }
    assert!(status == 2 && message.starts_with("threestar: in.txt"), "{options}: {message}");
    for piece in advice(&message) {
        if !options.contains(piece.split(' ').next().unwrap()) {
            follow(desk, &format!("{options} {piece}"), outcomes);
        }
    }
}

#[test]
fn the_advice_leads_to_the_clean_result() {
    let plain = edges(|_, a, b| format!("{a},{b}"));
    let cell = |a: usize, b: usize| {
        if [1, 2, 5].contains(&((20 + b - a) % 20)) {
            "1"
        } else if a == b && a < 3 {
            "2"
        } else {
            "0"
        }
    };
    let matrix = (0..20).map(|a| Vec::from_iter((0..20).map(|b| cell(a, b))).join(",") + "\n");
    let files: [Vec<u8>; 12] = [
        format!("who,whom\n{plain}").into(),
        format!("userId,friendId\n{plain}").into(),
        format!("Edges,2024\n{plain}").into(),
        format!("77,78\nsource,target\n{plain}").into(),
        edges(|row, a, b| format!("{},{a},{b}", row * 37 % 61)).into(),
        edges(|row, a, b| format!("{a}\t{}\t{b}", ["pp", "pd"][row % 2])).into(),
        edges(|_, a, b| format!("{a},{b},knows")).into(),
        edges(|_, a, b| format!("{a};{b};1,234")).into(),
        format!("{}0,7,-0.5\n", edges(|_, a, b| format!("{a},{b},0.5"))).into(),
        format!("{}0,1,\n", edges(|_, a, b| format!("{a},{b},0.5"))).into(),
        matrix.collect::<String>().into(),
        [b"# caf\xe9\n", plain.as_bytes()].concat(),
    ];
    let desk = Desk::new();
    for file in files {
        std::fs::write(desk.0.path().join("in.txt"), &file).unwrap();
        let text = String::from_utf8_lossy(&file[..60]);
        assert_eq!(desk.run("inspect in.txt").0, 2, "{text}");
        let mut outcomes = Vec::new();
        follow(&desk, "", &mut outcomes);
        assert!(
            outcomes.iter().any(|found| found["nodes"] == 20 && found["edges"] == 60),
            "{text}"
        );
    }
}

#[test]
fn advice_on_other_tables_names_options_that_their_commands_have() {
    let desk = Desk::new();
    desk.write("in.txt", &edges(|_, a, b| format!("{a},{b}")));
    desk.json("fit in.txt -k 2 -o fit");
    desk.write("pairs.csv", "3,4\nsource,target\n3,5\n");
    assert!(desk.run("predict fit pairs.csv").2.contains("--skip 1"));
    assert_eq!(desk.json("predict fit pairs.csv --skip 1")["rows"][0]["target"], "5");

    let truth = (0..20).map(|node| format!("{node},{},{}\n", 20 + node % 7, node / 10));
    desk.write("truth.csv", &format!("who,age,side\n{}", truth.collect::<String>()));
    assert!(desk.run("evaluate fit truth.csv").2.contains("--columns NODE,COMMUNITY"));
    assert_eq!(desk.json("evaluate fit truth.csv --columns who,side")["true_communities"], 2);
}
