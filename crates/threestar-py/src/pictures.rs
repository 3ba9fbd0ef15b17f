//! The report and the figures of a model.

use std::io::Write;
use std::path::PathBuf;

use pyo3::prelude::*;
use serde_json::json;
use threestar_report::{Figure, Plot, Report};

use crate::errors::bad_option;
use crate::job::Job;
use crate::model::Model;

/// The page, which is also written if there is a `path`.
#[pyfunction]
pub(crate) fn report(
    py: Python,
    job: &Job,
    model: &Model,
    path: Option<PathBuf>,
    title: &str,
    one_level: bool,
) -> PyResult<String> {
    job.run(py, || {
        let report = Report { title, input: model.record.get("input"), one_level };
        let page = report.page(&model.model, model.network.as_deref(), job)?;
        if let Some(path) = &path {
            threestar_io::replace_file(path, |out| out.write_all(page.as_bytes()))?;
        }
        Ok(page)
    })
}

/// A figure's marks, as JSON.
#[pyfunction]
pub(crate) fn draw(
    py: Python,
    job: &Job,
    model: &Model,
    figure: &str,
    community: Option<&str>,
    size: Option<[f64; 2]>,
) -> PyResult<String> {
    let figure = Figure::ALL.iter().find(|own| own.0 == figure).ok_or_else(|| {
        bad_option(format!("the figures are {}", Figure::ALL.map(|own| own.0).join(", ")))
    })?;
    let plot = Plot { figure: figure.1, community, size };
    job.run(py, || Ok(json!(plot.draw(&model.model, model.network.as_deref(), job)?).to_string()))
}
