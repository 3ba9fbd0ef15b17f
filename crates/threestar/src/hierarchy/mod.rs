//! A tree of communities, from the finest that the data support up to whole components.

mod merge;

use serde::{Deserialize, Serialize};

pub(crate) use merge::Merger;

use crate::Shares;

/// One step up the tree, which leaves one community fewer. A community goes by the number of any of its leaves.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Step {
    /// The community that is given up.
    pub from: u32,
    /// The one that takes it in. A light component, which links to no other, is left without a community.
    pub into: Option<u32>,
    /// The weight between the two, over what chance would put there.
    pub lift: f64,
}

/// The finest communities, called leaves, and the order in which they join.
#[derive(Debug, Clone, PartialEq)]
pub struct Hierarchy {
    /// Each node's shares in the leaves, unless those are the model's own communities.
    pub leaves: Option<Shares>,
    /// The steps from the leaves to a single community.
    pub steps: Vec<Step>,
    /// A leaf of each of the model's communities.
    pub leaf_of: Vec<u32>,
}

/// A community or one of its ancestors. The first k are the model's communities, and a parent comes after its children.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Branch {
    /// The number of the branch that holds it.
    pub parent: Option<usize>,
    /// The largest number of communities at which a cut has it whole.
    pub k: usize,
    /// For an ancestor, the [`lift`](Step::lift) between its two children.
    pub lift: Option<f64>,
}

/// Which leaves have joined.
pub(crate) struct Forest(Vec<Option<u32>>);

impl Forest {
    pub fn after(leaves: usize, steps: &[Step]) -> Self {
        let mut forest = Self((0..leaves as u32).map(Some).collect());
        steps.iter().for_each(|step| forest.take(step));
        forest
    }

    /// The leaf that stands for the community of `leaf`, unless that was left out.
    pub fn root(&mut self, leaf: u32) -> Option<u32> {
        let mut root = Some(leaf);
        while let Some(own) = root.filter(|&own| self.0[own as usize] != Some(own)) {
            root = self.0[own as usize];
            self.0[own as usize] = root.and_then(|parent| self.0[parent as usize]);
        }
        root
    }

    pub fn take(&mut self, step: &Step) {
        let into = step.into.and_then(|into| self.root(into));
        if let Some(from) = self.root(step.from) {
            self.0[from as usize] = into;
        }
    }

    /// Each leaf's community, numbered in the order of their first leaves.
    pub fn numbers(mut self) -> Vec<Option<u32>> {
        let (mut numbers, mut next) = (vec![None; self.0.len()], 0..);
        let leaves = 0..self.0.len() as u32;
        let number = |leaf| {
            let number = &mut numbers[self.root(leaf)? as usize];
            *number = number.or_else(|| next.next());
            *number
        };
        leaves.map(number).collect()
    }
}

impl Hierarchy {
    /// The number of leaves.
    pub fn finest(&self) -> usize {
        self.leaves.as_ref().map_or(self.leaf_of.len(), Shares::k)
    }

    /// The fewest communities that a cut can have.
    pub fn coarsest(&self) -> usize {
        self.finest() - self.steps.len()
    }

    /// Whether each step leaves one community fewer, and the model's communities lie in different ones.
    pub(crate) fn is_sound(&self) -> bool {
        let exists = |leaf: &u32| (*leaf as usize) < self.finest();
        let mut forest = Forest::after(self.finest(), &[]);
        let mut is_step = |step: &Step| {
            let is_step = exists(&step.from)
                && step.into.iter().all(exists)
                && forest.root(step.from).is_some_and(|from| {
                    step.into.is_none_or(|into| forest.root(into).is_some_and(|into| into != from))
                });
            is_step.then(|| forest.take(step)).is_some()
        };
        self.steps.len() < self.finest().max(1)
            && self.leaf_of.iter().all(exists)
            && self.steps.iter().all(&mut is_step)
    }

    /// Each leaf's community in the model, if it has one.
    pub(crate) fn communities(&self) -> Vec<Option<u32>> {
        let (mut forest, mut at) = (Forest::after(self.finest(), &[]), vec![None; self.finest()]);
        self.leaf_of.iter().zip(0..).for_each(|(&leaf, own)| at[leaf as usize] = Some(own));
        for step in &self.steps {
            let [from, into] = [Some(step.from), step.into]
                .map(|leaf| leaf.and_then(|leaf| forest.root(leaf)).map(|root| root as usize));
            let [one, other] = [from, into].map(|root| at[root?]);
            if one.is_some() && (other.is_some() || into.is_none()) {
                break;
            }
            into.inspect(|&into| at[into] = one.or(other));
            forest.take(step);
        }
        (0..self.finest() as u32).map(|leaf| at[forest.root(leaf)? as usize]).collect()
    }

    /// The model's communities, and then their ancestors.
    pub fn branches(&self) -> Vec<Branch> {
        let mut forest = Forest::after(self.finest(), &[]);
        let mut branches =
            vec![Branch { parent: None, k: self.finest(), lift: None }; self.leaf_of.len()];
        let mut branch_at = vec![None; self.finest()];
        self.leaf_of
            .iter()
            .enumerate()
            .for_each(|(community, &leaf)| branch_at[leaf as usize] = Some(community));
        for (step, k) in self.steps.iter().zip((0..self.finest()).rev()) {
            let mut branch_of = |leaf: Option<u32>| branch_at[forest.root(leaf?)? as usize];
            let joined = match (branch_of(Some(step.from)), branch_of(step.into)) {
                (Some(one), Some(other)) => {
                    (branches[one].parent, branches[other].parent) =
                        (Some(branches.len()), Some(branches.len()));
                    branches.push(Branch { parent: None, k, lift: Some(step.lift) });
                    Some(branches.len() - 1)
                }
                (one, other) => one
                    .or(other)
                    .filter(|_| step.into.is_some())
                    .inspect(|&only| branches[only].k = k),
            };
            forest.take(step);
            step.into
                .and_then(|into| forest.root(into))
                .inspect(|&root| branch_at[root as usize] = joined);
        }
        branches
    }

    /// A tree whose leaves are the model's `k` communities.
    pub fn flat(k: usize) -> Self {
        Self { leaves: None, steps: Vec::new(), leaf_of: (0..k as u32).collect() }
    }

    /// A tree whose leaves are the model's communities, and which `merger` joins.
    pub(crate) fn above(k: usize, merger: Merger) -> Self {
        Self { steps: merger.reduce(1), ..Self::flat(k) }
    }

    /// The same tree, after the nodes' `shares` in the model's communities have changed.
    ///
    /// Each share is divided among its community's leaves as the node was before, so that a level adds up to the next.
    pub(crate) fn under(&self, shares: &Shares) -> Self {
        let owners = self.communities();
        let divide = |before: &Shares| {
            Shares::from_rows(shares.node_count(), owners.len(), |node, row| {
                for &(community, share) in shares.row(node) {
                    let is_own = |leaf: &&(u32, f32)| owners[leaf.0 as usize] == Some(community);
                    let own = before.row(node).iter().filter(is_own);
                    let total: f32 = own.clone().map(|leaf| leaf.1).sum();
                    let parts = own.map(|&(leaf, part)| (leaf, share * (part / total)));
                    match total > 0.0 {
                        true => row.extend(parts.filter(|part| part.1 > 0.0)),
                        false => row.push((self.leaf_of[community as usize], share)),
                    }
                }
            })
        };
        Self {
            leaves: self.leaves.as_ref().map(divide),
            steps: self.steps.clone(),
            leaf_of: self.leaf_of.clone(),
        }
    }
}
