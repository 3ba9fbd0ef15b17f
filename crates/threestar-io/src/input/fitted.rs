//! Reading more tables for a model, as its own was read.

use std::path::Path;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use threestar::{Ids, Model, Negative, Observer, Setting, Tidying, message};

use super::edges::ends;
use super::{EdgeList, IN_MEMORY, ReadOptions, WeightColumn, read_edge_files};
use crate::table::{Head, names};
use crate::{Error, Result};

/// What a model remembers of how its edges were read. The fields are those of [`Reading`](super::Reading).
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Fitted {
    header: bool,
    columns: Vec<String>,
    weight: Option<String>,
    positions: Vec<usize>,
    ignored_columns: Vec<String>,
    negative: Option<Negative>,
    tidying: Option<Tidying>,
    tag_separator: Option<String>,
    /// For each end, whether the model's ids there start with a whole number.
    #[serde(skip)]
    pub(super) has_whole_ids: [bool; 3],
}

impl Fitted {
    /// That in a result's [`record`](crate::Origin::record), if it has one.
    pub(crate) fn of(record: &Map<String, Value>) -> Option<Self> {
        Self::deserialize(record.get("input")?).ok()
    }

    /// The names of the ends' columns, if they had any.
    pub(super) fn names(&self) -> &[String] {
        if self.header { &self.columns } else { &[] }
    }

    pub(super) fn weight_name(&self) -> Option<&str> {
        self.weight.as_deref()
    }

    /// The fit's own columns, for a table with no header and the same width. Under a header that
    /// is only the ends, the order may as well be the model's.
    fn positions_in(&self, head: &Head) -> Option<Vec<usize>> {
        let width = self.positions.len() + self.ignored_columns.len();
        let is_alike = head.names.is_none()
            && head.width == width
            && (!self.header || !self.ignored_columns.is_empty())
            && self.positions.iter().all(|position| (1..=width).contains(position));
        is_alike.then(|| self.positions.iter().map(|position| position - 1).collect())
    }

    pub(super) fn ends_in(&self, head: &Head) -> Option<Vec<usize>> {
        let by_name = names::positions(head.header(), self.names()).filter(|ends| !ends.is_empty());
        by_name.or_else(|| Some(self.positions_in(head)?.get(..self.columns.len())?.into()))
    }

    pub(super) fn weight_in(&self, head: &Head) -> Option<usize> {
        let by_name = names::position(head.header(), self.weight.as_ref()?);
        by_name.or_else(|| self.positions_in(head)?.get(self.columns.len()).copied())
    }

    /// The columns of the `ends`, with each that has one of the fit's names at that end.
    pub(super) fn rearranged(&self, head: &Head, ends: &[usize]) -> Vec<usize> {
        let named = |end: usize| names::position(head.header(), self.names().get(end)?);
        let named = Vec::from_iter((0..ends.len()).map(named));
        let mut others = ends.iter().copied().filter(|&column| !named.contains(&Some(column)));
        named.iter().filter_map(|column| column.or_else(|| others.next())).collect()
    }
}

impl ReadOptions {
    /// These options for more edges of `model`: of its kind, and with columns, weights and tags as its
    /// [`record`](crate::Origin::record) says that they were read.
    pub fn following(&self, model: &Model, record: &Map<String, Value>) -> threestar::Result<Self> {
        if self.kind.is_some_and(|kind| kind != model.kind) {
            return Err(threestar::Error::InvalidOption(
                "the edges must be of the model's kind".into(),
            ));
        }
        let mut options =
            Self { kind: Some(model.kind), fitted: Fitted::of(record), ..self.clone() };
        if let Some(fitted) = &mut options.fitted {
            for (end, &side) in model.schema().ends.iter().enumerate() {
                fitted.has_whole_ids[end] =
                    model.ids[side].iter().next().is_some_and(|id| id.parse::<u64>().is_ok());
            }
            options.tidying.exact_tags |= fitted.tidying.is_some_and(|tidying| tidying.exact_tags);
            options.tag_separator = options.tag_separator.or(fitted.tag_separator.clone());
            options.negative = options.negative.or(fitted.negative);
            if options.weight == WeightColumn::Detect && fitted.weight.is_none() {
                options.weight = WeightColumn::None;
            }
        }
        Ok(options)
    }

    /// These options for a table in memory, whose columns need not lie as a file's did.
    #[must_use]
    pub fn in_memory(mut self, record: &Map<String, Value>) -> Self {
        let was_file = record.get("input").is_some_and(|input| input["file"] != IN_MEMORY);
        if let Some(fitted) = self.fitted.as_mut().filter(|_| was_file) {
            fitted.positions.clear();
        }
        self
    }

    /// The `edges` that these options read for `model`, counted as its own were. They are refused if
    /// they lack its weights, or have its two sides the other way round.
    pub fn accept(
        &self,
        mut edges: EdgeList,
        model: &Model,
        record: &Map<String, Value>,
    ) -> Result<EdgeList> {
        let refuse = |cause| Err(Error::input(edges.reading.file.as_ref(), cause));
        let weight = self.fitted.as_ref().and_then(Fitted::weight_name);
        if let Some(name) =
            weight.filter(|_| self.weight == WeightColumn::Detect && edges.reading.weight.is_none())
        {
            return refuse(message![
                format!("the fit had weights in {name}, and none were found here: name them with "),
                Setting::named("weight"),
                ", or pass ",
                Setting::new("weight", "none"),
                " to count each row as 1"
            ]);
        }
        if let ([left, right], [own_left, own_right], &[first, second, ..], None) =
            (&model.ids[..], edges.network.ids(), &edges.reading.positions[..], &self.columns)
        {
            let known = |ids: &Ids, among: &Ids| {
                ids.iter().filter(|id| among.position(id).is_some()).count()
            };
            let is_text = |ids: &Ids| ids.get(0).parse::<i64>().is_err();
            let is_turned = known(own_left, left) + known(own_right, right) == 0
                && [(own_left, right), (own_right, left)]
                    .iter()
                    .any(|(ids, among)| is_text(ids) && 2 * known(ids, among) > ids.len());
            if is_turned {
                return refuse(message![
                    "the model knows these ids only on the other side: pass ",
                    ends::columns([second - 1, first - 1]),
                    " to turn them round"
                ]);
            }
        }
        let cleaning = record.get("cleaning").unwrap_or(&Value::Null);
        if cleaning["mirrored"] == false && cleaning["both_directions"] != 0 {
            edges.network.add_directions();
        }
        Ok(edges)
    }
}

/// Reads more edges for `model`, with the options [`following`](ReadOptions::following) its `record`.
pub fn read_more_edges(
    paths: &[impl AsRef<Path>],
    options: &ReadOptions,
    (model, record): (&Model, &Map<String, Value>),
    observer: &dyn Observer,
) -> Result<EdgeList> {
    let options = options.following(model, record)?;
    options.accept(read_edge_files(paths, &options, observer)?, model, record)
}
