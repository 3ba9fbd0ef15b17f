//! Nodes as directions, and the communities whose mean directions are nearest: spherical k-means.

use faer::Mat;
use rayon::prelude::*;

use crate::backend::cpu::{Block, Cpu};
use crate::backend::{Algebra, Blocks};
use crate::base::Result;
use crate::base::dense::unit_columns;
use crate::data::{Partition, UNPLACED};
use crate::method::tuning;

/// Scales `row` to length 1, unless it is 0.
pub(super) fn to_unit(row: &mut [f32]) {
    let length = row.iter().map(|value| value * value).sum::<f32>().sqrt();
    for value in row.iter_mut().filter(|_| length > 0.0) {
        *value /= length;
    }
}

/// The rows that are not 0.
pub(super) fn filled(block: &Block) -> Vec<usize> {
    (0..block.rows).filter(|&row| block.row(row).iter().any(|&value| value != 0.0)).collect()
}

/// Some `rows` of `block`.
pub(super) fn some_rows(block: &Block, rows: &[usize]) -> Result<Block> {
    Block::from_rows(rows.len(), block.columns, |at, row| row.copy_from_slice(block.row(rows[at])))
}

/// Each row's largest column. A row of zeros has none.
pub(super) fn largest(scores: &Block) -> Partition {
    let label = |node: usize| {
        let row = scores.row(node);
        let best = (0..row.len()).max_by(|&a, &b| row[a].total_cmp(&row[b]).then(b.cmp(&a)));
        best.filter(|_| row.iter().any(|&score| score != 0.0)).map_or(UNPLACED, |at| at as u32)
    };
    let labels = (0..scores.rows).into_par_iter().with_min_len(4096).map(label).collect();
    Partition { labels, k: scores.columns }
}

/// Each node's direction from the mean of all, or 0 for a node of which nothing is known.
pub(super) struct Points<'a> {
    cpu: Cpu<'a>,
    directions: Block,
}

impl<'a> Points<'a> {
    /// Those of `rows` of length 1.
    pub fn new(cpu: Cpu<'a>, rows: &Block) -> Result<Self> {
        let known = filled(rows).len().max(1) as f64;
        let mean = cpu.cross(rows, &cpu.column(&vec![1.0; rows.rows])?)? / known;
        let directions = Block::from_rows(rows.rows, rows.columns, |node, row| {
            if rows.row(node).iter().any(|&value| value != 0.0) {
                for ((out, own), mean) in row.iter_mut().zip(rows.row(node)).zip(mean.col(0).iter())
                {
                    *out = own - *mean as f32;
                }
                to_unit(row);
            }
        })?;
        Ok(Self { cpu, directions })
    }

    pub fn of(&self, nodes: &[usize]) -> Result<Self> {
        Ok(Self { cpu: self.cpu, directions: some_rows(&self.directions, nodes)? })
    }

    /// The communities' mean directions, as columns, after the nodes of `partition` have settled among them.
    pub fn centres(&self, mut partition: Partition) -> Result<Mat<f64>> {
        let mut centres = self.means(&partition);
        for _ in 0..tuning::CENTRE_ROUNDS {
            let nearest = self.nearest(&centres)?;
            if nearest == partition || nearest.sizes().contains(&0) {
                break;
            }
            partition = nearest;
            centres = self.means(&partition);
        }
        Ok(centres)
    }

    fn means(&self, partition: &Partition) -> Mat<f64> {
        let mut sums = Mat::zeros(self.directions.columns, partition.k);
        for node in 0..self.directions.rows {
            let Some(label) = partition.get(node) else { continue };
            let column = sums.col_as_slice_mut(label as usize);
            for (sum, &value) in column.iter_mut().zip(self.directions.row(node)) {
                *sum += f64::from(value);
            }
        }
        unit_columns(sums.as_ref())
    }

    /// Each node's nearest of the `centres`, which are no more than the points' columns.
    pub fn nearest(&self, centres: &Mat<f64>) -> Result<Partition> {
        let Block { rows, columns, .. } = self.directions;
        let mut scores = self.cpu.zeros(rows, columns)?;
        scores.update(|node, row| row.copy_from_slice(self.directions.row(node)));
        self.cpu.transform(&mut scores, centres.as_ref())?;
        Ok(largest(&scores))
    }

    pub fn width(&self) -> usize {
        self.directions.columns
    }
}
