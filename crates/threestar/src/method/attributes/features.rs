//! Attributes of any kind as one sparse matrix: the further leaves of each node's star.

use std::ops::Range;

use rayon::prelude::*;

use super::coding::Coding;
use crate::backend::cpu::Sparse;
use crate::base::{Result, Tally, grouped, offsets};
use crate::data::Attributes;
use crate::method::tuning;

/// What the attributes that nodes simply have or lack are called together.
const BAG: &str = "attributes";

/// And the columns of an embedding.
const VECTOR: &str = "vector";

/// A category, a range of numbers or a word of some attribute, or just the attribute.
#[derive(Debug, Clone)]
pub(crate) struct Feature {
    pub attribute: String,
    pub value: String,
    /// Whether the value makes sense without the attribute's name, as a word or a list's item does.
    pub is_word: bool,
}

/// Features that are known or missing together: those of one attribute, or all that nodes simply have or lack.
#[derive(Debug, Clone)]
pub(crate) struct Source {
    pub name: String,
    pub features: Range<usize>,
}

pub(crate) struct Features {
    /// A row for each node, with its amount of each feature.
    pub amounts: Sparse,
    pub features: Vec<Feature>,
    pub sources: Vec<Source>,
    /// Each feature's source.
    pub source_of: Vec<u32>,
}

impl Feature {
    /// What a person calls it.
    pub fn name(&self) -> String {
        match (self.value.as_str(), self.is_word) {
            ("", _) => self.attribute.clone(),
            (value, true) => value.to_owned(),
            (value, false) => format!("{}: {value}", self.attribute),
        }
    }
}

impl Features {
    /// Those of all `attributes`, with a source for each that is no amount.
    pub fn of_all(attributes: &Attributes) -> Result<Self> {
        Self::of(attributes, false)
    }

    /// Those of the attributes that a fit may use, with one source for an embedding.
    pub fn for_fit(attributes: &Attributes) -> Result<Self> {
        Self::of(attributes, true)
    }

    fn of(attributes: &Attributes, is_for_fit: bool) -> Result<Self> {
        let count = attributes.names.len();
        let (starts, entries) = grouped(&attributes.columns, count);
        let values = |attribute: usize| {
            let own = &entries[starts[attribute]..starts[attribute + 1]];
            own.iter().map(|&entry| attributes.number(entry as usize))
        };
        let wanted = Vec::from_iter(
            (0..count)
                .filter(|&at| (attributes.are_used[at] || !is_for_fit) && values(at).len() > 0),
        );
        let (bag, mut others) = split_bag(attributes, wanted, values);
        let has_fractions =
            |&attribute: &usize| values(attribute).any(|value| value.fract() != 0.0);
        others.sort_by_cached_key(|attribute| !has_fractions(attribute));
        let vector = Some(others.partition_point(has_fractions));
        let vector = vector.filter(|&width| is_for_fit && width >= tuning::LEAST_VECTOR);
        let positive = || bag.iter().flat_map(|&at| values(at)).filter(|&value| value > 0.0);
        let typical = match attributes.values.is_empty() {
            true => 1.0,
            false => positive().sum::<f64>() / positive().count().max(1) as f64,
        };
        let code = |&attribute: &usize| {
            let mut values = Vec::from_iter(values(attribute));
            values.sort_unstable_by(f64::total_cmp);
            if attributes.are_text[attribute] {
                return Coding::of_texts(attributes, &values);
            }
            let (coding, names) = Coding::of_numbers(&values);
            (coding, names, false)
        };
        let coded: Vec<_> = others.par_iter().map(code).collect();

        let mut codings = Vec::from_iter((0..count).map(|_| None));
        let mut features = Vec::new();
        let mut sources = Vec::new();
        let name = |attribute: usize| attributes.names.get(attribute).to_owned();
        for &attribute in &bag {
            codings[attribute] = Some((features.len(), Coding::Amount));
            features.push(Feature {
                attribute: name(attribute),
                value: String::new(),
                is_word: false,
            });
        }
        if let [first, rest @ ..] = &bag[..] {
            let name = if rest.is_empty() { name(*first) } else { BAG.to_owned() };
            sources.push(Source { name, features: 0..bag.len() });
        }
        for (&attribute, (coding, values, is_word)) in others.iter().zip(coded) {
            let first = features.len();
            let feature = |value| Feature { attribute: name(attribute), value, is_word };
            features.extend(values.into_iter().map(feature));
            sources.push(Source { name: name(attribute), features: first..features.len() });
            codings[attribute] = Some((first, coding));
        }
        if let Some(width) = vector {
            let first = sources.len() - others.len();
            let features = sources[first].features.start..sources[first + width - 1].features.end;
            sources.splice(first..first + width, [Source { name: VECTOR.to_owned(), features }]);
        }

        let fill = |(): &mut (), node: usize, tally: &mut Tally| {
            for entry in attributes.span(node) {
                if let Some((first, coding)) = &codings[attributes.columns[entry] as usize] {
                    let add = |place: usize, amount| tally.add(first + place, amount);
                    coding.features(attributes.number(entry), typical, add);
                }
            }
        };
        let amounts = Sparse::tallied((attributes.offsets.len() - 1, features.len()), || (), fill)?;
        Ok(Self::new(amounts, features, sources))
    }

    fn new(amounts: Sparse, features: Vec<Feature>, sources: Vec<Source>) -> Self {
        let numbered = sources.iter().zip(0..);
        let source_of =
            numbered.flat_map(|(own, at)| own.features.clone().map(move |_| at)).collect();
        Self { amounts, features, sources, source_of }
    }

    /// Only those of the sources that are `kept`, by their places.
    pub fn only(self, kept: &[usize]) -> Result<Self> {
        if kept.len() == self.sources.len() {
            return Ok(self);
        }
        let firsts = offsets(kept.iter().map(|&source| self.sources[source].features.len()));
        let mut numbers = vec![None; self.features.len()];
        let mut features = Vec::new();
        for feature in kept.iter().flat_map(|&source| self.sources[source].features.clone()) {
            numbers[feature] = Some(features.len());
            features.push(self.features[feature].clone());
        }
        let source = |(&source, ends): (&usize, &[usize])| Source {
            name: self.sources[source].name.clone(),
            features: ends[0]..ends[1],
        };
        let fill = |(): &mut (), node: usize, tally: &mut Tally| {
            for (feature, amount) in self.amounts.row(node) {
                numbers[feature].into_iter().for_each(|number| tally.add(number, amount));
            }
        };
        let amounts =
            Sparse::tallied((self.amounts.pattern.height(), features.len()), || (), fill)?;
        Ok(Self::new(amounts, features, kept.iter().zip(firsts.windows(2)).map(source).collect()))
    }

    /// The places in the row of `node` that each source has, with its number.
    pub fn runs(&self, node: usize) -> impl Iterator<Item = (usize, Range<usize>)> {
        let columns = &self.amounts.pattern.columns;
        let mut rest = self.amounts.pattern.span(node);
        std::iter::from_fn(move || {
            let source = self.source_of[*columns[rest.clone()].first()? as usize] as usize;
            let end = self.sources[source].features.end as u32;
            let length = columns[rest.clone()].partition_point(|&feature| feature < end);
            rest.start += length;
            Some((source, rest.start - length..rest.start))
        })
    }
}

/// The `wanted` attributes that are amounts, as of words, and the others.
///
/// An attribute is an amount if all its `values` are 1; or if most nodes have none of it, and there are many such.
fn split_bag<Values: ExactSizeIterator<Item = f64>>(
    attributes: &Attributes,
    wanted: Vec<usize>,
    values: impl Fn(usize) -> Values,
) -> (Vec<usize>, Vec<usize>) {
    let described = attributes.described();
    let is_sparse = |&attribute: &usize| {
        !attributes.are_text[attribute]
            && values(attribute).all(|value| value >= 0.0)
            && 2 * values(attribute).filter(|&value| value > 0.0).count() <= described
    };
    let are_many = wanted.iter().copied().filter(is_sparse).nth(tuning::LEAST_BAG - 1).is_some();
    wanted.into_iter().partition(|attribute| {
        let is_flag = |value: f64| value == 1.0 || (are_many && value == 0.0);
        (!attributes.are_text[*attribute] && values(*attribute).all(is_flag))
            || (are_many && is_sparse(attribute))
    })
}
