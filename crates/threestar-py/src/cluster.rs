//! The cluster back end, on a scheduler that is a Python object.

use std::path::PathBuf;
use std::rc::Rc;
use std::sync::{Arc, Mutex, OnceLock};

use numpy::ndarray::ArrayView1;
use numpy::{IntoPyArray, PyArray1, PyReadonlyArray1};
use pyo3::call::PyCallArgs;
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyList};
use threestar::backend::Degrees;
use threestar::backend::cluster::{self, Cluster, Handle, Ingested, Workers};
use threestar::{Error, Observer, Result};
use threestar_io::Origin;

use crate::edges::{Edges, Request};
use crate::errors::raised;
use crate::job::{Job, lock};
use crate::model::Model;

type Bytes<'py> = Bound<'py, PyArray1<u8>>;

/// The result of a task.
#[pyclass(frozen, module = "threestar._native")]
pub(crate) struct Value(pub Arc<cluster::Value>);

#[pymethods]
impl Value {
    #[new]
    fn new(py: Python, head: PyReadonlyArray1<u8>, body: PyReadonlyArray1<u8>) -> PyResult<Self> {
        let head = head.as_slice()?;
        let body = body.as_slice()?;
        py.detach(|| cluster::Value::from_frames(head, body))
            .map(|value| Self(value.into()))
            .map_err(raised)
    }

    /// As NumPy arrays, the bytes are pickled and sent without a copy.
    fn __getnewargs__<'py>(this: &Bound<'py, Self>) -> PyResult<(Bytes<'py>, Bytes<'py>)> {
        let value = &this.get().0;
        let (head, body) = this.py().detach(|| value.to_frames());
        // SAFETY: the array keeps `this` alive, a value's body never moves, and the array is made read-only.
        let body = unsafe {
            PyArray1::borrow_from_array(&ArrayView1::from(body), this.clone().into_any())
        };
        body.call_method1("setflags", (false,))?;
        Ok((head.into_pyarray(this.py()), body))
    }

    fn __sizeof__(&self) -> usize {
        self.0.size()
    }

    fn write_edges(&self, py: Python, path: PathBuf) -> PyResult<()> {
        py.detach(|| threestar_io::write_shard(&path, self.0.adjacency()?)).map_err(raised)
    }
}

/// Runs a task on a worker. All of a process's tasks share so many `threads`.
#[pyfunction]
pub(crate) fn run_task(
    py: Python,
    threads: usize,
    task: &[u8],
    inputs: Vec<PyRef<Value>>,
) -> PyResult<Value> {
    static POOL: OnceLock<Result<rayon::ThreadPool>> = OnceLock::new();
    let inputs = Vec::from_iter(inputs.iter().map(|input| input.0.clone()));
    let pool = POOL
        .get_or_init(|| threestar::thread_pool(Some(threads)))
        .as_ref()
        .map_err(|error| raised(error.clone()))?;
    py.detach(|| pool.install(|| cluster::run(task, &inputs))).map(Value).map_err(raised)
}

/// `threestar._workers.Workers`.
struct Scheduler<'a> {
    workers: &'a Py<PyAny>,
    observer: &'a dyn Observer,
    /// The exception that stopped the work.
    failure: &'a Mutex<Option<PyErr>>,
}

fn objects<'h>(handles: impl IntoIterator<Item = &'h Handle>) -> Vec<&'h Py<PyAny>> {
    handles
        .into_iter()
        .map(|handle| handle.downcast_ref().expect("every handle is Python's"))
        .collect()
}

fn handles(objects: Vec<Py<PyAny>>) -> Vec<Handle> {
    objects.into_iter().map(|object| Rc::new(object) as Handle).collect()
}

impl Scheduler<'_> {
    fn call<'py, T: FromPyObjectOwned<'py>>(
        &self,
        py: Python<'py>,
        method: &str,
        arguments: impl PyCallArgs<'py>,
    ) -> Result<T> {
        self.workers
            .bind(py)
            .call_method1(method, arguments)
            .and_then(|answer| answer.extract().map_err(Into::into))
            .map_err(|failure| {
                let error = Error::Backend(failure.to_string().into());
                *lock(self.failure) = Some(failure);
                error
            })
    }

    /// Runs `work` on the cluster of `workers`, whose exceptions come out as they are.
    fn run<T: Send>(
        py: Python,
        job: &Job,
        workers: &Py<PyAny>,
        work: impl FnOnce(&Cluster) -> threestar_io::Result<T> + Send,
    ) -> PyResult<T> {
        let shards = workers.getattr(py, "shards")?.extract(py)?;
        let failure = Mutex::new(None);
        let outcome = job.run(py, || {
            work(&Cluster::new(
                &Scheduler { workers, observer: job, failure: &failure },
                shards,
                job,
            ))
        });
        outcome.map_err(|error| lock(&failure).take().unwrap_or(error))
    }
}

impl Workers for Scheduler<'_> {
    fn submit(&self, shard: Option<usize>, task: Vec<u8>, inputs: &[&Handle]) -> Result<Handle> {
        let inputs = objects(inputs.iter().copied());
        Ok(Rc::new(Python::attach(|py| {
            self.call::<Py<PyAny>>(py, "submit", (shard, PyBytes::new(py, &task), inputs))
        })?))
    }

    fn wait(&self, handles: &[Handle]) -> Result<()> {
        while !Python::attach(|py| self.call(py, "poll", (objects(handles),)))? {
            self.observer.proceed()?;
        }
        Ok(())
    }

    fn fetch(&self, handles: &[Handle]) -> Result<Vec<Arc<cluster::Value>>> {
        self.wait(handles)?;
        let values: Vec<Py<Value>> =
            Python::attach(|py| self.call(py, "fetch", (objects(handles),)))?;
        Ok(values.iter().map(|value| value.get().0.clone()).collect())
    }

    fn checkpoint(&self, shards: Vec<Handle>) -> Result<Vec<Handle>> {
        let saves =
            handles(Python::attach(|py| self.call(py, "save_if_due", (objects(&shards),)))?);
        if saves.is_empty() {
            return Ok(shards);
        }
        self.wait(&saves)?;
        Python::attach(|py| self.call(py, "restore", (objects(&saves),))).map(handles)
    }
}

/// What the workers hold of a network, besides its nodes.
#[pyclass(module = "threestar._native")]
pub(crate) struct Shards {
    #[pyo3(get)]
    edges: Vec<Py<PyAny>>,
    degrees: Degrees,
}

/// The nodes and the shards of the `partitions`, which it takes out of their list.
#[pyfunction]
pub(crate) fn ingest(
    job: &Job,
    workers: Py<PyAny>,
    request: &Request,
    head: crate::edges::Head,
    partitions: &Bound<PyList>,
) -> PyResult<(Edges, Shards)> {
    let frame = request.frame(head)?;
    let taken = partitions.extract()?;
    partitions.call_method0("clear")?;
    Scheduler::run(partitions.py(), job, &workers, |cluster| {
        job.stage(threestar::Stage::Read);
        let Ingested { nodes, edges, degrees } =
            cluster.ingest(handles(taken), frame.kind(), request.reading.tidying)?;
        let edges = Python::attach(|py| {
            objects(&edges.into_inner()).into_iter().map(|object| object.clone_ref(py)).collect()
        });
        Ok((Edges(frame.finish(nodes, job)?), Shards { edges, degrees }))
    })
}

/// Fits `edges` on the workers. With `shards`, which it empties, `edges` has only the nodes.
#[pyfunction]
pub(crate) fn fit_on_cluster(
    py: Python,
    job: &Job,
    workers: Py<PyAny>,
    request: &Request,
    edges: &Edges,
    shards: Option<PyRefMut<Shards>>,
) -> PyResult<Model> {
    let network = &edges.0.network;
    let mut record = Origin::from(&edges.0).record;
    record.insert(
        "cluster".into(),
        serde_json::json!({ "shards": workers.getattr(py, "shards")?.extract::<usize>(py)? }),
    );
    let shards =
        shards.map(|mut own| (std::mem::take(&mut own.edges), std::mem::take(&mut own.degrees)));
    Scheduler::run(py, job, &workers, |cluster| {
        let Some((edges, degrees)) = shards else {
            let model = threestar::fit_on(cluster, network, &request.fitting, job)?;
            return Ok(Model::new(model, Some(network.clone().into()), record, job));
        };
        record.insert("weighted".into(), (!degrees.sample.is_empty()).into());
        let ingested = Ingested { nodes: network.clone(), edges: handles(edges).into(), degrees };
        Ok(Model::new(
            threestar::fit_on(cluster, &ingested, &request.fitting, job)?,
            None,
            record,
            job,
        ))
    })
}
