//! Networks with known communities, and scores against them.

use std::path::PathBuf;

use pyo3::prelude::*;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value, json};
use threestar::generate::{Lfr, Mmsb, Mmsf};
use threestar::measure::Significance;
use threestar_io::{Communities, ShareRow, compare, planted_tables};

use crate::errors::bad_option;
use crate::job::Job;
use crate::model::Model;
use crate::tables::Columns;

#[derive(FromPyObject)]
pub(crate) enum Cover {
    Model(Py<Model>),
    File(PathBuf),
    Shares(Vec<ShareRow>),
    Sets(Vec<Vec<String>>),
}

impl Cover {
    fn communities(&self) -> Communities<'_> {
        match self {
            Self::Model(model) => Communities::Model(&model.get().model),
            Self::File(path) => Communities::File(path),
            Self::Shares(rows) => Communities::Shares(rows),
            Self::Sets(sets) => Communities::Sets(sets),
        }
    }
}

#[pyfunction]
pub(crate) fn evaluate(
    py: Python,
    job: &Job,
    covers: (Cover, Cover),
    node_type: Option<&str>,
    significance: (f64, bool),
    pairs: bool,
) -> PyResult<String> {
    job.run(py, || {
        let covers = compare(covers.0.communities(), covers.1.communities(), node_type)?;
        let significance = Significance { level: significance.0, false_discovery: significance.1 };
        Ok(covers
            .summary(
                &threestar::measure::evaluate(&covers.found, &covers.truth, significance)?,
                pairs,
            )
            .to_string())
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
