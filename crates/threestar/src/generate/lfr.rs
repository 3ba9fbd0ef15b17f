//! The benchmark of Lancichinetti and Fortunato (2009), with overlapping communities.

use std::cmp::Reverse;

use hashbrown::HashSet;
use rand::rngs::SmallRng;
use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use serde::{Deserialize, Serialize};

use super::{MOST_EDGES, Planted};
use crate::base::{Key, Observer, Result, require};
use crate::data::{Kind, NetworkBuilder, Shares};

/// How often a seat or an edge is drawn again, before it is given up.
const TRIES: usize = 50;

/// The settings of an LFR graph: degrees and community sizes follow power laws, and each node sends
/// the fraction `mixing` of its edges outside its communities.
///
/// ```
/// use threestar::generate::Lfr;
///
/// let planted = Lfr { mixing: 0.2, ..Lfr::new(1000) }.sample(&())?;
/// assert!(planted.truth.k() > 10);
/// # Ok::<(), threestar::Error>(())
/// ```
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Lfr {
    /// The number of nodes.
    pub nodes: usize,
    /// The mean degree.
    pub degree: f64,
    /// The largest degree.
    pub max_degree: usize,
    /// A degree d is as frequent as d to the minus this.
    pub degree_exponent: f64,
    /// The fewest members of a community.
    pub min_size: usize,
    /// The most.
    pub max_size: usize,
    /// A size s is as frequent as s to the minus this.
    pub size_exponent: f64,
    /// The fraction of a node's edges that lead to nodes with which it shares no community.
    pub mixing: f64,
    /// The fraction of the nodes that are in several communities.
    pub overlap: f64,
    /// How many each of those is in, with equal shares.
    pub memberships: usize,
    /// The seed of all that is random.
    pub seed: u64,
}

/// The density x to the minus `exponent`, from `least` to `most`.
#[derive(Clone, Copy)]
struct PowerLaw {
    least: f64,
    most: f64,
    exponent: f64,
}

impl PowerLaw {
    fn quantile(self, fraction: f64) -> f64 {
        // At a power of 0 the formula has only a limit.
        let power = Some(1.0 - self.exponent).filter(|power| power.abs() > 1e-6).unwrap_or(1e-6);
        let least = self.least.powf(power);
        let most = self.most.powf(power);
        (least + fraction * (most - least)).powf(1.0 / power)
    }

    fn mean(self) -> f64 {
        (0..1000).map(|at| self.quantile((f64::from(at) + 0.5) / 1000.0)).sum::<f64>() / 1000.0
    }
}

/// One of the two whole numbers around `value`, with `value` as the mean.
fn rounded(value: f64, random: &mut SmallRng) -> usize {
    (value + random.random::<f64>()) as usize
}

impl Lfr {
    /// A graph of middling difficulty, in which a tenth of the nodes are in two communities.
    pub const fn new(nodes: usize) -> Self {
        Self {
            nodes,
            degree: 20.0,
            max_degree: 50,
            degree_exponent: 2.0,
            min_size: 20,
            max_size: 100,
            size_exponent: 1.0,
            mixing: 0.3,
            overlap: 0.1,
            memberships: 2,
            seed: 0,
        }
    }

    /// Draws the graph. The few edges that could only be loops or repeats are left out.
    ///
    /// # Errors
    /// If a setting is out of range, memory is short, or the observer asks to stop.
    pub fn sample(&self, observer: &dyn Observer) -> Result<Planted> {
        self.check()?;
        super::require_memory_to_draw(self.nodes, self.nodes as f64 * self.degree / 2.0)?;
        let random = &mut SmallRng::seed_from_u64(Key::new(self.seed, "lfr").bits(0));
        let law = self.degree_law()?;
        let degrees =
            Vec::from_iter((0..self.nodes).map(|_| rounded(law.quantile(random.random()), random)));
        let mut outside = Vec::new();
        let mut memberships = Vec::new();
        for (node, degree) in (0..).zip(degrees) {
            let inside = rounded((1.0 - self.mixing) * degree as f64, random).min(degree);
            let count = if (node as usize) < self.overlapping() { self.memberships } else { 1 };
            memberships.extend((0..count).map(|at| (node, (inside + at) / count)));
            outside.extend(std::iter::repeat_n(node, degree - inside));
        }
        let sizes = self.sizes(memberships.len(), random)?;
        let (homes, stubs) = seat(memberships, &sizes, self.nodes, random);

        let mut edges = HashSet::new();
        for stubs in stubs {
            observer.proceed()?;
            wire(stubs, &mut edges, |_, _| true, random);
        }
        let are_apart =
            |a: u32, b: u32| !homes[a as usize].iter().any(|own| homes[b as usize].contains(own));
        wire(outside, &mut edges, are_apart, random);
        observer.proceed()?;

        let mut builder = NetworkBuilder::new(Kind::Graph);
        let mut source = itoa::Buffer::new();
        let mut target = itoa::Buffer::new();
        for node in 0..self.nodes {
            builder.add_node(0, source.format(node));
        }
        for (from, to) in edges {
            builder.add_edge(source.format(from), target.format(to), 1.0)?;
        }
        let truth = Shares::from_rows(self.nodes, sizes.len(), |node, row| {
            row.extend(homes[node].iter().map(|&home| (home, 1.0 / homes[node].len() as f32)));
        });
        Ok(Planted { network: builder.build()?, truth })
    }

    fn overlapping(&self) -> usize {
        (self.overlap * self.nodes as f64).round() as usize
    }

    fn check(&self) -> Result<()> {
        let Self { nodes, degree, max_degree, min_size, max_size, .. } = *self;
        require(
            (2..=100_000_000).contains(&nodes),
            "the number of nodes must be from 2 to 100000000",
        )?;
        require(max_degree < nodes, "the largest degree must be below the number of nodes")?;
        require(
            (1.0..=max_degree as f64).contains(&degree),
            "the degree must be from 1 to the largest degree",
        )?;
        require(
            nodes as f64 * degree / 2.0 <= MOST_EDGES,
            "the degree must give at most 1000000000 edges",
        )?;
        require(
            2 <= min_size && min_size <= max_size && max_size <= nodes,
            "the least size must be at least 2, and the largest from that to the number of nodes",
        )?;
        let exponents = [self.degree_exponent, self.size_exponent];
        require(
            exponents.iter().all(|own| (0.0..=10.0).contains(own)),
            "an exponent must be from 0 to 10",
        )?;
        require((0.0..=1.0).contains(&self.mixing), "mixing must be from 0 to 1")?;
        require((0.0..=1.0).contains(&self.overlap), "overlap must be from 0 to 1")?;
        require(
            (1..=max_degree).contains(&self.memberships),
            "memberships must be from 1 to the largest degree",
        )?;
        require(
            (1.0 - self.mixing) * (max_degree as f64) < max_size as f64,
            "the largest community cannot hold the inner edges of the largest degree: raise the one, or lower the other",
        )
    }

    /// The law whose least degree gives the mean that was asked for.
    fn degree_law(&self) -> Result<PowerLaw> {
        let law = |least| PowerLaw {
            least,
            most: self.max_degree as f64,
            exponent: self.degree_exponent,
        };
        require(
            law(1.0).mean() <= self.degree + 1e-6,
            "the degree is too low for this largest degree and this exponent",
        )?;
        let mut low = 1.0;
        let mut high = self.max_degree as f64;
        for _ in 0..40 {
            let middle = f64::midpoint(low, high);
            *(if law(middle).mean() < self.degree { &mut low } else { &mut high }) = middle;
        }
        Ok(law(high))
    }

    /// Sizes that add up to so many `seats`, the largest first.
    fn sizes(&self, seats: usize, random: &mut SmallRng) -> Result<Vec<usize>> {
        let (least, most) = (self.min_size, self.max_size);
        let fits = |seats: usize| seats.div_ceil(most) * least <= seats;
        require(fits(seats), "no sizes within these bounds add up to the number of memberships")?;
        let law =
            PowerLaw { least: least as f64, most: (most + 1) as f64, exponent: self.size_exponent };
        let mut sizes = Vec::new();
        let mut left = seats;
        while left > 0 {
            let drawn = (law.quantile(random.random()) as usize).clamp(least, most);
            let possible = (least..=most.min(left)).filter(|size| fits(left - size));
            let size = possible.min_by_key(|size| size.abs_diff(drawn)).expect("what is left fits");
            sizes.push(size);
            left -= size;
        }
        require(
            self.overlapping() == 0 || sizes.len() >= self.memberships,
            "there are fewer communities than memberships: use more nodes, or smaller communities",
        )?;
        sizes.sort_by_key(|&size| Reverse(size));
        Ok(sizes)
    }
}

/// Gives each membership, a node and its degree there, a seat in a community that is large enough for it.
/// Returns each node's communities, and the ends of each community's edges.
fn seat(
    mut memberships: Vec<(u32, usize)>,
    sizes: &[usize],
    nodes: usize,
    random: &mut SmallRng,
) -> (Vec<Vec<u32>>, Vec<Vec<u32>>) {
    memberships.shuffle(random);
    memberships.sort_by_key(|membership| Reverse(membership.1));
    let mut homes = vec![Vec::new(); nodes];
    let mut stubs = vec![Vec::new(); sizes.len()];
    let mut seats = Vec::new();
    let mut closed = (0u32..).zip(sizes).peekable();
    for (node, degree) in memberships {
        while let Some((community, &size)) =
            closed.next_if(|next| *next.1 > degree || seats.is_empty())
        {
            seats.extend(std::iter::repeat_n(community, size));
        }
        let own = &mut homes[node as usize];
        let mut draws = (0..TRIES).map(|_| random.random_range(0..seats.len()));
        if let Some(at) = draws.find(|&at| !own.contains(&seats[at])) {
            let community = seats.swap_remove(at);
            own.push(community);
            let degree = degree.min(sizes[community as usize] - 1);
            stubs[community as usize].extend(std::iter::repeat_n(node, degree));
        }
    }
    (homes, stubs)
}

/// Pairs the `stubs` at random into new `edges` that are allowed. A pair that is not swaps ends with an earlier one.
fn wire(
    mut stubs: Vec<u32>,
    edges: &mut HashSet<(u32, u32)>,
    is_allowed: impl Fn(u32, u32) -> bool,
    random: &mut SmallRng,
) {
    stubs.shuffle(random);
    let edge = |a: u32, b: u32| (a.min(b), a.max(b));
    let mut made: Vec<[u32; 2]> = Vec::new();
    for &[a, b] in stubs.as_chunks::<2>().0 {
        let is_free = |a: u32, b: u32| a != b && is_allowed(a, b) && !edges.contains(&edge(a, b));
        if is_free(a, b) {
            edges.insert(edge(a, b));
            made.push([a, b]);
            continue;
        }
        let mut draws = (0..TRIES.min(made.len())).map(|_| random.random_range(0..made.len()));
        if let Some(at) = draws.find(|&at| is_free(a, made[at][0]) && is_free(b, made[at][1])) {
            let [c, d] = made[at];
            made[at] = [a, c];
            made.push([b, d]);
            edges.remove(&edge(c, d));
            edges.extend([edge(a, c), edge(b, d)]);
        }
    }
}
