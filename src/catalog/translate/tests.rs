use alloc::format;

use super::translate;
use crate::call::SelectorKind;
use crate::{
    Catalog, CatalogFile, Do, Effect, EffectId, EndReason, Grouping, Instances, Kind, Level, Merge,
    Modifier, Name, Reapply, Rule, Rules, Select, StackExpiry, When,
};

crate::effects! {
    enum Fx { One, Three, Two }
    enum StatusTag: Tag { A, B }
    enum Attr: Stat { Speed, Armour }
    enum Family: Group { Slows }
    enum GameSignal: Signal { Hit }
}

/// A name in a file selects an effect with any values in its fields.
fn any<T>(effect: Fx) -> Select<T> {
    Select::new(SelectorKind::Kind(effect.kind()))
}

#[test]
fn each_field_gives_what_its_method_does() {
    use StatusTag::{A, B};
    let one = Rule::lasting(5.0)
        .instances(Instances::PerStrength)
        .reapply(Reapply::ExtendUpTo(9.0))
        .strength(1.5)
        .signed()
        .merge(Merge::Strongest)
        .stacks(3)
        .stack_expiry(StackExpiry::OneAtATime)
        .period(0.5)
        .pulse_on_apply()
        .partial_last_pulse()
        .evicting_group(Family::Slows)
        .rank(2.0)
        .charges(30.0)
        .ends_with_source();
    let one = one.is(A).grants(B).requires(A).requires(B).blocks(B).blocks(A);
    let one = one.suppressed_by(A).suppressed_by(A).formerly("uno").formerly("eins");
    let one = one
        .resists(A, 0.5)
        .resists_by(B, Modifier::Percent(-100.0))
        .modifies(Attr::Armour, Modifier::by_level(Modifier::Add, [1.0, 2.0]))
        .modifies(Attr::Armour, Modifier::by_level(Modifier::Override, [7.0, 8.0]))
        .modifies(Attr::Speed, Modifier::Percent(-10.0).family(Family::Slows))
        .modifies(Attr::Speed, Modifier::Multiply(0.7).fixed())
        .modifies(Attr::Speed, Modifier::Add(3.0).diminishing(0.5));
    let hasted = Fx::One.scaled(0.5).pulse_speed(2.0).restart_phase(false);
    let two = Rule::until_removed()
        .instances(Instances::PerSource)
        .reapply(Reapply::CarryOver(0.25))
        .merge(Merge::Sum)
        .stack_expiry(StackExpiry::OwnTimers)
        .restart_phase()
        .waits_while_dormant()
        .removes(B)
        .ignores_rate()
        .on(When::started(), [Do::end(), Do::pulse()])
        .on(When::applied().if_has(A).if_lacks(B).cooldown(2.0), [Do::remove(any(Fx::One))])
        .on(When::pulsed(), [Do::pulse().times_amount()])
        .on(When::expired(), [Do::remove(Select::tag(A).first(2)), Do::remove(Select::all())])
        .on(When::ended(), [Do::aim(Fx::One.lasting(3.0).strength(2.0).stacks(4))])
        .on(When::ended_by(EndReason::Depleted), [Do::apply(Fx::One).inherit_level()])
        .on(When::ended_by(EndReason::Cleansed), [Do::pulse()])
        .on(When::ended_by(EndReason::Removed), [Do::pulse()])
        .on(When::ended_by(EndReason::Evicted), [Do::pulse()])
        .on(When::blocked(), [Do::add_charges(-1.5).times_strength()])
        .on(When::stacks(2), [Do::add_stacks(-1)])
        .on(When::signal(GameSignal::Hit), [Do::apply(hasted)]);
    let second = Level::new().lasting(2.0).period(3.0).potency(4.0).charges(5.0);
    let magnitude = Fx::One.level(2).potency(6.0).charges(7.0);
    let timers = [
        Do::shorten(4.0).target(any(Fx::One)),
        Do::extend(3.0),
        Do::shorten_share(0.5),
        Do::extend_share(1.0).of(Select::tag(A)),
    ];
    let spared = Select::all().except(any(Fx::Two)).except(Select::tag(B));
    let mut three = Rule::instant()
        .potency(7.0)
        .levels([Level::new(), second.modifies(Attr::Speed, Modifier::AtMost(1.0))])
        .reapply(Reapply::StrongestCounts)
        .modifies(Attr::Armour, Modifier::AtLeast(5.0).if_has(A).if_lacks(B))
        .on(When::pulsed().min_amount(5.0).every(3), timers)
        .on(When::started(), [Do::aim(magnitude), Do::remove(spared)]);
    three.spec.blocks.push(any(Fx::One));
    three.spec.removes.push(any(Fx::Two));
    let in_rust = Rules::builder()
        .watch(Attr::Armour)
        .base(Attr::Speed, 4.0)
        .modifier(Attr::Armour, Modifier::Add(2.0).per_stat(Attr::Speed))
        .effect(Fx::One, one)
        .effect(Fx::Three, three)
        .effect(Fx::Two, two)
        .clamp(Attr::Speed, 0.0..=9.0)
        .grouping(Family::Slows, Grouping { size: 2, per_source: true, ties_to_longer: true })
        .ladder(A, [1.0, 0.5], 15.0);

    let file = CatalogFile::parse(include_str!("every_field.toml"), toml::from_str).unwrap();
    let from_file = translate::<Fx>(&Rules::builder(), &[&file.0]).unwrap().rules;
    assert_eq!(format!("{from_file:?}"), format!("{in_rust:?}"));
}

#[test]
fn a_file_that_does_not_parse_uses_up_no_name() {
    let parse = |line: &str| {
        let text = format!("tags = 'tag_of_a_draft'\n[effects.effect_of_a_draft]\n{line}");
        Catalog::<EffectId>::parse(&text, toml::from_str).is_ok()
    };
    let known = || ["tag_of_a_draft", "effect_of_a_draft"].map(|name| Name::known(name).is_some());
    assert!(!parse("iz = 'tag_of_a_draft'"));
    assert_eq!(known(), [false; 2]);
    assert!(parse("is = 'tag_of_a_draft'"));
    assert_eq!(known(), [true; 2]);
}
