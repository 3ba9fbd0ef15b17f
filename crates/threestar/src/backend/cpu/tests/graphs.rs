use std::sync::atomic::AtomicBool;

use faer::Mat;

use super::{dense, load, network};
use crate::backend::cpu::{Cpu, CpuNetwork};
use crate::backend::{Graph, Networks, Round};
use crate::base::Key;
use crate::data::{Kind, Members};

const NODES: usize = 120;

/// The number of edges between each two nodes, whatever their direction.
fn pairs(network: &CpuNetwork) -> Mat<f64> {
    let (ends, nodes) = (dense(&network.adjacency), network.outline.nodes());
    let linked = |node: usize, other: usize| {
        (other..ends.ncols()).step_by(nodes).filter(|&leaf| ends[(node, leaf)] > 0.0).count()
    };
    Mat::from_fn(nodes, nodes, |node, other| linked(node, other) as f64)
}

fn labels(nodes: usize, k: usize) -> Vec<u32> {
    (0..nodes).map(|node| Key::new(1, "labels").below(node, k) as u32).collect()
}

fn modularity(pairs: &Mat<f64>, labels: &[u32], penalty: f64) -> f64 {
    let volumes = Vec::from_iter(pairs.row_iter().map(|row| row.sum()));
    let all = (0..labels.len()).flat_map(|a| (0..labels.len()).map(move |b| (a, b)));
    all.filter(|&(a, b)| labels[a] == labels[b])
        .map(|(a, b)| pairs[(a, b)] - penalty * volumes[a] * volumes[b])
        .sum()
}

#[test]
fn no_move_to_a_neighbour_raises_modularity_more_than_the_best() {
    let cpu = Cpu::new(&());
    for kind in [Kind::Graph, Kind::Directed, Kind::Bipartite] {
        let network = load(&cpu, &network(kind, NODES, 1));
        let (graph, pairs) = (cpu.graph(&network, None).unwrap(), pairs(&network));
        let labels = labels(pairs.nrows(), 7);
        let (contraction, penalty) = (graph.contract(&labels, 7).unwrap(), 1.5 / pairs.sum());
        let round = Round { labels: &labels, volumes: contraction.volumes(), penalty, key: Key(0) };
        let awake = Vec::from_iter(labels.iter().map(|_| AtomicBool::new(false)));
        let nodes = Vec::from_iter(0..labels.len() as u32);
        for (node, best) in
            graph.best_moves(&round, &nodes, &awake).unwrap().into_iter().enumerate()
        {
            let after = |to: u32| {
                modularity(&pairs, &[&labels[..node], &[to], &labels[node + 1..]].concat(), penalty)
            };
            let near =
                (0..labels.len()).filter(|&other| other == node || pairs[(node, other)] > 0.0);
            let most = near.map(|other| after(labels[other])).fold(f64::MIN, f64::max);
            assert!((after(best.to) - most).abs() < 1e-9, "{kind:?}, node {node}");
        }
    }
}

#[test]
fn a_contraction_has_each_communitys_volume_and_cut() {
    let cpu = Cpu::new(&());
    let network = load(&cpu, &network(Kind::Directed, NODES, 2));
    let (labels, pairs) = (labels(NODES, 9), pairs(&network));
    let contraction = cpu.graph(&network, None).unwrap().contract(&labels, 9).unwrap();
    let homes =
        Mat::from_fn(NODES, 9, |node, community| f64::from(labels[node] as usize == community));
    let expected = homes.transpose() * pairs * &homes;
    for (community, row) in expected.row_iter().enumerate() {
        assert_eq!(contraction.volumes()[community], row.sum());
        assert_eq!(contraction.cuts()[community], row.sum() - row[community]);
    }
}

#[test]
fn pieces_are_the_components_among_each_communitys_members() {
    let cpu = Cpu::new(&());
    let network = load(&cpu, &network(Kind::Directed, NODES, 3));
    // Each node is in one of the first four communities, and in one of the next three.
    let both = labels(NODES, 4).into_iter().zip(labels(NODES, 3));
    let communities = Vec::from_iter(both.flat_map(|(first, second)| [first, 4 + second]));
    let (pairs, mut expected) = (pairs(&network), Vec::from_iter(0..2 * NODES as u32));
    for _ in 0..NODES {
        for (a, b) in (0..2 * NODES).flat_map(|a| (0..2 * NODES).map(move |b| (a, b))) {
            if communities[a] == communities[b] && pairs[(a / 2, b / 2)] > 0.0 {
                expected[a] = expected[a].min(expected[b]);
            }
        }
    }
    let members = Members { offsets: (0..=NODES).map(|node| 2 * node).collect(), communities };
    assert_eq!(cpu.pieces(&network, Some(&members)).unwrap(), expected);
}
