//! A plugin's rules, and the commands that wait for them.

use alloc::sync::Arc;
use core::sync::atomic::AtomicBool;
use core::{marker::PhantomData, mem};

use bevy_ecs::prelude::{Resource, World};
use bevy_ecs::world::CommandQueue;
use derive_where::derive_where;

use crate::call::Effect;
use crate::rules::Rules;
use crate::set::EffectSet;

/// The maximum number of commands that wait for the rules. Any more are refused.
const BACKLOG_LIMIT: usize = 1 << 20;

/// The rules of the plugin for `E`, for systems to read. It counts as changed when they are swapped.
///
/// ```
/// use bevy_ecs::prelude::Res;
/// use statusfx::bevy::EffectRules;
///
/// statusfx::effects! { enum Fx { Poison } }
///
/// fn list_effects(rules: Res<EffectRules<Fx>>) {
///     let Some(rules) = rules.get() else { return };
///     for rule in rules.iter() {
///         println!("{}", rule.name());
///     }
/// }
/// ```
#[derive(Resource)]
pub struct EffectRules<E: Effect + Send + Sync + 'static> {
    pub(super) setup: Option<Arc<Setup<E>>>,
    #[cfg(feature = "bevy_asset")]
    pub(super) catalog: Option<crate::Catalog<E>>,
    #[cfg(feature = "bevy_asset")]
    pub(super) failure: Option<super::catalog_asset::CatalogFailure>,
}

impl<E: Effect + Send + Sync> EffectRules<E> {
    pub(super) fn new(setup: Option<Arc<Setup<E>>>) -> Self {
        Self {
            setup,
            #[cfg(feature = "bevy_asset")]
            catalog: None,
            #[cfg(feature = "bevy_asset")]
            failure: None,
        }
    }

    /// The rules in force; `None` until a catalog has loaded.
    pub fn get(&self) -> Option<&Rules<E>> {
        self.setup.as_ref().map(|setup| &setup.rules)
    }

    /// Panics if the plugin is missing: a fault in the set-up, under which no timer would ever run.
    pub(super) fn of(world: &World) -> &Self {
        let name = core::any::type_name::<E>();
        world.get_resource().unwrap_or_else(|| panic!("add an `EffectsPlugin` for `{name}` first"))
    }
}

/// The rules in force, and what the plugin knows about them.
pub(crate) struct Setup<E: Effect> {
    pub rules: Rules<E>,
    /// Whether they are the default ones, only because the game has given none so far.
    pub is_implicit: bool,
    /// Whether an effect on one entity can change another entity.
    pub link_entities: bool,
    pub has_warned: AtomicBool,
}

impl<E: Effect> Setup<E> {
    pub(super) fn new(rules: Rules<E>, is_implicit: bool) -> Arc<Self> {
        let link_entities = rules.can_aim() || EffectSet::<E>::can_end_with_source(&rules);
        Arc::new(Self { rules, is_implicit, link_entities, has_warned: false.into() })
    }
}

/// The commands that came before the rules did, or before their entity was spawned.
#[derive(Resource)]
#[derive_where(Default)]
pub(super) struct Backlog<E: Effect + Send + Sync + 'static> {
    commands: CommandQueue,
    count: usize,
    effect: PhantomData<E>,
}

impl<E: Effect + Send + Sync> Backlog<E> {
    /// Keeps a command for later. If there is no room it runs now, and so is refused.
    pub fn push(world: &mut World, command: impl FnOnce(&mut World) + Send + 'static) {
        let mut backlog = world.resource_mut::<Self>();
        if backlog.count == BACKLOG_LIMIT {
            return command(world);
        }
        backlog.count += 1;
        backlog.commands.push(command);
    }

    /// Runs the commands, if the plugin has rules.
    pub fn run(world: &mut World) {
        if world.resource::<Self>().count > 0 && EffectRules::<E>::of(world).setup.is_some() {
            mem::take(&mut *world.resource_mut::<Self>()).commands.apply(world);
        }
    }
}
