//! The timers of an instance that has several: magnitudes, and stacks with their own timers.

use std::cmp::Ordering;

use statusfx::{Change, Refusal};

use super::instance::FOREVER;
use super::{Instance, Model};
use crate::effect::TimeScale;

/// What one application brought.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Magnitude {
    pub payload: u8,
    pub source: Option<u8>,
    pub level: u8,
    pub strength: f32,
    pub potency: f32,
    /// Whether the application gave the potency.
    pub own_potency: bool,
}

impl Magnitude {
    /// With the numbers of `other`.
    pub fn like(self, other: Self) -> Self {
        Self { payload: self.payload, source: self.source, ..other }
    }

    pub fn compare(&self, other: &Self) -> Ordering {
        let key = |&Self { level, strength, potency, .. }: &Self| {
            (level, (strength * potency).abs(), strength.abs(), potency.abs())
        };
        key(self).partial_cmp(&key(other)).unwrap()
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Timer {
    pub remaining: i64,
    /// This and the speed mean nothing in an instance that can have only one timer.
    pub magnitude: Magnitude,
    /// In tenths.
    pub speed: i64,
    /// Only a magnitude has its own. They are zero if the rule has none.
    pub charges: f64,
}

impl Timer {
    /// Whether `other` could never count beside this one.
    fn covers(&self, other: &Self, scale: &TimeScale) -> bool {
        self.magnitude.compare(&other.magnitude).is_ge()
            && other.remaining <= self.remaining.saturating_add(scale.tolerance as i64)
            && self.charges >= other.charges
            && (self.remaining != FOREVER || self.magnitude.source == other.magnitude.source)
    }
}

impl Instance {
    /// Adds stacks with their own timers.
    pub fn push_stacks(&mut self, count: u32, stack: Timer, scale: &TimeScale) {
        self.timers.extend(vec![stack; count as usize]);
        self.drop_surplus_stacks();
        self.stacks = self.timers.len() as u32;
        self.raise_peak(stack.remaining, scale);
        self.recount(scale);
    }

    /// For stacks with their own timers.
    pub fn drop_surplus_stacks(&mut self) {
        while self.timers.len() > self.spec().stacks as usize {
            let by_strength = |&a: &usize, &b: &usize| {
                self.timers[a].magnitude.compare(&self.timers[b].magnitude)
            };
            let weakest = (0..self.timers.len()).min_by(by_strength).unwrap();
            self.timers.remove(if self.spec().keeps_stack_magnitudes() { weakest } else { 0 });
        }
    }

    /// Adds stacks that share the timer, and keeps the strongest.
    pub fn mix_stacks(&mut self, count: u32, magnitude: Magnitude) {
        let index = self.shared_stacks.partition_point(|old| old.compare(&magnitude).is_gt());
        self.shared_stacks.splice(index..index, vec![magnitude; count as usize]);
        self.shared_stacks.truncate(self.stacks as usize);
    }

    pub fn show_strongest_stack(&mut self, scale: &TimeScale) {
        let strongest = match self.spec().has_own_timers() {
            true => self.magnitudes().into_iter().max_by(Magnitude::compare),
            false => self.shared_stacks.first().copied(),
        };
        if let Some(strongest) = strongest.filter(|_| self.spec().keeps_stack_magnitudes()) {
            self.set_magnitude(self.magnitude.like(strongest), self.speed, scale);
        }
    }

    fn raise_peak(&mut self, newest: i64, scale: &TimeScale) {
        if newest.saturating_add(scale.tolerance as i64) >= self.remaining() {
            self.peak = self.remaining();
        }
    }

    pub fn keep_newest(&mut self, max_count: u32, scale: &TimeScale) {
        self.timers.drain(..self.timers.len().saturating_sub(max_count as usize));
        self.recount(scale);
    }

    /// Follows the loss of some timers.
    pub fn recount(&mut self, scale: &TimeScale) {
        if self.spec().has_own_timers() {
            self.stacks = self.timers.len() as u32;
        }
        if self.peak == FOREVER {
            self.peak = self.remaining().max(scale.tolerance as i64 + 1);
        }
    }

    /// Adds a magnitude, unless it would never count. Every effect here has fields, so an equal magnitude
    /// is never refused.
    pub fn push_magnitude(&mut self, mut new: Timer, scale: &TimeScale) -> Result<(), Refusal> {
        if new.remaining == FOREVER {
            let source = new.magnitude.source;
            let is_replaced =
                |old: &mut Timer| old.remaining == FOREVER && old.magnitude.source == source;
            self.timers
                .extract_if(.., is_replaced)
                .for_each(|old| new.charges = new.charges.max(old.charges));
        }
        self.timers.retain(|old| !new.covers(old, scale));
        let is_stronger = |old: &Timer| old.magnitude.compare(&new.magnitude).is_gt();
        if self.timers.iter().any(|old| is_stronger(old) && old.covers(&new, scale)) {
            return Err(Refusal::Outranked);
        }
        self.timers.insert(self.timers.partition_point(is_stronger), new);
        self.raise_peak(new.remaining, scale);
        self.show_strongest(scale);
        Ok(())
    }

    pub fn strongest(&self) -> Timer {
        self.timers[0]
    }

    fn show_strongest(&mut self, scale: &TimeScale) {
        let Timer { magnitude, speed, .. } = self.strongest();
        self.set_magnitude(magnitude, speed, scale);
        let max_charges = self.timers.iter().map(|timer| timer.charges).fold(0.0, f64::max);
        self.charges = self.spec().charges.map(|_| max_charges);
    }

    /// Drops each magnitude that a stronger one covers.
    pub fn drop_covered(&mut self, scale: &TimeScale) {
        self.drop_covered_within(scale.tolerance, scale);
    }

    /// The same, where a magnitude that ends up to `tolerance` later still counts as covered.
    pub fn drop_covered_within(&mut self, tolerance: u64, scale: &TimeScale) {
        if !self.spec().keeps_magnitudes() {
            return;
        }
        let mut all = std::mem::take(&mut self.timers);
        all.sort_by(|a, b| b.magnitude.compare(&a.magnitude));
        for timer in all {
            if !self
                .timers
                .iter()
                .any(|kept| kept.covers(&timer, &TimeScale { tolerance, ..*scale }))
            {
                self.timers.push(timer);
            }
        }
        self.recount(scale);
        self.show_strongest(scale);
    }
}

impl Model {
    pub(super) fn report_charges(&mut self, id: u64, previous: Option<f64>) {
        if let Some(left) = self.get(id).charges.filter(|&left| Some(left) != previous) {
            self.report(id, Change::ChargesChanged { left });
        }
    }

    /// Drops some, but not all, of an instance's timers. Returns whether that was reported.
    pub(super) fn drop_timers(&mut self, id: u64, should_drop: impl Fn(&Timer) -> bool) -> bool {
        self.skip_missed(id);
        let (scale, instance) = (self.scale, self.get(id));
        let (from, weakens) = (
            instance.stacks,
            instance.spec().keeps_magnitudes() && should_drop(&instance.strongest()),
        );
        instance.timers.retain(|timer| !should_drop(timer));
        instance.recount(&scale);
        instance.drop_covered(&scale);
        instance.show_strongest_stack(&scale);
        let change = match instance.stacks {
            _ if weakens => Change::Weakened,
            stacks if stacks != from => Change::StacksChanged { from },
            _ => return false,
        };
        self.report(id, change);
        true
    }
}
