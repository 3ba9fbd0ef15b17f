//! Every number of the method that was chosen by measurement and not derived, with its reason.
//!
//! Sizes of tasks and of samples, and guards against rounding, stay with the code that they serve.

// Weights

/// A tail of weights is damped until the effective number of edges, (Σw)² / Σw², is this fraction
/// of their number. Two levels of weight, ten to one, stay above it.
pub const LEAST_EFFECTIVE_EDGES: f64 = 0.3;

/// No user or group counts for more than this many times the one at the 90th percentile of activity.
pub const HEAVIEST_USER: f64 = 4.0;

/// A user with this fraction of all triples, and twice the median, could make a community alone.
pub const DOMINANT_USER: f64 = 0.005;

/// A connected component lighter than this fraction of an average community does not get one of a
/// given number. A small clique has as large an eigenvalue as a whole community.
pub const LEAST_COMPONENT: f64 = 0.05;

// The spectrum

/// The block of eigenvectors starts this wide, and may grow to the second width. Local moves are quicker beyond it.
pub const FIRST_WIDTH: usize = 32;
pub const MOST_WIDTH: usize = 128;

/// In a large network the block also has at most this many columns for each edge of an average node, so that memory follows the edges.
pub const WIDTH_PER_DEGREE: usize = 8;

/// Rounds of the subspace iteration, and the degree of each one's filter. The refinement forgives a rough subspace.
pub const MOST_ROUNDS: usize = 8;
pub const FILTER_DEGREE: usize = 3;

/// An eigenvalue has settled when a round raises it by less than this fraction.
/// A shuffle's gets the second figure: it creeps up for many rounds, until it would hide the faintest communities.
pub const SETTLED_EIGENVALUE: f64 = 0.03;
pub const SETTLED_NOISE: f64 = 0.08;

/// An eigenvalue below this fraction of the threshold is not even noise yet, and may still become a community's.
pub const EMERGING: f64 = 0.4;

/// The eigenvalues of a random network end near this many times their root mean square.
pub const BULK_EDGE: f64 = 2.5;

/// In a large network with even weights, a shuffle's second eigenvalue is at most this many times that estimate.
pub const BULK_EDGE_DOUBT: f64 = 1.4;

/// A community's eigenvalue is this many times a shuffle's second.
pub const NOISE_MARGIN: f64 = 1.1;

/// There is a gap if the last community's eigenvalue is this many times the threshold.
pub const GAP: f64 = 1.25;

/// A spectrum fades if this many eigenvalues stand out, unevenly, and none is the second figure times the next.
/// Real graphs show that after one round, and a closer look would cost more than all the rest of their fit.
pub const FADING: usize = 20;
pub const CLIFF: f64 = 2.0;

/// A shuffle of a dense network loses its repeated edges, which puts its noise up to twice too low.
/// A drop by this factor between two eigenvalues then shows better where the noise ends.
pub const WIDE_GAP: f64 = 8.0;

// The tensor

/// Moments need about this many nodes in each community. Local moves do better on smaller ones.
pub const LEAST_NODES: usize = 50;

/// The third moment is taken over a sample of this many stars for each community, and for at least 100 communities.
pub const STARS_PER_COMMUNITY: usize = 100;

/// The tensor's shares below this fraction of a node's largest are dropped, and those of an
/// unrefined graph below twice that, since nothing else removes their noise.
pub const FLOOR: f64 = 0.05;

/// So are those that stand for fewer observations than this before a refinement, whose first sweeps they would slow.
pub const LEAST_READ_COUNT: f64 = 0.5;

/// The joint iteration stops when four steps add less than this fraction to the sum of the
/// eigenvalues. Vectors that have found only noise would wander for ever.
pub const JOINT_GAIN: f64 = 2e-3;

/// Two of a solver's vectors with a larger cosine than this have found the same community.
pub const DUPLICATE_COSINE: f64 = 0.6;

/// Links across must make an edge this many nats likelier than chance. Hubs, which can link to each other
/// only once, look a little like a community that links across.
pub const LEAST_LIFT_ACROSS: f64 = 0.15;

// Folksonomies

/// However noisy a resource is, it is not pure if σ2 / σ1 is above this.
pub const MOST_PURE_RATIO: f64 = 0.2;

/// The pure resources miss a community if they reach this much less into some direction than into the median one.
pub const LEAST_PURE_REACH: f64 = 0.15;

/// A corner of the users' or the tags' simplex is the mean of this fraction of the nodes nearest to it.
pub const PUREST: f64 = 0.4;

/// With more communities than this, each has too few users and tags to show a simplex.
pub const MOST_CORNERS: usize = 256;

/// Undoing the connectivity may magnify a count, and so its noise, by this factor at most.
pub const MOST_MAGNIFICATION: f64 = 30.0;

// Local moves

/// Each resolution is the one before over this. They are its powers, so that 1 is among them.
pub const RESOLUTION_STEP: f64 = 1.6;

/// The first resolution is this fraction of the nodes over their mean degree, at which two usual nodes gain nothing by joining.
pub const FIRST_RESOLUTION: f64 = 0.5;

/// The last resolution. Below it little is left to merge.
pub const LAST_RESOLUTION: f64 = 0.05;

/// A network with more edges or nodes than this is large, and gets two restarts. On a smaller one more take
/// under half a second, and their vote makes a coarse level up to a fifth more accurate.
pub const LARGE: usize = 100_000;

/// It gets as many as make this many edges in all, up to the second number. A tensor without a gap gets a quarter of either.
pub const EDGES_IN_RESTARTS: usize = 1 << 19;
pub const MOST_RESTARTS: usize = 16;

/// The rounds of a pass. With fewer, neighbours would too often move at once, each counting on the other to stay.
pub const ROUNDS: usize = 4;

/// Passes over a graph before it is contracted. In a large network merging gets the second number and polishing
/// one, and the next resolution makes up for it.
pub const PASSES: usize = 3;
pub const PASSES_IF_LARGE: usize = 2;

/// Communities have formed when they hold this much of the weight, or the second fraction and a rung adds less than the factor.
/// In a large network they then move whole, which is much quicker than moving their nodes and a little rougher.
pub const FORMED: f64 = 0.5;
pub const LEAST_FORMED: f64 = 1.0 / 3.0;
pub const STALLED: f64 = 1.03;

/// They take the place of their units each time they hold this many on average.
pub const UNITS_PER_COMMUNITY: usize = 4;

/// So few units are quick to move. They keep their place, and get every pass.
pub const FEW_UNITS: usize = 2048;

/// Each member of a hypergraph's group is linked to this many others, and as many to it. So groups of up to four are whole.
pub const RING_REACH: usize = 3;

// Levels

/// The power of stability in a level's score. So one that is a tenth less stable needs about twice the evidence.
pub const STABILITY_POWER: i32 = 6;

/// Naming leaves at least this much of a level's gain. In a small or very sparse network it would leave nothing.
pub const LEAST_EVIDENCE: f64 = 0.2;

/// The default level has this much of the best modularity. The smallest groups are stable in any network, while
/// they leave most of its edges outside.
pub const LEAST_MODULARITY: f64 = 0.6;

/// A level is not offered below this stability, nor with less than this much of the best modularity.
pub const LEAST_OFFERED: f64 = 1.0 / 3.0;

/// Offered levels differ at least by this factor in their effective number of communities.
pub const LEAST_APART: f64 = 1.3;

/// Very mixed nodes leave every partition less stable than this, and are left to the tensor.
pub const LEAST_FIRM: f64 = 0.75;
/// Local moves with a lower stability never displace a start from attributes.
pub const LEAST_FIRM_RIVAL: f64 = 0.6;

/// A network has a finer scale if this many times the communities have the second figure as their stability.
/// Random parts of a community have about a third.
pub const FINER_SCALE: f64 = 3.0;
pub const LEAST_FIRM_FINER: f64 = 0.5;

/// With fewer edges than this even plain communities may not beat chance, so the best split is given.
pub const LEAST_EDGES_TO_TELL: usize = 500;

// The refinement

/// The most sweeps after the tensor, and the gain in the fit below which they stop.
pub const SWEEPS: usize = 40;
pub const LEAST_GAIN: f64 = 5e-4;

/// The sweeps of a partition, which lacks only its overlap: more would wear the smallest communities away.
/// So many also show whether communities link within or across.
pub const FEW_SWEEPS: usize = 5;

/// They start by taking this much of the edges between communities for noise.
pub const FIRST_NOISE: f32 = 0.5;

/// The same for a large network. With less taken for noise the overlap grows faster, and fewer sweeps find nearly as much.
pub const SWEEPS_IF_LARGE: usize = 3;
pub const NOISE_IF_LARGE: f32 = 0.2;

/// Where the learned background and priors start. A higher prior leaves more small counts, which slow the sweeps.
pub const FIRST_BACKGROUND: f32 = 0.07;
pub const FIRST_PRIOR: f32 = 0.5;

/// Two stray edges into a community vouch for each other, however well each leaves itself out.
/// Taking this off every count lets such pairs fade, and keeps the counts sparse.
pub const DISCOUNT: f32 = 0.1;

/// Triples need two ends to agree, and so stray less than pairs.
pub const TRIPLES_DISCOUNT: f32 = 0.03;

/// A count is kept only if it exceeds this many discounts. Smaller ones change nothing, and slow a sweep of triples by a fifth.
pub const LEAST_DISCOUNTS: f32 = 1.5;

// Shares and members

/// A count n stands for n³ / (n² + this), since one or two edges are as often noise as membership.
pub const SHRINKAGE: f32 = 4.0;

/// In a folksonomy twice that doubt falls on nodes that look pure, and it fades with this power of a node's top share.
pub const PURITY_POWER: i32 = 5;

/// A smaller share, or a smaller part of a community's links, is not worth a row.
pub const LEAST_SHARE: f32 = 0.005;

/// A share this large beside the node's largest is a real tie. Half as many edges come to about this, once they are shrunk.
pub const LIKE_THE_MAIN: f32 = 0.4;

/// A weaker tie must save this many times what it takes to name its community. Any one edge to a small
/// community is unlikely, and so are two, since a node's neighbours know each other.
pub const NAMINGS: f32 = 2.0;

// Attributes

/// A measure is cut into this many ranges, of about as many nodes each.
pub const RANGES: usize = 6;

/// With this many numbers that most nodes have none of, they are amounts, as of words, and not measures.
pub const LEAST_BAG: usize = 20;

/// This many measures with fractions are one source, as the columns of an embedding are. Each alone may say too little to show.
pub const LEAST_VECTOR: usize = 10;

/// The columns that attributes are reduced to, and the rounds that find them. They tell half as many communities apart.
pub const EMBEDDING_WIDTH: usize = 64;
pub const EMBEDDING_ROUNDS: usize = 3;

/// Each direction of the reduced attributes is divided by its variance to this power. At 0.5 noise would count as much as any topic.
pub const LEVELLING: f64 = 0.125;

/// In each of so many steps over the edges, a node keeps this much of its own attributes. That saves networks whose edges say little.
pub const SMOOTHING_STEPS: usize = 10;
pub const OWN_ATTRIBUTES: f32 = 0.2;

/// The tensor and the planes come from this many nodes for each community, and from half as many in each of so many restarts.
pub const EMBEDDED_PER_COMMUNITY: usize = 1000;
pub const EMBEDDING_RESTARTS: usize = 2;

/// A restart has seen less, so it must have this many times the modularity to take the first one's place.
pub const RESTART_MARGIN: f64 = 1.01;

/// A partition from attributes may leave this fraction more of the edges to chance than Louvain's does, and must keep this
/// fraction of what that keeps. Real topics lose up to a fifth, and attributes that are half wrong over a third.
pub const MOST_EDGES_LOST: f64 = 0.25;
pub const LEAST_EDGES_KEPT: f64 = 0.25;

/// The rounds of k-means, and then of the discriminant. More of either would trade the topics for rounder clusters.
pub const ANGLE_ROUNDS: usize = 3;
pub const DISCRIMINANT_ROUNDS: usize = 4;

/// The sweeps of a partition from attributes. It has seen further than a sweep does, and more would forget that.
pub const EMBEDDED_SWEEPS: usize = 1;

/// With fewer features than this to a node, that partition is little more than a copy of them. It gets all the
/// tensor's sweeps, and must outdo the start from the edges.
pub const FEW_FEATURES: usize = 10;

/// An edge is worth at least this beside attributes, however little it keeps to the communities.
pub const LEAST_NATS_PER_EDGE: f32 = 1.0;

/// A node's features count as this many observations at most, since the words of a text are not independent.
pub const MOST_OBSERVATIONS: f32 = 20.0;

/// The fraction of a node's features that its community is taken to explain. The rest keeps one odd feature from ruling it out.
pub const EXPLAINED_FEATURES: f32 = 0.9;

/// Attributes that have to do with the edges count for at least this, however seldom they name a node's community.
pub const LEAST_RELIABILITY: f32 = 0.05;

/// In the features' rates, a node counts for each community by this power of its count there.
pub const SHARPNESS: i32 = 4;

/// A node's attributes speak for this many communities at most.
pub const MOST_BY_ATTRIBUTES: usize = 8;

// Seeds

/// Seeds that give this fraction of the nodes one community each are a partition to start from.
pub const WHOLE_PARTITION: f64 = 0.9;

/// Seeds spread for so many steps, keeping this much of their own. A few seeds must reach far, or only their neighbours follow.
pub const SEED_STEPS: usize = 30;
pub const OWN_SEEDS: f32 = 0.01;

/// The passes of moves that follow, since that spread ignores where communities end.
pub const SEEDED_PASSES: usize = 8;

// Using a model

/// An update in which more than this fraction of all edges are new fits again. Less would not move the communities much.
pub const MOST_ADDED: f64 = 0.2;

/// Where the learned weights of a link's and of a tag's evidence start. Small networks keep near them.
pub const LINK_WEIGHTS: [f64; 9] = [1.5, 0.3, 1.0, -0.5, -0.5, 1.0, 1.0, 2.0, 0.0];
pub const TAG_WEIGHTS: [f64; 7] = [0.35, 0.2, -0.1, 0.7, 0.1, 0.2, -1.0];

/// A link between unrelated communities counts as this likely, beside chance.
pub const LEAST_LINK_LIFT: f32 = 0.3;

/// A tag's overall frequency counts for this many of a user's or a resource's own triples. Its communities
/// are likewise half believed at this many of its own, since a rare tag's only mirror the few posts that have it.
pub const TAG_SMOOTHING: f32 = 10.0;

/// A user's tags on like resources count as habits once those resources weigh this much. A tag
/// that is on none of them has the second figure as its frequency there.
pub const HABIT_SMOOTHING: f32 = 0.05;
pub const LEAST_HABIT: f32 = 0.003;
