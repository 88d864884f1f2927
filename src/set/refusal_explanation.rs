//! Why an application would be refused.

use alloc::vec::Vec;
use core::fmt;

use super::stat_explanation::describe_tag;
use super::{Effects, LiveEffect};
use crate::call::{Application, Effect, IntoApplication};
use crate::refusal::Refusal;
use crate::rules::{CompiledRule, Modifier};
use crate::state::{Plan, State, View, stats};

/// The answer of [`explain_refusal`](crate::EffectSet::explain_refusal). It prints its causes or, if there
/// are none, the refusal.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct RefusalExplanation<'a, E: Effect, Src = ()> {
    /// What `apply` would answer.
    pub refusal: Refusal,
    /// All that leads to it. There is nothing to add for an invalid number, for example.
    pub causes: Vec<RefusalCause<'a, E, Src>>,
}

/// One cause in a [`RefusalExplanation`]. A tag is `None` if only a file has a name for it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum RefusalCause<'a, E: Effect, Src = ()> {
    /// The rule requires this tag, and the entity lacks it.
    MissingTag(Option<E::Tag>),
    /// This effect blocks it.
    BlockedBy(LiveEffect<'a, E, Src>),
    /// This effect modifies the factor on its duration, which starts at 1.
    ResistedBy(LiveEffect<'a, E, Src>, Modifier),
    /// The ladder of a tag multiplies its duration.
    Ladder {
        /// The ladder's tag.
        tag: Option<E::Tag>,
        /// The step that it would take, from 1.
        step: usize,
        /// That step's factor.
        factor: f64,
    },
    /// The application's own [factor](Application::scaled) multiplies its duration.
    Scaled(f64),
    /// This instance of the same effect, or this member of its evicting group, is at least as good.
    OutrankedBy(LiveEffect<'a, E, Src>),
}

impl<'a, E: Effect, Src: Clone + PartialEq> Effects<'a, E, Src> {
    /// Why applying would be refused, or `None` if it would not.
    pub fn explain_refusal(
        self,
        application: impl IntoApplication<E, Src>,
    ) -> Option<RefusalExplanation<'a, E, Src>> {
        let (application, rules, blank) =
            (application.into(), self.rules.compiled(), State::default());
        let refusal = self.can_apply(application.clone()).result().err()?;
        let view = View::new(self.state.unwrap_or(&blank), rules, self.now);
        let causes = rules
            .rule_for(&application)
            .map(|rule| self.list_causes(view, rule, &application, refusal));
        Some(RefusalExplanation { refusal, causes: causes.unwrap_or_default() })
    }

    fn list_causes(
        self,
        view: View<'_, E, Src>,
        rule: &CompiledRule,
        application: &Application<E, Src>,
        refusal: Refusal,
    ) -> Vec<RefusalCause<'a, E, Src>> {
        let (View { state, rules, .. }, mut causes) = (view, Vec::new());
        let row = |index: usize| self.row(self.state?.instances.get(index)?);
        let blocker = view.plan(rules, application).err().and_then(|refused| refused.blocker);
        match refusal {
            Refusal::MissingTag => {
                let missing = rule.requires.without(state.tags(rules));
                causes.extend(missing.iter().map(|tag| RefusalCause::MissingTag(rules.tag(tag))));
            }
            Refusal::Immune if let Some(blocker) = blocker => {
                causes.extend(row(blocker).map(RefusalCause::BlockedBy))
            }
            Refusal::Immune => {
                let mut resistances = stats::Contributions::new();
                stats::resistances(&mut resistances, state, &rule.labels, rules);
                causes.extend(resistances.iter().filter_map(|entry| {
                    Some(RefusalCause::ResistedBy(
                        row(entry.index)?,
                        entry.modifier.round_to_decimal(),
                    ))
                }));
                if let Some(ladder) = rule.ladder
                    && let (step, factor) = view.next_ladder_step(ladder)
                    && factor != 1.0
                {
                    let tag = rules.tag(rules.ladders[usize::from(ladder)].tag);
                    causes.push(RefusalCause::Ladder { tag, step: step + 1, factor });
                }
                causes.extend(
                    (application.factor != 1.0).then_some(RefusalCause::Scaled(application.factor)),
                );
            }
            Refusal::Outranked | Refusal::NoChange => {
                let plan = Plan::new(rule, application);
                let joined = plan.find_joined(application, &state.instances, rules);
                let rivals = view.instances().map(|entry| entry.0).filter(|&index| {
                    joined.map_or_else(
                        || view.is_rival(index, application, rule),
                        |joined| joined == index,
                    )
                });
                causes.extend(rivals.filter_map(row).map(RefusalCause::OutrankedBy));
            }
            _ => {}
        }
        causes
    }
}

impl<E: Effect, Src: fmt::Debug> fmt::Display for RefusalCause<'_, E, Src> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::MissingTag(tag) => {
                write!(f, "it requires {}, which the target lacks", describe_tag(tag))
            }
            Self::BlockedBy(effect) => write!(f, "{effect} blocks it"),
            Self::ResistedBy(effect, modifier) => write!(f, "{effect} resists it ({modifier})"),
            Self::Ladder { tag, step, factor } => {
                write!(f, "the ladder of {} is at step {step} (×{factor})", describe_tag(tag))
            }
            Self::Scaled(factor) => write!(f, "it is scaled (×{factor})"),
            Self::OutrankedBy(effect) => write!(f, "it does not improve on {effect}"),
        }
    }
}

impl<E: Effect, Src: fmt::Debug> fmt::Display for RefusalExplanation<'_, E, Src> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Some((first, others)) = self.causes.split_first() else { return self.refusal.fmt(f) };
        first.fmt(f)?;
        others.iter().try_for_each(|cause| write!(f, ", and {cause}"))
    }
}
