use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use statusfx::{Catalog, CatalogError, EffectId, EffectSet};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Sheet {
    name: String,
    damage: u32,
    icon_path: Option<String>,
    #[serde(default)]
    on_hit: Vec<Hit>,
    #[serde(default)]
    by_level: BTreeMap<u8, Colour>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
enum Hit {
    KnockBack,
    Heal(u16),
    Blast { radius: f32 },
    Mix(i8, bool),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Colour((u8, u8, u8));

type Book = Catalog<EffectId<f32, Sheet>>;

fn sheet_of_rot(catalog: Result<Book, CatalogError>) -> Sheet {
    let catalog = catalog.unwrap_or_else(|error| panic!("{error}"));
    catalog.rules().get(&catalog.effect("rot").unwrap()).unwrap().data().unwrap().clone()
}

#[test]
fn a_pulse_and_a_hud_row_reach_the_games_own_struct() {
    let text = "effects.rot = { duration = 2, period = 1, data = { name = 'Rot', damage = 7 } }";
    let catalog = Book::parse(text, toml::from_str).unwrap();
    let mut set = EffectSet::<_>::with_rules(catalog.rules());
    set.apply(catalog.effect("rot").unwrap());
    assert_eq!(set.iter().next().unwrap().rule.data().unwrap().name, "Rot");
    let damage = set.tick(9.0).map(|event| event.data().unwrap().damage as f32 * event.potency());
    assert_eq!(damage.sum::<f32>(), 14.0);
}

#[test]
fn data_reads_as_each_format_writes_it_and_as_people_type_it() {
    let mut sheet = Sheet {
        name: "Rot".into(),
        damage: 7,
        icon_path: None,
        on_hit: vec![Hit::KnockBack, Hit::Heal(3), Hit::Blast { radius: 2.0 }, Hit::Mix(-1, true)],
        by_level: [(2, Colour((1, 2, 3)))].into(),
    };
    for icon in [None, Some("rot.png".to_owned())] {
        sheet.icon_path = icon;
        let json = serde_json::json!({ "effects": { "rot": { "data": sheet } } }).to_string();
        assert_eq!(sheet_of_rot(Book::parse(&json, serde_json::from_str)), sheet);
        let ron = format!("(effects: {{\"rot\": (data: {})}})", ron::to_string(&sheet).unwrap());
        assert_eq!(sheet_of_rot(Book::parse(&ron, ron::from_str)), sheet);
    }
    let typed = "[effects.rot.DATA]\nName = 'Rot'\ndamage = 7.0\niconPath = 'rot.png'
        on_hit = ['knock_back', { heal = 3.0 }, { blast.radius = 2 }, { MIX = [-1, true] }]
        by_level.2 = [1, 2, 3.0]";
    assert_eq!(sheet_of_rot(Book::parse(typed, toml::from_str)), sheet);
}

#[test]
fn an_error_in_data_names_the_effect_the_field_and_the_line() {
    let toml = |lines: &str| {
        Book::parse(&format!("[effects.rot.data]\nname = 'Rot'\n{lines}"), toml::from_str)
    };
    let json = r#"{"effects": {"rot": {"data": {
        "damage": "7",
        "name": "Rot"}}}}"#;
    let ron = "(effects: {\"rot\": (data: (\nicon_path: \"rot.png\",\n))})";
    for (result, fragments) in [
        (toml("damage = -7"), ["line 3", "effects.rot.data.damage must be a whole number from 0"]),
        (toml("damage = 7.5"), ["line 3", "effects.rot.data.damage must be a whole number"]),
        (
            toml("damge = 7"),
            ["line 3", "effects.rot.data has no field `damge`; it may have `name`"],
        ),
        (toml(""), ["line 1", "effects.rot.data: missing field `damage`"]),
        (toml("on_hit = [\n'zap']"), ["line 4", "rot.data.on_hit must be one of `KnockBack`"]),
        (toml("on_hit = [{ heal = 'x' }]"), ["line 3", "rot.data.on_hit.Heal must be a whole"]),
        (Book::parse(json, serde_json::from_str), ["line 2", "effects.rot.data.damage must be"]),
        (Book::parse(ron, ron::from_str), ["2:", "effects.rot.data.icon_path: Expected option"]),
    ] {
        let error = result.unwrap_err().to_string();
        assert!(
            fragments.iter().all(|fragment| error.contains(fragment)),
            "{fragments:?}: {error}"
        );
    }
}

#[test]
fn a_game_with_no_data_type_passes_over_it() {
    for catalog in [
        crate::toml("effects.rot = { data = { name = 'Rot', a = [1, { b = 2 }] }, stacks = 2 }"),
        crate::json(r#"{"effects": {"rot": {"data": {"icon": null, "a": 1.5}, "stacks": 2}}}"#),
        crate::ron(r#"(effects: {"rot": (data: (a: [Fire, Heal(3)], b: Some(1)), stacks: 2)})"#),
    ] {
        assert_eq!(catalog.unwrap().rules().iter().next().unwrap().stack_limit(), 2);
    }
}

#[test]
fn what_serde_gathers_under_flatten_or_tag_is_typed_exactly() {
    #[derive(Debug, PartialEq, Deserialize)]
    struct Outer {
        #[serde(flatten)]
        art: Art,
        shape: Shape,
    }
    #[derive(Debug, PartialEq, Deserialize)]
    struct Art {
        icon_size: u32,
    }
    #[derive(Debug, PartialEq, Deserialize)]
    #[serde(tag = "kind")]
    enum Shape {
        Cone { reach: f32 },
    }
    let parse = |text: &str| Catalog::<EffectId<f32, Outer>>::parse(text, toml::from_str);
    let exact = "[effects.rot.data]\nicon_size = 7\nshape = { kind = 'Cone', reach = 2 }";
    let expected = Outer { art: Art { icon_size: 7 }, shape: Shape::Cone { reach: 2.0 } };
    assert_eq!(parse(exact).unwrap().rules().iter().next().unwrap().data(), Some(&expected));
    for (right, loose) in
        [("icon_size", "IconSize"), ("7", "7.0"), ("Cone", "cone"), ("reach", "Reach")]
    {
        let error = parse(&exact.replace(right, loose)).unwrap_err().to_string();
        assert!(error.contains("effects.rot.data"), "{loose}: {error}");
    }
}
