//! What `explain_stat`, `explain_refusal` and `Debug` say.

use statusfx::Modifier::{Add, AtMost, Percent};
use statusfx::{Do, Effect, EffectSet, Omission, Refusal, RefusalCause, Rule, Rules, When};

statusfx::effects! {
    enum Fx { Stun, Ward, Resolve, Shock, Slow, Chill, Aura, Thorns }
    enum StatusTag: Tag { Stunned, Wet }
    enum Attr: Stat { Agility, Speed }
    enum Family: Group { Slows }
    enum GameSignal: Signal { Hit }
}

fn build_set() -> EffectSet<Fx, &'static str> {
    use {Attr::*, StatusTag::*};
    let timed = || Rule::lasting(9.0);
    let rules = Rules::builder()
        .effect(Fx::Stun, Rule::lasting(2.0).grants(Stunned))
        .effect(Fx::Ward, timed().blocks(Stunned))
        .effect(Fx::Resolve, timed().resists(Stunned, 0.0))
        .effect(Fx::Shock, timed().requires(Wet))
        .effect(Fx::Slow, timed().modifies(Speed, Percent(-50.0).family(Family::Slows)))
        .effect(
            Fx::Chill,
            timed()
                .modifies(Speed, Percent(-10.0).family(Family::Slows))
                .modifies(Speed, AtMost(1.0).if_has(Wet)),
        )
        .effect(Fx::Aura, timed().suppressed_by(Stunned).modifies(Speed, Add(5.0)))
        .effect(Fx::Thorns, timed().on(When::signal(GameSignal::Hit).cooldown(3.0), Do::pulse()))
        .ladder(Stunned, [1.0, 0.0], 15.0)
        .base(Agility, 10.0)
        .modifier(Speed, Add(2.0).per_stat(Agility))
        .clamp(Speed, 0.0..=200.0);
    EffectSet::with_rules(&rules.build().unwrap())
}

#[test]
fn a_ward_a_resistance_and_a_ladder_have_different_explanations() {
    for (cause, expected) in [
        (Fx::Ward, "Ward by \"monk\" blocks it"),
        (Fx::Resolve, "Resolve by \"monk\" resists it (×0)"),
        (Fx::Stun, "the ladder of Stunned is at step 2 (×0)"),
    ] {
        let mut set = build_set();
        assert!(set.explain_refusal(Fx::Stun).is_none());
        set.apply(cause.by("monk"));
        let explanation = set.explain_refusal(Fx::Stun).unwrap();
        assert_eq!((explanation.refusal, &*explanation.to_string()), (Refusal::Immune, expected));
    }
}

#[test]
fn other_refusals_name_the_tag_or_the_rival_or_else_themselves() {
    let mut set = build_set();
    set.apply(Fx::Slow.strength(2.0));
    let causes = set.explain_refusal(Fx::Shock).unwrap().causes;
    assert!(matches!(causes[..], [RefusalCause::MissingTag(Some(StatusTag::Wet))]));
    assert_eq!(set.explain_refusal(Fx::Slow).unwrap().to_string(), "it does not improve on Slow");
    assert_eq!(
        set.explain_refusal(Fx::Slow.level(9)).unwrap().to_string(),
        Refusal::BadLevel.to_string()
    );
}

#[test]
fn a_stat_lists_each_modifier_and_why_it_does_not_count() {
    let mut set = build_set();
    [Fx::Slow, Fx::Chill, Fx::Aura, Fx::Stun].into_iter().for_each(|effect| _ = set.apply(effect));
    let explanation = set.explain_stat(Attr::Speed, 100);
    let expected = "Speed is 60
  base 100
  +20 for 10 Agility
  -50% from Slow
  -10% from Chill (not counted: its family has a stronger one)
  at most 1 from Chill (not counted: the entity lacks Wet)
  +5 from Aura (not counted: the effect is dormant)
  clamped from 0 to 200";
    assert_eq!(explanation.to_string(), expected);
    assert_eq!(explanation.modifiers[0].per_stat, Some((Attr::Agility, 10.0)));
    assert_eq!(explanation.modifiers[4].omission, Some(Omission::Dormant));
}

#[test]
fn debug_shows_tags_bases_ladders_and_cooldowns() {
    let mut set = build_set();
    set.apply(Fx::Stun);
    set.apply(Fx::Thorns);
    set.signal(GameSignal::Hit);
    set.set_base(Attr::Agility, 12);
    set.tick(1.0);
    let text = format!("{set:?}");
    for expected in
        ["tags: [\"Stunned\"]", "Agility: 12", "Stunned: step 1", "Thorns: ready in 2.0"]
    {
        assert!(text.contains(expected), "{text}");
    }
}
