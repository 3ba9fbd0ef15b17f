//! `threestar update`.

use std::path::PathBuf;

use threestar::{Observer, Stage};
use threestar_io::{
    Origin, Result, ResultFolder, read_model, read_record, record_update, require_network,
};

use crate::console::{Console, counted};
use crate::reading::Input;
use crate::reading_report::reading_line;

#[derive(Debug, clap::Args)]
#[command(mut_arg("files", |files| files.value_name("EDGES").help("The new edges, in any form that fit reads")))]
pub(crate) struct Arguments {
    /// A result folder
    #[arg(value_name = "DIR")]
    result: PathBuf,

    /// The new result folder, which may be the same one
    #[arg(short, long, value_name = "DIR2")]
    output: PathBuf,

    #[command(flatten)]
    edges: Input,
}

pub(crate) fn run(Arguments { result, output, edges }: Arguments, console: &Console) -> Result<()> {
    let progress = &console.progress;
    progress.stage(Stage::Read);
    let old = read_model(&result)?;
    let mut record = read_record(&result);
    let network = require_network(&result, &old)?;
    let folder = ResultFolder::prepare(&output)?.sparing(&edges.all_files())?;
    let edges = edges.read_more((&old, &record), progress)?;
    console.advise(&reading_line(&edges));
    let (model, network) = old.update(&network, &edges.network, progress)?;
    let new_nodes = model.node_count() - old.node_count();
    record_update(&mut record, &edges, &network, new_nodes);
    let summary = folder.write(
        &model,
        Origin { network: Some(&network), record },
        &progress.seconds(),
        progress,
    )?;
    console.result(&summary, || {
        let mut lines = vec![format!(
            "Took in {} and {}. The communities keep their numbers.",
            counted(model.edge_count() - old.edge_count(), "new edge", "new edges"),
            counted(new_nodes, "new node", "new nodes"),
        )];
        if let new @ 1.. = model.k() - old.k() {
            let new = counted(new, "new community has", "new communities have");
            lines.push(format!("{new} appeared, numbered from {}.", old.k()));
        }
        if let repeats @ 1.. = network.cleaning().repeats {
            lines.push(format!(
                "{} there already, and gained weight.",
                counted(repeats, "edge was", "edges were")
            ));
        }
        let unplaced =
            |model: &threestar::Model| model.shares.rows().filter(|row| row.is_empty()).count();
        if let more @ 1.. = unplaced(&model).saturating_sub(unplaced(&old)) {
            lines.push(format!(
                "{} no community.",
                counted(more, "more node has", "more nodes have")
            ));
        }
        lines.push(format!(
            "Every node's shares are in {}",
            output.join("memberships.tsv").display()
        ));
        lines
    })
}
