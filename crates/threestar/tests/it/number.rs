//! Choosing the number of communities, and finding hundreds of them.

use threestar::generate::{Mmsb, Mmsf, Planted};
use threestar::{Kind, Method, Options, fit};

use crate::{KINDS, build, clique, onmi};

#[test]
fn the_planted_number_comes_back_for_each_kind() {
    for (seed, k) in [(1, 2), (2, 7), (3, 41)] {
        let graphs = KINDS.map(|kind| {
            Mmsb { kind, seed, degree: 40.0, tail: Some(2.5), ..Mmsb::new(4000, k) }.sample(&())
        });
        let tags =
            Mmsf { seed, p: 0.1, q: 0.002, ..Mmsf::new([40 * k, 40 * k, 100 * k], k) }.sample(&());
        for planted in graphs.into_iter().chain([tags]) {
            let network = planted.unwrap().network;
            let model = fit(&network, &Options::default(), &()).unwrap();
            assert_eq!(
                (model.k(), model.spectrum.above_threshold()),
                (k, Some(k)),
                "{:?}",
                network.kind()
            );
        }
    }
}

#[test]
fn the_other_methods_choose_the_same_number() {
    let network = Mmsb { degree: 80.0, ..Mmsb::new(2000, 6) }.sample(&()).unwrap().network;
    for (method, refine) in [(Method::Paper, None), (Method::Default, Some(false))] {
        let model = fit(&network, &Options { method, refine, ..Options::default() }, &()).unwrap();
        assert!(model.k() == 6 && model.learned.is_none());
    }
}

#[test]
fn a_random_network_has_no_structure() {
    for (seed, kind) in (0..18).zip(KINDS.into_iter().cycle()) {
        let (nodes, degree) = [(200, 6.0), (5000, 3.0), (3000, 30.0)][seed as usize / 3 % 3];
        let settings =
            Mmsb { kind, seed, degree, tail: (seed >= 9).then_some(2.5), ..Mmsb::new(nodes, 1) };
        let model = fit(&settings.sample(&()).unwrap().network, &Options::default(), &()).unwrap();
        assert_eq!(model.has_structure(), Some(false), "{settings:?}");
    }
    let tags = Mmsf { p: 0.02, ..Mmsf::new([200, 200, 800], 1) }.sample(&()).unwrap();
    assert_eq!(fit(&tags.network, &Options::default(), &()).unwrap().k(), 1);
}

#[test]
fn hundreds_of_communities_come_back_for_each_kind() {
    let k = 300;
    let graphs = KINDS
        .map(|kind| Mmsb { kind, alpha0: 0.1, degree: 24.0, ..Mmsb::new(12_000, k) }.sample(&()));
    let tags =
        Mmsf { p: 0.25, q: 0.0, pure: 0.85, alpha0: Some(0.5), ..Mmsf::new([4500, 4500, 9000], k) }
            .sample(&());
    for planted in graphs.into_iter().chain([tags]) {
        let Planted { network, truth } = planted.unwrap();
        for asked in [Some(k), None] {
            let model = fit(&network, &Options { k: asked, ..Options::default() }, &()).unwrap();
            let score = onmi(&model.shares, &truth);
            let slack = if asked.is_some() { 0 } else { 20 };
            assert!(
                score > 0.8 && model.k().abs_diff(k) <= slack,
                "{:?} {asked:?}: {} at {score}",
                network.kind(),
                model.k()
            );
        }
    }
}

#[test]
fn each_clique_of_a_ring_and_each_component_is_a_community() {
    let ring = (0..40)
        .flat_map(|one| clique(6 * one..6 * one + 6).chain([(6 * one, (6 * one + 7) % 240, 1.0)]));
    let components = (0..25).flat_map(|one| clique(240 + 4 * one..244 + 4 * one));
    let model = fit(&build(Kind::Graph, ring.chain(components)), &Options::default(), &()).unwrap();
    let sizes: Vec<usize> = model.communities.iter().map(|community| community.size).collect();
    assert_eq!(sizes, [vec![6; 40], vec![4; 25]].concat());
    // A clique of the ring has 32 ends of edges, of which 2 lead out.
    assert_eq!(
        [0, 64].map(|number| model.communities[number].conductance),
        [Some(2.0 / 32.0), Some(0.0)]
    );
}

#[test]
fn communities_that_all_link_across_get_the_tensor_without_a_gap() {
    for seed in 0..3 {
        let settings =
            Mmsb { seed, shift: 1, degree: 50.0, tail: Some(2.5), ..Mmsb::new(1500, 25) };
        let model = fit(&settings.sample(&()).unwrap().network, &Options::default(), &()).unwrap();
        let across = model.learned.as_ref().unwrap().linking_across;
        assert!(model.k() >= 15 && across == model.k(), "{across} of {}", model.k());
    }
}
