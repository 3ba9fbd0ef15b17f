//! A model's offered levels, and how each divides into the next.

use std::borrow::Cow;
use std::collections::BTreeMap;

use threestar::{Model, Network, Observer, Result};

const FEW: usize = 1000;

pub(crate) struct Level<'a> {
    pub model: Cow<'a, Model>,
    /// The number that a cut is asked for, unless this is the model's own level.
    pub cut: Option<usize>,
    pub stability: Option<f64>,
}

impl<'a> Level<'a> {
    pub fn own(model: &'a Model) -> Self {
        let offer = model.levels.offered.iter().find(|offer| offer.k == model.k());
        Self { model: Cow::Borrowed(model), cut: None, stability: offer.map(|own| own.stability) }
    }

    /// The model's own level and the offered ones, from coarse to fine. If none is finer, and
    /// the communities are few, the finest is added, so that they still open into parts.
    pub fn all(
        model: &'a Model,
        network: Option<&Network>,
        observer: &dyn Observer,
    ) -> Result<Vec<Self>> {
        let offered = &model.levels.offered;
        let mut wanted = Vec::from_iter(offered.iter().map(|own| (own.k, Some(own.stability))));
        if (2..=FEW).contains(&model.k()) && offered.iter().all(|offer| offer.k <= model.k()) {
            wanted.push((model.finest(), None));
        }
        let reachable = model.hierarchy.coarsest()..=model.finest();
        let mut levels = vec![Self::own(model)];
        for (k, stability) in wanted {
            if k != model.k() && reachable.contains(&k) {
                let cut = model.cut(Some(k), None, network, observer)?;
                levels.push(Self { model: Cow::Owned(cut), cut: Some(k), stability });
            }
        }
        // A cut can leave some communities empty, and so repeat another level's number.
        levels.sort_by_key(|level| level.model.k());
        levels.dedup_by_key(|level| level.model.k());
        Ok(levels)
    }
}

/// The number of nodes that have each pair of main communities, at a `coarse` level and a `fine` one.
pub(crate) fn flows(coarse: &Model, fine: &Model) -> BTreeMap<[usize; 2], usize> {
    let mut flows = BTreeMap::new();
    for rows in coarse.shares.rows().zip(fine.shares.rows()) {
        if let ([whole, ..], [part, ..]) = rows {
            *flows.entry([whole.0 as usize, part.0 as usize]).or_default() += 1;
        }
    }
    flows
}

/// For each community of a `fine` level, the `coarse` one that holds most of its nodes.
/// The levels are refined apart, so they need not nest exactly.
pub(crate) fn parents(coarse: &Model, fine: &Model) -> Vec<Option<usize>> {
    let mut parents = vec![None; fine.k()];
    let mut most = vec![0; fine.k()];
    for ([whole, part], nodes) in flows(coarse, fine) {
        if nodes > most[part] {
            most[part] = nodes;
            parents[part] = Some(whole);
        }
    }
    parents
}
