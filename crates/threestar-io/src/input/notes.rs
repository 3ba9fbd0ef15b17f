//! What a network's ids suggest was not meant.

use threestar::{Ids, Message, Network, Setting, message};

use crate::error::quote;

/// A tenth of the tags, or more, are lists before it is mentioned.
const LISTS_AMONG: usize = 10;

pub(super) fn about(network: &Network, has_tag_separator: bool) -> Vec<Message> {
    let ids = network.ids();
    let tags = network.schema().tags;
    let blanks = match network.cleaning().blank_ids {
        0 => None,
        1 => Some("1 row with a blank id is skipped.".into()),
        rows => Some(format!("{rows} rows with a blank id are skipped.").into()),
    };
    let notes = [
        blanks,
        ids.iter().find_map(look_alikes),
        ids.iter().find_map(rounded),
        ids.iter().find_map(missing),
        tags.filter(|_| !has_tag_separator).and_then(|tags| lists(&ids[tags])),
    ];
    notes.into_iter().flatten().collect()
}

fn look_alikes(ids: &Ids) -> Option<Message> {
    let mut pairs = ids.look_alikes();
    let [one, other] = pairs.next()?.map(|id| id.escape_default().take(80).collect::<String>());
    let more = pairs.count();
    let more = if more > 0 { format!(", as are {more} more such pairs") } else { String::new() };
    let note = format!(
        "The ids \"{one}\" and \"{other}\" look alike but are two nodes{more}: spell them the same if they are one."
    );
    Some(note.into())
}

/// A spreadsheet saves a long number as `1.23456E+17`, and so makes one id of many.
fn rounded(ids: &Ids) -> Option<Message> {
    let is_rounded = |id: &&str| {
        matches!(
            id.as_bytes(),
            [b'1'..=b'9', b'.' | b',', ..] | [b'1'..=b'9', b'e' | b'E', b'+', ..]
        ) && id.contains(['e', 'E'])
            && id.replace(',', ".").parse::<f64>().is_ok_and(|number| number >= 1e5)
    };
    let id = quote(ids.iter().find(is_rounded)?);
    Some(format!("Ids such as {id} look rounded by a spreadsheet, which may have merged nodes: save them as text.").into())
}

/// Among text, such a word may be a name: `NA` is Namibia.
fn missing(ids: &Ids) -> Option<Message> {
    let word = ["NA", "#N/A", "NaN", "NULL", "\\N", "<NA>"]
        .into_iter()
        .find(|word| ids.position(word).is_some())?;
    Some(
        format!(
            "The id {word} is read as a node: if it means a missing id, leave those cells empty."
        )
        .into(),
    )
}

fn lists(tags: &Ids) -> Option<Message> {
    let count = |separator: &char| tags.iter().filter(|tag| tag.contains(*separator)).count();
    let separator = [';', '|', ',']
        .into_iter()
        .find(|separator| LISTS_AMONG * count(separator) >= tags.len())?;
    let example = quote(tags.iter().find(|tag| tag.contains(separator))?);
    Some(message![
        format!("Tags such as {example} look like lists: "),
        Setting::new("tag_separator", separator),
        " splits them."
    ])
}
