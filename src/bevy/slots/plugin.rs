use core::{fmt::Debug, marker::PhantomData};

use bevy_app::{App, Plugin};
use bevy_ecs::entity::MapEntities;
use bevy_ecs::schedule::ScheduleLabel;

use super::StatusSlot;
use crate::bevy::Seconds;
use crate::bevy::per_type::map_fields_of;
use crate::bevy::readout::{ReadoutRow, add_readout};
use crate::bevy::run::{ComponentSyncs, Step, add_runner};
use crate::slot::ExclusiveState;

/// Makes [`StatusSlot`]s of one state type work. Add one for each type.
///
/// ```
/// use bevy_app::{App, Update};
/// use statusfx::ExclusiveState;
/// use statusfx::bevy::SlotPlugin;
///
/// #[derive(Clone, PartialEq)]
/// struct Guard;
/// impl ExclusiveState for Guard {
///     type Time = u32; // frames
/// }
///
/// App::new().add_plugins(SlotPlugin::<Guard>::each_run(Update, 1));
/// ```
pub struct SlotPlugin<S> {
    step: Step,
    add_readout: Option<fn(&mut App)>,
    state: PhantomData<S>,
}

impl<S: ExclusiveState + Clone + Send + Sync + 'static> SlotPlugin<S> {
    /// As [`EffectsPlugin::new`](crate::bevy::EffectsPlugin::new).
    pub fn new(schedule: impl ScheduleLabel) -> Self
    where
        S::Time: Seconds,
    {
        Self { step: Step::from_bevy(schedule.intern()), add_readout: None, state: PhantomData }
    }

    /// As [`EffectsPlugin::each_run`](crate::bevy::EffectsPlugin::each_run).
    #[track_caller]
    pub fn each_run(schedule: impl ScheduleLabel, dt: S::Time) -> Self {
        Self { step: Step::each_run(schedule.intern(), dt), add_readout: None, state: PhantomData }
    }

    /// As [`EffectsPlugin::with_mapped_fields`](crate::bevy::EffectsPlugin::with_mapped_fields).
    #[must_use]
    pub fn with_mapped_fields(self) -> Self
    where
        S: MapEntities,
    {
        map_fields_of::<S>();
        self
    }

    /// As [`EffectsPlugin::with_readout`](crate::bevy::EffectsPlugin::with_readout).
    #[must_use]
    pub fn with_readout(self) -> Self
    where
        S: Debug,
    {
        let add = |app: &mut App| {
            add_readout(app, |status: &StatusSlot<S>, _, readout| {
                let slot = status.get();
                let row = |state| ReadoutRow::new(state, slot.remaining(), slot.fill());
                readout.rows.extend(slot.state().map(row));
            });
        };
        Self { add_readout: Some(add), ..self }
    }
}

impl<S: ExclusiveState + Clone + Send + Sync + 'static> Plugin for SlotPlugin<S> {
    fn build(&self, app: &mut App) {
        add_runner::<StatusSlot<S>>(app, self.step, ComponentSyncs::default());
        self.add_readout.inspect(|add| add(app));
    }
}
