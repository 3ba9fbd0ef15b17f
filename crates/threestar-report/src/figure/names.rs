//! Names for discs, as far as there is room for them.

use super::drawing::{Anchor, Area, Drawing, FONT_SIZE, INK, LINE_HEIGHT, PAPER, width_of};
use crate::layout::Disc;

pub(super) struct Names<'a> {
    drawing: &'a mut Drawing,
    room: Area,
    taken: Vec<Area>,
}

fn size_of_text(lines: &[String]) -> [f64; 2] {
    let width = lines.iter().map(|line| width_of(line)).fold(0.0, f64::max);
    [width, lines.len() as f64 * LINE_HEIGHT]
}

impl<'a> Names<'a> {
    pub fn new(drawing: &'a mut Drawing, room: Area) -> Self {
        Self { drawing, room, taken: Vec::new() }
    }

    /// No later name will hide these `discs`.
    pub fn keep_clear(&mut self, discs: &[&Disc]) {
        self.taken
            .extend(discs.iter().map(|disc| Area::around(disc.centre, [1.4 * disc.radius; 2])));
    }

    /// Writes the `lines` on the `disc`, if they fit.
    pub fn add_inside(&mut self, disc: &Disc, lines: &[String], ink: &'static str) -> bool {
        let [width, height] = size_of_text(lines);
        let area = Area::around(disc.centre, [width, height]);
        let fits =
            width.hypot(height - 0.5 * FONT_SIZE) <= 2.0 * disc.radius && self.is_free(&area);
        if fits {
            self.write(area, lines, ink);
        }
        fits
    }

    /// Writes the `lines` on the first side of the `disc` that is free, if one is.
    pub fn add_beside(&mut self, disc: &Disc, lines: &[String]) {
        let size = size_of_text(lines);
        let mut areas =
            [[0.0, -1.0], [0.0, 1.0], [1.0, 0.0], [-1.0, 0.0]].into_iter().map(|side| {
                let shifted = |axis: usize| {
                    disc.centre[axis] + side[axis] * (disc.radius + size[axis] / 2.0 + 0.5)
                };
                Area::around([0, 1].map(shifted), size)
            });
        if let Some(area) = areas.find(|area| self.is_free(area)) {
            self.drawing.paint(area.outline(), PAPER, 0.75);
            self.write(area, lines, INK);
        }
    }

    fn is_free(&self, area: &Area) -> bool {
        self.room.holds(area) && !self.taken.iter().any(|other| other.overlaps(area))
    }

    fn write(&mut self, area: Area, lines: &[String], ink: &'static str) {
        self.taken.push(area);
        for (row, line) in lines.iter().enumerate() {
            let middle =
                [(area.left + area.right) / 2.0, area.top + (row as f64 + 0.5) * LINE_HEIGHT];
            self.drawing.write(middle, Anchor::Middle, line.clone()).colour = ink;
        }
    }
}
