//! The values that cross the seam during refinement, and the constants that all back ends share.

/// A sweep reads a node with more counts than this as having none. Such a hub says little about any
/// one of its edges, and each of them would have to read all its counts.
pub const MOST_COUNTS: usize = 128;

/// A smaller count is dropped. Counts that fade, sweep after sweep, would otherwise become slow subnormals.
pub const SMALLEST_COUNT: f32 = 1e-15;

/// An edge remembers its shares in 16 bits. That rounds down twice, by 0.3% each time on average, which this factor undoes.
pub const PACKING_BIAS: f32 = 1.006;

/// In [`pair_weights`](super::Sweeps::pair_weights), leaving an edge out leaves at least this fraction of a count.
pub const LEAST_LEFT: f32 = 1e-3;

/// How a row of scores becomes counts that sum to the node's weight.
#[derive(Debug, Clone, Copy, serde::Serialize, serde::Deserialize)]
pub struct ReadOff {
    /// Scores below this fraction of the row's largest are dropped.
    pub floor: f32,
    /// So are scores that stand for less weight than this, unless they are the largest.
    pub least_count: f32,
}

/// Which communities link to which, where some do not simply link within.
#[derive(Debug, Clone, serde::Serialize, serde::Deserialize)]
pub struct Links {
    /// For each direction of leaf and each community of a neighbour: the communities that it
    /// links to the node from, and the fraction of its links that each takes.
    pub partners: Vec<Vec<Vec<(u32, f32)>>>,
    /// For each community: the fraction of an edge's own contribution that is in its neighbour's message.
    pub own_contribution: Vec<f32>,
}

/// The model under which a sweep shares out the edges.
///
/// Let a and b be the counts of an edge's two ends without the edge itself, A and B their totals,
/// and p and q the priors of the ends' types. Community c takes a part of the edge in proportion to
/// `a[c] b[c] / size[c] + q a[c] + p b[c]`. What is left is in proportion to
/// `p q + (A + p)(B + q) background / (1 - background)`, and says nothing about either end.
///
/// A triple's other two ends act as one, whose b is what they would give c as an edge of their own,
/// whose q is the product of their priors, and whose B + q is the product of theirs. A capped user
/// has no counts as another end.
#[derive(Debug, Clone, serde::Serialize, serde::Deserialize)]
pub struct SweepRules {
    /// The total concentration of the Dirichlet prior, for each type of node.
    pub priors: Vec<f32>,
    /// The fraction of edges that ignore communities.
    pub background: f32,
    /// Each community's fraction of all counts.
    pub sizes: Vec<f32>,
    /// Taken off every new count, in proportion where a node's largest is below 1.
    pub discount: f32,
    /// A count is kept only if it exceeds this many discounts.
    pub least_discounts: f32,
    /// If present, a neighbour's *message* b is its counts carried through these links.
    pub links: Option<Links>,
    /// For each node, whether its counts stay as they are and its edges out of the tally. It is empty if none rests.
    pub resting: Vec<bool>,
}

impl SweepRules {
    /// For each community: one over its size, and [`Links::own_contribution`].
    pub fn factors(&self) -> impl Iterator<Item = [f32; 2]> {
        let own = |community: usize| {
            self.links.as_ref().map_or(1.0, |links| links.own_contribution[community])
        };
        self.sizes.iter().enumerate().map(move |(community, size)| [1.0 / size, own(community)])
    }
}

/// Weighted sums over both ends of every edge, from which the next rules are learned.
#[derive(Debug, Clone, Default, serde::Serialize, serde::Deserialize)]
pub struct SweepTally {
    /// The weight.
    pub weight: f64,
    /// The weight that the background took.
    pub background: f64,
    /// The log of how much likelier than chance the other edges make each edge.
    pub log_lift: f64,
    /// For each type of node, the weight that its prior explained.
    pub prior_used: Vec<f64>,
    /// For each type of node, the weight that its prior was expected to explain.
    pub prior_expected: Vec<f64>,
}

/// The weight at the ends of one community's edges.
#[derive(Debug, Clone, Copy, Default, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Cohesion {
    /// At its members.
    pub volume: f64,
    /// The part of that whose other end is a member too.
    pub inside: f64,
    /// Its own links: an edge counts for the communities that both ends are members of, and for those of either end if there are none.
    pub links: f64,
    /// The part of those that joins two members.
    pub within: f64,
}

impl std::ops::AddAssign for Cohesion {
    fn add_assign(&mut self, other: Self) {
        self.volume += other.volume;
        self.inside += other.inside;
        self.links += other.links;
        self.within += other.within;
    }
}
