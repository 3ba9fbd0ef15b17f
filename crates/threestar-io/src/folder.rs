//! Replacing a set of files in a folder, all or none, without touching its other files.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use serde_json::Value;
use tempfile::TempDir;

use crate::error::require_local;
use crate::file::{STAGING_PREFIX, remove_abandoned, staged_in, sync, try_lock};
use crate::input::files;
use crate::{Error, Result, STANDARD_INPUT, journal};

/// The key in a folder's JSON record, and its value, that mark the files beside it as ours.
pub(crate) const MARK: (&str, &str) = ("program", "threestar");

/// Whether `folder` has a JSON file of this name that carries the [`MARK`].
pub(crate) fn is_marked(folder: &Path, record: &str) -> bool {
    let json = fs::read(folder.join(record)).unwrap_or_default();
    serde_json::from_slice::<Value>(&json).is_ok_and(|json| json[MARK.0] == MARK.1)
}

/// Undoes a replacement of the files in `folder` that a kill or a power cut left half done.
pub(crate) fn recover(folder: &Path) -> Result<()> {
    staged_in(folder).try_for_each(|staging| journal::undo_if_abandoned(&staging, folder)).map_err(|cause| {
        Error::input(folder, format!("a killed run left parts of two results here, which could not be undone: {cause}"))
    })
}

/// New files on their way into a folder. Dropping it leaves the folder as it was.
#[derive(Debug)]
pub(crate) struct Staging {
    // Fields drop in order, and a folder can go only once nothing in it is open or left.
    /// Held for as long as this run lives, so that others can tell it from a killed one.
    _lock: Option<File>,
    staging: TempDir,
    new_folder: RemoveIfEmpty,
    pub folder: PathBuf,
    files: Vec<String>,
}

#[derive(Debug)]
struct RemoveIfEmpty(Option<PathBuf>);

impl Drop for RemoveIfEmpty {
    fn drop(&mut self) {
        self.0.as_ref().map(fs::remove_dir);
    }
}

impl Staging {
    /// Makes room for `files`, of which the last is the JSON record that carries the [`MARK`].
    pub fn new(folder: &Path, files: &[impl ToString]) -> Result<Self> {
        let files = Vec::from_iter(files.iter().map(ToString::to_string));
        if folder.exists() && !folder.is_dir() {
            return Err(Error::input(folder, "this is a file, and the result needs a folder"));
        }
        require_local(folder)?;
        recover(folder)?;
        let is_ours = files.last().is_some_and(|record| is_marked(folder, record));
        let in_the_way =
            |file: &PathBuf| file.symlink_metadata().is_ok_and(|found| !is_ours || found.is_dir());
        if let Some(file) = files.iter().map(|file| folder.join(file)).find(in_the_way) {
            return Err(Error::input(
                &file,
                "threestar did not write this and would replace it: choose another folder",
            ));
        }

        let prepare = || {
            let new_folder = RemoveIfEmpty((!folder.exists()).then(|| folder.to_owned()));
            fs::create_dir_all(folder)?;
            remove_abandoned(folder);
            // A whole folder is exchanged with one beside it.
            folder.canonicalize()?.parent().map(remove_abandoned);
            let staging = tempfile::Builder::new().prefix(STAGING_PREFIX).tempdir_in(folder)?;
            let lock = try_lock(staging.path());
            files.iter().try_for_each(|file| create_parent(&staging.path().join(file)))?;
            Ok(Self {
                staging,
                new_folder,
                _lock: lock,
                folder: folder.to_owned(),
                files: files.clone(),
            })
        };
        prepare().map_err(Error::writing(folder))
    }

    /// Refuses to go on if one of the files that would be replaced is among the `inputs`.
    pub fn spare(&self, inputs: &[impl AsRef<Path>]) -> Result<()> {
        let own = Vec::from_iter(
            self.files.iter().filter_map(|file| self.folder.join(file).canonicalize().ok()),
        );
        let parts = inputs.iter().flat_map(|input| files::list(&[input]).unwrap_or_default());
        for path in parts.map(|part| part.path) {
            let real = if *path == *STANDARD_INPUT { Path::new("/dev/stdin") } else { &path }
                .canonicalize();
            if let Some(real) = real.ok().filter(|real| own.contains(real)) {
                return Err(Error::input(
                    &real,
                    "this is an input, and the result would replace it: choose another folder",
                ));
            }
        }
        Ok(())
    }

    /// Where the new version of `file` goes, from any working folder.
    pub fn path_of(&self, file: &str) -> PathBuf {
        let path = self.staging.path().join(file);
        std::path::absolute(&path).unwrap_or(path)
    }

    /// Has `write` make the new version of `file`, at the path that it is given.
    pub fn write(&self, file: &str, write: impl FnOnce(&Path) -> io::Result<()>) -> Result<()> {
        write(&self.staging.path().join(file)).map_err(Error::writing(&self.folder.join(file)))
    }

    pub fn write_json(&self, file: &str, json: &Value) -> Result<()> {
        self.write(file, |path| fs::write(path, format!("{json:#}\n")))
    }

    /// Puts the new files in place, and removes the old ones that have no new version.
    pub fn commit(mut self) -> Result<()> {
        let staging = self.staging.path();
        let remove_empty = |parent: &Path| {
            for subfolder in journal::subfolders(&self.files) {
                fs::remove_dir(parent.join(subfolder)).ok();
            }
        };
        remove_empty(staging);
        // A power cut must not find the old files gone before the new ones are on the disk.
        let is_replacing = self.files.iter().any(|file| self.folder.join(file).exists());
        if is_replacing {
            let names = self
                .files
                .iter()
                .map(String::as_str)
                .chain(journal::subfolders(&self.files))
                .chain([""]);
            let paths =
                Vec::from_iter(names.map(|name| staging.join(name)).filter(|path| path.exists()));
            paths
                .par_iter()
                .try_for_each(|path| sync(path))
                .map_err(Error::writing(&self.folder))?;
        }
        if self.swap_folder(is_replacing).is_err() {
            let moved = journal::move_files(staging, &self.folder, &self.files, is_replacing);
            let is_needed = journal::is_unfinished(staging);
            remove_empty(&self.folder);
            self.staging.disable_cleanup(is_needed);
            moved.map_err(Error::writing(&self.folder))?;
        }
        self.new_folder.0 = None;
        Ok(())
    }

    /// Exchanges the whole folder in one step, which even a kill cannot leave half done. That is
    /// only for a folder that holds nothing else, and in which this process does not stand.
    #[cfg(any(target_os = "linux", target_os = "macos"))]
    fn swap_folder(&self, is_replacing: bool) -> io::Result<()> {
        use std::os::unix::fs::MetadataExt;

        use rustix::fs::{CWD, RenameFlags, renameat_with};

        let folder = self.folder.canonicalize()?;
        let staging = self.staging.path();
        let old = folder.metadata()?;
        let new = staging.metadata()?;
        let is_free = !std::env::current_dir()?.starts_with(&folder)
            && (old.uid(), old.gid()) == (new.uid(), new.gid());
        if !(is_free && self.holds_only_ours(Path::new(""))?) {
            return Err(io::ErrorKind::Unsupported.into());
        }
        let beside = folder.with_file_name(staging.file_name().unwrap_or_default());
        fs::set_permissions(staging, old.permissions())?;
        fs::rename(staging, &beside)?;
        if let Err(refusal) = renameat_with(CWD, &beside, CWD, &folder, RenameFlags::EXCHANGE) {
            return fs::rename(&beside, staging).and(Err(refusal.into()));
        }
        if is_replacing {
            folder.parent().map(sync);
        }
        // By name, so that a file which arrived in the last instant survives.
        for path in self
            .files
            .iter()
            .flat_map(|file| Path::new(file).ancestors())
            .map(|path| beside.join(path))
        {
            fs::remove_file(&path).or_else(|_| fs::remove_dir(&path)).ok();
        }
        Ok(())
    }

    #[cfg(not(any(target_os = "linux", target_os = "macos")))]
    fn swap_folder(&self, _is_replacing: bool) -> io::Result<()> {
        Err(io::ErrorKind::Unsupported.into())
    }

    #[cfg(any(target_os = "linux", target_os = "macos"))]
    fn holds_only_ours(&self, within: &Path) -> io::Result<bool> {
        for entry in fs::read_dir(self.folder.join(within))? {
            let entry = entry?;
            let path = within.join(entry.file_name());
            let is_ours = if entry.file_type()?.is_dir() {
                let is_parent = self.files.iter().any(|file| Path::new(file).starts_with(&path));
                self.staging.path().ends_with(&path)
                    || (is_parent && self.holds_only_ours(&path)?)
            } else {
                self.files.iter().any(|file| path == Path::new(file))
            };
            if !is_ours {
                return Ok(false);
            }
        }
        Ok(true)
    }
}

fn create_parent(file: &Path) -> io::Result<()> {
    file.parent().map_or(Ok(()), fs::create_dir_all)
}
