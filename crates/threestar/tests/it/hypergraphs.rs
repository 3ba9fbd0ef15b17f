//! Groups of any size.

use threestar::backend::Key;
use threestar::{Kind, Model, Network, Predictor};

use crate::{build, fit_with};

/// Groups of two to seven within twelve classes of 25 nodes, with a stranger now and then, and some `more`.
fn classes(more: impl IntoIterator<Item = (usize, usize)>) -> Network {
    let members = |group: usize| {
        let key = Key::new(group as u64, "members");
        let member = move |at: usize| match key.below(100 + at, 10) {
            0 => key.below(at, 300),
            _ => 25 * (group % 12) + key.below(at, 25),
        };
        (0..2 + key.below(99, 6)).map(move |at| (group, member(at)))
    };
    build(
        Kind::Hypergraph,
        (0..900).flat_map(members).chain(more).map(|(group, node)| (group, node, 1.0)),
    )
}

#[track_caller]
fn assert_classes(model: &Model) {
    let main = |node: usize| model.shares.row(model.find("node", &node.to_string()).unwrap())[0].0;
    let mut firsts = Vec::from_iter((0..12).map(|class| main(25 * class)));
    assert!((0..300).filter(|&node| main(node) == firsts[node / 25]).count() >= 297);
    firsts.sort_unstable();
    firsts.dedup();
    assert_eq!(firsts.len(), 12);
}

#[test]
fn classes_are_found_and_a_group_is_offered_its_classmates() {
    let network = classes([]);
    let model = fit_with(&network, 0);
    assert_classes(&model);
    assert_eq!(model.k(), 12);
    let predictor = Predictor::new(model.into(), network.into()).unwrap();
    let offers = predictor.suggest(&Vec::from_iter(0..120), 3, &()).unwrap();
    let classmates = |(group, offers): (usize, &Vec<(usize, f64)>)| {
        offers.iter().filter(|offer| (offer.0 - 900) / 25 == group % 12).count()
    };
    assert!(offers.iter().enumerate().map(classmates).sum::<usize>() > 320);
}

#[test]
fn huge_groups_do_not_outweigh_the_rest() {
    // These hold three times the places of all the others.
    let huge = (1000..1080).flat_map(|group| {
        (0..300).filter(move |node| node % 2 == group % 2).map(move |node| (group, node))
    });
    assert_classes(&fit_with(&classes(huge), 0));
}

#[test]
fn a_group_of_a_hundred_thousand_is_not_expanded_into_its_pairs() {
    assert_classes(&fit_with(&classes((0..100_000).map(|node| (900, node))), 0));
}
