//! The calls on a list of buffs for each entity, with the rules compiled in.

use std::hint::black_box;

use smallvec::SmallVec;
use statusfx::{Change, EndReason};

use super::{AURA_TARGET_COUNT, Fx, GameSignal, INITIAL_EFFECTS};

struct Buff {
    kind: Fx,
    source: Option<u32>,
    remaining: f32,
}

pub struct Lists {
    /// Each entity's rate and buffs.
    entities: Vec<(f64, SmallVec<Buff, 6>)>,
    /// By source: the entities that have its aura.
    aura_targets: Vec<Vec<usize>>,
    events: Vec<(usize, Fx, Change)>,
}

impl Lists {
    pub fn new(count: usize) -> Self {
        let mut lists = Self {
            entities: (0..count).map(|_| (1.0, SmallVec::new())).collect(),
            aura_targets: vec![Vec::new(); count],
            events: Vec::new(),
        };
        for index in 0..count {
            let source = Some((index / AURA_TARGET_COUNT) as u32);
            INITIAL_EFFECTS.into_iter().for_each(|kind| lists.apply(index, kind, source));
        }
        lists.drain_events();
        lists
    }

    pub fn apply(&mut self, index: usize, kind: Fx, source: Option<u32>) {
        if kind == Fx::Chill {
            self.events.push((index, kind, Change::Started));
            self.events.push((index, kind, Change::Ended(EndReason::Removed)));
            return self.apply(index, Fx::Frozen, source);
        }
        let buffs = &mut self.entities[index].1;
        if let Some(buff) = buffs.iter_mut().find(|buff| buff.kind == kind) {
            buff.remaining = buff.remaining.max(9.0);
            return self.events.push((index, kind, Change::Reapplied));
        }
        buffs.push(Buff { kind, source, remaining: 9.0 });
        self.events.push((index, kind, Change::Started));
        if let (Fx::Aura, Some(source)) = (kind, source) {
            self.aura_targets[source as usize].push(index);
        }
    }

    /// The listened signal is opaque, as it would be in a rule table.
    pub fn signal(&mut self, index: usize, signal: GameSignal) {
        for buff in &self.entities[index].1 {
            if buff.kind == Fx::Thorns && signal == black_box(GameSignal::Hit) {
                self.events.push((index, buff.kind, Change::Pulsed { count: 1, weight: 1.0 }));
            }
        }
    }

    pub fn set_rate(&mut self, index: usize, rate: f64) {
        *black_box(&mut self.entities[index].0) = rate;
    }

    pub fn end_source(&mut self, source: usize) {
        for index in self.aura_targets[source].drain(..) {
            let buffs = &mut self.entities[index].1;
            buffs.retain(|buff| (buff.kind, buff.source) != (Fx::Aura, Some(source as u32)));
            self.events.push((index, Fx::Aura, Change::Ended(EndReason::Removed)));
        }
    }

    /// Returns how many events there were.
    pub fn drain_events(&mut self) -> usize {
        black_box(&mut self.events).drain(..).count()
    }
}
