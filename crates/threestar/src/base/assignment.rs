//! The assignment problem on a sparse matrix.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

/// The one-to-one pairs of the greatest total gain, as each row's column if it has one. `rows` lists
/// each row's positive gains by column, and there are so many `columns`.
///
/// It is the Hungarian method by shortest augmenting paths. Each search is Dijkstra's, on costs
/// made non-negative by the columns' prices, so memory follows the gains that are listed.
pub(crate) fn best_assignment(rows: &[Vec<(usize, f64)>], columns: usize) -> Vec<Option<usize>> {
    // Whole numbers order exactly. Each row also has a column of its own with no gain, so that it can stay unpaired.
    let unit = rows.iter().flatten().fold(f64::MIN_POSITIVE, |most, own| own.1.max(most)) / 1e12;
    let costs = |row: usize| {
        let listed = rows[row].iter().map(move |&(column, gain)| (column, -(gain / unit) as i64));
        listed.chain([(columns + row, 0)])
    };
    let mut prices = vec![0; columns + rows.len()];
    let mut owners: Vec<Option<usize>> = vec![None; prices.len()];
    let mut taken: Vec<Option<(usize, i64)>> = vec![None; rows.len()];
    let mut reached: Vec<Option<(usize, i64)>> = vec![None; prices.len()];
    for first in 0..rows.len() {
        let mut queue = BinaryHeap::new();
        let mut settled = Vec::new();
        let mut next = Some((first, 0));
        while let Some((row, base)) = next {
            for (column, cost) in costs(row) {
                // Among equals a free column comes first, which ends the search.
                let is_owned = owners[column].is_some();
                queue.push(Reverse((base + cost + prices[column], is_owned, column, row, cost)));
            }
            let mut nearest = std::iter::from_fn(|| queue.pop().map(|entry| entry.0));
            let (distance, _, column, row, cost) = nearest
                .find(|entry| reached[entry.2].is_none())
                .expect("the first row's own column is free");
            reached[column] = Some((row, cost));
            settled.push((column, distance));
            let owner = owners[column].and_then(|owner| Some((owner, taken[owner]?.1)));
            next = owner.map(|(owner, cost)| (owner, distance - cost - prices[column]));
        }

        let (free, longest) = settled[settled.len() - 1];
        let mut column = Some(free);
        while let Some((own, (row, cost))) = column.and_then(|own| Some((own, reached[own]?))) {
            owners[own] = Some(row);
            column = taken[row].replace((own, cost)).map(|before| before.0);
        }
        for (column, distance) in settled {
            prices[column] += longest - distance;
            reached[column] = None;
        }
    }
    taken.into_iter().map(|own| Some(own?.0).filter(|&column| column < columns)).collect()
}

/// The same among as many columns as rows, with the rows that are left over given the free columns in order.
pub(crate) fn best_permutation(rows: &[Vec<(usize, f64)>]) -> Vec<usize> {
    let paired = best_assignment(rows, rows.len());
    let mut is_free = vec![true; rows.len()];
    for &column in paired.iter().flatten() {
        is_free[column] = false;
    }
    let mut free = (0..rows.len()).filter(|&column| is_free[column]);
    paired.into_iter().filter_map(|column| column.or_else(|| free.next())).collect()
}

#[cfg(test)]
mod tests {
    use super::best_assignment;
    use crate::base::Key;

    fn most_gain(rows: &[Vec<(usize, f64)>], used: u32) -> f64 {
        let [first, rest @ ..] = rows else { return 0.0 };
        let free = first.iter().filter(|own| used >> own.0 & 1 == 0);
        free.map(|own| own.1 + most_gain(rest, used | 1 << own.0))
            .fold(most_gain(rest, used), f64::max)
    }

    #[test]
    fn it_equals_the_best_of_all_assignments() {
        for case in 0..500 {
            let key = Key::new(case, "gains");
            let row = |row: usize| {
                let gains =
                    (0..6).map(|column| (column, key.child(row).below(column, 9) as f64 - 3.0));
                Vec::from_iter(gains.filter(|own| own.1 > 0.0))
            };
            let rows = Vec::from_iter((0..1 + case as usize % 8).map(row));
            let found = best_assignment(&rows, 6);
            let pairs = rows
                .iter()
                .zip(&found)
                .filter_map(|(row, &column)| row.iter().find(|own| Some(own.0) == column));
            let used = pairs.clone().fold(0u32, |used, own| used | 1 << own.0);
            assert_eq!(used.count_ones() as usize, found.iter().flatten().count());
            assert_eq!(pairs.map(|own| own.1).sum::<f64>(), most_gain(&rows, 0));
        }
    }
}
