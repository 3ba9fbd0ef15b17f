//! Reading and writing, through the public interface.

mod covers;
mod edge_lists;
mod folders;
mod models;
mod triples;

use std::path::Path;

use threestar_io::{EdgeList, ReadOptions, Result, parse_edges};

/// Two triangles joined by a light edge, and a node with only a self-loop.
const SMALL: &str =
    "source,target,weight\na,b,2\nb,c,1\nc,a,1\nc,d,0.5\nd,é,1\né,007,3\n007,d,1\nalone,alone,1\n";

fn parse(bytes: impl Into<Vec<u8>>, options: &ReadOptions) -> Result<EdgeList> {
    parse_edges(Path::new("in.txt"), bytes.into(), options, &())
}

fn read(text: &str) -> EdgeList {
    parse(text, &ReadOptions::default()).unwrap()
}
