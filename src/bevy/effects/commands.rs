//! What the plugin does with a component: gives it rules, and carries out its commands and aims.

use alloc::sync::Arc;
use core::sync::atomic::Ordering::Relaxed;

use bevy_ecs::prelude::{Command, DetectChangesMut, Entity, Mut, World};

use super::component::StatusEffects;
use super::conditions::CurrentEffect;
use super::rules::{Backlog, EffectRules, Setup};
use crate::bevy::run::{ClockLink, SourceList, Timed, holders, mark_dirty, sync_components};
use crate::bevy::{EffectEvent, Refused, StatusClock};
use crate::call::{Application, Effect};
use crate::event::Change;
use crate::prefetch::prefetch;
use crate::refusal::Refusal;
use crate::rules::Rules;
use crate::set::EffectSet;

impl<E: Effect + Send + Sync> Timed for StatusEffects<E> {
    type Store = EffectSet<E, Entity>;
    type Message = EffectEvent<E>;
    type Refused = Refused<E>;
    type Setup = Arc<Setup<E>>;

    fn setup(world: &World) -> Option<Self::Setup> {
        world.get_resource::<EffectRules<E>>()?.setup.clone()
    }

    #[inline]
    fn is_set_up(&self, setup: &Self::Setup) -> bool {
        !self.is_new && self.set.rules().is(&setup.rules)
    }

    fn set_up(&mut self, setup: &Self::Setup, clock: u64) {
        // Default rules would take away its stacks and pulses for good.
        let needs_rules = setup.is_implicit && self.set.rules().iter().next().is_some();
        #[cfg(feature = "serde")]
        let needs_rules = needs_rules || self.finish_load(&setup.rules).is_err();
        if needs_rules {
            if !setup.has_warned.swap(true, Relaxed) {
                let name = core::any::type_name::<E>();
                log::warn!(
                    "effects stand still until the plugin for `{name}` is given their rules"
                );
            }
            return;
        }
        if core::mem::take(&mut self.is_new) {
            self.set.move_to(&setup.rules, clock);
        }
        self.change(|set| set.set_rules(&setup.rules));
    }

    #[inline]
    fn link(&self) -> &ClockLink {
        &self.link
    }

    #[inline]
    fn clock_and_link(&mut self) -> (&mut u64, &mut ClockLink) {
        (self.set.clock_mut(), &mut self.link)
    }

    #[inline]
    fn due(&self) -> u64 {
        self.set.next_due()
    }

    #[inline]
    fn pending_count(&self) -> usize {
        self.set.pending_count()
    }

    fn drop_pending_events(&mut self) {
        self.set.drop_pending_events();
    }

    #[inline(always)]
    fn next_event(
        &mut self,
        entity: Entity,
        start: u64,
        target: u64,
        reacts: bool,
    ) -> Option<(u64, EffectEvent<E>)> {
        let event = self.set.next_hosted_event(start, target, reacts)?;
        Some((event.at.ticks(), EffectEvent { entity, what: event }))
    }

    #[inline]
    fn is_pulse(event: &EffectEvent<E>) -> bool {
        matches!(event.change, Change::Pulsed { .. })
    }

    #[inline]
    fn prefetch(&self) {
        prefetch(&self.link);
        self.set.prefetch_fields();
    }

    #[inline]
    fn prefetch_contents(&self) {
        self.set.prefetch_effects();
    }

    fn reacts(setup: &Self::Setup) -> bool {
        setup.link_entities
    }

    #[inline]
    fn react(world: &mut World, event: &mut EffectEvent<E>, may_aim: impl FnOnce() -> bool) {
        if let Some((&party, application)) = event.aimed() {
            if may_aim() {
                aim(world, party, application.by(event.entity));
            } else {
                event.what.change = Change::ChainCut;
            }
        }
    }

    fn event_hook(world: &World) -> Option<fn(&mut World, &EffectEvent<E>)> {
        world.contains_resource::<CurrentEffect<E>>().then_some(CurrentEffect::set)
    }

    #[inline]
    fn needed_sources(&self) -> Option<SourceList> {
        EffectSet::<E>::can_end_with_source(self.set.rules()).then(|| {
            let mut sources = SourceList::new();
            self.set.for_each_needed_source(|&source| sources.push(source));
            sources
        })
    }

    fn leave_entity(&mut self) {
        if self.link.is_set() {
            self.update_clock();
            self.link.report_replacement(self.set.to_reported());
            self.link = ClockLink::NONE;
        }
    }

    fn correct(&mut self, reported: Option<&dyn core::any::Any>) {
        match reported.and_then(|reported| reported.downcast_ref()) {
            Some(reported) => self.set.correct(reported),
            None => self.set.correct(&self.set.to_opposite_reported()),
        }
    }

    fn end_source(&mut self, source: Entity) {
        Self::end_source(self, source);
    }
}

fn plugin_clock<E: Effect + 'static>(world: &World) -> u64 {
    world.resource::<StatusClock<EffectSet<E, Entity>>>().now
}

/// The entity's component, under the plugin's rules if there are any.
fn get_initialized<E: Effect + Send + Sync + 'static>(
    world: &mut World,
    entity: Entity,
) -> Option<Mut<'_, StatusEffects<E>>> {
    let (effects, setup) = (world.get::<StatusEffects<E>>(entity)?, &EffectRules::of(world).setup);
    if !effects.link.is_set() {
        mark_dirty::<StatusEffects<E>>(world, entity);
    }
    let pending_setup = setup.as_ref().filter(|setup| !effects.is_set_up(setup));
    let pending_setup = pending_setup.map(|setup| (setup.clone(), plugin_clock::<E>(world)));
    let mut effects = world.get_mut::<StatusEffects<E>>(entity)?;
    if let Some((setup, clock)) = pending_setup {
        effects.set_up(&setup, clock);
    }
    Some(effects)
}

/// A command that puts every entity's effects under other rules, as
/// [`EffectSet::set_rules`](crate::EffectSet::set_rules) does: `commands.queue(set_rules(&rules))`.
/// It reaches disabled entities too.
pub fn set_rules<E: Effect + Send + Sync + 'static>(
    rules: &Rules<E>,
) -> impl Command<Out = ()> + use<E> {
    let rules = rules.clone();
    move |world: &mut World| {
        EffectRules::<E>::of(world);
        world.resource_mut::<EffectRules<E>>().setup = Some(Setup::new(rules, false));
        let holders = holders::<StatusEffects<E>>(world);
        holders.iter().for_each(|&entity| _ = get_initialized::<E>(world, entity));
        sync_components::<StatusEffects<E>>(world, &holders);
        Backlog::<E>::run(world);
    }
}

/// Makes a call now, and adds the component if the call did anything. `None` if the entity is gone.
fn change<E: Effect + Send + Sync + 'static, R>(
    world: &mut World,
    entity: Entity,
    call: impl FnOnce(&mut StatusEffects<E>) -> R,
) -> Option<R> {
    if let Some(mut changed) = get_initialized::<E>(world, entity) {
        let effects = changed.bypass_change_detection();
        let before = (effects.revision(), effects.due());
        let result = call(effects);
        if (effects.revision(), effects.due()) != before {
            changed.set_changed();
        }
        sync_components::<StatusEffects<E>>(world, &[entity]);
        return Some(result);
    }
    let mut effects = StatusEffects::default();
    if let Some(setup) = &EffectRules::of(world).setup {
        effects.set_up(setup, plugin_clock::<E>(world));
    }
    let mut target = world.get_entity_mut(entity).ok()?;
    let revision = effects.revision();
    let result = call(&mut effects);
    if effects.revision() != revision || effects.pending_count() > 0 {
        target.insert(effects);
    }
    Some(result)
}

/// Runs a command now or, if the plugin has no rules yet, when they come.
fn run_or_defer<E: Effect + Send + Sync + 'static>(
    world: &mut World,
    command: impl FnOnce(&mut World) + Send + 'static,
) {
    match EffectRules::<E>::of(world).setup {
        Some(_) => command(world),
        None => Backlog::<E>::push(world, command),
    }
}

pub(crate) fn edit<E: Effect + Send + Sync + 'static>(
    world: &mut World,
    entity: Entity,
    call: impl FnOnce(&mut StatusEffects<E>) + Send + 'static,
) {
    run_or_defer::<E>(world, move |world| _ = change(world, entity, call));
}

pub(crate) fn apply<E: Effect + Send + Sync + 'static>(
    world: &mut World,
    entity: Entity,
    application: Application<E, Entity>,
) {
    run_or_defer::<E>(world, move |world| {
        let effect = application.effect.clone();
        let result = change(world, entity, |effects| effects.apply(application).result());
        if let Err(reason) = result.unwrap_or(Err(Refusal::NoEntity)) {
            world.write_message(Refused { entity, what: effect, reason });
        }
    });
}

/// A party that `Commands` has reserved, and is yet to spawn, gets the effect on the next frame.
fn aim<E: Effect + Send + Sync + 'static>(
    world: &mut World,
    party: Entity,
    application: Application<E, Entity>,
) {
    match world.entities().get(party) {
        Ok(None) => Backlog::<E>::push(world, move |world| apply(world, party, application)),
        _ => apply(world, party, application),
    }
}
