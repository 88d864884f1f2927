//! Runs a script in every backend and at every frame rate, and checks that the logs agree.
#![allow(dead_code, reason = "each test binary uses a part")]

pub mod backends;
#[cfg(feature = "bevy")]
pub mod plugin;

use std::mem::discriminant;

use statusfx::{
    Answer, Application, Change, Effect, Effects, EffectsMut, EndReason, Event, Refusal, Rules,
    RulesBuilder, Signal,
};

use backends::Backend;
pub use backends::Source;

/// An effect type that every backend supports.
pub trait Simulated: Effect<Time = f32> + PartialEq + Send + Sync + 'static {}

impl<E: Effect<Time = f32> + PartialEq + Send + Sync + 'static> Simulated for E {}

/// How many entities a script has.
pub const UNITS: usize = 3;

/// `None` goes from input to input in one step.
pub const RATES: [Option<u32>; 4] = [None, Some(30), Some(60), Some(144)];

/// How a script's applications reach the store.
#[derive(Clone, Copy, Debug)]
pub enum Route {
    /// The store's own `apply`.
    Direct,
    /// `apply` inside `edit`.
    Edit,
    /// A table's `apply_all`.
    Batch,
}

const ROUTES: [Route; 3] = [Route::Direct, Route::Edit, Route::Batch];

pub type Logs<E> = [Vec<Event<E, Source>>; UNITS];
pub type Reaction<E> = fn(&Event<E, Source>, &mut EffectsMut<'_, E, Source>);

/// Cuts time into frames, splitting one where an input falls within it.
pub struct Frames {
    pub rate: Option<u32>,
    pub now: f64,
}

impl Frames {
    /// Takes at least one step, though it be of no time.
    pub fn run_to(&mut self, time: f64, mut step: impl FnMut(f32)) {
        assert!(time >= self.now, "a script cannot go back from {} to {time}", self.now);
        loop {
            let frame_end =
                |rate: u32| ((self.now * f64::from(rate) + 1e-6).floor() + 1.0) / f64::from(rate);
            let next = self.rate.map_or(time, frame_end).min(time);
            step((next - self.now) as f32);
            self.now = next;
            if next == time {
                return;
            }
        }
    }
}

/// Equal within the tolerance of float time.
#[track_caller]
pub fn assert_times(actual: &[f32], expected: &[f32]) {
    approx::assert_abs_diff_eq!(actual, expected, epsilon = 50e-6);
}

/// A few entities in one backend. Calls and reads go to the one selected by [`Sim::on`], or the
/// first. Events reach the log through [`Sim::at`], as they reach a game through its next frame.
pub struct Sim<E: Simulated> {
    backend: Box<dyn Backend<E>>,
    frames: Frames,
    route: Route,
    logs: Logs<E>,
    selected: usize,
    pub units: [Source; UNITS],
    pub reaction: Option<Reaction<E>>,
}

impl<E: Simulated> Sim<E> {
    pub fn new(backend: Box<dyn Backend<E>>, rate: Option<u32>, route: Route) -> Self {
        let (units, frames) = (backend.units(), Frames { rate, now: 0.0 });
        Self { backend, frames, route, logs: Logs::default(), selected: 0, units, reaction: None }
    }

    pub fn at(&mut self, time: f64) -> &mut Self {
        self.frames.run_to(time, |dt| self.backend.step(dt, self.reaction, &mut self.logs));
        self
    }

    /// Drains the pending events without advancing time.
    pub fn flush(&mut self) -> &mut Self {
        self.at(self.frames.now)
    }

    /// Clears the logs, to discard events that may differ between backends.
    pub fn clear_logs(&mut self) {
        self.logs = Logs::default();
    }

    pub fn on(&mut self, unit: Source) -> &mut Self {
        self.selected = self.index_of(unit).expect("one of `units`");
        self
    }

    fn index_of(&self, unit: Source) -> Option<usize> {
        self.units.iter().position(|&other| other == unit)
    }

    pub fn edit<R>(&mut self, edit: impl FnOnce(&mut EffectsMut<'_, E, Source>) -> R) -> R {
        let (mut edit, mut result) = (Some(edit), None);
        self.backend
            .edit(self.selected, &mut |effects| result = edit.take().map(|edit| edit(effects)));
        result.unwrap()
    }

    /// Applies what has to be accepted, and checks that `can_apply` foresaw the answer.
    #[track_caller]
    pub fn apply(&mut self, application: impl Into<Application<E, Source>>) -> &mut Self {
        assert_eq!(self.try_apply(application), Ok(()));
        self
    }

    #[track_caller]
    pub fn try_apply(
        &mut self,
        application: impl Into<Application<E, Source>>,
    ) -> Result<(), Refusal> {
        let application = application.into();
        let predicted = self.view().can_apply(application.clone());
        match self.route {
            Route::Direct => assert_eq!(self.backend.apply(self.selected, application), predicted),
            Route::Batch => {
                assert_eq!(
                    self.backend.apply_batch(self.selected, application),
                    predicted.is_done()
                )
            }
            Route::Edit => assert_eq!(self.edit(|effects| effects.apply(application)), predicted),
        }
        predicted.result().map(drop)
    }

    pub fn signal(&mut self, signal: impl Into<Signal<E::Signal, Source>>) -> Answer {
        self.edit(|effects| effects.signal(signal))
    }

    pub fn set_rules(&mut self, rules: RulesBuilder<E>) -> &mut Self {
        self.backend.set_rules(&rules.build().unwrap());
        self
    }

    /// Despawns the selected entity, as a game on this backend would.
    pub fn despawn(&mut self) -> &mut Self {
        self.backend.despawn(self.selected);
        self.flush()
    }

    pub fn view(&self) -> Effects<'_, E, Source> {
        self.backend.view(self.selected)
    }

    #[track_caller]
    pub fn remaining(&self, effect: E) -> f32 {
        self.view().get(effect).expect("a live effect").remaining
    }

    pub fn log(&self) -> &[Event<E, Source>] {
        &self.logs[self.selected]
    }

    pub fn changes(&self) -> Vec<Change<E::Tag>> {
        self.log().iter().map(|event| event.change).collect()
    }

    pub fn times(&self, effect: E, predicate: impl Fn(Change<E::Tag>) -> bool) -> Vec<f32> {
        let events =
            self.log().iter().filter(|event| event.effect == effect && predicate(event.change));
        events.map(|event| event.at.elapsed()).collect()
    }

    pub fn starts(&self, effect: E) -> Vec<f32> {
        self.times(effect, |change| change == Change::Started)
    }

    pub fn pulses(&self, effect: E) -> Vec<f32> {
        self.times(effect, |change| matches!(change, Change::Pulsed { .. }))
    }

    pub fn ends(&self, effect: E, reason: EndReason) -> Vec<f32> {
        self.times(effect, |change| change == Change::Ended(reason))
    }

    /// That of each pulse so far, of any effect.
    pub fn potencies(&self) -> Vec<f32> {
        let pulses =
            self.log().iter().filter(|event| matches!(event.change, Change::Pulsed { .. }));
        pulses.map(Event::potency).collect()
    }

    /// Checks the sum of all pulses. A share of a period is only as exact as the tolerance.
    #[track_caller]
    pub fn assert_total(&self, expected: f32) {
        let total: f32 = self.potencies().iter().sum();
        approx::assert_relative_eq!(total, expected, max_relative = 2e-5);
    }

    #[track_caller]
    fn assert_same_logs(&self, other: &Self) {
        for (actual, expected) in self.logs.iter().zip(&other.logs) {
            let summarize = |sim: &Self, event: &Event<E, Source>| {
                let source =
                    [event.source, event.party].map(|entity| entity.map(|unit| sim.index_of(unit)));
                let flags = (event.dormant, event.triggered, event.level);
                (
                    event.id,
                    event.effect.clone(),
                    discriminant(&event.change),
                    source,
                    event.stacks,
                    flags,
                )
            };
            let [actual_summaries, expected_summaries] =
                [(self, actual), (other, expected)].map(|(sim, log)| {
                    log.iter().map(|event| summarize(sim, event)).collect::<Vec<_>>()
                });
            assert_eq!(actual_summaries, expected_summaries);
            let [actual, expected] = [actual, expected]
                .map(|log| log.iter().map(|event| event.at.elapsed()).collect::<Vec<_>>());
            assert_times(&actual, &expected);
        }
    }
}

/// Runs `script` in each backend at each of the [`RATES`].
pub fn for_each_backend<E: Simulated>(rules: RulesBuilder<E>, script: impl Fn(&mut Sim<E>)) {
    for_each_backend_at_rates(&rules.build().unwrap(), &RATES, &script);
}

/// Runs `script` in each backend, in one step from input to input: for turns, and for long times.
pub fn for_each_backend_unsliced<E: Simulated>(
    rules: RulesBuilder<E>,
    script: impl Fn(&mut Sim<E>),
) {
    for_each_backend_at_rates(&rules.build().unwrap(), &[None], &script);
}

pub fn for_each_backend_at_rates<E: Simulated>(
    rules: &Rules<E>,
    rates: &[Option<u32>],
    script: &dyn Fn(&mut Sim<E>),
) {
    let mut first: Option<Sim<E>> = None;
    // Each backend runs every rate and every route. They are independent, so they are zipped.
    let pairs = rates.iter().cycle().zip(ROUTES.into_iter().cycle());
    for (&rate, route) in pairs.take(rates.len().max(ROUTES.len())) {
        for (name, backend) in backends::create_backends(rules) {
            // Shown only if the test fails.
            println!("{name}, at {rate:?} Hz, by {route:?}");
            let mut sim = Sim::new(backend, rate, route);
            script(&mut sim);
            sim.flush();
            match &first {
                Some(first) => sim.assert_same_logs(first),
                None => first = Some(sim),
            }
        }
    }
}
