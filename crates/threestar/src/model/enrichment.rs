//! The attributes that set each community apart.

use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use statrs::function::factorial::ln_binomial;

use super::Model;
use crate::backend::cpu::Sparse;
use crate::base::{Error, Result, Tally, grouped, require_option};
use crate::data::{AttributeTable, Attributes, Memberships, Network, Roster};
use crate::method::Features;

/// The false discovery rate at which an attribute counts as setting a community apart.
pub const FALSE_DISCOVERY_RATE: f64 = 0.05;

/// The most traits that a model keeps of a community.
const MOST_TRAITS: usize = 5;

/// An attribute that sets a community apart.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Trait {
    /// A word, or an attribute's name with any category or range.
    pub attribute: String,
    /// The fraction of the members that have it, among those for whom it is known.
    pub inside: f32,
    /// The same among the other nodes.
    pub outside: f32,
}

/// A value that is commoner among a community's members than among the other nodes.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Enrichment {
    /// The community.
    pub community: usize,
    /// The attribute's name.
    pub attribute: String,
    /// A category, a range of numbers or a word. It is empty where nodes simply have the attribute.
    pub value: String,
    /// The members that have it.
    pub count: usize,
    /// Their fraction of the members for whom the attribute is known.
    pub inside: f64,
    /// The same among the other nodes that have a community.
    pub outside: f64,
    /// The odds of a member to have it, over another node's, with a half added to each count.
    pub odds_ratio: f64,
    /// The chance of so many or more, were the members drawn at random: Fisher's exact test, one-sided.
    pub p_value: f64,
    /// That, corrected for every value in every community as by Benjamini and Hochberg.
    pub p_adjusted: f64,
}

/// One value in one community.
#[derive(Debug, Clone, Copy)]
struct Test {
    community: usize,
    feature: usize,
    /// Those that have it, and those for whom it is known: among the members, and among all.
    inside: [u64; 2],
    all: [u64; 2],
    log_p: f64,
    adjusted: f64,
}

impl Test {
    /// The fraction that have it, inside and outside.
    fn fractions(&self) -> [f64; 2] {
        let Self { inside, all, .. } = *self;
        [
            inside[0] as f64 / inside[1] as f64,
            (all[0] - inside[0]) as f64 / (all[1] - inside[1]) as f64,
        ]
    }

    fn odds_ratio(&self) -> f64 {
        let Self { inside, all, .. } = *self;
        let odds = |have: u64, known: u64| (have as f64 + 0.5) / ((known - have) as f64 + 0.5);
        odds(inside[0], inside[1]) / odds(all[0] - inside[0], all[1] - inside[1])
    }
}

/// The log of the hypergeometric chance that `count` or more of so many `drawn` are among those that `have` it,
/// for a count above the mean.
fn log_tail([count, drawn]: [u64; 2], [have, all]: [u64; 2]) -> f64 {
    let first =
        ln_binomial(have, count) + ln_binomial(all - have, drawn - count) - ln_binomial(all, drawn);
    let mut term = 1.0;
    let mut sum = 1.0;
    for more in count..have.min(drawn) {
        term *= ((have - more) * (drawn - more)) as f64
            / ((more + 1) * (all + more + 1 - have - drawn)) as f64;
        sum += term;
        if term < 1e-12 * sum {
            break;
        }
    }
    (first + f64::ln(sum)).min(0.0)
}

/// The tests that pass at a false discovery `rate`, by community and then the surest first.
fn discoveries(features: &Features, memberships: &Memberships, rate: f64) -> Result<Vec<Test>> {
    let k = memberships.shares.k();
    let width = features.features.len();
    let nodes = 0..memberships.least.len();
    // The last row is for all nodes that have a community.
    let pairs = nodes.flat_map(|node| {
        let own = memberships.of(node).iter().map(|share| share.0);
        own.chain(memberships.of(node).first().map(|_| k as u32)).map(move |row| (row, node))
    });
    let (rows, members): (Vec<u32>, Vec<usize>) = pairs.unzip();
    let (starts, places) = grouped(&rows, k + 1);
    // A source has a column too, after the features'. Counts in f32 are exact up to 16 million.
    let fill = |(): &mut (), row: usize, tally: &mut Tally| {
        for node in places[starts[row]..starts[row + 1]].iter().map(|&at| members[at as usize]) {
            for &feature in features.amounts.pattern.row(node) {
                tally.add(feature as usize, 1.0);
            }
            for (source, _) in features.runs(node) {
                tally.add(width + source, 1.0);
            }
        }
    };
    let counts = Sparse::tallied((k + 1, width + features.sources.len()), || (), fill)?;
    let mut totals = vec![0; counts.pattern.width];
    for (column, count) in counts.row(k) {
        totals[column] = count as u64;
    }
    let tests_of = |community: usize| {
        let known: hashbrown::HashMap<_, _> =
            counts.row(community).filter(|own| own.0 >= width).collect();
        let tests =
            counts.row(community).filter(|own| own.0 < width).filter_map(|(feature, count)| {
                let source = width + features.source_of[feature] as usize;
                let inside = [count as u64, known[&source] as u64];
                let all = [totals[feature], totals[source]];
                let test = || Test {
                    community,
                    feature,
                    inside,
                    all,
                    log_p: log_tail(inside, all),
                    adjusted: 1.0,
                };
                (inside[0] * all[1] > all[0] * inside[1]).then(test)
            });
        Vec::from_iter(tests)
    };
    let mut tests: Vec<Test> = (0..k).into_par_iter().flat_map_iter(tests_of).collect();
    tests.par_sort_by(|a, b| a.log_p.total_cmp(&b.log_p));
    let made = (k * totals[..width].iter().filter(|&&count| count > 0).count()) as f64;
    let mut least = 1.0f64;
    for (rank, test) in tests.iter_mut().enumerate().rev() {
        least = least.min(test.log_p.exp() * made / (rank + 1) as f64);
        test.adjusted = least;
    }
    tests.retain(|test| test.adjusted <= rate);
    tests.sort_by_key(|test| test.community);
    Ok(tests)
}

/// Each community's most telling `features`.
pub(super) fn traits(features: &Features, memberships: &Memberships) -> Result<Vec<Vec<Trait>>> {
    let mut traits = vec![Vec::<Trait>::new(); memberships.shares.k()];
    for test in discoveries(features, memberships, FALSE_DISCOVERY_RATE)? {
        let own = &mut traits[test.community];
        if own.len() == MOST_TRAITS {
            continue;
        }
        // Two attributes may have the same word.
        let attribute = features.features[test.feature].name();
        if own.iter().all(|other| other.attribute != attribute) {
            let [inside, outside] = test.fractions().map(|fraction| fraction as f32);
            own.push(Trait { attribute, inside, outside });
        }
    }
    Ok(traits)
}

impl Model {
    /// The values in `table` that set each community apart at a false discovery `rate`, by community and then the surest
    /// first. Ids that the model lacks are passed over.
    ///
    /// # Errors
    /// If the rate is not from 0 to 1, or no id is one of the model's nodes.
    pub fn enrich(&self, table: AttributeTable, rate: f64) -> Result<Vec<Enrichment>> {
        let roster = Roster::new(self.kind, &self.ids);
        table.require_match(self.kind, &roster)?;
        self.enrichments(&table.finish(&roster), rate)
    }

    /// The same for all attributes of the `network` that was fitted.
    ///
    /// # Errors
    /// If it is another one, or has none.
    pub fn enrich_from(&self, network: &Network, rate: f64) -> Result<Vec<Enrichment>> {
        self.require_fitted_to(network)?;
        let none = || Error::InvalidInput("the fit had no attributes: name a table of them".into());
        self.enrichments(network.attributes().ok_or_else(none)?, rate)
    }

    fn enrichments(&self, attributes: &Attributes, rate: f64) -> Result<Vec<Enrichment>> {
        require_option((0.0..=1.0).contains(&rate), "fdr", "must be from 0 to 1")?;
        let features = Features::of_all(attributes)?;
        let memberships =
            Memberships { shares: self.shares.clone(), least: self.least_shares.clone() };
        let enrichment = |test: Test| {
            let feature = &features.features[test.feature];
            let [inside, outside] = test.fractions();
            Enrichment {
                community: test.community,
                attribute: feature.attribute.clone(),
                value: feature.value.clone(),
                count: test.inside[0] as usize,
                inside,
                outside,
                odds_ratio: test.odds_ratio(),
                p_value: test.log_p.exp(),
                p_adjusted: test.adjusted,
            }
        };
        Ok(discoveries(&features, &memberships, rate)?.into_iter().map(enrichment).collect())
    }
}
