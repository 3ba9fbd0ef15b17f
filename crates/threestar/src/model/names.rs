//! What communities are called.

use super::{Model, ModelParts, Trait};
use crate::base::{Error, Result};

/// The traits or the nodes in a label.
const ITEMS: usize = 3;

impl Model {
    /// A name for each community: the one that it was given, or else its most telling attributes, or else its most
    /// telling nodes, right nodes or tags.
    pub fn community_labels(&self) -> Vec<String> {
        let mut labels = self.names.clone();
        labels.resize(self.k(), String::new());
        let mut fill = |items: Vec<Vec<&str>>| {
            for (label, items) in labels.iter_mut().zip(items).filter(|own| own.0.is_empty()) {
                *label = items.join(", ");
            }
        };
        let traits = self.traits.iter().map(|own| own.iter().take(ITEMS));
        fill(traits.map(|own| own.map(|one| one.attribute.as_str()).collect()).collect());
        // A community without a member of the second type takes its name from another type.
        for side in (0..self.ids.len()).map(|step| (step + 1) % self.ids.len()) {
            let names =
                |leaders: Vec<usize>| leaders.into_iter().map(|node| self.label(node)).collect();
            fill(self.leaders(side, ITEMS).into_iter().map(names).collect());
        }
        labels
    }

    /// This model with a name for each of some communities, by number. An empty name gives back the label that was found.
    ///
    /// # Errors
    /// If a community does not exist.
    pub fn renamed(&self, names: impl IntoIterator<Item = (usize, String)>) -> Result<Self> {
        let mut all = self.names.clone();
        all.resize(self.k(), String::new());
        for (community, name) in names {
            self.require_community(community)?;
            all[community] = name;
        }
        if all.iter().all(String::is_empty) {
            all.clear();
        }
        Ok(Self(ModelParts { names: all, ..self.0.clone() }))
    }

    pub(crate) fn require_community(&self, community: usize) -> Result<()> {
        let last = self.k().saturating_sub(1);
        match community < self.k() {
            true => Ok(()),
            false => Err(Error::InvalidInput(format!(
                "community {community} does not exist: they are numbered from 0 to {last}"
            ))),
        }
    }

    /// The given names among `k` communities, into which these go by their new `numbers`.
    pub(crate) fn merged_names(&self, numbers: &[Option<u32>], k: usize) -> Vec<String> {
        let mut names = Vec::new();
        for (name, number) in self.names.iter().zip(numbers).filter(|own| !own.0.is_empty()) {
            let Some(number) = number else { continue };
            names.resize(k, String::new());
            let joined = &mut names[*number as usize];
            joined.extend([if joined.is_empty() { "" } else { " + " }, name]);
        }
        names
    }

    /// The same for the traits, which only a community that stays as it is can keep.
    pub(crate) fn kept_traits(&self, numbers: &[Option<u32>], k: usize) -> Vec<Vec<Trait>> {
        let mut traits = vec![None; if self.traits.is_empty() { 0 } else { k }];
        for (own, number) in self.traits.iter().zip(numbers) {
            let Some(number) = number else { continue };
            let kept: &mut Option<Vec<Trait>> = &mut traits[*number as usize];
            *kept = Some(if kept.is_none() { own.clone() } else { Vec::new() });
        }
        traits.into_iter().map(Option::unwrap_or_default).collect()
    }
}
