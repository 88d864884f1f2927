//! Plays one entity with no model, and records its replies and events.

use std::ops::Range;

use statusfx::GameTime;

use super::{Backend, SET_KEY};
use crate::effect::TimeScale;
use crate::observed::Observed;
use crate::ops::{Op, Reply};

pub struct Player {
    scale: TimeScale,
    /// The remaining reactions, or `None` if it does not react.
    budget: Option<Range<u32>>,
    pub replies: Vec<Reply>,
    pub log: Vec<Observed>,
}

impl Player {
    pub fn new(scale: TimeScale, reacts: bool) -> Self {
        Self { scale, budget: reacts.then_some(0..30), replies: Vec::new(), log: Vec::new() }
    }

    pub fn perform<T: GameTime>(&mut self, backend: &mut Backend<T>, op: Op) {
        self.replies.push(backend.as_mut().perform(SET_KEY, op));
    }

    pub fn advance<T: GameTime>(&mut self, backend: &mut Backend<T>, dt: T) {
        let Some(budget) = &mut self.budget else {
            return self
                .log
                .extend(backend.tick(dt, usize::MAX).into_iter().map(|keyed_event| keyed_event.1));
        };
        backend.step(dt, &mut |mut backend, (key, observed)| {
            let reaction = Op::reaction(&observed, &self.scale).filter(|_| budget.next().is_some());
            self.replies.extend(reaction.map(|(op, _)| backend.perform(key, op)));
            self.log.push(observed);
        });
    }
}
