//! The scheduler against a binary heap.

use alloc::{collections::BinaryHeap, vec::Vec};
use core::cmp::Reverse;

use fastrand::Rng;

use super::sort::Sorter;
use super::{Scheduler, TimerEntry};

/// That of `f32` seconds, in nanoseconds.
const TOLERANCE: u32 = 50_000;
const FRAME: u64 = 16_666_667;

fn new_scheduler(tolerance: u32, has_wheel: bool) -> Scheduler {
    Scheduler::new(tolerance).emptied(has_wheel.then_some(0))
}

fn pop_all(scheduler: &mut Scheduler, horizon: u64) -> Vec<TimerEntry> {
    core::iter::from_fn(|| scheduler.pop(horizon)).collect()
}

/// Pushes entries up to `2^max_delay_bits` ticks ahead, and advances by up to `max_step` a round.
fn assert_pops_as_a_heap(mut scheduler: Scheduler, max_delay_bits: u32, max_step: u64) {
    let (mut heap, mut rng, mut now) = (BinaryHeap::new(), Rng::with_seed(1), 0);
    for round in 0..=2000 {
        for _ in 0..rng.u32(..20) {
            let delay_bits = rng.u32(..=max_delay_bits);
            let entry = TimerEntry { at: now + rng.u64(..1 << delay_bits), index: rng.u32(..100) };
            let at = scheduler.push(entry);
            assert!((now..=entry.at).contains(&at));
            heap.push(Reverse(TimerEntry { at, ..entry }));
        }
        now += if round < 2000 { rng.u64(..=max_step) } else { 1 << max_delay_bits };
        while let Some(&Reverse(expected)) = heap.peek().filter(|entry| entry.0.at <= now) {
            assert!(!scheduler.is_quiet_through(now));
            assert_eq!(scheduler.pop(now), Some(expected));
            heap.pop();
        }
        assert_eq!((scheduler.pop(now), scheduler.len()), (None, heap.len()));
    }
    assert!(heap.is_empty());
}

#[test]
fn entries_pop_by_time_and_then_by_index() {
    assert_pops_as_a_heap(new_scheduler(TOLERANCE, true), 34, 2 * FRAME);
    assert_pops_as_a_heap(new_scheduler(TOLERANCE, false), 34, 2 * FRAME);
    assert_pops_as_a_heap(new_scheduler(0, true), 6, 2);
}

#[test]
fn distant_entries_move_down_through_every_ring() {
    assert_pops_as_a_heap(new_scheduler(TOLERANCE, true), 58, 1 << 40);
    assert_pops_as_a_heap(new_scheduler(0, true), 40, 1 << 14);
}

#[test]
fn an_entry_pushed_into_the_current_bucket_pops_in_order() {
    let mut scheduler = new_scheduler(TOLERANCE, true);
    let [first, late, last] = [10, 20, 30].map(|at| TimerEntry { at, index: 0 });
    scheduler.push(last);
    scheduler.push(first);
    assert_eq!(scheduler.pop(FRAME), Some(first));
    scheduler.push(late);
    assert_eq!(pop_all(&mut scheduler, FRAME), [late, last]);
}

#[test]
fn sweeping_bounds_stale_entries_and_keeps_current_ones() {
    let (mut scheduler, mut rng) = (new_scheduler(TOLERANCE, true), Rng::with_seed(2));
    let mut deadlines = [0; 100];
    for index in (0..100).cycle().take(50_000) {
        let at = rng.u64(FRAME..1000 * FRAME);
        deadlines[index as usize] = scheduler.push(TimerEntry { at, index });
        scheduler.sweep(400, |entry| deadlines[entry.index as usize] == entry.at);
        assert!(scheduler.len() < 800);
    }
    let entries = pop_all(&mut scheduler, 1000 * FRAME);
    assert!((0..).zip(deadlines).all(|(index, at)| entries.contains(&TimerEntry { at, index })));
}

#[test]
fn a_copy_pops_what_its_source_pops() {
    let (mut source, mut copy) = (new_scheduler(TOLERANCE, true), new_scheduler(TOLERANCE, false));
    for index in 0..1000 {
        source.push(TimerEntry { at: u64::from(index).pow(4), index });
    }
    let popped_count = pop_all(&mut source, 10_000).len();
    copy.copy_from(&source);
    let expected = pop_all(&mut source, 1 << 40);
    assert_eq!((popped_count, expected.len()), (11, 989));
    assert_eq!(pop_all(&mut copy, 1 << 40), expected);
}

#[test]
fn the_sorter_sorts_uniform_and_clustered_entries() {
    let (mut sorter, mut rng) = (Sorter::default(), Rng::with_seed(3));
    for len in [0, 1, 2, 7, 8, 100, 5000] {
        for max_shift in [0, 63] {
            let mut entries: Vec<_> =
                (0..len).map(|_| rng.u64(..) >> rng.u32(..=max_shift)).collect();
            let mut expected = entries.clone();
            expected.sort_unstable();
            sorter.sort(&mut entries);
            assert_eq!(entries, expected);
        }
    }
}
