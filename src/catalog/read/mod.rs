//! Stands between a parser and the derived types, so that a file reads as people type it: in any
//! letter case, and with `5` for `5.0`.
//!
//! It also puts the path of keys in each error. `serde_path_to_error` cannot do that here: it gives
//! the path only after the whole catalog has failed, and an error that is made then has lost its
//! line when the catalog is a field of a larger TOML file. Reading into a tree of values first
//! would lose every line.

mod mismatch;
mod path;
mod reader;
mod spelling;

pub(crate) use mismatch::fields_of;
pub(crate) use reader::{GAME_DATA, any_shape, read};
pub(crate) use spelling::{Choices, find_keyword, is_same_keyword};
