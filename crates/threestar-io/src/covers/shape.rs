//! How a table gives communities.

use foldhash::HashSet;
use threestar::{Setting, message};

use crate::ReadOptions;
use crate::table::number::is_number;
use crate::table::{Complaint, Head, names};

#[derive(Debug, Clone)]
pub(super) enum Shape {
    /// A community's members in each row, after so many cells that name it.
    Sets { skipped: usize },
    /// A node in each row, and then its communities.
    Lists,
    /// A node and a community in each row.
    Rows(Columns),
    /// A row for each node, with its share in the community of each of these columns.
    Shares { node: Option<usize>, node_type: Option<usize>, communities: Vec<usize> },
}

/// With no `node`, the rows are in the order of the nodes.
#[derive(Debug, Clone, Default)]
pub(super) struct Columns {
    pub node: Option<usize>,
    pub community: usize,
    pub node_type: Option<usize>,
    pub weight: Option<usize>,
    pub member: Option<usize>,
    /// Whether nothing says which of the two is the node.
    pub may_be_turned: bool,
}

pub(super) fn is_header(cells: &[String]) -> bool {
    let community = names::community_column(cells);
    // Communities have names such as `cluster 1` too.
    let is_name = |cell: &String| {
        !cell.ends_with(|last: char| last.is_ascii_digit()) || names::is_unnamed(cell)
    };
    community.is_some_and(|column| is_name(&cells[column]))
        && !cells.iter().any(|cell| is_number(cell))
        && (cells.len() == 1
            || cells[0].is_empty()
            || names::node_column(cells, community.as_slice()).is_some())
}

impl Shape {
    pub fn of(head: &Head, options: &ReadOptions) -> Result<Self, Complaint> {
        if let Some(columns) = &options.columns {
            let places = columns
                .iter()
                .map(|column| head.position(column))
                .collect::<Result<Vec<_>, _>>()?;
            return match places[..] {
                [node, community] => Ok(Self::Rows(Columns::around(head, Some(node), community))),
                [node, community, weight] => Ok(Self::Rows(Columns {
                    weight: Some(weight),
                    ..Columns::around(head, Some(node), community)
                })),
                _ => {
                    Err("give the columns of the node and the community, and perhaps of a share"
                        .into())
                }
            };
        }
        let mut filled = head.filled();
        filled.retain(|&column| head.rows.is_empty() || head.values(column).next().is_some());
        if head.names.is_some() {
            Self::by_names(head, filled)
        } else {
            Self::by_values(head, &filled)
        }
    }

    fn by_names(head: &Head, mut filled: Vec<usize>) -> Result<Self, Complaint> {
        let header = head.header();
        let community = names::community_column(header);
        let unnamed = filled.first().copied().filter(|&column| names::is_unnamed(&header[column]));
        filled.retain(|&column| Some(column) != unnamed);
        let named_node = names::node_column(header, community.as_slice())
            .filter(|_| filled.len() > 1 || unnamed.is_none());
        // An index that only counts the rows says no more than their order.
        let index = unnamed.filter(|&column| !head.counts_rows(column));
        let holds_shares = |column: &usize| {
            let is_share = |cell: &str| {
                cell.replace(',', ".").parse().is_ok_and(|share| (0.0..=1.0).contains(&share))
            };
            head.values(*column).all(is_share) && !is_amount(&header[*column])
        };
        let first =
            filled.first().copied().filter(|column| unnamed.is_none() && !holds_shares(column));
        let node = named_node.or(index).or(first);
        let node_type = type_column(head);
        let others = Vec::from_iter(
            filled.iter().copied().filter(|&column| ![node, node_type].contains(&Some(column))),
        );
        // `community,gender` may hold only 0 and 1 too.
        let are_named_alike = community.is_none()
            || others
                .iter()
                .all(|&column| names::community_column(&header[column..=column]).is_some());
        let is_placed = |row: &&Vec<String>| {
            others
                .iter()
                .filter_map(|&column| row.get(column))
                .any(|cell| cell.contains(|digit| ('1'..='9').contains(&digit)))
        };
        let are_most_placed =
            10 * head.rows.iter().filter(is_placed).count() >= 9 * head.rows.len();
        if others.len() > 1 && others.iter().all(holds_shares) && are_named_alike && are_most_placed
        {
            return Ok(Self::Shares { node, node_type, communities: others });
        }
        let rows = |node, community| Ok(Self::Rows(Columns::around(head, node, community)));
        match (&filled[..], named_node, community) {
            (_, Some(node), Some(community)) => rows(Some(node), community),
            (&[only], ..) => rows(index, only),
            (&[one, other], Some(node), None) => {
                rows(Some(node), if node == one { other } else { one })
            }
            (&[one, other], None, Some(community)) => {
                rows(Some(if community == one { other } else { one }), community)
            }
            (&[one, other], ..) => Ok(Self::Rows(Columns::unnamed(one, other))),
            (_, None, Some(community)) if node.is_some_and(|node| node != community) => {
                rows(node, community)
            }
            _ => Err(unclear()),
        }
    }

    fn by_values(head: &Head, filled: &[usize]) -> Result<Self, Complaint> {
        let rows = &head.rows[..head.height()];
        let firsts: HashSet<&String> = rows.iter().filter_map(|row| row.first()).collect();
        let rest: HashSet<&String> = rows.iter().flat_map(|row| row.iter().skip(1)).collect();
        let is_even = rows.iter().all(|row| row.len() <= head.width)
            && rows.iter().filter(|row| row.len() < head.width).count() * 2 < rows.len();
        let repeats = |column: usize| head.distinct(column).len() < head.values(column).count();
        match *filled {
            [0, 1]
                if head.values(1).any(|cell| cell.contains(' ') && numbers_in(cell).is_some()) =>
            {
                return Ok(Self::Lists);
            }
            [only] if is_even => {
                return Ok(Self::Rows(Columns { community: only, ..Columns::default() }));
            }
            [one, other] if is_even && (repeats(one) || repeats(other)) => {
                return Ok(Self::Rows(Columns::unnamed(one, other)));
            }
            [node, community, weight]
                if is_even
                    && head.is_numeric(weight)
                    && (head.has_fractions(weight) || head.distinct(weight).len() == 1)
                    && repeats(community) =>
            {
                return Ok(Self::Rows(Columns {
                    node: Some(node),
                    community,
                    weight: Some(weight),
                    ..Columns::default()
                }));
            }
            _ => {}
        }
        let has_names = !firsts.iter().any(|cell| is_number(cell))
            && !rest.is_empty()
            && rest.iter().all(|cell| is_number(cell));
        if rest.len() >= rows.len() {
            Ok(Self::Sets { skipped: usize::from(has_names) })
        } else if firsts.len() == rows.len() && rows.iter().any(|row| row.len() != head.width) {
            Ok(Self::Lists)
        } else {
            Err(unclear())
        }
    }
}

/// The column `type`, if it has the types of node that a result has.
fn type_column(head: &Head) -> Option<usize> {
    let is_type = |name: &str| ["node", "left", "right", "user", "tag", "resource"].contains(&name);
    names::position(head.header(), "type").filter(|&column| head.values(column).all(is_type))
}

/// The numbers in a cell such as `3 7`, as the LFR benchmark lists a node's communities.
pub(super) fn numbers_in(cell: &str) -> Option<std::str::SplitWhitespace<'_>> {
    Some(cell.split_whitespace()).filter(|words| words.clone().all(is_number))
}

fn is_amount(name: &str) -> bool {
    ["weight", "share", "member"].contains(&names::fold(name).as_str())
}

fn unclear() -> Complaint {
    message![
        "it is not plain which columns hold the node and its community: pass ",
        Setting::new("columns", "NODE,COMMUNITY"),
        ", or name the file .cmty if it has a community on each line"
    ]
}

impl Columns {
    /// With the other columns of a memberships table.
    fn around(head: &Head, node: Option<usize>, community: usize) -> Self {
        let named = |name: &str| {
            names::position(head.header(), name).filter(|&at| at != community && Some(at) != node)
        };
        Self {
            node,
            community,
            node_type: type_column(head).filter(|&column| column != community),
            weight: named("weight").or_else(|| named("share")),
            member: named("member"),
            may_be_turned: false,
        }
    }

    fn unnamed(node: usize, community: usize) -> Self {
        Self { node: Some(node), community, may_be_turned: true, ..Self::default() }
    }
}
