//! A payload that round-trips through the caller's format survives a save.

use std::collections::BTreeMap;
use std::net::Ipv4Addr;

use fastrand::Rng;
use serde::{Deserialize, Serialize};
use statusfx::{Effect, EffectSet, Rules};
use statusfx_harness::formats::Format;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Points(u32);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
enum Amount {
    PerLevel(Vec<u32>),
    Flat(Points),
    Element(Element),
    Address(Ipv4Addr),
    Range { min: f32, max: Option<f32> },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
enum Element {
    #[serde(rename = "core:fire")]
    Fire,
    Mixed(u8, char),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type")]
enum Tagged {
    Hit { points: Points, element: Element },
    Miss,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", content = "value")]
enum Adjacent {
    Points(Points),
    Nothing,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Flattened {
    #[serde(rename = "hit points")]
    hit_points: Points,
    #[serde(flatten)]
    rest: BTreeMap<String, Amount>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
enum Payload {
    Amount(Amount),
    Tagged(Tagged),
    Adjacent(Adjacent),
    Flattened(Flattened),
    Numbers(u128, i128, u64, i8, f32, f64),
    Nested(Option<Option<()>>, (u8,), [u8; 0]),
    Map(BTreeMap<(u8, bool), String>),
    List(Vec<Self>),
}

statusfx::effects! {
    #[derive(Serialize, Deserialize)]
    enum Fx {
        Hex(Payload) as payload,
        #[serde(rename = "core:bleed")]
        Bleed { damage: u32 } as payload,
    }
}

fn draw_payload(rng: &mut Rng) -> Payload {
    let element = if rng.bool() { Element::Fire } else { Element::Mixed(rng.u8(..), rng.char(..)) };
    let finite = |number: f64| if number.is_nan() { f64::NEG_INFINITY } else { number };
    let amount = match rng.u8(..5) {
        0 => Amount::PerLevel(vec![7; rng.usize(..3)]),
        1 => Amount::Flat(Points(rng.u32(..))),
        2 => Amount::Element(element.clone()),
        3 => Amount::Address(Ipv4Addr::LOCALHOST),
        _ => Amount::Range { min: rng.f32(), max: rng.bool().then_some(2.0) },
    };
    match rng.u8(..8) {
        0 => Payload::Amount(amount),
        1 => Payload::Tagged(if rng.bool() {
            Tagged::Miss
        } else {
            Tagged::Hit { points: Points(7), element }
        }),
        2 => Payload::Adjacent(if rng.bool() {
            Adjacent::Nothing
        } else {
            Adjacent::Points(Points(7))
        }),
        3 => Payload::Flattened(Flattened {
            hit_points: Points(1),
            rest: [("a b".into(), amount)].into(),
        }),
        4 => {
            let (narrow, wide) =
                (finite(f32::from_bits(rng.u32(..)).into()), finite(f64::from_bits(rng.u64(..))));
            Payload::Numbers(
                rng.u128(..) >> rng.u8(..128),
                rng.i128(..) >> rng.u8(..128),
                rng.u64(..),
                rng.i8(..),
                narrow as f32,
                wide,
            )
        }
        5 => Payload::Nested([None, Some(None), Some(Some(()))][rng.usize(..3)], (rng.u8(..),), []),
        6 => Payload::Map([((rng.u8(..), rng.bool()), format!("\"{}", rng.char(..)))].into()),
        _ => Payload::List((0..rng.u8(..3)).map(|_| draw_payload(rng)).collect()),
    }
}

#[track_caller]
fn assert_survives(effect: &Fx) {
    let mut set = EffectSet::<Fx>::with_rules(&Rules::default());
    set.apply(effect.clone().lasting(5.0));
    for format in Format::ALL {
        let mut loaded = EffectSet::<Fx>::with_rules(set.rules());
        loaded.load(format.round_trip(&set.save())).unwrap();
        assert_eq!(loaded.iter().next().unwrap().effect, effect);
        assert_eq!(loaded.events().next().unwrap().effect, *effect);
    }
}

#[test]
fn a_newtype_in_an_untagged_enum_does_not_load_as_a_list() {
    assert_survives(&Fx::Hex(Payload::Amount(Amount::Flat(Points(7)))));
}

#[test]
fn a_variant_whose_serde_name_is_no_identifier_survives() {
    assert_survives(&Fx::Bleed { damage: 7 });
}

#[test]
fn a_float_that_rounding_twice_would_change_survives() {
    assert_survives(&Fx::Hex(Payload::Numbers(u128::MAX, i128::MIN, 0, 0, 7.038531e-26, -0.0)));
}

#[test]
fn random_payloads_of_every_serde_representation_survive() {
    (0..400).for_each(|seed| assert_survives(&Fx::Hex(draw_payload(&mut Rng::with_seed(seed)))));
}
