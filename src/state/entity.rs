use alloc::{boxed::Box, vec::Vec};
use core::hint::select_unpredictable;

use super::extension::{EntityExtension, InstanceExtension};
use super::{Clocks, Flag, Instance, SubTimers};
use crate::call::{Effect, InstanceId};
use crate::number::Formula;
use crate::prefetch::prefetch;
use crate::rules::{EffectMask, RuleTable, TagSet};
use crate::time::{Countdown, LocalClock, NEVER, Speed};

/// One entity holds at most this many instances, and one instance this many magnitudes.
pub(crate) const MAX_EFFECTS: usize = 4096;

/// The effects of one entity. Public in name only.
#[derive(Debug)]
#[repr(C)]
pub struct State<E, Src> {
    pub(crate) counters: Counters,
    pub(crate) extension: Option<Box<EntityExtension<E, Src>>>,
    /// The kinds of its instances, and which fields of the extension are in use.
    pub(crate) mask: EffectMask,
    /// In order of application, and so of id.
    pub(crate) instances: Vec<Instance<E, Src>>,
}

/// The result of [`State::find_due`].
#[derive(Clone, Copy)]
pub(crate) struct DueTimers {
    /// The entity's earliest deadline.
    pub first: u64,
    /// A range that includes every instance that is due.
    pub indices: core::range::Range<usize>,
    /// A deadline no later than that of any instance outside the range, and equal to some instance's.
    pub next: u64,
}

/// The next instance's id in the low 40 bits, and the revision, which wraps, in the high 24.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Counters(u64);

impl Counters {
    pub fn new(next_id: u64, revision: u32) -> Self {
        debug_assert!(next_id <= InstanceId::LIMIT);
        Self(u64::from(revision) << 40 | next_id)
    }

    #[inline]
    pub fn next_id(self) -> u64 {
        self.0 & InstanceId::LIMIT
    }

    pub fn revision(self) -> u32 {
        (self.0 >> 40) as u32
    }

    #[inline]
    pub fn take_id(&mut self) -> InstanceId {
        debug_assert!(self.next_id() < InstanceId::LIMIT);
        self.0 += 1;
        InstanceId::new(self.next_id() - 1)
    }

    /// Takes the revision after this one.
    pub fn bump_revision_past(&mut self, revision: u32) {
        *self = Self::new(self.next_id(), revision);
        self.bump_revision();
    }

    #[inline]
    pub fn bump_revision(&mut self) {
        self.0 = self.0.wrapping_add(1 << 40);
    }
}

impl<E, Src> Default for State<E, Src> {
    #[inline]
    fn default() -> Self {
        Self {
            instances: Vec::new(),
            extension: None,
            counters: Counters::default(),
            mask: EffectMask::EMPTY,
        }
    }
}

impl<E: Clone, Src: Clone> Clone for State<E, Src> {
    fn clone(&self) -> Self {
        let mut copy = Self::default();
        copy.clone_from(self);
        copy
    }

    #[inline]
    fn clone_from(&mut self, source: &Self) {
        self.counters = source.counters;
        self.mask = source.mask;
        if self.instances.len() == source.instances.len() {
            self.instances.clone_from_slice(&source.instances);
        } else {
            self.instances.clear();
            self.instances.reserve_exact(source.instances.capacity());
            self.instances.extend_from_slice(&source.instances);
        }
        // A box that the source lacks is emptied, not freed: the next snapshot may need it.
        match (&source.extension, &mut self.extension) {
            (Some(source), extension) => extension.get_or_insert_default().copy_from(source),
            (None, Some(extension)) => extension.copy_from(&EntityExtension::default()),
            (None, None) => {}
        }
    }
}

impl<E, Src> State<E, Src> {
    /// Whether nothing has ever happened to it.
    pub(crate) fn is_blank(&self) -> bool {
        self.counters == Counters::default() && !self.has_local_clock() && self.bases().is_empty()
    }

    #[inline]
    pub(crate) fn has_ids_left(&self) -> bool {
        self.counters.next_id() < InstanceId::LIMIT
    }

    #[inline]
    pub(crate) fn has_room(&self) -> bool {
        self.instances.len() < MAX_EFFECTS && self.has_ids_left()
    }

    /// The caller adds its bit to the mask.
    #[inline(always)]
    pub(crate) fn push(&mut self, instance: Instance<E, Src>) {
        if self.instances.len() == self.instances.capacity() {
            self.instances.reserve_exact(self.instances.len().max(3));
        }
        self.instances.push(instance);
    }

    /// Prefetches evenly spaced instances. A loop over them all would mispredict.
    #[inline]
    pub(crate) fn prefetch_instances(&self) {
        if let all @ [first, ..] = &self.instances[..] {
            prefetch(first);
            let indices = [all.len() / 4, all.len() / 2, all.len() - 1];
            indices.into_iter().for_each(|index| prefetch(&all[index].effect));
        }
    }

    pub(crate) fn position(&self, id: InstanceId) -> Option<usize> {
        self.instances.binary_search_by_key(&id, Instance::id).ok()
    }

    /// The tags that its active instances grant.
    pub(crate) fn tags(&self, rules: &RuleTable) -> TagSet {
        let active = self.instances.iter().filter(|instance| instance.is_active());
        active.fold(TagSet::EMPTY, |tags, instance| tags.union(instance.rule(rules).grants))
    }

    #[inline]
    pub(crate) fn is_halted(&self) -> bool {
        self.has_local_clock() && self.extension.as_ref().is_some_and(|extension| extension.halted)
    }

    pub(crate) fn rate(&self) -> Speed {
        self.extension.as_ref().map_or(Speed::NORMAL, |extension| extension.rate)
    }

    #[inline]
    pub(crate) fn local_clock(&self) -> Option<LocalClock> {
        self.extension.as_ref().filter(|_| self.has_local_clock())?.clock
    }

    #[inline]
    pub(crate) fn has_local_clock(&self) -> bool {
        self.mask.intersects(EffectMask::LOCAL_CLOCK)
    }

    #[inline]
    pub(crate) fn has_instance_extensions(&self) -> bool {
        self.mask.intersects(EffectMask::INSTANCE_EXTENSIONS)
    }

    /// See [`EntityExtension::formulas`].
    #[inline]
    pub(crate) fn overflow_formulas(&self) -> &[(usize, Formula)] {
        self.extension.as_ref().map_or(&[], |extension| &extension.formulas)
    }

    #[inline]
    pub(crate) fn has_overflow_formula(&self, stat: usize) -> bool {
        self.extension
            .as_ref()
            .is_some_and(|extension| extension.formulas.iter().any(|entry| entry.0 == stat))
    }

    #[inline]
    pub(crate) fn clocks(&self, now: u64) -> Clocks
    where
        E: Effect,
    {
        Clocks::new::<E::Time>(now, self.local_clock())
    }

    /// When the next event falls due, on the store's clock.
    #[inline]
    pub(crate) fn next_deadline(&self) -> u64 {
        if self.has_local_clock() {
            return self.due_on_two_clocks();
        }
        self.instances.iter().fold(NEVER, |due, instance| due.min(instance.deadline()))
    }

    /// Finds the next deadline, and the instances that are due within `tolerance` of it.
    #[inline(always)]
    pub(crate) fn find_due(&self, tolerance: u64) -> DueTimers {
        // Which instance is first cannot be predicted, so this has no branch.
        let (mut first_index, mut first, mut second, mut flags) = (0, NEVER, NEVER, 0);
        for (index, instance) in self.instances.iter().enumerate() {
            let deadline = instance.timer.end.min(instance.next_pulse);
            first_index = select_unpredictable(deadline < first, index, first_index);
            second = second.min(first.max(deadline));
            first = first.min(deadline);
            flags |= instance.flags();
        }
        let is_irregular =
            flags & (Flag::Frozen as u8 | Flag::Dormant as u8 | Flag::Local as u8) != 0;
        if is_irregular || second - first <= tolerance {
            let first = if is_irregular { self.next_deadline() } else { first };
            return DueTimers { first, indices: (0..self.instances.len()).into(), next: NEVER };
        }
        DueTimers { first, indices: (first_index..first_index + 1).into(), next: second }
    }

    #[cold]
    fn due_on_two_clocks(&self) -> u64 {
        let [store, local] = [false, true].map(|local| self.first_deadline(local));
        store.min(self.local_clock().map_or(NEVER, |clock| clock.when(local)))
    }

    /// The first deadline on the entity's own clock, or else on the store's.
    pub(crate) fn first_deadline(&self, local: bool) -> u64 {
        let on_clock = self.instances.iter().filter(|instance| instance.is(Flag::Local) == local);
        on_clock.map(Instance::deadline).min().unwrap_or(NEVER)
    }

    /// When the store's clock reaches one of an instance's deadlines.
    pub(crate) fn store_time(&self, instance: &Instance<E, Src>, deadline: u64) -> u64 {
        match self.local_clock() {
            _ if instance.is(Flag::Frozen) => NEVER,
            Some(clock) if instance.is(Flag::Local) => clock.when(deadline),
            _ => deadline,
        }
    }

    #[inline(never)]
    pub(crate) fn extension_mut(&mut self) -> &mut EntityExtension<E, Src> {
        self.extension.get_or_insert_default()
    }

    #[inline]
    pub(crate) fn instance_extension(
        &self,
        instance: &Instance<E, Src>,
    ) -> Option<&InstanceExtension<E, Src>> {
        self.extension
            .as_ref()
            .filter(|_| self.has_instance_extensions())?
            .instance_extension(instance.id())
    }

    pub(crate) fn instance_extension_mut(
        &mut self,
        index: usize,
    ) -> &mut InstanceExtension<E, Src> {
        let id = self.instances[index].id();
        self.mask |= EffectMask::INSTANCE_EXTENSIONS;
        let instance_extensions = &mut self.extension_mut().instance_extensions;
        let position = instance_extensions
            .binary_search_by_key(&id, |instance_extension| instance_extension.id)
            .unwrap_or_else(|position| {
                instance_extensions.insert(position, InstanceExtension::new(id));
                position
            });
        &mut instance_extensions[position]
    }

    /// Removes the instances that have ended.
    #[inline]
    pub(crate) fn purge(&mut self, rules: &RuleTable) {
        let mut mask = self.mask;
        self.instances.retain(|instance| {
            if instance.is(Flag::Ended) {
                mask = mask.without(instance.rule(rules).bit);
            }
            !instance.is(Flag::Ended)
        });
        // Another instance may have a bit that was just cleared.
        if mask.intersects(EffectMask::DUPLICATE) {
            mask = mask.entity_flags();
            self.instances.iter().for_each(|instance| mask.insert(instance.rule(rules).bit));
        }
        self.mask = mask;
        if self.has_instance_extensions()
            && let Some(extension) = &mut self.extension
        {
            extension.retain_instances(self.instances.iter().map(Instance::id));
        }
    }

    pub(crate) fn charges(&self, instance: &Instance<E, Src>) -> Option<f64> {
        self.instance_extension(instance)?.charges
    }

    #[inline]
    pub(crate) fn sub_timers(&self, instance: &Instance<E, Src>) -> Option<&SubTimers<E, Src>> {
        if instance.is(Flag::SubTimers) {
            core::hint::cold_path();
            return Some(&self.instance_extension(instance)?.sub_timers);
        }
        None
    }

    /// Its stacks, if they have their own timers.
    #[inline]
    pub(crate) fn own_timers(&self, instance: &Instance<E, Src>) -> Option<&SubTimers<E, Src>> {
        self.sub_timers(instance).filter(|sub_timers| !sub_timers.are_magnitudes)
    }

    /// Its magnitudes, if it has several.
    #[inline]
    pub(crate) fn magnitudes(&self, instance: &Instance<E, Src>) -> Option<&SubTimers<E, Src>> {
        self.sub_timers(instance).filter(|sub_timers| sub_timers.are_magnitudes)
    }

    /// Calls `change` on an instance's sub timers, then updates its timer and stack count.
    pub(crate) fn change_sub_timers(
        &mut self,
        index: usize,
        change: impl FnOnce(&mut SubTimers<E, Src>),
    ) {
        change(self.sub_timers_mut(index));
        self.update_from_sub_timers(index);
    }

    // This and the next are out of line, so that each caller above does not get a copy.
    #[inline(never)]
    fn sub_timers_mut(&mut self, index: usize) -> &mut SubTimers<E, Src> {
        if self.instances[index].set(Flag::SubTimers, true) {
            let spare = core::mem::take(&mut self.extension_mut().spare_sub_timers);
            self.instance_extension_mut(index).sub_timers = spare;
        }
        &mut self.instance_extension_mut(index).sub_timers
    }

    #[inline(never)]
    fn update_from_sub_timers(&mut self, index: usize) {
        let sub_timers = &self.instance_extension_mut(index).sub_timers;
        let stacks = if sub_timers.are_magnitudes { 1 } else { sub_timers.len() };
        (self.instances[index].stacks, self.instances[index].timer.end) =
            (stacks, sub_timers.first_end());
    }

    /// When its last part ends.
    #[inline]
    pub(crate) fn last_end(&self, instance: &Instance<E, Src>) -> u64 {
        self.sub_timers(instance).map_or(instance.timer.end, SubTimers::last_end)
    }

    /// The timer that a HUD shows, counted from now.
    #[inline(always)]
    pub(crate) fn shown_timer(&self, instance: &Instance<E, Src>, clocks: &Clocks) -> Countdown {
        if instance.is_any([Flag::Frozen, Flag::Local, Flag::SubTimers]) {
            core::hint::cold_path();
            return Countdown { end: self.last_end(instance), ..instance.timer }
                .moved(clocks.of(instance), 0);
        }
        instance.timer.moved(clocks.now, 0)
    }

    /// Visits an instance's source or, if it has sub timers, the source of each.
    #[inline]
    pub(crate) fn for_each_source(&self, instance: &Instance<E, Src>, visit: impl FnMut(&Src)) {
        match self.sub_timers(instance) {
            None => instance.source.iter().for_each(visit),
            Some(sub_timers) => {
                sub_timers.iter().filter_map(|timer| timer.source.as_ref()).for_each(visit)
            }
        }
    }

    #[inline]
    pub(crate) fn is_from(&self, instance: &Instance<E, Src>, source: &Src) -> bool
    where
        Src: PartialEq,
    {
        let mut is_from = false;
        self.for_each_source(instance, |other| is_from |= other == source);
        is_from
    }

    /// Visits every effect value that it holds, with the source that goes with it.
    pub(crate) fn for_each_value(&mut self, mut visit: impl FnMut(&mut E, &mut Option<Src>)) {
        self.instances
            .iter_mut()
            .for_each(|instance| visit(&mut instance.effect, &mut instance.source));
        let Some(extension) = &mut self.extension else { return };
        for entry in &mut extension.instance_extensions {
            entry.source_key = None;
            entry.sub_timers.values_mut().for_each(|(effect, source)| visit(effect, source));
        }
        extension
            .cooldowns
            .iter_mut()
            .for_each(|cooldown| visit(&mut cooldown.effect, &mut cooldown.source));
        extension.ladders.iter_mut().for_each(|ladder| visit(&mut ladder.effect, &mut None));
    }

    /// Checks all that the engine relies on between calls.
    pub(crate) fn debug_check(&self, rules: &RuleTable, deadline: u64) {
        if cfg!(debug_assertions) && self.instances.len() <= 64 {
            let ids = self.instances.iter().map(|instance| instance.id().get());
            assert!(ids.chain([self.counters.next_id()]).is_sorted_by(|a, b| a < b));
            assert!(deadline <= self.next_deadline());
            for instance in &self.instances {
                let rule = instance.rule(rules);
                assert!(self.mask.intersects(rule.bit));
                assert!(!instance.is(Flag::Ended) && !rule.instant);
                assert_eq!(instance.is(Flag::WasActive), instance.is_active());
                assert!((1..=rule.stack_limit).contains(&instance.stacks));
                assert!(rule.period.is_some() || instance.next_pulse == NEVER);
                assert!(!instance.is(Flag::Local) || self.local_clock().is_some());
                assert!(self.own_timers(instance).is_none_or(|own| own.len() == instance.stacks));
            }
        }
    }
}
