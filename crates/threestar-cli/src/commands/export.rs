//! `threestar export`.

use std::path::{Path, PathBuf};

use serde_json::json;
use threestar_io::{
    Export, Result, ResultTable, export, read_model, read_network, require_network,
};

use crate::choices::one_of;
use crate::console::Console;

#[derive(Debug, clap::Args)]
pub(crate) struct Arguments {
    /// A result folder, or a model file
    #[arg(value_name = "DIR")]
    result: PathBuf,

    /// The format [default: from the file's name]
    #[arg(long, value_parser = Export::FORMATS)]
    format: Option<String>,

    /// The file to write
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,

    /// cmty: only this type of node, with its ids as they are [default: all, as TYPE:ID]
    #[arg(long = "type", value_name = "TYPE")]
    node_type: Option<String>,

    /// parquet: the table [default: memberships]
    #[arg(long, value_parser = one_of(&ResultTable::ALL))]
    table: Option<ResultTable>,
}

pub(crate) fn run(
    Arguments { result, format, output, node_type, table }: Arguments,
    console: &Console,
) -> Result<()> {
    let what = Export::new(format.as_deref(), &output, node_type.as_deref(), table)?;
    console.progress.show("Writing");
    let model = read_model(&result)?;
    let network = match what {
        Export::Workbook => read_network(&result, &model)?,
        _ => what.needs_network().then(|| require_network(&result, &model)).transpose()?,
    };
    export(&model, network.as_ref(), what, &output, &console.progress)?;
    wrote(&output, console)
}

pub(super) fn wrote(file: &Path, console: &Console) -> Result<()> {
    console.result(&json!({ "file": file.to_string_lossy() }), || {
        vec![format!("Wrote {}", file.display())]
    })
}
