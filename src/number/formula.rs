//! How a stat's value follows from its base.

use core::hint::select_unpredictable;

use super::convert::{Bounds, Number, narrow, widen};

/// What the active effects do to one stat before any limit: `base × factor + offset`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Total {
    pub factor: f64,
    pub offset: f64,
}

impl Total {
    pub const NONE: Self = Self { factor: 1.0, offset: 0.0 };

    #[inline]
    pub fn of<N: Number>(self, base: N, bounds: &Bounds) -> N {
        // A type of up to four bytes comes through the arithmetic unchanged, so it needs no branch.
        if size_of::<N>() > 4 && self == Self::NONE && bounds.holds(widen(base)) {
            return base;
        }
        // An override holds even against an infinite base.
        let scaled = select_unpredictable(self.factor == 0.0, 0.0, widen(base) * self.factor);
        narrow(scaled + self.offset, scaled.abs() + self.offset.abs(), bounds)
    }
}

/// A total, and the range that floors, caps and the clamp leave to its result.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Formula {
    pub total: Total,
    pub min: f64,
    pub max: f64,
}

impl Formula {
    pub const NONE: Self = Self { total: Total::NONE, min: f64::NEG_INFINITY, max: f64::INFINITY };

    #[inline]
    pub fn has_limits(&self) -> bool {
        (self.min, self.max) != (Self::NONE.min, Self::NONE.max)
    }

    /// The same, with a clamp that acts last.
    #[inline]
    pub fn clamped(self, clamp: &Bounds) -> Self {
        Self { min: clamp.nearest(self.min), max: clamp.nearest(self.max), ..self }
    }

    #[inline]
    pub fn of<N: Number>(self, base: N) -> N {
        self.total.of(base, &Bounds::new(self.min, self.max))
    }
}
