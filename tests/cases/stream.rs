//! No way of writing the loop over events hangs, loses time, or loses an event without saying so.

use statusfx::EndReason::Expired;
use statusfx::{
    Change, Do, Effect, Event, ExclusiveSlot, Reapply, Rule, Select, StatusTable, When,
};

use crate::kinds::Fx::{self, A, B};
use crate::kinds::{build_set, build_table, key, rules};
use crate::sim::{Frames, RATES, Source, assert_times};
use crate::slot_backends::Power;

/// How many events deep reactions may cause at one instant.
const LIMIT: usize = 1 << 20;

fn poison() -> Rule<Fx> {
    Rule::lasting(10.0).period(1.0)
}

/// How many events these stand for.
fn count_reported(events: &[Event<Fx, Source>]) -> u64 {
    let count =
        |event: &Event<_, _>| if let Change::Dropped { count } = event.change { count } else { 1 };
    events.iter().map(count).sum()
}

#[test]
fn a_loop_that_exits_early_passes_all_the_time_and_keeps_the_other_events() {
    for read in 1..5 {
        let (mut set, mut table) = (build_set(rules([poison()])), build_table(rules([poison()])));
        set.apply(A);
        (0..3).for_each(|unit| _ = table.apply(key(unit), A));
        let expected = (set.clone().tick(6.0).collect(), table.clone().tick(6.0).collect());

        let mut observed: (Vec<_>, Vec<_>) =
            (set.tick(4.0).take(read).collect(), table.tick(4.0).take(read).collect());
        assert_eq!(
            [set.view(), table.get(key(2))].map(|view| view.get(A).unwrap().remaining),
            [6.0; 2]
        );
        observed.0.extend(set.tick(1.0).take(1));
        observed.1.extend(table.tick(1.0).take(1));
        observed.0.extend(set.events().take(1));
        observed.1.extend(table.events().take(1));
        observed.0.extend(set.tick(1.0));
        observed.1.extend(table.tick(1.0));
        assert_eq!(observed, expected);
    }
}

#[test]
fn ignored_ticks_keep_their_events_until_a_later_tick_is_read() {
    let (mut set, mut table) = (build_set(rules([poison()])), build_table(rules([poison()])));
    set.apply(A);
    table.apply(key(0), A);
    for _ in 0..4 {
        set.tick(1.0);
        table.tick(1.0);
    }
    assert_eq!((set.clone().events().count(), table.clone().events().count()), (5, 5));
    assert_eq!((set.tick(0.0).count(), table.tick(0.0).count()), (0, 0));
    assert_eq!(
        [set.view(), table.get(key(0))].map(|view| view.get(A).unwrap().remaining),
        [6.0; 2]
    );
}

#[test]
fn a_reaction_that_stops_early_on_one_set_holds_back_no_clock() {
    for rate in RATES {
        let mut sets = [(); 3].map(|()| build_set(rules([Rule::lasting(10.0).period(0.25)])));
        sets.iter_mut().for_each(|set| _ = set.apply(A));
        Frames { rate, now: 0.0 }.run_to(1.0, |dt| {
            for (unit, set) in sets.iter_mut().enumerate() {
                set.step(dt, |set, event| {
                    if unit == 0 && event.potency() > 0.0 {
                        set.remove(Select::all());
                    }
                });
            }
        });
        assert_times(&sets.each_ref().map(|set| set.now().elapsed()), &[1.0; 3]);
        assert_eq!(sets.map(|set| set.len()), [0, 1, 1]);
    }
}

#[test]
fn a_crowd_that_renews_itself_in_reactions_ends_the_frame() {
    let mut table = build_table(rules([Rule::lasting(0.25).period(0.25)]));
    (0..200).for_each(|unit| _ = table.apply(key(unit), A));
    let mut healed = 0.0;
    table.step(1.0, |table, unit, event| {
        healed += event.potency();
        if event.change == Change::Ended(Expired) {
            table.apply(unit, A);
        }
    });
    assert_eq!((healed, table.now().elapsed()), (800.0, 1.0));
}

/// The soak has reactions that double.
#[test]
fn a_reaction_that_applies_on_every_event_is_cut_with_a_count_and_loses_no_time() {
    let (mut set, mut event_count, mut dropped) =
        (build_set(rules([Rule::lasting(2.0)])), 0, Vec::new());
    set.apply(A);
    set.step(1.0, |set, event| {
        event_count += 1;
        if let Change::Dropped { count } = event.change {
            dropped.push(count);
        }
        set.apply(B.lasting(f32::NAN));
    });
    assert_eq!(set.get(A).unwrap().remaining, 1.0);
    assert!(
        (LIMIT..LIMIT + 5000).contains(&event_count) && dropped == [1],
        "{event_count}, {dropped:?}"
    );
    // The reaction to that notice ran away too.
    assert!(set.events().map(|event| event.change).eq([Change::Dropped { count: 1 }]));
}

#[test]
fn a_reaction_that_ticks_adds_its_time_to_the_step() {
    let (mut set, mut table) = (build_set(rules([poison()])), build_table(rules([poison()])));
    set.apply(A);
    table.apply(key(0), A);
    let (mut of_set, mut of_table) = (Vec::new(), Vec::new());
    set.step(2.5, |set, event| {
        let skips = event.potency() > 0.0;
        of_set.push(event);
        of_set.extend(set.tick(if skips { 1.0 } else { 0.0 }));
    });
    table.step(2.5, |table, _, event| {
        let skips = event.potency() > 0.0;
        of_table.push(event);
        table.step(if skips { 1.0 } else { 0.0 }, |_, _, event| of_table.push(event));
    });
    assert_eq!((set.now().elapsed(), table.now().elapsed()), (4.5, 4.5));
    for events in [of_set, of_table] {
        assert!(events.iter().map(|event| event.at.elapsed()).eq([0.0, 1.0, 2.0, 3.0, 4.0]));
    }
}

#[test]
fn a_store_swapped_in_by_a_reaction_gets_the_rest_of_the_step_on_its_own_clock() {
    for age in [0.0, 100.0] {
        let (mut own, mut other) = (build_set(rules([poison()])), build_set(rules([poison()])));
        own.tick(50.0);
        other.tick(age);
        own.apply(A);
        other.apply(A);
        let mut spare = Some(other);
        own.step(3.5, |set, event| {
            if event.potency() > 0.0
                && let Some(other) = spare.take()
            {
                *set = other;
            }
        });
        assert_eq!((own.now().elapsed(), own.get(A).unwrap().remaining), (age + 2.5, 7.5));

        let (mut own, mut other) = (build_table(rules([poison()])), build_table(rules([poison()])));
        own.tick(50.0);
        other.tick(age);
        own.apply(key(0), A);
        other.apply(key(1), A);
        own.step(3.5, |table, unit, event| {
            if event.potency() > 0.0 && unit == key(0) {
                std::mem::swap(table, &mut other);
            }
        });
        assert_eq!((own.now().elapsed(), other.now().elapsed()), (age + 2.5, 51.0));
        assert_eq!(own.get(key(1)).get(A).unwrap().remaining, 7.5);
    }
}

#[test]
fn a_snapshot_taken_in_a_reaction_holds_the_rest_of_that_instant() {
    let mut table = build_table(rules([poison()]));
    (0..2).for_each(|unit| _ = table.apply(key(unit), A));
    let (mut snapshot, mut pulses) = (table.clone(), Vec::new());
    table.tick(0.5);
    table.step(2.0, |table, unit, event| {
        pulses.push((unit.index, event.at.elapsed()));
        match pulses.len() {
            1 => snapshot.clone_from(table),
            3 => table.clone_from(&snapshot),
            _ => {}
        }
    });
    assert_eq!(pulses, [(0, 1.0), (1, 1.0), (0, 2.0), (1, 1.0)]);
    assert_eq!(table.now().elapsed(), 1.5);
}

#[test]
fn a_reaction_that_clears_the_table_leaves_the_clock_running() {
    let mut table = build_table(rules([poison()]));
    (0..3).for_each(|unit| _ = table.apply(key(unit), A));
    let mut pulses = Vec::new();
    table.step(3.5, |table, unit, event| {
        if event.potency() > 0.0 {
            pulses.push((unit.index, event.at.elapsed()));
            if unit == key(0) {
                table.clear_all();
                table.apply(key(2), A);
            }
        }
    });
    assert_eq!((pulses, table.now().elapsed()), (vec![(0, 1.0), (2, 2.0), (2, 3.0)], 3.5));
}

#[test]
fn a_slot_that_renews_itself_in_reactions_ends_the_step() {
    let (mut slot, mut table) = (ExclusiveSlot::new(), StatusTable::<_, ExclusiveSlot<_>>::new());
    slot.apply(Power::Star, 0.001);
    table.apply(key(0), Power::Star, 0.001);
    let mut renewals = [0; 2];
    slot.step(1.0, |slot, expired| {
        renewals[0] += 1;
        slot.apply(expired.state, 0.001);
    });
    table.step(1.0, |table, unit, expired| {
        renewals[1] += 1;
        table.apply(unit, expired.state, 0.001);
    });
    assert_eq!(renewals, [1000; 2]);
}

#[test]
fn a_set_that_nobody_ticks_stays_bounded_and_counts_what_it_dropped() {
    let mut set = build_set(rules([poison().reapply(Reapply::Extend)]));
    (0..100_000).for_each(|_| _ = set.apply(A));
    let events = Vec::from_iter(set.events());
    assert!(events.len() < 32, "{} events", events.len());
    assert_eq!((count_reported(&events), set.get(A).unwrap().remaining), (100_000, 1e6));
    assert_eq!(set.tick(1.0).count(), 1);
}

#[test]
fn a_full_stream_does_not_keep_triggers_from_firing() {
    let mut set = build_set(rules([poison(), Rule::instant().on(When::ended(), [Do::remove(A)])]));
    for pending in 0..300 {
        (0..=pending).for_each(|_| _ = set.apply(A));
        assert!(set.apply(B).is_done() && set.is_empty());
    }
}
