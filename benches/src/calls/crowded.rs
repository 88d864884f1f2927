//! One entity with thousands of effects, which all expire in one tick.

use statusfx::{Effect, EffectSet, Instances, Modifier, Rule, Rules, StackExpiry};

statusfx::effects! {
    pub enum Fx { Buff, Bleed }
    pub enum Attr: Stat { Speed }
}

type Set = EffectSet<Fx, u32>;

/// A name, the largest `n`, and the function that builds the entity for an `n`.
type Case = (&'static str, u32, fn(u32) -> Set);

pub const CASES: &[Case] = &[
    ("n modifiers expire together", 4096, |count| build_buffs(count, 0.0)),
    ("n modifiers expire one by one", 4096, |count| build_buffs(count, 0.125)),
    ("n sources of 1000 timers, in step", 400, |count| build_bleeds(count, 1000, 0.0)),
    ("n sources of 1000 timers, staggered", 400, |count| build_bleeds(count, 1000, 0.002)),
    ("400 sources of n timers, staggered", 1000, |count| build_bleeds(400, count, 0.002)),
];

fn build_set(applications: impl Iterator<Item = (Fx, u32, f32)>) -> Set {
    let per_source = Rule::lasting(5.0).instances(Instances::PerSource);
    let rules = Rules::builder()
        .effect(Fx::Buff, per_source.clone().modifies(Attr::Speed, Modifier::Percent(1.0)))
        .effect(Fx::Bleed, per_source.stacks(1000).stack_expiry(StackExpiry::OwnTimers));
    let mut set = Set::with_rules(&rules.build().unwrap());
    for (effect, source, duration) in applications {
        set.apply(effect.by(source).lasting(duration));
    }
    set.tick(0.0).for_each(drop);
    set
}

/// The durations of consecutive sources differ by `spacing`.
fn build_buffs(source_count: u32, spacing: f32) -> Set {
    build_set((0..source_count).map(|source| (Fx::Buff, source, 1.0 + source as f32 * spacing)))
}

fn build_bleeds(source_count: u32, timer_count: u32, spacing: f32) -> Set {
    build_set((0..source_count).flat_map(|source| {
        let offset = source as f32 * spacing;
        (0..timer_count).map(move |timer| (Fx::Bleed, source, 1.0 + timer as f32 + offset))
    }))
}

/// Returns the event count.
pub fn expire_all(set: &mut Set) -> usize {
    let event_count = set.tick(3600.0).count();
    assert!(set.is_empty());
    event_count
}
