//! A game's frame: one enemy in fifty is hit by an effect, pulses add damage, and every enemy walks
//! at its current speed unless it is stunned.
//!
//! All times are binary fractions of a second, so every implementation must agree exactly on each
//! enemy's distance and damage.

mod derived;
mod elemental;
mod fields;
mod game;
pub mod interacting;
pub mod isolated;
pub mod list;
mod spells;
pub mod stores;
#[cfg(test)]
mod tests;
pub mod variations;

pub use game::{DT, Enemy, Game, HIT_RATE, Hit, HitGenerator, Movement, observe_enemies};

use crate::{Role, Scenario};
use isolated::{FixedTimes, VaryingTimes};
use list::{Buffs, Cached, Handwritten, Uncached};
use stores::{EventDrivenTable, OwnSets, PolledTable};

/// Long enough for every effect to have started and expired.
pub const WARM_UP_FRAMES: usize = 64 * 12;

const SIZES: [usize; 3] = [2000, 20_000, 200_000];
const LIST: Role = Role::Baseline { family: "list of buffs" };

/// For the event-driven table, the polled table and own sets.
type Goals = [Option<f64>; 3];

fn build_scenario<B: Buffs>(name: &str, size: usize, goals: Goals) -> Scenario {
    Scenario::new(format!("horde, {name}"), size, WARM_UP_FRAMES)
        .with_library("event-driven table", goals[0], EventDrivenTable::<B::Game>::new)
        .with_library("polled table", goals[1], PolledTable::<B::Game>::new)
        .with_library("own sets", goals[2], OwnSets::<B::Game>::new)
        .with_implementation("list", LIST, Handwritten::<Uncached<B>>::new)
        .with_implementation("list with cached totals", LIST, Handwritten::<Cached<B>>::new)
}

pub fn list_scenarios() -> Vec<Scenario> {
    list_scenarios_at(SIZES)
}

fn list_scenarios_at(sizes: [usize; 3]) -> Vec<Scenario> {
    let interacting_goals =
        [[Some(1.5), None, Some(1.0)], [Some(1.5), None, None], [Some(1.5), None, None]];
    let isolated_goals = [
        [Some(2.5), Some(1.5), Some(1.2)],
        [Some(2.0), Some(1.2), Some(0.7)],
        [Some(2.0), Some(1.0), None],
    ];
    let mut scenarios = Vec::new();
    for (size, goals) in sizes.into_iter().zip(interacting_goals) {
        scenarios.push(build_scenario::<interacting::BuffList>("interacting rules", size, goals));
    }
    for (size, goals) in sizes.into_iter().zip(isolated_goals) {
        let scenario =
            build_scenario::<isolated::BuffList<FixedTimes>>("isolated rules", size, goals);
        scenarios.push(scenario.with_baseline("fixed fields", Handwritten::<fields::Fields>::new));
    }
    for &size in &sizes[..2] {
        scenarios.push(build_scenario::<derived::BuffList>(
            "derived stats",
            size,
            [Some(1.5), None, None],
        ));
    }
    for (name, build) in [
        ("example game", build_scenario::<elemental::BuffList> as fn(&str, usize, Goals) -> _),
        ("varying times", build_scenario::<isolated::BuffList<VaryingTimes>>),
        ("levels", build_scenario::<spells::BuffList>),
    ] {
        scenarios.extend(sizes[..2].iter().map(|&size| build(name, size, [None; 3])));
    }
    scenarios
}
