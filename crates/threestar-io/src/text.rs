//! From a file, gzipped or not, to text.

use std::borrow::Cow;
use std::io::Read;
use std::path::Path;

use encoding_rs::{Encoding, UTF_8};
use flate2::bufread::MultiGzDecoder;

use crate::error::quote;
use crate::{Error, Result};

const GZIP_MAGIC: [u8; 2] = [0x1f, 0x8b];

pub(crate) fn read_bytes(path: &Path) -> Result<Vec<u8>> {
    let bytes = std::fs::read(path).map_err(|cause| Error::input(path, cause))?;
    if !bytes.starts_with(&GZIP_MAGIC) {
        return Ok(bytes);
    }
    let mut plain = Vec::new();
    MultiGzDecoder::new(bytes.as_slice()).read_to_end(&mut plain).map_err(|cause| {
        Error::input(path, format!("the gzip data are damaged or cut short: {cause}"))
    })?;
    Ok(plain)
}

/// Decodes by the byte-order mark if there is one, else by `encoding`, else as UTF-8.
/// `option_prefix` is what names this file in the `--encoding` option.
pub(crate) fn decode<'a>(
    path: &Path,
    bytes: &'a [u8],
    encoding: Option<&str>,
    option_prefix: &str,
) -> Result<Cow<'a, str>> {
    let unknown = |name| {
        threestar::Error::InvalidOption(format!("there is no encoding named {}", quote(name)))
    };
    let encoding = encoding.map_or(Ok(UTF_8), |name| {
        Encoding::for_label(name.as_bytes()).ok_or_else(|| unknown(name))
    })?;
    let (text, used, malformed) = encoding.decode(bytes);
    let fault = if malformed {
        text.find(char::REPLACEMENT_CHARACTER)
    } else {
        memchr::memchr(0, text.as_bytes())
    };
    match fault {
        None => Ok(text),
        Some(offset) => {
            let cause = format!(
                "this is not {} text; if it is text, name its encoding, as in --encoding {option_prefix}latin1",
                used.name()
            );
            Err(Error::at(path, &text, offset, cause))
        }
    }
}
