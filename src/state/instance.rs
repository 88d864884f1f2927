use crate::call::{Effect, InstanceId};
use crate::event::{Change, Event, EventRole, Numbers};
use crate::number::{power, to_decimal};
use crate::rules::{CompiledRule, CompiledRules, Magnitude, RuleTable};
use crate::time::{Countdown, Moment, NEVER};

/// One effect on one entity, in 48 bytes for a plain enum. Rarely used state is in the extension.
#[derive(Clone, Debug)]
pub(crate) struct Instance<E, Src> {
    /// If it has sub timers, this ends with the first of them.
    pub timer: Countdown,
    /// `NEVER` without a period. It falls behind while dormant, and is caught up afterwards.
    pub next_pulse: u64,
    pub strength: f32,
    pub stacks: u32,
    pub potency: f32,
    /// The index of its rule in the rule table, which also says its level. The highest byte holds the
    /// flags of its magnitude.
    rule: u32,
    pub effect: E,
    pub source: Option<Src>,
    id_low: u32,
    id_high: u8,
    flags: u8,
}

#[derive(Clone, Copy)]
pub(crate) enum Flag {
    Paused = 1,
    Dormant = 2,
    /// Its deadlines are on a clock that stands at zero.
    Frozen = 4,
    /// Its deadlines are on the entity's own clock.
    Local = 8,
    /// It has ended, and stays only until the entity has settled.
    Ended = 16,
    /// It was active when the entity last settled.
    WasActive = 32,
    /// The extension may have its pulse timing, or the magnitudes of its stacks. This flag and the next
    /// let other instances skip the lookup.
    OwnPulse = 64,
    SubTimers = 128,
}

impl<E, Src> Instance<E, Src> {
    /// One stack at the rule's own magnitude, on the store's clock and with no pulse.
    #[inline]
    pub fn new(
        id: InstanceId,
        effect: E,
        source: Option<Src>,
        rule: &CompiledRule,
        timer: Countdown,
    ) -> Self {
        Self {
            timer,
            next_pulse: NEVER,
            strength: rule.strength,
            potency: rule.potency,
            stacks: 1,
            rule: rule.index,
            effect,
            source,
            id_low: id.get() as u32,
            id_high: (id.get() >> 32) as u8,
            flags: 0,
        }
    }

    #[inline]
    pub fn id(&self) -> InstanceId {
        InstanceId::new(u64::from(self.id_high) << 32 | u64::from(self.id_low))
    }

    #[cfg(feature = "serde")]
    pub fn set_id(&mut self, id: InstanceId) {
        (self.id_low, self.id_high) = (id.get() as u32, (id.get() >> 32) as u8);
    }

    #[inline]
    pub fn rule<'a>(&self, rules: &'a RuleTable) -> &'a CompiledRule {
        &rules.all[self.rule as usize & 0xff_ffff]
    }

    #[inline]
    pub fn magnitude(&self, rules: &RuleTable) -> Magnitude {
        let Self { strength, potency, .. } = *self;
        Magnitude {
            level: self.rule(rules).level,
            strength,
            potency,
            flags: (self.rule >> 24) as u8,
        }
    }

    /// `rule` is its rule at the level of `magnitude`.
    #[inline]
    pub fn set_magnitude(&mut self, magnitude: Magnitude, rule: &CompiledRule) {
        (self.strength, self.potency) = (magnitude.strength, magnitude.potency);
        self.rule = rule.index
            | u32::from(magnitude.flags & (Magnitude::OWN_POTENCY | rule.duration_flags)) << 24;
    }

    #[inline]
    pub fn is(&self, flag: Flag) -> bool {
        self.flags & flag as u8 != 0
    }

    #[inline]
    pub fn flags(&self) -> u8 {
        self.flags
    }

    #[inline]
    pub fn is_any<const N: usize>(&self, flags: [Flag; N]) -> bool {
        self.flags & flags.into_iter().fold(0, |mask, flag| mask | flag as u8) != 0
    }

    /// Returns whether that changed it.
    #[inline]
    pub fn set(&mut self, flag: Flag, on: bool) -> bool {
        let changes = self.is(flag) != on;
        self.flags = if on { self.flags | flag as u8 } else { self.flags & !(flag as u8) };
        changes
    }

    #[inline]
    pub fn is_active(&self) -> bool {
        !(self.is(Flag::Dormant) | self.is(Flag::Ended))
    }

    /// Whether it is settled and active, runs on the store's clock, and keeps no timer in the extension.
    #[inline]
    pub fn is_regular(&self) -> bool {
        self.flags == Flag::WasActive as u8
    }

    /// When its next event falls due, on the clock that it is on.
    #[inline]
    pub fn deadline(&self) -> u64 {
        if self.is_any([Flag::Frozen, Flag::Dormant]) {
            core::hint::cold_path();
            return if self.is(Flag::Frozen) { NEVER } else { self.timer.end };
        }
        self.timer.end.min(self.next_pulse)
    }

    /// What one plain pulse deals, if all its stacks are alike.
    #[inline]
    pub fn pulse_amount(&self) -> f64 {
        power(self.strength, self.stacks) * to_decimal(self.potency)
    }

    /// An event about it that deals nothing. `timer` is counted from `now`.
    #[inline(always)]
    pub fn into_event(
        self,
        change: Change<E::Tag>,
        rules: &CompiledRules<E>,
        rule: &CompiledRule,
        now: u64,
        timer: Countdown,
    ) -> Event<E, Src>
    where
        E: Effect,
    {
        Event {
            at: Moment::new(now),
            change,
            id: Some(self.id()),
            dormant: self.is(Flag::Dormant),
            effect: self.effect,
            source: self.source,
            party: None,
            strength: self.strength,
            stacks: self.stacks,
            level: rule.level,
            triggered: false,
            role: EventRole::Ordinary,
            stat: None,
            dealt: 0.0,
            potency: self.potency,
            numbers: Numbers::from_timer(timer, None),
            data: rules.share_data(rule),
        }
    }
}
