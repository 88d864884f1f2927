//! Models of several entities, on one clock and with one stream.

use std::collections::VecDeque;
use std::rc::Rc;

use statusfx::EntityId;

use super::backend::KeyedEvent;
use crate::effect::TimeScale;
use crate::model::Model;
use crate::spec::Specs;

#[derive(Clone)]
pub struct World {
    pub specs: Rc<Specs>,
    pub scale: TimeScale,
    pub now: u64,
    /// By index.
    pub units: Vec<(EntityId, Model)>,
    pub pending: VecDeque<KeyedEvent>,
    /// How many events at the front of `pending` come from a tick that was never read.
    pub unread: usize,
}

impl World {
    /// Makes a change to one entity, once it has had the instant that the clock stands at.
    pub fn change<R>(&mut self, index: usize, change: impl FnOnce(&mut Model) -> R) -> R {
        let result = self.load(index, change);
        self.catch_up(index);
        result
    }

    /// The same for a load, which leaves what it has brought due to the next tick or call.
    pub fn load<R>(&mut self, index: usize, change: impl FnOnce(&mut Model) -> R) -> R {
        self.catch_up(index);
        let (key, model) = &mut self.units[index];
        let result = change(model);
        self.pending.extend(model.log.drain(..).map(|observed| (*key, observed)));
        result
    }

    fn catch_up(&mut self, index: usize) {
        while self.units[index].1.due().is_some_and(|due| due <= self.now + self.scale.tolerance) {
            self.run_instant(index);
        }
        let (key, model) = &mut self.units[index];
        model.move_to(self.now);
        self.pending.extend(model.log.drain(..).map(|observed| (*key, observed)));
    }

    pub fn is_inconclusive(&self) -> bool {
        self.units.iter().any(|(_, model)| model.is_inconclusive)
    }

    /// Compares the library's answer with the model's, unless the model is inconclusive.
    #[track_caller]
    pub fn check<A: PartialEq + std::fmt::Debug>(
        &self,
        actual: A,
        expected: A,
        context: impl std::fmt::Debug,
    ) {
        if !self.is_inconclusive() {
            assert_eq!(actual, expected, "library, model; {context:?}");
        }
    }

    /// What every step, and every tick that is read, does first.
    pub fn discard_unread(&mut self) {
        self.take(self.unread);
    }

    fn run_instant(&mut self, index: usize) {
        let (key, model) = &mut self.units[index];
        model.fire();
        self.pending.extend(model.log.drain(..).map(|observed| (*key, observed)));
    }

    /// Fires the earliest instant that is due by `target`, if there is one.
    fn fire(&mut self, target: u64) -> bool {
        let dues =
            self.units.iter().zip(0..).filter_map(|(unit, index)| Some((unit.1.due()?, index)));
        let next = dues.min().filter(|&(due, _)| due <= target + self.scale.tolerance);
        next.inspect(|&(due, index)| {
            self.now = due;
            self.run_instant(index);
        })
        .is_some()
    }

    /// The next event on the way to `target`. The clock stops at it.
    pub fn next(&mut self, target: u64) -> Option<KeyedEvent> {
        while self.pending.is_empty() && self.fire(target) {}
        self.pending.pop_front()
    }

    /// Advances time to `target`, and leaves the events pending.
    pub fn finish(&mut self, target: u64) {
        while self.fire(target) {}
        self.now = target;
        self.units.iter_mut().for_each(|(_, model)| model.move_to(target));
    }

    pub fn take(&mut self, max_count: usize) -> Vec<KeyedEvent> {
        self.unread = self.unread.saturating_sub(max_count);
        self.pending.drain(..max_count.min(self.pending.len())).collect()
    }

    /// Takes the pending events of one entity.
    pub fn take_of(&mut self, key: EntityId) -> VecDeque<KeyedEvent> {
        self.unread -= self
            .pending
            .iter()
            .take(self.unread)
            .filter(|keyed_event| keyed_event.0 == key)
            .count();
        let taken;
        (taken, self.pending) =
            self.pending.drain(..).partition(|keyed_event| keyed_event.0 == key);
        taken
    }

    /// Puts a new entity at the index of an old one.
    pub fn respawn(&mut self, index: usize) {
        let old = self.units[index].0;
        self.take_of(old);
        let key = EntityId { generation: old.generation + 1, ..old };
        self.units[index] = (key, Model::new(&self.specs, self.scale, self.now));
    }
}
