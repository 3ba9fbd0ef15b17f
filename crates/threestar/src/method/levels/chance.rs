//! Whether chance could have made a partition: by description length, as in Zhang and Peixoto (2020).

use statrs::function::factorial::{ln_binomial, ln_factorial};

use super::score::Claim;
use crate::backend::Backend;
use crate::method::Context;

/// Whether any rung's `claim` makes the edges, or their weights, so much likelier that it pays for naming
/// each node's community.
pub(super) fn beats_chance<B: Backend>(context: &Context<B>, claims: &[Claim]) -> bool {
    let weight = context.total_weight() / context.outline.kind.ends() as f64;
    // Weights vary in ways that counts do not, and a few heavy edges always make small groups.
    let margin = if context.outline.is_weighted() { 2.0 } else { 1.0 };
    let weighed = observations(context, weight) / margin;
    let edges = observations(context, context.outline.edges as f64);
    claims.iter().any(|claim| {
        let plain = claim.unweighted.map_or(0.0, |quality| edges * quality.own_rates);
        plain.max(weighed * claim.quality.own_rates) > claim.naming.max(0.0)
    })
}

/// How many independent draws of a pair so much `weight` amounts to.
fn observations<B: Backend>(context: &Context<B>, weight: f64) -> f64 {
    let linked = |nodes: &std::ops::Range<usize>| {
        context.weights[nodes.clone()].iter().filter(|&&weight| weight > 0.0).count() as f64
    };
    let product: f64 = context.outline.types.iter().map(linked).product();
    let schema = context.schema();
    let orders = if schema.is_undirected() { 2.0 } else { 1.0 };
    let possible = if schema.has_one_type() { product * (product - 1.0) / orders } else { product };
    // Where most pairs are linked, weights vary less than counts would, and each says that much more.
    let dispersion = (1.0 - weight / possible).max(1e-6);
    // Two of a triple's three pairs settle the third.
    (context.outline.kind.ends() - 1) as f64 * weight / dispersion
}

/// The nats that it takes to give the communities' `sizes`, and then who is in which. Their own order says nothing.
pub(super) fn naming(sizes: &[u32]) -> f64 {
    let nodes = sizes.iter().copied().map(u64::from).sum::<u64>();
    let k = sizes.iter().filter(|&&size| size > 0).count() as u64;
    let orders: f64 = sizes.iter().map(|&size| ln_factorial(size.into())).sum();
    ln_binomial(nodes.saturating_sub(1), k.saturating_sub(1)) + ln_factorial(nodes)
        - orders
        - ln_factorial(k)
}
