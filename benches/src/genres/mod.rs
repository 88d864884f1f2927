//! Workloads of other genres than the horde's, which the library was not tuned for. Each observes a
//! running total, on which its implementations must agree exactly.

mod raid;
mod tactics;

use crate::Scenario;

pub fn list_scenarios() -> Vec<Scenario> {
    let tactics = [2000, 20_000].map(|size| {
        Scenario::new("genres, tactics", size, 20)
            .with_library("polled table", None, tactics::build_table)
            .with_baseline("list of buffs", tactics::build_lists)
    });
    let raid = [2000, 20_000].map(|size| {
        Scenario::new("genres, raid", size, 64 * 13)
            .with_library("polled table", None, raid::build_table)
            .with_baseline("list of buffs", raid::build_lists)
    });
    tactics.into_iter().chain(raid).collect()
}

fn to_key(index: usize) -> statusfx::EntityId {
    statusfx::EntityId { index: index as u32, generation: 0 }
}
