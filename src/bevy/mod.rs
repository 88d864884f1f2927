//! Slots and effect sets as Bevy components. The plugin schedules and forwards, and holds no rule.
//!
//! ```
//! use bevy_app::{App, Update};
//! use bevy_ecs::prelude::{Component, On, Query};
//! use statusfx::bevy::{EffectEvent, EffectsPlugin, StatusCommands, StatusEffects};
//! use statusfx::{Rule, Rules};
//!
//! statusfx::effects! { enum Fx { Poison } }
//!
//! #[derive(Component)]
//! struct Health(f32);
//!
//! fn hurt(event: On<EffectEvent<Fx>>, mut targets: Query<&mut Health>) {
//!     if let Ok(mut health) = targets.get_mut(event.entity) {
//!         health.0 -= 2.0 * event.potency();
//!     }
//! }
//!
//! let poison = Rule::lasting(5.0).period(1.0).pulse_on_apply();
//! let rules = Rules::builder().effect(Fx::Poison, poison).build()?;
//! let mut app = App::new();
//! app.add_plugins((bevy_time::TimePlugin, EffectsPlugin::new(Update).with_rules(&rules)));
//! app.add_observer(hurt);
//!
//! let orc = app.world_mut().commands().spawn(Health(20.0)).apply_effect(Fx::Poison).id();
//! app.update();
//! assert!(app.world().get::<StatusEffects<Fx>>(orc).unwrap().has(Fx::Poison));
//! assert_eq!(app.world().get::<Health>(orc).unwrap().0, 18.0);
//! # Ok::<(), statusfx::RuleError>(())
//! ```

mod clock;
mod commands;
mod effects;
mod key;
mod messages;
mod per_type;
mod readout;
#[cfg(feature = "serde")]
mod reflect;
mod run;
mod slots;

pub use clock::{Seconds, StatusClock};
pub use commands::StatusCommands;
#[cfg(feature = "bevy_asset")]
pub use effects::CatalogFailure;
pub use effects::{
    Cue, EffectRules, EffectsPlugin, StartingEffects, StatusEffects, any_has_effect,
    event_is_about, set_rules,
};
pub use messages::{EffectEvent, Refused, SlotChange, SlotEvent};
pub use readout::{ReadoutRow, ReadoutStat, StatusReadout};
pub use run::{StatusOrder, StatusSystems, send_events};
pub use slots::{SlotPlugin, StatusSlot};
