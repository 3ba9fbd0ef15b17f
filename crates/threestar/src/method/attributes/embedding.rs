//! Stars whose leaves are the attributes of a node and of those around it, in a few dimensions.

use faer::{Col, Mat};

use super::{Attributed, profiles};
use crate::backend::cpu::{Block, Cpu};
use crate::backend::{Algebra, Backend, Blocks, Products};
use crate::base::dense::{Eigen, orthonormaliser};
use crate::base::{Error, Key, Observer, Quiet, Result, Stage};
use crate::data::Partition;
use crate::method::points::{Planes, is_filled, largest, to_unit};
use crate::method::spectral::scores_of_rows;
use crate::method::walk::Walk;
use crate::method::{Context, Plan, tuning};

pub(crate) struct Embedding<'a> {
    observer: &'a dyn Observer,
    /// A row of length 1 for each node that any attribute reaches.
    pub stars: Block,
    /// Those nodes.
    nodes: Vec<usize>,
}

impl<'a> Embedding<'a> {
    /// One that is wide enough for `k` communities, if there are so many features.
    pub fn new<B: Backend>(
        context: &Context<'a, B>,
        attributed: &Attributed,
        k: usize,
        seed: u64,
    ) -> Result<Self> {
        let observer = context.observer;
        observer.stage(Stage::Whiten);
        let cpu = Cpu::new(observer);
        let walk = Walk::new(cpu, context.pairs()?)?;
        let profiles = profiles(&attributed.features, &attributed.assortativities)?;
        let transposed = cpu.transpose(&profiles)?;
        let features = profiles.pattern.width;
        let width = tuning::EMBEDDING_WIDTH.max(2 * k).min(features);
        // Features that occur two steps from each other span the basis, so those that only go together in a node do not.
        let mut basis = cpu.random(features, width, Key::new(seed, "features"))?;
        for _ in 0..tuning::EMBEDDING_ROUNDS {
            let reached = walk.step(&walk.step(&cpu.times(&profiles, &basis)?)?)?;
            basis = cpu.times(&transposed, &reached)?;
            let turn = orthonormaliser(cpu.gram(&basis, None)?.as_ref())?;
            cpu.transform(&mut basis, turn.as_ref())?;
        }
        let mut own = cpu.times(&profiles, &basis)?;
        let levelling = levelling(&cpu.gram(&own, None)?)?;
        cpu.transform(&mut own, levelling.as_ref())?;
        own.update(|_, row| to_unit(row));
        let mut stars = walk.smooth(&own, tuning::OWN_ATTRIBUTES, tuning::SMOOTHING_STEPS)?;
        stars.update(|_, row| to_unit(row));
        let nodes = (0..stars.rows).filter(|&node| is_filled(stars.row(node))).collect();
        Ok(Self { observer, stars, nodes })
    }

    /// The most communities that it can tell apart.
    pub fn most_communities(&self) -> Result<usize> {
        let rank = Eigen::of(Cpu::new(self.observer).gram(&self.stars, None)?.as_ref())?.rank();
        Ok(rank.min(self.nodes.len() / 4))
    }

    /// The `k` communities of the tensor, if it finds so many. A `restart` after the first sees half as many nodes.
    pub fn partition(&self, plan: &Plan, k: usize, restart: usize) -> Result<Option<Partition>> {
        let cpu = Cpu::new(self.observer);
        let plan = Plan { seed: Key(plan.seed).bits(restart), ..*plan };
        let place = Key::new(plan.seed, "stars").permuted(self.nodes.len());
        let count = self.nodes.len().min(tuning::EMBEDDED_PER_COMMUNITY * k)
            / if restart > 0 { 2 } else { 1 };
        let sample = || {
            Block::from_rows(count, self.stars.columns, |at, row| {
                row.copy_from_slice(self.stars.row(self.nodes[place(at)]));
            })
        };
        let scores = match scores_of_rows(&cpu, sample()?, k, &plan, &Quiet(self.observer)) {
            Err(Error::TooManyCommunities { .. } | Error::Numerical(_)) => return Ok(None),
            outcome => outcome?,
        };
        let labels = (0..count).map(|at| largest(scores.row(at).iter().copied())).collect();
        let partition = self.settled(&sample()?, Partition { labels, k })?;
        Ok(Some(partition).filter(|partition| !partition.sizes().contains(&0)))
    }

    /// Every node's community, after a `partition` of some of the `stars` has settled.
    pub fn settled(&self, stars: &Block, partition: Partition) -> Result<Partition> {
        let planes = Planes::settled(
            &Cpu::new(self.observer),
            stars,
            partition,
            tuning::DISCRIMINANT_ROUNDS,
        )?;
        Ok(planes.partition(&self.stars))
    }
}

/// The transform that whitens a little the rows with this `gram` matrix, so that the commonest topics do not hide the rest.
fn levelling(gram: &Mat<f64>) -> Result<Mat<f64>> {
    let Eigen { values, vectors } = Eigen::of(gram.as_ref())?;
    let least = (1e-6 * values[0]).max(f64::MIN_POSITIVE);
    let factors = Col::from_fn(values.len(), |at| values[at].max(least).powf(-tuning::LEVELLING));
    Ok(vectors * factors.as_diagonal())
}
