//! A set or a table, behind one type.

use statusfx::{Effects, EffectsMut, EntityId, Event, GameTime, Rules};

use crate::effect::{Fx, Set, Table};
use crate::formats::Format;
use crate::observed::Observed;
use crate::ops::{Op, Reply, Selector};

/// An event, and whom it is about.
pub type KeyedEvent = (EntityId, Observed);

/// The key that a lone set goes by.
pub const SET_KEY: EntityId = EntityId { index: 0, generation: 0 };

/// A set, which takes no notice of keys, or a table.
#[expect(clippy::large_enum_variant, reason = "a game has only a few")]
pub enum Backend<T: GameTime> {
    Set(Set<T>),
    Table(Table<T>),
}

/// The same, as a reaction has it.
pub enum BackendMut<'a, T: GameTime> {
    Set(&'a mut Set<T>),
    Table(&'a mut Table<T>),
}

fn is_in_model<T: GameTime>(event: &Event<Fx<T>, u8>) -> bool {
    !event.is_correction()
}

fn observe_set_event<T: GameTime>(event: Event<Fx<T>, u8>) -> KeyedEvent {
    (SET_KEY, Observed::of(&event))
}

fn observe_table_event<T: GameTime>((key, event): (EntityId, Event<Fx<T>, u8>)) -> KeyedEvent {
    (key, Observed::of(&event))
}

impl<T: GameTime> Backend<T> {
    pub fn new(rules: &Rules<Fx<T>>, is_table: bool) -> Self {
        if is_table {
            Self::Table(Table::with_rules(rules))
        } else {
            Self::Set(Set::with_rules(rules))
        }
    }

    pub fn as_mut(&mut self) -> BackendMut<'_, T> {
        match self {
            Self::Set(set) => BackendMut::Set(set),
            Self::Table(table) => BackendMut::Table(table),
        }
    }

    pub fn view(&self, key: EntityId) -> Effects<'_, Fx<T>, u8> {
        match self {
            Self::Set(set) => set.view(),
            Self::Table(table) => table.get(key),
        }
    }

    /// Whether effects that multiply have run away, so that the rest of the game would be slow.
    pub fn is_overrun(&self, key: EntityId) -> bool {
        self.view(key).len() > 40
    }

    /// Reads at most `max_count` of a tick's events. This and the next two pass over corrections.
    pub fn tick(&mut self, dt: T, max_count: usize) -> Vec<KeyedEvent> {
        match self {
            Self::Set(set) => {
                set.tick(dt).filter(is_in_model).take(max_count).map(observe_set_event).collect()
            }
            Self::Table(table) => table
                .tick(dt)
                .filter(|keyed| is_in_model(&keyed.1))
                .take(max_count)
                .map(observe_table_event)
                .collect(),
        }
    }

    pub fn events(&mut self, max_count: usize) -> Vec<KeyedEvent> {
        match self {
            Self::Set(set) => {
                set.events().filter(is_in_model).take(max_count).map(observe_set_event).collect()
            }
            Self::Table(table) => table
                .events()
                .filter(|keyed| is_in_model(&keyed.1))
                .take(max_count)
                .map(observe_table_event)
                .collect(),
        }
    }

    pub fn step(&mut self, dt: T, react: &mut dyn FnMut(BackendMut<'_, T>, KeyedEvent)) {
        match self {
            Self::Set(set) => set.step(dt, |set, event| {
                if is_in_model(&event) {
                    react(BackendMut::Set(set), observe_set_event(event))
                }
            }),
            Self::Table(table) => {
                table.step(dt, |table, key, event| {
                    if is_in_model(&event) {
                        react(BackendMut::Table(table), observe_table_event((key, event)))
                    }
                });
            }
        }
    }

    pub fn set_rules(&mut self, rules: &Rules<Fx<T>>) {
        match self {
            Self::Set(set) => set.set_rules(rules),
            Self::Table(table) => table.set_rules(rules),
        }
    }

    /// Becomes a new store under other rules, by way of a save.
    pub fn load_under(&mut self, rules: &Rules<Fx<T>>, format: Format) {
        let mut new = Self::new(rules, matches!(self, Self::Table(_)));
        new.load_from(self, format);
        *self = new;
    }

    pub fn load_from(&mut self, other: &Self, format: Format) {
        match (self, other) {
            (Self::Set(set), Self::Set(other)) => set.load(format.round_trip(&other.save())),
            (Self::Table(table), Self::Table(other)) => {
                table.load(format.round_trip(&other.save()))
            }
            _ => unreachable!("both are of one sort"),
        }
        .unwrap();
    }

    pub fn copy(&mut self, from: &Set<T>, to: EntityId, selector: Selector) -> Reply {
        let selector = selector.select(&Vec::from_iter(from.iter().map(|live| live.id)));
        self.as_mut().edit(to, |effects| effects.copy_from(from.view(), selector)).into()
    }

    pub fn state_hash(&self) -> u64 {
        match self {
            Self::Set(set) => set.state_hash(),
            Self::Table(table) => table.state_hash(),
        }
    }

    pub fn map_sources(&mut self, map: fn(u8) -> u8) {
        match self {
            Self::Set(set) => set.map_sources(|&source| map(source)),
            Self::Table(table) => table.map_sources(|&source| map(source)),
        }
    }
}

impl<T: GameTime> BackendMut<'_, T> {
    /// Applying goes through the store's own method, and every other call through `edit`.
    pub fn perform(&mut self, key: EntityId, op: Op) -> Reply {
        let Op::Apply(application) = op else {
            return self.edit(key, |effects| op.perform(effects));
        };
        let converted = application.to_application();
        match self {
            _ if application.payload == 0 => self.edit(key, |effects| op.perform(effects)),
            Self::Set(set) => set.apply(converted).into(),
            Self::Table(table) => table.apply(key, converted).into(),
        }
    }

    fn edit<R>(
        &mut self,
        key: EntityId,
        edit: impl FnOnce(&mut EffectsMut<'_, Fx<T>, u8>) -> R,
    ) -> R {
        match self {
            Self::Set(set) => set.edit(edit),
            Self::Table(table) => table.edit(key, edit),
        }
    }

    /// Becomes a new store, by way of a save.
    pub fn save_and_load(&mut self, format: Format) {
        let text = |bytes| String::from_utf8(bytes).unwrap();
        match self {
            Self::Set(set) => {
                let (saved, hash) = (set.save(), set.state_hash());
                **set = Set::with_rules(&set.rules().clone());
                set.load(format.round_trip(&saved)).unwrap();
                let format_both =
                    || [saved, set.save()].map(|save| text(Format::Json.write(&save))).join("\n");
                assert_eq!(set.state_hash(), hash, "before and after loading:\n{}", format_both());
            }
            Self::Table(table) => {
                let (saved, hash) = (table.save(), table.state_hash());
                **table = Table::with_rules(&table.rules().clone());
                table.load(format.round_trip(&saved)).unwrap();
                let format_both =
                    || [saved, table.save()].map(|save| text(Format::Json.write(&save))).join("\n");
                assert_eq!(
                    table.state_hash(),
                    hash,
                    "before and after loading:\n{}",
                    format_both()
                );
            }
        }
    }

    pub fn now(&self) -> u64 {
        match self {
            Self::Set(set) => set.now().ticks(),
            Self::Table(table) => table.now().ticks(),
        }
    }
}

impl<T: GameTime> Clone for Backend<T> {
    fn clone(&self) -> Self {
        match self {
            Self::Set(set) => Self::Set(set.clone()),
            Self::Table(table) => Self::Table(table.clone()),
        }
    }

    fn clone_from(&mut self, source: &Self) {
        match (self, source) {
            (Self::Set(set), Self::Set(source)) => set.clone_from(source),
            (Self::Table(table), Self::Table(source)) => table.clone_from(source),
            (this, _) => *this = source.clone(),
        }
    }
}
