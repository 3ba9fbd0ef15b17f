//! Tables of attributes in memory.

use numpy::PyReadonlyArray1;
use pyo3::prelude::*;
use threestar_io::Cells;

use crate::edges::{Column, Head, id_column};

#[derive(FromPyObject)]
pub(crate) enum Values<'py> {
    Numbers(PyReadonlyArray1<'py, f64>),
    Ids(Column<'py>),
}

/// Its head, and all its columns.
pub(crate) type Attributes<'py> = (Head, Vec<Values<'py>>);

pub(crate) fn cells<'a>(columns: &'a [Values]) -> PyResult<Vec<Cells<'a>>> {
    let borrow = |values: &'a Values| match values {
        Values::Numbers(numbers) => Ok(Cells::Numbers(numbers.as_slice()?)),
        Values::Ids(ids) => id_column(ids).map(Cells::Ids),
    };
    columns.iter().map(borrow).collect()
}
