//! `threestar report`.

use std::io::Write;
use std::path::PathBuf;

use threestar_io::{Result, read_model, read_network, read_record, replace_file};
use threestar_report::Report;

use crate::console::Console;

#[derive(Debug, clap::Args)]
pub(crate) struct Arguments {
    /// A result folder, or a model file
    #[arg(value_name = "DIR")]
    result: PathBuf,

    /// The page to write [default: the folder's name, with -report.html]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,

    /// The page's title [default: the name of the file that was fitted]
    #[arg(long, value_name = "TEXT")]
    title: Option<String>,

    /// Leave out the other offered levels, each of which takes as long as a cut
    #[arg(long)]
    one_level: bool,
}

pub(crate) fn run(
    Arguments { result, output, title, one_level }: Arguments,
    console: &Console,
) -> Result<()> {
    console.progress.show("Drawing");
    let model = read_model(&result)?;
    let network = read_network(&result, &model)?;
    let record = read_record(&result);
    let fitted = record
        .get("input")
        .and_then(|input| input["file"].as_str())
        .map_or(result.clone(), PathBuf::from);
    let title =
        title.unwrap_or_else(|| fitted.file_name().unwrap_or_default().to_string_lossy().into());
    let report = Report { title: &title, input: record.get("input"), one_level };
    let page = report.page(&model, network.as_ref(), &console.progress)?;
    let output = output.unwrap_or_else(|| {
        let mut name =
            result.canonicalize().unwrap_or_default().file_name().unwrap_or_default().to_owned();
        name.push("-report.html");
        name.into()
    });
    replace_file(&output, |out| out.write_all(page.as_bytes()))?;
    super::export::wrote(&output, console)
}
