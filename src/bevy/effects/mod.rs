//! Effect sets on entities.

mod calls;
#[cfg(feature = "bevy_asset")]
mod catalog;
#[cfg(feature = "bevy_asset")]
mod catalog_asset;
mod commands;
mod component;
mod conditions;
mod cues;
mod markers;
mod plugin;
mod readout;
mod rules;
#[cfg(feature = "serde")]
mod save;
mod starting_effects;
mod stats;

#[cfg(feature = "bevy_asset")]
pub use catalog_asset::CatalogFailure;
pub use commands::set_rules;
pub use component::StatusEffects;
pub use conditions::{any_has_effect, event_is_about};
pub use cues::Cue;
pub use plugin::EffectsPlugin;
pub use rules::EffectRules;
pub use starting_effects::StartingEffects;

pub(super) use commands::{apply, edit};
