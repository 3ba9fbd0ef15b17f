//! The eigenpairs of a symmetric tensor that is nearly Σ λ v ⊗ v ⊗ v, for orthonormal v.

mod joint;
mod power;
mod stgd;
mod tensor;
#[cfg(test)]
mod tests;

use faer::{Mat, MatRef};

pub(super) use tensor::{StarTensor, Tensor};

use crate::base::dense::{column_dots, unit_columns};
use crate::base::{Error, Key, Observer, Result};
use crate::method::SolverPlan;

/// Unit vectors, as columns, with eigenvalues that are not negative.
pub(super) struct Eigenpairs {
    pub values: Vec<f64>,
    pub vectors: Mat<f64>,
}

pub(super) fn solve(
    tensor: &impl Tensor,
    solver: SolverPlan,
    seed: u64,
    observer: &dyn Observer,
) -> Result<Eigenpairs> {
    let key = Key::new(seed, "solver");
    let vectors = match solver {
        SolverPlan::Joint { iterations } => joint::solve(tensor, iterations, key, observer),
        SolverPlan::Power { iterations, starts, xi } => {
            power::solve(tensor, iterations, starts, xi, key, observer)
        }
        SolverPlan::Stgd { steps, step } => stgd::solve(tensor, steps, step, key, observer),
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
