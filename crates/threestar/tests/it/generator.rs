//! The generator draws what its settings say.

use threestar::generate::{Lfr, Mmsb};
use threestar::{Kind, with_threads};

use crate::edges;

#[test]
fn shares_have_the_dirichlet_moments() {
    let (alpha0, sizes) = (1.5, [4.0 / 7.0, 2.0 / 7.0, 1.0 / 7.0]);
    let truth =
        Mmsb { alpha0, skew: 4.0, degree: 1.0, ..Mmsb::new(40_000, 3) }.sample(&()).unwrap().truth;
    for (column, size) in truth.columns().iter().zip(sizes) {
        let moment = |power| {
            column.iter().map(|entry| f64::from(entry.1).powi(power)).sum::<f64>() / 40_000.0
        };
        assert!((moment(1) - size).abs() < 0.005);
        assert!((moment(2) - size * (alpha0 * size + 1.0) / (alpha0 + 1.0)).abs() < 0.005);
    }
}

#[test]
fn edges_follow_the_shift_except_for_the_noise() {
    let settings = Mmsb {
        kind: Kind::Directed,
        alpha0: 0.0,
        noise: 0.2,
        shift: 1,
        weighted: true,
        ..Mmsb::new(5000, 4)
    };
    let planted = settings.sample(&()).unwrap();
    let own = |node: u32| planted.truth.row(node as usize)[0].0;
    let rows = edges(&planted.network);
    let total: f64 = rows.iter().map(|row| row.2).sum();
    let following: f64 =
        rows.iter().filter(|row| own(row.1) == (own(row.0) + 1) % 4).map(|row| row.2).sum();
    assert!((total - 50_000.0).abs() < 20.0 && (following / total - 0.85).abs() < 0.01);
}

#[test]
fn an_lfr_graph_has_its_degrees_sizes_mixing_and_overlap() {
    let settings = Lfr { mixing: 0.35, overlap: 0.2, memberships: 3, ..Lfr::new(5000) };
    let planted = settings.sample(&()).unwrap();
    assert!(planted == settings.sample(&()).unwrap() && !planted.network.is_weighted());
    let (network, truth) = (&planted.network, &planted.truth);
    let rows = edges(network);
    let homes = |node: u32| truth.row(node as usize).iter().map(|own| own.0);
    let across =
        rows.iter().filter(|row| homes(row.0).all(|own| homes(row.1).all(|other| own != other)));
    assert!((across.count() as f64 / rows.len() as f64 - 0.35).abs() < 0.01);
    assert!(
        (rows.len() as f64 / 2500.0 - 20.0).abs() < 0.5
            && (0..5000).all(|node| network.degree(node) <= 50)
    );
    assert!(truth.columns().iter().all(|members| (20..=100).contains(&members.len())));
    assert!(truth.rows().filter(|row| row.len() == 3).count().abs_diff(1000) < 3);

    for wrong in [
        Lfr::new(30),
        Lfr { max_size: 25, ..Lfr::new(1000) },
        Lfr { degree: 1.0, ..Lfr::new(1000) },
    ] {
        assert!(wrong.sample(&()).unwrap_err().is_bad_input());
    }
}

#[test]
fn the_seed_alone_decides_the_network() {
    let sample = |seed, threads| {
        with_threads(Some(threads), || Mmsb { seed, ..Mmsb::new(9000, 3) }.sample(&()).unwrap())
            .unwrap()
    };
    assert!(sample(1, 1) == sample(1, 3) && sample(1, 1) != sample(2, 1));
}
