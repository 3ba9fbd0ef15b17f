//! Seeds, and bounds on the sizes.

use proptest::prelude::*;
use threestar::backend::Key;
use threestar::generate::{Lfr, Mmsb, Planted};
use threestar::{Kind, Model, Network, Options, Seeds, Shares, fit};

use crate::{build, clique, error, fit_with, groups, onmi_of, seeded};

fn with_seeds(network: &Network, members: impl IntoIterator<Item = (usize, u32)>) -> Network {
    let members =
        Vec::from_iter(members.into_iter().map(|(node, group)| (node, format!("g{group}"))));
    let mut network = network.clone();
    network.set_seeds(Seeds::new(members.iter().map(|own| (own.0, own.1.as_str())))).unwrap();
    network
}

/// So many nodes of each of the first `groups` true communities, which are mostly in it.
fn some_members(truth: &Shares, groups: u32, count: usize) -> Vec<(usize, u32)> {
    let members = |group: u32| {
        let is_in = move |&node: &usize| matches!(truth.row(node), [main, ..] if main.0 == group && main.1 > 0.8);
        (0..truth.node_count()).filter(is_in).take(count).map(move |node| (node, group))
    };
    (0..groups).flat_map(members).collect()
}

#[track_caller]
fn assert_members(model: &Model, seeds: &[(usize, u32)]) {
    let labels = model.community_labels();
    for &(node, group) in seeds {
        assert!(
            model.members(node).iter().any(|own| labels[own.0 as usize] == format!("g{group}"))
        );
    }
}

#[test]
fn seeds_find_communities_that_are_too_faint_without_them() {
    let faint = Mmsb { degree: 5.0, alpha0: 0.0, noise: 0.45, ..Mmsb::new(1500, 5) };
    let Planted { network, truth } = faint.sample(&()).unwrap();
    let seeds = some_members(&truth, 5, 30);
    let alone = fit(&network, &Options::new(5), &()).unwrap();
    let model = fit(&with_seeds(&network, seeds.clone()), &Options::new(5), &()).unwrap();
    assert_members(&model, &seeds);
    let [alone, both] = [alone, model].map(|model| error(&model.shares, &truth));
    assert!(both < 0.8 * alone, "{both}, and {alone}");
}

#[test]
fn seeds_of_two_communities_name_them_and_leave_the_others_to_be_found() {
    let across = Mmsb { kind: Kind::Directed, shift: 1, ..Mmsb::new(1500, 4) };
    let mixed = Mmsb::new(1500, 6);
    let small = Lfr { overlap: 0.0, ..Lfr::new(2000) }.sample(&());
    for Planted { network, truth } in
        [across.sample(&()), mixed.sample(&()), small].map(Result::unwrap)
    {
        let seeds = some_members(&truth, 2, 4);
        let alone = fit_with(&network, 0);
        for k in [None, Some(truth.k())] {
            let model = fit(
                &with_seeds(&network, seeds.clone()),
                &Options { k, ..Options::default() },
                &(),
            )
            .unwrap();
            assert_members(&model, &seeds);
            assert_eq!(model.k(), k.unwrap_or(alone.k()));
            assert!(onmi_of(&model, &truth) > onmi_of(&alone, &truth) - 0.03);
        }
    }
}

#[test]
fn a_seed_stays_against_its_edges_and_may_be_in_two_communities() {
    let network = build(Kind::Graph, clique(0..8).chain(clique(8..16)).chain([(7, 8, 1.0)]));
    let seeds = [(0, 0), (1, 0), (2, 1), (9, 1), (10, 1), (11, 1), (11, 0)];
    let model = fit_with(&with_seeds(&network, seeds), 0);
    assert_members(&model, &seeds);
    assert_eq!((model.k(), model.members(4).len(), model.members(12).len()), (2, 1, 1));
    let refusal = fit(&with_seeds(&network, seeds), &Options::new(1), &()).unwrap_err();
    assert_eq!(refusal.to_string(), "seeds have 2 communities, which does not go with k=1");
}

#[test]
fn a_whole_partition_is_a_start_from_which_wrong_nodes_move() {
    let Planted { network, truth } = Lfr { overlap: 0.0, ..Lfr::new(2000) }.sample(&()).unwrap();
    let key = Key::new(0, "wrong");
    let label = |node: usize| match node % 5 {
        0 => key.below(node, truth.k()) as u32,
        _ => truth.row(node)[0].0,
    };
    let model = fit_with(&with_seeds(&network, (0..2000).map(|node| (node, label(node)))), 0);
    let labels = model.community_labels();
    let is_right = |&node: &usize| {
        labels[model.shares.row(node)[0].0 as usize] == format!("g{}", truth.row(node)[0].0)
    };
    assert!(model.k() == truth.k() && (0..2000).filter(is_right).count() > 1980);
}

fn bounded(k: Option<usize>, min_size: Option<usize>, max_size: Option<usize>) -> Options {
    Options { k, min_size, max_size, ..Options::default() }
}

#[test]
fn bounds_split_and_merge_along_the_structure_and_change_nothing_where_they_hold() {
    // Four pairs of cliques of ten, in a ring.
    let cliques = (0..8).flat_map(|at| clique(10 * at..10 * at + 10));
    let twins = (0..4).flat_map(|pair| {
        (0..30).map(move |at| (20 * pair + at % 10, 20 * pair + 10 + (at + at / 10) % 10, 1.0))
    });
    let network = build(
        Kind::Graph,
        cliques.chain(twins).chain((0..4).map(|pair| (20 * pair, (20 * pair + 35) % 80, 1.0))),
    );
    let members = |options: Options| {
        let mut groups = groups(&fit(&network, &options, &()).unwrap());
        groups.sort();
        groups
    };
    let runs = |size: u32| {
        Vec::from_iter((0..80 / size).map(|at| Vec::from_iter(size * at..size * at + size)))
    };
    assert_eq!(members(bounded(None, None, Some(10))), runs(10));
    assert_eq!(members(bounded(None, Some(20), None)), runs(20));
    let loose = fit(&network, &bounded(None, Some(2), Some(70)), &()).unwrap();
    assert_eq!(loose.shares, fit_with(&network, 0).shares);

    let refusal = |options: Options| fit(&network, &options, &()).unwrap_err().to_string();
    assert_eq!(
        refusal(bounded(Some(3), None, Some(20))),
        "3 communities of max_size=20 cannot hold the 80 nodes: that takes 4"
    );
    assert_eq!(
        refusal(bounded(Some(5), Some(20), None)),
        "80 nodes cannot fill 5 communities of min_size=20: they fill 4"
    );
    assert!(refusal(bounded(None, Some(30), Some(35))).starts_with("80 nodes cannot be divided"));
    assert!(refusal(bounded(None, Some(81), None)).contains("min_size=81"));
}

proptest! {
    #![proptest_config(seeded(150))]

    #[test]
    fn bounds_and_seeds_hold_or_are_refused(
        kind in prop::sample::select(vec![Kind::Graph, Kind::Directed, Kind::Bipartite, Kind::Folksonomy, Kind::Hypergraph]),
        pairs in prop::collection::vec((0..60u32, 1..12u32), 20..150),
        k in prop::option::of(1..6usize),
        least in prop::option::of(1..15usize),
        more in prop::option::of(1..40usize),
        seeds in prop::collection::vec((0..12usize, 0..3u32), 0..5),
    ) {
        let mut network = build(kind, pairs.iter().map(|&(node, step)| (node, node + step, 1.0)));
        if !seeds.is_empty() {
            network = with_seeds(&network, seeds.clone());
        }
        let most = more.map(|more| least.unwrap_or(1) + more);
        match fit(&network, &bounded(k, least, most), &()) {
            Err(error) => prop_assert!(error.is_bad_input(), "{error}"),
            Ok(model) => {
                assert_members(&model, &seeds);
                let sizes = least.unwrap_or(1)..=most.unwrap_or(usize::MAX);
                prop_assert!(groups(&model).iter().all(|own| sizes.contains(&own.len())), "{:?}", groups(&model));
                prop_assert!(k.is_none_or(|k| model.k() <= k));
            }
        }
    }
}
