//! Triggers, signals, rates and sources: one call and its events, on a random entity.

pub mod crowded;
mod list;

use fastrand::Rng;
use slotmap::DefaultKey;
use statusfx::{Do, Effect, EffectSet, Rule, Rules, StatusTable, When};

use crate::{Scenario, Simulation, from_fn, make_keys};
use list::Lists;

statusfx::effects! {
    enum Fx { Thorns, Chill, Frozen, Aura, Poison }
    enum GameSignal: Signal { Hit, Miss }
}

type Table = StatusTable<DefaultKey, EffectSet<Fx, DefaultKey>>;

/// How many entities each source's aura is on.
const AURA_TARGET_COUNT: usize = 10;

const INITIAL_EFFECTS: [Fx; 3] = [Fx::Thorns, Fx::Aura, Fx::Poison];

#[derive(Clone, Copy)]
enum Call {
    Signal(GameSignal),
    SwapByTrigger,
    SetRate,
    RecastAura,
}

fn fill_table(keys: &[DefaultKey]) -> Table {
    let swap = [Do::end(), Do::apply(Fx::Frozen)];
    let rules = Rules::builder()
        .effect(Fx::Thorns, Rule::until_removed().on(When::signal(GameSignal::Hit), [Do::pulse()]))
        .effect(Fx::Chill, Rule::lasting(9.0).on(When::started(), swap))
        .effect(Fx::Frozen, Rule::lasting(9.0))
        .effect(Fx::Aura, Rule::until_removed().ends_with_source())
        .effect(Fx::Poison, Rule::lasting(60.0).period(1.0));
    let mut table = Table::with_rules(&rules.build().unwrap());
    for (index, &key) in keys.iter().enumerate() {
        let source = keys[index / AURA_TARGET_COUNT];
        INITIAL_EFFECTS.into_iter().for_each(|effect| _ = table.apply(key, effect.by(source)));
    }
    table.tick(0.0).for_each(drop);
    table
}

/// Both simulations observe how many calls and events there have been.
fn build_table(call: Call, count: usize) -> impl Simulation {
    let (keys, mut rng) = (make_keys(count), Rng::with_seed(9));
    let mut table = fill_table(&keys);
    let mut total = 0;
    from_fn(move || {
        let index = rng.usize(..count);
        match call {
            Call::Signal(signal) => _ = table.signal(keys[index], signal),
            Call::SwapByTrigger => _ = table.apply(keys[index], Fx::Chill),
            Call::SetRate => {
                _ = table.edit(keys[index], |effects| effects.set_rate(0.5 + rng.f64()))
            }
            Call::RecastAura => {
                let source = index / AURA_TARGET_COUNT;
                table.end_source(keys[source]);
                for &key in &keys[source * AURA_TARGET_COUNT..][..AURA_TARGET_COUNT] {
                    table.apply(key, Fx::Aura.by(keys[source]));
                }
            }
        }
        total += 1 + table.events().count();
        total as f64
    })
}

fn build_lists(call: Call, count: usize) -> impl Simulation {
    let (mut lists, mut rng) = (Lists::new(count), Rng::with_seed(9));
    let mut total = 0;
    from_fn(move || {
        let index = rng.usize(..count);
        match call {
            Call::Signal(signal) => lists.signal(index, signal),
            Call::SwapByTrigger => lists.apply(index, Fx::Chill, None),
            Call::SetRate => lists.set_rate(index, 0.5 + rng.f64()),
            Call::RecastAura => {
                let source = index / AURA_TARGET_COUNT;
                lists.end_source(source);
                for target in source * AURA_TARGET_COUNT..(source + 1) * AURA_TARGET_COUNT {
                    lists.apply(target, Fx::Aura, Some(source as u32));
                }
            }
        }
        total += 1 + lists.drain_events();
        total as f64
    })
}

pub fn list_scenarios() -> Vec<Scenario> {
    let calls = [
        ("a signal with no listener", Call::Signal(GameSignal::Miss)),
        ("a signal that causes a pulse", Call::Signal(GameSignal::Hit)),
        ("a trigger that swaps an effect", Call::SwapByTrigger),
        ("a change of rate", Call::SetRate),
        ("ending and recasting an aura on 10", Call::RecastAura),
    ];
    let scenarios = calls.into_iter().flat_map(|(name, call)| {
        [1000, 100_000].map(|size| {
            Scenario::new(format!("calls, {name}"), size, 1000)
                .with_library("table", None, move |count| build_table(call, count))
                .with_baseline("list", move |count| build_lists(call, count))
        })
    });
    scenarios.collect()
}
