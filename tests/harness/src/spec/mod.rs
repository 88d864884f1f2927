//! Rules as plain data, which the model reads and the library's rules are built from.

mod random;
mod random_modifiers;
mod random_triggers;
mod rules;

use statusfx::{EndReason, Grouping, Instances, Merge, Modifier, Reapply, StackExpiry};

use crate::effect::STATS;
use crate::ops::{ApplicationSpec, Selector, SelectorKind};

#[derive(Clone, Debug, Default)]
pub struct Specs {
    pub kinds: Vec<Spec>,
    pub groups: Vec<Group>,
    pub ladders: Vec<Ladder>,
    /// Of stat 0.
    pub clamp: Option<(f64, f64)>,
    /// Stats, as bits.
    pub watched: u8,
    /// The default of each stat that has a stored base.
    pub bases: [Option<f64>; STATS as usize],
    /// Those that every entity has.
    pub modifiers: Vec<ModifierSpec>,
    /// A child and its parent. A [`Spec`] that has the child lists the parent too, but its rule does not.
    pub parent_tag: Option<(u8, u8)>,
}

impl std::fmt::Display for Specs {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        (0..).zip(&self.kinds).try_for_each(|(kind, spec)| writeln!(f, "kind {kind}: {spec:?}"))?;
        write!(f, "{:?}", Self { kinds: Vec::new(), ..self.clone() })
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Group {
    pub evicts: bool,
    pub grouping: Grouping,
}

#[derive(Clone, Debug)]
pub struct Ladder {
    pub tag: u8,
    pub factors: Vec<f64>,
    pub window: u64,
}

/// One rule. Times are ticks, and sets of tags are bits.
#[derive(Clone, Debug, Default)]
pub struct Spec {
    pub duration: Option<u64>,
    pub instant: bool,
    pub levels: Vec<LevelSpec>,
    pub strength: Option<f32>,
    pub potency: Option<f32>,
    pub signed: bool,
    pub instances: Instances,
    pub reapply: Option<Reapply<u64>>,
    pub merge: Option<Merge>,
    pub stacks: u32,
    pub expiry: StackExpiry,
    pub period: Option<u64>,
    pub pulse_on_apply: bool,
    pub restart_phase: bool,
    pub proportional: bool,
    pub group: Option<u8>,
    pub rank: Option<f32>,
    pub waits: bool,
    pub is: u8,
    pub grants: u8,
    pub requires: u8,
    pub blocks: u8,
    pub removes: u8,
    /// A kind and a payload.
    pub blocks_effect: Option<(u8, u8)>,
    pub removes_effect: Option<(u8, u8)>,
    pub suppressed_by: u8,
    pub resists: Vec<ModifierSpec>,
    pub charges: Option<f64>,
    pub modifiers: Vec<ModifierSpec>,
    pub triggers: Vec<Trigger>,
    pub ends_with_source: bool,
    pub ignores_rate: bool,
}

impl Spec {
    pub fn labels(&self) -> u8 {
        self.is | self.grants
    }

    pub fn keeps_stack_magnitudes(&self) -> bool {
        self.merge.is_none() && self.stacks > 1 && self.reapply != Some(Reapply::StrongerReplaces)
    }

    /// Whether stacks keep their magnitudes and share a timer.
    pub fn mixes_stacks(&self) -> bool {
        self.keeps_stack_magnitudes() && !self.has_own_timers()
    }

    pub fn has_own_timers(&self) -> bool {
        self.expiry == StackExpiry::OwnTimers
    }

    pub fn keeps_magnitudes(&self) -> bool {
        let is_plain = self.merge.is_none() && self.stacks == 1;
        self.reapply.map_or(is_plain, |reapply| reapply == Reapply::StrongestCounts)
    }

    pub fn sums(&self) -> bool {
        self.merge == Some(Merge::Sum)
    }

    pub fn is_shield(&self) -> bool {
        let counts_down = |trigger: &Trigger| {
            let mut actions = trigger.actions.iter().map(|step| step.action);
            matches!(trigger.cause, Cause::Signal(_) | Cause::Blocked)
                && actions.any(|action| matches!(action, Action::AddCharges(..0.0)))
        };
        self.charges.is_some() && !self.triggers.iter().any(counts_down)
    }

    pub fn highest_level(&self) -> u8 {
        self.levels.len().max(1) as u8
    }

    fn level(&self, level: u8) -> Option<&LevelSpec> {
        self.levels.get(usize::from(level).checked_sub(1)?)
    }

    pub fn duration_at(&self, level: u8) -> Option<u64> {
        self.level(level).and_then(|level_spec| level_spec.duration).or(self.duration)
    }

    pub fn period_at(&self, level: u8) -> Option<u64> {
        self.level(level).and_then(|level_spec| level_spec.period).or(self.period)
    }

    pub fn potency_at(&self, level: u8) -> f32 {
        self.level(level).and_then(|level_spec| level_spec.potency).or(self.potency).unwrap_or(1.0)
    }

    pub fn charges_at(&self, level: u8) -> Option<f64> {
        self.level(level).and_then(|level_spec| level_spec.charges).or(self.charges)
    }

    pub fn modifiers_at(&self, level: u8) -> impl Iterator<Item = &ModifierSpec> {
        let own = self.level(level).map_or(&[][..], |level_spec| &level_spec.modifiers);
        let stays =
            move |modifier: &&ModifierSpec| own.iter().all(|other| other.target != modifier.target);
        self.modifiers.iter().filter(stays).chain(own)
    }
}

/// The fields of its rule that a level replaces.
#[derive(Clone, Debug, Default)]
pub struct LevelSpec {
    pub duration: Option<u64>,
    pub period: Option<u64>,
    pub potency: Option<f32>,
    pub charges: Option<f64>,
    pub modifiers: Vec<ModifierSpec>,
}

/// A modifier of a stat, or of the resistance to a tag.
#[derive(Clone, Debug)]
pub struct ModifierSpec {
    pub target: u8,
    pub modifier: Modifier,
    pub scale: Scale,
    pub family: Option<u8>,
    pub per_stat: Option<u8>,
    pub has: u8,
    pub lacks: u8,
}

impl ModifierSpec {
    pub fn constructor(&self) -> fn(f64) -> Modifier {
        match self.modifier {
            Modifier::Add(_) => Modifier::Add,
            Modifier::Percent(_) => Modifier::Percent,
            Modifier::Multiply(_) => Modifier::Multiply,
            Modifier::Override(_) => Modifier::Override,
            Modifier::AtLeast(_) => Modifier::AtLeast,
            Modifier::AtMost(_) => Modifier::AtMost,
        }
    }
}

#[derive(Clone, Debug)]
pub enum Scale {
    Linear,
    Fixed,
    Diminishing(f64),
    Levels(Vec<f64>),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Trigger {
    pub cause: Cause,
    pub has: u8,
    pub lacks: u8,
    pub cooldown: Option<u64>,
    pub min_amount: Option<f32>,
    pub every: Option<u32>,
    pub actions: Vec<ScaledAction>,
}

impl Trigger {
    /// One action, and no conditions.
    pub fn plain(cause: Cause, action: Action) -> Self {
        let actions = vec![ScaledAction {
            action,
            times_strength: false,
            times_amount: false,
            inherits_level: false,
        }];
        Self { cause, has: 0, lacks: 0, cooldown: None, min_amount: None, every: None, actions }
    }

    pub fn has_state(&self) -> bool {
        self.cooldown.is_some() || self.every.is_some()
    }

    /// Whether the two have the same cause, and the same kinds of action on the same names.
    pub fn has_same_actions(&self, other: &Self) -> bool {
        let outline = |step: &ScaledAction| {
            let name = match step.action {
                Action::Apply(application) | Action::Aim(application) => {
                    Some(SelectorKind::Effect(application.kind, 0))
                }
                Action::Remove(selector) => Some(selector.selector_kind),
                Action::Shorten(_, target) | Action::Extend(_, target) => {
                    target.map(|selector| selector.selector_kind)
                }
                _ => None,
            };
            let name = name.map(|selector_kind| {
                if let SelectorKind::Effect(kind, _) = selector_kind {
                    SelectorKind::Effect(kind, 0)
                } else {
                    selector_kind
                }
            });
            (std::mem::discriminant(&step.action), name)
        };
        self.cause == other.cause
            && self.actions.iter().map(outline).eq(other.actions.iter().map(outline))
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Cause {
    Started,
    Applied,
    Pulsed,
    Expired,
    Ended,
    EndedBy(EndReason),
    Stacks(u32),
    Blocked,
    Signal(u8),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ScaledAction {
    pub action: Action,
    pub times_strength: bool,
    pub times_amount: bool,
    pub inherits_level: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Action {
    Apply(ApplicationSpec),
    Aim(ApplicationSpec),
    Remove(Selector),
    End,
    AddStacks(i32),
    AddCharges(f64),
    Pulse,
    /// With no target, these act on the trigger's own effect.
    Shorten(DurationSpec, Option<Selector>),
    Extend(DurationSpec, Option<Selector>),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum DurationSpec {
    Fixed(u64),
    /// A share of the remaining time of these effects, or else of the trigger's own.
    Share(f64, Option<Selector>),
}

/// Whether a modifier grows with its effect's power.
pub fn scales(modifier: Modifier) -> bool {
    matches!(modifier, Modifier::Add(_) | Modifier::Percent(_) | Modifier::Multiply(_))
}
