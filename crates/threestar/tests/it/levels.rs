//! The two starts, the levels that a fit offers, and the ways to reach others.

use threestar::backend::Key;
use threestar::generate::{Lfr, Mmsb, Mmsf};
use threestar::{Error, Kind, Method, Model, Network, Options, Start, fit, with_threads};

use crate::{KINDS, build, clique, fit_with, groups, les_miserables, onmi_of};

fn from(start: Start) -> Options {
    Options { start: Some(start), ..Options::default() }
}

#[test]
fn the_tensor_starts_where_it_is_better_and_either_start_can_be_forced() {
    let mixed = Mmsb { alpha0: 1.0, degree: 60.0, ..Mmsb::new(1500, 5) }.sample(&()).unwrap();
    let across =
        Mmsb { shift: 1, alpha0: 0.1, degree: 40.0, ..Mmsb::new(1500, 2) }.sample(&()).unwrap();
    let small = Lfr { min_size: 10, max_size: 40, ..Lfr::new(2000) }.sample(&()).unwrap();
    for (planted, start) in
        [(&mixed, Start::Tensor), (&across, Start::Tensor), (&small, Start::Moves)]
    {
        let model = fit_with(&planted.network, 0);
        assert!(model.levels.start == start && onmi_of(&model, &planted.truth) > 0.6, "{start:?}");
    }
    for (network, start) in [(&mixed.network, Start::Moves), (&small.network, Start::Tensor)] {
        assert_eq!(fit(network, &from(start), &()).unwrap().levels.start, start);
    }
    let implied = Options { alpha0: Some(0.0), ..Options::default() };
    assert_eq!(fit(&small.network, &implied, &()).unwrap().levels.start, Start::Tensor);
    let clash = Options { method: Method::Paper, ..from(Start::Moves) };
    assert!(matches!(fit(&small.network, &clash, &()), Err(Error::InvalidOption(_))));
}

#[test]
fn lfr_graphs_come_back_with_no_option() {
    for (mixing, overlap, memberships, floor) in
        [(0.1, 0.1, 4, 0.8), (0.3, 0.1, 2, 0.88), (0.3, 0.4, 2, 0.7), (0.55, 0.0, 1, 0.9)]
    {
        for seed in 0..2 {
            let planted =
                Lfr { mixing, overlap, memberships, seed, ..Lfr::new(2500) }.sample(&()).unwrap();
            let score = onmi_of(&fit_with(&planted.network, seed), &planted.truth);
            assert!(score > floor, "mixing {mixing}, overlap {overlap}, seed {seed}: {score}");
        }
    }
}

#[test]
fn local_moves_find_each_kinds_communities_alike_on_any_threads() {
    let graphs = KINDS
        .map(|kind| Mmsb { kind, alpha0: 0.1, weighted: true, ..Mmsb::new(1500, 30) }.sample(&()));
    let tags =
        Mmsf { q: 0.0, p: 0.2, pure: 0.9, alpha0: Some(0.5), ..Mmsf::new([400, 400, 800], 20) }
            .sample(&());
    for planted in graphs.into_iter().chain([tags]).map(Result::unwrap) {
        let [one, three] = [1, 3].map(|threads| {
            with_threads(Some(threads), || fit(&planted.network, &from(Start::Moves), &()))
                .unwrap()
                .unwrap()
        });
        let score = onmi_of(&one, &planted.truth);
        assert!(one == three && score > 0.8, "{:?}: {score}", one.kind);
    }
}

#[test]
fn a_large_graph_keeps_its_overlap_and_its_nested_levels() {
    let planted = Lfr { overlap: 0.2, ..Lfr::new(12_000) }.sample(&()).unwrap();
    let [one, three] = [1, 3]
        .map(|threads| with_threads(Some(threads), || fit_with(&planted.network, 0)).unwrap());
    let score = onmi_of(&one, &planted.truth);
    assert!(planted.network.edge_count() > 100_000 && one == three && score > 0.9, "{score}");

    // 3,000 cliques of 8, in 30 groups. The coarse rungs move whole cliques.
    let key = Key(7);
    let inner = (0..3000).flat_map(|block| clique(8 * block..8 * block + 8));
    let near = (0..24_000)
        .map(|node| (node, node / 800 * 800 + key.below(node as usize, 800) as u32, 1.0));
    let far =
        (0..600).map(|step| (40 * step, key.child(0).below(step as usize, 24_000) as u32, 1.0));
    let network = build(Kind::Graph, inner.chain(near).chain(far));
    let model = fit_with(&network, 0);
    for size in [8, 800] {
        let level = model.cut(Some(24_000 / size), None, Some(&network), &()).unwrap();
        let is_with_its_block = |&node: &usize| {
            level.shares.row(node)[0].0 == level.shares.row(node / size * size)[0].0
        };
        let together = (0..24_000).filter(is_with_its_block).count();
        assert!(together > 23_800, "{size}: {together}");
    }
}

#[test]
fn the_spectrum_is_left_early_only_where_it_fades() {
    // Blocks within blocks, five deep.
    let key = Key(3);
    let edge = |number: usize| {
        let node = number % 4096;
        let size = [32, 32, 32, 64, 128, 256, 512][number / 4096 % 7];
        (node, node / size * size + key.below(number, size), 1.0)
    };
    let nested = fit_with(&build(Kind::Graph, (0..14 * 4096).map(edge)), 0);
    assert!(nested.levels.start == Start::Moves && nested.spectrum.eigenvalues.len() < 32);

    // With hubs, the first round makes these look uneven too.
    for (k, skew) in [(20, 1.0), (28, 5.0), (45, 1.0)] {
        let settings =
            Mmsb { alpha0: 0.5, degree: 50.0, skew, tail: Some(2.2), ..Mmsb::new(150 * k, k) };
        let planted = settings.sample(&()).unwrap();
        let model = fit_with(&planted.network, 0);
        let score = onmi_of(&model, &planted.truth);
        assert_eq!((model.levels.start, model.k()), (Start::Tensor, k));
        assert!(score > 0.7, "{k}: {score}");
    }
}

#[test]
fn a_crowd_of_communities_is_left_to_local_moves_without_a_spectrum() {
    let planted = Mmsb { alpha0: 0.2, degree: 12.0, ..Mmsb::new(16_000, 800) }.sample(&()).unwrap();
    let model = fit_with(&planted.network, 0);
    assert!(model.spectrum.eigenvalues.is_empty() && model.levels.start == Start::Moves);
    assert!((760..=840).contains(&model.k()), "{}", model.k());
}

#[test]
fn a_cut_to_an_offered_level_is_the_fit_of_that_level() {
    for network in [les_miserables(), Lfr::new(1500).sample(&()).unwrap().network] {
        let model = fit(&network, &from(Start::Moves), &()).unwrap();
        let offered = &model.levels.offered;
        assert!(
            (2..=5).contains(&offered.len()) && offered.iter().any(|offer| offer.k == model.k())
        );
        for offer in offered {
            let asked =
                fit(&network, &Options { k: Some(offer.k), ..from(Start::Moves) }, &()).unwrap();
            let cut = model.cut(Some(offer.k), None, Some(&network), &()).unwrap();
            assert!(
                cut.k() == offer.k
                    && cut.shares == asked.shares
                    && (0.0..=1.0).contains(&offer.stability)
            );
        }
    }
}

#[test]
fn a_cut_takes_any_number_with_or_without_the_edges() {
    let network = les_miserables();
    let model = fit_with(&network, 0);
    for (k, edges) in (1..=model.finest()).flat_map(|k| [(k, Some(&network)), (k, None)]) {
        let cut = model.cut(Some(k), None, edges, &()).unwrap();
        assert!(cut.k() == k && Model::try_from((*cut).clone()).is_ok(), "{k}");
    }
}

/// Three groups of 40 nodes, each of four cliques that link to each other.
fn cliques_in_groups() -> Network {
    let inner = (0..12).flat_map(|block| clique(10 * block..10 * block + 10));
    let near = (0..120)
        .flat_map(|node| [10, 21].map(|step| (node, node / 40 * 40 + (node + step) % 40, 1.0)));
    build(Kind::Graph, inner.chain(near).chain([(0, 40, 1.0), (41, 80, 1.0), (81, 1, 1.0)]))
}

#[test]
fn a_split_opens_one_community_and_leaves_the_others() {
    let network = cliques_in_groups();
    let model = fit(&network, &Options::new(3), &()).unwrap();
    let split = model.split(1, None, &network, &()).unwrap();
    let (before, after) = (groups(&model), groups(&split));
    assert!(split.k() == 6 && after[0] == before[0] && after[2] == before[2]);
    let mut parts = Vec::from_iter([1, 3, 4, 5].map(|part| after[part].clone()));
    parts.sort();
    assert_eq!(parts, Vec::from_iter(before[1].chunks(10)));
    assert!(Model::try_from((*split).clone()).is_ok());

    assert_eq!(model.split(1, Some(2), &network, &()).unwrap().k(), 4);
    for refused in [split.split(3, None, &network, &()), model.split(3, None, &network, &())] {
        assert!(refused.unwrap_err().is_bad_input());
    }
}

#[test]
fn a_split_keeps_the_other_members_where_communities_overlap() {
    let network = Lfr { overlap: 0.3, ..Lfr::new(1500) }.sample(&()).unwrap().network;
    let model = fit(&network, &Options::new(6), &()).unwrap();
    let split = model.split(0, None, &network, &()).unwrap();
    assert!(split.k() > 6 && groups(&split)[1..6] == groups(&model)[1..]);
    assert!(
        split
            .shares
            .rows()
            .all(|row| (row.iter().map(|own| own.1).sum::<f32>() - 1.0).abs() < 1e-4)
    );
}
