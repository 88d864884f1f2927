//! A server and its clients, which share nothing but bytes.

use std::fmt::Debug;
use std::time::Duration;

use fastrand::Rng;
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use statusfx::{
    Answer, Application, Effect, EffectSet, Effects, EntityId, Event, Refusal, Rule, Rules,
    SavedSet, Signal, TimeError,
};
use statusfx_harness::formats::Format;

use crate::game::{
    Attr, BURN, Fx, GameSignal, HERO, ORC, Set, Sets, StatusTag, busy_table, random_call, rules,
    unit,
};
use crate::spells::{self, Spell};

const FRAME: f32 = 1.0 / 60.0;

struct Client {
    /// The frame on which it starts to listen.
    joins: u32,
    copy: Set,
    /// The frame of the newest packet that it has taken.
    newest: Option<u32>,
    /// What the server knows it to have.
    acknowledged: Option<(u32, u32)>,
    /// With the frame on which each arrives.
    packets: Vec<(u32, Vec<u8>)>,
    replies: Vec<(u32, Vec<u8>)>,
}

fn format_hud(effects: Effects<'_, Fx, EntityId>) -> String {
    let rows: Vec<_> = effects.iter().collect();
    format!("{rows:?} {} {}", effects.stat(Attr::Armour, 8), effects.has_tag(StatusTag::Stunned))
}

impl Client {
    fn receive(&mut self, frame: u32, mut arrival: impl FnMut() -> Option<u32>) {
        for (_, bytes) in self.packets.extract_if(.., |packet| packet.0 <= frame) {
            let (sent, saved): (u32, SavedSet<Fx, EntityId>) =
                postcard::from_bytes_exact(&bytes).unwrap();
            if self.newest < Some(sent) {
                self.newest = Some(sent);
                let now = self.copy.now();
                self.copy.load(saved).unwrap();
                self.copy.tick(now.since(self.copy.now()));
                let reply = Format::Postcard.write(&(sent, self.copy.revision()));
                self.replies.extend(arrival().map(|frame| (frame, reply)));
            }
        }
    }
}

#[test]
fn clients_draw_the_servers_hud_despite_late_joining_loss_and_disorder() {
    let (mut rng, mut server) = (Rng::with_seed(3), Sets::with_rules(&rules()));
    server.apply(HERO, Fx::Thorns);
    let mut clients = [0, 700].map(|joins| Client {
        joins,
        copy: Set::with_rules(&rules()),
        newest: None,
        acknowledged: None,
        packets: Vec::new(),
        replies: Vec::new(),
    });
    let (mut sent, mut compared) = (0, 0);
    for frame in 0..4000 {
        if rng.u32(..40) == 0 {
            server.edit(HERO, |effects| random_call(&mut rng, effects));
        }
        server.tick(FRAME);
        let revision = server.get(HERO).revision();
        let mut arrival = || (rng.u32(..10) >= 3).then(|| frame + rng.u32(1..5));
        for client in clients.iter_mut().filter(|client| frame >= client.joins) {
            for (_, bytes) in client.replies.extract_if(.., |reply| reply.0 <= frame) {
                client.acknowledged =
                    client.acknowledged.max(postcard::from_bytes_exact(&bytes).ok());
            }
            if client.acknowledged.map(|(_, revision)| revision) != Some(revision) {
                let bytes = Format::Postcard.write(&(frame, server.save_entity(HERO).unwrap()));
                client.packets.extend(arrival().map(|frame| (frame, bytes)));
                sent += 1;
            }
            client.copy.tick(FRAME);
            client.receive(frame, &mut arrival);
            if client.newest.is_some() && client.copy.revision() == revision {
                // A late joiner's clock runs behind by the first packet's delay.
                let mut displayed = client.copy.clone();
                displayed.tick(server.now().since(displayed.now()));
                assert_eq!(
                    format_hud(displayed.view()),
                    format_hud(server.get(HERO)),
                    "frame {frame}"
                );
                compared += 1;
            }
        }
    }
    assert!(compared > 6500 && (100..1500).contains(&sent), "{compared} {sent}");
}

#[test]
fn the_revision_changes_when_and_only_when_a_ticked_copy_would_fall_behind() {
    let (mut rng, mut server) = (Rng::with_seed(8), Set::with_rules(&rules()));
    let (mut needless, mut revised) = (0, 0);
    for round in 0..4000 {
        let mut copy = server.clone();
        server.edit(|effects| random_call(&mut rng, effects));
        let (revision, events) = (server.revision(), server.events().count());
        let is_same = copy.state_hash() == server.state_hash();
        assert!(is_same || revision != copy.revision(), "round {round}");
        revised += u32::from(revision != copy.revision());
        needless += u32::from(is_same && revision != copy.revision() && events == 0);

        copy = server.clone();
        server.tick(0.4).for_each(drop);
        (0..2).for_each(|_| copy.tick(0.2).for_each(drop));
        assert_eq!((server.revision(), copy.state_hash()), (revision, server.state_hash()));
    }
    assert!(revised > 2000 && needless == 0, "{needless} of {revised}");
}

#[test]
fn six_effects_take_at_most_160_bytes() {
    statusfx::effects! {
        #[derive(Serialize, Deserialize)]
        enum Six { Burning, Poison, Bleeding, Regen, Slowed, Shielded }
        type Time = Duration;
    }
    let rule = |seconds| Rule::lasting(Duration::from_secs_f32(seconds));
    let period = Duration::from_millis;
    let rules = Rules::builder()
        .effect(Six::Burning, rule(3.0).period(period(500)).stacks(5))
        .effect(Six::Poison, rule(6.0).period(period(1000)).stacks(5))
        .effect(Six::Bleeding, rule(8.0).period(period(2000)))
        .effect(Six::Regen, rule(12.0).period(period(1000)))
        .effect(Six::Slowed, rule(2.5))
        .effect(Six::Shielded, rule(30.0).charges(100.0));
    let mut set = EffectSet::<Six, u32>::with_rules(&rules.build().unwrap());
    set.tick(Duration::from_secs(3600));
    for effect in [Six::Burning, Six::Poison, Six::Bleeding, Six::Regen, Six::Slowed, Six::Shielded]
    {
        set.apply(effect.by(42).stacks(2));
        set.tick(Duration::from_secs(7) / 60).for_each(drop);
    }
    let bytes = Format::Postcard.write(&set.save()).len();
    let packet = statusfx::Packet::new(set.view(), 216_000, Some(3600));
    let packet_bytes = Format::Postcard.write(&packet).len();
    println!("{bytes} bytes, and {packet_bytes} in a packet");
    assert!(packet_bytes <= 170, "{packet_bytes}");
    assert!(set.len() == 6 && bytes <= 160, "{bytes}");
}

fn assert_round_trips<T: Debug + Serialize + DeserializeOwned>(value: T) {
    #[derive(Debug, Serialize, Deserialize)]
    struct Message<T> {
        body: T,
    }
    let message = Message { body: value };
    for format in Format::ALL {
        assert_eq!(format!("{:?}", format.round_trip(&message)), format!("{message:?}"));
    }
}

#[test]
fn calls_answers_and_events_go_through_every_format() {
    let mut table = busy_table();
    assert_round_trips::<Vec<Application<Fx, EntityId>>>(vec![
        Fx::Stun.into(),
        Fx::Stun.lasting(-1.0),
        Fx::Stun.until_removed().scaled(-1.0),
        BURN.by(ORC).strength(0.1).stacks(2).lasting(3.0).pulse_speed(1.1).restart_phase(true),
    ]);
    assert_round_trips(Signal::new(GameSignal::Hit).amount(0.1).party(()));
    assert_round_trips(table.apply(ORC, Fx::Doom));
    assert_round_trips(Answer::<usize>::Refused(Refusal::BadTime(TimeError::Negative)));
    assert_round_trips(table.now());
    assert_round_trips(table.tick(30.0).collect::<Vec<(EntityId, Event<Fx, EntityId>)>>());
}

#[test]
fn levels_potency_charges_parties_and_stats_go_through_every_format() {
    #[derive(Serialize, Deserialize)]
    struct Packet {
        applications: Vec<Application<Spell, u32>>,
        events: Vec<Event<Spell, u32>>,
    }
    let applications = vec![Spell::Resist(3).by(7).level(2).potency(0.1), Spell::Ward.charges(0.3)];
    let events = spells::busy_table().events().map(|(_, event)| event).collect();
    let sent = Packet { applications, events };
    let read = |event: &Event<Spell, u32>| {
        let stats = [spells::Attr::Speed, spells::Attr::Sight].map(|stat| event.stat(stat, 8.0));
        (
            event.change,
            event.level,
            event.party,
            event.potency(),
            stats,
            event.aimed().map(|(_, application)| application),
        )
    };
    let expected = Vec::from_iter(sent.events.iter().map(read));
    assert!(expected.iter().any(|fields| fields.4[1] == Some(5.0)));
    assert!(expected.iter().any(|fields| fields.2 == Some(8) && fields.5.is_some()));
    for format in Format::ALL {
        let received = format.round_trip(&sent);
        assert_eq!(received.applications, sent.applications);
        assert_eq!(Vec::from_iter(received.events.iter().map(read)), expected);
    }
}

#[test]
fn a_made_up_application_is_refused_or_clamped() {
    let sent = serde_json::to_value(Fx::Poison.by(unit(0)).lasting(1.0)).unwrap();
    for (ticks, is_done) in [(0, false), (1, false), (u64::MAX, true)] {
        let (mut edited, mut set) = (sent.clone(), Set::with_rules(&Rules::default()));
        edited["duration"]["some"]["Ok"]["ticks"] = ticks.into();
        let application: Application<Fx, EntityId> = serde_json::from_value(edited).unwrap();
        assert_eq!(set.apply(application.clone()).is_done(), is_done);
        set.apply(application);
        set.load(set.save()).unwrap();
    }
}
