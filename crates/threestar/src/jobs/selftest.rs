//! A back end against the CPU: each operation, and whole fits.

use super::fit_on;
use crate::backend::Backend;
use crate::backend::conformance::{self, Observed, compare, dense};
use crate::backend::cpu::Cpu;
use crate::base::Result;
use crate::data::Kind;
use crate::generate::{Mmsb, Mmsf, Planted};
use crate::method::{Method, Options, Solver, Start};

/// Half the distance between two sets of shares is the membership error, which may be 0.01.
const TOLERANCE: f64 = 0.02;

/// Runs [`conformance::check`] and then whole fits, and gives each check's name and outcome.
pub fn selftest<B: Backend>(backend: &B) -> impl Iterator<Item = (&'static str, Result<()>)> {
    let whole = || ("fits", fits(backend).and_then(|found| compare(found, fits(&Cpu::new(&()))?)));
    conformance::check(backend).chain(std::iter::once_with(whole))
}

fn fits<B: Backend>(backend: &B) -> Result<Observed> {
    let graph = |kind, shift| {
        Mmsb { kind, shift, alpha0: 0.2, degree: 40.0, ..Mmsb::new(701, 4) }.sample(&())
    };
    let tags = || Mmsf { p: 0.3, ..Mmsf::new([61, 53, 203], 3) }.sample(&());
    let solved = |k, solver| Options { solver: Some(solver), ..Options::new(k) };
    let cases = [
        ("a graph, with k chosen", graph(Kind::Graph, 0)?, Options::default()),
        (
            "a graph, from local moves",
            graph(Kind::Graph, 0)?,
            Options { start: Some(Start::Moves), ..Options::new(4) },
        ),
        ("a directed cycle, by power", graph(Kind::Directed, 1)?, solved(4, Solver::Power)),
        ("a bipartite graph, by stgd", graph(Kind::Bipartite, 0)?, solved(4, Solver::Stgd)),
        (
            "a graph, as published",
            graph(Kind::Graph, 0)?,
            Options { method: Method::Paper, ..solved(4, Solver::Joint) },
        ),
        ("a folksonomy", tags()?, Options::new(3)),
        (
            "a folksonomy, as published",
            tags()?,
            Options { method: Method::Paper, ..solved(3, Solver::Joint) },
        ),
    ];
    let fit = |(name, planted, options): (&str, Planted, Options)| {
        let shares = dense(&fit_on(backend, &planted.network, &options, &())?.shares);
        // Which nodes go together does not depend on the communities' numbers.
        Ok((format!("the fit of {name}"), &shares * shares.transpose(), TOLERANCE))
    };
    cases.into_iter().map(fit).collect()
}
