//! The calls and reads of a set, under the same names.

use bevy_ecs::prelude::Entity;

use super::StatusEffects;
use crate::bevy::run::Timed;
use crate::call::{Answer, Application, Effect, InstanceId, IntoApplication, IntoSelect, Signal};
use crate::number::Number;
use crate::refusal::Refusal;
use crate::rules::Modifier;
use crate::set::{Effects, LiveEffect, RefusalExplanation, StatExplanation};

macro_rules! calls {
    ($(fn $name:ident $(<$n:ident>)? ($($argument:ident: $type:ty),*) -> $answer:ty;)*) => {$(
        #[doc = concat!("As [`EffectSet::", stringify!($name), "`](crate::EffectSet::", stringify!($name), ").")]
        #[inline]
        pub fn $name $(<$n: Number>)? (&mut self, $($argument: $type),*) -> $answer {
            self.edit(|effects| effects.$name($($argument),*))
        }
    )*};
}

/// `$from` is `self.set` where the time makes no difference.
macro_rules! reads {
    ($this:ident, $from:expr; $(
        fn $name:ident $(<$n:ident>)? ($($argument:ident: $type:ty),*) -> $answer:ty;
    )*) => {$(
        #[doc = concat!("As [`EffectSet::", stringify!($name), "`](crate::EffectSet::", stringify!($name), ").")]
        #[inline]
        pub fn $name $(<$n: Number>)? (&$this, $($argument: $type),*) -> $answer {
            $from.$name($($argument),*)
        }
    )*};
}

impl<E: Effect + Send + Sync> StatusEffects<E> {
    /// As [`EffectSet::apply`](crate::EffectSet::apply).
    #[inline]
    pub fn apply(&mut self, application: impl IntoApplication<E, Entity>) -> Answer<InstanceId> {
        // In a crowd each part of the component is a cache miss, and this way they overlap.
        self.prefetch();
        self.prefetch_contents();
        if self.is_waiting() {
            return self.refuse(application.into());
        }
        self.change(|set| set.apply(application))
    }

    /// Filling a `default()` component before it is spawned is an easy slip, so it is logged.
    #[cold]
    fn refuse(&mut self, application: Application<E, Entity>) -> Answer<InstanceId> {
        static WARNING: std::sync::Once = std::sync::Once::new();
        WARNING.call_once(|| {
            log::warn!(
                "{:?} was refused, as its `StatusEffects` has no rules yet: use `apply_effect`, \
                 which waits for them, or `StatusEffects::with_rules`",
                application.effect
            );
        });
        self.set.refuse(application, Refusal::NoRules);
        Answer::Refused(Refusal::NoRules)
    }

    /// As [`EffectSet::can_apply`](crate::EffectSet::can_apply).
    pub fn can_apply(&self, application: impl IntoApplication<E, Entity>) -> Answer<InstanceId> {
        if self.is_waiting() {
            return Answer::Refused(Refusal::NoRules);
        }
        self.view().can_apply(application)
    }

    calls! {
        fn copy_from(from: Effects<'_, E, Entity>, selector: impl IntoSelect<E, Entity>) -> Answer;
        fn remove(selector: impl IntoSelect<E, Entity>) -> Answer;
        fn cleanse(selector: impl IntoSelect<E, Entity>) -> Answer;
        fn reset(selector: impl IntoSelect<E, Entity>) -> Answer;
        fn set_base<N>(stat: E::Stat, base: N) -> Answer;
        fn end_source(source: Entity) -> Answer;
        fn signal(signal: impl Into<Signal<E::Signal, Entity>>) -> Answer;
        fn add_stacks(selector: impl IntoSelect<E, Entity>, count: i32) -> Answer;
        fn spend<N>(selector: impl IntoSelect<E, Entity>, amount: N) -> N;
        fn extend(selector: impl IntoSelect<E, Entity>, by: E::Time) -> Answer;
        fn shorten(selector: impl IntoSelect<E, Entity>, by: E::Time) -> Answer;
        fn set_period(selector: impl IntoSelect<E, Entity>, period: E::Time) -> Answer;
        fn set_pulse_speed(selector: impl IntoSelect<E, Entity>, speed: f64) -> Answer;
        fn pause(selector: impl IntoSelect<E, Entity>) -> Answer;
        fn unpause(selector: impl IntoSelect<E, Entity>) -> Answer;
        fn set_halted(halted: bool) -> Answer;
        fn set_rate(rate: f64) -> Answer;
    }

    reads! {
        self, self.set;
        fn has(selector: impl IntoSelect<E, Entity>) -> bool;
        fn stacks(selector: impl IntoSelect<E, Entity>) -> u32;
        fn len() -> usize;
        fn is_empty() -> bool;
        fn has_tag(tag: E::Tag) -> bool;
        fn stat<N>(stat: E::Stat, base: N) -> N;
        fn stat_value(stat: E::Stat) -> f64;
        fn base(stat: E::Stat) -> f64;
        fn rate() -> f64;
        fn revision() -> u32;
    }

    reads! {
        self, self.view();
        fn get(selector: impl IntoSelect<E, Entity>) -> Option<LiveEffect<'_, E, Entity>>;
        fn select(selector: impl IntoSelect<E, Entity>)
            -> impl Iterator<Item = LiveEffect<'_, E, Entity>>;
        fn explain_stat<N>(stat: E::Stat, base: N) -> StatExplanation<'_, E, Entity>;
        fn explain_refusal(application: impl IntoApplication<E, Entity>)
            -> Option<RefusalExplanation<'_, E, Entity>>;
        fn iter() -> impl Iterator<Item = LiveEffect<'_, E, Entity>>;
        fn explain(stat: E::Stat) -> impl Iterator<Item = (LiveEffect<'_, E, Entity>, Modifier)>;
    }
}
