//! `threestar split`.

use std::path::PathBuf;

use threestar::views::Views;
use threestar::{Observer, Stage};
use threestar_io::{Origin, Result, ResultFolder, read_model, read_record, require_network};

use crate::console::Console;
use crate::{fit_report, model_text};

const PARTS_SHOWN: usize = 20;

#[derive(Debug, clap::Args)]
#[command(allow_negative_numbers = true)]
pub(crate) struct Arguments {
    /// A result folder
    #[arg(value_name = "DIR")]
    result: PathBuf,

    /// The community to open, by number or label
    #[arg(long, value_name = "C")]
    community: String,

    /// The number of its parts [default: chosen from the data]
    #[arg(short, value_name = "N")]
    k: Option<usize>,

    /// The new result folder, which may be the same one
    #[arg(short, long, value_name = "DIR2")]
    output: PathBuf,
}

pub(crate) fn run(
    Arguments { result, community, k, output }: Arguments,
    console: &Console,
) -> Result<()> {
    let progress = &console.progress;
    progress.stage(Stage::Read);
    let old = read_model(&result)?;
    let record = read_record(&result);
    let community = Views::new(&old).find_community(&community)?;
    let network = require_network(&result, &old)?;
    let folder = ResultFolder::prepare(&output)?;
    let model = old.split(community, k, &network, progress)?;
    let origin = Origin { network: Some(&network), record };
    let summary = folder.write(&model, origin, &progress.seconds(), progress)?;
    console.result(&summary, || {
        let views = Views::new(&model);
        let parts = model.k() - old.k() + 1;
        let mut lines = vec![format!(
            "Community {community} has {parts} parts. The other communities keep their numbers."
        )];
        if old.levels.beats_chance && !model.levels.beats_chance {
            lines.push(fit_report::BY_CHANCE.to_owned());
        }
        let headings =
            views.headings().filter(|own| own.community == community || own.community >= old.k());
        lines.extend(model_text::table(&model, headings.take(PARTS_SHOWN), parts));
        lines.extend(fit_report::shares_lines(&output));
        lines
    })
}
