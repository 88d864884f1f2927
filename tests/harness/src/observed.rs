//! Events and HUD rows, in a form that the library and the model share.

use statusfx::{Change, Event, GameTime, LiveEffect};

use crate::effect::{Fx, Label, ticks};

/// A number that equals those within an `f32`'s rounding of it.
#[derive(Clone, Copy, Debug)]
pub struct Approx(pub f64);

impl PartialEq for Approx {
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0 || (self.0 - other.0).abs() <= 2e-6 * self.0.abs().max(1.0)
    }
}

/// What stats are read over. The first is within every clamp.
pub const BASES: [f64; 2] = [100.0, 7.0];

/// The fields of an instance that events and HUD rows share.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct InstanceSummary {
    pub id: Option<u64>,
    pub kind: u8,
    pub payload: u8,
    pub source: Option<u8>,
    pub level: u8,
    pub strength: Approx,
    pub stacks: u32,
    pub remaining: u64,
    pub peak: u64,
    pub dormant: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Row {
    pub summary: InstanceSummary,
    pub charges: Option<Approx>,
    pub potency: Approx,
    pub fill: Approx,
    pub paused: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Observed {
    pub at: u64,
    /// With its weight or charges moved to `amount`.
    pub change: Change<Label>,
    pub amount: Approx,
    pub potency: Approx,
    pub triggered: bool,
    pub party: Option<u8>,
    /// A watched stat, and its value over each of the [`BASES`] and over its stored base.
    pub stat: Option<(u8, [Approx; 3])>,
    /// None for a lost tag or a changed stat, which may go along with any of its causes.
    pub summary: Option<InstanceSummary>,
}

impl Observed {
    pub fn new(
        at: u64,
        change: Change<Label>,
        summary: InstanceSummary,
        potency: f64,
        triggered: bool,
    ) -> Self {
        let (change, amount) = match change {
            Change::Pulsed { count, weight } => {
                (Change::Pulsed { count, weight: 0.0 }, weight.into())
            }
            Change::ChargesChanged { left: remaining } => {
                (Change::ChargesChanged { left: 0.0 }, remaining)
            }
            other => (other, 0.0),
        };
        let summary = match change {
            Change::TagLost(_) => None,
            // What was turned down has no numbers to speak of.
            Change::Refused(_) => Some(InstanceSummary {
                level: 0,
                strength: Approx(0.0),
                remaining: 0,
                peak: 0,
                ..summary
            }),
            _ => Some(summary),
        };
        Self {
            at,
            change,
            amount: Approx(amount),
            potency: Approx(potency),
            triggered,
            party: None,
            stat: None,
            summary,
        }
    }

    pub fn of_stat(at: u64, stat: u8, values: [f64; 3]) -> Self {
        let (change, stat, zero) =
            (Change::StatChanged, Some((stat, values.map(Approx))), Approx(0.0));
        Self {
            at,
            change,
            amount: zero,
            potency: zero,
            triggered: false,
            party: None,
            stat,
            summary: None,
        }
    }

    pub fn of<T: GameTime>(event: &Event<Fx<T>, u8>) -> Self {
        if let Some(stat) = event.changed_stat() {
            let observed = Self::of_stat(
                event.at.ticks(),
                stat.0,
                [event.stat(stat, BASES[0]), event.stat(stat, BASES[1]), event.stat_value(stat)]
                    .map(Option::unwrap),
            );
            return Self {
                party: event.party,
                potency: Approx(event.potency().into()),
                ..observed
            };
        }
        let summary = InstanceSummary {
            id: event.id.map(|id| id.get()),
            kind: event.effect.kind,
            payload: event.effect.payload,
            source: event.source,
            level: event.level,
            strength: Approx(event.strength.into()),
            stacks: event.stacks,
            remaining: ticks(event.remaining()),
            peak: ticks(event.peak()),
            dormant: event.dormant,
        };
        let observed = Self::new(
            event.at.ticks(),
            event.change,
            summary,
            event.potency().into(),
            event.triggered,
        );
        Self { party: event.party, ..observed }
    }
}

impl Row {
    pub fn of<T: GameTime>(live: LiveEffect<'_, Fx<T>, u8>) -> Self {
        let summary = InstanceSummary {
            id: Some(live.id.get()),
            kind: live.effect.kind,
            payload: live.effect.payload,
            source: live.source.copied(),
            level: live.level,
            strength: Approx(live.strength.into()),
            stacks: live.stacks,
            remaining: ticks(live.remaining),
            peak: ticks(live.peak),
            dormant: live.dormant,
        };
        let fill = Approx(live.fill.into());
        Self {
            summary,
            charges: live.charges.map(Approx),
            potency: Approx(live.potency().into()),
            fill,
            paused: live.paused,
        }
    }
}
