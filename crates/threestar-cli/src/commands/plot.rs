//! `threestar plot`.

use std::io::Write;
use std::path::PathBuf;

use threestar_io::{Result, read_model, read_network, replace_file};
use threestar_report::{Figure, Plot};

use crate::choices::{numbers, one_of};
use crate::console::Console;

#[derive(Debug, clap::Args)]
pub(crate) struct Arguments {
    /// A result folder, or a model file
    #[arg(value_name = "DIR")]
    result: PathBuf,

    /// The file to write
    #[arg(short, long, value_name = "FILE.svg", value_parser = svg_file)]
    output: PathBuf,

    /// The graph with pie nodes, the map of communities, the shares as a heat map, or the levels
    #[arg(long, value_parser = one_of(&Figure::ALL), default_value = "graph")]
    figure: Figure,

    /// Keep to this community, by number or label, and those that it is most tied to
    #[arg(long, value_name = "C")]
    community: Option<String>,

    /// In inches; the text keeps its size [default: 6.5,5]
    #[arg(long, value_name = "WIDTH,HEIGHT", value_parser = numbers::<2>)]
    size: Option<[f64; 2]>,
}

/// A name with no ending may be a pipe or a device.
fn svg_file(name: &str) -> std::result::Result<PathBuf, &'static str> {
    let file = PathBuf::from(name);
    match file.extension().is_none_or(|ending| ending.eq_ignore_ascii_case("svg")) {
        true => Ok(file),
        false => Err("the figure is SVG; for PDF or PNG, use model.plot() in Python"),
    }
}

pub(crate) fn run(
    Arguments { result, output, figure, community, size }: Arguments,
    console: &Console,
) -> Result<()> {
    console.progress.show("Drawing");
    let model = read_model(&result)?;
    let network = read_network(&result, &model)?;
    let plot = Plot { figure, community: community.as_deref(), size };
    let drawing = plot.draw(&model, network.as_ref(), &console.progress)?;
    if !drawing.omissions.is_empty() {
        console.note(&drawing.omissions);
    }
    replace_file(&output, |out| out.write_all(drawing.svg().as_bytes()))?;
    super::export::wrote(&output, console)
}
