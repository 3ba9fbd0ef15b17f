//! The levels side by side, with a band for the nodes that go from a community to a finer one.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use threestar::Model;

use super::drawing::{Anchor, Area, Drawing, LINE_HEIGHT, Outline, Point, SOFT, fitted, width_of};
use crate::colours::{OTHERS, PALETTE};
use crate::levels::{Level, flows, parents};
use crate::scene::Scene;
use crate::text::{grouped, title};

const BAR_WIDTH: f64 = 6.0;
const GAP: f64 = 2.0;
/// A level has a bar for each of this many communities, and one for the rest.
const MOST_BARS: usize = 24;

/// A community, or all the small ones of a level.
struct Bar {
    community: Option<usize>,
    name: String,
    colour: &'static str,
    /// The nodes whose main community it is.
    nodes: usize,
    /// The place of the bar that holds most of them, in the column before.
    parent: Option<usize>,
    area: Area,
}

struct Column {
    bars: Vec<Bar>,
    /// Each community's place among the bars.
    places: Vec<usize>,
}

/// The `scene` is of the model's own level.
pub(super) fn draw(drawing: &mut Drawing, scene: &Scene, levels: &[Level]) {
    let omissions = match levels.iter().any(|level| level.model.k() > MOST_BARS) {
        true => format!("A level's communities after the {MOST_BARS} largest share one bar."),
        false => String::new(),
    };
    let mut room = drawing.room_above(omissions);
    let pitch = room.width() / levels.len() as f64;
    room.top += 2.5 * LINE_HEIGHT;
    let gap = GAP.min(0.2 * room.height() / MOST_BARS as f64);

    let mut columns: Vec<Column> = Vec::new();
    for (place, level) in levels.iter().enumerate() {
        let left = room.left + place as f64 * pitch;
        let heading = format!("k = {}", grouped(level.model.k()));
        drawing.write([left, room.top - 2.0 * LINE_HEIGHT], Anchor::Start, fitted(&heading, pitch));
        if let Some(stability) = level.stability {
            let line = format!("stability {stability:.2}");
            let line = if width_of(&line) < pitch { line } else { format!("{stability:.2}") };
            drawing.write([left, room.top - LINE_HEIGHT], Anchor::Start, line).colour = SOFT;
        }
        let coarser = columns.last().map(|column| (&*levels[place - 1].model, column));
        columns.push(Column::new(&level.model, coarser, Area { left, ..room }, gap));
    }
    colour(&mut columns, levels.iter().position(|level| level.cut.is_none()).unwrap_or(0), scene);

    for ([coarse, fine], [from, to]) in levels.array_windows().zip(columns.array_windows()) {
        bands(drawing, flows(&coarse.model, &fine.model), from, to);
    }
    for Bar { name, colour, area, .. } in columns.iter().flat_map(|column| &column.bars) {
        drawing.paint(area.outline(), colour, 1.0);
        if area.height() + gap >= 0.9 * LINE_HEIGHT {
            let start = [area.right + 2.0, (area.top + area.bottom) / 2.0];
            drawing.write(start, Anchor::Start, fitted(name, pitch - BAR_WIDTH - 4.0));
        }
    }
}

impl Column {
    /// The bars of `model`, down the left of the `room`: by their parents at the `coarser` level, and then by size.
    fn new(model: &Model, coarser: Option<(&Model, &Self)>, room: Area, gap: f64) -> Self {
        let mut nodes = vec![0; model.k()];
        for main in model.shares.rows().filter_map(<[_]>::first) {
            nodes[main.0 as usize] += 1;
        }
        let mut shown = Vec::from_iter(0..model.k());
        shown.sort_by_key(|&community| Reverse(nodes[community]));
        let rest = shown.split_off(model.k().min(MOST_BARS));
        let parents = coarser.map_or(vec![None; model.k()], |(coarse, column)| {
            parents(coarse, model).into_iter().map(|own| Some(column.places[own?])).collect()
        });
        shown.sort_by_key(|&community| parents[community]);

        let labels = model.community_labels();
        let mut places = vec![shown.len(); model.k()];
        let mut bars = Vec::new();
        for (place, &community) in shown.iter().enumerate() {
            places[community] = place;
            bars.push(Bar {
                community: Some(community),
                name: title(community, &labels[community]),
                colour: PALETTE[community % PALETTE.len()],
                nodes: nodes[community],
                parent: parents[community],
                area: room,
            });
        }
        if !rest.is_empty() {
            let name = format!("{} others", grouped(rest.len()));
            let nodes = rest.iter().map(|&community| nodes[community]).sum();
            bars.push(Bar {
                community: None,
                name,
                colour: OTHERS,
                nodes,
                parent: None,
                area: room,
            });
        }

        let height = room.height() - gap * bars.len() as f64;
        let unit = height / nodes.iter().sum::<usize>().max(1) as f64;
        let mut top = room.top;
        for bar in &mut bars {
            bar.area = Area::at([room.left, top], [BAR_WIDTH, unit * bar.nodes as f64]);
            top = bar.area.bottom + gap;
        }
        Self { bars, places }
    }

    /// The places of each community of the `coarser` column, and of its largest part in this one.
    fn heirs(&self, coarser: &Self) -> Vec<[usize; 2]> {
        let wholes =
            (0..coarser.bars.len()).filter(|&whole| coarser.bars[whole].community.is_some());
        let heir =
            |whole| Some([whole, self.bars.iter().position(|bar| bar.parent == Some(whole))?]);
        wholes.filter_map(heir).collect()
    }
}

/// The `own` column has the colours of the other figures. From there, a community and its largest part share one.
fn colour(columns: &mut [Column], own: usize, scene: &Scene) {
    for bar in &mut columns[own].bars {
        bar.colour = bar.community.map_or(OTHERS, |community| scene.colour(community));
    }
    for fine in (1..=own).rev() {
        for [whole, part] in columns[fine].heirs(&columns[fine - 1]) {
            columns[fine - 1].bars[whole].colour = columns[fine].bars[part].colour;
        }
    }
    for fine in own + 1..columns.len() {
        for [whole, part] in columns[fine].heirs(&columns[fine - 1]) {
            columns[fine].bars[part].colour = columns[fine - 1].bars[whole].colour;
        }
    }
}

fn bands(drawing: &mut Drawing, flows: BTreeMap<[usize; 2], usize>, from: &Column, to: &Column) {
    let mut between = BTreeMap::<[usize; 2], usize>::new();
    for ([whole, part], nodes) in flows {
        *between.entry([from.places[whole], to.places[part]]).or_default() += nodes;
    }
    // The nodes of each bar that have a band so far.
    let mut used = [from, to].map(|column| vec![0; column.bars.len()]);
    for (places, nodes) in between {
        let bars = [&from.bars[places[0]], &to.bars[places[1]]];
        let edge = |more: usize| {
            let [start, end] = [0, 1].map(|side| {
                let part = (used[side][places[side]] + more) as f64 / bars[side].nodes as f64;
                bars[side].area.top + part * bars[side].area.height()
            });
            curve([bars[0].area.right, start], [bars[1].area.left, end])
        };
        let corners = edge(0).chain(edge(nodes).rev()).collect();
        drawing.paint(Outline::Polygon(corners), bars[0].colour, 0.25);
        for side in 0..2 {
            used[side][places[side]] += nodes;
        }
    }
}

/// An S that is level at both ends.
fn curve(start: Point, end: Point) -> impl DoubleEndedIterator<Item = Point> {
    const STEPS: u8 = 20;
    (0..=STEPS).map(move |step| {
        let along = f64::from(step) / f64::from(STEPS);
        let eased = along * along * (3.0 - 2.0 * along);
        [start[0] + (end[0] - start[0]) * along, start[1] + (end[1] - start[1]) * eased]
    })
}
