//! Rules from files: `file` says what one may hold, `read` takes it in from any serde format, and
//! `translate` writes the same rules that a game would write in Rust.

mod catalog_file;
mod error;
mod file;
mod ids;
mod named_rules;
mod read;
mod time;
mod translate;

pub use catalog_file::CatalogFile;
pub use error::CatalogError;
pub use ids::{EffectId, SignalId, StatId, TagId};
pub use named_rules::Catalog;
pub use time::CatalogTime;
