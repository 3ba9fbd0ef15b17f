//! Replacing one file, whole or not at all.

use std::fs::{self, File};
use std::io::{self, BufWriter};
use std::path::Path;

use crate::error::require_local;
use crate::result::is_in_result;
use crate::{Error, Result, journal};

/// What is on its way into place has a name that starts with this, and is locked while its writer lives.
pub(crate) const STAGING_PREFIX: &str = ".threestar-staging-";

/// Waits until a file, or a folder's list of files, is on the disk.
pub(crate) fn sync(path: &Path) -> io::Result<()> {
    if path.is_dir() {
        // Windows, and some network file systems, cannot do it for a folder.
        File::open(path).and_then(|folder| folder.sync_all()).ok();
        return Ok(());
    }
    File::options().read(true).write(cfg!(windows)).open(path)?.sync_all()
}

/// The files and folders in `folder` that are on their way into place, or that a killed run left.
pub(crate) fn staged_in(folder: &Path) -> impl Iterator<Item = std::path::PathBuf> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    entries
        .filter(|entry| entry.file_name().to_string_lossy().starts_with(STAGING_PREFIX))
        .map(|entry| entry.path())
}

/// The lock on a staged file or folder, unless its writer holds it.
pub(crate) fn try_lock(path: &Path) -> Option<File> {
    // Windows locks no folder, so there a file in it takes the lock.
    let file = match cfg!(windows) && path.is_dir() {
        true => File::create(path.join("lock")),
        false => File::open(path),
    };
    file.ok().filter(|file| file.try_lock().is_ok())
}

/// Removes what killed runs left staged in `folder`, unless it is needed to undo their work.
pub(crate) fn remove_abandoned(folder: &Path) {
    for path in staged_in(folder) {
        if let Some(lock) = try_lock(&path)
            && !journal::is_unfinished(&path)
            && fs::remove_file(&path).is_err()
        {
            // Windows may keep a folder in which a file is open.
            drop(lock);
            fs::remove_dir_all(&path).ok();
        }
    }
}

/// If another run clears the file away before it is locked, the error makes the caller try another name.
fn create_locked(path: &Path) -> io::Result<File> {
    let file = File::create_new(path)?;
    file.lock().ok();
    if path.exists() { Ok(file) } else { Err(io::ErrorKind::AlreadyExists.into()) }
}

/// Has `write` fill a new file, which then takes the place of the one at `path`. That may not be part of a result.
pub fn replace_file(
    path: &Path,
    write: impl FnOnce(&mut BufWriter<&File>) -> io::Result<()>,
) -> Result<()> {
    require_local(path)?;
    if is_in_result(path) {
        return Err(Error::input(
            path,
            "this is part of a result, and would be lost: choose another name",
        ));
    }
    let fill = |file: &File| {
        let mut out = BufWriter::with_capacity(1 << 20, file);
        write(&mut out).and_then(|()| io::Write::flush(&mut out))
    };
    let replace = || {
        let old = path.metadata().ok();
        // A pipe or a device is written to, not replaced.
        if old.as_ref().is_some_and(|old| !old.is_file()) {
            return fill(&File::create(path)?);
        }
        let target = path.canonicalize().or_else(|_| std::path::absolute(path))?;
        let folder = target.parent().unwrap_or(&target);
        remove_abandoned(folder);
        let new = tempfile::Builder::new().prefix(STAGING_PREFIX).make_in(folder, create_locked)?;
        old.iter().try_for_each(|old| new.as_file().set_permissions(old.permissions()))?;
        fill(new.as_file())?;
        if old.is_some() {
            new.as_file().sync_all()?;
        }
        Ok(new.persist(&target).map(drop)?)
    };
    replace().map_err(Error::writing(path))
}
