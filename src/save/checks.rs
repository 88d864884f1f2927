//! All that the engine relies on, asked of a save before any of it is used.

use alloc::format;

use super::LoadError;
use crate::call::InstanceId;
use crate::event::{Change, EventRecord, StatRecord};
use crate::state::{EffectRecord, MAX_EFFECTS, PulseRecord, Record, TriggerRecord};
use crate::time::{GameTime, MAX_TICKS, Span, Speed, due_limit};

/// Each reaction just past a step's end can start a timer up to the tolerance ahead of the clock,
/// and an effect that sits out a long tick gains one tick.
fn slack<T: GameTime>() -> u64 {
    1024 * due_limit::<T>(1)
}

pub(super) fn check_clock<T: GameTime>(now: u64) -> Result<(), LoadError> {
    LoadError::ensure(now <= due_limit::<T>(MAX_TICKS), "`now` is past the end of the clock")
}

fn check_span<T: GameTime>(span: Span, field: &str) -> Result<(), LoadError> {
    if span != Span::ENDLESS && span.ticks() > MAX_TICKS + slack::<T>() {
        return Err(LoadError::new(format!("`{field}` must be at most {MAX_TICKS} ticks")));
    }
    Ok(())
}

fn check_duration<T: GameTime>(span: Span, field: &str) -> Result<(), LoadError> {
    if span.is_negligible::<T>() {
        return Err(LoadError::new(format!("`{field}` must be more than {} ticks", T::TOLERANCE)));
    }
    check_span::<T>(span, field)
}

pub(super) fn check_timer<T: GameTime>(remaining: Span, peak: Span) -> Result<(), LoadError> {
    check_span::<T>(remaining, "left")?;
    check_duration::<T>(peak, "peak")?;
    LoadError::ensure(
        remaining.ticks() <= peak.after(slack::<T>())
            && (peak != Span::ENDLESS || remaining == peak),
        "`left` must be at most `peak`, and endless if that is",
    )
}

pub(super) fn check_record<T: GameTime, N, Src>(record: &Record<N, Src>) -> Result<(), LoadError> {
    let Record {
        next_id,
        revision,
        halted: _,
        rate,
        tick_fraction,
        effects,
        ladders,
        cooldowns,
        tags,
        stats,
        untold: _,
        bases,
    } = record;
    let is_valid = bases.iter().all(|record| record.base.is_finite())
        && bases.is_sorted_by(|a, b| a.stat < b.stat);
    LoadError::ensure(
        is_valid && bases.len() <= 65_536,
        "`bases` must be up to 65536 finite numbers, in rising order of `stat`",
    )?;
    LoadError::ensure(tags.len() <= 256, "`tags` must number at most 256")?;
    let is_granted = tags.iter().all(|tag| tag.granted_by < InstanceId::LIMIT);
    LoadError::ensure(is_granted, "`granted_by` must be below 2^40 - 1")?;
    LoadError::ensure(stats.len() <= 65_536, "`stats` must number at most 65536")?;
    stats.iter().try_for_each(check_stat)?;
    let is_repeat = |index: usize| tags[..index].iter().any(|other| other.tag == tags[index].tag);
    LoadError::ensure(!(0..tags.len()).any(is_repeat), "`tags` must name each tag once")?;
    cooldowns.iter().try_for_each(|cooldown| check_triggers::<T>(&cooldown.triggers))?;
    LoadError::ensure(effects.len() <= MAX_EFFECTS, "`effects` must number at most 4096")?;
    LoadError::ensure(ladders.len() <= 256, "`ladders` must number at most 256")?;
    let ids = effects.iter().map(|effect| effect.id).chain([*next_id, InstanceId::LIMIT + 1]);
    LoadError::ensure(ids.is_sorted_by(|a, b| a < b), "ids must rise, to a `next_id` below 2^40")?;
    LoadError::ensure(*revision < 1 << 24, "`revision` must be below 2^24")?;
    LoadError::ensure(Speed::of_time(rate.ratio()).is_some(), "`rate` must be at most 1000 times")?;
    LoadError::ensure(
        *tick_fraction < Speed::MAX_RATIO * Speed::SCALE,
        "`parts` must be under 1000 ticks",
    )?;
    for ladder in ladders {
        LoadError::ensure(ladder.steps > 0, "a ladder's `steps` must be at least 1")?;
        LoadError::ensure(ladder.window_left != Span::ENDLESS, "`window_left` must be finite")?;
        check_span::<T>(ladder.window_left, "window_left")?;
    }
    effects.iter().try_for_each(|effect| {
        check_effect::<T, _, _>(effect)
            .map_err(|error| error.within(format_args!("effect with id {}", effect.id)))
    })
}

fn check_effect<T: GameTime, N, Src>(effect: &EffectRecord<N, Src>) -> Result<(), LoadError> {
    let (own, stacks) = (&effect.stack_list, effect.stacks);
    check_magnitude(effect.level, effect.strength, effect.potency)?;
    own.iter().try_for_each(|stack| {
        check_magnitude(stack.level.unwrap_or(effect.level), stack.strength, stack.potency)
    })?;
    for magnitude in &effect.magnitudes {
        check_magnitude(magnitude.level, magnitude.strength, magnitude.potency)?;
        check_span::<T>(magnitude.remaining, "left")?;
        check_pulse_speed(magnitude.pulse_speed)?;
        check_charges(magnitude.charges)?;
    }
    let last_magnitude = effect.magnitudes.iter().map(|magnitude| magnitude.remaining).max();
    LoadError::ensure(
        last_magnitude.is_none_or(|last| {
            last == effect.remaining
                && own.is_empty()
                && stacks == 1
                && effect.magnitudes.len() <= MAX_EFFECTS
        }),
        "`doses` must be empty, or hold up to 4096 magnitudes of one stack with `left` as the longest",
    )?;
    LoadError::ensure(stacks > 0, "`stacks` must be at least 1")?;
    check_charges(effect.charges)?;
    check_timer::<T>(effect.remaining, effect.peak)?;
    own.iter().try_for_each(|stack| check_span::<T>(stack.remaining, "left"))?;
    let last = own.iter().map(|stack| stack.remaining).max();
    LoadError::ensure(
        last.is_none_or(|last| {
            let stack_count: u64 = own.iter().map(|stack| 1 + u64::from(stack.repeats)).sum();
            last == effect.remaining
                && stack_count == u64::from(stacks)
                && own.len() <= 2 * MAX_EFFECTS
        }),
        "`own_timers` must be empty, or list every stack in up to 8192 entries with `left` as the longest",
    )?;
    effect.stack_duration.map_or(Ok(()), |span| check_duration::<T>(span, "stack_duration"))?;
    check_triggers::<T>(&effect.triggers)?;
    effect.pulse.map_or(Ok(()), check_pulse::<T>)
}

#[inline]
fn check_magnitude(level: u8, strength: f32, potency: Option<f32>) -> Result<(), LoadError> {
    LoadError::ensure(level > 0, "`level` must be at least 1")?;
    LoadError::ensure(strength.is_finite(), "`strength` must be finite")?;
    LoadError::ensure(potency.is_none_or(f32::is_finite), "`potency` must be finite")
}

#[inline]
fn check_charges(charges: Option<f64>) -> Result<(), LoadError> {
    let is_valid = charges.is_none_or(|charges| charges.is_finite() && charges > 0.0);
    LoadError::ensure(is_valid, "`charges` must be finite and above 0")
}

fn check_triggers<T: GameTime>(triggers: &[TriggerRecord]) -> Result<(), LoadError> {
    LoadError::ensure(triggers.len() <= 4096, "`triggers` must number at most 4096")?;
    triggers.iter().try_for_each(|trigger| check_span::<T>(trigger.cooldown_left, "cooldown_left"))
}

fn check_stat(stat: &StatRecord) -> Result<(), LoadError> {
    let is_valid = !stat.factor.is_nan() && !stat.offset.is_nan() && stat.min <= stat.max;
    LoadError::ensure(is_valid, "a stat's numbers must not be NaN, nor its `min` above its `max`")
}

#[inline]
fn check_pulse_speed(speed: Speed) -> Result<(), LoadError> {
    let is_valid = Speed::of_pulses(speed.ratio()).is_some();
    LoadError::ensure(is_valid, "`speed` must be from 0.001 to 1000 times")
}

fn check_pulse<T: GameTime>(pulse: PulseRecord) -> Result<(), LoadError> {
    let PulseRecord { remaining, period, set_by_game: _, speed, late } = pulse;
    check_span::<T>(remaining, "left")?;
    check_duration::<T>(period, "period")?;
    LoadError::ensure(period != Span::ENDLESS, "`period` must be finite")?;
    check_pulse_speed(speed)?;
    LoadError::ensure(late < speed.0, "`late` must be below `speed`")?;
    let max_ticks =
        (u128::from(period.ticks()) * u128::from(Speed::SCALE)).div_ceil(speed.0.into());
    LoadError::ensure(
        remaining != Span::ENDLESS
            && u128::from(remaining.ticks()) <= max_ticks + u128::from(slack::<T>()),
        "a pulse's `left` must be at most `period`, at its speed",
    )
}

pub(super) fn check_event_indices(
    unread: u32,
    corrections: impl Iterator<Item = u32>,
    event_count: usize,
) -> Result<(), LoadError> {
    LoadError::ensure(
        unread as usize <= event_count,
        "`unread` must be at most the number of `events`",
    )?;
    let indices = corrections.map(|index| index as usize).chain([event_count]);
    LoadError::ensure(
        indices.is_sorted_by(|a, b| a < b),
        "`corrections` must be rising indices into `events`",
    )
}

pub(super) fn check_stamp<T: GameTime>(at: u64, now: u64) -> Result<(), LoadError> {
    LoadError::ensure(at <= now + slack::<T>(), "`at` must be no later than `now`")
}

pub(super) fn check_event<T: GameTime, N, Src>(
    event: &EventRecord<N, Src>,
    now: u64,
) -> Result<(), LoadError> {
    check_stamp::<T>(event.at, now)?;
    let has_stat = event.stat.is_some() == (event.change == Change::StatChanged);
    LoadError::ensure(has_stat, "`stat` must come with `StatChanged`, and only with that")?;
    event.stat.iter().try_for_each(check_stat)?;
    let has_valid_base = event.stat.is_none() || event.charges.is_none_or(f64::is_finite);
    LoadError::ensure(has_valid_base, "the base in `charges` must be finite")?;
    check_span::<T>(event.remaining, "left").and(check_span::<T>(event.peak, "peak"))
}

/// Whether it holds anything that the default rule would discard.
pub(super) fn needs_rules<N, Src>(record: &Record<N, Src>) -> bool {
    !(record.ladders.is_empty() && record.cooldowns.is_empty() && record.bases.is_empty())
        || record.effects.iter().any(|effect| {
            effect.stacks > 1
                || effect.level > 1
                || effect.dormant
                || effect.pulse.is_some()
                || effect.charges.is_some()
                || effect.stack_duration.is_some()
                || !(effect.stack_list.is_empty() && effect.triggers.is_empty())
        })
}
