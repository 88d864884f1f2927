//! Snapshots and the state's hash under ggrs, which rolls back and replays on every frame.

use fastrand::Rng;
use ggrs::{GgrsError, GgrsRequest, SessionBuilder};
use statusfx_harness::formats::Format;

use crate::game::{Sets, random_call, rules, unit};

struct Config;

impl ggrs::Config for Config {
    type Input = u32;
    type InputPredictor = ggrs::PredictRepeatLast;
    type State = Sets;
    type Address = ();
}

/// `outside` is mixed into each frame's inputs, and is not rolled back.
fn play(mut outside: impl FnMut() -> u32) -> Result<u32, GgrsError> {
    let (mut rng, mut game, mut events) = (Rng::with_seed(5), Sets::with_rules(&rules()), 0);
    let mut session =
        SessionBuilder::<Config>::new().with_check_distance(7).start_synctest_session()?;
    for _ in 0..600 {
        (0..2).try_for_each(|player| session.add_local_input(player, rng.u32(..)))?;
        for request in session.advance_frame()? {
            match request {
                GgrsRequest::SaveGameState { cell, frame } => {
                    cell.save(frame, Some(game.clone()), Some(game.state_hash().into()))
                }
                // Now and then through a save, which drops the schedule.
                GgrsRequest::LoadGameState { cell, frame } if frame % 5 == 0 => {
                    game.load(Format::Postcard.round_trip(&cell.load().unwrap().save())).unwrap();
                }
                GgrsRequest::LoadGameState { cell, .. } => game.clone_from(&cell.load().unwrap()),
                GgrsRequest::AdvanceFrame { inputs } => {
                    game.step(1.0 / 15.0, |game, _, event| {
                        events += 1;
                        if let Some((&party, application)) = event.aimed() {
                            game.apply(party, application);
                        }
                    });
                    // After the step, so that each snapshot contains pending events.
                    for input in inputs.iter().map(|input| input.0 ^ outside()) {
                        let mut rng = Rng::with_seed(input.into());
                        game.edit(unit(input), |effects| random_call(&mut rng, effects));
                    }
                }
            }
        }
    }
    Ok(events)
}

#[test]
fn a_deterministic_game_never_desyncs() {
    assert!(play(|| 0).unwrap() > 1000);
}

#[test]
fn a_game_with_state_outside_the_snapshot_is_caught() {
    let mut calls = 0;
    let result = play(|| {
        calls += 1;
        u32::from(calls % 97 == 0)
    });
    std::assert_matches!(result, Err(GgrsError::MismatchedChecksum { .. }));
}
