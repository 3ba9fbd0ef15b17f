//! `threestar generate`.

use std::path::{Path, PathBuf};

use serde::Serialize;

use threestar::Kind;
use threestar::generate::{Lfr, Mixing, Mmsb, Mmsf, Planted};
use threestar_io::{Result, write_planted};

use crate::choices::{KINDS, one_of};
use crate::console::Console;
use crate::reading_report::sizes;

#[derive(Debug, clap::Subcommand)]
pub(crate) enum Model {
    /// A graph from the mixed-membership stochastic block model
    Mmsb(MmsbArguments),
    /// Triples from the mixed-membership stochastic folksonomy
    Mmsf(MmsfArguments),
    /// The LFR benchmark: a graph with power-law degrees and community sizes, and some overlap
    Lfr(LfrArguments),
}

const DEFAULTS: Mmsb = Mmsb::new(1000, 5);

#[derive(Debug, clap::Args)]
#[command(allow_negative_numbers = true)]
pub(crate) struct MmsbArguments {
    #[command(flatten)]
    common: Common,

    /// The number of nodes, or of left nodes
    #[arg(short, long, value_name = "N", default_value_t = DEFAULTS.nodes)]
    nodes: usize,

    /// What an edge means
    #[arg(long, default_value = "graph", value_parser = one_of(&KINDS[..3]))]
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

    /// Link community i to community i + N, not to itself
    #[arg(long, value_name = "N", default_value_t = DEFAULTS.shift)]
    shift: usize,
}

const FOLKSONOMY: Mmsf = Mmsf::new([300, 300, 1000], DEFAULTS.k);

#[derive(Debug, clap::Args)]
#[command(allow_negative_numbers = true)]
pub(crate) struct MmsfArguments {
    #[command(flatten)]
    common: Common,

    /// The number of users
    #[arg(long, value_name = "N", default_value_t = FOLKSONOMY.nodes[0])]
    users: usize,

    /// The number of tags
    #[arg(long, value_name = "N", default_value_t = FOLKSONOMY.nodes[1])]
    tags: usize,

    /// The number of resources
    #[arg(long, value_name = "N", default_value_t = FOLKSONOMY.nodes[2])]
    resources: usize,

    /// The rate within a community
    #[arg(short, long, default_value_t = FOLKSONOMY.p)]
    p: f64,

    /// The rate across communities
    #[arg(short, long, default_value_t = FOLKSONOMY.q)]
    q: f64,

    /// The tags' rate across communities [default: q]
    #[arg(long, value_name = "Q")]
    q_tags: Option<f64>,

    /// The fraction of nodes that have one community
    #[arg(long, value_name = "X", default_value_t = FOLKSONOMY.pure)]
    pure: f64,

    /// How the others get their shares: from a Dirichlet distribution, or split between a community and the next
    #[arg(long, default_value = "dirichlet", value_parser = one_of(&[("dirichlet", Mixing::Dirichlet), ("neighbours", Mixing::Neighbours)]))]
    mixing: Mixing,

    /// The concentration of Dirichlet shares [default: 0.3 k]
    #[arg(long, value_name = "A")]
    alpha0: Option<f64>,
}

const LFR: Lfr = Lfr::new(DEFAULTS.nodes);

#[derive(Debug, clap::Args)]
#[command(allow_negative_numbers = true)]
pub(crate) struct LfrArguments {
    #[command(flatten)]
    draw: Draw,

    /// The number of nodes
    #[arg(short, long, value_name = "N", default_value_t = LFR.nodes)]
    nodes: usize,

    /// The fraction of a node's edges that leave its communities
    #[arg(long, visible_alias = "mu", value_name = "X", default_value_t = LFR.mixing)]
    mixing: f64,

    /// The fraction of nodes that are in several communities
    #[arg(long, value_name = "X", default_value_t = LFR.overlap)]
    overlap: f64,

    /// How many communities each of those is in
    #[arg(long, value_name = "N", default_value_t = LFR.memberships)]
    memberships: usize,

    /// The mean degree
    #[arg(long, value_name = "D", default_value_t = LFR.degree)]
    degree: f64,

    /// The largest degree
    #[arg(long, value_name = "D", default_value_t = LFR.max_degree)]
    max_degree: usize,

    /// The exponent of the degrees' power law
    #[arg(long, value_name = "X", default_value_t = LFR.degree_exponent)]
    degree_exponent: f64,

    /// The fewest members of a community
    #[arg(long, value_name = "N", default_value_t = LFR.min_size)]
    min_size: usize,

    /// The most members of a community
    #[arg(long, value_name = "N", default_value_t = LFR.max_size)]
    max_size: usize,

    /// The exponent of the sizes' power law
    #[arg(long, value_name = "X", default_value_t = LFR.size_exponent)]
    size_exponent: f64,
}

#[derive(Debug, clap::Args)]
struct Draw {
    /// The folder for input.tsv and truth.tsv
    #[arg(short, long, value_name = "DIR")]
    output: PathBuf,

    /// The seed of all that is random
    #[arg(long, value_name = "S", default_value_t = DEFAULTS.seed)]
    seed: u64,
}

#[derive(Debug, clap::Args)]
struct Common {
    #[command(flatten)]
    draw: Draw,

    /// The number of communities
    #[arg(short, value_name = "N", default_value_t = DEFAULTS.k)]
    k: usize,

    /// Make hubs: the Pareto index of the degrees, such as 2.5
    #[arg(long, value_name = "X")]
    tail: Option<f64>,

    /// The largest community's size over the smallest's
    #[arg(long, value_name = "X", default_value_t = DEFAULTS.skew)]
    skew: f64,

    /// Weigh each edge by the number of times it was drawn
    #[arg(long)]
    weighted: bool,
}

pub(crate) fn run(model: Model, console: &Console) -> Result<()> {
    console.progress.show("Generating");
    match model {
        Model::Mmsb(MmsbArguments {
            common,
            nodes,
            kind,
            right_nodes,
            alpha0,
            degree,
            noise,
            shift,
        }) => {
            let Common { k, tail, skew, weighted, draw: Draw { output, seed } } = common;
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
            write(&output, &settings.sample(&console.progress)?, &settings, console)
        }
        Model::Mmsf(MmsfArguments {
            common,
            users,
            tags,
            resources,
            p,
            q,
            q_tags,
            pure,
            mixing,
            alpha0,
        }) => {
            let Common { k, tail, skew, weighted, draw: Draw { output, seed } } = common;
            let nodes = [users, tags, resources];
            let settings =
                Mmsf { nodes, k, p, q, q_tags, pure, mixing, alpha0, tail, skew, weighted, seed };
            write(&output, &settings.sample(&console.progress)?, &settings, console)
        }
        Model::Lfr(own) => {
            let settings = Lfr {
                nodes: own.nodes,
                degree: own.degree,
                max_degree: own.max_degree,
                degree_exponent: own.degree_exponent,
                min_size: own.min_size,
                max_size: own.max_size,
                size_exponent: own.size_exponent,
                mixing: own.mixing,
                overlap: own.overlap,
                memberships: own.memberships,
                seed: own.draw.seed,
            };
            write(&own.draw.output, &settings.sample(&console.progress)?, &settings, console)
        }
    }
}

fn write(
    output: &Path,
    planted: &Planted,
    settings: &impl Serialize,
    console: &Console,
) -> Result<()> {
    let record = write_planted(output, planted, settings, &console.progress)?;
    console.result(&record, || {
        let input = output.join("input.tsv");
        let truth = output.join("truth.tsv");
        let input = input.display();
        let truth = truth.display();
        let kind = record["kind"].as_str().unwrap_or_default();
        vec![
            format!("Wrote {input} ({}), and the true shares to {truth}.", sizes(&planted.network).join(", ")),
            format!("Try: threestar fit {input} --kind {kind} -o found && threestar evaluate found {truth}"),
        ]
    })
}
