//! `threestar evaluate`.

use std::path::PathBuf;

use threestar::measure::{Evaluation, Significance, evaluate};
use threestar_io::{Column, Communities, Comparison, ReadOptions, Result, compare};

use crate::console::{Console, counted, printable};
use crate::reading::QueryReading;

#[derive(Debug, clap::Args)]
pub(crate) struct Arguments {
    /// The found communities: a result folder, a table of nodes and communities, or a community on each line
    found: PathBuf,

    /// The true communities, in any of the same forms
    truth: PathBuf,

    /// Score only this type of node, such as left or right
    #[arg(long = "type", value_name = "TYPE")]
    node_type: Option<String>,

    /// List each true community with the found ones that it pairs with
    #[arg(long)]
    pairs: bool,

    /// The largest p-value at which two communities pair
    #[arg(long, value_name = "P", default_value_t = Significance::default().level)]
    p_value: f64,

    /// Take that level as a false discovery rate, by Benjamini-Hochberg
    #[arg(long)]
    fdr: bool,

    /// The truth's columns, by name or by position from 1
    #[arg(
        long,
        value_name = "NODE,COMMUNITY[,SHARE]",
        value_delimiter = ',',
        help_heading = "Reading"
    )]
    columns: Option<Vec<Column>>,

    #[command(flatten)]
    reading: QueryReading,
}

pub(crate) fn run(arguments: Arguments, console: &Console) -> Result<()> {
    let options = ReadOptions { columns: arguments.columns, ..arguments.reading.into() };
    let truth = Communities::FileWith(&arguments.truth, &options);
    let covers =
        compare(Communities::File(&arguments.found), truth, arguments.node_type.as_deref())?;
    let scores = evaluate(
        &covers.found,
        &covers.truth,
        Significance { level: arguments.p_value, false_discovery: arguments.fdr },
    )?;
    console.result(&covers.summary(&scores, arguments.pairs), || {
        let mut lines = score_lines(&covers, &scores);
        if arguments.pairs {
            lines.extend(pair_lines(&covers, &scores));
        }
        lines
    })
}

fn score_lines(covers: &Comparison, scores: &Evaluation) -> Vec<String> {
    let coverage = format!(
        "The truth covers {} in {}, and only those nodes are scored. The result names {} of them, among {} in {}.",
        counted(covers.true_nodes, "node", "nodes"),
        counted(covers.true_names.len(), "community", "communities"),
        indicatif::HumanCount(covers.common_nodes as u64),
        counted(covers.found_nodes, "node", "nodes"),
        counted(covers.found_names.len(), "community", "communities"),
    );
    let measures = [
        ("ONMI", Some(scores.onmi), "1 is a perfect match"),
        ("F1", Some(scores.f1), "1 is a perfect match"),
        ("NMI", scores.nmi, "of each node's main community"),
        ("ARI", scores.ari, "of each node's main community"),
        ("modularity", covers.modularity, "of the found main communities, on the whole network"),
        ("membership error", scores.error, "the fraction of all shares that is misplaced"),
        (
            "recovery ratio",
            Some(scores.recovery_ratio),
            "true communities with a significant pair; many found ones flatter it",
        ),
        (
            "error score",
            Some(scores.error_score),
            "the error over those pairs; few pairs flatter it",
        ),
    ];
    let measures = measures
        .into_iter()
        .filter_map(|(name, value, meaning)| Some(format!("{name:<17}{:.4}  {meaning}", value?)));
    [coverage, String::new()].into_iter().chain(measures).collect()
}

fn pair_lines(covers: &Comparison, scores: &Evaluation) -> Vec<String> {
    let mut lines = vec![String::new(), "true\tfound\tcorrelation\tp_value\terror".to_owned()];
    let mut pairs = scores.pairs.iter().peekable();
    for (truth, name) in covers.true_names.iter().map(|name| printable(name)).enumerate() {
        if pairs.peek().is_none_or(|pair| pair.truth != truth) {
            lines.push(format!("{name}\t\t\t\t"));
        }
        while let Some(pair) = pairs.next_if(|pair| pair.truth == truth) {
            let found = printable(&covers.found_names[pair.found]);
            lines.push(format!(
                "{name}\t{found}\t{:.4}\t{:.1e}\t{:.6}",
                pair.correlation, pair.p_value, pair.error
            ));
        }
    }
    lines
}
