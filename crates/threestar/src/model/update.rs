//! Taking in new edges.

use super::{Degrees, Directory, Model};
use crate::backend::Networks;
use crate::backend::cpu::Cpu;
use crate::flat::Site;
use crate::network::RESOURCE;
use crate::refine::{Fitted, Structure, refine};
use crate::{
    Findings, Hierarchy, Network, Observer, Options, Purity, Result, Shares, Stage, findings,
};

/// The first sweep cannot leave edges out, and the next makes up for it.
const LEAST_SWEEPS: usize = 2;

/// The further sweeps, if all edges were new.
const MORE_SWEEPS: f64 = 80.0;

/// With less than this fraction of new edges, only the nodes at their ends are refined.
const FEW: f64 = 0.02;

impl Model {
    /// The model and the network after `edges` are added to the `network` that was fitted.
    ///
    /// The refinement goes on from the present shares, so the communities keep their numbers, and no
    /// new one can appear. An edge that is there already gains weight, and counts among the new
    /// network's [`repeats`](crate::Cleaning::repeats).
    pub fn update(
        &self,
        network: &Network,
        edges: &Network,
        observer: &dyn Observer,
    ) -> Result<(Self, Network)> {
        self.require_fitted_to(network)?;
        let (network, old, numbers) = network.joined(edges, &Directory::new(self).known(edges)?)?;
        let carried = |shares: &Shares, scale: &(dyn Fn(usize) -> f32 + Sync)| {
            Shares::from_rows(old.len(), shares.k(), |node, row| {
                row.extend(
                    old[node]
                        .iter()
                        .flat_map(|&old| shares.row(old))
                        .map(|&(c, share)| (c, share * scale(node))),
                );
            })
        };

        observer.stage(Stage::Refine);
        let cpu = Cpu::new(observer);
        let mut loaded = cpu.load(&network, &self.options)?;
        let added = edges.edge_count() as f64 / network.edge_count() as f64;
        let mut resting = vec![added < FEW; old.len()];
        for (node, &number) in numbers.iter().enumerate() {
            resting[number as usize] &= edges.degree(node) == 0;
        }
        loaded.resting = resting;
        let site = Site::new(&cpu, &loaded)?;
        let before = carried(&self.shares, &|node| site.weights[node]);
        let fitted = Fitted {
            counts: site.upload(&before)?,
            structure: Structure::of_model(self, network.edge_count()),
            learned: self.learned.clone(),
        };
        let options = Options {
            refine: (!self.options.refines()).then_some(true).or(self.options.refine),
            holdout: None,
            ..self.options.clone()
        };
        let sweeps = LEAST_SWEEPS + (MORE_SWEEPS * added) as usize;
        let fitted = refine(
            &cpu,
            &loaded,
            fitted,
            &Options { sweeps: Some(sweeps), ..options.clone() },
            observer,
        )?;

        observer.stage(Stage::Describe);
        let Hierarchy { leaves, steps, leaf_of } = &self.hierarchy;
        let leaves = leaves.as_ref().map(|leaves| carried(leaves, &|_| 1.0));
        let hierarchy = Hierarchy { leaves, steps: steps.clone(), leaf_of: leaf_of.clone() };
        let findings = findings::collect_again(
            &site,
            fitted,
            (self, &before),
            (&old, &loaded.resting),
            &hierarchy,
            &options,
        )?;
        // New resources have not been through the rank test.
        let purity = self.purity.as_ref().map(|purity| {
            let first = self.nodes_of(RESOURCE).start;
            let tested = |old: &Option<usize>| {
                old.map_or((0.0, false), |old| {
                    (purity.values[old - first], purity.pure[old - first])
                })
            };
            let (values, pure) =
                old[site.outline.types[RESOURCE].clone()].iter().map(tested).unzip();
            Purity { values, pure, ..*purity }
        });
        let findings = Findings { purity, ..findings };
        Ok((Self::describe(&network, Degrees::of(&network), findings, &options), network))
    }
}
