//! The stages of a fit, in order.

use std::ops::Range;

use faer::Mat;

use crate::backend::cpu::Cpu;
use crate::backend::{Backend, Blocks, Outline, ReadOff};
use crate::decompose::decompose;
use crate::network::RESOURCE;
use crate::refine::{self, FIRST_BACKGROUND, Shrinkage, Structure, refine};
use crate::small::best_pairing;
use crate::stars::Stars;
use crate::whiten::Pooled;
use crate::{
    Error, Kind, Learned, Method, Model, Network, Observer, Options, Purity, Result, Shares, Stage,
    folksonomy, islands, whiten,
};

/// An edge costs the product of its ends' numbers of shares to measure, and the smallest add nothing.
const SHARES_PER_END: usize = 6;

/// The tensor's shares below these fractions of a node's largest are dropped. Nothing else would
/// remove noise from an unrefined graph.
const FLOOR: f64 = 0.05;
const UNREFINED_FLOOR: f64 = 0.1;

/// Finds `options.k` overlapping communities in `network`, on the CPU.
///
/// The model has fewer if the data leave some empty. The result depends on the network and the
/// options, and not on the number of threads or the order in which edges were given. Pass `&()`
/// as the observer to run without progress or cancellation. See the [crate] docs for an example.
pub fn fit(network: &Network, options: &Options, observer: &dyn Observer) -> Result<Model> {
    let cpu = Cpu::new(observer);
    let findings = find_communities(&cpu, &cpu.load(network, options)?, options, observer)?;
    Ok(Model::describe(network, findings, options))
}

/// What a back end found, before the communities are numbered and the nodes get their ids back.
#[derive(Debug)]
pub struct Findings {
    /// Each node's shares.
    pub shares: Shares,
    /// For each node, the fraction of its weight that communities explain.
    pub explained: Vec<f32>,
    /// That weight in observations, after heavy weights and heavy users are damped.
    pub evidence: Vec<f32>,
    /// (source, target, weight) for the pairs of communities that edges join, as the model explains them.
    /// A folksonomy has two lists: from its users' and from its tags' communities, to those of the triples.
    pub pairs: Vec<Vec<(u32, u32, f64)>>,
    /// The same by membership: an edge lies within the communities that both its ends are members of, if any.
    pub member_pairs: Vec<(u32, u32, f64)>,
    /// What the refinement learned, if it ran.
    pub learned: Option<Learned>,
    /// What a folksonomy's rank test found.
    pub purity: Option<Purity>,
}

/// The method of [`fit`], on any back end.
pub fn find_communities<B: Backend>(
    backend: &B,
    network: &B::Network,
    options: &Options,
    observer: &dyn Observer,
) -> Result<Findings> {
    let outline = backend.outline(network);
    options.check_for(outline.kind)?;
    let options = &Options { solver: Some(options.solver(outline.kind)), ..options.clone() };
    observer.stage(Stage::Whiten);
    let weights = backend.row_sums(backend.adjacency(network), 1)?;
    require_room(backend, network, &weights, options.k)?;
    let components = backend.components(network)?;
    let mut visible = islands::visible(&components, &weights, options.k);
    outline.muted.iter().for_each(|&user| visible[user as usize] = false);

    let (scores, purity) = match outline.kind {
        _ if options.k == 1 => one_community(backend, &outline)?,
        Kind::Folksonomy => folksonomy::scores(backend, network, &visible, options, observer)
            .map(|(scores, purity)| (scores, Some(purity)))?,
        _ => (graph_scores(backend, network, &visible, options, observer)?, None),
    };
    let counts = backend.read_off(network, &scores, read_off_rule(options, outline.kind))?;
    drop(scores);
    let structure = Structure::detect(backend, network, &counts, options.k)?;
    let (counts, structure, learned) = if options.refines() && options.k > 1 {
        observer.stage(Stage::Refine);
        let (counts, structure, learned) =
            refine(backend, network, counts, structure, options, observer)?;
        (counts, structure, Some(learned))
    } else {
        (counts, structure, None)
    };

    observer.stage(Stage::Describe);
    let (counts, explained) = backend.download(&counts)?;
    let counts = islands::confine(counts, &components);
    let (shares, pairs) = if outline.kind == Kind::Folksonomy {
        let (counts, pairs) = folksonomy::undo_connectivity(&counts, &outline.types, options);
        let floor = Shrinkage::Floor(options.floor.unwrap_or(FLOOR) as f32);
        let shrinkage = if learned.is_some() { Shrinkage::ByPurity } else { floor };
        (refine::shares(&islands::confine(counts, &components), shrinkage), pairs)
    } else {
        let shares = refine::shares(
            &counts,
            if learned.is_some() { Shrinkage::Uniform } else { Shrinkage::Floor(0.0) },
        );
        let background = learned.as_ref().map_or(FIRST_BACKGROUND, |learned| learned.background);
        let largest = backend.upload_counts(&shares, &weights, SHARES_PER_END)?;
        (shares, vec![structure.observe(backend, network, &largest, background, 1)?])
    };
    let members =
        backend.upload_counts(&shares.only_members(options.threshold), &weights, SHARES_PER_END)?;
    let shared: Vec<_> =
        (0..options.k as u32).map(|community| (community, community, 1.0)).collect();
    let member_pairs = backend.pair_weights(network, &members, &shared, 1e-9, 1)?;
    let fraction = |node: usize| {
        if shares.row(node).is_empty() { 0.0 } else { (explained[node] / weights[node]).min(1.0) }
    };
    Ok(Findings {
        explained: (0..weights.len()).map(fraction).collect(),
        evidence: explained,
        shares,
        pairs,
        member_pairs,
        learned,
        purity,
    })
}

/// A community takes at least two nodes, and one of each type.
fn require_room<B: Backend>(
    backend: &B,
    network: &B::Network,
    weights: &[f32],
    k: usize,
) -> Result<()> {
    let outline = backend.outline(network);
    for (nodes, name) in outline.types.into_iter().zip(outline.kind.types()) {
        let linked = weights[nodes].iter().filter(|&&weight| weight > 0.0).count();
        let (room, what) = match outline.kind {
            Kind::Graph | Kind::Directed => (linked / 2, "nodes".to_owned()),
            _ => (linked, format!("{name} nodes")),
        };
        if k > room {
            let reason = format!(
                "the number of {what} with an edge is {linked}, so ask for {room} or fewer"
            );
            return Err(Error::TooManyCommunities { asked: k, reason });
        }
    }
    Ok(())
}

fn read_off_rule(options: &Options, kind: Kind) -> ReadOff {
    let floor = |default: f64| options.floor.unwrap_or(default) as f32;
    match (options.refines(), kind) {
        // Refinement is quicker to drop a stray share than to bring back a missing one.
        (true, _) => ReadOff { floor: floor(FLOOR), least_count: 0.5 },
        // Users' and tags' small counts are needed to undo the connectivity, so the floor comes later.
        (false, Kind::Folksonomy) => ReadOff { floor: 0.0, least_count: 0.0 },
        (false, _) => ReadOff { floor: floor(UNREFINED_FLOOR), least_count: 0.0 },
    }
}

/// A block for each type of node, with its estimated shares up to a factor for each node.
pub(crate) type Scores<B> = Vec<Option<<B as Blocks>::Block>>;

fn one_community<B: Backend>(
    backend: &B,
    outline: &Outline,
) -> Result<(Scores<B>, Option<Purity>)> {
    let scores = outline
        .types
        .iter()
        .map(|nodes| backend.upload(Mat::ones(nodes.len(), 1).as_ref()).map(Some));
    let all_pure = |resources: &Range<usize>| Purity {
        values: vec![1.0; resources.len()],
        pure: vec![true; resources.len()],
        sufficient: true,
        thresholds: None,
    };
    Ok((scores.collect::<Result<_>>()?, outline.types.get(RESOURCE).map(all_pure)))
}

/// Stars, whitening, the tensor's eigenvectors, and the shares that they give.
fn graph_scores<B: Backend>(
    backend: &B,
    network: &B::Network,
    visible: &[bool],
    options: &Options,
    observer: &dyn Observer,
) -> Result<Scores<B>> {
    let scores = |side: usize| {
        observer.stage(Stage::Whiten);
        let stars = Stars::new(backend, network, side, options.method)?;
        let whitened = match options.method {
            Method::Default => {
                Pooled::new(backend, &stars, visible, options, observer)?.whiten(options)
            }
            Method::Paper => whiten::split(backend, &stars, None, options, observer),
        }?;
        observer.stage(Stage::Decompose);
        let eigenpairs = decompose(&whitened.tensor, options, observer)?;
        whitened.scores(backend, &eigenpairs).map(Some)
    };
    let kind = backend.outline(network).kind;
    if kind != Kind::Bipartite {
        return Ok(vec![scores(0)?]);
    }
    // The first sweep gives the right side its counts.
    if options.refines() {
        return Ok(vec![scores(0)?, None]);
    }
    // Otherwise the sides swap roles, and each right community is named after a left one.
    let mut both = vec![scores(0)?, scores(1)?];
    let unmatched = backend.read_off(network, &both, read_off_rule(options, kind))?;
    let pairs = backend.pair_weights(network, &unmatched, &[], 1.0, 1)?;
    let (sent, received) = refine::margins(&pairs, options.k);
    let mut affinity = Mat::zeros(options.k, options.k);
    for (left, right, weight) in
        pairs.into_iter().map(|pair| (pair.0 as usize, pair.1 as usize, pair.2))
    {
        affinity[(right, left)] = weight / (sent[left] * received[right]).sqrt();
    }
    let mut renaming = Mat::zeros(options.k, options.k);
    best_pairing(affinity.as_ref()).into_iter().for_each(|pair| renaming[pair] = 1.0);
    both[1].iter_mut().try_for_each(|right| backend.transform(right, renaming.as_ref()))?;
    Ok(both)
}
