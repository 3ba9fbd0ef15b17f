//! `threestar demo`.

use std::path::{Path, PathBuf};

use threestar::{Observer, Options, Stage};
use threestar_io::{ReadOptions, Result, ResultFolder, parse_edges};

use crate::console::Console;
use crate::hardware::Hardware;

const EDGES: &[u8] = include_bytes!("../../data/les-miserables.csv");

#[derive(Debug, clap::Args)]
pub(crate) struct Arguments {
    /// Also write the result to this folder
    #[arg(short, long, value_name = "DIR")]
    output: Option<PathBuf>,
}

pub(crate) fn run(arguments: Arguments, console: &Console) -> Result<()> {
    console.note("Who appears with whom in Victor Hugo's Les Misérables, from D. E. Knuth, The Stanford GraphBase (1993).");
    let output = arguments.output.as_deref().map(ResultFolder::prepare).transpose()?;
    console.progress.stage(Stage::Read);
    let input = parse_edges(
        Path::new("les-miserables.csv"),
        EDGES,
        &ReadOptions::default(),
        &console.progress,
    )?;
    let engine = Hardware::default().open(&console.progress)?;
    super::fit::fit_and_report(&engine, &input, &Options::default(), output, console)
}
