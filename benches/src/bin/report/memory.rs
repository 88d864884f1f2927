//! Heap bytes, after a minute of play.

use fastrand::Rng;
use statusfx::{Catalog, Change, Effect, EffectSet, EntityId, Modifier, Rule, Rules, StatusTable};
use statusfx_benches::Simulation;
use statusfx_benches::timers::{DT, Durations, one_state, three_effects};

use crate::Row;

const ENTITY_COUNT: u32 = 100_000;
const ID_COUNT: u32 = 1_000_000;
const FRAME_COUNT: usize = 3600;

statusfx::effects! {
    enum Fx { Poison, Slow, Shred }
    enum StatusTag: Tag { Poisoned, Slowed }
    enum Attr: Stat { Speed, Armour }
}

const EFFECTS: [Fx; 3] = [Fx::Poison, Fx::Slow, Fx::Shred];

type Table<E> = StatusTable<EntityId, EffectSet<E>>;

pub const HEADER: &str = "| Memory | Bytes for each |\n| --- | ---: |";

pub const ROWS: &[Row] = &[
    ("a slot in a table", || measure_simulation(one_state::build_table)),
    ("three plain effects in a table", || measure_simulation(three_effects::build_table)),
    ("three plain effects in an own set", || measure_simulation(three_effects::build_own_sets)),
    ("three effects with tags and two stats, in a table", || {
        measure(ENTITY_COUNT, &build_rules(), |rules| play_table(rules, ENTITY_COUNT, || EFFECTS))
    }),
    ("three effects with tags and two stats, in an own set", || {
        measure(ENTITY_COUNT, &build_rules(), play_own_sets)
    }),
    ("three effects from a file, on any of 64 stats, in a table", measure_many_stats),
    ("a table of one entity with three effects", || {
        measure(1, &build_rules(), |rules| Box::new(play_table(rules, 1, || EFFECTS)))
    }),
    ("a removed id, of a million from a counter with 100 alive", || {
        measure(ID_COUNT, &build_rules(), cycle_ids)
    }),
    ("a removed id, after a peak of a million and `shrink_to_fit`", || {
        measure(ID_COUNT, &build_rules(), shrink_after_peak)
    }),
];

/// The bytes that the result of `build` retains, divided by `count`.
fn measure<I: ?Sized, T>(count: u32, input: &I, build: impl FnOnce(&I) -> T) -> String {
    let mut retained = None;
    let bytes = allocation_counter::measure(|| retained = Some(build(input))).bytes_current;
    format!("{:.1}", bytes as f64 / f64::from(count))
}

fn measure_simulation<S: Simulation>(build: fn(usize) -> S) -> String {
    measure(ENTITY_COUNT, &(), |()| {
        let mut simulation = build(ENTITY_COUNT as usize);
        (0..FRAME_COUNT).for_each(|_| simulation.run_iteration());
        simulation
    })
}

fn measure_many_stats() -> String {
    let text = (0..64).map(|n| format!("stats.s{n} = {{}}\neffects.e{n}.modifiers.s{n}.add = 1\n"));
    let catalog: Catalog = Catalog::parse(&text.collect::<String>(), toml::from_str).unwrap();
    let mut rng = Rng::with_seed(2);
    let mut draw_effect = |()| catalog.effect(&format!("e{}", rng.u32(..64))).unwrap();
    measure(ENTITY_COUNT, catalog.rules(), |rules| {
        play_table(rules, ENTITY_COUNT, || [(); 3].map(&mut draw_effect))
    })
}

fn build_rules() -> Rules<Fx> {
    let slow =
        Rule::new().grants(StatusTag::Slowed).modifies(Attr::Speed, Modifier::Percent(-25.0));
    let rules = Rules::builder()
        .effect(Fx::Poison, Rule::new().period(1.0).grants(StatusTag::Poisoned))
        .effect(Fx::Slow, slow)
        .effect(Fx::Shred, Rule::new().modifies(Attr::Armour, Modifier::Add(-2.0)));
    rules.build().unwrap()
}

fn to_key(index: u32) -> EntityId {
    EntityId { index, generation: 0 }
}

fn play_table<E: Effect<Time = f32>>(
    rules: &Rules<E>,
    entity_count: u32,
    mut draw_effects: impl FnMut() -> [E; 3],
) -> Table<E> {
    let (mut table, mut durations) = (Table::with_rules(rules), Durations::default());
    for index in 0..entity_count {
        for effect in draw_effects() {
            table.apply(to_key(index), effect.lasting(durations.draw_initial()));
        }
    }
    for _ in 0..FRAME_COUNT {
        table.step(DT, |table, key, event| {
            if let Change::Ended(_) = event.change {
                table.apply(key, event.effect.lasting(durations.draw_next()));
            }
        });
    }
    table
}

fn play_own_sets(rules: &Rules<Fx>) -> Vec<EffectSet<Fx>> {
    let mut durations = Durations::default();
    let mut sets = vec![EffectSet::with_rules(rules); ENTITY_COUNT as usize];
    for set in &mut sets {
        EFFECTS
            .into_iter()
            .for_each(|effect| _ = set.apply(effect.lasting(durations.draw_initial())));
        for _ in 0..FRAME_COUNT {
            set.step(DT, |set, event| {
                if let Change::Ended(_) = event.change {
                    set.apply(event.effect.lasting(durations.draw_next()));
                }
            });
        }
    }
    sets
}

fn cycle_ids(rules: &Rules<Fx>) -> Table<Fx> {
    let mut table = Table::with_rules(rules);
    for index in 0..ID_COUNT {
        table.apply(to_key(index), Fx::Slow.lasting(2.0));
        index.checked_sub(100).and_then(|oldest| table.remove(to_key(oldest)));
        table.tick(DT);
    }
    table
}

fn shrink_after_peak(rules: &Rules<Fx>) -> Table<Fx> {
    let mut table = Table::with_rules(rules);
    (0..ID_COUNT).for_each(|index| _ = table.apply(to_key(index), Fx::Slow.lasting(2.0)));
    table.tick(DT).for_each(drop);
    (100..ID_COUNT).for_each(|index| _ = table.remove(to_key(index)));
    table.shrink_to_fit();
    table
}
