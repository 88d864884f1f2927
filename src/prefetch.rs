/// Asks for the cache line that a value starts in, so that a large table waits for several misses at
/// once.
#[inline]
pub(crate) fn prefetch<T>(value: &T) {
    cfg_select! {
        all(target_arch = "x86_64", target_feature = "sse") => safe_arch::prefetch_t0(value),
        _ => _ = value,
    }
}
