//! The same model from the same data, however the work is done.

use std::sync::atomic::{AtomicUsize, Ordering};

use threestar::generate::Mmsb;
use threestar::{Error, Kind, Method, Observer, Options, Start, fit, with_threads};

use crate::{KINDS, SOLVERS, build, edges};

#[test]
fn neither_threads_nor_row_order_change_a_bit() {
    for (kind, solver) in
        KINDS.into_iter().chain([Kind::Folksonomy]).zip(SOLVERS.into_iter().cycle())
    {
        let settings = Mmsb {
            kind: if kind == Kind::Folksonomy { Kind::Bipartite } else { kind },
            shift: usize::from(kind == Kind::Directed),
            tail: Some(2.5),
            ..Mmsb::new(3000, 5)
        };
        let mut rows = edges(&settings.sample(&()).unwrap().network);
        // Repeats, whose sum in floating point would depend on their order.
        let repeats = [0.1, 0.7, 1.3].map(|weight| {
            rows.iter().step_by(5).map(|row| (row.0, row.1, weight)).collect::<Vec<_>>()
        });
        rows.extend(repeats.concat());
        for method in [Method::Default, Method::Paper] {
            let options = Options { method, solver: Some(solver), ..Options::new(5) };
            let models = [1, 2, 5].map(|threads| {
                rows.reverse();
                rows.rotate_left(1000 * threads);
                let named = rows.iter().map(|&(source, target, weight)| {
                    (format!("n{source}"), format!("n{target}"), weight)
                });
                with_threads(Some(threads), || fit(&build(kind, named), &options, &()).unwrap())
                    .unwrap()
            });
            assert!(models[0] == models[1] && models[0] == models[2], "{kind:?}, {method:?}");
        }
    }
}

/// Asks to stop from its nth poll on.
struct StopAfter(usize, AtomicUsize);

impl Observer for StopAfter {
    fn cancelled(&self) -> bool {
        self.1.fetch_add(1, Ordering::Relaxed) >= self.0
    }
}

#[test]
fn a_fit_can_be_cancelled_at_any_point() {
    let network = Mmsb::new(2000, 4).sample(&()).unwrap().network;
    for options in [Options::new(4), Options { start: Some(Start::Moves), ..Options::default() }] {
        let counter = StopAfter(usize::MAX, AtomicUsize::new(0));
        fit(&network, &options, &counter).unwrap();
        let polls = counter.1.into_inner();
        for after in [0, 10, 100, polls / 2, polls - 1] {
            assert_eq!(
                fit(&network, &options, &StopAfter(after, AtomicUsize::new(0))),
                Err(Error::Cancelled)
            );
        }
    }
}
