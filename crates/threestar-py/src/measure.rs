//! Networks with known communities, and scores against them.

use std::path::PathBuf;

use pyo3::prelude::*;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value, json};
use threestar::generate::{Lfr, Mmsb, Mmsf};
use threestar::measure::{Significance, modularity};
use threestar_io::{Communities, Head, ReadOptions, compare, planted_tables};

use crate::edges::Request;
use crate::errors::bad_option;
use crate::job::Job;
use crate::model::Model;
use crate::tables::Columns;

#[derive(FromPyObject)]
pub(crate) enum Cover {
    Model(Py<Model>),
    File(PathBuf),
    Table(#[pyo3(from_py_with = whole_table)] Head),
    Sets(Vec<Vec<String>>),
}

fn whole_table(table: &Bound<PyAny>) -> PyResult<Head> {
    table.extract::<crate::edges::Head>().map(Head::from)
}

impl Cover {
    fn communities<'a>(&'a self, options: &'a ReadOptions) -> Communities<'a> {
        match self {
            Self::Model(model) => Communities::Model(&model.get().model),
            Self::File(path) => Communities::FileWith(path, options),
            Self::Table(head) => Communities::Table(head, options),
            Self::Sets(sets) => Communities::Sets(sets),
        }
    }
}

/// `request` says how to read the truth.
#[pyfunction]
pub(crate) fn evaluate(
    py: Python,
    job: &Job,
    covers: (Cover, Cover),
    request: &Request,
    node_type: Option<&str>,
    significance: (f64, bool),
    pairs: bool,
) -> PyResult<String> {
    let (found, truth) = &covers;
    let significance = Significance { level: significance.0, false_discovery: significance.1 };
    job.run(py, || {
        let plain = ReadOptions::default();
        let mut covers =
            compare(found.communities(&plain), truth.communities(&request.reading), node_type)?;
        if let Cover::Model(model) = found
            && let Model { model, network: Some(network), .. } = model.get()
        {
            covers.modularity = modularity(network, &model.shares)?;
        }
        let scores = threestar::measure::evaluate(&covers.found, &covers.truth, significance)?;
        Ok(covers.summary(&scores, pairs).to_string())
    })
}

/// The edges and the true shares. `changes` is a JSON object of the settings that are not the defaults.
#[pyfunction]
pub(crate) fn generate(
    py: Python,
    job: &Job,
    model: &str,
    changes: &str,
) -> PyResult<(Columns, Columns)> {
    let changes: Map<String, Value> =
        serde_json::from_str(changes).map_err(|cause| bad_option(cause.to_string()))?;
    job.run(py, || {
        let planted = match model {
            "lfr" => changed(Lfr::new(0), changes)?.sample(job)?,
            "mmsf" => changed(Mmsf::new([0; 3], 0), changes)?.sample(job)?,
            _ => changed(Mmsb::new(0, 0), changes)?.sample(job)?,
        };
        Ok(planted_tables(&planted).each_ref().map(Columns::from).into())
    })
}

fn changed<T: Serialize + DeserializeOwned>(
    defaults: T,
    changes: Map<String, Value>,
) -> threestar::Result<T> {
    let mut settings = json!(defaults);
    for (name, value) in changes {
        settings[name] = value;
    }
    serde_json::from_value(settings)
        .map_err(|cause| threestar::Error::InvalidOption(cause.to_string().into()))
}
