//! The calls on one entity, as plain data.

use fastrand::Rng;
use statusfx::{
    Answer, Application, Change, EffectsMut, GameTime, InstanceId, Refusal, Select, Signal,
};

use crate::effect::{
    ENDLESS, Fx, KINDS, Label, SIGNALS, SOURCES, STATS, TAGS, TimeScale, maybe, pick, time,
};
use crate::observed::{Approx, Observed};

/// An application.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ApplicationSpec {
    pub kind: u8,
    pub payload: u8,
    pub source: Option<u8>,
    pub duration: Option<u64>,
    pub level: u8,
    pub strength: Option<f32>,
    pub potency: Option<f32>,
    pub charges: Option<f64>,
    pub stacks: u32,
    pub factor: f64,
    pub pulse_speed: Option<f64>,
    pub restart_phase: Option<bool>,
}

impl ApplicationSpec {
    pub fn of(kind: u8) -> Self {
        Self {
            kind,
            payload: 0,
            source: None,
            duration: None,
            level: 1,
            strength: None,
            potency: None,
            charges: None,
            stacks: 1,
            factor: 1.0,
            pulse_speed: None,
            restart_phase: None,
        }
    }

    pub fn random(rng: &mut Rng, scale: &TimeScale) -> Self {
        let mut application = Self {
            kind: rng.u8(..KINDS),
            payload: rng.u8(..4),
            source: Some(rng.u8(..=SOURCES)).filter(|&source| source < SOURCES),
            duration: maybe(rng, 2, |rng| scale.random_duration(rng, &[1, 2, 3, 4, 5, 8, 13])),
            strength: maybe(rng, 2, |rng| pick(rng, &[0.0, 0.4, 0.5, 1.2, 2.0, 3.0, -1.0, -1.2])),
            level: maybe(rng, 4, |rng| pick(rng, &[2, 2, 3])).unwrap_or(1),
            potency: maybe(rng, 4, |rng| pick(rng, &[0.0, 0.5, 3.0, 3.0, 7.0, 7.0, -2.0])),
            charges: maybe(rng, 14, |rng| pick(rng, &[1.5, 6.0, 12.0])),
            stacks: pick(rng, &[1, 1, 1, 1, 2, 3]),
            factor: maybe(rng, 8, |rng| pick(rng, &[0.5, 2.0, 0.0])).unwrap_or(1.0),
            pulse_speed: maybe(rng, 8, pulse_speed),
            restart_phase: maybe(rng, 8, Rng::bool),
        };
        match rng.u8(..150) {
            0 => application.duration = Some(scale.tolerance),
            1 => application.strength = Some(f32::INFINITY),
            2 => application.stacks = 0,
            3 => application.factor = -1.0,
            4 => application.pulse_speed = Some(0.0),
            5..9 => application.duration = Some(ENDLESS),
            9 => application.level = 0,
            10 => application.potency = Some(f32::INFINITY),
            11 => application.charges = Some(0.0),
            _ => {}
        }
        application
    }

    pub fn without_source<T: GameTime, Src>(&self) -> Application<Fx<T>, Src> {
        let application = Application::from(Fx::new(self.kind, self.payload));
        let application =
            self.duration.map(time).into_iter().fold(application, Application::lasting);
        let application = self.strength.into_iter().fold(application, Application::strength);
        let application = self.pulse_speed.into_iter().fold(application, Application::pulse_speed);
        let application =
            self.restart_phase.into_iter().fold(application, Application::restart_phase);
        let application = self.potency.into_iter().fold(application, Application::potency);
        let application = self.charges.into_iter().fold(application, Application::charges);
        application.level(self.level).stacks(self.stacks).scaled(self.factor)
    }

    pub fn to_application<T: GameTime>(&self) -> Application<Fx<T>, u8> {
        self.source.into_iter().fold(self.without_source(), Application::by)
    }
}

/// A kind and a payload.
pub fn random_effect(rng: &mut Rng) -> (u8, u8) {
    (rng.u8(..KINDS), rng.u8(..2))
}

fn pulse_speed(rng: &mut Rng) -> f64 {
    pick(rng, &[0.5, 1.0, 1.2, 1.5, 2.0])
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum SelectorKind {
    All,
    /// A kind and a payload.
    Effect(u8, u8),
    Tag(u8),
    /// The instance at this index, selected by its id.
    Nth(u8),
}

impl SelectorKind {
    fn random(rng: &mut Rng) -> Self {
        let (kind, payload) = random_effect(rng);
        match rng.u8(..6) {
            0 => Self::All,
            1 | 2 => Self::Effect(kind, payload),
            3 => Self::Tag(rng.u8(..TAGS)),
            _ => Self::Nth(rng.u8(..4)),
        }
    }

    fn select<T: GameTime, Src>(self, ids: &[InstanceId]) -> Select<Fx<T>, Src> {
        match self {
            Self::All => Select::all(),
            Self::Effect(kind, payload) => Fx::new(kind, payload).into(),
            Self::Tag(tag) => Select::tag(Label(tag)),
            Self::Nth(index) => ids.get(usize::from(index)).copied().into(),
        }
    }
}

/// A selection.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Selector {
    pub selector_kind: SelectorKind,
    pub except: Option<SelectorKind>,
    pub source: Option<u8>,
    pub first: Option<usize>,
}

impl Selector {
    pub fn of(selector_kind: SelectorKind) -> Self {
        Self { selector_kind, except: None, source: None, first: None }
    }

    pub fn random(rng: &mut Rng) -> Self {
        let (selector_kind, except) =
            (SelectorKind::random(rng), maybe(rng, 8, SelectorKind::random));
        let source = maybe(rng, 4, |rng| rng.u8(..SOURCES));
        Self { selector_kind, except, source, first: maybe(rng, 6, |rng| rng.u8(..3).into()) }
    }

    pub fn without_source<T: GameTime, Src>(&self, ids: &[InstanceId]) -> Select<Fx<T>, Src> {
        let select = self
            .except
            .iter()
            .fold(self.selector_kind.select(ids), |all, excluded| all.except(excluded.select(ids)));
        self.first.into_iter().fold(select, Select::first)
    }

    pub fn select<T: GameTime>(&self, ids: &[InstanceId]) -> Select<Fx<T>, u8> {
        self.source.into_iter().fold(self.without_source(ids), Select::by)
    }
}

#[derive(Clone, Copy, Debug)]
pub enum Op {
    Apply(ApplicationSpec),
    Edit(Selector, Edit),
    Spend(Selector, f64),
    EndSource(u8),
    /// Only `edit_by` can send it to the effects of one source.
    Signal {
        signal_kind: u8,
        amount: f32,
        party: Option<u8>,
        by: Option<u8>,
    },
    SetHalted(bool),
    SetRate(f64),
    SetBase(u8, f64),
    Reset(Selector),
}

/// What a call does to each effect that it selects.
#[derive(Clone, Copy, Debug)]
pub enum Edit {
    Remove,
    Cleanse,
    AddStacks(i32),
    Extend(u64),
    Shorten(u64),
    SetPeriod(u64),
    SetPulseSpeed(f64),
    Pause,
    Unpause,
}

/// Any call's answer.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Reply {
    Instance(u64),
    Affected(usize),
    Overflow(Approx),
    Refused(Refusal),
}

impl From<Answer> for Reply {
    fn from(answer: Answer) -> Self {
        answer.result().map_or_else(Self::Refused, Self::Affected)
    }
}

impl From<Answer<InstanceId>> for Reply {
    fn from(answer: Answer<InstanceId>) -> Self {
        answer.result().map_or_else(Self::Refused, |id| Self::Instance(id.get()))
    }
}

impl Edit {
    pub fn random(rng: &mut Rng, scale: &TimeScale) -> Self {
        match rng.u8(..16) {
            0 => Self::Remove,
            1 => Self::Cleanse,
            2..5 => Self::AddStacks(rng.i32(-2..=2)),
            5 | 6 => Self::Extend(
                maybe(rng, 20, |_| ENDLESS).unwrap_or(scale.random_duration(rng, &[1, 3])),
            ),
            7..10 => Self::Shorten(scale.random_duration(rng, &[1, 1, 2, 3, 4])),
            10 => Self::SetPeriod(scale.period(rng)),
            11 => Self::SetPulseSpeed(maybe(rng, 20, |_| 1e4).unwrap_or(pulse_speed(rng))),
            12 => Self::Pause,
            _ => Self::Unpause,
        }
    }

    pub fn perform<T: GameTime>(
        self,
        selector: Selector,
        on: &mut EffectsMut<'_, Fx<T>, u8>,
    ) -> Answer {
        let selector = selector.select(&on.view().iter().map(|live| live.id).collect::<Vec<_>>());
        match self {
            Self::Remove => on.remove(selector),
            Self::Cleanse => on.cleanse(selector),
            Self::AddStacks(count) => on.add_stacks(selector, count),
            Self::Extend(by) => on.extend(selector, time(by)),
            Self::Shorten(by) => on.shorten(selector, time(by)),
            Self::SetPeriod(period) => on.set_period(selector, time(period)),
            Self::SetPulseSpeed(speed) => on.set_pulse_speed(selector, speed),
            Self::Pause => on.pause(selector),
            Self::Unpause => on.unpause(selector),
        }
    }
}

impl Op {
    pub fn random(rng: &mut Rng, scale: &TimeScale) -> Self {
        match rng.u8(..53) {
            0..27 => Self::Apply(ApplicationSpec::random(rng, scale)),
            27..38 => Self::Edit(Selector::random(rng), Edit::random(rng, scale)),
            38..41 => {
                Self::Spend(Selector::random(rng), pick(rng, &[0.0, 1.0, 1.2, 3.0, 12.0, -1.0]))
            }
            41 => Self::EndSource(rng.u8(..SOURCES)),
            42..48 => Self::Signal {
                signal_kind: rng.u8(..SIGNALS),
                amount: pick(rng, &[1.0, 1.0, 2.0, 3.0, 0.5, 0.0, -1.0, f32::INFINITY]),
                party: maybe(rng, 2, |rng| rng.u8(..SOURCES)),
                by: None,
            },
            50 | 51 => Self::SetBase(
                rng.u8(..STATS),
                pick(rng, &[0.0, 2.0, 2.0, 0.7, -3.0, 40.0, f64::INFINITY]),
            ),
            52 => Self::Reset(Selector::random(rng)),
            48 => Self::SetHalted(rng.u8(..5) == 0),
            _ => Self::SetRate(pick(rng, &[1.0, 1.0, 1.0, 0.5, 0.3, 1.5, 2.0, 0.0, -1.0])),
        }
    }

    /// What a game might do in reply to an event, and a number to choose a target by. It follows
    /// from what no frame rate changes, and dies down.
    pub fn reaction(observed: &Observed, scale: &TimeScale) -> Option<(Self, u32)> {
        let salt = match observed.change {
            Change::Pulsed { .. } if !observed.triggered => 1,
            Change::Ended(statusfx::EndReason::Expired) => 2,
            _ => return None,
        };
        let summary = observed.summary?;
        let units = (observed.at + scale.unit / 128) / scale.unit;
        let mut rng = Rng::with_seed(units << 24 ^ summary.id? << 2 ^ salt);
        maybe(&mut rng, 4, |rng| (Self::random(rng, scale), rng.u32(..)))
    }

    pub fn perform<T: GameTime>(self, on: &mut EffectsMut<'_, Fx<T>, u8>) -> Reply {
        match self {
            Self::Apply(application) => {
                let predicted = on.view().can_apply(application.to_application());
                let explanation = on.view().explain_refusal(application.to_application());
                let has_cause = matches!(
                    predicted,
                    Answer::Refused(Refusal::MissingTag | Refusal::Immune | Refusal::Outranked)
                );
                assert!(
                    !has_cause || !explanation.unwrap().causes.is_empty(),
                    "no cause for {predicted:?}"
                );
                assert_eq!(
                    on.apply(application.to_application()),
                    predicted,
                    "can_apply of {application:?}"
                );
                predicted.into()
            }
            Self::Edit(selector, edit) => edit.perform(selector, on).into(),
            Self::Spend(selector, amount) => {
                let ids: Vec<_> = on.view().iter().map(|live| live.id).collect();
                Reply::Overflow(Approx(on.spend(selector.select(&ids), amount)))
            }
            Self::EndSource(source) => on.end_source(source).into(),
            Self::Signal { signal_kind, amount, party, .. } => {
                let signal = Signal::new(Label(signal_kind)).amount(amount);
                on.signal(party.into_iter().fold(signal, Signal::party)).into()
            }
            Self::SetHalted(halted) => on.set_halted(halted).into(),
            Self::SetRate(rate) => on.set_rate(rate).into(),
            Self::SetBase(stat, base) => on.set_base(Label(stat), base).into(),
            Self::Reset(selector) => {
                let ids: Vec<_> = on.view().iter().map(|live| live.id).collect();
                on.reset(selector.select(&ids)).into()
            }
        }
    }
}
