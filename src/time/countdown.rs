use super::{NEVER, Span};

/// What applying a duration does to a countdown that is already running.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Renewal {
    Extend { cap: Span },
    Refresh,
    KeepLonger,
    Ignore,
    CarryOver { share: f64 },
}

impl Renewal {
    pub const EXTEND: Self = Self::Extend { cap: Span::ENDLESS };
}

/// A deadline on its owner's clock, with the peak that a HUD bar drains against.
///
/// An owner with no running clock keeps it on a clock that stands at zero.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Countdown {
    pub end: u64,
    pub peak: Span,
}

impl Countdown {
    pub const IDLE: Self = Self { end: NEVER, peak: Span::ZERO };

    #[inline]
    pub fn start(now: u64, duration: Span) -> Self {
        Self { end: duration.after(now), peak: duration }
    }

    #[inline]
    pub fn remaining(self, now: u64) -> Span {
        Span::between(now, self.end)
    }

    #[inline]
    pub fn fill(self, now: u64) -> f32 {
        (self.remaining(now).ticks() as f64 / self.peak.ticks() as f64).min(1.0) as f32
    }

    /// The same time left, counted from `to` in place of `from`.
    #[inline]
    pub fn moved(self, from: u64, to: u64) -> Self {
        Self { end: self.remaining(from).after(to), ..self }
    }

    /// Whether a timer ends later than another, by more than `slack`.
    #[inline]
    pub fn outlasts(end: u64, other: u64, slack: u64) -> bool {
        end > other.saturating_add(slack)
    }

    #[inline]
    pub fn renew(&mut self, now: u64, duration: Span, renewal: Renewal) {
        let remaining = self.remaining(now);
        let restarted = match renewal {
            Renewal::Extend { cap } => {
                let extended = remaining.plus(duration).min(cap).max(remaining);
                *self = Self { end: extended.after(now), peak: self.peak.max(extended) };
                return;
            }
            Renewal::Ignore => return,
            Renewal::Refresh | Renewal::KeepLonger => duration,
            Renewal::CarryOver { share } => duration.plus(remaining.min(duration.scaled(share))),
        };
        if restarted >= remaining || renewal == Renewal::Refresh {
            *self = Self::start(now, restarted);
        }
    }

    /// Takes time off, down to none left. An endless countdown stays endless.
    #[inline]
    pub fn shorten(&mut self, now: u64, by: Span) {
        if self.end != NEVER {
            self.end = self.end.saturating_sub(by.ticks()).max(now);
        }
    }
}
