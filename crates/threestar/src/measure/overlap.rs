//! What the communities of two covers have in common.

use rayon::prelude::*;

use crate::data::Shares;

/// Sums over the nodes that two communities share.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Overlap {
    pub other: usize,
    pub nodes: usize,
    /// Of the products of the two weights.
    pub product: f64,
    /// Of the smaller weight.
    pub common: f64,
}

/// For each community of `own`, its overlaps with those of `other` that it meets.
pub(super) fn overlaps(own: &Shares, other: &Shares) -> Vec<Vec<Overlap>> {
    let scratch = || vec![Overlap::default(); other.k()];
    let rows = own.columns().into_par_iter().map_init(scratch, |sums, column| {
        let mut met = Vec::new();
        for (node, weight) in column {
            for &(community, other_weight) in other.row(node as usize) {
                let sum = &mut sums[community as usize];
                if sum.nodes == 0 {
                    met.push(community as usize);
                }
                sum.nodes += 1;
                sum.product += f64::from(weight) * f64::from(other_weight);
                sum.common += f64::from(weight.min(other_weight));
            }
        }
        met.into_iter().map(|other| Overlap { other, ..std::mem::take(&mut sums[other]) }).collect()
    });
    rows.collect()
}
