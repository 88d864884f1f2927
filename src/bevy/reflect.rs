//! The components as opaque values for reflection, which goes through their serde form.
//!
//! Their type paths are written here, so that the game's types need no `Reflect` of their own.

use alloc::format;
use core::any::{Any, type_name};

use bevy_app::App;
pub(super) use bevy_ecs::reflect::ReflectComponent;
pub(super) use bevy_reflect::std_traits::ReflectDefault;
pub(super) use bevy_reflect::{ReflectDeserialize, ReflectSerialize};
use bevy_reflect::{TypePath, utility::GenericTypePathCell};
use serde::{Serialize, de::DeserializeOwned};

use super::{StatusEffects, StatusSlot};
use crate::call::{__Scenes, Effect};
use crate::slot::ExclusiveState;

macro_rules! type_path {
    ($component:ident, $($bounds:tt)*) => {
        impl<T: $($bounds)* + Send + Sync> TypePath for $component<T> {
            fn type_path() -> &'static str {
                static PATHS: GenericTypePathCell = GenericTypePathCell::new();
                PATHS.get_or_insert::<Self, _>(|| {
                    format!("statusfx::bevy::{}<{}>", stringify!($component), T::PATH.unwrap_or(type_name::<T>()))
                })
            }

            fn short_type_path() -> &'static str {
                static PATHS: GenericTypePathCell = GenericTypePathCell::new();
                PATHS.get_or_insert::<Self, _>(|| {
                    format!("{}<{}>", stringify!($component), T::PATH.unwrap_or(type_name::<T>()))
                })
            }
        }
    };
}

type_path!(StatusEffects, Effect);
type_path!(StatusSlot, ExclusiveState + Clone);

impl<E: Effect + Serialize + DeserializeOwned + Send + Sync + 'static> __Scenes<E> {
    #[doc(hidden)]
    pub fn register(app: &mut dyn Any) {
        app.downcast_mut().map(App::register_type::<StatusEffects<E>>);
    }
}
