//! `threestar cut`.

use std::path::PathBuf;

use threestar::{Observer, Stage};
use threestar_io::{Origin, Result, ResultFolder, read_model, read_network, read_record};

use crate::console::Console;
use crate::fit_report;

#[derive(Debug, clap::Args)]
#[command(allow_negative_numbers = true, group = clap::ArgGroup::new("change").required(true).multiple(true))]
pub(crate) struct Arguments {
    /// A result folder
    #[arg(value_name = "DIR")]
    result: PathBuf,

    /// The number of communities: an offered level, or any other within the `levels` of summary.json
    #[arg(short, value_name = "N", group = "change")]
    k: Option<usize>,

    /// The least share that makes a member, besides a node's main community
    #[arg(long, value_name = "X", group = "change")]
    threshold: Option<f64>,

    /// The new result folder, which may be the same one
    #[arg(short, long, value_name = "DIR2")]
    output: PathBuf,
}

pub(crate) fn run(
    Arguments { result, k, threshold, output }: Arguments,
    console: &Console,
) -> Result<()> {
    let progress = &console.progress;
    progress.stage(Stage::Read);
    let model = read_model(&result)?;
    let network = read_network(&result, &model)?;
    let record = read_record(&result);
    if network.is_none() {
        console.note("The result has no network/, so the new level is not refined, and its quality is not measured.");
    }
    let folder = ResultFolder::prepare(&output)?;
    progress.stage(Stage::Describe);
    let model = model.cut(k, threshold, network.as_ref(), progress)?;
    let origin = Origin { network: network.as_ref(), record };
    let summary = folder.write(&model, origin, &progress.seconds(), progress)?;
    console.result(&summary, || fit_report::closing(&model, &summary, Some(&output)))
}
