//! Building a network, against a brute-force version.

use std::collections::{BTreeMap, BTreeSet};

use proptest::prelude::*;
use threestar::{Kind, NetworkBuilder};

use crate::{KINDS, build, edges, seeded};

const IDS: [&str; 10] =
    ["0", "7", "10", "33554431", "33554432", "123456789012345678901", "-1", "007", "a b", "é"];

#[test]
fn ids_are_kept_as_text_with_whole_numbers_first() {
    let network = build(Kind::Graph, IDS.iter().rev().map(|&id| (id, "7", 1.0)));
    let ids = &network.ids()[0];
    assert_eq!(ids.iter().collect::<Vec<_>>(), IDS);
    assert!(IDS.iter().enumerate().all(|(position, id)| ids.position(id) == Some(position)));
    assert_eq!(ids.position("07"), None);
}

#[test]
fn bad_weights_and_empty_networks_are_refused() {
    let mut builder = NetworkBuilder::new(Kind::Graph);
    for (weight, cause) in
        [(-1.0, "negative"), (f64::NAN, "NaN"), (f64::INFINITY, "infinite"), (1e308, "limit")]
    {
        assert!(builder.add_edge("a", "b", weight).unwrap_err().to_string().contains(cause));
    }
    builder.add_edge("a", "a", 1.0).unwrap();
    assert!(builder.build().unwrap_err().to_string().contains("no edges"));
}

proptest! {
    #![proptest_config(seeded(400))]

    #[test]
    fn rows_merge_as_documented(
        mut rows in prop::collection::vec((0..IDS.len(), 0..IDS.len(), 0u8..4), 0..60),
        kind in prop::sample::select(&KINDS[..]),
        parts in 1usize..4,
        mirror: bool,
    ) {
        rows.push((0, 1, 1));
        if mirror {
            rows.extend(rows.clone().into_iter().map(|(source, target, weight)| (target, source, weight)));
        }
        let listed = |turn: bool| {
            let edges = rows.iter().filter(|row| row.0 != row.1 && row.2 > 0);
            let mut all = Vec::from_iter(edges.map(|&(a, b, weight)| if turn { (b, a, weight) } else { (a, b, weight) }));
            all.sort();
            all
        };
        let scale = if kind == Kind::Graph && listed(false) == listed(true) { 0.5 } else { 1.0 };
        let mut builders: Vec<_> = (0..parts).map(|_| NetworkBuilder::new(kind)).collect();
        let mut sums = BTreeMap::new();
        for (index, &(source, target, weight)) in rows.iter().enumerate() {
            builders[index % parts].add_edge(IDS[source], IDS[target], weight.into()).unwrap();
            if weight > 0 && (source != target || kind == Kind::Bipartite) {
                *sums.entry((source, target)).or_insert(0.0) += f64::from(weight);
            }
        }
        let mut expected = BTreeMap::new();
        for (&(source, target), &weight) in &sums {
            let pair = if kind == Kind::Graph { (source.min(target), source.max(target)) } else { (source, target) };
            *expected.entry((IDS[pair.0], IDS[pair.1])).or_insert(0.0) += weight * scale;
        }

        let network = NetworkBuilder::build_together(builders).unwrap();
        let names: Vec<&str> = network.ids().iter().flat_map(|ids| ids.iter()).collect();
        let found = edges(&network).into_iter().map(|(source, target, weight)| ((names[source as usize], names[target as usize]), weight));
        prop_assert_eq!(network.edge_count(), expected.len());
        prop_assert_eq!(found.collect::<BTreeMap<_, _>>(), expected);
        let nodes: BTreeSet<_> = rows.iter().flat_map(|row| [(false, row.0), (kind == Kind::Bipartite, row.1)]).collect();
        prop_assert_eq!(network.node_count(), nodes.len());
        let cleaning = network.cleaning();
        prop_assert_eq!(cleaning.both_directions, sums.len() - network.edge_count());
        prop_assert_eq!(cleaning.self_loops + cleaning.zero_weights + cleaning.repeats + sums.len(), rows.len());
    }
}
