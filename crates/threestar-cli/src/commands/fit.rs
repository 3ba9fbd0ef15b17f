//! `threestar fit`.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use bytesize::ByteSize;
use threestar::{Method, Options, Solver, Start};
use threestar_io::{EdgeList, Error, Origin, Result, ResultFolder, STANDARD_INPUT};

use crate::choices::{numbers, one_of};
use crate::console::Console;
use crate::fit_report;
use crate::hardware::{Engine, Hardware};
use crate::reading::Input;
use crate::reading_report::reading_line;

#[derive(Debug, clap::Args)]
#[command(allow_negative_numbers = true)]
pub(crate) struct Arguments {
    /// The number of communities [default: chosen from the data]
    #[arg(short, value_name = "N")]
    k: Option<usize>,

    /// The result folder [default: the input's name, with -communities]
    #[arg(short, long, value_name = "DIR")]
    output: Option<PathBuf>,

    #[command(flatten)]
    input: Input,

    #[command(flatten)]
    fitting: Fitting,

    #[command(flatten)]
    hardware: Hardware,
}

#[derive(Debug, clap::Args)]
#[command(next_help_heading = "Fitting")]
pub(crate) struct Fitting {
    /// Where the refinement starts; auto takes the tensor where the spectrum has a gap, and local moves elsewhere
    #[arg(long, default_value = "auto", value_parser = one_of(&[("auto", None), ("tensor", Some(Start::Tensor)), ("moves", Some(Start::Moves))]))]
    start: std::option::Option<Start>,

    /// Pooled moments and refinement, or the published pipeline
    #[arg(long, default_value = "default", value_parser = one_of(&[("default", Method::Default), ("paper", Method::Paper)]))]
    method: Method,

    /// The tensor solver [default: joint; for paper, stgd on graphs and power on folksonomies]
    #[arg(long, value_parser = one_of(&[("joint", Solver::Joint), ("power", Solver::Power), ("stgd", Solver::Stgd)]))]
    solver: Option<Solver>,

    /// The Dirichlet concentration of the shares, if known
    #[arg(long, value_name = "A")]
    alpha0: Option<f64>,

    /// Keep the start as it is; without --start, that is the tensor's answer
    #[arg(long)]
    no_refine: bool,

    /// Refine the published pipeline's answer too
    #[arg(long, conflicts_with = "no_refine")]
    refine: bool,

    /// The least share that makes a member, besides a node's main community [default: every real tie; 0.2 for paper]
    #[arg(long, value_name = "X")]
    threshold: Option<f64>,

    /// Zero the tensor's shares below this fraction of a node's largest [default: 0.05; 0.1 for an unrefined graph]
    #[arg(long, value_name = "X")]
    floor: Option<f64>,

    /// The most sweeps of the refinement [default: 40 from the tensor, 5 from local moves]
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

    /// paper, on a folksonomy: a pure resource's first singular value is above this [default: from the data]
    #[arg(long, value_name = "X")]
    tau1: Option<f64>,

    /// And its second is below this [default: from the data]
    #[arg(long, value_name = "X")]
    tau2: Option<f64>,

    /// A folksonomy's rates within and across communities [default: estimated]
    #[arg(long, value_name = "P,Q", value_parser = numbers::<2>)]
    connectivity: Option<[f64; 2]>,

    /// Also fit without this fraction of the edges, and say how well that predicts them [default: 0.1]
    #[arg(long, value_name = "F", num_args = 0..=1, default_missing_value = "0.1")]
    holdout: Option<f64>,

    /// The seed of all that is random
    #[arg(long, value_name = "S", default_value_t = 0)]
    seed: u64,

    /// Refuse a fit that needs more memory than this, such as 4GB [default: what is free]
    #[arg(long, value_name = "SIZE")]
    max_memory: Option<ByteSize>,
}

impl Fitting {
    pub fn into_options(self, k: Option<usize>) -> Options {
        Options {
            k,
            start: self.start,
            method: self.method,
            solver: self.solver,
            alpha0: self.alpha0,
            refine: (self.refine || self.no_refine).then_some(self.refine),
            threshold: self.threshold,
            floor: self.floor,
            sweeps: self.sweeps,
            iterations: self.iterations,
            starts: self.starts,
            xi: self.xi,
            step: self.step,
            tau1: self.tau1,
            tau2: self.tau2,
            connectivity: self.connectivity,
            holdout: self.holdout,
            seed: self.seed,
            max_memory: self.max_memory.map(|size| size.0),
        }
    }
}

pub(crate) fn run(arguments: Arguments, console: &Console) -> Result<()> {
    let options = arguments.fitting.into_options(arguments.k);
    options.check()?;

    let output = ResultFolder::prepare(
        &arguments.output.unwrap_or_else(|| default_folder(&arguments.input.files[0])),
    )?;
    let engine = arguments.hardware.open(&console.progress)?;
    let input = arguments.input.read(&console.progress)?;
    fit_and_report(&engine, &input, &options, Some(output), console)
}

pub(crate) fn fit_and_report(
    engine: &Engine,
    input: &EdgeList,
    options: &Options,
    output: Option<ResultFolder>,
    console: &Console,
) -> Result<()> {
    console.note(&reading_line(input));
    let (progress, mut origin) = (&console.progress, Origin::from(input));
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
