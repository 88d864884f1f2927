//! Seeded runs over random rules and operations. The soak plays many more seeds.

use fastrand::Rng;
use statusfx::{Effect, ExclusiveSlot, ExclusiveState, Reapply, Refusal, Rule, Rules, Select};
use statusfx_harness::effect::{Fx, Label, Set, maybe, pick};
use statusfx_harness::games;

/// `min_events` guards against a generator that produces too few events.
#[track_caller]
fn run_games(game: fn(u64) -> u64, seeds: u64, min_events: u64) {
    let compared: u64 = (0..seeds).map(game).sum();
    assert!(compared >= min_events, "only {compared} events were compared");
}

#[test]
fn sets_and_tables_agree_with_the_model_in_turns() {
    run_games(games::model_in_turns, 100, 50_000);
}

#[test]
fn sets_and_tables_agree_with_the_model_in_float_seconds() {
    run_games(games::model_in_seconds, 100, 50_000);
}

#[test]
fn any_slicing_of_turns_gives_the_same_events_and_state() {
    run_games(games::sliced_turns, 50, 5000);
}

#[test]
fn so_do_slices_that_end_within_the_tolerance_of_an_event() {
    run_games(games::sliced_seconds, 150, 15_000);
}

#[test]
fn folding_keeps_the_totals_and_crosses_no_other_event_or_pulse() {
    run_games(games::compare_folding, 400, 400);
}

#[test]
fn a_long_tick_through_triggers_gives_what_short_steps_do() {
    run_games(games::compare_long_ticks, 80, 20_000);
}

#[test]
fn a_step_with_wide_reactions_gives_what_short_steps_do() {
    run_games(games::compare_wide_steps, 2, 100_000);
}

#[test]
fn a_game_that_follows_only_the_events_holds_what_it_would_read() {
    run_games(games::follow_events, 120, 30_000);
}

#[test]
fn a_client_that_predicts_over_a_lossy_link_follows_its_events_and_converges() {
    run_games(games::predict_over_link, 100, 10_000);
}

#[test]
fn a_confirmed_prediction_starts_once_and_repeats_no_pulse() {
    run_games(games::confirm_prediction, 300, 1000);
}

#[test]
fn fights_come_out_the_same_from_30_to_240_hz() {
    run_games(games::compare_frame_rates, 1000, 200_000);
}

#[derive(Clone, Copy, Debug, PartialEq)]
struct Power(u8);

impl ExclusiveState for Power {
    type Time = f32;
}

#[test]
fn rules_that_extend_in_one_evicting_group_behave_as_the_slot() {
    let member = || Rule::new().reapply(Reapply::Extend).evicting_group(Label(0));
    let rules = Rules::builder().effect(Fx::new(0, 0), member()).effect(Fx::new(1, 0), member());
    let mut set = Set::<f32>::with_rules(&rules.build().unwrap());
    let (mut rng, mut slot) = (Rng::with_seed(0), ExclusiveSlot::new());
    for _ in 0..20_000 {
        let hostile = [f32::NAN, -1.0, 0.0, 1e-5, f32::INFINITY, f32::MAX];
        let time = maybe(&mut rng, 20, |rng| pick(rng, &hostile)).unwrap_or(rng.f32() * 4.0);
        match rng.u8(..5) {
            0 => {
                let is_bad = |refusal| matches!(refusal, Some(Refusal::BadTime(_)));
                let refusal = set.shorten(Select::all(), time).result().err();
                assert_eq!(is_bad(refusal), is_bad(slot.shorten(time).err()));
                set.events().for_each(drop);
            }
            1 | 2 => assert_eq!(set.tick(time).count(), slot.tick(time).iter().count()),
            _ => {
                let kind = rng.u8(..2);
                set.apply(Fx::new(kind, 0).lasting(time));
                slot.apply(Power(kind), time);
                set.events().for_each(drop);
            }
        }
        let rows = set.iter().map(|live| (live.effect.kind, live.remaining, live.peak, live.fill));
        let slot_row =
            slot.state().map(|slot_row| (slot_row.0, slot.remaining(), slot.peak(), slot.fill()));
        assert_eq!(Vec::from_iter(rows), Vec::from_iter(slot_row));
    }
}
