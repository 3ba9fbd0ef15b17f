//! From counts to shares.

use crate::Shares;
use crate::method::members::LIKE_THE_MAIN;
use crate::shares::normalise;

/// Smaller shares are not worth a row, unless the node has so many that they are like its main one.
const LEAST_SHARE: f32 = 0.005;

/// How far small counts are doubted.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Shrinkage {
    /// Counts below this fraction of a node's largest are dropped, and the rest stand as they are.
    Floor(f32),
    /// One or two edges into a community are as often noise as membership, so a count n stands
    /// for n³ / (n² + 4): large counts keep their ratios, and ties stay ties.
    Uniform,
    /// Where pure nodes live beside very mixed ones, the doubt falls on nodes that look pure, and
    /// the mixed ones are evened out a little instead.
    ByPurity,
}

pub(crate) fn shares(counts: &Shares, shrinkage: Shrinkage) -> Shares {
    Shares::from_rows(counts.node_count(), counts.k(), |node, row| {
        let counts = counts.row(node);
        let Some(&(_, largest)) = counts.first() else { return };
        // Dividing by the largest keeps the cube of a light node's counts within f32.
        let doubted = |count: f32, doubt: f32| (count / largest).powi(3) / (count * count + doubt);
        let top = largest / counts.iter().map(|entry| entry.1).sum::<f32>();
        let evidence = |count: f32| match shrinkage {
            Shrinkage::Floor(floor) => {
                if count >= floor * largest {
                    count
                } else {
                    0.0
                }
            }
            Shrinkage::Uniform => doubted(count, 4.0),
            Shrinkage::ByPurity => {
                doubted(count + 0.5 * (1.0 - top) * largest.min(1.0), 8.0 * top.powi(5))
            }
        };
        row.extend(counts.iter().map(|&(community, count)| (community, evidence(count))));
        let (main, sum) = (row[0].1, row.iter().map(|entry| entry.1).sum::<f32>());
        normalise(row, LEAST_SHARE.min(LIKE_THE_MAIN * main / sum));
    })
}
