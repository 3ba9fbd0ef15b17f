//! Graphs that are small, broken into pieces or otherwise unlike the model.

use proptest::prelude::*;
use threestar::generate::Mmsb;
use threestar::{Error, Kind, Method, Model, Options, Shares, Start, fit};

use crate::{KINDS, SOLVERS, build, clique, edges, error, seeded};

#[test]
fn separate_cliques_are_separate_communities() {
    let network = build(Kind::Graph, clique(0..9).chain(clique(9..15)).chain(clique(15..18)));
    let model = fit(&network, &Options::new(3), &()).unwrap();
    for node in 0..18 {
        assert_eq!(model.shares.row(node), [(u32::from(node >= 9) + u32::from(node >= 15), 1.0)]);
    }
}

#[test]
fn small_components_neither_take_a_community_nor_join_one() {
    let planted = Mmsb { degree: 12.0, alpha0: 0.3, ..Mmsb::new(3000, 4) }.sample(&()).unwrap();
    let islands = (0..30).flat_map(|island| clique(3000 + 14 * island..3014 + 14 * island));
    let loops = (0..3000).chain([5000]).map(|node| (node, node, 1.0));
    let model = fit(
        &build(Kind::Graph, edges(&planted.network).into_iter().chain(islands).chain(loops)),
        &Options::new(4),
        &(),
    )
    .unwrap();

    assert!(
        (3000..model.node_count())
            .all(|node| model.shares.row(node).is_empty() && model.strengths[node] == 0.0)
    );
    let entries = (0..3000).flat_map(|node| {
        model
            .shares
            .row(node)
            .iter()
            .map(move |&(community, share)| (node as u32, community, share))
    });
    assert!(error(&Shares::new(3000, 4, entries.collect()).unwrap(), &planted.truth) < 0.11);
}

#[test]
fn bridgeness_is_one_for_an_even_split_and_zero_for_none() {
    let network = build(Kind::Graph, clique(0..8).chain(clique(7..15)).chain([(20, 20, 1.0)]));
    let model = fit(&network, &Options::new(2), &()).unwrap();
    assert!(model.bridgeness(7).unwrap() > 0.97 && model.bridgeness(0).unwrap() < 0.02);
    assert_eq!((model.bridgeness(15), model.bridges(5)), (None, vec![7]));
    assert_eq!(fit(&network, &Options::new(1), &()).unwrap().bridgeness(7), Some(0.0));
}

#[test]
fn a_k_that_the_data_cannot_hold_is_refused() {
    let refused = |kind, edges: Vec<_>, k| {
        matches!(
            fit(&build(kind, edges), &Options::new(k), &()),
            Err(Error::TooManyCommunities { .. })
        )
    };
    assert!(refused(Kind::Graph, clique(0..6).collect(), 4));
    // Every left node has the same neighbours, so there is one community at most.
    assert!(refused(
        Kind::Bipartite,
        (0..100).map(|pair| (pair / 10, pair % 10, 1.0)).collect(),
        2
    ));
}

proptest! {
    #![proptest_config(seeded(2000))]

    #[test]
    fn any_small_graph_gives_a_sound_model_or_a_reason(
        rows in (2u32..40).prop_flat_map(|nodes| prop::collection::vec((0..nodes, 0..nodes, prop::sample::select(&[1.0, 1.0, 1.0, 0.0, 3.0, 1e-9, 1e12][..])), 0..120)),
        kind in prop::sample::select([&KINDS[..], &[Kind::Folksonomy]].concat()),
        solver in prop::sample::select(&SOLVERS[..]),
        (paper, refine, k) in (any::<bool>(), any::<bool>(), prop::option::weighted(0.6, 1usize..7)),
        is_tensor in any::<bool>(),
        alpha0 in prop::option::of(0.0..3.0),
    ) {
        let network = build(kind, rows.into_iter().chain([(0, 1, 1.0)]));
        let alpha0 = alpha0.filter(|_| kind != Kind::Folksonomy);
        let method = if paper { Method::Paper } else { Method::Default };
        let options = match is_tensor {
            true => Options { method, solver: Some(solver), refine: Some(refine), alpha0, k, ..Options::default() },
            false => Options { start: paper.then_some(Start::Moves), refine: refine.then_some(true), k, ..Options::default() },
        };
        let model = match fit(&network, &options, &()) {
            Err(Error::TooManyCommunities { .. }) if k.is_some() || (paper && is_tensor) => return Ok(()),
            outcome => outcome.unwrap(),
        };
        prop_assert!((1..=k.unwrap_or(usize::MAX)).contains(&model.k()));
        prop_assert_eq!(model.hierarchy.coarsest(), 1);
        for level in 1..=model.finest() {
            let cut = model.cut(Some(level), None, Some(&network), &()).unwrap();
            prop_assert!((1..=level).contains(&cut.k()) && Model::try_from((*cut).clone()).is_ok());
        }
        prop_assert!(model.communities.is_sorted_by(|a, b| a.size >= b.size));
        prop_assert!(model.communities.iter().all(|one| one.size > 0 && one.lift.unwrap().is_finite() && [one.internal, one.conductance].iter().all(|part| (0.0..1.001).contains(&part.unwrap()))));
        prop_assert!(model.connectivity.iter().all(|pair| pair.rate.is_finite() && pair.rate > 0.0));
        for (node, row) in model.shares.rows().enumerate() {
            let sum: f32 = row.iter().map(|entry| entry.1).sum();
            prop_assert!(row.is_empty() || ((sum - 1.0).abs() < 1e-5 && network.degree(node) > 0));
            prop_assert!((0.0..=network.weighted_degree(node)).contains(&model.strengths[node]));
        }
    }
}
