//! The queues, on numbers in place of events.

use alloc::{collections::VecDeque, vec::Vec};

use fastrand::Rng;

use super::{EntityQueue, EventQueue, RawKey};

fn fill_queue(events: core::ops::Range<u32>) -> EventQueue<u32> {
    let mut queue = EventQueue::new();
    events.for_each(|event| _ = queue.push(event));
    queue
}

#[test]
fn compacting_keeps_pending_and_ignored_events() {
    let mut queue = fill_queue(0..2000);
    queue.ignore_all();
    queue.push(2000);
    for expected in 0..1998 {
        assert_eq!(queue.pop().copied(), Some(expected));
    }
    assert_eq!(queue.compact(), 1998);
    assert_eq!((queue.pending(), queue.ignored_count()), (&[1998, 1999, 2000][..], 2));
    queue.discard_ignored();
    assert_eq!(queue.pending(), [2000]);
}

#[test]
fn a_queue_that_is_never_empty_stays_small() {
    let mut queue = fill_queue(0..1);
    for event in 1..2000 {
        queue.push(event);
        queue.pop();
        queue.compact();
    }
    assert_eq!((queue.pending(), queue.events.capacity()), (&[1999][..], 4));
}

#[test]
fn a_clone_has_only_the_pending_events() {
    let mut queue = fill_queue(0..3);
    queue.pop();
    assert_eq!(*queue.clone(), [1, 2]);
}

#[test]
fn trimming_frees_a_single_burst_and_keeps_a_recurring_one() {
    let mut queue = EventQueue::new();
    let mut run_frame = |event_count: u32| {
        (0..event_count).for_each(|event| _ = queue.push(event));
        while queue.pop().is_some() {}
        queue.compact();
        queue.trim(16, 3)
    };
    let has_freed = [100, 1, 100, 1, 100, 1, 1, 1, 1].map(&mut run_frame);
    assert_eq!(has_freed, [true, false, false, false, false, false, false, false, true]);
}

#[test]
fn discarding_ignored_events_stops_after_those_of_a_removed_entity() {
    let mut events = EntityQueue::new();
    events.push((0, 0), 'a');
    events.queue.ignore_all();
    events.push((1, 0), 'b');
    events.remove((0, 0));
    events.discard_ignored();
    assert_eq!(events.pop(), Some(((1, 0), &mut 'b')));
}

#[test]
fn an_entity_queue_matches_a_deque() {
    let (mut events, mut rng) = (EntityQueue::new(), Rng::with_seed(1));
    let mut model = VecDeque::<(RawKey, u32, bool)>::new();
    for value in 0..20_000 {
        // These indices collide in the hash, and each has two generations.
        let key = (rng.u32(..6) * 32, rng.u32(..2));
        match rng.u32(..100) {
            0..35 => {
                for _ in 0..rng.u32(..3) {
                    events.queue.push(value);
                    model.push_back((key, value, false));
                }
                events.claim(key);
            }
            35..70 => {
                let expected = model.pop_front().map(|(key, value, _)| (key, value));
                assert_eq!(events.pop().map(|(key, value)| (key, *value)), expected);
            }
            70..78 => {
                events.remove(key);
                model.retain(|event| event.0 != key);
            }
            78..86 => {
                events.push_ignored(key, &value);
                model.push_front((key, value, true));
            }
            86..88 => {
                events.queue.ignore_all();
                model.iter_mut().for_each(|event| event.2 = true);
            }
            88..90 => {
                events.discard_ignored();
                model.retain(|event| !event.2);
            }
            90..93 => events.trim(4, 2),
            93..98 => events.link_all(),
            _ => {
                let source = core::mem::replace(&mut events, EntityQueue::new());
                events.copy_from(&source);
            }
        }
        let to_item =
            |&(key, ref value, is_ignored): &(RawKey, u32, bool)| (key, *value, is_ignored);
        let copied = |(key, value, is_ignored): (RawKey, &u32, bool)| (key, *value, is_ignored);
        assert_eq!(
            Vec::from_iter(events.iter().map(copied)),
            Vec::from_iter(model.iter().map(to_item))
        );
        let expected = model.iter().filter(|event| event.0 == key).map(to_item);
        assert_eq!(Vec::from_iter(events.iter_entity(key).map(copied)), Vec::from_iter(expected));
    }
}
