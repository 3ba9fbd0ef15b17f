//! The shares as a heat map: a row for each community, and a column for each node.

use std::collections::HashMap;

use super::drawing::{Anchor, Area, Drawing, FONT_SIZE, LINE_HEIGHT, SOFT, fitted, width_of};
use crate::scene::Scene;
use crate::text::grouped;

const MOST_COLUMNS: usize = 300;
/// Shares are drawn in this many steps, so that like columns join.
const STEPS: usize = 20;

/// One hue that darkens steadily, from a share of 0 to one of 1.
fn shade(step: usize) -> String {
    const STOPS: [[f64; 3]; 3] = [[243.0, 247.0, 252.0], [90.0, 163.0, 210.0], [8.0, 48.0, 107.0]];
    let along = 2.0 * step as f64 / STEPS as f64;
    let stop = (along as usize).min(1);
    let [red, green, blue] = [0, 1, 2].map(|channel| {
        let [from, to] = [STOPS[stop][channel], STOPS[stop + 1][channel]];
        (from + (to - from) * (along - stop as f64)).round() as u8
    });
    format!("#{red:02x}{green:02x}{blue:02x}")
}

pub(super) fn draw(drawing: &mut Drawing, scene: &Scene) {
    let model = scene.model;
    let shown = scene.shown((0.7 * drawing.height / LINE_HEIGHT) as usize);
    let rows: HashMap<u32, usize> = shown.iter().map(|&own| own as u32).zip(0..).collect();
    let placed = |node: usize| {
        let main = model.shares.row(node).first()?;
        Some((*rows.get(&main.0)?, main.1, node))
    };
    let mut nodes = Vec::from_iter((0..model.node_count()).filter_map(placed));
    nodes.sort_by(|a, b| a.0.cmp(&b.0).then(b.1.total_cmp(&a.1)));
    let nodes = Vec::from_iter(nodes.into_iter().map(|placed| placed.2));

    let per_column = nodes.len().div_ceil(MOST_COLUMNS).max(1);
    let mut omissions = scene.omitted_from(&shown);
    if per_column > 1 {
        omissions += &format!(" A column is the mean of {} nodes.", grouped(per_column));
    }
    let mut grid = drawing.room_above(omissions.trim().into());
    let titles =
        Vec::from_iter(shown.iter().map(|&own| fitted(&scene.title(own), 0.3 * grid.width())));
    grid.left += titles.iter().map(|title| width_of(title)).fold(0.0, f64::max) + 4.0;
    grid.bottom -= 1.5 * LINE_HEIGHT;
    let caption = format!("{} nodes, by main community", grouped(nodes.len()));
    let middle = [(grid.left + grid.right) / 2.0, grid.bottom + LINE_HEIGHT];
    drawing.write(middle, Anchor::Middle, fitted(&caption, grid.width()));
    grid.top += scale(drawing, grid);
    if grid.width() >= FONT_SIZE * nodes.len() as f64 {
        grid.bottom -= name_columns(drawing, scene, &nodes, grid);
    }

    let mut sums = vec![vec![0.0; nodes.len().div_ceil(per_column)]; shown.len()];
    for (column, nodes) in nodes.chunks(per_column).enumerate() {
        for (community, share) in nodes.iter().flat_map(|&node| model.shares.row(node)) {
            if let Some(&row) = rows.get(community) {
                sums[row][column] += f64::from(*share) / nodes.len() as f64;
            }
        }
    }
    drawing.paint(grid.outline(), &shade(0), 1.0);
    let height = grid.height() / shown.len() as f64;
    for (row, (title, means)) in titles.into_iter().zip(sums).enumerate() {
        let top = grid.top + row as f64 * height;
        drawing.write([grid.left - 4.0, top + height / 2.0], Anchor::End, title);
        let steps = Vec::from_iter(means.iter().map(|mean| (mean * STEPS as f64).round() as usize));
        strip(drawing, &steps, Area { top, bottom: top + height, ..grid });
    }
}

/// Fills the `area` with a cell for each of the `steps`.
fn strip(drawing: &mut Drawing, steps: &[usize], mut area: Area) {
    // Cells overlap a little, or a viewer shows seams between them.
    const OVERLAP: f64 = 0.3;
    let width = area.width() / steps.len() as f64;
    for run in steps.chunk_by(|a, b| a == b) {
        let right = area.left + run.len() as f64 * width;
        if run[0] > 0 {
            let cell = Area { right: (right + OVERLAP).min(area.right), ..area };
            drawing.paint(cell.outline(), &shade(run[0]), 1.0);
        }
        area.left = right;
    }
}

/// Draws the key to the shades at the top right of the `grid`, and returns the height that it takes.
fn scale(drawing: &mut Drawing, grid: Area) -> f64 {
    let width = (0.25 * grid.width()).min(90.0);
    let bar = Area::at([grid.right - width - 10.0, grid.top], [width, FONT_SIZE]);
    strip(drawing, &Vec::from_iter(0..=STEPS), bar);
    let middle = grid.top + FONT_SIZE / 2.0;
    drawing.write([bar.left - 3.0, middle], Anchor::End, "share: 0".into()).colour = SOFT;
    drawing.write([bar.right + 3.0, middle], Anchor::Start, "1".into()).colour = SOFT;
    1.5 * LINE_HEIGHT
}

/// Writes the `nodes`' names at the bottom of the `grid`, and returns the height that they take.
fn name_columns(drawing: &mut Drawing, scene: &Scene, nodes: &[usize], grid: Area) -> f64 {
    let name = |&node: &usize| fitted(scene.model.label(node), 0.25 * grid.height());
    let names = Vec::from_iter(nodes.iter().map(name));
    let height = names.iter().map(|name| width_of(name)).fold(0.0, f64::max);
    for (column, name) in names.into_iter().enumerate() {
        let x = grid.left + grid.width() * (column as f64 + 0.5) / nodes.len() as f64;
        drawing.write([x + 0.35 * FONT_SIZE, grid.bottom - height], Anchor::End, name).is_upright =
            true;
    }
    height
}
