//! What every picture of one level needs.

use threestar::views::{CommunityView, Views};
use threestar::{Model, Network, Result};

use crate::colours::{self, PALETTE};
use crate::text::{grouped, title};

/// A community has as many top members and neighbours as `show` lists.
const TOP: usize = 10;

/// A picture of a part of the network has this many communities.
const IN_FOCUS: usize = 6;

pub(crate) struct Scene<'a> {
    pub model: &'a Model,
    pub network: Option<&'a Network>,
    pub communities: Vec<CommunityView<'a>>,
    /// The community that was asked for, if any.
    pub chosen: Option<usize>,
    /// That one and its closest neighbours; or else the largest and its neighbours.
    pub focus: Vec<usize>,
    /// Each community's place in the palette.
    pub colours: Vec<usize>,
}

impl<'a> Scene<'a> {
    pub fn new(
        model: &'a Model,
        network: Option<&'a Network>,
        chosen: Option<&str>,
    ) -> Result<Self> {
        let views = Views::new(model);
        let chosen = chosen.map(|name| views.find_community(name)).transpose()?;
        let mut communities = Vec::from_iter(views.communities(TOP, TOP));
        if let Some(network) = network {
            model.links(network)?.count(&mut communities);
        }

        let centre = communities.get(chosen.unwrap_or(0)).into_iter().flat_map(|view| {
            let neighbours = view.neighbours.iter().map(|other| other.tie.community);
            [view.heading.community].into_iter().chain(neighbours)
        });
        let others = if chosen.is_some() { 0..0 } else { 0..communities.len() };
        let mut focus = Vec::new();
        for community in centre.chain(others) {
            if focus.len() < IN_FOCUS && !focus.contains(&community) {
                focus.push(community);
            }
        }
        let colours = colours::assign(&communities, &focus);
        Ok(Self { model, network, communities, chosen, focus, colours })
    }

    pub fn colour(&self, community: usize) -> &'static str {
        PALETTE[self.colours[community]]
    }

    /// The community's number and label.
    pub fn title(&self, community: usize) -> String {
        title(community, &self.communities[community].heading.label)
    }

    /// The communities of a picture with room for `count`: those around the chosen one, or else the largest.
    pub fn shown(&self, count: usize) -> Vec<usize> {
        if self.chosen.is_some() {
            return self.focus.clone();
        }
        let mut shown = Vec::from_iter(0..self.model.k());
        shown.sort_by_key(|&community| std::cmp::Reverse(self.model.communities[community].size));
        shown.truncate(count);
        shown
    }

    /// A sentence on the communities that are not among those `shown`, if there are any.
    pub fn omitted_from(&self, shown: &[usize]) -> String {
        let [some, all] = [shown.len(), self.model.k()].map(grouped);
        match self.chosen {
            _ if shown.len() == self.model.k() => String::new(),
            Some(chosen) => format!("{some} of the {all} communities, around community {chosen}."),
            None => format!("The {some} largest of {all} communities."),
        }
    }
}
