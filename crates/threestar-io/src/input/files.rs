//! The files that some paths name.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use percent_encoding::percent_decode_str;

use crate::{Error, Result};

/// Hive's folders go no deeper than this, and a cycle of links would.
const DEEPEST: usize = 16;

/// One file of a table.
#[derive(Debug, Clone)]
pub(crate) struct Part {
    pub path: PathBuf,
    /// The name and the value of each column that a folder above it stands for.
    pub partition: Vec<[String; 2]>,
}

/// Those of `paths`, with each folder replaced by the parts of a table in it.
pub(crate) fn list(paths: &[impl AsRef<Path>]) -> Result<Vec<Part>> {
    let mut parts = Vec::new();
    for path in paths.iter().map(AsRef::as_ref) {
        let before = parts.len();
        add(Part { path: path.to_owned(), partition: Vec::new() }, &mut parts)?;
        if parts.len() == before {
            return Err(Error::input(path, "this folder holds no table"));
        }
    }
    let mut seen = HashSet::new();
    let real = |part: &Part| part.path.canonicalize().unwrap_or_else(|_| part.path.clone());
    match parts.iter().find(|part| !seen.insert(real(part))) {
        Some(twice) => Err(Error::input(
            &twice.path,
            "this file is named twice, which would double its weights",
        )),
        None => Ok(parts),
    }
}

fn add(part: Part, parts: &mut Vec<Part>) -> Result<()> {
    let folder = &part.path;
    if !folder.is_dir() {
        parts.push(part);
        return Ok(());
    }
    let entries =
        folder.read_dir().and_then(|all| all.map(|entry| Ok(entry?.file_name())).collect());
    let mut entries: Vec<_> = entries.map_err(|cause| Error::input(folder, cause))?;
    entries.sort();
    for entry in entries {
        let name = entry.to_string_lossy();
        let mut inner = Part { path: folder.join(&entry), partition: part.partition.clone() };
        let is_folder = inner.path.is_dir();
        let is_part = name.starts_with("part")
            || [".parquet", ".parq", ".pq", ".part"].iter().any(|end| name.ends_with(end));
        match name.split_once('=').filter(|_| is_folder && part.partition.len() < DEEPEST) {
            _ if name == "_delta_log" => {
                let cause = "this is a Delta table, which keeps rows that were deleted: save it as plain Parquet";
                return Err(Error::input(folder, cause));
            }
            Some((name, "__HIVE_DEFAULT_PARTITION__")) => {
                inner.partition.push([name.into(), String::new()])
            }
            Some((name, value)) => {
                inner.partition.push(
                    [name, value].map(|text| percent_decode_str(text).decode_utf8_lossy().into()),
                );
            }
            // Spark and Dask keep notes, and unfinished parts, under such names.
            None if name.starts_with(['.', '_']) => continue,
            None if is_part && !is_folder => {}
            None => {
                let cause = "this folder is not just the parts of one table: name the files in it";
                return Err(Error::input(folder, cause));
            }
        }
        add(inner, parts)?;
    }
    Ok(())
}
