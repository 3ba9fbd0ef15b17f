//! Adjacency and similarity matrices in tables.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use threestar::{IdColumn, Kind};
use threestar_io::{Matrix, ReadOptions};

use crate::{plain_ring, read, refusal, ring, shown};

/// The ring's matrix, with each row after its `name` and each cell as `cell` writes it from its place and value.
fn rows(name: fn(usize) -> String, cell: fn(usize, usize, bool) -> &'static str) -> String {
    let edges = ring();
    let cell = |a, b| cell(a, b, edges.contains(&(a, b)) || edges.contains(&(b, a)));
    (0..32)
        .map(|a| name(a) + &Vec::from_iter((0..32).map(|b| cell(a, b))).join(",") + "\n")
        .collect()
}

#[test]
fn the_forms_of_one_matrix_give_one_network() {
    let names = Vec::from_iter((0..32).map(|node| node.to_string())).join(",");
    let plain = |_, _, is_edge| if is_edge { "1" } else { "0" };
    let named = rows(|node| format!("{node},"), plain);
    let forms = [
        format!(",{names}\n{named}"),
        format!("node,{names}\n{named}"),
        format!("Who knows whom\n\n,{names}\n{named}").replace(',', "\t"),
        format!("{names}\n{named}").replace(',', " "),
        format!(",X{}\n{named}", names.replace(',', ",X")),
        format!(",{names}\n{}", Vec::from_iter(named.lines().rev()).join("\n")),
        format!(",{names},Total\n{}Total,{names},9\n", named.replace('\n', ",8\n")),
        format!("{names}\n{}", rows(|_| String::new(), plain)),
        format!(
            ",{names}\n{}",
            rows(
                |node| format!("{node},"),
                |a, b, is_edge| if a == b {
                    "-"
                } else if is_edge {
                    "1.0"
                } else {
                    ""
                }
            )
        ),
        format!(
            ",{names}\n{}",
            rows(
                |node| format!("{node},"),
                |a, b, is_edge| if b > a {
                    ""
                } else if is_edge {
                    "1"
                } else {
                    "0"
                }
            )
        ),
        named,
    ];
    for form in forms {
        assert_eq!(shown(&read(&form)), plain_ring(), "{}", &form[..200]);
    }
    let dirty = format!(
        ",{names}\n{}",
        rows(|node| format!("{node},"), |a, b, _| if a * b == 9 { "?" } else { "1" })
    );
    assert!(refusal(dirty).starts_with("in.txt, line 3: the matrix has \"?\" in column 11"));
    let units =
        format!(",{names}\n{}\n{}", ",-".repeat(32), rows(|node| format!("{node},"), plain));
    assert!(refusal(units).contains("row 1 of the matrix has no name"));
    let unnamed = read(&rows(|_| String::new(), plain));
    assert!(shown(&unnamed).starts_with("Graph 1-2 ") && unnamed.network.edge_count() == 116);
}

#[test]
fn a_matrix_has_the_kind_that_its_names_and_values_show() {
    assert_eq!(shown(&read(";a;b;c\na;1;0,5;0\nb;0,5;1;0\nc;0;0;1\n")), "Graph a-b=0.5 c");
    assert_eq!(shown(&read(",a,b,c\na,0,2,0\nb,0,0,0\nc,1,0,0\n")), "Directed a-b=2 c-a");
    assert_eq!(
        shown(&read(",p,q,r,s,z\nann,1,0,0,0,0\nbob,0,0,0,0,3\n")),
        "Bipartite ann-p bob-z=3 q r s"
    );
    assert!(refusal(",a,b,c\na,0,1,0\nb,1,0,0,7\nc,0,0,0\n").contains("line 3: too many fields"));
    assert!(
        refusal(",a,b,c\na,1,-1,0\nb,-1,1,0\nc,0,0,1\n").contains("row a, column b: the weight -1")
    );
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::with_cases(300) })]

    #[test]
    fn only_a_matrix_that_is_symmetric_up_to_rounding_is_undirected(
        cells in prop::collection::vec(0u8..3, 25),
        changed in prop::option::of((0usize..5, 0usize..5)),
        order in Just(vec![0i64, 1, 2, 3, 4]).prop_shuffle(),
    ) {
        let value = |a: usize, b: usize| {
            let own = f64::from(cells[5 * a.min(b) + a.max(b)] + u8::from(a + b == 1));
            own * (1.0 + 1e-9 * a as f64) + if changed == Some((a, b)) { 1.0 } else { 0.0 }
        };
        let (mut offsets, mut columns, mut values) = (vec![0], Vec::new(), Vec::new());
        for row in 0..5 {
            for (column, &node) in order.iter().enumerate().filter(|(_, node)| value(row, **node as usize) > 0.0) {
                columns.push(column as i64);
                values.push(value(row, node as usize));
            }
            offsets.push(values.len() as i64);
        }
        let ids = [IdColumn::Numbers(&[0, 1, 2, 3, 4]), IdColumn::Numbers(&order)];
        let matrix = Matrix { ids, offsets: &offsets, columns: &columns, values: &values, is_triangle: false };
        let kind = matrix.read(&ReadOptions::default(), &()).unwrap().network.kind();
        prop_assert_eq!(kind == Kind::Directed, changed.is_some_and(|(a, b)| a != b));
    }
}
