use alloc::{format, vec::Vec};

use super::super::CatalogTime;
use super::super::file::{ActionEntry, Occasion, Selection, TimeEntry, TriggerEntry};
use super::fields::{Fault, duration, listed, time};
use super::names::Scope;
use crate::call::{Application, Effect, Select, SelectorKind};
use crate::event::EndReason;
use crate::rules::{Action, Cause, Do, EffectRef, Rule, TimeAmount, WhenSpec};

impl<E: Effect<Time: CatalogTime>> Scope<'_, E> {
    pub(super) fn trigger(
        &self,
        entry: &TriggerEntry,
        rule: &mut Rule<E>,
    ) -> Result<(WhenSpec, Vec<Do<EffectRef>>), Fault> {
        let when = WhenSpec {
            cause: match &entry.when.0 {
                Occasion::Started => Cause::Started,
                Occasion::Applied => Cause::Applied,
                Occasion::Pulsed => Cause::Pulsed,
                Occasion::Ended => Cause::Ended(None),
                Occasion::Expired => Cause::Ended(Some(EndReason::Expired)),
                Occasion::Depleted => Cause::Ended(Some(EndReason::Depleted)),
                Occasion::Cleansed => Cause::Ended(Some(EndReason::Cleansed)),
                Occasion::Removed => Cause::Ended(Some(EndReason::Removed)),
                Occasion::Evicted => Cause::Ended(Some(EndReason::Evicted)),
                Occasion::Blocked => Cause::Blocked,
                Occasion::Stacks(count) => Cause::Stacks(count.0),
                Occasion::Signal(signal) => Cause::Signal(self.signals.kind(signal, "when")?),
            },
            has: self.find_tags(listed(&entry.if_has), "if_has")?,
            lacks: self.find_tags(listed(&entry.if_lacks), "if_lacks")?,
            cooldown: duration::<E::Time>(entry.cooldown, "cooldown")?,
            min_amount: entry.min_amount,
            every: entry.every.map_or(1, |count| count.0),
        };
        let mut refer_to = |effect: &E| rule.refer_to(effect);
        let actions = entry.r#do.0.iter().map(|item| Ok(self.action(&item.0)?.map(&mut refer_to)));
        Ok((when, actions.collect::<Result<_, _>>()?))
    }

    fn action(&self, entry: &ActionEntry) -> Result<Do<E>, Fault> {
        let application = |name: &_, field| self.application(name, entry, field);
        let [shorten, extend] = [&entry.shorten, &entry.extend].map(|time| Some(&time.as_ref()?.0));
        let action = only([
            entry.apply.as_deref().map(|name| application(name, "apply").map(Action::Apply)),
            entry.aim.as_deref().map(|name| application(name, "aim").map(Action::Aim)),
            entry
                .remove
                .as_ref()
                .map(|selection| self.selection(&selection.0, "remove").map(Action::Remove)),
            (entry.end == Some(true)).then_some(Ok(Action::End)),
            entry.add_stacks.map(|count| Ok(Action::AddStacks(count))),
            entry.add_charges.map(|amount| Ok(Action::AddCharges(amount))),
            (entry.pulse == Some(true)).then_some(Ok(Action::Pulse)),
            shorten.map(|by| Self::time_amount(by, "shorten").map(Action::Shorten)),
            extend.map(|by| Self::time_amount(by, "extend").map(Action::Extend)),
        ]);
        let constraint = "must give each action just one of `apply`, `aim`, `remove`, `end`, \
                       `add_stacks`, `add_charges`, `pulse`, `shorten` and `extend`";
        let action = action.ok_or_else(|| ("do", constraint.into()))??;
        let options = [
            ("duration", entry.duration.is_some()),
            ("level", entry.level.is_some()),
            ("strength", entry.strength.is_some()),
            ("potency", entry.potency.is_some()),
            ("charges", entry.charges.is_some()),
            ("stacks", entry.stacks.is_some()),
            ("scaled", entry.scaled.is_some()),
            ("pulse_speed", entry.pulse_speed.is_some()),
            ("restart_phase", entry.restart_phase.is_some()),
        ];
        let applies = matches!(action, Action::Apply(_) | Action::Aim(_));
        if let Some((field, _)) = options.into_iter().find(|&(_, given)| given && !applies) {
            return Err((field, "of an action goes only with `apply` or `aim`".into()));
        }
        let of = shorten.or(extend).and_then(|by| by.of.as_ref());
        Ok(Do {
            action,
            target: entry.target.as_ref().map(|to| self.selection(&to.0, "target")).transpose()?,
            of: of.map(|of| self.selection(&of.0, "of")).transpose()?,
            times_strength: entry.times_strength == Some(true),
            times_amount: entry.times_amount == Some(true),
            inherits_level: entry.inherit_level == Some(true),
        })
    }

    fn application(
        &self,
        name: &str,
        entry: &ActionEntry,
        field: &'static str,
    ) -> Result<Application<E>, Fault> {
        let kind = self.effects.kind(name, field)?;
        let coded = self.coded.get(&kind).and_then(|(_, effect, _)| effect.clone());
        let effect = coded.or_else(|| E::from_kind(kind)).ok_or_else(|| {
            (field, format!("names `{name}`, whose fields only a rule in the game's code can give"))
        })?;
        Ok(Application {
            duration: duration::<E::Time>(entry.duration, "duration")?,
            level: entry.level.map_or(1, |level| level.0),
            strength: entry.strength,
            potency: entry.potency,
            charges: entry.charges,
            stacks: entry.stacks.map_or(1, |count| count.0),
            factor: entry.scaled.unwrap_or(1.0),
            pulse_speed: entry.pulse_speed,
            restart_phase: entry.restart_phase,
            ..Application::from(effect)
        })
    }

    fn time_amount(entry: &TimeEntry, field: &'static str) -> Result<TimeAmount, Fault> {
        let fixed = time::<E::Time>(entry.fixed, field)?;
        Ok(fixed.map_or(TimeAmount::Share(entry.share), TimeAmount::Fixed))
    }

    /// An effect is selected by its kind alone, and so with any values in its fields.
    fn selection(&self, entry: &Selection, field: &'static str) -> Result<Select<E>, Fault> {
        let kind = only([
            entry.name.as_deref().map(|name| self.find_tag_or_effect(name, field, false)),
            entry
                .effect
                .as_ref()
                .map(|name| self.effects.kind(name, field).map(SelectorKind::Kind)),
            entry.tag.as_ref().map(|name| self.find_tag(name, field).map(SelectorKind::Tag)),
            (entry.all == Some(true)).then_some(Ok(SelectorKind::All)),
        ]);
        let constraint = "must give just one of `effect`, `tag` and `all`";
        let kind = kind.ok_or_else(|| (field, constraint.into()))??;
        let select =
            Select::new(kind).first(entry.first.map_or(usize::MAX, |count| count.0 as usize));
        let mut exceptions = entry.except.iter().flat_map(|list| &list.0);
        exceptions
            .try_fold(select, |select, item| Ok(select.except(self.selection(&item.0, "except")?)))
    }
}

fn only<T>(choices: impl IntoIterator<Item = Option<T>>) -> Option<T> {
    let mut given = choices.into_iter().flatten();
    given.next().filter(|_| given.next().is_none())
}
