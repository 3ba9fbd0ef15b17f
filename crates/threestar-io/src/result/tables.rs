//! The four tables of a result.

use std::io;
use std::path::Path;

use threestar::Model;

use crate::tsv::write_table;

/// A name for each community, from its top members.
pub fn community_labels(model: &Model) -> Vec<String> {
    let label = |leaders: Vec<usize>| {
        leaders.iter().map(|&node| model.name(node).1).collect::<Vec<_>>().join(", ")
    };
    model.leaders(3).into_iter().map(label).collect()
}

pub(super) fn memberships(path: &Path, model: &Model) -> io::Result<()> {
    write_table(
        path,
        &["type", "node", "community", "weight", "member"],
        model.node_count(),
        |node, rows| {
            let (node_type, id) = model.name(node);
            if model.shares.row(node).is_empty() {
                rows.text(node_type).text(id).text("").text("").whole(0).end();
            }
            for share in model.memberships(node) {
                rows.text(node_type)
                    .text(id)
                    .whole(share.community)
                    .fraction(share.weight.into())
                    .whole(u8::from(share.member))
                    .end();
            }
        },
    )
}

pub(super) fn nodes(path: &Path, model: &Model) -> io::Result<()> {
    let header = ["type", "node", "degree", "strength", "community", "bridgeness"];
    write_table(path, &header, model.node_count(), |node, rows| {
        let (node_type, id) = model.name(node);
        rows.text(node_type).text(id).whole(model.degrees[node]).number(model.strengths[node]);
        match model.shares.row(node).first().zip(model.bridgeness(node)) {
            Some((main, bridgeness)) => rows.whole(main.0).fraction(bridgeness).end(),
            None => rows.text("").text("").end(),
        }
    })
}

pub(super) fn communities(path: &Path, model: &Model) -> io::Result<()> {
    let labels = community_labels(model);
    write_table(
        path,
        &["community", "label", "size", "mass", "internal", "lift"],
        model.k(),
        |number, rows| {
            let community = model.communities[number];
            rows.whole(number).text(&labels[number]).whole(community.size);
            rows.number(community.mass).fraction(community.internal).number(community.lift).end();
        },
    )
}

pub(super) fn connectivity(path: &Path, model: &Model) -> io::Result<()> {
    write_table(path, &["source", "target", "rate"], model.connectivity.len(), |index, rows| {
        let rate = model.connectivity[index];
        rows.whole(rate.source).whole(rate.target).number(rate.rate).end();
    })
}
