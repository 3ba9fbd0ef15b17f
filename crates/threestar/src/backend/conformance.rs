//! One suite for every back end: each operation against the CPU's at awkward sizes.
//!
//! The CPU's own kernels are tested against plain dense versions.

use std::sync::atomic::AtomicBool;

use faer::Mat;

use super::cpu::Cpu;
use crate::backend::{
    Algebra, Backend, Factors, Graph, Leaves, Links, Outline, ReadOff, Round, Sampling, Shape,
    SweepRules,
};
use crate::base::{Error, Key, Result};
use crate::data::{
    DegreeCap, Kind, Members, Network, NetworkBuilder, Partition, SparseRows, WeightScale,
};

const KINDS: [Kind; 4] = [Kind::Graph, Kind::Directed, Kind::Bipartite, Kind::Folksonomy];

/// What a back end gave, by name, and the fraction of its sum by which that may differ.
pub(crate) type Observed = Vec<(String, Mat<f64>, f64)>;

const ROUNDING: f64 = 2e-5;

/// Holds each group of operations against the CPU's, and gives each group's name and outcome.
/// [`selftest`](crate::selftest) adds whole fits.
pub fn check<B: Backend>(backend: &B) -> impl Iterator<Item = (&'static str, Result<()>)> {
    let cpu = Cpu::new(&());
    let checks = checks::<B>().into_iter().zip(checks::<Cpu>());
    checks.map(move |((name, tested), (_, reference))| {
        (name, tested(backend).and_then(|found| compare(found, reference(&cpu)?)))
    })
}

type Check<B> = fn(&B) -> Result<Observed>;

fn checks<B: Backend>() -> [(&'static str, Check<B>); 5] {
    [
        ("blocks", blocks),
        ("products", products),
        ("sweeps", sweeps),
        ("triples", triples),
        ("moves", moves),
    ]
}

pub(crate) fn compare(found: Observed, expected: Observed) -> Result<()> {
    for ((name, found, tolerance), (_, expected, _)) in found.into_iter().zip(expected) {
        let cause = if found.shape() == expected.shape() {
            let gap = (&found - &expected).norm_l1() / expected.norm_l1().max(1e-9);
            if gap <= tolerance {
                continue;
            }
            format!("differs from the CPU's by {gap:.2e}")
        } else {
            format!("is {:?}, and the CPU's is {:?}", found.shape(), expected.shape())
        };
        return Err(Error::Backend(format!("{name} {cause}").into()));
    }
    Ok(())
}

/// Weighted, with a hub, and with degrees from 0 to well over a vector.
pub(super) fn network(kind: Kind, nodes: usize, seed: u64) -> Network {
    let key = Key::new(seed, "network");
    let mut builder = NetworkBuilder::new(kind);
    for node in 0..nodes {
        _ = builder.add_node(0, &node.to_string());
    }
    for edge in 0..4 * nodes {
        let draw = key.child(edge);
        let id = |end: usize| {
            if edge == 0 { end } else { (draw.uniform(end).powi(3) * nodes as f64) as usize }
        };
        let [first, second, third] = [0, 1, 2].map(|end| id(end).to_string());
        let weight = 0.5 + draw.uniform(3);
        let added = match kind.schema().has_triples() {
            true => builder.add_triple(&first, &second, &third, weight),
            false => builder.add_edge(&first, &second, weight),
        };
        added.expect("the weight is in range");
    }
    builder.build().expect("the first edge is no self-loop")
}

/// That of `network`, with its heavier weights damped, and in a folksonomy with its first user capped.
pub(super) fn outline(network: &Network) -> Outline {
    let users = network.schema().users.map_or(0, |side| network.ids()[side].len());
    let cap = DegreeCap {
        capped: (0..users.min(1) as u32).collect(),
        factors: (0..users).map(|user| if user == 0 { 0.5 } else { 1.0 }).collect(),
    };
    let scale = Some(WeightScale { knee: 2.0, typical: 0.5 });
    Outline {
        kind: network.kind(),
        types: network.types(),
        edges: network.edge_count(),
        scale,
        cap,
    }
}

fn load<B: Backend>(backend: &B, network: &Network) -> Result<(B::Network, B::Sparse, Outline)> {
    let outline = outline(network);
    backend.load(network, &outline).map(|(loaded, adjacency)| (loaded, adjacency, outline))
}

/// Rules with unequal sizes and priors, and with links `across` if asked.
pub(super) fn rules(kind: Kind, k: usize, across: bool) -> SweepRules {
    let partners = |step: usize| {
        (0..k).map(|c| vec![(((c + step) % k) as u32, 0.75), (c as u32, 0.25)]).collect()
    };
    let directions = if kind.schema().is_directed {
        vec![partners(1), partners(k - 1)]
    } else {
        vec![partners(1)]
    };
    SweepRules {
        priors: [0.4, 1.3, 0.8][..kind.types().len()].to_vec(),
        background: 0.15,
        sizes: (1..=k).map(|c| 2.0 * c as f32 / (k * (k + 1)) as f32).collect(),
        discount: 0.1,
        least_discounts: 1.5,
        resting: Vec::new(),
        links: across.then(|| Links { partners: directions, own_contribution: vec![0.6; k] }),
    }
}

fn key(seed: u64) -> Key {
    Key::new(seed, "conformance")
}

fn small(rows: usize, columns: usize) -> Mat<f64> {
    Mat::from_fn(rows, columns, |i, j| key(9).child(i).uniform(j) - 0.5)
}

fn ramp(count: usize) -> Vec<f32> {
    (0..count).map(|index| (index % 7) as f32 / 3.0).collect()
}

fn column<T: Copy + Into<f64>>(values: &[T]) -> Mat<f64> {
    Mat::from_fn(values.len(), 1, |i, _| values[i].into())
}

pub(crate) fn dense<Unit>(shares: &SparseRows<Unit>) -> Mat<f64> {
    let mut dense = Mat::zeros(shares.node_count(), shares.k());
    for (node, row) in shares.rows().enumerate() {
        for &(community, share) in row.iter() {
            dense[(node, community as usize)] = share.into();
        }
    }
    dense
}

fn whole<B: Backend>(backend: &B, block: &B::Block) -> Result<Mat<f64>> {
    backend.gather(block, &Vec::from_iter(0..block.shape().0))
}

/// A sparse matrix shows in its product with a random block.
fn probed<B: Backend>(backend: &B, matrix: &B::Sparse) -> Result<Mat<f64>> {
    let probe = backend.random(matrix.shape().1, 3, key(8))?;
    whole(backend, &backend.times(matrix, &probe)?)
}

fn start<B: Backend>(
    backend: &B,
    network: &B::Network,
    outline: &Outline,
    k: usize,
    floor: f32,
) -> Result<B::Counts> {
    let types = &outline.types;
    let scores = types.iter().zip(0..).map(|(nodes, side)| {
        // A bipartite graph's right side starts with none.
        (types.len() != 2 || side == 0)
            .then(|| backend.random(nodes.len(), k, key(side)))
            .transpose()
    });
    backend.read_off(
        network,
        &scores.collect::<Result<Vec<_>>>()?,
        ReadOff { floor, least_count: 0.02 },
    )
}

fn blocks<B: Backend>(backend: &B) -> Result<Observed> {
    let mut observed = Observed::new();
    for (rows, columns) in [(1, 1), (3, 15), (65, 17), (513, 129), (2301, 37)] {
        let mut see = |name: &str, found| {
            observed.push((format!("{name} of {rows} x {columns}"), found, ROUNDING))
        };
        let views = (0..3)
            .map(|seed| backend.random(rows, columns, key(seed)))
            .collect::<Result<Vec<_>>>()?;
        let weights = backend.column(&ramp(rows))?;
        see("gather", backend.gather(&views[0], &[rows - 1, 0, rows / 2, 0])?);
        see("cross", backend.cross(&views[0], &weights)?);
        see("gram", backend.gram(&views[0], None)?);
        see("weighted gram", backend.gram(&views[1], Some(&weights))?);
        let mut joined =
            backend.join(&[&views[0], &weights, &backend.zeros(rows, 2)?, &views[1]])?;
        see("join", whole(backend, &joined)?);
        backend.transform(&mut joined, small(2 * columns + 3, columns).as_ref())?;
        see("transform", whole(backend, &joined)?);
        see("three views", backend.contract(&views, rows / 3..rows, small(columns, 5).as_ref())?);
        let sample = backend.sample(
            &joined,
            &weights,
            Sampling { count: rows / 4 + 1, damp: true, key: key(4) },
        )?;
        see("sample", whole(backend, &sample)?);
        let drawn = 0..sample.shape().0;
        see("one view", backend.contract(&[sample], drawn, small(columns, columns).as_ref())?);
    }
    Ok(observed)
}

fn products<B: Backend>(backend: &B) -> Result<Observed> {
    let mut observed = Observed::new();
    for (kind, (nodes, columns)) in
        KINDS.into_iter().zip([(2301, 70), (513, 17), (2, 1), (67, 130)])
    {
        let mut see =
            |name: &str, found| observed.push((format!("{name} of a {kind:?}"), found, ROUNDING));
        let (network, ref adjacency, _) = load(backend, &network(kind, nodes, 1))?;
        let (height, width) = adjacency.shape();
        see("components", column(&backend.pieces(&network, None)?));
        let scaled = backend.scale(adjacency, &ramp(height), &ramp(width + 1)[1..])?;
        for power in [1, 2, 4] {
            see("row sums", column(&backend.row_sums(&scaled, power)?));
        }
        see("transpose", probed(backend, &backend.transpose(&scaled)?)?);
        see("shuffle", probed(backend, &backend.shuffle(&scaled, key(1))?)?);
        let rows = Vec::from_iter((0..height as u32).rev().step_by(2));
        let leaves = Vec::from_iter((0..width as u32).rev().step_by(3));
        see("select", probed(backend, &backend.select(adjacency, &rows, &leaves)?)?);

        let x = backend.random(width, columns, key(1))?;
        let mut out = backend.times(adjacency, &x)?;
        let diagonal = backend.random(height, 1, key(3))?;
        see("product", whole(backend, &out)?);
        backend.product(
            &scaled,
            &x,
            &mut out,
            Factors { alpha: 2.0, beta: -1.0, diagonal: Some(&diagonal), rough: false },
        )?;
        see("blended product", whole(backend, &out)?);
        backend.product(adjacency, &x, &mut out, Factors::ROUGH)?;
        observed.push((format!("rough product of a {kind:?}"), whole(backend, &out)?, 1.0 / 256.0));
    }
    Ok(observed)
}

fn sweeps<B: Backend>(backend: &B) -> Result<Observed> {
    let mut observed = Observed::new();
    let sizes = [(2, 1, 0.5), (1030, 17, 0.01), (330, 601, 0.985), (60, 301, 0.15)];
    for (kind, (nodes, k, floor)) in
        KINDS.into_iter().flat_map(|kind| sizes.map(|size| (kind, size)))
    {
        // Rounding may tip a remembered share into the next 16-bit value, or a count over the cut.
        let mut see = |name: &str, found| {
            observed.push((format!("{name} of a {kind:?} with k = {k}"), found, 1e-3))
        };
        let (network, _, outline) = load(backend, &network(kind, nodes, 3))?;
        let first = start(backend, &network, &outline, k, floor)?;
        let mut counts = first.clone();
        let mut memory = None;
        let resting = (0..outline.nodes()).map(|node| node % 3 == 1).collect();
        for rules in [
            rules(kind, k, false),
            rules(kind, k, kind.schema().has_one_type()),
            SweepRules { resting, ..rules(kind, k, false) },
        ] {
            let tally = backend.sweep(&network, &mut counts, &mut memory, &rules)?;
            see(
                "tally",
                column(
                    &[
                        vec![tally.weight, tally.background, tally.log_lift],
                        tally.prior_used,
                        tally.prior_expected,
                    ]
                    .concat(),
                ),
            );
            let (swept, explained) = backend.download(&counts)?;
            see("sweep", dense(&swept));
            see("explained weight", column(&explained));
        }
        see("totals", column(&backend.totals(&counts)?));
        let first = backend.download(&first)?.0;
        see("read-off", dense(&first));
        let members = backend.upload_counts(outline.nodes(), k, &|node, row| {
            row.extend(first.row(node).iter().take(3))
        })?;
        for stride in [1, 3] {
            let mut table = Mat::zeros(k, k);
            for (c, d, weight) in backend.pair_weights(
                &network,
                &members,
                &[(0, 0, 4.0), (k as u32 - 1, 0, 2.0)],
                0.5,
                stride,
            )? {
                table[(c as usize, d as usize)] = weight;
            }
            see("pair weights", table);
        }
        let cohesion = backend.cohesion(&network, &members)?.into_iter();
        see(
            "cohesion",
            column(&Vec::from_iter(
                cohesion.flat_map(|one| [one.volume, one.inside, one.links, one.within]),
            )),
        );
    }
    Ok(observed)
}

fn triples<B: Backend>(backend: &B) -> Result<Observed> {
    let mut observed = Observed::new();
    for (nodes, side, k) in [(3, 2, 2), (1701, 5, 7), (130, 32, 35)] {
        let mut see = |name: &str, found| {
            observed.push((format!("{name} with k = {k}"), found, 10.0 * ROUNDING))
        };
        let (network, _, Outline { types, .. }) =
            load(backend, &network(Kind::Folksonomy, nodes, 6))?;
        see("marginals", probed(backend, &backend.resource_stars(&network, Leaves::Marginals)?)?);
        see("pair stars", probed(backend, &backend.resource_stars(&network, Leaves::Pairs)?)?);
        let [users, tags] =
            [0, 1].map(|end| backend.random(types[end].len(), side, key(end as u64)));
        let coefficients = backend.random(types[2].len(), k, key(3))?;
        let weights = backend.column(&ramp(types[2].len()))?;
        see("cores", backend.cores(&network, [&users?, &tags?], &coefficients, &weights)?);
        see(
            "singular values",
            column(
                backend
                    .singular_values(&coefficients, small(side * side, k).as_ref())?
                    .as_flattened(),
            ),
        );
    }
    Ok(observed)
}

fn moves<B: Backend>(backend: &B) -> Result<Observed> {
    let mut observed = Observed::new();
    for kind in KINDS {
        // Whole numbers leave no room for rounding.
        let mut see =
            |name: &str, found| observed.push((format!("{name} of a {kind:?}"), found, 0.0));
        let (network, _, outline) = load(backend, &network(kind, 700, 2))?;
        let mut graph = backend.graph(&network, (kind != Kind::Bipartite).then_some(1e4))?;
        for k in [90, 11, 1] {
            let nodes = graph.volumes().len();
            let labels = Vec::from_iter((0..nodes).map(|node| key(5).below(node, k) as u32));
            let mut partition = Partition { labels, k };
            if nodes == outline.nodes() {
                let communities =
                    partition.labels.iter().flat_map(|label| [label % 3, 3 + label]).collect();
                let members =
                    Members { offsets: (0..=nodes).map(|node| 2 * node).collect(), communities };
                see("pieces", column(&backend.pieces(&network, Some(&members))?));
            }
            for first in 0..2 {
                let volumes = partition.totals(|node| graph.volumes()[node]);
                let penalty = 1.0 / volumes.iter().sum::<f64>();
                let round =
                    Round { labels: &partition.labels, volumes: &volumes, penalty, key: key(6) };
                let movers = Vec::from_iter((first..nodes as u32).step_by(5));
                let awake = Vec::from_iter((0..nodes).map(|_| AtomicBool::new(false)));
                let moves = graph.best_moves(&round, &movers, &awake)?;
                see(
                    "moves",
                    column(&Vec::from_iter(
                        moves.iter().flat_map(|own| [own.to, own.gained, own.lost]),
                    )),
                );
                see(
                    "woken nodes",
                    column(&Vec::from_iter(awake.into_iter().map(AtomicBool::into_inner))),
                );
                for (&node, own) in movers.iter().zip(moves) {
                    partition.labels[node as usize] = own.to;
                }
            }
            graph = graph.contract(&partition.labels, k)?;
            see("a contraction", column(&[graph.volumes(), graph.cuts()].concat()));
        }
    }
    Ok(observed)
}
