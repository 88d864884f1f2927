//! Snapshots, hashes, saves and loads of a table of sets, reconciling a client, and parsing a catalog.
//!
//! Each simulation observes how many entities or effects it processed.

use std::hash::{BuildHasher, Hash, RandomState};
use std::hint::black_box;

use serde::{Deserialize, Serialize};
use smallvec::SmallVec;
use statusfx::{Catalog, Effect, EffectSet, Packet, PredictedSet};

use crate::timers::three_effects::{SetTable, fill_table};
use crate::timers::{Durations, Fx};
use crate::{Scenario, Simulation, from_fn, make_keys};

#[derive(Clone, Copy)]
enum Operation {
    Snapshot,
    Hash,
    Save,
    Load,
}

/// The baseline's effect: times in microseconds, and derived serde.
#[derive(Clone, Copy, Hash, Serialize, Deserialize)]
struct Buff {
    kind: Fx,
    remaining: u32,
    until_pulse: u32,
}

type Lists = Vec<SmallVec<Buff, 3>>;

/// `count` entities remain of `peak_count`.
fn build_table(operation: Operation, count: usize, peak_count: usize) -> impl Simulation {
    let mut table = fill_table(peak_count, &mut Durations::default());
    make_keys(peak_count)[count..].iter().for_each(|&key| _ = table.remove(key));
    let save = |table: &SetTable| postcard::to_vec(&table.save()).unwrap();
    let (bytes, mut copy) = (save(&table), table.clone());
    from_fn(move || {
        match operation {
            Operation::Snapshot => black_box(&mut copy).clone_from(&table),
            Operation::Hash => _ = black_box(black_box(&table).state_hash()),
            Operation::Save => _ = black_box(save(&table)),
            Operation::Load => _ = copy.load(postcard::from_bytes_exact(&bytes).unwrap()).unwrap(),
        }
        copy.len() as f64
    })
}

fn build_lists(operation: Operation, count: usize) -> impl Simulation {
    let mut durations = Durations::default();
    let mut make_buff = |kind| Buff {
        kind,
        remaining: (durations.draw_initial() * 1e6) as u32,
        until_pulse: 1_000_000,
    };
    let lists: Lists = (0..count).map(|_| Fx::ALL.map(&mut make_buff).into()).collect();
    let (bytes, mut copy) = (postcard::to_vec(&lists).unwrap(), lists.clone());
    let hasher = RandomState::new();
    from_fn(move || {
        match operation {
            Operation::Snapshot => black_box(&mut copy).clone_from(&lists),
            Operation::Hash => _ = black_box(hasher.hash_one(black_box(&lists))),
            Operation::Save => _ = black_box(postcard::to_vec(&lists).unwrap()),
            Operation::Load => copy = postcard::from_bytes_exact(&bytes).unwrap(),
        }
        copy.len() as f64
    })
}

/// A client takes a state of three effects that is 0.1 s old. It reconciles, with `call_count` calls pending,
/// or else it only loads the state and ticks.
fn build_client(call_count: usize, reconciles: bool) -> impl Simulation {
    let table = fill_table(1, &mut Durations::default());
    let server = table.get(make_keys(1)[0]).to_set();
    let (mut predicted, mut plain) =
        (PredictedSet::with_rules(table.rules()), EffectSet::with_rules(table.rules()));
    for number in 0..call_count {
        let application = Fx::ALL[number % 3].lasting(100.0 + number as f32);
        predicted
            .predict(number as u64, move |effects| effects.apply(application.clone()))
            .unwrap();
        predicted.tick(0.01).for_each(drop);
    }
    let mut sequence_number = 0;
    from_fn(move || {
        sequence_number += 1;
        if reconciles {
            predicted.reconcile(Packet::new(server.view(), sequence_number, None), 0.1).unwrap();
            predicted.tick(0.0).for_each(drop);
            return predicted.view().len() as f64;
        }
        plain.load(server.save()).unwrap();
        plain.tick(0.1).for_each(drop);
        plain.len() as f64
    })
}

fn write_catalog(effect_count: usize) -> String {
    let effects = (0..effect_count).map(|n| {
        format!(
            "[effects.e{n}]\nduration = 5\nperiod = 1\nis = ['bad']\nmodifiers.speed.add = {n}\n"
        )
    });
    format!("tags = ['bad']\nstats.speed = {{}}\n{}", effects.collect::<String>())
}

fn build_catalog_parser(effect_count: usize) -> impl Simulation {
    let text = write_catalog(effect_count);
    from_fn(move || {
        let catalog: Catalog = Catalog::parse(&text, toml::from_str).unwrap();
        catalog.rules().iter().count() as f64
    })
}

/// Parsing the text into untyped values, with no checks and no rules.
fn build_toml_parser(effect_count: usize) -> impl Simulation {
    let text = write_catalog(effect_count);
    from_fn(move || {
        let table: toml::Table = toml::from_str(&text).unwrap();
        table["effects"].as_table().unwrap().len() as f64
    })
}

pub fn list_scenarios() -> Vec<Scenario> {
    let operations = [
        ("snapshot", Operation::Snapshot),
        ("hash", Operation::Hash),
        ("save", Operation::Save),
        ("load", Operation::Load),
    ];
    let mut scenarios = Vec::new();
    for (name, operation) in operations {
        // The last has had a million entities, whose removed keys a save holds.
        for (size, peak_count) in [(10_000, 10_000), (100_000, 100_000), (100, 1_000_000)] {
            scenarios.push(
                Scenario::new(format!("saves, {name}"), size, 1)
                    .with_library("table", None, move |count| {
                        build_table(operation, count, peak_count)
                    })
                    .with_baseline("derived on lists", move |count| build_lists(operation, count)),
            );
        }
    }
    scenarios.push(
        Scenario::new("saves, reconcile", 10, 1)
            .with_library("predicted set", None, |call_count| build_client(call_count, true))
            .with_baseline("plain load", |call_count| build_client(call_count, false)),
    );
    scenarios.extend([1000, 10_000].map(|size| {
        Scenario::new("catalogs", size, 1)
            .with_library("parse", None, build_catalog_parser)
            .with_baseline("untyped TOML", build_toml_parser)
    }));
    scenarios
}
