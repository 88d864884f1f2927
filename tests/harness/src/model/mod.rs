//! One entity as docs/rules.md describes it, written to be plain rather than quick.
//!
//! Every timer is a countdown, and whatever can be derived is worked out afresh when asked for.

mod apply;
mod calls;
mod cooldowns;
mod copying;
mod instance;
mod magnitudes;
mod merging;
mod settle;
mod stats;
mod swap;
mod time;
mod triggers;

use std::collections::VecDeque;
use std::f64::consts::LOG10_2;
use std::rc::Rc;

use statusfx::{Change, EndReason};

use crate::effect::{Label, STATS, TAGS, TimeScale, is_same_effect};
use crate::observed::{InstanceSummary, Observed, Row};
use crate::ops::{Selector, SelectorKind};
use crate::spec::Specs;
use cooldowns::Inherited;
use instance::Instance;
use stats::Formula;
use triggers::Pending;

#[derive(Clone)]
pub struct Model {
    specs: Rc<Specs>,
    scale: TimeScale,
    now: u64,
    effects: Vec<Instance>,
    next_id: u64,
    halted: bool,
    /// In tenths.
    rate: i64,
    /// Tenths of a tick that the entity's own clock has run, and its countdowns have not.
    tick_remainder: i64,
    ladders: [LadderState; TAGS as usize],
    /// The tags that it has been said to have.
    tags: u8,
    /// The last reported formula and stored base of each stat. `None` for one that is not watched.
    formulas: [Option<(Formula, f64)>; STATS as usize],
    /// Those that were set.
    bases: [Option<f64>; STATS as usize],
    inherited: Vec<Inherited>,
    /// That of the signal under way.
    party: Option<u8>,
    /// Effects have multiplied, or an answer hangs on rounding. Nothing is compared after that.
    pub is_inconclusive: bool,
    /// Those that ceased to count in the change under way.
    ceased: Vec<Instance>,
    pending: VecDeque<Pending>,
    /// Those that have ended, until triggers have had their turn.
    ended: Vec<Instance>,
    /// How many triggers lie behind what is happening.
    depth: u32,
    is_triggered: bool,
    /// Events, for the caller to take.
    pub log: Vec<Observed>,
}

/// How far a ladder has been climbed.
#[derive(Clone, Copy, Debug, Default)]
struct LadderState {
    steps: usize,
    /// The kind that took the last step.
    last: u8,
    /// Higher for a ladder whose last step came later.
    order: u32,
    /// The time until it resets, once the last of its effects has ended.
    window: Option<i64>,
}

impl Model {
    pub fn new(specs: &Rc<Specs>, scale: TimeScale, now: u64) -> Self {
        let mut model = Self {
            specs: specs.clone(),
            scale,
            now,
            effects: Vec::new(),
            next_id: 0,
            halted: false,
            rate: 10,
            tick_remainder: 0,
            ladders: Default::default(),
            tags: 0,
            formulas: [None; _],
            bases: [None; _],
            inherited: Vec::new(),
            party: None,
            is_inconclusive: false,
            ceased: Vec::new(),
            pending: VecDeque::new(),
            ended: Vec::new(),
            depth: 0,
            is_triggered: false,
            log: Vec::new(),
        };
        model.report_stats();
        model.log.clear();
        model
    }

    pub fn rows(&self) -> Vec<Row> {
        self.effects.iter().map(|instance| instance.row(&self.scale, self.halted)).collect()
    }

    pub fn has_tag(&self, tag: u8) -> bool {
        self.granted() >> tag & 1 == 1
    }

    pub fn rate(&self) -> f64 {
        self.rate as f64 / 10.0
    }

    /// The ids of a selection, in order of application.
    pub fn select(&self, selector: Selector) -> Vec<u64> {
        let is_in = |selector_kind, (index, instance): (usize, &Instance)| match selector_kind {
            SelectorKind::All => true,
            SelectorKind::Effect(kind, payload) => {
                is_same_effect(instance.effect(), (kind, payload))
            }
            SelectorKind::Tag(tag) => instance.spec().labels() >> tag & 1 == 1,
            SelectorKind::Nth(nth) => index == usize::from(nth),
        };
        let matching = self.effects.iter().enumerate().filter(|&entry| {
            is_in(selector.selector_kind, entry)
                && !selector.except.is_some_and(|selector_kind| is_in(selector_kind, entry))
                && entry.1.stacks_from(selector.source) > 0
        });
        matching
            .map(|(_, instance)| instance.id)
            .take(selector.first.unwrap_or(usize::MAX))
            .collect()
    }

    pub fn stacks(&self, selector: Selector) -> u32 {
        let ids = self.select(selector);
        self.active()
            .filter(|instance| ids.contains(&instance.id))
            .map(|instance| instance.stacks_from(selector.source))
            .sum()
    }

    fn tolerance(&self) -> i64 {
        self.scale.tolerance as i64
    }

    /// To a whole third of a millisecond, if the time is within the tolerance and 0.1% of one.
    fn round_off_drift(&self, time: i64) -> i64 {
        let (thirds, tolerance) = (3 * i128::from(time), 3 * i128::from(self.tolerance()));
        let round = (thirds + 500_000) / 1_000_000 * 1_000_000;
        let is_drift =
            time != instance::FOREVER && (thirds - round).abs() <= tolerance.min(thirds / 1000);
        if is_drift { ((round + 1) / 3) as i64 } else { time }
    }

    fn active(&self) -> impl Iterator<Item = &Instance> {
        self.effects.iter().filter(|instance| !instance.dormant)
    }

    fn granted(&self) -> u8 {
        self.active().fold(0, |bits, instance| bits | instance.spec().grants)
    }

    fn ids(&self, predicate: impl Fn(&Instance) -> bool) -> Vec<u64> {
        self.effects
            .iter()
            .filter(|instance| predicate(instance))
            .map(|instance| instance.id)
            .collect()
    }

    fn find(&self, id: u64) -> Option<&Instance> {
        self.effects.iter().find(|instance| instance.id == id)
    }

    fn get(&mut self, id: u64) -> &mut Instance {
        self.effects.iter_mut().find(|instance| instance.id == id).unwrap()
    }

    fn report(&mut self, id: u64, change: Change<Label>) {
        let instance = self.get(id).clone();
        self.report_of(instance, change, None);
    }

    fn report_of(&mut self, instance: Instance, change: Change<Label>, party: Option<Option<u8>>) {
        let combined = instance.summary(&self.scale);
        let (per_source, weight) = match change {
            Change::Pulsed { weight, .. } => (instance.split_by_source(), weight),
            _ => (vec![instance.clone()], 0.0),
        };
        for portion in &per_source {
            let summary = InstanceSummary {
                source: portion.magnitude.source,
                stacks: portion.stacks,
                ..combined
            };
            let potency = if weight == 0.0 { 0.0 } else { f64::from(weight) * portion.potency() };
            self.record(change, summary, potency);
        }
        let source = per_source[0].magnitude.source;
        self.pending.push_back(Pending {
            instance,
            change,
            source,
            party: party.unwrap_or(source),
            depth: self.depth,
        });
    }

    fn record(&mut self, change: Change<Label>, summary: InstanceSummary, potency: f64) {
        let observed = Observed::new(self.now, change, summary, potency, self.is_triggered);
        self.log.push(Observed { party: self.party, ..observed });
    }

    fn end(&mut self, id: u64, reason: EndReason) {
        self.report(id, Change::Ended(reason));
        let instance = self.get(id).clone();
        self.effects.retain(|other| other.id != id);
        self.keep_cooldowns(&instance);
        self.ended.push(instance.clone());
        if !instance.dormant && !instance.is_new {
            self.ceased.push(instance);
        }
    }
}

impl std::fmt::Debug for Model {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let Self { halted, rate, tick_remainder, ladders, .. } = self;
        write!(f, "{:?}, ", self.inherited)?;
        write!(f, "halted {halted}, rate {rate} + {tick_remainder}, {:?}", &ladders[..2])?;
        self.effects.iter().try_for_each(|instance| write!(f, "\n    {instance:?}"))
    }
}

/// The decimal that an `f32` was typed as. One that needs every digit was worked out, not typed.
fn to_decimal(number: f32) -> f64 {
    let wide = f64::from(number);
    if (wide * 256.0).fract() == 0.0 {
        return wide;
    }
    let exponent = (wide.abs().log2().floor() * LOG10_2).floor() as i32;
    let rounded = |digits| (wide * 10f64.powi(digits)).round_ties_even() / 10f64.powi(digits);
    (4 - exponent..=6 - exponent)
        .map(rounded)
        .find(|&candidate| candidate as f32 == number)
        .unwrap_or(wide)
}

/// A sum or product of decimals, as it comes out on paper.
fn round_to_decimal(number: f64) -> f64 {
    if (number * 256.0).fract() == 0.0 {
        return number;
    }
    let short: f64 = format!("{number:.11e}").parse().unwrap();
    if (short - number).abs() < 1e-13 * number.abs() { short } else { number }
}
