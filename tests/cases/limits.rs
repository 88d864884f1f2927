//! The largest valid workload for each limit passes. The soak test has the slow ones.

use statusfx::Answer::Done;
use statusfx::Refusal::TooManyEffects;
use statusfx::{
    Change, Do, Effect, EffectSet, Instances, Level, Modifier, Rule, Rules, StackExpiry, When,
};

use crate::kinds::Fx::{A, B, C, D};
use crate::kinds::{Id, Numbered, SIGNAL, STAT, TAG, build_set, build_table, key, rules};
use crate::sim::backends::source;
use crate::sim::for_each_backend_unsliced;

#[test]
fn a_clock_of_280_years_times_a_poison_exactly() {
    let mut set = build_set(rules([Rule::lasting(0.003).period(0.001)]));
    set.try_tick(280.0 * 365.25 * 86_400.0).unwrap();
    set.apply(A);
    let start = set.now().ticks();
    let stamps = set.tick(1.0).map(|event| (event.at.ticks() - start) / 1_000_000);
    assert_eq!(Vec::from_iter(stamps), [0, 1, 2, 3, 3]);
}

#[test]
fn a_full_entity_refuses_another_instance_and_still_takes_an_instant_effect() {
    let mut set = build_set(rules([
        Rule::lasting(1.0).instances(Instances::PerApplication),
        Rule::instant(),
    ]));
    assert!((0..4096).all(|_| set.apply(A).is_done()));
    assert_eq!(set.apply(A).result(), Err(TooManyEffects));
    assert!(set.apply(B).is_done());
}

#[test]
fn each_of_4096_magnitudes_has_its_turn() {
    let mut set = build_set(rules([Rule::new().period(1.0)]));
    let make_application =
        |duration: u16| A.lasting(duration.into()).potency(5000.0 - f32::from(duration));
    set.tick(1.0);
    assert!((1..=4096).all(|duration| set.apply(make_application(duration)).is_done()));
    assert_eq!(set.apply(make_application(4097)).result(), Err(TooManyEffects));
    let pulses = set.tick(5000.0).map(|event| event.potency()).filter(|&potency| potency > 0.0);
    assert!(pulses.eq((1..=4096u16).map(|second| 5000.0 - f32::from(second))));
}

#[test]
fn every_stack_counts_at_the_maximum() {
    let own = Rule::lasting(1.0).period(1.0).stacks(1024).stack_expiry(StackExpiry::OwnTimers);
    let plain = Rule::until_removed().stacks(u32::MAX).modifies(STAT, Modifier::Add(1.0));
    let mut set = build_set(rules([own, plain]));
    set.tick(1.0);
    (0..1024).for_each(|caster| _ = set.apply(A.by(source(caster))));
    set.apply(B.stacks(u32::MAX));
    assert_eq!(set.view().stat(STAT, 0.0f64), f64::from(u32::MAX));
    let credited =
        set.tick(1.0).filter(|event| event.potency() == 1.0).map(|event| event.source.unwrap());
    assert!(credited.eq((0..1024).map(source)));
}

#[test]
fn the_last_of_255_levels_works() {
    let levels =
        |last: u16| Vec::from_iter((1..=last).map(|level| Level::new().potency(level.into())));
    for_each_backend_unsliced(rules([Rule::instant().levels(levels(255))]), |sim| {
        assert_eq!(sim.apply(A.level(255)).flush().potencies(), [255.0]);
    });
    assert!(rules([Rule::instant().levels(levels(256))]).build().is_err());
}

#[test]
fn the_last_of_the_max_kinds_stats_groups_and_tags_works() {
    let rule = |n: u64| {
        let rule = Rule::lasting(1.0).grants(Id(n % 256)).group(Id(n % 1024));
        rule.modifies(Id(n + 1), Modifier::Add(1.0))
    };
    let all = (0..65_535).fold(Rules::builder(), |all, n| all.effect(Numbered(n), rule(n)));
    let all = all.watch(Id(0)).watch(Id(65_535)).build().unwrap();
    let mut set = EffectSet::<Numbered>::with_rules(&all);
    set.apply(Numbered(65_534 - 1024));
    set.apply(Numbered(65_534));
    assert!(set.has_tag(Id(254)) && !set.has(Numbered(65_534 - 1024)));
    assert_eq!(Vec::from_iter(set.events().filter_map(|event| event.stat(Id(65_535), 0))), [1]);
}

#[test]
fn thousands_of_events_wait_for_the_next_tick_as_they_are() {
    let (mut set, mut table) =
        (build_set(rules([Rule::instant()])), build_table(rules([Rule::instant()])));
    (0..1365).for_each(|_| _ = set.apply(A));
    (0..40_000).for_each(|hit| _ = table.apply(key(hit % 4000), A));
    assert_eq!((set.tick(0.0).count(), table.tick(0.0).count()), (4095, 120_000));
}

#[test]
fn a_chain_of_a_thousand_triggers_runs_to_its_end() {
    let countdown = Rule::until_removed().charges(1000.0).on(When::signal(SIGNAL), Do::pulse());
    let again = [Do::pulse(), Do::add_charges(-1.0)];
    for_each_backend_unsliced(
        rules([countdown.grants(TAG).on(When::pulsed().if_has(TAG), again)]),
        |sim| {
            sim.apply(A).signal(SIGNAL);
            assert_eq!((sim.flush().pulses(A).len(), sim.view().len()), (1001, 0));
            assert!(!sim.changes().contains(&Change::ChainCut));
        },
    );
}

#[test]
fn a_chain_of_sixteen_thousand_actions_runs_to_its_end() {
    let spawns = |next, count| Rule::instant().on(When::started(), vec![Do::apply(next); count]);
    let root = Rule::until_removed().on(When::signal(SIGNAL), Do::apply(B));
    let all = [root, spawns(C, 125), spawns(D, 128), Rule::instant()];
    let mut set = build_set(rules(all));
    set.tick(1.0);
    set.apply(A);
    assert_eq!(set.signal(SIGNAL), Done(1));
    let events: Vec<_> = set.events().collect();
    assert_eq!(
        events.iter().filter(|event| event.effect == D && event.potency() > 0.0).count(),
        16_000
    );
    assert!(events.iter().all(|event| event.change != Change::ChainCut));
}

#[test]
fn lightning_that_leaps_along_a_whole_horde_in_one_step_is_not_cut() {
    let mut table = build_table(rules([Rule::instant()]));
    let mut struck = 0;
    table.apply(key(0), A);
    table.step(0.0, |table, unit, event| {
        struck += event.potency() as u32;
        if event.potency() > 0.0 && unit.index < 49_999 {
            table.apply(key(unit.index + 1), A);
        }
    });
    assert_eq!(struck, 50_000);
}
