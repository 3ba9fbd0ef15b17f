//! Linked discs on a plane, for the page and the figures alike. Nothing is random.

mod forces;
mod graph;
mod map;
mod sample;

pub(crate) use graph::Graph;
pub(crate) use map::map;

/// The discs lie between the origin and `size`.
#[derive(Debug)]
pub(crate) struct Layout {
    pub size: [f64; 2],
    pub discs: Vec<Disc>,
    pub lines: Vec<Line>,
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct Disc {
    /// The number of its community or its node.
    pub item: usize,
    pub centre: [f64; 2],
    pub radius: f64,
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct Line {
    /// Places among the discs.
    pub ends: [usize; 2],
    /// In points on paper, or pixels on the page.
    pub width: f64,
}

impl Layout {
    fn new(discs: Vec<Disc>, lines: Vec<Line>) -> Self {
        let mut layout = Self { size: [1.0; 2], discs, lines };
        for axis in 0..2 {
            let starts = layout.discs.iter().map(|disc| disc.centre[axis] - disc.radius);
            let start = starts.fold(f64::INFINITY, f64::min);
            for disc in &mut layout.discs {
                disc.centre[axis] -= start;
                layout.size[axis] = layout.size[axis].max(disc.centre[axis] + disc.radius);
            }
        }
        layout
    }

    /// How opaque the lines are, so that many do not hide the discs.
    pub fn line_opacity(&self) -> f64 {
        (6.0 / (self.lines.len() as f64).sqrt()).clamp(0.2, 0.5)
    }
}
