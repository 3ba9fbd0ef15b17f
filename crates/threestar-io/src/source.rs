//! The bytes of a file or of standard input, unpacked as they are read.

use std::fs::File;
use std::io::{self, BufReader, Cursor, Read};
use std::path::{Path, PathBuf};

use flate2::bufread::MultiGzDecoder;

use crate::error::require_local;
use crate::{Error, Result};

/// The path that stands for standard input.
pub const STANDARD_INPUT: &str = "-";

/// What is often passed by mistake, by its first bytes.
const UNREADABLE: [(&[u8], &str); 17] = [
    (b"\xd0\xcf\x11\xe0", "an old Excel workbook, or one with a password: save it as .xlsx or CSV"),
    (b"\xfd7zXZ\0", "packed with xz: pipe it in with xzcat, and pass - as the file"),
    (b"BZh91AY&SY", "packed with bzip2: pipe it in with bzcat, and pass - as the file"),
    (b"7z\xbc\xaf", "a 7z archive: unpack it"),
    (b"Rar!\x1a", "a RAR archive: unpack it"),
    (b"ARROW1\0", "an Arrow or Feather file: save it as Parquet"),
    (b"ORC\n", "an ORC file: save it as Parquet"),
    (b"Obj\x01", "an Avro file: save it as Parquet"),
    (b"\x93NUMPY", "a NumPy array: load it in Python, and pass it to threestar.fit"),
    (b"\x80\x04\x95", "a Python pickle: load it in Python, and pass it to threestar.fit"),
    (b"\x80\x05\x95", "a Python pickle: load it in Python, and pass it to threestar.fit"),
    (b"X\n\0\0\0", "R's RDS: save the edges with write.csv"),
    (b"RDX3\nX", "R's RData: save the edges with write.csv"),
    (b"MATLAB 5.0 MAT", "a MATLAB file: save the matrix as CSV or Matrix Market"),
    (b"\x89HDF", "an HDF5 file: save the edges as CSV or Parquet"),
    (b"SQLite format 3", "an SQLite database: save the edges as CSV"),
    (b"%PDF-", "a PDF: save the edges as CSV"),
];

/// What a zip archive is, unless it is an Excel workbook.
pub(crate) fn zipped_format(bytes: &[u8]) -> Option<&'static str> {
    let has = |part: &str| memchr::memmem::find(bytes, part.as_bytes()).is_some();
    let known = [
        ("xl/workbook.xml", None),
        ("xl/workbook.bin", Some("a binary Excel workbook: save it as .xlsx or CSV")),
        ("opendocument", Some("an OpenDocument file: save it as .xlsx or CSV")),
        (".npy", Some("NumPy's .npz: load it in Python, and pass it to threestar.fit")),
        ("[Content_Types].xml", None),
        ("", Some("a zip archive: unpack it")),
    ];
    known.into_iter().find(|known| has(known.0))?.1
}

type Stream<'a> = Box<dyn Read + Send + 'a>;

pub(crate) struct Source<'a> {
    /// What names it in messages.
    pub path: PathBuf,
    /// Whether these are the very bytes of a file at `path`, which can be opened again.
    pub is_plain_file: bool,
    /// What names it in the option `encoding`, unless it is the input.
    pub scope: String,
    head: Cursor<Vec<u8>>,
    rest: Stream<'a>,
    packing: Option<&'static str>,
}

impl<'a> Source<'a> {
    pub fn open(path: &Path) -> Result<Self> {
        if path == STANDARD_INPUT {
            return Self::new(Path::new("standard input"), io::stdin());
        }
        require_local(path)?;
        let source = Self::new(path, File::open(path).map_err(|cause| Error::input(path, cause))?)?;
        Ok(Self { is_plain_file: source.packing.is_none() && path.is_file(), ..source })
    }

    pub fn new(path: &Path, bytes: impl Read + Send + 'a) -> Result<Self> {
        let outer = Self::start(path, Box::new(bytes), None)?;
        let source = match outer.head() {
            [0x1f, 0x8b, ..] => {
                let plain = MultiGzDecoder::new(BufReader::with_capacity(1 << 16, outer));
                Self::start(path, Box::new(plain), Some("gzip"))?
            }
            // A frame, or a skippable one.
            [0x28, 0xb5, 0x2f, 0xfd, ..] | [0x50..=0x5f, 0x2a, 0x4d, 0x18, ..] => {
                let plain = zstd::Decoder::new(outer).map_err(|cause| Error::input(path, cause))?;
                Self::start(path, Box::new(plain), Some("zstd"))?
            }
            _ => outer,
        };
        let is_tar = source.head().get(257..).is_some_and(|rest| rest.starts_with(b"ustar"));
        let known = UNREADABLE.iter().find(|known| source.head().starts_with(known.0));
        match known.map(|known| known.1).or(is_tar.then_some("a tar archive: unpack it")) {
            Some(what) => Err(Error::input(path, format!("this is {what}"))),
            None => Ok(source),
        }
    }

    fn start(path: &Path, rest: Stream<'a>, packing: Option<&'static str>) -> Result<Self> {
        let path = path.to_owned();
        let head = Cursor::default();
        let mut source =
            Self { path, is_plain_file: false, scope: String::new(), head, rest, packing };
        let mut head = Vec::new();
        source.read_up_to(1024, &mut head)?;
        Ok(Self { head: Cursor::new(head), ..source })
    }

    /// This source, which the option `encoding` knows by `name`.
    pub fn known_as(self, name: &str) -> Self {
        Self { scope: format!("{name}="), ..self }
    }

    /// The first kilobyte.
    pub fn head(&self) -> &[u8] {
        self.head.get_ref()
    }

    /// Appends `count` bytes to `bytes`, or fewer at the end.
    pub fn read_up_to(&mut self, count: u64, bytes: &mut Vec<u8>) -> Result<usize> {
        self.take(count).read_to_end(bytes).map_err(|cause| match self.packing {
            Some(name) => Error::input(
                &self.path,
                format!("the {name} data are damaged or cut short: {cause}"),
            ),
            None => Error::input(&self.path, cause),
        })
    }
}

impl Read for Source<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        match self.head.read(buffer)? {
            0 => self.rest.read(buffer),
            count => Ok(count),
        }
    }
}
