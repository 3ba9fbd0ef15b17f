//! What a user asks of a fit. The command fills it from its arguments, and Python from its keywords.

use std::path::Path;

use bytesize::ByteSize;
use serde::Deserialize;
use threestar::{Error, Method, Options, Setting, Solver, Start, message};
use threestar_io::{ReadOptions, Result};

use crate::choices::{numbers, one_of};
use crate::hardware::Hardware;
use crate::reading::{Reading, Scoped, node_file};

/// Every option of a fit. It deserialises from one object with a key for each option that is set.
#[derive(Debug, clap::Args, Deserialize)]
pub struct Request {
    /// The number of communities [default: chosen from the data]
    #[arg(short, value_name = "N")]
    k: Option<usize>,

    #[command(flatten)]
    #[serde(flatten)]
    reading: Reading,

    #[command(flatten)]
    #[serde(flatten)]
    fitting: Fitting,

    /// Where the work is done.
    #[command(flatten)]
    #[serde(flatten)]
    pub hardware: Hardware,
}

#[derive(Debug, Default, clap::Args, Deserialize)]
#[serde(default)]
#[command(next_help_heading = "Fitting")]
struct Fitting {
    /// Members known beforehand, or a whole partition to start from: rows of node and community
    #[arg(long, value_name = "[TYPE=]FILE", value_parser = node_file)]
    seeds: Option<Scoped>,

    /// The least members of a community
    #[arg(long, value_name = "N")]
    min_size: Option<usize>,

    /// The most members of a community
    #[arg(long, value_name = "N")]
    max_size: Option<usize>,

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
    #[arg(long)]
    refine: bool,

    /// The least share that makes a member, besides a node's main community [default: every real tie; 0.2 for paper]
    #[arg(long, value_name = "X")]
    threshold: Option<f64>,

    /// Zero the tensor's shares below this fraction of a node's largest [default: 0.05; 0.1 for an unrefined graph]
    #[arg(long, value_name = "X")]
    floor: Option<f64>,

    /// The most sweeps of the refinement [default: 40 from the tensor, 3 or 5 from local moves]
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

impl Request {
    /// How to read the `input`.
    ///
    /// # Errors
    /// If an encoding is for no file that is read.
    pub fn reading(&self, input: &Path) -> Result<ReadOptions> {
        self.reading.options(input, self.fitting.seeds.as_ref())
    }

    /// How to fit it.
    ///
    /// # Errors
    /// If an option is out of range, or two conflict.
    pub fn fitting(&self) -> Result<Options> {
        let Fitting {
            start,
            method,
            solver,
            alpha0,
            no_refine,
            refine,
            threshold,
            floor,
            sweeps,
            iterations,
            starts,
            xi,
            step,
            tau1,
            tau2,
            connectivity,
            holdout,
            seed,
            max_memory,
            min_size,
            max_size,
            seeds: _,
        } = self.fitting;
        if refine && no_refine {
            let conflict = message![
                Setting::named("refine"),
                " cannot be used with ",
                Setting::named("no_refine")
            ];
            return Err(Error::InvalidOption(conflict).into());
        }
        let options = Options {
            k: self.k,
            refine: (refine || no_refine).then_some(refine),
            max_memory: max_memory.map(|size| size.0),
            start,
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
            tau1,
            tau2,
            connectivity,
            holdout,
            min_size,
            max_size,
            seed,
        };
        Ok(options.check().map(|()| options)?)
    }
}
