//! Moving several files into a folder, so that a kill between two of them can be undone.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Component, Path};

use crate::file::sync;

/// While this is in the staging folder, the move is unfinished. Each line is a file, after `+` if it replaces one.
const JOURNAL: &str = "journal";

fn old_version(staging: &Path, index: usize) -> std::path::PathBuf {
    staging.join(format!("old-{index}"))
}

/// Renames those `files` that are in `staging` into `folder`, and removes the others there.
/// It waits for the disk only if it `is_replacing` any.
pub(crate) fn move_files(
    staging: &Path,
    folder: &Path,
    files: &[String],
    is_replacing: bool,
) -> io::Result<()> {
    let mut lines = String::new();
    for (index, file) in files.iter().enumerate() {
        let place = folder.join(file);
        let is_there = place.exists();
        if is_there {
            let old = old_version(staging, index);
            fs::hard_link(&place, &old)
                .or_else(|_| fs::copy(&place, &old).and_then(|_| sync(&old)))?;
        }
        lines.extend([if is_there { "+" } else { "-" }, file, "\n"]);
    }
    let settle = |path: &Path| if is_replacing { sync(path) } else { Ok(()) };
    let draft = staging.join("draft");
    let mut journal = File::create(&draft)?;
    // Whoever finds the journal waits on this lock, and so undoes only what a dead process left.
    journal.lock().ok();
    journal.write_all(lines.as_bytes())?;
    settle(&draft)?;
    fs::rename(draft, staging.join(JOURNAL))?;
    let move_all = || {
        settle(staging)?;
        settle(folder)?;
        for file in files {
            let (new, place) = (staging.join(file), folder.join(file));
            if new.exists() {
                fs::create_dir_all(place.parent().unwrap_or(folder))?;
                fs::rename(new, place)?;
            } else if place.exists() {
                fs::remove_file(place)?;
            }
        }
        subfolders(files)
            .map(|name| folder.join(name))
            .filter(|path| path.exists())
            .try_for_each(|path| settle(&path))?;
        settle(folder)?;
        fs::remove_file(staging.join(JOURNAL))?;
        settle(staging)
    };
    move_all().or_else(|refusal| undo(&lines, staging, folder).and(Err(refusal)))
}

/// The folders that some of `files` are in, each once.
pub(crate) fn subfolders(files: &[String]) -> impl Iterator<Item = &str> {
    let names = files.iter().filter_map(|file| file.split_once('/')).map(|parts| parts.0);
    names.collect::<std::collections::BTreeSet<_>>().into_iter()
}

/// Whether `staging` holds old files that are yet to be put back.
pub(crate) fn is_unfinished(staging: &Path) -> bool {
    staging.join(JOURNAL).exists()
}

/// Puts the old files back, if a process died while it moved those of `staging` into `folder`.
pub(crate) fn undo_if_abandoned(staging: &Path, folder: &Path) -> io::Result<()> {
    let Ok(journal) = File::open(staging.join(JOURNAL)) else { return Ok(()) };
    journal.lock().ok();
    // Windows lets only the handle with the lock read.
    undo(&io::read_to_string(&journal)?, staging, folder)
}

/// Takes back the moves in the journal's `lines`, unless they were finished. It can itself be killed, and run again.
fn undo(lines: &str, staging: &Path, folder: &Path) -> io::Result<()> {
    if !is_unfinished(staging) {
        return Ok(());
    }
    let inside = folder.canonicalize()?;
    for (index, line) in lines.lines().enumerate() {
        let (mark, file) = line.split_at_checked(1).unwrap_or_default();
        let place = folder.join(file);
        // A folder from someone else may hold any journal.
        let parent = place.parent().and_then(|parent| parent.canonicalize().ok());
        if !Path::new(file).components().all(|part| matches!(part, Component::Normal(_)))
            || parent.is_none_or(|parent| !parent.starts_with(&inside))
        {
            continue;
        }
        let old = old_version(staging, index);
        if mark == "+" && old.exists() {
            fs::rename(old, place)?;
        } else if mark == "-" && place.is_file() {
            fs::remove_file(place)?;
        }
    }
    sync(folder)?;
    fs::remove_file(staging.join(JOURNAL))
}
