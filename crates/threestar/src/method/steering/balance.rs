//! Bringing a partition within bounds: by splitting communities, by merging them, and last by moving nodes.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use super::{Bounds, add_links, place_pins};
use crate::backend::cpu::Sparse;
use crate::base::{Key, Observer, Result, Tally, best, grouped};
use crate::data::{Partition, UNPLACED};
use crate::method::tuning;

pub(super) struct Balancer<'a> {
    pairs: &'a Sparse,
    pub partition: Partition,
    bounds: Bounds,
    observer: &'a dyn Observer,
}

impl<'a> Balancer<'a> {
    pub fn new(
        pairs: &'a Sparse,
        partition: Partition,
        bounds: Bounds,
        observer: &'a dyn Observer,
    ) -> Self {
        Self {
            pairs,
            partition: Partition::compact(partition.labels, partition.k),
            bounds,
            observer,
        }
    }

    /// The weight between the communities of `partition`.
    fn contraction(&self, partition: &Partition) -> Result<Sparse> {
        let (starts, members) = grouped(&partition.labels, partition.k);
        let fill = |(): &mut (), community: usize, tally: &mut Tally| {
            for &node in &members[starts[community]..starts[community + 1]] {
                add_links(self.pairs, node as usize, partition, tally);
            }
        };
        Sparse::tallied((partition.k, partition.k), || (), fill)
    }

    /// Builds each community that is too large again from its nodes by Louvain's moves: first into its own parts, and
    /// then into ones that have room.
    pub fn split(&mut self, key: Key) -> Result<()> {
        let whole = self.partition.clone();
        for is_capped in [false, true] {
            self.loosen();
            for level in 0.. {
                let mut homes = vec![0; self.partition.k];
                for (&part, &home) in self.partition.labels.iter().zip(&whole.labels) {
                    homes.get_mut(part as usize).into_iter().for_each(|own| *own = home);
                }
                let groups = self.group(&homes, is_capped, key.child(level))?;
                if groups.k == self.partition.k {
                    break;
                }
                self.partition = self.partition.clone().prolong(&groups);
            }
        }
        Ok(())
    }

    /// Leaves each node of a community that is too large alone.
    fn loosen(&mut self) {
        let Partition { labels, k } = &self.partition;
        let sizes = self.partition.sizes();
        let is_large = |label: u32| {
            sizes.get(label as usize).is_some_and(|&size| size as usize > self.bounds.most)
        };
        let loosened = labels
            .iter()
            .zip(*k as u32..)
            .map(|(&label, own)| if is_large(label) { own } else { label });
        self.partition = Partition::compact(loosened.collect(), k + labels.len());
    }

    /// Moves each part to the group with the same of the `homes` that raises modularity most: that of its home, or
    /// if the move `is_capped` that of the whole, among groups with room.
    fn group(&self, homes: &[u32], is_capped: bool, key: Key) -> Result<Partition> {
        let links = self.contraction(&self.partition)?;
        let volume = |part: usize| links.row(part).map(|link| f64::from(link.1)).sum::<f64>();
        let own_volumes = Vec::from_iter((0..homes.len()).map(volume));
        let whole: f64 = own_volumes.iter().sum();
        let by_home =
            Partition { labels: homes.to_vec(), k: homes.len() }.totals(|part| own_volumes[part]);
        let own_sizes = self.partition.sizes();
        let mut volumes = own_volumes.clone();
        let mut sizes = own_sizes.clone();
        let mut labels = Vec::from_iter(0..homes.len() as u32);
        let mut order = labels.clone();
        key.shuffle(&mut order);
        let mut tally = Tally::new(homes.len());
        for _ in 0..tuning::PASSES {
            self.observer.proceed()?;
            for part in order.iter().map(|&part| part as usize) {
                let total = if is_capped { whole } else { by_home[homes[part] as usize] };
                let from = labels[part] as usize;
                volumes[from] -= own_volumes[part];
                sizes[from] -= own_sizes[part];
                tally.clear();
                for (other, weight) in links.row(part).filter(|link| link.0 != part) {
                    tally.add(labels[other] as usize, weight);
                }
                let gain =
                    |to: usize| f64::from(tally.get(to)) - own_volumes[part] * volumes[to] / total;
                let is_open = |&to: &usize| {
                    homes[to] == homes[part]
                        && (!is_capped
                            || (sizes[to] + own_sizes[part]) as usize <= self.bounds.most)
                        && gain(to) > gain(from)
                };
                let open = tally.entries().map(|link| link.0).filter(is_open);
                let to = open.max_by(|&a, &b| gain(a).total_cmp(&gain(b))).unwrap_or(from);
                volumes[to] += own_volumes[part];
                sizes[to] += own_sizes[part];
                labels[part] = to as u32;
            }
        }
        Ok(Partition::compact(labels, homes.len()))
    }

    /// Merges the smallest community into a neighbour until there are `k`, or else until none is too small; but
    /// leaves at least the `fewest`. Without `k`, one that has no neighbour is given up.
    pub fn merge(&mut self, k: Option<usize>, fewest: usize) -> Result<()> {
        let contraction = self.contraction(&self.partition)?;
        let mut sizes =
            Vec::from_iter(self.partition.sizes().into_iter().map(|size| size as usize));
        let mut nodes: usize = sizes.iter().sum();
        let mut owners = Vec::from_iter(0..sizes.len() as u32);
        let mut parts = Vec::from_iter((0..sizes.len()).map(|own| vec![own]));
        let mut left = BTreeSet::from_iter(sizes.iter().copied().zip(0usize..));
        let mut tally = Tally::new(sizes.len());
        while let Some(&(size, from)) = left.first() {
            self.observer.proceed()?;
            let is_done = match k {
                Some(k) => left.len() <= k,
                None => {
                    size >= self.bounds.least
                        || left.len() <= nodes.div_ceil(self.bounds.most).max(fewest)
                }
            };
            if is_done {
                break;
            }
            left.pop_first();
            tally.clear();
            for (other, weight) in parts[from].iter().flat_map(|&part| contraction.row(part)) {
                if ![from as u32, UNPLACED].contains(&owners[other]) {
                    tally.add(owners[other] as usize, weight);
                }
            }
            // Room comes first, and then the density of the links.
            let rank = |&(into, weight): &(usize, f32)| {
                (
                    sizes[into] + size <= self.bounds.most,
                    (weight / sizes[into] as f32).to_bits(),
                    Reverse(into),
                )
            };
            let linked = tally.entries().max_by_key(rank).map(|link| link.0);
            let into = linked.or(k.and(left.first().map(|smallest| smallest.1)));
            let moved = std::mem::take(&mut parts[from]);
            for &part in &moved {
                owners[part] = into.map_or(UNPLACED, |into| into as u32);
            }
            let Some(into) = into else {
                nodes -= size;
                continue;
            };
            left.remove(&(sizes[into], into));
            sizes[into] += size;
            left.insert((sizes[into], into));
            parts[into].extend(moved);
        }
        if k.is_none() && left.len() == 1 && nodes < self.bounds.least {
            owners.fill(UNPLACED);
        }
        self.partition = self.partition.clone().prolong(&Partition::compact(owners, sizes.len()));
        Ok(())
    }

    /// Moves nodes until every community is within the bounds, and tells whether the `pins` let it.
    pub fn balance(&mut self, pins: &[(u32, u32)]) -> Result<bool> {
        let is_pinned = place_pins(&mut self.partition, pins);
        let free = (0..is_pinned.len()).filter(|&node| !is_pinned[node]);
        // A node that is pinned to several communities is a member of all.
        let mut sizes = vec![0; self.partition.k];
        for own in
            free.filter_map(|node| self.partition.get(node)).chain(pins.iter().map(|pin| pin.1))
        {
            sizes[own as usize] += 1;
        }
        for level in [self.bounds.most, self.bounds.least] {
            self.level(&mut sizes, level, &is_pinned)?;
        }
        Ok(sizes.into_iter().all(|size| self.bounds.contains(size)))
    }

    /// Moves nodes from communities above a size, `level`, to those below it, until either kind runs out.
    fn level(&mut self, sizes: &mut [usize], level: usize, is_pinned: &[bool]) -> Result<()> {
        let mut tally = Tally::new(sizes.len());
        let mut forced = 1;
        loop {
            self.observer.proceed()?;
            let gives = |node: &usize| {
                self.partition.get(*node).is_some_and(|own| sizes[own as usize] > level)
            };
            let givers =
                Vec::from_iter((0..is_pinned.len()).filter(|&node| !is_pinned[node]).filter(gives));
            let Some(smallest) = (0..sizes.len()).min_by_key(|&own| sizes[own]) else {
                return Ok(());
            };
            if givers.is_empty() || sizes[smallest] >= level {
                return Ok(());
            }
            let mut targets = vec![smallest; givers.len()];
            let mut linked = Vec::new();
            let mut others = Vec::new();
            for (at, &node) in givers.iter().enumerate() {
                tally.clear();
                add_links(self.pairs, node, &self.partition, &mut tally);
                let own = tally.get(self.partition.labels[node] as usize);
                let takers = tally.entries().filter(|link| sizes[link.0] < level);
                match takers.max_by(|a, b| a.1.total_cmp(&b.1)) {
                    Some((to, weight)) => {
                        targets[at] = to;
                        linked.push((at, weight - own));
                    }
                    None => others.push((at, -own)),
                }
            }
            // Each move changes what the next would gain, so only the better half are made at a time.
            let moves = match linked.len() {
                0 => best(others.into_iter(), std::mem::replace(&mut forced, 0).max(1)),
                count => best(linked.into_iter(), count.div_ceil(2)),
            };
            forced = 2 * moves.len();
            for (at, _) in moves {
                let label = &mut self.partition.labels[givers[at]];
                if sizes[*label as usize] > level && sizes[targets[at]] < level {
                    sizes[*label as usize] -= 1;
                    sizes[targets[at]] += 1;
                    *label = targets[at] as u32;
                }
            }
        }
    }
}
