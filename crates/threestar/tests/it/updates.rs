//! New nodes and new edges for a fitted model.

use proptest::prelude::*;
use threestar::generate::{Lfr, Mmsb, Mmsf};
use threestar::{Kind, Model, Network, NetworkBuilder, Options, Shares, fit};

use crate::{KINDS, build, clique, edges, error, fit_with, seeded};

#[test]
fn new_nodes_are_placed_as_well_as_the_fitted_ones() {
    for (kind, shift) in [(Kind::Graph, 0), (Kind::Directed, 1)] {
        let planted = Mmsb { kind, shift, degree: 60.0, ..Mmsb::new(2000, 5) }.sample(&()).unwrap();
        let (old, mut new): (Vec<_>, Vec<_>) =
            edges(&planted.network).into_iter().partition(|edge| edge.0.max(edge.1) < 1800);
        new.extend([(5000, 5001, 1.0), (5002, 3, 1.0)]);
        let (model, new) =
            (fit(&build(kind, old), &Options::new(5), &()).unwrap(), build(kind, new));
        let placed = model.assign(&new, &()).unwrap();

        let rows = model
            .shares
            .rows()
            .chain(placed.nodes[..200].iter().map(|&node| placed.shares.row(node)));
        let entries = rows
            .zip(0..)
            .flat_map(|(row, node)| row.iter().map(move |share| (node, share.0, share.1)));
        let all = Shares::new(2000, 5, entries.collect()).unwrap();
        let fresh = fit(&planted.network, &Options::new(5), &()).unwrap();
        assert!(
            error(&all, &planted.truth) < 1.08 * error(&fresh.shares, &planted.truth),
            "{kind:?}"
        );

        let thin = Vec::from_iter(placed.nodes.iter().filter(|&&node| placed.is_thin(node)));
        let thin =
            thin.iter().map(|&&node| (new.ids()[0].get(node), placed.shares.row(node).is_empty()));
        assert_eq!(Vec::from_iter(thin), [("5000", true), ("5001", true), ("5002", false)]);
    }
}

#[test]
fn many_updates_keep_the_numbers_and_a_fresh_fits_accuracy() {
    let planted = Mmsb { degree: 30.0, ..Mmsb::new(3000, 8) }.sample(&()).unwrap();
    let all = edges(&planted.network);
    let batch = |wanted: &dyn Fn(usize) -> bool| {
        build(Kind::Graph, (0..all.len()).filter(|at| wanted(at % 100)).map(|at| all[at]))
    };
    let mut network = batch(&|part| part >= 20);
    let first = fit(&network, &Options::new(8), &()).unwrap();
    let mut model = first.clone();
    for day in 0..20 {
        (model, network) = model.update(&network, &batch(&|part| part == day), &()).unwrap();
    }
    let fresh = fit(&planted.network, &Options::new(8), &()).unwrap();
    assert!(error(&model.shares, &planted.truth) < 1.05 * error(&fresh.shares, &planted.truth));
    let main = |model: &Model, id| model.shares.row(model.find("node", id).unwrap())[0].0;
    let stayed = first.ids[0].iter().filter(|&id| main(&first, id) == main(&model, id)).count();
    // Some nodes are nearly evenly split; with the numbers shuffled, one in eight would stay.
    assert!(stayed > 2800, "{stayed}");
}

/// One network of each kind, and one that starts from local moves.
fn networks(seed: u64) -> Vec<Network> {
    let graph = |kind| Mmsb { kind, seed, degree: 40.0, ..Mmsb::new(1000, 4) }.sample(&());
    let tags = Mmsf { seed, p: 0.2, q: 0.05, ..Mmsf::new([100, 100, 300], 4) }.sample(&());
    let all =
        KINDS.map(graph).into_iter().chain([tags, Lfr { seed, ..Lfr::new(1000) }.sample(&())]);
    all.map(|planted| planted.unwrap().network).collect()
}

/// Each edge's nodes.
fn ends(network: &Network) -> impl Iterator<Item = Vec<usize>> {
    (0..network.node_count()).flat_map(|node| {
        let others = network.edges_from(node).map(|edge| [Some(edge.target), edge.resource]);
        others.map(move |others| {
            [node].into_iter().chain(others.into_iter().flatten().map(|end| end as usize)).collect()
        })
    })
}

fn named(kind: Kind, rows: impl IntoIterator<Item = Vec<String>>) -> Network {
    let mut builder = NetworkBuilder::new(kind);
    for row in rows {
        match &row[..] {
            [user, tag, resource] => builder.add_triple(user, tag, resource, 1.0).unwrap(),
            _ => builder.add_edge(&row[0], &row[1], 1.0).unwrap(),
        }
    }
    builder.build().unwrap()
}

/// The fraction of membership in which two rows differ.
fn distance(one: &[(u32, f32)], other: &[(u32, f32)]) -> f32 {
    let common = |a: &(u32, f32)| other.iter().find(|b| b.0 == a.0).map_or(0.0, |b| a.1.min(b.1));
    1.0 - one.iter().map(common).sum::<f32>()
}

/// An edge between the last node of each end's type, or the last two, and those nodes.
fn one_edge(model: &Model) -> (Network, Vec<usize>) {
    let sides = model.schema().ends.iter().enumerate();
    let nodes = Vec::from_iter(sides.map(|(end, &side)| model.nodes_of(side).end - 1 - end));
    (named(model.kind, [nodes.iter().map(|&node| model.name(node).1.to_owned()).collect()]), nodes)
}

#[test]
fn one_more_edge_changes_only_its_ends_and_those_little() {
    for network in (0..2).flat_map(networks) {
        let model = fit_with(&network, 0);
        let (edge, touched) = one_edge(&model);
        let mut updated = model.update(&network, &edge, &()).unwrap();
        // An error in the way back from shares to counts would add up.
        for _ in 0..2 {
            updated = updated.0.update(&updated.1, &edge, &()).unwrap();
        }
        let updated = updated.0;
        for node in 0..model.node_count() {
            let [before, after] = [&model, &updated].map(|model| model.shares.row(node));
            match touched.contains(&node) {
                true => {
                    assert!(distance(before, after) < 0.3, "{:?}: {before:?} {after:?}", model.kind)
                }
                false => assert_eq!((before, model.members(node)), (after, updated.members(node))),
            }
        }
        let total = |model: &Model, within: bool| -> f64 {
            model
                .connectivity
                .iter()
                .filter(|rate| (rate.source == rate.target) == within)
                .map(|rate| rate.rate)
                .sum()
        };
        for within in [true, false] {
            let ratio = total(&updated, within) / total(&model, within);
            assert!((ratio - 1.0).abs() < 0.05, "{:?}: {ratio}", model.kind);
        }
    }
}

#[test]
fn a_copy_of_a_node_is_assigned_that_nodes_shares() {
    for network in (0..2).flat_map(networks) {
        let model = fit_with(&network, 0);
        for (side, node_type) in model.kind.types().iter().enumerate() {
            let originals = Vec::from_iter(model.nodes_of(side).step_by(10));
            let copy = |ends: &[usize], copied: usize| {
                let id = |&end: &usize| {
                    format!("{}{}", if end == copied { "copy " } else { "" }, model.name(end).1)
                };
                ends.iter().map(id).collect()
            };
            let rows = ends(&network).flat_map(|ends| {
                Vec::from_iter(
                    ends.iter().filter(|end| originals.contains(end)).map(|&end| copy(&ends, end)),
                )
            });
            let edges = named(model.kind, rows);
            let placed = model.assign(&edges, &()).unwrap();
            let ids = Vec::from_iter(edges.ids().iter().flat_map(|ids| ids.iter()));
            let gap = |&node: &usize| {
                let original =
                    model.find(node_type, ids[node].strip_prefix("copy ").unwrap()).unwrap();
                distance(model.shares.row(original), placed.shares.row(node))
            };
            let mean = placed.nodes.iter().map(gap).sum::<f32>() / placed.nodes.len() as f32;
            assert!(mean < 0.03, "{:?}, {node_type}: {mean}", model.kind);
        }
    }
}

#[test]
fn an_update_at_a_coarse_level_leaves_the_finer_one_alone() {
    let network = Mmsb::new(2000, 6).sample(&()).unwrap().network;
    let model = fit_with(&network, 0);
    let (edge, touched) = one_edge(&model);
    let coarse = model.cut(Some(2), None, Some(&network), &()).unwrap();
    let (updated, network) = coarse.update(&network, &edge, &()).unwrap();
    let fine = updated.cut(Some(6), None, Some(&network), &()).unwrap();
    let weights = |model: &Model, node| {
        Vec::from_iter(model.members(node).iter().map(|own| (own.1 * 1e3).round()))
    };
    let changed = (0..2000).filter(|&node| weights(&model, node) != weights(&fine, node));
    assert!(changed.filter(|node| !touched.contains(node)).count() == 0);
}

#[test]
fn new_communities_appear_and_the_old_keep_their_numbers() {
    // A tenth as many new edges as old, and as many.
    for (nodes, new, k) in [(200, 1, None), (1600, 8, None), (200, 1, Some(8)), (1600, 8, Some(8))]
    {
        let planted = |nodes, k, seed| {
            Mmsb { alpha0: 0.05, seed, ..Mmsb::new(nodes, k) }.sample(&()).unwrap().network
        };
        let network = planted(1600, 8, 1);
        let later = edges(&planted(nodes, new, 2))
            .into_iter()
            .map(|edge| (edge.0 + 1600, edge.1 + 1600, 1.0));
        let bridges = (0..nodes as u32).step_by(5).map(|node| (node, node + 1600, 1.0));
        let model = fit(&network, &Options { k, ..Options::default() }, &()).unwrap();
        let (updated, whole) =
            model.update(&network, &build(Kind::Graph, later.chain(bridges)), &()).unwrap();

        assert_eq!((model.k(), updated.k()), (8, 8 + new));
        let main = |model: &Model, node| model.shares.row(node)[0].0;
        assert!(
            (0..1600).filter(|&node| main(&model, node) == main(&updated, node)).count() > 1570
        );
        assert!(
            (1600..1600 + nodes).filter(|&node| main(&updated, node) >= 8).count()
                > nodes * 98 / 100
        );
        assert!(error(&updated.shares, &fit_with(&whole, 0).shares) < 0.03);
    }
}

#[test]
fn a_new_community_is_in_every_level() {
    let network = Lfr::new(1000).sample(&()).unwrap().network;
    let model = fit_with(&network, 0);
    let (updated, network) = model
        .update(&network, &build(Kind::Graph, clique(1000..1012).chain([(0, 1000, 1.0)])), &())
        .unwrap();
    assert_eq!(updated.k(), model.k() + 1);
    for offer in &updated.levels.offered {
        let level = updated.cut(Some(offer.k), None, Some(&network), &()).unwrap();
        let own = level.shares.row(1005)[0].0;
        assert_eq!(level.communities[own as usize].size, 12, "k = {}", offer.k);
    }
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn an_update_has_the_network_of_all_rows_together(
        batches in [prop::collection::vec((0u32..15, 0u32..12, 1u8..3), 0..60), prop::collection::vec((0u32..25, 0u32..12, 1u8..3), 0..20)],
        kind in prop::sample::select([&KINDS[..], &[Kind::Folksonomy]].concat()),
    ) {
        // Every edge goes the same way, since one that is given both ways in one file counts once.
        let [old, new] = batches.map(|rows| {
            let rows = rows.into_iter().chain([(0, 0, 1)]);
            Vec::from_iter(rows.map(|(low, step, weight)| (format!("n{low}"), format!("n{}", low + step + 1), f64::from(weight))))
        });
        let (network, added, whole) = (build(kind, old.clone()), build(kind, new.clone()), build(kind, [old, new].concat()));
        let model = fit(&network, &Options::default(), &()).unwrap();
        let (updated, joined) = model.update(&network, &added, &()).unwrap();
        prop_assert_eq!(format!("{:?}", (joined.ids(), joined.adjacency())), format!("{:?}", (whole.ids(), whole.adjacency())));
        prop_assert!(updated.k() >= model.k() && Model::try_from((*updated).clone()).is_ok());
        prop_assert_eq!(model.assign(&added, &()).unwrap().nodes.len(), whole.node_count() - network.node_count());
    }
}
