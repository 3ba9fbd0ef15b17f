//! A network as the GPU back end holds it.

use std::ops::Range;

use threestar::backend::cpu::{CpuGraph, CpuNetwork};
use threestar::backend::{Members, Networks, Outline, Products};
use threestar::{Network, Result};

use crate::Gpu;
use crate::memory::Buffer;
use crate::sparse::{Mirror, Pass, Sparse};

/// What must be on the device for each node, when its counts are as sparse as usual.
const BYTES_PER_NODE: usize = 256;

/// A network, on the host and on the device.
pub struct GpuNetwork {
    pub(crate) host: CpuNetwork,
    pub(crate) outline: Outline,
    pub(crate) adjacency: Sparse,
    thirds: Mirror<u32>,
    /// Each node's weight, and their sum.
    pub(crate) weights: Buffer<f32>,
    pub(crate) total: f64,
    /// For each node, 1 if it is capped, if any is.
    pub(crate) capped: Option<Buffer<u8>>,
}

impl GpuNetwork {
    pub(crate) fn pass(&self, rows: Range<usize>, extra_bytes: [usize; 2]) -> Pass<'_> {
        let thirds =
            self.outline.schema().has_triples().then(|| (self.host.thirds(), &self.thirds));
        Pass { matrix: &self.adjacency, thirds, rows, extra_bytes }
    }
}

impl Networks for Gpu<'_> {
    type Network = GpuNetwork;
    /// Local moves run on the host.
    type Graph = CpuGraph;

    fn load(&self, network: &Network, outline: &Outline) -> Result<(GpuNetwork, Sparse)> {
        let (host, adjacency) = self.cpu.load(network, outline)?;
        self.device.reserve.update(|bytes| bytes.max(BYTES_PER_NODE * outline.nodes()));
        let weights = self.cpu.row_sums(&adjacency, 1)?;
        let mut capped = vec![0; outline.nodes()];
        for &user in &outline.cap.capped {
            capped[user as usize] = 1;
        }
        let adjacency = Sparse::from(adjacency);
        let network = GpuNetwork {
            total: weights.iter().copied().map(f64::from).sum(),
            weights: self.device.upload(&weights)?,
            capped: capped.contains(&1).then(|| self.device.upload(&capped)).transpose()?,
            thirds: Mirror::default(),
            adjacency: adjacency.clone(),
            outline: outline.clone(),
            host,
        };
        Ok((network, adjacency))
    }

    fn pieces(&self, network: &GpuNetwork, members: Option<&Members>) -> Result<Vec<u32>> {
        self.cpu.pieces(&network.host, members)
    }

    fn graph(&self, network: &GpuNetwork, total: Option<f64>) -> Result<CpuGraph> {
        self.cpu.graph(&network.host, total)
    }
}
