//! Node ids: any text, in a canonical order.

use std::cmp::Ordering;
use std::hash::BuildHasher;

use hashbrown::HashTable;
use rayon::prelude::*;

use crate::base::are_offsets;

/// The ids of one type of node.
///
/// In a network, whole numbers come first and in numeric order, then other text in byte order.
#[derive(Debug, Clone, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct Ids {
    text: String,
    ends: Vec<usize>,
}

impl Ids {
    /// Ids from their text, one after another, and where each starts and the last ends. `None` if those do not cut it.
    pub fn from_compressed(text: String, mut offsets: Vec<usize>) -> Option<Self> {
        let cuts = are_offsets(&offsets, text.len())
            && offsets.iter().all(|&at| text.is_char_boundary(at));
        cuts.then(|| offsets.remove(0)).map(|_| Self { text, ends: offsets })
    }

    /// How many there are.
    pub fn len(&self) -> usize {
        self.ends.len()
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.ends.is_empty()
    }

    /// The id at `index`, which must be below [`len`](Self::len).
    #[inline]
    pub fn get(&self, index: usize) -> &str {
        let start = if index == 0 { 0 } else { self.ends[index - 1] };
        &self.text[start..self.ends[index]]
    }

    /// All of them, in order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &str> {
        (0..self.len()).map(|index| self.get(index))
    }

    /// Where `id` is, among ids in a network's order.
    pub fn position(&self, id: &str) -> Option<usize> {
        let mut low = 0;
        let mut high = self.len();
        while low < high {
            let middle = low.midpoint(high);
            match order(self.get(middle)).cmp(&order(id)) {
                Ordering::Less => low = middle + 1,
                Ordering::Equal => return Some(middle),
                Ordering::Greater => high = middle,
            }
        }
        None
    }

    /// Pairs of ids that a person would take for one: `7.0` and `7`, or the same text with
    /// another kind of space or with its accents encoded another way.
    pub fn look_alikes(&self) -> impl Iterator<Item = [&str; 2]> {
        self.iter().filter(|id| !id.is_ascii() || id.ends_with(".0")).filter_map(|id| {
            let plain = super::tidy::plain_form(id);
            let plain = plain.strip_suffix(".0").filter(|whole| is_number(whole)).unwrap_or(&plain);
            Some([id, self.get((plain != id).then(|| self.position(plain))??)])
        })
    }

    /// These ids in a network's order, and each one's place there.
    pub(crate) fn sorted(&self) -> (Self, Vec<u32>) {
        let mut ranked = Vec::from_iter(0..self.len());
        ranked.par_sort_unstable_by_key(|&index| order(self.get(index)));
        let mut places = vec![0; self.len()];
        for (&index, place) in ranked.iter().zip(0..) {
            places[index] = place;
        }
        (ranked.into_iter().map(|index| self.get(index)).collect(), places)
    }

    pub(crate) fn are_in_order(&self) -> bool {
        self.iter().map(order).is_sorted_by(|one, next| one < next)
    }

    pub(crate) fn bytes(&self) -> usize {
        self.text.len() + size_of_val(&self.ends[..])
    }

    /// Adds one at the end.
    #[inline]
    pub fn push(&mut self, id: &str) {
        self.text.push_str(id);
        self.ends.push(self.text.len());
    }
}

impl<S: AsRef<str>> FromIterator<S> for Ids {
    fn from_iter<I: IntoIterator<Item = S>>(ids: I) -> Self {
        let mut all = Self::default();
        for id in ids {
            all.push(id.as_ref());
        }
        all
    }
}

/// Whole numbers below this are their own code, which spares hashing them.
const FIRST_TEXT_CODE: u32 = 1 << 25;

/// Whether `id` is how a whole number prints. `007` is not, and so stays apart from `7`.
#[inline]
fn is_number(id: &str) -> bool {
    match id.as_bytes() {
        [] | [b'0', _, ..] => false,
        digits => digits.iter().all(u8::is_ascii_digit),
    }
}

/// The key of the canonical order.
pub(super) fn order(id: &str) -> (usize, &str) {
    (if is_number(id) { id.len() } else { usize::MAX }, id)
}

/// Numbers ids from 0, in the order in which they are met.
#[derive(Debug, Default)]
pub struct IdTable {
    ids: Ids,
    numbers: HashTable<(Tag, u32)>,
    hasher: foldhash::fast::RandomState,
}

/// A short id and its length, or else where a long one lies. So a lookup in a table that is too large for
/// the cache misses it once or twice, and not three times.
type Tag = [u8; 12];

const LONG: u8 = u8::MAX;

impl IdTable {
    #[inline]
    fn text<'a>(ids: &'a Ids, tag: &'a Tag) -> &'a [u8] {
        match *tag {
            [a, b, c, d, e, f, g, ref length @ .., LONG] => {
                let start = u64::from_le_bytes([a, b, c, d, e, f, g, 0]) as usize;
                &ids.text.as_bytes()[start..start + u32::from_le_bytes(*length) as usize]
            }
            [ref bytes @ .., length] => &bytes[..length.into()],
        }
    }

    /// The number of `id`, if it has been met.
    #[inline]
    pub fn get(&self, id: &str) -> Option<usize> {
        let found = self.numbers.find(self.hasher.hash_one(id.as_bytes()), |entry| {
            Self::text(&self.ids, &entry.0) == id.as_bytes()
        });
        found.map(|entry| entry.1 as usize)
    }

    /// The number of `id`, which is the next if it is new.
    #[inline]
    pub fn number(&mut self, id: &str) -> usize {
        self.get(id).unwrap_or_else(|| self.add(id))
    }

    fn add(&mut self, id: &str) -> usize {
        let Self { ids, numbers, hasher } = self;
        let mut tag = [LONG; 12];
        if id.len() < tag.len() {
            tag[..id.len()].copy_from_slice(id.as_bytes());
            tag[11] = id.len() as u8;
        } else {
            tag[..7].copy_from_slice(&(ids.text.len() as u64).to_le_bytes()[..7]);
            tag[7..11].copy_from_slice(&(id.len() as u32).to_le_bytes());
        }
        ids.push(id);
        numbers.insert_unique(
            hasher.hash_one(id.as_bytes()),
            (tag, ids.len() as u32 - 1),
            |entry| hasher.hash_one(Self::text(ids, &entry.0)),
        );
        ids.len() - 1
    }

    /// The ids, by their numbers.
    pub fn ids(&self) -> &Ids {
        &self.ids
    }
}

/// Gives each id a provisional code as it is met.
#[derive(Debug, Default)]
pub(crate) struct Interner {
    numbers_seen: Vec<u64>,
    texts: IdTable,
}

/// The code of an id that is its own.
#[inline]
fn own_code(id: &str) -> Option<u32> {
    // It takes one loop, since the end of each could not be predicted.
    let digits =
        Some(id.as_bytes()).filter(|id| id.len() <= 8 && !matches!(id, [] | [b'0', _, ..]))?;
    let append = |number: u32, &digit: &u8| Some(number * 10 + char::from(digit).to_digit(10)?);
    digits.iter().try_fold(0, append).filter(|&number| number < FIRST_TEXT_CODE)
}

impl Interner {
    pub fn contains(&self, id: &str) -> bool {
        match own_code(id) {
            Some(number) => self
                .numbers_seen
                .get(number as usize / 64)
                .is_some_and(|seen| seen >> (number % 64) & 1 == 1),
            None => self.texts.get(id).is_some(),
        }
    }

    #[inline]
    pub fn code_of_number(&mut self, number: i64) -> u32 {
        if !(0..FIRST_TEXT_CODE.into()).contains(&number) {
            return self.code_of_text(itoa::Buffer::new().format(number));
        }
        let word = number as usize / 64;
        if word >= self.numbers_seen.len() {
            self.numbers_seen.resize(word + 1, 0);
        }
        self.numbers_seen[word] |= 1 << (number % 64);
        number as u32
    }

    #[inline]
    pub fn code(&mut self, id: &str) -> u32 {
        match own_code(id) {
            Some(number) => self.code_of_number(number.into()),
            None => self.code_of_text(id),
        }
    }

    #[inline]
    fn code_of_text(&mut self, id: &str) -> u32 {
        FIRST_TEXT_CODE + self.texts.number(id) as u32
    }
}

/// Turns the codes of several interners into positions in their common, canonical [`Ids`].
pub(crate) struct Numbering {
    /// For each 64 numbers: which were seen, and how many smaller ones were.
    numbers: Vec<(u64, u32)>,
    texts: Vec<Vec<u32>>,
}

impl Numbering {
    pub fn merge(parts: &[&Interner]) -> (Self, Ids) {
        let mut ids = Ids::default();
        let words = parts.iter().map(|part| part.numbers_seen.len()).max().unwrap_or(0);
        let mut digits = itoa::Buffer::new();
        let mut numbers = Vec::with_capacity(words);
        for word in 0..words {
            let seen =
                parts.iter().filter_map(|part| part.numbers_seen.get(word)).fold(0, |a, b| a | b);
            numbers.push((seen, ids.len() as u32));
            let mut left: u64 = seen;
            while left != 0 {
                ids.push(digits.format(word * 64 + left.trailing_zeros() as usize));
                left &= left - 1;
            }
        }

        let mut met = Vec::new();
        for (part, interner) in parts.iter().enumerate() {
            met.extend(
                interner
                    .texts
                    .ids
                    .iter()
                    .zip(0u32..)
                    .map(|(id, position)| (order(id), part as u32, position)),
            );
        }
        met.par_sort_unstable();
        let mut texts: Vec<_> = parts.iter().map(|part| vec![0; part.texts.ids.len()]).collect();
        for same in met.chunk_by(|a, b| a.0 == b.0) {
            for &(_, part, position) in same {
                texts[part as usize][position as usize] = ids.len() as u32;
            }
            ids.push(same[0].0.1);
        }
        (Self { numbers, texts }, ids)
    }

    #[inline]
    pub fn position(&self, part: usize, code: u32) -> u32 {
        match code.checked_sub(FIRST_TEXT_CODE) {
            Some(text) => self.texts[part][text as usize],
            None => {
                let (seen, smaller) = self.numbers[code as usize / 64];
                // Most numberings have no holes, and counting bits is slow on a processor that is not known to have an instruction for it.
                if seen == u64::MAX {
                    return smaller + code % 64;
                }
                smaller + (seen & ((1 << (code % 64)) - 1)).count_ones()
            }
        }
    }
}
