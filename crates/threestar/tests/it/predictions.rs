//! Scores, suggestions and views of a fitted model.

use threestar::generate::{Mmsb, Mmsf};
use threestar::views::Views;
use threestar::{Directory, Kind, Network, NetworkBuilder, Options, Predictor, fit, with_threads};

use crate::{KINDS, build, clique, edges};

fn predictor(network: Network) -> Predictor {
    let model = fit(&network, &Options::default(), &()).unwrap();
    Predictor::new(model.into(), network.into()).unwrap()
}

/// Twenty cliques of eight in a ring, each without the edge between its first two nodes.
fn cliques_with_gaps() -> Network {
    let all = (0..20).flat_map(|one| {
        clique(8 * one..8 * one + 8).chain([(8 * one + 7, (8 * one + 14) % 160, 1.0)])
    });
    build(Kind::Graph, all.filter(|edge| (edge.0 % 8, edge.1 % 8) != (1, 0)))
}

#[test]
fn the_gap_in_a_clique_is_the_first_suggestion() {
    let (predictor, firsts) = (predictor(cliques_with_gaps()), Vec::from_iter((0..160).step_by(8)));
    for (node, suggested) in firsts.iter().zip(predictor.suggest(&firsts, 3, &()).unwrap()) {
        assert!(
            suggested[0].0 == node + 1 && suggested[0].1 > 0.5 && suggested[1].1 < 0.2,
            "{suggested:?}"
        );
    }
    let alike = &predictor.similar(&[0], 7, &()).unwrap()[0];
    assert!(alike[0].0 == 1 && alike[0].1 > 0.999 && alike.iter().all(|other| other.0 < 8));
    let [there, back, far] = predictor.score(&[[0, 1], [1, 0], [0, 80]], &()).unwrap()[..] else {
        panic!()
    };
    assert!((there - back).abs() < 0.05 && far < 0.01);
}

#[test]
fn suggestions_are_nearly_the_best_of_all_scores() {
    for kind in KINDS {
        let network =
            Mmsb { kind, tail: Some(2.5), ..Mmsb::new(3000, 10) }.sample(&()).unwrap().network;
        let (known, predictor) = (edges(&network), predictor(network));
        let (targets, mut agreed) = (predictor.model().nodes_of(kind.types().len() - 1), 0);
        for source in 0..20 {
            let is_known = |target: usize| {
                let pair = |one: usize, other: usize| {
                    known
                        .binary_search_by_key(&(one as u32, other as u32), |edge| (edge.0, edge.1))
                        .is_ok()
                };
                target == source
                    || pair(source, target)
                    || (kind == Kind::Graph && pair(target, source))
            };
            let pairs = Vec::from_iter(
                targets.clone().filter(|&target| !is_known(target)).map(|target| [source, target]),
            );
            let mut scores = predictor.score(&pairs, &()).unwrap();
            scores.sort_by(|a, b| b.total_cmp(a));
            let suggested = predictor.suggest(&[source], 10, &()).unwrap().remove(0);
            assert!(
                suggested.len() == 10
                    && suggested.iter().all(|one| targets.contains(&one.0) && !is_known(one.0))
            );
            agreed += suggested.iter().filter(|one| one.1 >= scores[9]).count();
        }
        assert!(agreed >= 180, "{kind:?}: {agreed} of 200");
    }
}

#[test]
fn held_out_edges_are_predicted_where_there_is_structure_and_not_otherwise() {
    let options = Options { holdout: Some(0.1), ..Options::default() };
    let auc = |network: &Network| {
        let held = fit(network, &options, &()).unwrap().holdout.unwrap();
        assert!((0.08..0.12).contains(&(held.edges as f64 / network.edge_count() as f64)));
        [held.auc, held.auc_blended]
    };
    // Ten blocks without noise put every edge above nine decoys in ten, and level with the tenth.
    for (kind, shift) in [(Kind::Graph, 0), (Kind::Directed, 1), (Kind::Bipartite, 0)] {
        let blocks =
            Mmsb { kind, shift, alpha0: 0.0, noise: 0.0, degree: 30.0, ..Mmsb::new(3000, 10) };
        let found = auc(&blocks.sample(&()).unwrap().network);
        assert!(found.iter().all(|auc| (auc - 0.95).abs() < 0.012), "{kind:?}: {found:?}");
    }
    let random = Mmsb { tail: Some(2.5), ..Mmsb::new(3000, 1) }.sample(&()).unwrap();
    assert!(auc(&random.network).iter().all(|auc| (auc - 0.5).abs() < 0.03));
    assert!(
        auc(&Mmsf::new([200, 200, 600], 5).sample(&()).unwrap().network)
            .iter()
            .all(|&auc| auc > 0.7)
    );
}

#[test]
fn a_user_is_offered_their_own_word_for_the_resources_subject() {
    // Everybody has a private word for each of four subjects, beside the common one.
    let mut builder = NetworkBuilder::new(Kind::Folksonomy);
    for (user, resource) in (0..30).flat_map(|user| (0..80).map(move |resource| (user, resource))) {
        for tag in [format!("subject {}", resource % 4), format!("word {user} {}", resource % 4)] {
            if (user + resource / 4) % 3 != 0 {
                builder.add_triple(&user.to_string(), &tag, &resource.to_string(), 1.0).unwrap();
            }
        }
    }
    let network = builder.build().unwrap();
    let answers = [1, 3].map(|threads| {
        let job = || {
            let predictor = predictor(network.clone());
            let model = predictor.model();
            let [user, resource] =
                [("user", "3"), ("resource", "2")].map(|(side, id)| model.find(side, id));
            let tags =
                predictor.suggest_tags(&[[user, resource], [None, resource]], 2, &()).unwrap();
            let mut names = Vec::from_iter(tags[0].iter().map(|tag| model.name(tag.0).1));
            names.sort();
            assert_eq!(
                (names, model.name(tags[1][0].0).1),
                (vec!["subject 2", "word 3 2"], "subject 2")
            );
            let score =
                predictor.score(&[[user.unwrap(), tags[0][0].0, resource.unwrap()]], &()).unwrap();
            assert_eq!(score, [tags[0][0].1]);
            let items = predictor.suggest(&[user.unwrap()], 5, &()).unwrap().remove(0);
            assert!(
                items.iter().all(|item| model.name(item.0).1.parse::<u32>().unwrap() / 4 % 3 == 0)
            );
            (tags, items)
        };
        with_threads(Some(threads), job).unwrap()
    });
    assert_eq!(answers[0], answers[1]);
}

#[test]
fn an_undirected_pair_has_one_score_in_either_order() {
    // The paths from hubs are sampled.
    let network =
        Mmsb { tail: Some(1.2), degree: 60.0, ..Mmsb::new(2000, 5) }.sample(&()).unwrap().network;
    let predictor = predictor(network);
    let pairs = Vec::from_iter((0..2000).map(|node| [node, (7 * node + 1) % 2000]));
    let reversed = Vec::from_iter(pairs.iter().map(|&[a, b]| [b, a]));
    assert_eq!(predictor.score(&pairs, &()), predictor.score(&reversed, &()));
    for (target, score) in predictor.suggest(&[3], 10, &()).unwrap().remove(0) {
        assert_eq!(predictor.score(&[[target, 3]], &()).unwrap(), [score]);
    }
}

#[test]
fn a_resource_is_offered_its_subjects_tags_and_not_one_users_shelf() {
    // Four subjects with five tags each. One user puts nearly everything on a shelf.
    let mut builder = NetworkBuilder::new(Kind::Folksonomy);
    for resource in 0..200 {
        let id = resource.to_string();
        for post in 0..3 {
            let tag = format!("subject {} {}", resource % 4, (resource / 4 + post) % 5);
            builder
                .add_triple(&((resource / 4 * 3 + post) % 31).to_string(), &tag, &id, 1.0)
                .unwrap();
        }
        if resource >= 8 {
            builder.add_triple("collector", "my shelf", &id, 1.0).unwrap();
        }
    }
    let predictor = predictor(builder.build().unwrap());
    let model = predictor.model();
    for resource in 0..8 {
        let node = model.find("resource", &resource.to_string()).unwrap();
        let best = predictor.suggest(&[node], 1, &()).unwrap()[0][0].0;
        assert!(
            model.name(best).1.starts_with(&format!("subject {}", resource % 4)),
            "{:?}",
            model.name(best)
        );
    }
}

#[test]
fn communities_help_to_suggest_tags() {
    let whole =
        Mmsf { p: 0.06, q: 0.003, ..Mmsf::new([300, 300, 1000], 6) }.sample(&()).unwrap().network;
    let ids = Vec::from_iter(whole.ids().iter().flat_map(|ids| ids.iter()));
    let mut builder = NetworkBuilder::new(Kind::Folksonomy);
    let mut held = Vec::new();
    for (user, edge) in
        (0..300).flat_map(|user| whole.edges_from(user).map(move |edge| (user, edge)))
    {
        let ends =
            [user, edge.target as usize, edge.resource.unwrap() as usize].map(|end| ids[end]);
        match (user + edge.resource.unwrap() as usize).is_multiple_of(20) {
            true => held.push(ends),
            false => builder.add_triple(ends[0], ends[1], ends[2], 1.0).unwrap(),
        }
    }
    let network = builder.build().unwrap();
    let [with, without] = [Options::default(), Options::new(1)].map(|options| {
        let predictor =
            Predictor::new(fit(&network, &options, &()).unwrap().into(), network.clone().into())
                .unwrap();
        let model = predictor.model();
        let posts = Vec::from_iter(
            held.iter().map(|ends| [model.find("user", ends[0]), model.find("resource", ends[2])]),
        );
        let answers = predictor.suggest_tags(&posts, 5, &()).unwrap().into_iter().zip(&held);
        answers.filter(|(tags, ends)| tags.iter().any(|tag| model.name(tag.0).1 == ends[1])).count()
    });
    assert!(2 * with > 3 * without, "{with} and {without}");
}

#[test]
fn an_unknown_name_is_answered_with_its_near_matches() {
    let ids = ["Tyrion-Lannister", "Cersei-Lannister", "Jon-Snow"];
    let model = fit(
        &build(Kind::Graph, [(ids[0], ids[1], 1.0), (ids[1], ids[2], 1.0)]),
        &Options::default(),
        &(),
    )
    .unwrap();
    let named = |name: &str| {
        let refusal = Directory::new(&model).by_name(None, name).unwrap_err().to_string();
        ids.map(|id| refusal.contains(id))
    };
    assert_eq!(named("Tyrion"), [true, false, false]);
    assert_eq!(named("lannister"), [true, true, false]);
    assert_eq!([named("jon snow"), named("Jon-Sonw")], [[false, false, true]; 2]);
    assert_eq!(named("Arya"), [false; 3]);
}

#[test]
fn a_bridges_shares_are_explained_by_its_neighbours_on_each_side() {
    let mut network = build(Kind::Graph, clique(0..8).chain(clique(7..13)));
    network.set_labels(0, |id| {
        [("7", "Eve"), ("1", "Bo"), ("2", "Bo")].iter().find(|one| one.0 == id).map(|one| one.1)
    });
    let model = fit(&network, &Options::new(2), &()).unwrap();
    let (views, directory) = (Views::new(&model), Directory::new(&model));
    let eve = views.explained(directory.by_name(None, "eve").unwrap(), &network, 20).unwrap();
    assert_eq!(Vec::from_iter(eve.shares.iter().map(|share| share.links)), [Some(7), Some(5)]);
    assert!(eve.shares[1].through.iter().all(|other| other.number > 7));
    assert!(directory.by_name(None, "Bo").unwrap_err().to_string().contains("could be 2 nodes"));

    let first = views.communities(20, 5).next().unwrap();
    assert_eq!(
        (first.members.len(), first.neighbours[0].tie.community, first.neighbours[0].tie.shared),
        (8, 1, 1)
    );
}
