//! The slot's rules, in every backend and at every frame rate.

use statusfx::{Applied, EntityId, ExclusiveSlot, ExclusiveState, Refusal, StatusTable, TimeError};

use crate::kinds::key;
use crate::sim::{Frames, RATES, assert_times};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Power {
    Star,
    Ghost,
}
use Power::{Ghost, Star};

impl ExclusiveState for Power {
    type Time = f32;
}

trait SlotBackend {
    fn apply(&mut self, state: Power, duration: f32) -> Applied<Power>;
    fn step(&mut self, dt: f32);
    fn get(&self) -> ExclusiveSlot<Power>;
}

fn create_slot_backends() -> Vec<Box<dyn SlotBackend>> {
    vec![
        Box::new(ExclusiveSlot::new()),
        Box::new(StatusTable::new()),
        #[cfg(feature = "bevy")]
        Box::new(in_bevy::create_backend()),
    ]
}

#[cfg(feature = "bevy")]
mod in_bevy {
    use bevy_app::{App, Update};
    use bevy_ecs::entity::Entity;
    use statusfx::bevy::{SlotPlugin, StatusSlot};
    use statusfx::{Applied, ExclusiveSlot};

    use super::{Power, SlotBackend};
    use crate::sim::plugin::{app_with, run_frame};

    pub fn create_backend() -> (App, Entity) {
        let mut app = app_with(SlotPlugin::<Power>::new(Update));
        let entity = app.world_mut().spawn(StatusSlot::<Power>::default()).id();
        (app, entity)
    }

    impl SlotBackend for (App, Entity) {
        fn apply(&mut self, state: Power, duration: f32) -> Applied<Power> {
            self.0.world_mut().get_mut::<StatusSlot<Power>>(self.1).unwrap().apply(state, duration)
        }

        fn step(&mut self, dt: f32) {
            run_frame(&mut self.0, dt);
        }

        fn get(&self) -> ExclusiveSlot<Power> {
            self.0.world().get::<StatusSlot<Power>>(self.1).unwrap().get()
        }
    }
}

impl SlotBackend for ExclusiveSlot<Power> {
    fn apply(&mut self, state: Power, duration: f32) -> Applied<Power> {
        self.apply(state, duration)
    }

    fn step(&mut self, dt: f32) {
        self.tick(dt);
    }

    fn get(&self) -> Self {
        *self
    }
}

impl SlotBackend for StatusTable<EntityId, ExclusiveSlot<Power>> {
    fn apply(&mut self, state: Power, duration: f32) -> Applied<Power> {
        self.apply(key(0), state, duration)
    }

    fn step(&mut self, dt: f32) {
        self.tick(dt);
    }

    fn get(&self) -> ExclusiveSlot<Power> {
        self.get(key(0))
    }
}

struct Run(Box<dyn SlotBackend>, Frames);

impl Run {
    fn at(&mut self, time: f64) -> &mut dyn SlotBackend {
        self.1.run_to(time, |dt| self.0.step(dt));
        &mut *self.0
    }

    #[track_caller]
    fn assert_slot(&mut self, time: f64, state: Option<Power>, remaining_peak_fill: [f32; 3]) {
        let slot = self.at(time).get();
        assert_eq!(slot.state(), state.as_ref());
        assert_times(&[slot.remaining(), slot.peak(), slot.fill()], &remaining_peak_fill);
    }
}

/// Each run starts with a star of this duration.
fn for_each_backend(first: f32, script: impl Fn(&mut Run)) {
    for rate in RATES {
        for mut backend in create_slot_backends() {
            assert_eq!(backend.apply(Star, first), Applied::Started);
            script(&mut Run(backend, Frames { rate, now: 0.0 }));
        }
    }
}

#[test]
fn the_same_state_adds_time_and_raises_the_peak() {
    for_each_backend(5.0, |run| {
        assert_eq!(run.at(2.0).apply(Star, 5.0), Applied::Extended);
        run.assert_slot(2.0, Some(Star), [8.0, 8.0, 1.0]);
        run.assert_slot(6.0, Some(Star), [4.0, 8.0, 0.5]);
        run.assert_slot(10.0, None, [0.0; 3]);
    });
}

#[test]
fn a_small_addition_leaves_the_peak() {
    for_each_backend(10.0, |run| {
        run.at(8.0).apply(Star, 1.0);
        run.assert_slot(8.0, Some(Star), [3.0, 10.0, 0.3]);
    });
}

#[test]
fn time_adds_to_the_remaining_time_not_to_the_first_duration() {
    for_each_backend(10.0, |run| {
        run.at(8.0).apply(Star, 10.0);
        run.assert_slot(8.0, Some(Star), [12.0, 12.0, 1.0]);
    });
}

#[test]
fn another_state_replaces_timer_and_peak() {
    for_each_backend(10.0, |run| {
        assert_eq!(run.at(1.0).apply(Ghost, 2.0), Applied::Replaced(Star));
        run.assert_slot(1.0, Some(Ghost), [2.0, 2.0, 1.0]);
        run.assert_slot(3.0, None, [0.0; 3]);
    });
}

#[test]
fn expiry_resets_the_peak() {
    for_each_backend(10.0, |run| {
        assert_eq!(run.at(11.0).apply(Star, 2.0), Applied::Started);
        run.assert_slot(11.0, Some(Star), [2.0, 2.0, 1.0]);
    });
}

#[test]
fn a_bad_duration_is_refused_and_changes_nothing() {
    use TimeError::{Negative, NotANumber, TooShort};
    for_each_backend(5.0, |run| {
        for (duration, reason) in [
            (0.0, TooShort),
            (-0.0, TooShort),
            (50e-6, TooShort),
            (f32::NAN, NotANumber),
            (-3.0, Negative),
        ] {
            assert_eq!(
                run.at(0.0).apply(Ghost, duration),
                Applied::Refused(Refusal::BadTime(reason))
            );
        }
        run.assert_slot(0.0, Some(Star), [5.0, 5.0, 1.0]);
    });
}

#[test]
fn extending_by_the_largest_value_never_shortens() {
    for_each_backend(3944.0, |run| {
        let mut before = run.at(1.0).get().remaining();
        for _ in 0..2 {
            run.at(1.0).apply(Star, f32::MAX);
            let after = run.at(1.0).get().remaining();
            assert!(after >= before && after > 1e9 && after.is_finite());
            before = after;
        }
    });
}

#[test]
fn an_infinite_duration_never_expires() {
    for_each_backend(f32::INFINITY, |run| {
        run.at(2.0).apply(Star, 1.0);
        let slot = run.at(5.0).get();
        assert_eq!(
            (slot.remaining(), slot.peak(), slot.fill()),
            (f32::INFINITY, f32::INFINITY, 1.0)
        );
    });
}
