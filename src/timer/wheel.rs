//! A timing wheel whose rings slide with the clock, and so never turn over all at once.

use alloc::vec::Vec;

use super::buckets::{BUCKETS, Pool, Ring};
use super::{Packed, TIME_BITS, TimerEntry, index_of, low_time_of, pack};
use crate::time::NEVER;

/// A bucket is this many bits wider than a bucket of the ring below. That whole ring covers four.
const LEVEL_BITS: u32 = 10;

/// The cursor follows the clock at least once in this many of the finest buckets.
const IDLE_BUCKETS: u64 = 64;

#[derive(Clone, Copy)]
pub(super) struct Bucket {
    pub level: usize,
    position: usize,
    pub start: u64,
}

#[derive(Default)]
pub(super) struct Wheel {
    /// The finest buckets are this many bits wide.
    shift: u32,
    /// The start of a finest bucket. No entry is earlier.
    cursor: u64,
    /// Made as they are needed, finest first.
    rings: Vec<Ring>,
    pool: Pool,
    /// Where the sweep has got to.
    swept: (usize, usize),
}

impl Wheel {
    /// A bucket is about a frame of a game that counts in seconds, or else one tick.
    pub fn new(tolerance: u32) -> Self {
        let shift = tolerance.checked_ilog2().map_or(0, |bits| (bits + 9).min(TIME_BITS));
        Self { shift, ..Self::default() }
    }

    pub fn emptied(&self, now: u64) -> Self {
        Self { shift: self.shift, cursor: now >> self.shift << self.shift, ..Self::default() }
    }

    /// Becomes empty, at the cursor of `other`.
    pub fn restart_as(&mut self, other: &Self) {
        self.cursor = other.cursor;
        self.rings.iter_mut().for_each(Ring::clear);
        self.pool.clear();
    }

    pub fn copy_from(&mut self, source: &Self) {
        self.rings.resize_with(source.rings.len(), Ring::new);
        self.rings.iter_mut().zip(&source.rings).for_each(|(ring, source)| ring.copy_from(source));
        self.pool.copy_from(&source.pool);
        (self.cursor, self.swept) = (source.cursor, source.swept);
    }

    pub fn capacity(&self) -> usize {
        self.pool.capacity()
    }

    #[inline]
    pub fn cursor(&self) -> u64 {
        self.cursor
    }

    #[inline]
    pub fn width(&self) -> u64 {
        1 << self.shift
    }

    #[inline]
    fn shift_of(&self, level: usize) -> u32 {
        self.shift + level as u32 * LEVEL_BITS
    }

    /// In a very wide bucket an entry drops the lowest bits of its time, and fires a little early.
    fn dropped_bits(&self, level: usize) -> u32 {
        self.shift_of(level).saturating_sub(TIME_BITS)
    }

    /// Adds an entry that is no earlier than the cursor, and returns when it will fire.
    #[inline(always)]
    pub fn push(&mut self, entry: TimerEntry) -> u64 {
        debug_assert!(entry.at >= self.cursor);
        match self.rings.first_mut() {
            Some(ring) if (entry.at - self.cursor) >> self.shift < BUCKETS as u64 => {
                ring.push(
                    (entry.at >> self.shift) as usize,
                    pack(entry.at, entry.index),
                    &mut self.pool,
                );
                entry.at
            }
            _ => self.push_far(entry),
        }
    }

    #[inline(never)]
    fn push_far(&mut self, TimerEntry { at, index }: TimerEntry) -> u64 {
        let mut level = 0;
        while (at >> self.shift_of(level)) - (self.cursor >> self.shift_of(level)) >= BUCKETS as u64
        {
            level += 1;
        }
        self.rings.resize_with(self.rings.len().max(level + 1), Ring::new);
        let (position, dropped) = ((at >> self.shift_of(level)) as usize, self.dropped_bits(level));
        self.rings[level].push(position, pack(at >> dropped, index), &mut self.pool);
        at >> dropped << dropped
    }

    fn unpack(&self, bucket: Bucket, packed: Packed) -> TimerEntry {
        let at = bucket.start | low_time_of(packed) << self.dropped_bits(bucket.level);
        TimerEntry { at, index: index_of(packed) }
    }

    /// The first bucket of a ring that holds anything, from the one `skipped` past the cursor.
    #[inline]
    fn first_at(&self, level: usize, skipped: usize) -> Option<Bucket> {
        let current = self.cursor >> self.shift_of(level);
        let distance = skipped
            + self.rings.get(level)?.first_from((current as usize).wrapping_add(skipped))?;
        let number = current + (distance % BUCKETS) as u64;
        (distance < BUCKETS).then(|| Bucket {
            level,
            position: number as usize,
            start: number << self.shift_of(level),
        })
    }

    /// Of two that start together, the coarser, since it may hold entries for the finer.
    #[inline]
    pub fn earliest(&self) -> Option<Bucket> {
        let firsts = (0..self.rings.len()).rev().filter_map(|level| self.first_at(level, 0));
        firsts.reduce(|best, next| if next.start < best.start { next } else { best })
    }

    /// Moves the cursor up to `time`, which no entry precedes. Returns when it should next be moved.
    #[inline]
    pub fn advance(&mut self, time: u64) -> u64 {
        let from = self.cursor;
        self.cursor = from.max(time >> self.shift << self.shift);
        let is_moving = self.rings.len() > 1 && self.move_some_down(from);
        self.cursor
            .saturating_add(if is_moving { 1 } else { IDLE_BUCKETS } << self.shift)
            .min(NEVER - 1)
    }

    /// A coarse bucket goes to the ring below bit by bit, while it is the fourth from the cursor.
    #[inline(never)]
    fn move_some_down(&mut self, from: u64) -> bool {
        let mut is_moving = false;
        for level in (1..self.rings.len()).rev() {
            let shift = self.shift_of(level);
            let is_near =
                |bucket: &Bucket, cursor: u64| (bucket.start >> shift) - (cursor >> shift) < 4;
            while let Some(bucket) =
                self.first_at(level, 0).filter(|bucket| is_near(bucket, self.cursor))
            {
                let (deadline, len) = (
                    bucket.start.saturating_sub(2 << shift),
                    self.rings[level].len(bucket.position),
                );
                if self.cursor >= deadline {
                    self.move_down(bucket, len);
                    continue;
                }
                let share = (len as u128 * u128::from(self.cursor - from))
                    .div_ceil((deadline - from).into());
                self.move_down(bucket, share as usize);
                is_moving = true;
                break;
            }
        }
        is_moving
    }

    fn move_down(&mut self, bucket: Bucket, count: usize) {
        for _ in 0..count {
            let Some(packed) = self.rings[bucket.level].pop(bucket.position, &mut self.pool) else {
                return;
            };
            let entry = self.unpack(bucket, packed);
            let fires_at = self.push(entry);
            debug_assert_eq!(fires_at, entry.at);
        }
    }

    #[inline]
    pub fn take(&mut self, bucket: Bucket, out: &mut Vec<Packed>) {
        self.rings[bucket.level].take(bucket.position, &mut self.pool, out);
    }

    /// Drops the stale entries of the next bucket in turn, if `budget` covers its entries. Returns how
    /// many it looked at, and how many of those it dropped.
    pub fn sweep(
        &mut self,
        budget: usize,
        scratch: &mut Vec<Packed>,
        is_current: impl Fn(TimerEntry) -> bool,
    ) -> (usize, usize) {
        let (level, skipped) = self.swept;
        let Some(bucket) = self.first_at(level, skipped) else {
            self.swept = ((level + 1) % self.rings.len().max(1), 0);
            return (0, 0);
        };
        let len = self.rings[level].len(bucket.position);
        if len > budget {
            return (0, 0);
        }
        let shift = self.shift_of(level);
        self.swept.1 = ((bucket.start >> shift) - (self.cursor >> shift)) as usize + 1;
        self.take(bucket, scratch);
        scratch.retain(|&packed| is_current(self.unpack(bucket, packed)));
        scratch.sort_unstable();
        scratch.dedup();
        scratch
            .iter()
            .for_each(|&packed| self.rings[level].push(bucket.position, packed, &mut self.pool));
        (len, len - scratch.len())
    }
}
