//! Each workload, implemented with the library and by hand. Criterion and the report time the same
//! [`Scenario`]s.

pub mod calls;
pub mod genres;
pub mod horde;
pub mod reads;
pub mod report;
pub mod saves;
mod scenario;
pub mod timers;

pub use scenario::{Implementation, Role, Scenario, Simulation, from_fn};

/// `count` keys of a new slotmap, in index order.
pub fn make_keys(count: usize) -> Vec<slotmap::DefaultKey> {
    let mut entities = slotmap::SlotMap::new();
    (0..count).map(|_| entities.insert(())).collect()
}
