//! The method: two starts, and what follows either of them.

pub(crate) mod connect;
pub(crate) mod levels;
pub(crate) mod members;
pub(crate) mod start;
pub(crate) mod tensor;
