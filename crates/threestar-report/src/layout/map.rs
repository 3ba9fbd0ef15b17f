//! The map of communities.

use std::collections::{BTreeMap, HashMap};

use super::forces::{Forces, RADIUS, Spring, spiral};
use super::{Disc, Layout, Line};
use crate::scene::Scene;

/// A disc for each of the `shown` communities, whose area is its number of members, with lines to its closest neighbours.
pub(crate) fn map(scene: &Scene, shown: &[usize]) -> Layout {
    let sizes = Vec::from_iter(shown.iter().map(|&own| scene.model.communities[own].size as f64));
    let mean = (sizes.iter().sum::<f64>() / sizes.len() as f64).max(f64::MIN_POSITIVE);
    let radii = Vec::from_iter(sizes.iter().map(|size| RADIUS * (size / mean).sqrt()));

    let places: HashMap<usize, usize> = shown.iter().copied().zip(0..).collect();
    let ties_each = if shown.len() > 60 { 2 } else { 3 };
    let mut ties = BTreeMap::new();
    for (place, &community) in shown.iter().enumerate() {
        let all = scene.communities[community].neighbours.iter().map(|other| other.tie);
        let on_map = all.filter_map(|tie| Some((*places.get(&tie.community)?, tie)));
        for (other, tie) in on_map.take(ties_each) {
            let strength: &mut f64 = ties.entry([place.min(other), place.max(other)]).or_default();
            *strength = strength.max(tie.links);
        }
    }
    let strongest = ties.values().copied().fold(f64::MIN_POSITIVE, f64::max);
    let widest = (30.0 / (shown.len() as f64).sqrt()).min(5.0);
    let line = |(&ends, strength): (&[usize; 2], &f64)| Line {
        ends,
        width: 0.4 + widest * strength / strongest,
    };
    let spring = |(&ends, strength): (&[usize; 2], &f64)| Spring {
        ends,
        strength: 0.05 + 0.25 * (strength / strongest).sqrt(),
    };

    let forces = Forces {
        // A disc of no size cannot be pushed aside.
        radii: radii.iter().map(|radius| radius.max(0.1)).collect(),
        starts: (0..shown.len()).map(|place| spiral(place, 3.0 * RADIUS)).collect(),
        springs: ties.iter().map(spring).collect(),
        slack: RADIUS,
        repulsion: 25.0,
        gap: 0.4 * RADIUS,
    };
    let discs = shown.iter().zip(forces.settle()).zip(radii);
    Layout::new(
        discs.map(|((&item, centre), radius)| Disc { item, centre, radius }).collect(),
        ties.iter().map(line).collect(),
    )
}
