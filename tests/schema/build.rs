//! Turns on the library's `derive(JsonSchema)`, for the files of it that this package compiles.

fn main() {
    println!("cargo::rustc-check-cfg=cfg(catalog_schema)");
    println!("cargo::rustc-cfg=catalog_schema");
}
