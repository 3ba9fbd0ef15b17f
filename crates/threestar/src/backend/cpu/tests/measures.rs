use faer::Col;

use super::sweeps::{plain_counts, start};
use super::{dense, load, network};
use crate::backend::cpu::Cpu;
use crate::backend::{Products, Sweeps};
use crate::base::Key;
use crate::data::Kind;

#[test]
fn cohesion_counts_the_weight_at_and_among_the_members() {
    let cpu = Cpu::new(&());
    let network = load(&cpu, &network(Kind::Graph, 300, 2));
    let members = start(&cpu, &network, 11, 0.5);
    let (plain, whole) = (plain_counts(&cpu, &members), dense(&network.adjacency));
    for (community, found) in cpu.cohesion(&network, &members).unwrap().into_iter().enumerate() {
        let is_member = Col::from_fn(300, |node| f64::from(plain[(node, community)] > 0.0));
        let to_members = &whole * &is_member;
        assert!((found.volume - to_members.sum()).abs() < 1e-2);
        assert!((found.inside - is_member.transpose() * &to_members).abs() < 1e-2);
        assert!(found.within <= found.inside + 1e-3 && found.within < found.links);
    }
}

#[test]
fn a_shuffle_keeps_the_degrees_but_for_repeats() {
    let cpu = Cpu::new(&());
    let matrix = load(&cpu, &network(Kind::Directed, 500, 3)).adjacency;
    let shuffled = cpu.shuffle(&matrix, Key::new(0, "shuffle")).unwrap();
    for [before, after] in [
        [matrix.clone(), shuffled.clone()],
        [&matrix, &shuffled].map(|one| cpu.transpose(one).unwrap()),
    ] {
        let [before, after] = [before, after].map(|one| one.filled());
        assert!(before.iter().zip(&after).all(|(before, after)| after <= before));
        assert!(10 * after.iter().sum::<usize>() > 9 * before.iter().sum::<usize>());
    }
    let (before, after) = (dense(&matrix), dense(&shuffled));
    assert!((&before - &after).norm_l2() > 1.2 * before.norm_l2());
}
