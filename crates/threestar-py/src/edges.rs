//! Edges, from files or from columns.

use std::collections::{BTreeMap, HashMap};
use std::path::PathBuf;
use std::sync::Arc;

use numpy::{IntoPyArray, PyArray1, PyReadonlyArray1};
use pyo3::prelude::*;
use serde_json::{Map, Value, json};
use threestar::{IdColumn, Ids, Message, Options, Setting, message};
use threestar_io::{self as io, EdgeList, Frame, Lists, Margins, Matrix, ReadOptions};

use crate::attributes::{Attributes, cells};
use crate::errors::{bad_option, in_keywords, raised};
use crate::job::Job;
use crate::model::Model;

/// Whole numbers, or places in a list of ids.
pub(crate) type Column<'py> = (PyReadonlyArray1<'py, i64>, Option<Vec<String>>);

pub(crate) fn id_column<'a>((values, ids): &'a Column) -> PyResult<IdColumn<'a>> {
    let values = values.as_slice()?;
    Ok(ids.as_ref().map_or(IdColumn::Numbers(values), |ids| IdColumn::Coded(values, ids)))
}

pub(crate) fn id_columns<'a>(columns: &'a [Column]) -> PyResult<Vec<IdColumn<'a>>> {
    columns.iter().map(id_column).collect()
}

/// A table's names and first rows, as text.
#[derive(FromPyObject)]
pub(crate) struct Head {
    names: Option<Vec<String>>,
    width: usize,
    rows: Vec<Vec<String>>,
    index: Vec<usize>,
}

impl From<Head> for io::Head {
    fn from(Head { names, width, rows, index }: Head) -> Self {
        Self { names, width, rows, index }
    }
}

/// A matrix's compressed rows, with the ids of its rows and columns.
#[derive(FromPyObject)]
pub(crate) struct Entries<'py> {
    native_ids: [Column<'py>; 2],
    offsets: PyReadonlyArray1<'py, i64>,
    columns: PyReadonlyArray1<'py, i64>,
    values: PyReadonlyArray1<'py, f64>,
    is_triangle: bool,
}

/// The request of `options`, each in JSON. Each is first read alone, so that an error can name it.
fn typed_request(options: BTreeMap<String, String>) -> PyResult<threestar_cli::Request> {
    let mut all = Map::new();
    for (name, text) in options {
        let refuse = |cause: serde_json::Error| {
            bad_option(message![Setting::named(&name), format!(" cannot be {text}: {cause}")])
        };
        let value: Value = serde_json::from_str(&text).map_err(refuse)?;
        serde_json::from_value::<threestar_cli::Request>(json!({ &name: value }))
            .map_err(refuse)?;
        all.insert(name, value);
    }
    serde_json::from_value(all.into()).map_err(|cause| bad_option(cause.to_string()))
}

/// The options of a reading and a fit.
#[pyclass(frozen, module = "threestar._native")]
pub(crate) struct Request {
    pub reading: ReadOptions,
    pub fitting: Options,
    pub hardware: threestar_cli::Hardware,
    /// The model that the edges are for, if there is one, and its record.
    fitted: Option<(Arc<threestar::Model>, Map<String, Value>)>,
}

#[pymethods]
impl Request {
    /// With no `file`, the data are in memory.
    #[new]
    fn new(
        options: BTreeMap<String, String>,
        file: Option<PathBuf>,
        model: Option<PyRef<Model>>,
    ) -> PyResult<Self> {
        let request = typed_request(options)?;
        let mut reading =
            request.reading(file.as_deref().unwrap_or("data".as_ref())).map_err(raised)?;
        if let Some(model) = &model {
            reading = reading.following(&model.model, &model.record).map_err(raised)?;
            if file.is_none() {
                reading = reading.in_memory(&model.record);
            }
        }
        Ok(Self {
            reading,
            fitting: request.fitting().map_err(raised)?,
            hardware: request.hardware,
            fitted: model.map(|model| (model.model.clone(), model.record.clone())),
        })
    }

    fn read_files(&self, py: Python, job: &Job, files: Vec<PathBuf>) -> PyResult<Edges> {
        job.run(py, || self.accept(io::read_edge_files(&files, &self.reading, job)?))
    }

    /// The columns of the ends and of the weights, and the number of types of node.
    fn plan(&self, head: Head) -> PyResult<(Vec<usize>, Option<usize>, usize)> {
        let frame = self.frame(head)?;
        Ok((frame.columns().0.into(), frame.columns().1, frame.kind().types().len()))
    }

    fn query_columns(&self, names: Vec<String>, side: usize) -> Option<Vec<usize>> {
        io::query_columns(&names, side, &self.reading)
    }

    /// If the table of so many rows that starts with `rows` is a matrix, whether its first column has names.
    fn row_names(&self, rows: Vec<Vec<String>>, height: usize) -> PyResult<Option<bool>> {
        let refuse = |cause| raised(io::Error::Input { path: "data".into(), line: None, cause });
        let margins = Margins::of(&rows, Some(height), &self.reading).map_err(refuse)?;
        Ok(margins.map(|margins| margins.row_names))
    }

    /// Whether a hypergraph's table has each group's members as the text of one cell.
    fn has_lists(&self, head: Head) -> bool {
        Lists::of(&head.into(), &self.reading).is_ok_and(|lists| lists.is_some())
    }

    /// Reads such a table, all of whose rows are in `head`.
    fn read_lists(&self, py: Python, job: &Job, head: Head) -> PyResult<Edges> {
        let head = head.into();
        let lists = Lists::of(&head, &self.reading).ok().flatten();
        let lists = lists.ok_or_else(|| bad_option("no column has lists of members"))?;
        job.run(py, || self.accept(lists.read(&head, &self.reading, job)?))
    }

    fn read_matrix(&self, py: Python, job: &Job, matrix: Entries) -> PyResult<Edges> {
        let ids = id_columns(&matrix.native_ids)?;
        let matrix = Matrix {
            ids: [ids[0], ids[1]],
            offsets: matrix.offsets.as_slice()?,
            columns: matrix.columns.as_slice()?,
            values: matrix.values.as_slice()?,
            is_triangle: matrix.is_triangle,
        };
        job.run(py, || self.accept(matrix.read(&self.reading, job)?))
    }

    fn read_columns(
        &self,
        py: Python,
        job: &Job,
        head: Head,
        mut ends: Vec<Column>,
        weights: Option<PyReadonlyArray1<f64>>,
        nodes: Vec<Column>,
    ) -> PyResult<Edges> {
        let frame = self.frame(head)?;
        if nodes.is_empty() {
            clear_blanks(&frame, &mut ends);
        }
        let ends = id_columns(&ends)?;
        let nodes = id_columns(&nodes)?;
        let weights = weights.as_ref().map(PyReadonlyArray1::as_slice).transpose()?;
        job.run(py, || self.accept(frame.read(&ends, weights, &nodes, job)?))
    }

    /// The same for one partition of a table, on a worker.
    fn read_partition(
        &self,
        py: Python,
        head: Head,
        mut ends: Vec<Column>,
        weights: Option<PyReadonlyArray1<f64>>,
    ) -> PyResult<crate::cluster::Value> {
        let frame = self.frame(head)?;
        clear_blanks(&frame, &mut ends);
        let ends = id_columns(&ends)?;
        let weights = weights.as_ref().map(PyReadonlyArray1::as_slice).transpose()?;
        Job::new(Some(1), None).run(py, || {
            let rows = frame.rows(&ends, weights, &[])?;
            Ok(crate::cluster::Value(threestar::backend::cluster::Value::partition(rows).into()))
        })
    }
}

fn clear_blanks(frame: &Frame, ends: &mut [Column]) {
    for (end, column) in ends.iter_mut().enumerate().take(frame.columns().0.len()) {
        frame.clear_blanks(end, column.1.as_deref_mut().unwrap_or_default());
    }
}

impl Request {
    pub fn frame(&self, head: Head) -> PyResult<Frame> {
        Frame::new(&head.into(), self.reading.clone()).map_err(raised)
    }

    fn accept(&self, edges: EdgeList) -> io::Result<Edges> {
        match &self.fitted {
            Some((model, record)) => self.reading.accept(edges, model, record).map(Edges),
            None => Ok(Edges(edges)),
        }
    }
}

#[pyclass(module = "threestar._native")]
pub(crate) struct Edges(pub EdgeList);

#[pymethods]
impl Edges {
    #[getter]
    fn types(&self) -> &[&str] {
        self.0.network.kind().types()
    }

    /// How the input was read, in a sentence, and the reader's notes with the options that each names.
    #[getter]
    fn reading(&self) -> (String, Vec<(String, Vec<String>)>) {
        let note = |note: Message| {
            (in_keywords(&note), note.settings().map(|option| option.name.clone()).collect())
        };
        (
            in_keywords(&threestar_cli::reading_line(&self.0)),
            threestar_cli::reading_notes(&self.0).map(note).collect(),
        )
    }

    fn texts(&self, side: usize) -> Vec<&str> {
        self.0.network.ids()[side].iter().collect()
    }

    fn numbers<'py>(&self, py: Python<'py>, side: usize) -> Option<Bound<'py, PyArray1<i64>>> {
        numbers(py, &self.0.network.ids()[side])
    }

    fn set_labels(&mut self, side: usize, labels: HashMap<String, String>) {
        self.0.network.set_labels(side, |id| labels.get(id).map(String::as_str));
    }

    fn label_from(&mut self, side: usize, table: Head) -> PyResult<()> {
        io::label_from(&table.into(), &mut self.0.network, side).map_err(raised)
    }

    /// Attributes that are not `used` are only kept, until they are named.
    fn describe(
        &mut self,
        py: Python,
        job: &Job,
        table: Attributes,
        node_type: Option<&str>,
        used: bool,
    ) -> PyResult<()> {
        let (head, columns) = table;
        let columns = cells(&columns)?;
        let input = &mut self.0;
        job.run(py, || {
            let table = io::attributes_in(&head.into(), &columns, &input.nodes(), node_type, job)?;
            if used {
                input.describe(table, None)
            } else {
                Ok(input.network.keep_attributes(table)?)
            }
        })
    }

    fn use_attributes(&mut self, names: &str) -> PyResult<()> {
        self.0.use_attributes(names).map_err(raised)
    }

    fn seed(&mut self, table: Head, node_type: Option<&str>) -> PyResult<()> {
        self.0.seed(&table.into(), node_type, None).map_err(raised)
    }

    fn inspect(&self, py: Python, job: &Job, request: &Request) -> PyResult<String> {
        let network = &self.0.network;
        job.run(py, || {
            let mut survey = json!(network.survey());
            (survey["kind"], survey["nodes"], survey["edges"]) =
                (json!(network.kind()), network.node_count().into(), network.edge_count().into());
            (survey["input"], survey["cleaning"]) =
                (json!(self.0.reading), json!(network.cleaning()));
            survey["memory_needed"] = threestar::memory_needed(network, &request.fitting).into();
            Ok(survey.to_string())
        })
    }
}

/// The ids as whole numbers, if they all are.
pub(crate) fn numbers<'py>(py: Python<'py>, ids: &Ids) -> Option<Bound<'py, PyArray1<i64>>> {
    Some(ids.iter().map(|id| id.parse().ok()).collect::<Option<Vec<i64>>>()?.into_pyarray(py))
}
