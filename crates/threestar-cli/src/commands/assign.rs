//! `threestar assign`.

use std::path::PathBuf;

use serde_json::json;
use threestar_io::{Result, assignment_table, read_model, read_record, require_network};

use crate::console::{Console, counted};
use crate::reading::Input;
use crate::reading_report::reading_line;

#[derive(Debug, clap::Args)]
#[command(mut_arg("files", |files| files.value_name("EDGES").help("The new nodes' edges, in any form that fit reads")))]
pub(crate) struct Arguments {
    /// A result folder, or a model file
    #[arg(value_name = "DIR")]
    result: PathBuf,

    #[command(flatten)]
    edges: Input,
}

pub(crate) fn run(Arguments { result, edges }: Arguments, console: &Console) -> Result<()> {
    let model = read_model(&result)?;
    let edges = edges.read_more((&model, &read_record(&result)), &console.progress)?;
    console.advise(&reading_line(&edges));
    console.progress.show("Placing the new nodes");
    let assignment = match model.needs_network_for(&edges.network) {
        true => model.assign_beside(
            &require_network(&result, &model)?,
            &edges.network,
            &console.progress,
        )?,
        false => model.assign(&edges.network, &console.progress)?,
    };
    let new = assignment.nodes.iter().copied();
    let thin = new.clone().filter(|&node| assignment.is_thin(node)).count();
    let unplaced = new.filter(|&node| assignment.shares.row(node).is_empty()).count();
    let mut note = format!("{} new.", counted(assignment.nodes.len(), "node is", "nodes are"));
    if thin > 0 {
        note += &format!(
            " The evidence is too thin to trust for {thin}, marked in the column thin; {unplaced} of those reach no community."
        );
    }
    console.note(&note);
    let counts = json!({ "new_nodes": assignment.nodes.len(), "thin": thin, "unplaced": unplaced });
    console.table(&assignment_table(&edges.network, &assignment), counts)
}
