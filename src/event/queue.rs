//! The first-in, first-out queue of the events that the game has yet to read.

use alloc::vec::Vec;

/// It dereferences to its whole buffer, in which the events from the index `head` on are pending. An
/// index stays valid until the queue is rewound or compacted, which no call to the engine does.
pub(crate) struct EventQueue<T> {
    pub(super) events: Vec<T>,
    pub(super) head: u32,
    /// The events before this index remain from a tick that the game ignored.
    pub(super) ignored_end: u32,
    /// The start and the end of a range of events that is known to be a compacted backlog.
    pub(super) compacted: [u32; 2],
    /// Whether the game is in a reaction of `step`. It then reads every event, so none is compacted.
    pub is_stepping: bool,
    /// How many more `trim` calls keep an oversized buffer.
    shrink_countdown: u16,
    /// Whether an eighth of the capacity has been in use since the last `trim`.
    was_used: bool,
    /// See [`take_first_burst`](Self::take_first_burst).
    is_first_burst: bool,
}

impl<T> EventQueue<T> {
    pub const fn new() -> Self {
        Self {
            events: Vec::new(),
            head: 0,
            ignored_end: 0,
            compacted: [0; 2],
            is_stepping: false,
            shrink_countdown: 0,
            was_used: false,
            is_first_burst: true,
        }
    }

    #[inline]
    pub fn pending(&self) -> &[T] {
        &self.events[self.head as usize..]
    }

    pub fn pending_mut(&mut self) -> &mut [T] {
        &mut self.events[self.head as usize..]
    }

    #[inline]
    pub fn has_pending(&self) -> bool {
        (self.head as usize) < self.events.len()
    }

    /// Makes the next `push` free of calls, so that the compiler builds its event in place.
    #[inline(always)]
    pub fn reserve_one(&mut self) {
        while self.events.len() == self.events.capacity() {
            self.grow();
        }
    }

    #[cold]
    #[inline(never)]
    fn grow(&mut self) {
        self.events.reserve_exact(self.events.len().max(if self.is_first_burst { 4 } else { 1 }));
    }

    #[inline(always)]
    pub fn push(&mut self, event: T) -> &mut T {
        self.reserve_one();
        self.events.push_mut(event)
    }

    /// Consumes the front event. It stays in the buffer, for the caller to take its contents.
    #[inline(always)]
    pub fn pop(&mut self) -> Option<&mut T> {
        let event = self.events.get_mut(self.head as usize)?;
        self.head += 1;
        Some(event)
    }

    /// Drops the consumed events if there are no others, or if they take up half of the capacity. Returns
    /// by how much that has lowered each index.
    #[inline]
    pub fn compact(&mut self) -> u32 {
        let head = self.head;
        if head as usize == self.events.len() {
            self.clear_consumed();
        } else if self.is_half_consumed() {
            core::hint::cold_path();
            self.events.drain(..head as usize);
            (self.head, self.compacted, self.was_used) = (0, [0; 2], true);
            self.ignored_end = self.ignored_end.saturating_sub(head);
        }
        head - self.head
    }

    /// Empties a queue that has no pending event.
    #[inline(always)]
    pub(super) fn clear_consumed(&mut self) {
        self.was_used |= self.events.len() * 8 >= self.events.capacity();
        self.events.clear();
        (self.head, self.ignored_end, self.compacted) = (0, 0, [0; 2]);
    }

    #[inline(always)]
    pub(super) fn is_half_consumed(&self) -> bool {
        self.head as usize * 2 >= self.events.capacity()
    }

    /// How many of the first pending events remain from an ignored tick.
    #[inline]
    pub fn ignored_count(&self) -> u32 {
        self.ignored_end.saturating_sub(self.head)
    }

    /// Inserts the `front` events before all pending ones, as part of any ignored tick, and the `back` events
    /// after those of that tick. Returns where it inserted `back`, which it did first.
    pub fn insert_around_ignored(&mut self, [front, back]: [Vec<T>; 2]) -> usize {
        let (head, end) = (self.head as usize, self.head.max(self.ignored_end) as usize);
        (self.ignored_end, self.compacted) = ((end + front.len()) as u32, [0; 2]);
        self.events.splice(end..end, back);
        self.events.splice(head..head, front);
        end
    }

    /// Drops the events from the index `start` on that `keep` rejects.
    pub fn retain_from(&mut self, start: usize, keep: impl Fn(&T) -> bool) {
        self.events.extract_if(start.., |event| !keep(event)).for_each(drop);
    }

    /// Marks every pending event as remaining from an ignored tick.
    pub fn ignore_all(&mut self) {
        self.ignored_end = self.events.len() as u32;
    }

    #[inline]
    pub fn discard_ignored(&mut self) {
        self.head = self.head.max(self.ignored_end);
    }

    /// Returns `true` once. The events before a set's first tick come from its starting effects, and are
    /// often the most that it ever holds. So it frees that buffer, and then grows one from a single event.
    #[inline]
    pub fn take_first_burst(&mut self) -> bool {
        core::mem::take(&mut self.is_first_burst)
    }

    /// Frees an empty buffer of more than `spare_capacity`, unless bursts recur within `shrink_delay`
    /// calls. So a single burst is freed in its own frame, and not in a later, steady one. Returns
    /// whether it freed.
    #[inline]
    pub fn trim(&mut self, spare_capacity: usize, shrink_delay: u16) -> bool {
        let is_oversized = self.events.capacity() > spare_capacity && self.events.is_empty();
        let shrinks = is_oversized && self.shrink_countdown == 0;
        let is_burst = core::mem::take(&mut self.was_used) && is_oversized;
        self.shrink_countdown =
            if is_burst { shrink_delay } else { self.shrink_countdown.saturating_sub(1) };
        if shrinks {
            core::hint::cold_path();
            self.events.shrink_to_fit();
        }
        shrinks
    }
}

impl<T> core::ops::Deref for EventQueue<T> {
    type Target = [T];

    #[inline]
    fn deref(&self) -> &[T] {
        &self.events
    }
}

impl<T: Clone> Clone for EventQueue<T> {
    fn clone(&self) -> Self {
        let mut copy = Self::new();
        copy.clone_from(self);
        copy
    }

    /// The copy has only the pending events, so its indices are lower by `source.head`.
    fn clone_from(&mut self, source: &Self) {
        self.events.clear();
        self.events.extend_from_slice(source.pending());
        self.head = 0;
        self.ignored_end = source.ignored_count();
        self.compacted = [0; 2];
    }
}
