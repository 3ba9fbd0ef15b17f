//! The tensor's estimate from stars that are already dense rows.

use super::solvers::StarTensor;
use super::whitening::{Whitened, whitener};
use crate::backend::cpu::{Block, Cpu};
use crate::backend::{Algebra, Blocks, Sampling};
use crate::base::{Key, Observer, Result};
use crate::method::{Plan, tuning};

/// The shares of these `stars` in `k` communities, up to a factor for each star.
pub(crate) fn scores_of_rows(
    cpu: &Cpu,
    mut stars: Block,
    k: usize,
    plan: &Plan,
    observer: &dyn Observer,
) -> Result<Block> {
    let count = stars.rows as f64;
    let ones = cpu.column(&vec![1.0; stars.rows])?;
    let whitener = whitener((cpu.gram(&stars, None)? / count).as_ref(), k)?;
    cpu.transform(&mut stars, whitener.as_ref())?;
    let mean = cpu.cross(&stars, &ones)?.col(0) / count;
    let sampling = Sampling {
        count: tuning::STARS_PER_COMMUNITY * k.max(100),
        damp: true,
        key: Key::new(plan.seed, "sample"),
    };
    let tensor = StarTensor::new(cpu, vec![cpu.sample(&stars, &ones, sampling)?], 1.0);
    Whitened { tensor, stars, mean: Some(mean) }.scores(cpu, plan, observer)
}
