//! `threestar fit`.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use threestar::Options;
use threestar_io::{
    EdgeList, Error, Origin, Result, ResultFolder, STANDARD_INPUT, read_edge_files,
};

use crate::console::Console;
use crate::fit_report;
use crate::hardware::Engine;
use crate::reading_report::reading_line;
use crate::request::Request;

#[derive(Debug, clap::Args)]
#[command(allow_negative_numbers = true)]
pub(crate) struct Arguments {
    /// A table of edges or triples, in one file or several, or a graph file; - is standard input
    #[arg(value_name = "INPUT", required = true)]
    files: Vec<PathBuf>,

    /// The result folder [default: the input's name, with -communities]
    #[arg(short, long, value_name = "DIR")]
    output: Option<PathBuf>,

    #[command(flatten)]
    request: Request,
}

pub(crate) fn run(
    Arguments { files, output, request }: Arguments,
    console: &Console,
) -> Result<()> {
    let options = request.fitting()?;
    let reading = request.reading(&files[0])?;
    let inputs = Vec::from_iter(files.iter().map(PathBuf::as_path).chain(reading.files()));
    let output = output.unwrap_or_else(|| default_folder(&files[0]));
    let output = ResultFolder::prepare(&output)?.sparing(&inputs)?;
    let engine = request.hardware.open(&console.progress)?;
    let input = read_edge_files(&files, &reading, &console.progress)?;
    fit_and_report(&engine, &input, &options, Some(output), console)
}

pub(crate) fn fit_and_report(
    engine: &Engine,
    input: &EdgeList,
    options: &Options,
    output: Option<ResultFolder>,
    console: &Console,
) -> Result<()> {
    console.advise(&reading_line(input));
    let progress = &console.progress;
    let mut origin = Origin::from(input);
    let model = engine
        .fit(&input.network, options, &mut origin.record)
        .map_err(|error| Error::in_file(input.reading.file.as_ref(), error))?;
    let folder = output.as_ref().map(|output| output.path().to_owned());
    let summary = match output {
        Some(output) => output.write(&model, origin, &progress.seconds(), progress)?,
        None => threestar_io::summary(&model, &origin.record, &progress.seconds()),
    };
    console.result(&summary, || fit_report::closing(&model, &summary, folder.as_deref()))
}

/// `data/friends.csv.gz` gives `friends-communities`, in the current folder.
fn default_folder(input: &Path) -> PathBuf {
    let plain = if input.extension().is_some_and(|ending| ending == "gz" || ending == "zst") {
        input.with_extension("")
    } else {
        input.to_owned()
    };
    // KONECT calls every file `out.NAME`.
    let konect =
        plain.file_name().and_then(|name| name.to_str()?.strip_prefix("out.")).map(OsStr::new);
    let stem = konect.or(plain.file_stem()).filter(|stem| *stem != STANDARD_INPUT);
    let mut name = stem.unwrap_or("input".as_ref()).to_owned();
    name.push("-communities");
    name.into()
}
