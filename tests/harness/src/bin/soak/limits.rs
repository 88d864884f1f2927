//! The largest valid workloads, too slow for a test, and runaways that must be cut quickly.

use std::sync::mpsc;
use std::time::{Duration, Instant};

use statusfx::{Change, Do, EntityId, Event, Instances, MAX_ENTITIES, Rule, Rules, When};
use statusfx_harness::effect::{Fx, Label, Set, Table};

use crate::{MEGABYTES, MEMORY};

const YEAR: f32 = 365.0 * 86_400.0;

/// The longest case takes about 15 s on a quiet machine. A runaway that is not cut takes hours.
const TIME_CAP: Duration = Duration::from_secs(180);

/// Each case, with its memory limit in megabytes.
const CASES: [(&str, fn(), usize); 13] = [
    ("eight hours of thirty mines", mines, 16),
    ("a year of one-second cycles", cycles, 16),
    ("ten million events in one step", wide_reaction, 4096),
    ("a backlog of 18 million events", overflow, 32),
    ("eight unread hours of 500 entities", unread_hours, 32),
    ("120 unread days of one entity", unread_days, 16),
    ("the highest key", highest_key, 256),
    ("a year of quick pulses", quick_pulses, 16),
    ("a year of quick triggers", quick_triggers, 16),
    ("a year of an effect that doubles", doubling_effect, 16),
    ("a year of quick renewals, with the loop left early", unread_runaway, 32),
    ("a reaction that doubles", doubling_reaction, 1024),
    ("a crowd of endless reactions", endless_reactions, 256),
];

pub fn run_all() {
    for (name, case, megabytes) in CASES {
        MEMORY.set_limit(megabytes << 20).unwrap();
        let (start, (done, wait)) = (Instant::now(), mpsc::channel());
        std::thread::spawn(move || {
            case();
            done.send(())
        });
        wait.recv_timeout(TIME_CAP).unwrap_or_else(|error| panic!("{name}: {error}"));
        println!("{name}: right, in {:.1?}", start.elapsed());
    }
    MEMORY.set_limit(MEGABYTES << 20).unwrap();
}

fn fx(kind: u8) -> Fx<f32> {
    Fx::new(kind, 0)
}

fn key(index: u32) -> EntityId {
    EntityId { index, generation: 0 }
}

/// The rules of kinds 0, 1 and so on.
fn rules<const N: usize>(all: [Rule<Fx<f32>>; N]) -> Rules<Fx<f32>> {
    let add = |builder: statusfx::RulesBuilder<_>, (kind, rule)| builder.effect(fx(kind), rule);
    (0..).zip(all).fold(Rules::builder(), add).build().unwrap()
}

fn counter() -> Rule<Fx<f32>> {
    Rule::until_removed().stacks(u32::MAX)
}

fn counts_each(period: f32, into: u8) -> Rule<Fx<f32>> {
    Rule::until_removed().period(period).on(When::pulsed(), Do::apply(fx(into)))
}

fn is_cut(event: &Event<Fx<f32>, u8>) -> bool {
    matches!(event.change, Change::ChainCut | Change::Dropped { .. })
}

fn mines() {
    let mine = counts_each(1.0, 1).instances(Instances::PerApplication);
    let mut set = Set::with_rules(&rules([mine, counter()]));
    for _ in 0..30 {
        set.tick(0.01);
        set.apply(fx(0));
    }
    assert_eq!(set.tick(8.0 * 3600.0).filter(is_cut).count(), 0);
    assert_eq!(set.stacks(fx(1)), 864_000);
}

fn cycles() {
    let again = [Do::apply(fx(0)), Do::apply(fx(1))];
    let mut table =
        Table::with_rules(&rules([Rule::lasting(1.0).on(When::expired(), again), counter()]));
    table.apply(key(0), fx(0));
    assert_eq!(table.tick(YEAR).filter(|entry| is_cut(&entry.1)).count(), 0);
    assert_eq!(table.get(key(0)).stacks(fx(1)), YEAR as u32);
}

fn wide_reaction() {
    let mut table = Table::with_rules(&rules([Rule::lasting(1.0), Rule::instant()]));
    let mut events = 0;
    table.apply(key(0), fx(0));
    table.step(0.0, |table, _, event| {
        assert!(!is_cut(&event));
        events += 1;
        if event.effect == fx(0) {
            table.apply_all((0..3_400_000).map(|hit| (key(hit % 1000), fx(1))));
        }
    });
    assert_eq!(events, 1 + 3 * 3_400_000);
}

fn overflow() {
    let mut table = Table::with_rules(&rules([Rule::instant()]));
    (0..6_000_000).for_each(|_| _ = table.apply(key(0), fx(0)));
    let (mut pulses, mut reported) = (0, 0);
    for (_, event) in table.tick(0.0) {
        pulses += event.potency() as u64;
        reported += if let Change::Dropped { count } = event.change { count } else { 1 };
    }
    assert_eq!((pulses, reported), (6_000_000, 18_000_000));
}

fn fill_two_pulses(entity_count: u32) -> Table<f32> {
    let mut table = Table::with_rules(&rules([(); 2].map(|()| Rule::until_removed().period(1.0))));
    table.apply_all((0..2 * entity_count).map(|index| (key(index / 2), fx(index as u8 % 2))));
    table
}

fn unread_hours() {
    let mut table = fill_two_pulses(500);
    table.tick(8.0 * 3600.0);
    assert_eq!(table.events().map(|entry| f64::from(entry.1.potency())).sum::<f64>(), 28_800_000.0);
}

fn unread_days() {
    let mut set = fill_two_pulses(1).remove(key(0)).unwrap();
    set.tick(120.0 * 86_400.0);
    assert_eq!(set.events().map(|event| f64::from(event.potency())).sum::<f64>(), 20_736_000.0);
}

fn highest_key() {
    let (mut table, last) = (Table::with_rules(&rules([Rule::lasting(1.0)])), MAX_ENTITIES - 1);
    assert!(
        table.apply(key(last), fx(0)).is_done() && !table.apply(key(last + 1), fx(0)).is_done()
    );
    assert_eq!(table.tick(1.0).count(), 2);
}

fn quick_pulses() {
    let mut set =
        Set::with_rules(&rules([0.001, 0.004].map(|period| Rule::until_removed().period(period))));
    let mut counts = [0; 2];
    (0..2).for_each(|kind| _ = set.apply(fx(kind)));
    for event in set.tick(YEAR) {
        if let Change::Pulsed { count, .. } = event.change {
            counts[usize::from(event.effect.kind)] += count;
        }
    }
    assert_eq!(counts, [1000, 250].map(|each_second| each_second * YEAR as u64));
}

fn quick_triggers() {
    let all = [counts_each(0.001, 1), counter(), counts_each(3600.0, 3), counter()];
    let mut set = Set::with_rules(&rules(all));
    set.apply(fx(0));
    set.apply(fx(2));
    assert!(set.tick(YEAR).filter(is_cut).map(|event| event.effect).eq([fx(0)]));
    assert_eq!(set.stacks(fx(3)), 365 * 24, "only the runaway is stopped");
}

fn doubling_effect() {
    let each = Rule::lasting(1.0).instances(Instances::PerApplication).grants(Label(0));
    let mut set = Set::with_rules(&rules([each.on(When::expired(), vec![Do::apply(fx(0)); 2])]));
    set.apply(fx(0));
    assert_eq!(set.tick(YEAR).filter(is_cut).count(), 1);
}

fn unread_runaway() {
    let mut table =
        Table::with_rules(&rules([Rule::lasting(0.001).on(When::expired(), Do::apply(fx(0)))]));
    table.apply(key(0), fx(0));
    assert!(table.tick(YEAR).next().is_some());
    assert_eq!(table.events().filter(|entry| entry.1.change == Change::ChainCut).count(), 1);
    assert!(table.has(key(0), fx(0)) && table.now().elapsed() == YEAR);
}

/// Each pulse of kind 0 causes `answers` more. Kind 1 pulses too, and must lose no event.
fn check_runaway(units: u32, answers: u32) {
    // The trigger makes each pulse do work on the runaway effect too.
    let bystander = Rule::lasting(9.0).period(1.0).on(When::pulsed(), Do::remove(fx(0)));
    let mut table = Table::with_rules(&rules([Rule::instant(), bystander]));
    let (mut cuts, mut pulses, mut reported, mut applied) = (0, 0, 0, 0);
    (0..units).for_each(|unit| _ = table.apply(key(unit), fx(1)));
    table.step(9.0, |table, unit, event| {
        cuts += u32::from(is_cut(&event));
        reported += if let Change::Dropped { count } = event.change { count } else { 1 };
        if event.potency() > 0.0 {
            pulses += u32::from(event.effect == fx(1));
            applied += table.apply_all((0..answers).map(|_| (unit, fx(0)))) as u64;
        }
    });
    assert!(cuts >= 9, "each instant tells of its cut within the step");
    for (_, event) in table.events() {
        let Change::Dropped { count } = event.change else { panic!("{event:?} was left waiting") };
        reported += count;
    }
    assert_eq!(pulses, 9 * units);
    assert_eq!(reported, 3 * applied + 11 * u64::from(units), "each event is told or counted");
}

fn doubling_reaction() {
    check_runaway(1, 2);
}

fn endless_reactions() {
    check_runaway(1000, 1);
}
