//! Opening one community.

use crate::backend::cpu::Cpu;
use crate::base::{Error, Observer, Result, Stage, require_option};
use crate::data::{Memberships, Network, Shares, add_repeats};
use crate::jobs::fit;
use crate::method::{Hierarchy, Options, UNANIMOUS};
use crate::model::{Model, Rate};

/// The fit of one community's members.
struct Parts {
    model: Model,
    /// For each node of the whole, its number among the members, if it has a share in some part.
    places: Vec<Option<usize>>,
    /// Each part's number in the whole.
    numbers: Vec<u32>,
}

impl Model {
    /// The model with the finer parts of `community` in its place: `k` of them, or as many as its edges show.
    ///
    /// The largest part takes its number, and the others follow the last community. All other communities keep
    /// their numbers, their shares and their members.
    ///
    /// # Errors
    /// If `network` is not the one that was fitted, or the community does not exist or has no such parts; and as [`fit`].
    pub fn split(
        &self,
        community: usize,
        k: Option<usize>,
        network: &Network,
        observer: &dyn Observer,
    ) -> Result<Self> {
        require_option(k.is_none_or(|k| k > 1), "k", "must be at least 2")?;
        let cpu = Cpu::new(observer);
        let context = self.context_on(&cpu, network, observer)?;
        let parts = self.parts_of(community, k, network, observer)?;

        observer.stage(Stage::Describe);
        let community = community as u32;
        let count = self.k() + parts.numbers.len() - 1;
        let least_shares = Vec::from_iter(
            (0..self.node_count()).map(|node| self.least_share_after(node, community, &parts)),
        );
        let shares = Shares::from_rows(self.node_count(), count, |node, row| {
            for &(own, share) in self.shares.row(node) {
                match own == community {
                    true => row.extend(parts.divide(node, share, least_shares[node].1, network)),
                    false => row.push((own, share)),
                }
            }
        });
        let least_shares = Vec::from_iter(least_shares.into_iter().map(|least| least.0));

        // A part is no surer than the whole that it was found in.
        let mut stabilities = Vec::from_iter(self.communities.iter().map(|own| own.stability));
        let whole = stabilities[community as usize].unwrap_or(1.0);
        stabilities.resize(count, None);
        for (part, &number) in parts.model.communities.iter().zip(&parts.numbers) {
            stabilities[number as usize] = part.stability.map(|own| own * whole);
        }
        let mut agreement = self.agreement.clone();
        for (node, votes) in agreement.iter_mut().flatten().enumerate() {
            let is_main = self.shares.row(node).first().is_some_and(|main| main.0 == community);
            if let Some((place, own)) =
                parts.places[node].filter(|_| is_main).zip(parts.model.agreement.as_ref())
            {
                *votes = (u16::from(*votes) * u16::from(own[place]) / u16::from(UNANIMOUS)) as u8;
            }
        }

        let numbers = Vec::from_iter(
            (0..self.k() as u32).map(|own| Some(own).filter(|&own| own != community)),
        );
        let hierarchy = Hierarchy::above(count, context.merger(&shares)?);
        let options = Options { k: self.options.k.map(|_| count), ..self.options.after_fit() };
        let memberships = Memberships { shares, least: least_shares };
        let mut model = self.with_level(
            Some(&context),
            memberships,
            stabilities,
            &numbers,
            hierarchy,
            &options,
        )?;
        let number = |part: u32| parts.numbers[part as usize];
        let among = parts.model.connectivity.iter().map(|rate| Rate {
            source: number(rate.source),
            target: number(rate.target),
            ..*rate
        });
        model.0.connectivity.extend(among);
        model.0.connectivity.sort_by_key(|rate| (rate.side, rate.source, rate.target));
        model.0.agreement = agreement;
        model.0.levels.beats_chance &= parts.model.levels.beats_chance || k.is_some();
        Ok(model.with_reachable_offers())
    }

    fn parts_of(
        &self,
        community: usize,
        k: Option<usize>,
        network: &Network,
        observer: &dyn Observer,
    ) -> Result<Parts> {
        let refuse = |cause: &str| Error::InvalidInput(format!("community {community} {cause}"));
        self.require_community(community)?;
        let is_member =
            |node: usize| self.members(node).iter().any(|own| own.0 as usize == community);
        let is_member = Vec::from_iter((0..self.node_count()).map(is_member));
        let (among, nodes) =
            network.among(&is_member)?.ok_or_else(|| refuse("has no edge among its members"))?;
        let model =
            fit(&among, &Options { k, seed: self.options.seed, ..Options::default() }, observer)?;
        if model.k() == 1 {
            return Err(refuse("has no finer parts that stand out from chance"));
        }
        let mut places = vec![None; self.node_count()];
        for (place, node) in nodes.into_iter().enumerate() {
            places[node] = Some(place).filter(|&place| !model.shares.row(place).is_empty());
        }
        let numbers = [community]
            .into_iter()
            .chain(self.k()..)
            .map(|number| number as u32)
            .take(model.k())
            .collect();
        Ok(Parts { model, places, numbers })
    }

    /// The least share that will make `node` a member, and whether its share in `community` can be divided.
    /// It cannot if it would then be a member of another community too, or of none of the parts.
    fn least_share_after(&self, node: usize, community: u32, parts: &Parts) -> (f32, bool) {
        let row = self.shares.row(node);
        let least = self.least_shares[node];
        let share = row.iter().find(|own| own.0 == community);
        let Some((place, share)) = parts.places[node].zip(share) else { return (least, false) };
        let outside = row.get(self.members(node).len()).map_or(0.0, |own| own.1);
        match self.options.member_threshold() {
            Some(_) => (least, share.1 * parts.model.shares.row(place)[0].1 > outside),
            None => match share.1 * parts.model.least_shares[place] {
                weakest if weakest > outside => (least.min(weakest), true),
                _ => (least, false),
            },
        }
    }
}

impl Parts {
    /// A `share` of `node` in the whole community, as shares in its parts.
    fn divide(
        &self,
        node: usize,
        share: f32,
        is_divisible: bool,
        network: &Network,
    ) -> Vec<(u32, f32)> {
        let own =
            |node: usize| self.places[node].map_or(&[][..], |place| self.model.shares.row(place));
        let mut row = own(node).to_vec();
        if row.is_empty() {
            // A node that is no member goes by its neighbours.
            let leaves = network.adjacency.row(node).iter();
            row.extend(leaves.flat_map(|&leaf| own(leaf as usize % self.places.len())));
            add_repeats(&mut row);
            row.sort_by(|a, b| b.1.total_cmp(&a.1));
        }
        match is_divisible {
            true => {
                row.iter().map(|&(part, own)| (self.numbers[part as usize], share * own)).collect()
            }
            false => vec![(self.numbers[row.first().map_or(0, |main| main.0 as usize)], share)],
        }
    }
}
