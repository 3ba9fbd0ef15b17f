//! Between the communities that a user's or a tag's triples fall in, and its own.
//!
//! In the model of Anandkumar and Sedghi, a user wholly in one community still tags resources of the
//! others, at the rates in P. So the users' counts, the rows of F = Π_U' P, lie in a simplex whose
//! corners are P's rows, and their shares Π_U are their positions in it. Tags are alike, with P~.

use std::ops::Range;

use faer::linalg::solvers::{DenseSolveCore, Solve};
use faer::{Col, Mat};

use crate::backend::Backend;
use crate::base::Pair;
use crate::data::{Counts, RESOURCE, Schema, Shares, TAG, USER};
use crate::method::{Context, Method, Plan, components, tuning};

type Row = Vec<(u32, f32)>;

/// A folksonomy's connectivity.
pub(crate) struct Mixing {
    /// For users and for tags: column c has the proportions of the counts of a node wholly in community c.
    corners: [Mat<f64>; 2],
    inverses: [Mat<f64>; 2],
    /// For each type of node, how many triples a unit of share in each community brings, relative to the others.
    exposures: [Col<f64>; 3],
}

impl Mixing {
    pub fn applies(schema: &Schema, k: usize) -> bool {
        schema.has_triples() && k <= tuning::MOST_CORNERS
    }

    /// From a fit's `counts`, and from the rates in the `plan` if it has any.
    pub(super) fn estimate<B: Backend>(context: &Context<B>, plan: &Plan, counts: &Counts) -> Self {
        let k = counts.k();
        let rows = |side: usize| {
            let all = context.outline.types[side].clone().map(|node| counts.row(node));
            all.filter(|row| !row.is_empty()).map(Row::from)
        };
        let mut mixing = Self::with_corners([USER, TAG].map(|side| {
            let Some([within, across]) = plan.connectivity else {
                return purest_corners(rows(side), k);
            };
            let exposures = exposures(rows(side), k);
            let homes = components::homes(counts, &context.components);
            let rate =
                |c, d| if c == d { within } else { across * f64::from(homes[c] == homes[d]) };
            Mat::from_fn(k, k, |d, c| exposures[d] * rate(c, d))
        }));
        // The published read-off gives a resource's shares themselves, and all else gives shares of triples.
        let is_published = plan.method == Method::Paper && !plan.refines();
        for side in
            [USER, TAG, RESOURCE].into_iter().filter(|&side| side != RESOURCE || !is_published)
        {
            let mut undone = Vec::from_iter(rows(side));
            for row in &mut undone {
                mixing.undo(side, row);
            }
            mixing.exposures[side] = exposures(undone.into_iter(), k);
        }
        mixing
    }

    /// That of a fitted model with these `flows` and `shares`, among `k` communities of which the last may be new.
    pub fn restore(
        flows: [Vec<Pair>; 2],
        shares: &Shares,
        evidence: &[f32],
        types: &[Range<usize>],
        k: usize,
    ) -> Self {
        let mut mixing = Self::with_corners(flows.map(|flows| {
            let mut corners = Mat::zeros(k, k);
            for (source, target, weight) in flows {
                corners[(target as usize, source as usize)] = weight;
            }
            corners
        }));
        // The exposures were found from the counts, which in turn follow from them. Two rounds come close.
        for side in [USER, TAG, RESOURCE].repeat(2) {
            let placed = types[side]
                .clone()
                .filter(|&node| evidence[node] > 0.0 && !shares.row(node).is_empty());
            mixing.exposures[side] = exposures(
                placed.map(|node| mixing.exposed(side, shares.row(node), evidence[node])),
                k,
            );
        }
        mixing
    }

    fn with_corners(corners: [Mat<f64>; 2]) -> Self {
        let k = corners[0].nrows();
        let corners = corners.map(|corners| {
            let sums = Vec::from_iter(corners.col_iter().map(|corner| corner.sum()));
            Mat::from_fn(k, k, |d, c| {
                if sums[c] > 0.0 { corners[(d, c)] / sums[c] } else { f64::from(c == d) }
            })
        });
        let inverses = corners.each_ref().map(regularised_inverse);
        Self { corners, inverses, exposures: std::array::from_fn(|_| Col::ones(k)) }
    }

    /// From the counts of a node of the type `side` to numbers in proportion to its shares, with the same sum.
    pub(super) fn undo(&self, side: usize, row: &mut Row) {
        let sum = total(row);
        if let Some(inverse) = self.inverses.get(side) {
            multiply(inverse, row);
        }
        for (community, count) in row.iter_mut() {
            *count /= self.exposures[side][*community as usize] as f32;
        }
        rescale(row, sum);
    }

    /// The reverse.
    pub(super) fn redo(&self, side: usize, row: &mut Row) {
        *row = self.exposed(side, row, total(row));
        if let Some(corners) = self.corners.get(side) {
            multiply(corners, row);
            // A sweep would not have kept the small counts that every corner brings.
            let least = tuning::TRIPLES_DISCOUNT
                * row.iter().map(|entry| entry.1).fold(0.0, f32::max).min(1.0);
            row.retain(|entry| entry.1 > least);
        }
    }

    /// The weight from each community of the `nodes` of one type, given as shares and evidence, to each community of triples.
    pub(super) fn flows<'a>(
        &self,
        side: usize,
        nodes: impl Iterator<Item = (&'a [(u32, f32)], f32)>,
    ) -> Vec<Pair> {
        let corners = &self.corners[side];
        let mut weights = vec![0.0; corners.ncols()];
        for (community, count) in
            nodes.flat_map(|(shares, evidence)| self.exposed(side, shares, evidence))
        {
            weights[community as usize] += f64::from(count);
        }
        let pairs = (0..weights.len()).flat_map(|c| (0..corners.nrows()).map(move |d| (c, d)));
        pairs
            .map(|(c, d)| (c as u32, d as u32, weights[c] * corners[(d, c)]))
            .filter(|pair| pair.2 > 0.0)
            .collect()
    }

    /// How many of a node's `triples` each of its `shares` brings.
    fn exposed(&self, side: usize, shares: &[(u32, f32)], triples: f32) -> Row {
        let exposed =
            |&(c, share): &(u32, f32)| (c, share * self.exposures[side][c as usize] as f32);
        let mut row = Row::from_iter(shares.iter().map(exposed));
        rescale(&mut row, triples);
        row
    }
}

/// Replaces `row` by the positive entries of `matrix` times it.
fn multiply(matrix: &Mat<f64>, row: &mut Row) {
    let mut sums = vec![0.0; matrix.nrows()];
    for (community, count) in row.drain(..) {
        for (sum, factor) in sums.iter_mut().zip(matrix.col_as_slice(community as usize)) {
            *sum += f64::from(count) * factor;
        }
    }
    row.extend(
        (0..)
            .zip(sums)
            .map(|(community, sum)| (community, sum as f32))
            .filter(|entry| entry.1 > 0.0),
    );
}

fn rescale(row: &mut [(u32, f32)], wanted: f32) {
    let sum = total(row);
    for entry in row {
        entry.1 = entry.1 / sum * wanted;
    }
}

fn total(row: &[(u32, f32)]) -> f32 {
    row.iter().map(|entry| entry.1).sum()
}

/// For each community, the summed proportions of the nodes that are most nearly in it alone.
fn purest_corners(rows: impl Iterator<Item = Row>, k: usize) -> Mat<f64> {
    let mut groups = vec![Vec::new(); k];
    for mut row in rows {
        rescale(&mut row, 1.0);
        groups[row[0].0 as usize].push(row);
    }
    let mut corners = Mat::zeros(k, k);
    for (community, mut group) in groups.into_iter().enumerate() {
        group.sort_by(|a, b| b[0].1.total_cmp(&a[0].1));
        group.truncate(((tuning::PUREST * group.len() as f64) as usize).max(1));
        for (other, part) in group.into_iter().flatten() {
            corners[(other as usize, community)] += f64::from(part);
        }
    }
    corners
}

/// How many triples a unit of share in each community brings, relative to the others.
///
/// Shares sum to 1, so in the model a node's counts over these exposures have the same sum for every
/// node, and least squares of 1 / degree on the counts' proportions finds them. Real nodes differ
/// in activity too, so the exposures are kept only as far as they explain the degrees.
fn exposures(rows: impl Iterator<Item = Row>, k: usize) -> Col<f64> {
    let rows =
        Vec::from_iter(rows.map(|row| (f64::from(total(&row)), row)).filter(|own| own.0 > 0.0));
    let mean = rows.iter().map(|own| 1.0 / own.0).sum::<f64>() / rows.len() as f64;
    let mut gram = Mat::<f64>::identity(k, k) * 1e-9;
    let mut moments = Col::<f64>::zeros(k);
    let mut squares = 1e-12;
    for (degree, row) in rows {
        let target = 1.0 / degree / mean - 1.0;
        let parts =
            Vec::from_iter(row.iter().map(|&(c, count)| (c as usize, f64::from(count) / degree)));
        squares += target * target;
        for &(c, part) in &parts {
            moments[c] += part * target;
            for &(d, other) in &parts {
                gram[(d, c)] += part * other;
            }
        }
    }
    let deviations = gram.partial_piv_lu().solve(&moments);
    let explained = moments.transpose() * &deviations / squares;
    Col::from_fn(k, |c| {
        1.0 / (1.0 + explained * deviations[c]).max(1.0 / tuning::MOST_MAGNIFICATION)
    })
}

/// The inverse of `corners`, which move towards the identity for as long as it would magnify noise wildly.
fn regularised_inverse(corners: &Mat<f64>) -> Mat<f64> {
    let identity = Mat::<f64>::identity(corners.nrows(), corners.nrows());
    let parts = (1..=10).rev().map(|tenths| f64::from(tenths) / 10.0);
    let mut inverses =
        parts.map(|part| (part * corners + (1.0 - part) * &identity).partial_piv_lu().inverse());
    let is_mild = |inverse: &Mat<f64>| {
        inverse.is_all_finite() && inverse.norm_max() <= tuning::MOST_MAGNIFICATION
    };
    inverses.find(is_mild).unwrap_or_else(|| identity.clone())
}
