//! A network's neighbours on the host, and averages over them.

use crate::backend::cpu::{Block, Cpu, Sparse};
use crate::backend::{Algebra, Blocks, Factors, Networks, Outline, Products};
use crate::base::{Result, Tally};
use crate::data::Network;

/// The weight between each two nodes, in observations. Direction is dropped, and a triple is its three pairs.
pub(crate) fn pairs(cpu: &Cpu, network: &Network, outline: &Outline) -> Result<Sparse> {
    let (_, adjacency) = cpu.load(network, outline)?;
    if outline.schema().is_symmetric() {
        return Ok(adjacency);
    }
    let nodes = outline.nodes();
    let per_pair = 1.0 / (outline.kind.ends() - 1) as f32;
    let fill = |(): &mut (), node: usize, tally: &mut Tally| {
        for ((leaf, weight), entry) in adjacency.row(node).zip(adjacency.pattern.span(node)) {
            tally.add(leaf % nodes, per_pair * weight);
            if let Some(&third) = network.thirds.get(entry) {
                tally.add(third as usize, per_pair * weight);
            }
        }
    };
    Sparse::tallied((nodes, nodes), || (), fill)
}

/// A random walk that may also stay where it is, as if each node were its own neighbour.
pub(super) struct Walk<'a> {
    cpu: Cpu<'a>,
    steps: Sparse,
}

impl<'a> Walk<'a> {
    pub fn new(cpu: Cpu<'a>, pairs: &Sparse) -> Result<Self> {
        let nodes = pairs.pattern.height();
        let weights = cpu.row_sums(pairs, 1)?;
        let fill = |(): &mut (), node: usize, tally: &mut Tally| {
            for (other, weight) in pairs.row(node).chain([(node, 1.0)]) {
                tally.add(other, weight / (weights[node] + 1.0));
            }
        };
        Ok(Self { cpu, steps: Sparse::tallied((nodes, nodes), || (), fill)? })
    }

    /// Each node's mean of the `values` of itself and its neighbours.
    pub fn step(&self, values: &Block) -> Result<Block> {
        self.cpu.times(&self.steps, values)
    }

    /// So many `steps`, in each of which a node keeps this fraction of its `own` values: personalised PageRank.
    pub fn smooth(&self, own: &Block, kept: f32, steps: usize) -> Result<Block> {
        let mut last = self.cpu.join(&[own])?;
        let mut next = self.cpu.zeros(own.rows, own.columns)?;
        let factors = || Factors { alpha: 1.0 - kept, beta: kept, ..Factors::ROUGH };
        for _ in 0..steps {
            next.update(|node, row| row.copy_from_slice(own.row(node)));
            self.cpu.product(&self.steps, &last, &mut next, factors())?;
            std::mem::swap(&mut last, &mut next);
        }
        Ok(last)
    }
}
