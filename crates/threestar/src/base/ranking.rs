//! The highest of many scores.

/// The `count` highest scores, in order. Ties go to the lower number.
pub(crate) fn best<T: Copy>(
    scored: impl Iterator<Item = (usize, T)>,
    count: usize,
) -> Vec<(usize, T)>
where
    f64: From<T>,
{
    let order =
        |a: &(usize, T), b: &(usize, T)| f64::from(b.1).total_cmp(&a.1.into()).then(a.0.cmp(&b.0));
    let mut scored: Vec<_> = scored.collect();
    if scored.len() > count {
        scored.select_nth_unstable_by(count, order);
        scored.truncate(count);
    }
    scored.sort_unstable_by(order);
    scored
}

/// Offers `node` to a list of the `count` highest ranks so far.
pub(crate) fn keep_best(best: &mut Vec<(f64, usize)>, rank: f64, node: usize, count: usize) {
    if best.len() < count || best.last().is_some_and(|last| rank > last.0) {
        best.insert(best.partition_point(|other| other.0 >= rank), (rank, node));
        best.truncate(count);
    }
}
