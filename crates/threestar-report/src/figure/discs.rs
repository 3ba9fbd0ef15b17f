//! The two figures of linked discs: the graph, and the map of communities.

use threestar::Result;

use super::drawing::{
    Anchor, Area, Drawing, LETTER_WIDTH, LINE_HEIGHT, Outline, PAPER, SOFT, fitted,
};
use super::names::Names;
use crate::colours::{INKS, OTHERS};
use crate::layout::{self, Disc, Graph, Layout};
use crate::scene::Scene;
use crate::text::{clipped, wrapped};

const MOST_MAPPED: usize = 200;
const MOST_NODE_RADIUS: f64 = 13.0;
const NAME_COLUMNS: usize = 18;
const LEAST_NAME_COLUMNS: usize = 12;

pub(super) fn map(drawing: &mut Drawing, scene: &Scene) {
    let shown = scene.shown(MOST_MAPPED);
    let layout = layout::map(scene, &shown);
    let mut room = drawing.room_above(scene.omitted_from(&shown));
    let blank = drawing.clone();
    if !paint_map(drawing, scene, &layout, room) {
        *drawing = blank;
        room.bottom -= legend(drawing, entries(scene, &shown), room);
        paint_map(drawing, scene, &layout, room);
    }
}

/// Each disc has as much of its name as fits on it, or else its number. Returns whether all have names.
fn paint_map(drawing: &mut Drawing, scene: &Scene, layout: &Layout, room: Area) -> bool {
    const FEW: usize = 30;
    let discs = place(drawing, layout, room);
    for &Disc { item, centre, radius } in &discs {
        drawing.paint(Outline::Circle { centre, radius }, scene.colour(item), 1.0);
    }
    let mut names = Names::new(drawing, room);
    let mut are_named = true;
    for disc in &discs {
        let ink = INKS[scene.colours[disc.item]];
        let columns = ((1.7 * disc.radius / LETTER_WIDTH) as usize).max(LEAST_NAME_COLUMNS);
        let lines = wrapped(&scene.title(disc.item), columns);
        let mut counts = (1..=lines.len().min(3)).rev();
        if !counts.any(|count| names.add_inside(disc, &beginning(&lines, count), ink)) {
            are_named = false;
            let number = [disc.item.to_string()];
            if !names.add_inside(disc, &number, ink) && discs.len() <= FEW {
                names.add_beside(disc, &number);
            }
        }
    }
    are_named
}

/// The first `count` of the `lines`, with a mark if a name was cut.
fn beginning(lines: &[String], count: usize) -> Vec<String> {
    let mut kept = lines[..count].to_vec();
    if let Some(last) = kept.last_mut().filter(|_| count < lines.len()) {
        *last = match last.strip_suffix(',') {
            Some(whole) => whole.into(),
            None => format!("{}…", last.trim_end_matches('…')),
        };
    }
    kept
}

pub(super) fn graph(drawing: &mut Drawing, scene: &Scene) -> Result<()> {
    let Graph { layout, communities, omissions } = Graph::of(scene)?;
    let mut room = drawing.room_above(omissions);
    let mut key = entries(scene, &communities);
    if communities.len() < scene.model.k() {
        key.push((OTHERS, "other communities".into()));
    }
    room.bottom -= legend(drawing, key, room);
    let mut discs = place(drawing, &layout, room);
    let shrink = discs.first().map_or(1.0, |largest| (MOST_NODE_RADIUS / largest.radius).min(1.0));
    for disc in &mut discs {
        disc.radius *= shrink;
    }
    for disc in &discs {
        pie(drawing, scene, &communities, disc);
    }
    let mut names = Names::new(drawing, room);
    let (bridges, others): (Vec<&Disc>, _) =
        discs.iter().partition(|disc| scene.model.members(disc.item).len() > 1);
    names.keep_clear(&bridges);
    // Only the names of the best connected may lie over other nodes.
    let foremost = (room.width() * room.height() / 15_000.0) as usize;
    for (rank, disc) in discs.iter().enumerate() {
        if rank == foremost {
            names.keep_clear(&others);
        }
        names.add_beside(disc, &[clipped(scene.model.label(disc.item), NAME_COLUMNS)]);
    }
    Ok(())
}

/// A node's shares in the `communities`, and all its others as one.
fn pie(drawing: &mut Drawing, scene: &Scene, communities: &[usize], disc: &Disc) {
    let Disc { item, centre, radius } = *disc;
    let shares = scene.model.shares.row(item).iter().map(|own| (own.0 as usize, f64::from(own.1)));
    let coloured = shares.filter(|own| communities.contains(&own.0));
    let mut slices = Vec::from_iter(coloured.map(|own| (scene.colour(own.0), own.1)));
    slices.push((OTHERS, 1.0 - slices.iter().map(|slice| slice.1).sum::<f64>()));

    // The first slice is the whole disc, and the others lie over it, so that no seam shows.
    drawing.paint(Outline::Circle { centre, radius }, slices[0].0, 1.0);
    let mut start = 360.0 * slices[0].1 - 90.0;
    for &(colour, share) in slices[1..].iter().filter(|slice| slice.1 > 1e-3) {
        let degrees = [start, start + 360.0 * share];
        drawing.paint(Outline::Wedge { centre, radius, degrees }, colour, 1.0);
        start = degrees[1];
    }
}

/// A colour, and what it stands for.
type Entry = (&'static str, String);

fn entries(scene: &Scene, communities: &[usize]) -> Vec<Entry> {
    communities.iter().map(|&own| (scene.colour(own), scene.title(own))).collect()
}

/// Lists the `entries` at the bottom of the `room`, and returns the height that it takes.
fn legend(drawing: &mut Drawing, mut entries: Vec<Entry>, room: Area) -> f64 {
    let columns = (room.width() / 145.0).round().max(1.0) as usize;
    let width = room.width() / columns as f64;
    let cells = columns * (0.25 * room.height() / LINE_HEIGHT).max(1.0) as usize;
    if entries.len() > cells {
        let rest = entries.split_off(cells - 1);
        entries.push((PAPER, format!("and {} more", rest.len())));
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
fn place(drawing: &mut Drawing, layout: &Layout, room: Area) -> Vec<Disc> {
    const MOST_SCALE: f64 = 6.0;
    let [width, height] = layout.size;
    let scale = ((room.width() - 4.0 * LINE_HEIGHT) / width)
        .min((room.height() - 2.0 * LINE_HEIGHT) / height)
        .clamp(0.01, MOST_SCALE);
    let placed = |&Disc { item, centre: [x, y], radius }: &Disc| {
        let x = (room.left + room.right) / 2.0 + scale * (x - width / 2.0);
        let y = (room.top + room.bottom) / 2.0 + scale * (y - height / 2.0);
        Disc { item, centre: [x, y], radius: scale * radius }
    };
    let discs = Vec::from_iter(layout.discs.iter().map(placed));
    for line in &layout.lines {
        let ends = line.ends.map(|end| discs[end].centre);
        drawing.paint(Outline::Line { ends, width: line.width }, SOFT, layout.line_opacity());
    }
    discs
}
