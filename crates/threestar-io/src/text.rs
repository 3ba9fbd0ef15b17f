//! Text as a stream of lines or of blocks, of which only a little is in memory at a time.

use std::path::Path;
use std::sync::{Mutex, PoisonError};

use encoding_rs::{Decoder, DecoderResult, Encoding, UTF_8};
use memchr::{memchr, memchr_iter, memrchr};
use rayon::prelude::*;
use threestar::Observer;
use threestar::{Setting, message};

use crate::error::quote;
use crate::input::xml_encoding;
use crate::source::Source;
use crate::table::Complaint;
use crate::{Error, ReadOptions, Result};

/// The most bytes in a line, a quoted cell, a GML string or an XML tag.
pub const LONGEST_LINE: usize = 16 << 20;

/// Small enough to stay in a core's cache from decoding to parsing.
const BLOCK: usize = 1 << 18;

const HEAD_LINES: usize = 4;

/// Decoded text, in which every line ends in `\n` alone.
pub(crate) struct Text<'a> {
    source: Source<'a>,
    observer: &'a dyn Observer,
    decoder: Decoder,
    bytes: Vec<u8>,
    decoded: String,
    taken: usize,
    line: usize,
    after_return: bool,
    ended: bool,
}

/// Some whole lines.
pub(crate) struct Block {
    pub text: String,
    pub first_line: usize,
    pub is_last: bool,
}

/// The length of the start of a text that can be parsed without what follows.
pub(crate) type Cut<'a> = &'a (dyn Fn(&str) -> usize + Sync);

pub(crate) fn whole_lines(text: &str) -> usize {
    memrchr(b'\n', text.as_bytes()).map_or(0, |end| end + 1)
}

pub(crate) fn too_long() -> String {
    format!("a line, quote or tag runs on past the limit of {} MiB", LONGEST_LINE >> 20)
}

pub(crate) fn line_breaks(text: &str) -> usize {
    memchr_iter(b'\n', text.as_bytes()).count()
}

impl<'a> Text<'a> {
    /// The text from the line that `options` skip to. It is decoded by its byte-order mark if it has one,
    /// else by their encoding or an XML declaration's, else as UTF-8.
    pub fn open(
        source: Source<'a>,
        options: &ReadOptions,
        observer: &'a dyn Observer,
    ) -> Result<Self> {
        let encoding = options.encoding.clone().or_else(|| xml_encoding(source.head()));
        let unknown = |name| {
            Error::input(&source.path, format!("there is no encoding named {}", quote(name)))
        };
        let encoding = encoding.as_deref().map_or(Ok(UTF_8), |name| {
            Encoding::for_label(name.as_bytes()).ok_or_else(|| unknown(name))
        })?;
        let mut text = Self {
            source,
            observer,
            decoder: encoding.new_decoder(),
            bytes: Vec::new(),
            decoded: String::new(),
            taken: 0,
            line: 1,
            after_return: false,
            ended: false,
        };
        text.skip_to(options.skip.saturating_add(1)).map(|()| text)
    }

    pub fn path(&self) -> &Path {
        &self.source.path
    }

    /// The number of the line that comes next, from 1.
    pub fn line(&self) -> usize {
        self.line
    }

    pub fn error(&self, line: usize, cause: impl Into<threestar::Message>) -> Error {
        Error::at(self.path(), line, cause)
    }

    /// What is decoded and not yet taken.
    #[inline]
    pub fn rest(&self) -> &str {
        &self.decoded[self.taken..]
    }

    /// Whether [`rest`](Self::rest) reaches the end of the file.
    pub fn has_ended(&self) -> bool {
        self.ended
    }

    /// Takes the first `length` bytes of the rest.
    #[inline]
    pub fn take(&mut self, length: usize) -> &str {
        let taken = &self.decoded[self.taken..][..length];
        (self.taken, self.line) = (self.taken + length, self.line + line_breaks(taken));
        taken
    }

    /// Reads on until `cut` finds something in the rest, and returns its length. At the end of
    /// the file it is the length of all the rest.
    #[inline]
    pub fn reach(&mut self, cut: impl Fn(&str) -> usize) -> Result<usize> {
        loop {
            match cut(self.rest()) {
                0 if self.ended => return Ok(self.rest().len()),
                0 if self.rest().len() > LONGEST_LINE => {
                    return Err(self.error(self.line, too_long()));
                }
                0 => self.read_more()?,
                length => return Ok(length),
            }
        }
    }

    /// The next block's worth of text, or a few lines if they are long, without taking it. It may end in mid-line.
    pub fn head(&mut self) -> Result<&str> {
        let is_enough = |rest: &str| {
            rest.len() > LONGEST_LINE || (rest.len() >= BLOCK && line_breaks(rest) >= HEAD_LINES)
        };
        while !self.ended && !is_enough(self.rest()) {
            self.read_more()?;
        }
        Ok(self.rest())
    }

    /// The next line with its line break, without taking it. It is empty at the end.
    #[inline]
    pub fn peek_line(&mut self) -> Result<&str> {
        let length = self.reach(|rest| memchr(b'\n', rest.as_bytes()).map_or(0, |end| end + 1))?;
        Ok(&self.rest()[..length])
    }

    /// The next line's number and its text, without the spaces around it.
    #[inline]
    pub fn next_line(&mut self) -> Result<Option<(usize, &str)>> {
        let length = self.peek_line()?.len();
        Ok((length > 0).then(|| (self.line, self.take(length).trim())))
    }

    pub fn skip_to(&mut self, line: usize) -> Result<()> {
        while self.line < line && self.next_line()?.is_some() {}
        Ok(())
    }

    /// Calls `visit` with each line and its number, and puts that number on its complaint.
    pub fn for_each_line(
        &mut self,
        mut visit: impl FnMut(&str, usize) -> std::result::Result<(), Complaint>,
    ) -> Result<()> {
        while let Some((number, line)) = self.next_line()? {
            visit(line, number).map_err(|cause| self.error(number, cause))?;
        }
        Ok(())
    }

    pub fn next_block(&mut self, cut: Cut) -> Result<Option<Block>> {
        if self.rest().len() < BLOCK / 2 && !self.ended {
            self.read_more()?;
        }
        let length = if self.ended { self.rest().len() } else { self.reach(cut)? };
        let first_line = self.line;
        let is_last = self.ended && length == self.rest().len();
        Ok((length > 0).then(|| Block { text: self.take(length).to_owned(), first_line, is_last }))
    }

    /// Has a thread for each of `parts` read blocks into it, and adds up what `read` returns.
    /// Of several errors, the earliest in the file is the one reported.
    pub fn read_in_parallel<T: Send>(
        &mut self,
        cut: Cut,
        parts: &mut [T],
        read: impl Fn(&mut T, Block) -> Result<usize> + Sync,
    ) -> Result<usize> {
        let shared = Mutex::new(Some(self));
        let lock = || shared.lock().unwrap_or_else(PoisonError::into_inner);
        let work = |part: &mut T| -> std::result::Result<usize, (usize, Error)> {
            let mut sum = 0;
            loop {
                let mut text = lock();
                let Some(open) = text.as_mut() else { return Ok(sum) };
                let line = open.line;
                let Some(block) = open.next_block(cut).transpose() else { return Ok(sum) };
                text.take_if(|_| block.is_err());
                drop(text);
                sum += block.and_then(|block| read(part, block)).map_err(|error| {
                    lock().take();
                    (line, error)
                })?;
            }
        };
        let mut outcomes: Vec<_> = parts.par_iter_mut().map(work).collect();
        outcomes.sort_by_key(|outcome| outcome.as_ref().err().map(|fault| fault.0));
        outcomes.into_iter().map(|outcome| outcome.map_err(|fault| fault.1)).sum()
    }

    fn read_more(&mut self) -> Result<()> {
        self.observer.proceed()?;
        self.decoded.drain(..std::mem::take(&mut self.taken));
        // Doubling keeps the search for the end of a long line linear.
        let wanted = self.decoded.len().clamp(BLOCK, LONGEST_LINE / 4);
        self.bytes.clear();
        self.ended = self.source.read_up_to(wanted as u64, &mut self.bytes)? < wanted;

        let start = self.decoded.len();
        let room = self.decoder.max_utf8_buffer_length_without_replacement(self.bytes.len());
        self.decoded.reserve(room.expect("a block is small"));
        let (outcome, _) = self.decoder.decode_to_string_without_replacement(
            &self.bytes,
            &mut self.decoded,
            self.ended,
        );
        self.unify_line_ends(start);

        let malformed = (outcome != DecoderResult::InputEmpty).then_some(self.decoded.len());
        let zero = memchr(0, &self.decoded.as_bytes()[start..]).map(|at| start + at);
        let Some(fault) = zero.or(malformed) else { return Ok(()) };
        let example =
            format!("{}{}", self.source.scope, if zero.is_some() { "utf-16le" } else { "latin1" });
        let cause = message![
            format!(
                "this is not {} text; if it is text, name its encoding, as in ",
                self.decoder.encoding().name()
            ),
            Setting::new("encoding", example),
        ];
        Err(self.error(self.line + line_breaks(&self.decoded[..fault]), cause))
    }

    fn unify_line_ends(&mut self, start: usize) {
        if !self.after_return && memchr(b'\r', &self.decoded.as_bytes()[start..]).is_none() {
            return;
        }
        let new = self.decoded.split_off(start);
        let past_feed = |at: usize| at + usize::from(new[at..].starts_with('\n'));
        let mut from = if self.after_return { past_feed(0) } else { 0 };
        for at in memchr_iter(b'\r', new.as_bytes()) {
            self.decoded.push_str(&new[from..at]);
            self.decoded.push('\n');
            from = past_feed(at + 1);
        }
        self.decoded.push_str(&new[from..]);
        self.after_return = new.ends_with('\r');
    }
}
