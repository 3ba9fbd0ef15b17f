//! The HTML page. Its data are in compressed parts, which `page/src/data.ts` reads as it needs them.

mod level;
mod links;
mod room;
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
use room::Room;
use roster::Roster;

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

        let data = room::fill(model, &levels, |room| {
            observer.proceed()?;
            parts(model, network, &prepared, &Roster::new(model, &ranking, room.nodes()), room)
        })?;
        Ok(format!(
            include_str!("../../page/page.html"),
            style = include_str!("../../page/style.css"),
            script = include_str!("../../page/bundle.js"),
            data = summary + &data,
        ))
    }
}

/// The parts that grow with the network.
fn parts(
    model: &Model,
    network: Option<&Network>,
    levels: &[Prepared],
    roster: &Roster,
    room: Room,
) -> Result<String> {
    let neighbours =
        network.map(|network| Neighbours::of(model, network, roster, room.links())).transpose()?;
    let of_level = |level: &Prepared| {
        let k = level.scene.model.k();
        let data = level.data(roster, room.communities(k == model.k()));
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
