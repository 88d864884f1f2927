//! Prints the JSON schema of a catalog.

extern crate alloc;

#[path = "../../../src/catalog"]
#[allow(dead_code, unused_imports, reason = "only the shapes of the types matter here")]
mod catalog {
    pub mod file;
    pub mod read;
}
#[path = "../../../src/kinds/spelling.rs"]
mod kinds;
mod shapes;
#[cfg(test)]
mod tests;

use schemars::Schema;
use schemars::generate::SchemaSettings;
use schemars::transform::RecursiveTransform;
use serde_json::Value;

/// A field that is optional can be left out, but cannot be null.
fn without_null(schema: &mut Schema) {
    if let Some(Value::Array(types)) = schema.get_mut("type") {
        types.retain(|name| name != "null");
        if let [only] = &types[..] {
            let only = only.clone();
            schema.insert("type".into(), only);
        }
    }
    if let Some(Value::Array(choices)) = schema.get_mut("anyOf") {
        choices.retain(|choice| choice["type"] != "null");
        // Beside a `$ref`, this draft would ignore the description.
        if let [Value::Object(only)] = &choices[..]
            && !only.contains_key("$ref")
        {
            let only = only.clone();
            schema.remove("anyOf");
            schema.ensure_object().extend(only);
        }
    }
}

fn schema() -> String {
    // The draft that most editors know.
    let settings = SchemaSettings::draft07().with_transform(RecursiveTransform(without_null));
    let mut schema =
        settings.into_generator().into_root_schema_for::<catalog::file::Sections<()>>();
    schema.insert("title".into(), "statusfx catalog".into());
    format!("{:#}\n", schema.as_value())
}

fn main() {
    print!("{}", schema());
}
