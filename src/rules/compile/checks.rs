//! What makes a rule unusable: numbers out of range, and choices that make no sense together.

use super::rule::positive;
use crate::call::{Application, Select, SelectorKind};
use crate::event::EndReason;
use crate::refusal::Refusal;
use crate::rules::error::FieldError;
use crate::rules::spec::{LevelSpec, RuleSpec};
use crate::rules::{
    Action, Cause, CompiledModifier, CompiledRule, Do, EffectRef, Instances, MagnitudePolicy,
    Merge, Modifier, Reapply, RuleTable, Scale, StackExpiry, TimeAmount, Trigger,
};
use crate::time::Renewal;

const MAX_OWN_TIMERS: u32 = 1024;

/// Checks the constraints that involve only one rule.
pub(super) fn check_rule(spec: &RuleSpec, rule: &CompiledRule) -> Result<(), FieldError> {
    check_ranges(rule)?;
    if rule.instant {
        check_instant(spec, rule)?;
    }
    let has_one_group = spec.groups.windows(2).all(|pair| pair[0] == pair[1]);
    FieldError::ensure(
        has_one_group,
        "group",
        "must be given only once: an effect is in one group",
    )?;
    check_merging(spec, rule)?;
    for (chosen, field) in [
        (rule.pulse_on_apply, "pulse_on_apply"),
        (rule.restart_phase, "restart_phase"),
        (rule.partial_last_pulse, "partial_last_pulse"),
    ] {
        FieldError::ensure(!chosen || rule.period.is_some(), field, "needs a `period`")?;
    }
    let has_use_for_rank = rule.group.is_some() || rule.charges.is_some();
    FieldError::ensure(
        rule.rank.is_none() || has_use_for_rank,
        "rank",
        "needs a `group` or `charges`",
    )?;
    let can_lie_dormant =
        rule.group.is_some_and(|member| !member.evicts) || !rule.suppressed_by.is_empty();
    FieldError::ensure(
        !rule.waits_while_dormant || can_lie_dormant,
        "waits_while_dormant",
        "needs `suppressed_by`, or a `group` that does not evict",
    )?;
    FieldError::ensure(
        !rule.waits_while_dormant
            || rule.group.is_none_or(|member| !member.grouping.ties_to_longer),
        "waits_while_dormant",
        "must be left out where ties go to the longer, since waiting would win the tie",
    )?;
    FieldError::ensure(
        !rule.suppressed_by.intersects(&rule.grants),
        "suppressed_by",
        "must not hold a tag that the effect grants",
    )?;
    FieldError::ensure(rule.triggers.len() <= 255, "triggers", "must number at most 255")?;
    rule.triggers.iter().try_for_each(|trigger| check_trigger(trigger, rule))
}

fn check_ranges(rule: &CompiledRule) -> Result<(), FieldError> {
    match rule.renewal {
        Renewal::Extend { cap } => {
            FieldError::ensure(rule.duration <= Some(cap), "cap", "must be at least the duration")?;
        }
        Renewal::CarryOver { share } => {
            FieldError::ensure((0.0..=1.0).contains(&share), "carry", "must be from 0 to 1")?;
        }
        _ => {}
    }
    FieldError::ensure(rule.stack_limit > 0, "stacks", "must be at least 1")?;
    FieldError::ensure(rule.rank.is_none_or(f32::is_finite), "rank", "must be finite")?;
    let has_charges = rule.charges.is_none_or(|amount| amount.is_finite() && amount > 0.0);
    FieldError::ensure(has_charges, "charges", "must be finite and above 0")?;
    FieldError::ensure(
        !rule.signed || rule.charges.is_none(),
        "signed",
        "cannot go with `charges`",
    )?;
    FieldError::ensure(
        rule.takes_strength(rule.strength),
        "strength",
        "must be finite, at least 0 unless `signed`, and above 0 with `charges`",
    )?;
    let constraint = "must be finite, and at least 0 unless `signed`";
    FieldError::ensure(rule.takes_potency(rule.potency), "potency", constraint)?;
    rule.resists.iter().try_for_each(|modifier| check_modifier(modifier, "resists"))?;
    rule.modifiers.iter().try_for_each(|modifier| check_modifier(modifier, "modifiers"))
}

pub(super) fn check_modifier(
    modifier: &CompiledModifier,
    field: &'static str,
) -> Result<(), FieldError> {
    let lone = [modifier.modifier.value()];
    let values = if let Scale::Levels(levels) = &modifier.scale { &levels[..] } else { &lone };
    FieldError::ensure((1..=1024).contains(&values.len()), field, "must have 1 to 1024 levels")?;
    FieldError::ensure(
        values.iter().all(|value| value.is_finite()),
        field,
        "must hold finite numbers",
    )?;
    let multiplies = matches!(modifier.modifier, Modifier::Multiply(_));
    let negative = multiplies && values.iter().any(|&value| value < 0.0);
    FieldError::ensure(!negative, field, "must multiply by at least 0")?;
    let possible = modifier.condition.as_deref().is_none_or(|[has, lacks]| !has.intersects(lacks));
    FieldError::ensure(possible, "if_lacks", "must not hold a tag that `if_has` holds")?;
    let overrides = modifier.modifier.is_absolute();
    if let Scale::Diminishing { half } = modifier.scale {
        FieldError::ensure(
            half.is_finite() && half > 0.0,
            field,
            "must diminish by a finite number above 0",
        )?;
        FieldError::ensure(
            !overrides,
            field,
            "cannot have an override that diminishes, nor such a floor or cap",
        )?;
    }
    FieldError::ensure(
        !overrides || modifier.family.is_none(),
        field,
        "cannot have an override in a family, nor a floor or a cap",
    )
}

fn check_merging(spec: &RuleSpec, rule: &CompiledRule) -> Result<(), FieldError> {
    let plain_reapply = matches!(spec.reapply, None | Some(Reapply::Extend));
    let plain_merge = matches!(spec.merge, None | Some(Merge::Newest));
    if matches!(spec.reapply, Some(Reapply::StrongestCounts | Reapply::StrongerReplaces)) {
        let decided = "must be left out when `reapply` goes by the stronger magnitude";
        FieldError::ensure(spec.merge.is_none(), "merge", decided)?;
        FieldError::ensure(rule.instances != Instances::PerStrength, "instances", decided)?;
    }
    if rule.magnitude_policy == MagnitudePolicy::StrongestCounts {
        let constraint =
            "must be left out when the strongest magnitude counts and weaker ones wait";
        FieldError::ensure(rule.stack_limit == 1, "stacks", constraint)?;
    }
    if rule.instances == Instances::PerApplication {
        let never_reapplied = "must be left out when each application is its own instance";
        FieldError::ensure(plain_reapply, "reapply", never_reapplied)?;
        FieldError::ensure(plain_merge, "merge", never_reapplied)?;
        FieldError::ensure(!rule.restart_phase, "restart_phase", never_reapplied)?;
    }
    FieldError::ensure(
        plain_merge || rule.instances != Instances::PerStrength,
        "merge",
        "must be left out when each strength is its own instance",
    )?;
    FieldError::ensure(
        rule.magnitude_policy != MagnitudePolicy::Sum || rule.stack_limit == 1,
        "merge",
        "cannot sum strengths of an effect that stacks, which would count each twice",
    )?;
    if rule.stack_expiry != StackExpiry::AllAtOnce {
        FieldError::ensure(rule.stack_limit > 1, "stack_expiry", "needs `stacks` above 1")?;
    }
    if rule.stack_expiry == StackExpiry::OwnTimers {
        let own = "must be left out when stacks have their own timers";
        FieldError::ensure(plain_reapply, "reapply", own)?;
        FieldError::ensure(plain_merge, "merge", own)?;
        let fits = rule.stack_limit <= MAX_OWN_TIMERS;
        FieldError::ensure(
            fits,
            "stacks",
            "must be at most 1024 when stacks have their own timers",
        )?;
    }
    Ok(())
}

fn check_trigger(trigger: &Trigger, rule: &CompiledRule) -> Result<(), FieldError> {
    FieldError::ensure(
        (1..=255).contains(&trigger.actions.len()),
        "do",
        "must hold 1 to 255 actions",
    )?;
    let possible = !trigger.has.intersects(&trigger.lacks);
    FieldError::ensure(possible, "if_lacks", "must not hold a tag that `if_has` holds")?;
    let ended = matches!(trigger.cause, Cause::Ended(_));
    let can_fire = trigger.cause != Cause::Ended(Some(EndReason::Retired));
    FieldError::ensure(
        can_fire,
        "when",
        "must not be `Retired`, since a swap of rules fires no trigger",
    )?;
    FieldError::ensure(trigger.every > 0, "every", "must be at least 1")?;
    FieldError::ensure(
        !trigger.has_state() || !(ended || trigger.cause == Cause::Started),
        if trigger.cooldown.is_some() { "cooldown" } else { "every" },
        "must be left out of a trigger that fires once for each instance",
    )?;
    match trigger.cause {
        Cause::Stacks(count) => FieldError::ensure(
            (1..=rule.stack_limit).contains(&count),
            "when",
            "must name a count of stacks from 1 to the limit",
        )?,
        Cause::Blocked => FieldError::ensure(!rule.blocks.is_empty(), "when", "needs `blocks`")?,
        Cause::Pulsed => {
            let mut actions = rule.triggers.iter().flat_map(|other| &other.actions);
            let pulses = rule.instant
                || rule.period.is_some()
                || actions.any(|step| matches!(step.action, Action::Pulse));
            FieldError::ensure(pulses, "when", "needs a `period`, or a trigger that pulses")?;
        }
        _ => {}
    }
    let has_amount = matches!(trigger.cause, Cause::Signal(_) | Cause::Pulsed);
    if let Some(min_amount) = trigger.min_amount {
        FieldError::ensure(has_amount, "min_amount", "needs a signal or a pulse")?;
        FieldError::ensure(min_amount.is_finite(), "min_amount", "must be finite")?;
    }
    for step in &trigger.actions {
        FieldError::ensure(
            has_amount || !step.times_amount,
            "times_amount",
            "needs a signal or a pulse",
        )?;
        check_action(step, rule, ended || rule.instant)?;
    }
    Ok(())
}

fn check_action(step: &Do<EffectRef>, rule: &CompiledRule, ended: bool) -> Result<(), FieldError> {
    let Do { action, target, of, times_strength, times_amount, inherits_level } = step;
    let can_inherit =
        matches!(action, Action::Apply(inner) | Action::Aim(inner) if inner.level == 1);
    FieldError::ensure(
        can_inherit || !inherits_level,
        "inherit_level",
        "goes only with an `apply` or `aim` that gives no `level`",
    )?;
    let has_number = !matches!(action, Action::End | Action::Remove(_));
    FieldError::ensure(has_number || !times_amount, "times_amount", "has nothing to multiply")?;
    let takes_strength = has_number && !matches!(action, Action::Pulse);
    FieldError::ensure(
        takes_strength || !times_strength,
        "times_strength",
        "has nothing to multiply",
    )?;
    let (field, time) = match *action {
        Action::Shorten(by) => ("shorten", Some(by)),
        Action::Extend(by) => ("extend", Some(by)),
        _ => ("do", None),
    };
    FieldError::ensure(
        target.is_none() || time.is_some(),
        "target",
        "goes only with `shorten` or `extend`",
    )?;
    let is_share = matches!(time, Some(TimeAmount::Share(_)));
    FieldError::ensure(of.is_none() || is_share, "of", "goes only with a share of time")?;
    let on_itself = matches!(action, Action::End | Action::AddStacks(_) | Action::AddCharges(_))
        || (time.is_some() && target.is_none());
    let constraint = match rule.instant {
        true => "cannot change an instant effect, which is never held",
        false => "cannot change an effect that has ended",
    };
    FieldError::ensure(!(ended && on_itself), "do", constraint)?;
    match (action, time) {
        (&Action::AddStacks(count), _) => {
            let can_act = count < 0 || rule.stack_limit > 1 || *times_strength || *times_amount;
            FieldError::ensure(count != 0, "add_stacks", "must not be 0")?;
            FieldError::ensure(can_act, "add_stacks", "needs `stacks` above 1")
        }
        (&Action::AddCharges(amount), _) => {
            FieldError::ensure(rule.charges.is_some(), "add_charges", "needs `charges`")?;
            let is_valid = amount.is_finite() && amount != 0.0;
            FieldError::ensure(is_valid, "add_charges", "must be finite, and not 0")
        }
        (_, Some(TimeAmount::Fixed(duration))) => positive(duration, field).map(drop),
        (_, Some(TimeAmount::Share(share))) => {
            FieldError::ensure(
                !rule.instant || of.is_some(),
                "share",
                "needs `of`, since an instant effect has no time",
            )?;
            FieldError::ensure(
                share.is_finite() && share > 0.0,
                "share",
                "must be finite and above 0",
            )
        }
        _ => Ok(()),
    }
}

/// An instant effect is never stored, so it can have nothing that needs time.
fn check_instant(spec: &RuleSpec, rule: &CompiledRule) -> Result<(), FieldError> {
    let needs_time = |trigger: &Trigger| {
        matches!(trigger.cause, Cause::Stacks(_) | Cause::Blocked | Cause::Signal(_))
    };
    let fields = [
        ("duration", spec.duration.is_some()),
        ("period", rule.period.is_some()),
        ("stacks", rule.stack_limit != 1),
        ("charges", rule.charges.is_some()),
        ("modifiers", !rule.modifiers.is_empty()),
        ("grants", rule.grants_tags),
        ("blocks", !rule.blocks.is_empty()),
        ("resists", !rule.resists.is_empty()),
        ("suppressed_by", !rule.suppressed_by.is_empty()),
        ("group", rule.group.is_some()),
        ("reapply", spec.reapply.is_some()),
        ("merge", spec.merge.is_some()),
        ("instances", rule.instances != Instances::PerTarget),
        ("ends_with_source", rule.ends_with_source),
        ("cooldown", rule.triggers.iter().any(|trigger| trigger.cooldown.is_some())),
        ("every", rule.triggers.iter().any(|trigger| trigger.every > 1)),
    ];
    for (field, is_given) in fields {
        FieldError::ensure(
            !is_given,
            field,
            "must be left out of an instant effect, which is never held",
        )?;
    }
    let constraint = "of an instant effect must be started, applied, pulsed, expired or ended";
    FieldError::ensure(!rule.triggers.iter().any(needs_time), "when", constraint)
}

/// A live instance can change its level, so all levels must keep the same kind of state.
pub(super) fn check_levels(spec: &RuleSpec) -> Result<(), FieldError> {
    FieldError::ensure(spec.levels.len() <= 255, "levels", "must number at most 255")?;
    let has_table = spec.modifiers.iter().any(|(_, term)| matches!(term.scale, Scale::Levels(_)));
    FieldError::ensure(
        !(has_table && spec.levels.len() > 1 && spec.stacks == 1),
        "modifiers",
        "must not use `by_level` or a list beside `levels`, since that follows stacks × strength; put \
         each value in its `Level`",
    )?;
    let agree = |has: fn(&LevelSpec) -> bool| {
        spec.levels.windows(2).all(|pair| has(&pair[0]) == has(&pair[1]))
    };
    let constraint = "must be given for the rule, or else for all of its levels or none";
    FieldError::ensure(
        spec.period.is_some() || agree(|level| level.period.is_some()),
        "period",
        constraint,
    )?;
    FieldError::ensure(
        spec.charges.is_some() || agree(|level| level.charges.is_some()),
        "charges",
        constraint,
    )
}

/// Checks that each effect and tag that a rule names is there, and can be applied.
pub(super) fn names(rule: &CompiledRule, table: &RuleTable) -> Result<(), FieldError> {
    for (field, targets) in [("blocks", &rule.blocks), ("removes", &rule.removes)] {
        targets.effects.iter().try_for_each(|selector| check_selector(selector, field, table))?;
    }
    for step in rule.triggers.iter().flat_map(|trigger| &trigger.actions) {
        step.target.iter().try_for_each(|selector| check_selector(selector, "target", table))?;
        step.of.iter().try_for_each(|selector| check_selector(selector, "of", table))?;
        let level = step.inherits_level.then_some(rule.level);
        match &step.action {
            Action::Apply(application) => check_application(application, level, "apply", table)?,
            Action::Aim(application) => {
                let plain = application.pulse_speed.is_none()
                    && application.restart_phase.is_none()
                    && application.factor == 1.0;
                let constraint =
                    "can give only a duration, a strength, stacks, a level, a potency and charges";
                FieldError::ensure(plain, "aim", constraint)?;
                check_application(application, level, "aim", table)?;
            }
            Action::Remove(selector) => check_selector(selector, "remove", table)?,
            _ => {}
        }
    }
    Ok(())
}

fn check_selector(
    selector: &Select<EffectRef>,
    field: &'static str,
    table: &RuleTable,
) -> Result<(), FieldError> {
    let exists = match selector.kind {
        SelectorKind::Kind(kind) => table.find(kind).is_some(),
        SelectorKind::Tag(tag) => table.tags.get(tag).is_some_and(|tag| table.labels.contains(tag)),
        selector_kind => selector_kind == SelectorKind::All,
    };
    FieldError::ensure(exists, field, "must name an effect, or a tag that some effect has")?;
    selector.except.iter().try_for_each(|except| check_selector(except, "except", table))
}

fn check_application(
    application: &Application<EffectRef>,
    inherited_level: Option<u8>,
    field: &'static str,
    table: &RuleTable,
) -> Result<(), FieldError> {
    let rule = table.find(application.effect.kind).ok_or(Refusal::UnknownEffect);
    let rule = rule.and_then(|rule| {
        let level = inherited_level.map_or(application.level, |level| level.min(rule.levels));
        table.at_level(rule, level).ok_or(Refusal::BadLevel)
    });
    let constraint = match rule.and_then(|rule| rule.check::<true, _, _>(application)) {
        Ok(_) => return Ok(()),
        Err(Refusal::UnknownEffect) => "must name an effect that the rules have",
        Err(Refusal::NoDuration) => "must give a duration, since that effect's rule has none",
        Err(Refusal::BadTime(_)) => "must have a duration above zero",
        Err(Refusal::BadLevel) => {
            "must have a level from 1 to the number that the effect's rule has"
        }
        Err(Refusal::BadStrength) => "must have a strength that the effect's rule allows",
        Err(Refusal::BadPotency) => {
            "must have a finite potency, of at least 0 unless the effect is `signed`"
        }
        Err(Refusal::BadCharges) => {
            "must have finite charges above 0, for an effect whose rule has `charges`"
        }
        Err(Refusal::BadSpeed) => "must have a pulse speed from 0.001 to 1000",
        Err(Refusal::Instant) => "must give an instant effect no duration and no pulse speed",
        Err(_) => "must have at least 1 stack, and a finite factor of at least 0",
    };
    Err(FieldError { field, constraint })
}
