use num_traits::{Bounded, FromPrimitive, ToPrimitive, float::FloatCore};

use super::decimal::{ROUNDING_ERROR, round_to_decimal, to_decimal};

/// A type in which a game keeps stats or spends charges: any float or integer, or a type of its
/// own with these `num_traits`. The arithmetic is in `f64`; integers round to nearest and saturate.
pub trait Number: Copy + Bounded + FromPrimitive + ToPrimitive {}

impl<N: Copy + Bounded + FromPrimitive + ToPrimitive> Number for N {}

/// The range of a stat, and the whole numbers within it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Bounds {
    real: [f64; 2],
    integer: [f64; 2],
}

impl Bounds {
    pub const OPEN: Self = {
        let all = [f64::NEG_INFINITY, f64::INFINITY];
        Self { real: all, integer: all }
    };

    #[inline]
    pub fn new(min: f64, max: f64) -> Self {
        Self { real: [min, max], integer: [FloatCore::ceil(min), FloatCore::floor(max)] }
    }

    /// The number within the range that is nearest to `value`.
    #[inline]
    pub fn nearest(&self, value: f64) -> f64 {
        clamp(value, self.real)
    }

    #[inline]
    pub fn holds(&self, value: f64) -> bool {
        (self.real[0]..=self.real[1]).contains(&value)
    }
}

#[inline]
pub(crate) fn widen<N: Number>(number: N) -> f64 {
    number.to_f64().unwrap_or(f64::NAN)
}

/// Folds to a constant for the primitive types.
#[inline]
fn holds<N: Number>(value: f64) -> bool {
    N::from_f64(value).map(widen) == Some(value)
}

#[inline]
pub(crate) fn widen_to_decimal<N: Number>(number: N) -> f64 {
    let wide = widen(number);
    if !holds::<N>(0.1) && f64::from(wide as f32) == wide { to_decimal(wide as f32) } else { wide }
}

#[inline]
fn clamp(value: f64, [min, max]: [f64; 2]) -> f64 {
    let value = if value < min { min } else { value };
    if value > max { max } else { value }
}

/// Clamps and converts a result whose operands were as large as `magnitude`.
#[inline]
pub(crate) fn narrow<N: Number>(value: f64, magnitude: f64, bounds: &Bounds) -> N {
    let value = if !holds::<N>(0.5) {
        // The conversion cuts off the fraction. A half that rounding errors have lowered still rounds up.
        let value = clamp(value, bounds.integer);
        value + (0.5 + (magnitude * ROUNDING_ERROR).min(1e-3)).copysign(value)
    } else if holds::<N>(0.1) {
        clamp(round_to_decimal(value, magnitude), bounds.real)
    } else {
        clamp(value, bounds.real)
    };
    N::from_f64(value).unwrap_or_else(|| if value < 0.0 { N::min_value() } else { N::max_value() })
}
