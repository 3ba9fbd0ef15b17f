//! From a back end's counts to numbered and measured communities on the host.

use crate::backend::Backend;
use crate::flat::{FLOOR, Site};
use crate::method::connect::connect;
use crate::method::members::{lead, least_shares};
use crate::method::start::Outcome;
use crate::model::{carried, level};
use crate::pairs::{Pair, add_up};
use crate::refine::{self, FIRST_BACKGROUND, Fitted, Shrinkage};
use crate::{
    Community, Hierarchy, Kind, Learned, Levels, Method, Model, Options, Partition, Purity, Result,
    Shares, Spectrum, UNANIMOUS, folksonomy, islands,
};

/// The agreement on a node whose main community no restart voted on.
const UNDECIDED: u8 = UNANIMOUS / 2;

/// An edge costs the product of its ends' numbers of shares to measure, and the smallest add nothing.
const SHARES_PER_END: usize = 6;

/// What a back end found, before the nodes get their ids back.
#[derive(Debug)]
pub(crate) struct Findings {
    /// Each node's shares.
    pub shares: Shares,
    /// The least of them that makes it a member.
    pub least_shares: Vec<f32>,
    /// How far restarts agree on its main community.
    pub agreement: Option<Vec<u8>>,
    /// The start, and the other levels.
    pub levels: Levels,
    /// The communities, largest first.
    pub communities: Vec<Community>,
    /// The levels below and above them.
    pub hierarchy: Hierarchy,
    /// For each node, the fraction of its weight that communities explain.
    pub explained: Vec<f32>,
    /// That weight in observations, after heavy weights and heavy users are damped.
    pub evidence: Vec<f32>,
    /// (source, target, weight) for the pairs of communities that edges join, as the model explains them.
    /// A folksonomy has two lists: from its users' and from its tags' communities, to those of the triples.
    pub pairs: Vec<Vec<(u32, u32, f64)>>,
    /// What the refinement learned, if it ran.
    pub learned: Option<Learned>,
    /// The first decomposition's evidence on the number of communities.
    pub spectrum: Spectrum,
    /// What a folksonomy's rank test found.
    pub purity: Option<Purity>,
}

pub(crate) fn collect<B: Backend>(
    site: &Site<B>,
    outcome: Outcome<B>,
    options: &Options,
) -> Result<Findings> {
    let Outcome { fitted, level, agreement, mut levels, spectrum, purity } = outcome;
    let partition = level.as_ref().map(|level| &level.partition);
    let (counts, mut evidence) = site.backend.download(&fitted.counts)?;
    let counts = place_the_rest(site, counts, partition, options);
    raise(&mut evidence, &counts);
    let (shares, pairs) = shares_and_pairs(site, counts, &fitted, options)?;

    let threshold = options.member_threshold();
    let (shares, kept) = match partition {
        Some(partition) => (
            level::revive(shares, &evidence, partition),
            (0..partition.k as u32).map(Some).collect(),
        ),
        None => level::distinct(shares, &evidence, threshold),
    };
    let (shares, least_shares) =
        with_members(Some(site), shares, &evidence, options, fitted.learned.as_ref())?;
    let (shares, order) = level::by_size(&shares, &least_shares);
    let numbers = Vec::from_iter(kept.iter().map(|kept| order[(*kept)? as usize]));
    let number = |old: u32| numbers.get(old as usize).copied().flatten();
    let renumbered = |pairs: Vec<Pair>| {
        add_up(
            pairs
                .into_iter()
                .filter_map(|(c, d, weight)| Some((number(c)?, number(d)?, weight)))
                .collect(),
        )
    };

    // Where no restart was run, only the edges could have turned out otherwise.
    let main = Partition::of_main(&shares);
    let mut stabilities = main.means(|node| lead(shares.row(node), evidence[node]));
    let mut votes = vec![UNANIMOUS; main.labels.len()];
    if let Some(agreement) = agreement {
        let mut is_judged = vec![false; main.k];
        for (old, stability) in (0..).zip(agreement.communities) {
            if let Some(new) = number(old) {
                (stabilities[new as usize], is_judged[new as usize]) = (stability, true);
            }
        }
        for (node, vote) in votes.iter_mut().enumerate() {
            let own = main.get(node);
            if partition.is_some_and(|partition| partition.get(node).and_then(number) != own) {
                *vote = UNDECIDED;
            } else if own.is_some_and(|own| is_judged[own as usize]) {
                *vote = agreement.nodes[node];
            }
        }
    }

    let stabilities = stabilities.into_iter().map(|stability| Some(stability.into()));
    let (merger, mut hierarchy) = (site.merger(&shares)?, Hierarchy::flat(shares.k()));
    // The merging is serial, and the measuring has the other threads meanwhile.
    let communities = rayon::in_place_scope(|scope| {
        scope.spawn(|_| hierarchy.steps = merger.reduce(1));
        level::measure(&shares, &least_shares, stabilities, Some(site))
    })?;
    if levels.offered.is_empty() {
        let stability = level::mean_stability(&communities);
        levels.offer_from_tree(
            shares.k(),
            options.k.unwrap_or(usize::MAX),
            &hierarchy.steps,
            stability,
        );
    }
    Ok(Findings {
        explained: explained(site, &shares, &evidence),
        pairs: pairs.into_iter().map(renumbered).collect(),
        agreement: Some(votes),
        learned: fitted.learned,
        shares,
        least_shares,
        communities,
        hierarchy,
        evidence,
        levels,
        spectrum,
        purity,
    })
}

/// The counts, with a community for the nodes that the refinement left without one, where they can have one.
fn place_the_rest<B: Backend>(
    site: &Site<B>,
    counts: Shares,
    partition: Option<&Partition>,
    options: &Options,
) -> Shares {
    let weights = &site.weights;
    // An edge with no other beside it has nothing to go by once it leaves itself out.
    if let Some(partition) = partition {
        return Shares::from_rows(counts.node_count(), counts.k(), |node, row| {
            match counts.row(node) {
                [] => row.extend(
                    partition
                        .get(node)
                        .map(|label| (label, weights[node]))
                        .filter(|own| own.1 > 0.0),
                ),
                own => row.extend(own),
            }
        });
    }
    let counts = islands::confine(counts, &site.components);
    if counts.rows().all(<[_]>::is_empty) {
        // Where a few edges outweigh all others, the refinement can let every count fade.
        islands::all_in_one(site, counts.k())
    } else if options.k.is_none() && counts.k() > 1 {
        islands::adopt(counts, site)
    } else {
        counts
    }
}

/// The shares, and each node's least share as a member. Communities that link within are made connected,
/// if the network is at hand. The published method, and any start that is not refined, are left as they are.
pub(crate) fn with_members<B: Backend>(
    site: Option<&Site<B>>,
    mut shares: Shares,
    evidence: &[f32],
    options: &Options,
    learned: Option<&Learned>,
) -> Result<(Shares, Vec<f32>)> {
    let links_within = learned.is_some_and(|learned| learned.linking_across == 0);
    // The shares must not depend on the threshold, so it is the ties that are connected.
    let mut least = least_shares(&shares, evidence, None);
    if let Some(site) =
        site.filter(|_| links_within && options.method != Method::Paper && shares.k() > 1)
    {
        shares = connect(site, shares, &mut least)?;
    }
    options.member_threshold().inspect(|&threshold| least.fill(threshold as f32));
    Ok((shares, least))
}

/// The findings of a refinement that started from the counts of an earlier `model`, `before`. The communities keep their numbers.
///
/// `old` has each node's number in that model, unless it is new. Those that were `resting` stay as they were.
pub(crate) fn collect_again<B: Backend>(
    site: &Site<B>,
    fitted: Fitted<B>,
    (model, before): (&Model, &Shares),
    (old, resting): (&[Option<usize>], &[bool]),
    hierarchy: &Hierarchy,
    options: &Options,
) -> Result<Findings> {
    let kept = |node: usize| old[node].filter(|_| resting[node]);
    let (counts, mut evidence) = site.backend.download(&fitted.counts)?;
    let counts = revive(counts, before);
    raise(&mut evidence, &counts);
    let (shares, pairs) = shares_and_pairs(site, counts, &fitted, options)?;
    let shares = Shares::from_rows(shares.node_count(), shares.k(), |node, row| {
        row.extend(kept(node).map_or(shares.row(node), |old| model.shares.row(old)))
    });
    let keep = |items: &mut [f32], olds: &[f32]| {
        items
            .iter_mut()
            .enumerate()
            .for_each(|(node, item)| *item = kept(node).map_or(*item, |old| olds[old]))
    };
    keep(&mut evidence, &model.evidence);
    let mut least_shares = least_shares(&shares, &evidence, options.member_threshold());
    keep(&mut least_shares, &model.least_shares);
    let stabilities = model.communities.iter().map(|community| community.stability);
    Ok(Findings {
        communities: level::measure(&shares, &least_shares, stabilities, Some(site))?,
        explained: explained(site, &shares, &evidence),
        hierarchy: hierarchy.under(&shares),
        agreement: model.agreement.as_ref().map(|votes| carried(votes, old, UNDECIDED)),
        levels: model.levels.carried(old),
        spectrum: model.spectrum.clone(),
        learned: fitted.learned,
        purity: None,
        shares,
        least_shares,
        evidence,
        pairs,
    })
}

/// A node that was given its counts outside the refinement has that much evidence.
fn raise(evidence: &mut [f32], counts: &Shares) {
    for (evidence, row) in evidence.iter_mut().zip(counts.rows()) {
        *evidence = evidence.max(row.iter().map(|entry| entry.1).sum());
    }
}

fn explained<B: Backend>(site: &Site<B>, shares: &Shares, evidence: &[f32]) -> Vec<f32> {
    let fraction = |node: usize| match shares.row(node) {
        [] => 0.0,
        _ => (evidence[node] / site.weights[node]).min(1.0),
    };
    (0..evidence.len()).map(fraction).collect()
}

fn shares_and_pairs<B: Backend>(
    site: &Site<B>,
    counts: Shares,
    fitted: &Fitted<B>,
    options: &Options,
) -> Result<(Shares, Vec<Vec<Pair>>)> {
    let learned = fitted.learned.as_ref();
    if site.outline.kind == Kind::Folksonomy {
        let (counts, pairs) = folksonomy::undo_connectivity(&counts, &site.outline.types, options);
        let floor = Shrinkage::Floor(options.floor.unwrap_or(FLOOR) as f32);
        let shrinkage = if learned.is_some() { Shrinkage::ByPurity } else { floor };
        return Ok((refine::shares(&islands::confine(counts, &site.components), shrinkage), pairs));
    }
    let shares = refine::shares(
        &counts,
        if learned.is_some() { Shrinkage::Uniform } else { Shrinkage::Floor(0.0) },
    );
    let background = learned.map_or(FIRST_BACKGROUND, |learned| learned.background);
    let largest = site.backend.upload_counts(&shares, &site.weights, SHARES_PER_END)?;
    Ok((
        shares,
        vec![fitted.structure.observe(site.backend, site.network, &largest, background, 1)?],
    ))
}

/// Gives a community that the last refinement emptied its nodes back as they were `before`, since it was asked for.
fn revive(counts: Shares, before: &Shares) -> Shares {
    let is_main = counts.are_main();
    if !is_main.contains(&false) {
        return counts;
    }
    Shares::from_rows(counts.node_count(), counts.k(), |node, row| {
        let is_lost = before.row(node).first().is_some_and(|main| !is_main[main.0 as usize]);
        row.extend(if is_lost { before.row(node) } else { counts.row(node) });
    })
}
