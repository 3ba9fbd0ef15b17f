//! The stages of a fit, in order.

use faer::Mat;

use crate::backend::cpu::Cpu;
use crate::backend::{Backend, ReadOff};
use crate::decompose::decompose;
use crate::refine::{self, FIRST_BACKGROUND, Structure, refine};
use crate::small::best_pairing;
use crate::stars::Stars;
use crate::{
    Error, Kind, Learned, Method, Model, Network, Observer, Options, Result, Shares, Stage,
    islands, whiten,
};

/// Finds `options.k` overlapping communities in `network`, on the CPU.
///
/// The model has fewer if the data leave some empty. The result depends on the network and the
/// options, and not on the number of threads or the order in which edges were given. Pass `&()`
/// as the observer to run without progress or cancellation. See the [crate] docs for an example.
pub fn fit(network: &Network, options: &Options, observer: &dyn Observer) -> Result<Model> {
    let cpu = Cpu::new(observer);
    let findings = find_communities(&cpu, &cpu.load(network)?, options, observer)?;
    Ok(Model::describe(network, findings, options))
}

/// What a back end found, before the communities are numbered and the nodes get their ids back.
#[derive(Debug)]
pub struct Findings {
    /// Each node's shares.
    pub shares: Shares,
    /// For each node, the fraction of its weight that communities explain.
    pub explained: Vec<f32>,
    /// (source, target, weight) for the pairs of communities that edges join, as the model explains them.
    pub pairs: Vec<(u32, u32, f64)>,
    /// The same by membership: an edge lies within the communities that both its ends are members of, if any.
    pub member_pairs: Vec<(u32, u32, f64)>,
    /// What the refinement learned, if it ran.
    pub learned: Option<Learned>,
}

/// The method of [`fit`], on any back end.
pub fn find_communities<B: Backend>(
    backend: &B,
    network: &B::Network,
    options: &Options,
    observer: &dyn Observer,
) -> Result<Findings> {
    options.check()?;
    observer.stage(Stage::Whiten);
    let weights = backend.row_sums(backend.adjacency(network), 1)?;
    require_room(backend, network, &weights, options.k)?;
    let components = backend.components(network)?;
    let visible = islands::visible(&components, &weights, options.k);

    let counts = tensor_counts(backend, network, &visible, options, observer)?;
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
    let shares = refine::shares(&counts, learned.is_some());
    let background = learned.as_ref().map_or(FIRST_BACKGROUND, |learned| learned.background);
    // An edge costs the product of its ends' numbers of shares, and the smallest add nothing.
    let largest = backend.upload_counts(&shares, &weights, 6)?;
    let pairs = structure.observe(backend, network, &largest, background, 1)?;
    let members = backend.upload_counts(&shares.only_members(options.threshold), &weights, 6)?;
    let shared: Vec<_> =
        (0..options.k as u32).map(|community| (community, community, 1.0)).collect();
    let member_pairs = backend.pair_weights(network, &members, &shared, 1e-9, 1)?;
    let fraction = |node: usize| {
        if shares.row(node).is_empty() { 0.0 } else { (explained[node] / weights[node]).min(1.0) }
    };
    Ok(Findings {
        explained: (0..weights.len()).map(fraction).collect(),
        shares,
        pairs,
        member_pairs,
        learned,
    })
}

/// A community takes at least two nodes, and in a bipartite graph one from each side.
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
            Kind::Bipartite => (linked, format!("{name} nodes")),
            _ => (linked / 2, "nodes".to_owned()),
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

/// Stars, whitening, the tensor's eigenvectors, and the shares that they give.
fn tensor_counts<B: Backend>(
    backend: &B,
    network: &B::Network,
    visible: &[bool],
    options: &Options,
    observer: &dyn Observer,
) -> Result<B::Counts> {
    let outline = backend.outline(network);
    let scores = |side: usize| {
        if options.k == 1 {
            return backend.upload(Mat::ones(outline.types[side].len(), 1).as_ref());
        }
        observer.stage(Stage::Whiten);
        let stars = Stars::new(backend, network, side, options.method)?;
        let whitened = match options.method {
            Method::Default => whiten::pooled(backend, &stars, visible, options, observer),
            Method::Paper => whiten::split(backend, &stars, options, observer),
        }?;
        observer.stage(Stage::Decompose);
        let eigenpairs = decompose(&whitened.tensor, options, observer)?;
        whitened.scores(backend, &eigenpairs)
    };
    // Refinement is quicker to drop a stray share than to bring back a missing one.
    let (floor, least_count) = if options.refines() { (0.05, 0.5) } else { (0.1, 0.0) };
    let rule = ReadOff { floor: options.floor.unwrap_or(floor) as f32, least_count };

    let first = scores(0)?;
    // The first sweep gives the right side of a bipartite graph its counts.
    if outline.kind != Kind::Bipartite || (options.refines() && options.k > 1) {
        return backend.read_off(network, &[&first], rule);
    }
    // Otherwise the sides swap roles, and each right community is named after a left one.
    let mut second = scores(1)?;
    let unmatched = backend.read_off(network, &[&first, &second], rule)?;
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
    backend.transform(&mut second, renaming.as_ref())?;
    backend.read_off(network, &[&first, &second], rule)
}
