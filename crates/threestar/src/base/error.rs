//! What can go wrong.

use bytesize::ByteSize;

use crate::base::{Message, Setting};

/// The result of a fallible operation in this crate.
pub type Result<T> = std::result::Result<T, Error>;

/// Why a network could not be built, fitted or scored.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// An option is out of range, or does not apply.
    #[error("{0}")]
    InvalidOption(Message),
    /// The data are not a network, a cover or a model.
    #[error("{0}")]
    InvalidInput(String),
    /// The network cannot hold as many communities as were asked for.
    #[error("the data cannot hold {asked} communities: {reason}")]
    TooManyCommunities {
        /// The k that was asked for.
        asked: usize,
        /// What limits it.
        reason: String,
    },
    /// The work would need more memory than it may have, and was not started.
    #[error(
        "this needs about {} of memory, and {} {}",
        ByteSize(*needed).display().si(),
        if *is_option { "the limit given is" } else { "the system has only" },
        ByteSize(*limit).display().si()
    )]
    TooLarge {
        /// The estimate, in bytes.
        needed: u64,
        /// The bytes that it may have.
        limit: u64,
        /// Whether the limit is [`Options::max_memory`](crate::Options::max_memory).
        is_option: bool,
    },
    /// An allocation was refused.
    #[error("out of memory: could not allocate {} MB", bytes.div_ceil(1_000_000))]
    OutOfMemory {
        /// The size of the refused allocation.
        bytes: usize,
    },
    /// The threads or the device could not do the work.
    #[error("{0}")]
    Backend(Message),
    /// A factorisation or a solver broke down.
    #[error("numerical failure: {0}")]
    Numerical(&'static str),
    /// The [`Observer`](crate::Observer) asked to stop.
    #[error("interrupted")]
    Cancelled,
}

impl Error {
    /// What it displays, with any options as data.
    pub fn message(&self) -> Message {
        match self {
            Self::InvalidOption(message) | Self::Backend(message) => message.clone(),
            _ => self.to_string().into(),
        }
    }

    /// Whether the caller's data or options are at fault, rather than the machine.
    pub fn is_bad_input(&self) -> bool {
        matches!(
            self,
            Self::InvalidOption(_) | Self::InvalidInput(_) | Self::TooManyCommunities { .. }
        )
    }
}

/// Fails with [`Error::InvalidOption`] unless `holds`.
pub(crate) fn require(holds: bool, message: &str) -> Result<()> {
    if holds { Ok(()) } else { Err(Error::InvalidOption(message.into())) }
}

/// The same, for a `rule` about the option of this `name`.
pub(crate) fn require_option(holds: bool, name: &str, rule: &str) -> Result<()> {
    match holds {
        true => Ok(()),
        false => {
            Err(Error::InvalidOption(Message::from(Setting::named(name)).then(" ").then(rule)))
        }
    }
}
