//! How one attribute's values become features: a category, a range of numbers, a word, or an amount.

use hashbrown::HashMap;

use crate::data::Attributes;
use crate::method::tuning;

/// What separates the items of a list in one cell.
const SEPARATORS: [char; 2] = ['|', ';'];

pub(super) enum Coding {
    /// One feature, of which a node has more or less.
    Amount,
    /// A feature for each range up to one of `ends`, and then for each of `codes`. Both ascend.
    Numbers { ends: Vec<f64>, codes: Vec<f64> },
    /// The features of each text, by its place.
    Texts(HashMap<u32, Vec<u32>>),
}

impl Coding {
    /// That of an attribute with these `numbers`, which ascend, and each feature's value as text.
    ///
    /// Whole numbers may be codes, as of dormitories, or measures, as of age. So they are both, unless they are few.
    pub fn of_numbers(numbers: &[f64]) -> (Self, Vec<String>) {
        let runs = Vec::from_iter(numbers.chunk_by(|a, b| a == b));
        let are_few = runs.len() <= 2 * tuning::RANGES && 2 * runs.len() <= numbers.len();
        let may_be_codes = numbers.iter().all(|number| number.fract() == 0.0)
            && runs.len() * tuning::RANGES <= numbers.len();
        let mut names = Vec::new();
        let mut ends = Vec::new();
        let mut first = 0;
        for range in (1..=tuning::RANGES).filter(|_| !are_few) {
            let end = numbers[(numbers.len() * range).div_ceil(tuning::RANGES) - 1];
            if numbers.get(first).is_some_and(|&start| start <= end) {
                names.push(format!("{} to {}", short(numbers[first]), short(end)));
                ends.push(end);
                first = numbers.partition_point(|&number| number <= end);
            }
        }
        let coded = runs.iter().filter(|run| (are_few || may_be_codes) && run.len() > 1);
        let codes = Vec::from_iter(coded.map(|run| run[0]));
        names.extend(codes.iter().map(f64::to_string));
        (Self::Numbers { ends, codes }, names)
    }

    /// The same for texts, by their `places`. Those that mostly recur are categories, and others are cut into
    /// words. It also tells whether the features are words or items of lists. What only one node has is no feature.
    pub fn of_texts(attributes: &Attributes, places: &[f64]) -> (Self, Vec<String>, bool) {
        let text = |run: &[f64]| attributes.texts.get(run[0] as usize);
        let runs = Vec::from_iter(places.chunk_by(|a, b| a == b));
        let number = |run: &[f64]| text(run).parse().ok().filter(|own: &f64| own.is_finite());
        let mut numbers = Vec::from_iter(places.chunks(1).filter_map(number));
        // A few words among measures, such as `?`, stand for none.
        if 5 * numbers.len() > 4 * places.len() && numbers.iter().any(|own| own.fract() != 0.0) {
            numbers.sort_unstable_by(f64::total_cmp);
            let (coding, names) = Self::of_numbers(&numbers);
            let features = |run: &&[f64]| {
                let mut own = Vec::new();
                number(run)
                    .into_iter()
                    .for_each(|value| coding.features(value, 1.0, |at, _| own.push(at as u32)));
                (run[0] as u32, own)
            };
            return (Self::Texts(runs.iter().map(features).collect()), names, false);
        }
        let count = |test: &dyn Fn(&[f64]) -> bool| -> usize {
            runs.iter().filter(|run| test(run)).map(|run| run.len()).sum()
        };
        let words = |run: &[f64]| text(run).split_whitespace().count();
        let items = |run: &[f64]| text(run).split(SEPARATORS).count();
        let is_list =
            10 * count(&|run| items(run) > 1 && words(run) <= 3 * items(run)) > places.len();
        let is_free = !is_list && 2 * count(&|run| run.len() == 1 && words(run) > 1) > places.len()
            || 2 * count(&|run| words(run) > 3 * items(run).max(2)) > places.len();
        let cut = |run: &&[f64]| -> Vec<String> {
            let mut tokens = match (is_free, is_list) {
                (true, _) => {
                    let words = text(run).split(|one: char| !one.is_alphanumeric());
                    words.map(str::to_lowercase).collect()
                }
                (_, true) => text(run).split(SEPARATORS).map(|item| item.trim().into()).collect(),
                _ => vec![text(run).to_owned()],
            };
            tokens.retain(|token| !token.is_empty());
            tokens.sort_unstable();
            tokens.dedup();
            tokens
        };
        let tokens = Vec::from_iter(runs.iter().map(cut));
        let mut counts = HashMap::<&str, usize>::new();
        for (own, run) in tokens.iter().zip(&runs) {
            for token in own {
                *counts.entry(token).or_default() += run.len();
            }
        }
        let mut names = Vec::from_iter(counts.into_iter().filter(|own| own.1 > 1).map(|own| own.0));
        names.sort_unstable();
        let numbers: HashMap<&str, u32> = names.iter().copied().zip(0..).collect();
        let features = |own: &Vec<String>| {
            own.iter().filter_map(|token| numbers.get(token.as_str()).copied()).collect()
        };
        let coding = runs.iter().map(|run| run[0] as u32).zip(tokens.iter().map(features));
        (
            Self::Texts(coding.collect()),
            names.iter().map(|&name| name.into()).collect(),
            is_free || is_list,
        )
    }

    /// Calls `add` with the place and the amount of each feature of a value. `typical` is a usual amount.
    #[inline]
    pub fn features(&self, value: f64, typical: f64, mut add: impl FnMut(usize, f32)) {
        match self {
            Self::Amount if value == typical => add(0, 1.0),
            Self::Amount if value > 0.0 => {
                add(0, ((1.0 + value / typical).log2() as f32).clamp(1e-3, 64.0))
            }
            Self::Amount => {}
            Self::Numbers { ends, codes } => {
                // One value is one observation, however it is read.
                let amount = if ends.is_empty() || codes.is_empty() { 1.0 } else { 0.5 };
                if !ends.is_empty() {
                    add(ends.partition_point(|&end| end < value), amount);
                }
                let place = codes.partition_point(|&code| code < value);
                if codes.get(place) == Some(&value) {
                    add(ends.len() + place, amount);
                }
            }
            Self::Texts(features) => {
                for &feature in &features[&(value as u32)] {
                    add(feature as usize, 1.0);
                }
            }
        }
    }
}

/// `number` to four significant digits, unless it is whole.
fn short(number: f64) -> f64 {
    if number.fract() == 0.0 { number } else { format!("{number:.3e}").parse().unwrap_or(number) }
}
