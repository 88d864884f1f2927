//! The Bevy plugin against a hand-written system and against bevy_alchemy. Each frame is a whole
//! `App::update`. The optional argument filters rows by id: `ratios/NAME/SIZE/`.

mod alchemy;
mod horde;
mod plugin;
mod shared_durations;

use statusfx_benches::horde::WARM_UP_FRAMES;
use statusfx_benches::timers::{self, Fx, build_scenario};
use statusfx_benches::{Scenario, from_fn, report};

const PEER: &str = "bevy_alchemy";
const PEER_GOAL: Option<f64> = Some(3.0);

/// Seconds in which nothing expires while reapplying is timed.
const LONG_DURATION: f32 = 1000.0;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut scenarios = Vec::new();
    for (size, stat_goal, observer_goal) in [(2000, 1.5, 1.0), (20_000, 1.1, 0.75)] {
        scenarios.push(
            Scenario::new("Bevy horde", size, WARM_UP_FRAMES)
                .with_library("a stat in a component", Some(stat_goal), horde::build_with_messages)
                .with_library("with an observer", Some(observer_goal), horde::build_with_observer)
                .with_library("polled components", None, horde::build_polled)
                .with_library("a table in a resource", None, horde::build_with_table)
                .with_baseline("system with a list of buffs", horde::build_handwritten),
        );
    }
    for size in [10_000, 100_000] {
        scenarios.extend([
            build_scenario("Bevy, one state", size, 60)
                .with_library("plugin", PEER_GOAL, plugin::build_one_state)
                .with_baseline(PEER, |count| alchemy::build_timers(count, &[Fx::Slow])),
            build_scenario("Bevy, three effects", size, timers::WARM_UP_FRAMES)
                .with_library("plugin", PEER_GOAL, plugin::build_three_effects)
                .with_baseline(PEER, |count| alchemy::build_timers(count, &Fx::ALL)),
        ]);
    }
    // As it merges, the peer forgets the time that has passed: three frames of `LONG_DURATION`.
    scenarios.push(
        Scenario::new("Bevy, reapplying by commands", 10_000, 3)
            .with_tolerance(5e-5)
            .with_library("plugin", PEER_GOAL, |count| from_fn(plugin::build_reapplying(count)))
            .with_baseline(PEER, |count| from_fn(alchemy::build_reapplying(count))),
    );
    report::print_ratios(scenarios, &report::read_filter()?);
    Ok(())
}
