//! A short real-time fight in a table. Every reaction is declared in `rules`: the rest of the game
//! only casts spells, takes off health and prints.

use slotmap::{DefaultKey as Unit, SlotMap};
use statusfx::Modifier::{Add, AtMost, Percent};
use statusfx::{
    Change, Do, Effect, EffectSet, Event, Instances, Level, Rule, RuleError, Rules, Select, Signal,
    StatusTable, When,
};

statusfx::effects! {
    enum Fx {
        Poison, Bleed, Shock, Slow, Chill, Frozen, Wet, Stun, Sleep, Hex, // harmful
        Ward, Shield, Thorns, Boots, // helpful
    }
    enum StatusTag: Tag { Debuff, Helpless, Soaked }
    enum Attr: Stat { Speed, Armour }
    enum GameSignal: Signal { Struck }
}

const BASE_SPEED: i32 = 100;

type Table = StatusTable<Unit, EffectSet<Fx, Unit>>;

fn rules() -> Result<Rules<Fx>, RuleError> {
    let debuff = |seconds| Rule::lasting(seconds).is(StatusTag::Debuff);
    let poison = debuff(3.0).period(1.0).potency(4.0).stacks(5).instances(Instances::PerSource);

    // The higher level of slow counts, and a lower one that lasts longer goes on after it.
    let slow_by = |percent| Level::new().modifies(Attr::Speed, Percent(percent));
    let slow = debuff(5.0).levels([slow_by(-20.0), slow_by(-60.0).lasting(2.5)]);

    // The third chill freezes, ice thaws into water, and a shock stuns what is wet.
    let chill = debuff(4.0).stacks(3).on(When::stacks(3), [Do::end(), Do::apply(Fx::Frozen)]);
    let frozen = debuff(1.5)
        .grants(StatusTag::Helpless)
        .modifies(Attr::Speed, AtMost(0.0))
        .on(When::expired(), Do::apply(Fx::Wet));
    let shock = Rule::instant()
        .is(StatusTag::Debuff)
        .potency(15.0)
        .on(When::applied().if_has(StatusTag::Soaked), [Do::remove(Fx::Wet), Do::apply(Fx::Stun)]);

    // A blow wakes a sleeper, and thorns make the attacker bleed for a quarter of it each second.
    let sleep =
        debuff(30.0).grants(StatusTag::Helpless).on(When::signal(GameSignal::Struck), Do::end());
    let prick = Do::aim(Fx::Bleed.potency(0.25)).times_amount();
    let thorns = Rule::until_removed().on(When::signal(GameSignal::Struck).cooldown(1.0), prick);

    // A shield that breaks leaves a ward behind.
    let shield = Rule::lasting(20.0).charges(60.0).on(When::ended(), Do::apply(Fx::Ward));
    let hex = Rule::until_removed().ends_with_source().modifies(Attr::Armour, Add(-25.0));

    Rules::builder()
        .effect(Fx::Poison, poison)
        .effect(Fx::Bleed, debuff(3.0).period(1.0))
        .effect(Fx::Shock, shock)
        .effect(Fx::Slow, slow)
        .effect(Fx::Chill, chill)
        .effect(Fx::Frozen, frozen)
        .effect(Fx::Wet, Rule::lasting(6.0).grants(StatusTag::Soaked))
        .effect(Fx::Stun, debuff(2.0).grants(StatusTag::Helpless))
        .effect(Fx::Sleep, sleep)
        .effect(Fx::Hex, hex)
        .effect(Fx::Ward, Rule::lasting(3.0).removes(StatusTag::Debuff).blocks(StatusTag::Debuff))
        .effect(Fx::Shield, shield)
        .effect(Fx::Thorns, thorns)
        .effect(Fx::Boots, Rule::until_removed().modifies(Attr::Speed, Add(20.0)))
        .ladder(StatusTag::Helpless, [1.0, 0.5, 0.25, 0.0], 15.0)
        .watch(Attr::Speed)
        .build()
}

struct Fighter {
    name: &'static str,
    health: f32,
}

struct Arena {
    units: SlotMap<Unit, Fighter>,
}

impl Arena {
    fn print_line(&self, table: &Table, unit: Unit, message: &str) {
        println!("{:5.1}  {:6}  {message}", table.now().elapsed(), self.units[unit].name);
    }

    /// Handles every event, whether a call, a timer or a trigger caused it.
    fn handle_event(&mut self, table: &mut Table, unit: Unit, event: Event<Fx, Unit>) {
        if let Some((&target, application)) = event.aimed() {
            table.apply(target, application.by(unit));
        }
        if let Some(speed) = event.stat(Attr::Speed, BASE_SPEED) {
            return self.print_line(table, unit, &format!("now has speed {speed}"));
        }
        let description = match event.change {
            Change::Pulsed { .. } => {
                return self.hurt(table, unit, &format!("{:?}", event.effect), event.potency());
            }
            // An instant effect has no time, and its pulse says all.
            Change::Started | Change::Ended(_) if event.peak() == 0.0 => return,
            Change::Started if event.remaining().is_infinite() => "starts".into(),
            Change::Started => format!("starts, for {} s", event.remaining()),
            Change::StacksChanged { .. } => format!("has {} stacks", event.stacks),
            Change::Weakened => format!("falls to level {}", event.level),
            Change::Refused(refusal) => format!("fails: {refusal}"),
            Change::Ended(reason) => format!("ends: {reason:?}"),
            _ => return,
        };
        let cause = if event.triggered { " (a reaction)" } else { "" };
        self.print_line(table, unit, &format!("{:?} {description}{cause}", event.effect));
    }

    fn hurt(&mut self, table: &mut Table, unit: Unit, cause: &str, damage: f32) {
        let through = table.spend(unit, Fx::Shield, damage);
        self.units[unit].health -= through;
        self.print_line(
            table,
            unit,
            &format!("{cause} hits for {damage}, and {through} gets through"),
        );
        if self.units[unit].health <= 0.0 {
            self.print_line(table, unit, "falls");
            table.despawn(unit);
        }
    }

    fn strike(&mut self, table: &mut Table, attacker: Unit, target: Unit, damage: f32) {
        self.hurt(table, target, &format!("The {}", self.units[attacker].name), damage);
        table.signal(target, Signal::new(GameSignal::Struck).amount(damage).party(attacker));
    }

    fn print_hud(&self, table: &Table, unit: Unit) {
        let (Fighter { name, health }, effects) = (&self.units[unit], table.get(unit));
        let (speed, armour) =
            (effects.stat(Attr::Speed, BASE_SPEED), effects.stat(Attr::Armour, 40));
        let modifiers =
            effects.explain(Attr::Speed).map(|(live, by)| format!("{:?} {by:?}", live.effect));
        let modifiers = modifiers.collect::<Vec<_>>().join(", ");
        println!("       | {name}: health {health}, armour {armour}, speed {speed} [{modifiers}]");
        for live in effects.iter() {
            let (name, stacks, remaining) = (live.rule.name(), live.stacks, live.remaining);
            let bar = "#".repeat((live.fill * 10.0).round() as usize);
            let time =
                if remaining.is_finite() { format!(" {remaining:4.1} s") } else { String::new() };
            println!("       |   {name:8} x{stacks} [{bar:.<10}]{time}");
        }
    }
}

fn main() -> Result<(), RuleError> {
    let mut table = Table::with_rules(&rules()?);
    let mut units = SlotMap::new();
    let [knight, rogue, witch] = [("knight", 200.0), ("rogue", 80.0), ("witch", 20.0)]
        .map(|(name, health)| units.insert(Fighter { name, health }));
    let mut arena = Arena { units };

    // Every two seconds: what is cast on the knight, and who strikes him.
    let rounds = [
        (vec![Fx::Boots.by(knight), Fx::Shield.by(knight), Fx::Thorns.by(knight)], None),
        (vec![Fx::Hex.by(witch), Fx::Sleep.by(witch), Fx::Poison.by(rogue).stacks(2)], None),
        (vec![Fx::Slow.by(rogue), Fx::Slow.by(witch).level(2)], Some(rogue)),
        (vec![Fx::Chill.by(witch).stacks(2), Fx::Chill.by(witch)], None),
        (vec![Fx::Shock.by(witch)], None),
        (vec![Fx::Poison.by(rogue)], Some(witch)),
    ];
    for (casts, attacker) in rounds {
        if let Some(attacker) = attacker {
            arena.strike(&mut table, attacker, knight, 16.0);
        }
        for cast in casts {
            table.apply(knight, cast);
        }
        for _frame in 0..120 {
            table.step(1.0 / 60.0, |table, unit, event| arena.handle_event(table, unit, event));
        }
        if attacker.is_some() {
            arena.print_hud(&table, knight);
        }
    }

    arena.strike(&mut table, knight, witch, 16.0);
    table.edit(knight, |effects| effects.remove(Select::all().by(knight)));
    table.step(3.0, |table, unit, event| arena.handle_event(table, unit, event));
    arena.print_hud(&table, knight);
    Ok(())
}
