//! Which effects count: suppression first, and then each group ranks what remains.

use smallvec::SmallVec;

use super::{Flag, Instance, MAX_EFFECTS, State, View};
use crate::call::Effect;
use crate::rules::{CompiledRule, Membership, RuleTable, TagSet};
use crate::time::{Countdown, NEVER, Span, due_limit};

/// A bit for each of an entity's instances, by index, with room for one that is being evicted.
pub(crate) struct InstanceBits([u64; MAX_EFFECTS / 64 + 1]);

impl InstanceBits {
    fn insert(&mut self, index: usize) {
        self.0[index / 64] |= 1 << (index % 64);
    }

    pub fn contains(&self, index: usize) -> bool {
        self.0[index / 64] >> (index % 64) & 1 == 1
    }
}

/// What a group compares first, field by field. No float in it is NaN.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(super) struct Rank {
    /// A declared rank goes before the level, so then this is 1.
    leading_level: u8,
    size: f32,
    level: u8,
    /// The potency or, if `size` has that in it already, the power.
    tie_breaker: f32,
}

impl Rank {
    /// `amount` is what a pulse deals.
    pub fn new(
        rule: &CompiledRule,
        power: f64,
        amount: f64,
        potency: f32,
        charges: Option<f64>,
    ) -> Self {
        let size = rule.rank.or(charges.filter(|_| rule.is_shield).map(|charges| charges as f32));
        Self {
            leading_level: if rule.rank.is_some() { 1 } else { rule.level },
            size: size.unwrap_or(amount.abs() as f32),
            level: rule.level,
            tie_breaker: size.map_or(power as f32, |_| potency).abs(),
        }
    }
}

/// An instance, or an application, as its group sees it.
#[derive(Clone, Copy)]
pub(super) struct Candidate {
    member: Membership,
    /// Equal among those from one source, in a group that is ranked for each. Otherwise zero.
    source_key: u64,
    pub rank: Rank,
    /// Zero unless ties go to the longer. Timers that stand still outlast all that run, and compare
    /// by time left; so the order never changes merely because time passes.
    lasts: (bool, u64),
    pub index: usize,
}

pub(super) type Candidates = SmallVec<Candidate, 128>;

impl Candidate {
    /// `end` is on the store's clock, and is `NEVER` if the timer stands still.
    pub fn new(member: Membership, rank: Rank, end: u64, remaining: Span, index: usize) -> Self {
        let lasts = match end {
            _ if !member.grouping.ties_to_longer => (false, 0),
            NEVER => (true, remaining.ticks()),
            end => (false, end),
        };
        Self { member, source_key: 0, rank, lasts, index }
    }

    #[inline(never)]
    pub fn of<E: Effect, Src: Clone + PartialEq>(
        view: View<'_, E, Src>,
        index: usize,
        member: Membership,
    ) -> Self {
        let (state, instance) = (view.state, &view.state.instances[index]);
        let rank = Rank::new(
            instance.rule(view.rules),
            state.power(instance),
            state.pulse_amount(instance),
            instance.potency,
            state.charges(instance),
        );
        let end = state.last_end(instance);
        Self::new(
            member,
            rank,
            state.store_time(instance, end),
            Span::between(view.clocks.of(instance), end),
            index,
        )
    }

    fn ranking_key(&self) -> (u16, u64) {
        (self.member.group, self.source_key)
    }

    /// Whether it wins even against one that is newer.
    pub fn beats(&self, other: &Self, tolerance: u64) -> bool {
        let ((still, end), (other_still, other_end)) = (self.lasts, other.lasts);
        let outlasts = Countdown::outlasts(end, other_end, tolerance);
        self.rank > other.rank
            || (self.rank == other.rank && (still, outlasts) > (other_still, false))
    }
}

/// By group and source, and then best first. It is not generic, since a sort is slow to compile.
pub(super) fn sort_candidates(all: &mut [Candidate], tolerance: u64) {
    all.sort_unstable_by(|a, b| {
        let by_rank = b.rank.partial_cmp(&a.rank).unwrap_or(core::cmp::Ordering::Equal);
        a.ranking_key().cmp(&b.ranking_key()).then(by_rank).then(b.lasts.cmp(&a.lasts))
    });
    for tied in
        all.chunk_by_mut(|a, b| a.ranking_key() == b.ranking_key() && !a.beats(b, tolerance))
    {
        tied.sort_unstable_by_key(|candidate| core::cmp::Reverse(candidate.index));
    }
}

/// The instances that are to lie dormant.
pub(crate) fn dormant<E: Effect, Src: Clone + PartialEq>(view: View<'_, E, Src>) -> InstanceBits {
    // The rules have no cycle, so each round gets one more layer of suppression right.
    let (mut suppressing, suppressors) = (TagSet::EMPTY, view.rules.suppressors);
    loop {
        let dormant = dormant_under(&suppressing, view);
        if suppressors.is_empty() {
            return dormant;
        }
        let active = view
            .instances()
            .filter(|&(index, instance, _)| !(instance.is(Flag::Ended) || dormant.contains(index)));
        let granted = active.fold(TagSet::EMPTY, |tags, (.., rule)| tags.union(rule.grants));
        if granted.common(suppressors) == suppressing {
            return dormant;
        }
        suppressing = granted.common(suppressors);
    }
}

fn dormant_under<E: Effect, Src: Clone + PartialEq>(
    suppressing: &TagSet,
    view: View<'_, E, Src>,
) -> InstanceBits {
    let mut dormant = InstanceBits([0; _]);
    let mut candidates = Candidates::new();
    for (index, _, rule) in view.instances().filter(|entry| !entry.1.is(Flag::Ended)) {
        if rule.suppressed_by.intersects(suppressing) {
            dormant.insert(index);
        } else if let Some(member) = rule.group {
            let source_key =
                if member.grouping.per_source { find_source_key(view.state, index) } else { 0 };
            candidates.push(Candidate { source_key, ..Candidate::of(view, index, member) });
        }
    }
    sort_candidates(&mut candidates, due_limit::<E::Time>(0));
    for rivals in candidates.chunk_by(|a, b| a.ranking_key() == b.ranking_key()) {
        let losers = rivals.iter().skip(rivals[0].member.grouping.size.into());
        losers.for_each(|loser| dormant.insert(loser.index));
    }
    dormant
}

/// With more instances than this, an entity stores its source keys.
const MAX_SEARCHED: usize = 32;

#[inline(never)]
fn find_source_key<E, Src: PartialEq>(state: &State<E, Src>, index: usize) -> u64 {
    let instance = &state.instances[index];
    let key = match state.instances.len() {
        ..=MAX_SEARCHED => {
            state.instances.iter().find(|other| other.source == instance.source).map(Instance::id)
        }
        _ => state.instance_extension(instance).and_then(|extension| extension.source_key),
    };
    key.unwrap_or(instance.id()).get()
}

/// Call it before [`dormant`]. Sources can only be compared for equality, so finding an instance's
/// rivals takes a linear search. This makes it once for each instance, and not at each ranking.
#[inline]
pub(crate) fn update_source_keys<E, Src: PartialEq>(state: &mut State<E, Src>, rules: &RuleTable) {
    if state.instances.len() <= MAX_SEARCHED {
        return;
    }
    for index in 0..state.instances.len() {
        let instance = &state.instances[index];
        let stored_key = |instance| state.instance_extension(instance)?.source_key;
        if instance.rule(rules).group.is_some_and(|member| member.grouping.per_source)
            && stored_key(instance).is_none()
        {
            let mut peers = state.instances.iter().filter(|other| other.source == instance.source);
            let key = peers.find_map(stored_key).unwrap_or(instance.id());
            state.instance_extension_mut(index).source_key = Some(key);
        }
    }
}
