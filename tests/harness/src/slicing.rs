//! The same time in one piece and in many, which must come out the same.

use std::collections::BTreeMap;

use fastrand::Rng;
use statusfx::{Change, EntityId, GameTime};

use crate::effect::{TimeScale, pick, time};
use crate::formats::Format;
use crate::observed::Observed;
use crate::ops::{ApplicationSpec, Edit, Op, Selector, SelectorKind};
use crate::run::{Backend, MAX_EVENTS, Player, SET_KEY};
use crate::spec::{Action, Cause, Spec, Specs, Trigger};

/// Plays one game in a set in whole steps, and in a set and a table in random slices of them. The
/// time type must hold any duration up to five units exactly. Counts the events compared.
pub fn compare_slicings<T: GameTime>(seed: u64, scale: TimeScale) -> u64 {
    let mut rng = Rng::with_seed(seed);
    let (rules, reacts) = (Specs::random(&mut rng, &scale).rules::<T>(), rng.bool());
    let [mut unsliced, set, table] =
        [false, false, true].map(|is_table| Backend::new(&rules, is_table));
    let (mut sliced, mut events) = ([set, table], 0);
    for _ in 0..100 {
        let (op, dt) = (Op::random(&mut rng, &scale), rng.u64(..5 * scale.unit));
        let play = |backend: &mut Backend<T>, slices: &[u64]| {
            let mut player = Player::new(scale, reacts);
            player.perform(backend, op);
            slices.iter().for_each(|&slice| player.advance(backend, time(slice)));
            (player.replies, player.log)
        };
        let expected = play(&mut unsliced, &[dt]);
        for backend in &mut sliced {
            let slices = split_randomly(&mut rng, dt);
            assert_eq!(play(backend, &slices), expected, "seed {seed}, in {slices:?}");
            if rng.u8(..16) == 0 {
                backend.as_mut().save_and_load(pick(&mut rng, &Format::ALL));
            }
        }
        assert_eq!(sliced[0].state_hash(), unsliced.state_hash(), "seed {seed}");
        events += expected.1.len() as u64;
        if events > MAX_EVENTS || unsliced.is_overrun(SET_KEY) {
            break;
        }
    }
    events
}

fn split_randomly(rng: &mut Rng, mut remaining: u64) -> Vec<u64> {
    let mut slices = vec![0];
    while remaining > 0 {
        slices.push(rng.u64(..=remaining));
        remaining -= slices[slices.len() - 1];
    }
    slices
}

/// An entity with long effects and short periods, after some random calls.
fn build_busy_entity(seed: u64, edit: impl Fn(&mut Rng, &mut Specs)) -> Backend<u64> {
    let (mut rng, quick, slow) =
        (Rng::with_seed(seed), TimeScale::turns(), TimeScale::of::<u64>(97));
    let mut specs = Specs::random(&mut rng, &slow);
    for spec in &mut specs.kinds {
        let of_levels = spec.levels.iter_mut().map(|level| &mut level.period);
        for period in of_levels.chain([&mut spec.period]).flatten() {
            // Quick pulses fold between slow ones.
            *period = if rng.bool() { quick.period(&mut rng) } else { *period };
        }
    }
    edit(&mut rng, &mut specs);
    let mut backend = Backend::new(&specs.rules::<u64>(), seed % 2 == 1);
    backend.tick(0, 0);
    for _ in 0..30 {
        let op = match Op::random(&mut rng, &slow) {
            Op::Edit(selector, Edit::SetPeriod(_)) => Op::Edit(selector, Edit::SetPeriod(7)),
            op => op,
        };
        backend.as_mut().perform(SET_KEY, op);
        backend.events(usize::MAX);
        if backend.is_overrun(SET_KEY) {
            break;
        }
    }
    backend
}

/// Advances by `turns` in one tick, and in short steps, in which pulses do not fold and no
/// guard can fire. Gives the tick's events, or none if effects ran away.
fn tick_and_step(seed: u64, mut ticked: Backend<u64>, turns: u64) -> Vec<Observed> {
    let (mut stepped, mut one_by_one) = (ticked.clone(), Vec::new());
    for _ in 0..turns / 10 {
        stepped.step(10, &mut |_, (_, observed)| one_by_one.push(observed));
        if stepped.is_overrun(SET_KEY) || one_by_one.len() as u64 > 20 * turns {
            return Vec::new();
        }
    }
    let folded: Vec<_> =
        ticked.tick(turns, usize::MAX).into_iter().map(|keyed_event| keyed_event.1).collect();
    assert!(folded.is_sorted_by_key(|observed| observed.at), "seed {seed}");
    let (actual, expected) = (to_stretches(&folded), to_stretches(&one_by_one));
    for index in 0..actual.len().max(expected.len()) {
        assert_eq!(actual.get(index), expected.get(index), "seed {seed}: ticked, stepped");
    }
    assert_eq!(ticked.state_hash(), stepped.state_hash(), "seed {seed}");
    folded
}

/// Runs a long tick in which pulses fold. Counts the folds.
pub fn compare_folding(seed: u64) -> u64 {
    // A pulse that applies something on every turn would leave little else to see.
    let backend = build_busy_entity(seed, |_, specs| {
        specs.kinds[2..].iter_mut().for_each(|spec| spec.triggers.clear())
    });
    let is_fold =
        |observed: &&Observed| matches!(observed.change, Change::Pulsed { count: 2.., .. });
    tick_and_step(seed, backend, 1000).iter().filter(is_fold).count() as u64
}

/// Runs a long tick through triggers that never die down. Counts the events that they caused.
pub fn compare_long_ticks(seed: u64) -> u64 {
    let backend = build_busy_entity(seed, |rng, specs| {
        for (spec, kind) in specs.kinds.iter_mut().zip(0..).filter(|entry| !entry.0.instant).take(3)
        {
            let again = Action::Apply(ApplicationSpec {
                duration: Some(rng.u64(2..50)),
                ..ApplicationSpec::of(kind)
            });
            spec.triggers.push(Trigger::plain(Cause::Expired, again));
        }
    });
    tick_and_step(seed, backend, 5000).iter().filter(|observed| observed.triggered).count() as u64
}

/// Each pulse of a tower makes a call on every entity of a crowd. One step must give what many
/// short ones do. Counts the events.
pub fn compare_wide_steps(seed: u64) -> u64 {
    const TOWERS: u32 = 20;
    const CROWD: u32 = 400;
    const TURNS: u64 = 12;
    let (mut rng, scale) = (Rng::with_seed(seed), TimeScale::turns());
    let mut specs = Specs::random(&mut rng, &scale);
    // Long chains on each of a crowd would take minutes.
    specs
        .kinds
        .iter_mut()
        .for_each(|spec| spec.triggers.retain(|trigger| matches!(trigger.cause, Cause::Signal(_))));
    let is_plain =
        |spec: &Spec| spec.period.is_some() && spec.requires == 0 && spec.strength.is_none();
    let Some(kind) = specs.kinds.iter().position(is_plain) else { return 0 };
    let (mut unsliced, key) =
        (Backend::new(&specs.rules::<u64>(), true), |index| EntityId { index, ..SET_KEY });
    for tower in 0..TOWERS {
        unsliced.as_mut().perform(
            key(tower),
            Op::Apply(ApplicationSpec { duration: Some(TURNS), ..ApplicationSpec::of(kind as u8) }),
        );
        unsliced.as_mut().perform(
            key(tower),
            Op::Edit(Selector::of(SelectorKind::All), Edit::SetPeriod(rng.u64(1..4))),
        );
    }
    let play = |mut backend: Backend<u64>, slices: &[u64]| {
        let (mut rng, mut log) = (rng.clone(), Vec::new());
        for &slice in slices {
            backend.step(slice, &mut |mut backend, (unit, observed)| {
                log.push((unit, observed));
                if unit.index < TOWERS && matches!(observed.change, Change::Pulsed { .. }) {
                    let op = Op::random(&mut rng, &scale);
                    (TOWERS..TOWERS + CROWD).for_each(|unit| _ = backend.perform(key(unit), op));
                }
            });
        }
        (log, backend.state_hash())
    };
    let (actual, expected) =
        (play(unsliced.clone(), &[TURNS]), play(unsliced, &[1; TURNS as usize]));
    assert!(actual == expected, "seed {seed}");
    assert!(
        !actual.0.iter().any(|entry| matches!(entry.1.change, Change::Dropped { .. })),
        "seed {seed}"
    );
    actual.0.len() as u64
}

/// One event, or whole pulses of one instance with nothing between them.
#[derive(Debug, PartialEq)]
enum Stretch {
    Event(Observed),
    /// The stamp of the first, the instance, and the count for each source.
    Pulses(u64, Option<u64>, BTreeMap<Option<u8>, u64>),
}

fn to_stretches(log: &[Observed]) -> Vec<Stretch> {
    let mut stretches = Vec::new();
    for observed in log {
        let (Change::Pulsed { count, .. }, Some(summary), 1.0) =
            (observed.change, observed.summary, observed.amount.0)
        else {
            stretches.push(Stretch::Event(*observed));
            continue;
        };
        match stretches.last_mut() {
            Some(Stretch::Pulses(_, id, counts)) if *id == summary.id => {
                *counts.entry(summary.source).or_default() += count
            }
            _ => stretches.push(Stretch::Pulses(
                observed.at,
                summary.id,
                [(summary.source, count)].into(),
            )),
        }
    }
    stretches
}
