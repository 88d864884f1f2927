use alloc::{sync::Arc, vec::Vec};

use bevy_app::{App, Plugin, PreUpdate};
use bevy_ecs::component::Mutable;
use bevy_ecs::entity::MapEntities;
use bevy_ecs::prelude::{Bundle, Component, Entity, IntoScheduleConfigs, World};
use bevy_ecs::schedule::ScheduleLabel;

use super::component::StatusEffects;
use super::cues::{Cues, despawn_copies};
use super::markers::Marker;
use super::readout::describe;
use super::rules::{Backlog, EffectRules, Setup};
use super::starting_effects::{StartingEffects, start};
use super::stats::{StatInComponent, SyncedStat};
use crate::bevy::Seconds;
use crate::bevy::per_type::map_fields_of;
use crate::bevy::readout::add_readout;
use crate::bevy::run::{ComponentSync, ComponentSyncs, Step, add_runner, holders};
use crate::call::Effect;
use crate::number::Number;
use crate::rules::Rules;
use crate::set::LiveEffect;

/// Makes [`StatusEffects`] of one effect type work. Add one for each type.
///
/// Until it is given rules, every effect has the default rule. If files can add to `E`, it waits
/// for them instead.
///
/// ```
/// use bevy_app::{App, FixedUpdate};
/// use bevy_ecs::prelude::Component;
/// use statusfx::bevy::EffectsPlugin;
/// use statusfx::{Rule, Rules};
///
/// statusfx::effects! {
///     enum Fx { Stun }
///     enum StatusTag: Tag { Stunned }
/// }
///
/// #[derive(Component, Default)]
/// struct Stunned;
///
/// let stun = Rule::lasting(2.0).grants(StatusTag::Stunned);
/// let rules = Rules::builder().effect(Fx::Stun, stun).build()?;
/// let plugin = EffectsPlugin::new(FixedUpdate).with_rules(&rules);
/// App::new().add_plugins(plugin.with_marker::<Stunned>(StatusTag::Stunned));
/// # Ok::<(), statusfx::RuleError>(())
/// ```
pub struct EffectsPlugin<E: Effect> {
    step: Step,
    rules: Option<Rules<E>>,
    markers: Vec<Marker<E>>,
    stats: Vec<Arc<dyn SyncedStat<E>>>,
    cues: Vec<Arc<dyn ComponentSync>>,
    has_readout: bool,
    #[cfg(feature = "bevy_asset")]
    files: super::catalog::Files<E>,
}

impl<E: Effect + Send + Sync + 'static> EffectsPlugin<E> {
    /// Time passes in `schedule`, such as `Update` or `FixedUpdate`, by Bevy's `Time` there. So it
    /// follows virtual time's pause and speed.
    pub fn new(schedule: impl ScheduleLabel) -> Self
    where
        E::Time: Seconds,
    {
        Self::at(Step::from_bevy(schedule.intern()))
    }

    /// `dt` passes each time `schedule` runs: for games that count frames or turns.
    ///
    /// # Panics
    ///
    /// If `dt` is NaN, negative or too large for the clock.
    #[track_caller]
    pub fn each_run(schedule: impl ScheduleLabel, dt: E::Time) -> Self {
        Self::at(Step::each_run(schedule.intern(), dt))
    }

    fn at(step: Step) -> Self {
        Self {
            step,
            rules: None,
            markers: Vec::new(),
            stats: Vec::new(),
            cues: Vec::new(),
            has_readout: false,
            #[cfg(feature = "bevy_asset")]
            files: Default::default(),
        }
    }

    /// Puts every entity's effects under these rules.
    #[must_use]
    pub fn with_rules(self, rules: &Rules<E>) -> Self {
        Self { rules: Some(rules.clone()), ..self }
    }

    /// Keeps the component `M` on just the entities that have `tag`, for `With<M>` and `Added<M>`.
    /// Name `M` again with another tag, and either will do.
    ///
    /// # Panics
    ///
    /// On adding the plugin, if another has the same marker.
    #[must_use]
    pub fn with_marker<M: Component + Default>(mut self, tag: E::Tag) -> Self {
        let marker = Marker::<E>::new::<M>(tag);
        match self.markers.iter_mut().find(|existing| existing.component == marker.component) {
            Some(existing) => existing.tags.push(tag),
            None => self.markers.push(marker),
        }
        self
    }

    /// Keeps a number in the component `T` equal to `stat` over a base in the component `B`, on each
    /// entity that has both. They may be the same component.
    ///
    /// `T` is written only when the value changes, so `Changed<T>` works. It follows the base too.
    /// The game should not write that number itself.
    ///
    /// ```
    /// use bevy_app::{App, Update};
    /// use bevy_ecs::prelude::Component;
    /// use statusfx::bevy::{EffectsPlugin, StatusCommands};
    /// use statusfx::{Modifier, Rule, Rules};
    ///
    /// statusfx::effects! {
    ///     enum Fx { Haste }
    ///     enum Attr: Stat { Speed }
    /// }
    ///
    /// #[derive(Component)]
    /// #[require(Speed)]
    /// struct BaseSpeed(f32);
    ///
    /// #[derive(Component, Default)]
    /// struct Speed(f32);
    ///
    /// let haste = Rule::lasting(5.0).modifies(Attr::Speed, Modifier::Percent(50.0));
    /// let rules = Rules::builder().effect(Fx::Haste, haste).build()?;
    /// let plugin = EffectsPlugin::new(Update)
    ///     .with_rules(&rules)
    ///     .with_stat(Attr::Speed, |base: &BaseSpeed| base.0, |speed: &mut Speed| &mut speed.0);
    ///
    /// let mut app = App::new();
    /// app.add_plugins(plugin);
    /// let mut orc = app.world_mut().spawn(BaseSpeed(4.0));
    /// assert_eq!(orc.apply_effect(Fx::Haste).get::<Speed>().unwrap().0, 6.0);
    /// # Ok::<(), statusfx::RuleError>(())
    /// ```
    #[must_use]
    pub fn with_stat<B, T, N>(
        mut self,
        stat: E::Stat,
        base: impl Fn(&B) -> N + Send + Sync + 'static,
        field: impl Fn(&mut T) -> &mut N + Send + Sync + 'static,
    ) -> Self
    where
        B: Component,
        T: Component<Mutability = Mutable>,
        N: Number + PartialEq + 'static,
    {
        self.stats.push(Arc::new(StatInComponent { stat, base, field, queries: None.into() }));
        self
    }

    /// Gives each active effect a child entity, for particles, sounds and icons. `make` returns the
    /// child's bundle, or `None` for an effect that needs no cue. It can read assets from the world.
    ///
    /// The child has a [`Cue`](crate::bevy::Cue). It is despawned when its effect ends or goes dormant,
    /// or its parent is disabled. It is made anew if the effect's payload, level or rules change.
    ///
    /// ```
    /// use bevy_app::Update;
    /// use bevy_ecs::prelude::Component;
    /// use statusfx::bevy::EffectsPlugin;
    ///
    /// statusfx::effects! {
    ///     enum Fx { Burn, Frozen }
    ///     type Data = &'static str; // the path of an icon
    /// }
    ///
    /// #[derive(Component)]
    /// struct Icon(&'static str);
    ///
    /// let plugin =
    ///     EffectsPlugin::<Fx>::new(Update).with_cue(|effect, _| Some(Icon(effect.rule.data()?)));
    /// ```
    #[must_use]
    pub fn with_cue<B: Bundle>(
        mut self,
        make: impl Fn(&LiveEffect<'_, E, Entity>, &World) -> Option<B> + Send + Sync + 'static,
    ) -> Self
    where
        E: PartialEq,
    {
        self.cues.push(Arc::new(Cues::new(make)));
        self
    }

    /// Maps the entities in an effect's own fields whenever its source is mapped, as on loading a
    /// scene. This holds for the type `E` from now on, in every world.
    ///
    /// ```
    /// use bevy_app::Update;
    /// use bevy_ecs::entity::{Entity, MapEntities};
    /// use statusfx::bevy::EffectsPlugin;
    ///
    /// statusfx::effects! {
    ///     #[derive(MapEntities)]
    ///     enum Fx { Taunt { #[entities] by: Entity } as payload }
    /// }
    ///
    /// let plugin = EffectsPlugin::<Fx>::new(Update).with_mapped_fields();
    /// ```
    #[must_use]
    pub fn with_mapped_fields(self) -> Self
    where
        E: MapEntities,
    {
        map_fields_of::<E>();
        self
    }

    /// Keeps a [`StatusReadout`](crate::bevy::StatusReadout) on each entity, for inspectors. It
    /// visits them all on every frame.
    #[must_use]
    pub fn with_readout(self) -> Self {
        Self { has_readout: true, ..self }
    }
}

#[cfg(feature = "bevy_asset")]
impl<E> EffectsPlugin<E>
where
    E: Effect<Time: crate::catalog::CatalogTime, Data: serde::de::DeserializeOwned>
        + Send
        + Sync
        + 'static,
{
    /// Takes the rules from a `.toml`, `.ron` or `.json` asset, and again whenever it is reloaded.
    /// Call it again to lay a further file over the first, as [`Catalog::new`](crate::Catalog::new) does.
    ///
    /// Effects and commands wait until every file has loaded. A bad or missing file leaves the old
    /// rules in force, and [`EffectRules::failure`] says why. Add Bevy's `AssetPlugin` first.
    ///
    /// ```
    /// use bevy_app::FixedUpdate;
    /// use statusfx::bevy::EffectsPlugin;
    ///
    /// statusfx::effects! { enum Fx { Poison, .. } }
    ///
    /// let plugin = EffectsPlugin::<Fx>::new(FixedUpdate).with_catalog("effects.toml");
    /// ```
    #[must_use]
    pub fn with_catalog(mut self, path: impl Into<bevy_asset::AssetPath<'static>>) -> Self {
        self.files.add(path.into());
        self
    }

    /// As [`with_catalog`](Self::with_catalog), with the files laid over rules written in Rust.
    #[must_use]
    pub fn with_catalog_over(
        mut self,
        code: crate::RulesBuilder<E>,
        path: impl Into<bevy_asset::AssetPath<'static>>,
    ) -> Self
    where
        E::Time: Send + Sync,
    {
        self.files.set_base_rules(code);
        self.with_catalog(path)
    }
}

impl<E: Effect + Send + Sync + 'static> Plugin for EffectsPlugin<E> {
    fn build(&self, app: &mut App) {
        let rules = self.rules.clone().or_else(|| (!E::OPEN).then(Rules::default));
        let setup = rules.map(|rules| Setup::new(rules, self.rules.is_none()));
        app.insert_resource(EffectRules::new(setup))
            .init_resource::<Backlog<E>>()
            .add_systems(PreUpdate, Backlog::<E>::run.ambiguous_with_all());
        #[cfg(feature = "bevy_asset")]
        self.files.load(app, self.rules.is_some());

        // Stats go first, so that the observers of markers and cues find them up to date.
        let stats = self.stats.iter().map(|stat| stat.clone() as Arc<dyn ComponentSync>);
        self.markers.iter().for_each(|marker| marker.claim(app.world_mut()));
        let markers =
            self.markers.iter().map(|marker| Arc::new(marker.clone()) as Arc<dyn ComponentSync>);
        let syncs = ComponentSyncs(stats.chain(markers).chain(self.cues.iter().cloned()).collect());
        add_runner::<StatusEffects<E>>(app, self.step, syncs);
        if !self.cues.is_empty() {
            despawn_copies(app);
        }
        if self.has_readout {
            let stats = self.stats.clone();
            add_readout(app, move |effects, entity, out| describe(effects, entity, &stats, out));
        }
        E::__register_for_scenes(app);
        for entity in holders::<StartingEffects<E>>(app.world_mut()) {
            start::<E>(app.world_mut(), entity);
        }
    }
}
