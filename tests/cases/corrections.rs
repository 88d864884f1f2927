//! The events for a state that replaces another, and for one whose own events were cut.

use statusfx::Change::{self, Ended, Started, StatChanged, TagGained, TagLost};
use statusfx::{Effect, EndReason, Modifier, Rule, RulesBuilder};

use crate::kinds::Fx::{self, A, B};
use crate::kinds::{Id, STAT, Set, TAG, Table, build_set, build_table, key, rules};

fn root_rules() -> RulesBuilder<Fx> {
    rules([Rule::lasting(9.0).grants(TAG).modifies(STAT, Modifier::Percent(-50.0))]).watch(STAT)
}

fn read_changes(table: &mut Table) -> Vec<Change<Id>> {
    table.events().map(|(_, event)| event.change).collect()
}

#[test]
fn an_insert_reports_how_the_set_differs_from_what_the_entity_had() {
    let (mut table, mut rooted) = (build_table(root_rules()), build_set(root_rules()));
    rooted.apply(A);
    rooted.events().for_each(drop);
    table.insert(key(0), rooted.clone()).unwrap();
    assert_eq!(read_changes(&mut table), [Started, TagGained(TAG), StatChanged]);
    table.insert(key(0), rooted).unwrap();
    assert_eq!(read_changes(&mut table), []);
    table.insert(key(0), Set::with_rules(table.rules())).unwrap();
    assert_eq!(read_changes(&mut table), [Ended(EndReason::Removed), TagLost(TAG), StatChanged]);
}

#[test]
fn an_insert_does_not_end_what_the_game_never_saw_start() {
    let mut table = build_table(root_rules());
    table.apply(key(0), A);
    table.insert(key(0), Set::with_rules(table.rules())).unwrap();
    assert_eq!(read_changes(&mut table), [StatChanged]);
}

#[test]
fn a_key_with_no_entry_is_told_of_a_new_clamp_as_it_gets_one() {
    let mut table = build_table(root_rules());
    table.set_rules(&root_rules().clamp(STAT, 0.0..=60.0).build().unwrap());
    table.apply(key(0), B.lasting(1.0));
    table.insert(key(1), Set::with_rules(table.rules())).unwrap();
    let speeds = table.events().filter_map(|(unit, event)| Some((unit, event.stat(STAT, 100)?)));
    assert_eq!(Vec::from_iter(speeds), [(key(0), 60), (key(1), 60)]);
}

#[test]
fn the_last_stat_and_tag_events_of_a_runaway_that_is_cut_are_true() {
    // The cut falls on each phase of the cycle in turn.
    for extra_count in 0..3 {
        let (mut table, mut set) = (build_table(root_rules()), build_set(root_rules()));
        let mut known = [(100, false, 0); 2];
        let mut react = |side: usize,
                         effects: &mut statusfx::EffectsMut<'_, _, _>,
                         event: statusfx::Event<_, _>| {
            let (speed, has_tag, cut_count) = &mut known[side];
            *speed = event.stat(STAT, 100).unwrap_or(*speed);
            match (event.change, event.effect) {
                (TagGained(_) | TagLost(_), _) => *has_tag = event.change == TagGained(TAG),
                (Change::Dropped { .. }, _) => *cut_count += 1,
                (Started, A) => _ = effects.remove(A),
                (Ended(_), A) => (0..=extra_count).for_each(|_| _ = effects.apply(A)),
                _ => {}
            }
        };
        table.apply(key(0), A);
        set.apply(A);
        table.step(0.0, |table, unit, event| table.edit(unit, |effects| react(0, effects, event)));
        set.step(0.0, |set, event| set.edit(|effects| react(1, effects, event)));
        let expected = [table.get(key(0)), set.view()]
            .map(|view| (view.stat(STAT, 100), view.has_tag(TAG), 1));
        assert_eq!(known, expected);
    }
}

#[test]
fn a_compacted_backlog_keeps_the_end_of_an_instance_whose_id_starts_again() {
    let mut table = build_table(root_rules());
    table.apply(key(0), A);
    read_changes(&mut table);
    table.insert(key(0), build_set(root_rules())).unwrap();
    for _ in 0..10_000 {
        table.apply(key(0), A);
        table.remove_effect(key(0), A);
    }
    let changes = read_changes(&mut table);
    let count = |expected| changes.iter().filter(|&&change| change == expected).count();
    assert!(changes.len() < 20_000);
    assert_eq!(count(Ended(EndReason::Removed)), count(Started) + 1);
}
