//! `threestar._native`: the bindings behind the Python package. `_native.pyi` describes them.

mod attributes;
mod cluster;
mod edges;
mod errors;
mod folder;
mod job;
mod measure;
mod model;
mod pictures;
mod queries;
mod tables;
mod texts;

use std::ffi::OsString;

use pyo3::prelude::*;

#[global_allocator]
static ALLOCATOR: threestar_cli::Allocator = threestar_cli::Allocator;

/// Runs the command, and returns its exit status.
#[pyfunction]
fn main(py: Python, arguments: Vec<OsString>) -> u8 {
    py.detach(|| threestar_cli::run(arguments))
}

#[pymodule]
fn _native(module: &Bound<PyModule>) -> PyResult<()> {
    threestar_cli::hide_caught_panics();
    threestar_cuda::search_in(
        module.py().import("sys")?.getattr("path")?.extract().unwrap_or_default(),
    );
    module.add("VERSION", env!("CARGO_PKG_VERSION"))?;
    module.add_class::<job::Job>()?;
    module.add_class::<edges::Request>()?;
    module.add_class::<edges::Edges>()?;
    module.add_class::<model::Model>()?;
    module.add_class::<folder::Folder>()?;
    module.add_class::<cluster::Value>()?;
    module.add_class::<cluster::Shards>()?;
    module.add_function(wrap_pyfunction!(cluster::run_task, module)?)?;
    module.add_function(wrap_pyfunction!(cluster::ingest, module)?)?;
    module.add_function(wrap_pyfunction!(cluster::fit_on_cluster, module)?)?;
    module.add_function(wrap_pyfunction!(measure::evaluate, module)?)?;
    module.add_function(wrap_pyfunction!(measure::generate, module)?)?;
    module.add_function(wrap_pyfunction!(pictures::report, module)?)?;
    module.add_function(wrap_pyfunction!(pictures::draw, module)?)?;
    module.add_function(wrap_pyfunction!(texts::number_texts, module)?)?;
    module.add_function(wrap_pyfunction!(main, module)?)
}
