//! Predictions that blend a model with the edges that were observed.
//!
//! Each kind of evidence gets its weight from a sample of those edges, each held out in turn.

mod links;
mod logit;
mod paths;
mod tags;

use std::sync::{Arc, OnceLock};

use rayon::prelude::*;

use links::{Links, oriented};
use paths::Graph;
pub use tags::Post;
use tags::Tags;

use crate::base::{Observer, Result, best, require};
use crate::data::{Network, RESOURCE, TAG};
use crate::model::Model;

/// A node and its score.
pub type Scored = (usize, f64);

/// Answers questions about edges that a network lacks. Nodes go by their numbers, which a
/// [`Directory`](crate::Directory) finds. It prepares itself on the first question of each kind.
///
/// ```
/// use threestar::generate::Mmsb;
/// use threestar::{Options, Predictor, fit};
///
/// let network = Mmsb::new(300, 3).sample(&())?.network;
/// let model = fit(&network, &Options::default(), &())?;
/// let predictor = Predictor::new(model.into(), network.into())?;
/// let [likely] = &predictor.suggest(&[7], 5, &())?[..] else { unreachable!() };
/// assert_eq!(predictor.score(&[[7, likely[0].0]], &())?, [likely[0].1]);
/// # Ok::<(), threestar::Error>(())
/// ```
#[derive(Debug)]
pub struct Predictor {
    model: Arc<Model>,
    network: Arc<Network>,
    /// By the type of the source.
    links: [OnceLock<Links>; 3],
    tags: OnceLock<Tags>,
}

impl Predictor {
    /// A predictor for `model`.
    ///
    /// # Errors
    /// Unless it was fitted to `network`.
    pub fn new(model: Arc<Model>, network: Arc<Network>) -> Result<Self> {
        model.require_fitted_to(&network)?;
        Ok(Self { model, network, links: Default::default(), tags: OnceLock::new() })
    }

    /// The model.
    pub fn model(&self) -> &Model {
        &self.model
    }

    /// For each pair, the chance that one like it is linked. For each (user, tag, resource), the chance
    /// that a tag on that post is this one. What was fitted is scored as if it had not been.
    ///
    /// # Errors
    /// If an end is no node of the right type, or the observer asks to stop.
    pub fn score<E: AsRef<[usize]> + Sync>(
        &self,
        edges: &[E],
        observer: &dyn Observer,
    ) -> Result<Vec<f64>> {
        let model = &*self.model;
        let is_edge = |ends: &E| {
            ends.as_ref().len() == model.kind.ends()
                && ends
                    .as_ref()
                    .iter()
                    .enumerate()
                    .all(|(end, node)| model.nodes_of(model.schema().ends[end]).contains(node))
        };
        require(edges.iter().all(is_edge), "an edge needs a node of the right type at each end")?;
        // Edges with one source share their work.
        let mut order = Vec::from_iter(0..edges.len());
        order.par_sort_unstable_by_key(|&index| oriented(model, edges[index].as_ref())[0]);
        let sorted = if model.schema().has_triples() {
            let tags = self.tags();
            answer(
                &order,
                observer,
                || tags.scratch(),
                |scratch, &index| {
                    let ends = edges[index].as_ref();
                    let mut chances = tags.chances(
                        (model, &self.network),
                        scratch,
                        [Some(ends[0]), Some(ends[2])],
                        Some(ends[1]),
                    );
                    chances.find(|one| one.0 == ends[1]).map_or(0.0, |one| one.1)
                },
            )?
        } else {
            let links = self.links(0);
            answer(
                &order,
                observer,
                || links.scratch(),
                |scratch, &index| links.score(model, scratch, edges[index].as_ref()),
            )?
        };
        let mut scores = vec![0.0; edges.len()];
        for (index, score) in order.into_iter().zip(sorted) {
            scores[index] = score;
        }
        Ok(scores)
    }

    /// For each of `nodes`, which are of one type, up to `top` that it is likeliest to link to next, best first.
    /// In a folksonomy those are resources for a user or a tag, and tags for a resource.
    ///
    /// # Errors
    /// If the nodes are not all of one type, or the observer asks to stop.
    pub fn suggest(
        &self,
        nodes: &[usize],
        top: usize,
        observer: &dyn Observer,
    ) -> Result<Vec<Vec<Scored>>> {
        let Some(links) = self.links_from(nodes)? else { return Ok(Vec::new()) };
        answer(
            nodes,
            observer,
            || links.scratch(),
            |scratch, &node| links.suggest(&self.model, scratch, node, top),
        )
    }

    /// For each of `nodes`, which are of one type, up to `top` of that type that are most like it, from 1 down to 0.
    ///
    /// # Errors
    /// As [`suggest`](Self::suggest).
    pub fn similar(
        &self,
        nodes: &[usize],
        top: usize,
        observer: &dyn Observer,
    ) -> Result<Vec<Vec<Scored>>> {
        let Some(links) = self.links_from(nodes)? else { return Ok(Vec::new()) };
        answer(
            nodes,
            observer,
            || links.scratch(),
            |scratch, &node| links.similar(&self.model, scratch, node, top),
        )
    }

    /// For each post, up to `top` tags that it does not have yet, best first.
    ///
    /// # Errors
    /// If the model is of no folksonomy, a post is not of a user and a resource, or the observer asks to stop.
    pub fn suggest_tags(
        &self,
        posts: &[Post],
        top: usize,
        observer: &dyn Observer,
    ) -> Result<Vec<Vec<Scored>>> {
        let model = &*self.model;
        require(model.schema().has_triples(), "only a folksonomy has posts to suggest tags for")?;
        let is_post = |post: &Post| {
            (0..2).all(|end| post[end].is_none_or(|node| model.nodes_of(2 * end).contains(&node)))
        };
        require(posts.iter().all(is_post), "a post needs a user and a resource")?;
        let tags = self.tags();
        answer(
            posts,
            observer,
            || tags.scratch(),
            |scratch, &post| {
                let chances = tags.chances((model, &self.network), scratch, post, None);
                best(chances.filter(|one| !one.2).map(|one| (one.0, one.1)), top)
            },
        )
    }

    /// How many times as likely as chance the communities alone make the edge with these `ends`.
    pub(super) fn lift(&self, ends: &[usize]) -> f64 {
        match *ends {
            [user, tag, resource] => [user, resource]
                .iter()
                .map(|&end| f64::from(self.tags().lift(&self.model, end, tag)))
                .product(),
            _ => self.links(0).lift(&self.model, [ends[0], ends[1]]).into(),
        }
    }

    fn links_from(&self, nodes: &[usize]) -> Result<Option<&Links>> {
        let is_of =
            |side: &usize| nodes.iter().all(|node| self.model.nodes_of(*side).contains(node));
        let side = (0..self.model.ids.len()).find(is_of);
        require(side.is_some(), "the nodes must be the model's, and of one type")?;
        Ok(side.filter(|_| !nodes.is_empty()).map(|side| self.links(side)))
    }

    fn links(&self, side: usize) -> &Links {
        prepared(&self.links[side], || {
            let (pattern, other) = match self.model.schema().has_triples() {
                true => {
                    let other = if side == RESOURCE { TAG } else { RESOURCE };
                    (Arc::new(self.network.projection([side, other])), other)
                }
                false => (self.network.adjacency.clone(), self.model.schema().partners[side][0]),
            };
            let are_tags = self.model.schema().tags == Some(other);
            let factors = if are_tags { tags::breadths(&self.network) } else { Vec::new() };
            Links::new(&self.model, Graph(pattern), [side, other], factors)
        })
    }

    fn tags(&self) -> &Tags {
        prepared(&self.tags, || Tags::new(&self.model, &self.network))
    }
}

/// As `get_or_init`, which could deadlock here: a thread that waits for parallel work takes up other callers' jobs.
fn prepared<T>(cell: &OnceLock<T>, prepare: impl FnOnce() -> T) -> &T {
    cell.get().unwrap_or_else(|| {
        let value = prepare();
        cell.get_or_init(|| value)
    })
}

/// Does `job` for each query, in parallel, with a `scratch` for each long run of them.
fn answer<Q: Sync, Scratch, A: Send>(
    queries: &[Q],
    observer: &dyn Observer,
    scratch: impl Fn() -> Scratch + Send + Sync,
    job: impl Fn(&mut Scratch, &Q) -> A + Send + Sync,
) -> Result<Vec<A>> {
    let queries = queries.par_iter().with_min_len(64);
    queries
        .map_init(scratch, |scratch, query| observer.proceed().map(|()| job(scratch, query)))
        .collect()
}
