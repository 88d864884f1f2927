//! Keeps a number in a component of the game's equal to a stat.

use alloc::boxed::Box;
use std::sync::{Mutex, PoisonError};

use bevy_ecs::component::{ComponentId, Mutable};
use bevy_ecs::prelude::{Component, DetectChanges, DetectChangesMut, Entity, QueryState, World};
use bevy_ecs::world::EntityRef;
use smallvec::SmallVec;

use super::component::StatusEffects;
use super::rules::EffectRules;
use crate::bevy::run::{ChangeScan, ComponentSync, InputScan, oldest_tick};
use crate::call::Effect;
use crate::number::Number;
use crate::set::EffectSet;

const BATCH: usize = 32;

/// What the readout needs of a [`StatInComponent`], whatever its components.
pub(super) trait SyncedStat<E: Effect>: ComponentSync {
    /// The stat and its value, if the entity has a base for it.
    fn read(&self, entity: EntityRef<'_>) -> Option<(E::Stat, Option<f64>)>;
}

pub(super) struct StatInComponent<
    E: Effect + Send + Sync + 'static,
    B: Component,
    T: Component<Mutability = Mutable>,
    GetBase,
    GetField,
> {
    pub stat: E::Stat,
    pub base: GetBase,
    pub field: GetField,
    pub queries: Mutex<Option<Queries<E, B, T>>>,
}

/// Two, since `B` and `T` may be the same component.
pub(super) struct Queries<
    E: Effect + Send + Sync + 'static,
    B: Component,
    T: Component<Mutability = Mutable>,
> {
    inputs: QueryState<(&'static B, Option<&'static StatusEffects<E>>)>,
    outputs: QueryState<&'static mut T>,
}

impl<E, B, T, N, GetBase, GetField> ComponentSync for StatInComponent<E, B, T, GetBase, GetField>
where
    E: Effect + Send + Sync + 'static,
    B: Component,
    T: Component<Mutability = Mutable>,
    N: Number + PartialEq,
    GetBase: Fn(&B) -> N + Send + Sync,
    GetField: Fn(&mut T) -> &mut N + Send + Sync,
{
    fn update(&self, world: &mut World, entities: &[Entity]) {
        let mut queries = self.queries.lock().unwrap_or_else(PoisonError::into_inner);
        let Some(Queries { inputs, outputs }) = &mut *queries else { return };
        // All of a batch is read before any is written, so that the cache misses overlap.
        for batch in entities.chunks(BATCH) {
            let (inputs, mut values) = (inputs.query(world), SmallVec::<_, BATCH>::new());
            for &entity in batch {
                let Ok((base, effects)) = inputs.get(entity) else { continue };
                values.push(match (effects, (self.base)(base)) {
                    (Some(effects), base) => (entity, effects.stat(self.stat, base)),
                    (None, base) => (entity, without_effects::<E, N>(world, self.stat, base)),
                });
            }
            let mut outputs = outputs.query_mut(&mut *world);
            for &(entity, value) in &values {
                let Ok(mut target) = outputs.get_mut(entity) else { continue };
                let field = (self.field)(target.bypass_change_detection());
                let is_nan = |number: N| number.to_f64().is_some_and(f64::is_nan);
                if *field != value && !(is_nan(*field) && is_nan(value)) {
                    *field = value;
                    target.set_changed();
                }
            }
        }
    }

    fn connect(&self, world: &mut World) -> Option<(InputScan, ComponentId)> {
        let queries = Queries { inputs: world.query(), outputs: world.query() };
        *self.queries.lock().unwrap_or_else(PoisonError::into_inner) = Some(queries);
        let mut bases = ChangeScan::<B>::new(world);
        let scan: InputScan = Box::new(move |world, since, changed| {
            // Other rules may have another clamp, even for an entity with no effects.
            let rules = world.resource_ref::<EffectRules<E>>().last_changed();
            let are_rules_new = rules.is_newer_than(since, world.read_change_tick());
            let since = if are_rules_new { oldest_tick(world) } else { since };
            bases.for_each(world, since, |entity, _| changed.push(entity));
        });
        Some((scan, world.register_component::<T>()))
    }
}

/// The stat's clamp holds for an entity with no effects too.
#[cold]
fn without_effects<E: Effect + Send + Sync + 'static, N: Number>(
    world: &World,
    stat: E::Stat,
    base: N,
) -> N {
    let rules = EffectRules::<E>::of(world).get();
    rules.map_or(base, |rules| EffectSet::<E>::with_rules(rules).stat(stat, base))
}

impl<E, B, T, N, GetBase, GetField> SyncedStat<E> for StatInComponent<E, B, T, GetBase, GetField>
where
    Self: ComponentSync,
    E: Effect + Send + Sync + 'static,
    B: Component,
    T: Component<Mutability = Mutable>,
    N: Number,
    GetBase: Fn(&B) -> N,
{
    fn read(&self, entity: EntityRef<'_>) -> Option<(E::Stat, Option<f64>)> {
        let (effects, base) = (entity.get::<StatusEffects<E>>()?, (self.base)(entity.get()?));
        Some((self.stat, effects.stat(self.stat, base).to_f64()))
    }
}
