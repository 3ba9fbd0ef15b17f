//! Chebyshev-filtered subspace iteration on the leaves' second moment.
//!
//! The moment is M = S' S without its diagonal, which is where one leaf would be counted twice.
//! S is `stars`. A round filters the block with a Chebyshev polynomial of M, and then takes the Rayleigh-Ritz
//! estimates in its span.

use std::f64::consts::PI;

use faer::Mat;

use crate::backend::{Algebra, Factors, Products, Shape};
use crate::base::dense::{Eigen, orthonormaliser};
use crate::base::{Key, Result};
use crate::method::tuning;

/// With a greater gain, rounding would lose all but the top eigenvectors.
const MOST_GAIN: f64 = 1e5;

/// With fewer leaves than this a shuffle is quick, and the bulk's edge is blurred.
const LEAST_REGULAR: usize = 2000;

/// How hard a round damps. Each degree of the polynomial takes two products.
#[derive(Debug, Clone, Copy)]
pub(super) enum Filter {
    Full,
    /// Mostly a degree less, which will do where the noise need not be measured.
    Mild,
    /// The first degree, for a block that has nearly converged.
    Linear,
}

/// The stars in a subspace a little wider than k.
pub(super) struct Projected<Block> {
    pub stars: Block,
    /// stars' stars.
    pub gram: Mat<f64>,
    /// The part of that in which a leaf is counted twice.
    pub repeats: Mat<f64>,
    /// Takes `stars` on to the top k eigenvectors.
    pub basis: Mat<f64>,
}

pub(super) struct Iteration<'a, B: Products> {
    backend: &'a B,
    stars: &'a B::Sparse,
    transposed: B::Sparse,
    diagonal: B::Block,
    vectors: B::Block,
    projected: B::Block,
    /// Whether `projected` is the stars times `vectors` already.
    is_projected: bool,
    key: Key,
    /// No eigenvalue is below this.
    lowest: f64,
    /// The largest eigenvalue, as last estimated.
    top: f64,
    /// The sum of the stars' lengths, each to the fourth power.
    squares: f64,
    pub rounds: usize,
    /// The edge of the bulk spectrum: about where the eigenvalues of a random network with these degrees end.
    pub bulk_edge: f64,
}

/// M's eigenpairs in terms of the block's columns, and the two matrices whose difference is M there.
pub(super) struct Ritz {
    pub eigen: Eigen,
    /// The Gram matrix of the block's columns.
    lengths: Mat<f64>,
    gram: Mat<f64>,
    repeats: Mat<f64>,
}

impl Ritz {
    /// After a first round, about how many eigenvalues the filter has raised. Random vectors in that
    /// many dimensions have a Gram matrix whose spread is known (Marchenko and Pastur).
    pub fn crowd(&self) -> Result<f64> {
        // The largest belongs to the degrees, and dwarfs the rest.
        let values = &Eigen::of(self.lengths.as_ref())?.values[1..];
        let count = values.len() as f64;
        let sum = values.iter().sum::<f64>();
        Ok(count
            / (count * values.iter().map(|value| value * value).sum::<f64>() / (sum * sum) - 1.0)
                .max(1e-9))
    }
}

impl<'a, B: Products> Iteration<'a, B> {
    /// Starts from `width` random vectors, or as many as there are leaves.
    pub fn new(backend: &'a B, stars: &'a B::Sparse, width: usize, key: Key) -> Result<Self> {
        let (centres, leaves) = stars.shape();
        let width = width.min(leaves);
        let transposed = backend.transpose(stars)?;
        let diagonal = backend.row_sums(&transposed, 2)?;
        let squares = total(&backend.row_sums(stars, 2)?, 2);
        Ok(Self {
            backend,
            stars,
            transposed,
            vectors: backend.random(leaves, width, key)?,
            projected: backend.zeros(centres, width)?,
            is_projected: false,
            // The scaling for degree keeps it below 1.
            top: 0.5,
            rounds: 0,
            key,
            squares,
            lowest: -f64::from(diagonal.iter().copied().fold(1e-12, f32::max)),
            bulk_edge: tuning::BULK_EDGE
                * (squares / diagonal.iter().filter(|&&entry| entry > 0.0).count() as f64).sqrt(),
            diagonal: backend.column(&diagonal)?,
        })
    }

    /// Where a shuffle's second eigenvalue lies, if the network is large and even enough to tell without one.
    pub fn noise_bounds(&self) -> Option<[f64; 2]> {
        let is_regular = self.leaves() >= LEAST_REGULAR
            && -self.lowest < tuning::BULK_EDGE_DOUBT * self.bulk_edge;
        is_regular.then_some([self.bulk_edge, tuning::BULK_EDGE_DOUBT * self.bulk_edge])
    }

    /// The middle of those bounds, whether or not they hold.
    pub fn noise_guess(&self) -> f64 {
        self.bulk_edge * tuning::BULK_EDGE_DOUBT.midpoint(1.0)
    }

    /// At least about this many eigenvalues are not noise.
    ///
    /// The sum of their squares is what the sum for all eigenvalues has beyond a network without cycles
    /// of four. Its square over the sum of fourth powers is at most their number. Random vectors estimate both sums (Hutchinson).
    pub fn least_signal(mut self) -> Result<f64> {
        let backend = self.backend;
        let acyclic = self.squares - total(&backend.row_sums(self.stars, 4)?, 1);
        let (leaves, width) = self.vectors.shape();
        let mut traces = [0.0; 2];
        for trace in &mut traces {
            backend.product(self.stars, &self.vectors, &mut self.projected, Factors::ROUGH)?;
            let factors = Factors { diagonal: Some(&self.diagonal), ..Factors::ROUGH };
            backend.product(&self.transposed, &self.projected, &mut self.vectors, factors)?;
            // The random values have a variance of a third.
            *trace = 3.0 * backend.gram(&self.vectors, None)?.diagonal().column_vector().sum()
                / width as f64;
        }
        Ok(((traces[0] - acyclic).max(0.0).powi(2) / traces[1].max(f64::MIN_POSITIVE))
            .min(leaves as f64))
    }

    /// Whether the block is as wide as the matrix, and so holds every eigenvector already.
    pub fn is_complete(&self) -> bool {
        let (leaves, width) = self.vectors.shape();
        width == leaves
    }

    fn leaves(&self) -> usize {
        self.vectors.shape().0
    }

    /// The most eigenvalues that the block can show to be all that stand out.
    pub fn capacity(&self) -> usize {
        self.vectors.shape().1 - if self.is_complete() { 0 } else { 2 }
    }

    /// Damps the eigenvalues up to `edge`, and estimates the rest.
    pub fn round(&mut self, edge: f64, filter: Filter) -> Result<Ritz> {
        self.rounds += 1;
        if !self.is_complete() {
            self.filter(self.lowest, edge.max(self.lowest / 2.0), filter)?;
        }
        let backend = self.backend;
        backend.product(self.stars, &self.vectors, &mut self.projected, Factors::ROUGH)?;
        let gram = backend.gram(&self.projected, None)?;
        let repeats = backend.gram(&self.vectors, Some(&self.diagonal))?;
        let moment = &gram - &repeats;
        let lengths = backend.gram(&self.vectors, None)?;
        let orthonormal = orthonormaliser(lengths.as_ref())?;
        let eigen = Eigen::of((orthonormal.transpose() * moment * &orthonormal).as_ref())?;
        Ok(Ritz {
            eigen: Eigen { vectors: orthonormal * eigen.vectors, ..eigen },
            lengths,
            gram,
            repeats,
        })
    }

    /// Makes the estimates the start of the next round.
    pub fn keep(&mut self, ritz: &Ritz) -> Result<()> {
        self.backend.transform(&mut self.vectors, ritz.eigen.vectors.as_ref())?;
        self.top = ritz.eigen.values[0];
        self.is_projected = true;
        self.backend.transform(&mut self.projected, ritz.eigen.vectors.as_ref())
    }

    /// Adds random vectors, up to `width` in all.
    pub fn widen(&mut self, width: usize) -> Result<()> {
        let backend = self.backend;
        let (leaves, old) = self.vectors.shape();
        let centres = self.stars.shape().0;
        let width = width.min(leaves);
        (self.projected, self.is_projected) = (backend.zeros(centres, width)?, false);
        self.vectors = backend
            .join(&[&self.vectors, &backend.random(leaves, width - old, self.key.child(old))?])?;
        Ok(())
    }

    /// The stars on the top `k` eigenvectors of the last round.
    pub fn finish(self, Ritz { eigen, gram, repeats, .. }: Ritz, k: usize) -> Projected<B::Block> {
        Projected {
            stars: self.projected,
            gram,
            repeats,
            basis: eigen.vectors.subcols(0, k).to_owned(),
        }
    }

    /// Applies a Chebyshev polynomial of M that stays small from `low` to `high` and grows fast above.
    fn filter(&mut self, low: f64, high: f64, filter: Filter) -> Result<()> {
        let most_gain = match filter {
            Filter::Full => MOST_GAIN,
            Filter::Mild => MOST_GAIN / 10.0,
            Filter::Linear => 1.0,
        };
        let middle = (high + low) / 2.0;
        let half_width = (high - low) / 2.0;
        let growth = ((self.top - middle) / half_width).max(1.0).acosh();
        let degree = ((most_gain.acosh() / growth) as usize).clamp(1, tuning::FILTER_DEGREE);
        // A factor for each root works in place, where the usual recurrence would need a third block.
        for step in 0..degree {
            let root = middle + half_width * (PI * (step as f64 + 0.5) / degree as f64).cos();
            let scale = 2.0 / half_width;
            let factors = Factors {
                alpha: scale as f32,
                beta: (-scale * root) as f32,
                diagonal: Some(&self.diagonal),
                rough: true,
            };
            if !std::mem::take(&mut self.is_projected) {
                self.backend.product(
                    self.stars,
                    &self.vectors,
                    &mut self.projected,
                    Factors::ROUGH,
                )?;
            }
            self.backend.product(&self.transposed, &self.projected, &mut self.vectors, factors)?;
        }
        Ok(())
    }
}

/// The sum of `values`, each to this `power`.
fn total(values: &[f32], power: i32) -> f64 {
    values.iter().map(|&value| f64::from(value).powi(power)).sum()
}
