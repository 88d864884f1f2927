//! What triggers remember, and what becomes of that when an instance ends or the rules change.

use super::instance::{ELAPSED, FOREVER, to_countdown};
use super::{Instance, Model};
use crate::effect::{TimeScale, is_same_effect};
use crate::spec::Trigger;

#[derive(Clone, Copy, Debug)]
pub struct TriggerState {
    pub cooldown: i64,
    /// How often its conditions have held since it last fired.
    pub count: u32,
}

impl TriggerState {
    pub const READY: Self = Self { cooldown: ELAPSED, count: 0 };

    pub fn count_down(&mut self, passed: i64) {
        if self.cooldown != FOREVER {
            self.cooldown -= passed;
        }
    }
}

/// The cooldowns of an instance that has ended.
#[derive(Clone, Debug)]
pub struct Inherited {
    pub kind: u8,
    pub payload: u8,
    pub source: Option<u8>,
    pub triggers: Vec<TriggerState>,
}

impl Inherited {
    fn outlasts(&self, time: i64) -> bool {
        self.triggers.iter().any(|state| state.cooldown > time)
    }
}

impl Model {
    pub(super) fn keep_cooldowns(&mut self, instance: &Instance) {
        let running = |state: &TriggerState| match state.cooldown {
            FOREVER => TriggerState::READY,
            remaining if remaining <= self.margin(instance) => TriggerState::READY,
            cooldown => TriggerState { cooldown, count: 0 },
        };
        let triggers = instance.triggers.iter().map(running).collect();
        let (payload, source) = (instance.magnitude.payload, instance.magnitude.source);
        self.inherited.push(Inherited { kind: instance.kind, payload, source, triggers });
        self.inherited.retain(|inherited| inherited.outlasts(0));
    }

    pub(super) fn drop_elapsed_cooldowns(&mut self) {
        let margin = self.own_margin();
        for state in self.inherited.iter_mut().flat_map(|inherited| &mut inherited.triggers) {
            if state.cooldown <= margin {
                *state = TriggerState::READY;
            }
        }
        self.inherited.retain(|inherited| inherited.outlasts(margin));
    }

    pub(super) fn inherit_cooldowns(&mut self, instance: &mut Instance) {
        let found = self.inherited.iter().position(|old| {
            old.outlasts(self.own_margin())
                && is_same_effect((old.kind, old.payload), instance.effect())
                && (old.source == instance.magnitude.source || !instance.keeps_sources_apart())
        });
        if let Some(index) = found {
            let old = self.inherited.remove(index).triggers;
            for (state, old) in instance.triggers.iter_mut().zip(old) {
                state.cooldown = state.cooldown.max(old.cooldown);
            }
        }
    }
}

/// The states of the `new` triggers, each taken from the `old` one that it is paired with.
pub fn carry_over(
    old: &[Trigger],
    states: &[TriggerState],
    new: &[Trigger],
    scale: &TimeScale,
) -> Vec<TriggerState> {
    let passes: [fn(&Trigger, &Trigger) -> bool; 3] =
        [Trigger::eq, Trigger::has_same_actions, |a, b| a.cause == b.cause];
    let mut unpaired: Vec<_> = old.iter().zip(states).filter(|pair| pair.0.has_state()).collect();
    let mut paired = vec![None; new.len()];
    for is_pair in passes {
        for (trigger, state) in new.iter().zip(&mut paired) {
            let found = unpaired.iter().position(|(old, _)| is_pair(old, trigger));
            if let Some(index) = found.filter(|_| state.is_none() && trigger.has_state()) {
                *state = Some(*unpaired.remove(index).1);
            }
        }
    }
    let fit = |(trigger, state): (&Trigger, Option<TriggerState>)| {
        let TriggerState { cooldown, count } = state.unwrap_or(TriggerState::READY);
        let cooldown = match trigger.cooldown.map(to_countdown) {
            Some(max_cooldown)
                if cooldown > max_cooldown.saturating_add(1000 * scale.tolerance as i64) =>
            {
                max_cooldown
            }
            Some(_) if cooldown > 0 => cooldown,
            _ => ELAPSED,
        };
        TriggerState { cooldown, count: count.min(trigger.every.unwrap_or(1) - 1) }
    };
    new.iter().zip(paired).map(fit).collect()
}
