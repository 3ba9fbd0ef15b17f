//! A network as the GPU back end holds it.

use std::ops::Range;

use threestar::backend::cpu::{CpuGraph, CpuNetwork};
use threestar::backend::{Members, Networks, Outline, Products};
use threestar::{Kind, Network, Options, Result};

use crate::Gpu;
use crate::memory::Buffer;
use crate::products::{Mirror, Pass, Sparse};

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
    /// For each node, 1 if it is muted, if any is.
    pub(crate) muted: Option<Buffer<u8>>,
}

impl GpuNetwork {
    pub(crate) fn pass(&self, rows: Range<usize>, extra_bytes: [usize; 2]) -> Pass<'_> {
        let thirds =
            (self.outline.kind == Kind::Folksonomy).then(|| (self.host.thirds(), &self.thirds));
        Pass { matrix: &self.adjacency, thirds, rows, extra_bytes }
    }
}

impl Gpu<'_> {
    fn adopt(&self, host: CpuNetwork) -> Result<GpuNetwork> {
        let (outline, adjacency) = (self.cpu.outline(&host), self.cpu.adjacency(&host).clone());
        self.device.reserve.update(|bytes| bytes.max(BYTES_PER_NODE * outline.nodes()));
        let (weights, mut muted) = (self.cpu.row_sums(&adjacency, 1)?, vec![0; outline.nodes()]);
        outline.muted.iter().for_each(|&user| muted[user as usize] = 1);
        Ok(GpuNetwork {
            total: weights.iter().copied().map(f64::from).sum(),
            weights: self.device.upload(&weights)?,
            muted: (!outline.muted.is_empty()).then(|| self.device.upload(&muted)).transpose()?,
            thirds: Mirror::default(),
            adjacency: adjacency.into(),
            outline,
            host,
        })
    }
}

impl Networks for Gpu<'_> {
    type Network = GpuNetwork;
    /// Local moves run on the host.
    type Graph = CpuGraph;

    fn load(&self, network: &Network, options: &Options) -> Result<GpuNetwork> {
        self.adopt(self.cpu.load(network, options)?)
    }

    fn outline(&self, network: &GpuNetwork) -> Outline {
        network.outline.clone()
    }

    fn adjacency<'n>(&self, network: &'n GpuNetwork) -> &'n Sparse {
        &network.adjacency
    }

    fn components(&self, network: &GpuNetwork) -> Result<Vec<u32>> {
        self.cpu.components(&network.host)
    }

    fn pieces(&self, network: &GpuNetwork, members: &Members) -> Result<Vec<u32>> {
        self.cpu.pieces(&network.host, members)
    }

    fn graph(&self, network: &GpuNetwork, is_weighted: bool) -> Result<CpuGraph> {
        self.cpu.graph(&network.host, is_weighted)
    }
}
