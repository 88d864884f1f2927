//! The longest frame of a steady workload, with the machine's noise removed.

use fastrand::Rng;
use statusfx::{Change, Effect};
use statusfx_benches::horde::interacting::Interacting;
use statusfx_benches::horde::stores::EventDrivenTable;
use statusfx_benches::report::{FrameTimes, format_figure, time_iteration};
use statusfx_benches::timers::{DT, Durations, Fx, one_state, three_effects};
use statusfx_benches::{Simulation, from_fn, horde, make_keys};

use crate::Row;

const FRAME_COUNT: usize = 6000;
const RUN_COUNT: usize = 3;

/// One second, so that the frames include those in which a new table releases its initial buffers.
const WARM_UP_FRAMES: usize = 60;

pub const HEADER: &str = "\
| Steady workload in a table | Mean, µs | 99th percentile | Maximum | Maximum / mean |
| --- | ---: | ---: | ---: | ---: |";

pub const ROWS: &[Row] = &[
    ("1,000,000 slots", || measure(WARM_UP_FRAMES, || build_slots(1_000_000, 1.0, 0))),
    ("1,000,000 slots, lasting 10 to 200 s", || {
        measure(WARM_UP_FRAMES, || build_slots(1_000_000, 10.0, 0))
    }),
    ("1,000,000 slots, 5,000 short states a frame", || {
        measure(WARM_UP_FRAMES, || build_slots(1_000_000, 1.0, 5000))
    }),
    ("700,000 sets of one effect", || {
        measure(WARM_UP_FRAMES, || build_sets(700_000, &[Fx::Slow], 0))
    }),
    // Every poison starts in phase, so these two warm up until each has been applied again.
    ("1,000,000 sets of three effects", || measure(1260, || build_sets(1_000_000, &Fx::ALL, 0))),
    ("1,000,000 sets, 2,000 short effects a frame", || {
        measure(1260, || build_sets(1_000_000, &[Fx::Poison, Fx::Slow], 2000))
    }),
    ("the interacting horde of 20,000", || {
        measure(horde::WARM_UP_FRAMES, || EventDrivenTable::<Interacting>::new(20_000))
    }),
];

/// Runs the same frames several times, and keeps the minimum time of each frame.
fn measure<S: Simulation>(warm_up_frames: usize, build: impl Fn() -> S) -> String {
    let mut frames = vec![f64::INFINITY; FRAME_COUNT];
    for _ in 0..RUN_COUNT {
        let mut simulation = build();
        (0..warm_up_frames).for_each(|_| simulation.run_iteration());
        frames.iter_mut().for_each(|frame| *frame = frame.min(time_iteration(&mut simulation)));
    }
    let times = FrameTimes::new(frames);
    format!("{} | {}×", times.to_cells(), format_figure(times.max / times.mean))
}

fn draw_short_duration(rng: &mut Rng) -> f32 {
    0.1 + 0.4 * rng.f32()
}

/// Durations are multiplied by `scale`. On each frame, `hit_count` entities get a short state.
fn build_slots(count: usize, scale: f32, hit_count: usize) -> impl Simulation {
    let (mut durations, mut rng, keys) =
        (Durations::default(), Rng::with_seed(3), make_keys(count));
    let mut table = one_state::SlotTable::new();
    keys.iter().for_each(|&key| _ = table.apply(key, Fx::Slow, scale * durations.draw_initial()));
    from_fn(move || {
        for _ in 0..hit_count {
            table.apply(keys[rng.usize(..count)], Fx::Haste, draw_short_duration(&mut rng));
        }
        table.step(DT, |table, key, _| {
            _ = table.apply(key, Fx::Slow, scale * durations.draw_next())
        });
        durations.expiry_count as f64
    })
}

/// Each entity always has the `renewed` effects. On each frame, `hit_count` get a short haste.
fn build_sets(count: usize, renewed: &'static [Fx], hit_count: usize) -> impl Simulation {
    let (mut durations, mut rng, keys) =
        (Durations::default(), Rng::with_seed(3), make_keys(count));
    let mut table = three_effects::SetTable::with_rules(&Fx::build_rules());
    for &key in &keys {
        renewed
            .iter()
            .for_each(|kind| _ = table.apply(key, kind.lasting(durations.draw_initial())));
    }
    from_fn(move || {
        for _ in 0..hit_count {
            table.apply(keys[rng.usize(..count)], Fx::Haste.lasting(draw_short_duration(&mut rng)));
        }
        table.step(DT, |table, key, event| {
            if matches!(event.change, Change::Ended(_)) && renewed.contains(&event.effect) {
                table.apply(key, event.effect.lasting(durations.draw_next()));
            }
        });
        durations.expiry_count as f64
    })
}
