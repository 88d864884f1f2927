//! The effects of one entity, and all that can be worked out from them without changing them.

mod bases;
mod checks;
mod clocks;
mod despawned;
mod entity;
mod extension;
#[cfg(feature = "serde")]
mod hash;
mod instance;
mod magnitudes;
mod plan;
pub(crate) mod ranking;
mod record;
#[cfg(feature = "serde")]
mod renumber;
mod reported;
mod select;
mod stack_magnitudes;
mod stacks;
pub(crate) mod stats;
mod sub_timers;
mod view;

pub use entity::State;

pub(crate) use checks::Refused;
pub(crate) use clocks::Clocks;
pub(crate) use despawned::{DespawnedSources, hash_source};
pub(crate) use entity::{Counters, DueTimers, MAX_EFFECTS};
pub(crate) use extension::{
    Bases, LadderState, OrphanedCooldowns, Rounds, TriggerState, TriggerStates, moved_wait,
};
pub(crate) use instance::{Flag, Instance};
pub(crate) use plan::{Join, Plan, full_charges};
#[cfg(feature = "serde")]
pub(crate) use record::{BaseRecord, PulseRecord, TagRecord};
pub(crate) use record::{
    CooldownRecord, EffectRecord, EndlessBy, LadderRecord, MagnitudeRecord, Record, StackRecord,
    TriggerRecord, recorded_clocks,
};
pub(crate) use reported::Reported;
#[cfg(feature = "serde")]
pub(crate) use reported::ReportedInstance;
pub(crate) use stack_magnitudes::StackMagnitudes;
pub(crate) use sub_timers::{SourceShare, SubTimer, SubTimers};
pub(crate) use view::View;
