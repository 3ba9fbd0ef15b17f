//! The library's errors as the package's exceptions.

use pyo3::prelude::*;
use threestar::{Error as Method, Message, Setting};
use threestar_io::Error;

/// `message`, with its options as Python's keywords.
pub(crate) fn in_keywords(message: &Message) -> String {
    message.spelled(|Setting { name, value, .. }| match value {
        Some(value) if name == "sheet" => format!("{name}={value:?}"),
        Some(value) => format!("{name}={}", literal(value)),
        None => name.clone(),
    })
}

fn literal(value: &str) -> String {
    if let Some((scope, own)) = value.rsplit_once('=') {
        return format!("{{{}: {}}}", literal(scope), literal(own));
    }
    match value {
        "yes" => "True".into(),
        "no" => "False".into(),
        _ if value.len() > 1 && value.contains(',') => {
            format!("({})", Vec::from_iter(value.split(',').map(literal)).join(", "))
        }
        _ if value
            .chars()
            .all(|one| one.is_ascii_uppercase() || one.is_ascii_digit() || one == '.') =>
        {
            value.into()
        }
        _ => format!("{value:?}"),
    }
}

pub(crate) fn raised(error: impl Into<Error>) -> PyErr {
    let error = error.into();
    let class = match &error {
        Error::Method(Method::InvalidOption(_)) => "OptionError",
        Error::Method(Method::TooManyCommunities { .. }) => "TooManyCommunitiesError",
        Error::Method(Method::TooLarge { .. } | Method::OutOfMemory { .. }) => "TooLargeError",
        Error::Write { .. } => "WriteError",
        _ if error.is_bad_input() => "InputError",
        _ => "ComputeError",
    };
    let message = error.message();
    let option = message.settings().next().map(|option| &option.name);
    Python::attach(|py| {
        let exception = || {
            let exception =
                py.import("threestar._errors")?.getattr(class)?.call1((in_keywords(&message),))?;
            exception.setattr("option", option).map(|()| exception)
        };
        exception().map_or_else(|failure| failure, PyErr::from_value)
    })
}

pub(crate) fn bad_option(cause: impl Into<Message>) -> PyErr {
    raised(Method::InvalidOption(cause.into()))
}
