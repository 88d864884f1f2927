use alloc::sync::Arc;

use super::ScaledModifier;
use super::spec::LevelSpec;
use crate::call::Effect;
use crate::kinds::Kind;
use crate::rules::SharedData;
use crate::time::{GameTime, Span};

/// What one level of an effect replaces in its rule. See [`Rule::levels`](crate::Rule::levels).
///
/// ```
/// use statusfx::{Effect, EffectSet, Level, Modifier, Rule, Rules};
///
/// statusfx::effects! {
///     enum Fx { Shred }
///     enum Attr: Stat { Armour }
/// }
/// let levels = [-3.0, -4.0].map(|each| Level::new().modifies(Attr::Armour, Modifier::Add(each)));
/// let shred = Rule::lasting(5.0).stacks(5).levels(levels);
/// let mut orc = EffectSet::<Fx>::with_rules(&Rules::builder().effect(Fx::Shred, shred).build()?);
///
/// orc.apply(Fx::Shred.level(2).stacks(3));
/// assert_eq!(orc.stat(Attr::Armour, 20), 8);
/// # Ok::<(), statusfx::RuleError>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Level<E: Effect> {
    pub(crate) spec: LevelSpec,
    pub(crate) data: SharedData<E>,
}

impl<E: Effect> Default for Level<E> {
    fn default() -> Self {
        Self::new()
    }
}

impl<E: Effect> Level<E> {
    /// A level that replaces nothing.
    pub fn new() -> Self {
        Self { spec: LevelSpec::default(), data: SharedData::NONE }
    }

    /// Replaces the duration.
    pub fn lasting(mut self, duration: E::Time) -> Self {
        self.spec.duration = Some(Span::duration(duration));
        self
    }

    /// Makes it last until it is removed.
    pub fn until_removed(self) -> Self {
        self.lasting(E::Time::ENDLESS)
    }

    /// Replaces the period.
    pub fn period(mut self, period: E::Time) -> Self {
        self.spec.period = Some(Span::duration(period));
        self
    }

    /// Replaces the potency.
    pub fn potency(mut self, potency: f32) -> Self {
        self.spec.potency = Some(potency);
        self
    }

    /// Replaces the charges.
    pub fn charges(mut self, amount: f64) -> Self {
        self.spec.charges = Some(amount);
        self
    }

    /// Replaces the rule's modifiers of this stat. Those of other stats stay.
    pub fn modifies(
        mut self,
        stat: E::Stat,
        modifier: impl Into<ScaledModifier<E::Group, E::Tag, E::Stat>>,
    ) -> Self {
        self.spec.modifiers.push((stat.kind(), modifier.into().spec));
        self
    }

    /// Replaces the game's data.
    pub fn data(self, data: E::Data) -> Self {
        Self { data: SharedData::new(Arc::new(data)), ..self }
    }
}
