//! What is done with a fitted model.

mod cut;
mod split;
