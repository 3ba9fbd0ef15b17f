//! XML as a walk over its elements.

use std::borrow::Cow;
use std::collections::HashMap;
use std::io::{self, BufRead, Read};

use quick_xml::escape::resolve_predefined_entity;
use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, XmlVersion};

use super::require_shallow;
use crate::Error;
use crate::error::quote;
use crate::table::Complaint;
use crate::text::{LONGEST_LINE, Text, too_long};

/// Defaults are looked through for every node and edge.
const MOST_DEFAULTS: usize = 1000;

/// What reads one XML format. Names come without their namespace's prefix.
pub(super) trait Visitor {
    fn open(&mut self, element: &Element) -> Result<(), Complaint>;

    /// `text` is what the element holds, apart from its children.
    fn close(&mut self, name: &str, text: &str) -> Result<(), Complaint>;
}

pub(super) struct Element<'a> {
    pub name: &'a str,
    pub line: usize,
    tag: &'a BytesStart<'a>,
}

impl Element<'_> {
    pub fn get(&self, name: &str) -> Result<Option<Cow<'_, str>>, Complaint> {
        let attribute = self.tag.try_get_attribute(name).map_err(|cause| cause.to_string())?;
        attribute
            .map(|found| found.normalized_value(XmlVersion::Implicit1_0))
            .transpose()
            .map_err(|cause| cause.to_string().into())
    }

    pub fn require(&self, name: &str) -> Result<Cow<'_, str>, Complaint> {
        self.get(name)?.ok_or_else(|| format!("this <{}> has no {name}", self.name).into())
    }

    /// Whether the attribute `name` says that edges are directed, if it is there.
    pub fn direction(&self, name: &str) -> Result<Option<bool>, Complaint> {
        let meaning = |value: Cow<str>| match value.trim().to_ascii_lowercase().as_str() {
            "directed" | "true" | "1" => Ok(true),
            "undirected" | "mutual" | "mixed" | "false" | "0" => Ok(false),
            _ => {
                Err(format!("{name}={} says neither directed nor undirected", quote(&value)).into())
            }
        };
        self.get(name)?.map(meaning).transpose()
    }
}

/// The attributes that a file declares for its nodes, or for its edges.
#[derive(Default)]
pub(super) struct Attributes {
    names: HashMap<String, String>,
    last: String,
    defaults: Vec<(String, String)>,
}

impl Attributes {
    pub fn declare(&mut self, id: &str, name: Option<&str>) {
        name.unwrap_or(id).clone_into(&mut self.last);
        self.names.insert(id.to_owned(), self.last.clone());
    }

    /// Gives a default to the one declared last.
    pub fn set_default(&mut self, value: &str) -> Result<(), Complaint> {
        if self.defaults.len() == MOST_DEFAULTS {
            return Err(format!(
                "more than the limit of {MOST_DEFAULTS} attributes have a default"
            )
            .into());
        }
        self.defaults.extend((!value.is_empty()).then(|| (self.last.clone(), value.to_owned())));
        Ok(())
    }

    pub fn name<'a>(&'a self, id: &'a str) -> &'a str {
        self.names.get(id).map_or(id, String::as_str)
    }

    /// The names and defaults of those that are not among the `given`.
    pub fn defaults(&self, given: &[String]) -> impl Iterator<Item = (&str, &str)> {
        self.defaults
            .iter()
            .filter(|default| !given.contains(&default.0))
            .map(|(name, value)| (name.as_str(), value.as_str()))
    }
}

/// The encoding that an XML declaration at the start of `head` names.
pub(crate) fn xml_encoding(head: &[u8]) -> Option<String> {
    let Ok(Event::Decl(declaration)) = Reader::from_reader(head.trim_ascii_start()).read_event()
    else {
        return None;
    };
    let name = declaration.encoding()?.ok()?;
    // A declaration that could be read as ASCII is not in UTF-16, whatever it says.
    Some(name.into_owned()).filter(|name| !name.to_lowercase().starts_with("utf-16"))
}

/// The name of the first element in `head`.
pub(in crate::input) fn xml_root(head: &str) -> Option<String> {
    let mut reader = Reader::from_str(head);
    loop {
        match reader.read_event().ok()? {
            Event::Start(tag) | Event::Empty(tag) => {
                return Some(tag.local_name().into_inner().to_owned());
            }
            Event::Eof => return None,
            _ => {}
        }
    }
}

/// Reads a whole document. It expands no entity that a DTD defines, and fetches nothing.
pub(super) fn walk(text: &mut Text, visitor: &mut impl Visitor) -> crate::Result<()> {
    let mut reader =
        Reader::from_reader(Feed { text, offered: 0, taken: 0, since_event: 0, fault: None });
    reader.config_mut().expand_empty_elements = true;
    // Where each open element's text starts in `content`.
    let mut buffer = Vec::new();
    let mut content = String::new();
    let mut starts = Vec::new();
    loop {
        buffer.clear();
        let line = reader.get_mut().start_event();
        let outcome = match reader.read_event_into(&mut buffer) {
            Ok(Event::Start(tag)) => {
                starts.push(content.len());
                let element = Element { name: tag.local_name().into_inner(), line, tag: &tag };
                require_shallow(starts.len()).and_then(|()| visitor.open(&element))
            }
            Ok(Event::End(tag)) => {
                let start = starts.pop().unwrap_or(0);
                let outcome = visitor.close(tag.local_name().into_inner(), content[start..].trim());
                content.truncate(start);
                outcome
            }
            // The indentation between a million children would add up.
            Ok(Event::Text(part))
                if starts.last().is_none_or(|&start| start == content.len())
                    && part.trim_ascii().is_empty() =>
            {
                Ok(())
            }
            Ok(Event::Text(part)) => append(&mut content, &part),
            Ok(Event::CData(part)) => append(&mut content, &part),
            Ok(Event::GeneralRef(name)) => {
                match (name.resolve_char_ref(), resolve_predefined_entity(&name)) {
                    (Ok(Some(character)), _) => {
                        append(&mut content, character.encode_utf8(&mut [0; 4]))
                    }
                    (_, Some(meaning)) => append(&mut content, meaning),
                    _ => Err(format!("the entity {} is not one of XML's own", quote(&name)).into()),
                }
            }
            Ok(Event::Eof) if starts.is_empty() => return Ok(()),
            Ok(Event::Eof) => Err("the XML is cut short".into()),
            Ok(_) => Ok(()),
            Err(cause) => Err(format!("the XML is damaged or cut short: {cause}").into()),
        };
        let feed = reader.get_mut();

        outcome
            .map_err(|cause| feed.fault.take().unwrap_or_else(|| feed.text.error(line, cause)))?;
    }
}

fn append(content: &mut String, part: &str) -> Result<(), Complaint> {
    content.push_str(part);
    if content.len() > LONGEST_LINE { Err(too_long().into()) } else { Ok(()) }
}

/// Hands text to the XML parser, but not so much for one event that it could fill the memory.
struct Feed<'a, 'b> {
    text: &'a mut Text<'b>,
    /// How much of the text's rest the parser has been shown, and has consumed.
    offered: usize,
    taken: usize,
    since_event: usize,
    fault: Option<Error>,
}

impl Feed<'_, '_> {
    /// Returns the line on which the event starts.
    fn start_event(&mut self) -> usize {
        self.settle();
        self.since_event = 0;
        self.text.line()
    }

    fn settle(&mut self) {
        let length = self.text.rest().floor_char_boundary(self.taken);
        self.text.take(length);
        (self.offered, self.taken) = (self.offered - length, self.taken - length);
    }
}

impl BufRead for Feed<'_, '_> {
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        if self.taken == self.offered {
            self.settle();
            let more = if self.since_event > LONGEST_LINE {
                Err(self.text.error(self.text.line(), too_long()))
            } else {
                self.text.reach(str::len)
            };
            self.offered = more.map_err(|fault| {
                self.fault = Some(fault);
                io::ErrorKind::Other
            })?;
        }
        Ok(&self.text.rest().as_bytes()[self.taken..self.offered])
    }

    fn consume(&mut self, length: usize) {
        self.taken += length;
        self.since_event += length;
    }
}

impl Read for Feed<'_, '_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.fill_buf()?.read(buffer)?;
        self.consume(length);
        Ok(length)
    }
}
