//! The mixed-membership stochastic folksonomy of Anandkumar and Sedghi.

use std::ops::Range;

use rand::RngExt;
use rand::rngs::SmallRng;
use rand_distr::{Distribution, Poisson};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::population::{Mixing, Population, Urn};
use super::{MOST_EDGES, Planted};
use crate::base::{Observer, Result, require};
use crate::data::{Kind, Shares};

/// No triple is likelier than this, which bounds the draws that are thrown away.
const LIKELIEST: f64 = 0.999;

/// The settings of a planted folksonomy.
///
/// With P = (p - q) I + q, F = Π_U' P and F~ = Π_T' P~, a triple is present with probability
/// Σ_c F(user, c) F~(tag, c) π(resource, c), independently of all others (Proposition 1).
///
/// ```
/// use threestar::generate::Mmsf;
///
/// let planted = Mmsf { pure: 0.5, ..Mmsf::new([60, 40, 100], 3) }.sample(&())?;
/// assert_eq!(planted.network.node_count(), 200);
/// # Ok::<(), threestar::Error>(())
/// ```
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Mmsf {
    /// The numbers of users, tags and resources.
    pub nodes: [usize; 3],
    /// The number of communities.
    pub k: usize,
    /// The rate within a community.
    pub p: f64,
    /// The rate across communities.
    pub q: f64,
    /// The tags' rate across communities, if it is not `q`.
    pub q_tags: Option<f64>,
    /// The fraction of nodes that have one community.
    pub pure: f64,
    /// How the others get their shares.
    pub mixing: Mixing,
    /// The concentration of Dirichlet shares; by default 0.3 k.
    pub alpha0: Option<f64>,
    /// The Pareto index of a factor on each node's probabilities, which is capped at 50; by default there is none.
    pub tail: Option<f64>,
    /// The largest community's size over the smallest's.
    pub skew: f64,
    /// Whether a triple has a Poisson count of that mean as its weight.
    pub weighted: bool,
    /// The seed of all that is random.
    pub seed: u64,
}

/// The columns of F or F~.
struct Factor<'a> {
    population: &'a Population,
    truth: &'a Shares,
    first: u32,
    rates: [f64; 2],
    by_share: Vec<Urn>,
    anyone: Urn,
    largest_activity: f64,
}

impl Mmsf {
    /// A fairly sparse folksonomy in which 30% of the nodes are pure.
    pub const fn new(nodes: [usize; 3], k: usize) -> Self {
        Self {
            nodes,
            k,
            p: 0.1,
            q: 0.005,
            q_tags: None,
            pure: 0.3,
            mixing: Mixing::Dirichlet,
            alpha0: None,
            tail: None,
            skew: 1.0,
            weighted: false,
            seed: 0,
        }
    }

    /// Draws the folksonomy, in time that grows with its triples and with nodes times k.
    ///
    /// # Errors
    /// If a setting is out of range, memory is short, or the observer asks to stop.
    pub fn sample(&self, observer: &dyn Observer) -> Result<Planted> {
        let Self { k, pure, mixing, tail, skew, seed, .. } = *self;
        let alpha0 = self.alpha0.unwrap_or(0.3 * k as f64);
        let population =
            Population { counts: self.nodes.to_vec(), k, pure, mixing, alpha0, tail, skew, seed };
        population.check()?;
        let across = [self.q, self.q_tags.unwrap_or(self.q)];
        require(
            self.p > 0.0 && self.p <= 1.0 && across.iter().all(|q| (0.0..=self.p).contains(q)),
            "p must be above 0 and at most 1, and q from 0 to p",
        )?;
        require(
            self.alpha0.is_none() || mixing == Mixing::Dirichlet,
            "alpha0 applies only to Dirichlet mixing",
        )?;

        let truth = population.shares(observer)?;
        let first_tag = self.nodes[0] as u32;
        let first_resource = (self.nodes[0] + self.nodes[1]) as u32;
        let users = Factor::new(&population, &truth, 0..first_tag, [self.p, across[0]])?;
        let tags =
            Factor::new(&population, &truth, first_tag..first_resource, [self.p, across[1]])?;
        let resources = first_resource..truth.node_count() as u32;
        let expected: f64 = resources
            .clone()
            .flat_map(|resource| contexts(&users, &tags, resource))
            .map(|context| context.1)
            .sum();
        require(expected <= MOST_EDGES, "these settings give more than 1000000000 triples")?;
        super::require_memory_to_draw(truth.node_count(), 2.0 * expected)?;
        let drawn = resources
            .into_par_iter()
            .map(|resource| observer.proceed().map(|()| self.draw(&users, &tags, resource)));
        let drawn = drawn.collect::<Result<Vec<_>>>()?;

        let mut builder = population.builder(Kind::Folksonomy);
        let [mut first, mut second, mut third] = [itoa::Buffer::new(); 3];
        for (resource, pairs) in drawn.into_iter().enumerate() {
            for (user, tag) in pairs {
                builder.add_triple(
                    first.format(user),
                    second.format(tag),
                    third.format(resource),
                    1.0,
                )?;
            }
        }
        Ok(Planted { network: builder.build()?, truth })
    }

    /// One resource's (user, tag) pairs. Poisson draws at a raised rate hit each pair at least as
    /// often as it should appear, and thinning them leaves exactly that probability.
    fn draw(&self, users: &Factor, tags: &Factor, resource: u32) -> Vec<(u32, u32)> {
        let population = users.population;
        let mut random = population.random("triples", resource as usize);
        let activity = population.activity(resource);
        let likeliest =
            (self.p * self.p * users.largest_activity * tags.largest_activity * activity)
                .min(LIKELIEST);
        let raised = if self.weighted { 1.0 } else { -(-likeliest).ln_1p() / likeliest };
        let mut pairs = Vec::new();
        for (community, mean) in contexts(users, tags, resource) {
            let count =
                Poisson::new(raised * mean).map_or(0.0, |poisson| poisson.sample(&mut random));
            pairs.extend(
                (0..count as usize).map(|_| {
                    (users.draw(community, &mut random), tags.draw(community, &mut random))
                }),
            );
        }
        if !self.weighted {
            pairs.sort_unstable();
            pairs.dedup();
            pairs.retain(|&(user, tag)| {
                let terms = users.truth.row(resource as usize).iter();
                let chance = activity
                    * terms
                        .map(|&(c, share)| {
                            f64::from(share) * users.entry(user, c) * tags.entry(tag, c)
                        })
                        .sum::<f64>();
                random.random::<f64>() * -(-raised * chance).exp_m1() < chance
            });
            pairs.shrink_to_fit();
        }
        pairs
    }
}

/// The communities of a resource, and its expected number of triples in each.
fn contexts<'a>(
    users: &'a Factor,
    tags: &'a Factor,
    resource: u32,
) -> impl Iterator<Item = (usize, f64)> + 'a {
    let activity = users.population.activity(resource);
    users.truth.row(resource as usize).iter().map(move |&(community, share)| {
        let community = community as usize;
        (community, activity * f64::from(share) * users.total(community) * tags.total(community))
    })
}

impl<'a> Factor<'a> {
    fn new(
        population: &'a Population,
        truth: &'a Shares,
        nodes: Range<u32>,
        rates: [f64; 2],
    ) -> Result<Self> {
        let by_share = truth
            .columns()
            .par_iter()
            .map(|column| population.urn(column, nodes.clone()))
            .collect::<Result<_>>()?;
        let anyone = population
            .urn(&nodes.clone().map(|node| (node, 1.0)).collect::<Vec<_>>(), nodes.clone())?;
        let largest_activity =
            nodes.clone().map(|node| population.activity(node)).fold(1.0, f64::max);
        Ok(Self {
            population,
            truth,
            first: nodes.start,
            rates,
            by_share,
            anyone,
            largest_activity,
        })
    }

    fn entry(&self, id: u32, community: u32) -> f64 {
        let [p, q] = self.rates;
        let node = self.first + id;
        let share = self
            .truth
            .row(node as usize)
            .iter()
            .find(|entry| entry.0 == community)
            .map_or(0.0, |entry| entry.1);
        self.population.activity(node) * (q + (p - q) * f64::from(share))
    }

    fn total(&self, community: usize) -> f64 {
        let [p, q] = self.rates;
        q * self.anyone.total + (p - q) * self.by_share[community].total
    }

    fn draw(&self, community: usize, random: &mut SmallRng) -> u32 {
        let is_across =
            random.random::<f64>() * self.total(community) < self.rates[1] * self.anyone.total;
        if is_across { &self.anyone } else { &self.by_share[community] }.draw(random)
    }
}
