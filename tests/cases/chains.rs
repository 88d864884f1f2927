//! No chain of triggers hangs or exhausts memory.

use allocation_counter::measure;
use statusfx::{Change, Do, Effect, Event, Instances, Rule, When};

use crate::kinds::Fx::{self, A, B, C};
use crate::kinds::{SIGNAL, TAG, build_set, rules};
use crate::sim::{assert_times, for_each_backend, for_each_backend_unsliced};

const YEAR: f32 = 365.0 * 86_400.0;

/// A condition that always holds, which `build` cannot know.
fn if_untagged(when: When<Fx>) -> When<Fx> {
    when.if_lacks(TAG)
}

fn per_application_rule() -> Rule<Fx> {
    Rule::lasting(1.0).instances(Instances::PerApplication)
}

#[test]
fn a_chain_that_takes_no_time_is_cut_and_says_so() {
    let endless = Rule::<Fx>::until_removed;
    let again = || [Do::apply(A)];
    let blocks_itself = endless().blocks(TAG).on(When::blocked(), [Do::apply(B)]);
    let toggle_stacks = [Do::add_stacks(-1), Do::add_stacks(1)];
    for chain in [
        rules([endless().on(if_untagged(When::applied()), again())]),
        rules([endless().on(When::started(), [Do::end()]).on(When::ended(), again())]),
        rules([endless().period(1.0).pulse_on_apply().on(When::pulsed(), [Do::pulse()])]),
        rules([endless()
            .stacks(2)
            .on(When::started(), [Do::add_stacks(1)])
            .on(When::stacks(2), toggle_stacks)]),
        rules([blocks_itself.on(When::started(), [Do::apply(B)]), endless().is(TAG)]),
    ] {
        for_each_backend_unsliced(chain, |sim| {
            let changes = sim.apply(A).flush().changes();
            assert_eq!(changes.iter().filter(|&&change| change == Change::ChainCut).count(), 1);
            assert!((1024..4200).contains(&changes.len()), "{} events", changes.len());
        });
    }
}

#[test]
fn a_chain_that_branches_is_cut_before_it_is_deep() {
    for width in [2, 10, 255] {
        let branching = Rule::instant().on(if_untagged(When::started()), vec![Do::apply(A); width]);
        for_each_backend_unsliced(rules([branching]), |sim| {
            assert_eq!(sim.apply(A).flush().changes().last(), Some(&Change::ChainCut));
            assert!(sim.starts(A).len() <= 1 + 16_384 + 18 * width, "{} events", sim.log().len());
        });
    }
}

#[test]
fn a_chain_that_multiplies_an_effect_stops_when_the_entity_is_full() {
    let mut set = build_set(rules([
        per_application_rule().on(if_untagged(When::started()), vec![Do::apply(A); 2])
    ]));
    set.apply(A);
    assert_eq!((set.len(), set.tick(1.0).last().unwrap().at.elapsed()), (4096, 1.0));
    assert!(set.is_empty());
}

#[test]
fn a_set_that_was_never_read_still_reports_a_cut() {
    let mut set =
        build_set(rules([Rule::instant().on(if_untagged(When::started()), Do::apply(A))]));
    set.apply(A);
    assert_eq!(set.events().filter(|event| event.change == Change::ChainCut).count(), 1);
}

#[test]
fn a_long_chain_that_ends_by_itself_is_not_cut() {
    let countdown = Rule::until_removed().charges(30.0).on(When::signal(SIGNAL), [Do::pulse()]);
    let again = [Do::pulse(), Do::add_charges(-1.0)];
    let rule = countdown.grants(TAG).on(When::pulsed().if_has(TAG), again);
    for_each_backend_unsliced(rules([rule]), |sim| {
        sim.apply(A).signal(SIGNAL);
        assert_eq!((sim.flush().pulses(A).len(), sim.view().len()), (31, 0));
        assert!(!sim.changes().contains(&Change::ChainCut));
    });
}

#[test]
fn many_triggers_at_one_instant_are_no_chain() {
    let all = [
        per_application_rule().on(When::expired(), [Do::apply(B)]),
        per_application_rule().on(When::started(), [Do::apply(C)]),
        per_application_rule(),
    ];
    for_each_backend_unsliced(rules(all), |sim| {
        (0..1500).for_each(|_| _ = sim.edit(|effects| effects.apply(A)));
        assert_eq!(sim.at(1.0).view().select(C).count(), 1500);
    });
}

#[test]
fn effects_that_renew_each_other_keep_exact_time() {
    let then = |duration, next| Rule::lasting(duration).on(When::expired(), [Do::apply(next)]);
    for_each_backend(rules([then(0.07, B), then(0.03, A)]), |sim| {
        let expected: Vec<_> = (0..=200).map(|cycle| cycle as f32 / 10.0).collect();
        assert_times(&sim.apply(A).at(20.0).starts(A), &expected);
    });
}

/// The soak has more such runaways.
#[test]
fn a_pulse_that_triggers_through_a_year_is_cut() {
    let rule = Rule::until_removed().period(0.01).on(When::pulsed(), [Do::remove(B)]);
    let mut set = build_set(rules([rule]));
    set.apply(A);
    set.apply(C.lasting(YEAR / 2.0));
    let mut cuts = 0;
    let count_cuts =
        |_: &mut _, event: Event<_, _>| cuts += u32::from(event.change == Change::ChainCut);
    let memory = measure(|| set.step(YEAR, count_cuts));
    assert!(memory.bytes_max < 8 << 20, "{} bytes", memory.bytes_max);
    assert_eq!((cuts, set.now().elapsed()), (1, YEAR));
    assert!(!set.has(C), "an effect with no triggers sits nothing out");
    set.apply(B.until_removed());
    assert!(set.tick(2.0).any(|event| event.triggered), "the chain goes on afterwards");
}
