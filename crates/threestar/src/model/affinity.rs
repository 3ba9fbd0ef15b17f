//! How much likelier than chance the communities make an edge.

use super::Model;
use crate::base::margins;
use crate::data::normalise;

/// A node's smaller shares add nothing to a prediction.
const SHARES_PER_END: usize = 8;

type Row = [(u32, f32)];

/// For each community, those that it links to, in order, and how many times as often as by chance.
#[derive(Debug)]
pub(crate) struct Affinity(Vec<Vec<(u32, f32)>>);

impl Affinity {
    pub fn of(model: &Model) -> Self {
        // A folksonomy's rates are of users and of tags apart, so its communities are taken to link within.
        let flows = match model.schema().has_triples() {
            true => (0..)
                .zip(model.shares.weighted_totals(|node| model.evidence[node].into()))
                .map(|(c, volume)| (c, c, volume + 1e-9))
                .collect(),
            false => model.flows(0),
        };
        let (sent, received) = margins(&flows, model.k());
        let total = sent.iter().sum::<f64>();
        let mut rows = vec![Vec::new(); model.k()];
        for (source, target, flow) in flows {
            let lift = flow / sent[source as usize] * (total / received[target as usize]);
            rows[source as usize].push((target, lift as f32));
        }
        Self(rows)
    }

    /// The communities that `source` links to.
    pub fn partners(&self, source: u32) -> &Row {
        &self.0[source as usize]
    }

    /// The lift of an edge between nodes with these shares.
    pub fn lift(&self, source: &Row, target: &Row) -> f32 {
        self.parts(source, target).map(|part| part.1).sum()
    }

    /// That lift in parts, each with the places in the two rows of the shares that bring it.
    pub fn parts(&self, source: &Row, target: &Row) -> impl Iterator<Item = ([usize; 2], f32)> {
        source.iter().take(SHARES_PER_END).enumerate().flat_map(move |(i, &(c, one))| {
            let partners = self.partners(c);
            target.iter().take(SHARES_PER_END).enumerate().filter_map(move |(j, &(d, other))| {
                let at = partners.binary_search_by_key(&d, |partner| partner.0).ok()?;
                Some(([i, j], one * other * partners[at].1))
            })
        })
    }

    /// The lift that an edge would have had if it had not been among those of its ends, which have these `degrees`.
    pub fn lift_unseen(&self, ends: [&Row; 2], degrees: [f32; 2]) -> f32 {
        let total = self.lift(ends[0], ends[1]).max(f32::MIN_POSITIVE);
        let mut rows = ends.map(Vec::from);
        for (places, part) in self.parts(ends[0], ends[1]) {
            for end in 0..2 {
                rows[end][places[end]].1 -= part / total / degrees[end];
            }
        }
        for row in rows.iter_mut() {
            normalise(row, 0.0);
        }
        self.lift(&rows[0], &rows[1])
    }
}
