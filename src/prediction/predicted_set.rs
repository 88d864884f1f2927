use alloc::{boxed::Box, collections::VecDeque, vec::Vec};
use core::{fmt, iter};

use serde::{Serialize, de::DeserializeOwned};

use super::error::MAX_PENDING_CALLS;
use super::history::{ClientTime, History, ID_GAP, Origin};
use super::matching::{Match, Matcher, assign_ids};
use super::replay::{PendingCall, Replay};
use super::{Packet, PredictionError};
use crate::call::{Effect, InstanceId};
use crate::event::{Change, EndReason, Event, EventQueue};
use crate::rules::Rules;
use crate::set::{EffectSet, Effects, EffectsMut};
use crate::state::State;
use crate::time::{GameTime, MAX_TICKS, Moment, due_limit, step_end};

/// A client's copy of one entity. It follows the server's [`Packet`]s, and can make its own calls before the
/// server does. [Networking](crate::manual::networking) has both sides.
///
/// ```
/// use statusfx::{EffectSet, Packet, PredictedSet, Rule, Rules};
///
/// statusfx::effects! {
///     #[derive(serde::Serialize, serde::Deserialize)]
///     enum Fx { Sprint }
/// }
/// let rules = Rules::builder().effect(Fx::Sprint, Rule::lasting(3.0)).build()?;
/// let server = EffectSet::<Fx>::with_rules(&rules);
/// let mut client = PredictedSet::<Fx>::with_rules(&rules);
///
/// client.predict(0, |effects| effects.apply(Fx::Sprint))?;
/// assert!(client.view().has(Fx::Sprint));
///
/// // The server has seen call 0, and refused it.
/// client.reconcile(Packet::new(server.view(), 0, Some(0)), 0.1)?;
/// assert!(!client.view().has(Fx::Sprint));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[doc(alias("prediction", "replication", "netcode"))]
pub struct PredictedSet<E: Effect, Src = ()> {
    /// Its clock is ahead of `now` while it waits for a delayed instance to reach what it has shown.
    set: EffectSet<E, Src>,
    now: u64,
    events: EventQueue<Event<E, Src>>,
    history: History<E, Src>,
    pending_calls: VecDeque<PendingCall<E, Src>>,
    acknowledged: Option<u64>,
    last_packet: Option<PacketInfo>,
}

#[derive(Clone, Copy)]
struct PacketInfo {
    sequence_number: u64,
    age: u64,
    /// See [`Replay::offset`].
    offset: ClientTime,
}

impl<E: Effect, Src: Clone + PartialEq> PredictedSet<E, Src> {
    /// An entity with no effects. The server must have the same rules.
    pub fn with_rules(rules: &Rules<E>) -> Self {
        let mut set = EffectSet::with_rules(rules);
        set.state.renumber(|id| id, ID_GAP);
        Self {
            set,
            now: 0,
            events: EventQueue::new(),
            history: History::new(),
            pending_calls: VecDeque::new(),
            acknowledged: None,
            last_packet: None,
        }
    }

    /// The effects, to read. Their ids are the client's own.
    pub fn view(&self) -> Effects<'_, E, Src> {
        self.set.view()
    }

    /// The sequence number of the newest packet that it has taken, for the server to stop sending that.
    pub fn last_packet(&self) -> Option<u64> {
        self.last_packet.map(|packet| packet.sequence_number)
    }

    /// As [`EffectSet::set_rules`].
    pub fn set_rules(&mut self, rules: &Rules<E>) {
        self.run(Origin::Timer, |set| set.set_rules(rules));
    }

    /// Advances time by `dt`, and yields the events of that and of earlier calls and packets. Those that you
    /// leave unread wait for the next tick.
    pub fn tick(&mut self, dt: E::Time) -> impl Iterator<Item = Event<E, Src>> {
        self.now = step_end(self.now, dt).unwrap_or(self.now);
        let target = self.now.max(self.set.now);
        self.run(Origin::Timer, |set| drop(set.tick_to(target)));
        iter::from_fn(|| {
            let event = self.events.pop()?.take();
            self.events.compact();
            Some(event)
        })
    }

    /// Makes `call` now, and again in each [`reconcile`](Self::reconcile) until the server acknowledges
    /// `sequence_number`. It returns the call's result. Several calls may share a number.
    ///
    /// # Errors
    ///
    /// If too many calls are pending, or the number is below the last call's or is already acknowledged. The
    /// call is then not made.
    pub fn predict<R>(
        &mut self,
        sequence_number: u64,
        call: impl Fn(&mut EffectsMut<'_, E, Src>) -> R + Send + Sync + 'static,
    ) -> Result<R, PredictionError> {
        let last = self.pending_calls.back().map(|pending| pending.sequence_number);
        let min = last.max(self.acknowledged.map(|number| number.saturating_add(1))).unwrap_or(0);
        (sequence_number >= min)
            .ok_or(PredictionError::BadSequenceNumber { given: sequence_number, min })?;
        (self.pending_calls.len() < MAX_PENDING_CALLS).ok_or(PredictionError::TooManyPending)?;
        let result = self.run(Origin::Call(sequence_number), |set| set.edit(&call));
        let call = Box::new(move |effects: &mut EffectsMut<'_, E, Src>| drop(call(effects)));
        self.pending_calls.push_back(PendingCall { sequence_number, at: self.now, call });
        Ok(result)
    }

    /// Lets `work` change the set, and queues its events. The ids that it takes have a gap on either side.
    fn run<R>(&mut self, origin: Origin, work: impl FnOnce(&mut EffectSet<E, Src>) -> R) -> R {
        let first_id = self.set.state.counters.next_id();
        let result = work(&mut self.set);
        if self.set.queue.has_pending() {
            self.events.limit_pending();
            for event in self.set.events() {
                self.history.record(&event, origin, 0);
                self.events.push(event);
            }
            if let Ok(index) = self.history.find(InstanceId::new(first_id)) {
                self.history.entries[index].first_free_id = first_id - ID_GAP;
            }
            self.history.forget_old_entries();
        }
        let next_id = self.set.state.counters.next_id();
        if next_id != first_id {
            self.set.state.renumber(|id| id, next_id + ID_GAP);
        }
        result
    }
}

impl<E: Effect + Serialize + DeserializeOwned, Src: Clone + PartialEq> PredictedSet<E, Src> {
    /// Takes the server's state, makes the calls that it has not acknowledged again, and advances by `age`,
    /// which is how far the client runs ahead of that state. The net difference comes out of the next
    /// [`tick`](Self::tick). A late or duplicate packet changes nothing.
    ///
    /// # Errors
    ///
    /// If the packet is damaged or was made under other rules, or `age` is not a time. Nothing changes then.
    pub fn reconcile(
        &mut self,
        packet: Packet<E, Src>,
        age: E::Time,
    ) -> Result<(), PredictionError> {
        let Packet { sequence_number, acknowledged, rules_hash, state } = packet;
        if Some(sequence_number) <= self.last_packet() {
            return Ok(());
        }
        (rules_hash == self.set.rules.compiled().hash).ok_or(PredictionError::OtherRules)?;
        let mut set = EffectSet::with_rules(&self.set.rules);
        set.load(state).map_err(PredictionError::BadPacket)?;
        let age = step_end(set.now, age).map_err(PredictionError::BadAge)? - set.now;

        self.acknowledged = self.acknowledged.max(acknowledged);
        self.pending_calls.retain(|pending| Some(pending.sequence_number) > self.acknowledged);
        let mut replay = Replay::new(set, ClientTime::from(self.now) - ClientTime::from(age));
        self.pending_calls.iter().for_each(|pending| replay.run_call(pending));
        let last =
            self.last_packet.replace(PacketInfo { sequence_number, age, offset: replay.offset });
        // Time that has a tolerance is real time, and 20,000 tolerances are a second.
        let max_shift = ClientTime::from(age + last.map_or(0, |last| last.age))
            .max(20_000 * ClientTime::from(E::Time::TOLERANCE));
        let clock_shift =
            last.map(|last| replay.offset - last.offset).filter(|shift| shift.abs() <= max_shift);
        let matcher = Matcher { acknowledged: self.acknowledged, clock_shift, max_shift };
        let (matches, now) = self.catch_up(&mut replay, &matcher);
        self.adopt(replay, &matches, now);
        Ok(())
    }

    /// Advances `replay` to the present and, if an instance now runs later, on to the last pulse or end that
    /// it has shown. So time never goes back past an event. Returns the time that it has reached.
    fn catch_up(
        &self,
        replay: &mut Replay<E, Src>,
        matcher: &Matcher,
    ) -> (Vec<Option<Match>>, u64) {
        // Each round can start instances, which have to be matched in turn.
        let (mut now, mut rounds) = (self.set.now, 0..16);
        loop {
            replay.advance_to(now);
            let matches = matcher.match_all(&self.history, &replay.history);
            let shown_until =
                matches.iter().flatten().filter_map(|found| found.shown_until).max().unwrap_or(0);
            if shown_until <= now.into() || rounds.next().is_none() {
                return (matches, now);
            }
            now = shown_until.min(MAX_TICKS.into()) as u64;
        }
    }

    /// Takes over the state of `replay` at the time `now`, and queues the net difference.
    fn adopt(&mut self, replay: Replay<E, Src>, matches: &[Option<Match>], now: u64) {
        let Replay {
            set: EffectSet { mut state, rules, now: server_now, .. },
            offset,
            mut history,
            pulses,
        } = replay;
        let (old, mut next_id) = (self.set.to_reported(), self.set.state.counters.next_id());
        let ids = assign_ids(&self.history, matches, &mut next_id);
        let index_of = |id| history.find(id).expect("each instance has started");
        state.renumber(|id| ids[index_of(id)].0, next_id);
        self.set = EffectSet::from_parts(State::default(), EventQueue::new(), &rules, now);
        self.set.with_engine(|engine, _| engine.adopt(state, rules.compiled(), server_now));
        self.set.events().for_each(drop);

        let mut differences = self.set.to_state_view().list_differences(
            &old,
            &self.set.to_reported(),
            EndReason::Removed,
        );
        let old_id = |index: usize| {
            Some(&self.history.entries[matches[index]?.old_index])
                .filter(|entry| entry.is_live())
                .map(|entry| entry.id)
        };
        for event in differences.iter_mut().filter(|event| matches!(event.change, Change::Ended(_)))
        {
            let reason = (0..ids.len())
                .find(|&index| old_id(index) == event.id)
                .and_then(|index| history.entries[index].end_reason);
            event.change = reason.map_or(event.change, Change::Ended);
        }
        // A pulse precedes the end of its instance, and follows the start.
        self.events.limit_pending();
        for mut pulse in pulses {
            let Some(index) = pulse.id.and_then(|id| history.find(id).ok()) else { continue };
            let tolerance = ClientTime::from(due_limit::<E::Time>(0));
            let shown_until = matches[index].and_then(|found| found.shown_until);
            if shown_until < Some(ClientTime::from(pulse.at.ticks()) + offset - tolerance) {
                let is_live = history.entries[index].is_live();
                (pulse.at, pulse.id) =
                    (Moment::new(now), if is_live { Some(ids[index].0) } else { old_id(index) });
                if is_live { differences.push(pulse) } else { _ = self.events.push(pulse) }
            }
        }
        differences.into_iter().for_each(|event| _ = self.events.push(event));

        for ((entry, id), found) in history.entries.iter_mut().zip(ids).zip(matches) {
            (entry.id, entry.first_free_id) = id;
            entry.shown_until = entry.shown_until.max(found.and_then(|found| found.shown_until));
        }
        self.history = history;
    }
}

impl<E: Effect, Src: Clone + PartialEq + fmt::Debug> fmt::Debug for PredictedSet<E, Src> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("PredictedSet")
            .field("effects", &self.view())
            .field("pending_call_count", &self.pending_calls.len())
            .field("last_packet", &self.last_packet())
            .finish()
    }
}
