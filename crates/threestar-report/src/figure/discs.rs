//! The two figures of linked discs: the graph, and the map of communities.

use threestar::Result;

use super::drawing::{Anchor, Area, Drawing, LINE_HEIGHT, Outline, PAPER, SOFT, fitted, width_of};
use crate::colours::{OTHERS, PALETTE};
use crate::layout::{self, Disc, Graph, Layout};
use crate::scene::Scene;
use crate::text::{clipped, wrapped};

const MOST_MAPPED: usize = 200;
const NAME_COLUMNS: usize = 18;

/// Names may cover this fraction of a figure.
const NAMED_AREA: f64 = 0.14;

pub(super) fn map(drawing: &mut Drawing, scene: &Scene) {
    let shown = scene.shown(MOST_MAPPED);
    let room = drawing.room_above(scene.omitted_from(&shown));
    let discs = place(drawing, layout::map(scene, &shown), room);
    for &Disc { item, centre, radius } in &discs {
        drawing.paint(Outline::Circle { centre, radius }, scene.colour(item), 1.0);
    }
    let mut names = Names::new(room);
    for disc in &discs {
        let lines = wrapped(&scene.title(disc.item), NAME_COLUMNS);
        // A crowd of small discs keeps to numbers, or the names would hide them.
        let is_roomy = discs.len() <= 30 || disc.radius >= 2.0 * LINE_HEIGHT;
        let most = if is_roomy { lines.len().min(3) } else { 0 };
        let mut forms = (1..=most).rev().map(|count| beginning(&lines, count));
        if !forms.any(|lines| names.add(drawing, disc, lines, &[0.0, -1.0, 1.0])) {
            names.add(drawing, disc, vec![disc.item.to_string()], &[0.0]);
        }
    }
}

/// The first `count` of the `lines`, with a mark if a name was cut.
fn beginning(lines: &[String], count: usize) -> Vec<String> {
    let mut kept = lines[..count].to_vec();
    if let Some(last) = kept.last_mut().filter(|_| count < lines.len()) {
        *last = last
            .strip_suffix(',')
            .map_or(last.trim_end_matches('…').to_owned() + "…", String::from);
    }
    kept
}

pub(super) fn graph(drawing: &mut Drawing, scene: &Scene) -> Result<()> {
    let Graph { layout, communities, omissions } = Graph::of(scene)?;
    let mut room = drawing.room_above(omissions);
    room.bottom -= legend(drawing, scene, &communities, room);
    let discs = place(drawing, layout, room);
    let colour = |community: u32| match communities.contains(&(community as usize)) {
        true => scene.colour(community as usize),
        false => OTHERS,
    };
    for &Disc { item, centre, radius } in &discs {
        // The main share is the whole disc, and the others lie over it.
        let shares = scene.model.shares.row(item);
        let main = shares.first().map_or(OTHERS, |main| colour(main.0));
        drawing.paint(Outline::Circle { centre, radius }, main, 1.0);
        let mut end = 270.0;
        for &(community, share) in shares.iter().skip(1).rev() {
            let degrees = [end - 360.0 * f64::from(share), end];
            drawing.paint(Outline::Wedge { centre, radius, degrees }, colour(community), 1.0);
            end = degrees[0];
        }
    }
    let mut names = Names::new(room);
    // A name may not hide a node that is in several communities.
    let bridges = discs.iter().filter(|disc| scene.model.members(disc.item).len() > 1);
    names.kept_clear.extend(bridges.map(|disc| {
        Area::at(disc.centre.map(|own| own - 0.7 * disc.radius), [1.4 * disc.radius; 2])
    }));
    for disc in &discs {
        let name = clipped(scene.model.label(disc.item), NAME_COLUMNS);
        names.add(drawing, disc, vec![name], &[-1.0, 1.0]);
    }
    Ok(())
}

/// Names the colours at the bottom of the `room`, and returns the height that it takes.
fn legend(drawing: &mut Drawing, scene: &Scene, communities: &[usize], room: Area) -> f64 {
    let columns = (room.width() / 145.0).max(1.0) as usize;
    let width = room.width() / columns as f64;
    let cells = columns * (0.3 * room.height() / LINE_HEIGHT).max(1.0) as usize;
    let entry = |&community: &usize| (scene.colour(community), scene.title(community));
    let mut entries = Vec::from_iter(communities.iter().map(entry));
    let repeats = if entries.len() > PALETTE.len() { "; colours repeat" } else { "" };
    if entries.len() > cells {
        entries.truncate(cells - 1);
        entries.push((PAPER, format!("and {} more{repeats}", communities.len() - entries.len())));
    } else if communities.len() < scene.model.k() && entries.len() < cells {
        entries.push((OTHERS, "other communities".into()));
    }
    let height = entries.len().div_ceil(columns) as f64 * LINE_HEIGHT;
    for (place, (colour, name)) in entries.into_iter().enumerate() {
        let x = room.left + (place % columns) as f64 * width;
        let y = room.bottom - height + ((place / columns) as f64 + 0.5) * LINE_HEIGHT;
        drawing.paint(Area::at([x, y - 3.5], [7.0; 2]).outline(), colour, 1.0);
        drawing.write([x + 10.0, y], Anchor::Start, fitted(&name, width - 12.0));
    }
    height + 0.5 * LINE_HEIGHT
}

/// Scales the `layout` to the middle of the `room`, paints its lines, and returns its discs.
fn place(drawing: &mut Drawing, mut layout: Layout, room: Area) -> Vec<Disc> {
    const MOST_SCALE: f64 = 6.0;
    let [width, height] = layout.size;
    let scale = ((room.width() - 4.0 * LINE_HEIGHT) / width)
        .min((room.height() - 2.0 * LINE_HEIGHT) / height)
        .clamp(0.01, MOST_SCALE);
    for Disc { centre: [x, y], radius, .. } in &mut layout.discs {
        *x = (room.left + room.right) / 2.0 + scale * (*x - width / 2.0);
        *y = (room.top + room.bottom) / 2.0 + scale * (*y - height / 2.0);
        *radius *= scale;
    }
    for line in &layout.lines {
        let ends = line.ends.map(|end| layout.discs[end].centre);
        drawing.paint(Outline::Line { ends, width: line.width }, SOFT, layout.line_opacity());
    }
    layout.discs
}

/// The names that found room.
struct Names {
    room: Area,
    kept_clear: Vec<Area>,
    area_left: f64,
}

impl Names {
    fn new(room: Area) -> Self {
        Self { room, kept_clear: Vec::new(), area_left: NAMED_AREA * room.width() * room.height() }
    }

    /// Writes the `lines` at the first of the disc's `sides` that is free: -1 is above it, 0 on it and 1 below.
    fn add(
        &mut self,
        drawing: &mut Drawing,
        disc: &Disc,
        lines: Vec<String>,
        sides: &[f64],
    ) -> bool {
        let width = lines.iter().map(|line| width_of(line)).fold(0.0, f64::max);
        let height = lines.len() as f64 * LINE_HEIGHT;
        let left = (disc.centre[0] - width / 2.0).min(self.room.right - width).max(self.room.left);
        let mut areas = sides.iter().map(|side| {
            let middle = disc.centre[1] + side * (disc.radius + height / 2.0);
            Area::at([left, middle - height / 2.0], [width, height])
        });
        let is_free = |area: &Area| {
            width * height <= self.area_left
                && area.top >= self.room.top
                && area.bottom <= self.room.bottom
                && !self.kept_clear.iter().any(|other| other.overlaps(area))
        };
        let Some(area) = areas.find(is_free) else { return false };
        self.kept_clear.push(area);
        self.area_left -= width * height;
        drawing.paint(area.outline(), PAPER, 0.7);
        for (row, line) in lines.into_iter().enumerate() {
            let middle = [left + width / 2.0, area.top + (row as f64 + 0.5) * LINE_HEIGHT];
            drawing.write(middle, Anchor::Middle, line);
        }
        true
    }
}
