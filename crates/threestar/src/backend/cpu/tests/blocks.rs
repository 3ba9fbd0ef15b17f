use faer::Mat;

use super::{assert_close, backends, dense, load, network, plain, random};
use crate::backend::cpu::Cpu;
use crate::backend::{Algebra, Blocks, Factors, Products, Sampling};
use crate::base::Key;
use crate::data::Kind;

const SHAPES: [(usize, usize); 7] =
    [(2, 1), (3, 15), (17, 16), (65, 17), (511, 37), (513, 129), (1100, 7)];

#[test]
fn the_sparse_product_equals_a_dense_one() {
    for (cpu, (rows, columns)) in
        backends().into_iter().flat_map(|cpu| SHAPES.map(|shape| (cpu, shape)))
    {
        let loaded = load(&cpu, &network(Kind::Directed, rows, 1));
        let matrix = &loaded.adjacency;
        let (x, plain_x) = random(&cpu, 2 * rows, columns, 1);
        let product = dense(matrix) * plain_x;
        assert_close(&plain(&cpu, &cpu.times(matrix, &x).unwrap()), &product, 1e-5);

        let (mut out, before) = random(&cpu, rows, columns, 3);
        let (diagonal, plain_diagonal) = random(&cpu, rows, 1, 4);
        cpu.product(
            matrix,
            &x,
            &mut out,
            Factors { alpha: 2.0, beta: -1.0, diagonal: Some(&diagonal), rough: false },
        )
        .unwrap();
        let expected = Mat::from_fn(rows, columns, |i, j| {
            2.0 * (product[(i, j)] - plain_diagonal[(i, 0)] * before[(i, j)]) - before[(i, j)]
        });
        assert_close(&plain(&cpu, &out), &expected, 1e-5);
    }
}

#[test]
fn sparse_rearrangements_equal_dense_ones() {
    let cpu = Cpu::new(&());
    for kind in [Kind::Graph, Kind::Directed] {
        let loaded = load(&cpu, &network(kind, 600, 2));
        let (matrix, whole) = (&loaded.adjacency, dense(&loaded.adjacency));
        let ramp = |count: usize, step: f32| {
            (0..count).map(|index| 1.0 + step * index as f32).collect::<Vec<_>>()
        };
        let (rows, columns) = (ramp(whole.nrows(), 0.01), ramp(whole.ncols(), 0.02));
        let scaled = cpu.scale(matrix, &rows, &columns).unwrap();
        let expected = Mat::from_fn(whole.ncols(), 600, |j, i| {
            whole[(i, j)] * f64::from(rows[i] * columns[j])
        });
        assert_close(&dense(&cpu.transpose(&scaled).unwrap()), &expected, 1e-6);

        let (rows, columns) = ([599, 0, 7, 3], [5, 0, 1, 598, 2]);
        let expected = Mat::from_fn(4, 5, |i, j| whole[(rows[i] as usize, columns[j] as usize)]);
        assert_close(&dense(&cpu.select(matrix, &rows, &columns).unwrap()), &expected, 1e-9);
        let squares = cpu.row_sums(matrix, 2).unwrap();
        let column = |value: &dyn Fn(usize) -> f64| Mat::from_fn(600, 1, |i, _| value(i));
        assert_close(
            &column(&|i| squares[i].into()),
            &column(&|i| whole.row(i).squared_norm_l2()),
            1e-6,
        );
    }
}

#[test]
fn block_operations_equal_plain_ones() {
    for (cpu, (rows, columns)) in
        backends().into_iter().flat_map(|cpu| SHAPES.map(|shape| (cpu, shape)))
    {
        let ((mut a, plain_a), (b, plain_b)) =
            (random(&cpu, rows, columns, 1), random(&cpu, rows, 3, 2));
        let (weights, plain_weights) = random(&cpu, rows, 1, 3);
        assert_close(&cpu.cross(&a, &b).unwrap(), &(plain_a.transpose() * &plain_b), 1e-5);
        assert_close(&cpu.gram(&a, None).unwrap(), &(plain_a.transpose() * &plain_a), 1e-5);
        let weighted = plain_a.transpose() * plain_weights.col(0).as_diagonal() * &plain_a;
        assert_close(&cpu.gram(&a, Some(&weights)).unwrap(), &weighted, 1e-5);
        assert_close(
            &plain(&cpu, &cpu.join(&[&a, &b]).unwrap()),
            &faer::concat![[plain_a, plain_b]],
            1e-9,
        );

        let small = random(&cpu, columns, columns.div_ceil(2), 4).1;
        cpu.transform(&mut a, small.as_ref()).unwrap();
        assert_close(&plain(&cpu, &a), &(&plain_a * &small), 1e-5);
    }
}

#[test]
fn a_sample_estimates_the_weighted_third_moment() {
    let cpu = Cpu::new(&());
    let key = Key::new(0, "rows");
    let stars = Mat::from_fn(40_000, 3, |i, j| key.child(i).uniform(j).powi(4) as f32);
    let block = cpu.upload(stars.as_ref()).unwrap();
    let cubes = |rows: &Mat<f64>, weight: &dyn Fn(usize) -> f64| {
        Mat::from_fn(3, 9, |a, bc| {
            (0..rows.nrows())
                .map(|i| weight(i) * rows[(i, a)] * rows[(i, bc / 3)] * rows[(i, bc % 3)])
                .sum()
        })
    };
    let all = plain(&cpu, &block);
    let weights = cpu.upload(Mat::from_fn(40_000, 1, |i, _| (i % 3) as f32).as_ref()).unwrap();
    let damped = cubes(&all, &|i| (i % 3) as f64 / all.row(i).norm_l2());
    for (damp, expected) in [(true, damped), (false, cubes(&all, &|i| (i % 3) as f64))] {
        for (count, tolerance) in [(26_666, 1e-5), (5000, 0.05)] {
            let sample = plain(
                &cpu,
                &cpu.sample(
                    &block,
                    &weights,
                    Sampling { count, damp, key: key.child(count + 100_000) },
                )
                .unwrap(),
            );
            assert!(sample.nrows().abs_diff(count) <= count / 20);
            assert_close(&cubes(&sample, &|_| 1.0), &expected, tolerance);
        }
    }
}

#[test]
fn a_rough_product_is_the_exact_one_to_eight_bits() {
    for (cpu, columns) in backends().into_iter().flat_map(|cpu| [(cpu, 37), (cpu, 60), (cpu, 150)])
    {
        let loaded = load(&cpu, &network(Kind::Graph, 45_000, 1));
        let (matrix, x) = (&loaded.adjacency, random(&cpu, 45_000, columns, 1).0);
        let mut rough = cpu.zeros(45_000, columns).unwrap();
        cpu.product(matrix, &x, &mut rough, Factors::ROUGH).unwrap();
        let exact = plain(&cpu, &cpu.times(matrix, &x).unwrap());
        assert!(
            (1e-4..3e-3).contains(&((plain(&cpu, &rough) - &exact).norm_l2() / exact.norm_l2()))
        );
    }
}
