//! One trait gives a slot to any entity: one slot or two, seconds or turns, alone or behind `dyn`.

use statusfx::{ExclusiveSlot, ExclusiveState, HasStatus, tick_all};

#[derive(Debug, PartialEq)]
enum Power {
    Star,
    Ghost,
}
#[derive(Debug, PartialEq)]
enum Mood {
    Enraged,
}
#[derive(Debug, PartialEq)]
enum Stance {
    Guarding,
}

impl ExclusiveState for Power {
    type Time = f32;
}
impl ExclusiveState for Mood {
    type Time = f32;
}
impl ExclusiveState for Stance {
    type Time = u32;
}

#[derive(Default)]
struct Ship {
    power: ExclusiveSlot<Power>,
}
#[derive(Default)]
struct Boss {
    power: ExclusiveSlot<Power>,
    mood: ExclusiveSlot<Mood>,
}

impl HasStatus<Power> for Ship {
    fn status(&self) -> &ExclusiveSlot<Power> {
        &self.power
    }
    fn status_mut(&mut self) -> &mut ExclusiveSlot<Power> {
        &mut self.power
    }
}
impl HasStatus<Power> for Boss {
    fn status(&self) -> &ExclusiveSlot<Power> {
        &self.power
    }
    fn status_mut(&mut self) -> &mut ExclusiveSlot<Power> {
        &mut self.power
    }
}
impl HasStatus<Mood> for Boss {
    fn status(&self) -> &ExclusiveSlot<Mood> {
        &self.mood
    }
    fn status_mut(&mut self) -> &mut ExclusiveSlot<Mood> {
        &mut self.mood
    }
}

fn main() {
    let (mut ship, mut boss) = (Ship::default(), Boss::default());
    ship.apply_status(Power::Star, 5.0);
    boss.apply_status(Power::Ghost, 1.0);
    boss.apply_status(Mood::Enraged, 2.0); // the state's type picks the slot
    for (_boss, expired) in tick_all::<Mood, _>([&mut boss], 3.0) {
        println!("the boss is no longer {:?}", expired.state);
    }

    let mut mixed: Vec<Box<dyn HasStatus<Power>>> = vec![Box::new(ship), Box::new(boss)];
    for ((index, _), expired) in tick_all(mixed.iter_mut().enumerate(), 3.0) {
        println!("entity {index} lost {:?} after {} s", expired.state, expired.at.elapsed());
    }

    let mut knight = ExclusiveSlot::new(); // a bare slot is an entity too
    knight.apply_status(Stance::Guarding, 2);
    for turn in 1..=2 {
        knight.tick_status(1);
        println!("after turn {turn}, guarding: {}", knight.has_status(&Stance::Guarding));
    }
}
