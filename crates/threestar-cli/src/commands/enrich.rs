//! `threestar enrich`.

use std::path::PathBuf;

use serde_json::json;
use threestar::FALSE_DISCOVERY_RATE;
use threestar_io::{
    Error, NodeFile, Nodes, ReadOptions, Result, enrichment_table, read_attributes, read_model,
    require_network,
};

use crate::console::Console;
use crate::reading::QueryReading;

#[derive(Debug, clap::Args)]
#[command(allow_negative_numbers = true)]
pub(crate) struct Arguments {
    /// A result folder, or a model file
    #[arg(value_name = "DIR")]
    result: PathBuf,

    /// A table of attributes, in any form that fit reads [default: those that the fit had]
    #[arg(value_name = "FILE")]
    file: Option<PathBuf>,

    /// The type of node that the table is about, if it does not show that
    #[arg(long = "type", value_name = "TYPE", requires = "file")]
    node_type: Option<String>,

    /// The false discovery rate; 1 lists every value that is commoner inside than outside
    #[arg(long, value_name = "X", default_value_t = FALSE_DISCOVERY_RATE)]
    fdr: f64,

    /// The most rows for each community [default: all]
    #[arg(long, value_name = "N")]
    top: Option<usize>,

    #[command(flatten)]
    reading: QueryReading,
}

pub(crate) fn run(arguments: Arguments, console: &Console) -> Result<()> {
    let Arguments { result, file, node_type, fdr, top, reading } = arguments;
    console.progress.show("Testing the attributes");
    let model = read_model(&result)?;
    let found = match file {
        Some(path) => {
            let file = NodeFile { node_type, path, encoding: None };
            let nodes = Nodes::new(model.kind, &model.ids, &[]);
            let table =
                read_attributes(&file, &nodes, &ReadOptions::from(reading), &console.progress)?;
            model.enrich(table, fdr).map_err(|error| Error::in_file(&file.path, error))?
        }
        None => model.enrich_from(&require_network(&result, &model)?, fdr)?,
    };
    if found.is_empty() {
        console.note("No attribute sets any community apart beyond chance.");
    }
    console.table(&enrichment_table(&model, &found, top), json!({ "fdr": fdr }))
}
