//! Tables of members that are known beforehand, and of names for communities.

use std::collections::BTreeMap;
use std::path::Path;

use threestar::{Observer, Seeds};

use super::nodes::{NodeFile, require_width};
use super::{EdgeList, IN_MEMORY, ReadOptions};
use crate::error::quote;
use crate::source::Source;
use crate::table::number::{is_blank, unpadded};
use crate::table::{Complaint, Head, Table, names};
use crate::{Error, Result};

/// Reads the rows of a node and a community in `file`.
pub(super) fn read(input: &mut EdgeList, file: &NodeFile, observer: &dyn Observer) -> Result<()> {
    let options = ReadOptions { encoding: file.encoding.clone(), ..ReadOptions::default() };
    let (mut table, mut head) = input.nodes().open(&file.path, &options, observer)?;
    let mut rows = Vec::new();
    table.for_each_row(|row| {
        if !row.is_comment() || row.cells.len() == head.width {
            require_width(row.cells.len(), &head)?;
            rows.push(row.cells.iter().map(|&cell| cell.to_owned()).collect());
        }
        Ok(())
    })?;
    head.rows = rows;
    input.seed(&head, file.node_type.as_deref(), Some(&file.path))
}

impl EdgeList {
    /// Gives the network the seeds in `head`, which has all the rows of a table at `path`, or else in memory.
    pub fn seed(
        &mut self,
        head: &Head,
        node_type: Option<&str>,
        path: Option<&Path>,
    ) -> Result<()> {
        let place = path.unwrap_or(Path::new("seeds"));
        let (seeds, unknown) =
            self.seeds_in(head, node_type).map_err(|cause| Error::input(place, cause))?;
        if let Some(first) = unknown.first() {
            let note = format!(
                "Seeds that are no node are passed over: {}, such as {}.",
                unknown.len(),
                quote(first)
            );
            self.reading.notes.push(note.into());
        }
        self.reading.seeds = Some(path.unwrap_or(Path::new(IN_MEMORY)).display().to_string());
        self.network.set_seeds(seeds).map_err(|error| Error::in_file(place, error))
    }

    /// The seeds, and the ids among them that are no node.
    fn seeds_in<'h>(
        &self,
        head: &'h Head,
        node_type: Option<&str>,
    ) -> std::result::Result<(Seeds, Vec<&'h str>), Complaint> {
        let nodes = self.nodes();
        let is_free = |&column: &usize| {
            !(self.network.schema().has_groups && head.own_name(column) == "group")
        };
        let named = names::community_column(head.header()).filter(is_free);
        let columns = nodes.columns(head, named.as_slice(), node_type, "seeds")?;
        let others =
            head.filled().into_iter().filter(|&own| !columns.contains(own) && !head.is_row_id(own));
        let community = match (named, &Vec::from_iter(others)[..]) {
            (Some(column), _) | (None, &[column]) => column,
            _ => return Err("it needs a column of nodes, and one called community".into()),
        };
        // A table of memberships also has the shares that make no member.
        let is_flag = |&column: &usize| head.is_all(column, |cell| matches!(cell, "0" | "1"));
        let member = names::position(head.header(), "member").filter(is_flag);

        let mut members = Vec::new();
        let mut unknown = Vec::new();
        let mut lost = BTreeMap::new();
        for row in &head.rows {
            let cell = |column: usize| row.get(column).map_or("", String::as_str);
            let name = unpadded(cell(community)).unwrap_or(cell(community));
            if is_blank(name) || member.is_some_and(|column| cell(column) == "0") {
                continue;
            }
            let (side, id) = columns.of(nodes.kind, cell)?;
            match nodes.find(side, id) {
                Some(node) => members.push((node, name)),
                None => {
                    unknown.push(id);
                    lost.entry(name).or_insert(id);
                }
            }
        }
        for (_, name) in &members {
            lost.remove(name);
        }
        match lost.first_key_value() {
            Some((name, id)) => {
                Err(format!("no seed of {} is a node: they are like {}", quote(name), quote(id))
                    .into())
            }
            None if members.is_empty() => Err("it names no member of any community".into()),
            None => Ok((Seeds::new(members), unknown)),
        }
    }
}

/// Reads a table of communities' numbers and the names to give them.
pub fn read_names(
    path: &Path,
    options: &ReadOptions,
    observer: &dyn Observer,
) -> Result<Vec<(usize, String)>> {
    let is_header =
        |cells: &[String]| cells.len() > 1 && names::position(cells, "community").is_some();
    let mut table = Table::open(Source::open(path)?, options, &is_header, observer)?;
    let head = table.take_head(options.header, &is_header)?;
    if head.width < 2 {
        return Err(Error::input(path, "it needs a column of communities, and one of labels"));
    }
    let number = names::position(head.header(), "community").unwrap_or(0);
    let name = names::label_column(head.header(), &[number]).unwrap_or(usize::from(number == 0));
    let mut names = BTreeMap::new();
    table.for_each_row(|row| {
        require_width(row.cells.len(), &head)?;
        let cell = |column: usize| row.cells.get(column).copied().unwrap_or_default();
        // A data frame with a gap writes whole numbers as `3.0`.
        let community = unpadded(cell(number))
            .unwrap_or(cell(number))
            .parse()
            .map_err(|_| format!("{} is no community's number", quote(cell(number))))?;
        match names.insert(community, cell(name).to_owned()) {
            Some(_) => Err(format!("community {community} is named twice").into()),
            None => Ok(()),
        }
    })?;
    Ok(names.into_iter().collect())
}
