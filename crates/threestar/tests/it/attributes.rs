//! Fits with attributes, and the tests of `enrich`.

use statrs::distribution::{DiscreteCDF, Hypergeometric};
use threestar::backend::Key;
use threestar::generate::{Lfr, Mmsb, Mmsf, Planted};
use threestar::{AttributeTable, Kind, Model, Network, Options, Shares, Value, fit, with_threads};

use crate::{build, edges, error, fit_with, onmi_of};

/// A community drawn by a node's true shares.
fn drawn(truth: &Shares, node: usize, key: Key) -> usize {
    let mut left = key.uniform(0) as f32;
    let share = truth.row(node).iter().find(|share| {
        left -= share.1;
        left < 0.0
    });
    share.unwrap_or(&truth.row(node)[0]).0 as usize
}

/// Twelve words, of which half are of the node's own topics.
fn text(truth: &Shares, node: usize) -> String {
    let word = |place| {
        let key = Key::new(node as u64, "words").child(place);
        let topic =
            if key.below(1, 2) == 0 { drawn(truth, node, key) } else { key.below(2, truth.k()) };
        format!("t{topic}w{}", key.below(3, 20))
    };
    Vec::from_iter((0..12).map(word)).join(" ")
}

/// The network with what `describe` gives each node of its last type, by its number and its id.
fn described(network: &Network, describe: impl Fn(usize, &mut dyn FnMut(&str, Value))) -> Network {
    let side = network.ids().len() - 1;
    let first = network.node_count() - network.ids()[side].len();
    let mut table = AttributeTable::new(network.kind());
    for (node, id) in (first..).zip(network.ids()[side].iter()) {
        describe(node, &mut |name, value| table.add(side, id, name, value).unwrap());
    }
    let mut network = network.clone();
    network.add_attributes(table).unwrap();
    network
}

fn with_texts(Planted { network, truth }: &Planted) -> Network {
    described(network, |node, add| add("bio", Value::Text(&text(truth, node))))
}

fn sparse(kind: Kind) -> Planted {
    Mmsb { kind, degree: 4.0, alpha0: 0.0, noise: 0.3, ..Mmsb::new(2000, 5) }.sample(&()).unwrap()
}

#[test]
fn attributes_find_what_the_edges_alone_cannot_in_every_kind_with_or_without_k() {
    for kind in [Kind::Graph, Kind::Directed, Kind::Bipartite, Kind::Hypergraph] {
        let planted = sparse(kind);
        let alone =
            error(&fit(&planted.network, &Options::new(5), &()).unwrap().shares, &planted.truth);
        for options in [Options::new(5), Options::default()] {
            let model = fit(&with_texts(&planted), &options, &()).unwrap();
            let error = error(&model.shares, &planted.truth);
            // With two edges to a node, the smoothing finds modular splits that chance has made.
            let is_about_right =
                (5..=if kind.types().len() > 1 { 10 } else { 5 }).contains(&model.k());
            assert!(
                is_about_right && error < 0.7 * alone,
                "{kind:?}: {} at {error}, and {alone}",
                model.k()
            );
        }
    }
}

#[test]
fn attributes_sharpen_mixed_shares_that_link_within_or_across_or_in_triples() {
    let mixed = Mmsb { degree: 16.0, ..Mmsb::new(2000, 4) };
    let across = Mmsb { kind: Kind::Directed, shift: 1, ..mixed.clone() };
    let triples = Mmsf { p: 0.04, q: 0.004, ..Mmsf::new([150, 150, 600], 3) }.sample(&());
    for planted in [mixed.sample(&()), across.sample(&()), triples].map(Result::unwrap) {
        let [alone, both] = [planted.network.clone(), with_texts(&planted)]
            .map(|network| error(&fit_with(&network, 0).shares, &planted.truth));
        assert!(both < alone, "{:?}: {both}, and {alone}", planted.network.kind());
    }
}

#[test]
fn a_coarse_attribute_leaves_many_small_communities_alone() {
    let Planted { network, truth } = Lfr::new(3000).sample(&()).unwrap();
    let country = |node: usize| ["NL", "BE", "FR", "DE"][truth.row(node)[0].0 as usize % 4];
    let both = described(&network, |node, add| add("country", Value::Text(country(node))));
    let [alone, both] = [network, both].map(|network| onmi_of(&fit_with(&network, 0), &truth));
    assert!(both > alone - 0.01, "{both}, and {alone}");
}

#[test]
fn noise_changes_nothing_alone_or_beside_an_attribute_that_counts() {
    let planted @ Planted { network, truth } = &sparse(Kind::Graph);
    let other = Key::new(0, "shuffle").permuted(2000);
    let noise = |node: usize, add: &mut dyn FnMut(&str, Value)| {
        add("shuffled", Value::Text(&text(truth, other(node))));
        add("height", Value::Number(Key::new(0, "height").uniform(node)));
        add("sex", Value::Text(["f", "m"][Key::new(0, "sex").below(node, 2)]));
    };
    let model = fit_with(&described(network, noise), 0);
    assert_eq!(model.shares, fit_with(network, 0).shares);
    assert_eq!(Vec::from_iter(model.sources.iter().map(|source| source.weight)), [0.0; 3]);

    let model = fit_with(&described(&with_texts(planted), noise), 0);
    assert_eq!(model.shares, fit_with(&with_texts(planted), 0).shares);
    let counted = model.sources.iter().filter(|source| source.weight > 0.1);
    assert_eq!(Vec::from_iter(counted.map(|source| &source.name)), ["bio"]);
}

#[test]
fn attributes_that_mostly_belong_to_other_nodes_give_way_to_the_edges() {
    let Planted { network, truth } =
        Mmsb { degree: 8.0, alpha0: 0.0, ..Mmsb::new(3000, 5) }.sample(&()).unwrap();
    let other = Key::new(0, "shuffle").permuted(3000);
    let wrong = described(&network, |node, add| {
        add("bio", Value::Text(&text(&truth, if node % 3 == 0 { node } else { other(node) })))
    });
    let [alone, both] =
        [network, wrong].map(|network| error(&fit_with(&network, 0).shares, &truth));
    assert!(both < alone + 0.01, "{both}, and {alone}");
}

#[test]
fn one_rough_number_does_not_displace_clear_edges() {
    let clear = Mmsb { degree: 5.0, alpha0: 0.0, noise: 0.25, ..Mmsb::new(600, 4) };
    let Planted { network, truth } = clear.sample(&()).unwrap();
    let age =
        |node: usize| f64::from(truth.row(node)[0].0) + 2.0 * Key::new(0, "age").uniform(node);
    let both = described(&network, |node, add| add("age", Value::Number(age(node))));
    let [alone, both] =
        [network, both].map(|own| error(&fit(&own, &Options::new(4), &()).unwrap().shares, &truth));
    assert!(both < alone, "{both}, and {alone}");
}

#[test]
fn one_good_category_is_not_displaced_by_faint_edges() {
    let faint = Mmsb { degree: 5.0, alpha0: 0.0, noise: 0.65, ..Mmsb::new(600, 4) };
    let Planted { network, truth } = faint.sample(&()).unwrap();
    let town = |node: usize| format!("town{}", truth.row(node)[0].0);
    let both = described(&network, |node, add| add("town", Value::Text(&town(node))));
    let error = error(&fit(&both, &Options::new(4), &()).unwrap().shares, &truth);
    assert!(error < 0.2, "{error}");
}

#[test]
fn categories_numbers_and_vectors_each_count_though_a_third_are_missing() {
    let Planted { network, truth } = &sparse(Kind::Graph);
    let alone = error(&fit(network, &Options::new(5), &()).unwrap().shares, truth);
    for form in ["category", "code", "number", "vector"] {
        let network = described(network, |node, add| {
            let key = Key::new(node as u64, form);
            let own = truth.row(node)[0].0 as usize;
            let noisy = if key.below(0, 5) == 0 { key.below(1, 5) } else { own };
            match form {
                _ if key.below(2, 3) == 0 => {}
                "category" => add(form, Value::Text(&format!("Hall {noisy}"))),
                "code" => add(form, Value::Number((10 * noisy + key.below(3, 3) * 100) as f64)),
                "number" => add(form, Value::Number(own as f64 + key.uniform(4))),
                _ => {
                    for at in 0..32 {
                        let centre = Key::new(own as u64, "centre").uniform(at);
                        add(
                            &at.to_string(),
                            Value::Number(centre + 2.0 * key.uniform(10 + at) - 1.5),
                        );
                    }
                }
            }
        });
        let both = error(&fit(&network, &Options::new(5), &()).unwrap().shares, truth);
        assert!(both < 0.8 * alone, "{form}: {both}, and {alone}");
    }
}

/// The fraction of some (true community, found one) that are the commonest pair of their true one.
fn purity(pairs: impl Iterator<Item = (u32, u32)>) -> f64 {
    let mut counts = [[0; 8]; 8];
    pairs.for_each(|(own, found)| counts[own as usize][found as usize] += 1);
    let best: i32 = counts.iter().map(|row| row.iter().max().unwrap()).sum();
    f64::from(best) / f64::from(counts.as_flattened().iter().sum::<i32>())
}

#[test]
fn nodes_with_no_edge_are_placed_by_a_fit_by_assign_and_by_update() {
    let Planted { network, truth } = &sparse(Kind::Graph);
    let with_nodes = |mut network: Network, nodes: std::ops::Range<usize>| {
        let mut table = AttributeTable::new(Kind::Graph);
        nodes.for_each(|node| {
            table.add(0, &node.to_string(), "bio", Value::Text(&text(truth, node))).unwrap()
        });
        network.add_attributes(table).unwrap();
        network
    };
    let early = build(Kind::Graph, edges(network).into_iter().filter(|edge| edge.1 < 1800));
    let late = |shares: &Shares, first: usize| {
        purity((0..200).map(|at| (truth.row(1800 + at)[0].0, shares.row(first + at)[0].0)))
    };
    assert!(late(&fit_with(&with_nodes(early.clone(), 0..2000), 0).shares, 1800) > 0.85);

    let network = with_nodes(early, 0..1800);
    let model = fit_with(&network, 0);
    let more = with_nodes(build(Kind::Graph, [(0, 1800, 1.0)]), 1800..2000);
    let assignment = model.assign_beside(&network, &more, &()).unwrap();
    assert_eq!(assignment.nodes, Vec::from_iter(1..201));
    assert!(late(&assignment.shares, 1) > 0.85);
    assert!(model.assign(&more, &()).unwrap_err().to_string().starts_with("attributes need"));
    let (updated, _) = model.update(&network, &more, &()).unwrap();
    assert!(late(&updated.shares, 1800) > 0.85);
    assert_eq!(updated.shares.row(5), model.shares.row(5));
}

#[test]
fn labels_are_telling_words_at_every_level_and_names_replace_them() {
    let network = with_texts(&sparse(Kind::Graph));
    let model = fit_with(&network, 0);
    let topic = |label: &String| {
        assert!(label.split(", ").all(|word| word[..3] == label[..3]), "{label}");
        label[..2].to_owned()
    };
    let mut topics = Vec::from_iter(model.community_labels().iter().map(topic));
    topics.sort();
    assert_eq!(topics, ["t0", "t1", "t2", "t3", "t4"]);
    let coarse = model.cut(Some(3), None, Some(&network), &()).unwrap();
    assert!(coarse.community_labels().iter().all(|label| label.starts_with('t')));

    let named = model.renamed([(1, "Bakers".to_owned())]).unwrap();
    let more = build(Kind::Graph, [(0, 1, 1.0)]);
    for later in [
        named.update(&network, &more, &()).unwrap().0,
        named.split(0, Some(2), &network, &()).unwrap(),
    ] {
        assert_eq!(later.community_labels()[1], "Bakers");
    }
    assert_eq!(named.renamed([(1, String::new())]).unwrap(), model);
    assert!(model.renamed([(5, String::new())]).is_err());
}

#[test]
fn threads_and_the_order_of_the_rows_change_nothing() {
    let Planted { network, truth } = &sparse(Kind::Graph);
    let fitted = |threads: usize, order: &[usize]| -> Model {
        let mut table = AttributeTable::new(Kind::Graph);
        for &node in order {
            for word in text(truth, node).split(' ') {
                table.add(0, &node.to_string(), word, Value::Number(1.0)).unwrap();
            }
        }
        let mut network = network.clone();
        network.add_attributes(table).unwrap();
        with_threads(Some(threads), || fit_with(&network, 3)).unwrap()
    };
    assert_eq!(fitted(1, &Vec::from_iter(0..2000)), fitted(3, &Vec::from_iter((0..2000).rev())));
}

#[test]
fn enrich_is_fishers_test_corrected_as_by_benjamini_and_hochberg() {
    let Planted { network, truth } = Mmsb::new(300, 3).sample(&()).unwrap();
    let model = fit(&network, &Options::new(3), &()).unwrap();
    let towns = ["Ayr", "Bath", "Cork", "Derby"];
    let town = |node: usize| {
        let key = Key::new(node as u64, "town");
        let own = if key.below(1, 4) == 0 { drawn(&truth, node, key) } else { key.below(2, 4) };
        (!node.is_multiple_of(10)).then_some(towns[own])
    };
    let table = || {
        let mut table = AttributeTable::new(Kind::Graph);
        for (node, town) in (0..300).filter_map(|node| Some((node, town(node)?))) {
            table.add(0, &node.to_string(), "town", Value::Text(town)).unwrap();
        }
        table
    };
    let found = model.enrich(table(), 1.0).unwrap();
    let mut sorted = Vec::from_iter(found.iter().map(|own| own.p_value));
    sorted.sort_by(f64::total_cmp);
    assert!(found.len() >= 3);
    for own in &found {
        let is_member = |node: &usize| {
            model.members(*node).iter().any(|share| share.0 as usize == own.community)
        };
        let known = || (0..300).filter(|&node| town(node).is_some());
        let having = || known().filter(|&node| town(node) == Some(&own.value));
        let members = known().filter(is_member).count();
        assert_eq!(own.count, having().filter(is_member).count());
        assert_eq!(own.inside, own.count as f64 / members as f64);
        let chance = Hypergeometric::new(270, having().count() as u64, members as u64).unwrap();
        assert!((own.p_value / chance.sf(own.count as u64 - 1) - 1.0).abs() < 1e-6);
        let steps = sorted.iter().zip(1..).filter(|step| *step.0 >= own.p_value);
        let adjusted = steps.map(|(p, rank)| p * 12.0 / f64::from(rank)).fold(1.0, f64::min);
        assert!((own.p_adjusted - adjusted).abs() < 1e-12);
    }
    let passed = found.iter().filter(|own| own.p_adjusted <= 0.05).count();
    assert!(passed > 0 && model.enrich(table(), 0.05).unwrap().len() == passed);
}

#[test]
fn attributes_that_cannot_be_used_are_refused() {
    let planted = sparse(Kind::Graph);
    let mut table = AttributeTable::new(Kind::Graph);
    table.add(0, "n7", "age", Value::Number(3.0)).unwrap();
    assert!(table.add(0, "n7", "age", Value::Number(f64::NAN)).is_err());
    let refusal = planted.network.clone().add_attributes(table).unwrap_err().to_string();
    assert!(refusal.contains("none of the attributes' ids is a node"), "{refusal}");
    let unrefined = Options { refine: Some(false), ..Options::new(5) };
    assert!(
        fit(&with_texts(&planted), &unrefined, &())
            .unwrap_err()
            .to_string()
            .starts_with("attributes applies")
    );
}
