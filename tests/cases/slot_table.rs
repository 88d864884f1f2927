//! The table of slots against slots ticked one by one, and both against a naive model.

use fastrand::Rng;
use statusfx::{
    Applied, EntityId, ExclusiveSlot, ExclusiveState, Expired, MAX_ENTITIES, Refusal, StatusTable,
};

#[derive(Clone, Copy, Debug, PartialEq)]
struct State(u8);

impl ExclusiveState for State {
    type Time = u64;
}

/// State, remaining time and peak; `u64::MAX` is endless.
type Naive = Option<(State, u64, u64)>;
type Table = StatusTable<EntityId, ExclusiveSlot<State>>;

fn apply(naive: &mut Naive, state: State, duration: u64) {
    *naive = match *naive {
        _ if duration == 0 => *naive,
        Some((current, remaining, peak)) if current == state => {
            let remaining = remaining.saturating_add(duration);
            Some((state, remaining, peak.max(remaining)))
        }
        _ => Some((state, duration, duration)),
    };
}

/// Returns the state and how long it lasted, if it ends.
fn advance(naive: &mut Naive, dt: u64) -> Option<(State, u64)> {
    let (state, remaining, peak) = naive.filter(|current| current.1 != u64::MAX)?;
    *naive = (remaining > dt).then(|| (state, remaining - dt, peak));
    naive.is_none().then_some((state, remaining))
}

/// Spread over all scales, with many ties.
fn random_duration(rng: &mut Rng, scale: u32) -> u64 {
    let bits = rng.u32(0..=scale);
    rng.u64(0..=1 << bits)
}

fn chain(state: State, at: u64) -> Option<(State, u64)> {
    (state.0 > 0).then(|| (State(state.0 - 1), 1 + at % 7))
}

fn run_seed(seed: u64) -> u64 {
    let mut rng = Rng::with_seed(seed);
    let (count, scale) = ([3, 40, 700][seed as usize % 3], [3, 12, 40, 50][seed as usize % 4]);
    let mut table = Table::new();
    let mut units: Vec<(_, _, Naive)> = (0..count)
        .map(|index| {
            (EntityId { index: index * 3, generation: u32::MAX - 2 }, ExclusiveSlot::new(), None)
        })
        .collect();
    for _ in 0..120 {
        for _ in 0..rng.u32(0..2 * count) {
            let (key, slot, naive) = &mut units[rng.usize(..count as usize)];
            let (state, duration) = (State(rng.u8(..3)), random_duration(&mut rng, scale));
            match rng.u8(..24) {
                0 => assert_eq!(
                    (table.clear(*key), slot.clear()),
                    (naive.map(|entry| entry.0), naive.take().map(|entry| entry.0))
                ),
                1 | 2 => {
                    let ended = advance(naive, duration).map(|entry| entry.0);
                    assert_eq!(table.shorten(*key, duration), slot.shorten(duration));
                    assert!(ended.is_none() || slot.is_empty());
                }
                3 => {
                    assert_eq!(
                        table.apply_until_removed(*key, state),
                        slot.apply_until_removed(state)
                    );
                    apply(naive, state, u64::MAX);
                }
                4 => {
                    let taken = table.remove(*key).unwrap_or_default();
                    assert_eq!(table.apply(*key, state, 9), Applied::Refused(Refusal::NoEntity));
                    assert!(taken == *slot && table.insert(*key, taken).is_ok());
                }
                5 => {
                    // The game forgets to remove the old entity, and then uses its key.
                    let stale = *key;
                    (key.generation, *slot, *naive) =
                        (key.generation.wrapping_add(1), ExclusiveSlot::new(), None);
                    assert_eq!(table.apply(*key, state, 5), slot.apply(state, 5));
                    apply(naive, state, 5);
                    assert_eq!(table.apply(stale, state, 9), Applied::Refused(Refusal::NoEntity));
                    assert!(table.remove(stale).is_none() && table.insert(stale, *slot).is_err());
                    assert!(
                        !table.has(stale, &state)
                            && table.has(*key, &state)
                            && !table.contains_key(stale)
                    );
                }
                _ => {
                    assert_eq!(table.apply(*key, state, duration), slot.apply(state, duration));
                    apply(naive, state, duration);
                }
            }
        }
        if rng.u8(..10) == 0 {
            let mut snapshot = Table::new();
            snapshot.apply(EntityId { index: 5000, generation: 0 }, State(0), 1);
            snapshot.clone_from(&table);
            table = snapshot;
        }

        let (start, dt, reacts) =
            (table.now().ticks(), random_duration(&mut rng, scale), rng.bool());
        let (mut expected, mut embedded, mut actual) = (Vec::new(), Vec::new(), Vec::new());
        for (key, slot, naive) in &mut units {
            let mut at = start;
            while let Some((state, lasted)) = advance(naive, start + dt - at) {
                at += lasted;
                expected.push((at, key.index, state));
                chain(state, at)
                    .filter(|_| reacts)
                    .into_iter()
                    .for_each(|next| apply(naive, next.0, next.1));
            }
            if !reacts {
                embedded.extend(
                    slot.tick(dt)
                        .map(|expired| (start + expired.at.ticks(), key.index, expired.state)),
                );
            } else {
                slot.step(dt, |slot, Expired { state, at }| {
                    embedded.push((start + at.ticks(), key.index, state));
                    chain(state, start + at.ticks()).map(|next| slot.apply(next.0, next.1));
                });
            }
        }
        assert_eq!(embedded, expected, "seed {seed}");
        if !reacts {
            actual.extend(
                table.tick(dt).map(|(key, expired)| (expired.at.ticks(), key.index, expired.state)),
            );
        } else {
            table.step(dt, |table, key, Expired { state, at }| {
                actual.push((at.ticks(), key.index, state));
                chain(state, at.ticks()).map(|next| table.apply(key, next.0, next.1));
            });
        }
        expected.sort_by_key(|&(at, index, _)| (at, index));
        assert_eq!(actual, expected, "seed {seed}");
        for (key, slot, naive) in &units {
            assert_eq!(table.get(*key), *slot, "seed {seed}");
            assert_eq!(
                slot.state().map(|&state| (state, slot.remaining(), slot.peak())),
                *naive,
                "seed {seed}"
            );
        }
        assert_eq!(table.len(), table.iter().filter(|&(key, slot)| table.get(key) == slot).count());
    }
    table.now().ticks()
}

#[test]
fn table_slots_and_model_agree() {
    let furthest = (0..24).map(run_seed).max();
    assert!(furthest > Some(u32::MAX.into()));
}

#[test]
fn a_crowd_that_arrives_within_a_sparse_batch_keeps_its_order() {
    let mut table = Table::new();
    let key = |index| EntityId { index, generation: 0 };
    table.apply(key(0), State(0), (1 << 30) + 1);
    table.apply(key(1), State(0), (1 << 30) + 900);
    assert_eq!(table.tick((1 << 30) + 1).count(), 1);
    (2..1000).for_each(|index| _ = table.apply(key(index), State(0), 1000 - u64::from(index)));
    let order: Vec<_> = table.tick(1000).map(|(key, expired)| (expired.at, key.index)).collect();
    assert!(order.len() == 999 && order.is_sorted());
}

#[test]
fn null_and_distant_keys_are_refused_and_a_refusal_makes_no_entry() {
    let mut table = StatusTable::<slotmap::DefaultKey, ExclusiveSlot<State>>::new();
    assert_eq!(table.apply(slotmap::Key::null(), State(0), 1), Applied::Refused(Refusal::NoEntity));
    let mut table = Table::new();
    let key = |index| EntityId { index, generation: 2 };
    assert_eq!(table.apply(key(MAX_ENTITIES), State(0), 1), Applied::Refused(Refusal::NoEntity));
    table.apply(key(0), State(0), 0);
    assert!(table.is_empty());
    assert_eq!(table.apply(key(MAX_ENTITIES - 1), State(0), 1), Applied::Started);
    assert!(
        !table.is_empty()
            && !table.has(EntityId { generation: 3, ..key(MAX_ENTITIES - 1) }, &State(0))
    );
}

#[test]
fn a_crowd_too_large_to_sort_at_once_keeps_its_order() {
    // All at one instant, all but one, and spread out; near, and too far for exact timer entries.
    for (start, spread, odd_one) in
        [(1 << 20, 1, 0), (1 << 20, 1, 5), (1 << 20, 70_000, 0), (1 << 50, 99, 0)]
    {
        let (mut table, mut rng) = (Table::new(), Rng::with_seed(spread));
        let mut expected: Vec<_> =
            (0..9000).map(|index| (start + 77 + rng.u64(..spread), index)).collect();
        expected[4000].0 -= odd_one;
        rng.shuffle(&mut expected);
        for &(at, index) in &expected {
            table.apply(EntityId { index, generation: 0 }, State(0), at);
        }
        expected.sort_unstable();
        assert!(
            table
                .tick(2 * start)
                .map(|(key, expired)| (expired.at.ticks(), key.index))
                .eq(expected)
        );
    }
}

fn unit(index: u32) -> EntityId {
    EntityId { index, generation: 0 }
}

/// Units 0 to 2 have expired together at 5, and only the first has been read.
fn partly_read_table() -> Table {
    let mut table = Table::new();
    (0..3).for_each(|index| _ = table.apply(unit(index), State(index as u8), 5));
    assert_eq!(table.tick(8).next().unwrap().0, unit(0));
    table
}

fn tick_expiries(table: &mut Table, dt: u64) -> Vec<(u32, u8, u64)> {
    table.tick(dt).map(|(key, expired)| (key.index, expired.state.0, expired.at.ticks())).collect()
}

#[test]
fn a_loop_that_exits_early_keeps_the_other_expiries_for_the_next_tick() {
    let mut table = partly_read_table();
    assert!(table.now().ticks() == 8 && !table.has(unit(1), &State(1)));
    assert_eq!(table.apply(unit(1), State(7), 1), Applied::Started);
    let (mut stepped, mut snapshot, mut observed) =
        (table.clone(), partly_read_table(), Vec::new());
    snapshot.clone_from(&table);
    stepped
        .step(1, |_, key, expired| observed.push((key.index, expired.state.0, expired.at.ticks())));
    for events in [tick_expiries(&mut table, 1), tick_expiries(&mut snapshot, 1), observed] {
        assert_eq!(events, [(1, 1, 5), (2, 2, 5), (1, 7, 9)]);
    }
    assert_eq!(tick_expiries(&mut table, 1), []);
}

#[test]
fn a_pending_expiry_goes_with_an_entity_that_is_removed_or_replaced() {
    let (mut removed, mut replaced) = (partly_read_table(), partly_read_table());
    removed.remove(unit(1));
    replaced.apply(EntityId { generation: 1, ..unit(1) }, State(0), 9);
    assert_eq!([tick_expiries(&mut removed, 0), tick_expiries(&mut replaced, 0)], [[(2, 2, 5)]; 2]);
}

#[test]
fn a_game_that_never_reads_its_ticks_gathers_no_expiries() {
    let mut table = partly_read_table();
    table.apply(unit(0), State(0), 1);
    table.tick(2);
    assert_eq!(tick_expiries(&mut table, 0), []);
}

#[test]
fn a_hero_who_never_had_a_state_travels_and_can_get_one() {
    let (mut town, mut cave) = (Table::new(), Table::new());
    cave.insert(unit(4), town.remove(unit(4)).unwrap()).unwrap();
    assert!(town.is_empty() && town.remove(unit(4)).is_none());
    town.insert(unit(4), cave.remove(unit(4)).unwrap()).unwrap();
    assert_eq!(town.apply(unit(4), State(0), 1), Applied::Started);
}

#[test]
fn a_call_that_does_nothing_with_a_later_generation_leaves_no_trace() {
    let mut table = Table::new();
    table.apply(unit(0), State(0), 5);
    for later in [0, 1].map(|index| EntityId { index, generation: 3 }) {
        assert_eq!((table.clear(later), table.shorten(later, 1)), (None, Ok(None)));
        std::assert_matches!(table.apply(later, State(1), 0), Applied::Refused(_));
    }
    assert!(table.len() == 1 && table.has(unit(0), &State(0)));
    assert_eq!(table.apply(unit(1), State(0), 1), Applied::Started);
}

#[test]
fn entities_that_come_and_go_in_waves_agree_with_a_map() {
    for seed in 0..6 {
        let (mut rng, mut table) = (Rng::with_seed(seed), Table::new());
        let mut ends = std::collections::BTreeMap::<EntityId, u64>::new();
        let mut generations = [0; 600];
        for frame in 0..200 {
            let (now, leaving) = (table.now().ticks(), [1, 5, 9, 5][frame / 25 % 4]);
            for _ in 0..rng.u32(..120) {
                let index = rng.usize(..[600, 150][seed as usize % 2]);
                let key = EntityId { index: index as u32, generation: generations[index] };
                if rng.u8(..10) < leaving {
                    let remaining = ends.remove(&key).map_or(0, |end| end.saturating_sub(now));
                    assert_eq!(table.remove(key).unwrap().remaining(), remaining);
                    generations[index] += 1;
                } else {
                    let (duration, end) = (rng.u64(1..40), ends.entry(key).or_default());
                    *end = now.max(*end) + duration;
                    table.apply(key, State(0), duration);
                }
            }
            match rng.u8(..20) {
                0 => table.shrink_to_fit(),
                1 => table = table.clone(),
                _ => {}
            }
            let due = ends.iter().filter(|&(_, &end)| end == now + 1).map(|(&key, _)| key);
            assert!(table.tick(1).map(|(key, _)| key).eq(due), "seed {seed}, frame {frame}");
            assert!(
                table.len() == ends.len()
                    && table.iter().map(|entry| entry.0).eq(ends.keys().copied())
            );
        }
    }
}
