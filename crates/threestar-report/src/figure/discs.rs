//! The two figures of linked discs: the graph, and the map of communities.

use threestar::Result;

use super::drawing::{Anchor, Area, Drawing, LINE_HEIGHT, Outline, PAPER, SOFT, fitted};
use super::names::Names;
use crate::colours::{INKS, OTHERS, PALETTE};
use crate::layout::{self, Disc, Graph, Layout};
use crate::scene::Scene;
use crate::text::{clipped, wrapped};

const MOST_MAPPED: usize = 200;
const NAME_COLUMNS: usize = 18;

/// The names of this many discs, the first, may lie over other discs.
const FOREMOST: usize = 12;

pub(super) fn map(drawing: &mut Drawing, scene: &Scene) {
    let shown = scene.shown(MOST_MAPPED);
    let room = drawing.room_above(scene.omitted_from(&shown));
    let discs = place(drawing, layout::map(scene, &shown), room);
    for &Disc { item, centre, radius } in &discs {
        drawing.paint(Outline::Circle { centre, radius }, scene.colour(item), 1.0);
    }
    let mut names = Names::new(drawing, room);
    let lines = |disc: &Disc| wrapped(&scene.title(disc.item), NAME_COLUMNS);
    // As much of the name as fits on the disc, or else its number.
    let name_inside = |names: &mut Names, disc: &Disc| {
        let ink = INKS[scene.colours[disc.item]];
        let lines = lines(disc);
        let mut counts = (1..=lines.len().min(3)).rev();
        let is_named = counts.any(|count| names.add_inside(disc, &beginning(&lines, count), ink));
        if !is_named {
            names.add_inside(disc, &[disc.item.to_string()], ink);
        }
        is_named
    };
    let (first, rest) =
        discs.split_at(if discs.len() <= 2 * FOREMOST { discs.len() } else { FOREMOST });
    for disc in Vec::from_iter(first.iter().filter(|disc| !name_inside(&mut names, disc))) {
        names.add_beside(disc, &beginning(&lines(disc), 1));
    }
    for disc in rest {
        name_inside(&mut names, disc);
    }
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
    room.bottom -= legend(drawing, scene, &communities, room);
    let discs = place(drawing, layout, room);
    for disc in &discs {
        pie(drawing, scene, &communities, disc);
    }
    let mut names = Names::new(drawing, room);
    let (bridges, others): (Vec<&Disc>, _) =
        discs.iter().partition(|disc| scene.model.members(disc.item).len() > 1);
    names.keep_clear(&bridges);
    for (rank, disc) in discs.iter().enumerate() {
        if rank == FOREMOST {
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
