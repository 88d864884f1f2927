//! Who gets the credit, and whose effects a call reaches.

use statusfx::Answer::{Done, Refused};
use statusfx::Refusal::{NoEntity, NoMatch};
use statusfx::{
    Change, Do, Effect, EffectSet, EntityId, Instances, Modifier, Rule, Select, Signal,
    StackExpiry, StatusTable, When,
};

use crate::kinds::Fx::{self, A, B};
use crate::kinds::{SIGNAL, STAT, build_table, key, rules};
use crate::sim::backends::source;
use crate::sim::{Sim, Source, for_each_backend};

fn bleed() -> Rule<Fx> {
    Rule::lasting(3.0).period(1.0).stacks(9).stack_expiry(StackExpiry::OwnTimers)
}

/// The source, the stacks and the potency of each pulse.
fn pulse_credits(sim: &Sim<Fx>) -> Vec<(Source, u32, f32)> {
    let pulses = sim.log().iter().filter(|event| event.potency() != 0.0);
    pulses.map(|event| (event.source.unwrap(), event.stacks, event.potency())).collect()
}

#[test]
fn stacks_with_their_own_timers_credit_each_caster() {
    for_each_backend(rules([bleed()]), |sim| {
        let [_, a, b] = sim.units;
        sim.apply(A.by(a).strength(10.0).stacks(4)).apply(A.by(b));
        assert_eq!(pulse_credits(sim.at(1.0)), [(a, 4, 40.0), (b, 1, 1.0)]);
    });
}

#[test]
fn each_such_stack_keeps_its_own_potency() {
    for_each_backend(rules([bleed().modifies(STAT, Modifier::Add(1.0))]), |sim| {
        let [_, a, b] = sim.units;
        sim.apply(A.by(b).potency(7.0)).apply(A.by(a).potency(2.0)).apply(A.by(b).potency(1.0));
        assert_eq!(pulse_credits(sim.at(1.0)), [(b, 2, 8.0), (a, 1, 2.0)]);
        assert_eq!((sim.view().stat(STAT, 0), sim.view().get(A).unwrap().potency()), (3, 10.0));
    });
}

#[test]
fn a_pulse_that_is_split_by_caster_sets_off_its_triggers_once() {
    let counter = Rule::until_removed().stacks(99);
    for_each_backend(rules([bleed().on(When::pulsed(), Do::apply(B)), counter]), |sim| {
        let [_, a, b] = sim.units;
        assert_eq!(sim.apply(A.by(a)).apply(A.by(b)).at(4.0).view().stacks(B), 3);
    });
}

#[test]
fn a_selection_by_source_counts_and_removes_that_casters_stacks() {
    for_each_backend(rules([bleed()]), |sim| {
        let [_, a, b] = sim.units;
        let by = |source| Select::from(A).by(source);
        sim.apply(A.by(a).stacks(4)).apply(A.by(b));
        assert_eq!([a, b].map(|source| sim.view().stacks(by(source))), [4, 1]);
        assert_eq!(
            (sim.edit(|effects| effects.cleanse(by(b))), sim.view().stacks(A)),
            (Done(1), 4)
        );
        assert_eq!(sim.flush().changes().last(), Some(&Change::StacksChanged { from: 5 }));
        assert_eq!(sim.edit(|effects| effects.remove(by(b))), Refused(NoMatch));
        assert_eq!(pulse_credits(sim.at(1.0)), [(a, 4, 4.0)]);
    });
}

#[test]
fn a_change_by_source_finds_stacks_and_magnitudes_that_another_caster_has_joined() {
    let mut table = build_table(rules([bleed(), Rule::lasting(9.0)]));
    let [a, b] = [1, 2].map(source);
    table.apply(key(0), A.by(a));
    table.apply(key(0), A.by(b));
    table.apply(key(1), B.by(b).strength(2.0).lasting(1.0));
    table.apply(key(1), B.by(a));
    assert_eq!(table.edit_by(a, |effects| effects.remove(Select::all())), Done(2));
    assert_eq!(table.get(key(0)).stacks(A), 1);
    assert_eq!(table.get(key(1)).get(B).unwrap().remaining, 1.0);
}

#[test]
fn a_signal_inside_a_change_by_source_reaches_that_sources_effects_alone() {
    let bless = Rule::until_removed().instances(Instances::PerSource);
    let mut table = build_table(rules([bless.on(When::signal(SIGNAL), Do::end())]));
    let [a, b] = [1, 2].map(source);
    table.apply(key(0), A.by(a));
    table.apply(key(0), A.by(b));
    assert_eq!(table.edit_by(a, |effects| effects.signal(SIGNAL)), Done(1));
    assert!(table.get(key(0)).iter().map(|live| live.source).eq([Some(&b)]));
}

#[test]
fn despawning_a_caster_ends_its_auras_too() {
    let all = rules([Rule::until_removed().ends_with_source(), Rule::lasting(9.0)]);
    let mut table = StatusTable::<_, EffectSet<Fx, EntityId>>::with_rules(&all.build().unwrap());
    let (caster, ally) = (key(0), key(1));
    for unit in [caster, ally] {
        table.apply(unit, A.by(caster));
        table.apply(unit, B.by(caster));
    }
    table.despawn(caster);
    assert_eq!([A, B].map(|effect| table.has(ally, effect)), [false, true]);
    assert_eq!(table.apply(caster, B), Refused(NoEntity));
    assert!(table.events().all(|(unit, _)| unit == ally));
}

#[test]
fn every_event_that_answers_a_signal_names_its_party() {
    let thorns = Rule::until_removed().period(1.0);
    let thorns = thorns.on(When::signal(SIGNAL), [Do::pulse(), Do::apply(B)]);
    for_each_backend(rules([thorns, Rule::instant()]), |sim| {
        let [_, druid, attacker] = sim.units;
        sim.apply(A.by(druid)).signal(Signal::new(SIGNAL).party(attacker));
        let parties: Vec<_> = sim.at(1.0).log().iter().map(|event| event.party).collect();
        let named = Some(attacker);
        assert_eq!(parties, [None, named, named, named, named, None]);
        assert!(sim.log().iter().all(|event| event.source == Some(druid)));
    });
}

#[test]
fn an_aura_of_a_despawned_caster_is_refused_until_that_is_inserted_again() {
    let rules = rules([Rule::until_removed().ends_with_source()]).build().unwrap();
    let mut table = StatusTable::<EntityId, EffectSet<Fx, EntityId>>::with_rules(&rules);
    let [caster, traveller, ally] = [0, 1, 2].map(key);
    let set = table.despawn(caster).unwrap();
    let refused = Refused(statusfx::Refusal::NoSource);
    assert_eq!(table.can_apply(ally, A.by(caster)), refused);
    assert_eq!(table.apply(ally, A.by(caster)), refused);
    assert!(table.apply(ally, B.by(caster).lasting(1.0)).is_done());

    // Neither of these says that the source is dead.
    table.remove(traveller);
    table.end_source(traveller);
    assert!(table.apply(ally, A.by(traveller)).is_done());
    table.insert(caster, set).unwrap();
    assert!(table.apply(ally, A.by(caster)).is_done());
}

#[test]
fn a_trigger_cannot_start_an_aura_however_many_have_despawned_since_its_source() {
    let curse = Rule::lasting(60.0).on(When::expired(), Do::apply(A));
    let rules = rules([Rule::until_removed().ends_with_source(), curse]).build().unwrap();
    let mut table = StatusTable::<EntityId, EffectSet<Fx, EntityId>>::with_rules(&rules);
    table.apply(key(1), B.by(key(0)));
    (0..20_000).for_each(|generation| _ = table.despawn(EntityId { index: 0, generation }));
    table.tick(61.0);
    assert!(table.get(key(1)).is_empty());
    // The table has forgotten a source that nothing names.
    assert!(table.apply(key(1), A.by(EntityId { index: 0, generation: 1 })).is_done());
}

#[test]
fn each_of_many_sources_has_its_own_leader_in_a_group() {
    let member = |slow| {
        Rule::lasting(9.0)
            .group(crate::kinds::GROUP)
            .rank(slow)
            .modifies(STAT, Modifier::Add(slow.into()))
    };
    let grouping = statusfx::Grouping { per_source: true, ..Default::default() };
    let mut set = crate::kinds::build_set(
        rules([member(1.0), member(2.0)]).grouping(crate::kinds::GROUP, grouping),
    );
    (0..100).for_each(|number| _ = set.apply(A.by(source(number))));
    (0..40).for_each(|number| _ = set.apply(B.by(source(number))));
    assert_eq!(set.stat(STAT, 0), 60 + 40 * 2);
    set.remove(Select::from(B).first(10));
    assert_eq!(set.stat(STAT, 0), 70 + 30 * 2);
    set.map_sources(|_| source(0));
    assert_eq!(set.stat(STAT, 0), 2);
}
