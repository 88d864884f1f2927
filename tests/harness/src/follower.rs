//! A game that only follows events always holds the stats, tags and instances that it would read.

use std::collections::{BTreeMap, BTreeSet};

use fastrand::Rng;
use statusfx::{Change, Effects, EntityId, Event};

use crate::effect::{Fx, Label, STATS, Set, TAGS, TimeScale, pick, time};
use crate::formats::Format;
use crate::observed::{BASES, Observed};
use crate::ops::{Op, Selector};
use crate::run::{Backend, BackendMut, MAX_EVENTS, SET_KEY};
use crate::spec::Specs;

const UNITS: u32 = 3;

/// The game's own copy of one entity.
#[derive(Clone, Debug, PartialEq)]
pub struct Replica {
    /// Over a fixed base, and over the stored one.
    stats: [[f64; 2]; STATS as usize],
    tags: BTreeSet<u8>,
    /// By id: the kind, the stacks, and whether it is dormant.
    instances: BTreeMap<u64, (u8, u32, bool)>,
}

impl Replica {
    pub fn poll(view: Effects<'_, Fx<f32>, u8>) -> Self {
        let instances =
            view.iter().map(|live| (live.id.get(), (live.effect.kind, live.stacks, live.dormant)));
        Self {
            stats: std::array::from_fn(|stat| {
                [view.stat(Label(stat as u8), BASES[0]), view.stat_value(Label(stat as u8))]
            }),
            tags: (0..TAGS).filter(|&tag| view.has_tag(Label(tag))).collect(),
            instances: instances.collect(),
        }
    }

    /// No event may report what the game already knows.
    pub fn follow(&mut self, event: &Event<Fx<f32>, u8>) {
        let id = event.id.map_or(u64::MAX, |id| id.get());
        let is_news = match (event.change, self.instances.get_mut(&id)) {
            (Change::TagGained(tag), _) => self.tags.insert(tag.0),
            (Change::TagLost(tag), _) => self.tags.remove(&tag.0),
            (Change::Started, _) => {
                self.instances.insert(id, (event.effect.kind, event.stacks, false)).is_none()
            }
            (Change::Ended(_), _) => self.instances.remove(&id).is_some(),
            (Change::StacksChanged { .. }, Some(instance)) => (instance.1 = event.stacks, true).1,
            (Change::WentDormant | Change::Resumed, Some(instance)) => {
                (instance.2 = event.dormant, true).1
            }
            _ => true,
        };
        assert!(is_news, "{event:?} repeats what {self:?} has");
        if let Some(stat) = event.changed_stat() {
            self.stats[usize::from(stat.0)] =
                [event.stat(stat, BASES[0]), event.stat_value(stat)].map(Option::unwrap);
        }
    }
}

/// Follows up to `max_count` events of a tick or, with no `dt`, of those that are pending. Counts them.
fn read_events(
    backend: &mut Backend<f32>,
    dt: Option<f32>,
    max_count: usize,
    replicas: &mut [Replica],
) -> u64 {
    let follow = |(key, event): (EntityId, _)| {
        replicas[key.index as usize].follow(&event);
        1
    };
    match (backend, dt) {
        (Backend::Set(set), Some(dt)) => {
            set.tick(dt).take(max_count).map(|event| (SET_KEY, event)).map(follow).sum()
        }
        (Backend::Set(set), None) => set.events().map(|event| (SET_KEY, event)).map(follow).sum(),
        (Backend::Table(table), Some(dt)) => table.tick(dt).take(max_count).map(follow).sum(),
        (Backend::Table(table), None) => table.events().map(follow).sum(),
    }
}

/// Runs in a table if `seed` is odd, and otherwise in a set. Counts the events.
pub fn follow_events(seed: u64) -> u64 {
    let (mut rng, scale) = (Rng::with_seed(seed + (3 << 32)), TimeScale::seconds());
    let watch_all = |specs| Specs { watched: (1 << STATS) - 1, ..specs };
    let mut specs = watch_all(Specs::random(&mut rng, &scale));
    let mut backend = Backend::<f32>::new(&specs.rules(), seed % 2 == 1);
    // A load into a new store is the only replacement that reports nothing.
    read_events(&mut backend, Some(1.0), 1, &mut []);
    let keys =
        (0..if seed % 2 == 1 { UNITS } else { 1 }).map(|index| EntityId { index, generation: 0 });
    let keys = Vec::from_iter(keys);
    let mut replicas = Vec::from_iter(keys.iter().map(|&key| Replica::poll(backend.view(key))));
    let (mut snapshot, mut event_count) = (backend.clone(), 0);
    for turn in 0..300 {
        let (key, other) = (pick(&mut rng, &keys), pick(&mut rng, &keys));
        let dt = time(scale.random_duration(&mut rng, &[0, 1, 1, 2, 5]));
        let (choice, mut reactions) = (rng.u8(..64), 0..20);
        match choice {
            0 | 1 => {
                specs = watch_all(specs.patched(&mut rng, &scale));
                match choice {
                    0 => backend.set_rules(&specs.rules()),
                    _ => backend.load_under(&specs.rules(), pick(&mut rng, &Format::ALL)),
                }
                // A table cannot list the keys that have no entry, so the game reads their stats.
                if let Backend::Table(table) = &mut backend
                    && !keys.iter().all(|&key| table.contains_key(key))
                {
                    table
                        .events()
                        .for_each(|(key, event)| replicas[key.index as usize].follow(&event));
                    for &key in keys.iter().filter(|&&key| !table.contains_key(key)) {
                        replicas[key.index as usize].stats = Replica::poll(table.get(key)).stats;
                    }
                }
            }
            2 => _ = backend.copy(&backend.view(other).to_set(), key, Selector::random(&mut rng)),
            3 | 4 => {
                let twin: Set<f32> = [&backend, &snapshot][rng.usize(..2)].view(other).to_set();
                if let Backend::Table(table) = &mut backend {
                    table.insert(key, twin).unwrap();
                }
            }
            5 => snapshot.clone_from(&backend),
            6 | 7 => backend.load_from(&snapshot, pick(&mut rng, &Format::ALL)),
            8..16 => {
                event_count += read_events(&mut backend, Some(dt), rng.usize(1..4), &mut replicas)
            }
            16..24 => {
                let mut react =
                    |mut backend: BackendMut<'_, f32>, key: EntityId, event: Event<Fx<f32>, u8>| {
                        if let Some((op, _)) = Op::reaction(&Observed::of(&event), &scale)
                            && reactions.next().is_some()
                        {
                            backend.perform(other, op);
                        }
                        replicas[key.index as usize].follow(&event);
                        event_count += 1;
                    };
                match &mut backend {
                    Backend::Set(set) => {
                        set.step(dt, |set, event| react(BackendMut::Set(set), SET_KEY, event))
                    }
                    Backend::Table(table) => table
                        .step(dt, |table, key, event| react(BackendMut::Table(table), key, event)),
                }
            }
            _ => _ = backend.as_mut().perform(key, Op::random(&mut rng, &scale)),
        }
        // Leave some events pending, so that each kind of replacement meets them.
        let reads_all = rng.bool();
        if reads_all {
            event_count += read_events(&mut backend, None, usize::MAX, &mut replicas);
        }
        for (&key, replica) in keys.iter().zip(&replicas).filter(|_| reads_all) {
            let expected = Replica::poll(backend.view(key));
            assert_eq!(
                *replica, expected,
                "seed {seed}, {key:?}, after move {turn}, of kind {choice}"
            );
        }
        if event_count > MAX_EVENTS || keys.iter().any(|&key| backend.is_overrun(key)) {
            break;
        }
    }
    event_count
}
