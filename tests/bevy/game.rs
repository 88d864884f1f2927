//! A small game that the tests share.

use std::time::Duration;

use bevy_app::{App, Last, Update};
use bevy_ecs::prelude::*;
use bevy_ecs::schedule::ScheduleLabel;
use bevy_time::{Fixed, Time, TimePlugin, TimeUpdateStrategy};
use statusfx::bevy::{EffectEvent, EffectsPlugin, SlotPlugin, StatusCommands, StatusEffects};
use statusfx::{
    Application, Change, Do, Effect, EndReason, ExclusiveState, Modifier, Rule, Rules, When,
};

statusfx::effects! {
    #[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
    pub enum Fx { Poison, Potion, Stun, Frozen, Chilled, Aura, Thorns, Mirror, Bolt }
    pub enum StatusTag: Tag { Stunned, Cold }
    pub enum Attr: Stat { Speed }
    pub enum GameSignal: Signal { Hit }
}

impl ExclusiveState for Fx {
    type Time = f32;
}

pub type Effects = StatusEffects<Fx>;

pub const PULSE: Change<StatusTag> = Change::Pulsed { count: 1, weight: 1.0 };
pub const EXPIRED: Change<StatusTag> = Change::Ended(EndReason::Expired);

/// Rules to which the plugin has no reaction of its own.
pub fn rules(period: f32) -> Rules<Fx> {
    let chilled =
        Rule::new().grants(StatusTag::Cold).modifies(Attr::Speed, Modifier::Add(-period as f64));
    Rules::builder()
        .effect(Fx::Poison, Rule::lasting(3.0).period(period).stacks(5))
        .effect(Fx::Potion, Rule::lasting(9.0).period(9.0).pulse_on_apply())
        .effect(Fx::Stun, Rule::lasting(1.0).grants(StatusTag::Stunned))
        .effect(Fx::Chilled, chilled)
        .build()
        .unwrap()
}

/// Rules that reach from one entity to another.
pub fn linked_rules() -> Rules<Fx> {
    let prick = [Do::aim(Fx::Poison)];
    let mirror =
        Rule::until_removed().blocks(StatusTag::Cold).on(When::blocked(), [Do::aim(Fx::Bolt)]);
    let frozen = Rule::new().on(When::expired(), [Do::aim(Fx::Chilled.lasting(1.0))]);
    Rules::builder()
        .effect(Fx::Poison, Rule::lasting(3.0).period(1.0))
        .effect(Fx::Aura, Rule::until_removed().ends_with_source())
        .effect(Fx::Thorns, Rule::until_removed().on(When::signal(GameSignal::Hit), prick))
        .effect(Fx::Mirror, mirror)
        .effect(Fx::Bolt, Rule::lasting(1.0).is(StatusTag::Cold))
        .effect(Fx::Frozen, frozen)
        .build()
        .unwrap()
}

/// Whether an observer listens. The plugin takes a shorter way if none does.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Listen {
    Messages,
    Observer,
}

pub const LISTEN_MODES: [Listen; 2] = [Listen::Messages, Listen::Observer];

#[derive(Resource, Default)]
pub struct EventLog {
    pub messages: Vec<EffectEvent<Fx>>,
    pub observed: Vec<EffectEvent<Fx>>,
}

pub struct Game(pub App);

impl Game {
    pub fn new(listen: Listen) -> Self {
        Self::on(Update, listen)
    }

    pub fn on(schedule: impl ScheduleLabel + Clone, listen: Listen) -> Self {
        let mut game = Self::with(EffectsPlugin::new(schedule.clone()).with_rules(&rules(1.0)));
        game.0.add_plugins(SlotPlugin::<Fx>::new(schedule));
        if listen == Listen::Observer {
            game.0.add_observer(|event: On<EffectEvent<Fx>>, mut event_log: ResMut<EventLog>| {
                event_log.observed.push(event.clone());
            });
        }
        game
    }

    pub fn with<M>(plugins: impl bevy_app::Plugins<M>) -> Self {
        let listen = |mut events: MessageReader<EffectEvent<Fx>>,
                      mut event_log: ResMut<EventLog>| {
            event_log.messages.extend(events.read().cloned());
        };
        let mut app = App::new();
        app.add_plugins(TimePlugin).add_plugins(plugins).init_resource::<EventLog>();
        app.insert_resource(Time::<Fixed>::from_seconds(0.1)).add_systems(Last, listen);
        // Bevy's first frame takes no time.
        app.update();
        Self(app)
    }

    pub fn world(&mut self) -> &mut World {
        self.0.world_mut()
    }

    pub fn run(&mut self, frames: u32, milliseconds: u64) {
        let dt = Duration::from_millis(milliseconds);
        self.0.insert_resource(TimeUpdateStrategy::ManualDuration(dt));
        (0..frames).for_each(|_| self.0.update());
    }

    pub fn command(&mut self, entity: Entity, command: impl FnOnce(&mut EntityCommands<'_>)) {
        command(&mut self.world().commands().entity(entity));
        self.world().flush();
    }

    pub fn spawn(&mut self, application: impl Into<Application<Fx, Entity>>) -> Entity {
        let entity = self.world().spawn_empty().id();
        self.command(entity, |target| _ = target.apply_effect(application));
        entity
    }

    pub fn effects(&mut self, entity: Entity) -> Mut<'_, Effects> {
        self.world().get_mut(entity).unwrap()
    }

    pub fn remaining(&mut self, entity: Entity, effect: Fx) -> Option<f32> {
        self.effects(entity).get(effect).map(|live| live.remaining)
    }

    /// The messages since the last call.
    pub fn events(&mut self) -> Vec<EffectEvent<Fx>> {
        std::mem::take(&mut self.world().resource_mut::<EventLog>().messages)
    }

    pub fn changes(&mut self) -> Vec<(f32, Change<StatusTag>)> {
        self.events().iter().map(|event| (event.at.elapsed(), event.change)).collect()
    }
}
