//! The published pipeline on networks whose weights are their own expectations.

use threestar::{Kind, Method, Options, Shares, fit};

use crate::{SOLVERS, build, error};

type Node = [f64; 3];

/// Neither symmetric nor strongest on its diagonal, but of full rank.
const RATES: [Node; 3] = [[0.9, 0.2, 0.1], [0.3, 0.1, 0.8], [0.1, 0.7, 0.3]];

fn assert_exact(kind: Kind, rates: [Node; 3], nodes: &[Node], alpha0: f64, method: Method) {
    let weight = |u: &Node, v: &Node| {
        (0..9).map(|pair| u[pair / 3] * rates[pair / 3][pair % 3] * v[pair % 3]).sum::<f64>()
    };
    let pairs = (0..nodes.len()).flat_map(|u| (0..nodes.len()).map(move |v| (u, v)));
    let network = build(kind, pairs.map(|(u, v)| (u, v, weight(&nodes[u], &nodes[v]))));
    let entries = (0..network.node_count()).flat_map(|node| {
        (0..3).map(move |c| (node as u32, c as u32, nodes[node % nodes.len()][c] as f32))
    });
    let truth = Shares::new(network.node_count(), 3, entries.collect()).unwrap();
    for solver in SOLVERS {
        let options = Options {
            method,
            solver: Some(solver),
            alpha0: Some(alpha0),
            refine: Some(false),
            ..Options::new(3)
        };
        let misplaced = error(&fit(&network, &options, &()).unwrap().shares, &truth);
        assert!(misplaced < 1e-4, "{kind:?}, {method:?}, {solver:?}: error {misplaced}");
    }
}

/// Six pure nodes, in communities of 1, 2 and 3.
fn unequal() -> impl Iterator<Item = Node> + Clone {
    [0, 1, 1, 2, 2, 2].into_iter().map(|own| [0, 1, 2].map(|community| f64::from(community == own)))
}

#[test]
fn a_block_model_with_unequal_sizes_comes_back_exactly() {
    let nodes: Vec<Node> = unequal().cycle().take(240).collect();
    assert_exact(
        Kind::Graph,
        [[0.9, 0.2, 0.1], [0.2, 0.6, 0.3], [0.1, 0.3, 0.8]],
        &nodes,
        0.0,
        Method::Paper,
    );
    assert_exact(Kind::Directed, RATES, &nodes, 0.0, Method::Paper);
}

#[test]
fn dirichlet_shares_with_unequal_sizes_come_back_exactly() {
    // Two thirds of the nodes are the mean of two draws, and a third sit at the overall mean. That
    // has the first three moments of a Dirichlet distribution with alpha0 = 2.
    let halves =
        unequal().flat_map(|a| unequal().map(move |b| [0, 1, 2].map(|c| (a[c] + b[c]) / 2.0)));
    let nodes: Vec<Node> =
        halves.chain([[1.0 / 6.0, 2.0 / 6.0, 3.0 / 6.0]; 18]).cycle().take(108).collect();
    assert_exact(
        Kind::Bipartite,
        [[0.9, 0.2, 0.1], [0.1, 0.7, 0.3], [0.2, 0.1, 0.8]],
        &nodes,
        2.0,
        Method::Paper,
    );
}
