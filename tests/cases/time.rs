//! Frame exactness, and what bad times do.

use std::marker::PhantomData;
use std::time::Duration;

use statusfx::{
    Applied, Do, Effect, EffectSet, EntityId, ExclusiveSlot, ExclusiveState, GameTime, Kind,
    MAX_TICKS, Rule, Rules, StatusTable, Ticks, TimeError, When,
};

#[derive(Clone, Copy, Debug, PartialEq)]
struct Star<T>(PhantomData<T>);

impl<T: GameTime> ExclusiveState for Star<T> {
    type Time = T;
}

impl<T: GameTime> Kind for Star<T> {
    fn kind(&self) -> u64 {
        0
    }

    fn from_kind(_: u64) -> Option<Self> {
        Some(star())
    }
}

impl<T: GameTime> Effect for Star<T> {
    type Time = T;
    type Tag = !;
    type Stat = !;
    type Group = !;
    type Signal = !;
    type Data = ();
}

const KEY: EntityId = EntityId { index: 0, generation: 0 };

fn star<T>() -> Star<T> {
    Star(PhantomData)
}

fn frames_lasted<T: GameTime>(duration: T, dt: T) -> u64 {
    let mut slot = ExclusiveSlot::new();
    slot.apply(star(), duration);
    (1..).find(|_| slot.tick(dt).is_some()).unwrap()
}

fn ticks<T: GameTime>(time: T) -> u64 {
    let Ok(Ticks::Finite(ticks)) = time.to_ticks() else { panic!("{time:?} is not finite") };
    ticks
}

/// `seconds(frames, rate)` is how a game would write that many frames in `T`.
fn check_exactness<T: GameTime>(seconds: impl Fn(u32, u32) -> T) {
    for rate in 15..=360 {
        let dt = seconds(1, rate);
        // Ticks are integers, so the frame on which a countdown ends is one division.
        let duration =
            |frames| (ticks(seconds(frames, rate)) - u64::from(T::TOLERANCE)).div_ceil(ticks(dt));
        for frames in (1..=60 * rate).rev().step_by(13) {
            assert_eq!(duration(frames), u64::from(frames), "{frames} frames at {rate} Hz");
        }
        assert_eq!(frames_lasted(seconds(60 * rate, rate), dt), duration(60 * rate));
        assert!(
            duration(3600 * rate).abs_diff(3600 * u64::from(rate)) <= 1,
            "an hour at {rate} Hz"
        );
        assert!(
            duration(86_400 * rate).abs_diff(86_400 * u64::from(rate)) * 10 <= rate.into(),
            "a day at {rate} Hz"
        );
    }
    assert!(frames_lasted(seconds(3600, 1), seconds(1, 144)).abs_diff(3600 * 144) <= 1);

    let (mut table, mut set) =
        (StatusTable::<_, ExclusiveSlot<_>>::new(), EffectSet::<_>::with_rules(&Rules::default()));
    let year = seconds(365 * 86_400, 1);
    table.tick(year);
    set.tick(year);
    for rate in [15, 60, 144, 359] {
        table.apply(KEY, star(), seconds(60, 1));
        set.apply(star().lasting(seconds(60, 1)));
        assert_eq!(set.events().count(), 1);
        assert_eq!((1..).find(|_| table.tick(seconds(1, rate)).count() == 1), Some(60 * rate));
        assert_eq!((1..).find(|_| set.tick(seconds(1, rate)).count() == 1), Some(60 * rate));
    }
}

#[test]
fn whole_frames_last_exactly_in_f32() {
    check_exactness(|frames, rate| frames as f32 / rate as f32);
}

#[test]
fn whole_frames_last_exactly_in_f64() {
    check_exactness(|frames, rate| f64::from(frames) / f64::from(rate));
}

#[test]
fn whole_frames_last_exactly_as_durations() {
    check_exactness(|frames, rate| Duration::from_secs(frames.into()) / rate);
}

#[test]
fn integer_time_has_no_tolerance() {
    assert_eq!(
        [frames_lasted(1u32, 1), frames_lasted(7u32, 2), frames_lasted(100_001u64, 1)],
        [1, 4, 100_001]
    );
}

#[test]
fn floats_round_to_the_nearest_nanosecond() {
    assert_eq!(
        [ticks(0.3f32), ticks(1.0f32 / 60.0), ticks(1.6e-9f64), ticks(1.4e-9f64)],
        [300_000_000, 16_666_668, 2, 1]
    );
    assert_eq!(
        [f64::INFINITY.to_ticks(), f64::MAX.to_ticks()],
        [Ok(Ticks::Endless), Ok(Ticks::Finite(u64::MAX))]
    );
}

#[test]
fn sums_saturate_in_every_type() {
    fn check<T: GameTime + PartialOrd>(start: T, largest: T) {
        let mut slot = ExclusiveSlot::new();
        slot.apply(star(), start);
        for _ in 0..3 {
            let before = slot.remaining();
            assert_eq!(slot.apply(star(), largest), Applied::Extended);
            assert!(slot.remaining() >= before && slot.remaining() > start && slot.fill() == 1.0);
        }
    }
    check(3944.0, f32::MAX);
    check(3944.0, f64::MAX);
    check(Duration::from_secs(3944), Duration::MAX - Duration::from_nanos(1));
    check(3944, u32::MAX - 1);
    check(3944, u64::MAX - 1);
}

#[test]
fn the_greatest_duration_of_every_type_is_endless() {
    fn check<T: GameTime>(long: T) {
        let rules = Rules::builder().effect(star(), Rule::lasting(T::ENDLESS)).build().unwrap();
        for application in [star().into(), star().lasting(T::ENDLESS), star().scaled(0.5)] {
            let (mut set, mut slot) = (EffectSet::<_>::with_rules(&rules), ExclusiveSlot::new());
            set.apply(application);
            slot.apply(star(), T::ENDLESS);
            for _ in 0..3 {
                assert!(set.try_tick(long).is_ok() && slot.tick(long).is_none());
            }
            let live = set.get(star()).unwrap();
            assert_eq!(
                (live.remaining, live.fill, slot.remaining()),
                (T::ENDLESS, 1.0, T::ENDLESS)
            );
        }
    }
    check(1e9f32);
    check(1e9f64);
    check(Duration::from_secs(1_000_000_000));
    check(u32::MAX - 1);
    check(MAX_TICKS / 3);
}

#[test]
fn a_tick_of_several_turns_starts_a_successor_on_its_own_turn() {
    let again = Rule::lasting(2u32).on(When::expired(), [Do::apply(star().lasting(4))]);
    let mut set =
        EffectSet::<_>::with_rules(&Rules::builder().effect(star(), again).build().unwrap());
    set.apply(star());
    set.tick(3);
    assert_eq!(set.get(star()).unwrap().remaining, 3);
}

#[test]
fn a_bad_step_passes_no_time_and_says_why() {
    use TimeError::{Negative, NotANumber, TooLong};
    let (mut slot, mut set) = (ExclusiveSlot::new(), EffectSet::<_>::with_rules(&Rules::default()));
    let mut table = StatusTable::<_, ExclusiveSlot<_>>::new();
    slot.apply(star(), 5.0);
    set.apply(star().lasting(5.0));
    assert_eq!(set.events().count(), 1);
    table.apply(KEY, star(), 5.0);
    for (dt, reason) in
        [(f32::NAN, NotANumber), (-1.0, Negative), (f32::INFINITY, TooLong), (f32::MAX, TooLong)]
    {
        assert_eq!(
            [slot.try_tick(dt).err(), set.try_tick(dt).err(), table.try_tick(dt).err()],
            [Some(reason); 3]
        );
        assert_eq!(
            [slot.tick(dt).iter().count(), set.tick(dt).count(), table.tick(dt).count()],
            [0; 3]
        );
    }
    assert!(slot.try_tick(2.0).is_ok() && set.try_tick(2.0).is_ok() && table.try_tick(2.0).is_ok());
    assert_eq!(
        [slot.remaining(), set.get(star()).unwrap().remaining, table.get(KEY).remaining()],
        [3.0; 3]
    );
}

#[test]
fn the_clock_refuses_to_run_past_its_end() {
    let mut table = StatusTable::<_, ExclusiveSlot<Star<u64>>>::new();
    table.tick(MAX_TICKS - 10);
    table.apply(KEY, star(), 10);
    assert_eq!(table.try_tick(11).err(), Some(TimeError::TooLong));
    assert_eq!(table.tick(11).count(), 0);
    let start = table.now();
    assert_eq!(
        table.tick(10).map(|(_, expired)| expired.at.since(start)).collect::<Vec<_>>(),
        [10]
    );
    assert!(start < table.now() && start != table.now() && start.since(table.now()) == 0);
}
