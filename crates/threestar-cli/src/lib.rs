//! The `threestar` command, as a function.

mod allocator;
mod choices;
mod commands;
mod console;
mod fit_report;
mod hardware;
mod lookup;
mod model_text;
mod progress;
mod reading;
mod reading_report;
mod request;

use std::ffi::OsString;
use std::io::ErrorKind;

use clap::{Parser, Subcommand};
use threestar_io::Error;

pub use allocator::Allocator;
use commands::{
    assign, cut, demo, enrich, evaluate, export, fit, generate, inspect, plot, predict, rename,
    report, selftest, show, split, suggest, update,
};
use console::Console;
pub use hardware::{Engine, Hardware};
pub use reading_report::{reading_line, reading_notes};
pub use request::Request;

/// Find overlapping communities in graphs and tagging data, by tensor methods
#[derive(Debug, Parser)]
#[command(name = "threestar", version, after_help = "Start with: threestar demo")]
struct Arguments {
    #[command(subcommand)]
    command: Command,

    /// Print one JSON object in place of text for people
    #[arg(long, global = true, help_heading = "General")]
    json: bool,

    /// The number of threads; the result does not depend on it [default: all cores]
    #[arg(long, global = true, value_name = "T", help_heading = "General")]
    threads: Option<usize>,
}

#[derive(Debug, Subcommand)]
enum Command {
    /// Fit a bundled example and show the result
    Demo(demo::Arguments),
    /// Say how a file is read, what looks wrong in it, and the memory that a fit needs
    Inspect(Box<inspect::Arguments>),
    /// Find the communities in a graph, in groups of any size, or in (user, tag, resource) triples
    Fit(Box<fit::Arguments>),
    /// Look at a result: an overview, a community, a node, or the bridges
    Show(show::Arguments),
    /// Draw a result as one HTML page that works offline
    Report(report::Arguments),
    /// Draw a figure for a paper, as SVG: the graph, the map, the shares or the levels
    Plot(plot::Arguments),
    /// Test which attributes set each community apart
    Enrich(enrich::Arguments),
    /// Give communities names, which every output then has
    Rename(rename::Arguments),
    /// Score pairs or triples by how likely they are to be edges
    Predict(predict::Arguments),
    /// Suggest links, items, similar nodes or tags
    Suggest(suggest::Arguments),
    /// Place new nodes from their edges, and leave the model as it is
    Assign(Box<assign::Arguments>),
    /// Take in new edges; the communities keep their numbers
    Update(Box<update::Arguments>),
    /// Write a result for Gephi, SNAP, data frames or spreadsheets
    Export(export::Arguments),
    /// Take another level of a result, or another threshold, without fitting again
    Cut(cut::Arguments),
    /// Put one community's finer parts in its place; the others keep their numbers
    Split(split::Arguments),
    /// Score found communities against known ones
    Evaluate(evaluate::Arguments),
    /// Make a network with known communities
    #[command(subcommand)]
    Generate(generate::Model),
    /// Check every operation of a device against a plainer one, on small inputs
    Selftest(Hardware),
}

/// Runs the command with these arguments, the program's name first, and returns its exit status:
/// 0 done, 1 failed, 2 bad usage or input, 130 interrupted.
///
/// It handles Ctrl-C for the whole process, so call it once, as the process's only job.
pub fn run(arguments: impl IntoIterator<Item = OsString>) -> u8 {
    let arguments = match Arguments::try_parse_from(arguments) {
        Ok(arguments) => arguments,
        Err(usage) => {
            usage.print().ok();
            return usage.exit_code() as u8;
        }
    };
    let console = Console::new(arguments.json);
    let outcome = threestar::with_threads(arguments.threads, || match arguments.command {
        Command::Demo(arguments) => demo::run(arguments, &console),
        Command::Inspect(arguments) => inspect::run(*arguments, &console),
        Command::Fit(arguments) => fit::run(*arguments, &console),
        Command::Show(arguments) => show::run(arguments, &console),
        Command::Report(arguments) => report::run(arguments, &console),
        Command::Plot(arguments) => plot::run(arguments, &console),
        Command::Enrich(arguments) => enrich::run(arguments, &console),
        Command::Rename(arguments) => rename::run(arguments, &console),
        Command::Predict(arguments) => predict::run(arguments, &console),
        Command::Suggest(arguments) => suggest::run(arguments, &console),
        Command::Assign(arguments) => assign::run(*arguments, &console),
        Command::Update(arguments) => update::run(*arguments, &console),
        Command::Export(arguments) => export::run(arguments, &console),
        Command::Cut(arguments) => cut::run(arguments, &console),
        Command::Split(arguments) => split::run(arguments, &console),
        Command::Evaluate(arguments) => evaluate::run(arguments, &console),
        Command::Selftest(hardware) => selftest::run(hardware, &console),
        Command::Generate(model) => generate::run(model, &console),
    });
    let Err(error) = outcome.unwrap_or_else(|error| Err(error.into())) else { return 0 };
    console.progress.finish();
    // Whoever closed the pipe has stopped listening.
    if !matches!(&error, Error::Write { source, .. } if source.kind() == ErrorKind::BrokenPipe) {
        console.advise(&threestar::message!["threestar: ", error.message()]);
    }
    match error {
        Error::Method(threestar::Error::Cancelled) => progress::INTERRUPTED,
        _ if error.is_bad_input() => 2,
        _ => 1,
    }
}

/// Keeps quiet about the panics that become errors. Call it once.
pub fn hide_caught_panics() {
    // The readers turn their libraries' panics on a damaged file into an error of its own.
    let report = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        if !threestar_io::is_catching_panics() {
            report(panic);
        }
    }));
}
