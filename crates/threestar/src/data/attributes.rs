//! What is known of the nodes besides their edges, as it was given.

use std::ops::Range;

use hashbrown::HashMap;
use rayon::prelude::*;

use crate::base::{Error, Result, are_offsets, grouped, split_rows};
use crate::data::{IdTable, Ids, Kind, fold_tag};

/// What a node has of one attribute.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Value<'a> {
    /// A measure, an amount or a code. Simply having the attribute is 1.
    Number(f64),
    /// A category, a list of them, or free text.
    Text(&'a str),
}

/// The attributes of a network's nodes, as compressed rows by node number. A node may have several values
/// of one attribute, or none. Make them with an [`AttributeTable`].
#[derive(Debug, Clone, PartialEq)]
pub struct Attributes {
    /// The attributes' names.
    pub names: Ids,
    /// For each, whether its values are places in `texts`.
    pub are_text: Vec<bool>,
    /// For each, whether a fit may use it. The others are only kept.
    pub are_used: Vec<bool>,
    /// The distinct texts.
    pub texts: Ids,
    /// Where each node's row starts, and where the last ends.
    pub offsets: Vec<usize>,
    /// Each entry's attribute, ascending in each row.
    pub columns: Vec<u32>,
    /// Each entry's value. It is empty if all are 1.
    pub values: Vec<f64>,
}

impl Attributes {
    /// The (attribute, value) pairs of `node`.
    pub fn of(&self, node: usize) -> impl Iterator<Item = (usize, Value<'_>)> {
        self.span(node).map(|entry| {
            let attribute = self.columns[entry] as usize;
            let value = match self.are_text[attribute] {
                true => Value::Text(self.texts.get(self.number(entry) as usize)),
                false => Value::Number(self.number(entry)),
            };
            (attribute, value)
        })
    }

    pub(crate) fn span(&self, node: usize) -> Range<usize> {
        self.offsets[node]..self.offsets[node + 1]
    }

    #[inline]
    pub(crate) fn number(&self, entry: usize) -> f64 {
        self.values.get(entry).copied().unwrap_or(1.0)
    }

    /// The number of nodes that have any.
    pub fn described(&self) -> usize {
        self.offsets.windows(2).filter(|ends| ends[0] < ends[1]).count()
    }

    pub(crate) fn bytes(&self) -> usize {
        8 * (self.offsets.len() + self.values.len()) + 4 * self.columns.len() + self.texts.bytes()
    }

    /// Whether its arrays agree with each other, for so many `nodes`.
    pub(crate) fn is_sound(&self, nodes: usize) -> bool {
        let is_value = |(entry, &attribute): (usize, &u32)| {
            let number = self.number(entry);
            self.are_text.get(attribute as usize).is_some_and(|&is_text| match is_text {
                true => (0.0..self.texts.len() as f64).contains(&number),
                false => number.is_finite(),
            })
        };
        self.offsets.len() == nodes + 1
            && are_offsets(&self.offsets, self.columns.len())
            && [self.are_text.len(), self.are_used.len()] == [self.names.len(); 2]
            && [0, self.columns.len()].contains(&self.values.len())
            && self.columns.par_iter().enumerate().all(is_value)
    }

    /// Those of so many `nodes` that come from `parts`, each with the new number of its nodes. Where two have
    /// an attribute of one node, the later stands.
    pub(crate) fn merged(nodes: usize, parts: &[(&Self, &[Option<usize>])]) -> Self {
        let mut cells = Cells::default();
        for (rank, (part, numbers)) in parts.iter().enumerate() {
            let codes =
                Vec::from_iter(part.names.iter().zip(&part.are_used).map(|(name, &used)| {
                    let code = cells.attribute(name);
                    cells.are_used[code as usize] |= used;
                    code
                }));
            for (old, new) in numbers.iter().enumerate() {
                for (node, (attribute, value)) in new.iter().cycle().zip(part.of(old)) {
                    cells.push(*node as u32, codes[attribute], value, rank as u8);
                }
            }
        }
        cells.finish(nodes)
    }
}

#[derive(Debug, Clone, Copy)]
struct Cell {
    attribute: u32,
    is_text: bool,
    /// Cells of a higher rank replace the others.
    rank: u8,
    number: f64,
}

/// Values in any order.
#[derive(Debug, Default)]
struct Cells {
    names: IdTable,
    are_used: Vec<bool>,
    texts: IdTable,
    nodes: Vec<u32>,
    cells: Vec<Cell>,
}

impl Cells {
    #[inline]
    fn attribute(&mut self, name: &str) -> u32 {
        let code = self.names.number(name);
        self.are_used.resize(self.names.ids().len(), false);
        code as u32
    }

    #[inline]
    fn push(&mut self, node: u32, attribute: u32, value: Value, rank: u8) {
        let (is_text, number) = match value {
            Value::Number(number) => (false, number),
            Value::Text(text) => (true, self.texts.number(text) as f64),
        };
        self.nodes.push(node);
        self.cells.push(Cell { attribute, is_text, rank, number });
    }

    /// In an order that does not depend on the one in which they came. Cells of other nodes than the first so many are left out.
    fn finish(mut self, nodes: usize) -> Attributes {
        let mut are_text = vec![false; self.are_used.len()];
        for cell in &self.cells {
            are_text[cell.attribute as usize] |= cell.is_text;
        }
        for cell in &mut self.cells {
            if are_text[cell.attribute as usize] && !cell.is_text {
                cell.number = self.texts.number(&cell.number.to_string()) as f64;
                cell.is_text = true;
            }
        }
        let (names, name_places) = self.names.ids().sorted();
        let (texts, text_places) = self.texts.ids().sorted();
        let (starts, order) = grouped(&self.nodes, nodes);
        let renumbered = |&at: &u32| {
            let cell = self.cells[at as usize];
            let number =
                if cell.is_text { text_places[cell.number as usize].into() } else { cell.number };
            Cell { attribute: name_places[cell.attribute as usize], number, ..cell }
        };
        let mut cells: Vec<Cell> = order.par_iter().map(renumbered).collect();
        split_rows(&mut cells, &starts, 1).into_par_iter().for_each(|row| {
            row.sort_unstable_by(|a, b| {
                (a.attribute, b.rank)
                    .cmp(&(b.attribute, a.rank))
                    .then(a.number.total_cmp(&b.number))
            });
        });

        let mut offsets = vec![0];
        let mut columns = Vec::with_capacity(cells.len());
        let mut values = Vec::new();
        let are_all_one = cells.iter().all(|cell| cell.number == 1.0);
        for ends in starts.windows(2) {
            for same in cells[ends[0]..ends[1]].chunk_by(|a, b| a.attribute == b.attribute) {
                for cell in same.iter().take_while(|cell| cell.rank == same[0].rank) {
                    columns.push(cell.attribute);
                    values.extend((!are_all_one).then_some(cell.number));
                }
            }
            offsets.push(columns.len());
        }
        let reordered = |flags: &[bool]| {
            let mut sorted = vec![false; flags.len()];
            for (&place, &flag) in name_places.iter().zip(flags) {
                sorted[place as usize] = flag;
            }
            sorted
        };
        Attributes {
            are_text: reordered(&are_text),
            are_used: reordered(&self.are_used),
            offsets,
            columns,
            names,
            texts,
            values,
        }
    }
}

/// Finds nodes by their ids. A tag may differ in letter case and spacing.
#[derive(Debug)]
pub struct Roster<'a> {
    ids: &'a [Ids],
    tags: Option<(usize, HashMap<String, usize>)>,
}

impl<'a> Roster<'a> {
    /// That of a network of this `kind` with these `ids`.
    pub fn new(kind: Kind, ids: &'a [Ids]) -> Self {
        let folded = |side: usize| (side, ids[side].iter().map(fold_tag).zip(0..).collect());
        Self { ids, tags: kind.schema().tags.map(folded) }
    }

    /// The number of the node with this `id`, of the type that is `side`th in [`Kind::types`].
    pub fn find(&self, side: usize, id: &str) -> Option<usize> {
        let tags = self.tags.as_ref().filter(|tags| tags.0 == side);
        let place = self.ids[side].position(id).or_else(|| tags?.1.get(&fold_tag(id)).copied())?;
        Some(self.ids[..side].iter().map(Ids::len).sum::<usize>() + place)
    }
}

/// Collects attributes by their nodes' ids, in any order.
///
/// ```
/// use threestar::{AttributeTable, Kind, NetworkBuilder, Value};
///
/// let mut builder = NetworkBuilder::new(Kind::Graph);
/// builder.add_edge("Ada", "Bo", 1.0)?;
/// let mut table = AttributeTable::new(Kind::Graph);
/// table.add(0, "Ada", "town", Value::Text("Leeds"))?;
/// table.add(0, "Cy", "age", Value::Number(41.0))?;
/// let mut network = builder.build()?;
/// network.add_attributes(table)?;
/// assert_eq!(network.node_count(), 3);
/// # Ok::<(), threestar::Error>(())
/// ```
#[derive(Debug)]
pub struct AttributeTable {
    kind: Kind,
    /// For each type, the ids that were met and each one's row.
    ids: Vec<(IdTable, Vec<u32>)>,
    rows: usize,
    cells: Cells,
}

impl AttributeTable {
    /// An empty table for a network of this `kind`.
    pub fn new(kind: Kind) -> Self {
        let ids = kind.types().iter().map(|_| Default::default()).collect();
        Self { kind, ids, rows: 0, cells: Cells::default() }
    }

    /// Gives a `value` of an `attribute` to the node `id` of the type that is `side`th in [`Kind::types`].
    ///
    /// # Errors
    /// If the kind has no such type, or the value is not finite.
    #[inline]
    pub fn add(&mut self, side: usize, id: &str, attribute: &str, value: Value) -> Result<()> {
        let invalid = |cause: String| Err(Error::InvalidInput(cause));
        let Some((ids, rows)) = self.ids.get_mut(side) else {
            return invalid(format!("there is no type of node at place {side}"));
        };
        if matches!(value, Value::Number(number) if !number.is_finite()) {
            return invalid(format!("the value of {attribute:?} is not finite"));
        }
        let place = ids.number(id);
        if place == rows.len() {
            rows.push(self.rows as u32);
            self.rows += 1;
        }
        let code = self.cells.attribute(attribute);
        self.cells.are_used[code as usize] = true;
        self.cells.push(rows[place], code, value, 0);
        Ok(())
    }

    pub(crate) fn leave_unused(&mut self) {
        self.cells.are_used.fill(false);
    }

    /// The side and the id of each node that it describes.
    pub(crate) fn nodes(&self) -> impl Iterator<Item = (usize, &str)> {
        let sides = self.ids.iter().enumerate();
        sides.flat_map(|(side, own)| own.0.ids().iter().map(move |id| (side, id)))
    }

    /// Refuses a table that describes none of the nodes on the `roster`, which are of this `kind` of network.
    pub(crate) fn require_match(&self, kind: Kind, roster: &Roster) -> Result<()> {
        let cause = match self.nodes().next() {
            _ if kind != self.kind => "the attributes are of another kind of network".to_owned(),
            _ if self.nodes().any(|(side, id)| roster.find(side, id).is_some()) => return Ok(()),
            None => "there are no attributes: every value is missing".to_owned(),
            Some((side, id)) => format!(
                "none of the attributes' ids is a node: they are like {id:?}, and the nodes' like {:?}",
                roster.ids[side].iter().next().unwrap_or_default()
            ),
        };
        Err(Error::InvalidInput(cause))
    }

    /// The attributes of the nodes on the `roster`. Other ids are passed over.
    pub(crate) fn finish(mut self, roster: &Roster) -> Attributes {
        let mut numbers = vec![u32::MAX; self.rows];
        for (side, (ids, rows)) in self.ids.iter().enumerate() {
            for (id, &row) in ids.ids().iter().zip(rows) {
                numbers[row as usize] = roster.find(side, id).map_or(u32::MAX, |node| node as u32);
            }
        }
        for node in &mut self.cells.nodes {
            *node = numbers[*node as usize];
        }
        self.cells.finish(roster.ids.iter().map(Ids::len).sum())
    }
}
