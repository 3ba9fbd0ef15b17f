//! Which columns of a table hold an edge's ends.

use threestar::{Kind, Setting, message};

use crate::ReadOptions;
use crate::table::names::{self, Meaning};
use crate::table::number::{are_times, is_date};
use crate::table::{Complaint, Head};

/// With fewer rows or ids than this, a pattern in them may be chance.
const LEAST_EVIDENCE: usize = 8;

/// Two columns name the same nodes if they have this fraction of their values in common, and others below a fifth of it.
const SAME_NODES: f64 = 0.5;

/// Those that are asked for, those that a model was fitted to, those named like ends, or else the likeliest.
pub(super) fn choose(head: &Head, options: &ReadOptions) -> Result<Vec<usize>, Complaint> {
    let count = options.columns.as_ref().map(Vec::len).or(options.kind.map(Kind::ends));
    let triple = names::named_triple(head.header()).map(Vec::from);
    let pair = names::named_ends(head.header()).map(Vec::from);
    let types = options.kind.filter(|kind| kind.types().len() > 1);
    let types = types.and_then(|kind| names::positions(head.header(), kind.types()));
    let mut named = [types, triple, pair].into_iter().flatten();
    let named = named.find(|ends| count.is_none_or(|count| count == ends.len()));
    let count = count.or(named.as_ref().map(Vec::len)).unwrap_or(2);
    if options.kind.map_or(!(2..=3).contains(&count), |kind| kind.ends() != count) {
        return Err(
            "give two columns for a graph, or three (user, tag, resource) for a folksonomy".into(),
        );
    }
    if let Some(columns) = &options.columns {
        return columns.iter().map(|column| head.position(column)).collect();
    }
    let fitted = options.fitted.as_ref();
    if let Some(ends) =
        fitted.and_then(|fitted| fitted.ends_in(head)).filter(|ends| ends.len() == count)
    {
        return Ok(ends);
    }
    let filled = head.filled();
    if filled.len() < count {
        return Err(format!(
            "too few fields: the row has {}, and an edge needs {count}",
            filled.len()
        )
        .into());
    }
    let ends = match (named, &head.names) {
        (Some(named), _) => named,
        (None, Some(_)) => by_names(head, filled, count, options.kind),
        (None, None) => by_values(head, &filled, count, options.kind)?,
    };
    Ok(fitted.map_or(ends.clone(), |fitted| fitted.rearranged(head, &ends)))
}

/// The first columns, passing over those that read as something else while enough are left.
fn by_names(head: &Head, filled: Vec<usize>, count: usize, kind: Option<Kind>) -> Vec<usize> {
    let numbers_rows = |column: usize| {
        let name = head.own_name(column);
        let is_ahead_of_ends = |[first, second]: [usize; 2]| {
            kind.is_some_and(|kind| !kind.schema().has_one_type())
                || head.is_numeric(first) == head.is_numeric(second)
        };
        matches!(filled[..], [own, first, second, ..] if own == column && is_ahead_of_ends([first, second]))
            && head.counts_rows(column)
            && (names::fold(name) == "id"
                || (!names::is_thing(name) && head.height() >= LEAST_EVIDENCE))
    };
    let unlikeliness = |column: usize| {
        let name = head.own_name(column);
        let is_numeric = head.is_numeric(column);
        let has_dates = head.is_all(column, is_date);
        match names::other_meaning(name) {
            _ if head.is_row_id(column) => 5,
            _ if is_numeric && names::is_strength(name) => 4,
            _ if numbers_rows(column) => 3,
            Some(Meaning::Time) if is_numeric || has_dates => 2,
            _ => usize::from(names::is_unnamed(name)),
        }
    };
    let mut places = Vec::from_iter(0..filled.len().min(count + LEAST_EVIDENCE));
    places.sort_by_cached_key(|&place| unlikeliness(filled[place]));
    places[..count].sort_unstable();
    let ends = Vec::from_iter(places[..count].iter().map(|&place| filled[place]));
    // As in `gene1,interaction,gene2`.
    let with_twin = |&end: &usize| {
        let is_twin =
            |other: &usize| names::twin_stem(head.own_name(end), head.own_name(*other)).is_some();
        filled.iter().copied().find(is_twin).map(|twin| vec![end, twin])
    };
    let may_be_twins = count == 2 && kind.is_none_or(|kind| kind.schema().has_one_type());
    ends.iter().filter(|_| may_be_twins).find_map(with_twin).unwrap_or(ends)
}

/// The first columns, unless their values show that one is no end.
fn by_values(
    head: &Head,
    filled: &[usize],
    count: usize,
    kind: Option<Kind>,
) -> Result<Vec<usize>, Complaint> {
    let usual = filled[..count].to_vec();
    let (&[first, second, third, ..], Some(later)) = (filled, filled.get(1..=count)) else {
        return Ok(usual);
    };
    let has_one_type = kind.is_none_or(|kind| kind.schema().has_one_type());
    if has_one_type && is_relation(head, [first, second, third]) {
        return match head.distinct(second).len() {
            1 => Ok(vec![first, third]),
            _ => Err(message![
                format!("column {} reads as the type of each edge: pass ", second + 1),
                columns([first, third]),
                " if it is one, ",
                columns([first, second]),
                " if it is an end, or ",
                Setting::new("kind", "folksonomy"),
                " for (user, tag, resource) triples"
            ]),
        };
    }
    match lead(head, [first, second, filled[count]], has_one_type) {
        Lead::End => Ok(usual),
        Lead::NoEnd => Ok(later.into()),
        Lead::Perhaps(what) => Err(message![
            format!("column {} reads as {what}: pass ", first + 1),
            columns(later.iter().copied()),
            " to pass over it, or ",
            columns(usual),
            " if it is an end"
        ]),
    }
}

/// What the first column of a table with no header holds.
enum Lead {
    End,
    NoEnd,
    /// Either an end or this.
    Perhaps(&'static str),
}

/// `spare` is the column that is an end if the `first` is none, and otherwise the weight.
fn lead(head: &Head, [first, second, spare]: [usize; 3], has_one_type: bool) -> Lead {
    if head.is_all(first, is_date) && !head.is_all(second, is_date) {
        return Lead::NoEnd;
    }
    let rows = head.height();
    let [firsts, seconds, spares] =
        [first, second, spare].map(|column| head.distinct(column).len());
    let steps = head.rows.windows(2).filter(|two| two[0].get(second) == two[1].get(first)).count();
    if rows < LEAST_EVIDENCE
        || !head.is_numeric(first)
        || head.has_fractions(spare)
        || seconds.min(spares) <= 1
        || 2 * steps > rows
    {
        return Lead::End;
    }
    let numbers = |column| head.values(column).map(|cell| cell.parse().unwrap_or(f64::NAN));
    let least = |column| numbers(column).fold(f64::INFINITY, f64::min);
    let is_rising = numbers(first).is_sorted();
    let counts_rows = head.counts_rows(first);
    let has_times =
        are_times(head.values(first)) && !are_times(head.values(second)) && 10 * firsts > rows;
    let shared = head.overlap(second, spare);
    let are_same_nodes = spares >= LEAST_EVIDENCE && shared >= SAME_NODES;
    if !head.is_numeric(spare) {
        let are_ends = if has_one_type {
            !head.is_numeric(second) && shared > 0.0
        } else {
            counts_rows || has_times
        };
        return if are_ends {
            Lead::NoEnd
        } else if counts_rows {
            Lead::Perhaps("row numbers")
        } else {
            Lead::End
        };
    }
    // Whole weights are few, or mostly the least one.
    let lightest = least(spare);
    let are_ids = spares >= LEAST_EVIDENCE.max(seconds / 2)
        && 5 * numbers(spare).filter(|&number| number == lightest).count() < rows;
    let is_apart = has_one_type && is_rising && head.overlap(first, second) < SAME_NODES / 5.0;
    let is_above = || numbers(second).chain(numbers(spare)).fold(0.0, f64::max) < least(first);
    if (head.has_fractions(first) && !head.has_fractions(second))
        || (are_same_nodes && (counts_rows || has_times || is_apart))
        || (are_ids && (counts_rows || (has_times && is_rising)))
    {
        Lead::NoEnd
    } else if counts_rows || (are_ids && firsts == rows && 10 * seconds < 9 * rows) {
        Lead::Perhaps("row numbers")
    } else if (has_times && (is_rising || are_ids)) || (are_ids && is_apart && is_above()) {
        Lead::Perhaps("times")
    } else {
        Lead::End
    }
}

/// Whether the rows are like `ann likes bob`.
fn is_relation(head: &Head, [first, middle, last]: [usize; 3]) -> bool {
    !head.is_numeric(middle)
        && head.overlap(first, middle) == 0.0
        && head.overlap(first, last) > 0.0
        && head.distinct(last).len() >= LEAST_EVIDENCE.max(2 * head.distinct(middle).len())
}

/// The option that picks these columns.
pub(in crate::input) fn columns(ends: impl IntoIterator<Item = usize>) -> Setting {
    Setting::new(
        "columns",
        Vec::from_iter(ends.into_iter().map(|end| (end + 1).to_string())).join(","),
    )
}
