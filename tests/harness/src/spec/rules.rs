//! Writes specs as the library's rules.

use statusfx::{
    Do, GameTime, Level, Modifier, Reapply, Rule, RuleError, Rules, ScaledModifier, When,
};

use super::{
    Action, Cause, DurationSpec, LevelSpec, ModifierSpec, Scale, ScaledAction, Spec, Specs, Trigger,
};
use crate::effect::{Fx, Label, tags, time};

impl Specs {
    pub fn rules<T: GameTime>(&self) -> Rules<Fx<T>> {
        self.build().unwrap()
    }

    pub(super) fn build<T: GameTime>(&self) -> Result<Rules<Fx<T>>, RuleError> {
        let mut builder = Rules::builder();
        for (spec, kind) in self.kinds.iter().zip(0..) {
            builder = builder.effect(Fx::new(kind, 0), self.rule(spec));
        }
        for (group, label) in self.groups.iter().zip(0..) {
            builder = builder.grouping(Label(label), group.grouping);
        }
        for ladder in &self.ladders {
            builder = builder.ladder(Label(ladder.tag), &*ladder.factors, time(ladder.window));
        }
        if let Some((min, max)) = self.clamp {
            builder = builder.clamp(Label(0), min..=max);
        }
        for (base, stat) in self.bases.iter().zip(0..) {
            builder = base.iter().fold(builder, |builder, &base| builder.base(Label(stat), base));
        }
        for term in &self.modifiers {
            builder = builder.modifier(Label(term.target), to_modifier(term));
        }
        if let Some((child, parent)) = self.parent_tag {
            builder = builder.parent_tag(Label(child), Label(parent));
        }
        tags(self.watched).fold(builder, |builder, stat| builder.watch(stat)).build()
    }

    fn rule<T: GameTime>(&self, spec: &Spec) -> Rule<Fx<T>> {
        let mut rule = match spec.duration {
            _ if spec.instant => Rule::instant(),
            Some(duration) => Rule::lasting(time(duration)),
            None => Rule::new(),
        };
        rule = spec.merge.into_iter().fold(rule.instances(spec.instances), Rule::merge);
        rule = spec.potency.into_iter().fold(rule, Rule::potency);
        if !spec.levels.is_empty() {
            rule = rule.levels(Vec::from_iter(spec.levels.iter().map(level)));
        }
        let effect = |(kind, payload)| Fx::new(kind, payload);
        rule = spec.blocks_effect.map(effect).into_iter().fold(rule, Rule::blocks);
        rule = spec.removes_effect.map(effect).into_iter().fold(rule, Rule::removes);
        rule = rule.stacks(spec.stacks).stack_expiry(spec.expiry);
        rule = spec.strength.into_iter().fold(rule, Rule::strength);
        rule = spec.reapply.map(to_reapply).into_iter().fold(rule, Rule::reapply);
        rule = spec.period.map(time).into_iter().fold(rule, Rule::period);
        rule = spec.rank.into_iter().fold(rule, Rule::rank);
        rule = spec.charges.into_iter().fold(rule, Rule::charges);
        rule = match spec.group {
            Some(group) if self.groups[usize::from(group)].evicts => {
                rule.evicting_group(Label(group))
            }
            Some(group) => rule.group(Label(group)),
            None => rule,
        };
        for (is_chosen, choose) in [
            (spec.signed, Rule::signed as fn(_) -> _),
            (spec.pulse_on_apply, Rule::pulse_on_apply),
            (spec.restart_phase, Rule::restart_phase),
            (spec.proportional, Rule::partial_last_pulse),
            (spec.waits, Rule::waits_while_dormant),
            (spec.ends_with_source, Rule::ends_with_source),
            (spec.ignores_rate, Rule::ignores_rate),
        ] {
            rule = if is_chosen { choose(rule) } else { rule };
        }
        let drop_parent = |bits: u8| {
            self.parent_tag.map_or(bits, |(child, parent)| bits & !((bits >> child & 1) << parent))
        };
        for (bits, add) in [
            (drop_parent(spec.is), Rule::is as fn(_, _) -> _),
            (drop_parent(spec.grants), Rule::grants),
            (spec.requires, Rule::requires),
            (spec.blocks, Rule::blocks),
            (spec.removes, Rule::removes),
            (spec.suppressed_by, Rule::suppressed_by),
        ] {
            rule = tags(bits).fold(rule, add);
        }
        for term in &spec.resists {
            rule = match (term.modifier, &term.scale, term.family) {
                (Modifier::Multiply(by), Scale::Linear, None) if term.has | term.lacks == 0 => {
                    rule.resists(Label(term.target), by)
                }
                _ => rule.resists_by(Label(term.target), to_modifier(term)),
            };
        }
        for term in &spec.modifiers {
            rule = rule.modifies(Label(term.target), to_modifier(term));
        }
        spec.triggers.iter().fold(rule, |rule, trigger| {
            rule.on(to_when(trigger), trigger.actions.iter().map(action))
        })
    }
}

fn level<T: GameTime>(spec: &LevelSpec) -> Level<Fx<T>> {
    let level = spec.duration.map(time).into_iter().fold(Level::new(), Level::lasting);
    let level = spec.period.map(time).into_iter().fold(level, Level::period);
    let level = spec.potency.into_iter().fold(level, Level::potency);
    let level = spec.charges.into_iter().fold(level, Level::charges);
    spec.modifiers
        .iter()
        .fold(level, |level, term| level.modifies(Label(term.target), to_modifier(term)))
}

fn to_reapply<T: GameTime>(reapply: Reapply<u64>) -> Reapply<T> {
    match reapply {
        Reapply::Extend => Reapply::Extend,
        Reapply::ExtendUpTo(cap) => Reapply::ExtendUpTo(time(cap)),
        Reapply::Refresh => Reapply::Refresh,
        Reapply::KeepLonger => Reapply::KeepLonger,
        Reapply::Ignore => Reapply::Ignore,
        Reapply::StrongestCounts => Reapply::StrongestCounts,
        Reapply::StrongerReplaces => Reapply::StrongerReplaces,
        Reapply::CarryOver(share) => Reapply::CarryOver(share),
    }
}

fn to_modifier(term: &ModifierSpec) -> ScaledModifier<Label, Label, Label> {
    let scaled: ScaledModifier<Label, Label, Label> = match &term.scale {
        Scale::Linear => term.modifier.into(),
        Scale::Fixed => term.modifier.fixed().into(),
        Scale::Diminishing(half) => term.modifier.diminishing(*half).into(),
        Scale::Levels(levels) => Modifier::by_level(term.constructor(), &**levels).into(),
    };
    let scaled = tags(term.lacks)
        .fold(tags(term.has).fold(scaled, ScaledModifier::if_has), ScaledModifier::if_lacks);
    let scaled = term.per_stat.map(Label).into_iter().fold(scaled, ScaledModifier::per_stat);
    term.family.map(Label).into_iter().fold(scaled, ScaledModifier::family)
}

fn to_when<T: GameTime>(trigger: &Trigger) -> When<Fx<T>> {
    let when = match trigger.cause {
        Cause::Started => When::started(),
        Cause::Applied => When::applied(),
        Cause::Pulsed => When::pulsed(),
        Cause::Expired => When::expired(),
        Cause::Ended => When::ended(),
        Cause::EndedBy(reason) => When::ended_by(reason),
        Cause::Stacks(count) => When::stacks(count),
        Cause::Blocked => When::blocked(),
        Cause::Signal(signal_kind) => When::signal(Label(signal_kind)),
    };
    let when = tags(trigger.lacks).fold(tags(trigger.has).fold(when, When::if_has), When::if_lacks);
    let when = trigger.min_amount.into_iter().fold(when, When::min_amount);
    let when = trigger.every.into_iter().fold(when, When::every);
    trigger.cooldown.map(time).into_iter().fold(when, When::cooldown)
}

fn action<T: GameTime>(step: &ScaledAction) -> Do<Fx<T>> {
    let plain = match step.action {
        Action::Apply(application) => Do::apply(application.without_source()),
        Action::Aim(application) => Do::aim(application.without_source()),
        Action::Remove(selector) => Do::remove(selector.without_source(&[])),
        Action::End => Do::end(),
        Action::AddStacks(count) => Do::add_stacks(count),
        Action::AddCharges(amount) => Do::add_charges(amount),
        Action::Pulse => Do::pulse(),
        Action::Shorten(by, target) | Action::Extend(by, target) => {
            let shortens = matches!(step.action, Action::Shorten(..));
            let (action, of) = match by {
                DurationSpec::Fixed(by) if shortens => (Do::shorten(time(by)), None),
                DurationSpec::Fixed(by) => (Do::extend(time(by)), None),
                DurationSpec::Share(share, of) if shortens => (Do::shorten_share(share), of),
                DurationSpec::Share(share, of) => (Do::extend_share(share), of),
            };
            let action = of
                .into_iter()
                .fold(action, |action, selector| action.of(selector.without_source(&[])));
            target
                .into_iter()
                .fold(action, |action, selector| action.target(selector.without_source(&[])))
        }
    };
    let plain = if step.inherits_level { plain.inherit_level() } else { plain };
    let scaled = if step.times_strength { plain.times_strength() } else { plain };
    if step.times_amount { scaled.times_amount() } else { scaled }
}
