//! A tree of communities, from the finest that the data support up to whole components.

mod merge;

use serde::{Deserialize, Serialize};

pub(crate) use merge::Merger;

use crate::data::Shares;

/// One step up the tree, which leaves one community fewer. A community goes by the number of any of its tips.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Step {
    /// The community that is given up.
    pub from: u32,
    /// The one that takes it in. A light component, which links to no other, is left without a community.
    pub into: Option<u32>,
    /// The weight between the two, over what chance would put there.
    pub lift: f64,
}

/// The finest communities, called its *tips*, and the order in which they join.
#[derive(Debug, Clone, PartialEq)]
pub struct Hierarchy {
    /// Each node's shares in the tips, unless those are the model's own communities.
    pub tips: Option<Shares>,
    /// The steps from the tips to a single community.
    pub steps: Vec<Step>,
    /// A tip of each of the model's communities.
    pub tip_of: Vec<u32>,
}

/// A community or one of its ancestors. The first k are the model's communities, and a parent comes after its children.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Branch {
    /// The number of the branch that holds it.
    pub parent: Option<usize>,
    /// The largest number of communities at which a cut has it whole.
    pub k: usize,
    /// For an ancestor, the [`lift`](Step::lift) between its two children.
    pub lift: Option<f64>,
}

/// Which tips have joined.
pub(crate) struct Forest(Vec<Option<u32>>);

impl Forest {
    pub fn after(tips: usize, steps: &[Step]) -> Self {
        let mut forest = Self((0..tips as u32).map(Some).collect());
        for step in steps.iter() {
            forest.take(step);
        }
        forest
    }

    /// The tip that stands for the community of `tip`, unless that was left out.
    pub fn root(&mut self, tip: u32) -> Option<u32> {
        let mut root = Some(tip);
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

    /// Each tip's community, numbered in the order of their first tips.
    pub fn numbers(mut self) -> Vec<Option<u32>> {
        let mut numbers = vec![None; self.0.len()];
        let mut next = 0..;
        let tips = 0..self.0.len() as u32;
        let number = |tip| {
            let number = &mut numbers[self.root(tip)? as usize];
            *number = number.or_else(|| next.next());
            *number
        };
        tips.map(number).collect()
    }
}

impl Hierarchy {
    /// The number of tips.
    pub fn finest(&self) -> usize {
        self.tips.as_ref().map_or(self.tip_of.len(), Shares::k)
    }

    /// The fewest communities that a cut can have.
    pub fn coarsest(&self) -> usize {
        self.finest() - self.steps.len()
    }

    /// Whether each step leaves one community fewer, and the model's communities lie in different ones.
    pub(crate) fn is_sound(&self) -> bool {
        let exists = |tip: &u32| (*tip as usize) < self.finest();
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
            && self.tip_of.iter().all(exists)
            && self.steps.iter().all(&mut is_step)
    }

    /// Each tip's community in the model, if it has one.
    pub(crate) fn communities(&self) -> Vec<Option<u32>> {
        let mut forest = Forest::after(self.finest(), &[]);
        let mut at = vec![None; self.finest()];
        for (&tip, own) in self.tip_of.iter().zip(0..) {
            at[tip as usize] = Some(own);
        }
        for step in &self.steps {
            let [from, into] = [Some(step.from), step.into]
                .map(|tip| tip.and_then(|tip| forest.root(tip)).map(|root| root as usize));
            let [one, other] = [from, into].map(|root| at[root?]);
            if one.is_some() && (other.is_some() || into.is_none()) {
                break;
            }
            if let Some(into) = into {
                at[into] = one.or(other);
            }
            forest.take(step);
        }
        (0..self.finest() as u32).map(|tip| at[forest.root(tip)? as usize]).collect()
    }

    /// The model's communities, and then their ancestors.
    pub fn branches(&self) -> Vec<Branch> {
        let mut forest = Forest::after(self.finest(), &[]);
        let mut branches =
            vec![Branch { parent: None, k: self.finest(), lift: None }; self.tip_of.len()];
        let mut branch_at = vec![None; self.finest()];
        for (community, &tip) in self.tip_of.iter().enumerate() {
            branch_at[tip as usize] = Some(community);
        }
        for (step, k) in self.steps.iter().zip((0..self.finest()).rev()) {
            let mut branch_of = |tip: Option<u32>| branch_at[forest.root(tip?)? as usize];
            let joined = match (branch_of(Some(step.from)), branch_of(step.into)) {
                (Some(one), Some(other)) => {
                    (branches[one].parent, branches[other].parent) =
                        (Some(branches.len()), Some(branches.len()));
                    branches.push(Branch { parent: None, k, lift: Some(step.lift) });
                    Some(branches.len() - 1)
                }
                (one, other) => {
                    let only = one.or(other).filter(|_| step.into.is_some());
                    if let Some(only) = only {
                        branches[only].k = k;
                    }
                    only
                }
            };
            forest.take(step);
            if let Some(root) = step.into.and_then(|into| forest.root(into)) {
                branch_at[root as usize] = joined;
            }
        }
        branches
    }

    /// A tree whose tips are the model's `k` communities.
    pub fn flat(k: usize) -> Self {
        Self { tips: None, steps: Vec::new(), tip_of: (0..k as u32).collect() }
    }

    /// A tree whose tips are the model's communities, and which `merger` joins.
    pub(crate) fn above(k: usize, merger: Merger) -> Self {
        Self { steps: merger.reduce(1), ..Self::flat(k) }
    }

    /// The same tree over nodes that had the `old` numbers, and now have these `shares` in the model's communities.
    ///
    /// Unless a node is `resting`, each share is divided among its community's tips as the node was before.
    pub(crate) fn updated(&self, shares: &Shares, old: &[Option<usize>], resting: &[bool]) -> Self {
        let owners = self.communities();
        let divide = |before: &Shares| {
            Shares::from_rows(shares.node_count(), owners.len(), |node, row| {
                let before = old[node].map_or(&[][..], |old| before.row(old));
                if resting[node] {
                    return row.extend(before);
                }
                for &(community, share) in shares.row(node) {
                    let own = before.iter().filter(|tip| owners[tip.0 as usize] == Some(community));
                    let total: f32 = own.clone().map(|tip| tip.1).sum();
                    let parts = own.map(|&(tip, part)| (tip, share * (part / total)));
                    match total > 0.0 {
                        true => row.extend(parts.filter(|part| part.1 > 0.0)),
                        false => row.push((self.tip_of[community as usize], share)),
                    }
                }
            })
        };
        Self {
            tips: self.tips.as_ref().map(divide),
            steps: self.steps.clone(),
            tip_of: self.tip_of.clone(),
        }
    }
}
