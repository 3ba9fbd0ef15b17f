//! The files of threestar: networks in, result folders out.
//!
//! This is the whole of `threestar fit edges.csv -k 2 -o out`:
//!
//! ```
//! use threestar::{Options, fit};
//! use threestar_io::{ReadOptions, ResultFolder, read_edges, read_model};
//!
//! # let folder = tempfile::tempdir()?;
//! # let (edges, out) = (folder.path().join("edges.csv"), folder.path().join("out"));
//! # std::fs::write(&edges, "source,target\na,b\nb,c\nc,a\nc,d\nd,e\ne,f\nf,d\n")?;
//! let input = read_edges(&edges, &ReadOptions::default(), &())?;
//! let model = fit(&input.network, &Options::new(2), &())?;
//! ResultFolder::prepare(&out)?.write(&model, &input, &[], &())?;
//!
//! assert_eq!(read_model(&out)?, model);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod answers;
mod arrays;
mod covers;
mod error;
mod export;
mod file;
mod folder;
mod input;
mod journal;
mod model_file;
mod planted;
mod result;
mod sheet;
mod source;
mod table;
mod text;

pub use answers::{Queries, Wish, assignment_table};
pub use covers::{Communities, Comparison, compare};
pub use error::{Error, Result, is_catching_panics};
pub use export::{Export, export};
pub use file::replace_file;
pub use input::{
    Cells, DEEPEST_NESTING, EdgeList, Fitted, Format, Frame, Lists, Margins, Matrix, NodeFile,
    Nodes, ReadOptions, Reading, WeightColumn, attributes_in, label_from, parse_edges,
    query_columns, read_attributes, read_edge_files, read_edges, read_more_edges, read_names,
    read_pairs, read_queries,
};
pub use model_file::{MODEL_FORMAT, model_bytes, parse_model, read_model};
pub use planted::{planted_tables, write_planted};
pub use result::{
    Origin, ResultFolder, ResultTable, enrichment_table, network_bytes, parse_network,
    read_network, read_record, record_update, require_network, summary, write_shard,
};
pub use sheet::{Content, Sheet, Values};
pub use source::STANDARD_INPUT;
pub use table::{Column, DecimalMark, Delimiter, Head, MOST_COLUMNS};
pub use text::LONGEST_LINE;
