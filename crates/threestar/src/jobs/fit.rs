//! The stages of a fit, in order.

use super::holdout::hold_out;
use super::memory::require_memory_for_fit;
use crate::backend::cpu::Cpu;
use crate::backend::{Backend, Outline, Source};
use crate::base::{Error, Observer, Result, Setting, Stage};
use crate::data::{Network, Partition};
use crate::message;
use crate::method::{
    Communities, Context, Method, Options, Plan, Start, Started, choose_start, seeded_start,
    weights,
};
use crate::model::Model;

/// Finds overlapping communities in `network`, on the CPU: `options.k` of them, or as many as the data show.
///
/// It uses the network's [attributes](Network::add_attributes) and [seeds](Network::set_seeds), if it has any.
/// The model has fewer than k if the data leave some empty. The result depends on the network and the
/// options, and not on the number of threads or the order in which edges were given. Pass `&()`
/// as the observer to run without progress or cancellation. See the [crate] docs for an example.
///
/// # Errors
/// - [`Error::InvalidOption`] if an option is out of range, or cannot apply to this network.
/// - [`Error::TooManyCommunities`] if the data cannot hold k.
/// - [`Error::TooLarge`] or [`Error::OutOfMemory`] if memory would run out, or does.
/// - [`Error::Cancelled`] if the observer asks to stop.
pub fn fit(network: &Network, options: &Options, observer: &dyn Observer) -> Result<Model> {
    fit_on(&Cpu::new(observer), network, options, observer)
}

/// As [`fit`], on any back end. `edges` is a [`Network`], or what a cluster has read.
///
/// # Errors
/// Those of [`fit`], and [`Error::Backend`] if the hardware fails.
pub fn fit_on<B: Backend>(
    backend: &B,
    edges: &impl Source<B>,
    options: &Options,
    observer: &dyn Observer,
) -> Result<Model> {
    let plan = Plan::new(options, edges.nodes().kind())?;
    let context = prepare(backend, edges, &plan, options, observer)?;
    let started = match edges.nodes().seeds() {
        Some(seeds) => seeded_start(&context, &plan, seeds)?,
        None => choose_start(&context, &plan)?,
    };
    let mut model = finish(&context, &plan, started, options)?;
    // The tensor finds all that stand out, and fewer may have been asked for.
    if plan.k.is_some_and(|k| k < model.k()) && model.levels.start == Start::Tensor {
        model = model.cut_tree(Some(&context), plan.k, options)?;
    }
    if let Some(bounds) = plan.bounds
        && !model.communities.iter().all(|community| bounds.contains(community.size))
    {
        let found = Partition::of_main(&model.shares);
        let started = bounds.start(&context, &plan, found, model.provenance())?;
        model = finish(&context, &plan, started, options)?;
    }
    drop(context);
    model.0.holdout = options
        .holdout
        .map(|fraction| hold_out(backend, edges.nodes(), fraction, options, observer))
        .transpose()?;
    Ok(model)
}

/// Refines a start, and describes what comes of it.
fn finish<B: Backend>(
    context: &Context<B>,
    plan: &Plan,
    (refinement, start): Started<B>,
    options: &Options,
) -> Result<Model> {
    let communities = Communities::of(context, plan, refinement.finish()?, &start)?;
    Ok(Model::describe(context, communities, start, None, options)?.with_offers())
}

/// Refuses what cannot be done, and has `backend` take the `edges` in.
fn prepare<'a, B: Backend>(
    backend: &'a B,
    edges: &'a impl Source<B>,
    plan: &Plan,
    options: &Options,
    observer: &'a dyn Observer,
) -> Result<Context<'a, B>> {
    let network = edges.nodes();
    let extras = [
        (Setting::named("holdout"), options.holdout.is_some(), false),
        (Setting::new("kind", "hypergraph"), network.schema().has_groups, false),
        (Setting::named("attributes"), network.uses_attributes(), true),
        (Setting::named("seeds"), network.seeds().is_some(), true),
        (Setting::named("min_size"), options.min_size.is_some(), true),
        (Setting::named("max_size"), options.max_size.is_some(), true),
    ];
    for (option, _, needs_refinement) in extras.into_iter().filter(|extra| extra.1) {
        let rule = match network.edge_count() {
            0 => " needs all the edges on one machine",
            _ if needs_refinement && !(plan.refines() && plan.method == Method::Default) => {
                " applies only to a refined fit by the default method"
            }
            _ => continue,
        };
        return Err(Error::InvalidOption(message![option, rule]));
    }
    observer.stage(Stage::Whiten);
    let degrees = edges.degrees();
    let outline = weights::outline(network, &degrees, plan.method);
    plan.k.iter().try_for_each(|&k| require_room(&outline, &degrees.counts, k))?;
    require_memory_for_fit(network, outline.edges, backend.shards(), plan, options.max_memory)?;
    Context::load_as(backend, edges, degrees, outline, plan.seed, observer)
}

/// A community takes at least two nodes, and one of each type.
fn require_room(outline: &Outline, degrees: &[u32], k: usize) -> Result<()> {
    for (nodes, name) in outline.types.iter().zip(outline.kind.types()) {
        let linked = degrees[nodes.clone()].iter().filter(|&&degree| degree > 0).count();
        let (room, what) = match outline.schema().has_one_type() {
            true => (linked / 2, "nodes".to_owned()),
            false => (linked, format!("{name} nodes")),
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
