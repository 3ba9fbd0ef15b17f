//! `threestar suggest`.

use std::path::PathBuf;

use threestar::{Directory, Ids};
use threestar_io::{Queries, ReadOptions, Result, Wish, read_queries, read_record};

use super::predict::{count_unknown, open};
use crate::console::Console;
use crate::lookup::find_node;
use crate::reading::QueryReading;

#[derive(Debug, clap::Args)]
#[command(allow_negative_numbers = true, group = clap::ArgGroup::new("question").required(true))]
pub(crate) struct Arguments {
    /// A result folder
    #[arg(value_name = "DIR")]
    result: PathBuf,

    /// New links for this node, by id or label: items for a user, or tags for a resource
    #[arg(long, value_name = "ID", group = "question")]
    node: Option<String>,

    /// Who else belongs in this group of a hypergraph
    #[arg(long, value_name = "ID", group = "question", conflicts_with_all = ["node_type", "resource", "allow_new"])]
    group: Option<String>,

    /// Tags for this user's post on --resource
    #[arg(long, value_name = "U", group = "question", requires = "resource")]
    user: Option<String>,

    /// The resource of that post
    #[arg(long, value_name = "R", requires = "user", conflicts_with_all = ["node", "queries"])]
    resource: Option<String>,

    /// A table with the column node, or with user and resource; - is standard input
    #[arg(long, value_name = "FILE", group = "question")]
    queries: Option<PathBuf>,

    /// The most suggestions for each
    #[arg(long, value_name = "N", default_value_t = 10, value_parser = clap::value_parser!(u32).range(1..))]
    top: u32,

    /// Nodes that are like each one, in place of its likely links
    #[arg(long, conflicts_with = "user")]
    similar: bool,

    /// The type of the nodes that are asked about [default: node, left or user; or as the column is called]
    #[arg(long = "type", value_name = "TYPE", conflicts_with = "user")]
    node_type: Option<String>,

    /// Answer a post whose user or resource is new, from the other
    #[arg(long, conflicts_with = "node")]
    allow_new: bool,

    #[command(flatten)]
    reading: QueryReading,
}

pub(crate) fn run(arguments: Arguments, console: &Console) -> Result<()> {
    let predictor = open(&arguments.result, console)?;
    let model = predictor.model();
    let node_type = arguments.node_type.as_deref().or(arguments.group.as_ref().map(|_| "group"));
    let side = node_type.map_or(Ok(0), |name| Directory::new(model).side(name))?;
    let mut wish = Wish {
        top: arguments.top as usize,
        side,
        similar: arguments.similar,
        allow_new: arguments.allow_new,
    };
    let single = |ids: &[&str]| Queries {
        names: vec![String::new(); ids.len()],
        columns: ids.iter().map(|id| Ids::from_iter([id])).collect(),
        ends: (0..ids.len()).collect(),
    };
    let queries = match (
        &arguments.queries,
        &arguments.node.or(arguments.group),
        arguments.user.zip(arguments.resource),
    ) {
        (Some(file), ..) => {
            let options = ReadOptions::from(arguments.reading)
                .following(model, &read_record(&arguments.result))?;
            let queries = read_queries(file, side, &options, &console.progress)?;
            let name = &queries.names[queries.ends[0]];
            if node_type.is_none()
                && let Ok(named) = Directory::new(model).side(name)
                && queries.ends.len() == 1
            {
                wish.side = named;
            }
            queries
        }
        (_, _, Some((user, resource))) => {
            let id = |node_type: &str, name| match find_node(model, Some(node_type), name, console)
            {
                Err(_) if wish.allow_new => Ok(name),
                found => found.map(|node| model.name(node).1),
            };
            single(&[id("user", &user)?, id("resource", &resource)?])
        }
        (_, name, _) => {
            let node = find_node(model, node_type, name.as_deref().unwrap_or_default(), console)?;
            wish.side = model.locate(node).0;
            single(&[model.name(node).1])
        }
    };
    let answers = queries.suggest(&predictor, wish, &console.progress)?;
    console.table(&queries.with_suggestions(model, &answers), count_unknown(&answers, console))
}
