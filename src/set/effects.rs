use alloc::vec::Vec;

use super::{EffectSet, LiveEffect};
use crate::cache::{CacheRef, find_formula};
use crate::call::{Answer, Application, Effect, InstanceId, IntoApplication, IntoSelect, Select};
use crate::event::EventQueue;
use crate::kinds::Kind;
use crate::number::Number;
use crate::refusal::Refusal;
use crate::rules::{Modifier, RuleTable, Rules};
use crate::state::{DespawnedSources, Instance, State, View, stats};
use crate::time::due_limit;

/// An entity's effects, to read, wherever they live. Each method is
/// [`EffectSet`](crate::EffectSet)'s of the same name.
///
/// ```
/// use statusfx::{Effect, EffectSet, EntityId, Rules, StatusTable};
///
/// statusfx::effects! { enum Fx { Stun } }
/// let mut table = StatusTable::<_, EffectSet<Fx>>::with_rules(&Rules::default());
/// let orc = EntityId { index: 0, generation: 0 };
/// table.apply(orc, Fx::Stun.lasting(2.0));
///
/// let effects = table.get(orc);
/// assert!(effects.has(Fx::Stun) && effects.len() == 1);
/// ```
pub struct Effects<'a, E: Effect, Src = ()> {
    /// `None` for an entity with no entry, which reads as having no effects.
    pub(crate) state: Option<&'a State<E, Src>>,
    pub(crate) rules: &'a Rules<E>,
    pub(crate) now: u64,
    pub(crate) cache: CacheRef<'a>,
    pub(crate) despawned: Option<&'a DespawnedSources<Src>>,
}

impl<E: Effect, Src> Clone for Effects<'_, E, Src> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<E: Effect, Src> Copy for Effects<'_, E, Src> {}

impl<'a, E: Effect, Src: Clone + PartialEq> Effects<'a, E, Src> {
    #[inline]
    fn instances(self) -> &'a [Instance<E, Src>] {
        self.state.map_or(&[], |state| &state.instances)
    }

    #[inline]
    pub(super) fn at_now(self) -> Option<View<'a, E, Src>> {
        Some(View::new(self.state?, self.rules.compiled(), self.now))
    }

    #[inline]
    pub(super) fn selected(
        self,
        mut selector: Select<E, Src>,
    ) -> impl Iterator<Item = &'a Instance<E, Src>> {
        let takes = move |instance: &&_| {
            self.state.is_some_and(|state| selector.takes(instance, state, self.rules.compiled()))
        };
        self.instances().iter().filter(takes)
    }

    #[inline]
    pub(super) fn row(self, instance: &'a Instance<E, Src>) -> Option<LiveEffect<'a, E, Src>> {
        Some(LiveEffect::new(self.at_now()?, instance))
    }

    /// Whether any such effect is active.
    #[inline]
    pub fn has(self, selector: impl IntoSelect<E, Src>) -> bool {
        self.selected(selector.into()).any(Instance::is_active)
    }

    /// The stacks of all such effects that are active.
    pub fn stacks(self, selector: impl IntoSelect<E, Src>) -> u32 {
        let selector = selector.into();
        let by = selector.source.clone();
        let stacks = |instance| match (&by, self.state.and_then(|state| state.own_timers(instance)))
        {
            (Some(_), Some(stacks)) => {
                stacks.iter().filter(|stack| stack.source == by).count() as u32
            }
            _ => instance.stacks,
        };
        self.selected(selector)
            .filter(|instance| instance.is_active())
            .map(stacks)
            .fold(0, u32::saturating_add)
    }

    /// The first such effect that is active or, failing that, the first that is dormant.
    pub fn get(self, selector: impl IntoSelect<E, Src>) -> Option<LiveEffect<'a, E, Src>> {
        self.row(self.selected(selector.into()).min_by_key(|instance| !instance.is_active())?)
    }

    /// Every such effect, dormant ones too, in order of application.
    pub fn select(
        self,
        selector: impl IntoSelect<E, Src>,
    ) -> impl Iterator<Item = LiveEffect<'a, E, Src>> {
        self.selected(selector.into()).filter_map(move |instance| self.row(instance))
    }

    /// Every effect, in order of application.
    pub fn iter(self) -> impl Iterator<Item = LiveEffect<'a, E, Src>> {
        self.instances().iter().filter_map(move |instance| self.row(instance))
    }

    /// How many instances there are.
    pub fn len(self) -> usize {
        self.instances().len()
    }

    /// Whether there are none.
    pub fn is_empty(self) -> bool {
        self.instances().is_empty()
    }

    /// Whether an active effect grants this tag.
    #[inline]
    pub fn has_tag(self, tag: E::Tag) -> bool {
        let Some(tag) = self.rules.compiled().tags.of(&tag) else { return false };
        if tag < 64 {
            return self.cache.tags() >> tag & 1 == 1;
        }
        tag < 256 && self.state.is_some_and(|state| state.tags(self.rules.compiled()).contains(tag))
    }

    /// A stat's value, from its base.
    #[inline(always)]
    pub fn stat<N: Number>(self, stat: E::Stat, base: N) -> N {
        let rules = self.rules.compiled();
        let Some(stat) = rules.stats.of(&stat) else { return base };
        match self.cache.total(stat) {
            Some(total) => total.of(base, rules.bounds(stat)),
            None => {
                read_formula(self.state, matches!(self.cache, CacheRef::Set(_)), stat, rules, base)
            }
        }
    }

    /// A stat's value over its stored base.
    #[inline]
    pub fn stat_value(self, stat: E::Stat) -> f64 {
        self.stat(stat, self.base(stat))
    }

    /// A stat's stored base.
    #[inline]
    pub fn base(self, stat: E::Stat) -> f64 {
        let rules = self.rules.compiled();
        let default = rules.stats.of(&stat).and_then(|stat| rules.default_base(stat));
        default.map_or(0.0, |default| {
            self.state.and_then(|state| state.find_base(stat.kind())).unwrap_or(default)
        })
    }

    /// What each active effect contributes to a stat. It leaves out what an override replaces, and all
    /// but the highest floor and the lowest cap.
    pub fn explain(
        self,
        stat: E::Stat,
    ) -> impl Iterator<Item = (LiveEffect<'a, E, Src>, Modifier)> {
        let mut contributions = Default::default();
        if let (Some(state), Some(stat)) = (self.state, self.rules.compiled().stats.of(&stat)) {
            stats::contributions(&mut contributions, state, stat, self.rules.compiled());
        }
        stats::drop_superseded(&mut contributions);
        Vec::from_iter(contributions).into_iter().filter_map(move |share| {
            Some((self.row(self.instances().get(share.index)?)?, share.modifier.round_to_decimal()))
        })
    }

    /// What applying would answer.
    pub fn can_apply(self, application: impl IntoApplication<E, Src>) -> Answer<InstanceId> {
        let application = application.into();
        if let (Some(sources), Ok(rule)) =
            (self.despawned, self.rules.compiled().rule_for(&application))
            && sources.refuses(rule, &application.source)
        {
            return Answer::Refused(Refusal::NoSource);
        }
        // In a reaction, this entity's timers of the current instant may not have fired yet. An
        // application fires them first.
        if self.state.is_some_and(|state| state.next_deadline() <= due_limit::<E::Time>(self.now)) {
            core::hint::cold_path();
            return self.to_set().edit(|copy| copy.view().decide(&application));
        }
        self.decide(&application)
    }

    fn decide(self, application: &Application<E, Src>) -> Answer<InstanceId> {
        let blank = State::default();
        let state = self.state.unwrap_or(&blank);
        let rules = self.rules.compiled();
        let plan = View::new(state, rules, self.now).plan(rules, application);
        let id = plan.map(|plan| match plan.join {
            Some(join) => state.instances[join.index].id(),
            None => InstanceId::new(state.counters.next_id()),
        });
        id.map_err(|refused| refused.refusal).into()
    }

    /// A copy that stands alone, with no waiting events. Use it to preview a turn, or as the source
    /// for [`copy_from`](crate::EffectSet::copy_from) within one table.
    ///
    /// ```
    /// use statusfx::{Effect, EffectSet, EntityId, Rules, StatusTable};
    ///
    /// statusfx::effects! { enum Fx { Stun } }
    /// let mut table = StatusTable::<_, EffectSet<Fx>>::with_rules(&Rules::default());
    /// let orc = EntityId { index: 0, generation: 0 };
    /// table.apply(orc, Fx::Stun.lasting(2.0));
    ///
    /// let mut preview = table.get(orc).to_set();
    /// preview.tick(2.0);
    /// assert!(!preview.has(Fx::Stun) && table.has(orc, Fx::Stun));
    /// ```
    pub fn to_set(self) -> EffectSet<E, Src> {
        EffectSet::from_parts(
            self.state.cloned().unwrap_or_default(),
            EventQueue::new(),
            self.rules,
            self.now,
        )
    }

    /// How fast the entity's time runs.
    pub fn rate(self) -> f64 {
        self.state.map_or(1.0, |state| state.rate().ratio())
    }

    /// A number that changes when anything but the passing of time changes the effects.
    pub fn revision(self) -> u32 {
        self.state.map_or(0, |state| state.counters.revision())
    }
}

/// Out of line, so that the usual read stays small enough to inline. It takes no `CacheRef`, which
/// every read would have to store on the stack.
#[cold]
#[inline(never)]
fn read_formula<E, Src, N: Number>(
    state: Option<&State<E, Src>>,
    is_inline: bool,
    stat: usize,
    rules: &RuleTable,
    base: N,
) -> N {
    let formula = match state {
        Some(state) => find_formula(state, is_inline, stat, rules),
        None => stats::compute_formula(&State::<(), ()>::default(), stat, rules),
    };
    formula.clamped(rules.bounds(stat)).of(base)
}
