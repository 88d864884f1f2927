use super::Effects;
use crate::cache::{CacheRef, InlineCache};
use crate::call::{
    Answer, Application, Effect, InstanceId, IntoApplication, IntoSelect, Select, SelectorKind,
    Signal,
};
use crate::engine::Engine;
use crate::event::EndReason;
use crate::number::{Bounds, Number, narrow, widen_to_decimal};
use crate::refusal::Refusal;
use crate::rules::Rules;
use crate::state::EffectRecord;
use crate::time::{Span, Speed};

/// An entity's effects, lent to be changed where they live.
///
/// Each method is [`EffectSet`](crate::EffectSet)'s of the same name, and has the same answer.
///
/// ```
/// use statusfx::{Effect, EffectSet, EntityId, Rules, StatusTable};
///
/// statusfx::effects! { enum Fx { Stun } }
/// let mut table = StatusTable::<_, EffectSet<Fx>>::with_rules(&Rules::default());
/// let orc = EntityId { index: 0, generation: 0 };
/// table.apply(orc, Fx::Stun.lasting(2.0));
///
/// // An answer comes back out of the closure.
/// let answer = table.edit(orc, |effects| effects.extend(Fx::Stun, 1.0));
/// assert!(answer.is_done());
/// ```
pub struct EffectsMut<'a, E: Effect, Src = ()> {
    /// `None` for an entity that is gone or has no rules yet, on which every call is refused.
    pub(crate) engine: Option<&'a mut Engine<'a, E, Src>>,
    pub(crate) rules: &'a Rules<E>,
    /// The one source whose effects the calls may select.
    pub(crate) only: Option<Src>,
}

impl<'a, E: Effect, Src: Clone + PartialEq> EffectsMut<'a, E, Src> {
    /// Lends `engine` to the game. With `only`, selections cover only that source's effects.
    #[inline(always)]
    pub(crate) fn lend<R>(
        engine: &'a mut Engine<'a, E, Src>,
        rules: &'a Rules<E>,
        only: Option<Src>,
        edit: impl FnOnce(&mut EffectsMut<'_, E, Src>) -> R,
    ) -> R {
        engine.catch_up();
        edit(&mut EffectsMut { engine: Some(engine), rules, only })
    }

    /// The effects as they stand, to read.
    pub fn view(&self) -> Effects<'_, E, Src> {
        Effects {
            state: self.engine.as_ref().map(|engine| &*engine.state),
            rules: self.rules,
            despawned: self.engine.as_ref().and_then(|engine| engine.despawned),
            now: self.engine.as_ref().map_or(0, |engine| engine.clocks.now),
            cache: self
                .engine
                .as_ref()
                .map_or(CacheRef::Set(&InlineCache::UNKNOWN), |engine| engine.cache.as_ref()),
        }
    }

    /// Makes a call that may move any timer.
    #[inline]
    fn call<T>(
        &mut self,
        call: impl FnOnce(&mut Engine<'a, E, Src>) -> Result<T, Refusal>,
    ) -> Answer<T> {
        self.call_tracking_deadline(|engine| {
            engine.mark_deadline_dirty();
            call(engine)
        })
    }

    /// Makes a call that keeps the engine's deadline up to date by itself.
    #[inline(always)]
    fn call_tracking_deadline<T>(
        &mut self,
        call: impl FnOnce(&mut Engine<'a, E, Src>) -> Result<T, Refusal>,
    ) -> Answer<T> {
        let Some(engine) = &mut self.engine else {
            let is_placeholder = self.rules.compiled().is_placeholder;
            return Answer::Refused(if is_placeholder {
                Refusal::NoRules
            } else {
                Refusal::NoEntity
            });
        };
        let result = call(engine);
        engine.answer(result)
    }

    fn narrowed(&self, selector: Select<E, Src>) -> Select<E, Src> {
        match &self.only {
            Some(only) if selector.source.as_ref().is_some_and(|source| source != only) => {
                Select::new(SelectorKind::Nothing)
            }
            Some(only) => selector.by(only.clone()),
            None => selector,
        }
    }

    /// Runs `change` on each selected instance, unless its argument is a refusal.
    fn each<A: Copy>(
        &mut self,
        selector: Select<E, Src>,
        argument: Result<A, Refusal>,
        change: impl Fn(&mut Engine<'a, E, Src>, usize, A) -> bool,
    ) -> Answer {
        self.each_by(selector, argument, |engine, index, _, argument| {
            change(engine, index, argument)
        })
    }

    /// The same for a change that can touch one source's stacks or magnitudes alone.
    fn each_by<A: Copy>(
        &mut self,
        selector: Select<E, Src>,
        argument: Result<A, Refusal>,
        change: impl Fn(&mut Engine<'a, E, Src>, usize, Option<&Src>, A) -> bool,
    ) -> Answer {
        let selector = self.narrowed(selector);
        self.call(|engine| {
            let argument = argument?;
            engine.change_each(selector, |engine, index, by| change(engine, index, by, argument))
        })
    }

    fn end(&mut self, selector: Select<E, Src>, reason: EndReason) -> Answer {
        self.each_by(selector, Ok(reason), Engine::remove)
    }

    /// Applies an effect.
    #[inline(always)]
    pub fn apply(&mut self, application: impl IntoApplication<E, Src>) -> Answer<InstanceId> {
        self.apply_borrowed(&application.into())
    }

    #[inline(always)]
    pub(crate) fn apply_borrowed(
        &mut self,
        application: &Application<E, Src>,
    ) -> Answer<InstanceId> {
        self.call_tracking_deadline(|engine| engine.apply(application))
    }

    /// Copies live effects from another entity.
    pub fn copy_from(
        &mut self,
        from: Effects<'_, E, Src>,
        selector: impl IntoSelect<E, Src>,
    ) -> Answer {
        let chosen = from.selected(self.narrowed(selector.into()));
        self.call(|engine| {
            let view = from.at_now().ok_or(Refusal::NoMatch)?;
            let (mut copied, mut first_refusal) = (0, None);
            for instance in chosen {
                match engine.copy(EffectRecord::of(view, instance, E::clone)) {
                    Ok(_) => copied += 1,
                    Err(refusal) => first_refusal = first_refusal.or(Some(refusal)),
                }
            }
            if copied > 0 { Ok(copied) } else { Err(first_refusal.unwrap_or(Refusal::NoMatch)) }
        })
    }

    /// Ends effects, as removed.
    pub fn remove(&mut self, selector: impl IntoSelect<E, Src>) -> Answer {
        self.end(selector.into(), EndReason::Removed)
    }

    /// Ends effects, as cleansed.
    pub fn cleanse(&mut self, selector: impl IntoSelect<E, Src>) -> Answer {
        self.end(selector.into(), EndReason::Cleansed)
    }

    /// Ends effects without running their triggers, and clears cooldowns and ladders.
    pub fn reset(&mut self, selector: impl IntoSelect<E, Src>) -> Answer {
        let selector = self.narrowed(selector.into());
        self.call(|engine| engine.reset(selector))
    }

    /// Sets the entity's own base for a stat.
    pub fn set_base<N: Number>(&mut self, stat: E::Stat, base: N) -> Answer {
        self.call_tracking_deadline(|engine| engine.set_base(stat, widen_to_decimal(base)))
    }

    /// Removes the effects that end with this source.
    pub fn end_source(&mut self, source: Src) -> Answer {
        self.end(Select::new(SelectorKind::EndsWithSource).by(source), EndReason::Removed)
    }

    /// Sends a signal, and counts the triggers that it fires.
    pub fn signal(&mut self, signal: impl Into<Signal<E::Signal, Src>>) -> Answer {
        let only = self.only.clone();
        self.call_tracking_deadline(|engine| engine.signal(signal.into(), only.as_ref()))
    }

    /// Adds stacks, or takes them off.
    pub fn add_stacks(&mut self, selector: impl IntoSelect<E, Src>, count: i32) -> Answer {
        self.each(selector.into(), Ok(count.into()), Engine::add_stacks)
    }

    /// Spends charges, and returns the overflow.
    pub fn spend<N: Number>(&mut self, selector: impl IntoSelect<E, Src>, amount: N) -> N {
        let (selector, requested) = (self.narrowed(selector.into()), widen_to_decimal(amount));
        match self.call(|engine| engine.spend(selector, requested)) {
            Answer::Done(overflow) => narrow(overflow, overflow, &Bounds::OPEN),
            Answer::Refused(_) => amount,
        }
    }

    /// Adds time to effects.
    pub fn extend(&mut self, selector: impl IntoSelect<E, Src>, by: E::Time) -> Answer {
        self.each_by(selector.into(), Span::duration(by).map_err(Refusal::from), Engine::extend)
    }

    /// Takes time off effects.
    pub fn shorten(&mut self, selector: impl IntoSelect<E, Src>, by: E::Time) -> Answer {
        self.each_by(selector.into(), Span::duration(by).map_err(Refusal::from), Engine::shorten)
    }

    /// Changes the period of effects that pulse.
    pub fn set_period(&mut self, selector: impl IntoSelect<E, Src>, period: E::Time) -> Answer {
        self.each(selector.into(), Span::period(period).map_err(Refusal::from), Engine::set_period)
    }

    /// Makes effects pulse this many times as often as their period says.
    pub fn set_pulse_speed(&mut self, selector: impl IntoSelect<E, Src>, speed: f64) -> Answer {
        let speed = Speed::of_pulses(speed).ok_or(Refusal::BadSpeed);
        self.each(selector.into(), speed, Engine::set_pulse_speed)
    }

    /// Stops the timers of effects.
    pub fn pause(&mut self, selector: impl IntoSelect<E, Src>) -> Answer {
        self.each(selector.into(), Ok(true), Engine::set_paused)
    }

    /// Lets the timers of paused effects run again.
    pub fn unpause(&mut self, selector: impl IntoSelect<E, Src>) -> Answer {
        self.each(selector.into(), Ok(false), Engine::set_paused)
    }

    /// Stops or restarts all of the entity's time.
    pub fn set_halted(&mut self, halted: bool) -> Answer {
        self.call(|engine| engine.set_halted(halted))
    }

    /// Makes the entity's time run this many times as fast.
    pub fn set_rate(&mut self, rate: f64) -> Answer {
        self.call(|engine| engine.set_rate(Speed::of_time(rate).ok_or(Refusal::BadSpeed)?))
    }
}
