//! A queue of entries whose work is spread evenly over the frames.

mod buckets;
mod scheduler;
mod sort;
#[cfg(test)]
mod tests;
mod wheel;

pub(crate) use scheduler::Scheduler;

/// A call to look at the entity with this index. Entries order by time, then index.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct TimerEntry {
    pub at: u64,
    pub index: u32,
}

/// An entry's index has this many bits.
pub(crate) const INDEX_BITS: u32 = 27;

/// How many bits of its time a packed entry keeps.
const TIME_BITS: u32 = u64::BITS - INDEX_BITS;

/// An entry in eight bytes: the index, below the low bits of the time. Its bucket knows the high
/// bits, and within a bucket these order as the entries do.
type Packed = u64;

#[inline]
fn pack(low_time: u64, index: u32) -> Packed {
    low_time << INDEX_BITS | u64::from(index)
}

#[inline]
fn index_of(packed: Packed) -> u32 {
    packed as u32 % (1 << INDEX_BITS)
}

#[inline]
fn low_time_of(packed: Packed) -> u64 {
    packed >> INDEX_BITS
}
