//! From communities to a model, measured and in the network's own ids and units.

use super::enrichment::traits;
use super::rates::rates;
use super::{Community, Model, ModelParts, Trait};
use crate::backend::{Backend, Cohesion};
use crate::base::Result;
use crate::data::{Memberships, Partition};
use crate::method::{Communities, Context, Hierarchy, Options, Provenance};

impl Model {
    /// The model of what was `found`. Without a `hierarchy`, one is made by merging its communities.
    pub(crate) fn describe<B: Backend>(
        context: &Context<B>,
        found: Communities,
        Provenance { levels, spectrum, purity, .. }: Provenance,
        hierarchy: Option<Hierarchy>,
        options: &Options,
    ) -> Result<Self> {
        let Communities { memberships, evidence, flows, agreement, stabilities, learned, names } =
            found;
        let merger =
            hierarchy.is_none().then(|| context.merger(&memberships.shares)).transpose()?;
        let mut hierarchy = hierarchy.unwrap_or_else(|| Hierarchy::flat(memberships.shares.k()));
        // The merging is serial, and the measuring has the other threads meanwhile.
        let communities = rayon::in_place_scope(|scope| {
            if let Some(merger) = merger {
                scope.spawn(|_| hierarchy.steps = merger.reduce(1));
            }
            measure(Some(context), &memberships, stabilities)
        })?;

        let mut sources = context.sources.clone();
        if let Some((attributes, learned)) = context.attributes.as_ref().zip(learned.as_ref()) {
            let main = Partition::of_main(&memberships.shares);
            let across = (learned.linking_across > 0).then_some(learned.background);
            let ignoring = across.map_or_else(|| context.mixing(&main), |own| Ok(own.into()))?;
            let edges = (1.0 - ignoring) * context.total_weight();
            attributes.weigh(
                &mut sources,
                &memberships.shares,
                context.nats_per_edge(&main, across)?,
                edges,
            )?;
        }
        let traits = traits_in(context, &memberships)?;
        let Memberships { shares, least } = memberships;
        let Context { nodes, degrees, weights, outline, .. } = context;
        let placed = || (0..weights.len()).filter(|&node| !shares.row(node).is_empty());
        let mut strengths = vec![0.0; weights.len()];
        for node in placed() {
            strengths[node] =
                degrees.weights[node] * f64::from((evidence[node] / weights[node]).min(1.0));
        }
        let weight =
            placed().map(|node| degrees.weights[node]).sum::<f64>() / outline.kind.ends() as f64;
        let mut model = Self(ModelParts {
            kind: outline.kind,
            ids: nodes.ids().to_vec(),
            labels: nodes.labels().to_vec(),
            degrees: degrees.counts.clone(),
            weight_scale: outline.scale,
            options: Options { max_memory: None, ..options.clone() },
            connectivity: Vec::new(),
            holdout: None,
            least_shares: least,
            shares,
            agreement,
            strengths,
            evidence,
            communities,
            names,
            traits,
            sources,
            hierarchy,
            levels,
            spectrum,
            learned,
            purity,
        });
        model.0.connectivity = rates(&model, &flows, weight);
        Ok(model)
    }

    /// What its start saw, for one that goes on from it.
    pub(crate) fn provenance(&self) -> Provenance {
        Provenance {
            level: None,
            levels: self.levels.clone(),
            spectrum: self.spectrum.clone(),
            purity: self.purity.clone(),
            steering: None,
        }
    }

    /// Offers the levels of the hierarchy that stand out, if the start had none to offer.
    pub(crate) fn with_offers(mut self) -> Self {
        if self.levels.offered.is_empty() {
            let mass: f64 = self.communities.iter().map(|own| own.mass).sum();
            let stable: f64 =
                self.communities.iter().map(|own| own.mass * own.stability.unwrap_or(0.0)).sum();
            let k = self.k();
            let asked = self.options.k.unwrap_or(k);
            self.0.levels.offer_from_tree(k, asked, &self.0.hierarchy.steps, stable / mass);
        }
        self
    }

    /// Without the offers that a cut can no longer give.
    pub(crate) fn with_reachable_offers(mut self) -> Self {
        let levels = self.hierarchy.coarsest()..=self.finest();
        self.0.levels.offered.retain(|offer| levels.contains(&offer.k));
        self
    }

    /// The same nodes with other `memberships`. `numbers` has the new number of each community that is still in one piece.
    pub(crate) fn with_level<B: Backend>(
        &self,
        context: Option<&Context<B>>,
        memberships: Memberships,
        stabilities: Vec<Option<f64>>,
        numbers: &[Option<u32>],
        hierarchy: Hierarchy,
        options: &Options,
    ) -> Result<Self> {
        let k = memberships.shares.k();
        Ok(Self(ModelParts {
            names: self.merged_names(numbers, k),
            traits: context.map_or_else(
                || Ok(self.kept_traits(numbers, k)),
                |own| traits_in(own, &memberships),
            )?,
            communities: measure(context, &memberships, stabilities)?,
            connectivity: self.merged_rates(numbers),
            shares: memberships.shares,
            least_shares: memberships.least,
            options: Options { max_memory: None, ..options.clone() },
            holdout: None,
            hierarchy,
            ..self.0.clone()
        }))
    }
}

fn traits_in<B: Backend>(
    context: &Context<B>,
    memberships: &Memberships,
) -> Result<Vec<Vec<Trait>>> {
    context.attributes.as_ref().map_or(Ok(Vec::new()), |own| traits(&own.features, memberships))
}

/// Each community's size, and its quality if the edges are at hand.
fn measure<B: Backend>(
    context: Option<&Context<B>>,
    memberships: &Memberships,
    stabilities: Vec<Option<f64>>,
) -> Result<Vec<Community>> {
    let sizes = memberships.sizes().into_iter().zip(memberships.shares.totals()).zip(stabilities);
    let mut communities = Vec::from_iter(sizes.map(|((size, mass), stability)| Community {
        size,
        mass,
        internal: None,
        lift: None,
        conductance: None,
        stability,
    }));
    let Some(context) = context else { return Ok(communities) };
    let members = context.upload(communities.len(), |node| memberships.of(node).iter().copied())?;
    let total = context.total_weight();
    let ratio =
        |part: f64, whole: f64| Some(if part > 0.0 && whole > 0.0 { part / whole } else { 0.0 });
    for (community, cohesion) in
        communities.iter_mut().zip(context.backend.cohesion(&context.network, &members)?)
    {
        let Cohesion { volume, inside, links, within } = cohesion;
        community.internal = ratio(within.min(links), links);
        community.lift = ratio(within, links * links / total);
        community.conductance =
            ratio(volume - inside, volume.min(total - volume).max(volume - inside));
    }
    Ok(communities)
}
