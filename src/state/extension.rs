//! The part of an entity's state that only some rules need. It is allocated on first use, and kept.

use alloc::vec::Vec;

use smallvec::SmallVec;

use super::{SourceShare, StackMagnitudes, SubTimers};
use crate::call::InstanceId;
use crate::number::Formula;
use crate::time::{LocalClock, PulseTiming, Span, Speed};

#[derive(Debug)]
pub(crate) struct EntityExtension<E, Src> {
    /// By id.
    pub instance_extensions: Vec<InstanceExtension<E, Src>>,
    /// In order of last use, on the entity's own clock.
    pub ladders: SmallVec<LadderState<E>, 1>,
    /// Oldest first, on the entity's own clock.
    pub cooldowns: Vec<OrphanedCooldowns<E, Src>>,
    pub rate: Speed,
    pub halted: bool,
    /// `None` while the entity keeps the store's time.
    pub clock: Option<LocalClock>,
    /// Each stat, with its unclamped formula, that the store's cache has no entry for or that has a
    /// floor or a cap.
    pub formulas: SmallVec<(usize, Formula), 1>,
    /// The entity's own bases, by the stat's kind. One stays even under rules that store none for it.
    pub bases: Bases,
    /// The value of each of the rules' inputs. It is empty while all have their default values.
    pub input_values: Vec<f64>,

    // The rest is working memory, which no save or snapshot holds.
    pub rounds: Vec<Rounds>,
    /// An empty list of sub timers, kept so that the next one needs no allocation.
    pub spare_sub_timers: SubTimers<E, Src>,
    /// What the stacks of instances that just ended would deal, for a trigger's last pulse.
    pub last_shares: Vec<(InstanceId, SourceShare<Src>)>,
}

pub(crate) type Bases = Vec<(u64, f64)>;

/// What one instance needs beyond its own fields.
#[derive(Debug)]
pub(crate) struct InstanceExtension<E, Src> {
    pub id: InstanceId,
    /// In place of the rule's plain period.
    pub timing: Option<PulseTiming>,
    /// Whether the game has set the period, so that it outlasts a change of level or of rules.
    pub own_period: bool,
    /// Whether the game has set the pulse speed, so that a new magnitude with none takes it.
    pub own_speed: bool,
    pub charges: Option<f64>,
    /// How long each further stack lasts, when they go one at a time.
    pub stack_span: Option<Span>,
    pub stack_magnitudes: StackMagnitudes,
    pub sub_timers: SubTimers<E, Src>,
    pub triggers: TriggerStates,
    /// Working memory: see [`update_source_keys`](super::ranking::update_source_keys).
    pub source_key: Option<InstanceId>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct TriggerState {
    /// When its cooldown is over.
    pub ready_at: u64,
    /// How far it has counted towards `every`.
    pub count: u32,
}

/// A cooldown or a ladder's window, as far from `to` as it was from `from`. If it is over by `limit`, it
/// becomes zero. It then stays over, even when the clock steps back from an early instant.
pub(crate) fn moved_wait(end: u64, limit: u64, from: u64, to: u64) -> u64 {
    if end > limit { Span::between(from, end).after(to) } else { 0 }
}

/// By the trigger's index in the rule. Those at the end may be left out.
pub(crate) type TriggerStates = SmallVec<TriggerState, 2>;

/// The cooldowns that an instance left running as it ended, for the next one to take over.
#[derive(Clone, Debug)]
pub(crate) struct OrphanedCooldowns<E, Src> {
    pub effect: E,
    pub source: Option<Src>,
    pub triggers: TriggerStates,
}

/// How far down a ladder the entity is.
#[derive(Clone, Debug)]
pub(crate) struct LadderState<E> {
    pub ladder: u8,
    /// The last effect to take a step, by which saves name the ladder.
    pub effect: E,
    pub steps: u8,
    /// Counts only while no effect of the ladder is live.
    pub resets_at: u64,
}

/// How often the timed triggers of one rule have come round lately, in a long tick.
#[derive(Debug)]
pub(crate) struct Rounds {
    pub effect_index: u32,
    pub tick_start: u64,
    pub count: u32,
    /// When this count began, and the instance that was due then, with its end.
    pub since: u64,
    pub first: (InstanceId, u64),
}

impl<E, Src> Default for EntityExtension<E, Src> {
    fn default() -> Self {
        Self {
            instance_extensions: Vec::new(),
            ladders: SmallVec::new(),
            cooldowns: Vec::new(),
            rate: Speed::NORMAL,
            halted: false,
            clock: None,
            formulas: SmallVec::new(),
            bases: Bases::new(),
            input_values: Vec::new(),
            rounds: Vec::new(),
            spare_sub_timers: SubTimers::default(),
            last_shares: Vec::new(),
        }
    }
}

impl<E, Src> InstanceExtension<E, Src> {
    pub fn new(id: InstanceId) -> Self {
        let (stack_magnitudes, sub_timers, triggers) = Default::default();
        Self {
            id,
            timing: None,
            own_period: false,
            own_speed: false,
            charges: None,
            stack_span: None,
            stack_magnitudes,
            source_key: None,
            sub_timers,
            triggers,
        }
    }
}

impl<E: Clone, Src: Clone> Clone for InstanceExtension<E, Src> {
    fn clone(&self) -> Self {
        let mut copy = Self::new(self.id);
        copy.clone_from(self);
        copy
    }

    fn clone_from(&mut self, source: &Self) {
        Self {
            id: self.id,
            timing: self.timing,
            own_period: self.own_period,
            own_speed: self.own_speed,
            charges: self.charges,
            stack_span: self.stack_span,
            source_key: self.source_key,
            ..
        } = *source;
        self.stack_magnitudes.0.clone_from(&source.stack_magnitudes.0);
        self.sub_timers.clone_from(&source.sub_timers);
        self.triggers.clone_from(&source.triggers);
    }
}

impl<E, Src> EntityExtension<E, Src> {
    #[inline(never)]
    pub fn instance_extension(&self, id: InstanceId) -> Option<&InstanceExtension<E, Src>> {
        self.instance_extensions.get(
            self.instance_extensions
                .binary_search_by_key(&id, |instance_extension| instance_extension.id)
                .ok()?,
        )
    }

    pub fn copy_from(&mut self, source: &Self)
    where
        E: Clone,
        Src: Clone,
    {
        self.instance_extensions.clone_from(&source.instance_extensions);
        self.ladders.clone_from(&source.ladders);
        self.cooldowns.clone_from(&source.cooldowns);
        Self { rate: self.rate, halted: self.halted, clock: self.clock, .. } = *source;
        self.formulas.clone_from(&source.formulas);
        self.bases.clone_from(&source.bases);
        self.input_values.clone_from(&source.input_values);
        self.rounds.clear();
    }

    /// Replaces the entity's earlier state on that ladder.
    pub fn set_ladder(&mut self, state: LadderState<E>) {
        self.ladders.retain(|instance| instance.ladder != state.ladder);
        self.ladders.push(state);
    }

    /// Drops the details of the instances that are not among the `live` ids, which are in order.
    #[inline(never)]
    pub fn retain_instances(&mut self, live: impl Iterator<Item = InstanceId>) {
        let mut live = live.peekable();
        self.instance_extensions.retain_mut(|instance_extension| {
            while live.next_if(|&live| live < instance_extension.id).is_some() {}
            let is_live = live.peek() == Some(&instance_extension.id);
            if !is_live && instance_extension.sub_timers.len() > 0 {
                instance_extension.sub_timers.keep_newest(0);
                self.spare_sub_timers = core::mem::take(&mut instance_extension.sub_timers);
            }
            is_live
        });
    }
}
