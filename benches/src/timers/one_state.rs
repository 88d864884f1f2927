//! One timed state an entity.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use slotmap::{DefaultKey, SlotMap};
use statusfx::starship::{PlayerExclusiveState::StarPower, ShipState, make_ship};
use statusfx::{ExclusiveSlot, HasStatus, StatusTable, tick_all};

use super::{Durations, Fx, simulate};
use crate::{Simulation, make_keys};

pub type SlotTable = StatusTable<DefaultKey, ExclusiveSlot<Fx>>;

/// The timer that a game writes by hand.
#[derive(Clone, Copy)]
pub struct Countdown {
    pub state: Option<Fx>,
    pub remaining: f32,
    pub peak: f32,
}

impl Countdown {
    pub fn new(duration: f32) -> Self {
        Self { state: Some(Fx::Slow), remaining: duration, peak: duration }
    }
}

pub fn fill_table(count: usize, durations: &mut Durations) -> SlotTable {
    let mut table = SlotTable::new();
    make_keys(count)
        .into_iter()
        .for_each(|key| _ = table.apply(key, Fx::Slow, durations.draw_initial()));
    table
}

pub fn build_table(count: usize) -> impl Simulation {
    let mut durations = Durations::default();
    let mut table = fill_table(count, &mut durations);
    simulate(durations, move |dt, durations| {
        table.step(dt, |table, key, expired| {
            _ = table.apply(key, expired.state, durations.draw_next())
        });
    })
}

fn make_fleet(count: usize, durations: &mut Durations) -> SlotMap<DefaultKey, ShipState> {
    let mut ships = SlotMap::with_capacity(count);
    for _ in 0..count {
        let mut ship = ShipState { warp_t: durations.draw_initial(), ..make_ship() };
        ship.apply_status(StarPower, ship.warp_t);
        ships.insert(ship);
    }
    ships
}

pub fn build_ships(count: usize) -> impl Simulation {
    let mut durations = Durations::default();
    let mut ships = make_fleet(count, &mut durations);
    simulate(durations, move |dt, durations| {
        for (ship, _) in tick_all(ships.values_mut(), dt) {
            ship.apply_status(StarPower, durations.draw_next());
        }
    })
}

/// Two of the ship's own floats serve as timer and peak.
pub fn build_ship_countdown(count: usize) -> impl Simulation {
    let mut durations = Durations::default();
    let mut ships = make_fleet(count, &mut durations);
    simulate(durations, move |dt, durations| {
        for ship in ships.values_mut().filter(|ship| ship.warp_t > 0.0) {
            ship.warp_t -= dt;
            if ship.warp_t <= 0.0 {
                ship.warp_t = durations.draw_next();
                ship.hull_flash = ship.warp_t;
            }
        }
    })
}

pub fn build_hecs_countdown(count: usize) -> impl Simulation {
    let (mut durations, mut world) = (Durations::default(), hecs::World::new());
    world.spawn_batch((0..count).map(|_| (Countdown::new(durations.draw_initial()),)));
    simulate(durations, move |dt, durations| {
        for timer in world.query_mut::<&mut Countdown>() {
            if timer.state.is_some() {
                timer.remaining -= dt;
                if timer.remaining <= 0.0 {
                    *timer = Countdown::new(durations.draw_next());
                }
            }
        }
    })
}

/// Bare floats, 16 at a time, so that the compiler uses vector instructions.
pub fn build_packed_scan(count: usize) -> impl Simulation {
    let mut durations = Durations::default();
    let mut timers: Vec<f32> = (0..count).map(|_| durations.draw_initial()).collect();
    timers.resize(count.next_multiple_of(16), f32::INFINITY);
    simulate(durations, move |dt, durations| {
        for chunk in timers.as_chunks_mut::<16>().0 {
            chunk.iter_mut().for_each(|remaining| *remaining -= dt);
            if chunk.iter().fold(false, |any, &remaining| any | (remaining <= 0.0)) {
                chunk
                    .iter_mut()
                    .filter(|remaining| **remaining <= 0.0)
                    .for_each(|remaining| *remaining = durations.draw_next());
            }
        }
    })
}

/// Bare deadlines, with nothing that could answer a read or take a removal.
pub fn build_heap(count: usize) -> impl Simulation {
    let nanoseconds = |seconds: f32| (seconds * 1e9) as i64;
    let (mut durations, mut now) = (Durations::default(), 0);
    let mut heap: BinaryHeap<_> = (0..count as u32)
        .map(|index| Reverse((nanoseconds(durations.draw_initial()), index)))
        .collect();
    simulate(durations, move |dt, durations| {
        now += nanoseconds(dt);
        while let Some(mut next) = heap.peek_mut().filter(|next| next.0.0 <= now) {
            next.0.0 += nanoseconds(durations.draw_next());
        }
    })
}
