//! The entity index against a map.

use alloc::{collections::BTreeMap, vec::Vec};

use fastrand::Rng;

use super::MAX_ENTITIES;
use super::entity_index::EntityIndex;
use crate::cache::RowColumns;
use crate::event::RawKey;

/// A copy of each row's key, to check that columns follow the rows.
#[derive(Default)]
struct KeyColumn(Vec<RawKey>);

impl RowColumns for KeyColumn {
    fn push(&mut self, key: RawKey, _capacity: usize) {
        self.0.push(key);
    }

    fn set_key(&mut self, row: usize, key: RawKey) {
        self.0[row] = key;
    }

    fn swap(&mut self, a: usize, b: usize) {
        self.0.swap(a, b);
    }

    fn swap_remove(&mut self, row: usize) {
        self.0.swap_remove(row);
    }
}

type Index = EntityIndex<u32, KeyColumn>;

fn new_index() -> Index {
    Index::new(KeyColumn::default(), 0)
}

/// The time and the entity index of each row that is due by `horizon`.
fn pop_all(rows: &mut Index, horizon: u64) -> Vec<(u64, u32)> {
    let pop = || rows.pop_due(horizon, 0, |_, _, _| {}).map(|(at, row)| (at, rows.all[row].index));
    core::iter::from_fn(pop).collect()
}

#[test]
fn random_inserts_and_removals_match_a_map() {
    let (mut rows, mut rng) = (new_index(), Rng::with_seed(1));
    let (mut living, mut generations) = (BTreeMap::new(), BTreeMap::new());
    for value in 1..10_000 {
        let index = if rng.bool() { rng.u32(..60) } else { rng.u32(..20) * 5000 };
        let generation = generations.entry(index).or_insert(0);
        let key = (index, *generation);
        if let Some(expected) = living.remove(&key) {
            assert_eq!(rows.vacate(rows.find(key).unwrap()), expected);
            assert!(rows.find(key).is_none() && !rows.accepts(key));
            *generation += 1;
        } else {
            assert!(rows.accepts(key));
            let row = rows.insert(key, 0);
            assert_eq!(core::mem::replace(&mut rows.all[row].state, value), 0);
            living.insert(key, value);
        }
        if value % 1000 == 0 {
            rows.shrink_to_fit(0);
        }
        let entries = rows.iter().map(|row| (rows.all[row].key(), rows.all[row].state));
        assert!(entries.eq(living.clone()) && rows.len() == living.len());
        assert!(living.keys().all(|&key| rows.columns.0[rows.find(key).unwrap()] == key));
    }
}

#[test]
fn dense_indices_end_up_in_their_home_rows() {
    let mut rows = new_index();
    let mut indices = Vec::from_iter(0..100);
    Rng::with_seed(2).shuffle(&mut indices);
    indices.iter().for_each(|&index| _ = rows.insert((index, 0), 0));
    assert!((0..100).all(|index| rows.find((index, 0)) == Some(index as usize)));
}

#[test]
fn an_index_past_the_limit_is_refused() {
    assert!(new_index().accepts((MAX_ENTITIES - 1, 0)));
    assert!(!new_index().accepts((MAX_ENTITIES, 0)));
}

#[test]
fn a_row_is_due_once_at_its_earliest_deadline() {
    let mut rows = new_index();
    let row = rows.insert((7, 0), 0);
    [50, 20, 90].into_iter().for_each(|deadline| rows.schedule(row, deadline));
    assert_eq!(pop_all(&mut rows, 19), []);
    assert_eq!(pop_all(&mut rows, 100), [(20, 7)]);
}

#[test]
fn deadlines_survive_moves_and_the_switch_to_a_wheel() {
    let mut rows = new_index();
    for index in (0..100).rev() {
        let row = rows.insert((index, 0), 0);
        rows.schedule(row, 10 + u64::from(index));
    }
    let expected = (0..100).map(|index| (10 + u64::from(index), index));
    assert_eq!(pop_all(&mut rows, 1000), Vec::from_iter(expected));
}
