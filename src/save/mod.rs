//! Saving, loading and hashing, in the formats that `docs/saving.md` describes.

mod checks;
mod envelope;
mod error;
mod fields;
mod label;
mod layout;
mod loader;
mod packed;
mod plain_value;
mod set;
mod set_table;
mod slot;
mod slot_record;
mod table;
mod time_unit;
mod version_1;
mod version_2;

pub use error::LoadError;
pub use loader::Loaded;
pub use set::SavedSet;
pub use table::{SaveStore, SavedTable};
