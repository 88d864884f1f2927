//! Finds the few values in a long array that pass a test.

use crate::number::bits;

/// How many values are tested together.
pub(super) const BLOCK: usize = 64;

/// The indices of the values that `measure` makes negative. It has no branch for each value.
#[inline(always)]
pub(super) fn negative_indices<T: Copy>(
    values: &[T; BLOCK],
    measure: impl Fn(T) -> i32,
) -> impl Iterator<Item = usize> {
    let chunks = values.as_chunks::<4>().0.iter().rev();
    bits(chunks.fold(0, |mask, chunk| mask << 4 | signs(chunk.map(&measure))))
}

/// The compiler does not find this instruction by itself, and takes three times as many.
#[inline(always)]
fn signs(numbers: [i32; 4]) -> u64 {
    cfg_select! {
        all(target_arch = "x86_64", target_feature = "sse") => {
            let lanes = safe_arch::m128::from_bits(numbers.map(|number| number as u32));
            safe_arch::move_mask_m128(lanes) as u64
        }
        _ => numbers.iter().rev().fold(0, |bits, &number| bits << 1 | u64::from(number < 0)),
    }
}
