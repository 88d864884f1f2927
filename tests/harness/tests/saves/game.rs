//! A game with one of everything that version 2 could hold. Its samples come from it.

use fastrand::Rng;
use serde::{Deserialize, Serialize};
use statusfx::{
    Do, Effect, EffectSet, EffectsMut, EntityId, ExclusiveSlot, ExclusiveState, Instances,
    Modifier, Rule, Rules, RulesBuilder, Select, Signal, StackExpiry, StatusTable, When,
};

statusfx::effects! {
    #[derive(Hash, Serialize, Deserialize)]
    pub enum Fx { Poison, Burn { damage: u32 } as payload, Stun, Shield, Focus, Thorns, Doom }
    pub enum StatusTag: Tag { Stunned }
    pub enum Attr: Stat { Armour }
    pub enum Family: Group { Auras }
    pub enum GameSignal: Signal { Hit }
    type Data = u32;
}

#[derive(Clone, Copy, Debug, PartialEq, Hash, Serialize, Deserialize)]
pub enum Power {
    Star,
    Ghost,
}

impl ExclusiveState for Power {
    type Time = f32;
}

pub type Set = EffectSet<Fx, EntityId>;
pub type Sets = StatusTable<EntityId, Set>;
pub type Slots = StatusTable<EntityId, ExclusiveSlot<Power>>;

pub const BURN: Fx = Fx::Burn { damage: 7 };
pub const HERO: EntityId = EntityId { index: 1, generation: 1 };
pub const ORC: EntityId = EntityId { index: 2, generation: 1 };

pub fn rules() -> Rules<Fx> {
    builder().build().unwrap()
}

pub fn builder() -> RulesBuilder<Fx> {
    let poison = Rule::lasting(5.0).period(1.0).stacks(3).stack_expiry(StackExpiry::OwnTimers);
    let burn = Rule::lasting(4.0).period(2.0).stacks(2).stack_expiry(StackExpiry::OneAtATime);
    let shield = Rule::until_removed().charges(100.0).group(Family::Auras);
    let focus = Rule::lasting(10.0).period(1.0).group(Family::Auras).waits_while_dormant();
    let thorns = Rule::lasting(20.0)
        .suppressed_by(StatusTag::Stunned)
        .on(When::signal(GameSignal::Hit).cooldown(3.0), [Do::aim(Fx::Poison)]);
    let doom = Rule::lasting(6.0).period(0.7).partial_last_pulse().signed().ignores_rate();
    Rules::builder()
        .effect(Fx::Poison, poison.data(9))
        .effect(BURN, burn.instances(Instances::PerSource))
        .effect(Fx::Stun, Rule::lasting(2.0).grants(StatusTag::Stunned))
        .effect(Fx::Shield, shield.modifies(Attr::Armour, Modifier::Add(4.0)))
        .effect(Fx::Focus, focus)
        .effect(Fx::Thorns, thorns)
        .effect(Fx::Doom, doom.on(When::expired(), [Do::apply(Fx::Stun)]))
        .ladder(StatusTag::Stunned, [1.0, 0.5, 0.25], 15.0)
}

pub fn busy_table() -> Sets {
    let mut table = Sets::with_rules(&rules());
    for effect in [Fx::Poison, BURN, BURN, Fx::Stun, Fx::Focus, Fx::Shield, Fx::Thorns] {
        table.apply(HERO, effect.by(ORC));
    }
    table.apply(ORC, Fx::Poison.strength(0.3));
    table.tick(0.5).for_each(drop);
    table.edit(HERO, |effects| {
        effects.apply(Fx::Poison.strength(2.5));
        effects.apply(Fx::Doom.strength(-1.1).pulse_speed(1.3));
        effects.spend(Fx::Shield, 33.3);
        effects.set_period(Fx::Poison, 0.75);
        effects.pause(BURN);
        effects.set_rate(1.1);
    });
    table.edit(ORC, |effects| effects.set_halted(true));
    table.tick(1.9).for_each(drop);
    table.tick(1.0 / 60.0).for_each(drop);
    table.signal(HERO, Signal::new(GameSignal::Hit).party(ORC));
    table.apply(ORC, Fx::Stun);
    table.apply(HERO, Fx::Poison.strength(f32::NAN));
    table
}

pub fn slots() -> Slots {
    let mut table = Slots::new();
    table.apply(HERO, Power::Star, 5.0);
    table.apply_until_removed(ORC, Power::Ghost);
    table.tick(2.4);
    table
}

/// Wakes everything up and plays on. Events are compared as text, since one holds a NaN.
pub fn play_on(mut table: Sets) -> Vec<String> {
    for key in [HERO, ORC] {
        table.edit(key, |effects| {
            effects.signal(Signal::new(GameSignal::Hit).party(ORC));
            effects.set_halted(false);
            effects.unpause(Select::all());
            effects.spend(Select::all(), 70.0);
            effects.apply(Fx::Stun);
        });
    }
    table.tick(30.0).map(|(key, event)| format!("{key:?} {event:?} {:?}", event.data())).collect()
}

pub fn unit(number: u32) -> EntityId {
    EntityId { index: number % 4, generation: 0 }
}

pub fn random_call(rng: &mut Rng, effects: &mut EffectsMut<'_, Fx, EntityId>) {
    let burn = Fx::Burn { damage: rng.u32(..3) };
    let kinds = [Fx::Poison, burn, Fx::Stun, Fx::Shield, Fx::Focus, Fx::Thorns, Fx::Doom];
    let (effect, party) = (kinds[rng.usize(..kinds.len())].clone(), unit(rng.u32(..)));
    let amount = f64::from(rng.u32(1..30)) / 10.0;
    match rng.u32(..22) {
        0 => _ = effects.remove(effect),
        1 => _ = effects.pause(effect),
        2 => _ = effects.unpause(Select::all()),
        3 => _ = effects.set_halted(amount < 0.5),
        4 => _ = effects.set_rate([0.0, 1.0, amount, amount][rng.usize(..4)]),
        5 => _ = effects.set_pulse_speed(effect, amount),
        6 => _ = effects.set_period(effect, amount as f32),
        7 => _ = effects.extend(effect, amount as f32),
        8 => _ = effects.shorten(effect, amount as f32),
        9 => _ = effects.add_stacks(effect, rng.i32(-2..3)),
        10 => _ = effects.spend(Select::all(), amount * 11.0),
        11 | 12 => _ = effects.signal(Signal::new(GameSignal::Hit).party(party)),
        13 => _ = effects.apply(effect.until_removed()),
        14 | 15 => _ = effects.apply(effect.strength(amount as f32).pulse_speed(amount)),
        _ => _ = effects.apply(effect.by(party)),
    }
}
