//! What the plugin adds to the rules, in headless apps.

#[cfg(feature = "bevy_asset")]
mod assets;
mod component_sync;
mod data;
mod events;
mod game;
mod guards;
mod lifecycle;
#[cfg(feature = "serde")]
mod mapping;
mod order;
mod random;
mod reactions;
#[cfg(feature = "serde")]
mod saves;
mod setup;
mod watched_stats;
