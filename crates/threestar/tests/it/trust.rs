//! Confidence, stability, and communities that hold together.

use std::collections::{HashMap, HashSet};

use threestar::generate::{Lfr, Mmsb};
use threestar::{Model, Network, Options, Start, fit};

use crate::{edges, fit_with, groups};

fn mean(values: impl Iterator<Item = f64>) -> f64 {
    let values = Vec::from_iter(values);
    values.iter().sum::<f64>() / values.len() as f64
}

/// For each node, whether its main community in `other` is the one that most of its fellows in `model` have.
fn stays(model: &Model, other: &Model) -> Vec<bool> {
    let mains =
        |node: usize| [model, other].map(|own| own.shares.row(node).first().map(|main| main.0));
    let mut counts = HashMap::new();
    (0..model.node_count()).for_each(|node| *counts.entry(mains(node)).or_insert(0) += 1);
    let most = |here| counts.iter().filter(|entry| entry.0[0] == here).map(|entry| *entry.1).max();
    (0..model.node_count()).map(|node| Some(counts[&mains(node)]) == most(mains(node)[0])).collect()
}

#[test]
fn confident_nodes_keep_their_community_under_another_seed() {
    let network = Lfr { mixing: 0.5, overlap: 0.2, degree: 12.0, ..Lfr::new(2000) }
        .sample(&())
        .unwrap()
        .network;
    for start in [Start::Moves, Start::Tensor] {
        let [model, other] = [0, 1].map(|seed| {
            fit(&network, &Options { start: Some(start), seed, ..Options::default() }, &()).unwrap()
        });
        let stays = stays(&model, &other);
        let [sure, unsure] = [true, false].map(|is_sure| {
            let nodes = (0..2000)
                .filter(|&node| model.confidence(node).is_some_and(|own| (own >= 0.9) == is_sure));
            mean(nodes.map(|node| f64::from(stays[node])))
        });
        assert!(sure > 0.9 && unsure < sure - 0.05, "{start:?}: {sure} and {unsure}");
    }
}

#[test]
fn planted_communities_are_stable_and_those_of_chance_are_not() {
    let [planted, random] =
        [6, 1].map(|k| Mmsb { alpha0: 0.0, ..Mmsb::new(1200, k) }.sample(&()).unwrap().network);
    for start in [Start::Moves, Start::Tensor] {
        let [planted, random] = [&planted, &random].map(|network| {
            let model =
                fit(network, &Options { start: Some(start), ..Options::new(6) }, &()).unwrap();
            mean(model.communities.iter().map(|community| community.stability.unwrap()))
        });
        assert!(planted > 0.95 && random < 0.85, "{start:?}: {planted} and {random}");
    }
}

fn assert_connected(model: &Model, network: &Network) {
    let mut neighbours = vec![Vec::new(); network.node_count()];
    for (a, b, _) in edges(network) {
        neighbours[a as usize].push(b);
        neighbours[b as usize].push(a);
    }
    for (community, members) in groups(model).into_iter().enumerate() {
        let (mut left, mut front) =
            (HashSet::<u32>::from_iter(members[1..].to_vec()), vec![members[0]]);
        while let Some(node) = front.pop() {
            front.extend(neighbours[node as usize].iter().filter(|other| left.remove(other)));
        }
        assert!(left.is_empty(), "community {community} of {} leaves out {left:?}", model.k());
    }
}

#[test]
fn every_community_of_every_level_is_connected() {
    for seed in 0..3 {
        let sparse = Lfr {
            degree: 5.0,
            max_degree: 30,
            min_size: 8,
            mixing: 0.35,
            overlap: 0.3,
            seed,
            ..Lfr::new(3000)
        };
        let network = sparse.sample(&()).unwrap().network;
        let model =
            fit(&network, &Options { start: Some(Start::Moves), seed, ..Options::default() }, &())
                .unwrap();
        for k in model.levels.offered.iter().map(|offer| offer.k).chain([20, 77]) {
            assert_connected(&model.cut(Some(k), None, Some(&network), &()).unwrap(), &network);
        }
        let network =
            Mmsb { degree: 8.0, alpha0: 0.2, tail: Some(2.5), seed, ..Mmsb::new(3000, 5) }
                .sample(&())
                .unwrap()
                .network;
        assert_connected(&fit_with(&network, seed), &network);
    }
}
