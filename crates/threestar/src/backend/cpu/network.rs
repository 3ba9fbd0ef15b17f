//! A network as the CPU back end holds it.

use std::sync::Arc;

use rayon::prelude::*;

use super::buffer::Buffer;
use super::sparse::Sparse;
use super::{Cpu, CpuGraph, EdgeMemory, PackedCounts};
use crate::backend::{
    Cohesion, Networks, Outline, ReadOff, RowFiller, SweepRules, SweepTally, Sweeps,
};
use crate::base::{Pattern, Result};
use crate::data::{Counts, Members, Network, pieces};

/// A network whose weights are numbers of observations.
#[derive(Debug, serde::Serialize, serde::Deserialize)]
pub struct CpuNetwork {
    pub(crate) outline: Outline,
    pub(crate) adjacency: Sparse,
    pub(crate) thirds: Arc<Vec<u32>>,
}

impl CpuNetwork {
    /// Weighs the entries of `pattern` as `outline` says. Without `weights`, each has 1.
    pub(crate) fn new(
        outline: Outline,
        pattern: Arc<Pattern>,
        thirds: Arc<Vec<u32>>,
        weights: Option<&[f64]>,
        is_symmetric: bool,
    ) -> Result<Self> {
        let mut values = Buffer::zeroed(pattern.columns.len())?;
        values.par_iter_mut().enumerate().with_min_len(1 << 16).for_each(|(entry, value)| {
            let weight = weights.map_or(1.0, |weights| weights[entry]);
            *value = outline.scale.map_or(1.0, |scale| scale.apply(weight));
        });
        if outline.cap.applies() {
            outline.cap.apply(&mut values, &pattern, &thirds);
        }
        Ok(Self { outline, adjacency: Sparse::new(pattern, values, is_symmetric), thirds })
    }

    /// In a folksonomy, the third end for each entry of the adjacency.
    pub fn thirds(&self) -> &[u32] {
        &self.thirds
    }
}

impl Networks for Cpu<'_> {
    type Network = CpuNetwork;
    type Graph = CpuGraph;

    /// The adjacency's pattern is shared, not copied.
    fn load(&self, network: &Network, outline: &Outline) -> Result<(CpuNetwork, Sparse)> {
        self.observer.proceed()?;
        let loaded = CpuNetwork::new(
            outline.clone(),
            network.adjacency.clone(),
            network.thirds.clone(),
            network.weights.as_deref(),
            outline.schema().is_symmetric(),
        )?;
        let adjacency = loaded.adjacency.clone();
        Ok((loaded, adjacency))
    }

    fn pieces(&self, network: &CpuNetwork, members: Option<&Members>) -> Result<Vec<u32>> {
        self.observer.proceed()?;
        Ok(pieces(&network.adjacency.pattern, &network.thirds, network.outline.schema(), members))
    }

    fn graph(&self, network: &CpuNetwork, total: Option<f64>) -> Result<CpuGraph> {
        self.observer.proceed()?;
        Ok(CpuGraph::of(network, total))
    }
}

impl Sweeps for Cpu<'_> {
    type Counts = Arc<PackedCounts>;
    type EdgeMemory = EdgeMemory;

    fn read_off(
        &self,
        network: &CpuNetwork,
        scores: &[Option<Self::Block>],
        rule: ReadOff,
    ) -> Result<Self::Counts> {
        let scores = Vec::from_iter(scores.iter().map(Option::as_ref));
        PackedCounts::read_off(network, &scores, 1, rule).map(Arc::new)
    }

    fn sweep(
        &self,
        network: &CpuNetwork,
        counts: &mut Self::Counts,
        memory: &mut Option<EdgeMemory>,
        rules: &SweepRules,
    ) -> Result<SweepTally> {
        let earlier = memory.take().map_or_else(|| EdgeMemory::new(network), Ok)?;
        super::sweep::sweep(self, network, counts, memory.insert(earlier), rules)
    }

    fn totals(&self, counts: &Self::Counts) -> Result<Vec<f64>> {
        Ok(counts.totals())
    }

    fn pair_weights(
        &self,
        network: &CpuNetwork,
        counts: &Self::Counts,
        lifts: &[(u32, u32, f64)],
        background: f64,
        stride: usize,
    ) -> Result<Vec<(u32, u32, f64)>> {
        super::pairs::pair_weights(self, network, counts, lifts, background, stride)
    }

    fn cohesion(&self, network: &CpuNetwork, members: &Self::Counts) -> Result<Vec<Cohesion>> {
        super::cohesion::cohesion(self, network, members)
    }

    fn upload_counts(&self, nodes: usize, k: usize, fill: &RowFiller) -> Result<Self::Counts> {
        let counts = PackedCounts::from_rows(nodes, k, |node, entries| {
            fill(node, entries);
            entries.iter().map(|entry| entry.1).sum()
        });
        counts.map(Arc::new)
    }

    fn download(&self, counts: &Self::Counts) -> Result<(Counts, Vec<f32>)> {
        Ok(counts.download())
    }
}
