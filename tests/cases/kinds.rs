//! The effect types that the cases share, since each one costs a copy of the engine to compile.

use statusfx::{Effect, EffectSet, EntityId, Kind, Rule, Rules, RulesBuilder, StatusTable};

use crate::sim::Source;

statusfx::effects! {
    pub enum Fx { A, B, C, D }
    type Tag = Id;
    type Stat = Id;
    type Group = Id;
    type Signal = Id;
}

/// A game's own number for a tag, stat, group or signal.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Id(pub u64);

impl Kind for Id {
    fn kind(&self) -> u64 {
        self.0
    }

    fn from_kind(kind: u64) -> Option<Self> {
        Some(Self(kind))
    }
}

/// One of very many effects.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Numbered(pub u64);

impl Kind for Numbered {
    fn kind(&self) -> u64 {
        self.0
    }

    fn from_kind(kind: u64) -> Option<Self> {
        Some(Self(kind))
    }
}

impl Effect for Numbered {
    type Time = f32;
    type Tag = Id;
    type Stat = Id;
    type Group = Id;
    type Signal = !;
    type Data = ();
}

pub const GROUP: Id = Id(1);
pub const STAT: Id = Id(2);
pub const SIGNAL: Id = Id(3);
pub const TAG: Id = Id(200);
pub const OTHER_TAG: Id = Id(201);

pub type Set = EffectSet<Fx, Source>;
pub type Table = StatusTable<EntityId, Set>;

pub fn key(index: u32) -> EntityId {
    EntityId { index, generation: 0 }
}

/// The rules of A, B, C and D, in that order.
pub fn rules<const N: usize>(rules: [Rule<Fx>; N]) -> RulesBuilder<Fx> {
    let kinds = [Fx::A, Fx::B, Fx::C, Fx::D].into_iter();
    kinds.zip(rules).fold(Rules::builder(), |builder, (kind, rule)| builder.effect(kind, rule))
}

pub fn build_set(rules: RulesBuilder<Fx>) -> Set {
    Set::with_rules(&rules.build().unwrap())
}

pub fn build_table(rules: RulesBuilder<Fx>) -> Table {
    Table::with_rules(&rules.build().unwrap())
}
