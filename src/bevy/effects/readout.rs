//! Describes an entity's effects, tags and stats for inspectors.

use alloc::{format, string::String, sync::Arc, vec::Vec};

use bevy_ecs::prelude::Entity;
use bevy_ecs::world::EntityRef;

use super::component::StatusEffects;
use super::stats::SyncedStat;
use crate::bevy::readout::{ReadoutRow, ReadoutStat, StatusReadout};
use crate::call::Effect;
use crate::kinds::{Kind, name_of};
use crate::set::LiveEffect;

fn name<E: Effect>(live: &LiveEffect<'_, E, Entity>) -> String {
    let is_from_file = E::OPEN && live.effect.kind() >= E::NAMES.len() as u64;
    if is_from_file { live.rule.name().into() } else { format!("{:?}", live.effect) }
}

/// One of each kind, in order of kind.
fn distinct<K: Kind>(values: impl Iterator<Item = K>) -> Vec<K> {
    let mut values: Vec<_> = values.collect();
    values.sort_by_key(K::kind);
    values.dedup_by_key(|value| value.kind());
    values
}

pub(super) fn describe<E: Effect + Send + Sync>(
    effects: &StatusEffects<E>,
    entity: EntityRef<'_>,
    synced_stats: &[Arc<dyn SyncedStat<E>>],
    readout: &mut StatusReadout,
) {
    readout.rows.extend(effects.iter().map(|live| ReadoutRow {
        name: name(&live),
        stacks: live.stacks,
        level: live.level,
        source: live.source.copied(),
        charges: live.charges,
        dormant: live.dormant,
        paused: live.paused,
        ..ReadoutRow::new(live.effect, live.remaining, live.fill)
    }));

    let active = || effects.iter().filter(|live| !live.dormant);
    let tags = distinct(active().flat_map(|live| live.rule.grants()));
    readout.tags.extend(tags.iter().map(|tag| name_of::<E::Tag>(tag.kind()).into()));

    let synced: Vec<_> = synced_stats.iter().filter_map(|stat| stat.read(entity)).collect();
    let modified = active().flat_map(|live| live.modifiers());
    for stat in distinct(modified.map(|pair| pair.0).chain(synced.iter().map(|pair| pair.0))) {
        let modifiers =
            effects.explain(stat).map(|(live, modifier)| format!("{}: {modifier:?}", name(&live)));
        readout.stats.push(ReadoutStat {
            name: name_of::<E::Stat>(stat.kind()).into(),
            value: synced.iter().find(|pair| pair.0.kind() == stat.kind()).and_then(|pair| pair.1),
            modifiers: modifiers.collect(),
        });
    }
}
