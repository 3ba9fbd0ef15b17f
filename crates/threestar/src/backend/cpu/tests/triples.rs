use faer::Mat;

use super::{assert_close, dense, load, network, random};
use crate::backend::cpu::Cpu;
use crate::backend::{Leaves, Triples};
use crate::data::Kind;

#[test]
fn stars_and_cores_equal_those_of_the_dense_tensor() {
    let (cpu, (side, k)) = (Cpu::new(&()), (3, 5));
    let source = network(Kind::Folksonomy, 700, 6);
    let network = load(&cpu, &source);
    let [users, tags, resources] = [0, 1, 2].map(|side| network.outline.types[side].clone());
    let mut triples = Vec::new();
    for user in users.clone() {
        let thirds =
            source.edges_from(user).map(|edge| edge.resource.unwrap() as usize - resources.start);
        triples.extend(network.adjacency.row(user).zip(thirds).map(|((tag, weight), resource)| {
            (user, tag - tags.start, resource, f64::from(weight))
        }));
    }

    let ((user_basis, plain_users), (tag_basis, plain_tags)) =
        (random(&cpu, users.len(), side, 1), random(&cpu, tags.len(), side, 2));
    let ((coefficients, plain), (weights, plain_weights)) =
        (random(&cpu, resources.len(), k, 3), random(&cpu, resources.len(), 1, 4));
    let (mut marginals, mut cores) =
        (Mat::zeros(resources.len(), tags.end), Mat::<f64>::zeros(side * side, k));
    let mut shared_pairs = Mat::<f64>::zeros(resources.len(), resources.len());
    for &(user, tag, resource, weight) in &triples {
        marginals[(resource, user)] += weight;
        marginals[(resource, tags.start + tag)] += weight;
        let core = |entry: usize| {
            weight * plain_users[(user, entry % side)] * plain_tags[(tag, entry / side)]
        };
        cores += Mat::from_fn(side * side, k, |entry, j| {
            core(entry) * plain_weights[(resource, 0)] * plain[(resource, j)]
        });
        let same = triples.iter().filter(|other| (other.0, other.1) == (user, tag));
        same.for_each(|other| shared_pairs[(resource, other.2)] += weight * other.3);
    }
    assert_close(
        &dense(&cpu.resource_stars(&network, Leaves::Marginals).unwrap()),
        &marginals,
        1e-5,
    );
    let stars = dense(&cpu.resource_stars(&network, Leaves::Pairs).unwrap());
    assert_close(&(&stars * stars.transpose()), &shared_pairs, 1e-5);
    assert_close(
        &cpu.cores(&network, [&user_basis, &tag_basis], &coefficients, &weights).unwrap(),
        &cores,
        1e-5,
    );
}

#[test]
fn singular_values_equal_an_svds() {
    let cpu = Cpu::new(&());
    for side in [2, 5, 17] {
        // Three rank-one cores of falling size, so that the singular values are apart.
        let (left, right) = (random(&cpu, side, 3, 1).1, random(&cpu, side, 3, 2).1);
        let cores = Mat::from_fn(side * side, 3, |entry, j| {
            left[(entry % side, j)] * right[(entry / side, j)] / 4f64.powi(j as i32)
        });
        let (coordinates, plain) = random(&cpu, 130, 3, 3);
        let (found, flat) = (
            cpu.singular_values(&coordinates, cores.as_ref()).unwrap(),
            &cores * plain.transpose(),
        );
        for (row, found) in found.into_iter().enumerate() {
            let expected = Mat::from_fn(side, side, |i, j| flat[(j * side + i, row)])
                .singular_values()
                .unwrap();
            let tolerance = if expected[1] < 0.3 * expected[0] { 0.01 } else { 0.1 } * expected[0];
            assert!(
                (0..2).all(|rank| (f64::from(found[rank]) - expected[rank]).abs() < tolerance),
                "{found:?} {expected:?}"
            );
        }
    }
}
