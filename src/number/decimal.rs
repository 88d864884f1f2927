/// The powers of ten that an `f64` holds exactly.
const TENS: [f64; 23] = {
    let mut tens = [1.0; 23];
    let mut power = 1;
    while power < tens.len() {
        tens[power] = tens[power - 1] * 10.0;
        power += 1;
    }
    tens
};

/// Adding and taking off 1.5 × 2^52 rounds to a whole number, with no call into a maths library.
const ROUNDER: f64 = (3u64 << 51) as f64;

/// How far a few operations on `f64` can stray, relative to the numbers that went in.
pub(super) const ROUNDING_ERROR: f64 = 4e-15;

#[inline]
fn is_short_in_binary(value: f64) -> bool {
    let scaled = value * 256.0;
    (scaled + ROUNDER) - ROUNDER == scaled
}

/// Rounds `value` at the decimal place that leaves `magnitude` this many digits, or one more.
fn round_to(digits: i32, value: f64, magnitude: f64) -> f64 {
    let binary_exponent = (magnitude.to_bits() >> 52 & 0x7ff) as i32 - 1023;
    let places = digits - 1 - ((binary_exponent * 1233) >> 12);
    match usize::try_from(places).ok().and_then(|places| TENS.get(places)) {
        Some(scale) => ((value * scale + ROUNDER) - ROUNDER) / scale,
        None => value,
    }
}

/// The decimal that an `f32` was typed as: `1.2`, and not `1.2000000476837158`.
#[inline]
pub(crate) fn to_decimal(number: f32) -> f64 {
    let wide = f64::from(number);
    if is_short_in_binary(wide) { wide } else { shortest_decimal(number) }
}

#[inline(never)]
fn shortest_decimal(number: f32) -> f64 {
    let wide = f64::from(number);
    let mut candidates = (5..=7).map(|digits| round_to(digits, wide, wide));
    candidates.find(|&short| short as f32 == number).unwrap_or(wide)
}

/// Turns `0.30000000000000004` into `0.3`. The operands of `value` were as large as `magnitude`.
#[inline]
pub(crate) fn round_to_decimal(value: f64, magnitude: f64) -> f64 {
    if is_short_in_binary(value) { value } else { nearest_short_decimal(value, magnitude) }
}

#[inline(never)]
fn nearest_short_decimal(value: f64, magnitude: f64) -> f64 {
    let short = round_to(13, value, magnitude);
    if (short - value).abs() <= magnitude.abs() * ROUNDING_ERROR { short } else { value }
}

#[inline]
pub(crate) fn decimal_sum(a: f64, b: f64) -> f64 {
    round_to_decimal(a + b, a.abs() + b.abs())
}

/// The strength of so many stacks together.
#[inline]
pub(crate) fn power(strength: f32, stacks: u32) -> f64 {
    if strength == 1.0 { stacks.into() } else { product(strength, stacks) }
}

#[inline(never)]
fn product(strength: f32, stacks: u32) -> f64 {
    let power = to_decimal(strength) * f64::from(stacks);
    round_to_decimal(power, power)
}
