//! Numbers as people write them: `0.5`, `0,5`, `1,234.5`, `1.234,5` or `1 234,5`.

use serde::Deserialize;

use threestar::{Setting, message};

use crate::Delimiter;
use crate::error::quote;
use crate::table::Complaint;

/// What separates a number's whole part from its fraction.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum DecimalMark {
    /// `1,234.5`
    Point,
    /// `1.234,5`
    Comma,
}

use DecimalMark::{Comma, Point};

/// Reads the weights of one file.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Numbers {
    pub mark: Option<DecimalMark>,
    /// Whether `1.234` may be over a thousand, as between semicolons or beside a plain `5`.
    doubts_points: bool,
}

impl Numbers {
    pub fn new(mark: Option<DecimalMark>) -> Self {
        Self { mark, doubts_points: false }
    }

    /// Takes the mark, unless it is known, from the first of `cells` that can be read only one way.
    pub fn learn<'a>(
        self,
        mut cells: impl Iterator<Item = &'a str> + Clone,
        delimiter: Delimiter,
    ) -> Self {
        let has = |point: bool| cells.clone().any(|cell| cell.contains('.') == point);
        let doubts_points = delimiter == Delimiter::Semicolon || (has(true) && has(false));
        let shown = |cell: &str| match (read(cell, Point), read(cell, Comma)) {
            (Some(_), None) => Some(Point),
            (None, Some(_)) => Some(Comma),
            _ => None,
        };
        Self { mark: self.mark.or_else(|| cells.find_map(shown)), doubts_points }
    }

    #[inline]
    pub fn parse(self, cell: &str) -> Result<f64, Complaint> {
        let is_plain = self.mark == Some(Point) || (self.mark.is_none() && !self.doubts_points);
        match cell.parse() {
            Ok(number) if is_plain || !cell.contains('.') => Ok(number),
            _ => self.parse_slowly(cell),
        }
    }

    fn parse_slowly(self, cell: &str) -> Result<f64, Complaint> {
        if let Some(number) = self.mark.and_then(|mark| read(cell, mark)) {
            return Ok(number);
        }
        let cause = match (self.mark, read(cell, Point), read(cell, Comma)) {
            (_, None, None) if is_blank(cell) => return Err(missing_weight()),
            (_, None, None) => {
                message![
                    "is not a number; ",
                    Setting::new("weight", "none"),
                    " reads the file without weights"
                ]
            }
            (Some(_), ..) => "does not have the decimal mark of the other weights".into(),
            (None, Some(one), Some(other)) if one != other => {
                message![
                    format!("could be {one} or {other}: pass "),
                    Setting::new("decimal", "point"),
                    " or ",
                    Setting::new("decimal", "comma")
                ]
            }
            (None, Some(number), _) | (None, _, Some(number)) => return Ok(number),
        };
        Err(message![format!("the weight {} ", quote(cell)), cause])
    }
}

pub(crate) fn missing_weight() -> Complaint {
    message![
        "the weight is missing; ",
        Setting::new("weight", "none"),
        " reads the file without weights"
    ]
}

/// Whether a cell is a finite number, with either mark.
pub(crate) fn is_number(cell: &str) -> bool {
    let with_marks = || read(cell, Point).or_else(|| read(cell, Comma));
    cell.bytes().any(|byte| byte.is_ascii_digit())
        && cell.parse().ok().or_else(with_marks).is_some_and(f64::is_finite)
}

/// Whether a cell is empty, or is what programs write for a missing number.
#[inline]
pub(crate) fn is_blank(cell: &str) -> bool {
    const WORDS: [&str; 10] =
        ["NA", "N/A", "NaN", "null", "None", "<NA>", "\\N", "#N/A", "#REF!", "#VALUE!"];
    match cell.as_bytes() {
        [] => true,
        [b'0'..=b'9', ..] => false,
        _ => WORDS.iter().any(|word| word.eq_ignore_ascii_case(cell)),
    }
}

fn read(cell: &str, mark: DecimalMark) -> Option<f64> {
    let (mark, other) = if mark == Point { ('.', ',') } else { (',', '.') };
    let (whole, fraction) =
        cell.split_once(mark).map_or((cell, None), |parts| (parts.0, Some(parts.1)));
    let groups: Vec<&str> = whole.split([other, ' ', '\u{a0}', '\u{202f}', '\'', '’']).collect();
    if let [first, rest @ ..] = &groups[..]
        && !rest.is_empty()
    {
        let is_digits = |group: &str| group.bytes().all(|byte| byte.is_ascii_digit());
        let first = first.trim_start_matches(['+', '-']);
        let starts_well =
            (1..=3).contains(&first.len()) && is_digits(first) && !first.starts_with('0');
        if !(starts_well && rest.iter().all(|group| group.len() == 3 && is_digits(group))) {
            return None;
        }
    }
    let whole = groups.concat().replace('−', "-");
    fraction.map_or_else(|| whole.parse(), |fraction| format!("{whole}.{fraction}").parse()).ok()
}

/// Whether these cells all read as years, dates or seconds (or finer) since 1970.
pub(crate) fn are_times<'a>(mut cells: impl Iterator<Item = &'a str>) -> bool {
    let is_time = |value: f64| {
        let is_epoch = [1.0, 1e3, 1e6, 1e9].iter().any(|unit| (1e8..4e9).contains(&(value / unit)));
        let is_whole_in =
            |range: std::ops::Range<f64>| value.fract() == 0.0 && range.contains(&value);
        is_epoch
            || is_whole_in(1900.0..2100.0)
            || is_whole_in(19e6..21e6)
            || is_whole_in(19e12..21e12)
    };
    cells.all(|cell| cell.parse().is_ok_and(is_time) || is_date(cell))
}

/// Whether the cells are numbers, but for a few that are then best refused by their place.
pub(crate) fn are_mostly_numbers<'a>(cells: impl Iterator<Item = &'a str> + Clone) -> bool {
    5 * cells.clone().filter(|cell| !is_number(cell)).count() < cells.count()
}

/// Whether the cells count up from `first`.
pub(crate) fn count_from<S: AsRef<str>>(first: usize, cells: impl IntoIterator<Item = S>) -> bool {
    cells.into_iter().zip(first..).all(|(cell, number)| cell.as_ref().parse() == Ok(number))
}

/// Whether there are at least three cells, and they count up from 0 or from 1.
pub(crate) fn are_counting<S: AsRef<str>>(cells: impl Iterator<Item = S> + Clone) -> bool {
    cells.clone().nth(2).is_some() && (count_from(0, cells.clone()) || count_from(1, cells))
}

/// `7` for `7.0`, as a data frame writes whole numbers in a column that has a blank.
pub(crate) fn unpadded(id: &str) -> Option<&str> {
    id.strip_suffix(".0").filter(|whole| whole.parse::<u64>().is_ok())
}

/// Whether a cell is like `2024-01-05`, `5/1/24` or `10:30`.
pub(crate) fn is_date(cell: &str) -> bool {
    cell.starts_with(|first: char| first.is_ascii_digit())
        && (cell.matches(['-', '/', '.']).count() >= 2 || cell.contains(':'))
        && !is_number(cell)
}
