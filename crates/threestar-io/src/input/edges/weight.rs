//! Which column of a table holds the weights.

use threestar::{Message, Setting, message};

use crate::table::names::{self, Meaning};
use crate::table::number::{are_mostly_numbers, are_times};
use crate::table::{Complaint, Head};
use crate::{ReadOptions, WeightColumn};

/// The one that is asked for, that a model was fitted to, or that is named so; or else the one other
/// column of numbers. Adds to `notes` where it passes one over.
pub(super) fn choose(
    head: &Head,
    ends: &[usize],
    options: &ReadOptions,
    notes: &mut Vec<Message>,
) -> Result<Option<usize>, Complaint> {
    match &options.weight {
        WeightColumn::None => return Ok(None),
        WeightColumn::In(column) => return head.position(column).map(Some),
        WeightColumn::Detect => {}
    }
    let fitted = options.fitted.as_ref().and_then(|fitted| fitted.weight_in(head));
    let named = fitted.filter(|column| !ends.contains(column));
    if let Some(named) = named.or_else(|| names::weight_column(head.header(), ends)) {
        return Ok(Some(named));
    }
    let mut others = head.filled();
    others.retain(|column| !ends.contains(column));
    Ok(match head.names {
        None => by_place(head, ends, &others, notes),
        Some(_) if options.fitted.is_some() => None,
        Some(_) => by_values(head, &others, notes),
    })
}

fn passed_over(head: &Head, column: usize, what: &str) -> Message {
    let name = head.name(column);
    message![
        format!("The numbers in {name} read as {what}, so they are not used: "),
        option(head, column),
        " makes them the weights."
    ]
}

fn option(head: &Head, column: usize) -> Setting {
    match head.own_name(column) {
        name if name.starts_with(char::is_lowercase)
            && name.chars().all(|one| one.is_alphanumeric() || one == '_') =>
        {
            Setting::new("weight", name)
        }
        _ => Setting::new("weight", column + 1),
    }
}

/// With no header it is the column after the ends, or else fractions before them.
fn by_place(
    head: &Head,
    ends: &[usize],
    others: &[usize],
    notes: &mut Vec<Message>,
) -> Option<usize> {
    let order = head.filled();
    let is_after = |column: &usize| {
        order.iter().skip_while(|own| *own != column).all(|own| !ends.contains(own))
    };
    let Some(next) = others.iter().copied().find(is_after) else {
        return others.iter().copied().find(|&column| head.has_fractions(column));
    };
    if head.values(next).next().is_some() && are_times(head.values(next)) {
        notes.push(passed_over(head, next, "times"));
        return None;
    }
    // Text straight after the first columns may be a third end, so it is left to be refused.
    (next == others[0] || head.is_numeric(next)).then_some(next)
}

fn by_values(head: &Head, others: &[usize], notes: &mut Vec<Message>) -> Option<usize> {
    let mut candidates = Vec::new();
    let mut doubts = Vec::new();
    for &column in others {
        let name = head.own_name(column);
        if !are_mostly_numbers(head.values(column))
            || 2 * head.values(column).count() <= head.height()
        {
            continue;
        }
        let is_flag = || head.distinct(column) == ["0", "1"].into_iter().collect();
        match names::other_meaning(name) {
            Some(Meaning::Distance) => doubts.push(passed_over(head, column, "distances")),
            Some(_) => {}
            None if names::is_strength(name) => candidates.push(column),
            None if names::is_unnamed(name) || head.index.contains(&column) => {}
            None if head.counts_rows(column) && name.eq_ignore_ascii_case("x") => {}
            None if are_times(head.values(column)) => {
                doubts.push(passed_over(head, column, "times"))
            }
            None if is_flag() => doubts.push(passed_over(head, column, "flags")),
            None => candidates.push(column),
        }
    }
    let is_strength = |column: &usize| names::is_strength(head.own_name(*column));
    if candidates.iter().any(is_strength) {
        candidates.retain(is_strength);
    }
    match candidates[..] {
        [only] => return Some(only),
        [] => notes.extend(doubts.into_iter().next()),
        [first, second, ..] => notes.push(message![
            "Several columns could be the weights, so none is used: pass ",
            option(head, first),
            " or ",
            option(head, second),
            ", or the like."
        ]),
    }
    None
}
