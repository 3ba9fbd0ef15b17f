//! The stages of a fit, in order.

use crate::backend::Backend;
use crate::backend::cpu::Cpu;
use crate::flat::Site;
use crate::memory::require_memory;
use crate::method::start::start_and_refine;
use crate::model::Degrees;
use crate::predict::hold_out;
use crate::{Error, Kind, Model, Network, Observer, Options, Result, Stage, Start, findings};

/// Finds overlapping communities in `network`, on the CPU: `options.k` of them, or as many as the data show.
///
/// The model has fewer than k if the data leave some empty. The result depends on the network and the
/// options, and not on the number of threads or the order in which edges were given. Pass `&()`
/// as the observer to run without progress or cancellation. See the [crate] docs for an example.
pub fn fit(network: &Network, options: &Options, observer: &dyn Observer) -> Result<Model> {
    options.check_for(network.kind())?;
    // A k that the data cannot hold has a better message of its own.
    require_memory(
        network,
        &Options { k: options.k.map(|k| k.min(network.node_count() / 2)), ..options.clone() },
    )?;
    fit_on(&Cpu::new(observer), network, options, observer)
}

/// As [`fit`], on any back end, and without the check of the host's memory.
pub fn fit_on<B: Backend>(
    backend: &B,
    network: &Network,
    options: &Options,
    observer: &dyn Observer,
) -> Result<Model> {
    options.check_for(network.kind())?;
    observer.stage(Stage::Whiten);
    let model = fit_loaded(
        backend,
        &backend.load(network, options)?,
        (network, Degrees::of(network)),
        options,
        observer,
    )?;
    let Some(fraction) = options.holdout else { return Ok(model) };
    observer.stage(Stage::Holdout);
    Ok(model.with_holdout(hold_out(backend, network, fraction, options, observer)?, fraction))
}

/// The method, from a network that a back end holds, and its `nodes` on the host.
pub(crate) fn fit_loaded<B: Backend>(
    backend: &B,
    network: &B::Network,
    (nodes, degrees): (&Network, Degrees),
    options: &Options,
    observer: &dyn Observer,
) -> Result<Model> {
    let site = Site::new(backend, network)?;
    options.k.iter().try_for_each(|&k| require_room(backend, network, &site.weights, k))?;
    let outcome = start_and_refine(&site, options, observer)?;

    observer.stage(Stage::Describe);
    let model =
        Model::describe(nodes, degrees, findings::collect(&site, outcome, options)?, options);
    match options.k {
        // The tensor found all that stand out, and fewer were asked for.
        Some(k) if k < model.k() && model.levels.start == Start::Tensor => {
            model.cut_tree(Some(k), options, Some(&site))
        }
        _ => Ok(model),
    }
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
