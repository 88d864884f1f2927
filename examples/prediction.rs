//! A server and a predicting client, over a link with 0 to 300 ms of latency, 20% loss, duplicates and
//! reordering. It prints both timelines, and fails if they do not converge.
//!
//! `cargo run --features serde --example prediction`

use std::error::Error;

use fastrand::Rng;
use serde::{Deserialize, Serialize};
use statusfx::{
    Change, EffectSet, Effects, EntityId, Event, Modifier, Packet, PredictedSet, Rule, Rules,
    StatusTable,
};

statusfx::effects! {
    #[derive(Serialize, Deserialize)]
    enum Fx { Sprint, Poison }
    enum Attr: Stat { Speed }
}

type Zone = StatusTable<EntityId, EffectSet<Fx>>;

const HERO: EntityId = EntityId { index: 0, generation: 0 };
const DT: f32 = 1.0 / 60.0;
/// The frames at which the player presses the key. The server has stamina for only the first sprint.
const SPRINT_FRAMES: [u64; 2] = [30, 240];
const RESEND_FRAMES: u64 = 18;

/// Each message is kept with the frames at which it was sent and arrives.
struct Link<T> {
    rng: Rng,
    messages: Vec<(u64, u64, T)>,
}

impl<T: Clone> Link<T> {
    fn with_seed(seed: u64) -> Self {
        Self { rng: Rng::with_seed(seed), messages: Vec::new() }
    }

    fn send(&mut self, frame: u64, message: T) {
        for _ in 0..[0, 1, 1, 1, 2][usize::from(self.rng.u8(..5))] {
            self.messages.push((frame, frame + self.rng.u64(..=18), message.clone()));
        }
    }

    /// With the seconds that each took, which a game would estimate from its ping.
    fn receive(&mut self, frame: u64) -> impl Iterator<Item = (T, f32)> {
        let arrived = self.messages.extract_if(.., move |message| message.1 <= frame);
        arrived.map(move |(sent_frame, _, message)| (message, (frame - sent_frame) as f32 * DT))
    }
}

fn describe_event(event: Event<Fx>) -> Option<String> {
    match event.change {
        Change::Started => Some(format!("{:?} starts", event.effect)),
        Change::Ended(reason) => Some(format!("{:?} ends: {reason:?}", event.effect)),
        Change::Pulsed { .. } => Some(format!("{:?} deals {}", event.effect, event.potency())),
        _ => event.stat(Attr::Speed, 100).map(|speed| format!("speed {speed}")),
    }
}

fn have_converged(server: Effects<Fx>, client: Effects<Fx>) -> bool {
    let mut pairs = server.iter().zip(client.iter());
    server.len() == client.len()
        && pairs.all(|(a, b)| a.effect == b.effect && (a.remaining - b.remaining).abs() <= DT)
}

fn main() -> Result<(), Box<dyn Error>> {
    let rules = Rules::builder()
        .effect(Fx::Sprint, Rule::lasting(2.0).modifies(Attr::Speed, Modifier::Percent(50.0)))
        .effect(Fx::Poison, Rule::lasting(9.0).period(1.0).potency(3.0))
        .watch(Attr::Speed)
        .build()?;
    let (mut zone, mut client) = (Zone::with_rules(&rules), PredictedSet::<Fx>::with_rules(&rules));
    let (mut uplink, mut downlink) = (Link::with_seed(1), Link::with_seed(2));
    let (mut last_call, mut acknowledged, mut confirmed_packet) = (None, None, None);
    let (mut sent_version, mut sent_frame) = (None, 0);

    println!("{:>5}  {:<44}client", "time", "server");
    for frame in 0..480 {
        let (mut server_log, mut client_log) = (Vec::new(), Vec::new());
        if SPRINT_FRAMES.contains(&frame) {
            client.predict(frame, |effects| effects.apply(Fx::Sprint))?;
            last_call = Some(frame);
            client_log.push("(predicts a sprint)".into());
        }
        uplink.send(frame, (last_call, client.last_packet()));

        for ((call, packet), _) in uplink.receive(frame) {
            confirmed_packet = confirmed_packet.max(packet);
            if call > acknowledged {
                let has_stamina = acknowledged.is_none();
                if has_stamina {
                    zone.apply(HERO, Fx::Sprint);
                }
                acknowledged = call;
                server_log.push(if has_stamina { "(confirms it)" } else { "(refuses it)" }.into());
            }
        }
        if frame == 170 {
            zone.apply(HERO, Fx::Poison);
        } else if frame == 330 {
            let mut dungeon = Zone::with_rules(&rules);
            dungeon.tick(86_400.0);
            dungeon.insert(HERO, zone.remove(HERO).ok_or("the hero is missing")?)?;
            dungeon.events().for_each(drop);
            (zone, sent_version) = (dungeon, None);
            server_log.push("(moves the hero to a zone a day older)".into());
        }
        let version = Some((zone.get(HERO).revision(), acknowledged));
        let is_lost = confirmed_packet < Some(sent_frame) && frame >= sent_frame + RESEND_FRAMES;
        if version != sent_version || is_lost {
            downlink.send(frame, Packet::new(zone.get(HERO), frame, acknowledged));
            (sent_version, sent_frame) = (version, frame);
        }
        server_log.extend(zone.tick(DT).filter_map(|(_, event)| describe_event(event)));

        for (packet, age) in downlink.receive(frame) {
            client.reconcile(packet, age)?;
        }
        client_log.extend(client.tick(DT).filter_map(describe_event));
        if !(server_log.is_empty() && client_log.is_empty()) {
            let row = format!(
                "{:>5.2}  {:<44}{}",
                frame as f32 * DT,
                server_log.join(", "),
                client_log.join(", ")
            );
            println!("{}", row.trim_end());
        }
    }
    have_converged(zone.get(HERO), client.view()).ok_or("the client has not converged")?;
    println!("The client's effects equal the server's.");
    Ok(())
}
