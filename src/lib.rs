//! Status effects for games: power-ups, buffs, poisons, stuns and shields. They are exact at any
//! frame rate, and tied to no engine.
//!
//! An [`ExclusiveSlot`] holds one timed state, such as a power-up. The [`HasStatus`] trait gives a slot
//! to any entity, and [`tick_all`] ticks a slotmap, a slice or an iterator of them.
//!
//! ```
//! use slotmap::SlotMap;
//! use statusfx::{ExclusiveSlot, ExclusiveState, HasStatus, tick_all};
//!
//! #[derive(PartialEq)]
//! enum Power { Star, Ghost }
//! impl ExclusiveState for Power { type Time = f32; }
//!
//! #[derive(Default)]
//! struct Ship { power: ExclusiveSlot<Power> }
//! #[derive(Default)]
//! struct Turret { power: ExclusiveSlot<Power> }
//!
//! impl HasStatus<Power> for Ship {
//!     fn status(&self) -> &ExclusiveSlot<Power> { &self.power }
//!     fn status_mut(&mut self) -> &mut ExclusiveSlot<Power> { &mut self.power }
//! }
//! impl HasStatus<Power> for Turret {
//!     fn status(&self) -> &ExclusiveSlot<Power> { &self.power }
//!     fn status_mut(&mut self) -> &mut ExclusiveSlot<Power> { &mut self.power }
//! }
//!
//! let mut ships = SlotMap::new();
//! let player = ships.insert(Ship::default());
//! ships[player].apply_status(Power::Star, 5.0);
//! ships[player].apply_status(Power::Star, 5.0); // the same state adds time
//! let mut turret = Turret::default();
//! turret.apply_status(Power::Star, 5.0);
//! turret.apply_status(Power::Ghost, 3.0); // another state replaces it
//!
//! tick_all(&mut ships, 4.0);
//! assert_eq!(ships[player].status().fill(), 0.6); // for a HUD bar
//! assert_eq!(tick_all([&mut turret], 4.0).count(), 1); // it yields each expiry
//! ```
//!
//! # Many effects on one entity
//!
//! Declare your effects, give each a [`Rule`], and keep an [`EffectSet`] on each entity. Then call
//! [`apply`](EffectSet::apply) when something lands, and [`tick`](EffectSet::tick) once a frame.
//!
//! ```
//! use statusfx::{EffectSet, Rule, Rules};
//!
//! statusfx::effects! { enum Fx { Poison } }
//! // A poison lasts five seconds, and deals 4 once a second.
//! let poison = Rule::lasting(5.0).period(1.0).potency(4.0);
//! let rules = Rules::builder().effect(Fx::Poison, poison).build()?;
//! let mut orc = EffectSet::<Fx>::with_rules(&rules);
//! let mut health = 100.0;
//!
//! orc.apply(Fx::Poison);
//! for _frame in 0..300 {
//!     // Every start, pulse and end comes out of this one loop.
//!     for event in orc.tick(1.0 / 60.0) {
//!         health -= event.potency(); // zero unless it is a pulse
//!     }
//! }
//! assert_eq!(health, 80.0);
//! # Ok::<(), statusfx::RuleError>(())
//! ```
//!
//! The library keeps the time and the rules. Health, targeting and what "stunned" means stay with
//! your game.
//!
//! # Stats and tags
//!
//! An effect can modify a number of yours, or grant a tag for your systems to ask about. To get an
//! event when a stat changes, [`watch`](RulesBuilder::watch) it.
//!
//! ```
//! use statusfx::{Effect, EffectSet, Modifier, Rule, Rules};
//!
//! statusfx::effects! {
//!     enum Fx { Chill, Frozen }
//!     enum Attr: Stat { Speed }
//!     enum Mark: Tag { Helpless }
//! }
//! let chill = Rule::lasting(4.0).stacks(3).modifies(Attr::Speed, Modifier::Percent(-10.0));
//! let frozen = Rule::lasting(2.0).grants(Mark::Helpless);
//! let rules = Rules::builder().effect(Fx::Chill, chill).effect(Fx::Frozen, frozen).build()?;
//! let mut orc = EffectSet::<Fx>::with_rules(&rules);
//!
//! orc.apply(Fx::Chill.stacks(2));
//! assert_eq!(orc.stat(Attr::Speed, 100), 80); // the base, 100, is yours
//!
//! orc.apply(Fx::Frozen);
//! assert!(orc.has_tag(Mark::Helpless));
//! # Ok::<(), statusfx::RuleError>(())
//! ```
//!
//! # Triggers
//!
//! A rule can react to what happens to its own effect. It can also react to a signal that the game
//! sends, such as a hit or the start of a turn.
//!
//! ```
//! use statusfx::{Do, Effect, EffectSet, Rule, Rules, When};
//!
//! statusfx::effects! {
//!     enum Fx { Sleep, Groggy }
//!     enum Word: Signal { Damaged }
//! }
//! // Damage wakes a sleeper, who is then groggy.
//! let wake = [Do::end(), Do::apply(Fx::Groggy.lasting(3.0))];
//! let sleep = Rule::lasting(30.0).on(When::signal(Word::Damaged), wake);
//! let rules = Rules::builder().effect(Fx::Sleep, sleep).build()?;
//! let mut orc = EffectSet::<Fx>::with_rules(&rules);
//!
//! orc.apply(Fx::Sleep);
//! orc.signal(Word::Damaged);
//! assert!(orc.has(Fx::Groggy) && !orc.has(Fx::Sleep));
//! # Ok::<(), statusfx::RuleError>(())
//! ```
//!
//! # Where next
//!
//! The [guide](manual::guide) has a short recipe for each mechanic, and [rules](manual::rules) has
//! the exact answers.
//!
//! | For | See |
//! | --- | --- |
//! | declaring effects, tags, stats and signals, or counting in turns | [`effects!`] |
//! | stacks, pulses, groups, tags, charges and stats | [`Rule`], [`Modifier`], [`RulesBuilder`] |
//! | a spell's level, potency or size of shield | [`Level`], [`Application`] |
//! | what applying an effect again does | [`Reapply`], [`Merge`] |
//! | triggers | [`When`], [`Do`], [`Signal`] |
//! | what happened, and HUD rows | [`Event`], [`LiveEffect`] |
//! | one timed state at a time, with no rules | [`ExclusiveSlot`], [`HasStatus`] |
//! | crowds, at a cost that follows the events due | [`StatusTable`] |
//! | effects from TOML, RON or JSON | [catalogs](manual::catalogs) |
//! | saves, rollback and networking | [saving](manual::saving) |
//! | Bevy | [the plugin](manual::bevy) |
//! | a program written for 0.2 or 0.1 | [the changelog](manual::changelog) |
//!
//! # Features
//!
//! | Feature | Adds |
//! | --- | --- |
//! | `std` (default) | `std` in the dependencies; the crate itself needs only `alloc` and atomics |
//! | `starship` (default) | `starship`, the state of a space game |
//! | `serde` | `save`, `load` and `state_hash` on the stores, and `Catalog` for rules from files |
//! | `bevy` | `bevy`, the plugin |
//! | `bevy_asset` | catalogs as Bevy assets, with hot reload |
#![no_std]

extern crate alloc;
#[cfg(feature = "bevy")]
extern crate std;

#[cfg(feature = "bevy")]
pub mod bevy;
mod cache;
mod call;
#[cfg(feature = "serde")]
mod catalog;
#[cfg(feature = "serde")]
mod encoding;
mod engine;
mod event;
mod hash;
mod kinds;
mod rules;
mod set;
mod state;
mod timer;
// Its examples need other crates, so they run as the test harness's doctests.
#[cfg(all(doc, not(doctest)))]
pub mod manual;
mod number;
mod prefetch;
mod refusal;
mod slot;
#[cfg(feature = "starship")]
pub mod starship;
mod table;
mod time;

// After the stores, since rustdoc lists their methods in the order of the modules.
#[cfg(feature = "serde")]
mod prediction;
#[cfg(feature = "serde")]
mod save;

#[doc(hidden)]
pub use call::{__NotInScenes, __Scenes};
pub use call::{
    Answer, Application, Effect, InstanceId, IntoApplication, IntoSelect, Select, Signal,
};
#[cfg(feature = "serde")]
pub use catalog::{
    Catalog, CatalogError, CatalogFile, CatalogTime, EffectId, SignalId, StatId, TagId,
};
pub use event::{Change, EndReason, Event};
pub use kinds::Kind;
#[cfg(feature = "serde")]
pub use kinds::Name;
pub use number::Number;
#[cfg(feature = "serde")]
pub use prediction::{Packet, PredictedSet, PredictionError};
pub use refusal::Refusal;
pub use rules::{
    Do, Grouping, Instances, Level, Merge, Modifier, Reapply, Rule, RuleError, RuleInfo, Rules,
    RulesBuilder, ScaledModifier, StackExpiry, TagOrEffect, When,
};
#[cfg(feature = "serde")]
pub use save::{LoadError, Loaded, SaveStore, SavedSet, SavedTable};
pub use set::{
    EffectSet, Effects, EffectsMut, LiveEffect, ModifierLine, Omission, RefusalCause,
    RefusalExplanation, SetTick, StatExplanation,
};
pub use slot::{
    Applied, ExclusiveSlot, ExclusiveState, Expired, HasStatus, StatusItem, TickAll, tick_all,
};
pub use table::{BadKey, EntityId, MAX_ENTITIES, StatusTable, Store, TableKey, TableTick};
pub use time::{GameTime, MAX_TICKS, Moment, Ticks, TimeError};

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;
