//! A variant's fields are either its payload, or part of what the effect is.

use statusfx::Answer::{Done, Refused};
use statusfx::Refusal::{Immune, NoMatch};
use statusfx::{Do, Effect, Level, Rule, Rules, RulesBuilder, When};

use crate::sim::{assert_times, for_each_backend};
use Element::{Fire, Ice};
use Spell::{Burn, Melt, Resist, Ward};

#[derive(Clone, Copy, Debug, PartialEq)]
enum Element {
    Fire,
    Ice,
}

statusfx::effects! {
    enum Spell {
        #[cfg(not(test))]
        Missing,
        Burn { damage: u32 } as payload,
        Resist(Element) as identity,
        #[cfg(test)]
        Ward,
        Melt,
    }
    enum GameSignal: Signal { #[cfg(not(test))] Missing, Hit }
    type Data = &'static str;
}

fn rules() -> RulesBuilder<Spell> {
    let burn = Rule::lasting(5.0).period(1.0).data("burn");
    let proc = When::signal(GameSignal::Hit).cooldown(3.0);
    Rules::builder()
        .effect(Burn { damage: 0 }, burn.levels([Level::new(), Level::new().data("blaze")]))
        .effect(Resist(Fire), Rule::lasting(5.0).on(proc, Do::pulse()))
        .effect(Ward, Rule::lasting(5.0).blocks(Resist(Fire)))
        .effect(Melt, Rule::instant().removes(Resist(Ice)))
}

#[test]
fn unequal_identities_are_separate_effects_under_one_rule() {
    for_each_backend(rules(), |sim| {
        assert!(!sim.apply(Resist(Fire)).view().has(Resist(Ice)));
        assert_eq!(sim.edit(|effects| effects.remove(Resist(Ice))), Refused(NoMatch));
        sim.at(1.0).apply(Resist(Ice)).at(2.0);
        assert_times(&[Fire, Ice].map(|element| sim.remaining(Resist(element))), &[3.0, 4.0]);
        assert_eq!(sim.apply(Resist(Fire)).view().len(), 2);
        assert_eq!(sim.edit(|effects| effects.remove(Resist(Fire))), Done(1));
        assert!(sim.view().has(Resist(Ice)));
    });
}

#[test]
fn unequal_payloads_are_one_effect_and_each_magnitude_keeps_its_own() {
    for_each_backend(rules(), |sim| {
        sim.apply(Burn { damage: 1 }).apply(Burn { damage: 9 }.level(2).lasting(2.0));
        assert!(sim.view().len() == 1 && sim.view().has(Burn { damage: 0 }));
        let pulses = sim.at(3.0).log().iter().filter(|event| event.potency() > 0.0);
        let pulses: Vec<_> =
            pulses.map(|event| (event.effect.clone(), *event.data().unwrap())).collect();
        let (strong, weak) = ((Burn { damage: 9 }, "blaze"), (Burn { damage: 1 }, "burn"));
        assert_eq!(pulses, [strong.clone(), strong, weak]);
    });
}

#[test]
fn a_ward_and_a_cure_name_one_identity() {
    for_each_backend(rules(), |sim| {
        sim.apply(Resist(Fire)).apply(Ward).apply(Resist(Ice));
        assert_eq!(sim.try_apply(Resist(Fire)), Err(Immune));
        sim.apply(Melt);
        assert_eq!([Fire, Ice].map(|element| sim.view().has(Resist(element))), [true, false]);
    });
}

#[test]
fn a_cooldown_passes_only_to_the_same_identity() {
    for_each_backend(rules(), |sim| {
        sim.apply(Resist(Fire)).signal(GameSignal::Hit);
        sim.edit(|effects| effects.remove(Resist(Fire)));
        sim.at(1.0).apply(Resist(Ice)).apply(Resist(Fire)).signal(GameSignal::Hit);
        assert_times(&sim.flush().pulses(Resist(Fire)), &[0.0]);
        assert_times(&sim.pulses(Resist(Ice)), &[1.0]);
    });
}
