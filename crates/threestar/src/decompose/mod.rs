//! The eigenpairs of a symmetric tensor that is nearly Σ λ v ⊗ v ⊗ v, for orthonormal v.

mod joint;
mod power;
mod stgd;
mod tensor;
#[cfg(test)]
mod tests;

use faer::{Mat, MatRef};

pub(crate) use tensor::{StarTensor, Tensor};

use crate::random::Key;
use crate::small::{column_dots, unit_columns};
use crate::{Error, Observer, Options, Result, Solver};

/// Two vectors closer than this share one component.
const DUPLICATE_COSINE: f64 = 0.6;

/// Unit vectors, as columns, with eigenvalues that are not negative.
pub(crate) struct Eigenpairs {
    pub values: Vec<f64>,
    pub vectors: Mat<f64>,
}

pub(crate) fn decompose(
    tensor: &impl Tensor,
    options: &Options,
    observer: &dyn Observer,
) -> Result<Eigenpairs> {
    let key = Key::new(options.seed, "solver");
    let vectors = match options.solver.unwrap_or(Solver::Joint) {
        Solver::Joint => joint::solve(tensor, options, key, observer),
        Solver::Power => power::solve(tensor, options, key, observer),
        Solver::Stgd => stgd::solve(tensor, options, key, observer),
    }?;
    if !vectors.is_all_finite() {
        return Err(Error::Numerical("the tensor solver diverged"));
    }
    Eigenpairs::along(tensor, vectors.as_ref())
}

impl Eigenpairs {
    fn along(tensor: &impl Tensor, directions: MatRef<f64>) -> Result<Self> {
        let vectors = unit_columns(directions);
        let values = column_dots(vectors.as_ref(), tensor.apply(vectors.as_ref())?.as_ref());
        // (λ, v) and (-λ, -v) are the same term.
        let vectors = Mat::from_fn(vectors.nrows(), vectors.ncols(), |i, j| {
            vectors[(i, j)] * values[j].signum()
        });
        Ok(Self { values: values.iter().map(|value| value.abs()).collect(), vectors })
    }
}
