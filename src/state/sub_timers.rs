//! An instance's sub timers, which expire independently: stacks with their own timers, or magnitudes.

use alloc::collections::VecDeque;

use smallvec::SmallVec;

use crate::number::{round_to_decimal, to_decimal};
use crate::rules::{CompiledRule, Magnitude, MagnitudePolicy};
use crate::time::{Countdown, NEVER, Speed};

#[derive(Clone, Debug)]
pub(crate) struct SubTimer<E, Src> {
    pub end: u64,
    pub magnitude: Magnitude,
    pub source: Option<Src>,
    /// The instance takes these from a magnitude as that begins to count. A stack does not use them.
    pub effect: E,
    pub pulse_speed: Speed,
    /// Zero if the rule has none. The instance has the most of any magnitude.
    pub charges: f64,
}

impl<E, Src> SubTimer<E, Src> {
    fn pulse_amount(&self) -> f64 {
        to_decimal(self.magnitude.strength) * to_decimal(self.magnitude.potency)
    }
}

impl<E, Src: PartialEq> SubTimer<E, Src> {
    /// Whether the magnitude `other` could never count behind this one. An endless magnitude can go with
    /// its source, so it covers no other source's.
    pub fn covers(&self, other: &Self, tolerance: u64) -> bool {
        self.magnitude.compare(other.magnitude).is_ge()
            && self.charges >= other.charges
            && !Countdown::outlasts(other.end, self.end, tolerance)
            && (self.end != NEVER || self.source == other.source)
    }

    /// Whether both are endless and from one source, so that only the newer stands.
    pub fn shares_endless_source(&self, other: &Self) -> bool {
        self.end == NEVER && other.end == NEVER && self.source == other.source
    }

    /// Whether this new magnitude takes the place of `old`.
    pub fn replaces(&self, old: &Self, tolerance: u64) -> bool {
        self.covers(old, tolerance) || self.shares_endless_source(old)
    }
}

/// Stacks are in order of age. Magnitudes are strongest first and then newest first, and none covers a
/// later one.
#[derive(Debug)]
pub(crate) struct SubTimers<E, Src> {
    pub are_magnitudes: bool,
    list: VecDeque<SubTimer<E, Src>>,
    /// The sum of the strengths. It is in fixed point, so that taking one off undoes adding it.
    total: i128,
    /// Whether some part ends before an earlier one in the list. If none does, nothing needs a search.
    shuffled: bool,
    /// Whether some stacks may differ in magnitude. If none does, that needs no search either.
    is_mixed: bool,
}

/// One source's stacks, and what they deal in a plain pulse.
#[derive(Clone, Debug)]
pub(crate) struct SourceShare<Src> {
    pub source: Option<Src>,
    pub stacks: u32,
    pub amount: f64,
}

const UNIT: f64 = 1e18;

fn fixed(magnitude: Magnitude) -> i128 {
    (to_decimal(magnitude.strength).clamp(-1e16, 1e16) * UNIT) as i128
}

impl<E, Src> SubTimers<E, Src> {
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = &SubTimer<E, Src>> {
        self.list.iter()
    }

    pub fn len(&self) -> u32 {
        self.list.len() as u32
    }

    #[inline(never)]
    pub fn power(&self) -> f64 {
        let power = self.total as f64 / UNIT;
        round_to_decimal(power, power)
    }

    #[inline(never)]
    pub fn first_end(&self) -> u64 {
        let searched = if self.shuffled { self.list.len() } else { 1 };
        self.iter().take(searched).map(|timer| timer.end).min().unwrap_or(NEVER)
    }

    #[inline(never)]
    pub fn last_end(&self) -> u64 {
        let searched = if self.shuffled { self.list.len() } else { 1 };
        self.iter().rev().take(searched).map(|timer| timer.end).max().unwrap_or(0)
    }

    pub fn push(&mut self, timer: SubTimer<E, Src>) {
        self.shuffled |= self.list.back().is_some_and(|last| last.end > timer.end);
        self.is_mixed =
            self.list.back().is_some_and(|last| self.is_mixed || last.magnitude != timer.magnitude);
        self.total += fixed(timer.magnitude);
        self.list.push_back(timer);
    }

    /// What all the stacks deal in a plain pulse.
    #[inline(never)]
    pub fn pulse_amount(&self) -> f64 {
        let amounts = self.iter().map(|stack| stack.pulse_amount());
        let (sum, size) =
            amounts.fold((0.0, 0.0), |(sum, size), amount| (sum + amount, size + amount.abs()));
        round_to_decimal(sum, size)
    }

    /// The newest of the strongest stacks.
    pub fn find_strongest(&self) -> Option<Magnitude> {
        let searched = if self.is_mixed { 0 } else { self.list.len().saturating_sub(1) };
        self.list.range(searched..).map(|stack| stack.magnitude).max_by(|a, b| a.compare(*b))
    }

    /// The oldest of the weakest stacks, with its index.
    pub fn find_weakest(&self) -> Option<(usize, Magnitude)> {
        let searched = if self.is_mixed { self.list.len() } else { 1 };
        let stacks = self.iter().take(searched).map(|stack| stack.magnitude).enumerate();
        stacks.min_by(|a, b| a.1.compare(b.1))
    }

    /// Drops the stacks past the limit of `rule`: the weakest or, if it names a `merge`, the oldest.
    pub fn truncate(&mut self, rule: &CompiledRule) {
        while rule.magnitude_policy == MagnitudePolicy::PerStack
            && self.len() > rule.stack_limit
            && let Some((index, magnitude)) = self.find_weakest()
        {
            self.total -= fixed(magnitude);
            self.list.remove(index);
        }
        self.keep_newest(rule.stack_limit);
    }

    /// Adds a magnitude in order of strength.
    pub fn insert_magnitude(&mut self, timer: SubTimer<E, Src>) {
        self.total += fixed(timer.magnitude);
        self.list.insert(
            self.iter()
                .take_while(|other| other.magnitude.compare(timer.magnitude).is_gt())
                .count(),
            timer,
        );
        self.shuffled = !self.list.iter().is_sorted_by_key(|timer| timer.end);
    }

    /// Drops all but the last `count` of the list.
    #[inline(never)]
    pub fn keep_newest(&mut self, count: u32) {
        let surplus = self.len().saturating_sub(count) as usize;
        self.total -= self.list.drain(..surplus).map(|timer| fixed(timer.magnitude)).sum::<i128>();
    }

    #[inline(never)]
    pub fn retain(&mut self, keep: &mut dyn FnMut(&SubTimer<E, Src>) -> bool) {
        self.list.retain(|timer| {
            let stays = keep(timer);
            self.total -= if stays { 0 } else { fixed(timer.magnitude) };
            stays
        });
        self.shuffled = !self.list.iter().is_sorted_by_key(|timer| timer.end);
    }

    /// Takes off those that end by `limit`.
    pub fn expire(&mut self, limit: u64) {
        if self.shuffled {
            return self.retain(&mut |timer| timer.end > limit);
        }
        let expired = self.iter().take_while(|timer| timer.end <= limit).count();
        self.keep_newest(self.len() - expired as u32);
    }

    /// Gives each part the end that `change` says.
    #[inline(never)]
    pub fn retime(&mut self, change: &mut dyn FnMut(&SubTimer<E, Src>) -> u64) {
        for timer in &mut self.list {
            timer.end = change(timer);
        }
        self.shuffled = !self.list.iter().is_sorted_by_key(|timer| timer.end);
    }

    /// Drops each magnitude that an earlier one covers.
    pub fn drop_covered_magnitudes(&mut self, tolerance: u64)
    where
        Src: PartialEq,
    {
        let (mut index, mut latest_end) = (0, 0);
        while let Some(timer) = self.list.get(index) {
            let is_covered = !Countdown::outlasts(timer.end, latest_end, tolerance)
                && self.list.range(..index).rev().any(|earlier| earlier.covers(timer, tolerance));
            if is_covered {
                self.total -= fixed(timer.magnitude);
                self.list.remove(index);
            } else {
                latest_end = latest_end.max(timer.end);
                index += 1;
            }
        }
    }

    /// Replaces the charges of each magnitude, and drops those that have none left.
    pub fn map_charges(&mut self, map: impl Fn(f64) -> f64) {
        self.list.iter_mut().for_each(|timer| timer.charges = map(timer.charges));
        self.retain(&mut |timer| timer.charges > 0.0);
    }

    pub fn set_pulse_speed(&mut self, speed: Speed) {
        self.list.iter_mut().for_each(|timer| timer.pulse_speed = speed);
    }

    pub fn values_mut(&mut self) -> impl Iterator<Item = (&mut E, &mut Option<Src>)> {
        self.list.iter_mut().map(|timer| (&mut timer.effect, &mut timer.source))
    }

    /// In the order of each source's oldest stack.
    pub fn shares_by_source(&self) -> SmallVec<SourceShare<Src>, 8>
    where
        Src: Clone + PartialEq,
    {
        let mut shares = SmallVec::<SourceShare<Src>, 8>::new();
        let mut largest = 0.0;
        for stack @ SubTimer { source, .. } in self.iter() {
            let index =
                shares.iter().rposition(|share| share.source == *source).unwrap_or_else(|| {
                    shares.push(SourceShare { source: source.clone(), stacks: 0, amount: 0.0 });
                    shares.len() - 1
                });
            let amount = stack.pulse_amount();
            largest += amount.abs();
            shares[index].stacks += 1;
            shares[index].amount += amount;
        }
        shares.iter_mut().for_each(|share| share.amount = round_to_decimal(share.amount, largest));
        shares
    }
}

impl<E, Src> Default for SubTimers<E, Src> {
    fn default() -> Self {
        Self {
            are_magnitudes: false,
            list: VecDeque::new(),
            total: 0,
            shuffled: false,
            is_mixed: false,
        }
    }
}

impl<E: Clone, Src: Clone> Clone for SubTimers<E, Src> {
    fn clone(&self) -> Self {
        Self { list: self.list.clone(), ..*self }
    }

    fn clone_from(&mut self, source: &Self) {
        self.list.clone_from(&source.list);
        Self {
            are_magnitudes: self.are_magnitudes,
            total: self.total,
            shuffled: self.shuffled,
            is_mixed: self.is_mixed,
            ..
        } = *source;
    }
}
