//! One read of every entity, as a game's systems make on each frame. Each returns a checksum.

use slotmap::SecondaryMap;
use statusfx::{EffectSet, Modifier, Rule, Rules};

use crate::timers::one_state::{Countdown, fill_table};
use crate::timers::{Durations, Fx};
use crate::{Scenario, from_fn, make_keys};

fn build_table_checks(count: usize) -> impl FnMut() -> f64 {
    let (keys, table) = (make_keys(count), fill_table(count, &mut Durations::default()));
    move || keys.iter().filter(|&&key| table.has(key, &Fx::Slow)).count() as f64
}

fn build_secondary_map_checks(count: usize) -> impl FnMut() -> f64 {
    let keys = make_keys(count);
    let map: SecondaryMap<_, _> = keys.iter().map(|&key| (key, Countdown::new(1.0))).collect();
    move || {
        keys.iter()
            .filter(|&&key| map.get(key).is_some_and(|timer| timer.state == Some(Fx::Slow)))
            .count() as f64
    }
}

statusfx::effects! {
    enum Buff { A, B, C, D, E }
    enum Attr: Stat { Speed }
}

const BUFFS: [Buff; 5] = [Buff::A, Buff::B, Buff::C, Buff::D, Buff::E];

const MODIFIERS: [Modifier; 5] = [
    Modifier::Add(20.0),
    Modifier::Percent(50.0),
    Modifier::Multiply(0.5),
    Modifier::Add(8.0),
    Modifier::Percent(-25.0),
];

fn build_stat_reads(count: usize) -> impl FnMut() -> f64 {
    let add = |rules: statusfx::RulesBuilder<_>, index| {
        rules.effect(BUFFS[index], Rule::until_removed().modifies(Attr::Speed, MODIFIERS[index]))
    };
    let mut set =
        EffectSet::<Buff>::with_rules(&(0..5).fold(Rules::builder(), add).build().unwrap());
    (0..5).for_each(|index| _ = set.apply(BUFFS[index]));
    set.tick(0.0);
    let sets = vec![set; count];
    move || {
        sets.iter().map(|set| f64::from(set.stat(Attr::Speed, std::hint::black_box(100f32)))).sum()
    }
}

fn build_folds(count: usize) -> impl FnMut() -> f64 {
    #[derive(Clone, Copy)]
    enum Narrow {
        Add(f32),
        Percent(f32),
        Multiply(f32),
    }
    let modifiers = MODIFIERS.map(|modifier| match modifier {
        Modifier::Add(value) => Narrow::Add(value as f32),
        Modifier::Percent(value) => Narrow::Percent(value as f32 / 100.0),
        other => Narrow::Multiply(other.value() as f32),
    });
    let entities = vec![smallvec::SmallVec::<Narrow, 5>::from(modifiers); count];
    let fold = |modifiers: &[Narrow]| {
        let (mut sum, mut percent, mut product) = (std::hint::black_box(100f32), 1.0, 1.0);
        for &modifier in modifiers {
            match modifier {
                Narrow::Add(value) => sum += value,
                Narrow::Percent(value) => percent += value,
                Narrow::Multiply(value) => product *= value,
            }
        }
        sum * percent * product
    };
    move || entities.iter().map(|modifiers| f64::from(fold(modifiers))).sum()
}

pub fn list_scenarios() -> Vec<Scenario> {
    vec![
        Scenario::new("reads, a state check", 10_000, 1)
            .with_library("table of slots", None, |count| from_fn(build_table_checks(count)))
            .with_baseline("SecondaryMap", |count| from_fn(build_secondary_map_checks(count))),
        Scenario::new("reads, a stat with five modifiers", 10_000, 1)
            .with_library("own sets", None, |count| from_fn(build_stat_reads(count)))
            .with_baseline("fold over a list", |count| from_fn(build_folds(count))),
    ]
}
