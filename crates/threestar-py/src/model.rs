//! A fitted model, with its network if that is at hand.

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use numpy::{IntoPyArray, PyArray1};
use pyo3::prelude::*;
use serde_json::{Map, Value, json};
use threestar::views::Views;
use threestar::{Directory, Network, Predictor, Stage};
use threestar_io::{self as io, Export, Origin, ResultTable};

use crate::attributes::{Attributes, cells};
use crate::edges::{Column, Edges, Request, numbers};
use crate::errors::{bad_option, raised};
use crate::job::Job;
use crate::queries;
use crate::tables::Columns;

type Array<'py, T> = Bound<'py, PyArray1<T>>;

/// The bytes of the model and of the network, and the record and the times as JSON.
type Pickled = (Vec<u8>, Option<Vec<u8>>, String);

#[pyclass(frozen, module = "threestar._native")]
pub(crate) struct Model {
    pub model: Arc<threestar::Model>,
    pub network: Option<Arc<Network>>,
    pub record: Map<String, Value>,
    pub seconds: Vec<(Stage, f64)>,
    predictor: OnceLock<Predictor>,
}

impl Model {
    pub fn new(
        model: threestar::Model,
        network: Option<Arc<Network>>,
        record: Map<String, Value>,
        job: &Job,
    ) -> Self {
        Self {
            model: model.into(),
            network,
            record,
            seconds: job.times.seconds(),
            predictor: OnceLock::new(),
        }
    }

    fn network(&self) -> threestar::Result<&Arc<Network>> {
        let cause =
            "this needs the edges that were fitted: load a result folder that has its network/";
        self.network.as_ref().ok_or_else(|| threestar::Error::InvalidInput(cause.into()))
    }

    fn predictor(&self) -> threestar::Result<&Predictor> {
        if let Some(predictor) = self.predictor.get() {
            return Ok(predictor);
        }
        let predictor = Predictor::new(self.model.clone(), self.network()?.clone())?;
        Ok(self.predictor.get_or_init(|| predictor))
    }
}

fn table_named(name: &str) -> PyResult<ResultTable> {
    let found = ResultTable::ALL.iter().find(|table| table.0 == name).map(|table| table.1);
    found.ok_or_else(|| {
        bad_option(format!("the tables are {}", ResultTable::ALL.map(|table| table.0).join(", ")))
    })
}

#[pymethods]
impl Model {
    #[staticmethod]
    fn fit(py: Python, job: &Job, edges: &Edges, request: &Request) -> PyResult<Self> {
        job.run(py, || {
            let mut record = Origin::from(&edges.0).record;
            let model =
                request.hardware.open(job)?.fit(&edges.0.network, &request.fitting, &mut record)?;
            Ok(Self::new(model, Some(edges.0.network.clone().into()), record, job))
        })
    }

    #[staticmethod]
    fn load(py: Python, job: &Job, path: PathBuf) -> PyResult<Self> {
        job.run(py, || {
            let model = io::read_model(&path)?;
            let network = io::read_network(&path, &model)?.map(Arc::new);
            Ok(Self::new(model, network, io::read_record(&path), job))
        })
    }

    fn pickled(&self, py: Python, job: &Job) -> PyResult<Pickled> {
        let bytes = || {
            Ok((
                io::model_bytes(&self.model)?,
                self.network.as_deref().map(io::network_bytes).transpose()?,
            ))
        };
        let (model, network) = job.run(py, || {
            bytes().map_err(|source| io::Error::Write { path: "the pickle".into(), source })
        })?;
        Ok((model, network, json!([self.record, self.seconds]).to_string()))
    }

    #[staticmethod]
    fn unpickled(
        py: Python,
        job: &Job,
        model: &[u8],
        network: Option<&[u8]>,
        notes: &str,
    ) -> PyResult<Self> {
        let name = Path::new("the pickle");
        let (record, seconds) =
            serde_json::from_str(notes).map_err(|cause| bad_option(cause.to_string()))?;
        job.run(py, || {
            let model = io::parse_model(name, model)?;
            let network =
                network.map(|bytes| io::parse_network(name, bytes, &model)).transpose()?;
            Ok(Self { seconds, ..Self::new(model, network.map(Arc::new), record, job) })
        })
    }

    #[getter]
    fn k(&self) -> usize {
        self.model.k()
    }

    #[getter]
    fn kind(&self) -> String {
        json!(self.model.kind).as_str().unwrap_or_default().to_owned()
    }

    #[getter]
    fn sizes(&self) -> Vec<usize> {
        self.model.ids.iter().map(threestar::Ids::len).collect()
    }

    /// For each type of node, whether its ids were Python's integers when the model was saved.
    #[getter]
    fn integer_ids(&self) -> Vec<bool> {
        let saved = self.record.get("integer_ids").unwrap_or(&Value::Null);
        (0..self.model.ids.len()).map(|side| saved[side] == true).collect()
    }

    #[getter]
    fn types(&self) -> &[&str] {
        self.model.kind.types()
    }

    fn summary(&self, py: Python, job: &Job) -> PyResult<String> {
        job.run(py, || Ok(io::summary(&self.model, &self.record, &self.seconds).to_string()))
    }

    fn texts(&self, side: usize) -> Vec<&str> {
        self.model.ids[side].iter().collect()
    }

    fn numbers<'py>(&self, py: Python<'py>, side: usize) -> Option<Array<'py, i64>> {
        numbers(py, &self.model.ids[side])
    }

    fn side(&self, node_type: &str) -> PyResult<usize> {
        Directory::new(&self.model).side(node_type).map_err(raised)
    }

    fn find(&self, name: &str, node_type: Option<&str>) -> PyResult<usize> {
        Directory::new(&self.model).by_name(node_type, name).map_err(raised)
    }

    /// The shares as compressed rows: offsets, communities, weights, and whether each makes a member.
    fn shares<'py>(
        &self,
        py: Python<'py>,
    ) -> (Array<'py, i64>, Array<'py, i32>, Array<'py, f32>, Array<'py, bool>) {
        let (offsets, entries) = self.model.shares.compressed();
        let members = (0..self.model.node_count()).flat_map(|node| self.model.memberships(node));
        (
            Vec::from_iter(offsets.iter().map(|&offset| offset as i64)).into_pyarray(py),
            Vec::from_iter(entries.iter().map(|entry| entry.0 as i32)).into_pyarray(py),
            Vec::from_iter(entries.iter().map(|entry| entry.1)).into_pyarray(py),
            Vec::from_iter(members.map(|share| share.member)).into_pyarray(py),
        )
    }

    fn table(&self, py: Python, job: &Job, name: &str) -> PyResult<Columns> {
        let table = table_named(name)?;
        job.run(py, || Ok(Columns::from(&table.of(&self.model))))
    }

    fn community(&self, py: Python, job: &Job, name: &str, top: usize) -> PyResult<String> {
        job.run(py, || {
            let views = Views::new(&self.model);
            Ok(json!(views.community(name, self.network.as_deref(), top)?).to_string())
        })
    }

    fn node(&self, py: Python, job: &Job, number: usize, top: usize) -> PyResult<String> {
        job.run(py, || {
            let views = Views::new(&self.model);
            let explained = self
                .network
                .as_ref()
                .map(|network| views.explained(number, network, top))
                .transpose()?;
            Ok(json!(explained.unwrap_or_else(|| views.node(number))).to_string())
        })
    }

    fn bridges(
        &self,
        py: Python,
        job: &Job,
        node_type: Option<&str>,
        top: usize,
    ) -> PyResult<String> {
        job.run(py, || Ok(json!(Views::new(&self.model).bridges_of(node_type, top)?).to_string()))
    }

    fn predict<'py>(
        &self,
        py: Python<'py>,
        job: &Job,
        ends: Vec<Column>,
    ) -> PyResult<Array<'py, f64>> {
        let pairs = queries::from_columns(&ends)?;
        let scores = job.run(py, || pairs.score(self.predictor()?, job))?;
        Ok(Vec::from_iter(scores.into_iter().map(|score| score.unwrap_or(f64::NAN)))
            .into_pyarray(py))
    }

    fn read_pairs(
        &self,
        py: Python,
        job: &Job,
        path: PathBuf,
        request: &Request,
    ) -> PyResult<Vec<Vec<String>>> {
        let pairs = job.run(py, || io::read_pairs(&path, &self.model, &request.reading, job))?;
        Ok(pairs
            .ends
            .iter()
            .map(|&end| pairs.columns[end].iter().map(String::from).collect())
            .collect())
    }

    /// The suggestions, the number of rows for each query, and the number of queries with an unknown id.
    fn suggest(
        &self,
        py: Python,
        job: &Job,
        ends: Vec<Column>,
        wish: (usize, usize, bool, bool),
    ) -> PyResult<(Columns, Vec<usize>, usize)> {
        let queries = queries::from_columns(&ends)?;
        let (top, side, similar, allow_new) = wish;
        job.run(py, || {
            let answers = queries.suggest(
                self.predictor()?,
                io::Wish { top, side, similar, allow_new },
                job,
            )?;
            let rows =
                answers.iter().map(|answer| answer.as_ref().map_or(0, Vec::len).max(1)).collect();
            let unknown = answers.iter().filter(|answer| answer.is_none()).count();
            Ok((Columns::from(&queries.with_suggestions(&self.model, &answers)), rows, unknown))
        })
    }

    fn assign(&self, py: Python, job: &Job, edges: &Edges) -> PyResult<Columns> {
        let edges = &edges.0.network;
        job.run(py, || {
            let assignment = match self.model.needs_network_for(edges) {
                true => self.model.assign_beside(self.network()?, edges, job)?,
                false => self.model.assign(edges, job)?,
            };
            Ok(Columns::from(&io::assignment_table(edges, &assignment)))
        })
    }

    /// Tests the attributes in a `file`, in a `table`, or else in the network.
    fn enrich(
        &self,
        py: Python,
        job: &Job,
        file: Option<PathBuf>,
        table: Option<Attributes>,
        node_type: Option<String>,
        limits: (f64, Option<usize>),
    ) -> PyResult<Columns> {
        let (rate, top) = limits;
        let (head, columns) = table.unzip();
        let columns = cells(columns.as_deref().unwrap_or_default())?;
        let model = &*self.model;
        job.run(py, || {
            let nodes = io::Nodes::new(model.kind, &model.ids, &[]);
            let table = match (file, head) {
                (Some(path), _) => {
                    let file = io::NodeFile { node_type, path, encoding: None };
                    Some(io::read_attributes(&file, &nodes, &io::ReadOptions::default(), job)?)
                }
                (_, Some(head)) => Some(io::attributes_in(
                    &head.into(),
                    &columns,
                    &nodes,
                    node_type.as_deref(),
                    job,
                )?),
                _ => None,
            };
            let found = match table {
                Some(table) => model.enrich(table, rate)?,
                None => model.enrich_from(self.network()?, rate)?,
            };
            Ok(Columns::from(&io::enrichment_table(model, &found, top)))
        })
    }

    /// Each of the `names` is for a community, by its number or its label.
    fn rename(&self, py: Python, job: &Job, names: Vec<(String, String)>) -> PyResult<Self> {
        job.run(py, || {
            let views = Views::new(&self.model);
            let numbered =
                |(community, name): (String, String)| Ok((views.find_community(&community)?, name));
            let names = names.into_iter().map(numbered).collect::<threestar::Result<Vec<_>>>()?;
            let model = Self::new(
                self.model.renamed(names)?,
                self.network.clone(),
                self.record.clone(),
                job,
            );
            Ok(Self { seconds: self.seconds.clone(), ..model })
        })
    }

    fn update(&self, py: Python, job: &Job, edges: &Edges) -> PyResult<Self> {
        job.run(py, || {
            let (model, network) = self.model.update(self.network()?, &edges.0.network, job)?;
            let mut record = self.record.clone();
            io::record_update(
                &mut record,
                &edges.0,
                &network,
                model.node_count() - self.model.node_count(),
            );
            Ok(Self::new(model, Some(network.into()), record, job))
        })
    }

    fn cut(
        &self,
        py: Python,
        job: &Job,
        k: Option<usize>,
        threshold: Option<f64>,
    ) -> PyResult<Self> {
        job.run(py, || {
            let model = self.model.cut(k, threshold, self.network.as_deref(), job)?;
            Ok(Self::new(model, self.network.clone(), self.record.clone(), job))
        })
    }

    fn split(&self, py: Python, job: &Job, community: &str, k: Option<usize>) -> PyResult<Self> {
        job.run(py, || {
            let community = Views::new(&self.model).find_community(community)?;
            let model = self.model.split(community, k, self.network()?, job)?;
            Ok(Self::new(model, self.network.clone(), self.record.clone(), job))
        })
    }

    fn export(
        &self,
        py: Python,
        job: &Job,
        path: PathBuf,
        format: Option<&str>,
        node_type: Option<&str>,
        table: Option<&str>,
    ) -> PyResult<()> {
        let what = Export::new(format, &path, node_type, table.map(table_named).transpose()?)
            .map_err(raised)?;
        what.needs_network().then(|| self.network()).transpose().map_err(raised)?;
        job.run(py, || io::export(&self.model, self.network.as_deref(), what, &path, job))
    }
}
