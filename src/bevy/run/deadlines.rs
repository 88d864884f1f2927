//! When each linked entity next has an event to send, in an array that is quick to scan.

use alloc::vec::Vec;
use core::mem;

use bevy_ecs::entity::EntityIndex;

use super::bits::{BLOCK, negative_indices};

/// The deadline of a linked entity that has no timer.
pub(super) const NO_DEADLINE: u64 = i64::MAX as u64;
const UNLINKED: i32 = i32::MAX;

/// Times on the shared clock, by entity index.
#[derive(Default)]
pub(super) struct Deadlines {
    exact: Vec<u64>,
    /// The sequence number of the last visit that was queued for each entity.
    sequence_numbers: Vec<u32>,
    /// The same times in 32 bits, of which a scan compares four at once.
    rounded: Vec<i32>,
    /// For each block, a time that none of its deadlines is before.
    earliest: Vec<i32>,
    linked_count: usize,
}

/// The bits of a positive float are in the same order as its value.
#[inline]
fn round(time: u64) -> i32 {
    (time as i64 as f32).to_bits() as i32
}

impl Deadlines {
    pub fn linked_count(&self) -> usize {
        self.linked_count
    }

    #[inline]
    pub fn is_linked(&self, entity: EntityIndex) -> bool {
        self.rounded.get(entity.index() as usize).is_some_and(|&time| time != UNLINKED)
    }

    #[inline]
    pub fn get(&self, entity: EntityIndex) -> u64 {
        self.exact.get(entity.index() as usize).copied().unwrap_or(NO_DEADLINE)
    }

    /// For an entity that was added.
    #[inline]
    pub fn set(&mut self, entity: EntityIndex, time: u64) {
        let (index, rounded) = (entity.index() as usize, round(time));
        (self.exact[index], self.rounded[index]) = (time, rounded);
        let earliest = &mut self.earliest[index / BLOCK];
        *earliest = rounded.min(*earliest);
    }

    /// A sequence number for a new visit, which makes the entity's earlier visits void.
    #[inline]
    pub fn next_sequence_number(&mut self, entity: EntityIndex) -> u32 {
        let sequence_number = &mut self.sequence_numbers[entity.index() as usize];
        *sequence_number = sequence_number.wrapping_add(1);
        *sequence_number
    }

    #[inline]
    pub fn is_current(&self, entity: EntityIndex, time: u64, sequence_number: u32) -> bool {
        self.get(entity) == time
            && self.sequence_numbers[entity.index() as usize] == sequence_number
    }

    pub fn add(&mut self, entity: EntityIndex) {
        let (index, blocks) = (entity.index() as usize, entity.index() as usize / BLOCK + 1);
        if blocks > self.earliest.len() {
            self.exact.resize(blocks * BLOCK, NO_DEADLINE);
            self.sequence_numbers.resize(blocks * BLOCK, 0);
            self.rounded.resize(blocks * BLOCK, UNLINKED);
            self.earliest.resize(blocks, UNLINKED);
        }
        let old = mem::replace(&mut self.rounded[index], round(NO_DEADLINE));
        self.linked_count += usize::from(old == UNLINKED);
    }

    pub fn remove(&mut self, entity: EntityIndex) {
        if self.is_linked(entity) {
            let index = entity.index() as usize;
            (self.exact[index], self.rounded[index]) = (NO_DEADLINE, UNLINKED);
            self.linked_count -= 1;
        }
    }

    /// Lists, by index, the entities whose deadlines are at or before `limit`. It may add some
    /// that are only just after it.
    pub fn list_due(&mut self, limit: u64, due: &mut Vec<EntityIndex>) {
        let (limit, blocks) = (round(limit), self.rounded.as_chunks::<BLOCK>().0);
        for (block, (times, earliest)) in blocks.iter().zip(&mut self.earliest).enumerate() {
            if *earliest <= limit {
                let count = due.len();
                let index = |offset| EntityIndex::from_raw_u32((block * BLOCK + offset) as u32);
                due.extend(negative_indices(times, |time| time - limit - 1).filter_map(index));
                if due.len() == count {
                    *earliest = times.iter().copied().fold(UNLINKED, i32::min);
                }
            }
        }
    }
}
