//! Saves of a game's own types, opened by a later build of the game.

use serde::{Deserialize, Serialize, Serializer, de::DeserializeOwned};
use statusfx::{Change, Effect, EffectSet, Kind, LoadError, Reapply, Rule, Rules};
use statusfx_harness::formats::Format;

use crate::game::{self, HERO, busy_table};

statusfx::effects! {
    #[derive(Serialize, Deserialize)]
    enum Before { Stun, Burn { damage: u32 } as payload, Hex(String, f64) as payload, Wet }
    enum TagBefore: Tag { Stunned, Soaked }
}

/// A save of all four effects, with their events pending.
fn write_save(format: Format) -> Vec<u8> {
    let rules = Rules::builder()
        .effect(Before::Stun, Rule::new().grants(TagBefore::Stunned))
        .effect(Before::Wet, Rule::new().grants(TagBefore::Soaked))
        .ladder(TagBefore::Stunned, [1.0, 0.5], 15.0);
    let mut set = EffectSet::<Before>::with_rules(&rules.build().unwrap());
    let hex = Before::Hex("(\"é\")".into(), 0.1 + 0.2);
    for effect in [Before::Stun, Before::Burn { damage: 7 }, hex, Before::Wet] {
        set.apply(effect.lasting(4.0));
    }
    format.write(&set.save())
}

type Opened<E> = (EffectSet<E>, Vec<String>);

fn open_save<E: Effect + Serialize + DeserializeOwned>(
    bytes: &[u8],
    format: Format,
    rules: &Rules<E>,
) -> Result<Opened<E>, LoadError> {
    let mut set = EffectSet::with_rules(rules);
    let retired = set.load(format.read(bytes).unwrap())?.retired;
    Ok((set, retired))
}

fn list_effects<E: Effect>(set: &EffectSet<E>) -> Vec<E> {
    set.iter().map(|live| live.effect.clone()).collect()
}

#[test]
fn removed_variants_are_named_and_the_rest_carry_on_in_any_order() {
    statusfx::effects! {
        #[derive(Serialize, Deserialize)]
        enum After { Added, Wet, Hex(String, f64) as payload }
        enum TagAfter: Tag { Soaked }
    }
    let rules = Rules::builder().effect(After::Wet, Rule::new().grants(TagAfter::Soaked));
    let rules = rules.build().unwrap();
    for format in Format::ALL {
        let (mut set, retired) = open_save(&write_save(format), format, &rules).unwrap();
        assert_eq!(retired, ["Burn", "Stun"]);
        assert_eq!(list_effects(&set), [After::Hex("(\"é\")".into(), 0.1 + 0.2), After::Wet]);
        let changes: Vec<_> = set.events().map(|event| event.change).collect();
        assert_eq!(
            changes,
            [Change::Started, Change::Started, Change::TagGained(TagAfter::Soaked)]
        );
    }
}

#[test]
fn renamed_variants_keep_their_fields_their_ladder_and_their_events() {
    statusfx::effects! {
        #[derive(Serialize, Deserialize)]
        #[serde(rename_all = "kebab-case")]
        enum After {
            WildFire { damage: u32, #[serde(default)] spreads: bool } as payload,
            Daze,
            Hex,
            Wet { #[serde(default)] litres: u8 } as payload,
        }
        enum TagAfter: Tag { Soaked, Stunned }
    }
    let daze = Rule::new().grants(TagAfter::Stunned).formerly("Stun");
    let rules = Rules::builder()
        .effect(After::WildFire { damage: 0, spreads: true }, Rule::new().formerly("Burn"))
        .effect(After::Daze, daze.reapply(Reapply::Extend))
        .ladder(TagAfter::Stunned, [1.0, 0.5], 15.0);
    let rules = rules.build().unwrap();
    for format in Format::ALL {
        let (mut set, retired) = open_save(&write_save(format), format, &rules).unwrap();
        let fire = After::WildFire { damage: 7, spreads: false };
        assert_eq!(list_effects(&set), [After::Daze, fire, After::Hex, After::Wet { litres: 0 }]);
        assert!(retired.is_empty());
        let gained = set.events().nth(1).unwrap();
        assert_eq!(
            (gained.effect, gained.change),
            (After::Daze, Change::TagGained(TagAfter::Stunned))
        );
        set.apply(After::Daze.lasting(4.0));
        assert_eq!(set.get(After::Daze).unwrap().remaining, 6.0);

        let again = open_save(&format.write(&set.save()), format, &rules).unwrap().0;
        assert_eq!(list_effects(&again), list_effects(&set));
    }
}

#[test]
fn fields_that_no_longer_fit_are_an_error_that_names_them() {
    statusfx::effects! {
        #[derive(Serialize, Deserialize)]
        enum After { Burn { damage: u32, element: u8 } as payload }
    }
    let rules = Rules::<After>::default();
    let error =
        open_save(&write_save(Format::Postcard), Format::Postcard, &rules).unwrap_err().to_string();
    assert!(error.contains("`Burn`") && error.contains("element"), "{error}");
}

macro_rules! impl_effect {
    ($type:ty, |$this:pat_param| $kind:expr, |$number:pat_param| $value:expr) => {
        impl Kind for $type {
            fn kind(&self) -> u64 {
                let $this = self;
                $kind
            }
            fn from_kind($number: u64) -> Option<Self> {
                $value
            }
        }
        impl Effect for $type {
            type Time = u32;
            type Tag = Spell;
            type Stat = !;
            type Group = !;
            type Signal = !;
            type Data = ();
        }
    };
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
struct Spell(u32);

impl_effect!(Spell, |spell| spell.0.into(), |kind| kind.try_into().ok().map(Spell));

#[test]
fn ids_with_no_names_are_saved_as_they_are() {
    let rules =
        |id, rule: Rule<_>| Rules::builder().effect(Spell(id), rule.grants(Spell(9))).build();
    let mut set = EffectSet::<Spell>::with_rules(&rules(133, Rule::new()).unwrap());
    set.apply(Spell(133).lasting(4));
    set.apply(Spell(5).lasting(4));
    for format in Format::ALL {
        let bytes = format.write(&set.save());
        let mut same = open_save(&bytes, format, set.rules()).unwrap().0;
        assert!(same.tick(9).eq(set.clone().tick(9)));
        let renamed = rules(200, Rule::new().formerly("Spell(133)")).unwrap();
        assert_eq!(
            list_effects(&open_save(&bytes, format, &renamed).unwrap().0),
            [Spell(200), Spell(5)]
        );
    }
}

#[test]
fn an_enum_with_no_names_goes_by_those_that_serde_gives() {
    #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
    enum First {
        Stun,
        Burn(u32),
        Hex { level: u8 },
    }
    #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
    enum Second {
        Burn(u32),
    }
    impl_effect!(
        First,
        |effect| match effect {
            First::Stun => 0,
            First::Burn(_) => 1,
            First::Hex { .. } => 2,
        },
        |_| None
    );
    impl_effect!(Second, |_| 0, |_| None);
    let mut set = EffectSet::<First>::with_rules(&Rules::default());
    for effect in [First::Stun, First::Burn(3), First::Hex { level: 2 }] {
        set.apply(effect.lasting(4));
    }
    for format in Format::ALL {
        let (set, retired) =
            open_save(&format.write(&set.save()), format, &Rules::default()).unwrap();
        assert_eq!(
            (list_effects(&set), retired),
            (vec![Second::Burn(3)], vec!["Hex".into(), "Stun".into()])
        );
    }
}

#[test]
fn an_effect_that_cannot_be_written_fails_the_save_and_not_a_later_load() {
    #[derive(Clone, Debug, Deserialize)]
    struct Handle;
    impl Serialize for Handle {
        fn serialize<S: Serializer>(&self, _: S) -> Result<S::Ok, S::Error> {
            Err(serde::ser::Error::custom("it has no path"))
        }
    }
    impl_effect!(Handle, |_| 0, |_| None);
    let mut set = EffectSet::<Handle>::with_rules(&Rules::default());
    set.apply(Handle.lasting(1));
    assert!(serde_json::to_string(&set.save()).unwrap_err().to_string().contains("no path"));
}

#[test]
fn a_save_that_needs_rules_is_refused_without_them() {
    let mut set = game::Set::with_rules(&Rules::default());
    let mut table = game::Sets::with_rules(&Rules::default());
    let errors =
        [set.load(busy_table().save_entity(HERO).unwrap()), table.load(busy_table().save())];
    assert!(
        errors
            .map(Result::unwrap_err)
            .iter()
            .all(|error| error.to_string().contains("rules first"))
    );
    assert!(set.is_empty() && table.is_empty());

    let plain = Rule::lasting(5.0);
    for rule in [plain.clone().stacks(5), plain.clone().charges(9.0), plain.period(1.0)] {
        let rules = Rules::builder().effect(game::Fx::Shield, rule).build().unwrap();
        let mut saved = game::Set::with_rules(&rules);
        saved.apply(game::Fx::Shield.stacks(5));
        assert!(set.load(saved.save()).is_err());
    }
}
