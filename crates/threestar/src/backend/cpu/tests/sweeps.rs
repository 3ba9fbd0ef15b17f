use std::sync::Arc;

use faer::Mat;

use super::{assert_close, backends, dense, load, network, random};
use crate::backend::conformance::rules;
use crate::backend::cpu::{Cpu, CpuNetwork, PackedCounts};
use crate::backend::{MOST_COUNTS, ReadOff, SweepRules, SweepTally, Sweeps};
use crate::data::Kind;

pub(super) fn plain_counts(cpu: &Cpu, counts: &Arc<PackedCounts>) -> Mat<f64> {
    let counts = cpu.download(counts).unwrap().0;
    let mut plain = Mat::zeros(counts.node_count(), counts.k());
    for (node, row) in counts.rows().enumerate() {
        row.iter()
            .for_each(|&(community, count)| plain[(node, community as usize)] = f64::from(count));
    }
    plain
}

pub(super) fn start(cpu: &Cpu, network: &CpuNetwork, k: usize, floor: f32) -> Arc<PackedCounts> {
    let scores: Vec<_> =
        network.outline.types.iter().map(|nodes| Some(random(cpu, nodes.len(), k, 7).0)).collect();
    cpu.read_off(network, &scores, ReadOff { floor, least_count: 0.0 }).unwrap()
}

/// The sweep as [`SweepRules`] defines it, on dense matrices. `memory` has a row for each end of an edge.
fn plain_sweep(
    network: &CpuNetwork,
    counts: &Mat<f64>,
    memory: &mut Mat<f64>,
    rules: &SweepRules,
) -> (Mat<f64>, [f64; 4]) {
    let ((nodes, k), rate) = (counts.shape(), f64::from(rules.background));
    let is_long =
        |node: usize| counts.row(node).iter().filter(|&&count| count > 0.0).count() > MOST_COUNTS;
    let is_long = Vec::from_iter((0..nodes).map(is_long));
    let counts =
        Mat::from_fn(nodes, k, |node, c| if is_long[node] { 0.0 } else { counts[(node, c)] });
    let (mut next, mut tally, mut end) = (Mat::<f64>::zeros(nodes, k), [0.0; 4], 0);
    for node in 0..nodes {
        let side = network.outline.types.partition_point(|nodes| nodes.end <= node);
        let [other_side, third_side] = network.outline.schema().partners[side];
        let [p, first_prior, third_prior] =
            [side, other_side, third_side].map(|side| f64::from(rules.priors[side]));
        let message_of = |node: usize, c: usize| {
            if network.outline.cap.capped.contains(&(node as u32)) {
                0.0
            } else {
                counts[(node, c)]
            }
        };
        for (leaf, weight) in
            network.adjacency.row(node).map(|(leaf, weight)| (leaf, f64::from(weight)))
        {
            let mut message: Vec<f64> = (0..k).map(|c| message_of(leaf % nodes, c)).collect();
            if let Some(links) = &rules.links {
                message.fill(0.0);
                for (community, partners) in links.partners[leaf / nodes].iter().enumerate() {
                    partners.iter().for_each(|&(to, part)| {
                        message[to as usize] += f64::from(part) * counts[(leaf % nodes, community)]
                    });
                }
            }
            if message.iter().filter(|&&count| count > 0.0).count() > MOST_COUNTS {
                message.fill(0.0);
            }
            let own_contribution = |c: usize| {
                rules.links.as_ref().map_or(1.0, |links| f64::from(links.own_contribution[c]))
            };
            let a: Vec<f64> =
                (0..k).map(|c| (counts[(node, c)] - memory[(end, c)]).max(0.0)).collect();
            let mut b: Vec<f64> = (0..k)
                .map(|c| (message[c] - own_contribution(c) * memory[(end, c)]).max(0.0))
                .collect();
            let (mut q, mut other) = (first_prior, b.iter().sum::<f64>() + first_prior);
            if let Some(&third) = network.thirds.get(end) {
                let g: Vec<f64> = (0..k)
                    .map(|c| (message_of(third as usize, c) - memory[(end, c)]).max(0.0))
                    .collect();
                (0..k).for_each(|c| {
                    b[c] = b[c] * g[c] / f64::from(rules.sizes[c])
                        + third_prior * b[c]
                        + first_prior * g[c]
                });
                (q, other) = (q * third_prior, other * (g.iter().sum::<f64>() + third_prior));
            }
            let parts: Vec<f64> = (0..k)
                .map(|c| a[c] * b[c] / f64::from(rules.sizes[c]) + q * a[c] + p * b[c])
                .collect();
            let own = a.iter().sum::<f64>() + p;
            let background = own * other * rate / (1.0 - rate);
            let total = parts.iter().sum::<f64>() + p * q + background;

            // Shares are ranked, and then stored, by their upper 16 bits.
            let short =
                |value: f64| f64::from(f32::from_bits((value as f32).to_bits() & 0xFFFF_0000));
            let mut ranked: Vec<usize> = (0..k).collect();
            ranked.sort_by(|&c, &d| short(parts[d]).total_cmp(&short(parts[c])).then(d.cmp(&c)));
            for (rank, c) in ranked.into_iter().enumerate() {
                next[(node, c)] += weight * parts[c] / total;
                memory[(end, c)] =
                    if rank < 2 { short(short(parts[c]) * 1.006 * weight / total) } else { 0.0 };
            }
            let terms = [
                background / total,
                (total * (1.0 - rate) / (own * other)).ln(),
                p * other / total,
                p / own * (1.0 - background / total),
            ];
            tally.iter_mut().zip(terms).for_each(|(sum, term)| *sum += weight * term);
            end += 1;
        }
        let discount = f64::from(rules.discount) * next.row(node).norm_max().min(1.0);
        next.row_mut(node).iter_mut().for_each(|count| {
            *count = if *count > 1.5 * discount { *count - discount } else { 0.0 }
        });
    }
    (next, tally)
}

#[test]
fn the_sweep_equals_a_plain_one() {
    let kinds = [
        (Kind::Graph, false),
        (Kind::Graph, true),
        (Kind::Directed, false),
        (Kind::Directed, true),
        (Kind::Bipartite, false),
        (Kind::Folksonomy, false),
    ];
    // Small k makes every community a candidate, large k lists them, and a low floor makes long rows.
    let sizes = [
        (2, 1, 0.5),
        (40, 3, 0.1),
        (530, 17, 0.01),
        (130, 150, 0.7),
        (70, 301, 0.99),
        (60, 301, 0.15),
    ];
    for cpu in backends() {
        for ((kind, across), (nodes, k, floor)) in
            kinds.into_iter().flat_map(|kind| sizes.map(|size| (kind, size)))
        {
            let (network, rules) = (load(&cpu, &network(kind, nodes, 3)), rules(kind, k, across));
            let (mut counts, mut memory) = (start(&cpu, &network, k, floor), None);
            let mut plain_memory = Mat::zeros(kind.ends() * network.outline.edges, k);
            for sweep in 0..3 {
                let (expected, sums) =
                    plain_sweep(&network, &plain_counts(&cpu, &counts), &mut plain_memory, &rules);
                let SweepTally { weight, background, log_lift, prior_used, prior_expected } =
                    cpu.sweep(&network, &mut counts, &mut memory, &rules).unwrap();
                // Rounding may tip a remembered share into the next 16-bit value, or a count over the cut.
                let gap = (plain_counts(&cpu, &counts) - &expected).norm_l1() / weight;
                assert!(
                    gap < if sweep == 0 { 1e-5 } else { 3e-4 },
                    "{kind:?}, k = {k}, sweep {sweep}: {gap}"
                );
                let found =
                    [background, log_lift, prior_used.iter().sum(), prior_expected.iter().sum()];
                assert!(
                    found.iter().zip(sums).all(|(found, sum)| (found - sum).abs() < 3e-4 * weight),
                    "{found:?} {sums:?}"
                );
            }
        }
    }
}

#[test]
fn reading_off_keeps_the_larger_scores_in_proportion() {
    let cpu = Cpu::new(&());
    let network = load(&cpu, &network(Kind::Graph, 700, 4));
    let (scores, adjacency) = (random(&cpu, 700, 21, 7).1, dense(&network.adjacency));
    let kept = Mat::from_fn(700, 21, |i, j| {
        let largest = scores.row(i).iter().copied().fold(0.0, f64::max);
        if scores[(i, j)] >= 0.25 * largest { scores[(i, j)] } else { 0.0 }
    });
    let expected =
        Mat::from_fn(700, 21, |i, j| kept[(i, j)] / kept.row(i).sum() * adjacency.row(i).sum());
    let counts = start(&cpu, &network, 21, 0.25);
    assert_close(&plain_counts(&cpu, &counts), &expected, 1e-5);
    let totals = cpu.totals(&counts).unwrap();
    assert_close(
        &Mat::from_fn(1, 21, |_, j| totals[j]),
        &(Mat::<f64>::ones(1, 700) * &expected),
        1e-5,
    );
}

#[test]
fn pair_weights_equal_a_sum_over_the_edges() {
    let (cpu, k) = (Cpu::new(&()), 5);
    for kind in [Kind::Graph, Kind::Directed, Kind::Bipartite] {
        let network = load(&cpu, &network(kind, 300, 5));
        let (counts, adjacency) = (start(&cpu, &network, k, 0.2), dense(&network.adjacency));
        let plain = plain_counts(&cpu, &counts);
        let (nodes, sources) = (plain.nrows(), network.outline.types[0].clone());
        let mut expected = Mat::<f64>::zeros(k, k);
        for (i, j) in sources
            .flat_map(|i| (0..nodes).map(move |j| (i, j)))
            .filter(|&edge| adjacency[edge] > 0.0)
        {
            let rest = |count: f64| (count - adjacency[(i, j)]).max(1e-3 * count);
            let parts = Mat::from_fn(k, k, |c, d| {
                rest(plain[(i, c)]) * rest(plain[(j, d)]) * if (c, d) == (2, 2) { 4.5 } else { 0.5 }
            });
            if parts.sum() > 0.0 {
                expected += adjacency[(i, j)] / parts.sum()
                    * if kind == Kind::Graph { 0.5 } else { 1.0 }
                    * &parts;
            }
        }
        let mut found = Mat::zeros(k, k);
        for (c, d, weight) in cpu.pair_weights(&network, &counts, &[(2, 2, 4.0)], 0.5, 1).unwrap() {
            found[(c as usize, d as usize)] = weight;
        }
        assert_close(&found, &expected, 1e-5);
    }
}
