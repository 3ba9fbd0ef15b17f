//! A result folder on its way.

use std::path::PathBuf;

use pyo3::prelude::*;
use threestar_io::{Origin, ResultFolder};

use crate::errors::{bad_option, raised};
use crate::job::Job;
use crate::model::Model;

#[pyclass(module = "threestar._native")]
pub(crate) struct Folder {
    /// Where workers are to write each shard's edges and memberships.
    #[pyo3(get)]
    shard_paths: Vec<[PathBuf; 2]>,
    staged: Option<ResultFolder>,
}

#[pymethods]
impl Folder {
    /// It refuses to replace any of the `inputs`.
    #[new]
    fn new(path: PathBuf, shards: usize, inputs: Vec<PathBuf>) -> PyResult<Self> {
        let staged = ResultFolder::prepare_for_shards(&path, shards);
        let staged = staged.and_then(|staged| staged.sparing(&inputs)).map_err(raised)?;
        Ok(Self {
            shard_paths: (0..shards).map(|shard| staged.shard_paths(shard)).collect(),
            staged: Some(staged),
        })
    }

    fn write(
        &mut self,
        py: Python,
        job: &Job,
        model: &Model,
        integer_ids: Vec<bool>,
    ) -> PyResult<()> {
        let staged = self.staged.take().ok_or_else(|| bad_option("the folder is closed"))?;
        let input = model.record.get("input").and_then(|input| input["file"].as_str());
        let staged = staged.sparing(input.as_slice()).map_err(raised)?;
        let mut origin = Origin { network: model.network.as_deref(), record: model.record.clone() };
        origin.record.insert("integer_ids".into(), integer_ids.into());
        job.run(py, || staged.write(&model.model, origin, &model.seconds, job).map(drop))
    }

    /// Removes whatever has not been put in place.
    fn close(&mut self) {
        self.staged = None;
    }
}
