//! Runs a packet's state forward on the server's clock, through the calls that it does not yet include.

use alloc::{boxed::Box, vec::Vec};

use super::history::{ClientTime, History, Origin};
use crate::call::Effect;
use crate::event::{Change, Event};
use crate::set::{EffectSet, EffectsMut};
use crate::time::MAX_TICKS;

type Call<E, Src> = dyn Fn(&mut EffectsMut<'_, E, Src>) + Send + Sync;

pub(super) struct PendingCall<E: Effect, Src> {
    pub sequence_number: u64,
    /// On the client's clock.
    pub at: u64,
    pub call: Box<Call<E, Src>>,
}

pub(super) struct Replay<E: Effect, Src> {
    pub set: EffectSet<E, Src>,
    /// The client's clock minus the server's.
    pub offset: ClientTime,
    pub history: History<E, Src>,
    /// Those that time has caused. A call has shown its own when it was predicted.
    pub pulses: Vec<Event<E, Src>>,
}

impl<E: Effect, Src: Clone + PartialEq> Replay<E, Src> {
    /// `set` holds a packet's state, which was true at the client's time `sent_at`.
    pub fn new(mut set: EffectSet<E, Src>, sent_at: ClientTime) -> Self {
        set.events().for_each(drop);
        let (offset, mut history) = (sent_at - ClientTime::from(set.now), History::new());
        let view = set.to_state_view();
        for (_, instance, rule) in view.instances() {
            history.record(
                &view.to_event(instance, rule, Change::Started),
                Origin::Server(instance.id()),
                offset,
            );
        }
        Self { set, offset, history, pulses: Vec::new() }
    }

    /// It never goes back.
    pub fn advance_to(&mut self, time: u64) {
        let target =
            (ClientTime::from(time) - self.offset).clamp(self.set.now.into(), MAX_TICKS.into());
        for event in self.set.tick_to(target as u64) {
            self.history.record(&event, Origin::Timer, self.offset);
            if let Change::Pulsed { .. } = event.change {
                self.pulses.push(event);
            }
        }
    }

    /// A call from before the packet's state is made at once, since the server can make it no earlier.
    pub fn run_call(&mut self, pending: &PendingCall<E, Src>) {
        self.advance_to(pending.at);
        self.set.edit(&pending.call);
        for event in self.set.events() {
            self.history.record(&event, Origin::Call(pending.sequence_number), self.offset);
        }
    }
}
