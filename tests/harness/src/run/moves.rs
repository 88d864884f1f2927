//! What a game does to its store.

use std::rc::Rc;

use statusfx::{Answer, EntityId, GameTime, Refusal};

use super::{Backend, BackendMut, Run, World, perform_and_compare};
use crate::effect::{Label, SOURCES, Set, Table, maybe, pick, time};
use crate::formats::Format;
use crate::ops::{ApplicationSpec, Edit, Op, Reply, Selector};

/// The model compacts no backlog, so the game reads every event once more than this many are pending.
const MAX_PENDING_COUNT: usize = 1024;

impl<T: GameTime> Run<T> {
    pub(super) fn random_move(&mut self) {
        let index = self.rng.u32(..self.world.units.len() as u32) as usize;
        match self.rng.u8(..200) {
            0 => despawn(&mut self.backend.as_mut(), &mut self.world, index, self.rng.u32(..)),
            1 | 2 => self.move_between_tables(index),
            3 | 4 => self.snapshot_or_roll_back(),
            5 => self.swap_rules(),
            6 => self.map_sources(),
            7..10 => self.change_by_source(),
            10 => {
                if let Backend::Table(table) = &mut self.backend {
                    table.shrink_to_fit();
                }
            }
            11..14 => {
                self.history.push("save and load".into());
                self.backend.as_mut().save_and_load(pick(&mut self.rng, &Format::ALL));
            }
            14 => {
                // No time passes.
                self.world.discard_unread();
                self.world.finish(self.world.now);
                let (actual, expected) = (self.backend.tick(T::ENDLESS, 1), self.world.take(1));
                self.compare_events(actual, expected);
            }
            15..40 => self.tick(),
            60..63 => self.copy(index),
            40..60 => self.step(),
            _ => {
                let op = Op::random(&mut self.rng, &self.world.scale);
                self.history.push(format!("{op:?} on {index}"));
                perform_and_compare(&mut self.backend.as_mut(), &mut self.world, index, op);
            }
        }
        let mut max_count = pick(&mut self.rng, &[usize::MAX, usize::MAX, usize::MAX, 0, 0, 1]);
        if self.world.pending.len() > MAX_PENDING_COUNT {
            max_count = usize::MAX;
        }
        let (actual, expected) = (self.backend.events(max_count), self.world.take(max_count));
        self.compare_events(actual, expected);
    }

    /// Too short for pulses to fold.
    fn random_dt(&mut self) -> u64 {
        self.world.scale.random_duration(&mut self.rng, &[0, 1, 1, 1, 1, 2, 2, 3, 5, 12])
    }

    /// Reads all, some or none of the tick's events.
    fn tick(&mut self) {
        let (dt, mut max_count) =
            (self.random_dt(), pick(&mut self.rng, &[usize::MAX, usize::MAX, usize::MAX, 0, 1, 3]));
        if max_count < usize::MAX {
            let mut preview = self.world.clone();
            preview.finish(self.world.now + dt);
            if preview.pending.len() > MAX_PENDING_COUNT {
                max_count = usize::MAX;
            }
        }
        self.history.push(format!("tick of {dt} from {}, reading {max_count}", self.world.now));
        // Events of unread ticks are compacted much sooner.
        if self.world.unread > 16 {
            let (actual, expected) = (self.backend.events(usize::MAX), self.world.take(usize::MAX));
            self.compare_events(actual, expected);
        }
        let actual = self.backend.tick(time(dt), max_count);
        if max_count > 0 {
            self.world.discard_unread();
        }
        self.world.finish(self.world.now + dt);
        let expected = self.world.take(max_count);
        if max_count == 0 {
            self.world.unread = self.world.pending.len();
        }
        self.compare_events(actual, expected);
    }

    fn step(&mut self) {
        let dt = self.random_dt();
        self.history.push(format!("step of {dt} from {}", self.world.now));
        let Self { backend, world, history, events, .. } = self;
        world.discard_unread();
        let (target, mut budget) = (world.now + dt, 0..20);
        backend.step(time(dt), &mut |mut backend, keyed_event| {
            let expected = world.next(target);
            world.check(Some(keyed_event), expected, "in a step");
            world.check(backend.now(), world.now, "the clock of a reaction");
            if world.is_inconclusive() {
                return;
            }
            *events += 1;
            let reaction = Op::reaction(&keyed_event.1, &world.scale);
            let Some((op, choice)) = reaction.filter(|_| budget.next().is_some()) else { return };
            let index = choice as usize % world.units.len();
            history.push(format!("{op:?} on {index}, in reply to {keyed_event:?}"));
            perform_and_compare(&mut backend, world, index, op);
            if choice % 31 == 0 {
                despawn(&mut backend, world, index, choice / 31);
            } else if choice % 31 == 1 {
                backend.save_and_load(Format::Postcard);
            }
        });
        let expected = world.next(target);
        world.check(None, expected, "after a step");
        world.finish(target);
    }

    fn snapshot_or_roll_back(&mut self) {
        let (rules, backend, world) = &mut self.snapshot;
        if self.rng.bool() {
            backend.clone_from(&self.backend);
            (*rules, *world) = (self.rules.clone(), self.world.clone());
        } else {
            self.history.push("roll back".into());
            self.backend.clone_from(backend);
            (self.rules, self.world) = (rules.clone(), world.clone());
        }
    }

    /// Copies from any entity, which may be the same one.
    fn copy(&mut self, to: usize) {
        let from = self.rng.u32(..self.world.units.len() as u32) as usize;
        let ((key, original), selector) =
            (self.world.units[from].clone(), Selector::random(&mut self.rng));
        self.history.push(format!("copy of {selector:?} from {from} to {to}"));
        let actual =
            self.backend.copy(&self.backend.view(key).to_set(), self.world.units[to].0, selector);
        let expected = self.world.change(to, |model| model.copy_from(&original, selector));
        self.world.check(actual, expected, "a copy");
    }

    /// Either at once, or across a save.
    fn swap_rules(&mut self) {
        self.history.push(format!("swap rules from {:?}", self.world.units));
        let specs = Rc::new(self.world.specs.patched(&mut self.rng, &self.world.scale));
        self.rules = specs.rules();
        let format = maybe(&mut self.rng, 2, |rng| pick(rng, &Format::ALL));
        match format {
            Some(format) => self.backend.load_under(&self.rules, format),
            None => self.backend.set_rules(&self.rules),
        }
        for index in 0..self.world.units.len() {
            let key = self.world.units[index].0;
            let is_unknown =
                matches!(&self.backend, Backend::Table(table) if !table.contains_key(key));
            self.world.load(index, |model| {
                model.set_rules(&specs);
                // A table cannot report a new clamp for an entity that has no entry.
                if is_unknown {
                    model.log.clear();
                }
            });
            if format.is_none() {
                self.world.change(index, |_| ());
            }
        }
        self.world.specs = specs;
    }

    fn map_sources(&mut self) {
        self.history.push("map sources".into());
        let map = |source| (source + 1) % SOURCES;
        self.backend.map_sources(map);
        self.world.units.iter_mut().for_each(|(_, model)| model.map_sources(map));
        for (_, observed) in &mut self.world.pending {
            observed.party = observed.party.map(map);
            observed
                .summary
                .iter_mut()
                .for_each(|summary| summary.source = summary.source.map(map));
        }
    }

    /// Ends or changes what one source has applied, over the whole table.
    fn change_by_source(&mut self) {
        let Backend::Table(table) = &mut self.backend else { return };
        let source = self.rng.u8(..SOURCES);
        let (selector, edit) =
            (Selector::random(&mut self.rng), Edit::random(&mut self.rng, &self.world.scale));
        let selector = Selector { source: None, ..selector };
        let (actual, op) = if self.rng.u8(..3) == 0 {
            let op = Op::Signal { signal_kind: 0, amount: 1.0, party: None, by: Some(source) };
            (table.edit_by(source, |effects| effects.signal(Label(0))), op)
        } else if self.rng.bool() || matches!(edit, Edit::SetPulseSpeed(_)) {
            (table.end_source(source), Op::EndSource(source))
        } else {
            let op = Op::Edit(Selector { source: Some(source), ..selector }, edit);
            (table.edit_by(source, |effects| edit.perform(selector, effects)), op)
        };
        self.history.push(format!("{op:?} on all"));
        let mut expected = Answer::Refused(Refusal::NoMatch);
        for index in 0..self.world.units.len() {
            expected = match (expected, self.world.change(index, |model| model.perform(op))) {
                (Answer::Done(sum), Reply::Affected(count)) => Answer::Done(sum + count),
                (_, Reply::Affected(count)) => Answer::Done(count),
                (Answer::Refused(Refusal::NoMatch), Reply::Refused(refusal)) => {
                    Answer::Refused(refusal)
                }
                _ => expected,
            };
        }
        self.world.check(actual, expected, op);
    }

    /// An entity goes to a table on another clock, and comes back.
    fn move_between_tables(&mut self, index: usize) {
        let Backend::Table(table) = &mut self.backend else { return };
        let key = self.world.units[index].0;
        if !table.contains_key(key) {
            return;
        }
        let set = table.remove(key).unwrap();
        self.history.push(format!("travel of {index}"));
        let mut shard = Table::with_rules(&self.rules);
        shard.tick(time(self.world.now / 2 + self.rng.u64(1 << 36..1 << 40)));
        shard.insert(key, set).unwrap();
        table.insert(key, shard.remove(key).unwrap()).unwrap();
        let unread = self.world.unread;
        let mut unread_events = self.world.take_of(key);
        let later = unread_events.split_off(unread - self.world.unread);
        let others = self.world.pending.drain(..);
        self.world.pending = unread_events.into_iter().chain(others).chain(later).collect();
        self.world.unread = unread;
        self.world.change(index, |_| ());
        // The model has no corrections, and unread ones would bring a compaction forward.
        let (actual, expected) = (self.backend.events(usize::MAX), self.world.take(usize::MAX));
        self.compare_events(actual, expected);
    }
}

/// An entity of a table dies, another takes its index, and a late hit lands on the old key.
fn despawn<T: GameTime>(
    backend: &mut BackendMut<'_, T>,
    world: &mut World,
    index: usize,
    choice: u32,
) {
    let BackendMut::Table(table) = backend else { return };
    let old = world.units[index].0;
    world.respawn(index);
    if choice.is_multiple_of(2) {
        table.remove(old);
    } else {
        // The game forgets to remove it.
        let key = EntityId { generation: old.generation + 1, ..old };
        table.insert(key, Set::with_rules(&table.rules().clone())).unwrap();
    }
    let late_application =
        ApplicationSpec { duration: Some(world.scale.unit), ..ApplicationSpec::of(0) };
    assert_eq!(
        table.apply(old, late_application.to_application()),
        Answer::Refused(Refusal::NoEntity)
    );
    assert!(table.get(old).is_empty() && !table.contains_key(old));
}
