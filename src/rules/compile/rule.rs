//! Compiles one level of one rule. What depends on the other rules is left for `link`.

use alloc::{borrow::Cow, vec::Vec};

use super::indices::{
    TypeNames, group_index, stat_index, tag_index, tag_set, tag_set_with_ancestors,
};
use super::trigger_key;
use crate::call::{Select, SelectorKind};
use crate::rules::compiled::Targets;
use crate::rules::error::FieldError;
use crate::rules::modifier::ModifierSpec;
use crate::rules::spec::{DurationSpec, GroupChoice, RuleSpec};
use crate::rules::{
    Action, Cause, CompiledModifier, CompiledRule, EffectMask, EffectRef, Instances, Magnitude,
    MagnitudePolicy, Membership, Merge, Reapply, RuleTable, StackExpiry, TagSet, Trigger,
};
use crate::time::{Renewal, Span};

pub(super) fn positive(duration: DurationSpec, field: &'static str) -> Result<Span, FieldError> {
    let constraint = "must be above zero (above 50 µs in seconds or as a Duration)";
    duration.map_err(|_| FieldError { field, constraint })
}

pub(super) fn finite(duration: DurationSpec, field: &'static str) -> Result<Span, FieldError> {
    let constraint = "must be finite and above zero (above 50 µs in seconds or as a Duration)";
    duration.ok().filter(|&span| span != Span::ENDLESS).ok_or(FieldError { field, constraint })
}

pub(super) fn compile_rule(
    spec: &RuleSpec,
    table: &mut RuleTable,
    type_names: &TypeNames,
) -> Result<CompiledRule, FieldError> {
    let grants = tag_set_with_ancestors(table, &spec.grants)?;
    let mut modifiers = compile_modifiers(&spec.modifiers, table, stat_index)?;
    modifiers.sort_by_key(|modifier| modifier.target);
    let triggers = compile_triggers(spec, table, type_names)?;
    let has_timed_triggers = triggers.iter().any(|trigger| trigger.cause.is_timed());
    let group = spec.groups.first().map(|&choice| membership(table, choice)).transpose()?;
    let period = spec.period.map(|span| finite(span, "period")).transpose()?;
    let duration = spec.duration.map(|span| positive(span, "duration")).transpose()?;
    Ok(CompiledRule {
        index: 0,
        effect_index: 0,
        level: 1,
        levels: 1,
        listed: false,
        signed: spec.signed,
        instances: spec.instances,
        magnitude_policy: magnitude_policy(spec),
        stack_expiry: spec.stack_expiry,
        separates_sources: spec.instances == Instances::PerSource
            || spec.ends_with_source
            || group.is_some_and(|member| member.grouping.per_source),
        grants_tags: !grants.is_empty(),
        second_level: 0,
        strength: spec.strength,
        potency: spec.potency,
        stack_limit: spec.stacks,
        stats: modifiers
            .iter()
            .fold(0, |bits, modifier| bits | RuleTable::stat_bit(modifier.target)),
        stats_of_any_level: 0,
        bit: EffectMask::EMPTY,
        blocked_by: EffectMask::EMPTY,
        resisted_by: EffectMask::EMPTY,
        removed: EffectMask::EMPTY,
        dormancy_peers: EffectMask::EMPTY,
        period,
        duration: if spec.instant { Some(Span::ZERO) } else { duration },
        renewal: renewal(spec)?,
        modifiers,
        grants,
        instant: spec.instant,
        pulse_on_apply: spec.pulse_on_apply,
        restart_phase: spec.restart_phase,
        partial_last_pulse: spec.partial_last_pulse,
        waits_while_dormant: spec.waits_while_dormant,
        ignores_rate: spec.ignores_rate,
        ends_with_source: spec.ends_with_source,
        tracks_source: false,
        duration_flags: Magnitude::ENDLESS_BY_RULE * u8::from(duration == Some(Span::ENDLESS)),
        has_preconditions: false,
        has_options: false,
        option_triggers: EffectMask::EMPTY,
        has_triggers: !triggers.is_empty(),
        trigger_bits: triggers.iter().fold(0, |bits, trigger| bits | trigger.change_bits),
        has_timed_triggers,
        is_shield: spec.charges.is_some() && !triggers.iter().any(counts_charges_down),
        charges: spec.charges,
        ladder: None,
        group,
        rank: spec.rank,
        triggers,
        labels: tag_set_with_ancestors(table, &spec.is)?.union(grants),
        requires: tag_set(table, &spec.requires)?,
        blocks: targets(table, &spec.blocks)?,
        removes: targets(table, &spec.removes)?,
        suppressed_by: tag_set(table, &spec.suppressed_by)?,
        resists: compile_modifiers(&spec.resists, table, tag_index)?,
        name: Cow::Borrowed(""),
        name_hash: 0,
    })
}

fn magnitude_policy(spec: &RuleSpec) -> MagnitudePolicy {
    match (spec.reapply, spec.merge) {
        (Some(Reapply::StrongestCounts), _) => MagnitudePolicy::StrongestCounts,
        (Some(Reapply::StrongerReplaces), _) => MagnitudePolicy::StrongerReplaces,
        (None, None) if spec.stacks == 1 => MagnitudePolicy::StrongestCounts,
        (_, None) if spec.stacks > 1 => MagnitudePolicy::PerStack,
        (_, None) => MagnitudePolicy::NewestUnlessLower,
        (_, Some(Merge::Newest)) => MagnitudePolicy::Newest,
        (_, Some(Merge::Strongest)) => MagnitudePolicy::Strongest,
        (_, Some(Merge::Sum)) => MagnitudePolicy::Sum,
    }
}

fn renewal(spec: &RuleSpec) -> Result<Renewal, FieldError> {
    Ok(match spec.reapply {
        _ if spec.stack_expiry == StackExpiry::OwnTimers => Renewal::Ignore,
        None | Some(Reapply::KeepLonger | Reapply::StrongestCounts | Reapply::StrongerReplaces) => {
            Renewal::KeepLonger
        }
        Some(Reapply::Extend) => Renewal::EXTEND,
        Some(Reapply::ExtendUpTo(cap)) => Renewal::Extend { cap: positive(cap, "cap")? },
        Some(Reapply::Refresh) => Renewal::Refresh,
        Some(Reapply::Ignore) => Renewal::Ignore,
        Some(Reapply::CarryOver(share)) => Renewal::CarryOver { share },
    })
}

/// Whether it uses the charges as a count of hits or uses. A shield that decays with time does not.
fn counts_charges_down(trigger: &Trigger) -> bool {
    matches!(trigger.cause, Cause::Signal(_) | Cause::Blocked)
        && trigger
            .actions
            .iter()
            .any(|step| matches!(step.action, Action::AddCharges(amount) if amount < 0.0))
}

fn membership(
    table: &mut RuleTable,
    GroupChoice { group, evicts }: GroupChoice,
) -> Result<Membership, FieldError> {
    let group = group_index(table, group)?;
    Ok(Membership { group, evicts, grouping: table.groupings[usize::from(group)] })
}

fn targets(table: &mut RuleTable, written: &[Select<EffectRef>]) -> Result<Targets, FieldError> {
    let mut targets = Targets { tags: TagSet::EMPTY, effects: Vec::new() };
    for selector in written {
        match selector.kind {
            SelectorKind::Tag(tag) => targets.tags.insert(tag_index(table, tag)?),
            _ => targets.effects.push(selector.clone()),
        }
    }
    Ok(targets)
}

fn compile_triggers(
    spec: &RuleSpec,
    table: &mut RuleTable,
    type_names: &TypeNames,
) -> Result<Vec<Trigger>, FieldError> {
    let triggers = spec.triggers.iter().map(|(when, actions)| {
        Ok(Trigger {
            cause: when.cause,
            change_bits: when.cause.to_change_bits(),
            granters: EffectMask::EMPTY,
            has: tag_set(table, &when.has)?,
            lacks: tag_set(table, &when.lacks)?,
            cooldown: when.cooldown.map(|span| positive(span, "cooldown")).transpose()?,
            min_amount: when.min_amount,
            every: when.every,
            actions: actions.clone(),
            key: trigger_key::of(when, actions, type_names),
        })
    });
    triggers.collect()
}

pub(super) fn compile_modifiers(
    written: &[(u64, ModifierSpec)],
    table: &mut RuleTable,
    index_of: fn(&mut RuleTable, u64) -> Result<usize, FieldError>,
) -> Result<Vec<CompiledModifier>, FieldError> {
    let modifiers = written.iter().map(|(kind, spec)| {
        let (index, modifier, scale) = (index_of(table, *kind)?, spec.modifier, spec.scale.clone());
        let family = spec.family.map(|family| group_index(table, family)).transpose()?;
        let (has, lacks) = (tag_set(table, &spec.has)?, tag_set(table, &spec.lacks)?);
        let per_stat = spec.per_stat.map(|stat| stat_index(table, stat)).transpose()?;
        Ok(CompiledModifier {
            per_stat,
            ..CompiledModifier::new(index, modifier, scale, family, [has, lacks])
        })
    });
    modifiers.collect()
}
