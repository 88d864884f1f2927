//! Draws triggers that make sense beside the rules.

use fastrand::Rng;
use statusfx::EndReason::{Cleansed, Depleted, Evicted, Removed};

use super::random::some_tags;
use super::{Action, Cause, DurationSpec, ScaledAction, Spec, Specs, Trigger};
use crate::effect::{ENDLESS, KINDS, SIGNALS, TAGS, TimeScale, maybe, pick, tags};
use crate::ops::{ApplicationSpec, Selector, SelectorKind, random_effect};

impl Specs {
    pub(super) fn trigger(&self, kind: u8, rng: &mut Rng, scale: &TimeScale) -> Trigger {
        let spec = &self.kinds[usize::from(kind)];
        let cause = match rng.u8(..if spec.instant { 6 } else { 11 }) {
            0 => Cause::Started,
            1 => Cause::Applied,
            2 | 3 if spec.period.is_some() || spec.instant => Cause::Pulsed,
            4 => Cause::Expired,
            5 if spec.instant || rng.bool() => Cause::Ended,
            5 => Cause::EndedBy(pick(rng, &[Cleansed, Depleted, Evicted, Removed])),
            6 => Cause::Stacks(rng.u32(1..=spec.stacks)),
            7 | 8 if spec.blocks != 0 || spec.blocks_effect.is_some() => Cause::Blocked,
            _ => Cause::Signal(rng.u8(..SIGNALS)),
        };
        let granted = self.all(|spec| spec.grants);
        let has = some_tags(rng, 6) & granted;
        let repeats = !spec.instant
            && !matches!(cause, Cause::Started | Cause::Expired | Cause::Ended | Cause::EndedBy(_));
        let cooldown = |rng: &mut Rng| {
            maybe(rng, 8, |_| ENDLESS).unwrap_or(scale.random_duration(rng, &[1, 2, 5, 13]))
        };
        Trigger {
            cause,
            has,
            lacks: some_tags(rng, 6) & granted & !has,
            cooldown: maybe(rng, 3, cooldown).filter(|_| repeats),
            min_amount: maybe(rng, 5, |rng| pick(rng, &[0.7, 1.0, 2.0]))
                .filter(|_| has_amount(cause)),
            every: maybe(rng, 5, |rng| rng.u32(2..=3)).filter(|_| repeats),
            actions: (0..rng.u8(1..3)).map(|_| self.action(kind, cause, rng, scale)).collect(),
        }
    }

    /// An application that the rule of `kind` has no objection to.
    fn valid_application(&self, kind: u8, rng: &mut Rng, scale: &TimeScale) -> ApplicationSpec {
        let spec = &self.kinds[usize::from(kind)];
        ApplicationSpec {
            duration: (!spec.instant).then_some(scale.random_duration(rng, &[1, 2, 3, 5])),
            level: rng.u8(1..=spec.highest_level()),
            strength: maybe(rng, 3, |rng| pick(rng, &[0.5, 2.0])),
            potency: maybe(rng, 5, |_| 3.0),
            charges: spec.charges.and(maybe(rng, 3, |_| 4.0)),
            stacks: pick(rng, &[1, 1, 2]),
            payload: pick(rng, &[0, 9]),
            ..ApplicationSpec::of(kind)
        }
    }

    /// A selection of something that the rules have.
    fn valid_selector(&self, rng: &mut Rng) -> Selector {
        let tag = tags(self.all(Spec::labels)).nth(rng.u8(..TAGS).into());
        let (kind, payload) = random_effect(rng);
        match rng.u8(..5) {
            0..2 => Selector::of(SelectorKind::Effect(kind, payload)),
            _ => Selector {
                first: maybe(rng, 2, |_| 1),
                except: maybe(rng, 4, |_| SelectorKind::Effect(kind, payload)),
                ..Selector::of(tag.map_or(SelectorKind::All, |tag| SelectorKind::Tag(tag.0)))
            },
        }
    }

    fn action(&self, kind: u8, cause: Cause, rng: &mut Rng, scale: &TimeScale) -> ScaledAction {
        let spec = &self.kinds[usize::from(kind)];
        let is_live =
            !spec.instant && !matches!(cause, Cause::Expired | Cause::Ended | Cause::EndedBy(_));
        // Seldom itself, which mostly makes a chain that has to be cut.
        let other = (kind + rng.u8(1..KINDS) + u8::from(rng.u8(..8) == 0)) % KINDS;
        let application = self.valid_application(other, rng, scale);
        let action = match rng.u8(..15) {
            0 => Action::Aim(application),
            1 | 2 => Action::Remove(self.valid_selector(rng)),
            3 if is_live => Action::End,
            4 | 5 if is_live && spec.stacks > 1 => {
                Action::AddStacks(pick(rng, &[-2, -1, -1, 1, 2]))
            }
            4 | 5 if is_live => Action::AddStacks(pick(rng, &[-2, -1])),
            6 | 7 if is_live && spec.charges.is_some() => {
                Action::AddCharges(pick(rng, &[-4.0, -1.0, 2.5]))
            }
            8 | 9 if cause != Cause::Pulsed => Action::Pulse,
            10..13 => {
                let target = (!is_live || rng.bool()).then(|| self.valid_selector(rng));
                let of = (spec.instant || rng.bool()).then(|| self.valid_selector(rng));
                let duration = match rng.bool() {
                    true => DurationSpec::Fixed(scale.random_duration(rng, &[1, 2, 4])),
                    false => DurationSpec::Share(pick(rng, &[0.5, 1.0]), of),
                };
                // A share that extends again and again would grow without bound, and so would its drift.
                let can_extend = matches!(duration, DurationSpec::Fixed(_))
                    || matches!(cause, Cause::Signal(_) | Cause::Started);
                if can_extend && rng.bool() {
                    Action::Extend(duration, target)
                } else {
                    Action::Shorten(duration, target)
                }
            }
            _ => Action::Apply(application),
        };
        let has_number = !matches!(action, Action::End | Action::Remove(_));
        ScaledAction {
            action,
            times_strength: has_number && !matches!(action, Action::Pulse) && rng.u8(..4) == 0,
            times_amount: has_number && has_amount(cause) && rng.u8(..3) == 0,
            inherits_level: matches!(action, Action::Apply(_) | Action::Aim(_))
                && application.level == 1
                && rng.u8(..3) == 0,
        }
    }
}

fn has_amount(cause: Cause) -> bool {
    matches!(cause, Cause::Signal(_) | Cause::Pulsed)
}
