//! From findings to a model: numbering the communities and measuring them.

use super::{Community, Model, ModelParts, Rate};
use crate::refine::margins;
use crate::shares::normalise;
use crate::{Findings, Kind, Network, Options, Shares};

/// A pair of communities matters when it carries this fraction of the links of either.
const LEAST_LINKS: f64 = 0.005;

impl Model {
    /// Numbers the communities of `findings`, largest first, and drops those with no member.
    pub fn describe(network: &Network, findings: Findings, options: &Options) -> Self {
        let Findings { shares, explained, pairs, member_pairs, learned } = findings;
        let (shares, numbers) = renumber(&shares, options.threshold);
        let number = |community: u32| numbers[community as usize];
        let [pairs, member_pairs] = [pairs, member_pairs].map(|pairs| {
            let mut pairs: Vec<_> = pairs
                .into_iter()
                .filter_map(|(c, d, weight)| Some((number(c)?, number(d)?, weight)))
                .collect();
            pairs.sort_unstable_by_key(|&(source, target, _)| (source, target));
            pairs
        });

        let nodes = 0..network.node_count();
        let weights: Vec<f64> = nodes.clone().map(|node| network.weighted_degree(node)).collect();
        let mut model = Self(ModelParts {
            kind: network.kind(),
            ids: network.ids().to_vec(),
            degrees: nodes.map(|node| network.degree(node) as u32).collect(),
            strengths: weights
                .iter()
                .zip(explained)
                .map(|(weight, fraction)| weight * f64::from(fraction))
                .collect(),
            communities: communities(&shares, &member_pairs, options.threshold),
            connectivity: Vec::new(),
            shares,
            options: options.clone(),
            learned,
        });
        let placed = weights.iter().zip(model.shares.rows()).filter(|node| !node.1.is_empty());
        model.0.connectivity = model.rates(&pairs, placed.map(|node| node.0).sum());
        model
    }

    /// The weight between two communities, over the number of pairs of nodes that could carry it.
    fn rates(&self, pairs: &[(u32, u32, f64)], weight_at_ends: f64) -> Vec<Rate> {
        let masses = |side: usize| {
            let mut masses = vec![0.0; self.k()];
            let shares = self.nodes_of(side).flat_map(|node| self.shares.row(node));
            shares.for_each(|&(community, share)| masses[community as usize] += f64::from(share));
            masses
        };
        let (sources, targets) = (masses(0), masses(self.ids.len() - 1));
        let (sent, received) = margins(pairs, self.k());
        // An undirected edge counts for the pair of nodes in both orders.
        let weight = if self.kind == Kind::Graph { weight_at_ends } else { weight_at_ends / 2.0 };
        let unit = weight / sent.iter().sum::<f64>();
        let rates = pairs.iter().filter_map(|&(source, target, weight)| {
            let (c, d) = (source as usize, target as usize);
            let room = sources[c] * targets[d];
            let matters = room > 0.0 && weight >= LEAST_LINKS * sent[c].min(received[d]);
            matters.then(|| Rate { source, target, rate: unit * weight / room })
        });
        rates.collect()
    }
}

fn member_counts(shares: &Shares, threshold: f64) -> Vec<usize> {
    let mut sizes = vec![0; shares.k()];
    let members = (0..shares.node_count()).flat_map(|node| shares.members(node, threshold));
    members.for_each(|entry| sizes[entry.0 as usize] += 1);
    sizes
}

/// The shares under the new numbers, and each old community's new number.
fn renumber(shares: &Shares, threshold: f64) -> (Shares, Vec<Option<u32>>) {
    let apply = |shares: &Shares, order: &[usize], rescale: bool| {
        let mut numbers = vec![None; shares.k()];
        order.iter().zip(0..).for_each(|(&old, new)| numbers[old] = Some(new));
        let renumbered = Shares::from_rows(shares.node_count(), order.len(), |node, row| {
            row.extend(
                shares
                    .row(node)
                    .iter()
                    .filter_map(|&(old, share)| Some((numbers[old as usize]?, share))),
            );
            if rescale {
                normalise(row, 0.0);
            }
        });
        (renumbered, numbers)
    };
    let sizes = member_counts(shares, threshold);
    let mut order: Vec<usize> = (0..shares.k()).filter(|&community| sizes[community] > 0).collect();
    if order.len() < shares.k() {
        // Dropping a community raises other shares, and so may change the sizes.
        let (kept, first) = apply(shares, &order, true);
        let (sorted, second) = renumber(&kept, threshold);
        return (sorted, first.into_iter().map(|number| second[number? as usize]).collect());
    }
    order.sort_by_key(|&community| std::cmp::Reverse(sizes[community]));
    apply(shares, &order, false)
}

fn communities(shares: &Shares, pairs: &[(u32, u32, f64)], threshold: f64) -> Vec<Community> {
    let (sent, received) = margins(pairs, shares.k());
    let total: f64 = sent.iter().sum();
    let mut within = vec![0.0; shares.k()];
    pairs.iter().filter(|pair| pair.0 == pair.1).for_each(|pair| within[pair.0 as usize] = pair.2);
    let sizes = member_counts(shares, threshold).into_iter().zip(shares.totals()).enumerate();
    let measure = |(c, (size, mass)): (usize, (usize, f64))| {
        let over = |whole: f64| if within[c] > 0.0 { within[c] / whole } else { 0.0 };
        Community {
            size,
            mass,
            internal: over((sent[c] + received[c]) / 2.0),
            lift: over(sent[c] * received[c] / total),
        }
    };
    sizes.map(measure).collect()
}
