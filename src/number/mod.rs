//! Arithmetic that treats numbers as the decimals that people type, so that 0.1 + 0.2 is 0.3.

mod bits;
mod convert;
mod decimal;
mod formula;

pub use convert::Number;

pub(crate) use bits::bits;
pub(crate) use convert::{Bounds, narrow, widen_to_decimal};
pub(crate) use decimal::{decimal_sum, power, round_to_decimal, to_decimal};
pub(crate) use formula::{Formula, Total};
