//! Tags for a post, from the communities and from what its user and its resource have had before.

use hashbrown::HashMap;
use rayon::prelude::*;

use super::logit::{Choice, Logit};
use crate::base::Tally;
use crate::base::{Key, best};
use crate::data::{Network, RESOURCE, Shares, TAG, USER};
use crate::method::tuning;
use crate::model::Model;

const KINDS_OF_EVIDENCE: usize = tuning::TAG_WEIGHTS.len();

/// The weights are set on this many posts, each held out in turn, or fewer if their rows have more entries than this.
const EXAMPLES: usize = 400;
const MOST_ENTRIES: usize = 1_000_000;

/// Resources are compared by this many of their tags.
const PROFILE: usize = 32;

/// The tags that a community puts forward, and that all do.
const LEADERS: usize = 20;

/// A user and a resource, of which one may be new.
pub type Post = [Option<usize>; 2];

#[derive(Debug)]
pub(super) struct Tags {
    /// For each resource, its most telling tags, as a unit vector.
    profiles: Shares,
    /// Each community's fraction of all triples.
    sizes: Vec<f32>,
    leaders: Vec<Vec<usize>>,
    commonest: Vec<usize>,
    triples: f32,
    logit: Logit<KINDS_OF_EVIDENCE>,
}

/// One thread's working space.
pub(super) struct Scratch {
    /// The tags of the user, and of the resource.
    counts: [Tally; 2],
    /// By community: the shares of those tags.
    communities: [Tally; 2],
    /// The user's tags on resources like this one.
    habits: Tally,
    wanted: Tally,
}

/// A tag, its evidence, and whether the post has it.
type Candidate = (usize, [f32; KINDS_OF_EVIDENCE], bool);

/// A tag that is on everything says little about what a resource is.
fn rarity(model: &Model, tag: usize) -> f32 {
    1.0 / (model.degrees[tag] as f32 + tuning::TAG_SMOOTHING).sqrt().sqrt()
}

/// The tag and the other end of each triple of a user or a resource, in order.
fn triples(network: &Network, node: usize) -> impl Iterator<Item = (usize, usize)> {
    let thirds = &network.thirds[network.adjacency.span(node)];
    network
        .adjacency
        .row(node)
        .iter()
        .zip(thirds)
        .map(|(&tag, &other)| (tag as usize, other as usize))
}

/// For each node that is a tag, the chance that its next use is not by its keenest user. One person's shelf describes nothing.
pub(super) fn breadths(network: &Network) -> Vec<f32> {
    let breadth = |node: usize| {
        let users = network.adjacency.row(node);
        let keenest = users.chunk_by(|a, b| a == b).map(<[_]>::len).max().unwrap_or(0);
        1.0 - keenest as f32 / (users.len() + 1) as f32
    };
    (0..network.types()[TAG].end).map(breadth).collect()
}

impl Tags {
    pub fn new(model: &Model, network: &Network) -> Self {
        let resources = model.nodes_of(RESOURCE);
        let profiles = Shares::from_rows(resources.len(), resources.start, |resource, row| {
            let runs = network.adjacency.row(resources.start + resource).chunk_by(|a, b| a == b);
            let top = best(
                runs.map(|run| {
                    (run[0] as usize, run.len() as f32 * rarity(model, run[0] as usize))
                }),
                PROFILE,
            );
            let length = top.iter().map(|entry| entry.1 * entry.1).sum::<f32>().sqrt();
            row.extend(top.iter().map(|&(tag, value)| (tag as u32, value / length)));
        });
        let triples = network.edge_count() as f32;
        let mut sizes = vec![1e-9; model.k()];
        for tag in model.nodes_of(TAG) {
            let part = model.degrees[tag] as f32 / triples;
            for &(c, share) in model.shares.row(tag).iter() {
                sizes[c as usize] += share * part;
            }
        }
        let commonest = best(model.nodes_of(TAG).map(|tag| (tag, model.degrees[tag])), LEADERS);
        let commonest = commonest.into_iter().map(|own| own.0).collect();
        let mut tags = Self {
            profiles,
            sizes,
            leaders: model.leaders(TAG, LEADERS),
            commonest,
            triples,
            logit: Logit(tuning::TAG_WEIGHTS),
        };
        tags.logit = Logit(tuning::TAG_WEIGHTS).learn(&tags.examples(model, network));
        tags
    }

    pub fn scratch(&self) -> Scratch {
        let tally = || Tally::new(self.profiles.k());
        Scratch {
            counts: [tally(), tally()],
            communities: [(); 2].map(|()| Tally::new(self.sizes.len())),
            habits: tally(),
            wanted: tally(),
        }
    }

    /// For each likely tag and for `also`: the chance that it is the one, if the post gets one tag. It also says
    /// whether the post has it already, which the chance takes no account of.
    pub fn chances(
        &self,
        (model, network): (&Model, &Network),
        scratch: &mut Scratch,
        post: Post,
        also: Option<usize>,
    ) -> impl Iterator<Item = (usize, f64, bool)> {
        let candidates = self.candidates(model, network, scratch, post, also);
        let chances = self.logit.chances(candidates.iter().map(|one| &one.1));
        candidates
            .into_iter()
            .zip(chances)
            .map(|((tag, _, is_there), chance)| (tag, chance, is_there))
    }

    /// How many times as likely as usual the communities of `node` make `tag`.
    pub fn lift(&self, model: &Model, node: usize, tag: usize) -> f32 {
        let own = model.shares.row(node);
        let part = |&(c, share): &(u32, f32)| {
            Some(share * own.iter().find(|one| one.0 == c)?.1 / self.sizes[c as usize])
        };
        if own.is_empty() { 1.0 } else { model.shares.row(tag).iter().filter_map(part).sum() }
    }

    /// The evidence is the logarithm of the tag's frequency with the user, on the resource, overall, and with the
    /// user on like resources; of its lift in the user's communities and in the resource's; and whether the user has used it.
    ///
    /// All of it leaves out the post's own triples. A node's fitted shares would give those away, so its
    /// communities are taken from its other tags.
    fn candidates(
        &self,
        model: &Model,
        network: &Network,
        scratch: &mut Scratch,
        post: Post,
        also: Option<usize>,
    ) -> Vec<Candidate> {
        let mut own = Vec::new();
        let mut totals = [0.0; 2];
        for end in 0..2 {
            scratch.counts[end].clear();
            for (tag, other) in post[end].into_iter().flat_map(|node| triples(network, node)) {
                if Some(other) == post[1 - end] {
                    own.push(tag);
                } else {
                    scratch.counts[end].add(tag, 1.0);
                    totals[end] += 1.0;
                }
            }
        }
        let habit_total = self.tally_habits(model, network, scratch, post);
        for end in 0..2 {
            scratch.communities[end].clear();
            for (tag, count) in scratch.counts[end].entries() {
                for &(community, share) in model.shares.row(tag) {
                    scratch.communities[end].add(community as usize, share * count / totals[end]);
                }
            }
        }
        let communities = best(scratch.communities[usize::from(totals[1] > 0.0)].entries(), 2);
        let leaders =
            communities.iter().flat_map(|own| &self.leaders[own.0]).chain(&self.commonest);
        let used = scratch.counts.iter().flat_map(Tally::entries).map(|entry| entry.0);
        scratch.wanted.clear();
        for tag in used.chain(leaders.copied()).chain(also) {
            scratch.wanted.add(tag, 1.0);
        }

        let candidate = |(tag, _)| {
            let degree = (model.degrees[tag] as f32 - f32::from(own.contains(&tag))).max(0.5);
            let usual = degree / self.triples;
            let frequency = |end: usize| {
                (scratch.counts[end].get(tag) + tuning::TAG_SMOOTHING * usual)
                    / (totals[end] + tuning::TAG_SMOOTHING)
            };
            let lift = |end: usize| {
                let part = |&(c, share): &(u32, f32)| {
                    share * scratch.communities[end].get(c as usize) / self.sizes[c as usize]
                };
                let lift: f32 = model.shares.row(tag).iter().map(part).sum();
                if totals[end] > 0.0 {
                    (degree * lift + tuning::TAG_SMOOTHING) / (degree + tuning::TAG_SMOOTHING)
                } else {
                    1.0
                }
            };
            let habit = scratch.habits.get(tag) / (habit_total + tuning::HABIT_SMOOTHING)
                + tuning::LEAST_HABIT;
            let is_used = f32::from(scratch.counts[0].get(tag) > 0.0);
            let evidence =
                [frequency(0), frequency(1), usual, habit, lift(0), lift(1), is_used.exp()];
            (tag, evidence.map(f32::ln), own.contains(&tag))
        };
        scratch.wanted.entries().map(candidate).collect()
    }

    /// Weighs each of the user's other triples by how like the post's resource its own is. Returns their sum.
    fn tally_habits(
        &self,
        model: &Model,
        network: &Network,
        scratch: &mut Scratch,
        [user, resource]: Post,
    ) -> f32 {
        scratch.habits.clear();
        scratch.wanted.clear();
        for (tag, count) in scratch.counts[1].entries() {
            scratch.wanted.add(tag, count * rarity(model, tag));
        }
        let squares =
            scratch.wanted.entries().map(|entry| entry.1 * entry.1).sum::<f32>().max(1e-9);
        let mut likenesses = HashMap::new();
        let mut total = 0.0;
        for (tag, other) in user.into_iter().flat_map(|user| triples(network, user)) {
            let likeness = *likenesses.entry(other).or_insert_with(|| {
                let profile = self.profiles.row(other - self.profiles.k()).iter();
                let dot: f32 =
                    profile.map(|&(tag, value)| value * scratch.wanted.get(tag as usize)).sum();
                (dot * dot / squares).powi(2)
            });
            if likeness > 0.0 && Some(other) != resource {
                scratch.habits.add(tag, likeness);
                total += likeness;
            }
        }
        total
    }

    fn examples(&self, model: &Model, network: &Network) -> Vec<Choice<KINDS_OF_EVIDENCE>> {
        let key = Key::new(model.options.seed, "examples");
        let pattern = &network.adjacency;
        let at_users = pattern.offsets[model.nodes_of(USER).end];
        let mut entries = 0;
        let posts = (0..EXAMPLES.min(at_users)).map(|draw| key.below(draw, at_users));
        let posts = posts
            .map(|entry| [pattern.row_of(entry), network.thirds[entry] as usize])
            .take_while(|post| {
                entries += network.degree(post[0]) + network.degree(post[1]);
                entries < MOST_ENTRIES
            });
        let example = |scratch: &mut Scratch, post: [usize; 2]| {
            let candidates = self.candidates(model, network, scratch, post.map(Some), None);
            // A post is drawn in proportion to its tags, and each should count alike.
            let tags = candidates.iter().filter(|one| one.2).count().max(1) as f32;
            candidates
                .into_iter()
                .map(|(_, evidence, is_there)| (evidence, f32::from(is_there) / tags))
                .collect()
        };
        Vec::from_iter(posts)
            .into_par_iter()
            .with_min_len(32)
            .map_init(|| self.scratch(), example)
            .collect()
    }
}
