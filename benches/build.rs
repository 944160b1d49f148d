//! Writes the two types that are too long to keep as source.

use std::{env, fs, path::Path};

fn main() {
    let fields: String = (0..200).map(|n| format!("pub field_number_{n}: i64,")).collect();
    let variants: String = (0..5000).map(|n| format!("Variant{n},")).collect();
    let source = format!(
        "#[derive(Reflect, Debug, Default)] pub struct Broad {{ {fields} }}
         #[derive(Reflect, Debug)] #[allow(dead_code)] pub enum Long {{ {variants} }}"
    );
    fs::write(Path::new(&env::var("OUT_DIR").unwrap()).join("large.rs"), source).unwrap();
    println!("cargo::rerun-if-changed=build.rs");
}
