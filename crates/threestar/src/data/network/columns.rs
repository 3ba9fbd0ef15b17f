//! Edges that are held column by column, as in a data frame.

use super::NetworkBuilder;
use super::ids::Interner;
use crate::base::{Error, Result};

/// A column of ids.
#[derive(Debug, Clone, Copy)]
pub enum IdColumn<'a> {
    /// Whole numbers. Each is the same node as the text that it prints as.
    Numbers(&'a [i64]),
    /// Each row's place in a list of ids. A place outside the list is a blank.
    Coded(&'a [i64], &'a [String]),
}

impl IdColumn<'_> {
    /// The number of rows.
    pub fn rows(&self) -> usize {
        let (Self::Numbers(values) | Self::Coded(values, _)) = self;
        values.len()
    }

    /// The id in `row`, unless its code is out of range. A number is printed into `digits`.
    #[inline]
    pub fn get<'a>(&'a self, row: usize, digits: &'a mut itoa::Buffer) -> Option<&'a str> {
        match self {
            Self::Numbers(numbers) => Some(digits.format(numbers[row])),
            Self::Coded(codes, ids) => ids.get(codes[row] as usize).map(String::as_str),
        }
    }

    #[inline]
    fn is_blank(&self, row: usize) -> bool {
        match self {
            Self::Numbers(_) => false,
            Self::Coded(codes, ids) => ids.get(codes[row] as usize).is_none_or(String::is_empty),
        }
    }

    fn has_blanks(&self) -> bool {
        match self {
            Self::Numbers(_) => false,
            Self::Coded(codes, ids) => {
                ids.iter().any(String::is_empty)
                    || codes.iter().any(|&code| code as usize >= ids.len())
            }
        }
    }

    /// The code that `interner` gives the id in `row`. `known` holds those of a list's ids, plus one.
    #[inline]
    fn code(&self, row: usize, interner: &mut Interner, known: &mut Vec<u32>) -> u32 {
        match self {
            Self::Numbers(numbers) => interner.code_of_number(numbers[row]),
            Self::Coded(codes, ids) => {
                known.resize(ids.len(), 0);
                let place = codes[row] as usize;
                if known[place] == 0 {
                    known[place] = interner.code(&ids[place]) + 1;
                }
                known[place] - 1
            }
        }
    }
}

impl NetworkBuilder {
    /// Adds an edge for each row of the columns of its two or three `ends`. A row with a blank id is skipped.
    ///
    /// # Errors
    /// If the columns differ in length, or a row has a bad weight. It names the row, from 0.
    pub fn add_columns(&mut self, ends: &[IdColumn], weights: Option<&[f64]>) -> Result<()> {
        let mut lengths = ends.iter().map(IdColumn::rows).chain(weights.map(<[f64]>::len));
        match *ends {
            _ if !lengths.all(|rows| rows == ends[0].rows()) => {
                Err(Error::InvalidInput("the columns differ in length".into()))
            }
            [source, target] => self.add_each([source, target], weights),
            [user, tag, resource] => self.add_each([user, tag, resource], weights),
            _ => Err(Error::InvalidInput("an edge has two ends, or three".into())),
        }
    }

    fn add_each<const ENDS: usize>(
        &mut self,
        ends: [IdColumn; ENDS],
        weights: Option<&[f64]>,
    ) -> Result<()> {
        let mut known = [const { Vec::new() }; ENDS];
        let last_type = self.interners.len() - 1;
        let has_blanks = ends.iter().any(IdColumn::has_blanks);
        for row in 0..ends[0].rows() {
            if has_blanks && ends.iter().any(|end| end.is_blank(row)) {
                self.skip_blank();
                continue;
            }
            let weight = weights.map_or(1.0, |weights| weights[row]);
            self.check::<ENDS>(weight)
                .map_err(|cause| Error::InvalidInput(format!("row {row}: {cause}")))?;
            let codes: [u32; ENDS] = std::array::from_fn(|end| {
                ends[end].code(row, &mut self.interners[end.min(last_type)], &mut known[end])
            });
            self.push(codes, weight);
        }
        Ok(())
    }
}
