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
        let has_dates = head.values(column).next().is_some() && head.values(column).all(is_date);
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
    let &[first, second, third, ..] = filled else { return Ok(filled.into()) };
    let usual = Ok(filled[..count].into());
    let Some(later) = filled.get(1..=count).map(Vec::from) else { return usual };
    let is_all = |column: usize, test: fn(&str) -> bool| {
        head.values(column).next().is_some() && head.values(column).all(test)
    };
    if is_all(first, is_date) && !is_all(second, is_date) {
        return Ok(later);
    }
    if head.height() < LEAST_EVIDENCE {
        return usual;
    }
    let has_one_type = kind.is_none_or(|kind| kind.schema().has_one_type());
    if has_one_type && is_relation(head, [first, second, third]) {
        return match head.distinct(second).len() {
            1 => Ok(vec![first, third]),
            _ => Err(message![
                format!("column {} reads as the type of each edge: pass ", second + 1),
                columns([first, third]),
                ", or ",
                columns([first, second]),
                " if it is an end, or ",
                Setting::new("kind", "folksonomy"),
                " for (user, tag, resource) triples"
            ]),
        };
    }
    let last = filled[count];
    if head.has_fractions(last) || head.distinct(last).len() == 1 {
        return usual;
    }
    let is_path =
        head.rows.windows(2).filter(|two| two[0].get(second) == two[1].get(first)).count()
            > head.height() / 2;
    let numbers = head.values(first).map(|cell| cell.parse().unwrap_or(f64::NAN));
    let is_rising = numbers.is_sorted() && !is_path;
    let are_its_times = is_rising
        && are_times(head.values(first))
        && !are_times(head.values(second))
        && 10 * head.distinct(first).len() > head.height();
    let what = match () {
        _ if head.counts_rows(first) && !is_path => Some("row numbers"),
        _ if are_its_times => Some("times"),
        _ if head.has_fractions(first) && !head.has_fractions(second) => return Ok(later),
        _ => None,
    };
    let are_same_nodes = || {
        head.distinct(third).len() >= LEAST_EVIDENCE && head.overlap(second, third) >= SAME_NODES
    };
    let are_texts = !head.is_numeric(last) && (!has_one_type || !head.is_numeric(second));
    match what {
        Some(_) if count == 3 || are_texts || are_same_nodes() => Ok(later),
        Some(what) => Err(message![
            format!("column {} reads as {what}: pass ", first + 1),
            columns([second, third]),
            ", or ",
            columns([first, second]),
            " if it is an end"
        ]),
        None if has_one_type
            && is_rising
            && are_same_nodes()
            && head.overlap(first, second) < SAME_NODES / 5.0 =>
        {
            Ok(later)
        }
        None => usual,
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
