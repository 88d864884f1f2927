//! Puts a set or a table through a random game beside the model, and panics where they differ.

mod backend;
mod moves;
mod player;
mod world;

use std::collections::VecDeque;
use std::rc::Rc;

use fastrand::Rng;
use statusfx::{EntityId, GameTime, Rules};

use crate::effect::{Fx, Label, STATS, TAGS, TimeScale, pick, time};
use crate::model::Model;
use crate::observed::Row;
use crate::ops::{Op, Selector};
use crate::spec::Specs;
pub use backend::{Backend, BackendMut, KeyedEvent, SET_KEY};
pub use player::Player;
use world::World;

/// A game with more events than this is mostly chains that have to be cut, and ends early.
pub const MAX_EVENTS: u64 = 10_000;

pub struct Run<T: GameTime> {
    seed: u64,
    rng: Rng,
    rules: Rules<Fx<T>>,
    pub backend: Backend<T>,
    world: World,
    snapshot: (Rules<Fx<T>>, Backend<T>, World),
    /// What was done, to show if the two differ.
    history: Vec<String>,
    /// How many events have been compared.
    events: u64,
}

impl<T: GameTime> Run<T> {
    /// Odd seeds play in a table, and even ones in a set.
    pub fn new(seed: u64, scale: TimeScale) -> Self {
        let mut rng = Rng::with_seed(seed);
        let specs = Rc::new(Specs::random(&mut rng, &scale));
        let (rules, is_table) = (specs.rules(), seed % 2 == 1);
        let mut backend = Backend::new(&rules, is_table);
        let now = (scale.snap)(pick(&mut rng, &[0, u64::from(u32::MAX) - 50, 1 << 62]));
        backend.tick(time(now), 0);
        let keys =
            (0..if is_table { 3 } else { 1 }).map(|unit| EntityId { index: unit * 70, ..SET_KEY });
        let units = keys.map(|key| (key, Model::new(&specs, scale, now))).collect();
        let world = World { specs, scale, now, units, pending: VecDeque::new(), unread: 0 };
        let snapshot = (rules.clone(), backend.clone(), world.clone());
        Self { seed, rng, rules, backend, world, snapshot, history: Vec::new(), events: 0 }
    }

    /// Makes up to `moves` random moves, comparing all state after each. Returns the event count.
    pub fn play(&mut self, moves: u32) -> u64 {
        for _ in 0..moves {
            self.history.drain(..self.history.len().saturating_sub(12));
            self.random_move();
            if self.world.is_inconclusive() {
                break;
            }
            for (key, model) in &self.world.units {
                compare_reads(self.backend.view(*key), model, Selector::random(&mut self.rng));
            }
            if self.events > MAX_EVENTS
                || self.world.units.iter().any(|unit| self.backend.is_overrun(unit.0))
            {
                break;
            }
        }
        self.events
    }

    fn compare_events(&mut self, actual: Vec<KeyedEvent>, expected: Vec<KeyedEvent>) {
        for index in 0..actual.len().max(expected.len()) {
            let before =
                &actual[index.saturating_sub(4).min(actual.len())..index.min(actual.len())];
            self.world.check(actual.get(index), expected.get(index), ("after", before));
        }
        self.events += actual.len() as u64;
    }
}

fn perform_and_compare<T: GameTime>(
    backend: &mut BackendMut<'_, T>,
    world: &mut World,
    index: usize,
    op: Op,
) {
    let actual = backend.perform(world.units[index].0, op);
    let expected = world.change(index, |model| model.perform(op));
    world.check(actual, expected, op);
}

fn compare_reads<T: GameTime>(
    view: statusfx::Effects<'_, Fx<T>, u8>,
    model: &Model,
    selector: Selector,
) {
    let mut rows = model.rows();
    assert_eq!(view.iter().map(Row::of).collect::<Vec<_>>(), rows, "library, model");
    assert_eq!((view.len(), view.rate()), (rows.len(), model.rate()));
    for tag in 0..TAGS {
        assert_eq!(view.has_tag(Label(tag)), model.has_tag(tag), "tag {tag}");
    }
    for stat in 0..STATS {
        let (actual, expected) = (view.stat(Label(stat), 100f64), model.stat(stat, 100.0));
        let is_near = (actual - expected).abs() <= 1e-7 * expected.abs().max(1.0);
        assert!(is_near || expected.abs() > 1e30, "stat {stat} is {actual}, not {expected}");
        assert_eq!(view.base(Label(stat)), model.base(stat), "the base of stat {stat}");
        assert_eq!(view.explain_stat(Label(stat), 100f64).value, actual);
    }

    let select = selector.select(&view.iter().map(|live| live.id).collect::<Vec<_>>());
    let ids = model.select(selector);
    rows.retain(|row| ids.contains(&row.summary.id.unwrap()));
    assert_eq!(view.select(select.clone()).map(Row::of).collect::<Vec<_>>(), rows, "{selector:?}");
    let active = || rows.iter().filter(|row| !row.summary.dormant);
    assert_eq!(view.has(select.clone()), active().next().is_some(), "{selector:?}");
    assert_eq!(view.stacks(select.clone()), model.stacks(selector), "{selector:?}");
    assert_eq!(
        view.get(select).map(Row::of).as_ref(),
        active().chain(&rows).next(),
        "{selector:?}"
    );
}

impl<T: GameTime> Drop for Run<T> {
    fn drop(&mut self) {
        if std::thread::panicking() {
            eprintln!(
                "seed {}, in {}, at {}",
                self.seed,
                std::any::type_name::<T>(),
                self.world.now
            );
            self.history.iter().for_each(|line| eprintln!("  did {line}"));
            self.world.units.iter().for_each(|(key, model)| eprintln!("{key:?}: {model:?}"));
            eprintln!("{}", self.world.specs);
        }
    }
}
