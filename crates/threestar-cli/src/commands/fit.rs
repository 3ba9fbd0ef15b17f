//! `threestar fit`.

use std::path::{Path, PathBuf};

use threestar::{Kind, MEMBER_THRESHOLD, Method, Options, Solver};
use threestar_io::{
    Column, Delimiter, EdgeList, Error, ReadOptions, Result, ResultFolder, WeightColumn, read_edges,
};

use crate::choices::{KINDS, one_of};
use crate::console::Console;
use crate::fit_report;

#[derive(Debug, clap::Args)]
#[command(allow_negative_numbers = true)]
pub(crate) struct Arguments {
    /// A delimited edge list, plain or gzipped
    input: PathBuf,

    /// The number of communities
    #[arg(short, value_name = "N")]
    k: usize,

    /// The result folder [default: the input's name, with -communities]
    #[arg(short, long, value_name = "DIR")]
    output: Option<PathBuf>,

    #[command(flatten)]
    reading: Reading,

    #[command(flatten)]
    fitting: Fitting,
}

#[derive(Debug, clap::Args)]
#[command(next_help_heading = "Reading")]
struct Reading {
    /// What an edge means [default: graph, unless the header leaves doubt]
    #[arg(long, value_parser = one_of(KINDS))]
    kind: Option<Kind>,

    /// The columns of the two ends, by name or by position from 1
    #[arg(long, value_name = "A,B", value_parser = two_columns)]
    columns: Option<[Column; 2]>,

    /// The column of the weights, or none
    #[arg(long, value_name = "COL|none")]
    weight: Option<String>,

    /// Whether the first row is a header
    #[arg(long, value_parser = one_of(&[("yes", true), ("no", false)]))]
    header: Option<bool>,

    /// What separates the cells
    #[arg(long, value_parser = one_of(&[
        ("tab", Delimiter::Tab),
        ("comma", Delimiter::Comma),
        ("semicolon", Delimiter::Semicolon),
        ("pipe", Delimiter::Pipe),
        ("whitespace", Delimiter::Whitespace),
    ]))]
    delimiter: Option<Delimiter>,

    /// The text's encoding, such as latin1 [default: utf-8]
    #[arg(long, value_name = "NAME")]
    encoding: Option<String>,
}

#[derive(Debug, clap::Args)]
#[command(next_help_heading = "Fitting")]
struct Fitting {
    /// Pooled moments and refinement, or the published pipeline
    #[arg(long, default_value = "default", value_parser = one_of(&[("default", Method::Default), ("paper", Method::Paper)]))]
    method: Method,

    /// The tensor solver [default: joint; stgd for paper]
    #[arg(long, value_parser = one_of(&[("joint", Solver::Joint), ("power", Solver::Power), ("stgd", Solver::Stgd)]))]
    solver: Option<Solver>,

    /// The Dirichlet concentration of the shares, if known
    #[arg(long, value_name = "A")]
    alpha0: Option<f64>,

    /// Keep the tensor's answer as it is
    #[arg(long)]
    no_refine: bool,

    /// Refine the published pipeline's answer too
    #[arg(long, conflicts_with = "no_refine")]
    refine: bool,

    /// The least share that makes a member, besides a node's main community
    #[arg(long, value_name = "X", default_value_t = MEMBER_THRESHOLD)]
    threshold: f64,

    /// Zero the tensor's shares below this fraction of a node's largest [default: 0.05; 0.1 unrefined]
    #[arg(long, value_name = "X")]
    floor: Option<f64>,

    /// The most sweeps of the refinement [default: 40]
    #[arg(long, value_name = "N")]
    sweeps: Option<usize>,

    /// The solver's iterations [default: 100 for joint, 20 a start for power, 600 for stgd]
    #[arg(long, value_name = "N")]
    iterations: Option<usize>,

    /// power: the stars to start from, for each vector [default: 16]
    #[arg(long, value_name = "N")]
    starts: Option<usize>,

    /// power: the threshold of adaptive deflation [default: 0.05 of the least eigenvalue so far]
    #[arg(long, value_name = "X")]
    xi: Option<f64>,

    /// stgd: the step, as a fraction of the largest that the data allow [default: 0.5]
    #[arg(long, value_name = "X")]
    step: Option<f64>,

    /// The seed of all that is random
    #[arg(long, value_name = "S", default_value_t = 0)]
    seed: u64,

    /// Where the work is done
    #[arg(long, default_value = "cpu", value_parser = ["cpu"])]
    device: String,
}

pub(crate) fn run(arguments: Arguments, console: &Console) -> Result<()> {
    let Fitting {
        method,
        solver,
        alpha0,
        threshold,
        floor,
        sweeps,
        iterations,
        starts,
        xi,
        step,
        seed,
        ..
    } = arguments.fitting;
    let refine = (arguments.fitting.refine || arguments.fitting.no_refine)
        .then_some(arguments.fitting.refine);
    let options = Options {
        k: arguments.k,
        method,
        solver,
        alpha0,
        refine,
        threshold,
        floor,
        sweeps,
        iterations,
        starts,
        xi,
        step,
        seed,
    };
    options.check()?;

    let Reading { kind, columns, weight, header, delimiter, encoding } = arguments.reading;
    let weight = match weight.as_deref() {
        None => WeightColumn::Detect,
        Some("none") => WeightColumn::None,
        Some(column) => WeightColumn::In(column.into()),
    };
    let output = ResultFolder::prepare(
        &arguments.output.unwrap_or_else(|| default_folder(&arguments.input)),
    )?;
    let input = read_edges(
        &arguments.input,
        &ReadOptions { kind, columns, weight, header, delimiter, encoding },
        &console.progress,
    )?;
    fit_and_report(&input, &options, Some(output), console)
}

pub(crate) fn fit_and_report(
    input: &EdgeList,
    options: &Options,
    output: Option<ResultFolder>,
    console: &Console,
) -> Result<()> {
    console.note(&fit_report::reading_line(input));
    let progress = &console.progress;
    let model = threestar::fit(&input.network, options, progress)
        .map_err(|error| Error::in_file(input.reading.file.as_ref(), error))?;
    let folder = output.as_ref().map(|output| output.path().to_owned());
    let summary = match output {
        Some(output) => output.write(&model, input, &progress.seconds(), progress)?,
        None => threestar_io::summary(&model, input, &progress.seconds()),
    };
    console.result(&summary, || fit_report::closing(&model, &summary, folder.as_deref()))
}

/// `data/friends.csv.gz` gives `friends-communities`, in the current folder.
fn default_folder(input: &Path) -> PathBuf {
    let plain = if input.extension().is_some_and(|ending| ending == "gz") {
        input.with_extension("")
    } else {
        input.to_owned()
    };
    let mut name = plain.file_stem().unwrap_or_default().to_owned();
    name.push("-communities");
    name.into()
}

fn two_columns(text: &str) -> std::result::Result<[Column; 2], &'static str> {
    text.split(',')
        .map(Column::from)
        .collect::<Vec<_>>()
        .try_into()
        .map_err(|_| "give two columns, such as 1,2 or from,to")
}
