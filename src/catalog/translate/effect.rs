use alloc::{collections::BTreeSet, format, vec::Vec};

use super::super::CatalogTime;
use super::super::file::{
    EffectEntry, Expiry, Joining, LevelEntry, Merging, ModifierEntry, Sharing,
};
use super::fields::{Fault, TimeSpan, duration, listed, named, set_if_given, time};
use super::names::{Names, Scope};
use crate::call::{Effect, Select};
use crate::kinds::Kind;
use crate::rules::{
    GroupChoice, Instances, LevelSpec, Merge, Modifier, ModifierSpec, Reapply, Rule,
    ScaledModifier, SharedData, StackExpiry,
};

impl<E: Effect<Time: CatalogTime>> Scope<'_, E> {
    /// Sets the fields of `rule` that `entry` gives.
    pub(super) fn update_rule(
        &self,
        rule: &mut Rule<E>,
        entry: &EffectEntry<E::Data>,
    ) -> Result<(), Fault> {
        set_if_given(
            &mut rule.data,
            entry.data.as_ref().map(|data| SharedData::new(data.0.clone())),
        );
        if let Some(triggers) = &entry.triggers {
            rule.spec.triggers =
                triggers.0.iter().map(|on| self.trigger(on, rule)).collect::<Result<_, _>>()?;
        }
        if let Some(levels) = &entry.levels {
            let levels = levels.0.iter().enumerate().map(|(index, level)| {
                let at_level =
                    |(field, constraint)| (field, format!("of level {} {constraint}", index + 1));
                let data = level.data.as_ref().map(|data| SharedData::new(data.0.clone()));
                Ok((self.level(level).map_err(at_level)?, data.unwrap_or(SharedData::NONE)))
            });
            (rule.spec.levels, rule.level_data) = levels.collect::<Result<_, Fault>>()?;
        }
        let rule = &mut rule.spec;
        if let Some(lifetime) = entry.duration {
            rule.duration = duration::<E::Time>(lifetime.duration, "duration")?;
            rule.instant = lifetime.duration.is_none();
        }
        rule.period = time::<E::Time>(entry.period, "period")?.or(rule.period);
        rule.reapply = reapply::<E::Time, _>(rule.reapply, entry)?;
        set_if_given(&mut rule.potency, entry.potency);
        set_if_given(&mut rule.strength, entry.strength);
        set_if_given(&mut rule.signed, entry.signed);
        set_if_given(&mut rule.stacks, entry.stacks.map(|count| count.0));
        set_if_given(&mut rule.pulse_on_apply, entry.pulse_on_apply);
        set_if_given(&mut rule.restart_phase, entry.restart_phase);
        set_if_given(&mut rule.partial_last_pulse, entry.partial_last_pulse);
        set_if_given(&mut rule.rank, entry.rank);
        set_if_given(&mut rule.waits_while_dormant, entry.waits_while_dormant);
        set_if_given(&mut rule.charges, entry.charges);
        set_if_given(&mut rule.ends_with_source, entry.ends_with_source);
        set_if_given(&mut rule.ignores_rate, entry.ignores_rate);
        set_if_given(&mut rule.instances, entry.instances);
        set_if_given(&mut rule.merge, entry.merge.map(Merge::from));
        set_if_given(&mut rule.stack_expiry, entry.stack_expiry);
        if let Some(names) = &entry.formerly {
            rule.formerly = names.0.iter().map(|name| (**name).into()).collect();
        }
        if let Some(name) = &entry.group {
            rule.groups =
                [GroupChoice { group: self.groups.kind(name, "group")?, evicts: false }].into();
        }
        for (field, given, tags) in [
            ("is", &entry.is, &mut rule.is),
            ("grants", &entry.grants, &mut rule.grants),
            ("requires", &entry.requires, &mut rule.requires),
            ("suppressed_by", &entry.suppressed_by, &mut rule.suppressed_by),
        ] {
            if let Some(names) = given {
                *tags = self.find_tags(&names.0, field)?;
            }
        }
        for (field, given, targets) in [
            ("blocks", &entry.blocks, &mut rule.blocks),
            ("removes", &entry.removes, &mut rule.removes),
        ] {
            if let Some(names) = given {
                let select = |name| self.find_tag_or_effect(name, field, true).map(Select::new);
                *targets = names.0.iter().map(|name| select(name)).collect::<Result<_, _>>()?;
            }
        }
        named(&entry.resists).try_for_each(|(tag, _)| self.find_tag(tag, "resists").map(drop))?;
        let resists =
            named(&entry.resists).map(|(tag, list)| (tag, list.0.iter().map(|item| &item.0)));
        self.update_modifiers(&mut rule.resists, resists, &self.tags, "resists")?;
        let modifiers = named(&entry.modifiers).map(|(stat, list)| (stat, list.0.iter()));
        self.update_modifiers(&mut rule.modifiers, modifiers, &self.stats, "modifiers")
    }

    fn level(&self, entry: &LevelEntry<E::Data>) -> Result<LevelSpec, Fault> {
        // A level replaces the stats that it has modifiers for, so an empty list would do nothing.
        if let Some((stat, _)) = named(&entry.modifiers).find(|(_, list)| list.0.is_empty()) {
            let constraint =
                format!("must give `{stat}` a modifier; for none, write {{ add = 0 }}");
            return Err(("modifiers", constraint));
        }
        let given = named(&entry.modifiers).map(|(stat, list)| (stat, list.0.iter()));
        let mut modifiers = Vec::new();
        self.update_modifiers(&mut modifiers, given, &self.stats, "modifiers")?;
        Ok(LevelSpec {
            duration: duration::<E::Time>(entry.duration, "duration")?,
            period: time::<E::Time>(entry.period, "period")?,
            potency: entry.potency,
            charges: entry.charges,
            modifiers,
        })
    }

    /// Replaces the modifiers of each stat or tag that is given, and leaves the others.
    pub(super) fn update_modifiers<'a>(
        &self,
        modifiers: &mut Vec<(u64, ModifierSpec)>,
        given: impl Iterator<Item = (&'a str, impl Iterator<Item = &'a ModifierEntry>)>,
        names: &Names<impl Kind>,
        field: &'static str,
    ) -> Result<(), Fault> {
        let (mut kept, mut variants) = (core::mem::take(modifiers), BTreeSet::new());
        for (name, entries) in given {
            let kind = names.kind(name, field)?;
            if names.is_variant(kind) && !variants.insert(kind) {
                return Err((field, format!("has a duplicate name, `{name}`")));
            }
            kept.retain(|modifier| modifier.0 != kind);
            for entry in entries {
                let family = entry.family.as_ref().map(|name| self.groups.kind(name, "family"));
                let family = family.transpose()?;
                let per_stat = entry
                    .per_stat
                    .as_ref()
                    .map(|name| self.stats.kind(name, "per_stat"))
                    .transpose()?;
                let has = self.find_tags(listed(&entry.if_has), "if_has")?;
                let lacks = self.find_tags(listed(&entry.if_lacks), "if_lacks")?;
                let mut add = |scaled: ScaledModifier<()>| {
                    let (has, lacks) = (has.clone(), lacks.clone());
                    modifiers
                        .push((kind, ModifierSpec { family, has, lacks, per_stat, ..scaled.spec }));
                };
                each_modifier(entry, &mut add)
                    .map_err(|constraint| (field, format!("must give `{name}` {constraint}")))?;
            }
        }
        modifiers.append(&mut kept);
        Ok(())
    }
}

fn each_modifier(
    entry: &ModifierEntry,
    add: &mut impl FnMut(ScaledModifier<()>),
) -> Result<(), &'static str> {
    const ONE_SCALE: &str = "only one of `fixed`, `diminishing` and a list of numbers";
    let variants = [
        (&entry.add, Modifier::Add as fn(f64) -> Modifier),
        (&entry.percent, Modifier::Percent),
        (&entry.multiply, Modifier::Multiply),
        (&entry.r#override, Modifier::Override),
        (&entry.at_least, Modifier::AtLeast),
        (&entry.at_most, Modifier::AtMost),
    ];
    if variants.iter().all(|(amount, _)| amount.is_none()) {
        return Err("an `add`, `percent`, `multiply`, `override`, `at_least` or `at_most`");
    }
    for (amount, variant) in variants {
        let Some(amount) = amount else { continue };
        add(match (&amount.0[..], entry.fixed == Some(true), entry.diminishing) {
            (&[value], false, None) => variant(value).into(),
            (&[value], true, None) => variant(value).fixed(),
            (&[value], false, Some(half)) => variant(value).diminishing(half),
            (levels, false, None) => Modifier::by_level(variant, levels),
            _ => return Err(ONE_SCALE),
        });
    }
    Ok(())
}

/// A `cap` or a `carry` stays as long as the `reapply` that it belongs to does.
fn reapply<T: CatalogTime, D>(
    previous: Option<Reapply<TimeSpan>>,
    entry: &EffectEntry<D>,
) -> Result<Option<Reapply<TimeSpan>>, Fault> {
    let cap = time::<T>(entry.cap, "cap")?;
    let variant = match (entry.reapply, previous) {
        (Some(variant), _) => Some(variant),
        _ if cap.is_none() && entry.carry.is_none() => return Ok(previous),
        (_, None | Some(Reapply::Extend | Reapply::ExtendUpTo(_))) => Some(Joining::Extend),
        (_, Some(Reapply::CarryOver(_))) => Some(Joining::CarryOver),
        _ => None,
    };
    Ok(Some(match (variant, cap, entry.carry) {
        (Some(Joining::Extend), None, None)
            if let Some(kept @ Reapply::ExtendUpTo(_)) = previous =>
        {
            kept
        }
        (Some(Joining::CarryOver), None, None)
            if let Some(kept @ Reapply::CarryOver(_)) = previous =>
        {
            kept
        }
        (Some(Joining::Extend), cap, None) => cap.map_or(Reapply::Extend, Reapply::ExtendUpTo),
        (Some(Joining::CarryOver), None, Some(share)) => Reapply::CarryOver(share),
        (Some(Joining::Refresh), None, None) => Reapply::Refresh,
        (Some(Joining::KeepLonger), None, None) => Reapply::KeepLonger,
        (Some(Joining::Ignore), None, None) => Reapply::Ignore,
        (Some(Joining::StrongestCounts), None, None) => Reapply::StrongestCounts,
        (Some(Joining::StrongerReplaces), None, None) => Reapply::StrongerReplaces,
        (variant, Some(_), _) if variant != Some(Joining::Extend) => {
            return Err(("cap", "goes only with `reapply` \"extend\"".into()));
        }
        _ => return Err(("carry", "and `reapply` \"carry_over\" go only together".into())),
    }))
}

macro_rules! same_variants {
    ($($file:ident => $rule:ident { $($variant:ident),* })*) => {$(
        impl From<$file> for $rule {
            fn from(keyword: $file) -> Self {
                match keyword {
                    $($file::$variant => Self::$variant,)*
                }
            }
        }
    )*};
}

same_variants! {
    Sharing => Instances { PerTarget, PerSource, PerStrength, PerApplication }
    Merging => Merge { Newest, Strongest, Sum }
    Expiry => StackExpiry { AllAtOnce, OneAtATime, OwnTimers }
}
