use core::{fmt, mem};

use super::{Effects, EffectsMut};
use crate::cache::{CacheMut, CacheRef, InlineCache};
use crate::call::Effect;
use crate::engine::{Engine, EntityMut};
use crate::event::{Event, EventQueue};
use crate::rules::Rules;
use crate::state::{Reported, State, View, stats};
use crate::time::{Moment, NEVER};

/// Many effects on one entity, under [`Rules`], with a clock of its own.
///
/// `Src` is the game's type for who applied an effect; leave it out if that does not matter. A call
/// returns its [`Answer`](crate::Answer), and all that happens comes out of [`tick`](Self::tick).
/// An empty set allocates nothing.
///
/// ```
/// use statusfx::{Effect, EffectSet, Instances, Rule, Rules};
///
/// statusfx::effects! { enum Fx { Poison } }
/// let poison = Rule::lasting(5.0).period(1.0).instances(Instances::PerSource);
/// let rules = Rules::builder().effect(Fx::Poison, poison).build()?;
///
/// let mut orc = EffectSet::with_rules(&rules);
/// orc.apply(Fx::Poison.by("spider"));
/// orc.apply(Fx::Poison.by("rogue").strength(3.0));
///
/// // Potency is zero for every event but a pulse.
/// let damage: f32 = orc.tick(1.0).map(|event| event.potency()).sum();
/// assert_eq!(damage, 4.0);
/// # Ok::<(), statusfx::RuleError>(())
/// ```
// Fields in this order, so that an idle tick and a read take little more than one cache line, and
// an event finds the way to the instances in that line too.
#[repr(C)]
pub struct EffectSet<E: Effect, Src = ()> {
    pub(crate) queue: EventQueue<Event<E, Src>>,
    /// When the next timer falls due.
    pub(crate) deadline: u64,
    pub(crate) state: State<E, Src>,
    pub(crate) now: u64,
    /// When a tick next has anything to do: zero while events wait, and until the first tick.
    pub(crate) idle_until: u64,
    pub(crate) rules: Rules<E>,
    pub(super) cache: InlineCache,
}

/// # Rules, clock and views
impl<E: Effect, Src: Clone + PartialEq> EffectSet<E, Src> {
    pub(crate) fn from_parts(
        state: State<E, Src>,
        queue: EventQueue<Event<E, Src>>,
        rules: &Rules<E>,
        now: u64,
    ) -> Self {
        let (rules, cache) = (rules.clone(), InlineCache::EMPTY);
        let mut set = Self { now, idle_until: 0, rules, cache, deadline: NEVER, state, queue };
        let (state, rules) = (&mut set.state, set.rules.compiled());
        CacheMut::Set(&mut set.cache).reload(state, stats::modified(state, rules), rules);
        set.deadline = state.next_deadline();
        set
    }

    /// The rules that it is under.
    pub fn rules(&self) -> &Rules<E> {
        &self.rules
    }

    /// Puts the live effects under other rules at once. They keep their time left and the elapsed
    /// share of their period; the events say what else that changed.
    ///
    /// ```
    /// use statusfx::{Effect, EffectSet, Rule, Rules};
    ///
    /// statusfx::effects! { enum Fx { Bleed } }
    /// let with_limit =
    ///     |limit| Rules::builder().effect(Fx::Bleed, Rule::lasting(9.0).stacks(limit));
    /// let mut orc = EffectSet::<Fx>::with_rules(&with_limit(5).build()?);
    /// orc.apply(Fx::Bleed.stacks(5));
    ///
    /// orc.set_rules(&with_limit(3).build()?);
    /// assert_eq!(orc.stacks(Fx::Bleed), 3);
    /// # Ok::<(), statusfx::RuleError>(())
    /// ```
    pub fn set_rules(&mut self, rules: &Rules<E>) {
        if self.rules.is(rules) {
            return;
        }
        let (state, old) =
            (mem::take(&mut self.state), mem::replace(&mut self.rules, rules.clone()));
        let now = self.now;
        self.cache = InlineCache::EMPTY;
        self.with_engine(|engine, _| engine.adopt(state, old.compiled(), now));
        self.state.counters.bump_revision();
    }

    /// The set's clock.
    ///
    /// ```
    /// use statusfx::{EffectSet, Rules};
    ///
    /// statusfx::effects! { enum Fx { Burn } }
    /// let mut orc = EffectSet::<Fx>::with_rules(&Rules::default());
    ///
    /// orc.tick(1.5);
    /// assert_eq!(orc.now().elapsed(), 1.5);
    /// ```
    pub fn now(&self) -> Moment<E::Time> {
        Moment::new(self.now)
    }

    /// The view that a table gives too, for code that serves both.
    ///
    /// ```
    /// use statusfx::{EffectSet, Effects, Rules};
    ///
    /// statusfx::effects! { enum Fx { Stun } }
    /// // It takes `set.view()` and `table.get(key)` alike.
    /// fn can_act(effects: Effects<Fx>) -> bool {
    ///     !effects.has(Fx::Stun)
    /// }
    ///
    /// let orc = EffectSet::with_rules(&Rules::default());
    /// assert!(can_act(orc.view()));
    /// ```
    #[inline]
    pub fn view(&self) -> Effects<'_, E, Src> {
        let cache = CacheRef::Set(&self.cache);
        Effects {
            state: Some(&self.state),
            rules: &self.rules,
            now: self.now,
            cache,
            despawned: None,
        }
    }

    /// Lends the effects as a table's `edit` does, for code that serves both.
    ///
    /// ```
    /// use statusfx::{Effect, EffectSet, EffectsMut, Rules};
    ///
    /// statusfx::effects! { enum Fx { Stun } }
    /// // It goes to `set.edit(bash)` and `table.edit(key, bash)` alike.
    /// fn bash(effects: &mut EffectsMut<Fx>) {
    ///     effects.apply(Fx::Stun.lasting(2.0));
    /// }
    ///
    /// let mut orc = EffectSet::with_rules(&Rules::default());
    /// orc.edit(bash);
    /// assert!(orc.has(Fx::Stun));
    /// ```
    #[inline(never)]
    pub fn edit<R>(&mut self, edit: impl FnOnce(&mut EffectsMut<'_, E, Src>) -> R) -> R {
        self.queue.limit_pending();
        self.with_engine(|engine, rules| EffectsMut::lend(engine, rules, None, edit))
    }

    /// Lets `work` make calls at the current time.
    #[inline(always)]
    pub(crate) fn with_engine<R>(
        &mut self,
        work: impl for<'e> FnOnce(&'e mut Engine<'e, E, Src>, &'e Rules<E>) -> R,
    ) -> R {
        let now = self.now;
        let (entity, rules) = self.lend();
        let result = entity.with_engine(rules, now, work);
        self.deadline = self.state.next_deadline();
        self.update_idle_until();
        result
    }

    /// Call [`update_idle_until`](Self::update_idle_until) afterwards.
    #[inline(always)]
    pub(super) fn lend(&mut self) -> (EntityMut<'_, E, Src>, &Rules<E>) {
        let Self { state, rules, cache, queue, deadline, .. } = self;
        let cache = CacheMut::Set(cache);
        (
            EntityMut { state, rules: rules.compiled(), cache, queue, deadline, despawned: None },
            rules,
        )
    }

    #[inline]
    pub(crate) fn update_idle_until(&mut self) {
        self.idle_until = if self.queue.is_empty() { self.deadline } else { 0 };
    }

    pub(crate) fn to_state_view(&self) -> View<'_, E, Src> {
        View::new(&self.state, self.rules.compiled(), self.now)
    }

    /// What a game that follows its events knows of it so far.
    pub(crate) fn to_reported(&self) -> Reported<E, Src> {
        self.to_state_view().to_reported().rewind(self.queue.pending().iter())
    }

    /// Queues the corrections for a game that knows `old` in place of this set.
    pub(crate) fn correct(&mut self, old: &Reported<E, Src>) {
        let view = self.to_state_view();
        let pending = alloc::vec::Vec::from_iter(self.queue.pending());
        let corrections = view.list_corrections(old, &pending, self.queue.ignored_count() as usize);
        self.queue.insert_around_ignored(corrections);
        self.update_idle_until();
    }

    /// Rewrites who applied each effect, for a world in which entities got new ids on loading.
    ///
    /// ```
    /// use statusfx::{Effect, EffectSet, Rules};
    ///
    /// statusfx::effects! { enum Fx { Poison } }
    /// let mut orc = EffectSet::with_rules(&Rules::default());
    /// orc.apply(Fx::Poison.by(7).lasting(5.0));
    ///
    /// orc.map_sources(|old| old + 100);
    /// assert_eq!(orc.get(Fx::Poison).unwrap().source, Some(&107));
    /// ```
    pub fn map_sources(&mut self, mut map: impl FnMut(&Src) -> Src) {
        self.queue.pending_mut().iter_mut().for_each(|event| event.map_sources(&mut map));
        self.with_engine(|engine, _| engine.map_sources(&mut map));
    }
}

impl<E: Effect, Src: Clone> Clone for EffectSet<E, Src> {
    fn clone(&self) -> Self {
        let (rules, state, queue) = (self.rules.clone(), self.state.clone(), self.queue.clone());
        Self { rules, state, queue, ..*self }
    }

    /// A snapshot for rollback, which reuses the memory of the one it overwrites.
    fn clone_from(&mut self, source: &Self) {
        Self {
            now: self.now,
            idle_until: self.idle_until,
            deadline: self.deadline,
            cache: self.cache,
            ..
        } = *source;
        self.rules.clone_from(&source.rules);
        self.state.clone_from(&source.state);
        self.queue.clone_from(&source.queue);
    }
}

impl<E: Effect, Src: Clone + PartialEq + fmt::Debug> fmt::Debug for EffectSet<E, Src> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.view().fmt(f)
    }
}
