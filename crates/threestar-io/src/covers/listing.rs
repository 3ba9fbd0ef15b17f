//! One side's memberships, numbered as they come.

use std::path::{Path, PathBuf};

use indexmap::IndexSet;
use threestar::measure::Cover;
use threestar::{Model, Shares};

use super::Communities;
use super::shape::{Columns, Shape, is_header, numbers_in};
use crate::error::quote;
use crate::folder::recover;
use crate::result::MEMBERSHIPS_FILE;
use crate::source::Source;
use crate::table::number::{Numbers, is_blank, unpadded};
use crate::table::{Complaint, DecimalMark, Head, Table, is_comment};
use crate::text::Text;
use crate::{Error, ReadOptions, Result};

type Names<T> = IndexSet<T, foldhash::fast::RandomState>;

#[derive(Default)]
pub(super) struct Listing {
    pub path: PathBuf,
    pub types: Names<String>,
    pub nodes: Names<(usize, String)>,
    pub communities: Names<String>,
    pub entries: Vec<Entry>,
    /// Whether its nodes have no ids but their rows' numbers, from 0.
    is_by_order: bool,
    /// Whether what it has for communities may be the nodes.
    may_be_turned: bool,
    has_weights: bool,
    has_members: bool,
}

pub(super) struct Entry {
    pub node: usize,
    community: usize,
    weight: f32,
    member: bool,
}

/// How to read one table's rows.
struct Plan<'a> {
    head: &'a Head,
    shape: Shape,
    numbers: Numbers,
    wanted_type: Option<&'a str>,
    /// Whether the community -1 stands for none. It does not where the others are just 1.
    has_noise: bool,
}

impl<'a> Plan<'a> {
    fn new(
        head: &'a Head,
        options: &ReadOptions,
        wanted_type: Option<&'a str>,
    ) -> std::result::Result<Self, Complaint> {
        let shape = Shape::of(head, options)?;
        let has_noise = match &shape {
            Shape::Rows(columns) => {
                head.distinct(columns.community) != ["-1", "1"].into_iter().collect()
            }
            _ => false,
        };
        Ok(Self {
            head,
            shape,
            numbers: Numbers::new(Some(DecimalMark::Point)),
            wanted_type,
            has_noise,
        })
    }

    fn share_columns(&self) -> &[usize] {
        match &self.shape {
            Shape::Rows(columns) => columns.weight.as_slice(),
            Shape::Shares { communities, .. } => communities,
            _ => &[],
        }
    }

    fn amount(&self, cell: &str, what: &str) -> std::result::Result<f32, Complaint> {
        let flag = ["false", "true"].iter().position(|word| word.eq_ignore_ascii_case(cell));
        let amount = flag.map_or_else(|| self.numbers.parse(cell).ok(), |flag| Some(flag as f64));
        amount
            .map(|amount| amount as f32)
            .filter(|amount| (0.0..=f32::MAX).contains(amount))
            .ok_or_else(|| {
                format!("the {what} {} is not a finite number of 0 or more", quote(cell)).into()
            })
    }
}

impl Listing {
    pub fn new(communities: Communities, role: &str, node_type: Option<&str>) -> Result<Self> {
        let mut listing = Self { path: role.into(), ..Self::default() };
        match communities {
            Communities::File(path) => listing.read(path, &ReadOptions::default(), node_type)?,
            Communities::FileWith(path, options) => listing.read(path, options, node_type)?,
            Communities::Model(model) => listing.add_model(model, node_type),
            Communities::Sets(sets) => {
                for (community, ids) in sets.iter().enumerate() {
                    listing.add_set(&community.to_string(), ids.iter().map(String::as_str));
                }
            }
            Communities::Table(head, options) => {
                let refuse = |cause: Complaint| Error::input(Path::new(role), cause);
                options.require_none_for_files()?;
                let plan = Plan::new(head, options, node_type).map_err(refuse)?;
                for (at, row) in head.rows.iter().enumerate() {
                    let added =
                        listing.add_row(&plan, &Vec::from_iter(row.iter().map(String::as_str)));
                    added.map_err(|cause| {
                        refuse(Complaint::from(format!("row {at}: ")).then(cause))
                    })?;
                }
            }
        }
        if listing.nodes.is_empty() {
            let of_type =
                node_type.map_or(String::new(), |name| format!(" of type {}", quote(name)));
            return Err(Error::input(&listing.path, format!("there are no nodes{of_type}")));
        }
        Ok(listing)
    }

    fn read(&mut self, path: &Path, options: &ReadOptions, node_type: Option<&str>) -> Result<()> {
        recover(path)?;
        self.path = if path.is_dir() { path.join(MEMBERSHIPS_FILE) } else { path.to_owned() };
        let source = Source::open(&self.path)?;
        let name = self.path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
        if name.split('.').skip(1).any(|part| part == "cmty") {
            return self.read_sets(Text::open(source, options, &())?);
        }
        let mut table = Table::open(source, options, &is_header, &())?;
        let line = table.first_row()?.lines.start;
        let head = table.take_head(options.header, &is_header)?;
        let mut plan =
            Plan::new(&head, options, node_type).map_err(|cause| table.text.error(line, cause))?;
        let shares = plan.share_columns().iter().flat_map(|&column| head.values(column));
        // A share is never in the thousands, so either mark in it is the decimal one.
        let has_commas = shares.into_iter().any(|cell| cell.contains(','));
        plan.numbers = Numbers::new(options.decimal.or(Some(if has_commas {
            DecimalMark::Comma
        } else {
            DecimalMark::Point
        })));
        table.for_each_row(|row| {
            let is_comment = row.is_comment() && row.cells.len() != head.width;
            if is_comment || row.cells == head.header() {
                Ok(())
            } else {
                self.add_row(&plan, &row.cells)
            }
        })
    }

    /// A community on each line, with tabs between its members, or spaces if the file has no tab.
    fn read_sets(&mut self, mut text: Text) -> Result<()> {
        let separator = if text.head()?.contains('\t') { '\t' } else { ' ' };
        text.for_each_line(|line, _| {
            if !is_comment(line) {
                self.add_set(
                    &self.communities.len().to_string(),
                    line.split(separator).map(str::trim_ascii),
                );
            }
            Ok(())
        })
    }

    fn add(&mut self, node_type: usize, id: &str, community: &str, weight: f32, member: bool) {
        let node = self.nodes.insert_full((node_type, id.to_owned())).0;
        if !community.is_empty() {
            let community = number(&mut self.communities, community);
            self.entries.push(Entry { node, community, weight, member });
        }
    }

    fn add_set<'a>(&mut self, community: &str, ids: impl Iterator<Item = &'a str>) {
        for id in ids.filter(|id| !id.is_empty()).collect::<Names<_>>() {
            self.add(0, id, community, 1.0, true);
        }
    }

    fn add_model(&mut self, model: &Model, node_type: Option<&str>) {
        self.has_weights = true;
        self.has_members = true;
        for node in 0..model.node_count() {
            let (own, id) = model.name(node);
            if node_type.is_none_or(|wanted| own == wanted) {
                let own = number(&mut self.types, own);
                self.add(own, id, "", 0.0, false);
                for share in model.memberships(node) {
                    self.add(own, id, &share.community.to_string(), share.weight, share.member);
                }
            }
        }
    }

    fn add_row(&mut self, plan: &Plan, cells: &[&str]) -> std::result::Result<(), Complaint> {
        let cell = |column: usize| cells.get(column).copied().unwrap_or_default();
        let (node, node_type) = match plan.shape {
            Shape::Rows(Columns { node, node_type, .. })
            | Shape::Shares { node, node_type, .. } => (node, node_type),
            _ => (Some(0), None),
        };
        let own_type = node_type.map(cell).filter(|name| !name.is_empty());
        if own_type.zip(plan.wanted_type).is_some_and(|(own, wanted)| own != wanted) {
            return Ok(());
        }
        let own_type = own_type.map_or(0, |name| number(&mut self.types, name));
        self.is_by_order = node.is_none();
        let id =
            &node.map_or_else(|| self.nodes.len().to_string(), |column| cell(column).to_owned());
        match &plan.shape {
            Shape::Sets { skipped } => {
                let name =
                    if *skipped > 0 { id.clone() } else { self.communities.len().to_string() };
                self.add_set(&name, cells.iter().copied().skip(*skipped));
            }
            _ if id.is_empty() => {}
            Shape::Lists => {
                for cell in &cells[1..] {
                    for community in numbers_in(cell).map_or(vec![*cell], Vec::from_iter) {
                        self.add(0, id, community, 1.0, true);
                    }
                }
            }
            _ if cells.len() > plan.head.width => {
                return Err(format!(
                    "too many fields: the row has {} and the first has {}",
                    cells.len(),
                    plan.head.width
                )
                .into());
            }
            Shape::Shares { communities, .. } => {
                self.has_weights = true;
                self.add(own_type, id, "", 0.0, false);
                for &column in communities.iter().filter(|&&column| !is_blank(cell(column))) {
                    let share = plan.amount(cell(column), "share")?;
                    if share > 0.0 {
                        self.add(own_type, id, &plan.head.name(column), share, true);
                    }
                }
            }
            Shape::Rows(columns) => {
                self.has_weights = columns.weight.is_some();
                self.has_members = columns.member.is_some();
                self.may_be_turned = columns.may_be_turned;
                let community = cell(columns.community);
                if is_blank(community) || (community == "-1" && plan.has_noise) {
                    self.add(own_type, id, "", 0.0, false);
                    return Ok(());
                }
                let amount = |column: Option<usize>, what| {
                    column.map_or(Ok(1.0), |at| plan.amount(cell(at), what))
                };
                let is_member = amount(columns.member, "member flag")? > 0.0;
                self.add(own_type, id, community, amount(columns.weight, "weight")?, is_member);
            }
        }
        Ok(())
    }

    /// Where nothing said which column has the nodes, takes the one with more of the `other` side's, or else with more values.
    pub fn orient(&mut self, other: &Self) {
        if !self.may_be_turned {
            return;
        }
        let known: Names<&str> = other.nodes.iter().map(|node| node.1.as_str()).collect();
        let as_nodes = self.nodes.iter().filter(|node| known.contains(node.1.as_str())).count();
        let as_communities =
            self.communities.iter().filter(|name| known.contains(name.as_str())).count();
        if (as_communities, self.communities.len()) > (as_nodes, self.nodes.len()) {
            let nodes = self.communities.drain(..).map(|id| (0, id)).collect();
            self.communities =
                std::mem::replace(&mut self.nodes, nodes).into_iter().map(|node| node.1).collect();
            for entry in &mut self.entries {
                std::mem::swap(&mut entry.node, &mut entry.community);
            }
        }
    }

    /// Reads ids such as `7.0` as `7`, if all are like that.
    pub fn unpad(&mut self) {
        let whole = |(own, id): &(usize, String)| Some((*own, unpadded(id)?.to_owned()));
        let nodes: Option<Names<_>> = self.nodes.iter().map(whole).collect();
        if let Some(nodes) = nodes {
            self.nodes = nodes;
        }
    }

    /// Gives rows that have no ids those of the `other` side's nodes, which must be whole numbers to have an order.
    pub fn name_rows(&mut self, other: &Self) -> Result<()> {
        if !self.is_by_order || other.is_by_order {
            return Ok(());
        }
        let numbers: Option<Vec<i64>> =
            other.nodes.iter().map(|node| node.1.parse().ok()).collect();
        let mut numbers = numbers.unwrap_or_default();
        numbers.sort_unstable();
        let rows = self.nodes.len();
        if numbers.len() == rows && other.types.len() <= 1 {
            self.nodes = numbers.iter().map(|number| (0, number.to_string())).collect();
        }
        let are_rows =
            numbers.first() == Some(&0) && numbers.last().is_some_and(|&last| last < rows as i64);
        if self.nodes.len() == rows && (numbers.len() == rows || are_rows) {
            return Ok(());
        }
        let fault = if numbers.is_empty() {
            "the nodes are not numbers, so they have no order".to_owned()
        } else {
            format!("there are {} nodes", numbers.len())
        };

        Err(Error::input(
            &self.path,
            format!("it has {rows} rows and no ids, and {fault}: give the node of each row too"),
        ))
    }

    /// The cover of the nodes that have one of `numbers`.
    pub fn cover(&self, numbers: &[Option<u32>], nodes: usize) -> Result<Cover> {
        let shares = |weight: &dyn Fn(&Entry) -> f32| {
            let entries = self.entries.iter().filter_map(|entry| {
                Some((numbers[entry.node]?, entry.community as u32, weight(entry)))
            });
            Shares::new(nodes, self.communities.len(), entries.collect())
                .map_err(|error| Error::in_file(&self.path, error))
        };
        let mut sums = vec![0.0; self.nodes.len()];
        for entry in self.entries.iter() {
            sums[entry.node] += entry.weight;
        }
        // Other tools give strengths rather than shares, and then some node's add up to more than 1.
        let are_strengths = sums.iter().any(|&sum| sum > 1.01);
        let weights = || {
            shares(&|entry| {
                if are_strengths && entry.weight > 0.0 {
                    entry.weight / sums[entry.node]
                } else {
                    entry.weight
                }
            })
        };
        let members = || shares(&|entry| f32::from(entry.member));
        Ok(match (self.has_weights, self.has_members) {
            (true, true) => Cover::new(members()?, weights()?),
            (true, false) => Cover::from_shares(weights()?),
            (false, _) => Cover::from_members(members()?),
        })
    }
}

fn number(names: &mut Names<String>, name: &str) -> usize {
    names.get_index_of(name).unwrap_or_else(|| names.insert_full(name.to_owned()).0)
}
