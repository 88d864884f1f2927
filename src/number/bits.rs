/// The indices of the bits that are set.
#[inline]
pub(crate) fn bits(mut mask: u64) -> impl Iterator<Item = usize> {
    core::iter::from_fn(move || {
        let index = mask.lowest_one().map(|index| index as usize);
        mask &= mask.wrapping_sub(1);
        index
    })
}
