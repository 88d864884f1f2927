use core::fmt;

use crate::call::{Application, Effect, InstanceId};
use crate::event::Change;
use crate::kinds::Kind;
use crate::number::{Formula, Number, Total, to_decimal};
use crate::rules::SharedData;
use crate::time::{Countdown, Moment, Span};

/// One thing that happened to an entity's effects, with the effect as that left it.
///
/// Calls and timers alike put their events in the store's one stream, which `tick` yields.
///
/// ```
/// use statusfx::{Change, EffectSet, EndReason, Rule, Rules};
///
/// statusfx::effects! { enum Fx { Poison } }
/// let rules = Rules::builder().effect(Fx::Poison, Rule::lasting(1.0).period(1.0)).build()?;
/// let mut orc = EffectSet::<Fx>::with_rules(&rules);
///
/// orc.apply(Fx::Poison);
/// let changes: Vec<_> = orc.tick(1.0).map(|event| event.change).collect();
/// let pulse = Change::Pulsed { count: 1, weight: 1.0 };
/// assert_eq!(changes, [Change::Started, pulse, Change::Ended(EndReason::Expired)]);
/// # Ok::<(), statusfx::RuleError>(())
/// ```
pub struct Event<E: Effect, Src = ()> {
    /// When it happened, on the store's clock.
    pub at: Moment<E::Time>,
    /// What happened.
    pub change: Change<E::Tag>,
    /// The instance that it happened to. A refused or aimed application has none.
    pub id: Option<InstanceId>,
    /// The effect, with its payload.
    pub effect: E,
    /// Who applied it or, for [`Change::Aimed`], whom it is for.
    pub source: Option<Src>,
    /// The other party of the [`Signal`](crate::Signal) that caused this, if one did.
    pub party: Option<Src>,
    /// How strongly it was applied.
    pub strength: f32,
    /// How many stacks it has or, if it ended, had.
    pub stacks: u32,
    /// Its [level](crate::Rule::levels), from 1.
    pub level: u8,
    /// Whether it was outranked or suppressed.
    pub dormant: bool,
    /// Whether a trigger caused this.
    pub triggered: bool,
    pub(crate) role: EventRole,
    pub(crate) stat: Option<E::Stat>,
    /// The effect's potency, and what this pulse deals in all. An aimed application that leaves its potency
    /// to the rule has an infinite one. For `StatChanged`, the two hold the bits of the stored base instead.
    pub(crate) potency: f32,
    pub(crate) dealt: f32,
    pub(crate) numbers: Numbers,
    pub(crate) data: SharedData<E>,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum EventRole {
    Ordinary,
    /// Its effect's triggers pass over it. This matters only during the call that made it.
    SkipsTriggers,
    /// See [`Event::is_correction`].
    Correction,
}

/// A stat's formula if the change is `StatChanged`, and otherwise a timer counted from the event's
/// stamp, with the charges of a refused or aimed application, those that were spent, or the exact total of
/// compacted pulses. The change is the discriminant.
#[derive(Clone, Copy, Debug, PartialEq, Hash)]
pub(crate) struct Numbers([u64; 4]);

impl Numbers {
    #[inline]
    pub fn from_timer(timer: Countdown, charges: Option<f64>) -> Self {
        Self([
            timer.end,
            timer.peak.ticks(),
            charges.is_some().into(),
            charges.map_or(0, f64::to_bits),
        ])
    }

    #[inline]
    pub fn from_formula(Formula { total, min, max }: Formula) -> Self {
        Self([total.factor, total.offset, min, max].map(f64::to_bits))
    }

    #[inline]
    pub fn to_formula(self) -> Formula {
        let [factor, offset, min, max] = self.0.map(f64::from_bits);
        Formula { total: Total { factor, offset }, min, max }
    }
}

// By hand, because a derived clone branches on the kind of change.
impl<E: Effect, Src: Clone> Clone for Event<E, Src> {
    #[inline(always)]
    fn clone(&self) -> Self {
        self.with_data(self.data.clone())
    }
}

impl<E: Effect, Src> Event<E, Src> {
    /// With its stamp moved from a clock that stands at `from` to one at `to`.
    pub(crate) fn moved(self, from: u64, to: u64) -> Self {
        Self { at: Moment::new((self.at.ticks() + to).saturating_sub(from)), ..self }
    }

    /// A copy that takes over its share of the rule's data.
    #[inline(always)]
    pub(crate) fn take(&mut self) -> Self {
        let (source, party, data) = (self.source.take(), self.party.take(), self.data.take());
        Self { effect: self.effect.clone(), source, party, data, ..*self }
    }

    /// A clone with this `data` in place of its own.
    #[inline(always)]
    pub(crate) fn with_data(&self, data: SharedData<E>) -> Self
    where
        Src: Clone,
    {
        let (source, party) = (self.source.clone(), self.party.clone());
        Self { effect: self.effect.clone(), source, party, data, ..*self }
    }

    pub(crate) fn map_sources(&mut self, mut map: impl FnMut(&Src) -> Src) {
        self.source.iter_mut().chain(&mut self.party).for_each(|source| *source = map(source));
    }

    /// Makes it another notice about its effect, which deals nothing.
    pub(crate) fn set_change(&mut self, change: Change<E::Tag>) {
        self.numbers = Numbers::from_timer(self.timer(), None);
        self.potency = if self.stat.is_some() { 0.0 } else { self.potency };
        (self.change, self.dealt, self.stat) = (change, 0.0, None);
    }

    /// Makes it the change of a stat that its effect caused.
    #[inline]
    pub(crate) fn set_stat_change(&mut self, stat: Option<E::Stat>, new: Formula, base: f64) {
        (self.change, self.stat, self.numbers) =
            (Change::StatChanged, stat, Numbers::from_formula(new));
        (self.party, self.triggered) = (None, false);
        [self.potency, self.dealt] =
            [0, 32].map(|shift| f32::from_bits((base.to_bits() >> shift) as u32));
    }

    /// For `StatChanged` only.
    #[inline]
    pub(crate) fn stored_base(&self) -> f64 {
        f64::from_bits(u64::from(self.dealt.to_bits()) << 32 | u64::from(self.potency.to_bits()))
    }

    /// Makes it a pulse of its effect, one plain pulse of which deals `amount`.
    #[inline]
    pub(crate) fn set_pulse(&mut self, count: u64, weight: f32, amount: f64) {
        self.dealt = (count as f64 * to_decimal(weight) * amount) as f32;
        self.change = Change::Pulsed { count, weight };
    }

    /// What a pulse deals: the effect's potency × the strength of all its stacks × the pulse's
    /// count and weight. It is zero for any other change.
    #[inline]
    pub fn potency(&self) -> f32 {
        if self.stat.is_some() { 0.0 } else { self.dealt }
    }

    /// How many charges were just taken off, as a shield absorbs a hit. It is zero for any change but
    /// [`Change::ChargesChanged`].
    ///
    /// ```
    /// use statusfx::{EffectSet, Rule, Rules};
    ///
    /// statusfx::effects! { enum Fx { Shield } }
    /// let rules = Rules::builder().effect(Fx::Shield, Rule::lasting(9.0).charges(50.0)).build()?;
    /// let mut orc = EffectSet::<Fx>::with_rules(&rules);
    ///
    /// orc.apply(Fx::Shield);
    /// orc.spend(Fx::Shield, 80);
    /// assert_eq!(orc.events().map(|event| event.charges_spent()).sum::<f64>(), 50.0);
    /// # Ok::<(), statusfx::RuleError>(())
    /// ```
    #[doc(alias = "absorbed")]
    pub fn charges_spent(&self) -> f64 {
        self.charges()
            .filter(|_| matches!(self.change, Change::ChargesChanged { .. }))
            .unwrap_or(0.0)
    }

    pub(crate) fn set_charges_spent(&mut self, spent: f64) {
        self.numbers = Numbers::from_timer(self.timer(), Some(spent).filter(|&spent| spent > 0.0));
    }

    /// The new [`stat_value`](crate::EffectSet::stat_value) of `stat`, if this event tells that it changed.
    #[inline]
    pub fn stat_value(&self, stat: E::Stat) -> Option<f64> {
        self.stat(stat, self.stored_base())
    }

    /// The new value of `stat` for this base, if this event tells that it changed.
    ///
    /// ```
    /// use statusfx::{EffectSet, Modifier, Rule, Rules};
    ///
    /// statusfx::effects! {
    ///     enum Fx { Slow }
    ///     enum Attr: Stat { Speed }
    /// }
    /// let slow = Rule::lasting(2.0).modifies(Attr::Speed, Modifier::Percent(-30.0));
    /// let rules = Rules::builder().effect(Fx::Slow, slow).watch(Attr::Speed).build()?;
    /// let mut orc = EffectSet::<Fx>::with_rules(&rules);
    ///
    /// orc.apply(Fx::Slow);
    /// let speeds = orc.tick(5.0).filter_map(|event| event.stat(Attr::Speed, 100));
    /// assert!(speeds.eq([70, 100]));
    /// # Ok::<(), statusfx::RuleError>(())
    /// ```
    #[inline]
    pub fn stat<N: Number>(&self, stat: E::Stat, base: N) -> Option<N> {
        self.stat
            .filter(|changed| changed.same_as(&stat))
            .map(|_| self.numbers.to_formula().of(base))
    }

    /// Whether it only reports how a state that was loaded, inserted or assigned differs from the one
    /// before. Nothing happened in the game, so you may want to play no sound for it.
    ///
    /// ```
    /// use statusfx::{Change, Effect, EffectSet, EntityId, Rules, StatusTable};
    ///
    /// statusfx::effects! { enum Fx { Poison } }
    /// let mut hero = EffectSet::<Fx>::with_rules(&Rules::default());
    /// hero.apply(Fx::Poison.lasting(5.0));
    /// hero.tick(1.0).for_each(drop);
    ///
    /// let mut cave = StatusTable::with_rules(hero.rules());
    /// cave.insert(EntityId { index: 0, generation: 0 }, hero).unwrap();
    /// let (_, event) = cave.events().next().unwrap();
    /// assert!(event.change == Change::Started && event.is_correction());
    /// ```
    #[inline]
    pub fn is_correction(&self) -> bool {
        self.role == EventRole::Correction
    }

    /// For [`Change::StatChanged`], which stat it is.
    #[inline]
    pub fn changed_stat(&self) -> Option<E::Stat> {
        self.stat
    }

    pub(crate) fn timer(&self) -> Countdown {
        let [end, peak, ..] =
            if self.change == Change::StatChanged { [0; 4] } else { self.numbers.0 };
        Countdown { end, peak: Span::between(0, peak) }
    }

    /// The charges of a refused or aimed application.
    pub(super) fn charges(&self) -> Option<f64> {
        let [.., is_some, bits] = self.numbers.0;
        (self.change != Change::StatChanged && is_some == 1).then(|| f64::from_bits(bits))
    }

    /// The time that the effect had left. It is zero for a change of a stat.
    pub fn remaining(&self) -> E::Time {
        self.timer().remaining(0).to_time()
    }

    /// What its HUD bar drains against.
    pub fn peak(&self) -> E::Time {
        self.timer().peak.to_time()
    }

    /// The game's [data](crate::Rule::data) in the effect's rule, if it has any.
    #[inline]
    pub fn data(&self) -> Option<&E::Data> {
        self.data.get()
    }

    /// For [`Change::Aimed`], the other party and what to apply to it. Add [`by`](Application::by)
    /// to credit this entity. [`Do::aim`](crate::Do::aim) shows it in use.
    pub fn aimed(&self) -> Option<(&Src, Application<E, Src>)> {
        let party = self.source.as_ref().filter(|_| self.change == Change::Aimed)?;
        let (peak, charges) = (self.timer().peak, self.charges());
        let magnitude = self.effect.clone().level(self.level).strength(self.strength);
        let potency = Some(self.potency).filter(|potency| potency.is_finite());
        let duration = (peak != Span::ZERO).then_some(Ok(peak));
        Some((party, Application { duration, charges, potency, ..magnitude.stacks(self.stacks) }))
    }
}

impl<E: Effect + PartialEq, Src: PartialEq> PartialEq for Event<E, Src> {
    fn eq(&self, other: &Self) -> bool {
        let identity =
            |event: &Self| (event.at, event.change, event.id, event.stat.map(|stat| stat.kind()));
        let amounts = |event: &Self| {
            (
                event.strength,
                event.stacks,
                event.level,
                [event.dealt, event.potency].map(f32::to_bits),
                event.numbers,
            )
        };
        (identity(self), amounts(self)) == (identity(other), amounts(other))
            && (self.dormant, self.triggered) == (other.dormant, other.triggered)
            && (&self.effect, &self.source, &self.party)
                == (&other.effect, &other.source, &other.party)
    }
}

// By hand, to show the game's own time in place of the ticks behind it.
impl<E: Effect, Src: fmt::Debug> fmt::Debug for Event<E, Src> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Event")
            .field("at", &self.at)
            .field("change", &self.change)
            .field("stat", &self.stat)
            .field("id", &self.id)
            .field("effect", &self.effect)
            .field("source", &self.source)
            .field("party", &self.party)
            .field("level", &self.level)
            .field("strength", &self.strength)
            .field("stacks", &self.stacks)
            .field("dormant", &self.dormant)
            .field("triggered", &self.triggered)
            .field("potency", &self.potency())
            .field("remaining", &self.remaining())
            .field("peak", &self.peak())
            .finish()
    }
}
