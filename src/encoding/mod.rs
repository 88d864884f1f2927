//! How plain values go through serde, so that they come back whole from every format.
//!
//! Under `flatten`, `tag` or `untagged`, serde buffers the input and then calls it human-readable,
//! whatever the format was. So whatever reads a text form accepts the binary form too.

pub(crate) mod by_name;
mod float;
mod optional;
mod time;

pub(crate) use float::{exact, exact_option};
pub(crate) use optional::{Maybe, any_option, maybe, or_unit};
