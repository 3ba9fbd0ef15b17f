use std::collections::BTreeMap;
use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};

use threestar::{Observer, Options, fit};
use threestar_io::{Result, ResultFolder, read_model, replace_file};

use crate::{SMALL, read};

fn write(
    folder: &Path,
    text: &str,
    k: usize,
    observer: &dyn Observer,
) -> Result<serde_json::Value> {
    let input = read(text);
    ResultFolder::prepare(folder)?.write(
        &fit(&input.network, &Options::new(k), &())?,
        &input,
        &[],
        observer,
    )
}

/// Every file below `folder` with its bytes, and every folder with none.
fn contents(folder: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    let mut found = BTreeMap::new();
    for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        found.extend(if path.is_dir() { contents(&path) } else { BTreeMap::new() });
        found.insert(path.clone(), fs::read(path).unwrap_or_default());
    }
    found
}

fn table(path: PathBuf) -> Vec<Vec<String>> {
    let mut reader =
        csv::ReaderBuilder::new().delimiter(b'\t').has_headers(false).from_path(path).unwrap();
    reader.records().map(|row| row.unwrap().iter().map(str::to_owned).collect()).collect()
}

#[test]
fn the_tables_have_a_row_for_every_node_with_its_id_unaltered() {
    let folder = tempfile::tempdir().unwrap();
    let summary =
        write(folder.path(), &SMALL.replace("é", "\"say \"\"hi\"\"\tnow\""), 2, &()).unwrap();
    assert_eq!(
        [&summary["k"], &summary["nodes"], &summary["edges"], &summary["cleaning"]["self_loops"]],
        [2, 7, 7, 1]
    );

    let nodes = table(folder.path().join("nodes.tsv"));
    assert_eq!(
        nodes[0],
        ["type", "node", "degree", "strength", "community", "bridgeness", "confidence"]
    );
    assert_eq!(
        nodes[1..].iter().map(|row| &row[1]).collect::<Vec<_>>(),
        ["007", "a", "alone", "b", "c", "d", "say \"hi\"\tnow"]
    );
    assert_eq!(nodes[3][2..], ["0", "0.0", "", "", ""]);
    assert!(nodes[2][4] == nodes[4][4] && nodes[1][4] == nodes[7][4] && nodes[1][4] != nodes[2][4]);

    let memberships = table(folder.path().join("memberships.tsv"));
    assert_eq!(memberships[0], ["type", "node", "community", "weight", "member"]);
    for rows in memberships[1..].chunk_by(|a, b| a[1] == b[1]) {
        let sum: f64 = rows.iter().filter_map(|row| row[3].parse::<f64>().ok()).sum();
        assert!(if rows[0][1] == "alone" {
            rows[0][2..] == ["", "", "0"]
        } else {
            (sum - 1.0).abs() < 1e-5
        });
    }
    for community in &table(folder.path().join("communities.tsv"))[1..] {
        let members = memberships.iter().filter(|row| row[2] == community[0] && row[4] == "1");
        assert_eq!(community[2], members.count().to_string());
    }
}

#[test]
fn the_network_shard_holds_each_edge_at_both_ends() {
    let folder = tempfile::tempdir().unwrap();
    write(folder.path(), "from,to,weight\nb,a,2\nc,b,0.5\nd,c,1\n", 1, &()).unwrap();
    let bytes = fs::read(folder.path().join("network/edges-00000.safetensors")).unwrap();
    let shard = safetensors::SafeTensors::deserialize(&bytes).unwrap();
    let data = |name| shard.tensor(name).unwrap().data();
    assert_eq!(bytemuck::pod_collect_to_vec::<u8, u64>(data("offsets")), [0, 1, 3, 5, 6]);
    assert_eq!(bytemuck::pod_collect_to_vec::<u8, u32>(data("columns")), [1, 0, 2, 1, 3, 2]);
    assert_eq!(
        bytemuck::pod_collect_to_vec::<u8, f64>(data("weights")),
        [2.0, 2.0, 0.5, 0.5, 1.0, 1.0]
    );
}

#[test]
fn a_new_result_replaces_the_old_one_and_nothing_else() {
    for others in [&[][..], &["notes.txt"], &["network/mine.txt", "plots/first.png"]] {
        let parent = tempfile::tempdir().unwrap();
        let folder = parent.path().join("out");
        write(&folder, SMALL, 1, &()).unwrap();
        for other in others.iter().map(|other| folder.join(other)) {
            fs::create_dir_all(other.parent().unwrap()).unwrap();
            fs::write(other, "mine").unwrap();
        }
        let before = contents(parent.path());
        write(&folder, SMALL, 2, &()).unwrap();
        let after = contents(parent.path());
        assert!(
            after.keys().eq(before.keys())
                && others.iter().all(|other| after[&folder.join(other)] == b"mine")
        );
        assert_eq!(read_model(&folder).unwrap().k(), 2);
    }
}

#[cfg(unix)]
#[test]
fn a_private_folder_stays_private() {
    use std::os::unix::fs::PermissionsExt;

    let parent = tempfile::tempdir().unwrap();
    let folder = parent.path().join("out");
    for mode in [0o700, 0o755] {
        fs::create_dir_all(&folder).unwrap();
        fs::set_permissions(&folder, fs::Permissions::from_mode(mode)).unwrap();
        write(&folder, SMALL, 2, &()).unwrap();
        assert_eq!(folder.metadata().unwrap().permissions().mode() & 0o777, mode);
    }
}

/// Asks to stop from its nth poll on.
struct Countdown(AtomicUsize);

impl Observer for Countdown {
    fn cancelled(&self) -> bool {
        self.0.try_update(Ordering::Relaxed, Ordering::Relaxed, |left| left.checked_sub(1)).is_err()
    }
}

#[test]
fn an_interrupted_write_leaves_everything_as_it_was() {
    let parent = tempfile::tempdir().unwrap();
    write(&parent.path().join("old"), SMALL, 1, &()).unwrap();
    let before = contents(parent.path());
    for (folder, polls) in
        ["old", "new"].into_iter().flat_map(|folder| (0..=6).map(move |polls| (folder, polls)))
    {
        assert!(write(&parent.path().join(folder), SMALL, 2, &Countdown(polls.into())).is_err());
        assert_eq!(contents(parent.path()), before);
    }
}

#[test]
fn a_users_own_file_is_never_replaced() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("nodes.tsv"), "mine").unwrap();
    let before = contents(folder.path());
    let error = write(folder.path(), SMALL, 2, &()).unwrap_err();
    assert!(error.is_bad_input() && error.to_string().contains("nodes.tsv"));
    assert_eq!(contents(folder.path()), before);
}

#[cfg(unix)]
#[test]
fn what_a_killed_run_staged_is_cleared_but_not_what_a_live_one_has() {
    let folder = tempfile::tempdir().unwrap();
    let live = ResultFolder::prepare(folder.path()).unwrap();
    let killed = folder.path().join(".threestar-staging-killed");
    fs::create_dir(&killed).unwrap();
    write(folder.path(), SMALL, 1, &()).unwrap();
    assert!(!killed.exists());

    let input = read(SMALL);
    live.write(&fit(&input.network, &Options::new(2), &()).unwrap(), &input, &[], &()).unwrap();
    assert_eq!(read_model(folder.path()).unwrap().k(), 2);
}

#[test]
fn the_next_command_undoes_a_replacement_that_was_killed_half_way() {
    let [folder, newer] = [(); 2].map(|()| tempfile::tempdir().unwrap());
    let folder = folder.path();
    write(folder, SMALL, 1, &()).unwrap();
    write(newer.path(), SMALL, 2, &()).unwrap();
    let outside = newer.path().join("nodes.tsv");
    let before = contents(folder);

    // This is what is on the disk after two of the renames.
    let staging = folder.join(".threestar-staging-killed");
    fs::create_dir(&staging).unwrap();
    let journal = format!("+model.safetensors\n-extra.tsv\n+nodes.tsv\n-{}\n", outside.display());
    fs::write(staging.join("journal"), journal).unwrap();
    fs::hard_link(folder.join("model.safetensors"), staging.join("old-0")).unwrap();
    fs::hard_link(folder.join("nodes.tsv"), staging.join("old-2")).unwrap();
    fs::rename(newer.path().join("model.safetensors"), folder.join("model.safetensors")).unwrap();
    fs::write(folder.join("extra.tsv"), "new").unwrap();

    assert_eq!(read_model(folder).unwrap().k(), 1);
    drop(ResultFolder::prepare(folder).unwrap());
    assert!(contents(folder) == before && outside.exists());
}

#[test]
fn one_file_replaces_no_result_and_clears_what_a_kill_left() {
    let folder = tempfile::tempdir().unwrap();
    write(folder.path(), SMALL, 1, &()).unwrap();
    let replace = |name: &str| replace_file(&folder.path().join(name), |out| out.write_all(b"new"));
    for name in ["model.safetensors", "nodes.tsv", "network/edges-00000.safetensors"] {
        assert!(replace(name).unwrap_err().to_string().contains("part of a result"));
    }
    let left = folder.path().join(".threestar-staging-killed");
    fs::write(&left, "half").unwrap();
    replace("page.html").unwrap();
    assert!(!left.exists());
}
