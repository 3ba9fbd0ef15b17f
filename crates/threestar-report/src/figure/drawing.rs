//! A figure's marks, in points from its top left corner.

use serde::Serialize;
use unicode_width::UnicodeWidthStr;

use crate::text::{clipped, wrapped};

pub(super) const FONT_SIZE: f64 = 8.0;
pub(super) const LINE_HEIGHT: f64 = 1.25 * FONT_SIZE;
/// The font is the reader's, so this is an estimate, on the wide side.
pub(super) const LETTER_WIDTH: f64 = 0.58 * FONT_SIZE;
pub(super) const MARGIN: f64 = 6.0;

pub(super) const INK: &str = "#1d2433";
pub(super) const SOFT: &str = "#5b6475";
pub(super) const PAPER: &str = "#ffffff";

pub(super) type Point = [f64; 2];

pub(super) fn width_of(text: &str) -> f64 {
    text.width() as f64 * LETTER_WIDTH
}

/// `text`, cut to fit in `width`.
pub(super) fn fitted(text: &str, width: f64) -> String {
    clipped(text, (width / LETTER_WIDTH) as usize)
}

/// A figure that is laid out. It serializes as its marks.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Drawing {
    /// What the figure leaves out, as sentences. They are also written at its foot.
    pub omissions: String,
    pub(super) width: f64,
    pub(super) height: f64,
    pub(super) font_size: f64,
    /// In the order of painting. The texts lie above them all.
    pub(super) shapes: Vec<Shape>,
    pub(super) texts: Vec<Text>,
}

#[derive(Debug, Clone, PartialEq, Serialize)]
pub(super) struct Shape {
    pub outline: Outline,
    pub colour: String,
    pub opacity: f64,
}

#[derive(Debug, Clone, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Outline {
    Circle {
        centre: Point,
        radius: f64,
    },
    /// The angles go clockwise from three o'clock.
    Wedge {
        centre: Point,
        radius: f64,
        degrees: [f64; 2],
    },
    Polygon(Vec<Point>),
    Line {
        ends: [Point; 2],
        width: f64,
    },
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Anchor {
    Start,
    Middle,
    End,
}

#[derive(Debug, Clone, PartialEq, Serialize)]
pub(super) struct Text {
    /// On the baseline.
    pub at: Point,
    pub text: String,
    pub anchor: Anchor,
    pub colour: &'static str,
    /// Whether it reads from the bottom up.
    pub is_upright: bool,
}

#[derive(Debug, Clone, Copy)]
pub(super) struct Area {
    pub left: f64,
    pub top: f64,
    pub right: f64,
    pub bottom: f64,
}

impl Area {
    pub fn at([left, top]: Point, [width, height]: [f64; 2]) -> Self {
        Self { left, top, right: left + width, bottom: top + height }
    }

    pub fn around([x, y]: Point, size: [f64; 2]) -> Self {
        Self::at([x - size[0] / 2.0, y - size[1] / 2.0], size)
    }

    pub fn width(&self) -> f64 {
        self.right - self.left
    }

    pub fn height(&self) -> f64 {
        self.bottom - self.top
    }

    pub fn overlaps(&self, other: &Self) -> bool {
        self.left < other.right
            && other.left < self.right
            && self.top < other.bottom
            && other.top < self.bottom
    }

    pub fn holds(&self, other: &Self) -> bool {
        self.left <= other.left
            && other.right <= self.right
            && self.top <= other.top
            && other.bottom <= self.bottom
    }

    pub fn outline(self) -> Outline {
        let Self { left, top, right, bottom } = self;
        Outline::Polygon(vec![[left, top], [right, top], [right, bottom], [left, bottom]])
    }
}

impl Drawing {
    pub(super) fn new([width, height]: [f64; 2]) -> Self {
        Self {
            omissions: String::new(),
            width,
            height,
            font_size: FONT_SIZE,
            shapes: Vec::new(),
            texts: Vec::new(),
        }
    }

    pub(super) fn paint(&mut self, outline: Outline, colour: &str, opacity: f64) {
        self.shapes.push(Shape { outline, colour: colour.into(), opacity });
    }

    /// Writes a line of `text`, whose middle is at the height of the point.
    pub(super) fn write(&mut self, [x, y]: Point, anchor: Anchor, text: String) -> &mut Text {
        let at = [x, y + 0.35 * FONT_SIZE];
        self.texts.push_mut(Text { at, text, anchor, colour: INK, is_upright: false })
    }

    /// Writes the `omissions` at the foot, and returns the room above them.
    pub(super) fn room_above(&mut self, omissions: String) -> Area {
        let mut room = Area::at([MARGIN; 2], [self.width, self.height].map(|s| s - 2.0 * MARGIN));
        for line in wrapped(&omissions, (room.width() / LETTER_WIDTH) as usize).into_iter().rev() {
            room.bottom -= LINE_HEIGHT;
            self.write([room.left, room.bottom + LINE_HEIGHT], Anchor::Start, line).colour = SOFT;
        }
        self.omissions = omissions;
        room
    }
}
