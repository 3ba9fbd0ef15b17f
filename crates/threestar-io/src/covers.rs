//! Reading found and true communities, to score one against the other.

use std::path::{Path, PathBuf};

use indexmap::IndexSet;
use serde_json::{Value, json};
use threestar::measure::{Cover, Evaluation};
use threestar::{Model, Shares};
use threestar::{Setting, message};

use crate::error::quote;
use crate::result::MEMBERSHIPS_FILE;
use crate::source::Source;
use crate::table::{SampleRow, Table, is_comment};
use crate::text::Text;
use crate::{Error, Result};

type Names<T> = IndexSet<T, foldhash::fast::RandomState>;

/// Found and true communities, over the nodes that the truth names.
#[derive(Debug, Clone)]
pub struct Comparison {
    /// The found communities.
    pub found: Cover,
    /// The true communities.
    pub truth: Cover,
    /// What the found communities are called in their file; in a cover, their line from 0.
    pub found_names: Vec<String>,
    /// The same for the true communities.
    pub true_names: Vec<String>,
    /// The number of nodes that the found file names.
    pub found_nodes: usize,
    /// The number of nodes that the truth covers, and that are scored.
    pub true_nodes: usize,
    /// How many of those the found file names too.
    pub common_nodes: usize,
}

impl Comparison {
    /// The `scores` of these communities, with their numbers and their nodes', and with their pairs if those are `listed`.
    pub fn summary(&self, scores: &Evaluation, listed: bool) -> Value {
        let mut json = json!(scores);
        json["true_nodes"] = self.true_nodes.into();
        json["found_nodes"] = self.found_nodes.into();
        json["common_nodes"] = self.common_nodes.into();
        json["true_communities"] = self.true_names.len().into();
        json["found_communities"] = self.found_names.len().into();
        if listed {
            let pairs = scores.pairs.iter().map(|pair| {
                let mut json = json!(pair);
                (json["truth"], json["found"]) =
                    (json!(self.true_names[pair.truth]), json!(self.found_names[pair.found]));
                json
            });
            json["pairs"] = pairs.collect();
        }
        json
    }
}

/// A row of [`Communities::Shares`].
pub type ShareRow = (String, String, String, Option<f32>, Option<bool>);

/// Where some communities are.
#[derive(Debug, Clone, Copy)]
pub enum Communities<'a> {
    /// In a result folder, a memberships table or a `.cmty` cover.
    File(&'a Path),
    /// In a model.
    Model(&'a Model),
    /// In a list of each one's members.
    Sets(&'a [Vec<String>]),
    /// In rows of a type, which may be empty, a node, a community, and perhaps a share and whether it
    /// makes a member.
    Shares(&'a [ShareRow]),
}

/// Puts found and true communities side by side, keeping the nodes of `node_type` if given.
pub fn compare(
    found: Communities,
    truth: Communities,
    node_type: Option<&str>,
) -> Result<Comparison> {
    let (found, truth) = rayon::join(
        || Listing::new(found, "found", node_type),
        || Listing::new(truth, "truth", node_type),
    );
    let found = found?;
    let truth = truth?;
    for (one, other) in [(&found, &truth), (&truth, &found)] {
        if one.types.len() > 1 && other.types.is_empty() {
            let types = Vec::from_iter(one.types.iter().map(String::as_str)).join(" or ");
            return Err(Error::input(
                &one.path,
                message!["the other file's nodes have no type: pass ", Setting::new("type", types)],
            ));
        }
    }

    let mut true_numbers = vec![None; truth.nodes.len()];
    let mut true_nodes = 0;
    for entry in &truth.entries {
        true_numbers[entry.node].get_or_insert_with(|| {
            true_nodes += 1;
            true_nodes - 1
        });
    }
    let true_type = |own: usize| match found.types.get_index(own) {
        Some(name) if !truth.types.is_empty() => truth.types.get_index_of(name),
        _ => Some(0),
    };
    let true_number = |(own, id): &(usize, String)| {
        true_numbers[truth.nodes.get_index_of(&(true_type(*own)?, id.clone()))?]
    };
    let found_numbers: Vec<Option<u32>> = found.nodes.iter().map(true_number).collect();
    let common_nodes = found_numbers.iter().flatten().count();
    if common_nodes == 0 {
        return Err(Error::input(
            &found.path,
            format!("none of its nodes has a community in {}", truth.path.display()),
        ));
    }
    Ok(Comparison {
        found: found.cover(&found_numbers, true_nodes as usize)?,
        truth: truth.cover(&true_numbers, true_nodes as usize)?,
        found_nodes: found.nodes.len(),
        true_nodes: true_nodes as usize,
        common_nodes,
        found_names: found.communities.into_iter().collect(),
        true_names: truth.communities.into_iter().collect(),
    })
}

/// One file's memberships, numbered as they come.
#[derive(Default)]
struct Listing {
    path: PathBuf,
    types: Names<String>,
    nodes: Names<(usize, String)>,
    communities: Names<String>,
    entries: Vec<Entry>,
    has_weights: bool,
    has_members: bool,
}

struct Entry {
    node: usize,
    community: usize,
    weight: f32,
    member: bool,
}

impl Listing {
    fn new(communities: Communities, role: &str, node_type: Option<&str>) -> Result<Self> {
        let mut listing = Self { path: role.into(), ..Self::default() };
        let is_wanted = |own: &str| node_type.is_none_or(|wanted| own == wanted);
        match communities {
            Communities::File(path) => listing.read(path, node_type)?,
            Communities::Model(model) => {
                (listing.has_weights, listing.has_members) = (true, true);
                for (node, (own, id)) in (0..model.node_count())
                    .map(|node| model.name(node))
                    .enumerate()
                    .filter(|node| is_wanted(node.1.0))
                {
                    let own = number(&mut listing.types, own);
                    listing.add(own, id, "", 0.0, false);
                    for share in model.memberships(node) {
                        listing.add(
                            own,
                            id,
                            &share.community.to_string(),
                            share.weight,
                            share.member,
                        )
                    }
                }
            }
            Communities::Sets(sets) => {
                for (community, ids) in sets.iter().enumerate() {
                    for id in Names::from_iter(ids) {
                        listing.add(0, id, &community.to_string(), 1.0, true);
                    }
                }
            }
            Communities::Shares(rows) => {
                listing.has_weights = rows.iter().any(|row| row.3.is_some());
                listing.has_members = rows.iter().any(|row| row.4.is_some());
                for (own, id, community, weight, member) in rows {
                    if own.is_empty() || is_wanted(own) {
                        let own = if own.is_empty() { 0 } else { number(&mut listing.types, own) };
                        listing.add(
                            own,
                            id,
                            community,
                            weight.unwrap_or(1.0),
                            member.unwrap_or(true),
                        );
                    }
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

    fn read(&mut self, path: &Path, node_type: Option<&str>) -> Result<()> {
        self.path = if path.is_dir() { path.join(MEMBERSHIPS_FILE) } else { path.to_owned() };
        let text = Text::new(Source::open(&self.path)?, None, "", &())?;
        let name = self.path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
        if name.split('.').skip(1).any(|part| part == "cmty") {
            self.read_sets(text)
        } else {
            self.read_table(Table::new(text, None, &|_| false)?, node_type)
        }
    }

    fn add(&mut self, node_type: usize, id: &str, community: &str, weight: f32, member: bool) {
        let node = self.nodes.insert_full((node_type, id.to_owned())).0;
        if !community.is_empty() {
            let community = number(&mut self.communities, community);
            self.entries.push(Entry { node, community, weight, member });
        }
    }

    /// A community on each line, with tabs between its members, or spaces if the file has no tab.
    fn read_sets(&mut self, mut text: Text) -> Result<()> {
        let separator = if text.head()?.contains('\t') { '\t' } else { ' ' };
        text.for_each_line(|line, _| {
            let community = self.communities.len().to_string();
            let ids = line.split(separator).map(str::trim_ascii);
            for id in ids.filter(|id| !id.is_empty() && !is_comment(line)).collect::<Names<_>>() {
                self.add(0, id, &community, 1.0, true);
            }
            Ok(())
        })
    }

    fn read_table(&mut self, mut table: Table, wanted_type: Option<&str>) -> Result<()> {
        let SampleRow { cells: header, lines } = table.first_row()?;
        let column =
            |wanted: &str| header.iter().position(|name| name.eq_ignore_ascii_case(wanted));
        let (Some(node), Some(community)) = (column("node"), column("community")) else {
            let cause = "a memberships table needs the columns node and community; a file with a community on each line needs .cmty in its name";
            return Err(table.text.error(lines.start, cause));
        };
        let node_type = column("type");
        let weight = column("weight");
        let member = column("member");
        (self.has_weights, self.has_members) = (weight.is_some(), member.is_some());
        table.text.skip_to(lines.end)?;
        table.for_each_row(|row| {
            let cell = |column: usize| row.cells.get(column).copied().unwrap_or_default();
            let amount = |column: Option<usize>, what: &str| match column.map(cell) {
                Some(text) if !cell(community).is_empty() => text
                    .parse()
                    .ok()
                    .filter(|value| (0.0..=f32::MAX).contains(value))
                    .ok_or_else(|| {
                        format!("the {what} {} is not a finite number of 0 or more", quote(text))
                    }),
                _ => Ok(1.0),
            };
            if cell(node).is_empty() {
                return Err("the node is missing".into());
            }
            let own_type = node_type.map(cell);
            if own_type.zip(wanted_type).is_none_or(|(own, wanted)| own == wanted) {
                let own_type = own_type.map_or(0, |name| number(&mut self.types, name));
                self.add(
                    own_type,
                    cell(node),
                    cell(community),
                    amount(weight, "weight")?,
                    amount(member, "member flag")? > 0.0,
                );
            }
            Ok(())
        })
    }

    /// The cover of the nodes that have one of `numbers`.
    fn cover(&self, numbers: &[Option<u32>], nodes: usize) -> Result<Cover> {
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
