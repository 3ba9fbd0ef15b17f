//! `threestar generate`.

use std::path::PathBuf;

use threestar::Kind;
use threestar::generate::Mmsb;
use threestar_io::{Result, write_planted};

use crate::choices::{KINDS, one_of};
use crate::console::{Console, counted};

#[derive(Debug, clap::Subcommand)]
pub(crate) enum Model {
    /// A graph from the mixed-membership stochastic block model
    Mmsb(MmsbArguments),
}

const DEFAULTS: Mmsb = Mmsb::new(1000, 5);

#[derive(Debug, clap::Args)]
#[command(allow_negative_numbers = true)]
pub(crate) struct MmsbArguments {
    /// The folder for input.tsv and truth.tsv
    #[arg(short, long, value_name = "DIR")]
    output: PathBuf,

    /// The number of nodes, or of left nodes
    #[arg(short, long, value_name = "N", default_value_t = DEFAULTS.nodes)]
    nodes: usize,

    /// The number of communities
    #[arg(short, value_name = "N", default_value_t = DEFAULTS.k)]
    k: usize,

    /// What an edge means
    #[arg(long, default_value = "graph", value_parser = one_of(KINDS))]
    kind: Kind,

    /// The number of right nodes of a bipartite graph [default: as many as left ones]
    #[arg(long, value_name = "N")]
    right_nodes: Option<usize>,

    /// The Dirichlet concentration of the shares; at 0 there is no overlap
    #[arg(long, value_name = "A", default_value_t = DEFAULTS.alpha0)]
    alpha0: f64,

    /// The mean number of edges drawn at a node, or at a left node
    #[arg(long, value_name = "D", default_value_t = DEFAULTS.degree)]
    degree: f64,

    /// The fraction of edges that ignore communities
    #[arg(long, value_name = "X", default_value_t = DEFAULTS.noise)]
    noise: f64,

    /// Make hubs: the Pareto index of the degrees, such as 2.5
    #[arg(long, value_name = "X")]
    tail: Option<f64>,

    /// The largest community's size over the smallest's
    #[arg(long, value_name = "X", default_value_t = DEFAULTS.skew)]
    skew: f64,

    /// Link community i to community i + N, not to itself
    #[arg(long, value_name = "N", default_value_t = DEFAULTS.shift)]
    shift: usize,

    /// Weigh each edge by the number of times it was drawn
    #[arg(long)]
    weighted: bool,

    /// The seed of all that is random
    #[arg(long, value_name = "S", default_value_t = DEFAULTS.seed)]
    seed: u64,
}

pub(crate) fn run(Model::Mmsb(arguments): Model, console: &Console) -> Result<()> {
    let MmsbArguments {
        output,
        nodes,
        k,
        kind,
        right_nodes,
        alpha0,
        degree,
        noise,
        tail,
        skew,
        shift,
        weighted,
        seed,
    } = arguments;
    let settings = Mmsb {
        kind,
        nodes,
        right_nodes,
        k,
        alpha0,
        degree,
        noise,
        tail,
        skew,
        shift,
        weighted,
        seed,
    };
    console.progress.show("Generating");
    let planted = settings.sample(&console.progress)?;
    let record = write_planted(&output, &planted, &settings, &console.progress)?;
    console.result(&record, || {
        let (input, truth) = (output.join("input.tsv"), output.join("truth.tsv"));
        let (input, truth, kind) = (input.display(), truth.display(), record["kind"].as_str().unwrap_or_default());
        let nodes = counted(planted.network.node_count(), "node", "nodes");
        vec![
            format!("Wrote {} among {nodes} to {input}, and their true shares to {truth}.", counted(planted.network.edge_count(), "edge", "edges")),
            format!("Try: threestar fit {input} -k {k} --kind {kind} -o found && threestar evaluate found {truth}"),
        ]
    })
}
