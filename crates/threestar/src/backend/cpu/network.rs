//! A network as the CPU back end holds it.

use std::sync::Arc;

use super::sparse::Sparse;
use super::{Counts, Cpu, CpuGraph, EdgeMemory};
use crate::backend::{
    Cohesion, Members, Networks, Outline, Products, ReadOff, SweepRules, SweepTally, Sweeps,
};
use crate::network::{Evidence, Pattern, components, evidence};
use crate::{Network, Options, Result, Shares};

/// A network whose weights are in units of a typical edge.
#[derive(Debug, serde::Serialize, serde::Deserialize)]
pub struct CpuNetwork {
    pub(crate) outline: Outline,
    pub(crate) adjacency: Sparse,
    pub(crate) thirds: Arc<Vec<u32>>,
    /// For each node, whether a sweep leaves its counts as they are. It is empty if none does.
    pub(crate) resting: Vec<bool>,
}

impl CpuNetwork {
    /// Without `counts`, each entry has 1.
    pub(crate) fn new(
        outline: Outline,
        pattern: Arc<Pattern>,
        thirds: Arc<Vec<u32>>,
        counts: Option<&[f32]>,
        symmetric: bool,
    ) -> Result<Self> {
        let adjacency = Sparse::from_rows(pattern.clone(), symmetric, |row, out| match counts {
            Some(counts) => out.copy_from_slice(&counts[pattern.span(row)]),
            None => out.fill(1.0),
        })?;
        Ok(Self { outline, adjacency, thirds, resting: Vec::new() })
    }

    /// In a folksonomy, the third end for each entry of the adjacency.
    pub fn thirds(&self) -> &[u32] {
        &self.thirds
    }
}

impl Cpu<'_> {
    pub(crate) fn load_as(
        &self,
        network: &Network,
        Evidence { counts, muted }: Evidence,
    ) -> Result<CpuNetwork> {
        let symmetric = network.kind().is_symmetric();
        let outline = Outline { muted, is_weighted: counts.is_some(), ..Outline::of(network) };
        CpuNetwork::new(
            outline,
            network.adjacency.clone(),
            network.thirds.clone(),
            counts.as_deref(),
            symmetric,
        )
    }
}

impl Networks for Cpu<'_> {
    type Network = CpuNetwork;
    type Graph = CpuGraph;

    /// The adjacency is shared, not copied.
    fn load(&self, network: &Network, options: &Options) -> Result<CpuNetwork> {
        self.observer.proceed()?;
        self.load_as(network, evidence(network, options))
    }

    fn outline(&self, network: &CpuNetwork) -> Outline {
        network.outline.clone()
    }

    fn adjacency<'n>(&self, network: &'n CpuNetwork) -> &'n Sparse {
        &network.adjacency
    }

    fn components(&self, network: &CpuNetwork) -> Result<Vec<u32>> {
        self.observer.proceed()?;
        Ok(components(&network.adjacency.pattern, &network.thirds, network.outline.kind))
    }

    fn pieces(&self, network: &CpuNetwork, members: &Members) -> Result<Vec<u32>> {
        self.observer.proceed()?;
        Ok(super::pieces::pieces(network, members))
    }

    fn graph(&self, network: &CpuNetwork, is_weighted: bool) -> Result<CpuGraph> {
        self.observer.proceed()?;
        let total =
            network.outline.total_weight(is_weighted, || self.row_sums(&network.adjacency, 1))?;
        Ok(CpuGraph::of(network, total))
    }
}

impl Sweeps for Cpu<'_> {
    type Counts = Counts;
    type EdgeMemory = EdgeMemory;

    fn read_off(
        &self,
        network: &CpuNetwork,
        scores: &[Option<Self::Block>],
        rule: ReadOff,
    ) -> Result<Counts> {
        Counts::read_off(network, &Vec::from_iter(scores.iter().map(Option::as_ref)), 1, rule)
    }

    fn edge_memory(&self, network: &CpuNetwork) -> Result<EdgeMemory> {
        EdgeMemory::new(network)
    }

    fn sweep(
        &self,
        network: &CpuNetwork,
        counts: &mut Counts,
        memory: &mut EdgeMemory,
        rules: &SweepRules,
    ) -> Result<SweepTally> {
        super::sweep::sweep(self, network, counts, memory, rules)
    }

    fn totals(&self, counts: &Counts) -> Result<Vec<f64>> {
        Ok(counts.totals())
    }

    fn pair_weights(
        &self,
        network: &CpuNetwork,
        counts: &Counts,
        lifts: &[(u32, u32, f64)],
        background: f64,
        stride: usize,
    ) -> Result<Vec<(u32, u32, f64)>> {
        super::pairs::pair_weights(self, network, counts, lifts, background, stride)
    }

    fn cohesion(&self, network: &CpuNetwork, members: &Counts) -> Result<Vec<Cohesion>> {
        super::cohesion::cohesion(self, network, members)
    }

    fn copy_counts(&self, counts: &Counts) -> Result<Counts> {
        counts.copy()
    }

    fn upload_counts(&self, shares: &Shares, weights: &[f32], most: usize) -> Result<Counts> {
        Counts::upload(shares, weights, most)
    }

    fn download(&self, counts: &Counts) -> Result<(Shares, Vec<f32>)> {
        Ok(counts.download())
    }
}
