//! Edges that are held column by column, as in a data frame.

use super::NetworkBuilder;
use super::ids::Interner;
use crate::base::{Error, Result};

/// A column of ids.
#[derive(Debug, Clone, Copy)]
pub enum IdColumn<'a> {
    /// Whole numbers. Each is the same node as the text that it prints as.
    Numbers(&'a [i64]),
    /// Each row's place in a list of ids.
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

    /// The code that `interner` gives the id in `row`. `known` holds those of a list's ids, plus one.
    #[inline]
    fn code(&self, row: usize, interner: &mut Interner, known: &mut Vec<u32>) -> Option<u32> {
        match self {
            Self::Numbers(numbers) => Some(interner.code_of_number(numbers[row])),
            Self::Coded(codes, ids) => {
                known.resize(ids.len(), 0);
                let known = known.get_mut(codes[row] as usize)?;
                if *known == 0 {
                    let id = Some(&ids[codes[row] as usize]).filter(|id| !id.is_empty())?;
                    *known = interner.code(id) + 1;
                }
                Some(*known - 1)
            }
        }
    }
}

impl NetworkBuilder {
    /// Adds an edge for each row of the columns of its two or three `ends`.
    ///
    /// # Errors
    /// If the columns differ in length, or a row has an empty id or a bad weight. It names the row, from 0.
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
        for row in 0..ends[0].rows() {
            let in_row =
                |cause: &dyn std::fmt::Display| Error::InvalidInput(format!("row {row}: {cause}"));
            let mut codes = [0; ENDS];
            let weight = weights.map_or(1.0, |weights| weights[row]);
            self.check::<ENDS>(weight).map_err(|error| in_row(&error))?;
            for end in 0..ENDS {
                let code =
                    ends[end].code(row, &mut self.interners[end.min(last_type)], &mut known[end]);
                codes[end] = code.ok_or_else(|| in_row(&"an id is missing or empty"))?;
            }
            self.push(codes, weight);
        }
        Ok(())
    }
}
