//! A rule that cannot be used is an error from `build` that names the field.

use statusfx::Modifier::{Add, Multiply, Override, Percent};
use statusfx::{
    Do, Effect, Grouping, Instances, Level, Merge, Modifier, Reapply, Rule, Rules, RulesBuilder,
    Select, StackExpiry, When,
};

use crate::kinds::Fx::{self, A, B, C};
use crate::kinds::{GROUP, Id, Numbered, OTHER_TAG, SIGNAL, STAT, TAG, rules};

fn rule() -> Rule<Fx> {
    Rule::lasting(5.0)
}

/// Checks the error's `subject` and `field`, and that its reason contains `fragment`.
#[track_caller]
fn assert_error<E: Effect>(rules: RulesBuilder<E>, subject: &str, field: &str, fragment: &str) {
    let Err(error) = rules.build() else { panic!("no error in `{field}` with {fragment:?}") };
    let message = error.to_string();
    assert!(message.starts_with(&format!("{subject}: `{field}` ")), "{field}: {message}");
    assert!(error.field == field && error.allowed.contains(fragment), "{fragment}: {message}");
}

/// Each rule is that of A, beside a sound one for B.
#[track_caller]
fn assert_invalid<const N: usize>(field: &str, fragment: &str, bad: [Rule<Fx>; N]) {
    for bad in bad {
        assert_error(rules([bad, rule()]), "effect `A`", field, fragment);
    }
}

#[test]
fn a_number_out_of_range() {
    let capped = |cap| rule().reapply(Reapply::ExtendUpTo(cap));
    assert_invalid("duration", "", [-1.0, 0.0, f32::NAN].map(Rule::lasting));
    assert_invalid(
        "period",
        "",
        [0.0, 50e-6, f32::INFINITY, f32::NAN].map(|period| rule().period(period)),
    );
    assert_invalid("cap", "at least the duration", [capped(4.0)]);
    assert_invalid("cap", "", [0.0, f32::NAN].map(capped));
    let shares = [-0.1, 1.1, f64::NAN];
    assert_invalid(
        "carry",
        "0 to 1",
        shares.map(|share| rule().reapply(Reapply::CarryOver(share))),
    );
    assert_invalid("stacks", "at least 1", [rule().stacks(0)]);
    assert_invalid(
        "rank",
        "finite",
        [f32::NAN, f32::INFINITY].map(|rank| rule().group(GROUP).rank(rank)),
    );
    let amounts = [0.0, -1.0, f64::INFINITY, f64::NAN];
    assert_invalid("charges", "above 0", amounts.map(|charges| rule().charges(charges)));
    assert_invalid(
        "strength",
        "finite",
        [-1.0, f32::NAN, f32::INFINITY].map(|strength| rule().strength(strength)),
    );
    assert_invalid("strength", "`charges`", [rule().strength(0.0).charges(1.0)]);
}

#[test]
fn a_curve_that_cannot_be_followed() {
    let mut bad = vec![
        (Add(f64::NAN).into(), "finite numbers"),
        (Percent(f64::INFINITY).fixed(), "finite numbers"),
        (Modifier::by_level(Add, [1.0, f64::NAN]), "finite numbers"),
        (Modifier::by_level(Add, []), "1 to 1024 levels"),
        (Modifier::by_level(Add, [1.0; 1025]), "1 to 1024 levels"),
        (Multiply(-1.0).into(), "multiply by at least 0"),
        (Modifier::by_level(Multiply, [1.0, -1.0]), "multiply by at least 0"),
        (Override(1.0).diminishing(1.0), "override that diminishes"),
        (Override(1.0).family(GROUP), "override in a family"),
    ];
    let halves = [0.0, -1.0, f64::NAN, f64::INFINITY];
    bad.extend(halves.map(|half| (Add(1.0).diminishing(half), "diminish by")));
    for (modifier, fragment) in bad {
        assert_invalid("modifiers", fragment, [rule().modifies(STAT, modifier.clone())]);
        assert_invalid("resists", fragment, [rule().resists_by(TAG, modifier)]);
    }
}

#[test]
fn choices_that_make_no_sense_together() {
    let each = || rule().instances(Instances::PerApplication);
    let own = |limit| rule().stacks(limit).stack_expiry(StackExpiry::OwnTimers);
    assert_invalid("reapply", "each application", [each().reapply(Reapply::Refresh)]);
    assert_invalid("merge", "each application", [each().merge(Merge::Sum)]);
    assert_invalid("restart_phase", "each application", [each().period(1.0).restart_phase()]);
    let by_strength = rule().instances(Instances::PerStrength);
    assert_invalid("merge", "each strength", [by_strength.merge(Merge::Strongest)]);
    assert_invalid("merge", "stacks", [rule().stacks(2).merge(Merge::Sum)]);
    assert_invalid(
        "stack_expiry",
        "`stacks`",
        [own(1), rule().stack_expiry(StackExpiry::OneAtATime)],
    );
    assert_invalid("reapply", "own timers", [own(2).reapply(Reapply::Ignore)]);
    assert_invalid("merge", "own timers", [own(2).merge(Merge::Strongest)]);
    assert_invalid("stacks", "at most 1024", [own(1025)]);
    assert_invalid("signed", "`charges`", [rule().signed().charges(1.0)]);
    assert_invalid("pulse_on_apply", "`period`", [rule().pulse_on_apply()]);
    assert_invalid("restart_phase", "`period`", [rule().restart_phase()]);
    assert_invalid("partial_last_pulse", "`period`", [rule().partial_last_pulse()]);
    assert_invalid("rank", "`group`", [rule().rank(1.0)]);
    let waits = [rule(), rule().evicting_group(GROUP)].map(Rule::waits_while_dormant);
    assert_invalid("waits_while_dormant", "`suppressed_by`", waits);
    assert_invalid("suppressed_by", "the effect grants", [rule().grants(TAG).suppressed_by(TAG)]);

    let longer = Grouping { ties_to_longer: true, ..Grouping::default() };
    let waiting_member = rules([rule().group(GROUP).waits_while_dormant()]).grouping(GROUP, longer);
    assert_error(waiting_member, "effect `A`", "waits_while_dormant", "ties");
    assert!(rules([own(1024), each().stacks(2)]).build().is_ok());
}

#[test]
fn a_trigger_that_could_not_work() {
    let on_signal = || When::signal(SIGNAL);
    let pulse = |when| rule().on(when, [Do::pulse()]);
    let on = |when, action| rule().charges(1.0).on(when, [action]);
    assert_invalid(
        "do",
        "1 to 255",
        [0, 256].map(|n| rule().on(on_signal(), vec![Do::pulse(); n])),
    );
    let many = (0..256).fold(rule(), |rule, _| rule.on(on_signal(), [Do::pulse()]));
    assert_invalid("triggers", "at most 255", [many]);
    assert_invalid("if_lacks", "`if_has`", [pulse(on_signal().if_has(TAG).if_lacks(TAG))]);
    assert_invalid(
        "cooldown",
        "",
        [0.0, -1.0, f32::NAN].map(|cooldown| pulse(on_signal().cooldown(cooldown))),
    );
    let once = [When::started(), When::expired(), When::ended()];
    assert_invalid("cooldown", "fires once", once.map(|when| pulse(when.cooldown(1.0))));
    assert_invalid("when", "count of stacks", [0, 2].map(|count| pulse(When::stacks(count))));
    assert_invalid("when", "`blocks`", [pulse(When::blocked())]);
    assert_invalid("when", "`period`", [on(When::pulsed(), Do::end())]);
    assert_invalid("times_amount", "a signal", [on(When::started(), Do::pulse().times_amount())]);
    let numberless = [Do::end(), Do::remove(B)];
    assert_invalid(
        "times_amount",
        "nothing",
        numberless.map(|action| on(on_signal(), action.times_amount())),
    );
    let strengthless = [Do::end(), Do::remove(B), Do::pulse()];
    assert_invalid(
        "times_strength",
        "nothing",
        strengthless.map(|action| on(on_signal(), action.times_strength())),
    );
    for when in [When::expired(), When::ended()] {
        let on_itself = [Do::end(), Do::add_stacks(1), Do::add_charges(1.0)];
        assert_invalid("do", "has ended", on_itself.map(|action| on(when.clone(), action)));
    }
    assert_invalid("add_stacks", "not be 0", [on(on_signal(), Do::add_stacks(0))]);
    assert_invalid(
        "add_stacks",
        "`stacks`",
        [Rule::lasting(1.0).on(on_signal(), Do::add_stacks(1))],
    );
    assert_invalid("add_charges", "`charges`", [rule().on(on_signal(), [Do::add_charges(1.0)])]);
    let amounts = [0.0, f64::NAN, f64::INFINITY];
    assert_invalid(
        "add_charges",
        "finite",
        amounts.map(|amount| on(on_signal(), Do::add_charges(amount))),
    );
}

#[test]
fn a_trigger_that_names_nothing_or_would_always_be_refused() {
    let on = |action| rule().on(When::signal(SIGNAL), [action]);
    for (application, fragment) in [
        (C.into(), "must give a duration"),
        (B.lasting(0.0), "duration above zero"),
        (B.strength(-1.0), "strength"),
        (B.stacks(0), "at least 1 stack"),
    ] {
        assert_invalid("apply", fragment, [on(Do::apply(application.clone()))]);
        assert_invalid("aim", fragment, [on(Do::aim(application))]);
    }
    assert_invalid("apply", "pulse speed", [on(Do::apply(B.pulse_speed(f64::NAN)))]);
    assert_invalid("apply", "finite factor", [on(Do::apply(B.scaled(-1.0)))]);
    let unaimable = [B.pulse_speed(2.0), B.scaled(0.5), B.restart_phase(true)];
    assert_invalid("aim", "can give only", unaimable.map(|application| on(Do::aim(application))));
    let nothing = [Select::tag(TAG), Select::from(None)];
    assert_invalid("remove", "must name", nothing.map(|selector| on(Do::remove(selector))));
}

#[test]
fn asking_for_a_tag_that_is_only_a_label() {
    let pulse = |when: When<Fx>| rule().on(when, [Do::pulse()]);
    for (field, asks) in [
        ("requires", rule().requires(TAG)),
        ("suppressed_by", rule().suppressed_by(TAG)),
        ("if_has", pulse(When::started().if_has(TAG))),
        ("if_lacks", pulse(When::started().if_lacks(TAG))),
    ] {
        let fragment = "`Id(200)`, which an effect `is` but none `grants`";
        assert_error(rules([asks.clone(), rule().is(TAG)]), "effect `A`", field, fragment);
        assert!(rules([asks, rule().is(TAG), rule().grants(TAG)]).build().is_ok());
    }
}

#[test]
fn rules_that_chase_each_other_round() {
    let link = |grants, by| rule().grants(grants).suppressed_by(by);
    for cycle in [
        rules([link(TAG, OTHER_TAG), link(OTHER_TAG, TAG)]),
        rules([link(Id(0), Id(1)), link(Id(1), Id(2)), link(Id(2), Id(0))]),
        rules([rule().group(GROUP).suppressed_by(TAG), rule().group(GROUP).grants(TAG)]),
    ] {
        assert_error(cycle, "effect `A`", "suppressed_by", "cycle");
    }
    let then = |next| rule().on(When::applied(), [Do::apply(next)]);
    for cycle in [rules([then(A)]), rules([then(B), then(C), then(A)])] {
        assert_error(cycle, "effect `A`", "triggers", "cycle");
    }
    let slowed = rule().on(When::applied().cooldown(1.0), [Do::apply(A)]);
    assert!(rules([then(B), slowed]).build().is_ok());
}

#[test]
fn rules_that_disagree_with_each_other() {
    let b = "effect `B`";
    assert_error(rules([rule(), rule()]).effect(B, rule()), b, "kind", "only one rule");
    assert_error(rules([rule().group(GROUP), rule().evicting_group(GROUP)]), b, "group", "evict");
    let modifiers = || [Add(1.0), Percent(1.0)].map(|modifier| modifier.family(GROUP));
    assert_error(
        rules(modifiers().map(|modifier| rule().modifies(STAT, modifier))),
        b,
        "family",
        "one way",
    );
    assert_error(
        rules(modifiers().map(|modifier| rule().resists_by(TAG, modifier))),
        b,
        "family",
        "one way",
    );
    let former = |name| rule().formerly(name);
    assert_error(rules([former("Z"), former("Z")]), b, "formerly", "another effect");
    assert_error(rules([former("B"), rule()]), b, "formerly", "in use");
    let two = rules([rule(), rule().is(TAG).grants(OTHER_TAG)]);
    assert_error(two.ladder(TAG, [1.0], 1.0).ladder(OTHER_TAG, [1.0], 1.0), b, "is", "ladder");
}

#[test]
fn a_bad_ladder_clamp_or_grouping() {
    let (none, ladder) = (|| rules([]), "ladder `Id(200)`");
    assert_error(none().ladder(TAG, [1.0], 1.0).ladder(TAG, [1.0], 1.0), ladder, "tag", "only one");
    for factors in [vec![], vec![-1.0], vec![f64::NAN], vec![f64::INFINITY], vec![1.0; 256]] {
        assert_error(none().ladder(TAG, factors, 1.0), ladder, "factors", "1 to 255");
    }
    for window in [0.0, f32::NAN, f32::INFINITY] {
        assert_error(none().ladder(TAG, [1.0], window), ladder, "window", "");
    }
    let stat = "stat `Id(2)`";
    for range in [2.0..=1.0, f64::NAN..=1.0, 0.0..=f64::NAN] {
        assert_error(none().clamp(STAT, range), stat, "min", "`max`");
    }
    assert_error(none().clamp(STAT, 0.0..=1.0).clamp(STAT, 0.0..=1.0), stat, "clamp", "once");
    let (group, one) = ("group `Id(1)`", Grouping::default());
    assert_error(none().grouping(GROUP, Grouping { size: 0, ..one }), group, "size", "at least 1");
    assert_error(none().grouping(GROUP, one).grouping(GROUP, one), group, "grouping", "once");
}

#[test]
fn more_than_the_limits() {
    let check = |field, limit, add: fn(Rule<Fx>, Id) -> Rule<Fx>| {
        let full = (0..limit).map(Id).fold(rule(), add);
        assert!(rules([full.clone()]).build().is_ok());
        assert_invalid(field, &format!("at most {limit}"), [add(full, Id(limit))]);
    };
    check("tags", 256, Rule::grants);
    check("stats", 65_536, |rule, stat| rule.modifies(stat, Add(1.0)));
    check("groups", 1024, |rule, family| rule.modifies(STAT, Add(1.0).family(family)));
    let kinds =
        (0..65_536).fold(Rules::builder(), |all, kind| all.effect(Numbered(kind), Rule::new()));
    assert_error(kinds, "the rules", "effects", "at most 65535");
}

#[test]
fn a_second_group_is_not_dropped_in_silence() {
    let (first, evicting) = (|| rule().group(GROUP), || rule().evicting_group(GROUP));
    let twice =
        [evicting().evicting_group(Id(9)), first().group(Id(9)), first().evicting_group(GROUP)];
    assert_invalid("group", "one", twice);
    assert!(rules([first().group(GROUP)]).build().is_ok());
}

#[test]
fn a_potency_or_a_level_that_cannot_be_used() {
    let second = |level| rule().levels([Level::new(), level]);
    let potencies = [-1.0, f32::NAN, f32::INFINITY];
    assert_invalid("potency", "finite", potencies.map(|potency| rule().potency(potency)));
    assert_invalid("levels", "255", [rule().levels(vec![Level::new(); 256])]);
    assert_invalid("period", "all of its levels", [second(Level::new().period(1.0))]);
    assert_invalid("charges", "all of its levels", [second(Level::new().charges(1.0))]);
    for (field, level) in [
        ("potency", Level::new().potency(-1.0)),
        ("duration", Level::new().lasting(0.0)),
        ("period", Level::new().period(f32::NAN)),
        ("charges", Level::new().charges(0.0)),
        ("modifiers", Level::new().modifies(STAT, Add(f64::NAN))),
    ] {
        let error = rules([second(level).period(1.0).charges(1.0)]).build().err().unwrap();
        assert!(error.field == field && error.to_string().contains("level 2"), "{error}");
    }
}

#[test]
fn a_way_of_applying_again_that_another_choice_contradicts() {
    let (counts, replaces) = (Reapply::StrongestCounts, Reapply::StrongerReplaces);
    for policy in [counts, replaces] {
        let rule = || rule().reapply(policy);
        assert_invalid(
            "merge",
            "stronger magnitude",
            [rule().merge(Merge::Sum), rule().merge(Merge::Newest)],
        );
        assert_invalid(
            "instances",
            "stronger magnitude",
            [rule().instances(Instances::PerStrength)],
        );
        assert_invalid(
            "reapply",
            "each application",
            [rule().instances(Instances::PerApplication)],
        );
    }
    assert_invalid(
        "reapply",
        "own timers",
        [rule().reapply(replaces).stacks(2).stack_expiry(StackExpiry::OwnTimers)],
    );
    assert_invalid("stacks", "strongest magnitude", [rule().reapply(counts).stacks(2)]);
}

#[test]
fn an_instant_effect_with_what_only_a_stored_one_can_use() {
    let instant = Rule::<Fx>::instant;
    let on = |when, action| instant().on(when, [action]);
    for (field, bad) in [
        ("period", instant().period(1.0)),
        ("stacks", instant().stacks(2)),
        ("charges", instant().charges(1.0)),
        ("modifiers", instant().modifies(STAT, Add(1.0))),
        ("grants", instant().grants(OTHER_TAG)),
        ("blocks", instant().blocks(TAG)),
        ("blocks", instant().blocks(B)),
        ("resists", instant().resists(TAG, 0.5)),
        ("suppressed_by", instant().suppressed_by(TAG)),
        ("group", instant().group(GROUP)),
        ("reapply", instant().reapply(Reapply::Refresh)),
        ("merge", instant().merge(Merge::Sum)),
        ("instances", instant().instances(Instances::PerSource)),
        ("ends_with_source", instant().ends_with_source()),
        ("duration", instant().levels([Level::new().lasting(1.0)])),
        ("when", on(When::signal(SIGNAL), Do::pulse())),
        ("cooldown", on(When::applied().cooldown(1.0), Do::pulse())),
        ("every", on(When::applied().every(2), Do::pulse())),
        ("do", on(When::applied(), Do::end())),
        ("do", on(When::applied(), Do::extend(1.0))),
    ] {
        let error = rules([bad, rule().grants(TAG)]).build().expect_err(field);
        assert!(error.field == field && error.allowed.contains("instant"), "{field}: {error}");
    }
    let applies = rule().on(When::started(), Do::apply(B.lasting(1.0)));
    assert_error(rules([applies, instant()]), "effect `A`", "apply", "instant");
}

#[test]
fn a_floor_cap_or_condition_that_cannot_be_used() {
    let modifies = |modifier| rule().modifies(STAT, modifier);
    for variant in [Modifier::AtLeast, Modifier::AtMost] {
        assert_invalid("modifiers", "finite", [modifies(variant(f64::NAN).fixed())]);
        assert_invalid("modifiers", "diminish", [modifies(variant(1.0).diminishing(1.0))]);
        assert_invalid("modifiers", "family", [modifies(variant(1.0).family(GROUP))]);
    }
    assert_invalid(
        "if_lacks",
        "`if_has`",
        [rule().modifies(STAT, Add(1.0).if_has(TAG).if_lacks(TAG))],
    );
    let asks = rules([rule().modifies(STAT, Add(1.0).if_has(TAG)), rule().is(TAG)]);
    assert_error(asks, "effect `A`", "if_has", "none `grants`");
}

#[test]
fn a_count_an_amount_or_a_timer_action_that_could_not_work() {
    let on_signal = || When::signal(SIGNAL);
    let pulse = |when| rule().on(when, [Do::pulse()]);
    let on = |action| rule().on(on_signal(), [action]);
    assert_invalid("every", "at least 1", [pulse(on_signal().every(0))]);
    let once = [When::started(), When::expired(), When::ended()];
    assert_invalid("every", "fires once", once.map(|when| pulse(when.every(2))));
    assert_invalid("min_amount", "finite", [pulse(on_signal().min_amount(f32::NAN))]);
    assert_invalid("min_amount", "signal", [pulse(When::applied().min_amount(1.0))]);
    assert_invalid("shorten", "", [0.0, -1.0, f32::NAN].map(|time| on(Do::shorten(time))));
    assert_invalid(
        "share",
        "above 0",
        [0.0, -1.0, f64::NAN].map(|share| on(Do::extend_share(share))),
    );
    assert_invalid(
        "target",
        "",
        [on(Do::pulse().target(B)), on(Do::extend(1.0).target(Select::tag(TAG)))],
    );
    assert_invalid(
        "of",
        "",
        [on(Do::extend(1.0).of(B)), on(Do::extend_share(1.0).of(Select::tag(TAG)))],
    );
    assert_invalid("do", "has ended", [rule().on(When::ended(), Do::extend(1.0))]);
    assert_invalid("apply", "level", [on(Do::apply(B.level(2)))]);
    assert_invalid("apply", "potency", [on(Do::apply(B.potency(-1.0)))]);
    assert_invalid("aim", "charges", [on(Do::aim(B.charges(1.0)))]);
}
