//! Files of named arrays: safetensors, with one metadata key that holds JSON, and a checksum.

use std::borrow::Cow;
use std::collections::HashMap;
use std::fs::File;
use std::io;
use std::path::Path;

use bytemuck::Pod;
use rayon::prelude::*;
use safetensors::tensor::TensorView;
use safetensors::{Dtype, SafeTensors};
use serde::Serialize;
use serde_json::Value;
use threestar::Ids;

use crate::{Error, MODEL_FORMAT, Result};

/// With a single key, the header's bytes do not depend on the order of a hash map.
const METADATA_KEY: &str = "threestar";

const CHECKSUM: &str = "checksum";

/// A type that safetensors can hold.
pub(crate) trait Element: Pod + Send + Sync {
    const DTYPE: Dtype;
}

macro_rules! elements {
    ($($rust:ty => $dtype:ident),*) => { $(impl Element for $rust { const DTYPE: Dtype = Dtype::$dtype; })* };
}
elements!(u8 => U8, u32 => U32, u64 => U64, f32 => F32, f64 => F64);

/// One-dimensional arrays, on their way to a file.
#[derive(Default)]
pub(crate) struct Arrays<'a>(Vec<(String, Dtype, Box<dyn Bytes + 'a>)>);

trait Bytes {
    fn bytes(&self) -> &[u8];
}

impl<T: Pod> Bytes for Cow<'_, [T]> {
    fn bytes(&self) -> &[u8] {
        bytemuck::cast_slice(self)
    }
}

impl<'a> Arrays<'a> {
    pub fn add<T: Element>(&mut self, name: &str, values: impl IntoIterator<Item = T>) {
        self.add_slice(name, Cow::Owned(values.into_iter().collect()));
    }

    pub fn add_slice<T: Element>(&mut self, name: &str, values: Cow<'a, [T]>) {
        self.0.push((name.to_owned(), T::DTYPE, Box::new(values)));
    }

    pub fn add_offsets(&mut self, name: &str, offsets: impl IntoIterator<Item = usize>) {
        self.add(name, offsets.into_iter().map(|offset| offset as u64));
    }

    pub fn add_texts(&mut self, name: &str, texts: &Ids) {
        self.add(&format!("{name}.bytes"), texts.iter().collect::<String>().into_bytes());
        let ends =
            texts.iter().scan(0, |end, text| Some(*end + text.len()).inspect(|new| *end = *new));
        self.add_offsets(&format!("{name}.offsets"), [0].into_iter().chain(ends));
    }

    /// Hands the file's header and arrays to `serialise`.
    fn with_views<T>(
        &self,
        metadata: &impl Serialize,
        serialise: impl FnOnce(
            Vec<(&str, TensorView)>,
            Option<HashMap<String, String>>,
        ) -> std::result::Result<T, safetensors::SafeTensorError>,
    ) -> io::Result<T> {
        let json = serde_json::to_string(metadata)?;
        let sum =
            checksum(&json, self.0.iter().map(|array| (&*array.0, array.2.bytes())).collect());
        let arrays = self.0.iter().map(|(name, dtype, values)| (&**name, *dtype, values.bytes()));
        let views = arrays.chain([(CHECKSUM, Dtype::U32, &sum[..])]).map(|(name, dtype, bytes)| {
            Ok((name, TensorView::new(dtype, vec![8 * bytes.len() / dtype.bitsize()], bytes)?))
        });
        let metadata = HashMap::from([(METADATA_KEY.to_owned(), json)]);
        let views: std::result::Result<_, _> = views.collect();
        views.and_then(|views| serialise(views, Some(metadata))).map_err(|cause| match cause {
            safetensors::SafeTensorError::IoError(cause) => cause,
            cause => io::Error::other(cause),
        })
    }

    pub fn to_bytes(&self, metadata: &impl Serialize) -> io::Result<Vec<u8>> {
        self.with_views(metadata, |views, metadata| safetensors::serialize(views, metadata))
    }

    pub fn write(&self, path: &Path, metadata: &impl Serialize) -> io::Result<()> {
        // The library writes through a private temporary file, whose mode would hide a result from the user's group.
        let mode = File::create(path)?.metadata()?.permissions();
        std::fs::remove_file(path)?;
        self.with_views(metadata, |views, metadata| {
            safetensors::serialize_to_file(views, metadata, path)
        })?;
        std::fs::set_permissions(path, mode)
    }
}

/// The CRC-32 of the metadata, and then of each array's name and bytes, in order of name.
fn checksum(json: &str, mut arrays: Vec<(&str, &[u8])>) -> [u8; 4] {
    let mut crc = flate2::Crc::new();
    crc.update(json.as_bytes());
    arrays.sort_unstable_by_key(|array| array.0);
    for bytes in arrays.into_iter().flat_map(|(name, bytes)| [name.as_bytes(), bytes]) {
        crc.update(bytes);
    }
    crc.sum().to_le_bytes()
}

pub(crate) type Decoded<T> = std::result::Result<T, Box<dyn std::error::Error + Send + Sync>>;

/// The bytes of the file at `path`, read as they are needed.
pub(crate) fn map_file(path: &Path) -> Result<memmap2::Mmap> {
    // SAFETY: threestar replaces its files by renaming, and never changes one in place.
    File::open(path)
        .and_then(|file| unsafe { memmap2::Mmap::map(&file) })
        .map_err(|cause| Error::input(path, cause))
}

pub(crate) struct Stored<'a>(SafeTensors<'a>);

impl<'a> Stored<'a> {
    /// What `decode` makes of the arrays and the metadata in `bytes`, if their checksum holds.
    pub fn open<T: Send>(
        bytes: &'a [u8],
        decode: impl FnOnce(&Self, Value) -> Decoded<T> + Send,
    ) -> Decoded<T> {
        let (_, header) = SafeTensors::read_metadata(bytes)
            .map_err(|cause| format!("it is damaged or cut short: {cause}"))?;
        let text = header
            .metadata()
            .as_ref()
            .and_then(|keys| keys.get(METADATA_KEY))
            .ok_or("threestar did not write it")?;
        let json: Value = serde_json::from_str(text)?;
        if let Some(format) = json["format"].as_u64().filter(|&format| format > MODEL_FORMAT.into())
        {
            return Err(format!("it has format {format}, and this version reads up to {MODEL_FORMAT}: upgrade threestar").into());
        }
        let file = Self(SafeTensors::deserialize(bytes)?);
        let is_damaged = || {
            let arrays = file
                .0
                .iter()
                .filter(|array| array.0 != CHECKSUM)
                .map(|(name, view)| (name, view.data()));
            file.0.tensor(CHECKSUM).is_ok_and(|sum| sum.data() != checksum(text, arrays.collect()))
        };
        match rayon::join(is_damaged, || decode(&file, json)) {
            (true, _) => Err("it is damaged: its checksum does not match".into()),
            (false, decoded) => decoded,
        }
    }

    pub fn has(&self, name: &str) -> bool {
        self.0.tensor(name).is_ok()
    }

    /// The array `name`, each of whose values has been through `convert`.
    fn converted<T: Element, U: Send>(
        &self,
        name: &str,
        convert: impl Fn(T) -> U + Sync,
    ) -> Decoded<Vec<U>> {
        let view = self.0.tensor(name)?;
        if view.dtype() != T::DTYPE {
            return Err(format!("{name} has the wrong type").into());
        }
        let values = view.data().par_chunks_exact(size_of::<T>()).with_min_len(1 << 16);
        Ok(values.map(|bytes| convert(bytemuck::pod_read_unaligned(bytes))).collect())
    }

    pub fn array<T: Element>(&self, name: &str) -> Decoded<Vec<T>> {
        self.converted(name, |value| value)
    }

    pub fn offsets(&self, name: &str) -> Decoded<Vec<usize>> {
        self.converted(name, |offset: u64| offset as usize)
    }

    pub fn flags(&self, name: &str) -> Decoded<Vec<bool>> {
        self.converted(name, |flag: u8| flag != 0)
    }

    pub fn texts(&self, name: &str) -> Decoded<Ids> {
        let text = String::from_utf8(self.array(&format!("{name}.bytes"))?)?;
        Ids::from_compressed(text, self.offsets(&format!("{name}.offsets"))?)
            .ok_or_else(|| format!("{name} is out of range").into())
    }

    /// An array that must be as long as another.
    pub fn beside<T: Element>(&self, name: &str, length: usize) -> Decoded<Vec<T>> {
        Some(self.array(name)?)
            .filter(|values| values.len() == length)
            .ok_or_else(|| format!("{name} has the wrong length").into())
    }
}
