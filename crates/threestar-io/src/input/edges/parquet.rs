//! Edges in Parquet. Only the columns in use are read, and row groups are shared among the threads.

use std::sync::atomic::{AtomicUsize, Ordering};

use parquet::file::reader::RowGroupReader;
use rayon::prelude::*;
use threestar::{NetworkBuilder, Observer, message};

use super::layout::Layout;
use crate::input::files::Part;
use crate::input::{EdgeList, ReadOptions, build, builders};
use crate::source::Source;
use crate::table::parquet::{BATCH, ParquetFile};
use crate::table::{Complaint, Head};
use crate::{Error, Result};

/// Reads the file that is `first`, whose `head` it is, and the `others`.
pub(in crate::input) fn read(
    first: &ParquetFile,
    mut head: Head,
    others: &[Part],
    options: &ReadOptions,
    observer: &dyn Observer,
) -> Result<EdgeList> {
    let open = |part: &Part| -> Result<_> {
        Ok(ParquetFile::open(Source::open(&part.path)?)?.in_partition(&part.partition))
    };
    // Programs that write a table in parts leave some of them empty.
    for part in others {
        if head.rows.is_empty() {
            head = open(part)?.head()?;
        }
    }
    let layout = Layout::new(&head, options).map_err(|cause| Error::input(&first.path, cause))?;
    let mut builders = builders(layout.kind, options);
    let mut add = |file: &ParquetFile| {
        let layout =
            layout.for_names(&file.names()).map_err(|cause| Error::input(&file.path, cause))?;
        Edges { file, layout, observer }.read(&mut builders)
    };
    add(first)?;
    for part in others {
        add(&open(part)?)?;
    }
    build(&first.path, builders, layout.reading())
}

struct Edges<'a> {
    file: &'a ParquetFile,
    layout: Layout,
    observer: &'a dyn Observer,
}

impl Edges<'_> {
    fn read(&self, builders: &mut [NetworkBuilder]) -> Result<()> {
        let next = AtomicUsize::new(0);
        let groups = self.file.first_rows.len();
        let work = |builder: &mut NetworkBuilder| {
            let mut group = 0;
            let outcome = self.file.with_reader(|reader| {
                loop {
                    group = next.fetch_add(1, Ordering::Relaxed);
                    if group >= groups {
                        return Ok(());
                    }
                    let rows =
                        reader.get_row_group(group).map_err(|cause| self.file.damaged(cause))?;
                    self.read_group(&*rows, self.file.first_rows[group], builder)?;
                }
            });
            next.store(groups, Ordering::Relaxed);
            outcome.err().map(|error| (group, error))
        };
        let faults = builders.par_iter_mut().take(groups).filter_map(work);
        faults.min_by_key(|fault| fault.0).map_or(Ok(()), |fault| Err(fault.1))
    }

    fn read_group(
        &self,
        group: &dyn RowGroupReader,
        first_row: i64,
        builder: &mut NetworkBuilder,
    ) -> Result<()> {
        let layout = &self.layout;
        let columns =
            layout.ends.iter().chain(&layout.weight).map(|&column| self.file.cells(group, column));
        let mut columns = columns.collect::<Result<Vec<_>>>()?;
        let rows = group.metadata().num_rows().max(0) as usize;
        for done in (0..rows).step_by(BATCH) {
            self.observer.proceed()?;
            let count = BATCH.min(rows - done);
            for column in &mut columns {
                column.read(count).map_err(|cause| self.file.damaged(cause))?;
            }
            let (ends, weights) = columns.split_at(layout.ends.len());
            let mut add = |row: usize| -> std::result::Result<(), Complaint> {
                let mut ids = [""; 3];
                let mut digits = [itoa::Buffer::new(); 3];
                for (end, (column, digits)) in ends.iter().zip(&mut digits).enumerate() {
                    ids[end] = column.id(row, digits).map_err(|what| {
                        format!("the id in {} is {what}", layout.head.name(layout.ends[end]))
                    })?;
                }
                layout.add(builder, ids, || {
                    weights.first().map_or(Ok(1.0), |column| column.weight(row))
                })
            };
            for row in 0..count {
                add(row).map_err(|cause| {
                    let number = first_row.saturating_add((done + row) as i64);
                    Error::input(&self.file.path, message![format!("row {number}: "), cause])
                })?;
            }
        }
        Ok(())
    }
}
