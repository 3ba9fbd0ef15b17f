//! Scores against other programs' figures, and against worked examples.

use threestar::Shares;
use threestar::measure::{Cover, Evaluation, Significance, evaluate};

/// Each set is (start, end, step).
fn sets(nodes: usize, sets: &[(u32, u32, usize)]) -> Cover {
    let members = sets.iter().zip(0..).flat_map(|(&(start, end, step), set)| {
        (start..end).step_by(step).map(move |node| (node, set, 1.0))
    });
    Cover::from_members(Shares::new(nodes, sets.len(), members.collect()).unwrap())
}

/// Two communities, given each node's share in the first.
fn split(first: &[f32]) -> Cover {
    let entries =
        first.iter().zip(0..).flat_map(|(&share, node)| [(node, 0, share), (node, 1, 1.0 - share)]);
    Cover::from_shares(Shares::new(first.len(), 2, entries.collect()).unwrap())
}

fn score(found: &Cover, truth: &Cover) -> Evaluation {
    evaluate(found, truth, Significance::default()).unwrap()
}

#[test]
fn onmi_equals_networkits() {
    // One minus OverlappingNMIDistance().getDissimilarity, in NetworKit 11.3.
    let cases: [(usize, &[_], &[_], f64); 5] = [
        (10, &[(0, 6, 1), (4, 10, 1)], &[(0, 5, 1), (5, 10, 1)], 0.6099865470109875),
        (
            40,
            &[(0, 12, 1), (10, 25, 1), (22, 40, 1)],
            &[(0, 10, 1), (8, 20, 1), (18, 30, 1), (30, 40, 1)],
            0.38304967516321287,
        ),
        (
            100,
            &[(0, 100, 2), (0, 100, 3), (50, 100, 1)],
            &[(0, 100, 4), (0, 100, 6), (40, 90, 1), (0, 10, 1)],
            0.30873432508311904,
        ),
        (30, &[(0, 10, 1), (10, 20, 1)], &[(0, 10, 1), (10, 20, 1), (20, 30, 1)], 2.0 / 3.0),
        (20, &[(0, 10, 1)], &[(10, 20, 1)], 0.0),
    ];
    for (nodes, one, other, expected) in cases {
        let (one, other) = (sets(nodes, one), sets(nodes, other));
        assert!(
            (score(&one, &other).onmi - expected).abs() < 1e-12
                && (score(&other, &one).onmi - expected).abs() < 1e-12
        );
    }
}

#[test]
fn f1_averages_the_best_matches_of_both_sides() {
    let scores = score(&sets(10, &[(0, 10, 1)]), &sets(10, &[(0, 6, 1), (6, 10, 1)]));
    let (larger, smaller) = (12.0 / 16.0, 8.0 / 14.0);
    assert!((scores.f1 - (larger + (larger + smaller) / 2.0) / 2.0).abs() < 1e-12);
    // A community of everyone correlates with nothing, and sets have no shares to misplace.
    assert_eq!((scores.recovery_ratio, scores.error_score, scores.error), (0.0, 0.0, None));
}

#[test]
fn soft_pairing_equals_scipys_pearson_test() {
    let truth = split(&[0.9, 0.8, 0.7, 0.9, 0.6, 0.2, 0.1, 0.3, 0.0, 0.1, 0.5, 0.4]);
    let found = split(
        &[1.0, 1.0, 0.6, 0.7, 0.9, 0.0, 0.3, 0.0, 0.2, 0.0, 0.2, 0.8].map(|share| 1.0 - share),
    );
    let scores = score(&found, &truth);
    assert_eq!(
        scores.pairs.iter().map(|pair| (pair.truth, pair.found)).collect::<Vec<_>>(),
        [(0, 1), (1, 0)]
    );
    // pearsonr(x, y, alternative="greater"), and an L1 distance of 2.6 over 12 nodes.
    let pair = scores.pairs[0];
    assert!(
        (pair.correlation - 0.7922467707520511).abs() < 1e-6
            && (pair.p_value - 0.001062548933904501).abs() < 1e-8
    );
    assert!(
        [pair.error, scores.error_score, scores.error.unwrap()]
            .iter()
            .all(|error| (error - 2.6 / 12.0).abs() < 1e-6)
    );
    assert_eq!(scores.recovery_ratio, 1.0);

    // Two of the four tests have that p-value, so Benjamini-Hochberg needs a rate of twice it.
    let pairs = |level, false_discovery| {
        evaluate(&found, &truth, Significance { level, false_discovery }).unwrap().pairs.len()
    };
    assert_eq!(
        [pairs(0.001, false), pairs(0.002, false), pairs(0.002, true), pairs(0.0022, true)],
        [0, 2, 0, 2]
    );
}
