//! The HTML page. Its data are in compressed parts, which `page/src/data.ts` reads as it needs them.

mod level;
mod links;
mod roster;
mod summary;

use std::io::Write;

use base64::prelude::{BASE64_STANDARD, Engine};
use flate2::Compression;
use flate2::write::ZlibEncoder;
use rayon::prelude::*;
use serde::Serialize;
use serde_json::Value;
use threestar::{Model, Network, Observer, Result};

use crate::levels::Level;
use level::Prepared;
use links::Neighbours;
use roster::Roster;

/// The page stays under 10 MB, with its script.
const MOST_DATA: usize = 9_500_000;

/// In full detail, the page has this many nodes, links from them, and communities at a level.
const NODES: f64 = 320_000.0;
const LINKS: f64 = 2_400_000.0;
const COMMUNITIES: f64 = 80_000.0;

/// A page to make.
#[derive(Debug, Clone, Copy, Default)]
pub struct Report<'a> {
    /// Its title.
    pub title: &'a str,
    /// The `input` of the result's summary, whose columns name the types of node.
    pub input: Option<&'a Value>,
    /// Leaves out the other offered levels, each of which takes a [`cut`](Model::cut).
    pub one_level: bool,
}

/// The page for `model`, as [`Report::page`] makes it by default.
pub fn page(model: &Model, network: Option<&Network>, title: &str) -> Result<String> {
    Report { title, ..Report::default() }.page(model, network, &())
}

impl Report<'_> {
    /// The page for `model`. Without the `network` that was fitted, it has no edges.
    ///
    /// # Errors
    /// If `network` is another one; and as [`Model::cut`].
    pub fn page(
        &self,
        model: &Model,
        network: Option<&Network>,
        observer: &dyn Observer,
    ) -> Result<String> {
        self.page_within(MOST_DATA, model, network, observer)
    }

    fn page_within(
        &self,
        most_data: usize,
        model: &Model,
        network: Option<&Network>,
        observer: &dyn Observer,
    ) -> Result<String> {
        let levels = match self.one_level {
            true => vec![Level::own(model)],
            false => Level::all(model, network, observer)?,
        };
        let prepare = |place| {
            observer.proceed()?;
            Prepared::new(&levels, place, network)
        };
        let prepared =
            (0..levels.len()).into_par_iter().map(prepare).collect::<Result<Vec<_>>>()?;
        let summary = part("summary", &summary::of(self, model, network, &levels));
        let ranking = roster::ranking(model, &prepared);

        let mut detail = 1.0;
        let data = loop {
            observer.proceed()?;
            let roster = Roster::new(model, &ranking, (NODES * detail) as usize);
            let data = parts(model, network, &prepared, &roster, detail)?;
            if data.len() <= most_data || roster.nodes.is_empty() {
                break data;
            }
            detail *= 0.95 * most_data as f64 / data.len() as f64;
        };
        Ok(format!(
            include_str!("../../page/page.html"),
            style = include_str!("../../page/style.css"),
            script = include_str!("../../page/bundle.js"),
            data = summary + &data,
        ))
    }
}

/// The parts that grow with the network. `detail`, up to 1, is the fraction of the most that they hold.
fn parts(
    model: &Model,
    network: Option<&Network>,
    levels: &[Prepared],
    roster: &Roster,
    detail: f64,
) -> Result<String> {
    let neighbours = network
        .map(|network| Neighbours::of(model, network, roster, (LINKS * detail) as usize))
        .transpose()?;
    let of_level = |level: &Prepared| {
        let k = level.scene.model.k();
        let data = level.data(roster, (COMMUNITIES * detail).ceil() as usize);
        let mut parts = part(&format!("level-{k}"), &data);
        if let Some((neighbours, network)) = neighbours.as_ref().zip(network) {
            let reasons = neighbours.reasons(level.scene.model, network, roster)?;
            parts += &part(&format!("reasons-{k}"), &reasons);
        }
        Ok(parts)
    };
    let (of_levels, shared) = rayon::join(
        || levels.par_iter().map(of_level).collect::<Result<String>>(),
        || part("nodes", &roster.data(model)) + &part("neighbours", &neighbours),
    );
    Ok(shared + &of_levels?)
}

/// An element that holds `data` as JSON, compressed and in base 64, where no text can end the element.
fn part(name: &str, data: &impl Serialize) -> String {
    let mut encoder = ZlibEncoder::new(Vec::new(), Compression::new(4));
    let written =
        serde_json::to_vec(data).map_err(Into::into).and_then(|json| encoder.write_all(&json));
    let bytes = written.and_then(|()| encoder.finish()).expect("plain data go into memory");
    format!(
        "<script type=\"text/plain\" id=\"{name}\">{}</script>\n",
        BASE64_STANDARD.encode(bytes)
    )
}
