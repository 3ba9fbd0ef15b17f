//! `threestar show`.

use std::path::PathBuf;

use serde_json::json;
use threestar::views::Views;
use threestar_io::{Result, read_model, read_network};

use crate::console::{Console, counted};
use crate::lookup::find_node;
use crate::model_text;

#[derive(Debug, clap::Args)]
#[command(allow_negative_numbers = true)]
pub(crate) struct Arguments {
    /// A result folder, or a model file
    #[arg(value_name = "DIR")]
    result: PathBuf,

    /// One community, by number or label, with its top members and its neighbours
    #[arg(long, value_name = "C", group = "view")]
    community: Option<String>,

    /// One node, by id or label, with its shares and the links that explain them
    #[arg(long, value_name = "ID", group = "view")]
    node: Option<String>,

    /// The nodes that most bridge communities
    #[arg(long, group = "view")]
    bridges: bool,

    /// The type of --node or of the --bridges, such as left, right, user, tag or resource
    #[arg(long = "type", value_name = "TYPE", requires = "view", conflicts_with = "community")]
    node_type: Option<String>,

    /// The length of each list [default: 20 communities, or 10 of anything else]
    #[arg(long, value_name = "N")]
    top: Option<usize>,
}

pub(crate) fn run(arguments: Arguments, console: &Console) -> Result<()> {
    let model = &read_model(&arguments.result)?;
    let views = Views::new(model);
    let top = arguments.top.unwrap_or(10);
    if let Some(name) = &arguments.community {
        let view = views.community(name, read_network(&arguments.result, model)?.as_ref(), top)?;
        console.result(&json!(view), || model_text::community(&view))
    } else if let Some(name) = &arguments.node {
        let node = find_node(model, arguments.node_type.as_deref(), name, console)?;
        let view = match read_network(&arguments.result, model)? {
            Some(network) => views.explained(node, &network, top)?,
            None => {
                console.note("There is no network/ here, so the links that explain the shares are not shown.");
                views.node(node)
            }
        };
        console.result(&json!(view), || model_text::node(model, &view))
    } else if arguments.bridges {
        let bridges = views.bridges_of(arguments.node_type.as_deref(), top)?;
        console.result(&json!({ "bridges": bridges }), || model_text::bridges(model, &bridges))
    } else {
        let nodes = model.node_count();
        let edges = model.edge_count();
        let communities =
            Vec::from_iter(views.headings().take(arguments.top.unwrap_or(usize::MAX)));
        let json = json!({ "kind": model.kind, "k": model.k(), "nodes": nodes, "edges": edges, "communities": communities });
        console.result(&json, || {
            let [k, nodes, edges] = [
                counted(model.k(), "community", "communities"),
                counted(nodes, "node", "nodes"),
                counted(edges, "edge", "edges"),
            ];
            [
                vec![format!("{k} among {nodes} and {edges}.")],
                model_text::overview(model, &views, arguments.top.unwrap_or(20)),
            ]
            .concat()
        })
    }
}
