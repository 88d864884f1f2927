//! Works out what follows from all the rules together, and checks that they agree.

use alloc::collections::BTreeMap;
use alloc::{format, string::String, vec::Vec};
use core::mem::discriminant;

use super::indices::TypeNames;
use super::{checks, cycles};
use crate::call::SelectorKind;
use crate::rules::compiled::Targets;
use crate::rules::error::FieldError;
use crate::rules::{
    Action, CompiledModifier, CompiledRule, EffectMask, MagnitudePolicy, Modifier, RuleError,
    RuleTable, StackExpiry, TagSet,
};

fn about(rule: &CompiledRule) -> impl FnOnce(FieldError) -> RuleError {
    move |error| error.of(format!("effect `{}`", rule.name))
}

pub(super) fn link(table: &mut RuleTable, type_names: &TypeNames) -> Result<(), RuleError> {
    let uses = Uses::gather(table);
    for index in 0..table.all.len() {
        uses.complete(table, index).map_err(|error| about(&table.all[index])(error))?;
    }
    let mut agreement = Agreement::default();
    for modifier in table.shared_modifiers.iter().flatten() {
        let about = || type_names.stats.about("stat", table.stats.kind(modifier.target));
        agreement.check_family(Some(modifier.target), modifier).map_err(about())?;
        let subject = || about()(FieldError { field: "", constraint: "" }).subject;
        check_granted(
            modifier.condition.iter().flat_map(|tags| name_conditions(**tags)),
            &subject,
            table,
            type_names,
        )?;
    }
    for rule in &table.all {
        agreement.check(rule, table).map_err(about(rule))?;
        check_asked_tags(rule, table, type_names)?;
    }
    if let Some(index) = cycles::in_suppression(table) {
        let constraint = "must not form a cycle, through what grants those tags or outranks that";
        return Err(about(&table.all[index])(FieldError { field: "suppressed_by", constraint }));
    }
    if let Some(index) = cycles::in_triggers(table) {
        let constraint =
            "must not form a cycle, in which each effect applies the next as it starts";
        return Err(about(&table.all[index])(FieldError { field: "triggers", constraint }));
    }
    Ok(())
}

/// What any rule does to others.
#[derive(Default)]
struct Uses {
    /// The effects that have each role towards a tag, a group or an effect, by its index.
    roles: BTreeMap<(Role, usize), EffectMask>,
    /// By stat: the tags that the conditions of its modifiers ask for.
    conditions: BTreeMap<usize, TagSet>,
    /// Whether a trigger applies an effect that ends with its source.
    applies_source_bound: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Role {
    HasLabel,
    GrantsTag,
    BlocksTag,
    ResistsTag,
    SuppressedByTag,
    InGroup,
    BlocksEffect,
}

/// The indices of the effects that `targets` names.
fn list_effects(targets: &Targets, table: &RuleTable) -> Vec<usize> {
    let indices = targets.effects.iter().filter_map(|selector| match selector.kind {
        SelectorKind::Kind(kind) => Some(table.first_level(table.effects.get(kind)).effect_index),
        _ => None,
    });
    indices.map(|index| index as usize).collect()
}

/// The kinds that the rule's triggers apply.
fn list_applied(rule: &CompiledRule) -> impl Iterator<Item = u64> {
    let steps = rule.triggers.iter().flat_map(|trigger| &trigger.actions);
    steps.filter_map(|step| match &step.action {
        Action::Apply(application) => Some(application.effect.kind),
        _ => None,
    })
}

impl Uses {
    /// Also fills in the table's own summaries.
    fn gather(table: &mut RuleTable) -> Self {
        let mut uses = Self::default();
        for rule in &table.all {
            let bit = EffectMask::of_effect(rule.effect_index);
            table.labels = table.labels.union(rule.labels);
            table.granted = table.granted.union(rule.grants);
            table.suppressors = table.suppressors.union(rule.suppressed_by);
            table.modified |= rule.stats;
            table.has_triggers |= !rule.triggers.is_empty();
            table.has_timed_triggers |= rule.has_timed_triggers;
            uses.applies_source_bound |= list_applied(rule)
                .any(|kind| table.first_level(table.effects.get(kind)).ends_with_source);
            let mut add = |role, targets: &mut dyn Iterator<Item = usize>| {
                targets.for_each(|target| *uses.roles.entry((role, target)).or_default() |= bit);
            };
            add(Role::HasLabel, &mut rule.labels.iter());
            add(Role::GrantsTag, &mut rule.grants.iter());
            add(Role::BlocksTag, &mut rule.blocks.tags.iter());
            add(Role::ResistsTag, &mut rule.resists.iter().map(|modifier| modifier.target));
            add(Role::SuppressedByTag, &mut rule.suppressed_by.iter());
            add(Role::InGroup, &mut rule.group.iter().map(|member| member.group.into()));
            add(Role::BlocksEffect, &mut list_effects(&rule.blocks, table).into_iter());
        }
        let of_rules = table.all.iter().flat_map(|rule| &rule.modifiers);
        for modifier in of_rules.chain(table.shared_modifiers.iter().flatten()) {
            if let Some(&[has, lacks]) = modifier.condition.as_deref() {
                let asked = uses.conditions.entry(modifier.target).or_default();
                *asked = asked.union(has).union(lacks);
            }
        }
        table.checks_past_64 = table.watched.last().is_some_and(|&stat| stat >= 64);
        uses
    }

    /// The effects that have `role` towards any of `targets`.
    fn find(&self, role: Role, targets: impl IntoIterator<Item = usize>) -> EffectMask {
        let masks = targets.into_iter().filter_map(|target| self.roles.get(&(role, target)));
        masks.fold(EffectMask::EMPTY, |all, &mask| all | mask)
    }

    fn complete(&self, table: &mut RuleTable, index: usize) -> Result<(), FieldError> {
        let removed = list_effects(&table.all[index].removes, table);
        let rule = &mut table.all[index];
        let ladders = table.ladders.iter().zip(0..=u8::MAX);
        let mut ladders = ladders.filter(|(ladder, _)| rule.labels.contains(ladder.tag));
        rule.ladder = ladders.next().map(|(_, index)| index);
        let constraint = "must hold at most one tag that has a ladder";
        FieldError::ensure(ladders.next().is_none(), "is", constraint)?;
        rule.has_preconditions =
            rule.evicting_group().is_some() || rule.ladder.is_some() || !rule.requires.is_empty();

        rule.bit = EffectMask::of_effect(rule.effect_index);
        rule.tracks_source = rule.ends_with_source
            || (self.applies_source_bound && list_applied(rule).next().is_some());
        if rule.tracks_source {
            table.source_tracking |= rule.bit;
        }
        rule.blocked_by = self.find(Role::BlocksTag, rule.labels.iter())
            | self.find(Role::BlocksEffect, [rule.effect_index as usize]);
        rule.resisted_by = self.find(Role::ResistsTag, rule.labels.iter());
        rule.removed = self.find(Role::HasLabel, rule.removes.tags.iter());
        removed.into_iter().for_each(|index| rule.removed |= EffectMask::of_effect(index as u32));
        rule.option_triggers =
            rule.blocked_by | rule.resisted_by | rule.removed | EffectMask::LOCAL_CLOCK;
        rule.has_options = rule.has_preconditions
            || rule.instant | rule.pulse_on_apply | rule.restart_phase | rule.partial_last_pulse
            || rule.charges.is_some()
            || rule.ends_with_source
            || rule.stack_expiry != StackExpiry::AllAtOnce
            || rule.magnitude_policy == MagnitudePolicy::Sum;
        let peers = self.find(Role::InGroup, rule.group.map(|member| member.group.into()))
            | self.find(Role::GrantsTag, rule.suppressed_by.iter())
            | self.find(Role::SuppressedByTag, rule.grants.iter());
        if peers != EffectMask::EMPTY {
            rule.dormancy_peers = peers.without(rule.bit) | EffectMask::DUPLICATE;
        }

        for trigger in &mut rule.triggers {
            trigger.granters = self.find(Role::GrantsTag, trigger.has.union(trigger.lacks).iter());
        }
        if rule.grants_tags {
            let met = self.conditions.iter().filter(|(_, asked)| asked.intersects(&rule.grants));
            met.for_each(|(&stat, _)| rule.stats |= RuleTable::stat_bit(stat));
        }
        let (stats, first_level) = (rule.stats, rule.effect_index as usize);
        table.all[first_level].stats_of_any_level |= stats;
        Ok(())
    }
}

/// The choices that several rules have to make alike.
#[derive(Default)]
struct Agreement {
    evicting: BTreeMap<u16, bool>,
    /// By stat, or `None` for resistance, and by family.
    families: BTreeMap<(Option<usize>, u16), core::mem::Discriminant<Modifier>>,
}

impl Agreement {
    fn check(&mut self, rule: &CompiledRule, table: &RuleTable) -> Result<(), FieldError> {
        if let Some(member) = rule.group {
            let agrees =
                *self.evicting.entry(member.group).or_insert(member.evicts) == member.evicts;
            FieldError::ensure(agrees, "group", "must evict for all its members or for none")?;
        }
        rule.modifiers
            .iter()
            .try_for_each(|modifier| self.check_family(Some(modifier.target), modifier))?;
        rule.resists.iter().try_for_each(|modifier| self.check_family(None, modifier))?;
        let is_taken = table.renamed.contains_key(&*rule.name);
        FieldError::ensure(
            !is_taken,
            "formerly",
            "of some effect holds this name, which is in use",
        )?;
        checks::names(rule, table)
    }

    fn check_family(
        &mut self,
        stat: Option<usize>,
        modifier: &CompiledModifier,
    ) -> Result<(), FieldError> {
        let way = discriminant(&modifier.modifier);
        let agrees = modifier
            .family
            .is_none_or(|family| *self.families.entry((stat, family)).or_insert(way) == way);
        FieldError::ensure(
            agrees,
            "family",
            "must modify a stat in one way: add, percent or multiply",
        )
    }
}

fn name_conditions([has, lacks]: [TagSet; 2]) -> [(&'static str, TagSet); 2] {
    [("if_has", has), ("if_lacks", lacks)]
}

fn check_asked_tags(
    rule: &CompiledRule,
    table: &RuleTable,
    type_names: &TypeNames,
) -> Result<(), RuleError> {
    let of_modifiers = rule
        .modifiers
        .iter()
        .chain(&rule.resists)
        .filter_map(|modifier| modifier.condition.as_deref().copied());
    let conditions =
        rule.triggers.iter().map(|trigger| [trigger.has, trigger.lacks]).chain(of_modifiers);
    let asked = [("requires", rule.requires), ("suppressed_by", rule.suppressed_by)];
    let asked = asked.into_iter().chain(conditions.flat_map(name_conditions));
    check_granted(asked, &|| format!("effect `{}`", rule.name), table, type_names)
}

/// An entity has only the tags that are granted, so asking for one that is a mere label is a mistake.
fn check_granted(
    asked: impl Iterator<Item = (&'static str, TagSet)>,
    subject: &dyn Fn() -> String,
    table: &RuleTable,
    type_names: &TypeNames,
) -> Result<(), RuleError> {
    for (field, tags) in asked {
        if let Some(tag) = tags.common(table.labels).without(table.granted).iter().next() {
            let tag = (type_names.tags.name)(table.tags.kind(tag));
            let allowed = format!(
                "names `{tag}`, which an effect `is` but none `grants`, so no entity ever has it"
            );
            return Err(RuleError { subject: subject(), field, allowed });
        }
    }
    Ok(())
}
