//! Folksonomies: exact moments, planted data, and the shapes of real tagging data.

use threestar::generate::{Mixing, Mmsf, Planted};
use threestar::{Kind, Method, Model, Network, NetworkBuilder, Options, Shares, Tidying, fit};

use crate::{SOLVERS, error};

type Node = [f64; 3];

/// Pure nodes in communities of unequal size, then mixed ones that only ever join neighbours.
fn population(copies: usize) -> Vec<Node> {
    let pure = [0, 0, 0, 0, 1, 1, 1, 2, 2]
        .map(|own| [0, 1, 2].map(|community| f64::from(community == own)));
    let mixed = [[0.5, 0.5, 0.0], [0.35, 0.65, 0.0], [0.0, 0.6, 0.4], [0.0, 0.45, 0.55]];
    [&pure[..], &mixed].concat().repeat(copies)
}

fn triples(network: &Network) -> Vec<[usize; 3]> {
    let of = |user: usize| {
        network
            .edges_from(user)
            .map(move |edge| [user, edge.target as usize, edge.resource.unwrap() as usize])
    };
    (0..network.node_count()).flat_map(of).collect()
}

/// The membership error of the nodes of one type.
fn error_of(side: usize, model: &Model, truth: &Shares) -> f64 {
    let nodes = model.nodes_of(side);
    let part = |shares: &Shares| {
        let rows = nodes.clone().zip(0..).flat_map(|(node, index)| {
            shares.row(node).iter().map(move |entry| (index, entry.0, entry.1))
        });
        Shares::new(nodes.len(), shares.k(), rows.collect()).unwrap()
    };
    error(&part(&model.shares), &part(truth))
}

fn fitted(settings: &Mmsf, options: &Options) -> (Model, Shares) {
    let Planted { network, truth } = settings.sample(&()).unwrap();
    (fit(&network, options, &()).unwrap(), truth)
}

#[test]
fn exact_moments_give_exactly_the_pure_resources_and_the_shares() {
    let (nodes, [p, q]) = ([population(4), population(3), population(6)], [0.6, 0.1]);
    let mut builder = NetworkBuilder::new(Kind::Folksonomy);
    for ((user, u), (tag, t)) in nodes[0]
        .iter()
        .enumerate()
        .flat_map(|user| nodes[1].iter().enumerate().map(move |tag| (user, tag)))
    {
        for (resource, r) in nodes[2].iter().enumerate() {
            let mean: f64 =
                (0..3).map(|c| (q + (p - q) * u[c]) * (q + (p - q) * t[c]) * r[c]).sum();
            builder
                .add_triple(&user.to_string(), &tag.to_string(), &resource.to_string(), mean)
                .unwrap();
        }
    }
    let network = builder.build().unwrap();
    let entries = nodes
        .concat()
        .into_iter()
        .zip(0..)
        .flat_map(|(shares, node)| (0..3).map(move |c| (node, c, shares[c as usize] as f32)));
    let truth = Shares::new(network.node_count(), 3, entries.collect()).unwrap();
    let pure: Vec<bool> = nodes[2].iter().map(|shares| shares.contains(&1.0)).collect();

    for (method, solver) in [Method::Paper, Method::Default]
        .into_iter()
        .flat_map(|method| SOLVERS.map(|solver| (method, solver)))
    {
        for connectivity in [None, Some([p, q])] {
            let options = Options {
                method,
                solver: Some(solver),
                refine: Some(false),
                connectivity,
                ..Options::new(3)
            };
            let model = fit(&network, &options, &()).unwrap();
            let purity = model.purity.as_ref().unwrap();
            assert!(purity.pure == pure && purity.sufficient, "{options:?}: {purity:?}");
            assert!(
                error(&model.shares, &truth) < 1e-3,
                "{options:?}: {}",
                error(&model.shares, &truth)
            );
            assert_eq!(model.connectivity.len(), 18);
            let planted = |source, target| if source == target { p } else { q };
            assert!(
                model
                    .connectivity
                    .iter()
                    .all(|rate| (rate.rate - planted(rate.source, rate.target)).abs() < 1e-3),
                "{:?}",
                model.connectivity
            );
        }
    }
}

#[test]
fn given_thresholds_decide_the_published_test() {
    let settings = Mmsf { p: 0.5, q: 0.05, pure: 0.5, ..Mmsf::new([80, 80, 200], 3) };
    let test = |tau1, tau2| {
        fitted(&settings, &Options { method: Method::Paper, tau1, tau2, ..Options::new(3) })
            .0
            .purity
            .clone()
            .unwrap()
    };
    let count = |tau1, tau2| test(tau1, tau2).pure.iter().filter(|&&pure| pure).count();
    let [tau1, tau2] = test(None, None).thresholds.unwrap();
    assert_eq!(count(Some(tau1), Some(tau2)), count(None, None));
    assert!(count(None, Some(tau2 / 2.0)) < count(None, None) && count(None, Some(1e9)) == 200);
    assert!(count(Some(1e9), None) == 0 && !test(Some(1e9), None).sufficient);
}

#[test]
fn the_samplers_means_are_those_of_proposition_1() {
    for weighted in [false, true] {
        let (p, q, q_tags) = (0.9, 0.2, 0.05);
        let settings = Mmsf {
            p,
            q,
            q_tags: Some(q_tags),
            weighted,
            skew: 2.0,
            pure: 0.5,
            ..Mmsf::new([40, 30, 400], 3)
        };
        let Planted { network, truth } = settings.sample(&()).unwrap();
        let share = |node: usize, c: u32| {
            truth
                .row(node)
                .iter()
                .find(|entry| entry.0 == c)
                .map_or(0.0, |entry| f64::from(entry.1))
        };
        let mean = |[u, t, r]: [usize; 3]| {
            (0..3)
                .map(|c| {
                    (q + (p - q) * share(u, c))
                        * (q_tags + (p - q_tags) * share(t, c))
                        * share(r, c)
                })
                .sum::<f64>()
        };
        // In each band of means, from rare triples to nearly certain ones.
        let (mut expected, mut observed) = ([0.0; 9], [0.0; 9]);
        for triple in
            (0..40).flat_map(|u| (40..70).flat_map(move |t| (70..470).map(move |r| [u, t, r])))
        {
            expected[(10.0 * mean(triple)) as usize] += mean(triple);
        }
        let weights = (0..40).flat_map(|user| network.edges_from(user).map(|edge| edge.weight));
        triples(&network)
            .into_iter()
            .zip(weights)
            .for_each(|(triple, weight)| observed[(10.0 * mean(triple)) as usize] += weight);
        let agree = |(expected, observed): (&f64, f64)| {
            *expected > 500.0 && (observed - expected).abs() < 4.0 * expected.sqrt()
        };
        assert!(expected.iter().zip(observed).all(agree), "{expected:?} {observed:?}");
    }
}

#[test]
fn error_falls_as_n_grows_and_as_p_moves_away_from_q() {
    for method in [Method::Default, Method::Paper] {
        let options = Options { method, ..Options::new(3) };
        let misplaced = |n: usize, q: f64| {
            let (model, truth) =
                fitted(&Mmsf { p: 0.5, q, pure: 0.5, ..Mmsf::new([n; 3], 3) }, &options);
            error_of(2, &model, &truth)
        };
        for errors in
            [[25, 50, 100].map(|n| misplaced(n, 0.1)), [0.3, 0.22, 0.1].map(|q| misplaced(100, q))]
        {
            assert!(
                errors[1] < 0.8 * errors[0] && errors[2] < 0.8 * errors[1] && errors[2] < 0.06,
                "{method:?}: {errors:?}"
            );
        }
    }
}

#[test]
fn sparse_data_with_correlated_shares_come_back_for_all_three_types() {
    let settings = Mmsf {
        p: 0.06,
        q: 0.002,
        mixing: Mixing::Neighbours,
        tail: Some(3.0),
        ..Mmsf::new([400, 400, 1500], 6)
    };
    let (model, truth) = fitted(&settings, &Options::new(6));
    let errors = [0, 1, 2].map(|side| error_of(side, &model, &truth));
    assert!(errors.iter().all(|&error| error < 0.08), "{errors:?}");
    let purity = model.purity.as_ref().unwrap();
    let agree = model
        .nodes_of(2)
        .zip(&purity.pure)
        .filter(|&(node, &pure)| pure == (truth.row(node).len() == 1))
        .count();
    assert!(purity.sufficient && agree > 1400, "{agree}");
}

#[test]
fn without_pure_resources_there_is_still_an_answer_and_it_says_so() {
    let settings = Mmsf {
        p: 0.3,
        q: 0.01,
        pure: 0.0,
        mixing: Mixing::Neighbours,
        ..Mmsf::new([150, 150, 600], 5)
    };
    let (model, truth) = fitted(&settings, &Options::new(5));
    assert!(
        !model.purity.as_ref().unwrap().sufficient
            && model.pure_resources().unwrap().iter().sum::<usize>() < 15
    );
    assert!(error_of(2, &model, &truth) < 0.1, "{}", error_of(2, &model, &truth));
}

#[test]
fn a_community_without_a_pure_resource_is_found_and_named() {
    let planted = Mmsf {
        p: 0.3,
        q: 0.01,
        pure: 0.5,
        mixing: Mixing::Neighbours,
        ..Mmsf::new([150, 150, 800], 4)
    }
    .sample(&())
    .unwrap();
    let mut builder = NetworkBuilder::new(Kind::Folksonomy);
    for [user, tag, resource] in triples(&planted.network)
        .into_iter()
        .filter(|triple| planted.truth.row(triple[2]) != [(0, 1.0)])
    {
        builder
            .add_triple(&user.to_string(), &tag.to_string(), &resource.to_string(), 1.0)
            .unwrap();
    }
    let model = fit(&builder.build().unwrap(), &Options::new(4), &()).unwrap();
    assert_eq!(model.pure_resources().unwrap().iter().filter(|&&count| count == 0).count(), 1);
    assert!(
        !model.purity.as_ref().unwrap().sufficient && error_of(1, &model, &planted.truth) < 0.05
    );
}

#[test]
fn a_few_heavy_taggers_do_not_take_the_communities_over() {
    let planted = Mmsf { p: 0.08, q: 0.003, ..Mmsf::new([300, 300, 1200], 6) }.sample(&()).unwrap();
    let mut builder = NetworkBuilder::new(Kind::Folksonomy);
    let honest = triples(&planted.network);
    // Three users with pet tags make as many triples as all the others together.
    let spam = (0..honest.len())
        .map(|index| [index % 3, 300 + index % 3 * 10 + index / 3600, 600 + index / 3 % 1200]);
    for [user, tag, resource] in honest.iter().copied().chain(spam) {
        builder
            .add_triple(&user.to_string(), &tag.to_string(), &resource.to_string(), 1.0)
            .unwrap();
    }
    let [clean, spammed] = [planted.network.clone(), builder.build().unwrap()]
        .map(|network| fit(&network, &Options::new(6), &()).unwrap());
    let [clean, spammed] = [clean, spammed].map(|model| error_of(2, &model, &planted.truth));
    assert!(spammed < clean + 0.02, "{clean} became {spammed}");
}

#[test]
fn tags_merge_under_their_commonest_spelling_and_rare_nodes_go() {
    let rows = [
        ["a", "Sci Fi", "x"],
        ["a", "sci  fi", "x"],
        ["b", "sci  fi", "y"],
        ["b", "ÉTÉ", "x"],
        ["a", "été", "y"],
        ["c", "odd", "z"],
        ["c", "été", "x"],
    ];
    let build = |tidying| {
        let mut builder = NetworkBuilder::folksonomy(tidying);
        rows.iter().for_each(|[user, tag, resource]| {
            builder.add_triple(user, tag, resource, 1.0).unwrap()
        });
        builder.build()
    };
    let tags = |network: &Network| network.ids()[1].iter().collect::<Vec<_>>().join("|");
    let merged = build(Tidying::default()).unwrap();
    assert_eq!(
        (tags(&merged).as_str(), merged.edge_count(), merged.cleaning().merged_tags),
        ("odd|sci  fi|été", 6, 2)
    );
    let model = fit(&merged, &Options::new(1), &()).unwrap();
    assert_eq!(model.find("tag", " SCI fi").map(|node| model.name(node)), Some(("tag", "sci  fi")));
    assert_eq!(
        build(Tidying { exact_tags: true, ..Tidying::default() }).unwrap().ids()[1].len(),
        5
    );

    // The rare tag takes z with it and leaves c with one row, so c goes in the second round.
    let filtered = build(Tidying { least_rows: [2, 2, 0], ..Tidying::default() }).unwrap();
    assert_eq!(
        (tags(&filtered).as_str(), filtered.cleaning().rare_nodes, filtered.cleaning().rare_rows),
        ("sci  fi|été", [1, 1, 1], 2)
    );
    assert_eq!(triples(&filtered), [[0, 2, 4], [0, 3, 5], [1, 2, 5], [1, 3, 4]]);
    assert!(
        build(Tidying { least_rows: [9, 0, 0], ..Tidying::default() }).unwrap_err().is_bad_input()
    );
}
