use faer::Mat;

use super::{StarTensor, Tensor, solve};
use crate::backend::Blocks;
use crate::backend::cpu::Cpu;
use crate::base::Key;
use crate::base::dense::random_orthogonal;
use crate::data::Kind;
use crate::method::{Options, Plan, Solver};

fn upload(cpu: &Cpu, values: &Mat<f64>) -> <Cpu<'static> as Blocks>::Block {
    cpu.upload(Mat::from_fn(values.nrows(), values.ncols(), |i, j| values[(i, j)] as f32).as_ref())
        .unwrap()
}

#[test]
fn the_implicit_tensor_equals_an_explicit_one() {
    let (cpu, stars, k) = (Cpu::new(&()), 700, 4);
    let draw =
        |view: u64| Mat::from_fn(stars, k, |i, j| Key::new(view, "view").child(i).uniform(j) - 0.3);
    for (alpha0, distinct) in [(0.0, 3), (1.5, 3), (0.7, 1)] {
        let [a, b, c] = [0, 1, 2].map(|view| draw(view % distinct));
        let mean = |term: &dyn Fn(usize) -> f64| (0..stars).map(term).sum::<f64>() / stars as f64;
        let explicit = |i: usize, j: usize, l: usize| {
            let (ma, mb, mc) = (mean(&|x| a[(x, i)]), mean(&|x| b[(x, j)]), mean(&|x| c[(x, l)]));
            let one_mean = mean(&|x| {
                a[(x, i)] * b[(x, j)] * mc + a[(x, i)] * mb * c[(x, l)] + ma * b[(x, j)] * c[(x, l)]
            });
            (alpha0 + 1.0) * (alpha0 + 2.0) / 2.0 * mean(&|x| a[(x, i)] * b[(x, j)] * c[(x, l)])
                - alpha0 * (alpha0 + 1.0) / 2.0 * one_mean
                + alpha0 * alpha0 * ma * mb * mc
        };
        let vectors = Mat::from_fn(k, 3, |i, j| Key::new(9, "v").child(i).uniform(j) - 0.5);
        let expected = Mat::from_fn(k, 3, |i, column| {
            let term = |j, l| {
                (explicit(i, j, l) + explicit(l, i, j) + explicit(j, l, i)) / 3.0
                    * vectors[(j, column)]
                    * vectors[(l, column)]
            };
            (0..k * k).map(|pair| term(pair / k, pair % k)).sum::<f64>()
        });

        let moment = |own: &Mat<f64>, x: &Mat<f64>, y: &Mat<f64>| {
            (
                faer::Col::from_fn(k, |j| own.col(j).sum() / stars as f64),
                x.transpose() * y / stars as f64,
            )
        };
        let views =
            [&a, &b, &c][..distinct as usize].iter().map(|view| upload(&cpu, view)).collect();
        let moments = vec![moment(&a, &b, &c), moment(&b, &c, &a), moment(&c, &a, &b)];
        let tensor = StarTensor::new(&cpu, views, 1.0 / stars as f64).shifted(alpha0, moments);
        assert!((tensor.apply(vectors.as_ref()).unwrap() - &expected).norm_max() < 1e-6);
        let batches = (0..3).map(|batch| tensor.apply_batch(vectors.as_ref(), batch, 3).unwrap());
        assert!(
            (batches.fold(Mat::<f64>::zeros(k, 3), |sum, batch| sum + batch) / 3.0 - &expected)
                .norm_max()
                < 1e-6
        );
    }
}

#[test]
fn each_solver_finds_known_eigenpairs_at_any_scale() {
    let cpu = Cpu::new(&());
    for (seed, (k, scale)) in [(2, 1.0), (5, 1e-4), (12, 1e4), (23, 1.0)].into_iter().enumerate() {
        let vectors = random_orthogonal(k, Key::new(seed as u64, "truth"));
        let values: Vec<f64> = (0..k).map(|j| scale * (1.0 + 3.0 * j as f64 / k as f64)).collect();
        // Each term is spread over 100 stars, in random order, so that batches differ.
        let mut stars: Vec<u32> = (0..100 * k as u32).collect();
        Key::new(1, "order").shuffle(&mut stars);
        let term = |star: usize| stars[star] as usize % k;
        let rows = Mat::from_fn(stars.len(), k, |star, i| {
            (values[term(star)] / 100.0).cbrt() * vectors[(i, term(star))]
        });
        let tensor = StarTensor::new(&cpu, vec![upload(&cpu, &rows)], 1.0);

        for solver in [Solver::Joint, Solver::Power, Solver::Stgd] {
            let plan = Plan::new(&Options { solver: Some(solver), ..Options::new(k) }, Kind::Graph)
                .unwrap();
            let found = solve(&tensor, plan.solver, 0, &()).unwrap();
            let cosines = vectors.transpose() * &found.vectors;
            for (j, value) in values.iter().enumerate() {
                let nearest =
                    (0..k).max_by(|&a, &b| cosines[(j, a)].total_cmp(&cosines[(j, b)])).unwrap();
                assert!(
                    cosines[(j, nearest)] > 1.0 - 1e-6,
                    "{solver:?}, k = {k}: cosine {}",
                    cosines[(j, nearest)]
                );
                assert!((found.values[nearest] / value - 1.0).abs() < 1e-4, "{solver:?}, k = {k}");
            }
        }
    }
}
