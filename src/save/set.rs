use alloc::vec::Vec;
use core::hash::{Hash, Hasher};
use core::marker::PhantomData;

use derive_where::derive_where;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de::DeserializeOwned};

use super::checks::{check_clock, check_event_indices};
use super::envelope::{Envelope, Opened};
use super::label::{Label, LabelWriter};
use super::loader::Loader;
use super::packed::Packed;
use super::time_unit::TimeUnit;
use super::{LoadError, Loaded, version_1, version_2};
use crate::call::Effect;
use crate::event::{Event, EventQueue, EventRecord};
use crate::hash::StateHasher;
use crate::rules::CompiledRules;
use crate::set::EffectSet;
use crate::state::{Record, State, View};

/// A set as plain data, for any serde format. See [`EffectSet::save`].
#[derive(Clone, Debug)]
#[derive_where(PartialEq; Src)]
pub struct SavedSet<E, Src = ()> {
    /// An error if the game's own `Serialize` turned down an effect's fields.
    body: Result<SetBody<Src>, LoadError>,
    effect: PhantomData<fn() -> E>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, bound(serialize = "Src: Clone + Serialize"))]
struct SetBody<Src> {
    unit: TimeUnit,
    now: u64,
    state: Packed<Src>,
    events: Vec<EventRecord<Label<'static>, Src>>,
    /// How many of the first events are left from a tick that nobody read.
    unread: u32,
    /// The indices of the events that are corrections, in rising order.
    corrections: Vec<u32>,
}

#[derive(Deserialize)]
#[serde(rename = "SetBody", deny_unknown_fields)]
struct SetBodyVersion3<Src> {
    unit: TimeUnit,
    now: u64,
    state: Packed<Src>,
    events: Vec<EventRecord<Label<'static>, Src>>,
    unread: u32,
    /// It chose a limit on the pending events, which all sets now share.
    #[serde(rename = "was_read")]
    _was_read: bool,
}

impl<E: Effect + Serialize, Src: Clone + PartialEq> SavedSet<E, Src> {
    pub(crate) fn new<'a>(
        state: &State<E, Src>,
        events: impl Iterator<Item = &'a Event<E, Src>>,
        unread: u32,
        rules: &CompiledRules<E>,
        now: u64,
    ) -> Self
    where
        E: 'a,
        Src: 'a,
    {
        let mut labels = LabelWriter::default();
        let state = Packed::new(Record::for_save(View::new(state, rules, now), |effect| {
            labels.label(effect)
        }));
        let mut corrections = Vec::new();
        let events = events.zip(0..).map(|(event, index)| {
            corrections.extend(event.is_correction().then_some(index));
            event.record(labels.label(&event.effect))
        });
        let (unit, events) = (TimeUnit::of::<E::Time>(), events.collect());
        let body = SetBody { unit, now, state, events, unread, corrections };
        Self { body: labels.finish(body), effect: PhantomData }
    }
}

impl<E, Src> SavedSet<E, Src> {
    /// Rewrites who applied each effect, as [`EffectSet::map_sources`] would after loading.
    pub fn map_sources(&mut self, mut map: impl FnMut(&Src) -> Src) {
        let Ok(SetBody { state, events, .. }) = &mut self.body else { return };
        let of_events =
            events.iter_mut().flat_map(|event| [&mut event.source, &mut event.party]).flatten();
        state.sources.iter_mut().chain(of_events).for_each(|source| *source = map(source));
    }
}

#[cfg(feature = "bevy")]
impl<E: Effect + Serialize + DeserializeOwned, Src: Clone> SavedSet<E, Src> {
    /// Rewrites every effect that has fields. One that cannot be read stays as it is, for `load` to
    /// tell of.
    pub(crate) fn map_effects(&mut self, rules: &crate::Rules<E>, map: &mut dyn FnMut(&mut E)) {
        let Ok(SetBody { state, events, .. }) = &mut self.body else { return };
        let mut rewrite = |label: &mut Label<'_>| {
            if !label.fields.is_empty()
                && let Ok(Some(mut effect)) = Loader::new(rules.compiled()).look_up(label)
            {
                map(&mut effect);
                _ = Label::of(&effect).map(|mapped| *label = mapped);
            }
        };
        events.iter_mut().for_each(|event| rewrite(&mut event.effect));
        let Ok(mut record) = state.record() else { return };
        record.ladders.iter_mut().for_each(|ladder| rewrite(&mut ladder.effect));
        record.cooldowns.iter_mut().for_each(|cooldown| rewrite(&mut cooldown.effect));
        for instance in &mut record.effects {
            rewrite(&mut instance.effect);
            instance.magnitudes.iter_mut().for_each(|magnitude| rewrite(&mut magnitude.effect));
        }
        *state = Packed::new(record);
    }
}

impl<E, Src: Clone + Serialize> Serialize for SavedSet<E, Src> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        Envelope::SET.encode(self.body.as_ref().map_err(serde::ser::Error::custom)?, serializer)
    }
}

impl<'de, E, Src> Deserialize<'de> for SavedSet<E, Src>
where
    E: Effect + Serialize + DeserializeOwned,
    Src: Clone + Deserialize<'de>,
{
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let migrate = |old: version_2::SetBody<Src>| SetBody {
            unit: TimeUnit::of::<E::Time>(),
            now: old.now,
            state: old.state.0,
            unread: 0,
            corrections: Vec::new(),
            events: old.events.into_iter().map(version_2::EventRecord::migrate).collect(),
        };
        let body = match Envelope::SET.open(deserializer)? {
            Opened::Version4(body) => body,
            Opened::Version3(SetBodyVersion3 { unit, now, state, events, unread, .. }) => {
                SetBody { unit, now, state, events, unread, corrections: Vec::new() }
            }
            Opened::Version2(old) => migrate(old),
            Opened::Version1(now, old) => {
                let state = version_1::SavedEffects::<E, Src>::migrate(old);
                migrate(version_2::SetBody { now, state, events: Vec::new() })
            }
        };
        Ok(Self { body: Ok(body), effect: PhantomData })
    }
}

impl<E: Effect + Serialize + DeserializeOwned, Src: Clone + PartialEq> EffectSet<E, Src> {
    /// The set and its waiting events as plain data, for any serde format. It holds the names of
    /// effects, and no rules.
    ///
    /// ```
    /// use statusfx::{Effect, EffectSet, Rules};
    ///
    /// statusfx::effects! {
    ///     #[derive(serde::Serialize, serde::Deserialize)]
    ///     enum Fx { Stun }
    /// }
    /// let rules = Rules::default();
    /// let mut orc = EffectSet::<Fx>::with_rules(&rules);
    /// orc.apply(Fx::Stun.lasting(5.0));
    /// orc.tick(2.0);
    /// let text = toml::to_string(&orc.save())?;
    ///
    /// let mut loaded = EffectSet::<Fx>::with_rules(&rules);
    /// loaded.load(toml::from_str(&text)?)?;
    /// assert_eq!(loaded.get(Fx::Stun).unwrap().remaining, 3.0);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn save(&self) -> SavedSet<E, Src> {
        self.save_at(self.now)
    }

    /// For a set whose clock a plugin keeps.
    pub(crate) fn save_at(&self, now: u64) -> SavedSet<E, Src> {
        let events = self.queue.pending().iter();
        SavedSet::new(&self.state, events, self.queue.ignored_count(), self.rules.compiled(), now)
    }

    /// Becomes the saved set, with its clock and its waiting events, under this set's rules. Where
    /// those have changed since, further events say what that did. Unless this set is new,
    /// [corrections](Event::is_correction) come first, and say how the save differs from what it held.
    ///
    /// # Errors
    ///
    /// If the save is damaged, counts time in another unit, or needs rules and the set has none.
    /// The set is then unchanged.
    pub fn load(&mut self, saved: SavedSet<E, Src>) -> Result<Loaded, LoadError> {
        let SetBody { unit, now, state, events, unread, corrections } = saved.body?;
        unit.check::<E::Time>()?;
        let rules = self.rules.clone();
        let (mut loader, mut queue) = (Loader::new(rules.compiled()), EventQueue::new());
        check_clock::<E::Time>(now)?;
        check_event_indices(unread, corrections.iter().copied(), events.len())?;
        let record = loader.record(&state)?;
        for (event, index) in events.into_iter().zip(0..) {
            let event = loader.event(event, now, corrections.binary_search(&index).is_ok())?;
            event.into_iter().for_each(|event| _ = queue.push(event));
            if index < unread {
                queue.ignore_all();
            }
        }
        let old = core::mem::replace(self, Self::from_parts(State::default(), queue, &rules, now));
        self.with_engine(|engine, _| engine.restore(record, |label| loader.value(label)));
        if old.now != 0 || !old.state.is_blank() {
            self.correct(&old.to_reported());
        }
        Ok(loader.finish())
    }
}

impl<E: Effect + Hash, Src: Clone + PartialEq + Hash> EffectSet<E, Src> {
    /// A hash of the clock, the effects and the waiting events, for peers to detect a desync. It is
    /// the same on every platform, and allocates nothing.
    pub fn state_hash(&self) -> u64 {
        self.state_hash_at(self.now)
    }

    /// For a set whose clock a plugin keeps.
    pub(crate) fn state_hash_at(&self, now: u64) -> u64 {
        let (rules, mut hasher) = (self.rules.compiled(), StateHasher::default());
        (now, self.state.state_hash(rules, now)).hash(&mut hasher);
        for (event, index) in
            self.queue.pending().iter().zip(0..).filter(|entry| !entry.0.is_correction())
        {
            (index < self.queue.ignored_count()).hash(&mut hasher);
            event.state_hash(rules, &mut hasher);
        }
        hasher.finish()
    }
}
