//! What the engine borrows, how it emits events, and how it records pending work.

use crate::cache::CacheMut;
use crate::call::{Application, Effect, Select};
use crate::event::{Change, EndReason, Event, EventQueue};
use crate::refusal::Refusal;
use crate::rules::{CompiledRule, CompiledRules, Rules};
use crate::state::{Clocks, DespawnedSources, Flag, Instance, State, View};

/// The bits of [`Engine::pending`]: the stages that have to run before the call or instant ends.
pub(super) mod stage {
    pub const DORMANCY: u8 = 8;
    pub const TAGS: u8 = 2;
    /// Remove the instances that have ended.
    pub const PURGE: u8 = 4;
    pub const SETTLE: u8 = DORMANCY | TAGS | PURGE;
    pub const TRIGGERS: u8 = 1;
    /// Find the entity's next deadline again.
    pub const DEADLINE: u8 = 16;
}

/// What a store lends of one entity.
pub(crate) struct EntityMut<'a, E: Effect, Src> {
    pub state: &'a mut State<E, Src>,
    pub rules: &'a CompiledRules<E>,
    pub cache: CacheMut<'a>,
    pub queue: &'a mut EventQueue<Event<E, Src>>,
    /// No timer is due before this time on the store's clock. It is exact after an instant.
    pub deadline: &'a mut u64,
    pub despawned: Option<&'a DespawnedSources<Src>>,
}

impl<E: Effect, Src: Clone + PartialEq> EntityMut<'_, E, Src> {
    /// Lends an engine at the time `now` to `work`, so that it is never moved.
    #[inline(always)]
    pub fn with_engine<R>(
        self,
        rules: &Rules<E>,
        now: u64,
        work: impl for<'e> FnOnce(&'e mut Engine<'e, E, Src>, &'e Rules<E>) -> R,
    ) -> R {
        let mut engine = Engine::new(self, now);
        engine.read_local_clock();
        work(&mut engine, rules)
    }
}

/// An [`EntityMut`] with the progress of one call, one `edit`, or one instant.
pub(crate) struct Engine<'a, E: Effect, Src> {
    pub state: &'a mut State<E, Src>,
    pub rules: &'a CompiledRules<E>,
    pub cache: CacheMut<'a>,
    pub(super) queue: &'a mut EventQueue<Event<E, Src>>,
    pub clocks: Clocks,
    pub(super) deadline: &'a mut u64,
    pub despawned: Option<&'a DespawnedSources<Src>>,
    /// The index in the queue of the current call's first event.
    pub(super) first_event: usize,
    /// The index of the first event that triggers have yet to see.
    pub(super) next_for_triggers: usize,
    /// Which of the first 64 stats may differ from the cache.
    pub(super) dirty_stats: u64,
    pub(super) pending: u8,
    pub(super) in_trigger: bool,
    /// The other party of the signal that is being sent.
    pub(super) party: Option<Src>,
}

impl<'a, E: Effect, Src: Clone + PartialEq> Engine<'a, E, Src> {
    /// The caller must then [`read_local_clock`](Self::read_local_clock).
    #[inline(always)]
    pub(super) fn new(entity: EntityMut<'a, E, Src>, now: u64) -> Self {
        let EntityMut { state, rules, cache, queue, deadline, despawned } = entity;
        Self {
            clocks: Clocks::new::<E::Time>(now, None),
            first_event: queue.len(),
            next_for_triggers: queue.len(),
            dirty_stats: 0,
            pending: 0,
            in_trigger: false,
            party: None,
            state,
            rules,
            cache,
            queue,
            deadline,
            despawned,
        }
    }

    #[inline]
    pub fn view(&self) -> View<'_, E, Src> {
        View { state: self.state, rules: self.rules, clocks: self.clocks }
    }

    #[inline]
    pub(super) fn at(&self, index: usize) -> &Instance<E, Src> {
        &self.state.instances[index]
    }

    #[inline]
    pub(super) fn at_mut(&mut self, index: usize) -> &mut Instance<E, Src> {
        &mut self.state.instances[index]
    }

    #[inline]
    pub(super) fn rule(&self, index: usize) -> &'a CompiledRule {
        self.at(index).rule(self.rules)
    }

    /// The time on the clock that an instance's deadlines are on.
    #[inline]
    pub(super) fn clock(&self, index: usize) -> u64 {
        self.clocks.of(self.at(index))
    }

    /// The last of an instance's deadlines that counts as due.
    #[inline]
    pub(super) fn due_limit(&self, index: usize) -> u64 {
        self.clocks.due_limit(self.at(index))
    }

    /// Queues an event as caused by the current call or trigger.
    #[inline(never)]
    pub(super) fn push(&mut self, event: Event<E, Src>) -> &mut Event<E, Src> {
        self.pending |= stage::TRIGGERS * u8::from(self.rules.has_triggers);
        self.queue.push(Event { triggered: self.in_trigger, party: self.party.clone(), ..event })
    }

    /// Queues an event about the instance at `index`, whose rule is `rule`. The caller may amend it.
    #[inline(always)]
    pub(super) fn emit_inline(
        &mut self,
        index: usize,
        rule: &CompiledRule,
        change: Change<E::Tag>,
    ) -> &mut Event<E, Src> {
        self.pending |= stage::TRIGGERS * u8::from(rule.may_react_to(&change));
        let instance = &self.state.instances[index];
        let timer = self.state.shown_timer(instance, &self.clocks);
        self.queue.reserve_one();
        let event = instance.clone().into_event(change, self.rules, rule, self.clocks.now, timer);
        self.queue.push(Event { triggered: self.in_trigger, party: self.party.clone(), ..event })
    }

    /// [`emit_inline`](Self::emit_inline), for the events that are not worth a copy of its code.
    #[inline(never)]
    pub(super) fn emit(&mut self, index: usize, change: Change<E::Tag>) -> &mut Event<E, Src> {
        self.emit_inline(index, self.rule(index), change)
    }

    #[inline(never)]
    pub fn emit_application(&mut self, application: Application<E, Src>, change: Change<E::Tag>) {
        self.push(self.view().to_application_event(application, change));
    }

    /// Records that the rank, source or time of an instance under `rule` has changed.
    #[inline]
    pub(super) fn mark_rank_dirty(&mut self, rule: &CompiledRule) {
        self.pending |= stage::DORMANCY * u8::from(self.state.mask.intersects(rule.dormancy_peers));
    }

    /// Records that an instance under `rule` has changed its magnitude or its stacks.
    #[inline]
    pub(super) fn mark_power_dirty(&mut self, rule: &CompiledRule) {
        self.dirty_stats |= rule.stats;
        self.mark_rank_dirty(rule);
    }

    /// Records that an instance under `rule` has begun or ceased to count.
    #[inline]
    pub(super) fn mark_presence_dirty(&mut self, rule: &CompiledRule) {
        self.mark_power_dirty(rule);
        self.pending |= stage::TAGS * u8::from(rule.grants_tags);
    }

    /// The instance stays in the list until the entity settles, so that indices stay valid.
    #[inline(never)]
    pub(super) fn end(&mut self, index: usize, reason: EndReason) {
        self.end_inline(index, self.rule(index), reason);
    }

    #[inline(always)]
    pub(super) fn end_inline(&mut self, index: usize, rule: &CompiledRule, reason: EndReason) {
        self.at_mut(index).set(Flag::Ended, true);
        self.emit_inline(index, rule, Change::Ended(reason));
        self.mark_presence_dirty(rule);
        self.pending |= stage::PURGE;
        if rule.ladder.is_some() {
            self.start_ladder_window(rule);
        }
        if rule.has_triggers && self.state.has_instance_extensions() {
            self.keep_for_triggers(index);
            self.pending |= stage::TRIGGERS;
        }
    }

    #[inline(never)]
    pub(super) fn start_ladder_window(&mut self, rule: &CompiledRule) {
        let Some(ladder) = rule.ladder else { return };
        let resets_at = self.rules.ladders[usize::from(ladder)].window.after(self.clocks.local);
        let states = self.state.extension_mut().ladders.iter_mut();
        states.filter(|state| state.ladder == ladder).for_each(|state| state.resets_at = resets_at);
    }

    /// Runs `change` on each selected instance, and counts those for which it returns `true`. It also
    /// gets the one source that is selected, if there is one.
    pub fn change_each(
        &mut self,
        mut selector: Select<E, Src>,
        mut change: impl FnMut(&mut Self, usize, Option<&Src>) -> bool,
    ) -> Result<usize, Refusal> {
        let (mut has_match, mut changed_count) = (false, 0);
        for index in 0..self.state.instances.len() {
            if selector.takes(self.at(index), self.state, self.rules) {
                has_match = true;
                changed_count += usize::from(change(self, index, selector.source.as_ref()));
            }
        }
        match changed_count {
            0 => Err(if has_match { Refusal::NoChange } else { Refusal::NoMatch }),
            _ => Ok(changed_count),
        }
    }

    /// Rewrites every effect value and every source that the entity holds.
    pub fn map_values(&mut self, visit: impl FnMut(&mut E, &mut Option<Src>)) {
        self.state.for_each_value(visit);
        self.pending |= stage::DORMANCY;
        self.settle_and_trigger();
        self.finish();
    }

    pub fn map_sources(&mut self, mut map: impl FnMut(&Src) -> Src) {
        self.map_values(|_, source| *source = source.as_ref().map(&mut map));
    }
}
