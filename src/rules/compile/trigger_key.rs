//! Works out what a trigger is known by. Saves hold these keys, so the keywords here never change.

use core::hash::Hasher;

use super::indices::{KindNames, TypeNames};
use crate::call::{Select, SelectorKind};
use crate::event::EndReason;
use crate::hash::StateHasher;
use crate::kinds::folded;
use crate::rules::when::WhenSpec;
use crate::rules::{Action, Cause, Do, EffectRef, TimeAmount, TriggerKey};
use crate::time::{Span, TimeError};

#[derive(Default)]
pub(super) struct Key(pub StateHasher);

impl Key {
    /// In any spelling, so that a name may move between a file and an enum.
    pub fn keyword(&mut self, text: &str) -> &mut Self {
        folded(text).chain([0]).for_each(|byte| self.0.write_u8(byte));
        self
    }

    pub fn name(&mut self, names: KindNames, kind: u64) -> &mut Self {
        self.keyword(&(names.name)(kind))
    }

    pub fn number(&mut self, number: f64) -> &mut Self {
        self.0.write_u64(number.to_bits());
        self
    }

    pub fn duration(&mut self, duration: Option<Result<Span, TimeError>>) -> &mut Self {
        self.0.write_u64(duration.and_then(Result::ok).map_or(0, Span::ticks));
        self
    }

    fn selection(&mut self, selector: Option<&Select<EffectRef>>, types: &TypeNames) -> &mut Self {
        match selector.map(|selector| selector.kind) {
            Some(SelectorKind::Kind(kind)) => self.name(types.effects, kind),
            Some(SelectorKind::Tag(tag)) => self.name(types.tags, tag),
            _ => self,
        }
    }
}

pub(super) fn of(when: &WhenSpec, actions: &[Do<EffectRef>], types: &TypeNames) -> TriggerKey {
    let (mut cause, mut kinds, mut rest) = (Key::default(), Key::default(), Key::default());
    match when.cause {
        Cause::Started => cause.keyword("started"),
        Cause::Applied => cause.keyword("applied"),
        Cause::Pulsed => cause.keyword("pulsed"),
        Cause::Ended(None) => cause.keyword("ended"),
        Cause::Ended(Some(EndReason::Expired)) => cause.keyword("expired"),
        Cause::Ended(Some(reason)) => cause.keyword("ended").number((reason as u8).into()),
        Cause::Blocked => cause.keyword("blocked"),
        Cause::Stacks(count) => {
            rest.number(count.into());
            cause.keyword("stacks")
        }
        Cause::Signal(signal) => cause.keyword("signal").name(types.signals, signal),
    };
    for tags in [&when.has, &when.lacks] {
        tags.iter().fold(rest.keyword("if"), |rest, &tag| rest.name(types.tags, tag));
    }
    rest.duration(when.cooldown)
        .number(when.min_amount.unwrap_or(0.0).into())
        .number(when.every.into());
    for step in actions {
        match &step.action {
            Action::Apply(inner) => kinds.keyword("apply").name(types.effects, inner.effect.kind),
            Action::Aim(inner) => kinds.keyword("aim").name(types.effects, inner.effect.kind),
            Action::Remove(selector) => kinds.keyword("remove").selection(Some(selector), types),
            Action::End => kinds.keyword("end"),
            Action::AddStacks(_) => kinds.keyword("add stacks"),
            Action::AddCharges(_) => kinds.keyword("add charges"),
            Action::Pulse => kinds.keyword("pulse"),
            Action::Shorten(_) => kinds.keyword("shorten").selection(step.target.as_ref(), types),
            Action::Extend(_) => kinds.keyword("extend").selection(step.target.as_ref(), types),
        };
        if step.inherits_level {
            rest.keyword("inherit level");
        }
        match step.action {
            Action::Apply(ref inner) | Action::Aim(ref inner) => {
                rest.duration(inner.duration)
                    .number(inner.stacks.into())
                    .number(inner.level.into());
                let amounts =
                    [inner.strength.map(f64::from), inner.potency.map(f64::from), inner.charges];
                amounts.iter().fold(&mut rest, |rest, value| rest.number(value.unwrap_or(0.0)))
            }
            Action::AddStacks(count) => rest.number(count.into()),
            Action::AddCharges(amount) => rest.number(amount),
            Action::Shorten(by) | Action::Extend(by) => match by {
                TimeAmount::Fixed(duration) => rest.duration(Some(duration)),
                TimeAmount::Share(share) => rest.number(share).selection(step.of.as_ref(), types),
            },
            Action::Remove(_) | Action::End | Action::Pulse => &mut rest,
        };
    }
    TriggerKey::new(cause.0.finish(), kinds.0.finish(), rest.0.finish())
}
