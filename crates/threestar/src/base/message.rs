//! Messages that name options, which each front end spells in its own way.

use std::fmt;

use serde::{Serialize, Serializer};

/// An option that a message names, perhaps with a value to give it.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Setting {
    /// The option's name, in snake case.
    pub name: String,
    /// The value. A list has commas between its items, and a word in capitals stands for any value.
    pub value: Option<String>,
}

impl Setting {
    /// The option alone.
    pub fn named(name: &str) -> Self {
        Self { name: name.into(), value: None }
    }

    /// The option with a value.
    pub fn new(name: &str, value: impl ToString) -> Self {
        Self { name: name.into(), value: Some(value.to_string()) }
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
enum Part {
    Text(String),
    Setting(Setting),
}

/// Text for a person, with the options in it as data. It displays them as `name` or `name=value`.
///
/// ```
/// use threestar::{Setting, message};
///
/// let advice = message!["pass ", Setting::new("kind", "directed")];
/// assert_eq!(advice.to_string(), "pass kind=directed");
/// assert_eq!(advice.spelled(|option| option.name.to_uppercase()), "pass KIND");
/// ```
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Message(Vec<Part>);

/// Joins texts, [`Setting`](crate::Setting)s and other messages into one [`Message`](crate::Message).
#[macro_export]
macro_rules! message {
    ($($part:expr),+ $(,)?) => { $crate::Message::default()$(.then($part))+ };
}

impl Message {
    /// This message, followed by `next`.
    #[must_use]
    pub fn then(mut self, next: impl Into<Self>) -> Self {
        self.0.extend(next.into().0);
        self
    }

    /// The options that it names, in order.
    pub fn settings(&self) -> impl Iterator<Item = &Setting> {
        self.0.iter().filter_map(|part| match part {
            Part::Setting(setting) => Some(setting),
            Part::Text(_) => None,
        })
    }

    /// The text, with each option as `spell` has it.
    pub fn spelled(&self, spell: impl Fn(&Setting) -> String) -> String {
        let text = |part: &Part| match part {
            Part::Text(text) => text.clone(),
            Part::Setting(setting) => spell(setting),
        };
        self.0.iter().map(text).collect()
    }
}

impl fmt::Display for Message {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&self.spelled(|Setting { name, value }| match value {
            Some(value) => format!("{name}={value}"),
            None => name.clone(),
        }))
    }
}

impl Serialize for Message {
    fn serialize<S: Serializer>(&self, serializer: S) -> std::result::Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl From<String> for Message {
    fn from(text: String) -> Self {
        Self(vec![Part::Text(text)])
    }
}

impl From<&str> for Message {
    fn from(text: &str) -> Self {
        text.to_owned().into()
    }
}

impl From<std::io::Error> for Message {
    fn from(error: std::io::Error) -> Self {
        error.to_string().into()
    }
}

impl From<Setting> for Message {
    fn from(setting: Setting) -> Self {
        Self(vec![Part::Setting(setting)])
    }
}
