//! A table, column by column.

use std::ops::Range;

use super::{Cell, Content, Sheet};

/// The cells of one column.
#[derive(Debug, Clone, PartialEq)]
pub enum Values {
    /// Text, once for each run of equal cells.
    Text {
        /// For each row, its place in `texts`, or -1 if the cell is empty.
        codes: Vec<i64>,
        /// The runs' texts.
        texts: Vec<String>,
        /// For ids, the runs' node numbers.
        nodes: Vec<usize>,
    },
    /// Whole numbers, with -1 for an empty cell.
    Whole(Vec<i64>),
    /// Other numbers, with NaN for an empty cell.
    Real(Vec<f64>),
}

impl Values {
    /// The number of rows.
    pub(crate) fn rows(&self) -> usize {
        match self {
            Self::Text { codes: values, .. } | Self::Whole(values) => values.len(),
            Self::Real(values) => values.len(),
        }
    }

    fn push(&mut self, cell: Cell) {
        match (self, cell) {
            (Self::Text { codes, texts, nodes }, Cell::Text(text) | Cell::Node(_, text)) => {
                let node = if let Cell::Node(node, _) = cell { Some(node) } else { None };
                if texts.last().is_none_or(|last| last != text) || nodes.last() != node.as_ref() {
                    texts.push(text.to_owned());
                    nodes.extend(node);
                }
                codes.push(texts.len() as i64 - 1);
            }
            (Self::Whole(values), Cell::Whole(value)) => values.push(value as i64),
            (Self::Real(values), Cell::Real(value)) => values.push(value),
            (Self::Text { codes: values, .. } | Self::Whole(values), _) => values.push(-1),
            (Self::Real(values), _) => values.push(f64::NAN),
        }
    }
}

impl Sheet<'_> {
    pub(super) fn values_of(&self, groups: Range<usize>) -> Vec<Values> {
        let empty = |(_, content)| match content {
            Content::Text | Content::Node => {
                Values::Text { codes: Vec::new(), texts: Vec::new(), nodes: Vec::new() }
            }
            Content::Whole => Values::Whole(Vec::new()),
            Content::Fraction | Content::Number => Values::Real(Vec::new()),
        };
        let mut values: Vec<Values> = self.columns().map(empty).collect();
        for group in groups {
            (self.fill)(group, &mut |row| {
                for (values, column) in values.iter_mut().zip(&self.columns) {
                    values.push(row[column.0]);
                }
            });
        }
        values
    }
}
