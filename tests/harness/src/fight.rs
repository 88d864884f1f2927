//! Random fights with inputs on half seconds, which must come out the same at any frame rate.

use fastrand::Rng;
use statusfx::{Change, GameTime, Rules};

use crate::effect::{Fx, TimeScale};
use crate::observed::{Approx, InstanceSummary, Observed};
use crate::ops::{Op, Reply};
use crate::run::{Backend, MAX_EVENTS, Player, SET_KEY};
use crate::spec::Specs;

const HALF_SECONDS: usize = 40;

struct Fight {
    scale: TimeScale,
    rules: Rules<Fx<f32>>,
    /// The calls of each half second.
    inputs: Vec<Vec<Op>>,
    is_in_table: bool,
    reacts: bool,
}

impl Fight {
    /// `rate` is even, so that a frame ends on each half second.
    fn play(&self, rate: u16) -> (Vec<Reply>, Vec<Observed>) {
        let mut backend = Backend::new(&self.rules, self.is_in_table);
        let mut player = Player::new(self.scale, self.reacts);
        for ops in &self.inputs {
            ops.iter().for_each(|&op| player.perform(&mut backend, op));
            (0..rate / 2).for_each(|_| player.advance(&mut backend, 1.0 / f32::from(rate)));
            if backend.is_overrun(SET_KEY) || player.log.len() as u64 > MAX_EVENTS {
                break;
            }
        }
        (player.replies, player.log)
    }
}

/// Whether all is the same, but for times that agree within the tolerance.
fn events_agree(a: &Observed, b: &Observed) -> bool {
    let is_near = |a: u64, b: u64| a.abs_diff(b) <= f32::TOLERANCE.into();
    let without_times = |event: &Observed| Observed {
        at: 0,
        summary: event.summary.map(|summary| InstanceSummary { remaining: 0, peak: 0, ..summary }),
        ..*event
    };
    // A weight that is no round share of its period is only as exact as the times around it.
    let is_round = Approx(b.amount.0 * 60.0) == Approx((b.amount.0 * 60.0).round());
    let is_share = matches!(b.change, Change::Pulsed { .. }) && !is_round;
    let a = &match is_share && (a.amount.0 - b.amount.0).abs() < 1e-5 {
        true => Observed {
            amount: b.amount,
            potency: Approx(a.potency.0 * b.amount.0 / a.amount.0),
            ..*a
        },
        false => *a,
    };
    let timers_agree = |(a, b): (InstanceSummary, InstanceSummary)| {
        is_near(a.remaining, b.remaining) && is_near(a.peak, b.peak)
    };
    is_near(a.at, b.at)
        && a.summary.zip(b.summary).is_none_or(timers_agree)
        && without_times(a) == without_times(b)
}

/// Plays one fight in exact steps, at the usual rates, and at one more from 30 to 240 Hz. Counts the
/// events compared.
pub fn compare_frame_rates(seed: u64) -> u64 {
    let (mut rng, scale) =
        (Rng::with_seed(seed), TimeScale { jitters: false, ..TimeScale::of::<f32>(500_000_000) });
    let specs = Specs::random(&mut rng, &scale);
    let rules = specs.rules();
    let mut calls = || (0..rng.u8(..3)).map(|_| Op::random(&mut rng, &scale)).collect();
    let inputs = (0..HALF_SECONDS).map(|_| calls()).collect();
    let fight = Fight { scale, rules, inputs, is_in_table: rng.bool(), reacts: rng.bool() };
    let (exact_replies, exact) = fight.play(2);
    let rates = [30, 60, 144, 240, 2 * rng.u16(15..=120)];
    // A fight that is mostly runaway chains is slow, and one rate shows as much as five.
    let rates = &rates[if exact.len() as u64 > MAX_EVENTS { 4 } else { 0 }..];
    for &rate in rates {
        let (replies, log) = fight.play(rate);
        let differs = |&index: &usize| {
            !log.get(index).zip(exact.get(index)).is_some_and(|(a, b)| events_agree(a, b))
        };
        if let Some(index) = (0..log.len().max(exact.len())).find(differs) {
            exact[..index].iter().for_each(|observed| eprintln!("{observed:?}"));
            let (actual, expected) = (log.get(index), exact.get(index));
            panic!("seed {seed} at {rate} Hz:\n{actual:?}, and not\n{expected:?}\n{specs}");
        }
        assert_eq!(replies, exact_replies, "seed {seed} at {rate} Hz");
    }
    (exact.len() * rates.len()) as u64
}
