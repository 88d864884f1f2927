//! Time that runs faster or slower, with no fraction of a tick lost.

use super::{NEVER, Span};

/// A ratio of two lengths of time, in parts of [`Speed::SCALE`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(transparent))]
pub(crate) struct Speed(pub u64);

impl Speed {
    /// Five decimal places, thirds, sevenths and the like are all whole numbers of these.
    pub const SCALE: u64 = 720_720 * 10_000;
    /// The highest ratio.
    pub const MAX_RATIO: u64 = 1000;
    pub const STILL: Self = Self(0);
    pub const NORMAL: Self = Self(Self::SCALE);

    /// A rate of time, which may stand still.
    pub fn of_time(ratio: f64) -> Option<Self> {
        (0.0..=Self::MAX_RATIO as f64)
            .contains(&ratio)
            .then_some(Self((ratio * Self::SCALE as f64 + 0.5) as u64))
    }

    pub fn of_pulses(ratio: f64) -> Option<Self> {
        Self::of_time(ratio).filter(|_| ratio >= 0.001)
    }

    pub fn ratio(self) -> f64 {
        self.0 as f64 / Self::SCALE as f64
    }
}

/// An entity's own clock, which runs at some speed against its store's.
#[derive(Clone, Copy, Debug)]
pub(crate) struct LocalClock {
    /// The store's time at which this clock read [`Self::ORIGIN`] and `tick_fraction` of a tick.
    anchor: u64,
    tick_fraction: u64,
    speed: Speed,
}

impl LocalClock {
    /// Above zero, because a store's clock may step back by its tolerance.
    pub const ORIGIN: u64 = 1 << 42;

    pub fn new(anchor: u64, tick_fraction: u64, speed: Speed) -> Self {
        Self { anchor, tick_fraction, speed }
    }

    /// Its reading when the store's clock reads `now`: whole ticks, and parts of one.
    pub fn read(self, now: u64) -> (u64, u64) {
        let passed = (i128::from(now) - i128::from(self.anchor)) * i128::from(self.speed.0);
        let (scaled, whole) = (passed + i128::from(self.tick_fraction), i128::from(Speed::SCALE));
        let ticks = i128::from(Self::ORIGIN) + scaled.div_euclid(whole);
        (ticks.clamp(0, (NEVER - 1).into()) as u64, scaled.rem_euclid(whole) as u64)
    }

    /// The first time on the store's clock at which this one has reached `deadline`.
    #[inline(never)]
    pub fn when(self, deadline: u64) -> u64 {
        if deadline == NEVER || self.speed == Speed::STILL {
            return NEVER;
        }
        let scaled = u128::from(deadline.saturating_sub(Self::ORIGIN)) * u128::from(Speed::SCALE);
        let wait = scaled.saturating_sub(self.tick_fraction.into()).div_ceil(self.speed.0.into());
        self.anchor.saturating_add(wait.try_into().unwrap_or(NEVER))
    }

    /// The store's tolerance in this clock's ticks. It never widens, so that a fast clock does not
    /// merge what is apart.
    #[inline(never)]
    pub fn tolerance(self, tolerance: u64) -> u64 {
        (tolerance as f64 * self.speed.ratio().min(1.0)) as u64
    }
}

/// When an effect pulses. Each falls on the first whole tick at or after its exact time.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct PulseTiming {
    pub period: Span,
    pub speed: Speed,
    /// How far past its exact time the coming pulse's tick is, in parts of the period's ticks.
    pub late: u64,
}

impl PulseTiming {
    #[inline]
    pub fn plain(period: Span) -> Self {
        Self { period, speed: Speed::NORMAL, late: 0 }
    }

    #[inline]
    fn is_plain(self) -> bool {
        self.speed == Speed::NORMAL && self.late == 0
    }

    fn whole(self) -> u128 {
        u128::from(self.period.ticks()) * u128::from(Speed::SCALE)
    }

    /// How much of the period `ticks` up to the coming pulse stand for.
    fn progress_in(self, ticks: u64) -> u128 {
        (u128::from(ticks) * u128::from(self.speed.0)).saturating_sub(self.late.into())
    }

    /// Puts the coming pulse `progress` away, and returns that in ticks.
    fn schedule(&mut self, progress: u128) -> Span {
        let speed = u128::from(self.speed.0);
        let ticks = progress.div_ceil(speed);
        self.late = (ticks * speed - progress) as u64;
        Span::finite(ticks.try_into().unwrap_or(NEVER))
    }

    /// The ticks from now to a pulse, when the period starts afresh.
    pub fn restart(&mut self) -> Span {
        self.schedule(self.whole())
    }

    /// The ticks from the coming pulse to the one `count` after it.
    #[inline]
    pub fn advance(&mut self, count: u64) -> Span {
        if self.is_plain() {
            return Span::finite(self.period.ticks().saturating_mul(count));
        }
        let (progress, late) = (self.whole().saturating_mul(count.into()), u128::from(self.late));
        if progress <= late {
            self.late -= progress as u64;
            return Span::ZERO;
        }
        self.schedule(progress - late)
    }

    /// How many pulses fall from the coming one up to `ticks` after it.
    pub fn count_within(self, ticks: u64) -> u64 {
        let progress = u128::from(ticks) * u128::from(self.speed.0) + u128::from(self.late);
        (progress / self.whole() + 1).try_into().unwrap_or(u64::MAX)
    }

    /// The share of the period that has gone by, with the coming pulse `remaining` away.
    ///
    /// Frames drift off the round times that they add up to. So what is all but a whole number of
    /// milliseconds counts as that, or else half a period would be 0.49999 at one frame rate. So do thirds of
    /// one, which speeds such as 1.2 and 1.5 make.
    pub fn elapsed(self, remaining: Span, tolerance: u32) -> f64 {
        let progress = self.whole().saturating_sub(self.progress_in(remaining.ticks()));
        let slack = u128::from(tolerance) * u128::from(Speed::SCALE);
        super::span::round_off_drift(progress, slack).min(self.whole()) as f64 / self.whole() as f64
    }

    /// The same, unless it stands for no more time than the tolerance.
    pub fn partial_share(self, remaining: Span, tolerance: u32) -> Option<f64> {
        let share = self.elapsed(remaining, tolerance);
        (share * self.period.ticks() as f64 > f64::from(tolerance) * self.speed.ratio())
            .then_some(share)
    }

    /// Takes over the elapsed share of `other`, whose coming pulse is `remaining` away, and returns how
    /// far away its own is.
    pub fn take_over(&mut self, other: Self, remaining: Span) -> Span {
        let progress = other.progress_in(remaining.ticks());
        if self.period == other.period {
            return self.schedule(progress);
        }
        let (old, new) = (u128::from(other.period.ticks()), u128::from(self.period.ticks()));
        let progress = progress.min(other.whole());
        self.schedule(progress / old * new + progress % old * new / old)
    }
}
