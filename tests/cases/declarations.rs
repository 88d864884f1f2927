//! What `effects!` and the builders let a game write.

use statusfx::Answer::Done;
use statusfx::{Do, EffectSet, Rule, Rules, Select, When};

use crate::kinds::Fx::A;
use crate::kinds::{SIGNAL, build_set, rules};

statusfx::effects! {
    enum Spell { Poison, Curse, Gift }
    enum StatusTag: Tag { Debuff, Holy }
}

#[test]
fn a_tag_selects_all_that_carry_it() {
    let debuff = Rule::lasting(9.0).is(StatusTag::Debuff);
    let rules = Rules::builder()
        .effect(Spell::Poison, debuff.clone())
        .effect(Spell::Curse, debuff)
        .effect(Spell::Gift, Rule::lasting(9.0).grants(StatusTag::Holy));
    let mut orc = EffectSet::<Spell>::with_rules(&rules.build().unwrap());
    for spell in [Spell::Poison, Spell::Gift, Spell::Curse] {
        orc.apply(spell);
    }
    assert_eq!(orc.cleanse(StatusTag::Debuff), Done(2));
    assert_eq!([StatusTag::Debuff, StatusTag::Holy].map(|tag| orc.has(tag)), [false, true]);
    assert_eq!(orc.stacks(Select::all()), 1);
}

#[test]
fn a_lone_action_needs_no_list() {
    let mut orc = build_set(rules([Rule::until_removed().on(When::signal(SIGNAL), Do::end())]));
    orc.apply(A);
    assert_eq!((orc.signal(SIGNAL), orc.has(A)), (Done(1), false));
}

#[test]
fn a_game_keeps_its_own_methods_named_level_and_potency() {
    use statusfx::Effect;
    statusfx::effects! { enum Spell { Bolt } }
    impl Spell {
        fn level(&self) -> u8 {
            3
        }

        fn potency(&self) -> f32 {
            7.0
        }
    }
    assert_eq!((Spell::Bolt.level(), Spell::Bolt.potency()), (3, 7.0));
    assert_ne!(Effect::level::<()>(&Spell::Bolt, 2), Spell::Bolt.into());
}
