//! A table of slots beside a loop over bare numbers, as more entities change on each frame.

use std::marker::PhantomData;

use fastrand::Rng;
use statusfx::{EntityId, ExclusiveSlot, ExclusiveState, GameTime, StatusTable};

use super::DT;
use crate::{Scenario, Simulation, from_fn};

const ENTITY_COUNT: usize = 100_000;
const WARM_UP_FRAMES: usize = 400;

#[derive(Clone, Copy, PartialEq)]
struct State<T>(PhantomData<T>);

impl<T: GameTime> ExclusiveState for State<T> {
    type Time = T;
}

/// What happens to a hundredth of the entities on each frame.
#[derive(Clone, Copy, PartialEq)]
enum Churn {
    None,
    Cleanse,
    /// A new generation is applied over the old entity.
    Replace,
    /// The old entity is removed first.
    RemoveAndReplace,
}

#[derive(Clone, Copy)]
struct Workload<T, F> {
    dt: T,
    draw_duration: F,
    churn: Churn,
}

/// Each simulation observes how many durations it has drawn.
impl<T, F> Workload<T, F>
where
    T: GameTime + PartialOrd + std::ops::SubAssign + 'static,
    F: Fn(&mut Rng) -> T + Copy + 'static,
{
    fn count_churned(self, count: usize) -> usize {
        if self.churn == Churn::None { 0 } else { count / 100 }
    }

    fn build_table(self, count: usize) -> impl Simulation {
        let (mut rng, state) = (Rng::with_seed(1), State(PhantomData));
        let mut table = StatusTable::<_, ExclusiveSlot<_>>::new();
        let mut keys: Vec<_> =
            (0..count as u32).map(|index| EntityId { index, generation: 0 }).collect();
        keys.iter().for_each(|&key| _ = table.apply(key, state, (self.draw_duration)(&mut rng)));
        let mut draw_count = count;
        from_fn(move || {
            table.step(self.dt, |table, key, _| {
                table.apply(key, state, (self.draw_duration)(&mut rng));
                draw_count += 1;
            });
            for _ in 0..self.count_churned(count) {
                let key = &mut keys[rng.usize(..count)];
                match self.churn {
                    Churn::Cleanse => _ = table.clear(*key),
                    Churn::RemoveAndReplace => _ = table.remove(*key),
                    Churn::None | Churn::Replace => {}
                }
                key.generation += u32::from(self.churn != Churn::Cleanse);
                table.apply(*key, state, (self.draw_duration)(&mut rng));
                draw_count += 1;
            }
            draw_count as f64
        })
    }

    fn build_countdowns(self, count: usize) -> impl Simulation {
        let mut rng = Rng::with_seed(1);
        let mut timers: Vec<T> = (0..count).map(|_| (self.draw_duration)(&mut rng)).collect();
        let mut draw_count = count;
        from_fn(move || {
            for remaining in &mut timers {
                if *remaining > self.dt {
                    *remaining -= self.dt;
                } else {
                    *remaining = (self.draw_duration)(&mut rng);
                    draw_count += 1;
                }
            }
            for _ in 0..self.count_churned(count) {
                timers[rng.usize(..count)] = (self.draw_duration)(&mut rng);
                draw_count += 1;
            }
            draw_count as f64
        })
    }

    fn into_scenario(self, name: &str) -> Scenario {
        Scenario::new(format!("churn, {name}"), ENTITY_COUNT, WARM_UP_FRAMES)
            .with_tolerance(0.02)
            .with_library("table of slots", None, move |count| self.build_table(count))
            .with_baseline("bare numbers", move |count| self.build_countdowns(count))
    }
}

fn build_steady<T, F: Fn(&mut Rng) -> T>(dt: T, draw_duration: F) -> Workload<T, F> {
    Workload { dt, draw_duration, churn: Churn::None }
}

pub fn list_scenarios() -> Vec<Scenario> {
    let usual = build_steady(DT, |rng| 1.0 + 19.0 * rng.f32());
    vec![
        usual.into_scenario("none"),
        Workload { churn: Churn::Cleanse, ..usual }.into_scenario("1% cleansed a frame"),
        Workload { churn: Churn::Replace, ..usual }.into_scenario("1% replaced a frame"),
        Workload { churn: Churn::RemoveAndReplace, ..usual }
            .into_scenario("1% removed and replaced a frame"),
        build_steady(DT, |_| 5.0).into_scenario("all expire together every 5 s"),
        build_steady(DT, |_| DT).into_scenario("durations of one frame"),
        build_steady(DT, |rng| 86_400.0 * (1.0 + 6.0 * rng.f32()))
            .into_scenario("durations of days"),
        build_steady(1u32, |rng| rng.u32(1..=20)).into_scenario("1 to 20 turns"),
        build_steady(16u32, |rng| rng.u32(1000..=20_000)).into_scenario("integer milliseconds"),
    ]
}
