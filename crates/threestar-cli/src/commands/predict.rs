//! `threestar predict`.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};
use threestar::Predictor;
use threestar_io::{ReadOptions, Result, read_model, read_pairs, read_record, require_network};

use crate::console::{Console, counted};
use crate::reading::QueryReading;

#[derive(Debug, clap::Args)]
pub(crate) struct Arguments {
    /// A result folder
    #[arg(value_name = "DIR")]
    result: PathBuf,

    /// A table of pairs, or of (user, tag, resource) triples; - is standard input
    pairs: PathBuf,

    /// The columns of the two ends, or of user, tag and resource; by name or by position from 1
    #[arg(long, value_name = "A,B[,C]", value_delimiter = ',')]
    columns: Option<Vec<threestar_io::Column>>,

    #[command(flatten)]
    reading: QueryReading,
}

pub(crate) fn run(arguments: Arguments, console: &Console) -> Result<()> {
    let predictor = open(&arguments.result, console)?;
    let progress = &console.progress;
    let options = ReadOptions { columns: arguments.columns, ..arguments.reading.into() };
    let options = options.following(predictor.model(), &read_record(&arguments.result))?;
    let pairs = read_pairs(&arguments.pairs, predictor.model(), &options, progress)?;
    let scores = pairs.score(&predictor, progress)?;
    console.table(&pairs.with_scores(&scores), count_unknown(&scores, console))
}

pub(super) fn open(result: &Path, console: &Console) -> Result<Predictor> {
    console.progress.show("Predicting");
    let model = read_model(result)?;
    let network = require_network(result, &model)?;
    Ok(Predictor::new(model.into(), network.into())?)
}

/// Notes how many queries have no answer, and returns that as JSON.
pub(super) fn count_unknown<T>(answers: &[Option<T>], console: &Console) -> Value {
    let unknown = answers.iter().filter(|answer| answer.is_none()).count();
    if unknown > 0 {
        let rows = counted(unknown, "row has", "rows have");
        console.note(&format!(
            "{rows} an unknown id, and so an empty answer, of {}.",
            indicatif::HumanCount(answers.len() as u64)
        ));
    }
    json!({ "unknown": unknown })
}
