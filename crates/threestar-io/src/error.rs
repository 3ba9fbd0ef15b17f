//! Errors that name the place and the cause.

use std::cell::Cell;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};

use threestar::{Message, Setting};

/// The result of a fallible operation in this crate.
pub type Result<T> = std::result::Result<T, Error>;

/// Why a file could not be read or written.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A file or folder that the caller named cannot be used.
    #[error("{}", self.message())]
    Input {
        /// The file or folder.
        path: PathBuf,
        /// The line at fault, from 1.
        line: Option<usize>,
        /// What is wrong, and what would mend it.
        cause: Message,
    },
    /// The system refused a write.
    #[error("could not write {}: {source}", path.display())]
    Write {
        /// What was being written.
        path: PathBuf,
        /// The system's reason.
        source: std::io::Error,
    },
    /// The method failed, or was stopped.
    #[error(transparent)]
    Method(#[from] threestar::Error),
}

impl Error {
    /// What it displays, with any options as data.
    pub fn message(&self) -> Message {
        match self {
            Self::Input { path, line, cause } => {
                let line = line.map_or(String::new(), |line| format!(", line {line}"));
                Message::from(format!("{}{line}: ", path.display())).then(cause.clone())
            }
            Self::Write { .. } => self.to_string().into(),
            Self::Method(error) => error.message(),
        }
    }

    /// Whether the caller's data or options are at fault, rather than the machine.
    pub fn is_bad_input(&self) -> bool {
        match self {
            Self::Input { .. } => true,
            Self::Write { .. } => false,
            Self::Method(error) => error.is_bad_input(),
        }
    }

    /// Names `path` as the place of an error that its data caused.
    pub fn in_file(path: &Path, error: threestar::Error) -> Self {
        match error {
            threestar::Error::InvalidInput(_) | threestar::Error::TooManyCommunities { .. } => {
                Self::input(path, error.message())
            }
            _ => error.into(),
        }
    }

    pub(crate) fn input(path: &Path, cause: impl Into<Message>) -> Self {
        Self::Input { path: path.to_owned(), line: None, cause: cause.into() }
    }

    pub(crate) fn at(path: &Path, line: usize, cause: impl Into<Message>) -> Self {
        Self::Input { path: path.to_owned(), line: Some(line), cause: cause.into() }
    }

    pub(crate) fn writing(path: &Path) -> impl FnOnce(std::io::Error) -> Self {
        |source| Self::Write { path: path.to_owned(), source }
    }
}

/// A cell as a message shows it: quoted, escaped and short.
pub(crate) fn quote(cell: &str) -> String {
    match cell.char_indices().nth(40) {
        Some((end, _)) => format!("{:?}...", &cell[..end]),
        None => format!("{cell:?}"),
    }
}

/// The option `name` with each of these `values`, as choices.
pub(crate) fn choices<'a>(name: &str, values: impl IntoIterator<Item = &'a String>) -> Message {
    let mut all = Message::default();
    for (at, value) in values.into_iter().enumerate() {
        all = all.then(if at > 0 { " or " } else { "" }).then(Setting::new(name, value));
    }
    all
}

thread_local!(static CATCHING: Cell<bool> = const { Cell::new(false) });

/// Whether a panic on this thread will come back as an error about a damaged file, so that a panic
/// hook need not report it.
pub fn is_catching_panics() -> bool {
    CATCHING.get()
}

/// What `job` returns, unless a library panics in it, as some do on a damaged file.
pub(crate) fn catching_panics<T>(job: impl FnOnce() -> T) -> Option<T> {
    CATCHING.set(true);
    let outcome = catch_unwind(AssertUnwindSafe(job));
    CATCHING.set(false);
    outcome.ok()
}

/// Refuses a path such as `s3://bucket/key`, which the system would take for a local folder `s3:`.
pub(crate) fn require_local(path: &Path) -> Result<()> {
    let is_scheme = |scheme: &str| {
        scheme.len() > 1 && scheme.chars().all(|one| one.is_ascii_alphanumeric() || one == '+')
    };
    // Python's Path makes one slash of the two.
    match path.to_string_lossy().split_once(":/") {
        Some((scheme, _)) if is_scheme(scheme) => {
            Err(Error::input(path, "this is a URL: use a local path, and copy the files yourself"))
        }
        _ => Ok(()),
    }
}
