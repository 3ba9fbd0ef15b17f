//! Scoring found communities against known ones.
//!
//! ```
//! use threestar::Shares;
//! use threestar::measure::{Cover, Significance, evaluate};
//!
//! let halves = |first: u32, second: u32| {
//!     let entries = (0..20).map(|node| (node, if node < 10 { first } else { second }, 1.0));
//!     Shares::new(20, 2, entries.collect()).map(Cover::from_shares)
//! };
//! let scores = evaluate(&halves(1, 0)?, &halves(0, 1)?, Significance::default())?;
//! assert_eq!((scores.onmi, scores.error, scores.recovery_ratio), (1.0, Some(0.0), 1.0));
//! # Ok::<(), threestar::Error>(())
//! ```

mod overlap;
mod pairing;
mod partitions;
mod sets;

use serde::Serialize;

use overlap::Overlap;
pub use pairing::{Pair, Significance};
pub use partitions::modularity;

use crate::base::{Error, Result, best_assignment, require};
use crate::data::{MEMBER_THRESHOLD, Shares, normalise};

/// Communities over a numbered set of nodes.
#[derive(Debug, Clone, PartialEq)]
pub struct Cover {
    members: Shares,
    shares: Shares,
    has_shares: bool,
}

impl Cover {
    /// Communities with both members (the weights of `members` are ignored) and shares.
    pub fn new(members: Shares, shares: Shares) -> Self {
        Self { members, shares, has_shares: true }
    }

    /// Communities in which a node is a member where its share is its largest, or at least [`MEMBER_THRESHOLD`].
    pub fn from_shares(shares: Shares) -> Self {
        let members = Shares::from_rows(shares.node_count(), shares.k(), |node, row| {
            let largest = shares.row(node).first().map_or(0.0, |main| f64::from(main.1));
            row.extend(shares.members(node, MEMBER_THRESHOLD.min(largest)));
        });
        Self::new(members, shares)
    }

    /// Plain sets. Where shares are needed, a node is split equally among its sets.
    pub fn from_members(members: Shares) -> Self {
        let shares = Shares::from_rows(members.node_count(), members.k(), |node, row| {
            row.extend(members.row(node).iter().map(|entry| (entry.0, 1.0)));
            normalise(row, 0.0);
        });
        Self { members, shares, has_shares: false }
    }
}

/// How well found communities match the true ones.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Evaluation {
    /// Overlapping normalised mutual information, over the larger entropy (McDaid, Greene and
    /// Hurley, 2011). 1 is a perfect match.
    pub onmi: f64,
    /// Each community's F1 with its best match, averaged over both directions (Yang and Leskovec, 2013).
    pub f1: f64,
    /// Normalised mutual information of the nodes' main communities, over the mean entropy. It leaves out
    /// nodes that tie between true communities, and so there is none if all do.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub nmi: Option<f64>,
    /// The adjusted Rand index of the same.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ari: Option<f64>,
    /// The fraction of membership that is misplaced, under the best one-to-one pairing. It needs
    /// shares on both sides.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<f64>,
    /// The fraction of true communities with a significant pair.
    pub recovery_ratio: f64,
    /// The sum of the pairs' errors, over the number of true communities.
    pub error_score: f64,
    /// The significant pairs, by true community and then best first.
    #[serde(skip)]
    pub pairs: Vec<Pair>,
}

/// Scores `found` against `truth`.
///
/// # Errors
/// If the two do not number the same nodes alike, the truth is empty, or the level of significance is not below 0.5.
pub fn evaluate(found: &Cover, truth: &Cover, significance: Significance) -> Result<Evaluation> {
    let nodes = truth.shares.node_count();
    let agree = |cover: &Cover| {
        [cover.members.node_count(), cover.shares.node_count()] == [nodes; 2]
            && cover.members.k() == cover.shares.k()
    };
    if !agree(found) || !agree(truth) {
        return Err(Error::InvalidInput(
            "the covers differ in their numbers of nodes or communities".into(),
        ));
    }
    require(
        significance.level > 0.0 && significance.level < 0.5,
        "the p-value must be above 0 and below 0.5",
    )?;
    let true_totals = truth.shares.totals();
    let true_k = true_totals.iter().filter(|&&total| total > 0.0).count();
    if true_k == 0 {
        return Err(Error::InvalidInput("the truth has no communities".into()));
    }

    let (onmi, f1) = sets::onmi_and_f1(&found.members, &truth.members);
    let overlaps = overlap::overlaps(&truth.shares, &found.shares);
    let error = (found.has_shares && truth.has_shares).then(|| {
        let common =
            |row: &Vec<Overlap>| Vec::from_iter(row.iter().map(|own| (own.other, own.common)));
        let common = Vec::from_iter(overlaps.iter().map(common));
        let paired = common.iter().zip(best_assignment(&common, found.shares.k()));
        let placed: f64 = paired
            .filter_map(|(row, other)| row.iter().find(|own| Some(own.0) == other))
            .map(|own| own.1)
            .sum();
        (1.0 - placed / true_totals.iter().sum::<f64>()).max(0.0)
    });
    let pairs = pairing::significant_pairs(&found.shares, &truth.shares, &overlaps, significance);
    let main = partitions::Contingency::of(&found.shares, &truth.shares);
    Ok(Evaluation {
        onmi,
        f1,
        nmi: main.as_ref().map(partitions::Contingency::nmi),
        ari: main.as_ref().map(partitions::Contingency::ari),
        error,
        recovery_ratio: pairs.chunk_by(|a, b| a.truth == b.truth).count() as f64 / true_k as f64,
        error_score: pairs.iter().fold(0.0, |sum, pair| sum + pair.error) / true_k as f64,
        pairs,
    })
}
