//! The published moments: stars centred in X, with their leaves in A, B and C as three views.
//!
//! Huang, Niranjan, Hakeem and Anandkumar, *Fast Online Tensor Method for Overlapping Community
//! Detection*. Pairs(Y, Z) = E[y z'] is only ever applied, as two sparse products, and the
//! symmetrisers Z_B and Z_C are kept as thin factors.

use faer::{Col, Mat};

use super::solvers::StarTensor;
use super::stars::{Stars, list};
use super::whitening::{Whitened, require_rank, whitener};
use crate::backend::{Algebra, Backend, Factors, Products, Shape};
use crate::base::dense::{Eigen, orthonormaliser};
use crate::base::{Error, Key, Observer, Result};
use crate::method::{Context, Plan};

/// Power iterations of the randomised SVD.
const SVD_ITERATIONS: usize = 6;

/// The rows of X into one part of the leaves.
struct View<B: Products> {
    rows: B::Sparse,
    transposed: B::Sparse,
}

/// Whitens the stars. The moments are taken over the `chosen` ones, if given.
pub(super) fn whiten_split<'a, B: Backend>(
    context: &Context<'a, B>,
    stars: &Stars<B>,
    chosen: Option<&[bool]>,
    k: usize,
    plan: &Plan,
) -> Result<Whitened<'a, B>> {
    let Context { backend, observer, .. } = *context;
    let alpha0 = plan.alpha0.unwrap_or(0.0);
    let (mut centres, parts) = partition(stars, Key::new(plan.seed, "split"));
    centres.retain(|&centre| chosen.is_none_or(|chosen| chosen[centre as usize]));
    let smallest = parts.iter().map(Vec::len).fold(centres.len(), usize::min);
    if smallest < k {
        let reason =
            format!("the published method splits the nodes, and one part has only {smallest}");
        return Err(Error::TooManyCommunities { asked: k, reason });
    }
    let view = |part: &[u32]| -> Result<View<B>> {
        let rows = backend.select(&stars.matrix, &centres, part)?;
        Ok(View { transposed: backend.transpose(&rows)?, rows })
    };
    let a = view(&parts[0])?;
    let b = view(&parts[1])?;
    let c = view(&parts[2])?;
    let per_star = 1.0 / centres.len() as f64;

    // With Pairs(B, C)^+ = V U', Z_B = Pairs(A, C) V U' and Z_C = Pairs(A, B) U V'. So M2 lies in
    // the span of Pairs(A, B) U, Pairs(A, C) V and E[a], which are the columns of `span`.
    let (mut u, mut v) = pseudo_inverse(backend, &b, &c, k, Key::new(plan.seed, "svd"), observer)?;
    let ones = backend.column(&vec![1.0; centres.len()])?;
    let through =
        backend.join(&[&backend.times(&b.rows, &u)?, &backend.times(&c.rows, &v)?, &ones])?;
    let mut span = backend.times(&a.transposed, &through)?;
    let gram = backend.gram(&span, None)?;
    let core = Mat::from_fn(2 * k + 1, 2 * k + 1, |i, j| match (i, j) {
        _ if i < k && j == k + i => (alpha0 + 1.0) * per_star,
        _ if i == 2 * k && j == i => -alpha0 * per_star * per_star,
        _ => 0.0,
    });
    let orthonormal = orthonormaliser(gram.as_ref())?;
    let coordinates = orthonormal.transpose() * &gram;
    let to_whitener =
        orthonormal * whitener((&coordinates * core * coordinates.transpose()).as_ref(), k)?;

    // W, Z_B' W and Z_C' W take a row into A, B or C to its whitened view.
    let span_whitened = gram * &to_whitener;
    backend.transform(&mut span, to_whitener.as_ref())?;
    backend.transform(&mut u, span_whitened.subrows(k, k))?;
    backend.transform(&mut v, span_whitened.subrows(0, k))?;
    let maps = [span, u, v];

    let views = [a, b, c]
        .iter()
        .zip(&maps)
        .map(|(view, map)| backend.times(&view.rows, map))
        .collect::<Result<Vec<_>>>()?;
    let moments = (0..3).map(|view| {
        let mean = backend.cross(&views[view], &ones)?.col(0) * per_star;
        Ok((mean, backend.cross(&views[(view + 1) % 3], &views[(view + 2) % 3])? * per_star))
    });
    let moments = moments.collect::<Result<Vec<_>>>()?;
    let tensor = StarTensor::new(backend, views, per_star).shifted(alpha0, moments);
    Ok(Whitened { tensor, stars: whiten_all(backend, stars, &parts, &maps)?, mean: None })
}

/// X, and A, B and C, each in random order. Where centres and leaves are different nodes, X is all centres.
fn partition<B: Backend>(stars: &Stars<B>, key: Key) -> (Vec<u32>, [Vec<u32>; 3]) {
    let shuffled = |count: usize| {
        let mut nodes = list(0..count);
        key.shuffle(&mut nodes);
        nodes
    };
    let mut leaves = shuffled(stars.leaves.len());
    let centres = if stars.centres == stars.leaves {
        leaves.split_off(leaves.len() * 3 / 4)
    } else {
        shuffled(stars.centres.len())
    };
    (
        centres,
        [0, 1, 2]
            .map(|part| leaves[leaves.len() * part / 3..leaves.len() * (part + 1) / 3].to_vec()),
    )
}

/// The top k left singular vectors of `matrix`, and the right ones, each over its singular value.
pub(super) fn singular_directions<B: Products>(
    backend: &B,
    matrix: B::Sparse,
    k: usize,
    plan: &Plan,
    observer: &dyn Observer,
) -> Result<(B::Block, B::Block)> {
    let (rows, columns) = matrix.shape();
    require_rank(rows.min(columns), k)?;
    let view = View::<B> { transposed: backend.transpose(&matrix)?, rows: matrix };
    let directions =
        pseudo_inverse(backend, &view, &view, k, Key::new(plan.seed, "directions"), observer)?.0;
    Ok((backend.times(&view.rows, &directions)?, directions))
}

/// U and V, where V U' is the rank-k pseudo-inverse of the sum over X of b c', by a randomised SVD.
fn pseudo_inverse<B: Products>(
    backend: &B,
    b: &View<B>,
    c: &View<B>,
    k: usize,
    key: Key,
    observer: &dyn Observer,
) -> Result<(B::Block, B::Block)> {
    let pairs = |to: &View<B>, from: &View<B>, x: &B::Block| {
        backend.times(&to.transposed, &backend.times(&from.rows, x)?)
    };
    let orthonormal = |mut block: B::Block| -> Result<B::Block> {
        let basis = orthonormaliser(backend.gram(&block, None)?.as_ref())?;
        backend.transform(&mut block, basis.as_ref())?;
        Ok(block)
    };
    let height = c.rows.shape().1;
    let mut v = backend.random(height, (k + 10 + k / 8).min(height), key)?;
    for iteration in 1..=SVD_ITERATIONS {
        v = orthonormal(pairs(c, b, &orthonormal(pairs(b, c, &v)?)?)?)?;
        observer.step(iteration, SVD_ITERATIONS);
    }
    let mut u = pairs(b, c, &v)?;
    let squares = Eigen::of(backend.gram(&u, None)?.as_ref())?;
    require_rank(squares.rank(), k)?;
    // Each factor takes one root of the singular values, and u starts with a whole power of them.
    let scaled = |power: f64| {
        squares.vectors.subcols(0, k)
            * Col::from_fn(k, |j| squares.values[j].powf(power)).as_diagonal()
    };
    backend.transform(&mut u, scaled(-0.75).as_ref())?;
    backend.transform(&mut v, scaled(-0.25).as_ref())?;
    Ok((u, v))
}

/// Every centre's whitened row into A. Nodes of A go through B, and a node with no link into its
/// part through the next part in which it has one.
fn whiten_all<B: Backend>(
    backend: &B,
    stars: &Stars<B>,
    parts: &[Vec<u32>; 3],
    maps: &[B::Block; 3],
) -> Result<B::Block> {
    let centres = list(0..stars.centres.len());
    let mut whitened = backend.zeros(centres.len(), maps[0].shape().1)?;
    let mut waiting = vec![true; centres.len()];
    for (turn, view) in [0, 1, 2, 0].into_iter().enumerate() {
        let rows = backend.select(&stars.matrix, &centres, &parts[view])?;
        let links = backend.row_sums(&rows, 1)?;
        let mut taken: Vec<f32> = links
            .iter()
            .zip(&waiting)
            .map(|(&links, &waiting)| f32::from(waiting && links > 0.0))
            .collect();
        if turn == 0 && stars.centres == stars.leaves {
            for &node in parts[0].iter() {
                taken[node as usize] = 0.0;
            }
        }
        for (waiting, &taken) in waiting.iter_mut().zip(&taken) {
            *waiting &= taken == 0.0;
        }
        let rows = backend.scale(&rows, &taken, &vec![1.0; parts[view].len()])?;
        backend.product(&rows, &maps[view], &mut whitened, Factors::ADD)?;
    }
    Ok(whitened)
}
