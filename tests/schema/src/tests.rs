use serde_json::Value;
use statusfx::{Catalog, CatalogFile, EffectId};

const PUBLISHED: &str = include_str!("../../../docs/catalog.schema.json");
const EVERY_FIELD: &str = include_str!("../../../src/catalog/translate/every_field.toml");

fn validate(catalog: &Value) -> Result<(), String> {
    let (mut compiler, mut schemas) = (boon::Compiler::new(), boon::Schemas::new());
    compiler.add_resource("catalog.json", serde_json::from_str(PUBLISHED).unwrap()).unwrap();
    let schema = compiler.compile("catalog.json", &mut schemas).unwrap();
    schemas.validate(catalog, schema).map_err(|error| format!("{error:#}"))
}

fn json(toml: &str) -> Value {
    serde_json::to_value(toml::from_str::<toml::Value>(toml).unwrap()).unwrap()
}

fn reads(catalog: &Value) -> bool {
    CatalogFile::<()>::parse(&catalog.to_string(), serde_json::from_str).is_ok()
}

#[test]
fn the_published_schema_is_current() {
    let renew = "cargo run --manifest-path tests/schema/Cargo.toml > docs/catalog.schema.json";
    assert!(crate::schema() == PUBLISHED, "run `{renew}`");
}

#[test]
fn a_validator_accepts_the_samples() {
    for sample in [
        json(EVERY_FIELD),
        json(include_str!("../../samples/catalog.toml")),
        json(include_str!("../../games/veloren.toml")),
        json(include_str!("../../fuzz/rules.toml")),
        json(include_str!("../../../examples/horde/effects.toml")),
        json(include_str!("../../../examples/timeline/duel.toml"))["catalog"].take(),
    ] {
        assert_eq!((validate(&sample), reads(&sample)), (Ok(()), true));
    }
}

#[test]
fn a_validator_rejects_what_the_reader_does() {
    for (right, wrong) in [
        ("pulse_on_apply", "pulse_on_aply"),
        ("signals", "signal"),
        ("ties_to_longer", "ties_to_long"),
        ("diminishing", "diminishes"),
        ("times_amount", "times_amout"),
        ("when.signal", "when.sginal"),
        ("first = 2", "frist = 2"),
        ("\"strongest\"", "\"stronger\""),
        ("\"end\"", "\"stop\""),
        ("\"instant\"", "\"at_once\""),
        ("level = 2", "level = 256"),
        ("share = 1", "part = 1"),
        ("at_least", "at_lest"),
        ("except", "but"),
        ("watch = true", "watch = 1"),
        ("stacks = 3", "stacks = 2.5"),
    ] {
        let catalog = json(&EVERY_FIELD.replace(right, wrong));
        assert!(validate(&catalog).is_err() && !reads(&catalog), "{wrong}");
    }
    let null = serde_json::json!({ "effects": { "rot": { "period": null } } });
    assert!(validate(&null).is_err() && !reads(&null));
}

#[test]
fn numbers_are_read_under_arbitrary_precision() {
    let text = r#"{"stats": {"speed": {"min": 0.5}}, "effects": {"rot": {"duration": 1.5,
        "stacks": 2.0, "data": [7.0, 0.25], "modifiers": {"speed": {"add": [-1.5, 1e1]}}}}}"#;
    let catalog = Catalog::<EffectId<f32, (u8, f64)>>::parse(text, serde_json::from_str).unwrap();
    let rot = catalog.rules().iter().next().unwrap();
    assert_eq!((rot.duration(), rot.stack_limit(), rot.data()), (Some(1.5), 2, Some(&(7, 0.25))));
    assert_eq!(rot.modifiers(2.0).next().unwrap().1.value(), 10.0);
}
