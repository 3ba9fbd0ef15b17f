//! The files of threestar: edge lists in, result folders out.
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

mod covers;
mod edges;
mod error;
mod folder;
mod model_file;
mod planted;
mod result;
mod table;
mod text;
mod tsv;

pub use covers::{Comparison, read_covers};
pub use edges::{
    Column, EdgeList, LabelFile, ReadOptions, Reading, WeightColumn, parse_edges, read_edges,
};
pub use error::{Error, Result};
pub use model_file::{MODEL_FORMAT, read_model};
pub use planted::write_planted;
pub use result::{ResultFolder, community_labels, summary};
pub use table::Delimiter;
