//! The hash of all that a [`Record`](super::Record) would hold.
//!
//! It makes no record, because peers hash every frame. Only making the records would allocate, and take
//! eight times as long as this. A field that has its usual value adds nothing, so the hash does not
//! depend on whether the entity has an extension.

use core::hash::{Hash, Hasher};
use core::mem::discriminant;

use super::extension::InstanceExtension;
use super::record::recorded_clocks;
use super::{Flag, Instance, LadderRecord, State, SubTimer, TriggerState, View};
use crate::call::Effect;
use crate::event::{Change, Event};
use crate::hash::{StateHasher, pair};
use crate::kinds::{Kind, Name};
use crate::rules::{CompiledRules, Magnitude};
use crate::time::{PulseTiming, Span, Speed};

impl<E: Effect + Hash, Src: Clone + PartialEq + Hash> State<E, Src> {
    /// Leaves out the revision, which says how the state came about and not what it is.
    #[inline]
    pub(crate) fn state_hash(&self, rules: &CompiledRules<E>, now: u64) -> u64 {
        let mut sum = self.counters.next_id();
        for instance in &self.instances {
            if self.extension.is_some() || !instance.is_regular() {
                return hash_in_full(View::new(self, rules, now));
            }
            // Endless deadlines wrap to a number that only `now` decides, here and below.
            let times = [instance.timer.end, instance.next_pulse].map(|end| end.wrapping_sub(now));
            sum = sum.wrapping_add(hash_instance(instance, times, rules));
        }
        if self.extension.is_some() { hash_in_full(View::new(self, rules, now)) } else { sum }
    }
}

#[inline(never)]
fn hash_in_full<E: Effect + Hash, Src: Clone + PartialEq + Hash>(view: View<'_, E, Src>) -> u64 {
    let (clocks, tick_fraction) = recorded_clocks(view);
    let (view, state, rules) = (View { clocks, ..view }, view.state, view.rules);
    let (mut sum, mut rare) = (state.counters.next_id(), StateHasher::default());
    for (_, instance, rule) in view.instances() {
        let phase = view.phase(instance);
        let remaining = Span::between(clocks.of(instance), state.last_end(instance));
        let times = [remaining, phase.map_or(Span::ENDLESS, |(_, remaining)| remaining)];
        let times = times.map(|span| span.after(clocks.now).wrapping_sub(clocks.now));
        sum = sum.wrapping_add(hash_instance(instance, times, rules));
        if let Some((timing, _)) =
            phase.filter(|phase| Some(phase.0) != rule.period.map(PulseTiming::plain))
        {
            ("timing", instance.id(), timing.period, timing.speed, timing.late).hash(&mut rare);
        }
        hash_instance_extension(view, instance, &mut rare);
    }
    let pace = (state.is_halted(), state.rate(), tick_fraction);
    if pace != (false, Speed::NORMAL, 0) {
        ("pace", pace).hash(&mut rare);
    }
    for LadderRecord { effect, steps, window_left } in
        LadderRecord::all(view, |effect| hash_effect(effect, rules))
    {
        ("ladder", effect, steps, window_left).hash(&mut rare);
    }
    for orphaned in view.orphaned_cooldowns() {
        ("cooldowns", hash_effect(&orphaned.effect, rules), &orphaned.source).hash(&mut rare);
        hash_triggers(0, &orphaned.triggers, clocks.local, &mut rare);
    }
    // The order of the kinds of names differs between processes.
    for &(kind, base) in state.bases() {
        sum = sum.wrapping_add(pair::<1>(hash_kind::<E::Stat>(kind), base.to_bits()));
    }
    sum.wrapping_add(rare.finish())
}

fn hash_instance_extension<E: Effect + Hash, Src: Clone + PartialEq + Hash>(
    view: View<'_, E, Src>,
    instance: &Instance<E, Src>,
    rare: &mut StateHasher,
) {
    let (id, clock) = (instance.id().get(), view.clocks.of(instance));
    let flags = (instance.is(Flag::Paused), instance.is(Flag::Dormant));
    if flags != (false, false) {
        ("flags", id, flags).hash(rare);
    }
    // The pattern has no `..`, so a new field does not compile until it is hashed.
    let Some(InstanceExtension {
        id: _,
        timing: _,
        own_period,
        own_speed,
        charges,
        stack_span,
        stack_magnitudes,
        sub_timers,
        triggers,
        source_key: _,
    }) = view.state.instance_extension(instance)
    else {
        return;
    };
    if *own_period || charges.is_some() || stack_span.is_some() {
        ("detail", id, own_period, charges.map(f64::to_bits), stack_span).hash(rare);
    }
    if *own_speed {
        ("speed", id).hash(rare);
    }
    let to_bits = |Magnitude { level, strength, potency, flags }| {
        (level, strength.to_bits(), potency.to_bits(), flags)
    };
    for &(magnitude, count) in &stack_magnitudes.0 {
        ("stacks", id, to_bits(magnitude), count).hash(rare);
    }
    for SubTimer { end, magnitude, source, effect, pulse_speed, charges } in sub_timers.iter() {
        ("part", id, Span::between(clock, *end), to_bits(*magnitude), source).hash(rare);
        if sub_timers.are_magnitudes {
            (hash_effect(effect, view.rules), pulse_speed, charges.to_bits()).hash(rare);
        }
    }
    hash_triggers(id, triggers, clock, rare);
}

fn hash_triggers(id: u64, triggers: &[TriggerState], clock: u64, rare: &mut StateHasher) {
    for (index, &TriggerState { ready_at, count }) in triggers.iter().enumerate() {
        if ready_at > clock || count > 0 {
            ("trigger", id, index, Span::between(clock, ready_at), count).hash(rare);
        }
    }
}

/// Its multiplications are independent of each other but for the last, so they overlap.
#[inline]
fn hash_instance<E: Effect + Hash, Src: Hash>(
    instance: &Instance<E, Src>,
    [remaining, pulse]: [u64; 2],
    rules: &CompiledRules<E>,
) -> u64 {
    let amounts = u64::from(instance.strength.to_bits()) << 32 | u64::from(instance.stacks);
    let source = instance.source.as_ref().map_or(0, |source| !StateHasher::of(source));
    let identity = pair::<0>(
        hash_effect(&instance.effect, rules) ^ u64::from(instance.potency.to_bits()) << 32,
        amounts,
    );
    let when = pair::<1>(remaining, pulse) ^ pair::<2>(instance.timer.peak.ticks(), source);
    // Sub timers have their own durations.
    let Magnitude { level, flags, .. } = instance.magnitude(rules);
    let flags = if instance.is(Flag::SubTimers) { flags & Magnitude::OWN_POTENCY } else { flags };
    pair::<3>(
        identity ^ instance.id().get() ^ u64::from(level) << 56 ^ u64::from(flags) << 48,
        when,
    )
}

#[inline]
fn hash_effect<E: Effect + Hash>(effect: &E, rules: &CompiledRules<E>) -> u64 {
    let kind = effect.kind();
    if E::OPEN && kind >= E::NAMES.len() as u64 && rules.rule(effect).listed {
        rules.rule(effect).name_hash
    } else if E::from_kind(kind).is_some() {
        hash_kind::<E>(kind)
    } else {
        pair::<0>(kind, StateHasher::of(effect))
    }
}

/// A name's number differs between processes, so it goes by its text.
#[inline]
fn hash_kind<K: Kind>(kind: u64) -> u64 {
    K::OPEN.then(|| Name::from_kind(kind)).flatten().map_or(kind, StateHasher::of)
}

impl<E: Effect + Hash, Src: Hash> Event<E, Src> {
    /// The caller leaves out corrections, so that a rollback gives the hash of its snapshot.
    pub(crate) fn state_hash(&self, rules: &CompiledRules<E>, hasher: &mut StateHasher) {
        // The bits of a NaN differ between platforms.
        let bits = |number: f64| if number.is_nan() { 1 } else { number.to_bits() };
        discriminant(&self.change).hash(hasher);
        match self.change {
            Change::StacksChanged { from } => from.hash(hasher),
            Change::Pulsed { count, weight } => (count, bits(weight.into())).hash(hasher),
            Change::ChargesChanged { left } => bits(left).hash(hasher),
            Change::Ended(reason) => reason.hash(hasher),
            Change::Refused(refusal) => refusal.hash(hasher),
            Change::TagGained(tag) | Change::TagLost(tag) => {
                hash_kind::<E::Tag>(tag.kind()).hash(hasher)
            }
            Change::Dropped { count } => count.hash(hasher),
            _ => {}
        }
        self.numbers.hash(hasher);
        (self.at.ticks(), self.id, hash_effect(&self.effect, rules), &self.source, &self.party)
            .hash(hasher);
        bits(self.strength.into()).hash(hasher);
        match self.stat {
            Some(_) => self.stored_base().to_bits().hash(hasher),
            None => [self.dealt, self.potency].map(|value| bits(value.into())).hash(hasher),
        }
        let stat = self.stat.map(|stat| hash_kind::<E::Stat>(stat.kind()));
        (self.stacks, self.level, self.dormant, self.triggered, stat).hash(hasher);
    }
}
