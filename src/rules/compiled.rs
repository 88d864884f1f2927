//! One level of one rule, as the engine reads it: times in ticks, and tags and stats by index.

use alloc::{borrow::Cow, vec::Vec};
use core::cmp::Ordering;

use super::{
    Cause, CompiledModifier, Do, EffectMask, EffectRef, Grouping, Instances, StackExpiry, TagSet,
};
use crate::call::{Application, Select};
use crate::event::{Change, EndReason};
use crate::refusal::Refusal;
use crate::time::{Renewal, Span, Speed};

/// How strongly an effect was applied.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Magnitude {
    pub level: u8,
    pub strength: f32,
    pub potency: f32,
    /// Which of its numbers follow a patch of the rules. They change no result until then.
    pub flags: u8,
}

impl Magnitude {
    /// The application gave the potency, so a patch leaves it alone.
    pub const OWN_POTENCY: u8 = 1;
    /// The application took an endless duration from its rule, so a patch can end it.
    pub const ENDLESS_BY_RULE: u8 = 2;

    /// With this `flag` as it is in `flags`.
    #[inline]
    pub fn with_flag(self, flag: u8, flags: u8) -> Self {
        Self { flags: self.flags & !flag | flags & flag, ..self }
    }

    #[inline]
    pub fn has_same_numbers(self, other: Self) -> bool {
        Self { flags: other.flags, ..self } == other
    }

    /// The stronger magnitude is the greater: by level, then by what a pulse deals, then by strength. Signs
    /// make no difference.
    #[inline]
    pub fn compare(self, other: Self) -> Ordering {
        // The bits of floats with no sign order as the floats do.
        let key = |Self { level, strength, potency, .. }| {
            let [amount, strength, potency] =
                [strength * potency, strength, potency].map(|size| u64::from(size.abs().to_bits()));
            u128::from(u64::from(level) << 32 | amount) << 64 | u128::from(strength << 32 | potency)
        };
        key(self).cmp(&key(other))
    }
}

/// Tests the `condition` of one of an application's less common stages.
///
/// Applying is written once, and instantiated twice. With `OPTIONS` false these stages compile to
/// nothing, and [`CompiledRule::needs_options`] must have ruled out every such condition.
#[inline(always)]
pub(crate) fn uses_option<const OPTIONS: bool>(condition: bool) -> bool {
    debug_assert!(OPTIONS || !condition, "`needs_options` has missed an option");
    OPTIONS && condition
}

/// Which magnitude stands when an application joins an instance.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum MagnitudePolicy {
    Newest,
    /// The newest, unless its level is lower.
    NewestUnlessLower,
    /// Each stack keeps its own, and the instance shows the strongest.
    PerStack,
    Strongest,
    Sum,
    /// The instance keeps weaker magnitudes that last longer, as sub timers.
    StrongestCounts,
    StrongerReplaces,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Membership {
    pub group: u16,
    pub evicts: bool,
    pub grouping: Grouping,
}

// The fields that every application reads come first.
#[repr(C)]
pub(crate) struct CompiledRule {
    /// Its index in the table, and that of its level 1.
    pub index: u32,
    pub effect_index: u32,
    pub level: u8,
    /// How many levels there are. Those after the first lie side by side, from `second_level`.
    pub levels: u8,
    /// Whether the rules list it. If not, it is the default rule.
    pub listed: bool,
    pub signed: bool,
    pub instances: Instances,
    pub magnitude_policy: MagnitudePolicy,
    pub stack_expiry: StackExpiry,
    /// Whether two sources can never share an instance.
    pub separates_sources: bool,
    pub grants_tags: bool,
    pub has_triggers: bool,
    /// The [`Magnitude::flags`] of an application that gives no duration.
    pub duration_flags: u8,
    /// The [`trigger_bit`](Change::trigger_bit) of each change that can fire one of its triggers.
    pub trigger_bits: u8,
    /// Whether every application of it uses an option. See [`uses_option`].
    pub has_options: bool,
    /// The effects and flags of an entity with which an application of it does.
    pub option_triggers: EffectMask,
    pub second_level: u32,
    pub strength: f32,
    pub potency: f32,
    pub stack_limit: u32,
    /// A bit for each of the first 64 stats that it modifies, or whose conditions its tags meet.
    pub stats: u64,
    /// In level 1: the same for all levels together.
    pub stats_of_any_level: u64,
    /// Its own bit.
    pub bit: EffectMask,
    /// The effects that block it, those that resist it, and those that it removes.
    pub blocked_by: EffectMask,
    pub resisted_by: EffectMask,
    pub removed: EffectMask,
    /// The other effects that can make it dormant, or that it can. Its own kind counts as `DUPLICATE`.
    pub dormancy_peers: EffectMask,
    pub period: Option<Span>,
    /// Zero for an instant effect.
    pub duration: Option<Span>,
    pub renewal: Renewal,
    /// By index.
    pub modifiers: Vec<CompiledModifier>,
    pub grants: TagSet,

    pub instant: bool,
    pub pulse_on_apply: bool,
    pub restart_phase: bool,
    pub partial_last_pulse: bool,
    pub waits_while_dormant: bool,
    pub ignores_rate: bool,
    pub ends_with_source: bool,
    /// Whether it does, or its triggers may lead to an effect that does.
    pub tracks_source: bool,
    /// Whether it requires a tag, or has a ladder or an evicting group.
    pub has_preconditions: bool,
    /// Whether a trigger of its fires as time passes.
    pub has_timed_triggers: bool,
    /// Whether its charges are for the game to spend. Otherwise its own triggers count them down.
    pub is_shield: bool,
    pub charges: Option<f64>,
    pub ladder: Option<u8>,
    pub group: Option<Membership>,
    pub rank: Option<f32>,
    pub triggers: Vec<Trigger>,
    /// What it is, and what it grants.
    pub labels: TagSet,
    pub requires: TagSet,
    pub blocks: Targets,
    pub removes: Targets,
    pub suppressed_by: TagSet,
    pub resists: Vec<CompiledModifier>,
    pub name: Cow<'static, str>,
    /// Stands for the name in a state's hash.
    pub name_hash: u64,
}

/// What a rule blocks or removes.
pub(crate) struct Targets {
    pub tags: TagSet,
    /// Each names one effect.
    pub effects: Vec<Select<EffectRef>>,
}

impl Targets {
    pub fn is_empty(&self) -> bool {
        self.tags.is_empty() && self.effects.is_empty()
    }
}

pub(crate) struct Trigger {
    pub cause: Cause,
    /// See [`Cause::to_change_bits`].
    pub change_bits: u8,
    pub has: TagSet,
    pub lacks: TagSet,
    /// The effects that grant any tag in `has` or `lacks`.
    pub granters: EffectMask,
    pub cooldown: Option<Span>,
    pub min_amount: Option<f32>,
    pub every: u32,
    pub actions: Vec<Do<EffectRef>>,
    pub key: TriggerKey,
}

impl Cause {
    /// The [`trigger_bit`](Change::trigger_bit) of each change that can be this cause.
    pub(crate) fn to_change_bits(self) -> u8 {
        let changes: &[Change<()>] = match self {
            Self::Started => &[Change::Started],
            Self::Applied => &[Change::Started, Change::Reapplied],
            Self::Stacks(_) => {
                &[Change::Started, Change::Reapplied, Change::StacksChanged { from: 0 }]
            }
            Self::Pulsed => &[Change::Pulsed { count: 1, weight: 1.0 }],
            Self::Ended(_) => &[Change::Ended(EndReason::Expired)],
            Self::Blocked => &[Change::Blocked],
            Self::Signal(_) => &[],
        };
        changes.iter().fold(0, |bits, change| bits | change.trigger_bit())
    }
}

impl Trigger {
    /// Whether an instance keeps a cooldown or a count for it.
    pub fn has_state(&self) -> bool {
        self.cooldown.is_some() || self.every > 1
    }
}

/// What a trigger is known by after a patch, since it has no name. It is three hashes side by side:
/// of its cause, of what its actions are, and of all the rest.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(transparent))]
pub(crate) struct TriggerKey(pub u64);

impl TriggerKey {
    /// The bits to compare, from the closest likeness to the loosest.
    pub const LIKENESSES: [u64; 3] = [!0, !0 << 16, !0 << 32];

    /// It has 53 bits, so that any format holds it exactly.
    pub fn new(cause: u64, actions: u64, rest: u64) -> Self {
        Self(cause >> 43 << 32 | actions >> 48 << 16 | rest >> 48)
    }
}

impl CompiledRule {
    #[inline]
    pub fn evicting_group(&self) -> Option<Membership> {
        self.group.filter(|membership| membership.evicts)
    }

    /// Whether an expiry can do more than end the instance: drop one stack, or give a last pulse.
    #[inline]
    pub fn expires_in_steps(&self) -> bool {
        self.stack_expiry == StackExpiry::OneAtATime || self.partial_last_pulse
    }

    #[inline(always)]
    pub fn may_react_to<Tag>(&self, change: &Change<Tag>) -> bool {
        self.trigger_bits & change.trigger_bit() != 0
    }

    #[inline]
    pub fn listens_for(&self, cause: Cause) -> bool {
        self.triggers.iter().any(|trigger| trigger.cause == cause)
    }

    #[inline]
    pub fn takes_strength(&self, strength: f32) -> bool {
        self.takes_potency(strength) && (strength != 0.0 || self.charges.is_none())
    }

    #[inline]
    pub fn takes_potency(&self, potency: f32) -> bool {
        potency.is_finite() && (potency >= 0.0 || self.signed)
    }

    /// Whether an application to an entity with this `mask` can reach a stage behind [`uses_option`].
    #[inline]
    pub fn needs_options<E, Src>(
        &self,
        application: &Application<E, Src>,
        mask: EffectMask,
    ) -> bool {
        self.has_options
            || mask.intersects(self.option_triggers)
            || application.factor.to_bits() != 1f64.to_bits()
            || application.charges.is_some()
            || application.pulse_speed.is_some()
            || application.restart_phase.is_some()
    }

    /// The magnitude of an application of this level.
    #[inline]
    pub fn magnitude<E, Src>(&self, application: &Application<E, Src>) -> Magnitude {
        let strength = application.strength.unwrap_or(self.strength);
        Magnitude {
            level: self.level,
            strength,
            potency: application.potency.unwrap_or(self.potency),
            flags: (Magnitude::OWN_POTENCY * u8::from(application.potency.is_some()))
                | application.duration.map_or(self.duration_flags, |_| 0),
        }
    }

    /// Checks the numbers of an application of this level, and gives its duration before resistance.
    #[inline(always)]
    pub fn check<const OPTIONS: bool, E, Src>(
        &self,
        application: &Application<E, Src>,
    ) -> Result<Span, Refusal> {
        let refuse_if = |is_bad, refusal| if is_bad { Err(refusal) } else { Ok(()) };
        let refuse_option_if = |is_bad, refusal| refuse_if(uses_option::<OPTIONS>(is_bad), refusal);
        let takes_charges =
            |charges: f64| self.charges.is_some() && charges.is_finite() && charges > 0.0;
        refuse_if(
            application.strength.is_some_and(|strength| !self.takes_strength(strength)),
            Refusal::BadStrength,
        )?;
        refuse_if(
            application.potency.is_some_and(|potency| !self.takes_potency(potency)),
            Refusal::BadPotency,
        )?;
        refuse_option_if(
            application.charges.is_some_and(|charges| !takes_charges(charges)),
            Refusal::BadCharges,
        )?;
        refuse_option_if(!(0.0..f64::INFINITY).contains(&application.factor), Refusal::BadFactor)?;
        refuse_if(application.stacks == 0, Refusal::BadAmount)?;
        refuse_option_if(
            application.pulse_speed.is_some_and(|speed| Speed::of_pulses(speed).is_none()),
            Refusal::BadSpeed,
        )?;
        refuse_option_if(
            self.instant && (application.duration.is_some() || application.pulse_speed.is_some()),
            Refusal::Instant,
        )?;
        application.duration.transpose()?.or(self.duration).ok_or(Refusal::NoDuration)
    }
}
