//! `threestar rename`.

use std::path::PathBuf;

use threestar::views::Views;
use threestar_io::{
    Error, Origin, Result, ResultFolder, read_model, read_names, read_network, read_record,
};

use crate::console::{Console, counted};
use crate::model_text;
use crate::reading::QueryReading;

const COMMUNITIES_SHOWN: usize = 20;

#[derive(Debug, clap::Args)]
pub(crate) struct Arguments {
    /// A result folder
    #[arg(value_name = "DIR")]
    result: PathBuf,

    /// A table of community and label; an empty label gives back the one that was found
    #[arg(value_name = "NAMES")]
    names: PathBuf,

    /// The new result folder [default: the same one]
    #[arg(short, long, value_name = "DIR2")]
    output: Option<PathBuf>,

    #[command(flatten)]
    reading: QueryReading,
}

pub(crate) fn run(arguments: Arguments, console: &Console) -> Result<()> {
    let Arguments { result, names: path, output, reading } = arguments;
    let progress = &console.progress;
    let old = read_model(&result)?;
    let names = read_names(&path, &reading.into(), progress)?;
    let count = names.len();
    let model = old.renamed(names).map_err(|error| Error::in_file(&path, error))?;
    let network = read_network(&result, &model)?;
    let origin = Origin { network: network.as_ref(), record: read_record(&result) };
    let folder = ResultFolder::prepare(output.as_ref().unwrap_or(&result))?;
    let summary = folder.write(&model, origin, &progress.seconds(), progress)?;
    console.result(&summary, || {
        let mut lines = vec![format!("Named {}.", counted(count, "community", "communities"))];
        let views = Views::new(&model);
        lines.extend(model_text::table(
            &model,
            views.headings().take(COMMUNITIES_SHOWN),
            model.k(),
        ));
        lines
    })
}
