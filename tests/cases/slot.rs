//! The slot's smaller promises, and `HasStatus` on all sorts of entity.

use slotmap::SlotMap;
use statusfx::{Applied, ExclusiveSlot, ExclusiveState, HasStatus, Refusal, TimeError, tick_all};

use crate::slot_backends::Power;

#[derive(Clone, Copy, Debug, PartialEq)]
struct Taunted {
    by: u8,
}

impl ExclusiveState for Taunted {
    type Time = u32;
    fn same_state(&self, _: &Self) -> bool {
        true
    }
}

#[derive(Default)]
struct Boss(ExclusiveSlot<Power>, ExclusiveSlot<Taunted>);

impl HasStatus<Power> for Boss {
    fn status(&self) -> &ExclusiveSlot<Power> {
        &self.0
    }
    fn status_mut(&mut self) -> &mut ExclusiveSlot<Power> {
        &mut self.0
    }
}

impl HasStatus<Taunted> for Boss {
    fn status(&self) -> &ExclusiveSlot<Taunted> {
        &self.1
    }
    fn status_mut(&mut self) -> &mut ExclusiveSlot<Taunted> {
        &mut self.1
    }
}

fn slot_with(state: Power, duration: f32) -> ExclusiveSlot<Power> {
    let mut slot = ExclusiveSlot::new();
    slot.apply(state, duration);
    slot
}

#[test]
fn a_slot_is_small_and_copy() {
    let slots = [slot_with(Power::Star, 1.0); 2];
    assert_eq!(size_of_val(&slots[0]), 24);
}

#[test]
fn shortening_keeps_the_peak_and_can_end_the_state() {
    let mut slot = slot_with(Power::Star, 10.0);
    assert_eq!((slot.shorten(4.0), slot.remaining(), slot.peak()), (Ok(None), 6.0, 10.0));
    assert_eq!(slot.shorten(-1.0), Err(Refusal::BadTime(TimeError::Negative)));
    assert_eq!((slot.shorten(5.999_99), slot), (Ok(Some(Power::Star)), ExclusiveSlot::new()));
}

#[test]
fn until_removed_outlasts_ticks_and_shortening() {
    let mut slot = ExclusiveSlot::new();
    slot.apply_until_removed(Taunted { by: 1 });
    assert_eq!((slot.tick(u32::MAX), slot.shorten(u32::MAX)), (None, Ok(None)));
    assert_eq!((slot.remaining(), slot.fill()), (u32::MAX, 1.0));
    assert_eq!((slot.clear(), slot.clear(), slot.peak()), (Some(Taunted { by: 1 }), None, 0));
}

#[test]
fn a_state_can_carry_data_and_the_newest_stands() {
    let mut boss = Boss::default();
    boss.apply_status(Taunted { by: 1 }, 2);
    boss.apply_status(Power::Ghost, 1.0);
    assert_eq!(boss.apply_status(Taunted { by: 2 }, 2), Applied::Extended);
    let expired: Vec<_> = tick_all::<Taunted, _>([&mut boss], 9)
        .map(|(_, expired)| (expired.state, expired.at.elapsed()))
        .collect();
    assert_eq!(expired, [(Taunted { by: 2 }, 4)]);
    assert!(boss.has_status(&Power::Ghost) && !boss.has_status(&Power::Star));
}

#[test]
fn every_entity_is_ticked_however_much_of_the_result_is_read() {
    let mut ships = SlotMap::new();
    let keys = [1.0, 1.0, 3.0].map(|duration| ships.insert(slot_with(Power::Star, duration)));
    assert_eq!(tick_all(&mut ships, 1.0).next().map(|((key, _), _)| key), Some(keys[0]));
    assert_eq!(keys.map(|key| ships[key].remaining()), [0.0, 0.0, 2.0]);
}

#[test]
fn a_mixed_list_ticks_behind_dyn() {
    let boss = Boss(slot_with(Power::Ghost, 1.0), ExclusiveSlot::new());
    let mut all: Vec<Box<dyn HasStatus<Power>>> =
        vec![Box::new(slot_with(Power::Star, 2.0)), Box::new(boss)];
    assert_eq!(
        tick_all(&mut all, 1.5).map(|(_, expired)| expired.state).collect::<Vec<_>>(),
        [Power::Ghost]
    );
    assert!(all[0].has_status(&Power::Star));
}

#[test]
fn expiries_that_a_loop_leaves_unread_come_out_of_the_next_tick() {
    #[derive(Clone, Copy, Debug, PartialEq)]
    struct Star(u8);
    impl statusfx::ExclusiveState for Star {
        type Time = f32;
    }
    let mut slots = [statusfx::ExclusiveSlot::new(); 4];
    slots.iter_mut().zip(0..).for_each(|(slot, number)| _ = slot.apply(Star(number), 1.0));
    assert_eq!(statusfx::tick_all(&mut slots, 1.0).next().unwrap().1.state, Star(0));
    assert!(
        slots.iter().all(|slot| slot.is_empty() && slot.state().is_none() && slot.fill() == 0.0)
    );
    assert!(!slots[1].has(&Star(1)));
    assert_eq!(slots[3].apply(Star(3), 5.0), statusfx::Applied::Replaced(Star(3)));
    let expired = statusfx::tick_all(&mut slots, 1.0).map(|(_, expired)| expired.state);
    assert_eq!(Vec::from_iter(expired), [Star(1), Star(2)]);
    assert_eq!(slots[3].remaining(), 4.0);
}
