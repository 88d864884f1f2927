//! Many entities that only tick: 60 frames a second, durations uniform over 1 to 20 s, and each
//! effect applied again when it expires.

pub mod churn;
pub mod one_state;
pub mod three_effects;

use fastrand::Rng;
use statusfx::{ExclusiveState, Rule, Rules};

use crate::{Scenario, Simulation};

pub const DT: f32 = 1.0 / 60.0;

/// Long enough for every initial effect to have expired, since all initial pulses are in phase.
pub const WARM_UP_FRAMES: usize = 1260;

statusfx::effects! {
    /// Only poison pulses, once a second.
    #[derive(serde::Serialize, serde::Deserialize)]
    pub enum Fx { Poison, Slow, Haste }
}

impl Fx {
    pub const ALL: [Self; 3] = [Self::Poison, Self::Slow, Self::Haste];

    pub fn build_rules() -> Rules<Self> {
        Rules::builder().effect(Self::Poison, Rule::new().period(1.0)).build().unwrap()
    }
}

impl ExclusiveState for Fx {
    type Time = f32;
}

/// Draws durations, and counts the work that an implementation has done.
pub struct Durations {
    rng: Rng,
    pub expiry_count: u64,
    pub pulse_count: u64,
}

impl Default for Durations {
    fn default() -> Self {
        Self { rng: Rng::with_seed(7), expiry_count: 0, pulse_count: 0 }
    }
}

impl Durations {
    #[inline]
    fn draw(&mut self) -> f32 {
        1.0 + 19.0 * (self.rng.u32(..) >> 8) as f32 / (1 << 24) as f32
    }

    /// The remaining time of an effect sampled at a random instant, so that a run starts steady.
    pub fn draw_initial(&mut self) -> f32 {
        loop {
            let duration = self.draw();
            if self.rng.f32() * 20.0 < duration {
                return (duration * self.rng.f32()).max(0.001);
            }
        }
    }

    /// Counts an expiry, and returns the duration that follows it.
    #[inline]
    pub fn draw_next(&mut self) -> f32 {
        self.expiry_count += 1;
        self.draw()
    }

    pub fn observe(&self) -> Vec<f64> {
        vec![self.expiry_count as f64, self.pulse_count as f64]
    }
}

/// A simulation that calls `run_frame` with `dt` and `durations`.
fn simulate(durations: Durations, run_frame: impl FnMut(f32, &mut Durations)) -> impl Simulation {
    struct Closure<F>(F, Durations);
    impl<F: FnMut(f32, &mut Durations)> Simulation for Closure<F> {
        fn run_iteration(&mut self) {
            self.0(std::hint::black_box(DT), &mut self.1);
        }
        fn observe(&self) -> Vec<f64> {
            self.1.observe()
        }
    }
    Closure(run_frame, durations)
}

/// A scenario whose implementations must count the same expiries and pulses, within 2%.
pub fn build_scenario(name: &str, size: usize, min_warm_up_frames: usize) -> Scenario {
    // Few entities need more frames for their random counts to converge.
    Scenario::new(name, size, min_warm_up_frames + 20_000_000 / size).with_tolerance(0.02)
}

pub fn list_scenarios() -> Vec<Scenario> {
    let ships = [100, 10_000, 1_000_000].map(|size| {
        build_scenario("ships in a slotmap", size, 60)
            .with_library("tick_all", None, one_state::build_ships)
            .with_baseline("f32 in each ship", one_state::build_ship_countdown)
    });
    let slots = [100, 10_000, 1_000_000].map(|size| {
        build_scenario("one state", size, 60)
            .with_library("table of slots", None, one_state::build_table)
            .with_baseline("hecs countdown", one_state::build_hecs_countdown)
            .with_baseline("packed scan", one_state::build_packed_scan)
            .with_baseline("binary heap", one_state::build_heap)
    });
    let sets = [10_000, 1_000_000].map(|size| {
        build_scenario("three effects", size, WARM_UP_FRAMES)
            .with_library("table of sets", None, three_effects::build_table)
            .with_library("own sets", None, three_effects::build_own_sets)
            .with_baseline("SmallVec in hecs", three_effects::build_hecs_lists)
    });
    ships.into_iter().chain(slots).chain(sets).collect()
}
