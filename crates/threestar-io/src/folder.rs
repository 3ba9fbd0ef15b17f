//! Replacing a set of files in a folder, all or none, without touching its other files.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use serde_json::Value;
use tempfile::TempDir;

use crate::{Error, Result};

const STAGING_PREFIX: &str = ".threestar-staging-";

/// The key in a folder's JSON record, and its value, that mark the files beside it as ours.
pub(crate) const MARK: (&str, &str) = ("program", "threestar");

/// New files on their way into a folder. Dropping it leaves the folder as it was.
#[derive(Debug)]
pub(crate) struct Staging {
    // Fields drop in order, and the new folder can go only once it is empty.
    staging: TempDir,
    new_folder: RemoveIfEmpty,
    /// Held for as long as this run lives, so that others can tell it from a killed one.
    _lock: Option<File>,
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
        let record = files.last().and_then(|record| fs::read(folder.join(record)).ok());
        let is_ours = record
            .and_then(|json| serde_json::from_slice::<Value>(&json).ok())
            .is_some_and(|json| json[MARK.0] == MARK.1);
        let in_the_way =
            |file: &PathBuf| file.symlink_metadata().is_ok_and(|found| !is_ours || found.is_dir());
        if let Some(file) = files.iter().map(|file| folder.join(file)).find(in_the_way) {
            return Err(Error::input(
                &file,
                "threestar did not write this and would replace it: choose another folder with -o",
            ));
        }

        let prepare = || {
            let new_folder = RemoveIfEmpty((!folder.exists()).then(|| folder.to_owned()));
            fs::create_dir_all(folder)?;
            remove_abandoned(folder)?;
            let staging = tempfile::Builder::new().prefix(STAGING_PREFIX).tempdir_in(folder)?;
            let lock = File::open(staging.path()).ok().filter(|lock| lock.try_lock().is_ok());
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
        for subfolder in self.files.iter().filter_map(|file| file.split_once('/')) {
            fs::remove_dir(self.staging.path().join(subfolder.0)).ok();
        }
        if self.swap_folder().is_err() {
            self.move_files().map_err(Error::writing(&self.folder))?;
        }
        self.new_folder.0 = None;
        Ok(())
    }

    /// Exchanges the whole folder in one step, which even a kill cannot leave half done. That is
    /// only for a folder that holds nothing else, and in which this process does not stand.
    #[cfg(any(target_os = "linux", target_os = "macos"))]
    fn swap_folder(&self) -> io::Result<()> {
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
    fn swap_folder(&self) -> io::Result<()> {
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

    /// Renames the files into place one by one, and puts the old ones back if any rename fails.
    fn move_files(&self) -> io::Result<()> {
        let old = |index: usize| self.staging.path().join(format!("old-{index}"));
        let places: Vec<PathBuf> = self.files.iter().map(|file| self.folder.join(file)).collect();
        for (index, place) in places.iter().enumerate() {
            create_parent(place)?;
            if place.exists() {
                fs::hard_link(place, old(index))
                    .or_else(|_| fs::copy(place, old(index)).map(drop))?;
            }
        }
        for (done, (file, place)) in self.files.iter().zip(&places).enumerate() {
            let new = self.staging.path().join(file);
            let moved = match (new.exists(), place.exists()) {
                (true, _) => fs::rename(new, place),
                (false, true) => fs::remove_file(place),
                (false, false) => Ok(()),
            };
            if let Err(refusal) = moved {
                for (index, place) in places[..done].iter().enumerate() {
                    if old(index).exists() {
                        fs::rename(old(index), place)?;
                    } else if place.exists() {
                        fs::remove_file(place)?;
                    }
                }
                return Err(refusal);
            }
        }
        for subfolder in self.files.iter().filter_map(|file| file.split_once('/')) {
            fs::remove_dir(self.folder.join(subfolder.0)).ok();
        }
        Ok(())
    }
}

fn create_parent(file: &Path) -> io::Result<()> {
    file.parent().map_or(Ok(()), fs::create_dir_all)
}

/// Removes what killed runs left staged in `folder`.
fn remove_abandoned(folder: &Path) -> io::Result<()> {
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        let is_staging = entry.file_name().to_string_lossy().starts_with(STAGING_PREFIX);
        if is_staging && File::open(entry.path()).is_ok_and(|lock| lock.try_lock().is_ok()) {
            fs::remove_dir_all(entry.path()).ok();
        }
    }
    Ok(())
}
