//! The workloads in bevy_alchemy, as its README and examples write them: an effect is an entity
//! with a `Lifetime`, and a system looks for finished `Delay`s.

use std::time::Duration;

use bevy_alchemy::{
    AlchemyPlugin, Delay, EffectCommandsExt, EffectMode, EffectTimer, EffectedBy, Effecting,
    Lifetime, TimerMergeMode,
};
use old_app::{App, Update};
use old_ecs::prelude::*;
use old_time::{TimePlugin, TimeUpdateStrategy};
use statusfx_benches::Simulation;
use statusfx_benches::timers::{DT, Fx};

use crate::LONG_DURATION;
use crate::shared_durations::SharedDurations;

fn build_app() -> App {
    let mut app = App::new();
    app.add_plugins((TimePlugin, AlchemyPlugin));
    app.insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_secs_f32(DT)));
    app
}

/// In the default mode, which is its fastest: it looks for no earlier effect to merge with.
fn apply(mut target: EntityCommands, pulses: bool, seconds: f32) {
    match pulses {
        true => target.with_effect((Lifetime::from_seconds(seconds), Delay::from_seconds(1.0))),
        false => target.with_effect(Lifetime::from_seconds(seconds)),
    };
}

pub fn build_timers(count: usize, kinds: &[Fx]) -> impl Simulation + use<> {
    let (mut app, durations) = (build_app(), SharedDurations::default());
    for _ in 0..count {
        let target = app.world_mut().spawn_empty().id();
        for &kind in kinds {
            apply(
                app.world_mut().commands().entity(target),
                kind == Fx::Poison,
                durations.lock().draw_initial(),
            );
        }
    }
    let (for_expiries, for_pulses) = (durations.clone(), durations.clone());
    app.add_observer(
        move |ended: On<Despawn, Lifetime>,
              effects: Query<(&Effecting, Has<Delay>)>,
              mut commands: Commands| {
            let (target, pulses) = effects.get(ended.entity).unwrap();
            apply(commands.entity(target.0), pulses, for_expiries.lock().draw_next());
        },
    );
    app.add_systems(Update, move |delays: Query<&Delay>| {
        for_pulses.lock().pulse_count +=
            delays.iter().filter(|delay| delay.timer.is_finished()).count() as u64;
    });
    durations.into_simulation(move || app.update())
}

/// Each frame extends one effect of every entity, and returns the remaining time of the first.
pub fn build_reapplying(count: usize) -> impl FnMut() -> f64 {
    let effect = |name: &Name, seconds| {
        let lifetime = Lifetime::from_seconds(seconds).with_mode(TimerMergeMode::Sum);
        (EffectMode::Merge, name.clone(), lifetime)
    };
    let (mut app, names) = (build_app(), ["poison", "slow", "haste"].map(Name::new));
    let targets: Vec<_> = (0..count).map(|_| app.world_mut().spawn_empty().id()).collect();
    for &target in &targets {
        for name in &names {
            app.world_mut().commands().entity(target).with_effect(effect(name, LONG_DURATION));
        }
    }
    let first = targets[0];
    app.add_systems(Update, move |mut commands: Commands| {
        for &target in &targets {
            commands.entity(target).with_effect(effect(&names[1], 1.0));
        }
    });
    move || {
        app.update();
        let slow = app.world().get::<EffectedBy>(first).unwrap().collection()[1];
        app.world().get::<Lifetime>(slow).unwrap().timer.remaining_secs().into()
    }
}
