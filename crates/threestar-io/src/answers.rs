//! Questions by id, and the tables that answer them.

use rayon::prelude::*;
use threestar::{Assignment, Directory, Ids, Model, Network, Observer, Predictor, Scored};

use crate::Result;
use crate::sheet::Content::{Fraction, Node, Number, Text, Whole};
use crate::sheet::{Cell, Sheet, row};
use crate::table::number::unpadded;

/// A table with a question in each row.
#[derive(Debug, Clone, PartialEq)]
pub struct Queries {
    /// The names of the columns.
    pub names: Vec<String>,
    /// The columns, of one length.
    pub columns: Vec<Ids>,
    /// Those that hold the ids: of an edge's ends, of a node, or of a post's user and resource.
    pub ends: Vec<usize>,
}

/// What to suggest.
#[derive(Debug, Clone, Copy)]
pub struct Wish {
    /// The most suggestions for each query.
    pub top: usize,
    /// The place in [`Kind::types`](threestar::Kind::types) of the type of the queries' nodes.
    pub side: usize,
    /// Whether nodes like each one are wanted, rather than its likely links.
    pub similar: bool,
    /// Whether a post whose user or resource is new is answered from the other.
    pub allow_new: bool,
}

impl Queries {
    fn rows(&self) -> usize {
        self.columns[0].len()
    }

    /// For each row, the numbers of its ends, which are of these `sides`.
    fn find(&self, model: &Model, sides: &[usize]) -> Vec<[Option<usize>; 3]> {
        let directory = Directory::new(model);
        let find = |row: usize, end: usize| {
            let side = *sides.get(end)?;
            let id = self.columns[*self.ends.get(end)?].get(row);
            directory.by_id(side, id).or_else(|| directory.by_id(side, unpadded(id)?))
        };
        (0..self.rows())
            .into_par_iter()
            .with_min_len(1024)
            .map(|row| [0, 1, 2].map(|end| find(row, end)))
            .collect()
    }

    /// Each edge's [score](Predictor::score), unless one of its ids is unknown.
    pub fn score(
        &self,
        predictor: &Predictor,
        observer: &dyn Observer,
    ) -> Result<Vec<Option<f64>>> {
        let model = predictor.model();
        let sides = Vec::from_iter((0..model.kind.ends()).map(|end| end.min(model.ids.len() - 1)));
        let found = self
            .find(model, &sides)
            .into_iter()
            .map(|ends| ends[..sides.len()].iter().copied().collect());
        for_known(found.collect(), |edges: &[Vec<usize>]| predictor.score(edges, observer))
    }

    /// The suggestions for each node or post, unless it is unknown.
    pub fn suggest(
        &self,
        predictor: &Predictor,
        wish: Wish,
        observer: &dyn Observer,
    ) -> Result<Vec<Option<Vec<Scored>>>> {
        if self.ends.len() == 1 {
            let nodes = self.find(predictor.model(), &[wish.side]).into_iter().map(|ends| ends[0]);
            let ask = if wish.similar { Predictor::similar } else { Predictor::suggest };
            return for_known(nodes.collect(), |nodes| ask(predictor, nodes, wish.top, observer));
        }
        if wish.similar || predictor.model().ids.len() < 3 {
            let cause =
                "a user and a resource ask for tags, and only of a folksonomy: ask about a node";
            return Err(threestar::Error::InvalidOption(cause.into()).into());
        }
        let posts = self.find(predictor.model(), &[0, 2]).into_iter().map(|[user, resource, _]| {
            if wish.allow_new { user.or(resource) } else { user.and(resource) }
                .map(|_| [user, resource])
        });
        for_known(posts.collect(), |posts| predictor.suggest_tags(posts, wish.top, observer))
    }

    /// The rows as they are, with their `scores`.
    pub fn with_scores<'a>(&'a self, scores: &'a [Option<f64>]) -> Sheet<'a> {
        // A column of that name from an earlier run gives way.
        let kept: Vec<usize> = (0..self.names.len())
            .filter(|at| self.names[*at] != "score" || self.ends.contains(at))
            .collect();
        let columns: Vec<_> =
            kept.iter().map(|&at| (&*self.names[at], Text)).chain([("score", Number)]).collect();
        Sheet::new(&columns, self.rows(), move |row, emit| {
            let cells = kept.iter().map(|&at| Cell::Text(self.columns[at].get(row)));
            emit(&Vec::from_iter(cells.chain([scores[row].into()])));
        })
    }

    /// A row for each of the `answers`, and an empty one for a query that has none.
    pub fn with_suggestions<'a>(
        &'a self,
        model: &'a Model,
        answers: &'a [Option<Vec<Scored>>],
    ) -> Sheet<'a> {
        let is_post = self.ends.len() == 2;
        let columns = [
            (if is_post { "user" } else { "node" }, Text),
            ("resource", Text),
            ("rank", Whole),
            ("suggestion", Node),
            ("score", Number),
            ("label", Text),
        ];
        let sheet = Sheet::new(&columns, self.rows(), move |row, emit| {
            let [first, second] =
                [0, 1].map(|end| self.ends.get(end).map(|&at| self.columns[at].get(row)));
            let answer = answers[row].as_deref().unwrap_or_default();
            if answer.is_empty() {
                emit(row![first, second, Cell::Empty, Cell::Empty, Cell::Empty, Cell::Empty]);
            }
            for (&(node, score), rank) in answer.iter().zip(1usize..) {
                emit(row![
                    first,
                    second,
                    rank,
                    Cell::Node(node, model.name(node).1),
                    score,
                    model.label(node)
                ]);
            }
        });
        sheet.only_if(is_post, &["resource"]).only_if(model.has_labels(), &["label"])
    }
}

/// The answers to the questions that are there, each in its place.
fn for_known<Q, A>(
    questions: Vec<Option<Q>>,
    answer: impl FnOnce(&[Q]) -> threestar::Result<Vec<A>>,
) -> Result<Vec<Option<A>>> {
    let is_known: Vec<bool> = questions.iter().map(Option::is_some).collect();
    let mut answers = answer(&Vec::from_iter(questions.into_iter().flatten()))?.into_iter();
    Ok(is_known.into_iter().map(|is_known| is_known.then(|| answers.next()).flatten()).collect())
}

/// A memberships table for the new nodes of `edges`, with their evidence.
pub fn assignment_table<'a>(edges: &'a Network, assignment: &'a Assignment) -> Sheet<'a> {
    let columns = [
        ("type", Text),
        ("node", Node),
        ("community", Whole),
        ("weight", Fraction),
        ("member", Whole),
        ("evidence", Number),
        ("thin", Whole),
    ];
    let types = edges.kind().types().iter().zip(edges.ids());
    let names: Vec<(&str, &str)> =
        types.flat_map(|(&name, ids)| ids.iter().map(move |id| (name, id))).collect();
    Sheet::new(&columns, assignment.nodes.len(), move |index, emit| {
        let node = assignment.nodes[index];
        let shares = &assignment.shares;
        let id = Cell::Node(node, names[node].1);
        let evidence = assignment.evidence[node];
        let is_thin = assignment.is_thin(node);
        if shares.row(node).is_empty() {
            emit(row![names[node].0, id, Cell::Empty, Cell::Empty, false, 0.0, is_thin]);
        }
        let members = shares.members(node, assignment.least_shares[node].into()).len();
        for (rank, &(community, weight)) in shares.row(node).iter().enumerate() {
            emit(row![names[node].0, id, community, weight, rank < members, evidence, is_thin]);
        }
    })
}
