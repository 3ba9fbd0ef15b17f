//! A file for each command.

pub(crate) mod assign;
pub(crate) mod cut;
pub(crate) mod demo;
pub(crate) mod enrich;
pub(crate) mod evaluate;
pub(crate) mod export;
pub(crate) mod fit;
pub(crate) mod generate;
pub(crate) mod inspect;
pub(crate) mod plot;
pub(crate) mod predict;
pub(crate) mod rename;
pub(crate) mod report;
pub(crate) mod selftest;
pub(crate) mod show;
pub(crate) mod split;
pub(crate) mod suggest;
pub(crate) mod update;
