//! A table that is already in memory, by columns.

use std::path::Path;

use threestar::{IdColumn, Kind, Network, NetworkBuilder, Observer, Stage};
use threestar::{Message, Setting, message};

use super::table::{Columns, Layout};
use super::{EdgeList, ReadOptions, builders, finish};
use crate::{Error, Result};

/// What messages call such a table.
const NAME: &str = "data";

/// Which columns of a table in memory hold the edges, by the rules for a file's header.
#[derive(Debug, Clone)]
pub struct Frame {
    layout: Layout,
    options: ReadOptions,
}

impl Frame {
    /// For a table with this many columns, and these `names` if it has any.
    pub fn new(names: Option<&[String]>, width: usize, options: ReadOptions) -> Result<Self> {
        let refuse = |cause: Message| Error::input(Path::new(NAME), cause);
        if let Some(option) = options
            .misfit(super::Format::Parquet)
            .or(options.format.map(|_| Setting::named("format")))
        {
            return Err(refuse(message![option, " applies only to a file"]));
        }
        let layout = Layout::new(&Columns { names, width, filled: (0..width).collect() }, &options)
            .map_err(refuse)?;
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
            builder.build().map_err(|error| Error::in_file(Path::new(NAME), error))?,
            observer,
        )
    }

    /// Gives the `network` of this table its labels, and says how it was read.
    pub fn finish(&self, network: Network, observer: &dyn Observer) -> Result<EdgeList> {
        finish(
            EdgeList { network, reading: self.layout.reading() },
            Path::new(NAME),
            &self.options,
            observer,
        )
    }

    /// What [`read`](Self::read) builds its network from.
    pub fn rows(
        &self,
        ends: &[IdColumn],
        weights: Option<&[f64]>,
        nodes: &[IdColumn],
    ) -> Result<NetworkBuilder> {
        let path = Path::new(NAME);
        let mut own = builders(self.kind(), self.options.tidying).swap_remove(0);
        let builder = &mut own;
        let mut digits = [itoa::Buffer::new(); 3];
        if let (Some(_), [user, tags, resource]) = (&self.layout.tag_separator, ends) {
            for row in 0..ends
                .iter()
                .map(IdColumn::rows)
                .chain(weights.map(<[f64]>::len))
                .min()
                .unwrap_or(0)
            {
                let [one, two, three] = &mut digits;
                let ids = [user.get(row, one), tags.get(row, two), resource.get(row, three)]
                    .map(Option::unwrap_or_default);
                let added =
                    self.layout.add(builder, ids, weights.map_or(1.0, |weights| weights[row]));
                added.map_err(|cause| Error::input(path, format!("row {row}: {cause}")))?;
            }
        } else {
            builder.add_columns(ends, weights).map_err(|error| Error::in_file(path, error))?;
        }
        for (column, side) in nodes.iter().zip(0..self.kind().types().len()) {
            for row in 0..column.rows() {
                builder.add_node(side, column.get(row, &mut digits[0]).unwrap_or_default());
            }
        }
        Ok(own)
    }
}
