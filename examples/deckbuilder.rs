//! A short turn-based duel. No time passes in it: the phases of a turn are signals, and `rules`
//! says what each effect does at each.

use statusfx::{Change, Do, Effect, EffectSet, Merge, Modifier, Rule, RuleError, Rules, When};

statusfx::effects! {
    enum Fx { Block, Poison, Weak, Strength, Artifact }
    enum StatusTag: Tag { Debuff }
    enum Attr: Stat { Damage }
    enum Phase: Signal { TurnStart, TurnEnd }
}

fn rules() -> Result<Rules<Fx>, RuleError> {
    let counter = || Rule::until_removed().stacks(999);
    let total = || Rule::until_removed().merge(Merge::Sum);

    let block = total().charges(1.0).on(When::signal(Phase::TurnStart), Do::end());
    let strength = total().signed().modifies(Attr::Damage, Modifier::Add(1.0));
    let poison = counter()
        .is(StatusTag::Debuff)
        .on(When::signal(Phase::TurnStart), [Do::pulse(), Do::add_stacks(-1)]);
    let weak = counter()
        .is(StatusTag::Debuff)
        .modifies(Attr::Damage, Modifier::Multiply(0.75).fixed())
        .on(When::signal(Phase::TurnEnd), Do::add_stacks(-1));
    let artifact = counter().blocks(StatusTag::Debuff).on(When::blocked(), Do::add_stacks(-1));

    Rules::builder()
        .effect(Fx::Block, block)
        .effect(Fx::Strength, strength)
        .effect(Fx::Poison, poison)
        .effect(Fx::Weak, weak)
        .effect(Fx::Artifact, artifact)
        .clamp(Attr::Damage, 0.0..=999.0)
        .build()
}

#[derive(Clone, Copy, Debug)]
enum Card {
    Strike(i32),
    Defend(f64),
    Flex(f32),
    Envenom(u32),
    Trip(u32),
}

struct Fighter {
    name: &'static str,
    health: i32,
    effects: EffectSet<Fx>,
    /// The cards of each turn, which come round again.
    hands: &'static [&'static [Card]],
}

impl Fighter {
    fn take_turn(&mut self, round: usize, foe: &mut Self) {
        self.effects.signal(Phase::TurnStart);
        self.read_events();
        for &card in self.hands[round % self.hands.len()] {
            if self.health <= 0 || foe.health <= 0 {
                return;
            }
            println!("  {} plays {card:?}", self.name);
            self.play(card, foe);
            foe.read_events();
        }
        self.effects.signal(Phase::TurnEnd);
        self.read_events();
    }

    fn play(&mut self, card: Card, foe: &mut Self) {
        match card {
            Card::Strike(base) => foe.take_hit(self.effects.stat(Attr::Damage, base)),
            Card::Defend(amount) => _ = self.effects.apply(Fx::Block.charges(amount)),
            Card::Flex(amount) => _ = self.effects.apply(Fx::Strength.strength(amount)),
            Card::Envenom(stacks) => _ = foe.effects.apply(Fx::Poison.stacks(stacks)),
            Card::Trip(stacks) => _ = foe.effects.apply(Fx::Weak.stacks(stacks)),
        }
    }

    fn take_hit(&mut self, damage: i32) {
        let through = self.effects.spend(Fx::Block, damage);
        self.health -= through;
        println!("    {} takes {through} of {damage}", self.name);
    }

    /// Reads what has happened to the effects since the last time.
    fn read_events(&mut self) {
        for event in self.effects.events() {
            let (name, effect) = (self.name, event.effect);
            match event.change {
                Change::Pulsed { .. } => {
                    self.health -= event.potency() as i32;
                    println!("  {name} loses {} to {effect:?}", event.potency());
                }
                Change::Blocked => println!("    {name}'s {effect:?} wards it off"),
                Change::Ended(_) => println!("    {name}'s {effect:?} is gone"),
                _ => {}
            }
        }
    }

    fn hud(&self) -> String {
        let badges = self.effects.iter().map(|live| {
            let power = f64::from(live.strength) * f64::from(live.stacks);
            format!(", {} {}", live.rule.name(), live.charges.unwrap_or(power))
        });
        format!("{}: {} health{}", self.name, self.health.max(0), badges.collect::<String>())
    }
}

fn main() -> Result<(), RuleError> {
    use Card::{Defend, Envenom, Flex, Strike, Trip};

    let rules = rules()?;
    let mut rogue = Fighter {
        name: "Rogue",
        health: 40,
        effects: EffectSet::with_rules(&rules),
        hands: &[
            &[Trip(2), Envenom(5), Defend(5.0)],
            &[Trip(2), Defend(5.0), Defend(5.0)],
            &[Envenom(4), Flex(2.0), Strike(6)],
        ],
    };
    let mut golem = Fighter {
        name: "Golem",
        health: 32,
        effects: EffectSet::with_rules(&rules),
        hands: &[&[Flex(3.0), Strike(9)], &[Strike(9), Defend(6.0)]],
    };
    golem.effects.apply(Fx::Artifact);

    let mut round = 0;
    while rogue.health > 0 && golem.health > 0 {
        println!("Round {}  [{}]  [{}]", round + 1, rogue.hud(), golem.hud());
        rogue.take_turn(round, &mut golem);
        if golem.health > 0 {
            golem.take_turn(round, &mut rogue);
        }
        round += 1;
    }
    println!("The duel ends  [{}]  [{}]", rogue.hud(), golem.hud());
    Ok(())
}
