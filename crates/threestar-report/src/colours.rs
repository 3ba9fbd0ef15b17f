//! A colour for each community.

use threestar::views::CommunityView;

/// Okabe and Ito's seven colours for the colour-blind. The other three are as far from them as they
/// are from each other, under each kind of colour blindness as Machado et al. (2009) simulate it.
pub(crate) const PALETTE: [&str; 10] = [
    "#56b4e9", "#e69f00", "#009e73", "#cc79a7", "#0072b2", "#d55e00", "#f0e442", "#884422",
    "#99dd88", "#555577",
];

/// For text on each of those.
pub(crate) const INKS: [&str; 10] = [DARK, DARK, DARK, DARK, LIGHT, DARK, DARK, LIGHT, DARK, LIGHT];
const DARK: &str = "#000000";
const LIGHT: &str = "#ffffff";

/// For all the communities that a picture does not tell apart.
pub(crate) const OTHERS: &str = "#d0d3d9";

/// Each community's place in the palette. Those that come `first` all differ, and the rest differ
/// from their closest neighbours.
pub(crate) fn assign(communities: &[CommunityView], first: &[usize]) -> Vec<usize> {
    if communities.len() <= PALETTE.len() {
        return (0..communities.len()).collect();
    }
    let mut colours = vec![None; communities.len()];
    for (colour, &community) in first.iter().take(PALETTE.len()).enumerate() {
        colours[community] = Some(colour);
    }
    for (community, view) in communities.iter().enumerate() {
        let mut clashes = [0.0; PALETTE.len()];
        for (rank, other) in view.neighbours.iter().enumerate() {
            if let Some(colour) = colours[other.tie.community] {
                clashes[colour] += 1.0 / (1.0 + rank as f64);
            }
        }
        let choices = (community..community + PALETTE.len()).map(|colour| colour % PALETTE.len());
        let best = choices.min_by(|&one, &other| clashes[one].total_cmp(&clashes[other]));
        colours[community] = colours[community].or(best);
    }
    colours.into_iter().flatten().collect()
}
