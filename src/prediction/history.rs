//! What a timeline has shown of each instance, so that a replay does not show it again.

use alloc::vec::Vec;

use crate::call::{Effect, InstanceId};
use crate::event::{Change, EndReason, Event};
use crate::time::{NEVER, Span};

/// Ticks on the client's clock. A server's state can be from before that clock began.
pub(super) type ClientTime = i128;

/// Past this many ended instances, the older half is forgotten.
const MAX_ENDED: usize = 512;

/// What started an instance.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Origin {
    /// It was in a packet, under this id.
    Server(InstanceId),
    /// The predicted call with this sequence number, or its triggers.
    Call(u64),
    /// A trigger of a timer.
    Timer,
}

pub(super) struct Entry<E, Src> {
    pub id: InstanceId,
    /// The ids from this one up to `id` have never been used.
    pub first_free_id: u64,
    pub origin: Origin,
    pub effect: E,
    pub source: Option<Src>,
    /// For [`Origin::Server`], the time of the packet's state.
    pub started_at: ClientTime,
    /// `None` if it is endless.
    pub ends_at: Option<ClientTime>,
    /// When time last made it pulse or end.
    pub shown_until: Option<ClientTime>,
    pub end_reason: Option<EndReason>,
}

impl<E, Src> Entry<E, Src> {
    pub fn is_live(&self) -> bool {
        self.end_reason.is_none()
    }
}

/// The entries are in rising order of id.
pub(super) struct History<E, Src> {
    pub entries: Vec<Entry<E, Src>>,
}

/// How many ids the client leaves unused before those of each call or tick. An entity keeps its instances in
/// order of id, and the server may have applied others before one that the client predicted.
pub(super) const ID_GAP: u64 = 255;

impl<E: Effect, Src: Clone> History<E, Src> {
    pub const fn new() -> Self {
        Self { entries: Vec::new() }
    }

    pub fn find(&self, id: InstanceId) -> Result<usize, usize> {
        self.entries.binary_search_by_key(&id, |entry| entry.id)
    }

    /// Takes note of an event that `origin` has caused. `offset` converts its stamp to the client's clock.
    pub fn record(&mut self, event: &Event<E, Src>, origin: Origin, offset: ClientTime) {
        let (Some(id), at) = (event.id, ClientTime::from(event.at.ticks()) + offset) else {
            return;
        };
        let index = match (self.find(id), event.change) {
            (Err(index), Change::Started) => {
                let entry = Entry {
                    id,
                    first_free_id: id.get(),
                    origin,
                    effect: event.effect.clone(),
                    source: event.source.clone(),
                    started_at: at,
                    ends_at: None,
                    shown_until: None,
                    end_reason: None,
                };
                self.entries.insert(index, entry);
                index
            }
            (_, Change::StatChanged | Change::TagGained(_) | Change::TagLost(_)) | (Err(_), _) => {
                return;
            }
            (Ok(index), _) => index,
        };
        let entry = &mut self.entries[index];
        if origin == Origin::Timer
            && matches!(event.change, Change::Pulsed { .. } | Change::Ended(_))
        {
            entry.shown_until = entry.shown_until.max(Some(at));
        }
        if let Change::Ended(reason) = event.change {
            (entry.ends_at, entry.end_reason) = (Some(at), Some(reason));
        } else if entry.is_live() {
            let remaining: Span = event.timer().remaining(0);
            entry.ends_at =
                (remaining.after(0) != NEVER).then(|| at + ClientTime::from(remaining.ticks()));
        }
    }

    /// Bounds the memory of a client that gets no packets.
    pub fn forget_old_entries(&mut self) {
        let ended_count = self.entries.iter().filter(|entry| !entry.is_live()).count();
        if ended_count > MAX_ENDED {
            let mut surplus = 0..ended_count - MAX_ENDED / 2;
            self.entries.retain(|entry| entry.is_live() || surplus.next().is_none());
        }
    }
}
