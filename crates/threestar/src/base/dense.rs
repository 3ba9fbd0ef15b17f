//! Dense algebra on k x k matrices, which stays on the host and in f64.

use faer::{Col, ColRef, Mat, MatRef, Side};

use crate::base::{Error, Key, Result};

/// Eigenvalues this far below the largest are lost in the rounding of f32 blocks.
const ROUNDING: f64 = 1e-7;

/// A symmetric matrix's eigenpairs, largest first.
pub(crate) struct Eigen {
    pub values: Vec<f64>,
    pub vectors: Mat<f64>,
}

impl Eigen {
    /// Decomposes the symmetric part of `matrix`.
    pub fn of(matrix: MatRef<f64>) -> Result<Self> {
        let eigen = symmetric(matrix)
            .self_adjoint_eigen(Side::Lower)
            .map_err(|_| Error::Numerical("an eigendecomposition did not converge"))?;
        Ok(Self {
            values: eigen.S().column_vector().iter().rev().copied().collect(),
            vectors: eigen.U().reverse_cols().to_owned(),
        })
    }

    /// How many eigenvalues are clearly positive.
    pub fn rank(&self) -> usize {
        let least = (self.values[0] * 10.0 * ROUNDING).max(0.0);
        self.values.iter().take_while(|&&value| value > least).count()
    }

    /// The first `k` eigenvectors, each over the root of its eigenvalue, so that W' M W = I.
    pub fn whitener(&self, k: usize) -> Mat<f64> {
        let least = (self.values[0] * ROUNDING).max(f64::MIN_POSITIVE);
        Mat::from_fn(self.vectors.nrows(), k, |i, j| {
            self.vectors[(i, j)] / self.values[j].max(least).sqrt()
        })
    }
}

pub(crate) fn symmetric(matrix: MatRef<f64>) -> Mat<f64> {
    0.5 * (matrix + matrix.transpose())
}

/// C such that X C is orthonormal, given X' X. Directions that X lacks come out near zero.
pub(crate) fn orthonormaliser(gram: MatRef<f64>) -> Result<Mat<f64>> {
    let size = gram.nrows();
    // Columns differ in length by orders of magnitude, which must not count as lost rank.
    let unit =
        Col::from_fn(size, |i| if gram[(i, i)] > 0.0 { gram[(i, i)].powf(-0.5) } else { 0.0 });
    let cosines = unit.as_diagonal() * gram * unit.as_diagonal();
    if let Ok(factors) = cosines.llt(Side::Lower) {
        let mut inverse = Mat::identity(size, size);
        factors.L().transpose().solve_upper_triangular_in_place(&mut inverse);
        // Its squares sum to the sum of one over each eigenvalue, so this leaves none lost in rounding.
        if inverse.squared_norm_l2() * size as f64 * ROUNDING < 1.0 {
            return Ok(unit.as_diagonal() * inverse);
        }
    }
    Ok(unit.as_diagonal() * Eigen::of(cosines.as_ref())?.whitener(size))
}

/// The orthogonal matrix nearest to `matrix`.
pub(crate) fn polar(matrix: MatRef<f64>) -> Result<Mat<f64>> {
    // This is twice as quick as an SVD, but squares the condition.
    let squares = Eigen::of((matrix.transpose() * matrix).as_ref())?;
    if squares.rank() == matrix.ncols() {
        return Ok(matrix * (squares.whitener(matrix.ncols()) * squares.vectors.transpose()));
    }
    let svd = matrix.thin_svd().map_err(|_| Error::Numerical("an SVD did not converge"))?;
    Ok(svd.U() * svd.V().transpose())
}

pub(crate) fn random_orthogonal(k: usize, key: Key) -> Mat<f64> {
    Mat::from_fn(k, k, |i, j| key.child(j).uniform(i) - 0.5).qr().compute_Q()
}

pub(crate) fn dot(a: ColRef<f64>, b: ColRef<f64>) -> f64 {
    a.transpose() * b
}

/// The inner product of each column of `a` with the same column of `b`.
pub(crate) fn column_dots(a: MatRef<f64>, b: MatRef<f64>) -> Col<f64> {
    Col::from_fn(a.ncols(), |j| dot(a.col(j), b.col(j)))
}

/// `matrix` with each non-zero column scaled to length 1.
pub(crate) fn unit_columns(matrix: MatRef<f64>) -> Mat<f64> {
    let scale = Col::from_fn(matrix.ncols(), |j| 1.0 / matrix.col(j).norm_l2().max(1e-300));
    matrix * scale.as_diagonal()
}
