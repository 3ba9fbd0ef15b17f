//! A graph as such a file gives it: nodes and edges in any order, whose kind is known only at the end.

use std::path::Path;

use foldhash::fast::RandomState;
use indexmap::IndexSet;
use threestar::{AttributeTable, IdTable, Kind, NetworkBuilder};
use threestar::{Message, Setting, message};

use crate::Error;
use crate::error::quote;
use crate::input::attributes::value_of;
use crate::input::{EdgeList, Fitted, ReadOptions, Reading, WeightColumn, build, refused_weight};
use crate::table::number::{Numbers, is_number};
use crate::table::{Column, Complaint, DecimalMark, names};

/// The names of attributes that are kept, to tell the user of those not used.
const MOST_ATTRIBUTES: usize = 50;

#[derive(Default)]
pub(super) struct Node {
    pub label: String,
    /// Its side, if the graph is read as bipartite.
    pub side: Option<usize>,
    /// Its other attributes' names and values.
    pub attributes: Vec<[String; 2]>,
}

/// An edge in the making.
#[derive(Default)]
pub(super) struct Edge {
    pub ends: [Option<usize>; 2],
    pub weight: Option<f64>,
    /// The sum of its weights over time, which takes the place of that one.
    pub timed_weight: Option<f64>,
    /// Its direction, where it may differ from the graph's.
    pub directed: Option<bool>,
    pub line: usize,
}

struct Link {
    ends: [u32; 2],
    directed: Option<bool>,
    weight: f64,
    line: usize,
}

pub(super) struct Graph<'a> {
    options: &'a ReadOptions,
    /// With the line on which each was declared, unless only edges name it.
    nodes: Vec<Option<(Node, usize)>>,
    ids: IdTable,
    links: Vec<Link>,
    attributes: IndexSet<String, RandomState>,
    /// The attribute that holds the weights.
    pub weight_name: Option<String>,
    pub directed: bool,
    pub two_mode: bool,
}

impl Node {
    /// Takes in what matters of an attribute. NetworkX and igraph have their own names for a side.
    pub fn set(&mut self, name: &str, value: &str) {
        let is = |wanted: &str| name.eq_ignore_ascii_case(wanted);
        if (is("label") && !value.is_empty()) || (is("name") && self.label.is_empty()) {
            value.clone_into(&mut self.label);
        } else if is("bipartite") || is("type") {
            self.side = flag(value).map(usize::from).or(self.side);
        }
        if !(is("id") || is("label") || is("name") || is("bipartite")) {
            // A default comes first, and gives way.
            self.attributes.retain(|own| own[0] != name);
            self.attributes.push([name.into(), value.trim().into()]);
        }
    }

    /// Adds its attributes to `table`.
    pub fn describe(&self, table: &mut AttributeTable, side: usize, id: &str) {
        for [name, value] in &self.attributes {
            if let Some(value) = value_of(value, Numbers::new(Some(DecimalMark::Point))) {
                table
                    .add(side, id, name, value)
                    .expect("the side exists, and the number is finite");
            }
        }
    }
}

pub(super) fn flag(value: &str) -> Option<bool> {
    match value.trim().to_ascii_lowercase().as_str() {
        "1" | "1.0" | "true" => Some(true),
        "0" | "0.0" | "false" => Some(false),
        _ => None,
    }
}

impl<'a> Graph<'a> {
    pub fn new(options: &'a ReadOptions) -> Self {
        Self {
            options,
            nodes: Vec::new(),
            ids: IdTable::default(),
            links: Vec::new(),
            attributes: IndexSet::default(),
            weight_name: None,
            directed: false,
            two_mode: false,
        }
    }

    pub fn wants_weights(&self) -> bool {
        self.options.weight != WeightColumn::None
    }

    /// The number of the node `id`, which need not be declared yet.
    #[inline]
    pub fn number(&mut self, id: &str) -> Result<usize, Complaint> {
        if id.is_empty() {
            return Err("an id is empty".into());
        }
        let number = self.ids.number(id);
        self.nodes.resize_with(self.ids.ids().len(), || None);
        Ok(number)
    }

    pub fn declare(&mut self, id: &str, node: Node, line: usize) -> Result<(), Complaint> {
        let number = self.number(id)?;
        match self.nodes[number].replace((node, line)) {
            Some((_, first)) => {
                Err(format!("the id {} is also that of the node on line {first}", quote(id)).into())
            }
            None => Ok(()),
        }
    }

    /// The node `id`, which is declared if it was not.
    pub fn node(&mut self, id: &str) -> Result<&mut Node, Complaint> {
        let number = self.number(id)?;
        Ok(&mut self.nodes[number].get_or_insert_default().0)
    }

    /// Takes in an attribute of `edge`. The weight is the one asked for, or `weight`, or failing that the first
    /// with a name such as `value` or `similarity`.
    pub fn set(&mut self, edge: &mut Edge, name: &str, value: &str) -> Result<(), Complaint> {
        let is_new = !self.attributes.contains(name);
        if is_new && self.attributes.len() < MOST_ATTRIBUTES {
            self.attributes.insert(name.to_owned());
        }
        let is = |wanted: &str| name.eq_ignore_ascii_case(wanted);
        let is_current = self.weight_name.as_deref().is_some_and(is);
        let is_wanted = match &self.options.weight {
            WeightColumn::In(Column::Name(wanted)) => is(wanted),
            WeightColumn::Detect => {
                match self.options.fitted.as_ref().and_then(Fitted::weight_name) {
                    Some(fitted) if is(fitted) => true,
                    Some(fitted) if self.weight_name.as_deref() == Some(fitted) => false,
                    _ => {
                        is("weight")
                            || (is_new
                                && self.weight_name.is_none()
                                && names::is_strength(name)
                                && is_number(value.trim()))
                    }
                }
            }
            _ => false,
        };
        if !is_current && is_wanted {
            self.weight_name = Some(name.to_owned());
            for link in self.links.iter_mut() {
                link.weight = 1.0;
            }
            edge.weight = None;
            edge.timed_weight = None;
        }
        if is_current || is_wanted {
            let weight = Numbers::new(self.options.decimal).parse(value.trim())?;
            if edge.weight.replace(weight).is_some_and(|earlier| earlier != weight) {
                return Err(message![
                    "the edge has several weights; ",
                    Setting::new("weight", "none"),
                    " reads the file without weights"
                ]);
            }
        }
        Ok(())
    }

    /// As [`set`](Self::set), for a value that holds for one span of time. The spans' weights add up.
    pub fn set_for_a_time(
        &mut self,
        edge: &mut Edge,
        name: &str,
        value: &str,
    ) -> Result<(), Complaint> {
        let mut span = Edge::default();
        self.set(&mut span, name, value)?;
        if let Some(weight) = span.weight {
            edge.timed_weight = Some(edge.timed_weight.unwrap_or(0.0) + weight);
        }
        Ok(())
    }

    #[inline]
    pub fn add(
        &mut self,
        Edge { ends, weight, timed_weight, directed, line }: Edge,
    ) -> Result<(), Complaint> {
        let [Some(source), Some(target)] = ends else {
            return Err("an edge lacks its source or its target".into());
        };
        self.links.push(Link {
            ends: [source as u32, target as u32],
            directed,
            weight: timed_weight.or(weight).unwrap_or(1.0),
            line,
        });
        Ok(())
    }

    pub fn finish(self, path: &Path) -> crate::Result<EdgeList> {
        if let (WeightColumn::In(_), None) = (&self.options.weight, &self.weight_name) {
            let names = Vec::from_iter(self.attributes.iter().map(|name| quote(name))).join(", ");
            let known = if names.is_empty() {
                "they have none".into()
            } else {
                format!("they have {names}")
            };
            return Err(Error::input(
                path,
                message![
                    Setting::named("weight"),
                    format!(" names no attribute of the edges: {known}")
                ],
            ));
        }
        let is_directed = |link: &Link| link.directed.unwrap_or(self.directed);
        let directed = self.links.iter().filter(|link| is_directed(link)).count();
        let own = if self.two_mode {
            Kind::Bipartite
        } else if directed > 0 {
            Kind::Directed
        } else {
            Kind::Graph
        };
        let kind = self.options.kind.unwrap_or(own);
        let has_sides = !kind.schema().has_one_type();
        let is_mixed = kind.schema().is_directed && (1..self.links.len()).contains(&directed);
        let sides = if has_sides { self.sides() } else { vec![0; self.nodes.len()] };

        let ids = self.ids.ids();
        let mut builder = NetworkBuilder::new(kind).with_negative(self.options.negative);
        let codes =
            Vec::from_iter(ids.iter().zip(&sides).map(|(id, &side)| builder.add_node(side, id)));
        for link in &self.links {
            let mut ends = link.ends.map(|end| end as usize);
            if has_sides {
                ends.sort_by_key(|&end| sides[end]);
            }
            let [source, target] = ends.map(|end| codes[end]);
            if has_sides && sides[ends[0]] == sides[ends[1]] {
                let cause = message![
                    format!(
                        "{} and {} are on one side, so this is no bipartite graph: pass ",
                        quote(ids.get(ends[0])),
                        quote(ids.get(ends[1]))
                    ),
                    Setting::new("kind", "graph")
                ];
                return Err(Error::at(path, link.line, cause));
            }
            let mut added = builder.add_edge_between([source, target], link.weight);
            if is_mixed && !is_directed(link) && ends[0] != ends[1] {
                added = builder.add_edge_between([target, source], link.weight);
            }
            added
                .map_err(|error| Error::at(path, link.line, refused_weight(error, link.weight)))?;
        }

        let mut notes = Vec::<Message>::new();
        if is_mixed {
            notes.push(
                format!(
                    "Its {} edges without a direction go both ways.",
                    self.links.len() - directed
                )
                .into(),
            );
        }
        let undeclared =
            (0..ids.len()).filter(|&node| self.nodes[node].is_none()).map(|node| ids.get(node));
        if let (Some(first), true) =
            (undeclared.clone().next(), undeclared.clone().count() < ids.len())
        {
            notes.push(
                format!(
                    "Edges name {} nodes that it does not declare, such as {}.",
                    undeclared.count(),
                    quote(first)
                )
                .into(),
            );
        }
        let is_unused = |name: &&String| {
            !self.weight_name.as_ref().is_some_and(|weight| weight.eq_ignore_ascii_case(name))
        };
        let ignored_columns = self.attributes.iter().filter(is_unused).cloned().collect();
        let reading = Reading {
            weight: self.weight_name.clone(),
            ignored_columns,
            notes,
            ..Reading::default()
        };
        let mut input = build(path, vec![builder], reading)?;

        let label = |id: &str| {
            self.nodes[self.ids.get(id)?]
                .as_ref()
                .map(|node| node.0.label.as_str())
                .filter(|label| !label.is_empty())
        };
        if ids.iter().any(|id| label(id).is_some_and(|label| label != id)) {
            for side in 0..kind.types().len() {
                input.network.set_labels(side, label);
            }
        }
        let mut attributes = AttributeTable::new(kind);
        for ((node, id), side) in self.nodes.iter().zip(ids.iter()).zip(sides) {
            node.iter().for_each(|node| node.0.describe(&mut attributes, side, id));
        }
        input.network.keep_attributes(attributes)?;
        Ok(input)
    }

    /// Each node's declared side. Without one, targets are on the right.
    fn sides(&self) -> Vec<usize> {
        let mut sides = vec![0; self.nodes.len()];
        for link in self.links.iter() {
            sides[link.ends[1] as usize] = 1;
        }
        let declared = self.nodes.iter().map(|node| node.as_ref().and_then(|node| node.0.side));
        declared.zip(sides).map(|(declared, role)| declared.unwrap_or(role)).collect()
    }
}
