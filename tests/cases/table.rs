//! What only a table of sets does: entities that come and go, sources, and columns.

use fastrand::Rng;
use statusfx::Answer::{Done, Refused};
use statusfx::Refusal::{BadTime, NoChange, NoDuration, NoEntity, NoMatch};
use statusfx::{
    Change, Effect, EffectSet, EntityId, Instances, Modifier, Rule, Rules, Select, StatusTable,
    TimeError,
};

use crate::kinds::Fx::{self, A, B};
use crate::kinds::{Id, Numbered, SIGNAL, STAT, TAG, Table, build_table, key, rules};
use crate::sim::backends::source;

fn poison() -> Rule<Fx> {
    Rule::lasting(5.0).period(1.0).grants(TAG).modifies(STAT, Modifier::Add(1.0))
}

fn tick_changes(table: &mut Table, dt: f32) -> Vec<(u32, Change<Id>)> {
    table.tick(dt).map(|(unit, event)| (unit.index, event.change)).collect()
}

fn is_untouched(table: &Table, unit: EntityId) -> bool {
    let view = table.get(unit);
    view.is_empty() && !view.has_tag(TAG) && view.stat(STAT, 0) == 0 && view.rate() == 1.0
}

#[test]
fn a_late_hit_on_a_removed_entity_is_refused_until_it_is_inserted() {
    let mut table = build_table(rules([poison()]));
    table.apply(key(0), A);
    let set = table.remove(key(0)).unwrap();
    assert!(table.remove(key(1)).unwrap().is_empty() && table.remove(key(1)).is_none());
    for unit in [key(0), key(1)] {
        assert_eq!([table.can_apply(unit, A), table.apply(unit, A)], [Refused(NoEntity); 2]);
        let others =
            [table.signal(unit, SIGNAL), table.edit(unit, |effects| effects.set_rate(2.0))];
        assert_eq!(others, [Refused(NoEntity); 2]);
        assert!(is_untouched(&table, unit) && table.edit(unit, |effects| effects.spend(A, 5)) == 5);
    }
    assert_eq!((table.len(), tick_changes(&mut table, 2.0)), (0, vec![]));

    table.insert(key(0), set).unwrap();
    assert_eq!(table.get(key(0)).get(A).unwrap().remaining, 5.0);
    assert!(table.apply(key(0), A).is_done() && table.get(key(0)).has_tag(TAG));
    assert!(table.apply(EntityId { index: 1, generation: 1 }, A).is_done());
}

#[test]
fn pending_events_leave_with_their_entity_and_come_back_with_it() {
    let mut table = build_table(rules([Rule::lasting(5.0)]));
    [0, 1, 2, 1, 0, 1].into_iter().for_each(|unit| _ = table.apply(key(unit), A));
    assert_eq!(table.events().take(2).count(), 2);
    let mut set = table.remove(key(1)).unwrap();
    assert_eq!(tick_changes(&mut table, 1.0), [(2, Change::Started), (0, Change::Reapplied)]);

    table.insert(key(7), set.clone()).unwrap();
    let expected = [Change::Started, Change::Reapplied, Change::Reapplied];
    assert_eq!(tick_changes(&mut table, 0.0), expected.map(|change| (7, change)));
    assert!(set.events().map(|event| event.change).eq([Change::Reapplied; 2]));
}

#[test]
fn an_entity_removed_in_a_reaction_yields_nothing_further() {
    let mut table =
        build_table(rules([Rule::lasting(1.0).period(1.0), Rule::lasting(1.0).period(1.0)]));
    for unit in 0..3 {
        table.apply(key(unit), A);
        table.apply(key(unit), B);
    }
    table.tick(0.0);
    let mut units = Vec::new();
    table.step(2.0, |table, unit, _| {
        units.push(unit.index);
        table.remove(key(0));
        table.remove(key(1));
    });
    assert_eq!(units, [0, 2, 2, 2, 2]);
}

#[test]
fn the_next_owner_of_an_index_inherits_nothing_from_one_that_was_never_removed() {
    let mut table = build_table(rules([poison(), Rule::lasting(9.0)]));
    table.apply(key(0), A);
    table.edit(key(0), |effects| effects.set_rate(3.0));
    let successor = EntityId { index: 0, generation: 1 };
    assert!(is_untouched(&table, successor) && table.apply(successor, B).is_done());
    assert_eq!(table.apply(key(0), A), Refused(NoEntity));
    assert_eq!(tick_changes(&mut table, 8.0), [(0, Change::Started)]);
}

#[test]
fn one_call_clears_a_table_for_ids_that_come_round_again() {
    let mut table = build_table(rules([poison().ends_with_source()]).ladder(TAG, [1.0, 0.5], 99.0));
    let old = |index| EntityId { index, generation: 5 };
    table.tick(3.0);
    (0..3).for_each(|unit| _ = table.apply(old(unit), A.by(source(9))));
    table.remove(old(1));
    table.clear_all();

    assert_eq!(table.end_source(source(9)), Refused(NoMatch));
    assert_eq!(
        (table.len(), tick_changes(&mut table, 2.0), table.now().elapsed()),
        (0, vec![], 5.0)
    );
    for unit in [key(0), old(1), old(2)] {
        assert!(is_untouched(&table, unit) && table.apply(unit, A).is_done());
        assert_eq!(table.get(unit).get(A).unwrap().remaining, 5.0);
    }
}

#[test]
fn an_entity_gets_an_entry_only_when_there_is_something_to_keep() {
    let mut table = build_table(rules([]));
    let key = |generation| EntityId { index: 0, generation };
    assert_eq!(table.edit(key(2), |effects| effects.remove(A)), Refused(NoMatch));
    assert!(table.is_empty() && table.can_apply(key(2), A.lasting(1.0)).is_done());
    assert_eq!(table.apply(key(2), A), Refused(NoDuration));
    assert_eq!(tick_changes(&mut table, 0.0), [(0, Change::Refused(NoDuration))]);

    table.edit(key(3), |effects| effects.set_halted(true));
    assert_eq!(table.can_apply(key(2), A.lasting(1.0)), Refused(NoEntity));
    table.apply(key(3), A.lasting(1.0));
    assert_eq!(tick_changes(&mut table, 9.0), [(0, Change::Started), (0, Change::Paused)]);
    assert!(table.has(key(3), A) && table.iter().count() == 1);
}

#[test]
fn a_change_by_source_reaches_that_sources_effects_alone() {
    let mut table = build_table(rules([
        Rule::lasting(5.0).instances(Instances::PerSource),
        Rule::lasting(5.0),
    ]));
    let [witch, rogue, nobody] = [7, 8, 9].map(source);
    for unit in [2, 0, 1] {
        table.apply(key(unit), A.by(rogue));
        table.apply(key(unit), A.by(witch));
    }
    table.tick(0.0);
    assert_eq!(table.edit_by(witch, |effects| effects.extend(Select::all(), 2.0)), Done(3));
    assert_eq!(tick_changes(&mut table, 0.0), [0, 1, 2].map(|unit| (unit, Change::Retimed)));
    assert!(table.get(key(1)).iter().map(|live| live.remaining).eq([5.0, 7.0]));

    assert_eq!(table.edit_by(nobody, |effects| effects.remove(A)), Refused(NoMatch));
    assert_eq!(table.edit_by(witch, |effects| effects.remove(B)), Refused(NoMatch));
    assert_eq!(
        table.edit_by(witch, |effects| effects.remove(Select::all().by(rogue))),
        Refused(NoMatch)
    );
    assert_eq!(table.edit_by(witch, |effects| effects.unpause(A)), Refused(NoChange));
    assert_eq!(
        table.edit_by(witch, |effects| effects.extend(A, -1.0)),
        Refused(BadTime(TimeError::Negative))
    );
    assert_eq!(table.end_source(witch), Refused(NoMatch));
}

#[test]
fn an_aura_from_two_casters_lasts_until_both_are_gone() {
    let mut table = build_table(rules([Rule::until_removed().ends_with_source()]));
    for [first, second] in [[7, 8], [8, 7]] {
        table.apply(key(0), A.by(source(7)));
        table.apply(key(0), A.by(source(8)));
        assert_eq!((table.end_source(source(first)), table.has(key(0), A)), (Done(1), true));
        assert_eq!((table.end_source(source(second)), table.has(key(0), A)), (Done(1), false));
    }
}

#[test]
fn a_source_is_found_by_its_aura_after_its_poison_and_by_its_poison_after_its_aura() {
    let mut table = build_table(rules([Rule::until_removed().ends_with_source(), poison()]));
    let witch = source(7);
    table.apply(key(0), A.by(witch));
    table.apply(key(0), B.by(witch).lasting(1.0));
    table.apply(key(1), B.by(witch));
    table.tick(2.0);
    assert_eq!(table.end_source(witch), Done(1));
    assert_eq!(table.edit_by(witch, |effects| effects.remove(B)), Done(1));
    table.apply(key(0), B.by(witch));
    assert_eq!(table.edit_by(witch, |effects| effects.remove(B)), Done(1));
}

#[test]
fn ending_a_source_finds_its_effects_however_they_came_and_went() {
    let aura = |duration| Rule::lasting(duration).ends_with_source();
    let both = || rules([aura(3.0), aura(2.0).instances(Instances::PerSource)]);
    let (mut table, mut rng, mut ended) = (build_table(both()), Rng::with_seed(1), 0);
    for _ in 0..3000 {
        let (unit, caster) = (key(rng.u32(..12)), source(rng.u32(..4)));
        match rng.u8(..16) {
            0 => _ = table.tick(0.5),
            1 => table = table.clone(),
            2 => table.set_rules(&both().build().unwrap()),
            3 => table.map_sources(|&old| if old == caster { source(0) } else { old }),
            4 => {
                let set =
                    table.remove(unit).unwrap_or_else(|| EffectSet::with_rules(table.rules()));
                table.insert(key(rng.u32(..12)), set).unwrap();
            }
            5 => {
                let count = |table: &Table| {
                    table
                        .iter()
                        .map(|(_, view)| view.select(Select::all().by(caster)).count())
                        .sum()
                };
                let before: usize = count(&table);
                let expected = if before == 0 { Refused(NoMatch) } else { Done(before) };
                assert_eq!((table.end_source(caster), count(&table)), (expected, 0));
                ended += before;
            }
            _ => _ = table.apply(unit, [A, B][rng.usize(..2)].by(caster)),
        }
    }
    assert!(ended > 200);
}

#[test]
fn a_snapshot_after_a_spike_and_a_shrunk_table_carry_on_as_the_table_does() {
    let mut table = build_table(rules([poison()]));
    // Enough that the schedule is built anew, and not copied.
    const SPIKE: u32 = 40_000;
    for unit in 0..SPIKE {
        table.apply(key(unit), A.lasting(2.0 + (unit % 7) as f32));
    }
    let mut reused = table.clone();
    (0..SPIKE).filter(|unit| unit % 400 != 0).for_each(|unit| _ = table.remove(key(unit)));
    table.tick(0.5);
    table.apply(key(400), A);
    reused.clone_from(&table);
    let mut copies = [table.clone(), table.clone(), reused];
    copies[1].shrink_to_fit();

    let events: Vec<_> = table.tick(30.0).collect();
    assert_eq!(events.iter().filter(|entry| entry.1.change == Change::TagLost(TAG)).count(), 100);
    for mut copy in copies {
        assert_eq!((copy.len(), copy.get(key(800)).stat(STAT, 0)), (100, 1));
        assert_eq!(copy.apply(key(SPIKE - 1), A), Refused(NoEntity));
        assert_eq!(Vec::from_iter(copy.tick(30.0)), events);
    }
}

/// Effect `n` adds `n + 1` to stat `n` and grants tag `n`. Only the first 64 of each can have a
/// column, and of the stats only the common ones do.
#[test]
fn common_rare_and_distant_stats_and_tags_all_read_right() {
    const KINDS: u64 = 150;
    let rule = |n| Rule::lasting(2.0).grants(Id(n)).modifies(Id(n), Modifier::Add(n as f64 + 1.0));
    let rules = (0..KINDS).fold(Rules::builder(), |all, n| all.effect(Numbered(n), rule(n)));
    let mut table = StatusTable::<_, EffectSet<Numbered>>::with_rules(&rules.build().unwrap());
    let (mut rng, mut snapshot, mut active_count) = (Rng::with_seed(2), table.clone(), 0);
    for (round, crowd) in [4, 4, 60, 60, 600, 600, 30, 30].into_iter().enumerate() {
        let unit = |index| EntityId { index, generation: round as u32 / 2 };
        let common = [[0, 63], [1, 64], [62, 149]][round % 3];
        for index in 0..crowd {
            table.apply(unit(index), Numbered(common[rng.usize(..2)]));
            table.apply(unit(index), Numbered(rng.u64(..KINDS)).strength(2.0));
        }
        let leavers =
            table.iter().map(|entry| entry.0).filter(|id| id.index >= crowd || id.index % 7 == 3);
        Vec::from_iter(leavers).into_iter().for_each(|unit| _ = table.remove(unit));
        table.tick(1.0);
        if round % 4 == 3 {
            table.shrink_to_fit();
        }
        snapshot.clone_from(&table);
        std::mem::swap(&mut table, &mut snapshot);
        for (unit, view) in table.iter() {
            let own = table.len().lt(&100).then(|| snapshot.remove(unit).unwrap());
            for n in 0..KINDS {
                let strength = view.get(Numbered(n)).map_or(0, |live| live.strength as u64);
                let expected = (strength > 0, strength * (n + 1));
                for view in own.iter().map(EffectSet::view).chain([view]) {
                    assert_eq!((view.has_tag(Id(n)), view.stat(Id(n), 0)), expected, "kind {n}");
                }
                active_count += u32::from(expected.0);
            }
        }
    }
    assert!(active_count > 2000);
}

#[test]
fn a_hero_who_never_had_an_effect_travels_between_tables_and_can_still_be_hit() {
    let mut tables = [(); 2].map(|()| build_table(rules([poison()])));
    for (from, to) in [(0, 1), (1, 0)] {
        if let Some(set) = tables[from].remove(key(0)) {
            tables[to].insert(key(0), set).unwrap();
        }
    }
    assert!(tables[0].apply(key(0), A).is_done());
    assert_eq!(tables[1].apply(key(0), A), Refused(NoEntity));
}

#[test]
fn an_edit_that_does_nothing_leaves_the_table_as_it_was() {
    let mut table = build_table(rules([poison()]));
    table.apply(key(0), A);
    let before = table.state_hash();
    for index in [0, 1] {
        let later = EntityId { index, generation: 3 };
        assert_eq!(table.edit(later, |effects| effects.remove(A)), Refused(NoMatch));
        assert_eq!(table.signal(later, SIGNAL), Refused(NoMatch));
    }
    assert_eq!((table.state_hash(), table.has(key(0), A)), (before, true));
    assert!(table.apply(key(0), A).is_done() && table.apply(key(1), A).is_done());
}

#[test]
fn a_batch_of_hits_is_the_same_as_one_by_one() {
    let mut table = build_table(rules([poison(), Rule::lasting(2.0).blocks(A)]).watch(STAT));
    let (mut rng, mut batched) = (Rng::with_seed(3), table.clone());
    for _ in 0..100 {
        let hit = |_| {
            let unit = EntityId { index: rng.u32(..40), generation: u32::from(rng.u8(..99) == 0) };
            (unit, [A, A, A, B][rng.usize(..4)].strength(rng.i8(-1..4).into()))
        };
        let hits: Vec<_> = (0..30).map(hit).collect();
        let done = hits.iter().filter(|hit| table.apply(hit.0, hit.1.clone()).is_done()).count();
        assert_eq!(batched.apply_all(hits), done);
        assert_eq!(Vec::from_iter(batched.tick(0.5)), Vec::from_iter(table.tick(0.5)));
    }
    assert_eq!(batched.state_hash(), table.state_hash());
}

#[test]
fn can_apply_agrees_with_apply_in_a_reaction_to_another_entity() {
    let rules = rules([Rule::lasting(1.0).blocks(B), Rule::lasting(3.0)]).build().unwrap();
    let mut table = Table::with_rules(&rules);
    table.apply_all([(key(0), A), (key(1), A)]);
    let mut answers = Vec::new();
    table.step(1.0, |table, unit, event| {
        if unit == key(0) && matches!(event.change, Change::Ended(_)) {
            let predicted = [table.can_apply(key(1), B), table.get(key(1)).can_apply(B)];
            answers.push((predicted, table.apply(key(1), B)));
        }
    });
    let [(predicted, actual)] = answers[..] else { panic!("expected one reaction: {answers:?}") };
    assert!(actual.is_done());
    assert_eq!(predicted, [actual; 2]);
}
