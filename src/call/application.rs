use super::Effect;
use crate::time::{Span, TimeError};

/// An effect about to be applied, with whatever differs from its rule.
///
/// Start one from the effect itself:
///
/// ```
/// use statusfx::{Effect, EffectSet, Rule, Rules};
///
/// statusfx::effects! { enum Fx { Poison } }
/// let rules = Rules::builder().effect(Fx::Poison, Rule::lasting(5.0).stacks(9)).build()?;
/// let mut orc = EffectSet::with_rules(&rules);
///
/// orc.apply(Fx::Poison.by("rogue").strength(2.0).stacks(3).lasting(8.0));
/// let poison = orc.get(Fx::Poison).unwrap();
/// assert_eq!((poison.strength, poison.stacks, poison.remaining), (2.0, 3, 8.0));
/// # Ok::<(), statusfx::RuleError>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(
    feature = "serde",
    serde(bound(
        serialize = "E: serde::Serialize, Src: serde::Serialize",
        deserialize = "E: Effect + serde::Deserialize<'de>, Src: serde::Deserialize<'de>"
    ))
)]
#[must_use = "an application does nothing until it is passed to `apply`"]
pub struct Application<E, Src = ()> {
    pub(crate) effect: E,
    #[cfg_attr(feature = "serde", serde(with = "crate::encoding::any_option"))]
    pub(crate) source: Option<Src>,
    #[cfg_attr(feature = "serde", serde(with = "crate::encoding::exact_option"))]
    pub(crate) strength: Option<f32>,
    pub(crate) stacks: u32,
    #[cfg_attr(
        feature = "serde",
        serde(serialize_with = "super::wire::duration::serialize"),
        serde(deserialize_with = "super::wire::duration::deserialize::<E, _>")
    )]
    pub(crate) duration: Option<Result<Span, TimeError>>,
    #[cfg_attr(feature = "serde", serde(with = "crate::encoding::exact"))]
    pub(crate) factor: f64,
    #[cfg_attr(feature = "serde", serde(with = "crate::encoding::exact_option"))]
    pub(crate) pulse_speed: Option<f64>,
    #[cfg_attr(feature = "serde", serde(with = "crate::encoding::maybe"))]
    pub(crate) restart_phase: Option<bool>,
    #[cfg_attr(feature = "serde", serde(default = "super::wire::first_level"))]
    pub(crate) level: u8,
    #[cfg_attr(feature = "serde", serde(default, with = "crate::encoding::exact_option"))]
    pub(crate) potency: Option<f32>,
    #[cfg_attr(feature = "serde", serde(default, with = "crate::encoding::exact_option"))]
    pub(crate) charges: Option<f64>,
}

impl<E: Effect, Src> From<E> for Application<E, Src> {
    #[inline]
    fn from(effect: E) -> Self {
        Self {
            effect,
            source: None,
            strength: None,
            stacks: 1,
            duration: None,
            factor: 1.0,
            pulse_speed: None,
            restart_phase: None,
            level: 1,
            potency: None,
            charges: None,
        }
    }
}

impl<E: Effect, Src> Application<E, Src> {
    /// Sets the duration, in place of the rule's.
    #[inline]
    pub fn lasting(self, duration: E::Time) -> Self {
        Self { duration: Some(Span::duration(duration)), ..self }
    }

    /// Makes it last until it is removed.
    pub fn until_removed(self) -> Self {
        Self { duration: Some(Ok(Span::ENDLESS)), ..self }
    }

    /// Credits it to `source`, which is only ever compared and handed back. Its type is the
    /// store's `Src`, as in `EffectSet<Fx, Entity>`.
    #[inline]
    pub fn by(self, source: Src) -> Self {
        Self { source: Some(source), ..self }
    }

    /// Sets the strength, in place of the rule's. It scales pulses, modifiers and charges.
    #[inline]
    pub fn strength(self, strength: f32) -> Self {
        Self { strength: Some(strength), ..self }
    }

    /// Picks one of the rule's [levels](crate::Rule::levels), from 1.
    #[inline]
    pub fn level(self, level: u8) -> Self {
        Self { level, ..self }
    }

    /// Sets what one plain pulse deals, in place of the rule's [potency](crate::Rule::potency).
    /// It leaves the modifiers alone.
    ///
    /// ```
    /// use statusfx::{Effect, EffectSet, Modifier, Rule, Rules};
    ///
    /// statusfx::effects! {
    ///     enum Fx { Burn }
    ///     enum Attr: Stat { Armour }
    /// }
    /// let burn = Rule::lasting(3.0).period(1.0).modifies(Attr::Armour, Modifier::Percent(-10.0));
    /// let mut orc = EffectSet::<Fx>::with_rules(&Rules::builder().effect(Fx::Burn, burn).build()?);
    ///
    /// orc.apply(Fx::Burn.potency(40.0)); // from the caster's spell power
    /// assert_eq!(orc.tick(1.0).map(|event| event.potency()).sum::<f32>(), 40.0);
    /// assert_eq!(orc.stat(Attr::Armour, 100), 90);
    /// # Ok::<(), statusfx::RuleError>(())
    /// ```
    #[inline]
    pub fn potency(self, potency: f32) -> Self {
        Self { potency: Some(potency), ..self }
    }

    /// Sets a shield's size, in place of the rule's [charges](crate::Rule::charges). It leaves the
    /// modifiers alone.
    #[inline]
    pub fn charges(self, charges: f64) -> Self {
        Self { charges: Some(charges), ..self }
    }

    /// Brings this many stacks at once, up to the rule's limit.
    #[inline]
    pub fn stacks(self, stacks: u32) -> Self {
        Self { stacks, ..self }
    }

    /// Scales the duration, say by a resistance that the game keeps. Several factors multiply.
    ///
    /// ```
    /// use statusfx::{Effect, EffectSet, Rules};
    ///
    /// statusfx::effects! { enum Fx { Stun } }
    /// let mut orc = EffectSet::<Fx>::with_rules(&Rules::default());
    /// let tenacity = 0.25; // the game's own
    ///
    /// orc.apply(Fx::Stun.lasting(4.0).scaled(1.0 - tenacity));
    /// assert_eq!(orc.get(Fx::Stun).unwrap().remaining, 3.0);
    /// ```
    pub fn scaled(self, factor: f64) -> Self {
        // Two negative factors must not pass for a good one.
        Self { factor: if factor < 0.0 { f64::NAN } else { self.factor * factor }, ..self }
    }

    /// Makes it pulse this many times as often as its rule says: haste.
    pub fn pulse_speed(self, speed: f64) -> Self {
        Self { pulse_speed: Some(speed), ..self }
    }

    /// Overrides whether re-applying restarts the pulse phase.
    pub fn restart_phase(self, restart: bool) -> Self {
        Self { restart_phase: Some(restart), ..self }
    }
}

impl<E, Src> Application<E, Src> {
    /// The same numbers, for another effect and another source.
    pub(crate) fn with<To, By>(&self, effect: To, source: Option<By>) -> Application<To, By> {
        Application {
            effect,
            source,
            strength: self.strength,
            stacks: self.stacks,
            duration: self.duration,
            factor: self.factor,
            pulse_speed: self.pulse_speed,
            restart_phase: self.restart_phase,
            level: self.level,
            potency: self.potency,
            charges: self.charges,
        }
    }
}
