//! The layout of the source.

use std::fs::{read_dir, read_to_string};
use std::path::{Path, PathBuf};

/// Each may use only those before it.
const LAYERS: [&str; 8] =
    ["base", "data", "backend", "method", "model", "generate", "measure", "jobs"];

fn source(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// Each line of Rust under `folder` that is no comment, with its file.
fn code(folder: &Path) -> Vec<(PathBuf, String)> {
    let mut lines = Vec::new();
    for path in read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        if path.is_dir() {
            lines.extend(code(&path));
            continue;
        }
        let text = read_to_string(&path).unwrap();
        let own = text.lines().filter(|line| !line.trim_start().starts_with("//"));
        lines.extend(own.map(|line| (path.clone(), line.to_owned())));
    }
    lines
}

#[test]
fn every_file_is_in_a_layer() {
    for entry in read_dir(source("src")).unwrap() {
        let name = entry.unwrap().file_name().into_string().unwrap();
        assert!(name == "lib.rs" || LAYERS.contains(&name.as_str()), "{name} is in no layer");
    }
}

#[test]
fn a_layer_uses_only_those_below_it() {
    let mut uses = 0;
    for (height, layer) in LAYERS.iter().enumerate() {
        for (file, line) in code(&source("src").join(layer)) {
            assert!(!line.contains("super::super"), "{}: {line}", file.display());
            // A name from the crate's root could be of any layer. Only the exported macros live there.
            for path in line.replace("$crate::", "").split("crate::").skip(1) {
                let used = path.split(|letter: char| !letter.is_alphanumeric()).next().unwrap();
                assert!(
                    used == "message" || LAYERS[..=height].contains(&used),
                    "{}: {line}",
                    file.display()
                );
                uses += 1;
            }
        }
    }
    assert!(uses > 100);
}

#[test]
fn no_library_spells_an_option_as_the_command_does() {
    let is_flag = |rest: &str| {
        rest.starts_with(char::is_lowercase)
            && !rest.starts_with("gpu-")
            && !rest.starts_with("std=")
    };
    for library in ["threestar", "threestar-io", "threestar-cuda", "threestar-report"] {
        for (file, line) in code(&source("..").join(library).join("src")) {
            assert!(!line.split("--").skip(1).any(is_flag), "{}: {line}", file.display());
        }
    }
}
