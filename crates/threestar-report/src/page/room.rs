//! How much of a large result the page holds.

use threestar::{Model, Result};

use crate::levels::Level;

/// The page stays under 10 MB, with its script.
const MOST_BYTES: f64 = 9_600_000.0;

/// The most that a page holds, so that it opens quickly however well they compress.
const NODES: f64 = 320_000.0;
const LINKS: f64 = 2_000_000.0;
const COMMUNITIES: f64 = 40_000.0;

/// The result's own level has this many times the communities of another.
const OWN_LEVEL: f64 = 5.0;

/// A fraction of that most.
#[derive(Clone, Copy)]
pub(super) struct Room(f64);

impl Room {
    pub fn nodes(self) -> usize {
        (self.0 * NODES) as usize
    }

    pub fn links(self) -> usize {
        (self.0 * LINKS) as usize
    }

    pub fn communities(self, is_own_level: bool) -> usize {
        (self.0 * COMMUNITIES * if is_own_level { OWN_LEVEL } else { 1.0 }) as usize
    }
}

/// The data that `write` makes in about the most room that the page can afford.
pub(super) fn fill(
    model: &Model,
    levels: &[Level],
    write: impl Fn(Room) -> Result<String>,
) -> Result<String> {
    const FIRST_TRY: f64 = 0.1;
    const TRIES_FOR_MORE: usize = 2;
    let ends = model.kind.ends();
    let needs = [
        (model.node_count(), NODES),
        (model.edge_count() * ends * (ends - 1), LINKS),
        (levels.last().map_or(0, |finest| finest.model.k()), COMMUNITIES),
    ];
    let whole =
        needs.map(|(count, most)| (count + 1) as f64 / most).into_iter().fold(0.0, f64::max);
    let most = whole.min(1.0);

    // A try takes time in proportion to its room, so the first is small.
    let mut room = most.min(FIRST_TRY);
    let mut tries = 0;
    loop {
        let data = write(Room(room))?;
        let used = data.len() as f64 / MOST_BYTES;
        let is_enough = room == most || used > 0.85 || tries >= TRIES_FOR_MORE;
        if (used <= 1.0 && is_enough) || Room(room).nodes() == 0 {
            return Ok(data);
        }
        room = most.min(room * 0.96 / used);
        tries += 1;
    }
}
