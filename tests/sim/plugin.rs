//! The Bevy backend: a headless app with the plugin.

use std::time::Duration;

use bevy_app::{App, Plugin, Update};
use bevy_ecs::prelude::{Entity, Messages, On, Query};
use bevy_time::{Fixed, Time, TimePlugin, TimeUpdateStrategy, Virtual};
use statusfx::bevy::{EffectEvent, EffectsPlugin, StatusEffects, set_rules};
use statusfx::{Answer, Application, Effects, InstanceId, Rules};

use super::backends::{Backend, Edit};
use super::{Logs, Reaction, Simulated, UNITS};

pub fn app_with(plugin: impl Plugin) -> App {
    let mut app = App::new();
    app.add_plugins((TimePlugin, plugin));
    app.world_mut().resource_mut::<Time<Virtual>>().set_max_delta(Duration::MAX);
    // Nothing runs in fixed steps, and a long frame would be very many of them.
    app.insert_resource(Time::<Fixed>::from_seconds(1e9));
    // The first frame only starts Bevy's clock.
    app.update();
    app
}

pub fn run_frame(app: &mut App, dt: f32) {
    app.insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_secs_f32(dt))).update();
}

pub struct BevyBackend {
    app: App,
    units: [Entity; UNITS],
}

impl BevyBackend {
    pub fn new<E: Simulated>(rules: &Rules<E>) -> Self {
        let mut app = app_with(EffectsPlugin::new(Update).with_rules(rules));
        let units = [(); UNITS].map(|()| app.world_mut().spawn(StatusEffects::<E>::default()).id());
        Self { app, units }
    }
}

impl<E: Simulated> Backend<E> for BevyBackend {
    fn units(&self) -> [Entity; UNITS] {
        self.units
    }

    fn view(&self, unit: usize) -> Effects<'_, E, Entity> {
        self.app.world().get::<StatusEffects<E>>(self.units[unit]).unwrap().view()
    }

    fn edit(&mut self, unit: usize, edit: Edit<'_, E>) {
        self.app.world_mut().get_mut::<StatusEffects<E>>(self.units[unit]).unwrap().edit(edit);
    }

    fn apply(&mut self, unit: usize, application: Application<E, Entity>) -> Answer<InstanceId> {
        self.app
            .world_mut()
            .get_mut::<StatusEffects<E>>(self.units[unit])
            .unwrap()
            .apply(application)
    }

    fn step(&mut self, dt: f32, reaction: Option<Reaction<E>>, logs: &mut Logs<E>) {
        let observer = reaction.map(|react| {
            let observe = move |event: On<EffectEvent<E>>,
                                mut all: Query<&mut StatusEffects<E>>| {
                all.get_mut(event.entity).unwrap().edit(|effects| react(&event.what, effects));
            };
            self.app.world_mut().add_observer(observe).id()
        });
        run_frame(&mut self.app, dt);
        let world = self.app.world_mut();
        observer.into_iter().for_each(|observer| _ = world.despawn(observer));
        for event in world.resource_mut::<Messages<EffectEvent<E>>>().drain() {
            logs[self.units.iter().position(|&unit| unit == event.entity).unwrap()]
                .push(event.what);
        }
    }

    fn set_rules(&mut self, rules: &Rules<E>) {
        self.app.world_mut().commands().queue(set_rules(rules));
        self.app.world_mut().flush();
    }

    fn despawn(&mut self, unit: usize) {
        self.app.world_mut().despawn(self.units[unit]);
    }
}
