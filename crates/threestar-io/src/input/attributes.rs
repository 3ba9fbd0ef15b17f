//! Tables of attributes: with a row for each node, or for each attribute of a node.

use std::borrow::Cow;
use std::path::Path;

use threestar::{AttributeTable, IdColumn, Kind, Observer, Setting, Value, message};

use super::nodes::{NodeColumns, NodeFile, Nodes, require_width};
use super::{EdgeList, IN_MEMORY, ReadOptions};
use crate::error::quote;
use crate::table::number::{Numbers, is_blank, is_number};
use crate::table::{Complaint, DecimalMark, Head, names};
use crate::{Error, Result};

/// With this many columns that are mostly 0, a table is a sparse matrix written out, and its zeros are not kept.
const LEAST_SPARSE: usize = 20;

/// What names all the attributes inside a graph's file.
const ALL: &str = "all";

/// A column of a table in memory.
#[derive(Debug, Clone, Copy)]
pub enum Cells<'a> {
    /// Whole numbers or texts.
    Ids(IdColumn<'a>),
    /// Any numbers, with NaN for none.
    Numbers(&'a [f64]),
}

enum Shape {
    /// A row has a node, an attribute's name, and perhaps a value.
    Long { attribute: usize, value: Option<usize> },
    /// Each of these columns is an attribute, with its name and whether its zeros are kept.
    Wide(Vec<(usize, String, bool)>),
}

struct Layout {
    kind: Kind,
    nodes: NodeColumns,
    shape: Shape,
}

impl Layout {
    fn new(
        head: &Head,
        nodes: &Nodes,
        node_type: Option<&str>,
    ) -> std::result::Result<Self, Complaint> {
        let columns = nodes.columns(head, &[], node_type, "attributes")?;
        // A data frame's row numbers are no attribute.
        let is_used = |&column: &usize| !columns.contains(column) && !head.is_row_id(column);
        let others = Vec::from_iter((0..head.width).filter(is_used));
        let ids_repeat = 10 * head.distinct(columns.id).len() <= 9 * head.height();
        let is_attribute = |column: usize| names::is_attribute(head.own_name(column));
        let is_value =
            |column: usize| head.names.is_none() || names::is_strength(head.own_name(column));
        let shape = match others[..] {
            [] => return Err("it has only ids, and no attribute beside them".into()),
            [attribute] if is_attribute(attribute) || ids_repeat => {
                Shape::Long { attribute, value: None }
            }
            [attribute, value] | [value, attribute]
                if (is_attribute(attribute) || ids_repeat) && is_value(value) =>
            {
                Shape::Long { attribute, value: Some(value) }
            }
            [attribute, value] if is_attribute(attribute) && ids_repeat => {
                Shape::Long { attribute, value: Some(value) }
            }
            _ => Shape::Wide(wide_columns(head, others)?),
        };
        Ok(Self { kind: nodes.kind, nodes: columns, shape })
    }

    /// Adds the row whose `text` and `value` in each column these give.
    #[inline]
    fn add<'c>(
        &self,
        table: &mut AttributeTable,
        text: impl Fn(usize) -> &'c str,
        value: impl Fn(usize) -> Option<Value<'c>>,
    ) -> std::result::Result<(), Complaint> {
        let (side, id) = self.nodes.of(self.kind, &text)?;
        let mut add = |name: &str, value: Option<Value>| match value {
            Some(value) if !id.is_empty() && !name.is_empty() => {
                table.add(side, id, name, value).map_err(|error| error.message())
            }
            _ => Ok(()),
        };
        match &self.shape {
            Shape::Long { attribute, value: column } => {
                add(text(*attribute), column.map_or(Some(Value::Number(1.0)), value))
            }
            Shape::Wide(columns) => columns.iter().try_for_each(|(column, name, keeps_zeros)| {
                add(name, value(*column).filter(|&own| *keeps_zeros || own != Value::Number(0.0)))
            }),
        }
    }
}

fn wide_columns(
    head: &Head,
    columns: Vec<usize>,
) -> std::result::Result<Vec<(usize, String, bool)>, Complaint> {
    let is_sparse = |column: usize| {
        2 * head.values(column).filter(|cell| cell.parse() == Ok(0.0)).count() > head.height()
    };
    let are_many =
        columns.iter().filter(|&&column| is_sparse(column)).nth(LEAST_SPARSE - 1).is_some();
    let mut seen = foldhash::HashSet::default();
    let named = |column: usize| match seen.insert(head.name(column)) {
        true => Ok((column, head.name(column), !(are_many && is_sparse(column)))),
        false => Err(format!("two columns are called {}", quote(&head.name(column))).into()),
    };
    columns.into_iter().map(named).collect()
}

/// The value in a `cell`, unless it is blank. A number stays text if it would lose a leading zero, or digits.
#[inline]
pub(super) fn value_of(cell: &str, numbers: Numbers) -> Option<Value<'_>> {
    let is_code = matches!(cell.as_bytes(), [b'0', b'0'..=b'9', ..])
        || (cell.len() > 15 && cell.bytes().all(|byte| byte.is_ascii_digit()));
    let number = (cell.len() < 40 && !is_code && is_number(cell)).then(|| numbers.parse(cell).ok());
    (!is_blank(cell)).then(|| number.flatten().map_or(Value::Text(cell), Value::Number))
}

/// Reads the table of attributes in `file`, about some of these `nodes`. `options` say how its text is laid out.
pub fn read_attributes(
    file: &NodeFile,
    nodes: &Nodes,
    options: &ReadOptions,
    observer: &dyn Observer,
) -> Result<AttributeTable> {
    let (mut table, head) = nodes.open(&file.path, options, observer)?;
    let layout = Layout::new(&head, nodes, file.node_type.as_deref())
        .map_err(|cause| Error::input(&file.path, cause))?;
    let cells = head.rows.iter().flatten().map(String::as_str);
    let numbers =
        table.numbers(None, cells.filter(|cell| cell.contains(['.', ',']) && is_number(cell)));
    let mut attributes = AttributeTable::new(nodes.kind);
    table.for_each_row(|row| {
        let is_header = head.names.as_ref().is_some_and(|names| *names == row.cells);
        if is_header || (row.is_comment() && row.cells.len() != head.width) {
            return Ok(());
        }
        require_width(row.cells.len(), &head)?;
        let text = |column: usize| row.cells.get(column).copied().unwrap_or_default();
        layout.add(&mut attributes, text, |column| value_of(text(column), numbers))
    })?;
    Ok(attributes)
}

/// The same for a table in memory, which starts as `head` and has these `columns`.
pub fn attributes_in(
    head: &Head,
    columns: &[Cells],
    nodes: &Nodes,
    node_type: Option<&str>,
    observer: &dyn Observer,
) -> Result<AttributeTable> {
    let refuse = |cause| Error::input(Path::new("attributes"), cause);
    let layout = Layout::new(head, nodes, node_type).map_err(refuse)?;
    let rows = |cells: &Cells| match cells {
        Cells::Ids(ids) => ids.rows(),
        Cells::Numbers(numbers) => numbers.len(),
    };
    let height = columns.first().map_or(0, rows);
    if columns.len() < head.width || columns.iter().any(|cells| rows(cells) != height) {
        return Err(refuse("the columns differ in length".into()));
    }
    let is_named = |column: usize| {
        layout.nodes.contains(column)
            || matches!(layout.shape, Shape::Long { attribute, .. } if attribute == column)
    };
    let named = Vec::from_iter((0..head.width).filter(|&column| is_named(column)));
    let numbers = Numbers::new(Some(DecimalMark::Point));
    let mut attributes = AttributeTable::new(nodes.kind);
    let mut texts = vec![Cow::from(""); head.width];
    for row in 0..height {
        observer.proceed()?;
        let coded = |column: usize| match columns[column] {
            Cells::Ids(IdColumn::Coded(codes, texts)) => {
                texts.get(codes[row] as usize).map_or("", |own| own.trim())
            }
            _ => "",
        };
        let number = |column: usize| match columns[column] {
            Cells::Ids(IdColumn::Numbers(numbers)) => Some(numbers[row] as f64),
            Cells::Numbers(numbers) => Some(numbers[row]).filter(|number| !number.is_nan()),
            Cells::Ids(_) => None,
        };
        for &column in &named {
            texts[column] = match (columns[column], number(column)) {
                (Cells::Ids(IdColumn::Numbers(numbers)), _) => numbers[row].to_string().into(),
                (_, Some(number)) => number.to_string().into(),
                _ => coded(column).into(),
            };
        }
        let value = |column: usize| {
            number(column).map(Value::Number).or_else(|| value_of(coded(column), numbers))
        };
        let added = layout.add(&mut attributes, |column| &texts[column], value);
        added.map_err(|cause| refuse(message![format!("row {row}: "), cause]))?;
    }
    Ok(attributes)
}

impl EdgeList {
    /// Its nodes, for a table about them.
    pub fn nodes(&self) -> Nodes<'_> {
        let columns = if self.reading.header { &self.reading.columns[..] } else { &[] };
        Nodes::new(self.network.kind(), self.network.ids(), columns)
    }

    /// Gives the network the attributes in `table`, which was read from `path`, or else from memory.
    pub fn describe(&mut self, table: AttributeTable, path: Option<&Path>) -> Result<()> {
        let before = self.network.node_count();
        let place = path.unwrap_or(Path::new("attributes"));
        self.network.add_attributes(table).map_err(|error| Error::in_file(place, error))?;
        self.reading.attributes.push(path.unwrap_or(Path::new(IN_MEMORY)).display().to_string());
        self.reading.attribute_only_nodes += self.network.node_count() - before;
        Ok(())
    }

    /// Lets a fit use some of the attributes that the input had: `all`, or those in a `list` with commas.
    pub fn use_attributes(&mut self, list: &str) -> Result<()> {
        let known = self.network.attributes().into_iter().flat_map(|own| own.names.iter());
        let known = Vec::from_iter(known.map(String::from));
        let mut wanted = Vec::new();
        let is_whole = names::position(&known, list).is_some();
        for name in list.split(|one| one == ',' && !is_whole).map(str::trim) {
            // Python gives each number of a vector a name such as `vector[0]`.
            let is_part =
                |own: &str| own.strip_prefix(name).is_some_and(|rest| rest.starts_with('['));
            let before = wanted.len();
            match names::position(&known, name) {
                Some(place) => wanted.push(place),
                None => {
                    wanted.extend((0..known.len()).filter(|&at| name == ALL || is_part(&known[at])))
                }
            }
            if wanted.len() == before {
                let names =
                    Vec::from_iter(known.iter().take(20).map(|name| quote(name))).join(", ");
                let names = if names.is_empty() { "none" } else { &names };
                let cause = format!(
                    " names {}, which is no file and no attribute of the nodes: they have {names}",
                    quote(name)
                );
                return Err(threestar::Error::InvalidOption(message![
                    Setting::named("attributes"),
                    cause
                ])
                .into());
            }
        }
        self.network.use_attributes(wanted);
        self.reading.attributes.push(list.to_owned());
        Ok(())
    }
}

/// Reads each of `files`, or else takes it as a list of the attributes to use among those that the input had.
pub(super) fn read_all(
    input: &mut EdgeList,
    files: &[NodeFile],
    observer: &dyn Observer,
) -> Result<()> {
    let has_own = input.network.attributes().is_some() || input.reading.format.has_attributes();
    for file in files {
        if has_own && !file.path.exists() {
            input.use_attributes(&file.path.to_string_lossy())?;
        } else {
            let options = ReadOptions { encoding: file.encoding.clone(), ..ReadOptions::default() };
            let table = read_attributes(file, &input.nodes(), &options, observer)?;
            input.describe(table, Some(&file.path))?;
        }
    }
    Ok(())
}
