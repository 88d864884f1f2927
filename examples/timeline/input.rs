//! One timed input of a script.

use std::time::Duration;

use serde::Deserialize;
use statusfx::{Application, Catalog, Select, Signal, SignalId};

use crate::files::Fx;
use crate::formatting::sanitize;
use crate::script::{MAX_SECONDS, label, seconds, title_of};

pub struct Input {
    pub at: Duration,
    /// What it names, as the log shows it.
    pub name: String,
    pub by: Option<String>,
    pub action: Action,
}

#[derive(Clone)]
pub enum Action {
    Apply(Application<Fx, String>),
    Remove(Select<Fx, String>),
    Cleanse(Select<Fx, String>),
    Spend(Select<Fx, String>, f64),
    AddStacks(Select<Fx, String>, i32),
    Shorten(Select<Fx, String>, Duration),
    Extend(Select<Fx, String>, Duration),
    Pause(Select<Fx, String>),
    Unpause(Select<Fx, String>),
    Signal(Signal<SignalId, String>),
    EndSource(String),
    Rate(f64),
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Line {
    at: f64,
    apply: Option<String>,
    remove: Option<String>,
    cleanse: Option<String>,
    spend: Option<String>,
    add_stacks: Option<String>,
    shorten: Option<String>,
    extend: Option<String>,
    pause: Option<String>,
    unpause: Option<String>,
    signal: Option<String>,
    end_source: Option<String>,
    rate: Option<f64>,
    by: Option<String>,
    level: Option<f64>,
    strength: Option<f32>,
    potency: Option<f32>,
    charges: Option<f64>,
    duration: Option<toml::Value>,
    stacks: Option<f64>,
    pulse_speed: Option<f64>,
    amount: Option<f64>,
}

fn parse_line(fields: &toml::Table) -> Result<Line, String> {
    let lower: toml::Table =
        fields.iter().map(|(key, value)| (key.to_lowercase(), value.clone())).collect();
    if lower.len() != fields.len() {
        return Err("an input gives a field twice".into());
    }
    lower.try_into().map_err(|error| error.to_string().trim().replace('\n', " "))
}

fn parse_integer<N: TryFrom<i64>>(number: f64, field: &str, range: &str) -> Result<N, String> {
    let whole = (number.fract() == 0.0).then(|| N::try_from(number as i64).ok());
    whole.flatten().ok_or_else(|| format!("`{field}` must be a whole number {range}"))
}

fn duration(value: &toml::Value) -> Result<Duration, String> {
    let keyword = value.as_str().map(|keyword| keyword.to_lowercase().replace(['_', '-', ' '], ""));
    if keyword.as_deref() == Some("untilremoved") {
        return Ok(Duration::MAX);
    }
    seconds(value.clone().try_into().unwrap_or(f64::NAN), "duration", 0.001, MAX_SECONDS)
        .map_err(|constraint| constraint + ", or \"until_removed\"")
}

impl Line {
    fn application(&self, effect: Fx) -> Result<Application<Fx, String>, String> {
        let mut application = Application::from(effect)
            .stacks(parse_integer(self.stacks.unwrap_or(1.0), "stacks", "of stacks")?)
            .level(parse_integer(self.level.unwrap_or(1.0), "level", "from 1 to 255")?);
        application = self.potency.into_iter().fold(application, Application::potency);
        application = self.charges.into_iter().fold(application, Application::charges);
        application = self.strength.into_iter().fold(application, Application::strength);
        application = self.pulse_speed.into_iter().fold(application, Application::pulse_speed);
        application = self.by.clone().into_iter().fold(application, Application::by);
        let duration = self.duration.as_ref().map(duration).transpose()?;
        Ok(duration.into_iter().fold(application, Application::lasting))
    }

    /// The actions that name an effect.
    fn on_effects(&self) -> [&Option<String>; 8] {
        let Self { apply, remove, spend, add_stacks, shorten, extend, pause, unpause, .. } = self;
        [apply, remove, spend, add_stacks, shorten, extend, pause, unpause]
    }

    /// Checks that it has one action, and only what goes with that.
    fn check(&self) -> Result<(), String> {
        let Self { apply, cleanse, spend, add_stacks, shorten, extend, signal, .. } = self;
        let named = self.on_effects().into_iter().chain([cleanse, signal]);
        let whole_entity = usize::from(self.end_source.is_some()) + self.rate.iter().len();
        let shapes_application = self.strength.or(self.potency).is_some()
            || self.duration.is_some()
            || self.level.or(self.charges).or(self.stacks).or(self.pulse_speed).is_some();
        let needs_amount = [spend, add_stacks, shorten, extend].into_iter().any(Option::is_some);
        let message = if named.flatten().count() + whole_entity != 1 {
            "an input needs just one of `apply`, `remove`, `cleanse`, `spend`, `add_stacks`, \
             `shorten`, `extend`, `pause`, `unpause`, `signal`, `end_source` and `rate`"
        } else if shapes_application && apply.is_none() {
            "`level`, `strength`, `potency`, `charges`, `duration`, `stacks` and `pulse_speed` go \
             only with `apply`"
        } else if signal.is_none() && needs_amount != self.amount.is_some() {
            "`spend`, `add_stacks`, `shorten` and `extend` need an `amount`, and only `signal` may \
             have one too"
        } else if spend.is_some() && !self.amount.is_some_and(|amount| amount >= 0.0) {
            "`spend` needs an `amount` of at least 0"
        } else if whole_entity == 1 && self.by.is_some() {
            "`by` does not go with `end_source` or `rate`"
        } else {
            return Ok(());
        };
        Err(message.into())
    }

    /// What it names, and what it does.
    fn action(&self, catalog: &Catalog<Fx>) -> Result<(String, Action), String> {
        let unknown = |kind, name| format!("the catalog has no {kind} `{name}`");
        let from_source = |select| self.by.clone().into_iter().fold(select, Select::by);
        if let Some(rate) = self.rate {
            return Ok(("time".into(), Action::Rate(rate)));
        }
        if let Some(source) = &self.end_source {
            return Ok((label(source, "end_source")?, Action::EndSource(source.clone())));
        }
        if let Some(name) = &self.cleanse {
            let tag = catalog.tag(name).ok_or_else(|| unknown("tag", name))?;
            return Ok((sanitize(name), Action::Cleanse(from_source(Select::tag(tag)))));
        }
        let amount = self.amount.unwrap_or(1.0);
        if let Some(name) = &self.signal {
            let signal_id = catalog.signal(name).ok_or_else(|| unknown("signal", name))?;
            let signal = Signal::new(signal_id).amount(amount as f32);
            let signal = self.by.clone().into_iter().fold(signal, Signal::party);
            return Ok((sanitize(name), Action::Signal(signal)));
        }
        let names = self.on_effects();
        let time = || seconds(amount, "amount", 0.001, MAX_SECONDS);
        let name = names.into_iter().flatten().next().expect("`check` found an action");
        let effect = catalog.effect(name).ok_or_else(|| unknown("effect", name))?;
        let selector = from_source(effect.into());
        let action = match names {
            [Some(_), ..] => Action::Apply(self.application(effect)?),
            [_, Some(_), ..] => Action::Remove(selector),
            [_, _, Some(_), ..] => Action::Spend(selector, amount),
            [_, _, _, Some(_), ..] => {
                Action::AddStacks(selector, parse_integer(amount, "amount", "of stacks")?)
            }
            [.., Some(_), _, _, _] => Action::Shorten(selector, time()?),
            [.., Some(_), _, _] => Action::Extend(selector, time()?),
            [.., Some(_), _] => Action::Pause(selector),
            _ => Action::Unpause(selector),
        };
        Ok((title_of(effect, catalog), action))
    }
}

pub fn read(fields: &toml::Table, catalog: &Catalog<Fx>, until: Duration) -> Result<Input, String> {
    let line = parse_line(fields)?;
    line.check()?;
    let by = line.by.as_deref().map(|by| label(by, "by")).transpose()?;
    let (name, action) = line.action(catalog)?;
    Ok(Input { at: seconds(line.at, "at", 0.0, until.as_secs_f64())?, name, by, action })
}
