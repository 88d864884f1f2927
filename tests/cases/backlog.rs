//! Reading late changes no total, and the backlog's memory follows the live state.

use std::collections::{BTreeMap, BTreeSet};

use fastrand::Rng;
use statusfx::{
    Change, Do, Effect, Event, InstanceId, Instances, Modifier, Rule, RulesBuilder, When,
};

use crate::kinds::Fx::{self, A, B, C, D};
use crate::kinds::{GROUP, OTHER_TAG, STAT, TAG, build_set, build_table, key, rules};
use crate::sim::Source;
use crate::sim::backends::source;

/// What a game knows of one entity from its events alone.
#[derive(Debug, Default, PartialEq)]
struct Observed {
    potencies: BTreeMap<(u8, Option<Source>), f64>,
    stat: Option<f64>,
    tags: BTreeSet<u64>,
    /// Each live instance's stacks, and whether it is dormant.
    instances: BTreeMap<InstanceId, (u32, bool)>,
    event_count: u64,
}

impl Observed {
    fn record(&mut self, event: &Event<Fx, Source>) {
        self.event_count += if let Change::Dropped { count } = event.change { count } else { 1 };
        self.stat = event.stat(STAT, 100.0).or(self.stat);
        let id = || event.id.unwrap();
        match event.change {
            Change::Pulsed { .. } => {
                let total = self.potencies.entry((event.effect as u8, event.source)).or_default();
                *total += f64::from(event.potency());
            }
            Change::TagGained(tag) => assert!(self.tags.insert(tag.0)),
            Change::TagLost(tag) => assert!(self.tags.remove(&tag.0)),
            Change::Started => assert_eq!(self.instances.insert(id(), (event.stacks, false)), None),
            Change::Ended(_) => assert!(self.instances.remove(&id()).is_some()),
            Change::StacksChanged { from } => {
                let stacks = &mut self.instances.get_mut(&id()).unwrap().0;
                assert_eq!(std::mem::replace(stacks, event.stacks), from);
            }
            Change::WentDormant | Change::Resumed => {
                self.instances.get_mut(&id()).unwrap().1 = event.dormant
            }
            _ => {}
        }
    }
}

fn draw_rules(rng: &mut Rng) -> RulesBuilder<Fx> {
    let mut draw_rule = || {
        let rule = Rule::lasting(rng.u8(1..6).into()).period(0.25 * f32::from(rng.u8(1..5)));
        let rule = rule.modifies(STAT, Modifier::Add(rng.u8(1..9).into()));
        match rng.u8(..6) {
            0 => rule.stacks(3).grants(TAG),
            1 => rule.group(GROUP).grants(OTHER_TAG),
            2 => rule.group(GROUP).instances(Instances::PerSource),
            3 => rule.blocks(D).grants(TAG),
            4 => rule.on(When::expired(), Do::apply(D)),
            _ => rule,
        }
    };
    rules([draw_rule(), draw_rule(), draw_rule(), Rule::instant().potency(3.0)]).watch(STAT)
}

/// Plays the same game in sets or in a table, and reads its events after one tick in `read_interval`.
fn play(seed: u64, is_table: bool, read_interval: u32) -> [Observed; 2] {
    let (mut rng, mut read_rng) = (Rng::with_seed(seed), Rng::with_seed(seed + 1));
    let rules = draw_rules(&mut rng);
    let (mut sets, mut table) = ([(); 2].map(|()| build_set(rules.clone())), build_table(rules));
    let mut observed = [(); 2].map(|()| Observed::default());
    for remaining_ticks in (0..300).rev() {
        let (unit, caster) = (rng.usize(..2), source(rng.u32(..3)));
        let application = [A, B, C, D][rng.usize(..4)].by(caster).potency(rng.u8(1..4).into());
        let is_read = remaining_ticks == 0 || read_rng.u32(..read_interval) == 0;
        if is_table {
            table.apply(key(unit as u32), application);
            table.tick(0.25);
            if is_read {
                table.events().for_each(|(key, event)| observed[key.index as usize].record(&event));
            }
        } else {
            sets[unit].apply(application);
            for (set, observed) in sets.iter_mut().zip(&mut observed) {
                set.tick(0.25);
                if is_read {
                    set.events().for_each(|event| observed.record(&event));
                }
            }
        }
    }
    observed
}

#[test]
fn reading_late_gives_the_same_totals_stats_tags_and_instances() {
    for seed in 0..40 {
        let expected = play(seed, false, 1);
        assert!(expected.iter().all(|observed| observed.event_count > 300));
        for (is_table, read_interval) in [false, true]
            .map(|is_table| [2, 30, 1000].map(|interval| (is_table, interval)))
            .concat()
        {
            assert_eq!(
                play(seed, is_table, read_interval),
                expected,
                "seed {seed}, table: {is_table}, {read_interval}"
            );
        }
    }
}

fn two_pulses() -> RulesBuilder<Fx> {
    rules([(); 2].map(|()| Rule::until_removed().period(1.0).potency(0.1)))
}

#[test]
fn a_long_unread_tick_keeps_its_total_in_few_events() {
    let (mut set, mut table) = (build_set(two_pulses()), build_table(two_pulses()));
    for effect in [A, B] {
        set.apply(effect);
        table.apply(key(0), effect);
    }
    set.tick(30_000.0);
    table.tick(30_000.0);
    let of_table = Vec::from_iter(table.events().map(|(_, event)| event));
    for (events, max_len) in [(Vec::from_iter(set.events()), 50), (of_table, 17_000)] {
        let total: f64 = events.iter().map(|event| f64::from(event.potency())).sum();
        approx::assert_relative_eq!(total, 6000.0, max_relative = 2e-7);
        assert!(events.len() < max_len, "{} events", events.len());
    }
}

#[test]
fn a_store_that_is_never_read_stays_small() {
    let (mut set, mut table) = (build_set(two_pulses()), build_table(two_pulses()));
    for tick_index in 0..5000 {
        let effect = [A, B][tick_index % 2].lasting(1.5);
        set.apply(effect.clone());
        table.apply(key(0), effect);
        set.tick(1.0);
        table.tick(1.0);
    }
    let event_counts = [set.events().count(), table.events().count()];
    assert!(event_counts.iter().all(|&count| count < 50), "{event_counts:?}");
}

statusfx::effects! { enum Spell { Burn { damage: u32 } as payload } }

#[test]
fn pulses_with_different_fields_stay_apart() {
    let rules = statusfx::Rules::builder().effect(Spell::Burn { damage: 0 }, Rule::instant());
    let mut set = statusfx::EffectSet::<Spell>::with_rules(&rules.build().unwrap());
    (0..3000).for_each(|hit| _ = set.apply(Spell::Burn { damage: 1 + hit % 3 }));
    let to_damage = |event: Event<Spell>| {
        let Spell::Burn { damage } = event.effect;
        damage * event.potency() as u32
    };
    assert_eq!(set.events().map(to_damage).sum::<u32>(), 6000);
}
