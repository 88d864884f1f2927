//! Runs a script on an effect set.

use std::time::Duration;

use statusfx::{Answer, Application, Change, Effect, EffectSet, Event, Refusal};

use crate::files::Fx;
use crate::formatting::sanitize;
use crate::input::{Action, Input};
use crate::script::{Script, title_of};

const MAX_ENTRIES: usize = 100_000;

type Set = EffectSet<Fx, String>;

pub struct Entry {
    pub at: Duration,
    /// The effect's name, with its source.
    pub label: String,
    pub kind: EntryKind,
    /// Why an application was refused.
    pub cause: Option<String>,
    /// Each stat just afterwards.
    pub stats: Vec<f64>,
}

/// An event, or a result of an input that no event reports.
pub enum EntryKind {
    Event(Event<Fx, String>),
    Signal,
    Rate(f64),
    Overflow(f64),
    Nothing(Refusal),
}

pub struct Log {
    pub first_stats: Vec<f64>,
    pub entries: Vec<Entry>,
}

fn stats(script: &Script, set: &Set) -> Vec<f64> {
    script.stats.iter().map(|&(_, stat, base)| set.stat(stat, base)).collect()
}

struct Recorder<'a> {
    script: &'a Script,
    entries: Vec<Entry>,
    /// Why the present input is refused. It is taken before the input, since a ward may end as it blocks.
    input_cause: Option<String>,
}

fn explain_refusal(set: &Set, application: Application<Fx, String>) -> Option<String> {
    set.explain_refusal(application).map(|explanation| sanitize(&explanation.to_string()))
}

/// The same for an application that a trigger made, if it would still be refused in the same way.
fn explain_event(set: &Set, event: &Event<Fx, String>) -> Option<String> {
    let Change::Refused(refusal) = event.change else { return None };
    let application = event.effect.level(event.level).strength(event.strength);
    let application = event.source.clone().into_iter().fold(application, Application::by);
    [application.clone(), application.lasting(event.remaining())]
        .into_iter()
        .find(|application| set.can_apply(application.clone()) == Answer::Refused(refusal))
        .and_then(|application| explain_refusal(set, application))
}

impl Recorder<'_> {
    fn record(&mut self, set: &Set, name: &str, by: Option<&str>, kind: EntryKind) {
        let label = by.map_or(name.into(), |by| format!("{name} ({})", sanitize(by)));
        let stats = stats(self.script, set);
        let cause = match &kind {
            EntryKind::Event(event) if event.triggered => explain_event(set, event),
            EntryKind::Event(_) => self.input_cause.take(),
            _ => None,
        };
        self.entries.push(Entry { at: set.now().elapsed(), label, kind, cause, stats });
    }

    fn step(&mut self, set: &mut Set, dt: Duration) -> Result<(), String> {
        set.step(dt, |set, event| {
            if self.entries.len() > MAX_ENTRIES {
                // Or else the rest of the step could take hours.
                set.set_halted(true);
                return;
            }
            let (name, by) = match event.changed_stat() {
                Some(stat) => (sanitize(stat.name()), None),
                None => (title_of(event.effect, &self.script.catalog), event.source.clone()),
            };
            self.record(set, &name, by.as_deref(), EntryKind::Event(event));
        });
        if self.entries.len() > MAX_ENTRIES {
            return Err(format!("the run has more than {MAX_ENTRIES} events; shorten `until`"));
        }
        Ok(())
    }

    /// In frames if there is a rate, splitting the one that `time` falls within.
    fn run_to(&mut self, set: &mut Set, time: Duration, hz: Option<u32>) -> Result<(), String> {
        while set.now().elapsed() < time {
            let now = set.now().elapsed();
            let frame_end = hz.map(|hz| {
                Duration::from_secs((now * hz).as_secs() + 1) / hz + Duration::from_nanos(1)
            });
            self.step(set, frame_end.unwrap_or(time).min(time) - now)?;
        }
        Ok(())
    }

    fn run_input(&mut self, set: &mut Set, input: &Input) -> Result<(), String> {
        let record = |recorder: &mut Self, set: &Set, kind| {
            recorder.record(set, &input.name, input.by.as_deref(), kind);
        };
        let refusal = |answer: Answer| answer.result().err().map(EntryKind::Nothing);
        let remark = match input.action.clone() {
            Action::Apply(application) => {
                // A refusal is an event.
                self.input_cause = explain_refusal(set, application.clone());
                set.apply(application);
                None
            }
            Action::Spend(selector, amount) => Some(set.spend(selector, amount))
                .filter(|&rest| rest > 0.0)
                .map(EntryKind::Overflow),
            Action::Signal(signal) => {
                record(self, set, EntryKind::Signal);
                // A signal that fires nothing is not a mistake.
                let refusal = set.signal(signal).result().err();
                refusal.filter(|&reason| reason == Refusal::BadAmount).map(EntryKind::Nothing)
            }
            Action::Rate(rate) => refusal(set.set_rate(rate)).or(Some(EntryKind::Rate(rate))),
            Action::Remove(selector) => refusal(set.remove(selector)),
            Action::Cleanse(selector) => refusal(set.cleanse(selector)),
            Action::AddStacks(selector, count) => refusal(set.add_stacks(selector, count)),
            Action::Shorten(selector, time) => refusal(set.shorten(selector, time)),
            Action::Extend(selector, time) => refusal(set.extend(selector, time)),
            Action::Pause(selector) => refusal(set.pause(selector)),
            Action::Unpause(selector) => refusal(set.unpause(selector)),
            Action::EndSource(source) => refusal(set.end_source(source)),
        };
        self.step(set, Duration::ZERO)?;
        remark.into_iter().for_each(|remark| record(self, set, remark));
        Ok(())
    }
}

pub fn play(script: &Script, hz: Option<u32>) -> Result<Log, String> {
    let mut set = EffectSet::with_rules(script.catalog.rules());
    let (first_stats, mut recorder) =
        (stats(script, &set), Recorder { script, entries: Vec::new(), input_cause: None });
    for input in &script.inputs {
        recorder.run_to(&mut set, input.at, hz)?;
        recorder.run_input(&mut set, input)?;
    }
    recorder.run_to(&mut set, script.until, hz)?;
    Ok(Log { first_stats, entries: recorder.entries })
}
