//! Questions, from columns of ids.

use pyo3::prelude::*;
use threestar::{IdColumn, Ids};
use threestar_io::Queries;

use crate::edges::{Column, id_columns};
use crate::errors::bad_option;

pub(crate) fn from_columns(ends: &[Column]) -> PyResult<Queries> {
    let ends = id_columns(ends)?;
    if ends.is_empty() || ends.iter().any(|column| column.rows() != ends[0].rows()) {
        return Err(bad_option("the queries' columns differ in length"));
    }
    let texts = |column: &IdColumn| {
        let mut ids = Ids::default();
        let mut digits = itoa::Buffer::new();
        for row in 0..column.rows() {
            ids.push(column.get(row, &mut digits).unwrap_or_default());
        }
        ids
    };
    Ok(Queries {
        names: vec![String::new(); ends.len()],
        columns: ends.iter().map(texts).collect(),
        ends: (0..ends.len()).collect(),
    })
}
