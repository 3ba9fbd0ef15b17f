//! Each kernel against a plain version, on every instruction set that this machine has.

mod blocks;
mod graphs;
mod measures;
mod sweeps;
mod triples;

use faer::Mat;
use pulp::Arch;

use super::{Block, Cpu, CpuNetwork, Sparse};
use crate::backend::conformance::{self, network};
use crate::backend::{Algebra, Blocks, Networks};
use crate::base::Key;
use crate::data::Network;

fn backends() -> Vec<Cpu<'static>> {
    #[cfg(target_arch = "aarch64")]
    assert!(matches!(Arch::new(), Arch::Neon(_)));
    let archs = [Arch::Scalar, Arch::new()].into_iter();
    #[cfg(target_arch = "x86_64")]
    let archs = archs.chain(pulp::x86::V3::try_new().map(Arch::V3));
    archs.map(|arch| Cpu { arch, observer: &() }).collect()
}

#[test]
fn every_instruction_set_conforms() {
    for cpu in backends() {
        for (name, outcome) in conformance::check(&cpu) {
            assert_eq!(outcome, Ok(()), "{name} on {:?}", cpu.arch);
        }
    }
}

fn load(cpu: &Cpu, network: &Network) -> CpuNetwork {
    cpu.load(network, &conformance::outline(network)).unwrap().0
}

fn random(cpu: &Cpu, rows: usize, columns: usize, seed: u64) -> (Block, Mat<f64>) {
    let block = cpu.random(rows, columns, Key::new(seed, "block")).unwrap();
    let plain = plain(cpu, &block);
    (block, plain)
}

fn plain(cpu: &Cpu, block: &Block) -> Mat<f64> {
    cpu.gather(block, &(0..block.rows).collect::<Vec<_>>()).unwrap()
}

fn dense(matrix: &Sparse) -> Mat<f64> {
    let mut dense = Mat::zeros(matrix.pattern.height(), matrix.pattern.width);
    for row in 0..dense.nrows() {
        matrix.row(row).for_each(|(column, value)| dense[(row, column)] = f64::from(value));
    }
    dense
}

#[track_caller]
fn assert_close(found: &Mat<f64>, expected: &Mat<f64>, tolerance: f64) {
    assert_eq!(found.shape(), expected.shape());
    let gap = (found - expected).norm_max() / expected.norm_max().max(1.0);
    assert!(found.is_all_finite() && gap < tolerance, "they differ by {gap}");
}
