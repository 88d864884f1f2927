//! The workloads through our Bevy plugin.

use std::time::Duration;

use bevy_app::{App, Update};
use bevy_ecs::prelude::*;
use bevy_time::{TimePlugin, TimeUpdateStrategy};
use statusfx::bevy::{
    EffectEvent, EffectsPlugin, SlotEvent, SlotPlugin, StatusCommands, StatusEffects, StatusSlot,
    StatusSystems,
};
use statusfx::{Change, Effect, EndReason, Reapply, Rule, Rules};
use statusfx_benches::Simulation;
use statusfx_benches::timers::{DT, Fx};

use crate::LONG_DURATION;
use crate::shared_durations::SharedDurations;

fn build_app(plugin: impl bevy_app::Plugin) -> App {
    let mut app = App::new();
    app.add_plugins((TimePlugin, plugin));
    app.insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_secs_f32(DT)));
    app
}

pub fn build_one_state(count: usize) -> impl Simulation + use<> {
    let mut app = build_app(SlotPlugin::<Fx>::new(Update));
    let durations = SharedDurations::default();
    for _ in 0..count {
        app.world_mut()
            .commands()
            .spawn_empty()
            .apply_status(Fx::Slow, durations.lock().draw_initial());
    }
    let shared = durations.clone();
    let react = move |mut events: MessageReader<SlotEvent<Fx>>,
                      mut slots: Query<&mut StatusSlot<Fx>>| {
        let mut durations = shared.lock();
        for event in events.read().filter(|event| event.change == Change::Ended(EndReason::Expired))
        {
            slots.get_mut(event.entity).unwrap().apply(event.state, durations.draw_next());
        }
    };
    app.add_systems(Update, react.after(StatusSystems));
    durations.into_simulation(move || app.update())
}

pub fn build_three_effects(count: usize) -> impl Simulation + use<> {
    let mut app = build_app(EffectsPlugin::new(Update).with_rules(&Fx::build_rules()));
    let durations = SharedDurations::default();
    for _ in 0..count {
        let mut commands = app.world_mut().commands();
        let mut target = commands.spawn_empty();
        Fx::ALL.into_iter().for_each(|kind| {
            _ = target.apply_effect(kind.lasting(durations.lock().draw_initial()))
        });
    }
    let shared = durations.clone();
    let react = move |mut events: MessageReader<EffectEvent<Fx>>,
                      mut sets: Query<&mut StatusEffects<Fx>>| {
        let mut durations = shared.lock();
        for event in events.read() {
            match event.change {
                Change::Pulsed { .. } => durations.pulse_count += 1,
                Change::Ended(_) => {
                    _ = sets
                        .get_mut(event.entity)
                        .unwrap()
                        .apply(event.effect.lasting(durations.draw_next()))
                }
                _ => {}
            }
        }
    };
    app.add_systems(Update, react.after(StatusSystems));
    durations.into_simulation(move || app.update())
}

/// Each frame extends one effect of every entity, reads the events, and returns the remaining time of the first.
pub fn build_reapplying(count: usize) -> impl FnMut() -> f64 {
    let extending = Rule::new().reapply(Reapply::Extend);
    let rules = Rules::builder().effect(Fx::Slow, extending).build().unwrap();
    let mut app = build_app(EffectsPlugin::new(Update).with_rules(&rules));
    let targets: Vec<_> = (0..count).map(|_| app.world_mut().spawn_empty().id()).collect();
    for &target in &targets {
        for kind in Fx::ALL {
            app.world_mut().commands().entity(target).apply_effect(kind.lasting(LONG_DURATION));
        }
    }
    let first = targets[0];
    let extend = move |mut commands: Commands| {
        for &target in &targets {
            commands.entity(target).apply_effect(Fx::Slow.lasting(1.0));
        }
    };
    let read = move |mut events: MessageReader<EffectEvent<Fx>>| {
        assert_eq!(events.read().filter(|event| event.change == Change::Reapplied).count(), count);
    };
    app.add_systems(Update, (extend.before(StatusSystems), read.after(StatusSystems)));
    move || {
        app.update();
        app.world().get::<StatusEffects<Fx>>(first).unwrap().get(Fx::Slow).unwrap().remaining.into()
    }
}
