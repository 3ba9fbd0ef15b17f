//! Matrix Market, and the UCI bag of words, which lists a matrix of documents by words in the same way.

use threestar::{Kind, NetworkBuilder};
use threestar::{Setting, message};

use super::{add_numbered_nodes, counts, next_statement, node, require_few_nodes, weight};
use crate::input::{EdgeList, ReadOptions, Reading, WeightColumn, build, builders, refused_weight};
use crate::table::Complaint;
use crate::text::{Text, whole_lines};
use crate::{Error, Result};

/// What the lines above the entries say.
struct Matrix {
    shape: [usize; 2],
    /// How many entries there are, unless every cell is listed.
    entries: Option<usize>,
    has_values: bool,
    /// Whether an entry also stands for its mirror image.
    symmetric: bool,
    kind: Kind,
}

pub(in crate::input) fn matrix_market(mut text: Text, options: &ReadOptions) -> Result<EdgeList> {
    while text.peek_line()?.trim().is_empty() && text.next_line()?.is_some() {}
    let banner_line = text.line();
    let banner = text.peek_line()?.to_lowercase();
    let words: Vec<&str> = banner.trim_start_matches('%').split_whitespace().collect();
    let refuse = |cause: threestar::Message| Err(text.error(banner_line, cause));
    let (is_listed, has_values, symmetric) = match words[..] {
        ["matrixmarket", "matrix", _, "complex", _]
        | ["matrixmarket", "matrix", _, _, "skew-symmetric" | "hermitian"] => {
            return refuse("complex and skew-symmetric values cannot be weights".into());
        }
        [
            "matrixmarket",
            "matrix",
            layout @ ("coordinate" | "array"),
            field @ ("real" | "double" | "integer" | "unsigned-integer" | "pattern"),
            symmetry @ ("general" | "symmetric"),
        ] => (layout == "coordinate", field != "pattern", symmetry == "symmetric"),
        _ => {
            return refuse(message![
                "this is no Matrix Market banner, such as %%MatrixMarket matrix coordinate real general; ",
                Setting::new("format", "table"),
                " reads a plain edge list"
            ]);
        }
    };
    let (line, sizes) = next_statement(&mut text)?;
    let (shape, entries) =
        match (&counts(&sizes).map_err(|cause| text.error(line, cause))?[..], is_listed) {
            (&[rows, columns, entries], true) => ([rows, columns], Some(entries)),
            (&[rows, columns], false) => ([rows, columns], None),
            _ => return Err(text.error(
                line,
                "this should be the numbers of rows and columns, and of entries if they are listed",
            )),
        };
    let is_square = shape[0] == shape[1];
    let own = if symmetric {
        Kind::Graph
    } else if is_square {
        Kind::Directed
    } else {
        Kind::Bipartite
    };
    let kind = options.kind.unwrap_or(own);
    if !is_square && (symmetric || kind.schema().has_one_type()) {
        return Err(text
            .error(line, "the matrix is not square, so it can be only a general, bipartite one"));
    }
    Matrix { shape, entries, has_values, symmetric, kind }.read(text, line, options)
}

pub(in crate::input) fn bag_of_words(mut text: Text, options: &ReadOptions) -> Result<EdgeList> {
    if options.kind.is_some_and(|kind| kind.types().len() != 2) {
        return Err(Error::input(text.path(), "documents and words can be only a bipartite graph"));
    }
    let mut sizes = [0; 3];
    for size in &mut sizes {
        let (line, count) = next_statement(&mut text)?;
        let cause =
            "a bag of words starts with three lines: the numbers of documents, words and entries";
        *size = count.parse().map_err(|_| text.error(line, cause))?;
    }
    let [documents, words, entries] = sizes;
    let matrix = Matrix {
        shape: [documents, words],
        entries: Some(entries),
        has_values: true,
        symmetric: false,
        kind: options.kind.unwrap_or(Kind::Bipartite),
    };
    matrix.read(text, 1, options)
}

impl Matrix {
    fn read(self, mut text: Text, size_line: usize, options: &ReadOptions) -> Result<EdgeList> {
        let path = text.path().to_owned();
        let refuse_size = |cause| Error::at(&path, size_line, cause);
        let nodes = &self.shape[..self.kind.types().len()];
        nodes.iter().try_for_each(|&count| require_few_nodes(count)).map_err(refuse_size)?;
        let is_weighted = self.has_values && options.weight != WeightColumn::None;
        let mut parts = builders(self.kind, options);
        let [rows, columns] = self.shape;
        let (declared, found) = match self.entries {
            Some(entries) => (entries, self.read_listed(&mut text, &mut parts, is_weighted)?),
            None => {
                let cells = if self.symmetric { rows * (rows + 1) / 2 } else { rows * columns };
                (cells, self.read_dense(&mut text, &mut parts[0], is_weighted)?)
            }
        };
        if found != declared {
            return Err(refuse_size(
                format!(
                    "it declares {declared} entries, but has {found}: it is cut short or damaged"
                )
                .into(),
            ));
        }
        add_numbered_nodes(&mut parts[0], nodes, found).map_err(refuse_size)?;
        build(
            &path,
            parts,
            Reading { weight: is_weighted.then(|| "the values".into()), ..Reading::default() },
        )
    }

    fn read_listed(
        &self,
        text: &mut Text,
        parts: &mut [NetworkBuilder],
        is_weighted: bool,
    ) -> Result<usize> {
        let path = text.path().to_owned();
        let read_entry =
            |builder: &mut NetworkBuilder, line: &str| -> std::result::Result<(), Complaint> {
                let mut words = line.split_ascii_whitespace();
                let row = node(words.next(), self.shape[0])?.1;
                let column = node(words.next(), self.shape[1])?.1;
                let value = if self.has_values { words.next() } else { None };
                if words.next().is_some() {
                    return Err("too many fields for an entry of this matrix".to_owned().into());
                }
                self.add(builder, row, column, if is_weighted { weight(value)? } else { 1.0 })
            };
        text.read_in_parallel(&whole_lines, parts, |builder, block| {
            let lines = block.text.split('\n').map(str::trim_ascii).zip(block.first_line..);
            let mut entries = lines.filter(|line| !line.0.is_empty() && !line.0.starts_with('%'));
            entries.try_fold(0, |count, (line, number)| {
                read_entry(builder, line)
                    .map(|()| count + 1)
                    .map_err(|cause| Error::at(&path, number, cause))
            })
        })
    }

    /// Values go down each column in turn, from the diagonal on if the matrix is symmetric.
    fn read_dense(
        &self,
        text: &mut Text,
        builder: &mut NetworkBuilder,
        is_weighted: bool,
    ) -> Result<usize> {
        let mut row = 1;
        let mut column = 1;
        let mut count = 0;
        text.for_each_line(|line, _| {
            for word in line.split_ascii_whitespace().filter(|_| !line.starts_with('%')) {
                let value = weight(Some(word))?;
                if value != 0.0 {
                    let [mut one, mut other] = [itoa::Buffer::new(); 2];
                    self.add(
                        builder,
                        one.format(row),
                        other.format(column),
                        if is_weighted { value } else { 1.0 },
                    )?;
                }
                (row, count) = (row + 1, count + 1);
                if row > self.shape[0] {
                    column += 1;
                    row = if self.symmetric { column } else { 1 };
                }
            }
            Ok(())
        })?;
        Ok(count)
    }

    #[inline]
    fn add(
        &self,
        builder: &mut NetworkBuilder,
        row: &str,
        column: &str,
        value: f64,
    ) -> std::result::Result<(), Complaint> {
        builder.add_edge(row, column, value).map_err(|error| refused_weight(error, value))?;
        if self.symmetric && !self.kind.schema().is_undirected() && row != column {
            builder.add_edge(column, row, value).map_err(|error| refused_weight(error, value))?;
        }
        Ok(())
    }
}
