/// Declares a game's effects, with the tags, stats, groups and signals that go with them.
///
/// The first enum is the effect. After it, name only what the game uses, in any order:
///
/// ```
/// statusfx::effects! {
///     pub enum Fx { Stun, Burn }
///     pub enum StatusTag: Tag { Debuff, Stunned }
///     pub enum Attr: Stat { Speed, Armour }
///     pub enum Family: Group { Slows }
///     pub enum GameSignal: Signal { Hit, TurnStart }
///     type Time = u32; // turns; `f32` seconds if left out
///     type Data = &'static str; // what each rule carries for the game
/// }
///
/// // A second kind of effect can share a type that is already declared.
/// statusfx::effects! {
///     enum Weather { Rain }
///     type Stat = Attr;
/// }
/// ```
///
/// Each enum gets `Clone`, `Debug` and `PartialEq`. One with no fields gets `Copy`, `Eq` and `Hash`
/// too. Put a `#[derive]` on it for any others. With the `serde` feature, end an enum with `..` to
/// let files add to it: it gets the variant `Named(Name)`.
///
/// An effect's variant may have fields. Say what they mean. With `as payload` they are data that the
/// effect carries, and every `Burn` is the same effect. With `as identity` they are part of what the
/// effect is, and unequal values are separate effects under one rule.
///
/// ```
/// use statusfx::{Effect, EffectSet, Rules};
///
/// #[derive(Clone, Debug, PartialEq)]
/// enum Element { Fire, Ice }
/// statusfx::effects! {
///     enum Fx { Burn { damage: u32 } as payload, Resist(Element) as identity }
/// }
/// let mut hero = EffectSet::<Fx>::with_rules(&Rules::default());
///
/// hero.apply(Fx::Burn { damage: 2 }.lasting(5.0));
/// hero.apply(Fx::Resist(Element::Fire).lasting(5.0));
/// assert!(hero.has(Fx::Burn { damage: 9 }));
/// assert!(!hero.has(Fx::Resist(Element::Ice)));
/// ```
///
/// Fields with neither keyword do not compile, and tags, stats, groups and signals have no fields:
///
/// ```compile_fail
/// statusfx::effects! { enum Fx { Burn { damage: u32 } } }
/// ```
///
/// ```compile_fail
/// statusfx::effects! {
///     enum Fx { Stun }
///     enum Attr: Stat { Resistance(u8) as identity }
/// }
/// ```
///
/// Each role has one type:
///
/// ```compile_fail,E0428
/// statusfx::effects! {
///     enum Fx { Stun }
///     enum Cc: Tag { Stunned }
///     enum Element: Tag { Fire }
/// }
/// ```
///
/// A tag, stat, group or signal of any other type does not compile:
///
/// ```compile_fail,E0308
/// statusfx::effects! {
///     enum Fx { Stun }
///     enum Cc: Tag { Stunned }
/// }
/// statusfx::effects! {
///     enum Spell { Bolt }
///     enum Element: Tag { Fire }
/// }
/// let set = statusfx::EffectSet::<Fx>::with_rules(&Default::default());
/// set.has_tag(Element::Fire);
/// ```
///
/// ```compile_fail,E0308
/// statusfx::effects! {
///     enum Fx { Stun }
///     enum Cc: Tag { Stunned }
///     enum Attr: Stat { Speed }
/// }
/// let set = statusfx::EffectSet::<Fx>::with_rules(&Default::default());
/// set.stat(Cc::Stunned, 100);
/// ```
///
/// ```compile_fail,E0308
/// statusfx::effects! {
///     enum Fx { Stun }
///     enum Cc: Tag { Stunned }
///     enum Family: Group { Slows }
/// }
/// let rule = statusfx::Rule::<Fx>::new().group(Cc::Stunned);
/// ```
#[macro_export]
macro_rules! effects {
    ($(#[$meta:meta])* $vis:vis enum $effect:ident { $($variants:tt)* } $($rest:tt)*) => {
        $crate::__effects!(enum Effect [$(#[$meta])*] $vis $effect { $($variants)* });
        $crate::__effects!(
            impl [$effect] [
                f32,
                !,
                !,
                !,
                !,
                ()
            ] $($rest)*
        );
    };
    ($($other:tt)*) => {
        ::core::compile_error!("the effect comes first, with no role: `enum Fx { .. }`");
    };
}

/// The steps of [`effects!`], apart so that its documentation does not show them.
#[doc(hidden)]
#[macro_export]
macro_rules! __effects {
    (enum $role:ident [$($meta:tt)*] $vis:vis $name:ident {
        $($(#$attr:tt)* $variant:ident),* $(,)?
    }) => {
        $crate::__effects!(
            define [#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)] $($meta)*] $vis $name []
            $([$($attr)*] $variant [] [])*
        );
    };
    (enum $role:ident [$($meta:tt)*] $vis:vis $name:ident { $($(#$attr:tt)* $variant:ident,)* .. }) => {
        $crate::__effects!(
            define [#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)] $($meta)*] $vis $name [Named]
            $([$($attr)*] $variant [] [])*
        );
    };
    (enum Effect [$($meta:tt)*] $vis:vis $name:ident {
        $($(#$attr:tt)* $variant:ident $(($($tuple:tt)*))? $({$($field:tt)*})? $(as $meaning:ident)?),* $(,)?
    }) => {
        $crate::__effects!(
            define [#[derive(Clone, Debug, PartialEq)] $($meta)*] $vis $name []
            $([$($attr)*] $variant [$(($($tuple)*))? $({$($field)*})?] [$($meaning)?])*
        );
    };
    (enum Effect [$($meta:tt)*] $vis:vis $name:ident {
        $($(#$attr:tt)* $variant:ident $(($($tuple:tt)*))? $({$($field:tt)*})? $(as $meaning:ident)?,)* ..
    }) => {
        $crate::__effects!(
            define [#[derive(Clone, Debug, PartialEq)] $($meta)*] $vis $name [Named]
            $([$($attr)*] $variant [$(($($tuple)*))? $({$($field)*})?] [$($meaning)?])*
        );
    };
    (enum Effect $meta:tt $vis:vis $name:ident $variants:tt) => {
        ::core::compile_error!(
            "a variant is a name, or a name with fields and then `as payload` or `as identity`; it has no `= number`"
        );
    };
    (enum $role:ident $meta:tt $vis:vis $name:ident $variants:tt) => {
        ::core::compile_error!(
            "a tag, stat, group or signal is a plain name, with no fields and no `= number`: write `FireResistance` for `Resistance(Fire)`"
        );
    };

    (define [$($meta:tt)*] $vis:vis $name:ident [$($open:ident)?]
        $([$($attr:tt)*] $variant:ident [$($fields:tt)?] $meaning:tt)*
    ) => {
        $($meta)*
        $vis enum $name {
            $($(#$attr)* $variant $($fields)?,)*
            $(
                /// One that a file adds.
                $open($crate::Name),
            )?
        }

        // A `cfg` can leave a variant out, and a macro cannot write one arm of a `match`. So each
        // variant is a statement here, and the optimizer makes one table of them.
        #[allow(irrefutable_let_patterns, unreachable_code, clippy::all)]
        const _: () = {
            #[allow(non_camel_case_types, dead_code)]
            enum __Written { $($variant),* }

            const __IS_ON: &[bool] = &[$($crate::__effects!(is_on $($attr)*)),*];
            // Each written variant's kind, the names of those that are on, and their count.
            const __TABLE: &([u64; __IS_ON.len()], [&str; __IS_ON.len()], usize) = &{
                let (mut kinds, mut names) = ([0; __IS_ON.len()], [$(::core::stringify!($variant)),*]);
                let (mut written, mut count) = (0, 0);
                while written < __IS_ON.len() {
                    (kinds[written], names[count]) = (count as u64, names[written]);
                    count += __IS_ON[written] as usize;
                    written += 1;
                }
                (kinds, names, count)
            };

            impl $crate::Kind for $name {
                const NAMES: &'static [&'static str] = __TABLE.1.split_at(__TABLE.2).0;
                $(const OPEN: bool = !::core::stringify!($open).is_empty();)?

                #[inline]
                fn kind(&self) -> u64 {
                    $($crate::__effects!(if_on [$($attr)*] {
                        if let Self::$variant { .. } = *self {
                            return const { __TABLE.0[__Written::$variant as usize] };
                        }
                    });)*
                    $(if let Self::$open(name) = self {
                        return $crate::Kind::kind(name);
                    })?
                    ::core::unreachable!()
                }

                #[inline]
                fn from_kind(_kind: u64) -> ::core::option::Option<Self> {
                    $($crate::__effects!(if_on [$($attr)*] {
                        if _kind == const { __TABLE.0[__Written::$variant as usize] } {
                            return $crate::__effects!(value $variant [$($fields)?]);
                        }
                    });)*
                    $(return $crate::Kind::from_kind(_kind).map(Self::$open);)?
                    ::core::option::Option::None
                }

                #[inline]
                fn same_as(&self, other: &Self) -> bool {
                    $($crate::__effects!(if_on [$($attr)*] {
                        if $crate::__effects!(is_identity $variant [$($fields)?] $meaning) {
                            if let Self::$variant { .. } = *self {
                                return self == other;
                            }
                        }
                    });)*
                    $crate::Kind::kind(self) == $crate::Kind::kind(other)
                }
            }
        };
    };
    (is_on) => { true };
    (is_on [cfg $condition:tt] $($rest:tt)*) => { ::core::cfg! $condition && $crate::__effects!(is_on $($rest)*) };
    (is_on $other:tt $($rest:tt)*) => { $crate::__effects!(is_on $($rest)*) };
    (if_on [] $body:tt) => { $body };
    (if_on [[cfg $condition:tt] $($rest:tt)*] $body:tt) => {
        #[cfg $condition]
        { $crate::__effects!(if_on [$($rest)*] $body); };
    };
    (if_on [$other:tt $($rest:tt)*] $body:tt) => { $crate::__effects!(if_on [$($rest)*] $body); };
    (is_identity $variant:ident [] []) => { false };
    (is_identity $variant:ident [$fields:tt] [payload]) => { false };
    (is_identity $variant:ident [$fields:tt] [identity]) => { true };
    (is_identity $variant:ident [] $meaning:tt) => {
        ::core::compile_error!(::core::concat!("`", ::core::stringify!($variant), "` has no fields, so it takes no `as`"))
    };
    (is_identity $variant:ident $fields:tt $meaning:tt) => {
        ::core::compile_error!(::core::concat!(
            "say what the fields of `", ::core::stringify!($variant), "` mean. Write `as payload` after \
             them if they are data that one effect carries, as in `Burn { damage: u32 } as payload`: every \
             burn is then the same effect. Write `as identity` if unequal values are separate effects, \
             as in `Resist(Element) as identity`: resisting fire is then not resisting ice"
        ))
    };
    (value $variant:ident []) => { ::core::option::Option::Some(Self::$variant) };
    (value $variant:ident $fields:tt) => { ::core::option::Option::None };

    (impl [$effect:ident $($role:ident)*] [$time:ty, $tag:ty, $stat:ty, $group:ty, $signal:ty, $data:ty]) => {
        // A role that is given twice is an error here, at the game's own words.
        const _: () = {
            #[allow(dead_code)]
            enum OneTypeForEachRole { $($role),* }
        };

        impl $crate::Effect for $effect {
            type Time = $time;
            type Tag = $tag;
            type Stat = $stat;
            type Group = $group;
            type Signal = $signal;
            type Data = $data;

            const PATH: ::core::option::Option<&'static str> = ::core::option::Option::Some(
                ::core::concat!(::core::module_path!(), "::", ::core::stringify!($effect)),
            );

            #[inline]
            fn __register_for_scenes(app: &mut dyn ::core::any::Any) {
                #[allow(unused_imports)]
                use $crate::__NotInScenes as _;
                $crate::__Scenes::<Self>::register(app);
            }
        }
    };
    (impl [$effect:ident $($seen:ident)*] $types:tt
        $(#[$meta:meta])* $vis:vis enum $name:ident: $role:ident $variants:tt $($rest:tt)*
    ) => {
        $crate::__effects!(enum $role [$(#[$meta])*] $vis $name $variants);
        $crate::__effects!(select $effect $role $name);
        $crate::__effects!(impl [$effect $($seen)*] $types type $role = $name; $($rest)*);
    };
    (impl [$($seen:ident)*] $types:tt type $role:ident = $new:ty; $($rest:tt)*) => {
        $crate::__effects!(set [$($seen)* $role] $types $role $new; $($rest)*);
    };
    (set $e:tt [$a:ty, $($others:ty),*] Time $new:ty; $($rest:tt)*) => {
        $crate::__effects!(impl $e [$new, $($others),*] $($rest)*);
    };
    (set $e:tt [$a:ty, $b:ty, $($others:ty),*] Tag $new:ty; $($rest:tt)*) => {
        $crate::__effects!(impl $e [$a, $new, $($others),*] $($rest)*);
    };
    (set $e:tt [$a:ty, $b:ty, $c:ty, $($others:ty),*] Stat $new:ty; $($rest:tt)*) => {
        $crate::__effects!(impl $e [$a, $b, $new, $($others),*] $($rest)*);
    };
    (set $e:tt [$a:ty, $b:ty, $c:ty, $d:ty, $f:ty, $g:ty] Group $new:ty; $($rest:tt)*) => {
        $crate::__effects!(impl $e [$a, $b, $c, $new, $f, $g] $($rest)*);
    };
    (set $e:tt [$a:ty, $b:ty, $c:ty, $d:ty, $f:ty, $g:ty] Signal $new:ty; $($rest:tt)*) => {
        $crate::__effects!(impl $e [$a, $b, $c, $d, $new, $g] $($rest)*);
    };
    (set $e:tt [$a:ty, $b:ty, $c:ty, $d:ty, $f:ty, $g:ty] Data $new:ty; $($rest:tt)*) => {
        $crate::__effects!(impl $e [$a, $b, $c, $d, $f, $new] $($rest)*);
    };

    (select $effect:ident Tag $name:ident) => {
        impl<__Src> ::core::convert::From<$name> for $crate::Select<$effect, __Src> {
            #[inline]
            fn from(tag: $name) -> Self {
                Self::tag(tag)
            }
        }
    };
    (select $effect:ident $role:ident $name:ident) => {};

    ($($other:tt)*) => {
        ::core::compile_error!(
            "after the effect come `enum Name: Role { .. }` and `type Role = Type;`, where a role \
             is `Tag`, `Stat`, `Group`, `Signal`, `Time` or `Data`"
        );
    };
}
