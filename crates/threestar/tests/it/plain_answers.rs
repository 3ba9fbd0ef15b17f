//! Graphs on whose communities anyone would agree, with no option and on several seeds.

use std::ops::Range;

use rand::rngs::SmallRng;
use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use threestar::generate::Mmsb;
use threestar::{Kind, Model, Network, Shares};

use crate::{build, clique, fit_with, groups, les_miserables, onmi};

const SEEDS: Range<u64> = 0..4;

type Edge = (u32, u32, f64);

fn graph(edges: impl IntoIterator<Item = Edge>) -> Network {
    let mut edges =
        Vec::from_iter(edges.into_iter().map(|(a, b, weight)| (a.min(b), a.max(b), weight)));
    edges.sort_by_key(|edge| (edge.0, edge.1));
    edges.dedup_by_key(|edge| (edge.0, edge.1));
    build(Kind::Graph, edges)
}

fn blocks(count: u32, size: u32) -> impl Iterator<Item = Range<u32>> {
    (0..count).map(move |block| block * size..(block + 1) * size)
}

/// Cliques, each with one edge to the next.
fn ring(count: u32, size: u32) -> impl Iterator<Item = Edge> {
    let links = (0..count).map(move |block| (block * size + 1, (block + 1) % count * size, 1.0));
    blocks(count, size).flat_map(clique).chain(links)
}

/// Blocks in which pairs are linked at one rate, and across which at another.
fn planted(count: u32, size: u32, rates: [f64; 2], seed: u64) -> Vec<Edge> {
    let mut random = SmallRng::seed_from_u64(seed);
    clique(0..count * size)
        .filter(|(a, b, _)| random.random_bool(rates[usize::from(a / size != b / size)]))
        .collect()
}

#[track_caller]
fn assert_groups<G: IntoIterator<Item = u32>>(
    network: &Network,
    expected: impl IntoIterator<Item = G>,
) {
    let expected = Vec::from_iter(expected.into_iter().map(Vec::from_iter));
    for seed in SEEDS {
        let mut found = groups(&fit_with(network, seed));
        found.sort();
        assert!(found == expected, "seed {seed}: {} communities, from {:?}", found.len(), found[0]);
    }
}

/// How well the first nodes' main communities are `count` blocks of this `size`.
fn match_to_blocks(model: &Model, count: u32, size: u32) -> f64 {
    let shares = |k: usize, of: &dyn Fn(u32) -> u32| {
        Shares::new(
            (count * size) as usize,
            k,
            (0..count * size).map(|node| (node, of(node), 1.0)).collect(),
        )
        .unwrap()
    };
    onmi(
        &shares(model.k(), &|node| model.shares.row(node as usize)[0].0),
        &shares(count as usize, &|node| node / size),
    )
}

#[test]
fn two_triangles_are_two_with_a_word_on_chance() {
    let network = graph(blocks(2, 3).flat_map(clique).chain([(2, 3, 1.0)]));
    assert_groups(&network, blocks(2, 3));
    assert_eq!(fit_with(&network, 0).has_structure(), Some(false));
}

#[test]
fn cliques_that_overlap_share_just_those_nodes() {
    for pair in [[0..4, 3..7], [0..100, 67..167], [0..12, 9..30]] {
        assert_groups(&graph(pair.clone().into_iter().flat_map(clique)), pair);
    }
}

#[test]
fn a_node_is_a_member_of_every_clique_that_it_is_in() {
    for (count, size) in [(6, 10), (50, 6), (300, 5)] {
        let hub = count * size;
        let network = graph(
            blocks(count, size).flat_map(clique).chain((0..hub).map(|node| (node, hub, 1.0))),
        );
        assert_groups(&network, blocks(count, size).map(|block| block.chain([hub])));
    }
}

#[test]
fn each_clique_of_a_ring_is_a_community() {
    for (count, size) in [(100, 4), (6, 5), (30, 3)] {
        assert_groups(&graph(ring(count, size)), blocks(count, size));
    }
    // A connected caveman graph: the link to the next clique takes the place of an inner edge.
    let caves = graph(ring(6, 5).filter(|&(a, b, _)| a != b + 1 || b % 5 != 0));
    for seed in SEEDS {
        assert_eq!(match_to_blocks(&fit_with(&caves, seed), 6, 5), 1.0);
    }
}

#[test]
fn a_hub_over_a_ring_leaves_every_clique_its_own() {
    let network = graph(ring(1000, 6).chain((0..6000).map(|node| (node, 6000, 1.0))));
    assert_groups(&network, blocks(1000, 6).map(|block| block.chain([6000])));
}

#[test]
fn communities_can_outnumber_16_bits() {
    let model = fit_with(&build(Kind::Graph, blocks(70_000, 3).flat_map(clique)), 0);
    assert!(model.k() == 70_000 && model.communities.iter().all(|community| community.size == 3));
}

#[test]
fn the_novel_has_one_number_on_every_seed() {
    let network = les_miserables();
    let numbers = Vec::from_iter((0..10).map(|seed| fit_with(&network, seed).k()));
    assert!(numbers[0] > 2 && numbers.iter().all(|&k| k == numbers[0]), "{numbers:?}");
}

#[test]
fn a_league_has_its_twelve_conferences_and_any_cut_above_them() {
    for seed in SEEDS {
        let network = graph(planted(12, 10, [0.8, 0.035], seed));
        let model = fit_with(&network, seed);
        assert!(model.k() == 12 && match_to_blocks(&model, 12, 10) > 0.9, "{}", model.k());
        for k in [5, 9, 11] {
            assert_eq!(model.cut(Some(k), None, Some(&network), &()).unwrap().k(), k);
        }
    }
}

#[test]
fn two_dense_communities_that_overlap_are_two() {
    for seed in SEEDS {
        let mut random = SmallRng::seed_from_u64(seed);
        let sampled =
            graph(clique(0..400).chain(clique(200..600)).filter(|_| random.random_bool(0.3)));
        let mixed = Mmsb { degree: 200.0, seed, ..Mmsb::new(600, 2) }.sample(&()).unwrap().network;
        assert_eq!([sampled, mixed].map(|network| fit_with(&network, seed).k()), [2, 2]);
    }
}

#[test]
fn heavy_communities_do_not_hide_light_ones() {
    let weigh =
        |heavy: u32| move |(a, b, _): Edge| (a, b, if a.max(b) < heavy { 10.0 } else { 1.0 });
    let cliques = blocks(4, 20).flat_map(clique).map(weigh(40));
    assert_groups(&graph(cliques.chain(ring(4, 20))), blocks(4, 20));
    for seed in SEEDS {
        let edges = planted(8, 200, [0.06, 0.001], seed);
        let hub = (0..1600).map(|node| (node, 1600, 10.0));
        for network in
            [graph(edges.iter().copied().map(weigh(800))), graph(edges.iter().copied().chain(hub))]
        {
            let model = fit_with(&network, seed);
            assert!(model.k() == 8 && match_to_blocks(&model, 8, 200) > 0.95, "{}", model.k());
        }
    }
}

#[test]
fn weights_alone_show_the_blocks_of_a_complete_graph() {
    let mut random = SmallRng::seed_from_u64(0);
    let correlation = |(a, b, _): Edge| {
        (a, b, if a / 40 == b / 40 { 0.6 } else { 0.4 } + random.random_range(-0.04..0.04))
    };
    assert_groups(&graph(clique(0..200).map(correlation)), blocks(5, 40));
    assert_groups(
        &graph(clique(0..80).map(|(a, b, _)| (a, b, if a / 20 == b / 20 { 2.0 } else { 1.0 }))),
        blocks(4, 20),
    );
}

#[test]
fn a_large_random_graph_has_no_structure_however_sparse_or_uneven() {
    for seed in SEEDS {
        let mut random = SmallRng::seed_from_u64(seed);
        let sparse = graph(
            (0..5000)
                .map(|_| (random.random_range(0..10_000), random.random_range(0..10_000), 1.0)),
        );
        let mut degree =
            || (3.0 * random.random_range(1e-9..1.0f64).powf(-1.0 / 1.1)).min(1000.0) as usize;
        let mut ends = Vec::from_iter((0..3000).flat_map(|node| vec![node; degree()]));
        ends.shuffle(&mut random);
        let hubs = graph(ends.as_chunks().0.iter().map(|&[one, other]| (one, other, 1.0)));
        for model in [sparse, hubs].map(|network| fit_with(&network, seed)) {
            assert_eq!((model.k(), model.has_structure()), (1, Some(false)));
        }
    }
}

#[test]
fn two_camps_of_uneven_directed_links_are_two() {
    for seed in SEEDS {
        let settings = Mmsb {
            kind: Kind::Directed,
            alpha0: 0.0,
            noise: 0.18,
            degree: 30.0,
            tail: Some(1.2),
            seed,
            ..Mmsb::new(1200, 2)
        };
        assert_eq!(fit_with(&settings.sample(&()).unwrap().network, seed).k(), 2);
    }
}

#[test]
fn documents_and_words_offer_a_level_near_their_topics() {
    for seed in 0..2 {
        let topics = Mmsb {
            kind: Kind::Bipartite,
            right_nodes: Some(2000),
            weighted: true,
            ..Mmsb::new(1000, 25)
        };
        let settings =
            Mmsb { alpha0: 1.0, degree: 80.0, noise: 0.3, tail: Some(1.5), seed, ..topics };
        let offered = fit_with(&settings.sample(&()).unwrap().network, seed).levels.offered.clone();
        assert!(offered.iter().any(|offer| (20..=30).contains(&offer.k)), "{offered:?}");
    }
}
