//! Three effects an entity, one of them pulsing each second.

use slotmap::DefaultKey;
use smallvec::SmallVec;
use statusfx::{Change, Effect, EffectSet, StatusTable};

use super::{Durations, Fx, simulate};
use crate::{Simulation, make_keys};

pub type SetTable = StatusTable<DefaultKey, EffectSet<Fx>>;

pub fn fill_table(count: usize, durations: &mut Durations) -> SetTable {
    let mut table = SetTable::with_rules(&Fx::build_rules());
    for key in make_keys(count) {
        Fx::ALL
            .into_iter()
            .for_each(|kind| _ = table.apply(key, kind.lasting(durations.draw_initial())));
    }
    table.tick(0.0).for_each(drop);
    table
}

pub fn build_table(count: usize) -> impl Simulation {
    let mut durations = Durations::default();
    let mut table = fill_table(count, &mut durations);
    simulate(durations, move |dt, durations| {
        table.step(dt, |table, key, event| match event.change {
            Change::Pulsed { .. } => durations.pulse_count += 1,
            Change::Ended(_) => _ = table.apply(key, event.effect.lasting(durations.draw_next())),
            _ => {}
        });
    })
}

pub fn build_own_sets(count: usize) -> impl Simulation {
    let (mut durations, mut world, rules) =
        (Durations::default(), hecs::World::new(), Fx::build_rules());
    world.spawn_batch((0..count).map(|_| {
        let mut set = EffectSet::<Fx>::with_rules(&rules);
        Fx::ALL.into_iter().for_each(|kind| _ = set.apply(kind.lasting(durations.draw_initial())));
        (set,)
    }));
    simulate(durations, move |dt, durations| {
        for set in world.query_mut::<&mut EffectSet<Fx>>() {
            set.step(dt, |set, event| match event.change {
                Change::Pulsed { .. } => durations.pulse_count += 1,
                Change::Ended(_) => _ = set.apply(event.effect.lasting(durations.draw_next())),
                _ => {}
            });
        }
    })
}

/// The effect that a game writes by hand.
struct Countdown {
    kind: Fx,
    remaining: f32,
    until_pulse: f32,
}

impl Countdown {
    fn new(kind: Fx, remaining: f32) -> Self {
        Self { kind, remaining, until_pulse: 1.0 }
    }
}

pub fn build_hecs_lists(count: usize) -> impl Simulation {
    type Effects = SmallVec<Countdown, 3>;
    let (mut durations, mut world) = (Durations::default(), hecs::World::new());
    world.spawn_batch((0..count).map(|_| {
        (Effects::from(Fx::ALL.map(|kind| Countdown::new(kind, durations.draw_initial()))),)
    }));
    simulate(durations, move |dt, durations| {
        for effects in world.query_mut::<&mut Effects>() {
            for effect in effects {
                effect.remaining -= dt;
                if effect.kind == Fx::Poison {
                    effect.until_pulse -= dt;
                    if effect.until_pulse <= 0.0 {
                        effect.until_pulse += 1.0;
                        durations.pulse_count += 1;
                    }
                }
                if effect.remaining <= 0.0 {
                    *effect = Countdown::new(effect.kind, durations.draw_next());
                }
            }
        }
    })
}
