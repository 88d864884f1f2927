//! A client's predictions, with known answers.

use serde::{Deserialize, Serialize};
use statusfx::Change::{self, Ended, Started};
use statusfx::{
    Catalog, Effect, EffectSet, EndReason, Packet, PredictedSet, PredictionError, Rule, Rules,
};
use statusfx_harness::formats::Format;

statusfx::effects! {
    #[derive(Serialize, Deserialize)]
    enum Fx { Sprint, Poison, Courage }
}

fn build_pair() -> (EffectSet<Fx>, PredictedSet<Fx>) {
    let rules = Rules::builder()
        .effect(Fx::Sprint, Rule::lasting(3.0))
        .effect(Fx::Poison, Rule::lasting(3.0).period(0.25))
        .effect(Fx::Courage, Rule::lasting(1.0));
    let rules = rules.build().unwrap();
    (EffectSet::with_rules(&rules), PredictedSet::with_rules(&rules))
}

fn tick_changes(client: &mut PredictedSet<Fx>, dt: f32) -> Vec<(Fx, Change<!>)> {
    client.tick(dt).map(|event| (event.effect, event.change)).collect()
}

#[test]
fn a_confirmed_prediction_keeps_its_id_although_the_server_gave_that_to_another_effect() {
    let (mut server, mut client) = build_pair();
    let id = client.predict(0, |effects| effects.apply(Fx::Sprint)).unwrap().result().unwrap();
    assert_eq!(tick_changes(&mut client, 0.125), [(Fx::Sprint, Started)]);
    server.apply(Fx::Courage);
    server.apply(Fx::Sprint);
    client.reconcile(Packet::new(server.view(), 0, Some(0)), 0.125).unwrap();
    assert_eq!(tick_changes(&mut client, 0.0), [(Fx::Courage, Started)]);
    assert_eq!(client.view().get(Fx::Sprint).unwrap().id, id);
    assert!(client.view().iter().map(|live| *live.effect).eq([Fx::Courage, Fx::Sprint]));
}

#[test]
fn a_refused_application_and_a_refused_removal_are_each_undone_once() {
    let (mut server, mut client) = build_pair();
    server.apply(Fx::Courage);
    client.reconcile(Packet::new(server.view(), 0, None), 0.0).unwrap();
    client.predict(0, |effects| (effects.apply(Fx::Sprint), effects.remove(Fx::Courage))).unwrap();
    tick_changes(&mut client, 0.0);
    let undone = [(Fx::Sprint, Ended(EndReason::Removed)), (Fx::Courage, Started)];
    for (number, acknowledged, expected) in
        [(1, None, &[][..]), (2, Some(0), &undone), (3, Some(0), &[])]
    {
        client.reconcile(Packet::new(server.view(), number, acknowledged), 0.0).unwrap();
        assert_eq!(tick_changes(&mut client, 0.0), expected);
    }
}

#[test]
fn a_poison_pulses_twelve_times_however_late_it_is_confirmed() {
    for delay in [0, 3, 16, 40, 200] {
        let ((mut server, mut client), mut damage, mut start_count) = (build_pair(), 0.0, 0);
        client.predict(0, |effects| effects.apply(Fx::Poison)).unwrap();
        for frame in 0..500 {
            if frame == delay {
                server.apply(Fx::Poison);
            }
            let packet = Packet::new(server.view(), frame, (frame >= delay).then_some(0));
            if frame >= delay && frame % 7 == delay % 7 {
                client.reconcile(packet, (frame % 3) as f32 / 64.0).unwrap();
            }
            server.tick(1.0 / 64.0);
            for event in client.tick(1.0 / 64.0) {
                damage += event.potency();
                start_count += u32::from(event.change == Started);
            }
        }
        assert_eq!((damage, start_count), (12.0, 1), "{delay}");
    }
}

#[test]
fn a_bad_packet_or_age_names_the_cause_and_changes_nothing() {
    let (mut server, mut client) = build_pair();
    server.apply(Fx::Sprint);
    let packet = Packet::new(server.view(), 0, None);
    let text = String::from_utf8(Format::Json.write(&packet)).unwrap();
    let damaged =
        Format::Json.read(text.replace("\"stacks\":1", "\"stacks\":0").as_bytes()).unwrap();
    let outdated = Packet::new(EffectSet::with_rules(&Rules::default()).view(), 0, None);
    for (packet, age, expected) in
        [(damaged, 0.0, "stacks"), (outdated, 0.0, "other rules"), (packet, -1.0, "`age`")]
    {
        let message = client.reconcile(packet, age).unwrap_err().to_string();
        assert!(message.contains(expected), "{message}");
        assert_eq!((client.last_packet(), client.view().len()), (None, 0));
    }
}

#[test]
fn pending_calls_are_bounded_until_the_server_acknowledges_them() {
    let (server, mut client) = build_pair();
    let accepted_count = (0..2000).filter(|&number| client.predict(number, |_| ()).is_ok()).count();
    assert_eq!(
        (accepted_count, client.predict(2000, |_| ())),
        (1024, Err(PredictionError::TooManyPending))
    );
    client.reconcile(Packet::new(server.view(), 0, Some(2000)), 0.0).unwrap();
    assert_eq!(
        client.predict(2000, |_| ()),
        Err(PredictionError::BadSequenceNumber { given: 2000, min: 2001 })
    );
    assert_eq!(client.predict(2001, |_| ()), Ok(()));
}

#[test]
fn the_hash_of_the_rules_follows_each_number_but_not_the_order_of_a_file() {
    let lines = [
        "stats.speed = { min = 1, base = 2 }",
        "stats.armour = { modifiers = { add = 3, per_stat = 'speed' } }",
        "tags = ['slow', 'wet']",
        "ladders.slow = { factors = [1, 0.5], window = 4 }",
        "effects.chill = { duration = 5, is = 'slow', stacks = 6, modifiers.speed.percent = -7 }",
        "effects.rain = { period = 8, grants = 'wet', triggers = { when = 'pulsed', do = { apply = 'chill', scaled = 9 } } }",
    ];
    let build = |text: &str| Catalog::<statusfx::EffectId>::parse(text, toml::from_str).unwrap();
    let text = lines.join("\n");
    let packet = Packet::new(EffectSet::<_>::with_rules(build(&text).rules()).view(), 0, None);
    let reconcile =
        |text: &str| PredictedSet::with_rules(build(text).rules()).reconcile(packet.clone(), 0.0);
    assert_eq!(reconcile(&Vec::from_iter(lines.into_iter().rev()).join("\n")), Ok(()));
    for digit in 1..=9 {
        let patched =
            text.replace(&format!("= {digit}"), "= 10").replace(&format!("-{digit}"), "-10");
        assert_eq!(reconcile(&patched), Err(PredictionError::OtherRules), "{digit}");
    }
}

#[test]
fn a_unit_in_an_aura_changes_its_revision_at_most_five_times_a_second() {
    let ((mut server, _), mut change_count) = (build_pair(), 0);
    for _ in 0..600 {
        let revision = server.revision();
        if server.get(Fx::Courage).is_none_or(|live| live.remaining <= 0.75) {
            server.apply(Fx::Courage.lasting(1.0));
        }
        server.tick(1.0 / 60.0).for_each(drop);
        change_count += u32::from(server.revision() != revision);
    }
    assert!((30..=50).contains(&change_count), "{change_count}");
}
