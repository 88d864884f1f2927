//! A steady state allocates nothing.

use allocation_counter::measure;
use fastrand::Rng;
use statusfx::{
    Change, Do, Effect, EffectSet, EntityId, ExclusiveSlot, Instances, Modifier, Rule, StackExpiry,
    StatusTable, When,
};

use crate::kinds::Fx::{self, A, B, C, D};
use crate::kinds::{GROUP, Id, OTHER_TAG, SIGNAL, STAT, Set, TAG, key, rules};
use crate::slot_backends::Power;

type Slots = StatusTable<EntityId, ExclusiveSlot<Power>>;
type Sets = StatusTable<EntityId, EffectSet<Fx>>;

const COUNT: u32 = 10_000;

fn duration(rng: &mut Rng) -> f32 {
    1.0 + 19.0 * rng.f32()
}

fn run_slots(table: &mut Slots, rng: &mut Rng, seconds: u32) {
    for _ in 0..seconds * 60 {
        table.step(1.0 / 60.0, |table, key, expired| {
            table.apply(key, expired.state, duration(rng));
        });
    }
}

fn slots(rng: &mut Rng) -> Slots {
    let mut table = Slots::new();
    (0..COUNT).for_each(|index| _ = table.apply(key(index), Power::Star, duration(rng)));
    run_slots(&mut table, rng, 80);
    table
}

fn run_sets(table: &mut Sets, rng: &mut Rng, seconds: u32) {
    for _ in 0..seconds * 60 {
        table.step(1.0 / 60.0, |table, key, event| {
            if let Change::Ended(_) = event.change {
                table.apply(key, event.effect.lasting(duration(rng)));
            }
        });
        table.apply(key(rng.u32(..table.len() as u32)), [A, B, C][rng.usize(..3)].lasting(0.1));
    }
}

fn sets(rng: &mut Rng, count: u32, first_rule: Rule<Fx>, seconds: u32) -> Sets {
    let modifier = |stat| Rule::new().modifies(stat, Modifier::Add(1.0));
    let rules = rules([first_rule, modifier(STAT).grants(TAG), modifier(Id(9)).grants(OTHER_TAG)]);
    let mut table = Sets::with_rules(&rules.build().unwrap());
    for index in 0..count {
        for effect in [A, B, C] {
            table.apply(key(index), effect.lasting(duration(rng)));
        }
    }
    run_sets(&mut table, rng, seconds);
    table
}

#[test]
fn an_empty_set_allocates_nothing() {
    let rule = Rule::lasting(1.0).grants(TAG).modifies(STAT, Modifier::Add(1.0));
    let rules = rules([rule]).build().unwrap();
    let memory = measure(|| {
        let mut set = Set::with_rules(&rules);
        assert!(
            !set.remove(A).is_done() && !set.signal(SIGNAL).is_done() && set.can_apply(A).is_done()
        );
        assert_eq!(
            (set.tick(1.0).count(), set.clone().stat(STAT, 5), set.has_tag(TAG)),
            (0, 5, false)
        );
    });
    assert_eq!(memory.count_total, 0);
}

#[test]
fn steady_triggers_groups_and_own_timers_allocate_nothing() {
    let on_hit = When::signal(SIGNAL).cooldown(0.25);
    let rules = rules([
        Rule::until_removed().on(on_hit, [Do::apply(B), Do::apply(C), Do::pulse()]),
        Rule::lasting(1.0).period(0.3).instances(Instances::PerApplication).group(GROUP),
        Rule::lasting(2.0)
            .stacks(5)
            .stack_expiry(StackExpiry::OwnTimers)
            .on(When::applied(), [Do::apply(D)]),
        Rule::lasting(0.1).grants(TAG).modifies(STAT, Modifier::Percent(-10.0).family(GROUP)),
    ]);
    let mut set = Set::with_rules(&rules.build().unwrap());
    set.apply(A);
    let mut run = || {
        for _ in 0..600 {
            set.signal(SIGNAL);
            set.tick(1.0 / 60.0);
        }
        assert_eq!((set.stacks(C), set.select(B).count()), (5, 3));
    };
    run();
    assert_eq!(measure(run).count_total, 0);
}

#[test]
fn steady_slots_and_their_snapshots_allocate_nothing() {
    let rng = &mut Rng::with_seed(2);
    let mut table = slots(rng);
    let mut snapshot = table.clone();
    let memory = measure(|| {
        for _ in 0..100 {
            run_slots(&mut table, rng, 1);
            table.tick(0.001);
            snapshot.clone_from(&table);
        }
    });
    assert_eq!(memory.count_total, 0);
}

#[test]
fn steady_sets_and_their_snapshots_allocate_nothing() {
    let rng = &mut Rng::with_seed(3);
    let rule = Rule::new().period(1.0).grants(TAG).charges(5.0).modifies(STAT, Modifier::Add(1.0));
    let mut table = sets(rng, 1000, rule, 150);
    let mut set = table.clone().remove(key(0)).unwrap();
    let (mut snapshot, mut set_snapshot) = (table.clone(), set.clone());
    let mut run = |seconds| {
        for _ in 0..seconds {
            run_sets(&mut table, rng, 1);
            snapshot.clone_from(&table);
            set.tick(1.0);
            set.apply(A.lasting(0.5));
            set_snapshot.clone_from(&set);
        }
    };
    // The set's backlog and the snapshots first have to allocate capacity for pending events.
    run(30);
    assert_eq!(measure(|| run(60)).count_total, 0);
}

#[test]
fn moving_deadlines_for_hours_does_not_grow_the_schedule() {
    let mut table = Slots::new();
    let mut churn = |rounds: std::ops::Range<u32>| {
        for round in rounds {
            // Each deadline is earlier than the last, and so leaves a stale timer entry.
            table.apply(
                key(round % 100),
                [Power::Star, Power::Ghost][round as usize / 100 % 2],
                1e6 - round as f32,
            );
            table.tick(0.05);
        }
    };
    churn(0..20_000);
    assert_eq!(measure(|| churn(20_000..300_000)).bytes_max, 0);
}
