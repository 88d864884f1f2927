//! The slots or sets of many entities on one clock. It schedules and forwards, and holds no rule.

mod entity_index;
mod key;
mod sets;
mod slots;
mod sparse_index;
mod status_table;
mod store;
#[cfg(test)]
mod tests;
mod tick;

pub use key::{BadKey, EntityId, MAX_ENTITIES, TableKey};
pub use status_table::StatusTable;
pub use store::Store;
pub use tick::TableTick;
