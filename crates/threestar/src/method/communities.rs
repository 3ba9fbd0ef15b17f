//! From refined counts to numbered communities, with their members and their stability.

use super::components;
use super::connectedness::connect;
use super::distinct::revive;
use crate::backend::Backend;
use crate::base::{Pair, Result, Stage, add_up};
use crate::data::{Counts, Memberships, Partition, Shares};
use crate::method::{
    Agreement, Context, Learned, Method, Plan, Provenance, Refined, ShareRule, UNANIMOUS, distinct,
    lead, least_shares,
};

/// The agreement on a node whose main community no restart voted on.
pub(crate) const UNDECIDED: u8 = UNANIMOUS / 2;

/// What a fit found, by node number.
pub(crate) struct Communities {
    pub memberships: Memberships,
    /// For each node, the observations that communities explain.
    pub evidence: Vec<f32>,
    /// The weight between communities, as in [`ShareRule::flows`].
    pub flows: Vec<Vec<Pair>>,
    /// How far restarts agree on each node's main community.
    pub agreement: Option<Vec<u8>>,
    pub stabilities: Vec<Option<f64>>,
    pub learned: Option<Learned>,
    /// Each one's given name, or nothing. It is empty if none has any.
    pub names: Vec<String>,
}

impl Communities {
    /// Those of the `refined` counts, numbered from the largest.
    pub fn of<B: Backend>(
        context: &Context<B>,
        plan: &Plan,
        refined: Refined,
        start: &Provenance,
    ) -> Result<Self> {
        let agreement = start.agreement(context, plan, &refined.counts)?;
        context.observer.stage(Stage::Describe);
        let Refined { counts, mut evidence, structure, learned } = refined;
        let partition = start.partition();
        let steering = start.steering.as_ref();
        let counts = place_the_rest(context, plan, counts, partition);
        for (evidence, row) in evidence.iter_mut().zip(counts.rows()) {
            *evidence = evidence.max(row.iter().map(|entry| entry.1).sum());
        }
        let rule = ShareRule::estimate(context, plan, &counts, learned.is_some());
        let shares = rule.shares(&counts, &context.outline.types);
        drop(counts);
        let flows = rule.flows(context, &shares, &evidence, &structure, learned.as_ref())?;

        let (shares, kept) = match partition {
            Some(partition) => {
                (revive(shares, &evidence, partition), (0..partition.k as u32).map(Some).collect())
            }
            None if steering.is_some() => {
                let all = (0..shares.k() as u32).map(Some).collect();
                (shares, all)
            }
            None => distinct(shares, &evidence, plan.threshold),
        };
        let shares = steering.map(|steering| steering.pinned(&shares)).unwrap_or(shares);
        let connected = steering.is_none().then_some(context);
        let mut memberships =
            connected_memberships(connected, plan, shares, &evidence, learned.as_ref())?;
        if let Some(steering) = steering {
            steering.hold(&mut memberships);
        }
        let (memberships, order) = memberships.by_size();
        let number = |old: u32| order[(*kept.get(old as usize)?)? as usize];
        let renumbered = |pairs: Vec<Pair>| {
            add_up(
                pairs
                    .into_iter()
                    .filter_map(|(c, d, weight)| Some((number(c)?, number(d)?, weight)))
                    .collect(),
            )
        };
        let ((votes, stabilities), flows) = rayon::join(
            || trust(&memberships.shares, &evidence, agreement, partition, number),
            || flows.into_iter().map(renumbered).collect(),
        );
        let mut names = Vec::new();
        for (old, name) in steering.iter().flat_map(|steering| &steering.names) {
            names.resize(order.len(), String::new());
            number(*old).into_iter().for_each(|new| names[new as usize].clone_from(name));
        }
        Ok(Self {
            memberships,
            evidence,
            flows,
            agreement: Some(votes),
            stabilities,
            learned,
            names,
        })
    }
}

/// Each node's agreement and each community's stability. `agreement` and `partition` have the
/// communities before they got their new `number`.
fn trust(
    shares: &Shares,
    evidence: &[f32],
    agreement: Option<Agreement>,
    partition: Option<&Partition>,
    number: impl Fn(u32) -> Option<u32>,
) -> (Vec<u8>, Vec<Option<f64>>) {
    let mut judged = vec![None; shares.k()];
    for (old, &stability) in (0..).zip(agreement.iter().flat_map(|own| &own.communities)) {
        if let Some(new) = number(old) {
            judged[new as usize] = Some(stability);
        }
    }
    let main = Partition::of_main(shares);
    let votes = |node: usize| match (&agreement, main.get(node)) {
        (_, own) if partition.is_some_and(|start| start.get(node).and_then(&number) != own) => {
            UNDECIDED
        }
        (Some(agreement), Some(own)) if judged[own as usize].is_some() => agreement.nodes[node],
        _ => UNANIMOUS,
    };
    let votes = (0..shares.node_count()).map(votes).collect();
    if judged.contains(&None) {
        // Where no restart was run, only the edges could have turned out otherwise.
        for (stability, lead) in
            judged.iter_mut().zip(main.means(|node| lead(shares.row(node), evidence[node])))
        {
            stability.get_or_insert(lead);
        }
    }
    (votes, judged.into_iter().map(|stability| stability.map(f64::from)).collect())
}

/// The counts, with a community for the nodes that the refinement left without one, where they can have one.
fn place_the_rest<B: Backend>(
    context: &Context<B>,
    plan: &Plan,
    counts: Counts,
    partition: Option<&Partition>,
) -> Counts {
    let weights = &context.weights;
    let or_else = |counts: &Counts, community: &(dyn Fn(usize) -> Option<u32> + Sync)| {
        Counts::from_rows(weights.len(), counts.k(), |node, row| match counts.row(node) {
            [] if weights[node] > 0.0 => {
                row.extend(community(node).map(|own| (own, weights[node])))
            }
            own => row.extend(own),
        })
    };
    if let Some(partition) = partition {
        // An edge with no other beside it has nothing to go by once it leaves itself out.
        return or_else(&counts, &|node| partition.get(node));
    }
    let counts = match context.may_span_components() {
        true => counts,
        false => components::confine(counts, &context.components),
    };
    if counts.rows().all(<[_]>::is_empty) {
        // Where a few edges outweigh all others, the refinement can let every count fade.
        or_else(&counts, &|_| Some(0))
    } else if plan.k.is_none() && counts.k() > 1 {
        components::adopt(counts, context)
    } else {
        counts
    }
}

/// The memberships of `shares`. Refined communities that link within are made connected if the network
/// is at hand and is all that ties them, except as published.
pub(crate) fn connected_memberships<B: Backend>(
    context: Option<&Context<B>>,
    plan: &Plan,
    shares: Shares,
    evidence: &[f32],
    learned: Option<&Learned>,
) -> Result<Memberships> {
    let link_within = shares.k() > 1 && learned.is_some_and(|learned| learned.linking_across == 0);
    // The shares must not depend on the threshold, so it is the real ties that are connected.
    let mut memberships =
        Memberships { least: least_shares(&shares, evidence, None, None), shares };
    if let Some(context) = context
        .filter(|own| link_within && plan.method != Method::Paper && !own.may_span_components())
    {
        memberships = connect(context, memberships)?;
    }
    if let Some(threshold) = plan.threshold {
        memberships.least.fill(threshold as f32);
    }
    Ok(memberships)
}
