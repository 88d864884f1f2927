//! Makes a plugin's rules from catalog files, and again whenever one of them changes.

use alloc::{boxed::Box, sync::Arc, vec::Vec};

use bevy_app::{App, PreUpdate};
use bevy_asset::{AssetEvent, AssetLoadError, AssetLoadFailedEvent, AssetPath, Assets, Handle};
use bevy_ecs::prelude::{Command, Commands, IntoScheduleConfigs, MessageReader, Res, World};
use derive_where::derive_where;
use serde::de::DeserializeOwned;

use super::catalog_asset::{CatalogFailure, CatalogText};
use super::commands::set_rules;
use super::rules::EffectRules;
use crate::call::Effect;
use crate::catalog::{Catalog, CatalogError, CatalogFile, CatalogTime};
use crate::rules::{Rules, RulesBuilder};

type Overlay<E> =
    dyn Fn(&[CatalogFile<<E as Effect>::Data>]) -> Result<Catalog<E>, CatalogError> + Send + Sync;

/// What a plugin makes its catalog of.
#[derive_where(Default)]
pub(super) struct Files<E: Effect> {
    /// Lays the files over the rules from code, if there are any.
    overlay: Option<Arc<Overlay<E>>>,
    paths: Vec<AssetPath<'static>>,
    /// A pointer, since only a plugin with a catalog has the bounds that it needs.
    watch: Option<fn(&Self, &mut App)>,
}

struct File {
    path: AssetPath<'static>,
    handle: Handle<CatalogText>,
    /// Why its last load failed. Bevy then keeps the text from the load before.
    error: Option<AssetLoadError>,
}

impl<E: Effect + Send + Sync + 'static> Files<E> {
    pub fn load(&self, app: &mut App, has_rules: bool) {
        let Some(watch) = self.watch else { return };
        assert!(
            !has_rules,
            "a catalog would replace `with_rules`: use `with_catalog_over` for both"
        );
        app.world_mut().resource_mut::<EffectRules<E>>().setup = None;
        watch(self, app);
    }
}

impl<E: Effect<Time: CatalogTime, Data: DeserializeOwned> + Send + Sync + 'static> Files<E> {
    pub fn add(&mut self, path: AssetPath<'static>) {
        self.paths.push(path);
        self.watch = Some(Self::watch);
    }

    pub fn set_base_rules(&mut self, code: RulesBuilder<E>)
    where
        E::Time: Send + Sync,
    {
        self.overlay = Some(Arc::new(move |files| Catalog::new(&code, files)));
    }

    fn watch(&self, app: &mut App) {
        let load = |path: &AssetPath<'static>| File {
            path: path.clone(),
            handle: CatalogText::load(app, path),
            error: None,
        };
        let mut files: Vec<_> = self.paths.iter().map(load).collect();
        let files_only =
            || -> Arc<Overlay<E>> { Arc::new(|files| Catalog::new(&Rules::builder(), files)) };
        let overlay = self.overlay.clone().unwrap_or_else(files_only);

        let rebuild =
            move |mut loads: MessageReader<'_, '_, AssetEvent<CatalogText>>,
                  mut failures: MessageReader<'_, '_, AssetLoadFailedEvent<CatalogText>>,
                  texts: Res<'_, Assets<CatalogText>>,
                  mut commands: Commands<'_, '_>| {
                let loads = loads.read().filter_map(|event| match *event {
                    AssetEvent::Added { id } | AssetEvent::Modified { id } => Some((id, None)),
                    _ => None,
                });
                let mut has_changed = false;
                for (id, error) in
                    failures.read().map(|event| (event.id, Some(&event.error))).chain(loads)
                {
                    for file in files.iter_mut().filter(|file| file.handle.id() == id) {
                        (file.error, has_changed) = (error.cloned(), true);
                    }
                }
                if has_changed {
                    let result = build(&files, &texts, &*overlay);
                    commands.queue(move |world: &mut World| install_catalog(world, result));
                }
            };
        app.add_systems(PreUpdate, rebuild.ambiguous_with_all());
    }
}

/// `None` while a file is still loading.
type BuildResult<E> = Result<Option<Catalog<E>>, CatalogFailure>;

fn build<E: Effect<Data: DeserializeOwned>>(
    files: &[File],
    texts: &Assets<CatalogText>,
    overlay: &Overlay<E>,
) -> BuildResult<E> {
    let mut parsed = Vec::new();
    for File { path, handle, error } in files {
        if let Some(error) = error.clone().map(Box::new) {
            return Err(CatalogFailure::Unreadable { path: path.clone(), error });
        }
        let file = texts.get(handle).map(|text| text.parse(path)).transpose();
        parsed.extend(
            file.map_err(|error| CatalogFailure::Invalid { paths: [path.clone()].into(), error })?,
        );
    }
    let catalog = (parsed.len() == files.len()).then(|| overlay(&parsed)).transpose();
    let paths = || files.iter().map(|file| file.path.clone()).collect();
    catalog.map_err(|error| CatalogFailure::Invalid { paths: paths(), error })
}

fn install_catalog<E: Effect + Send + Sync + 'static>(world: &mut World, result: BuildResult<E>) {
    let mut rules = world.resource_mut::<EffectRules<E>>();
    rules.failure = result.as_ref().err().inspect(|failure| log::error!("{failure}")).cloned();
    if let Ok(Some(catalog)) = result {
        let swap = set_rules(catalog.rules());
        rules.catalog = Some(catalog);
        swap.apply(world);
    }
}

impl<E: Effect + Send + Sync> EffectRules<E> {
    /// The catalog that was last loaded, to look up what its files name.
    pub fn catalog(&self) -> Option<&Catalog<E>> {
        self.catalog.as_ref()
    }

    /// Why the catalog's files, as they are now, are not in force. It is `None` while they load, and
    /// again once they are mended. A loading screen waits for this or for [`get`](Self::get).
    pub fn failure(&self) -> Option<&CatalogFailure> {
        self.failure.as_ref()
    }
}
