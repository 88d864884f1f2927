//! The isolated horde with one parameter changed at a time. The table's rules come from a file.

mod list;
mod table;
mod world;

use super::{LIST, WARM_UP_FRAMES};
use crate::Scenario;
use list::List;
use table::Table;
use world::Variation;

const VARIATIONS: [(&str, Variation); 12] = [
    ("rules from a file", Variation::None),
    ("one in 500 hit", Variation::HitRate(500)),
    ("one in 5 hit", Variation::HitRate(5)),
    ("40 kinds and 12 stats", Variation::ManyKinds),
    ("an instance for each of 4 sources", Variation::PerSource),
    ("slows in a group", Variation::Grouped),
    ("beside a rule that ends with its source", Variation::Aura),
    ("dying and respawning", Variation::Respawning),
    ("integer stats", Variation::IntegerStats),
    ("keys in shuffled order", Variation::Shuffled),
    ("all hits on a tenth of the enemies", Variation::FrontLine),
    ("pulses four times as often", Variation::FastPulses),
];

pub fn list_scenarios() -> Vec<Scenario> {
    let scenarios = VARIATIONS.map(|(name, variation)| {
        Scenario::new(format!("variation, {name}"), 20_000, WARM_UP_FRAMES)
            .with_library("event-driven table", None, move |count| {
                Table::<true>::new(variation, count)
            })
            .with_library("polled table", None, move |count| Table::<false>::new(variation, count))
            .with_implementation("list", LIST, move |count| List::<false>::new(variation, count))
            .with_implementation("list with cached totals", LIST, move |count| {
                List::<true>::new(variation, count)
            })
    });
    scenarios.into()
}
