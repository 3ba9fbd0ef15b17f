//! Compressed sparse rows.

use std::ops::Range;

/// Which entries of a sparse matrix are filled, row by row.
#[derive(Debug, Clone, PartialEq, serde::Serialize, serde::Deserialize)]
pub(crate) struct Pattern {
    pub offsets: Vec<usize>,
    pub columns: Vec<u32>,
    pub width: usize,
}

impl Pattern {
    pub fn height(&self) -> usize {
        self.offsets.len() - 1
    }

    #[inline]
    pub fn span(&self, row: usize) -> Range<usize> {
        self.offsets[row]..self.offsets[row + 1]
    }

    /// The sum of a row's `weights`, which are all 1 if there are none.
    pub fn weight_of(&self, row: usize, weights: Option<&[f64]>) -> f64 {
        let span = self.span(row);
        weights.map_or(span.len() as f64, |weights| {
            weights[span].iter().fold(0.0, |sum, weight| sum + weight)
        })
    }

    /// The row that holds `entry`.
    pub fn row_of(&self, entry: usize) -> usize {
        self.offsets.partition_point(|&start| start <= entry) - 1
    }

    #[inline]
    pub fn row(&self, row: usize) -> &[u32] {
        &self.columns[self.span(row)]
    }
}

/// Cuts the entries of a sparse matrix into a slice for each `rows` consecutive rows.
pub(crate) fn split_rows<'a, T>(
    mut entries: &'a mut [T],
    offsets: &[usize],
    rows: usize,
) -> Vec<&'a mut [T]> {
    let last = offsets.len() - 1;
    (0..last)
        .step_by(rows)
        .map(|first| {
            let length = offsets[(first + rows).min(last)] - offsets[first];
            entries.split_off_mut(..length).expect("offsets lie within the entries")
        })
        .collect()
}

/// The running totals of `lengths`, from 0.
pub(crate) fn offsets(lengths: impl IntoIterator<Item = usize>) -> Vec<usize> {
    let mut total = 0;
    let ends = lengths.into_iter().map(|length| {
        total += length;
        total
    });
    std::iter::once(0).chain(ends).collect()
}

/// The places in `labels` by their label below `k`, and where each label's start. Other labels are left out.
pub(crate) fn grouped(labels: &[u32], k: usize) -> (Vec<usize>, Vec<u32>) {
    let mut starts = vec![0; k + 2];
    let kept = || labels.iter().map(|&label| label as usize).zip(0..).filter(|own| own.0 < k);
    for (label, _) in kept() {
        starts[label + 2] += 1;
    }
    for label in 2..k + 2 {
        starts[label] += starts[label - 1];
    }
    let mut places = vec![0; starts[k + 1]];
    for (label, place) in kept() {
        places[starts[label + 1]] = place;
        starts[label + 1] += 1;
    }
    starts.pop();
    (starts, places)
}

/// Whether `offsets` rise from 0 to `total`.
pub(crate) fn are_offsets(offsets: &[usize], total: usize) -> bool {
    (offsets.first(), offsets.last()) == (Some(&0), Some(&total)) && offsets.is_sorted()
}
