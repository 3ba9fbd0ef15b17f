//! The start from local moves: a ladder of partitions, and the levels that are taken from it.

mod agreement;
mod chance;
mod ladder;
mod moves;
mod partition;
mod score;

use std::sync::Arc;

pub use agreement::{Agreement, UNANIMOUS};
pub(crate) use moves::adopt;
pub use partition::{Partition, UNPLACED};
pub(crate) use score::MOST_OFFERED;

use crate::backend::{Backend, Graph, Key};
use crate::flat::Site;
use crate::hierarchy::{Forest, Merger};
use crate::refine::{self, Fitted, Learned, Structure};
use crate::{Observer, Options, Result, islands};
use ladder::Rung;
use score::{Claim, Quality};

/// A partition needs only its overlap found. More sweeps would wear the smallest communities away.
const SWEEPS: usize = 5;

/// A level of the ladder, before it is refined.
#[derive(Debug, Clone, PartialEq)]
pub struct Level {
    /// Its communities.
    pub partition: Partition,
    /// The fraction of the edges that would have to ignore them, for so many to lie between them.
    pub mixing: f64,
    /// How far the restarts agree with it.
    pub agreement: Agreement,
    /// The same for the level as a whole, from 0 to 1.
    pub stability: f64,
}

/// The partitions of a network at every resolution.
pub(crate) struct Ladder<'a, B: Backend> {
    site: &'a Site<'a, B>,
    key: Key,
    observer: &'a dyn Observer,
    /// From fine to coarse.
    rungs: Vec<Rung>,
    /// Each node's part of its component's weight.
    room: Vec<f64>,
    claims: Vec<Claim>,
    /// The levels worth a look, the best first. Each has another number of communities.
    pub offered: Vec<Arc<Level>>,
}

impl<'a, B: Backend> Ladder<'a, B> {
    pub fn climb(site: &'a Site<'a, B>, seed: u64, observer: &'a dyn Observer) -> Result<Self> {
        let key = Key::new(seed, "ladder");
        let rungs = ladder::climb(site, key, observer)?;
        let room = islands::room(&site.components, &site.weights);
        let mut claims = ladder::claims(&rungs, &room);
        if site.outline.is_weighted {
            ladder::weigh_edges_alike(
                &site.backend.graph(site.network, false)?,
                &rungs,
                &mut claims,
            )?;
        }
        let mut ladder = Self { site, key, observer, rungs, room, claims, offered: Vec::new() };
        let draws = site.outline.edges * (site.outline.kind.ends() - 1);
        for rung in score::offered(&ladder.claims, draws as f64) {
            let level = ladder.level(rung)?;
            let is_new = ladder.offered.iter().all(|other| other.partition.k != level.partition.k);
            if is_new && level.partition.k > 1 {
                ladder.offered.push(level.into());
            }
        }
        Ok(ladder)
    }

    /// Whether any rung is more than chance would give.
    pub fn beats_chance(&self) -> bool {
        chance::beats_chance(self.site, &self.claims)
    }

    /// The finest level, if it is finer than all that are offered.
    pub fn finest(&self) -> Result<Option<Level>> {
        let most = self.offered.iter().map(|level| level.partition.k).max().unwrap_or(1);
        Ok(Some(self.level(0)?).filter(|level| level.partition.k > most))
    }

    /// The level with `k` communities: an offered one, or else the nearest finer rung with some merged.
    /// There is none if that keeps no more inside than chance would.
    pub fn with(&self, k: usize) -> Result<Option<Arc<Level>>> {
        if let Some(level) = self.offered.iter().find(|level| level.partition.k == k) {
            return Ok(Some(level.clone()));
        }
        let reaches = |partition: &Partition| {
            islands::claimants(partition, &self.site.weights, &self.room, k) >= k
        };
        let mut source = None;
        for rung in
            (0..self.rungs.len()).rev().filter(|&rung| reaches(self.rungs[rung].partitions()[0]))
        {
            let partition = self.partition(rung)?.0;
            if reaches(&partition) {
                source = Some((rung, partition));
                break;
            }
        }
        let (rung, partition) =
            source.unwrap_or_else(|| (0, Partition::singletons(self.room.len())));
        let merged = |partition: &Partition| {
            let partition = self.linked_only(partition.clone());
            let merger = self.site.merger(&partition.to_shares())?;
            Ok(merge_to(partition, merger, k))
        };
        let partition = merged(&partition)?;
        let quality = Quality::of(&contraction(self.site.graph()?, &partition)?);
        if quality.modularity(1.0) <= 1e-9 {
            return Ok(None);
        }
        let restarts =
            self.rungs[rung].partitions().into_iter().map(merged).collect::<Result<Vec<_>>>()?;
        Ok(Some(self.judged((partition, quality.mixing()), &Vec::from_iter(&restarts)).into()))
    }

    fn level(&self, rung: usize) -> Result<Level> {
        Ok(self.judged(self.partition(rung)?, &self.rungs[rung].partitions()))
    }

    /// The `partition`, with what the `restarts` make of it. Of two, it came from the first.
    fn judged(&self, (partition, mixing): (Partition, f64), restarts: &[&Partition]) -> Level {
        let agreement = Agreement::of(&partition, &restarts[usize::from(restarts.len() == 2)..]);
        Level {
            stability: agreement.stability(&partition, &self.room),
            partition,
            mixing,
            agreement,
        }
    }

    /// A rung's consensus, without the communities that keep less inside than chance would: a node alone, or
    /// a hub with a few of its neighbours. Also gives its mixing.
    fn partition(&self, rung: usize) -> Result<(Partition, f64)> {
        let (site, graph) = (self.site, self.site.graph()?);
        let key = self.key.child(usize::MAX).child(rung);
        let voted = self.rungs[rung].consensus(graph, key, self.observer)?;
        let (mut partition, mut orphans) = (Partition::clone(&voted.partition), Vec::new());
        for (label, node) in partition.labels.iter_mut().zip(0..) {
            if !voted.holds[*label as usize] {
                *label = UNPLACED;
                orphans.push(node);
            }
        }
        adopt(graph, &mut partition, &orphans)?;
        // Where a whole component was of such, it is one community.
        for node in orphans.into_iter().map(|node| node as usize) {
            if partition.labels[node] == UNPLACED {
                partition.labels[node] = partition.k as u32 + site.components[node];
            }
        }
        let partition = Partition { k: partition.k + site.components.len(), ..partition };
        Ok((self.linked_only(partition), voted.quality.mixing()))
    }

    fn linked_only(&self, Partition { mut labels, k }: Partition) -> Partition {
        for (label, &weight) in labels.iter_mut().zip(&self.site.weights) {
            *label = if weight > 0.0 { *label } else { UNPLACED };
        }
        Partition::compact(labels, k)
    }
}

/// `partition`, with its communities joined by their `merger` until `k` are left.
fn merge_to(partition: Partition, merger: Merger, k: usize) -> Partition {
    let numbers = Forest::after(partition.k, &merger.reduce(k)).numbers();
    let labels = numbers.into_iter().map(|number| number.unwrap_or(UNPLACED)).collect();
    let groups = Partition { labels, k: k.min(partition.k) };
    partition.prolong(&groups)
}

/// The graph of the communities, and of one more for the nodes that are in none.
fn contraction<G: Graph>(graph: &G, partition: &Partition) -> Result<G> {
    let nowhere = partition.k as u32;
    let labels = Vec::from_iter(partition.labels.iter().map(|&label| label.min(nowhere)));
    graph.contract(&labels, partition.k + 1)
}

impl Level {
    /// The level of `k` communities that `merger` makes of these. The restarts are gone, so its figures
    /// are the mean of this level's and the next `coarser` one's.
    pub(crate) fn coarsened(&self, k: usize, merger: Merger, coarser: Option<&Self>) -> Self {
        let (partition, both) =
            (merge_to(self.partition.clone(), merger, k), [self, coarser.unwrap_or(self)]);
        let stability = |level: &Self, node: usize| {
            level
                .partition
                .get(node)
                .map_or(0.0, |label| level.agreement.communities[label as usize])
        };
        let nodes = both[0].agreement.nodes.iter().zip(&both[1].agreement.nodes);
        let agreement = Agreement {
            communities: partition
                .means(|node| stability(both[0], node).midpoint(stability(both[1], node)).into()),
            nodes: nodes.map(|(&one, &other)| one.midpoint(other)).collect(),
        };
        Self {
            partition,
            agreement,
            mixing: both[0].mixing.midpoint(both[1].mixing),
            stability: both[0].stability.midpoint(both[1].stability),
        }
    }

    /// The counts that the refinement makes of this level.
    pub(crate) fn refine<B: Backend>(
        &self,
        site: &Site<B>,
        options: &Options,
        observer: &dyn Observer,
    ) -> Result<Fitted<B>> {
        // A node starts with at most twice the weight that it has inside. With all of it, a hub would reach no other community.
        let inside = moves::inside(site.graph()?, &self.partition)?;
        let inside = Vec::from_iter(
            inside.zip(&site.weights).map(|(inside, weight)| (2.0 * inside).min(1.0) * weight),
        );
        let counts = site.backend.upload_counts(&self.partition.to_shares(), &inside, 1)?;
        let fitted =
            Fitted { counts, structure: Structure::within(self.partition.k), learned: None };
        if !options.refines() {
            return Ok(fitted);
        }
        // The edges between communities are noise or overlap, and the sweeps learn which from halfway.
        let learned = Some(Learned::at_first(site.outline.kind, self.mixing as f32 / 2.0));
        let options = Options { sweeps: options.sweeps.or(Some(SWEEPS)), ..options.clone() };
        refine::refine(site.backend, site.network, Fitted { learned, ..fitted }, &options, observer)
    }
}
