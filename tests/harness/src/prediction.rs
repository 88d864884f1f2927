//! A server and a predicting client under random rules, over a link with 0 to 300 ms of latency, 20% loss,
//! duplicates and reordering.

use fastrand::Rng;
use statusfx::{Change, Effects, Event, Packet, PredictedSet};

use crate::effect::{Fx, KINDS, STATS, Set, Table, TimeScale, pick};
use crate::follower::Replica;
use crate::formats::Format;
use crate::ops::{ApplicationSpec, Op};
use crate::run::{MAX_EVENTS, SET_KEY};
use crate::spec::Specs;

const DT: f32 = 1.0 / 64.0;

/// Each message has the frames at which it was sent and arrives.
struct Link<T>(Vec<(u32, u32, T)>);

impl<T: Clone> Link<T> {
    fn send(&mut self, message: T, frame: u32, rng: &mut Rng) {
        for _ in 0..pick(rng, &[0, 1, 1, 1, 2]) {
            self.0.push((frame, frame + rng.u32(..20), message.clone()));
        }
    }

    fn receive(&mut self, frame: u32) -> Vec<(u32, u32, T)> {
        self.0.extract_if(.., |message| message.1 <= frame).collect()
    }
}

/// For each kind of effect: how often it started, and how often it pulsed.
type Counts = [[u32; 2]; KINDS as usize];

fn count_event(counts: &mut Counts, event: &Event<Fx<f32>, u8>) {
    let [starts, pulses] = &mut counts[usize::from(event.effect.kind)];
    *starts += u32::from(event.change == Change::Started);
    *pulses += u32::from(matches!(event.change, Change::Pulsed { .. }));
}

struct Session {
    seed: u64,
    rng: Rng,
    frame: u32,
    server: Table<f32>,
    client: PredictedSet<Fx<f32>, u8>,
    replica: Replica,
    /// Every predicted call, and whether the server will accept it. Its index is its sequence number.
    calls: Vec<(Op, bool)>,
    handled_count: usize,
    /// The client repeats its calls until they are handled, so a message is only their count.
    uplink: Link<usize>,
    downlink: Link<Packet<Fx<f32>, u8>>,
    /// The server's, and the client's.
    counts: [Counts; 2],
    event_count: u64,
}

impl Session {
    fn new(seed: u64) -> Self {
        let mut rng = Rng::with_seed(seed + (4 << 32));
        let rules =
            Specs { watched: (1 << STATS) - 1, ..Specs::random(&mut rng, &TimeScale::seconds()) }
                .rules();
        let (mut server, client) = (Table::with_rules(&rules), PredictedSet::with_rules(&rules));
        server.tick(100.0);
        let (replica, uplink, downlink) =
            (Replica::poll(client.view()), Link(Vec::new()), Link(Vec::new()));
        let (frame, calls, handled_count, counts, event_count) = Default::default();
        Self {
            seed,
            rng,
            frame,
            server,
            client,
            replica,
            calls,
            handled_count,
            uplink,
            downlink,
            counts,
            event_count,
        }
    }

    fn predict(&mut self, op: Op, is_accepted: bool) {
        self.client.predict(self.calls.len() as u64, move |effects| op.perform(effects)).unwrap();
        self.calls.push((op, is_accepted));
    }

    fn to_packet(&self) -> Packet<Fx<f32>, u8> {
        let acknowledged = (self.handled_count as u64).checked_sub(1);
        Packet::new(self.server.get(SET_KEY), self.frame.into(), acknowledged)
    }

    /// `age` is wrong by up to `max_error` frames.
    fn run_frame(&mut self, sends_packet: bool, max_error: i32) {
        let Self { seed, frame, .. } = *self;
        self.uplink.send(self.calls.len(), frame, &mut self.rng);
        for (.., count) in self.uplink.receive(frame) {
            for &(op, _) in
                self.calls[..count].iter().skip(self.handled_count).filter(|call| call.1)
            {
                self.server.edit(SET_KEY, |effects| op.perform(effects));
            }
            self.handled_count = self.handled_count.max(count);
        }
        if sends_packet {
            let packet = pick(&mut self.rng, &[Format::Postcard, Format::Json])
                .round_trip(&self.to_packet());
            self.downlink.send(packet, frame, &mut self.rng);
        }
        for (sent_frame, _, packet) in self.downlink.receive(frame) {
            let age =
                (frame - sent_frame).saturating_add_signed(self.rng.i32(-max_error..=max_error));
            let is_late = Some(sent_frame.into()) <= self.client.last_packet();
            let before = is_late.then(|| format!("{:?}", self.client));
            self.client.reconcile(packet, age as f32 * DT).unwrap();
            before
                .inspect(|before| assert_eq!(*before, format!("{:?}", self.client), "seed {seed}"));
        }
        self.server.tick(DT).for_each(|(_, event)| count_event(&mut self.counts[0], &event));
        for event in self.client.tick(DT) {
            self.replica.follow(&event);
            count_event(&mut self.counts[1], &event);
            self.event_count += 1;
        }
        assert_eq!(self.replica, Replica::poll(self.client.view()), "seed {seed}, frame {frame}");
        self.frame += 1;
    }

    fn is_overrun(&self) -> bool {
        self.event_count > MAX_EVENTS
            || self.client.view().len().max(self.server.get(SET_KEY).len()) > 40
    }

    /// Sends packets with exact ages and then none, and compares the two sides. Returns whether it got there.
    fn converge(&mut self) -> bool {
        for frame in 0..250 {
            if self.is_overrun() {
                return false;
            }
            self.run_frame(frame < 80 && frame % 4 == 0, 0);
        }
        let describe = |view: Effects<'_, Fx<f32>, u8>| {
            let rows = view
                .iter()
                .map(|live| (*live.effect, live.source.copied(), live.stacks, live.dormant));
            (Vec::from_iter(rows), Vec::from_iter(view.iter().map(|live| live.remaining)))
        };
        let [(actual, actual_times), (expected, expected_times)] =
            [self.client.view(), self.server.get(SET_KEY)].map(describe);
        assert_eq!(actual, expected, "seed {}", self.seed);
        let is_near =
            actual_times.iter().zip(&expected_times).all(|(a, b)| a == b || (a - b).abs() <= DT);
        assert!(is_near, "seed {}: {actual_times:?}, not {expected_times:?}", self.seed);
        true
    }
}

/// Both sides make random calls, the server refuses some, and the entity changes zones. Counts the events.
pub fn predict_over_link(seed: u64) -> u64 {
    let (mut session, scale) = (Session::new(seed), TimeScale::seconds());
    while session.frame < 400 && !session.is_overrun() {
        let (choice, op) = (session.rng.u8(..200), Op::random(&mut session.rng, &scale));
        match choice {
            0..20 => session.predict(op, choice >= 5),
            20..40 => _ = session.server.edit(SET_KEY, |effects| op.perform(effects)),
            40 => {
                let (mut zone, set): (_, Set<f32>) = (
                    Table::with_rules(session.server.rules()),
                    session.server.get(SET_KEY).to_set(),
                );
                zone.tick(session.rng.f32() * 1000.0);
                zone.insert(SET_KEY, set).unwrap();
                session.server = zone;
            }
            _ => {}
        }
        session.run_frame(choice % 5 == 0, 3);
    }
    session.converge();
    session.event_count
}

/// The server makes the client's one call late. Counts the events.
pub fn confirm_prediction(seed: u64) -> u64 {
    let mut session = Session::new(seed);
    let application = ApplicationSpec::random(&mut session.rng, &TimeScale::seconds());
    session.predict(Op::Apply(application), true);
    while session.frame < 100 && !session.is_overrun() {
        session.run_frame(session.frame.is_multiple_of(3), 3);
    }
    if session.converge() {
        let [server, client] = session.counts;
        let is_at_most =
            client.as_flattened().iter().zip(server.as_flattened()).all(|(a, b)| a <= b);
        assert!(is_at_most, "seed {seed}: the client has {client:?}, and the server {server:?}");
    }
    session.event_count
}
