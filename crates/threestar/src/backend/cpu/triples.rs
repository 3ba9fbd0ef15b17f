//! A folksonomy's resources as stars, and as small user-by-tag cores.

use std::sync::Arc;

use faer::linalg::matmul::matmul;
use faer::{Accum, Col, Mat, MatMut, MatRef, Par};
use rayon::prelude::*;

use super::block::Block;
use super::dense::narrow;
use super::{Cpu, CpuNetwork, Sparse};
use crate::backend::{Leaves, Triples};
use crate::base::{Pattern, Result, offsets};
use crate::data::{RESOURCE, TAG};

/// The resources whose cores exist at one time, in each thread.
const BATCH: usize = 64;

impl CpuNetwork {
    /// The user, the tag (each counted from 0) and the weight of each of a resource's triples.
    pub(crate) fn triples(
        &self,
        resource: usize,
    ) -> impl Iterator<Item = (usize, usize, f32)> + '_ {
        let node = self.outline.types[RESOURCE].start + resource;
        let first_tag = self.outline.types[TAG].start;
        let users = &self.thirds[self.adjacency.pattern.span(node)];
        self.adjacency
            .row(node)
            .zip(users)
            .map(move |((tag, weight), &user)| (user as usize, tag - first_tag, weight))
    }

    /// A row for each resource, from the (column, weight) that `fill` lists. Repeats are added up.
    fn resource_rows(
        &self,
        width: usize,
        fill: impl Fn(usize, &mut Vec<(u32, f32)>) + Sync,
    ) -> Result<Sparse> {
        let rows = (0..self.outline.types[RESOURCE].len()).into_par_iter().map_init(
            Vec::new,
            |entries, resource| {
                entries.clear();
                fill(resource, entries);
                entries.sort_by_key(|entry| entry.0);
                entries
                    .chunk_by(|a, b| a.0 == b.0)
                    .map(|same| (same[0].0, same.iter().map(|entry| entry.1).sum()))
                    .collect()
            },
        );
        let rows: Vec<Vec<(u32, f32)>> = rows.collect();

        let columns = rows.iter().flatten().map(|entry| entry.0).collect();
        let pattern = Pattern { offsets: offsets(rows.iter().map(Vec::len)), columns, width };
        Sparse::from_rows(Arc::new(pattern), false, |row, out| {
            out.iter_mut().zip(&rows[row]).for_each(|(out, entry)| *out = entry.1)
        })
    }
}

impl Cpu<'_> {
    /// [`Triples::cores`], where `triples` gives the user's and the tag's row of each triple of a resource, and its weight.
    pub(crate) fn sum_cores<'b, I: Iterator<Item = (&'b [f32], &'b [f32], f32)>>(
        &self,
        side: usize,
        triples: impl Fn(usize) -> I + Sync,
        coefficients: &Block,
        weights: &Block,
    ) -> Result<Mat<f64>> {
        self.sum_over_rows(
            0..coefficients.rows,
            (side * side, coefficients.columns),
            |rows, mut sum| {
                let chosen: Vec<usize> =
                    rows.filter(|&resource| weights.row(resource)[0] != 0.0).collect();
                let mut cores = vec![0.0; BATCH * side * side];
                let mut user_rows = Vec::new();
                let mut tag_rows = Vec::new();
                for batch in chosen.chunks(BATCH) {
                    for (core, &resource) in cores.chunks_exact_mut(side * side).zip(batch) {
                        for (user, tag, weight) in triples(resource) {
                            user_rows.extend(user.iter().map(|value| weight * value));
                            tag_rows.extend_from_slice(tag);
                        }
                        let [left, right] = [&user_rows, &tag_rows].map(|rows| {
                            MatRef::from_column_major_slice(rows, side, rows.len() / side)
                        });
                        let core = MatMut::from_column_major_slice_mut(core, side, side);
                        matmul(
                            core,
                            Accum::Replace,
                            left,
                            right.transpose(),
                            weights.row(resource)[0],
                            Par::Seq,
                        );
                        user_rows.clear();
                        tag_rows.clear();
                    }
                    let cores = MatRef::from_column_major_slice(&cores, side * side, BATCH)
                        .subcols(0, batch.len());
                    let factors = Mat::from_fn(batch.len(), coefficients.columns, |i, j| {
                        coefficients.row(batch[i])[j]
                    });
                    matmul(sum.as_mut(), Accum::Add, cores, factors, 1.0, Par::Seq);
                }
            },
        )
    }
}

impl Triples for Cpu<'_> {
    fn resource_stars(&self, network: &CpuNetwork, leaves: Leaves) -> Result<Sparse> {
        if leaves == Leaves::Marginals {
            let tags = &network.outline.types[TAG];
            return network.resource_rows(tags.end, |resource, entries| {
                entries.extend(
                    network.triples(resource).map(|(user, _, weight)| (user as u32, weight)),
                );
                entries.extend(
                    network
                        .triples(resource)
                        .map(|(_, tag, weight)| ((tags.start + tag) as u32, weight)),
                );
            });
        }
        let all = (0..network.outline.types[RESOURCE].len())
            .flat_map(|resource| network.triples(resource));
        let mut pairs: Vec<(u32, u32)> =
            all.map(|(user, tag, _)| (tag as u32, user as u32)).collect();
        pairs.par_sort_unstable();
        pairs.dedup();
        network.resource_rows(pairs.len(), |resource, entries| {
            let column = |user: usize, tag: usize| {
                pairs.partition_point(|&pair| pair < (tag as u32, user as u32))
            };
            entries.extend(
                network
                    .triples(resource)
                    .map(|(user, tag, weight)| (column(user, tag) as u32, weight)),
            );
        })
    }

    fn cores(
        &self,
        network: &CpuNetwork,
        [users, tags]: [&Block; 2],
        coefficients: &Block,
        weights: &Block,
    ) -> Result<Mat<f64>> {
        let triples = |resource: usize| {
            network
                .triples(resource)
                .map(|(user, tag, weight)| (users.row(user), tags.row(tag), weight))
        };
        self.sum_cores(users.columns, triples, coefficients, weights)
    }

    fn singular_values(&self, coordinates: &Block, cores: MatRef<f64>) -> Result<Vec<[f32; 2]>> {
        let (cores, side) = (narrow(cores), cores.nrows().isqrt());
        let mut values = vec![[0.0; 2]; coordinates.rows];
        values.par_chunks_mut(BATCH).enumerate().try_for_each_init(
            Vec::new,
            |buffer, (batch, values)| {
                self.observer.proceed()?;
                buffer.resize(values.len() * side * side, 0.0);
                let rows = coordinates.view(batch * BATCH..batch * BATCH + values.len());
                let projected =
                    MatMut::from_column_major_slice_mut(buffer, side * side, values.len());
                matmul(projected, Accum::Replace, &cores, rows.transpose(), 1.0, Par::Seq);
                let mut scratch = [Col::zeros(side), Col::zeros(side)];
                for (values, core) in values.iter_mut().zip(buffer.chunks_exact_mut(side * side)) {
                    let mut core = MatMut::from_column_major_slice_mut(core, side, side);
                    let [first, second] = [(); 2].map(|()| deflate(core.as_mut(), &mut scratch));
                    *values = [first.max(second), first.min(second)];
                }
                Ok(())
            },
        )?;
        Ok(values)
    }
}

/// Takes the top singular pair out of `matrix`, and returns its value. A few power iterations
/// are enough: they are slow only where two values are nearly equal, and then either will do.
fn deflate(matrix: MatMut<f32>, [left, right]: &mut [Col<f32>; 2]) -> f32 {
    let view = matrix.as_ref();
    let longest = view
        .col_iter()
        .map(|column| (column.transpose() * column, column))
        .max_by(|a, b| a.0.total_cmp(&b.0));
    left.copy_from(longest.expect("a core has a column").1);
    for iteration in 0..4 {
        if iteration > 0 {
            let scale = 1.0 / (right.transpose() * &*right).sqrt().max(1e-18);
            matmul(left.as_mut(), Accum::Replace, view, right.as_ref(), scale, Par::Seq);
        }
        *left *= faer::Scale(1.0 / (left.transpose() * &*left).sqrt().max(1e-18));
        matmul(right.as_mut(), Accum::Replace, view.transpose(), left.as_ref(), 1.0, Par::Seq);
    }
    matmul(matrix, Accum::Add, left.as_ref(), right.transpose(), -1.0, Par::Seq);
    right.norm_l2()
}
