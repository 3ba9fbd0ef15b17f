//! The tables of a result.

use threestar::Model;

use crate::sheet::Content::{Fraction, Node, Number, Text, Whole};
use crate::sheet::{Cell, Sheet, row};

/// One of the tables of a result.
#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum ResultTable {
    /// A row for each share.
    Memberships,
    /// A row for each node.
    Nodes,
    /// A row for each community.
    Communities,
    /// The rates between communities.
    Connectivity,
    /// The communities and their ancestors.
    Hierarchy,
}

impl ResultTable {
    /// Each one, by name.
    pub const ALL: [(&str, Self); 5] = [
        ("memberships", Self::Memberships),
        ("nodes", Self::Nodes),
        ("communities", Self::Communities),
        ("connectivity", Self::Connectivity),
        ("hierarchy", Self::Hierarchy),
    ];

    /// This table of `model`.
    pub fn of(self, model: &Model) -> Sheet<'_> {
        match self {
            Self::Memberships => memberships(model),
            Self::Nodes => nodes(model),
            Self::Communities => communities(model),
            Self::Connectivity => connectivity(model),
            Self::Hierarchy => hierarchy(model),
        }
    }
}

fn memberships(model: &Model) -> Sheet<'_> {
    let columns = [
        ("type", Text),
        ("node", Node),
        ("community", Whole),
        ("weight", Fraction),
        ("member", Whole),
        ("label", Text),
    ];
    let sheet = Sheet::new(&columns, model.node_count(), |node, emit| {
        let (node_type, id) = model.name(node);
        let label = model.label(node);
        let id = Cell::Node(node, id);
        if model.shares.row(node).is_empty() {
            emit(row![node_type, id, Cell::Empty, Cell::Empty, false, label]);
        }
        for share in model.memberships(node) {
            emit(row![node_type, id, share.community, share.weight, share.member, label]);
        }
    });
    sheet.only_if(model.has_labels(), &["label"])
}

fn nodes(model: &Model) -> Sheet<'_> {
    let columns = [
        ("type", Text),
        ("node", Node),
        ("degree", Whole),
        ("strength", Number),
        ("community", Whole),
        ("bridgeness", Fraction),
        ("pure", Whole),
        ("purity", Fraction),
        ("confidence", Fraction),
        ("label", Text),
    ];
    let first_resource = model.nodes_of(model.ids.len() - 1).start;
    let sheet = Sheet::new(&columns, model.node_count(), move |node, emit| {
        let (node_type, id) = model.name(node);
        let main = model.shares.row(node).first();
        let test = model.purity.as_ref().zip(node.checked_sub(first_resource));
        emit(row![
            node_type,
            Cell::Node(node, id),
            model.degrees[node],
            model.strengths[node],
            main.map(|main| main.0),
            model.bridgeness(node),
            test.map(|(purity, resource)| purity.pure[resource]),
            test.map(|(purity, resource)| purity.values[resource]),
            model.confidence(node),
            model.label(node),
        ]);
    });
    sheet
        .only_if(model.purity.is_some(), &["pure", "purity"])
        .only_if(model.has_labels(), &["label"])
}

fn communities(model: &Model) -> Sheet<'_> {
    let columns = [
        ("community", Whole),
        ("label", Text),
        ("size", Whole),
        ("mass", Number),
        ("internal", Fraction),
        ("lift", Number),
        ("conductance", Fraction),
        ("parent", Whole),
        ("pure_resources", Whole),
        ("stability", Fraction),
    ];
    let branches = model.hierarchy.branches();
    let labels = model.community_labels();
    let pure = model.pure_resources();
    let sheet = Sheet::new(&columns, model.k(), move |number, emit| {
        let own = model.communities[number];
        emit(row![
            number,
            &*labels[number],
            own.size,
            own.mass,
            own.internal,
            own.lift,
            own.conductance,
            branches[number].parent,
            pure.as_ref().map(|pure| pure[number]),
            own.stability,
        ]);
    });
    sheet.only_if(model.purity.is_some(), &["pure_resources"])
}

fn connectivity(model: &Model) -> Sheet<'_> {
    let columns = [("source", Whole), ("target", Whole), ("rate", Number), ("type", Text)];
    let sheet = Sheet::new(&columns, model.connectivity.len(), |index, emit| {
        let rate = model.connectivity[index];
        emit(row![rate.source, rate.target, rate.rate, model.kind.types()[usize::from(rate.side)]]);
    });
    sheet.only_if(model.schema().has_triples(), &["type"])
}

fn hierarchy(model: &Model) -> Sheet<'_> {
    let columns =
        [("community", Whole), ("parent", Whole), ("k", Whole), ("mass", Number), ("lift", Number)];
    let branches = model.hierarchy.branches();
    let mut masses: Vec<f64> = model.communities.iter().map(|community| community.mass).collect();
    masses.resize(branches.len(), 0.0);
    for (number, branch) in branches.iter().enumerate() {
        if let Some(parent) = branch.parent {
            masses[parent] += masses[number];
        }
    }
    Sheet::new(&columns, branches.len(), move |number, emit| {
        let branch = branches[number];
        emit(row![number, branch.parent, branch.k, masses[number], branch.lift]);
    })
}
