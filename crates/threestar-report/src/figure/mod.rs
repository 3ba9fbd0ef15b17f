//! Figures for a paper. Each is laid out once, as marks that SVG or matplotlib then paints.

mod discs;
mod drawing;
mod levels;
mod names;
mod shares;
mod svg;

use threestar::{Error, Message, Model, Network, Observer, Result, Setting};

pub use drawing::Drawing;

use crate::levels::Level;
use crate::scene::Scene;

const POINTS_PER_INCH: f64 = 72.0;

/// What a figure shows.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Figure {
    /// The network, or a sample of it, with each node's shares as a pie.
    #[default]
    Graph,
    /// A disc for each community, whose area is its number of members.
    Map,
    /// A heat map of the shares, with the nodes sorted by their main community.
    Shares,
    /// How the communities of each offered level divide into those of the next.
    Levels,
}

impl Figure {
    /// Each figure, with its name.
    pub const ALL: [(&str, Self); 4] = [
        ("graph", Self::Graph),
        ("map", Self::Map),
        ("shares", Self::Shares),
        ("levels", Self::Levels),
    ];
}

/// A figure to draw.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Plot<'a> {
    /// What it shows.
    pub figure: Figure,
    /// Keeps to this community, by number or label, and those that it is most tied to.
    pub community: Option<&'a str>,
    /// Its width and height in inches; 6.5 by 5 by default.
    pub size: Option<[f64; 2]>,
}

impl Plot<'_> {
    /// The figure of `model`. Without the `network` that was fitted, it has no edges.
    ///
    /// # Errors
    /// If an option is out of range or cannot apply, or `network` is another one; and as [`Model::cut`].
    pub fn draw(
        &self,
        model: &Model,
        network: Option<&Network>,
        observer: &dyn Observer,
    ) -> Result<Drawing> {
        let inches = self.size.unwrap_or([6.5, 5.0]);
        if !inches.iter().all(|side| (1.5..=100.0).contains(side)) {
            let rule = "a figure's width and height must be from 1.5 to 100 inches";
            return Err(Error::InvalidOption(rule.into()));
        }
        if self.figure == Figure::Levels && self.community.is_some() {
            let option = Message::from(Setting::named("community"));
            return Err(Error::InvalidOption(option.then(" does not apply to the levels")));
        }
        let mut drawing = Drawing::new(inches.map(|side| side * POINTS_PER_INCH));
        let scene = Scene::new(model, network, self.community)?;
        match self.figure {
            Figure::Graph => discs::graph(&mut drawing, &scene)?,
            Figure::Map => discs::map(&mut drawing, &scene),
            Figure::Shares => shares::draw(&mut drawing, &scene),
            Figure::Levels => {
                levels::draw(&mut drawing, &scene, &Level::all(model, network, observer)?)
            }
        }
        Ok(drawing)
    }
}
