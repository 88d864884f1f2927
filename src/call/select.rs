use alloc::vec::Vec;

use super::{Effect, InstanceId};
use crate::kinds::Kind;

/// Which of an entity's effects a call is about.
///
/// An effect stands for its instances, an [`InstanceId`] for that instance, and a tag declared beside the
/// effect for [all that carry it](Self::tag). So most calls need no `Select`.
///
/// ```
/// use statusfx::{Effect, EffectSet, Rule, Rules, Select};
///
/// statusfx::effects! {
///     enum Fx { Poison, Curse }
///     enum Mark: Tag { Debuff }
/// }
/// let debuff = Rule::lasting(9.0).is(Mark::Debuff);
/// let rules = Rules::builder().effect(Fx::Poison, debuff.clone()).effect(Fx::Curse, debuff);
/// let mut orc = EffectSet::with_rules(&rules.build()?);
/// orc.apply(Fx::Poison.by("rogue"));
/// orc.apply(Fx::Curse.by("witch"));
///
/// assert_eq!(orc.select(Select::all().by("witch")).count(), 1);
/// orc.cleanse(Select::tag(Mark::Debuff).first(1));
/// assert!(!orc.has(Fx::Poison) && orc.has(Fx::Curse));
/// # Ok::<(), statusfx::RuleError>(())
/// ```
#[derive(Clone, Debug)]
pub struct Select<E, Src = ()> {
    pub(crate) kind: SelectorKind,
    /// With [`SelectorKind::Kind`], the one effect of that kind that is meant. A file means them all.
    pub(crate) effect: Option<E>,
    pub(crate) source: Option<Src>,
    pub(crate) limit: usize,
    pub(crate) except: Vec<Self>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum SelectorKind {
    All,
    Nothing,
    Kind(u64),
    Tag(u64),
    Instance(InstanceId),
    EndsWithSource,
}

impl<E, Src> Select<E, Src> {
    #[inline]
    pub(crate) fn new(kind: SelectorKind) -> Self {
        Self { kind, effect: None, source: None, limit: usize::MAX, except: Vec::new() }
    }

    /// The same selection with each effect replaced, and from any source.
    pub(crate) fn map<To, By>(&self, map: &mut dyn FnMut(&E) -> To) -> Select<To, By> {
        let effect = self.effect.as_ref().map(&mut *map);
        let except = self.except.iter().map(|selector| selector.map(map)).collect();
        Select { kind: self.kind, effect, source: None, limit: self.limit, except }
    }
}

impl<E: Effect, Src> Select<E, Src> {
    /// Every effect.
    pub fn all() -> Self {
        Self::new(SelectorKind::All)
    }

    /// The effects that are, or grant, this tag.
    pub fn tag(tag: E::Tag) -> Self {
        Self::new(SelectorKind::Tag(tag.kind()))
    }

    /// Of these, only the ones credited to `source`.
    pub fn by(self, source: Src) -> Self {
        Self { source: Some(source), ..self }
    }

    /// Of these, only the ones that `which` does not select.
    ///
    /// ```
    /// use statusfx::{Effect, EffectSet, Rule, Rules, Select};
    ///
    /// statusfx::effects! {
    ///     enum Fx { Poison, Flask }
    ///     enum Mark: Tag { SurvivesDeath }
    /// }
    /// let flask = Rule::lasting(3600.0).is(Mark::SurvivesDeath);
    /// let mut hero = EffectSet::<Fx>::with_rules(&Rules::builder().effect(Fx::Flask, flask).build()?);
    /// hero.apply(Fx::Poison.lasting(9.0));
    /// hero.apply(Fx::Flask);
    ///
    /// hero.remove(Select::all().except(Mark::SurvivesDeath));
    /// assert!(hero.has(Fx::Flask) && !hero.has(Fx::Poison));
    /// # Ok::<(), statusfx::RuleError>(())
    /// ```
    pub fn except(mut self, selector: impl Into<Self>) -> Self {
        self.except.push(selector.into());
        self
    }

    /// Of these, only the first `count` in order of application.
    pub fn first(self, count: usize) -> Self {
        Self { limit: count, ..self }
    }
}

impl<E: Effect, Src> From<&E> for Select<E, Src> {
    #[inline]
    fn from(effect: &E) -> Self {
        Self::from(effect.clone())
    }
}

impl<E: Effect, Src> From<E> for Select<E, Src> {
    #[inline]
    fn from(effect: E) -> Self {
        let kind = SelectorKind::Kind(effect.kind());
        Self { effect: Some(effect), ..Self::new(kind) }
    }
}

impl<E: Effect, Src> From<InstanceId> for Select<E, Src> {
    fn from(id: InstanceId) -> Self {
        Self::new(SelectorKind::Instance(id))
    }
}

/// An event's id. `None` selects nothing.
impl<E: Effect, Src> From<Option<InstanceId>> for Select<E, Src> {
    fn from(id: Option<InstanceId>) -> Self {
        Self::new(id.map_or(SelectorKind::Nothing, SelectorKind::Instance))
    }
}
