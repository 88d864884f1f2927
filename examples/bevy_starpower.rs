//! Star power and a burn in a headless Bevy app, which prints what happens and ends by itself.

use std::time::Duration;

use bevy_app::{App, AppExit, FixedUpdate, ScheduleRunnerPlugin, Startup};
use bevy_ecs::prelude::*;
use bevy_time::{Time, TimePlugin, TimeUpdateStrategy};
use statusfx::bevy::{
    EffectEvent, EffectsPlugin, SlotEvent, SlotPlugin, StatusCommands, StatusSlot, StatusSystems,
};
use statusfx::{Change, EndReason, ExclusiveState, Rule, RuleError, Rules};

#[derive(Clone, Copy, Debug, PartialEq)]
struct StarPower;

impl ExclusiveState for StarPower {
    type Time = f32;
}

statusfx::effects! { enum Fx { Overheat } }

#[derive(Component)]
struct Hull(f32);

fn main() -> Result<AppExit, RuleError> {
    let rules = Rules::builder().effect(Fx::Overheat, Rule::lasting(3.0).period(1.0)).build()?;
    Ok(App::new()
        .add_plugins((TimePlugin, ScheduleRunnerPlugin::default()))
        .add_plugins(SlotPlugin::<StarPower>::new(FixedUpdate))
        .add_plugins(EffectsPlugin::new(FixedUpdate).with_rules(&rules))
        // Headless, so the frames need not wait for real time.
        .insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_secs(1) / 60))
        .add_systems(Startup, launch)
        .add_systems(FixedUpdate, (take_damage, each_second).chain().after(StatusSystems))
        .add_observer(overheat_when_the_star_fades)
        .run())
}

fn launch(mut commands: Commands) {
    commands.spawn(Hull(80.0)).apply_status(StarPower, 4.0);
}

fn overheat_when_the_star_fades(event: On<SlotEvent<StarPower>>, mut commands: Commands) {
    println!("{:4.1} s  star power: {:?}", event.at.elapsed(), event.change);
    if event.change == Change::Ended(EndReason::Expired) {
        commands.entity(event.entity).apply_effect(Fx::Overheat);
    }
}

fn take_damage(mut events: MessageReader<EffectEvent<Fx>>, mut hulls: Query<&mut Hull>) {
    for event in events.read() {
        println!("{:4.1} s  {:?}: {:?}", event.at.elapsed(), event.effect, event.change);
        if let Ok(mut hull) = hulls.get_mut(event.entity) {
            hull.0 -= 5.0 * event.potency();
        }
    }
}

/// Draws the HUD, hands out a second star, and ends the run.
fn each_second(
    time: Res<Time>,
    mut ships: Query<(&Hull, &mut StatusSlot<StarPower>)>,
    mut exit: MessageWriter<AppExit>,
) {
    if time.elapsed().subsec_nanos() != 0 {
        return;
    }
    let second = time.elapsed().as_secs();
    for (hull, mut slot) in &mut ships {
        if second == 2 {
            slot.apply(StarPower, 3.0);
        }
        let bar = "#".repeat((slot.get().fill() * 20.0).round() as usize);
        println!("{second:2}.0 s  [{bar:.<20}] hull {}", hull.0);
    }
    if second == 11 {
        exit.write(AppExit::Success);
    }
}
