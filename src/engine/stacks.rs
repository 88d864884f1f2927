//! Changes an instance's stacks, each of which may have its own magnitude and its own timer.

use super::Engine;
use crate::call::Effect;
use crate::event::{Change, EndReason};
use crate::rules::{Magnitude, MagnitudePolicy, StackExpiry};
use crate::state::{Flag, SubTimers};
use crate::time::{Renewal, Span};

impl<E: Effect, Src: Clone + PartialEq> Engine<'_, E, Src> {
    /// Gives a duration to new stacks that go one at a time, or that have their own timers. The latter are
    /// like the instance, unless they bring their `own` magnitude and source.
    #[inline(never)]
    pub(super) fn time_new_stacks(
        &mut self,
        index: usize,
        count: u32,
        duration: Span,
        own: Option<(Magnitude, Option<Src>)>,
    ) {
        match self.rule(index).stack_expiry {
            StackExpiry::AllAtOnce => {}
            StackExpiry::OneAtATime => {
                self.state.instance_extension_mut(index).stack_span = Some(duration)
            }
            StackExpiry::OwnTimers => self.add_own_timers(index, count, duration, own),
        }
    }

    #[inline(never)]
    fn add_own_timers(
        &mut self,
        index: usize,
        count: u32,
        duration: Span,
        own: Option<(Magnitude, Option<Src>)>,
    ) {
        let (rule, clock) = (self.rule(index), self.clock(index));
        let (count, mut stack) = (
            count.min(rule.stack_limit),
            self.view().to_sub_timer(self.at(index), duration.after(clock)),
        );
        let flags = if duration == Span::ENDLESS { rule.duration_flags } else { 0 };
        stack.magnitude = stack.magnitude.with_flag(Magnitude::ENDLESS_BY_RULE, flags);
        if let Some(own) = own {
            (stack.magnitude, stack.source) = own;
        }
        self.state.change_sub_timers(index, |stacks| {
            stacks.are_magnitudes = false;
            (0..count).for_each(|_| stacks.push(stack.clone()));
            stacks.truncate(rule);
        });
        self.refill_bar(index, stack.end);
        self.mark_power_dirty(rule);
    }

    /// Leaves the timer alone. Returns whether anything changed.
    pub fn add_stacks(&mut self, index: usize, count: i64) -> bool {
        let (rule, from, peak) =
            (self.rule(index), self.at(index).stacks, self.at(index).timer.peak);
        let stacks = count.saturating_add(from.into()).clamp(0, rule.stack_limit.into()) as u32;
        if stacks == from {
            return false;
        }
        if stacks == 0 {
            self.end(index, EndReason::Depleted);
            return true;
        }
        match rule.stack_expiry {
            StackExpiry::OwnTimers if stacks > from => {
                self.time_new_stacks(index, stacks - from, peak, None)
            }
            StackExpiry::OwnTimers => {
                self.state.change_sub_timers(index, |timers| timers.keep_newest(stacks));
                self.reset_endless_peak(index);
                self.show_strongest_stack(index);
            }
            _ => self.set_stack_count(index, stacks),
        }
        self.mark_power_dirty(rule);
        self.emit(index, Change::StacksChanged { from });
        true
    }

    /// For stacks that share a timer. The weakest go first, and new ones are like the strongest.
    pub(super) fn set_stack_count(&mut self, index: usize, stack_count: u32) {
        let added_count = stack_count.saturating_sub(self.at(index).stacks);
        if self.state.mixed_stacks(self.at(index)).is_some() {
            let stacks = &mut self.state.instance_extension_mut(index).stack_magnitudes;
            stacks.0[0].1 += added_count;
            stacks.truncate(stack_count);
        }
        self.at_mut(index).stacks = stack_count;
    }

    /// Adds `added_count` stacks that share the timer, and keeps the strongest `stack_count` of all. The
    /// caller then updates the instance's own fields.
    #[inline(never)]
    pub(super) fn mix_stacks(
        &mut self,
        index: usize,
        magnitude: Magnitude,
        added_count: u32,
        stack_count: u32,
    ) {
        let (rule, instance) = (self.rule(index), self.at(index));
        let (shown, old_count) = (instance.magnitude(self.rules), instance.stacks);
        let room =
            if rule.renewal == Renewal::Ignore { stack_count - old_count } else { stack_count };
        self.at_mut(index).set(Flag::OwnPulse, true);
        let stacks = &mut self.state.instance_extension_mut(index).stack_magnitudes;
        if stacks.0.is_empty() {
            stacks.insert(shown, old_count);
        }
        stacks.insert(magnitude, added_count.min(room));
        stacks.truncate(stack_count);
        self.dirty_stats |= rule.stats;
    }

    /// Call it after stacks with their own timers have gone.
    pub(super) fn show_strongest_stack(&mut self, index: usize) {
        if self.rule(index).magnitude_policy == MagnitudePolicy::PerStack
            && let Some(strongest) =
                self.state.own_timers(self.at(index)).and_then(SubTimers::find_strongest)
        {
            self.set_magnitude(index, strongest, None);
        }
    }
}
