//! Finite work is delivered whole and in order, however long the tick or wide the reaction.

use statusfx::{Change, Do, Effect, EffectSet, Event, Instances, Modifier, Rule, Rules, When};

use crate::kinds::Fx::{self, A, B, C};
use crate::kinds::{STAT, TAG, Table, build_set, build_table, key, rules};
use crate::sim::{Frames, RATES, Source, for_each_backend_unsliced};

fn is_loss(event: &Event<Fx, Source>) -> bool {
    matches!(event.change, Change::ChainCut | Change::Dropped { .. })
}

/// The soak plays eight hours of the same.
#[test]
fn time_spent_offline_pays_as_much_in_one_tick_as_in_many() {
    let mine = Rule::until_removed().instances(Instances::PerApplication).period(1.0);
    let gold = Rule::until_removed().stacks(u32::MAX);
    let economy = || rules([mine.clone().on(When::pulsed(), Do::apply(B)), gold.clone()]);
    let (mut set, mut table) = (build_set(economy()), build_table(economy()));
    for gap in (0..30).map(|mine| if mine == 0 { 0.0 } else { 0.01 }) {
        set.tick(gap);
        table.tick(gap);
        set.apply(A);
        table.apply(key(0), A);
    }
    let mut by_minutes = set.clone();
    (0..60).for_each(|_| _ = by_minutes.tick(60.0));
    assert!(!set.tick(3600.0).any(|event| is_loss(&event)));
    assert!(!table.tick(3600.0).any(|(_, event)| is_loss(&event)));
    let views = [by_minutes.view(), set.view(), table.get(key(0))];
    assert_eq!(views.map(|view| view.stacks(B)), [108_000; 3]);
}

#[test]
fn a_tick_that_is_never_read_leaves_its_pulses_for_events() {
    let poison = || rules([Rule::lasting(5.0).period(1.0)]);
    for rate in RATES {
        let (mut set, mut table, mut pulses) =
            (build_set(poison()), build_table(poison()), [0.0; 2]);
        set.apply(A);
        table.apply(key(0), A);
        Frames { rate, now: 0.0 }.run_to(6.0, |dt| {
            set.tick(dt);
            table.tick(dt);
            pulses[0] += set.events().map(|event| event.potency()).sum::<f32>();
            pulses[1] += table.events().map(|(_, event)| event.potency()).sum::<f32>();
        });
        assert_eq!(pulses, [5.0; 2]);
    }
}

#[test]
fn the_next_tick_discards_what_an_unread_one_left_but_not_what_calls_added_since() {
    let both = || rules([Rule::lasting(9.0).period(1.0), Rule::lasting(9.0)]);
    let (mut set, mut table) = (build_set(both()), build_table(both()));
    set.apply(A);
    table.apply(key(0), A);
    set.tick(3.0);
    table.tick(3.0);
    set.apply(B);
    table.apply(key(0), B);
    let of_table: Vec<_> = table.tick(1.0).map(|(_, event)| event).collect();
    for events in [set.tick(1.0).collect(), of_table] {
        let observed: Vec<_> =
            events.iter().map(|event| (event.effect, event.at.elapsed())).collect();
        assert_eq!(observed, [(B, 3.0), (A, 4.0)]);
    }
}

#[test]
fn what_an_unread_tick_left_is_discarded_after_a_move_too() {
    let both = || rules([Rule::lasting(9.0).period(1.0), Rule::lasting(9.0)]);
    let mut table = build_table(both());
    table.apply(key(9), B);
    for index in 0..5 {
        let mut set = build_set(both());
        set.apply(A);
        set.tick(3.0);
        set.apply(B);
        table.insert(key(index), set).unwrap();
    }
    assert_eq!(table.clone().events().map(|(_, event)| event.potency()).sum::<f32>(), 15.0);
    let mut removed = table.remove(key(2)).unwrap();
    assert_eq!(removed.clone().events().map(|event| event.potency()).sum::<f32>(), 3.0);
    assert!(removed.tick(0.0).map(|event| event.effect).eq([B]));
    let observed: Vec<_> =
        table.tick(0.0).map(|(unit, event)| (unit.index, event.effect)).collect();
    assert_eq!(observed, [9, 0, 1, 3, 4].map(|index| (index, B)));
}

#[test]
fn an_entity_that_moves_on_each_frame_keeps_its_unread_total_in_few_events() {
    let mut table = build_table(rules([Rule::until_removed().period(1.0)]));
    table.apply(key(0), A);
    for _ in 0..100 {
        table.tick(1.0);
        let set = table.remove(key(0)).unwrap();
        table.insert(key(0), set).unwrap();
    }
    let potencies = Vec::from_iter(table.events().map(|(_, event)| event.potency()));
    assert!(potencies.len() < 32, "{potencies:?}");
    assert_eq!(potencies.iter().sum::<f32>(), 100.0);
}

#[test]
fn pulses_in_turns_fold_after_64_periods() {
    statusfx::effects! {
        enum Curse { Rot }
        type Time = u32;
    }
    let rot = Rule::until_removed().period(1);
    let rules = Rules::builder().effect(Curse::Rot, rot).build().unwrap();
    let mut set = EffectSet::<Curse>::with_rules(&rules);
    set.apply(Curse::Rot);
    let pulses: Vec<_> = set.tick(100).skip(1).map(|event| event.potency()).collect();
    assert_eq!(pulses, [&[1.0; 64][..], &[36.0]].concat());
}

/// Each pulse of a tower zaps 1,000 enemies. Gives the damage of one step.
fn run_volley(table: &mut Table, dt: f32) -> f32 {
    let mut damage = 0.0;
    table.step(dt, |table, _, event| match event.effect {
        _ if is_loss(&event) => panic!("{event:?}"),
        A if event.potency() > 0.0 => (100..1100).for_each(|enemy| _ = table.apply(key(enemy), B)),
        _ => damage += event.potency(),
    });
    damage
}

fn build_towers() -> Table {
    let zap = Rule::lasting(0.5).period(1.0).pulse_on_apply().restart_phase();
    build_table(rules([Rule::until_removed().period(1.0), zap]))
}

#[test]
fn a_volley_of_forty_towers_reaches_every_enemy() {
    let mut table = build_towers();
    (0..40).for_each(|tower| _ = table.apply(key(tower), A));
    assert_eq!(run_volley(&mut table, 1.0), 40_000.0);
}

#[test]
fn staggered_towers_deal_as_much_in_one_step_as_in_frames() {
    for rate in [None, Some(60)] {
        let (mut table, mut damage) = (build_towers(), 0.0);
        for tower in 0..25 {
            table.tick(0.01);
            table.apply(key(tower), A);
        }
        Frames { rate, now: 0.0 }.run_to(2.0, |dt| damage += run_volley(&mut table, dt));
        assert_eq!(damage, 50_000.0);
    }
}

#[test]
fn a_hit_that_is_reflected_for_ever_is_cut_within_the_step_and_stops_nothing_else() {
    let mut table = build_table(rules([Rule::instant(), Rule::lasting(3.0).period(1.0)]));
    table.apply(key(2), B);
    table.apply(key(0), A);
    let (mut cuts, mut bystander) = (Vec::new(), 0.0);
    table.step(3.0, |table, unit, event| match event.change {
        Change::Dropped { .. } => cuts.push(event.at.elapsed()),
        Change::Pulsed { .. } if event.effect == A => _ = table.apply(key(1 - unit.index), A),
        _ => bystander += event.potency(),
    });
    assert_eq!((cuts, bystander, table.events().count()), (vec![0.0], 3.0, 0));
}

#[test]
fn poison_and_regeneration_take_turns_through_a_long_tick() {
    let each_second = || Rule::until_removed().period(1.0);
    for_each_backend_unsliced(rules([each_second(), each_second()]), |sim| {
        let (mut health, mut lowest) = (100.0f32, 100.0f32);
        for event in sim.apply(A).apply(B).at(600.0).log() {
            health += if event.effect == A { -event.potency() } else { event.potency() };
            lowest = lowest.min(health);
        }
        assert_eq!((lowest, health), (99.0, 100.0));
        sim.assert_total(1200.0);
    });
}

#[test]
fn quick_pulses_fold_only_up_to_a_slow_one() {
    let both = || rules([Rule::until_removed().period(0.01), Rule::until_removed().period(100.0)]);
    let mut set = build_set(both());
    set.apply(A);
    set.apply(B);
    let (mut quick, mut events, mut before_slow) = (0.0, 0, Vec::new());
    for event in set.tick(300.0) {
        events += 1;
        match event.effect {
            A => quick += event.potency(),
            _ if event.potency() > 0.0 => before_slow.push(quick),
            _ => {}
        }
    }
    assert_eq!(before_slow, [10_000.0, 20_000.0, 30_000.0]);
    assert!(events < 100, "{events} events");
}

#[test]
fn equipment_that_is_never_ticked_keeps_few_events_and_all_that_matter() {
    let ring = Rule::until_removed().grants(TAG).modifies(STAT, Modifier::Add(5.0));
    let mut set = build_set(rules([ring, Rule::until_removed(), Rule::instant()]).watch(STAT));
    set.apply(B);
    set.apply(C.potency(7.0));
    for _ in 0..1000 {
        set.apply(A);
        set.remove(A);
    }
    set.apply(A);
    let events: Vec<_> = set.events().collect();
    assert!(events.len() < 40, "{} events", events.len());
    assert_eq!(events.iter().filter(|event| is_loss(event)).count(), 1);
    assert_eq!(events.iter().map(Event::potency).sum::<f32>(), 7.0);
    assert_eq!(events.iter().rev().find_map(|event| event.stat(STAT, 0)), Some(5));
    let is_of_tags =
        |change: &Change<_>| matches!(change, Change::TagGained(_) | Change::TagLost(_));
    assert_eq!(
        events.iter().map(|event| event.change).rfind(is_of_tags),
        Some(Change::TagGained(TAG))
    );
    for live in set.iter() {
        assert!(
            events.iter().any(|event| event.id == Some(live.id) && event.change == Change::Started)
        );
    }
}

#[test]
fn a_tick_of_no_time_makes_a_new_set_keep_every_event() {
    statusfx::effects! { enum Spell { Slow } }
    let mut set = EffectSet::<Spell>::with_rules(&Rules::default());
    set.tick(0.0);
    (0..1000).for_each(|_| _ = set.apply(Spell::Slow.lasting(1.0)));
    assert_eq!(set.events().count(), 1000);
}
