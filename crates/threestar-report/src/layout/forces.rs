//! The simulation that places discs, by `fjadra`, which is d3-force in Rust.

use fjadra::{Collide, Link, ManyBody, Node, PositionX, PositionY, SimulationBuilder};

/// The forces are tuned for discs of about this radius.
pub(super) const RADIUS: f64 = 10.0;

pub(super) struct Spring {
    pub ends: [usize; 2],
    /// From 0 to 1.
    pub strength: f64,
}

pub(super) struct Forces {
    pub radii: Vec<f64>,
    /// Where each disc starts.
    pub starts: Vec<[f64; 2]>,
    pub springs: Vec<Spring>,
    /// A spring's length, from rim to rim.
    pub slack: f64,
    pub repulsion: f64,
    /// The least room between two discs.
    pub gap: f64,
}

/// The `place`th of points that fill a disc evenly, about `spacing` apart.
pub(super) fn spiral(place: usize, spacing: f64) -> [f64; 2] {
    const GOLDEN_ANGLE: f64 = 2.399_963_229_728_653;
    let (sine, cosine) = (place as f64 * GOLDEN_ANGLE).sin_cos();
    let distance = 0.56 * spacing * (place as f64 + 0.5).sqrt();
    [distance * cosine, distance * sine]
}

impl Forces {
    /// The discs' centres, once they are at rest.
    pub fn settle(self) -> Vec<[f64; 2]> {
        let Self { radii, starts, springs, slack, repulsion, gap } = self;
        if radii.len() < 2 {
            return starts;
        }
        let nodes = |centres: Vec<[f64; 2]>| {
            centres.into_iter().map(|[x, y]| Node::default().position(x, y))
        };
        let collisions = || {
            let radii = radii.clone();
            Collide::new().radius(move |disc| radii[disc] + gap / 2.0)
        };
        let length = |spring: &Spring| radii[spring.ends[0]] + radii[spring.ends[1]] + slack;
        let lengths = Vec::from_iter(springs.iter().map(length));
        let links = Link::new(springs.iter().map(|spring| spring.ends.into()))
            .distance(move |_: &_, place: usize| lengths[place])
            .strength(move |_: &_, place: usize| springs[place].strength);

        // The pull to the middle is weaker across, since a picture is wider than it is high.
        let mut drawing_together = SimulationBuilder::new()
            .build(nodes(starts))
            .add_force("links", links)
            .add_force("repulsion", ManyBody::new().strength(-repulsion))
            .add_force("across", PositionX::new().strength(0.075))
            .add_force("down", PositionY::new().strength(0.1))
            .add_force("collisions", collisions());
        drawing_together.step();

        let mut parting = SimulationBuilder::new()
            .build(nodes(drawing_together.positions().collect()))
            .add_force("collisions", collisions());
        parting.tick(60);
        parting.positions().collect()
    }
}
