//! One instance.

use std::rc::Rc;

use statusfx::Instances;

use super::cooldowns::TriggerState;
use super::magnitudes::{Magnitude, Timer};
use super::{round_to_decimal, to_decimal};
use crate::effect::{ENDLESS, TimeScale, is_same_effect};
use crate::observed::{Approx, InstanceSummary, Row};
use crate::spec::{Group, Spec, Specs};

/// A countdown that never runs out.
pub const FOREVER: i64 = i64::MAX;

/// One that has run out, even if the clock steps back.
pub const ELAPSED: i64 = i64::MIN / 2;

pub fn to_countdown(ticks: u64) -> i64 {
    if ticks == ENDLESS { FOREVER } else { ticks as i64 }
}

#[derive(Clone)]
pub struct Instance {
    pub specs: Rc<Specs>,
    pub id: u64,
    pub kind: u8,
    pub magnitude: Magnitude,
    pub stacks: u32,
    /// One for each magnitude, strongest first, or for each stack with its own timer, oldest first.
    /// Otherwise one.
    pub timers: Vec<Timer>,
    /// Strongest first, if its rule mixes stacks. Their payloads and sources mean nothing.
    pub shared_stacks: Vec<Magnitude>,
    pub peak: i64,
    /// What the next stack lasts, if they go one at a time.
    pub last_duration: i64,
    /// The game's override of the rule's period.
    pub own_period: Option<u64>,
    /// In tenths.
    pub speed: i64,
    /// Whether the game has set the speed.
    pub own_speed: bool,
    /// The elapsed share of the period, out of [`phase_per_period`].
    pub phase: i64,
    pub charges: Option<f64>,
    pub triggers: Vec<TriggerState>,
    pub dormant: bool,
    pub paused: bool,
    /// Whether it began in the change under way.
    pub is_new: bool,
}

/// Large enough that a tick of any period, at any speed, is a whole number of phase units.
pub fn phase_per_period(scale: &TimeScale) -> i64 {
    600 * scale.unit as i64
}

impl Instance {
    pub fn spec(&self) -> &Spec {
        &self.specs.kinds[usize::from(self.kind)]
    }

    pub fn group(&self) -> Option<Group> {
        self.spec().group.map(|group| self.specs.groups[usize::from(group)])
    }

    pub fn is_rival_of(&self, other: &Self) -> bool {
        self.spec().group == other.spec().group
            && self.group().is_some_and(|group| {
                !group.grouping.per_source || self.magnitude.source == other.magnitude.source
            })
    }

    pub fn effect(&self) -> (u8, u8) {
        (self.kind, self.magnitude.payload)
    }

    /// Whether it has one of these tags, or is this effect.
    pub fn is_named_by(&self, tags: u8, effect: Option<(u8, u8)>) -> bool {
        self.spec().labels() & tags != 0
            || effect.is_some_and(|named| is_same_effect(named, self.effect()))
    }

    pub fn keeps_sources_apart(&self) -> bool {
        self.spec().instances == Instances::PerSource
            || self.spec().ends_with_source
            || self.group().is_some_and(|group| group.grouping.per_source)
    }

    /// Whether one of its timers is from this source. No source stands for any.
    pub fn is_from(&self, timer: &Timer, source: Option<u8>) -> bool {
        let has_several = self.spec().has_own_timers() || self.spec().keeps_magnitudes();
        source.is_none()
            || source == if has_several { timer.magnitude.source } else { self.magnitude.source }
    }

    pub fn stacks_from(&self, source: Option<u8>) -> u32 {
        let count = self.timers.iter().filter(|timer| self.is_from(timer, source)).count() as u32;
        if self.spec().has_own_timers() || count == 0 { count } else { self.stacks }
    }

    /// Sets the magnitude and the speed, and keeps the elapsed share of the period.
    pub fn set_magnitude(&mut self, magnitude: Magnitude, speed: i64, scale: &TimeScale) {
        let period = self.period();
        (self.magnitude, self.speed) = (magnitude, speed);
        self.inherit_phase(self.phase, period, scale);
    }

    /// The remaining time of the timer that expires last.
    pub fn remaining(&self) -> i64 {
        self.timers.iter().map(|stack| stack.remaining).max().unwrap()
    }

    /// Puts it at an elapsed share of its period. Float time keeps no fraction of a nanosecond
    /// for an effect that pulses at its usual speed.
    pub fn set_phase(&mut self, phase: i64, scale: &TimeScale) {
        let is_coarse = scale.tolerance > 0 && self.speed == 10;
        let grain = self.phase_per_tick(scale).filter(|_| is_coarse).unwrap_or(1);
        self.phase = phase - phase.rem_euclid(grain);
    }

    /// That of each stack.
    pub fn magnitudes(&self) -> Vec<Magnitude> {
        match self.spec().has_own_timers() {
            true => self.timers.iter().map(|stack| stack.magnitude).collect(),
            false if self.spec().mixes_stacks() => self.shared_stacks.clone(),
            false => vec![self.magnitude; self.stacks as usize],
        }
    }

    fn sum(&self, term_of: fn(&Magnitude) -> f64) -> f64 {
        let terms: Vec<_> = self.magnitudes().iter().map(term_of).collect();
        let sum: f64 = terms.iter().sum();
        let cancels_out = terms.iter().all(|term| sum.abs() < 1e-12 * term.abs());
        if cancels_out { 0.0 } else { round_to_decimal(sum) }
    }

    pub fn power(&self) -> f64 {
        self.sum(|magnitude| to_decimal(magnitude.strength))
    }

    /// What a whole pulse deals.
    pub fn potency(&self) -> f64 {
        self.sum(|magnitude| to_decimal(magnitude.strength) * to_decimal(magnitude.potency))
    }

    /// Itself, once for each source that a pulse credits, and with only that source's stacks.
    pub fn split_by_source(&self) -> Vec<Self> {
        let mut portions: Vec<Self> = Vec::new();
        for Timer { magnitude, .. } in self.timers.iter().filter(|_| self.spec().has_own_timers()) {
            if portions.iter().all(|portion| portion.magnitude.source != magnitude.source) {
                let mut portion = self.clone();
                portion.timers.retain(|other| other.magnitude.source == magnitude.source);
                (portion.stacks, portion.magnitude.source) =
                    (portion.timers.len() as u32, magnitude.source);
                portions.push(portion);
            }
        }
        if portions.is_empty() { vec![self.clone()] } else { portions }
    }

    pub fn rank(&self) -> (u8, f64, u8, f32) {
        let Magnitude { level, potency, .. } = self.magnitude;
        let amount = self.potency().abs();
        match (self.spec().rank, self.charges.filter(|_| self.spec().is_shield())) {
            (Some(rank), _) => (1, to_decimal(rank), level, potency.abs()),
            (None, Some(charges)) => (level, to_decimal(charges as f32), level, potency.abs()),
            (None, None) => (level, to_decimal(amount as f32), level, self.power().abs() as f32),
        }
    }

    pub fn period(&self) -> Option<u64> {
        self.spec().period_at(self.magnitude.level).map(|period| self.own_period.unwrap_or(period))
    }

    /// The phase units that elapse in one tick.
    pub fn phase_per_tick(&self, scale: &TimeScale) -> Option<i64> {
        Some(phase_per_period(scale) / 10 / self.period()? as i64 * self.speed)
    }

    pub fn until_pulse(&self, scale: &TimeScale) -> Option<i64> {
        Some(-(self.phase - phase_per_period(scale)).div_euclid(self.phase_per_tick(scale)?))
    }

    /// Takes the elapsed share of some period. A pulse that was taken early leaves that below zero.
    pub fn inherit_phase(&mut self, phase: i64, period: Option<u64>, scale: &TimeScale) {
        self.set_phase(if period == self.period() { phase } else { phase.max(0) }, scale);
    }

    pub fn is_stopped(&self) -> bool {
        self.paused || (self.dormant && self.spec().waits)
    }

    pub fn summary(&self, scale: &TimeScale) -> InstanceSummary {
        let ticks =
            |time: i64| if time == FOREVER { ENDLESS } else { (scale.snap)(time.max(0) as u64) };
        InstanceSummary {
            id: Some(self.id),
            kind: self.kind,
            payload: self.magnitude.payload,
            source: self.magnitude.source,
            level: self.magnitude.level,
            strength: Approx(self.magnitude.strength.into()),
            stacks: self.stacks,
            remaining: ticks(self.remaining()),
            peak: ticks(self.peak),
            dormant: self.dormant,
        }
    }

    pub fn row(&self, scale: &TimeScale, halted: bool) -> Row {
        Row {
            summary: self.summary(scale),
            charges: self.charges.map(Approx),
            potency: Approx(self.potency()),
            fill: Approx((self.remaining() as f64 / self.peak as f64).clamp(0.0, 1.0)),
            paused: self.paused || halted,
        }
    }
}

impl std::fmt::Debug for Instance {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let Self { id, kind, magnitude, stacks, timers, phase, speed, dormant, paused, .. } = self;
        write!(f, "#{id} kind {kind} {magnitude:?} x{stacks} {timers:?} phase {phase} ")?;
        write!(f, "{:?} {:?} ", self.charges, self.triggers)?;
        write!(f, "speed {speed} period {:?} dormant {dormant} paused {paused}", self.period())
    }
}
