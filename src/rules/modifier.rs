use alloc::vec::Vec;
use core::marker::PhantomData;

use crate::kinds::Kind;

/// What an effect does to a stat.
///
/// A stat is `(base + Σ add) × (1 + Σ percent / 100) × Π multiply`, then the highest override, then
/// the highest floor, then the lowest cap, and then its clamp. Neither the percent factor nor a multiplier goes below zero.
///
/// A modifier grows in step with the effect's *power*, which is stacks × strength. The methods give
/// it another curve.
///
/// ```
/// use statusfx::{Effect, EffectSet, Modifier, Rule, Rules};
///
/// statusfx::effects! {
///     enum Fx { Rage }
///     enum Attr: Stat { Damage, Speed, Armour }
/// }
/// let rage = Rule::lasting(5.0)
///     .modifies(Attr::Damage, Modifier::Percent(15.0))
///     .modifies(Attr::Speed, Modifier::Multiply(0.7).fixed())
///     .modifies(Attr::Armour, Modifier::by_level(Modifier::Add, [10.0, 15.0, 25.0]));
/// let mut orc = EffectSet::<Fx>::with_rules(&Rules::builder().effect(Fx::Rage, rage).build()?);
///
/// orc.apply(Fx::Rage.strength(2.0));
/// let stats = [Attr::Damage, Attr::Speed, Attr::Armour].map(|stat| orc.stat(stat, 100));
/// assert_eq!(stats, [130, 70, 115]);
/// # Ok::<(), statusfx::RuleError>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Modifier {
    /// Adds this, times the power.
    Add(f64),
    /// Adds this many percent, times the power: `-30.0` takes off 30%.
    Percent(f64),
    /// Multiplies by `1 + (m - 1) × strength`, once for each stack.
    Multiply(f64),
    /// Sets the stat to this.
    Override(f64),
    /// A floor: the stat is at least this.
    AtLeast(f64),
    /// A cap: the stat is at most this, even against a floor.
    AtMost(f64),
}

impl Modifier {
    /// The number, whichever way it is used.
    #[inline]
    pub fn value(self) -> f64 {
        let (Self::Add(value)
        | Self::Percent(value)
        | Self::Multiply(value)
        | Self::Override(value)
        | Self::AtLeast(value)
        | Self::AtMost(value)) = self;
        value
    }

    /// The same way of modifying, with another number.
    #[inline]
    pub(crate) fn with_value(self, value: f64) -> Self {
        match self {
            Self::Add(_) => Self::Add(value),
            Self::Percent(_) => Self::Percent(value),
            Self::Multiply(_) => Self::Multiply(value),
            Self::Override(_) => Self::Override(value),
            Self::AtLeast(_) => Self::AtLeast(value),
            Self::AtMost(_) => Self::AtMost(value),
        }
    }

    /// Whether its number is a value of the stat, which nothing scales.
    pub(crate) fn is_absolute(self) -> bool {
        matches!(self, Self::Override(_) | Self::AtLeast(_) | Self::AtMost(_))
    }

    fn scaled<Group, Tag, Stat>(self, scale: Scale) -> ScaledModifier<Group, Tag, Stat> {
        let (has, lacks, family, per_stat) = Default::default();
        ScaledModifier::new(ModifierSpec { modifier: self, scale, family, has, lacks, per_stat })
    }

    /// It counts as written, whatever the strength and the stacks.
    pub fn fixed<Group>(self) -> ScaledModifier<Group> {
        self.scaled(Scale::Fixed)
    }

    /// It counts at `power / (power + half)` of what is written: half of it at a power of `half`,
    /// and never all.
    pub fn diminishing<Group>(self, half: f64) -> ScaledModifier<Group> {
        self.scaled(Scale::Diminishing { half })
    }

    /// A number for each whole power, from 1: a curve over stacks. The first and the last hold
    /// beyond the list. For a spell's rank, use [`Rule::levels`](crate::Rule::levels).
    pub fn by_level<Group>(
        variant: fn(f64) -> Self,
        levels: impl Into<Vec<f64>>,
    ) -> ScaledModifier<Group> {
        variant(0.0).scaled(Scale::Levels(levels.into()))
    }

    /// Of this family's modifiers on a stat, only the strongest that raises it and the strongest
    /// that lowers it count. The rest of each effect is untouched.
    pub fn family<Group: Kind>(self, family: Group) -> ScaledModifier<Group> {
        self.scaled(Scale::Linear).family(family)
    }

    /// It counts only while the entity has this tag.
    ///
    /// ```
    /// use statusfx::{EffectSet, Modifier, Rule, Rules};
    ///
    /// statusfx::effects! {
    ///     enum Fx { Boots, Rage }
    ///     enum StatusTag: Tag { Raging }
    ///     enum Attr: Stat { Armour }
    /// }
    /// let bonus = Modifier::Add(5.0).if_has(StatusTag::Raging);
    /// let rules = Rules::builder()
    ///     .effect(Fx::Boots, Rule::until_removed().modifies(Attr::Armour, bonus))
    ///     .effect(Fx::Rage, Rule::lasting(3.0).grants(StatusTag::Raging))
    ///     .build()?;
    /// let mut hero = EffectSet::<Fx>::with_rules(&rules);
    ///
    /// hero.apply(Fx::Boots);
    /// assert_eq!(hero.stat(Attr::Armour, 10), 10);
    /// hero.apply(Fx::Rage);
    /// assert_eq!(hero.stat(Attr::Armour, 10), 15);
    /// # Ok::<(), statusfx::RuleError>(())
    /// ```
    pub fn if_has<Group, Tag: Kind>(self, tag: Tag) -> ScaledModifier<Group, Tag> {
        self.scaled::<Group, Tag, ()>(Scale::Linear).if_has(tag)
    }

    /// It counts only while the entity lacks this tag.
    pub fn if_lacks<Group, Tag: Kind>(self, tag: Tag) -> ScaledModifier<Group, Tag> {
        self.scaled::<Group, Tag, ()>(Scale::Linear).if_lacks(tag)
    }

    /// Its number is multiplied by the present [`stat_value`](crate::EffectSet::stat_value) of another
    /// stat, which must have a [stored base](crate::RulesBuilder::base).
    ///
    /// ```
    /// use statusfx::{EffectSet, Modifier, Rule, Rules};
    ///
    /// statusfx::effects! {
    ///     enum Fx { Spikes }
    ///     enum Attr: Stat { Armour, Damage }
    /// }
    /// let spikes = Rule::lasting(9.0).modifies(Attr::Damage, Modifier::Add(0.5).per_stat(Attr::Armour));
    /// let rules = Rules::builder().base(Attr::Armour, 20.0).effect(Fx::Spikes, spikes).build()?;
    /// let mut hero = EffectSet::<Fx>::with_rules(&rules);
    ///
    /// hero.apply(Fx::Spikes);
    /// assert_eq!(hero.stat(Attr::Damage, 7), 17);
    /// # Ok::<(), statusfx::RuleError>(())
    /// ```
    #[doc(alias("derived stat", "attribute based", "scaling"))]
    pub fn per_stat<Group, Stat: Kind>(self, stat: Stat) -> ScaledModifier<Group, (), Stat> {
        self.scaled::<Group, (), Stat>(Scale::Linear).per_stat(stat)
    }
}

/// A [`Modifier`] with a curve, a family, a condition or another stat, as its methods make it.
#[derive(Clone, Debug, PartialEq)]
pub struct ScaledModifier<Group, Tag = (), Stat = ()> {
    pub(crate) spec: ModifierSpec,
    #[expect(clippy::type_complexity, reason = "it only names the three parameters")]
    types: PhantomData<fn() -> (Group, Tag, Stat)>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct ModifierSpec {
    pub modifier: Modifier,
    pub scale: Scale,
    pub family: Option<u64>,
    pub has: Vec<u64>,
    pub lacks: Vec<u64>,
    pub per_stat: Option<u64>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Scale {
    Linear,
    Fixed,
    Diminishing { half: f64 },
    Levels(Vec<f64>),
}

impl<Group, Tag, Stat> ScaledModifier<Group, Tag, Stat> {
    fn new(spec: ModifierSpec) -> Self {
        Self { spec, types: PhantomData }
    }

    /// As [`Modifier::family`].
    pub fn family(mut self, family: Group) -> Self
    where
        Group: Kind,
    {
        self.spec.family = Some(family.kind());
        self
    }

    /// As [`Modifier::if_has`].
    pub fn if_has<T: Kind>(mut self, tag: T) -> ScaledModifier<Group, T, Stat>
    where
        Self: Into<ScaledModifier<Group, T, Stat>>,
    {
        self.spec.has.push(tag.kind());
        self.into()
    }

    /// As [`Modifier::if_lacks`].
    pub fn if_lacks<T: Kind>(mut self, tag: T) -> ScaledModifier<Group, T, Stat>
    where
        Self: Into<ScaledModifier<Group, T, Stat>>,
    {
        self.spec.lacks.push(tag.kind());
        self.into()
    }

    /// As [`Modifier::per_stat`].
    pub fn per_stat<S: Kind>(mut self, stat: S) -> ScaledModifier<Group, Tag, S>
    where
        Self: Into<ScaledModifier<Group, Tag, S>>,
    {
        self.spec.per_stat = Some(stat.kind());
        self.into()
    }
}

impl<Group, Tag, Stat> From<Modifier> for ScaledModifier<Group, Tag, Stat> {
    fn from(modifier: Modifier) -> Self {
        modifier.scaled(Scale::Linear)
    }
}

/// One with no condition suits any type of tag.
impl<Group, Tag: Kind, Stat> From<ScaledModifier<Group, (), Stat>>
    for ScaledModifier<Group, Tag, Stat>
{
    fn from(modifier: ScaledModifier<Group, (), Stat>) -> Self {
        Self::new(modifier.spec)
    }
}

/// One that names no other stat suits any type of stat.
impl<Group, Tag, Stat: Kind> From<ScaledModifier<Group, Tag>> for ScaledModifier<Group, Tag, Stat> {
    fn from(modifier: ScaledModifier<Group, Tag>) -> Self {
        Self::new(modifier.spec)
    }
}

/// One with neither suits any types.
impl<Group, Tag: Kind, Stat: Kind> From<ScaledModifier<Group>>
    for ScaledModifier<Group, Tag, Stat>
{
    fn from(modifier: ScaledModifier<Group>) -> Self {
        Self::new(modifier.spec)
    }
}
