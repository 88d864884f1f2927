//! Long runs under a memory cap: the limits, random games against the model, fights at several
//! frame rates, and hours of churn.
//!
//! `soak [games] [fights] [hours]`

mod limits;

use std::alloc::System;
use std::time::Instant;

use cap::Cap;
use fastrand::Rng;
use statusfx::{Change, EntityId, Event};
use statusfx_harness::effect::{Fx, Table, TimeScale, pick};
use statusfx_harness::games::{self, MOVES};
use statusfx_harness::ops::Op;
use statusfx_harness::spec::Specs;

const MEGABYTES: usize = 256;

#[global_allocator]
static MEMORY: Cap<System> = Cap::new(System, MEGABYTES << 20);

/// Runs every seed, and returns whether all passed.
fn run_games(name: &str, game: fn(u64) -> u64, seeds: u64) -> bool {
    let (start, mut failed_seeds) = (Instant::now(), Vec::new());
    let run_seed = |seed| {
        std::panic::catch_unwind(|| game(seed))
            .inspect_err(|_| failed_seeds.push(seed))
            .unwrap_or(0)
    };
    let events: u64 = (0..seeds).map(run_seed).sum();
    println!(
        "{seeds} {name}: {events} events agree, in {:.1?}; failed seeds: {failed_seeds:?}",
        start.elapsed()
    );
    failed_seeds.is_empty()
}

/// Counts the live effects of each entity from its events alone.
struct LiveCounts {
    live: Vec<usize>,
    events: u64,
}

impl LiveCounts {
    fn record_event(&mut self, (key, event): (EntityId, Event<Fx<f32>, u8>)) {
        self.events += 1;
        match event.change {
            Change::Started => self.live[key.index as usize] += 1,
            Change::Ended(_) => self.live[key.index as usize] -= 1,
            _ => {}
        }
    }
}

/// Every sort of call, hostile steps, a death on each frame, and other rules every ten minutes.
fn churn(hours: u64) {
    const ENTITIES: u32 = 2000;
    const CALLS_A_FRAME: u64 = 10;
    let (mut rng, scale) = (Rng::with_seed(3), TimeScale::seconds());
    let versions: Vec<_> = (0..6).map(|_| Specs::random(&mut rng, &scale).rules()).collect();
    let mut table = Table::<f32>::with_rules(&versions[0]);
    let mut keys: Vec<_> = (0..ENTITIES).map(|index| EntityId { index, generation: 0 }).collect();
    let (mut counts, mut warm_bytes) = (LiveCounts { live: vec![0; keys.len()], events: 0 }, None);
    for hour in 1..=hours {
        let mut max_bytes = 0;
        for frame in 0..3600 * 60 {
            table.set_rules(&versions[frame / (600 * 60)]);
            for _ in 0..CALLS_A_FRAME {
                let op = Op::random(&mut rng, &scale);
                table.edit(pick(&mut rng, &keys), |effects| op.perform(effects));
            }
            for dt in [pick(&mut rng, &[f32::NAN, -1.0, f32::MAX, 0.0]), 1.0 / 60.0] {
                table.tick(dt).for_each(|keyed_event| counts.record_event(keyed_event));
            }
            let key = &mut keys[rng.u32(..ENTITIES) as usize];
            let counted = std::mem::take(&mut counts.live[key.index as usize]);
            assert_eq!(table.remove(*key).map_or(0, |set| set.len()), counted);
            key.generation += 1;
            max_bytes = max_bytes.max(MEMORY.allocated());
        }
        let warm = *warm_bytes.get_or_insert(max_bytes);
        assert!(max_bytes <= warm + warm / 4, "memory grew from {warm} to {max_bytes} bytes");
        println!("hour {hour}: at most {max_bytes} bytes");
    }
    let seconds = table.now().ticks() as f64 / 1e9;
    assert!((seconds - hours as f64 * 3600.0).abs() < 0.1);
    let calls = hours * 3600 * 60 * CALLS_A_FRAME;
    println!("{calls} calls over {seconds} s: {} events account for every effect", counts.events);
}

fn main() {
    let count = |index, default| {
        let argument = std::env::args().nth(index);
        argument.map_or(default, |text| text.parse().expect("usage: soak [games] [fights] [hours]"))
    };
    let (seeds, fights, hours) = (count(1, 4000), count(2, 20_000), count(3, 3));
    let start = Instant::now();
    let results = [
        run_games("games that only follow events", games::follow_events, seeds / 2),
        run_games(
            &format!("games of {MOVES} moves in turns, with the model"),
            games::model_in_turns,
            seeds,
        ),
        run_games("such games in float seconds", games::model_in_seconds, seeds),
        run_games("games in sliced turns", games::sliced_turns, seeds),
        run_games("games in sliced seconds", games::sliced_seconds, seeds),
        run_games("long ticks, counting only folds", games::compare_folding, seeds),
        run_games("long ticks through triggers", games::compare_long_ticks, seeds / 4),
        run_games("steps with wide reactions", games::compare_wide_steps, seeds / 100),
        run_games("clients that predict over a lossy link", games::predict_over_link, seeds / 4),
        run_games("predictions that are confirmed late", games::confirm_prediction, seeds),
        run_games("fights from 30 to 240 Hz", games::compare_frame_rates, fights),
    ];
    assert!(!results.contains(&false), "some seeds failed");
    limits::run_all();
    MEMORY.set_limit(64 << 20).unwrap();
    churn(hours);
    println!("passed in {:.0?}", start.elapsed());
}
