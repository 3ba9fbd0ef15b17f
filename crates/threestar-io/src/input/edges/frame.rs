//! A table of edges that is already in memory, by columns.

use std::path::Path;

use threestar::{IdColumn, Kind, Network, NetworkBuilder, Observer, Stage, message};

use super::layout::Layout;
use crate::input::{EdgeList, IN_MEMORY, ReadOptions, builders, finish, refused_weight};
use crate::table::Head;
use crate::{Error, Result};

/// Which columns of a table in memory hold the edges, by the rules for a file.
#[derive(Debug, Clone)]
pub struct Frame {
    layout: Layout,
    options: ReadOptions,
}

impl Frame {
    /// For the table with this `head`.
    pub fn new(head: &Head, options: ReadOptions) -> Result<Self> {
        options.require_none_for_files()?;
        let layout = Layout::new(head, &options)
            .map_err(|cause| Error::input(Path::new(IN_MEMORY), cause))?;
        Ok(Self { layout, options })
    }

    /// What a row means.
    pub fn kind(&self) -> Kind {
        self.layout.kind
    }

    /// The places of the columns of the ends, and of the weights.
    pub fn columns(&self) -> (&[usize], Option<usize>) {
        (&self.layout.ends, self.layout.weight)
    }

    /// Empties those of the `ids` at an `end` that stand for no node, such as `NA` among numbers.
    pub fn clear_blanks(&self, end: usize, ids: &mut [String]) {
        for id in ids.iter_mut().filter(|id| self.layout.is_blank(end, id.trim())) {
            id.clear();
        }
    }

    /// The network of those columns. `nodes` lists, for each type or for none, those that may have no edge.
    pub fn read(
        &self,
        ends: &[IdColumn],
        weights: Option<&[f64]>,
        nodes: &[IdColumn],
        observer: &dyn Observer,
    ) -> Result<EdgeList> {
        observer.stage(Stage::Read);
        let builder = self.rows(ends, weights, nodes)?;
        observer.proceed()?;
        self.finish(
            builder.build().map_err(|error| Error::in_file(Path::new(IN_MEMORY), error))?,
            observer,
        )
    }

    /// Gives the `network` of this table its labels, and says how it was read.
    pub fn finish(&self, network: Network, observer: &dyn Observer) -> Result<EdgeList> {
        let input = EdgeList { network, reading: self.layout.reading() };
        finish(input, Path::new(IN_MEMORY), &self.options, observer)
    }

    /// What [`read`](Self::read) builds its network from.
    pub fn rows(
        &self,
        ends: &[IdColumn],
        weights: Option<&[f64]>,
        nodes: &[IdColumn],
    ) -> Result<NetworkBuilder> {
        let path = Path::new(IN_MEMORY);
        let mut builder = builders(self.kind(), &self.options).swap_remove(0);
        let mut digits = [itoa::Buffer::new(); 3];
        if let (Some(_), [user, tags, resource]) = (&self.layout.tag_separator, ends) {
            let rows = ends.iter().map(IdColumn::rows).chain(weights.map(<[f64]>::len)).min();
            for row in 0..rows.unwrap_or(0) {
                let [one, two, three] = &mut digits;
                let ids = [user.get(row, one), tags.get(row, two), resource.get(row, three)]
                    .map(Option::unwrap_or_default);
                let added =
                    self.layout.add(&mut builder, ids, || Ok(weights.map_or(1.0, |all| all[row])));
                added
                    .map_err(|cause| Error::input(path, message![format!("row {row}: "), cause]))?;
            }
        } else if let Err(error) = builder.add_columns(ends, weights) {
            return Err(match weights.and_then(|all| all.get(builder.row_count())) {
                Some(&weight) => Error::input(path, refused_weight(error, weight)),
                None => Error::in_file(path, error),
            });
        }
        for (column, side) in nodes.iter().zip(0..self.kind().types().len()) {
            for row in 0..column.rows() {
                builder.add_node(side, column.get(row, &mut digits[0]).unwrap_or_default());
            }
        }
        Ok(builder)
    }
}
