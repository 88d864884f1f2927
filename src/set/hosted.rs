//! What the Bevy plugin needs in order to drive a set's clock, so that it need not touch the set's fields.

use core::mem;

use super::{EffectSet, Effects, EffectsMut};
use crate::call::{Application, Effect, InstanceId};
use crate::event::{Change, Event};
use crate::prefetch::prefetch;
use crate::refusal::Refusal;
use crate::rules::{EffectMask, Rules};
use crate::state::{Record, Reported, View};
use crate::time::Run;

impl<E: Effect, Src: Clone + PartialEq> EffectSet<E, Src> {
    /// The clock, in ticks. Moving it fires no timer.
    #[inline]
    pub(crate) fn clock_mut(&mut self) -> &mut u64 {
        &mut self.now
    }

    /// When the next timer falls due.
    #[inline]
    pub(crate) fn next_due(&self) -> u64 {
        self.deadline
    }

    /// How many events wait.
    #[inline]
    pub(crate) fn pending_count(&self) -> usize {
        self.queue.pending().len()
    }

    /// The next event up to `target`, in a step that began at `start`. With `reacts`, the clock
    /// stops at the event and pulses do not fold. The caller guards against runaways.
    #[inline(always)]
    pub(crate) fn next_hosted_event(
        &mut self,
        start: u64,
        target: u64,
        reacts: bool,
    ) -> Option<Event<E, Src>> {
        let event = self.next_event(&mut Run::new(start, target, reacts));
        self.queue.is_stepping = reacts && event.is_some();
        event
    }

    /// Replaces the pending events with one `Dropped` that counts them, and the net changes of stats and tags.
    pub(crate) fn drop_pending_events(&mut self) {
        self.queue.cut();
    }

    /// Asks for the memory that a call or the next event reads first.
    #[inline]
    pub(crate) fn prefetch_fields(&self) {
        prefetch(&self.queue);
        prefetch(&self.deadline);
        prefetch(&self.now);
        prefetch(&self.cache);
    }

    /// Asks for the instances, and for the memory of the events. This reads the set's own fields.
    #[inline]
    pub(crate) fn prefetch_effects(&self) {
        self.state.prefetch_instances();
        self.queue.first_chunk::<0>().into_iter().for_each(prefetch);
    }

    /// The effects as they read when the clock stands at `now`.
    #[inline]
    pub(crate) fn view_at(&self, now: u64) -> Effects<'_, E, Src> {
        Effects { now, ..self.view() }
    }

    /// Whether it is under [`Rules::placeholder`].
    #[inline]
    pub(crate) fn has_no_rules(&self) -> bool {
        self.rules.compiled().is_placeholder
    }

    /// A view on which every call is refused, for a set that has no rules.
    pub(crate) fn refusing_view(&self) -> EffectsMut<'_, E, Src> {
        EffectsMut { engine: None, rules: &self.rules, only: None }
    }

    /// Tells of an application that the engine was never shown.
    pub(crate) fn refuse(&mut self, application: Application<E, Src>, refusal: Refusal) {
        self.with_engine(|engine, _| {
            engine.emit_application(application, Change::Refused(refusal));
            engine.answer::<()>(Err(refusal));
        });
    }

    /// The same effects and waiting events, under `rules` and on a clock that stands at `now`.
    pub(crate) fn move_to(&mut self, rules: &Rules<E>, now: u64) {
        let mut old = mem::replace(self, Self::with_rules(rules));
        self.now = now;
        self.take_events_of(&mut old);
        if !old.state.is_blank() {
            self.with_engine(|engine, _| engine.adopt(old.state, old.rules.compiled(), old.now));
        }
    }

    /// Appends the events that are pending in `other`, with their stamps moved to this clock.
    pub(crate) fn take_events_of(&mut self, other: &mut Self) {
        while let Some(event) = other.queue.pop() {
            self.queue.push(event.take().moved(other.now, self.now));
            self.idle_until = 0;
        }
    }

    /// A state from which every instance, tag and watched stat of this one differs.
    pub(crate) fn to_opposite_reported(&self) -> Reported<E, Src> {
        let (rules, mut reported) = (self.rules.compiled(), self.to_reported());
        let kinds = rules.granted.iter().map(|tag| rules.tags.kind(tag));
        let lacked = kinds.filter(|&kind| reported.tags.iter().all(|tag| tag.0 != kind));
        reported.tags = lacked.map(|kind| (kind, InstanceId::new(0))).collect();
        reported.instances.clear();
        reported.forget_stats(rules);
        reported
    }

    /// Visits the sources whose end would end an effect here.
    pub(crate) fn for_each_needed_source(&self, mut visit: impl FnMut(&Src)) {
        let bound = self
            .state
            .instances
            .iter()
            .filter(|instance| instance.rule(self.rules.compiled()).ends_with_source);
        bound.for_each(|instance| self.state.for_each_source(instance, &mut visit));
    }

    /// Whether both have the same effects and waiting events at `now`, whatever their rules.
    pub(crate) fn is_same_at(&self, other: &Self, now: u64) -> bool
    where
        E: PartialEq,
    {
        let record =
            |set: &Self| Record::of(View::new(&set.state, set.rules.compiled(), now), E::clone);
        let [events, other_events] = [self, other]
            .map(|set| set.queue.pending().iter().filter(|event| !event.is_correction()));
        record(self) == record(other)
            && self.state.bases() == other.state.bases()
            && events.eq(other_events)
    }

    /// Whether the rules let an effect end with its source.
    #[inline]
    pub(crate) fn can_end_with_source(rules: &Rules<E>) -> bool {
        rules.compiled().source_tracking != EffectMask::EMPTY
    }

    /// Rewrites every effect value that it holds, for payloads that name entities.
    pub(crate) fn map_effects(&mut self, mut map: impl FnMut(&mut E)) {
        self.queue.pending_mut().iter_mut().for_each(|event| map(&mut event.effect));
        self.with_engine(|engine, _| engine.map_values(|effect, _| map(effect)));
    }
}
