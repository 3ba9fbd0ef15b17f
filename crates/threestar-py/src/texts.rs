//! Columns of Python's strings.

use numpy::{IntoPyArray, PyArray1};
use pyo3::prelude::*;
use pyo3::types::{PyList, PyString};
use threestar::IdTable;

type Numbered<'py> = (Bound<'py, PyArray1<i64>>, Vec<Bound<'py, PyAny>>);

/// Each row's place among the distinct values, and those values, if all are strings. It is twice as quick as a dict.
#[pyfunction]
pub(crate) fn number_texts<'py>(rows: &Bound<'py, PyList>) -> Option<Numbered<'py>> {
    let mut table = IdTable::default();
    let mut distinct = Vec::new();
    let mut places = Vec::with_capacity(rows.len());
    for value in rows {
        let place = table.number(value.cast_exact::<PyString>().ok()?.to_str().ok()?);
        distinct.extend((place == distinct.len()).then_some(value));
        places.push(place as i64);
    }
    Some((places.into_pyarray(rows.py()), distinct))
}
