//! A game with one of everything that version 3 added. The samples of version 3 come from it.

use serde::{Deserialize, Serialize};
use slotmap::{DefaultKey, SlotMap};
use statusfx::{
    Do, Effect, EffectSet, ExclusiveSlot, Level, Modifier, Rule, Rules, Signal, StackExpiry,
    StatusTable, When,
};

use crate::game::Power;

statusfx::effects! {
    #[derive(Hash, Serialize, Deserialize)]
    pub enum Spell {
        Ignite { heat: u8 } as payload,
        Resist(u8) as identity,
        Bleed,
        Fog,
        Thorns,
        Revive,
        Ward,
        Zap,
    }
    pub enum StatusTag: Tag { Blind }
    pub enum Attr: Stat { Speed, Sight }
    pub enum GameSignal: Signal { Hit, Death }
    type Data = u32;
}

pub type Set = EffectSet<Spell, u32>;
pub type Sets = StatusTable<DefaultKey, Set>;
pub type Slots = StatusTable<DefaultKey, ExclusiveSlot<Power>>;

pub fn rules() -> Rules<Spell> {
    let levels = [Level::new().data(1), Level::new().potency(3.0).data(2)];
    let fog = Rule::lasting(9.0)
        .grants(StatusTag::Blind)
        .modifies(Attr::Speed, Modifier::Percent(-25.0))
        .modifies(Attr::Sight, Modifier::AtMost(5.0));
    let thorns = Rule::until_removed()
        .on(When::signal(GameSignal::Hit).every(3), [Do::pulse()])
        .on(When::signal(GameSignal::Hit).cooldown(3.0), [Do::aim(Spell::Ward.charges(60.0))])
        .on(When::signal(GameSignal::Hit), [Do::aim(Spell::Zap.potency(4.0))]);
    let revive = [Do::pulse(), Do::end()];
    let bleed = Rule::lasting(6.0).period(1.0).stacks(5).stack_expiry(StackExpiry::OwnTimers);
    Rules::builder()
        .effect(Spell::Ignite { heat: 0 }, Rule::lasting(8.0).period(1.0).levels(levels))
        .effect(Spell::Resist(0), Rule::lasting(20.0))
        .effect(Spell::Bleed, bleed)
        .effect(Spell::Fog, fog)
        .effect(Spell::Thorns, thorns)
        .effect(
            Spell::Revive,
            Rule::until_removed().on(When::signal(GameSignal::Death).cooldown(10.0), revive),
        )
        .effect(Spell::Ward, Rule::lasting(5.0).charges(10.0))
        .effect(Spell::Zap, Rule::instant())
        .watch(Attr::Speed)
        .watch(Attr::Sight)
        .build()
        .unwrap()
}

/// A mage, an orc, and one who has died.
pub fn keys() -> [DefaultKey; 3] {
    let mut units = SlotMap::new();
    [(); 3].map(|()| units.insert(()))
}

pub fn busy_table() -> Sets {
    let ([mage, orc, dead], mut table) = (keys(), Sets::with_rules(&rules()));
    let ignite = |heat, source| Spell::Ignite { heat }.by(source);
    for application in [
        ignite(1, 7).strength(0.5).pulse_speed(2.0),
        ignite(2, 8).level(2).potency(50.0).lasting(4.0).pulse_speed(2.0),
        Spell::Bleed.by(7).potency(10.0),
        Spell::Bleed.by(8).strength(2.0),
        Spell::Resist(1).into(),
        Spell::Resist(2).into(),
        Spell::Fog.into(),
        Spell::Thorns.into(),
        Spell::Revive.by(9),
    ] {
        table.apply(mage, application);
    }
    table.apply(orc, ignite(3, 7).level(2).lasting(1.25));
    table.apply(orc, ignite(4, 8));
    table.remove(dead);
    table.signal(mage, GameSignal::Death);
    table.tick(1.1).for_each(drop);
    // Nobody reads this tick, in which the orc's stronger magnitude expires.
    table.tick(0.2);
    table.signal(mage, Signal::new(GameSignal::Hit).party(8));
    table.apply(orc, Spell::Fog);
    table.apply(orc, Spell::Zap.potency(2.5));
    table.apply(orc, ignite(5, 7).level(3));
    table
}

pub fn busy_slots() -> Slots {
    let ([mage, orc, dead], mut table) = (keys(), Slots::new());
    table.apply(mage, Power::Star, 1.0);
    table.apply(orc, Power::Star, 2.0);
    table.remove(dead);
    table.tick(2.4).next();
    table.apply(mage, Power::Ghost, 5.0);
    table
}

/// Uses everything that was saved, and plays on.
pub fn play_on(mut table: Sets) -> Vec<String> {
    let mut events = Vec::from_iter(table.clone().events());
    for key in keys() {
        table.apply(key, Spell::Revive);
        for signal in [GameSignal::Hit, GameSignal::Hit, GameSignal::Death] {
            table.signal(key, Signal::new(signal).party(7));
        }
    }
    events.extend(table.tick(30.0));
    let stats = |event: &statusfx::Event<_, _>| {
        [Attr::Speed, Attr::Sight].map(|stat| event.stat(stat, 8.0))
    };
    let aimed =
        |event: &statusfx::Event<Spell, u32>| event.aimed().map(|(_, application)| application);
    let text = |(key, event)| {
        format!("{key:?} {event:?} {:?} {:?} {:?}", stats(&event), aimed(&event), event.data())
    };
    events.into_iter().map(text).collect()
}
